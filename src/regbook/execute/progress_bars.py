"""Recognises tqdm's progress bars."""

import re

# Matches from the last digit of the count to the rate, as in `3/5 [00:01<00:02, 9.07it/s`.
PROGRESS_BAR = re.compile(
    r"(?P<progress>\d[^\s\d\[]{0,20} )\[(?:\d+:)?\d\d:\d\d(?:<[\d:?]+)?, +"
    r"(?:[\d.]+|\?)(?:[^,\]]{0,20}/s|s/[^,\]]{1,20})(?=[,\]])"
)


def is_progress_output(text: str) -> bool:
    """A bar that has been erased leaves blank text."""
    return all(PROGRESS_BAR.search(line) for line in text.splitlines() if line.strip())
