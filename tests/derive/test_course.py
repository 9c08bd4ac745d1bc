"""Each step of course.md passes and converts, and each of its wrong variants is rejected."""

import re
from pathlib import Path

import pytest
from math_core import LatexToMathML

from regbook.derive import PageScope, check_page, typeset_block
from tests.derive.aligned_latex import format_aligned
from tests.derive.markdown_sources import find_derivations

SOURCES = find_derivations(Path(__file__).with_name("course.md").read_text())
WRONG_EDIT = re.compile(r"^(.*?)# wrong: (.*?) => (.*)$", re.MULTILINE)
VARIANTS = [
    pytest.param(source, edit, id=f"{source.name}: {edit[3]}")
    for source in SOURCES
    for edit in WRONG_EDIT.finditer(source.text)
]


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name)
def test_block_passes_and_converts_to_mathml(source):
    assert check_page([source]) == []
    rows = typeset_block(PageScope().read_block(source), {})
    latex = format_aligned(rows)
    assert "<mtr" in LatexToMathML().convert_with_local_state(latex, displaystyle=True)


@pytest.mark.parametrize(("source", "edit"), VARIANTS)
def test_wrong_variant_is_rejected(source, edit):
    line, original, replacement = edit.groups()
    assert original in line
    text = source.text.replace(edit[0], line.replace(original, replacement, 1))
    diagnostics = check_page([source._replace(text=text)])
    assert diagnostics
    assert diagnostics[0].message.startswith(("this step is false", "cannot check this step"))
