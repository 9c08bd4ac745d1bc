import re

from lxml import etree


def test_epubcheck_reports_no_warnings(print_sample):
    result = print_sample.run_epubcheck()
    assert result.returncode == 0, result.stderr
    assert "0 fatals / 0 errors / 0 warnings / 0 infos" in result.stdout


def test_metadata_and_cover(print_sample):
    package = etree.fromstring(print_sample.epub_files["package.opf"])
    assert package.findtext(".//{*}title") == 'Sample <script> #import "x" & ]'
    assert package.findtext(".//{*}creator") == "A. Writer & <Co>"
    assert package.find(".//{*}meta[@property='schema:accessibilitySummary']").text
    cover = package.find(".//{*}item[@properties='cover-image']").get("href")
    assert print_sample.epub_files[cover].startswith(b"\x89PNG")


def test_contents_are_nested(print_sample):
    contents = print_sample.epub_pages[2]
    [section] = contents.xpath(".//a[. = '1.1 Blocks']")
    ancestors = [item.findtext("a") for item in section.iterancestors("li")]
    assert ancestors == ["1.1 Blocks", "1 Prose with R2", "Part I. Groundwork"]


def test_math_is_mathml_and_pages_have_no_scripts_or_remote_content(print_sample):
    for page in print_sample.epub_pages:
        assert not page.xpath(".//script | .//input | .//details | .//*[contains(@src, '//')]")
    assert any(page.xpath(".//math/msup[mi = 'x'][mn = '2']") for page in print_sample.epub_pages)


def test_every_image_has_a_safe_filename_and_alt_text(print_sample):
    images = {
        i.get("alt"): i.get("src") for page in print_sample.epub_pages for i in page.iter("img")
    }
    assert {"A teal bar", "One grey pixel", "A word in a drawing"} <= images.keys()
    for name in images.values():
        assert re.fullmatch(r"[\w.-]+", name)
        assert print_sample.epub_files[name]
    charts = [
        label for page in print_sample.epub_pages for label in page.xpath(".//*[svg]/@aria-label")
    ]
    assert charts == [
        "Three points that rise and fall",
        'Alt " <script> &',
        "A chart in a solution",
    ]


def test_the_index_links_to_sections(print_sample):
    [entry] = print_sample.epub_pages[-1].xpath(".//p[span = 'leverage']")
    assert entry.text_content() == "leverage, 1, 1.3"
    assert len(entry.findall("a[@href]")) == 2


def test_elements_are_in_their_xml_namespaces(print_sample):
    root = etree.fromstring(print_sample.epub_files["page1.xhtml"])
    namespaces = {
        "h": "http://www.w3.org/1999/xhtml",
        "m": "http://www.w3.org/1998/Math/MathML",
        "epub": "http://www.idpf.org/2007/ops",
    }
    assert root.xpath("//h:aside[@epub:type='footnote']//m:math/m:msup", namespaces=namespaces)
    assert root.xpath("//h:p/h:a[@epub:type='noteref']", namespaces=namespaces)


def test_chart_clip_paths_refer_to_ids_in_their_own_svg(print_sample):
    svgs = [svg for page in print_sample.epub_pages for svg in page.xpath(".//svg[.//@clip-path]")]
    assert svgs
    for svg in svgs:
        assert set(svg.xpath(".//@clip-path")) == {f"url(#{name})" for name in svg.xpath(".//@id")}
