"""The results of executing a page."""

from dataclasses import dataclass, field
from typing import Any

from regbook.errors import Diagnostic
from regbook.project.policy import is_error
from regbook.project.tasks import Task

type Output = dict[str, Any]  # in the notebook format
CHART_MIME_TYPE = "application/vnd.vegalite.v6+json"
# A key of a chart's spec. Altair turns infinities into missing values, so they are listed here.
INFINITE_COLUMNS_KEY = "regbook/infinite"
# Keys of an output's metadata.
FIGURE_KEY = "regbook/figure"  # the elements of a Matplotlib figure
TRUNCATED_DATA_KEY = "regbook/truncated"  # a captioned table as pandas would have shortened it


@dataclass(frozen=True)
class FigureElement:
    description: str
    # The repr counts towards the output limit, and this data is not published.
    columns: dict[str, list[float]] = field(default_factory=dict, repr=False)
    logarithmic_columns: frozenset[str] = frozenset()


@dataclass(frozen=True)
class InlineValue:
    """An expression's value, formatted for a sentence."""

    text: str
    number: float | None = None
    is_math: bool = False


@dataclass
class TaskResult:
    task: Task
    outputs: list[Output] = field(default_factory=list)
    value: InlineValue | None = None
    array: Any = None  # of a derivation's `data` or `expect` line: a number or nested lists
    example_count: int = 0
    diagnostics: list[Diagnostic] = field(default_factory=list)
    # The preview uses these to find the pages that an edit affects.
    files_read: set[str] = field(default_factory=set)
    files_written: set[str] = field(default_factory=set)


@dataclass
class PageResult:
    task_results: list[TaskResult]
    diagnostics: list[Diagnostic]
    is_complete: bool  # whether every task ran

    @property
    def errors(self) -> list[Diagnostic]:
        return list(filter(is_error, self.diagnostics))


class ChartError(Exception):
    """A chart cannot be rendered, or under another `rule`, does not show its data."""

    def __init__(self, message: str, rule: str = "chart") -> None:
        super().__init__(message)
        self.rule = rule
