"""The style sheets that the site and the EPUB share."""

from pathlib import Path

FONT_STYLESHEET = Path(__file__).with_name("fonts.css")
MATH_STYLESHEET = Path(__file__).with_name("math.css")
