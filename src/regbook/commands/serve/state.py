"""The state that the watcher, scheduler and web server threads share."""

import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from regbook.errors import Diagnostic


@dataclass(frozen=True)
class SiteStatus:
    directory: Path | None = None  # None while the book cannot be read at all
    home_url: str = ""
    docnames: frozenset[str] = frozenset()
    unwritten_docnames: tuple[str, ...] = ()
    is_finished: bool = False
    revision: int = field(default_factory=time.time_ns)  # increases when pages may have changed
    diagnostics: tuple[Diagnostic, ...] = ()

    def is_current(self, url_path: str) -> bool:
        docname = url_path.removesuffix(".html")
        if self.directory is None or self.is_finished:
            return True
        if docname in self.docnames:
            return docname not in self.unwritten_docnames
        return (
            url_path.startswith(("_static/", "_images/")) and (self.directory / url_path).exists()
        )


class PreviewState:
    def __init__(self) -> None:
        self.condition = threading.Condition()  # guards the other attributes
        self.status = SiteStatus()
        self.changed_paths: set[Path] = set()  # not yet given to the builder
        self.requested_docnames: list[str] = []  # that a browser is waiting for
        self._is_reading = True

    def add_changed_paths(self, paths: set[Path]) -> None:
        with self.condition:
            self.changed_paths |= paths
            self.condition.notify_all()

    def pop_changed_paths(self) -> set[Path]:
        """Requests then wait until the next `set_status`."""
        with self.condition:
            paths, self.changed_paths, self._is_reading = self.changed_paths, set(), True
        return paths

    def set_status(self, status: SiteStatus) -> None:
        with self.condition:
            self.status, self._is_reading = status, False
            self.condition.notify_all()

    def wait_until_current(self, url_path: str) -> SiteStatus:
        docname = url_path.removesuffix(".html")
        with self.condition:
            self.requested_docnames.append(docname)
            self.condition.notify_all()
            self.condition.wait_for(
                lambda: (
                    not (self.changed_paths or self._is_reading)
                    and self.status.is_current(url_path)
                )
            )
            self.requested_docnames.remove(docname)
            return self.status
