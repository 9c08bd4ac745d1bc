"""Deterministic zip archives, for the EPUB, the wheel and the downloads."""

from collections.abc import Mapping
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

UNIX_SYSTEM = 3
REGULAR_FILE_MODE = 0o100644
COMPRESSED_SUFFIXES = (".jpeg", ".jpg", ".png", ".whl", ".woff2")


def create_zip(files: Mapping[str, bytes]) -> bytes:
    """Return a zip of `files`, in their order, whose bytes do not depend on the date or system."""
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for filename, data in files.items():
            entry = ZipInfo(filename)
            entry.create_system, entry.external_attr = UNIX_SYSTEM, REGULAR_FILE_MODE << 16
            # The EPUB specification requires its `mimetype` entry to be uncompressed.
            is_stored = filename == "mimetype" or filename.endswith(COMPRESSED_SUFFIXES)
            archive.writestr(entry, data, ZIP_STORED if is_stored else ZIP_DEFLATED)
    return buffer.getvalue()
