"""A book whose expected outputs were written in format 1. Never run `accept` on the original."""

import shutil
from pathlib import Path

import pytest

BOOK_DIRECTORY = Path(__file__).with_name("format1_book")


@pytest.fixture
def book(make_book):
    book = make_book({})
    shutil.copytree(BOOK_DIRECTORY, book.root, dirs_exist_ok=True)
    return book


def read_expected_files(root):
    return {path.name: path.read_text() for path in (root / "expected").iterdir()}


def test_builds_unchanged_in_every_format(book):
    stored = read_expected_files(book.root)
    assert all("format 1" in text.partition("\n")[0] for text in stored.values())
    result = book.run("build")
    assert result.returncode == 0, result.stdout
    assert read_expected_files(book.root) == stored
    assert "2500" in book.read("_build/html/chapter.html")  # a row that format 1 omits
    assert all(
        (book.root / f"_build/regbook.{suffix}").stat().st_size for suffix in ("pdf", "epub")
    )


def test_a_change_fails_and_accept_shows_it_while_migrating(book):
    book.write("data/study.csv", book.read("data/study.csv").replace("Ann", "Amy"))
    book.write("chapter.md", book.read("chapter.md").replace("+ 1e-13", "* 0 + 7e-30"))
    result = book.run("check")
    assert result.returncode == 1 and "+   name: Amy (1)" in result.stdout
    assert "7e-30" not in result.stdout  # within format 1's absolute tolerance
    assert "no longer" not in result.stdout

    result = book.run("accept")
    assert "+   name: Amy (1)" in result.stdout and "+ Sum of residuals: 7e-30" in result.stdout
    assert "Migrated expected/chapter.txt to format 2" in result.stdout
    migrated = read_expected_files(book.root)
    assert all("format 2" in text.partition("\n")[0] for text in migrated.values())
    assert "50 | 2500" in migrated["chapter.txt"] and "cooks_d" not in migrated["chapter.txt"]
    assert book.run("check").returncode == 0
