import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["bild"],
        ["build", "--format=docx"],
        ["build", "nowhere"],
        ["check", "notes.txt"],
        ["serve", "--port=99999"],
    ],
)
def test_a_usage_error_exits_with_2(make_book, arguments):
    result = make_book({"notes.txt": ""}).run(*arguments)
    assert result.returncode == 2 and "error:" in result.stdout


def test_importing_the_package_loads_no_build_tools():
    tools = "{'sphinx', 'typst', 'IPython', 'altair'}"
    code = f"import sys, regbook; regbook.lm; assert not {tools} & {{*sys.modules}}"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif(os.name != "posix", reason="uses a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar(make_book):
    book = make_book({})
    code = "import pty, sys; pty.spawn([sys.executable, '-m', 'regbook', 'check'])"
    output = subprocess.check_output(
        [sys.executable, "-c", code],
        cwd=book.root,
        env=os.environ | {"TERM": "xterm", "LC_ALL": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        text=True,
    )
    assert "% 00:00 Starting" in output and "Checked 1 page" in output


def test_a_book_builds_with_utf8_mode_switched_off(make_book):
    book = make_book({"index.md": "# Café β\n"})
    result = book.run("build", "--format=html", PYTHONUTF8="0", LC_ALL="C", PYTHONCOERCECLOCALE="0")
    assert result.returncode == 0, result.stdout
    assert "Café β" in book.read("_build/html/searchindex.js")
