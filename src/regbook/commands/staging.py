"""Writes the outputs to a staging directory, and publishes them only when all are complete."""

import shutil
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock


@contextmanager
def stage_outputs(build_directory: Path, output_names: Sequence[str]) -> Iterator[Path]:
    build_directory.mkdir(exist_ok=True)
    staging_directory, site, previous_site = (
        build_directory / ".stage",
        build_directory / "html",
        build_directory / ".retired",
    )
    lock = FileLock(build_directory / ".lock")
    if not _is_lock_free(lock):
        print("Waiting for another build of this book to finish", flush=True)
    with lock:
        # A build that was killed between the two moves below left the last good site here.
        if previous_site.exists() and not site.exists():
            previous_site.rename(site)
        _remove_directories(staging_directory, previous_site)
        staging_directory.mkdir()
        try:
            yield staging_directory
            with _ignore_interrupts():
                for name in output_names:
                    if name == site.name and site.exists():
                        site.rename(previous_site)
                    (staging_directory / name).replace(build_directory / name)
            _remove_directories(previous_site)
        finally:
            _remove_directories(staging_directory)


def _is_lock_free(lock: FileLock) -> bool:
    try:
        with lock.acquire(blocking=False):
            return True
    except TimeoutError:
        return False


def _remove_directories(*directories: Path) -> None:
    for directory in directories:
        shutil.rmtree(directory, ignore_errors=True)


@contextmanager
def _ignore_interrupts() -> Iterator[None]:
    handlers = {
        signal_number: signal.signal(signal_number, signal.SIG_IGN)
        for signal_number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for signal_number, handler in handlers.items():
            signal.signal(signal_number, handler)
