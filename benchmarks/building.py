"""Times regbook against stock Jupyter Book, and Quarto if it is installed, and prints the ratios.

python benchmarks/building.py [--chapters 20] [--large 200] [--book .]
"""

import argparse
import contextlib
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from synthetic_book import write_book

SCRIPT_DIRECTORY = Path(sys.executable).parent
REGBOOK, STOCK = str(SCRIPT_DIRECTORY / "regbook"), str(SCRIPT_DIRECTORY / "jupyter-book")
EDITS = {"prose": "Prose revision", "cell": "marker"}


def time_command(name: str, book_directory: Path, *command: str) -> float:
    """Run a command. Print its time, and the peak total memory of its processes."""
    start, peak_bytes = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(command, cwd=book_directory, stdout=log, stderr=log)
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
                process.wait(timeout=1)
                break
            with contextlib.suppress(psutil.Error):
                memory_infos = [p.memory_full_info() for p in (process, *process.children(True))]
                peak_bytes = max(
                    peak_bytes, sum(getattr(memory, "pss", memory.uss) for memory in memory_infos)
                )
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            sys.exit(f"{name} failed:\n{log.read().decode()[-3000:]}")
    print(
        f"{name:<44}{seconds:8.2f} s" + f"{peak_bytes / 1e6:8.0f} MB" * bool(peak_bytes), flush=True
    )
    return seconds


def time_cold_build(name: str, book_directory: Path, *command: str) -> float:
    shutil.rmtree(book_directory / "_build", ignore_errors=True)
    return time_command(name, book_directory, *command)


def set_revision(page: Path, marker: str, revision: int) -> None:
    text = re.sub(rf"{marker} \d+", f"{marker} {revision}", page.read_text())
    page.write_text(text)


@contextlib.contextmanager
def open_preview(book_directory: Path) -> Iterator[Callable[[Path, str, int], float]]:
    """Yield a function that saves an edit, and times how long the new page takes to be served."""
    command = [REGBOOK, "serve", "--port=0"]
    with tempfile.NamedTemporaryFile("r") as log:
        server = subprocess.Popen(command, cwd=book_directory, stdout=log)
        try:
            while not (url_match := re.search(r"http://\S+", Path(log.name).read_text())):
                time.sleep(0.1)
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def fetch_page(name: str) -> str:
                with opener.open(url_match[0] + name) as response:
                    return response.read().decode()

            def time_edit(page: Path, marker: str, revision: int) -> float:
                fetch_page("searchindex.js")  # blocks until the server is idle
                name = page.relative_to(book_directory).with_suffix(".html").as_posix()
                start = time.perf_counter()
                set_revision(page, marker, revision)
                while f"{marker} {revision}" not in fetch_page(name):
                    time.sleep(0.01)
                return time.perf_counter() - start

            yield time_edit
        finally:
            server.terminate()
            server.wait()


def benchmark_synthetic_book(
    work_directory: Path, chapter_count: int, large_chapter_count: int
) -> None:
    stock_book, regbook_book, large_book, quarto_book = (
        work_directory / name for name in ("stock", "ours", "big", "quarto")
    )
    for book_directory in (stock_book, regbook_book):
        write_book(book_directory, "jb1", chapter_count)
    stock_seconds = time_cold_build("stock: cold site", stock_book, STOCK, "build", ".")
    time_command("regbook: accept", regbook_book, REGBOOK, "accept")
    site_seconds, all_formats_seconds = (
        statistics.median(
            time_cold_build(f"regbook: {name}", regbook_book, REGBOOK, "build", *options)
            for _ in range(3)
        )
        for name, options in (("cold site", ["--format=html"]), ("cold site, PDF and EPUB", []))
    )
    ratios = {
        "cold site, against stock": stock_seconds / site_seconds,
        "all three, against stock": stock_seconds / all_formats_seconds,
    }
    if shutil.which("quarto"):
        write_book(quarto_book, "quarto", chapter_count)
        ratios["cold site, against Quarto"] = (
            time_cold_build("Quarto", quarto_book, "quarto", "render") / site_seconds
        )

    with open_preview(regbook_book) as time_edit:
        for kind, marker in EDITS.items():
            preview_seconds = statistics.median(
                time_edit(regbook_book / "ch002.md", marker, n) for n in range(1, 6)
            )
            print(f"{f'regbook: {kind} edit, saved to served':<44}{preview_seconds:8.2f} s")
            set_revision(stock_book / "ch002.md", marker, 1)
            build_seconds = time_command(
                f"stock: rebuild after a {kind} edit", stock_book, STOCK, "build", "."
            )
            ratios[f"{kind} edit, against stock"] = build_seconds / preview_seconds
    if large_chapter_count:
        write_book(large_book, "jb1", large_chapter_count)
        time_command(
            f"regbook: accept, {large_chapter_count} chapters", large_book, REGBOOK, "accept"
        )
        build_seconds = time_cold_build(
            f"regbook: cold site, {large_chapter_count} chapters",
            large_book,
            REGBOOK,
            "build",
            "--format=html",
        )
        ratios[f"time for {large_chapter_count} chapters, against {chapter_count}"] = (
            build_seconds / site_seconds
        )
    print()
    for name, ratio in ratios.items():
        print(f"{name:<44}{ratio:8.1f} x")


def benchmark_real_book(source: Path, work_directory: Path) -> None:
    book = work_directory / "book"
    shutil.copytree(source, book, ignore=shutil.ignore_patterns(".*", "_build"))
    time_command("import regbook", book, sys.executable, "-c", "import regbook")
    time_command(
        "import regbook, and use lm", book, sys.executable, "-c", "import regbook; regbook.lm"
    )
    time_command("regbook --help", book, REGBOOK, "--help")
    time_command("regbook accept", book, REGBOOK, "accept")
    for kind in ("html", "pdf", "epub"):
        time_cold_build(
            f"regbook build --format {kind}", book, REGBOOK, "build", f"--format={kind}"
        )
    time_cold_build("regbook build", book, REGBOOK, "build")

    pages = [p for p in sorted(book.glob("book/*.md")) if "{exercise}" in p.read_text()]
    for page in pages:
        with page.open("a") as text:
            text.write("\nProse revision 0\n\n```{code-cell}\nprint('marker 0')\n```\n")
    with open_preview(book) as time_edit:
        # Each page has a number of its own, since every page lists the book's changed outputs.
        for n, page in enumerate(pages, 100):
            times = [f"{kind} {time_edit(page, marker, n):.2f} s" for kind, marker in EDITS.items()]
            print(f"{f'preview of {page.stem}':<32}{', '.join(times)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chapters", type=int, default=20)
    parser.add_argument("--large", type=int, default=200, help="0 to skip")
    parser.add_argument("--book", type=Path, help="time this book instead, without comparison")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        if arguments.book:
            benchmark_real_book(arguments.book, Path(directory).resolve())
        else:
            benchmark_synthetic_book(Path(directory).resolve(), arguments.chapters, arguments.large)
