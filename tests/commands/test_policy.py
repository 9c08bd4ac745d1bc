"""Errors, rules and unchecked claims: what fails a build, and what its last line counts."""

import re
import subprocess
import sys
from zipfile import ZipFile

import lxml.html
import pytest

PAGE = """
# Page

```{code-cell}
import altair as alt
slope = 3.9324
object()
```

```{code-cell}
:caption: A single dot.
alt.Chart(alt.InlineData(values=[{"x": 1}])).mark_point().encode(x="x:Q")
```

```{code-cell}
:tags: [skip-execution]
1 / 0
```

```{code-cell}
:tags: [skip-comparison]
print("varies")
```

```pycon
>>> 1 + 1  # doctest: +SKIP
3
>>> 2 + 2
4
```

![](dot.svg)

![A remote dot](https://example.org/dot.png)

<iframe src="https://example.org/video" title="A video"></iframe>

The slope is {eval}`slope:.2f`, not 9.99 or {eval}`8.88`.

$$
a = b
$$

:::{choices}
- [ ] No.

  Wrong.
- [x] Yes.
:::
"""
DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'
WARNINGS = {
    (4, "object-repr"),
    (9, "alt-text"),
    (16, "not-run"),
    (21, "not-compared"),
    (25, "not-run"),
    (31, "alt-text"),
    (33, "remote-content"),
    (35, "remote-content"),
}
CLAIMS = {(37, "typed-number"), (39, "plain-formula")}
UNCHECKABLE = {(43, "choice-key")}
SUMMARY = (
    "Checked 2 pages, 2 cells, 1 value, 1 chart, 1 example. Not checked: 2 typed numbers, "
    "1 plain formula, 1 multiple-choice key, 2 cells or examples not run, 1 output not compared."
)


@pytest.fixture(scope="module")
def book(make_book):
    book = make_book({"page.md": PAGE, "dot.svg": DOT})
    assert book.run("accept").returncode == 0
    return book


def configure_book(book, options):
    extension = "sphinx: {extra_extensions: [regbook.publish]}"
    book.write("_config.yml", f"title: Tiny\nregbook: {{{options}}}\n{extension}\n")


def find_rules(output):
    matches = re.findall(r"(?m)page\.md:(\d+): .*\[([a-z-]+)\]", output)
    return {(int(line), rule) for line, rule in matches}


def test_by_default_rules_warn_and_the_book_is_published(book, require_program):
    configure_book(book, "")
    result = book.run("build")
    assert result.returncode == 0, result.stdout
    assert find_rules(result.stdout) == WARNINGS
    assert result.stdout.count(": warning: ") == len(WARNINGS)
    assert result.stdout.splitlines()[-1] == SUMMARY

    page = lxml.html.fromstring(book.read("_build/html/page.html"))
    assert page.xpath("//div[@class='chart']/@aria-label") == ["A single dot."]
    assert page.xpath("//iframe/@src") and "<object>" in page.text_content()
    pdf = book.root / "_build/regbook.pdf"
    urls = subprocess.check_output([require_program("pdfinfo", "poppler-utils"), "-url", pdf])
    assert b"example.org/dot.png" in urls and b"example.org/video" in urls
    assert b"pdfuaid" not in pdf.read_bytes()
    with ZipFile(book.root / "_build/regbook.epub") as epub:
        assert b"alternativeText" not in epub.read("EPUB/package.opf")
        assert b'href="https://example.org/video">A video<' in epub.read("EPUB/page1.xhtml")


def test_check_lists_what_is_unchecked(book):
    configure_book(book, "")
    result = book.run("check", "--unchecked")
    assert result.returncode == 0
    assert find_rules(result.stdout) == WARNINGS | CLAIMS | UNCHECKABLE


def test_a_strict_book_fails_on_rules_and_claims(book):
    configure_book(book, "strict: true")
    result = book.run("check")
    assert result.returncode == 1
    assert find_rules(result.stdout) == WARNINGS | CLAIMS


def test_an_allowed_rule_is_silent_and_still_counted(book):
    rules = sorted({rule for _, rule in WARNINGS | CLAIMS})
    configure_book(book, f"strict: true, allow: {rules}")
    result = book.run("check")
    assert (result.returncode, find_rules(result.stdout)) == (0, set())
    assert result.stdout.splitlines()[-1] == SUMMARY


@pytest.mark.parametrize(("options", "expected_status"), [("", 0), ("strict: true", 1)])
def test_jupyter_book_applies_the_same_policy(book, options, expected_status, tmp_path):
    configure_book(book, options)
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    result = subprocess.run(
        [*command, book.root, "--path-output", tmp_path],
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == expected_status, result.stderr
    assert find_rules(result.stderr) >= WARNINGS


def test_a_warning_does_not_hide_a_changed_output(make_book):
    book = make_book({"page.md": "# Page\n\n```{code-cell}\nprint(1)\nobject()\n```\n"})
    assert book.run("accept").returncode == 0
    book.write("page.md", book.read("page.md").replace("print(1)", "print(2)"))
    result = book.run("check")
    assert result.returncode == 1 and "+ 2" in result.stdout


def test_comments_and_local_paths_reach_no_output(make_book):
    page = """
        # Page

        <!-- SECRET block -->

        Text <!-- SECRET inline --> and <span><!-- SECRET nested --></span>.

        % SECRET MyST comment

        ```{raw} html
        <p>Raw <!-- SECRET raw --></p>
        ```

        ```{code-cell}
        import os, pathlib, sys, pandas as pd
        print(os.getcwd(), pd.__file__)
        pd.DataFrame({"file": [str(pathlib.Path("a.csv").resolve())]}).style
        ```

        In {eval}`pathlib.Path.cwd() / "data"`.
    """
    book = make_book({"page.md": page})
    build_directory = book.publish()
    contents = {
        path.name: path.read_bytes() for path in build_directory.rglob("*") if path.is_file()
    }
    for path in [*build_directory.rglob("*.epub"), *build_directory.rglob("*.zip")]:
        with ZipFile(path) as archive:
            contents |= {f"{path.name}/{name}": archive.read(name) for name in archive.namelist()}
    secrets = [b"SECRET", str(book.root).encode(), sys.prefix.encode()]
    assert [name for name, data in contents.items() if any(s in data for s in secrets)] == []
    assert b"./a.csv" in contents["page.html"] and b"./data" in contents["page.html"]
