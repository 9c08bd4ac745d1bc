"""A progress bar on a terminal, and log lines on any other stream."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from tqdm import tqdm

# Takes the description of the task that is starting, and whether to log it without a terminal.
type Progress = Callable[[str, bool], None]

BAR_FORMAT = "{bar:30} {percentage:3.0f}% {elapsed} {desc}"


@contextmanager
def show_progress(task_count: int) -> Iterator[Progress]:
    if not sys.stdout.isatty():
        yield lambda description, should_log: print(description, flush=True) if should_log else None
        return

    # tqdm draws nothing on a terminal that reports a size of zero; shutil has a fallback.
    column_count, row_count = shutil.get_terminal_size()
    with tqdm(
        desc="Starting",
        total=task_count + 1,
        file=sys.stdout,
        leave=False,
        bar_format=BAR_FORMAT,
        ncols=column_count - 1,
        nrows=row_count,
    ) as bar:

        def advance_bar(description: str, should_log: bool) -> None:
            bar.n = min(bar.n + 1, task_count)
            bar.set_description_str(description)

        yield advance_bar
