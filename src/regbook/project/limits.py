"""The resources that a page's code may use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    timeout_seconds: float = 60  # for each cell
    max_output_megabytes: float = 10  # for each cell
    max_memory_gigabytes: float = 4  # for each page
