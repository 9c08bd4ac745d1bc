"""`{data-sets}`: a section for each entry of the book's data/catalogue.toml."""

import re
from typing import Any, override

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from regbook.errors import BookError
from regbook.files import read_toml
from regbook.paths import CATALOGUE_PATH
from regbook.publish.build_state import get_build_state
from regbook.publish.diagnostics import report_diagnostic

ENTRY_TEMPLATE = """\
{description}

{{download}}`{name}.csv </data/{name}.csv>` has {rows:,} rows, and `rb.load("{name}")` reads it.

| Column | Meaning |
|---|---|
{columns}

*Source.* {source}

*Terms of use.* {terms}
"""


class DataSetsDirective(SphinxDirective):
    @override
    def run(self) -> list[nodes.Node]:
        path = get_build_state(self.env).book.root / CATALOGUE_PATH
        # `rb.catalogue` would import pandas into the process that every check waits for.
        try:
            entries = sorted(read_toml(path).items())
            sections = [
                (name, _escape_markdown(entry["title"]), _format_body(name, entry))
                for name, entry in entries
            ]
        except KeyError as key:
            message = f"an entry of data/catalogue.toml lacks {key}"
        except (BookError, TypeError, AttributeError) as error:
            message = f"cannot read data/catalogue.toml: {error}"
        else:
            return [self._create_section(*section) for section in sections]
        report_diagnostic(self.env, "catalogue", message, self.get_source_info())
        return []

    def _create_section(self, name: str, title: str, body: str) -> nodes.section:
        heading, _ = self.parse_inline(f"{name}: {title}", lineno=self.lineno)
        section = nodes.section(names=[nodes.fully_normalize_name(f"data-{name}")], typed_text="")
        section += nodes.title("", "", *heading)
        section += self.parse_text_to_nodes(body)
        self.set_source_info(section)
        self.state.document.note_explicit_target(section, section)
        return section


def _format_body(name: str, entry: dict[str, Any]) -> str:
    rows = []
    for key, column in entry["columns"].items():
        unit = f" ({column['unit']})" if column.get("unit") else ""
        rows.append(f"| `{key}` | {_escape_markdown(column['meaning'] + unit)} |")
    fields = {key: _escape_markdown(entry[key]) for key in ("description", "source", "terms")}
    return ENTRY_TEMPLATE.format(name=name, rows=entry["rows"], columns="\n".join(rows), **fields)


def _escape_markdown(text: str) -> str:
    """Join the lines, and escape dollars and the bars that would end a table cell."""
    return re.sub(r"[$|]", r"\\\g<0>", " ".join(text.split()))


def setup(app: Sphinx) -> None:
    app.add_directive("data-sets", DataSetsDirective)
