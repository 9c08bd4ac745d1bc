"""Locations of the package's resources."""

from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).resolve().parent
FONT_DIRECTORY = PACKAGE_DIRECTORY / "fonts"
CHART_THEME = PACKAGE_DIRECTORY / "charts" / "theme.json"
CATALOGUE_PATH = Path("data", "catalogue.toml")  # relative to a book's root

# A wheel contains a copy of the book; an editable install reads the checkout.
BUNDLED_BOOK = (
    PACKAGE_DIRECTORY / "bundled"
    if (PACKAGE_DIRECTORY / "bundled").is_dir()
    else PACKAGE_DIRECTORY.parents[1]
)
