"""An IPython shell that behaves like a notebook's kernel, inside the page's own process."""

import base64
import sys
import threading
from typing import Any, override

import altair as alt
import numpy as np
from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from tqdm import tqdm
from traitlets.config import Config

from regbook.execute.kernel.capture import OutputCapture
from regbook.execute.kernel.formatter import OutputFormatter
from regbook.execute.results import CHART_MIME_TYPE

VALIDATED_KEY = "regbook_validated"


class Shell(InteractiveShell):
    capture: OutputCapture
    error: BaseException | None = None
    cell_filename = ""
    display_formatter: OutputFormatter

    @override
    def init_display_formatter(self) -> None:
        self.display_formatter = OutputFormatter(parent=self)
        configurables: list[Any] = self.configurables  # for `%config`
        configurables.append(self.display_formatter)

    def add_display_data(self, data: dict[str, Any], metadata: dict[str, Any] | None) -> None:
        metadata = dict(metadata or {})
        if not metadata.pop(VALIDATED_KEY, False) and CHART_MIME_TYPE in data:
            _validate_raw_spec(data[CHART_MIME_TYPE])
        data = {
            mime_type: base64.b64encode(content).decode() if isinstance(content, bytes) else content
            for mime_type, content in data.items()
        }
        self.capture.add_output({"output_type": "display_data", "data": data, "metadata": metadata})

    @override
    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        # IPython and Altair also call this when an object fails to display itself.
        self.error = self.error or (exc_tuple or sys.exc_info())[1]

    @override
    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    @override
    def showindentationerror(self) -> None:
        self.showtraceback()

    @override
    def enable_gui(self, gui: str | None = None) -> None:
        """Do nothing, so that `%matplotlib inline` succeeds without an event loop."""


class _CapturingDisplayHook(DisplayHook):
    shell: Shell

    @override
    def write_output_prompt(self) -> None:
        pass

    @override
    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        self.shell.add_display_data(format_dict, md_dict)

    @override
    def quiet(self) -> bool:
        return bool(self.semicolon_at_end_of_expression(self.exec_result.info.raw_cell))  # type: ignore[no-untyped-call,union-attr]


class _CapturingPublisher(DisplayPublisher):
    @override
    def publish(self, data: Any, metadata: Any = None, *args: Any, **kwargs: Any) -> None:
        get_shell().add_display_data(data, metadata)

    @override
    def clear_output(self, wait: bool = False) -> None:
        get_shell().capture.pop_outputs()


class _CellCompiler(CachingCompiler):
    @override
    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return get_shell().cell_filename


def _validate_raw_spec(spec: Any) -> None:
    try:
        alt.Root.validate(spec)
    except Exception as error:  # jsonschema's, whose full text quotes the schema
        raise ValueError(
            f"invalid Vega-Lite spec: {getattr(error, 'message', error)!s:.300}"
        ) from None


def get_shell() -> Shell:
    """Return this process's shell, creating it on first use."""
    if Shell.initialized():
        return Shell.instance()
    shell = Shell.instance(
        config=Config({"HistoryManager": {"enabled": False}}),
        displayhook_class=_CapturingDisplayHook,
        display_pub_class=_CapturingPublisher,
        compiler_class=_CellCompiler,
        separate_out="",
        cache_size=0,
    )
    text_formatter = shell.display_formatter.formatters["text/plain"]
    for scalar in np.sctypeDict.values():
        if issubclass(scalar, np.number | np.bool_):  # 0.5, not np.float64(0.5)
            text_formatter.for_type(scalar, lambda value, printer, _: printer.text(str(value)))
    text_formatter.for_type(np.str_, lambda value, printer, _: printer.text(repr(str(value))))
    alt.renderers.register(
        "regbook", lambda spec, **_: ({CHART_MIME_TYPE: spec}, {VALIDATED_KEY: True})
    )
    alt.renderers.enable("regbook")
    # A chart is validated whole when it is shown; validating each part as well is slow.
    alt.utils.schemapi.disable_debug_mode()
    # tqdm's default lock is a semaphore, which leaks when the worker is killed.
    tqdm.set_lock(threading.RLock())
    return shell
