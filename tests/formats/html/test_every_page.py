import pytest

from tests.fixtures.link_checks import LINK_CHECKS, parse_pages
from tests.fixtures.page_checks import CheckedCounts, check_page

EXPECTED_COUNTS = {
    "index": CheckedCounts(),
    "admonitions": CheckedCounts(),
    "cells": CheckedCounts(live_charts=1, controls=5),
    "questions": CheckedCounts(questions=4),
    "genindex": CheckedCounts(),
    "search": CheckedCounts(),
    "404": CheckedCounts(),
}


@pytest.mark.parametrize("docname", EXPECTED_COUNTS)
def test_page_passes_the_browser_checks(browser_page, sample_site, serve_directory, docname):
    assert (
        check_page(browser_page, sample_site, serve_directory(sample_site), docname)
        == EXPECTED_COUNTS[docname]
    )


@pytest.mark.parametrize("check", LINK_CHECKS)
def test_site_passes_the_link_checks(sample_site, check):
    check(parse_pages(sample_site))
