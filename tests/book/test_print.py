"""The real book's PDF and EPUB."""

import re

import pytest

SOURCE_PATTERNS = {
    "TeX": r"\\(?:[a-zA-Z]{3,}|\(|\[)|\$\$",
    "MyST": r"\{(?:eval|ref|numref|eq|term|doc|screen|index|cite:\w+|prf:\w+)\}|:::|```",
    "repr": r"alt\.\w*Chart\(\.\.\.\)|<[\w.]+ (?:object )?at 0x|np\.(?:float|int)\d+\(",
}


@pytest.mark.parametrize("output_format", ["pdf", "epub"])
def test_numbered_labels_match_the_site(real, output_format):
    expected = real.find_numbered_labels("site")
    assert {label.split()[0] for label in expected} >= {"Figure", "Table", "Exercise"}
    assert real.find_numbered_labels(output_format) == expected


@pytest.mark.parametrize("output_format", ["site", "pdf", "epub"])
@pytest.mark.parametrize("language", SOURCE_PATTERNS)
def test_output_contains_no_unrendered_source(real, output_format, language):
    text = re.sub(r"\.\\env\\Scripts\\", "", real.get_text(output_format))  # a Windows path
    assert text
    assert re.findall(rf"(?:{SOURCE_PATTERNS[language]}).{{0,40}}", text) == []


@pytest.mark.parametrize("output_format", ["pdf", "epub"])
def test_print_omits_instructions_for_controls(real, output_format):
    instruction = re.compile(r"\b(?:Drag|Slide|Hover|Click)\b.{0,60}|\b[Tt]he sliders?\b.{0,60}")
    assert instruction.search(real.get_text("site"))
    assert instruction.findall(real.get_text(output_format)) == []


def test_no_text_overflows_into_the_margin(real):
    assert real.find_words_in_margin() == []


def test_epubcheck_reports_no_warnings(real):
    result = real.run_epubcheck()
    assert result.returncode == 0, result.stderr


# As the two source texts print them.
SOURCE_RESULTS = """
    46.25 3.06 -17.579 3.932 2.909 37.227 -3.878 -0.0318 -0.0733 0.8116 0.004705 0.4781
    5.150 0.548 698.93 -2.28 -1.101 -0.650 -1.1785 119.46 88.87 67.72 123.44 110.00 122.30
"""


@pytest.mark.parametrize("output_format", ["site", "pdf", "epub"])
def test_output_contains_the_published_results(real, output_format):
    printed_numbers = set(
        re.findall(r"-?\d+\.\d+", re.sub(r"− ?", "-", real.get_text(output_format)))
    )
    assert set(SOURCE_RESULTS.split()) - printed_numbers == set()
