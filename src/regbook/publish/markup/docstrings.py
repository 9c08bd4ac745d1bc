"""`{docstrings} rb.lm rb.Fit`: reference entries for some of the package's public names.

Autodoc would import the package, and would parse the docstrings' Markdown as reStructuredText.
"""

import ast
import copy
import re
from typing import override

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from regbook.project.docstrings import Definition, find_definition, find_public_members
from regbook.publish.diagnostics import report_diagnostic

# The page shows these imports once, so they are removed from each example.
IMPORT_LINE = re.compile(r"(?m)^>>> (import regbook as rb|from regbook import charts)\n")
EXAMPLE = re.compile(r"(?m)^>>> .*(\n.+)*")


class DocstringsDirective(SphinxDirective):
    required_arguments = 1
    final_argument_whitespace = True

    @override
    def run(self) -> list[nodes.Node]:
        entries = []
        for name in self.arguments[0].split():
            if found := find_definition(name):
                entries.append(_format_entry(found[1], module=name.partition(".")[0]))
            else:
                message = f"{name} is not a public function or class of rb or charts"
                report_diagnostic(self.env, "docstrings", message, self.get_source_info())
        return self.parse_text_to_nodes("\n".join(entries))


def _format_entry(definition: Definition, module: str, is_member: bool = False) -> str:
    """Format one definition as a directive of Sphinx's Python domain."""
    name, text = definition.name, ast.get_docstring(definition) or ""
    text = EXAMPLE.sub(r"```pycon\n\g<0>\n```", IMPORT_LINE.sub("", text))
    if isinstance(definition, ast.ClassDef):
        kind, parameters = "class", ""
        for member in definition.body:
            # Most classes are results, which the reader never constructs.
            is_called = f"{module}.{name}(" in text
            if is_called and isinstance(member, ast.FunctionDef) and member.name == "__init__":
                parameters = _format_parameters(member)
        for member in find_public_members(definition):
            text += f"\n\n{_format_entry(member, module, is_member=True)}"
    elif any(
        ast.unparse(decorator).endswith("property") for decorator in definition.decorator_list
    ):
        kind, parameters = "property", ""
    else:
        kind, parameters = "method" if is_member else "function", _format_parameters(definition)
    fence = "`" * (4 if is_member else 5)
    return f"{fence}{{py:{kind}}} {name}{parameters}\n:module: {module}\n\n{text}\n{fence}\n"


def _format_parameters(function: ast.FunctionDef) -> str:
    """Format the names and defaults, without the annotations."""
    arguments = copy.deepcopy(function.args)
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    return "(" + re.sub(r"^self\b(, )?", "", ast.unparse(arguments)) + ")"


def setup(app: Sphinx) -> None:
    app.add_directive("docstrings", DocstringsDirective)
