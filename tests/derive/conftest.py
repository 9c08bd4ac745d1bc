from pathlib import Path

import pytest

from regbook.derive import BlockSource, check_page
from tests.derive.markdown_sources import find_derivations

CORE = Path(__file__).with_name("core.md").read_text()


@pytest.fixture(scope="session")
def core_markdown():
    return CORE


@pytest.fixture(scope="session")
def check_text():
    """Check lines joined by ` // `, which may use the blocks `data` and `model` of core.md."""
    fixture_sources = [
        source for source in find_derivations(CORE) if source.name in ("data", "model")
    ]

    def check_lines(text, using=""):
        source = BlockSource(text.replace(" // ", "\n"), using=tuple(using.split()))
        return [
            f"{diagnostic.line}: {diagnostic.message}"
            for diagnostic in check_page([*fixture_sources, source])
        ]

    return check_lines
