import re

import nbformat
from lxml import html


def test_every_page_offers_the_pdf_the_epub_and_its_notebook(real_site):
    pages = list(real_site.glob("book/*.html"))
    assert pages
    for page in pages:
        urls = html.fromstring(page.read_text()).xpath("//*[@id='download-menu']//@href")
        assert urls[:2] == ["../regbook.pdf", "../regbook.epub"]
        if 'class="cell_input' in page.read_text():
            assert f"../notebooks/book/{page.stem}.ipynb" in urls


def test_every_dataset_can_be_downloaded(real_site):
    expected = {path.name: path.read_bytes() for path in real_site.parents[1].glob("data/*.csv")}
    assert expected
    assert {path.name: path.read_bytes() for path in real_site.rglob("*.csv")} == expected


def test_no_notebook_contains_myst_markup(real_site):
    paths = list(real_site.glob("notebooks/**/*.ipynb"))
    assert paths
    for path in paths:
        cells = nbformat.read(path, as_version=4).cells
        markdown = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        assert not re.findall(r"(?m)\{[a-z:-]+\}`|^(?:> )?(?::::|```\{)", markdown), path
