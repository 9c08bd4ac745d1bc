"""Calls vl-convert. A process that imports this module must not fork."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import altair
import vl_convert

from regbook.execute.results import ChartError
from regbook.paths import FONT_DIRECTORY

vl_convert.register_font_directory(str(FONT_DIRECTORY))


def get_vega_lite_version() -> str:
    """Return the MAJOR.MINOR of Altair's schema. vl-convert would default to its own newest."""
    return ".".join(altair.VEGALITE_VERSION.split(".")[:2])


def create_bundle() -> str:
    # The type stub wrongly requires `snippet`; the default exports Vega to `window`.
    javascript_bundle: Callable[..., str] = vl_convert.javascript_bundle
    try:
        return javascript_bundle(vl_version=get_vega_lite_version())
    except (ValueError, RuntimeError) as error:
        raise ChartError(str(error)) from None


def render_svg(spec_json: str) -> str:
    with _convert_errors():
        return vl_convert.vegalite_to_svg(spec_json, get_vega_lite_version(), allowed_base_urls=[])


def compile_spec(spec_json: str) -> dict[str, Any]:
    with _convert_errors():
        return vl_convert.vegalite_to_vega(spec_json, get_vega_lite_version())


def compute_scenegraph(vega_spec: dict[str, Any]) -> dict[str, Any]:
    with _convert_errors():
        return vl_convert.vega_to_scenegraph(vega_spec, allowed_base_urls=[])


@contextmanager
def _convert_errors() -> Iterator[None]:
    try:
        yield
    except (ValueError, RuntimeError) as error:
        # Keep the cause, and drop the JavaScript stack trace.
        cause = re.split(r"\n\s+at ", str(error))[0].rpartition("conversion failed:")[2]
        raise ChartError(" ".join(cause.split())) from None
