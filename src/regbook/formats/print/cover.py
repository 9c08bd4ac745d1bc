"""The cover image, which has the design of the PDF's title page."""

from regbook.formats.print.model import Manuscript
from regbook.formats.print.typst_compiler import create_compiler

COVER_SOURCE = b'#import "cover.typ": cover\n#cover(sys.inputs)'


def render_cover(manuscript: Manuscript) -> bytes:
    """Return the cover as a PNG."""
    with create_compiler(manuscript, {"main.typ": COVER_SOURCE}) as compiler:
        image = compiler.compile(format="png", ppi=200)
    assert isinstance(image, bytes)
    return image
