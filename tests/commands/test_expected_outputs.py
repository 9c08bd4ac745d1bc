"""A result that changes, for whatever reason, fails the build until it is accepted."""

import os
import shutil

import pytest

from regbook.paths import BUNDLED_BOOK

PAGE = """
# Page

```{code-cell} python
import altair as alt
import regbook as rb
import local

hibbs = rb.load("hibbs")
print(local.V)
```

The slope is {eval}`rb.lm("vote ~ growth", hibbs).coef["growth"]:.3f`.

```{code-cell} python
:alt: Points.
alt.Chart(hibbs).mark_point().encode(x="growth", y="vote")
```

```{include} part.txt
```
"""


REFERENCE = "# Tiny\n\n```{docstrings} rb.lm\n```\n"


def replace_text(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.fixture
def book(make_book):
    book = make_book(
        {
            "page.md": PAGE,
            "index.md": REFERENCE,
            "local.py": "V = 1\n",
            "part.txt": "{eval}`2 + 3`\n",
        }
    )
    shutil.copytree(BUNDLED_BOOK / "data", book.root / "data")
    assert book.run("accept").returncode == 0
    return book


def test_changed_data_modules_and_includes_fail_until_accepted(book):
    replace_text(book.root / "data/hibbs.csv", "44.60", "45.60")
    replace_text(book.root / "local.py", "1", "2")
    replace_text(book.root / "part.txt", "3", "4")
    for _ in range(2):
        result = book.run("build", "--format=html")
        assert result.returncode == 1
        for expected_text in (
            "page.md:4:",
            "- 1\n    + 2",
            "page.md:12:",
            "- 3.061\n",
            "part.txt:1:",
        ):
            assert expected_text in result.stdout
        assert "-   vote: min 44.6" in result.stdout and "regbook accept page.md" in result.stdout
        assert "`skip-comparison`" in result.stdout
    assert not (book.root / "_build/html").exists()

    assert "- 3.061" in book.run("accept", "page.md").stdout
    assert book.run("check").returncode == 0
    assert not (book.root / "_build/html").exists()


def test_a_changed_formula_in_the_package_fails_the_page_and_the_docstrings(book, copy_package):
    package = copy_package()
    with (package / "stats/linear.py").open("a") as source:
        source.write("\n_lm = lm\ndef lm(formula, data): return _lm(formula, data.iloc[1:])\n")
    result = book.run("check", PYTHONPATH=str(package.parent))
    assert result.returncode == 1
    assert "page.md:12:" in result.stdout and "linear.py:" in result.stdout


def test_inserting_a_cell_adds_one_block_and_removing_it_is_noticed(book):
    before = book.read("expected/page.txt")
    inserted = "```{code-cell}\n'new'\n```\n\nThe slope"
    replace_text(book.root / "page.md", "The slope", inserted)
    assert book.run("accept").returncode == 0
    assert book.read("expected/page.txt").replace("cell: 'new'\n  | 'new'\n\n", "") == before

    replace_text(book.root / "page.md", inserted, "The slope")
    result = book.run("check", "page.md")
    assert result.returncode == 1
    assert "expected/page.txt:6:" in result.stdout and "no longer produces it" in result.stdout


def test_without_expected_outputs_there_is_one_error(book):
    shutil.rmtree(book.root / "expected")
    result = book.run("check")
    assert "run `regbook accept`" in result.stdout and "Failed with 1 error." in result.stdout


def test_the_first_accept_shows_what_it_records(book):
    shutil.rmtree(book.root / "expected")
    stdout = book.run("accept").stdout
    assert "page.md:12: the value of" in stdout and "is new\n    + 3.061" in stdout


def test_accept_deletes_and_replaces_only_files_that_it_wrote(book):
    notes = {"expected/notes.txt": "Notes\n", "expected/index.txt": "cell: mine\n"}
    for name, text in notes.items():
        book.write(name, text)
    book.write("expected/removed.txt", book.read("expected/page.txt"))
    stdout = book.run("check").stdout
    assert "removed.txt:1: these outputs belong" in stdout and "Failed with 1 error" in stdout
    assert "Removed expected/removed.txt" in book.run("accept").stdout
    assert {name: book.read(name) for name in notes} == notes

    book.write("expected/page.txt", "Notes\n")
    result = book.run("accept")
    assert result.returncode == 1 and "did not write this file" in result.stdout
    assert book.read("expected/page.txt") == "Notes\n"


def test_accept_records_nothing_from_a_book_that_fails(book):
    before = book.read("expected/page.txt")
    replace_text(book.root / "local.py", "V = 1", "W = 1")
    assert book.run("accept").returncode == 1
    assert book.read("expected/page.txt") == before


def test_bom_and_crlf_files_build_in_a_non_ascii_directory_and_the_c_locale(book):
    replace_text(book.root / "page.md", "print(local.V)", "print(local.V, 'β')")
    assert book.run("accept").returncode == 0
    book.root = book.root.rename(book.root.with_name(f"{book.root.name} my café"))
    for name in ("page.md", "part.txt", "_config.yml", "_toc.yml", "expected/page.txt"):
        (book.root / name).write_text(book.read(name), encoding="utf-8-sig", newline="\r\n")
    c_locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0"}
    result = book.run("build", **(c_locale if os.name == "posix" else {}))
    assert result.returncode == 0, result.stdout
    assert "1 β" in book.read("_build/html/page.html")


def test_a_local_path_stored_in_format_1_still_matches(make_book):
    book = make_book({"page.md": "# Page\n\n```{code-cell}\nimport os\nprint(os.getcwd())\n```\n"})
    header = "# Expected outputs, format 1. Written by `regbook accept`."
    book.write("expected/page.txt", f"{header}\n\ncell: print(os.getcwd())\n  | {book.root}\n")
    result = book.run("check")
    assert result.returncode == 0, result.stdout
