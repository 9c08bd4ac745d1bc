import re

from regbook.paths import BUNDLED_BOOK


def test_the_examples_of_the_writing_guide_make_a_page(make_book):
    guide = (BUNDLED_BOOK / "docs/writing.md").read_text()
    examples = re.findall(r"(?ms)^````markdown\n(.*?)^````$", guide)
    files = {
        "index.md": "# Tiny\n\n```{bibliography}\n```\n",
        "braking.md": "\n".join(examples),
        "references.bib": "@misc{hibbs2000, author={D. Hibbs}, title={A title}, year={2000}}",
    }
    book = make_book(files, "bibtex_bibfiles: [references.bib]\n")
    book.publish()
    page = book.read("_build/html/braking.html")
    for expected_text in ("Figure 1.1", "Table 1.1", "Exercise 1.1", "live-chart", ">3.9<"):
        assert expected_text in page
