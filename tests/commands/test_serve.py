"""`regbook serve`, driven as an author drives it: by saving files."""

import http.client
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import uuid

import psutil
import pytest
from playwright.sync_api import sync_playwright

from regbook.paths import BUNDLED_BOOK

LOGGING_CELL = """
```{{code-cell}} python
with open("{0}.log", "a") as log:
    log.write("ran ")
```
"""
FILES = {
    "one.md": "# One\n\nFirst words.\n"
    + LOGGING_CELL.format("one")
    + "\n(target)=\n## Old title\n\n:::{table} Listed\n:name: tab\n\n| a |\n|---|\n:::\n"
    + "\n```{include} part.txt\n```\n\nSum {eval}`1 + 1`.\n"
    + "\nFiller.\n" * 80
    + "\nLast words.\n",
    "two.md": "# Two\n"
    + LOGGING_CELL.format("two")
    + "\n```{code-cell}\nimport local, regbook as rb\n```\n\n"
    "Vote {eval}`rb.load('hibbs').vote[0]`, local {eval}`local.V`, "
    "package {eval}`getattr(rb, 'MARK', 'none')`. "
    "See {ref}`target`, {numref}`tab`, {cite}`key`.\n\n"
    "```{bibliography}\n```\n",
    "part.txt": "Included words.\n",
    "local.py": "V = 'first'\n",
    "references.bib": "@misc{key, author={A. Writer}, title={Old work}, year={2000}}\n",
}


