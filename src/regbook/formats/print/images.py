"""Parses a page's body, and extracts its charts and images as files."""

import base64
import mimetypes
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, unquote_to_bytes, urljoin, urlsplit

from lxml import etree
from lxml.html import HtmlElement, fragment_fromstring

from regbook.errors import BookError, Diagnostic
from regbook.formats.print.inline_svg import replace_inline_svgs
from regbook.formats.print.model import Chapter
from regbook.publish.markup.charts import RenderedChart
from regbook.publish.markup.images import REMOTE_URL
from regbook.publish.svg import SVG_NAMESPACE, parse_svg

MEDIA_TYPES = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}
EMBED_TAGS = ("img", "iframe", "video", "audio", "embed", "object")
ANCESTOR_LABELS = "ancestor::*[@role='img']/@aria-label"


def parse_body(html: str) -> tuple[HtmlElement, list[str]]:
    """Return the body with a placeholder for each inline SVG, and the SVGs' unparsed sources."""
    html, svgs = replace_inline_svgs(html)
    body = fragment_fromstring(html, create_parent="div")
    etree.strip_elements(body, etree.Comment, "script", "style", with_tail=False)
    return body, svgs


def extract_charts(chapter: Chapter, charts: list[RenderedChart]) -> None:
    """Turn each chart's placeholder into an image, and store its SVG in `chapter.images`."""
    for chart in charts:
        filename = f"{chapter.id}-{chart.index}-chart.svg"
        for placeholder in chart.find_placeholders(chapter.body):
            label = placeholder.xpath("string(../@aria-label)")
            placeholder.clear()
            placeholder.tag = "img"
            placeholder.attrib.update({"src": filename, "alt": label, "class": "chart"})
            chapter.images[filename] = chart.svg.encode()


def link_remote_content(body: HtmlElement) -> None:
    """Replace each image or embed from another host with a link to it."""
    for element in list(body.iter(*EMBED_TAGS)):
        url = element.xpath("normalize-space(@src | @data | source/@src)")
        if REMOTE_URL.match(url):
            url, tail = urljoin("https:", url), element.tail
            text = element.get("alt") or element.get("title") or url
            element.clear()
            element.tag, element.text, element.tail = "span", text, tail
            if not element.xpath("ancestor::a[not(contains(@class, 'image-reference'))]"):
                element.tag = "a"
                element.set("href", url)


def extract_images(chapter: Chapter, svgs: list[str], page_directory: Path) -> list[Diagnostic]:
    """Store each image in `chapter.images` under a safe filename. Report unlabelled SVGs."""
    diagnostics = []
    for image_number, image in enumerate(chapter.body.findall(".//img"), 1):
        if (index := image.get("data-svg")) is None:
            suffix, data = _read_image(chapter, image.get("src", ""), page_directory)
        elif _is_decorative(image, svgs[int(index)]):
            image.drop_tree()
            continue
        else:
            suffix, data = ".svg", _extract_inline_svg(chapter, image, svgs[int(index)])
        image.set("alt", image.get("alt", "").strip())
        if index and not image.get("alt"):  # other images were checked when the page was read
            message = "this <svg> has no alt text; give it an `aria-label` attribute"
            diagnostics.append(chapter.create_diagnostic("alt-text", message, "<svg"))
        image.set("src", filename := f"{chapter.id}-{image_number}{suffix}")
        chapter.images[filename] = data
    return diagnostics


def _is_decorative(image: HtmlElement, svg: str) -> bool:
    is_hidden = fragment_fromstring(svg).get("aria-hidden") == "true"
    return is_hidden and not image.xpath(ANCESTOR_LABELS)


def _extract_inline_svg(chapter: Chapter, image: HtmlElement, svg: str) -> bytes:
    """Return `svg` as a file, and copy the nearest `aria-label` to the placeholder `image`."""
    try:
        root = parse_svg(svg.encode())
    except etree.XMLSyntaxError as error:
        message = f"this <svg> is not well-formed XML: {error}"
        raise BookError([chapter.create_diagnostic("unprintable-image", message, "<svg")]) from None
    labels = image.xpath(ANCESTOR_LABELS)
    image.set("alt", labels[-1] if labels else root.get("aria-label", ""))
    if root.tag == "svg":
        root.set("xmlns", SVG_NAMESPACE)
    return etree.tostring(root, encoding="unicode").encode()


def _read_image(chapter: Chapter, url: str, page_directory: Path) -> tuple[str, bytes]:
    url_parts = urlsplit(url)
    if url_parts.scheme == "data":
        media_type, _, payload = url.removeprefix("data:").partition(",")
        suffix = mimetypes.guess_extension(media_type.partition(";")[0]) or media_type
        data = (
            base64.b64decode(payload)
            if media_type.endswith(";base64")
            else unquote_to_bytes(payload)
        )
        search_text = "data:"
    else:
        path = page_directory / unquote(url_parts.path)
        suffix, search_text = path.suffix.lower(), PurePosixPath(url_parts.path).name
        if url_parts.netloc or not path.is_file():
            message = f"cannot print the image {url}: save it in the book and use {{image}}"
            raise BookError([chapter.create_diagnostic("unprintable-image", message, search_text)])
        data = path.read_bytes()
    if suffix not in MEDIA_TYPES:
        message = f"cannot print an image of type {suffix!r}: use SVG, PNG, JPEG, GIF or WebP"
        raise BookError([chapter.create_diagnostic("unprintable-image", message, search_text)])
    return suffix, data
