"""Summarises bitmaps and Matplotlib figures."""

import base64
import contextlib
import struct
import zlib

from regbook.execute.results import FigureElement
from regbook.expected.summaries.columns import compute_digest, summarize_column

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def summarize_bitmap(encoded: str) -> str:
    with contextlib.suppress(ValueError, struct.error, zlib.error):
        if (data := base64.b64decode(encoded)).startswith(PNG_SIGNATURE):
            return _summarize_png(data)
    return f"digest {compute_digest(encoded.strip())}"


def _summarize_png(data: bytes) -> str:
    """The digest excludes metadata, such as a date, and the compression."""
    chunks: dict[bytes, list[bytes]] = {
        b"IHDR": [],
        b"PLTE": [],
        b"tRNS": [],
        b"fdAT": [],
        b"IDAT": [],
    }
    position = len(PNG_SIGNATURE)
    while position < len(data):
        length, chunk_type = struct.unpack_from(">I4s", data, position)
        chunks.get(chunk_type, []).append(data[position + 8 : position + 8 + length])
        position += length + 12
    pixels = zlib.decompress(b"".join(chunks.pop(b"IDAT")))
    header = b"".join([*parts for parts in chunks.values()])
    width, height = struct.unpack_from(">II", header)
    return f"{width} × {height} pixels, digest {compute_digest(header + pixels)}"


def summarize_figure(elements: tuple[FigureElement, ...]) -> list[str]:
    lines = []
    for element in elements:
        lines.append(element.description)
        for name, values in element.columns.items():
            is_logarithmic = name in element.logarithmic_columns
            lines += summarize_column(f"  {name}", values, is_logarithmic=is_logarithmic)
    return lines