class Preview:
    def __init__(self, book, package):
        self.book, self.package = book, package
        self.log = package.parent / "terminal.log"
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "regbook", "serve", "--port=0"],
                cwd=book.root,
                env=os.environ | {"PYTHONPATH": str(package.parent)},
                stdout=log,
                stderr=log,
            )
        self.port = int(self.wait_until(lambda: re.search(r"127.0.0.1:(\d+)", self.read_log()))[1])

    def read_log(self):
        return self.log.read_text()

    def get_page(self, path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, re.sub(r"<[^>]+>", "", response.read().decode())

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
        while not (result := condition()):
            assert time.monotonic() < deadline and self.process.poll() is None, self.read_log()
            time.sleep(0.05)
        return result

    def wait_for_text(self, page, text, is_present=True):
        self.wait_until(lambda: (text in self.get_page(f"/{page}.html")[1]) == is_present)

    def edit_file(self, name, old, new):
        """Save as many editors do, by renaming a new file over the old."""
        text = self.book.read(name)
        assert old in text
        temporary_file = self.book.root / "sed12345"
        temporary_file.write_text(text.replace(old, new))
        temporary_file.replace(self.book.root / name)

    def count_executions(self):
        return [self.book.read(f"{name}.log").count("ran") for name in ("one", "two")]


@pytest.fixture(scope="module")
def running_preview(make_book, copy_package):
    book = make_book(FILES, "bibtex_bibfiles: [references.bib]\nexecute: {timeout: 300}\n")
    shutil.copytree(BUNDLED_BOOK / "data", book.root / "data")
    assert book.run("accept").returncode == 0
    preview = Preview(book, copy_package())
    try:
        preview.wait_for_text("one", "First words.")
        yield preview
        descendants = psutil.Process(preview.process.pid).children(recursive=True)
        preview.process.send_signal(signal.SIGTERM)
        assert preview.process.wait(30) == 0
        _, alive = psutil.wait_procs(descendants, timeout=5)
        assert not [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]
    finally:
        preview.process.kill()


@pytest.fixture
def preview(running_preview):
    """The shared preview. The files are restored after each test, so their order is free."""
    root = running_preview.book.root

    def read_files():
        paths = [*root.rglob("*"), running_preview.package / "__init__.py"]
        return {p: p.read_bytes() for p in paths if p.is_file() and p.suffix != ".log"}

    original = read_files()
    yield running_preview
    for path, content in read_files().items():
        if path not in original:
            path.unlink()
        elif content != original[path]:
            path.write_bytes(original[path])
    marker = uuid.uuid4().hex
    running_preview.book.write("index.md", f"# Tiny\n\n{marker}\n")
    running_preview.wait_for_text("index", marker)


def test_only_what_an_edit_can_affect_runs_again(preview):
    one, two = preview.count_executions()
    preview.edit_file("one.md", "First words.", "First\nnew words.")
    preview.wait_for_text("one", "new words.")
    preview.edit_file("part.txt", "Included", "Changed")
    preview.wait_for_text("one", "Changed words.")
    assert preview.count_executions() == [one, two]

    preview.edit_file("one.md", "1 + 1", "1 + 2")
    preview.wait_for_text("one", "Sum 3.")
    assert preview.count_executions() == [one + 1, two]
    preview.wait_for_text("one", "regbook accept one.md")

    preview.edit_file("data/hibbs.csv", "44.60", "45.25")
    preview.wait_for_text("two", "Vote 45.25")
    preview.edit_file("local.py", "first", "later")
    preview.wait_for_text("two", "local later")
    assert preview.count_executions() == [one + 1, two + 2]

    assert preview.book.run("accept").returncode == 0
    preview.wait_for_text("one", "regbook accept", is_present=False)


def test_other_pages_follow_an_edit(preview):
    preview.edit_file("one.md", "Old title", "New title")
    preview.wait_for_text("one", "New title")
    assert "See New title, Table 1.1" in preview.get_page("/two.html")[1]
    preview.edit_file("one.md", "(target)=", ":::{table} Earlier\n\n| b |\n|---|\n:::\n\n(target)=")
    preview.wait_for_text("one", "Earlier")
    assert "See New title, Table 1.2" in preview.get_page("/two.html")[1]
    assert "New title" in preview.get_page("/searchindex.js")[1]


@pytest.mark.parametrize(
    "invalid_markup",
    [
        "{eval}`1 / 0`",
        "{ref}`nowhere`",
        "$\\frac{$",
        "```{derivation}\nreal a\na + a = a\n```",
    ],
)
def test_an_error_comes_and_goes(preview, invalid_markup):
    line = preview.book.read("one.md").count("\n") + 2 * invalid_markup.startswith("```")
    preview.edit_file("one.md", "Last words.", invalid_markup)
    preview.wait_for_text("one", f"one.md:{line}: ")
    assert f"one.md:{line}: " in preview.read_log()
    preview.edit_file("one.md", invalid_markup, "Last words.")
    preview.wait_for_text("one", f"one.md:{line}: ", is_present=False)


def test_fixing_an_endless_loop_does_not_wait_for_it(preview):
    loop = "```{code-cell}\nwhile True: pass\n```"
    counts = preview.count_executions()
    preview.edit_file("one.md", "Last words.", loop)
    preview.wait_until(lambda: preview.count_executions() != counts)
    preview.edit_file("one.md", loop, "Last words. Mended.")
    preview.wait_for_text("one", "Mended.")


def test_the_config_bibliography_toc_and_package_are_reloaded(preview):
    preview.edit_file("_config.yml", "title: Tiny", "titel: Tiny")
    preview.wait_for_text("one", "_config.yml:1: ")
    preview.edit_file("_config.yml", "titel: Tiny", "title: Renamed")
    preview.wait_for_text("one", "Renamed")
    preview.edit_file("references.bib", "Old work", "New work")
    preview.wait_for_text("two", "New work")
    preview.book.write("three.md", "# Three\n\nA new page.\n")
    preview.edit_file("_toc.yml", "  - file: two\n", "  - file: two\n  - file: three\n")
    preview.wait_for_text("three", "A new page.")
    with (preview.package / "__init__.py").open("a") as source:
        source.write("MARK = 'edited'\n")
    preview.wait_for_text("two", "package edited")


def test_a_page_can_be_removed_and_restored(preview):
    page = preview.book.root / "two.md"
    moved = page.rename(page.with_name("moved.md"))
    preview.wait_for_text("one", "has no page `two`")
    moved.rename(page)
    preview.wait_for_text("two", "Vote")


def test_only_the_site_is_served_and_only_on_loopback(preview):
    for path in (
        "/one.md",
        "/../doctrees/one.doctree",
        "/%2e%2e/doctrees/one.doctree",
        "/_static/",
    ):
        assert preview.get_page(path)[0] == 404
    assert preview.get_page("/one.html", Host="example.org")[0] == 403
    sockets = psutil.Process(preview.process.pid).net_connections()
    assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}


def test_the_browser_reloads_at_the_same_scroll_position(preview, require_program):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=require_program("chromium", "chromium")
        )
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{preview.port}/one.html")
        page.evaluate("scrollTo({top: 900, behavior: 'instant'})")
        preview.edit_file("one.md", "Last words.", "Last words. Reloaded.")
        page.get_by_text("Reloaded.").wait_for(state="attached")
        page.wait_for_load_state()
        assert page.evaluate("scrollY") == 900


def test_the_preview_exits_when_its_watcher_fails(make_book):
    code = (
        "import errno, watchfiles; from regbook.cli import main\n"
        "def watch(*args, **kwargs): raise OSError(errno.ENOSPC, 'watch limit reached')\n"
        "watchfiles.watch = watch\n"
        "raise SystemExit(main(['serve', '--port=0']))"
    )
    result = subprocess.run(
        [sys.executable, "-c", code],
        cwd=make_book({}).root,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert result.returncode == 1 and "watch limit reached" in result.stderr
