"""The PDF and the EPUB, made from the HTML bodies of the site's pages."""

from regbook.formats.print.assemble import assemble_manuscript, setup
from regbook.formats.print.epub import write_epub
from regbook.formats.print.model import Manuscript
from regbook.formats.print.pdf import write_pdf

__all__ = ["Manuscript", "assemble_manuscript", "setup", "write_epub", "write_pdf"]
