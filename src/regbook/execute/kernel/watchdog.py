"""Ends the worker process when it exceeds its memory or output limit."""

import os
import threading
import time

import psutil

from regbook.execute.exit_status import MEMORY_LIMIT_EXCEEDED, OUTPUT_LIMIT_EXCEEDED
from regbook.execute.kernel.capture import OutputCapture
from regbook.project.limits import Limits

POLL_INTERVAL_SECONDS = 0.05


class Watchdog:
    def __init__(self, limits: Limits, capture: OutputCapture) -> None:
        self._limits, self._capture = limits, capture
        self._process = psutil.Process()
        threading.Thread(target=self._poll_limits, daemon=True).start()

    def enforce_limits(self) -> None:
        if self._capture.byte_count > self._limits.max_output_megabytes * 1e6:
            os._exit(OUTPUT_LIMIT_EXCEEDED)
        if self._process.memory_info().rss > self._limits.max_memory_gigabytes * 1e9:
            os._exit(MEMORY_LIMIT_EXCEEDED)

    def _poll_limits(self) -> None:
        while True:
            time.sleep(POLL_INTERVAL_SECONDS)
            self.enforce_limits()
