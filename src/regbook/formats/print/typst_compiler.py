"""Creates the Typst compiler that the PDF and the EPUB's cover share."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

lazy import typst

from regbook.formats.print.layout import TEMPLATE_LENGTHS
from regbook.formats.print.model import Manuscript
from regbook.paths import FONT_DIRECTORY

TEMPLATE_DIRECTORY = Path(__file__).parent / "template"
INFO_FIELDS = ("title", "author", "description", "copyright", "licence", "url", "language", "paper")


def read_templates(directory: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in directory.glob("*.typ")}


@contextmanager
def create_compiler(manuscript: Manuscript, files: Mapping[str, bytes]) -> Iterator[typst.Compiler]:
    """Compile `files["main.typ"]`, with the manuscript's `INFO_FIELDS` in `sys.inputs`.

    Typst can read only `files`, the shared templates and the package's fonts.
    """
    info = {field: getattr(manuscript, field) for field in INFO_FIELDS}
    # Typst's dict-of-files input accepts only UTF-8 text, so images need a real directory.
    with TemporaryDirectory(prefix="regbook-") as directory:
        for filename, data in {**read_templates(TEMPLATE_DIRECTORY), **files}.items():
            Path(directory, filename).write_bytes(data)
        yield typst.Compiler(
            Path(directory, "main.typ"),
            font_paths=[FONT_DIRECTORY],
            ignore_system_fonts=True,
            sys_inputs=info | {"lengths": json.dumps(TEMPLATE_LENGTHS)},
        )
