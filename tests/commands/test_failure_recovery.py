"""After any failure, the last successful outputs remain and the next build succeeds."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")

PAGE = """
# Page

```{code-cell} python
import os, pathlib, subprocess, sys, time
import altair as alt

if "HANG" in os.environ:
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
    pathlib.Path(os.environ["HANG"]).touch()
    time.sleep(300)
assert "FAIL" not in os.environ
size = alt.param(value=3, bind=alt.binding_range(min=1, max=9, name="Size"))
data = alt.InlineData(values=[{"x": 1}])
alt.Chart(data, description="A dot").mark_point(size=size, clip=True).add_params(size)
```
"""
EPOCH = {"SOURCE_DATE_EPOCH": "1700000000"}


def read_outputs(book):
    paths = [*(book.root / "_build").rglob("*"), *(book.root / "expected").rglob("*")]
    names = {path.relative_to(book.root).as_posix(): path for path in paths if path.is_file()}
    return {name: path.read_bytes() for name, path in names.items() if "_build/." not in name}


def start_command(book, *arguments, environment=(), **options):
    return subprocess.Popen(
        [sys.executable, "-m", "regbook", *arguments],
        cwd=book.root,
        env=os.environ | EPOCH | dict(environment),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


def restore_interrupt():
    """A test run that a shell started in the background passes on an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture(scope="module")
def book(make_book):
    book = make_book({"page.md": PAGE})
    assert book.run("accept").returncode == 0
    assert book.run("build", **EPOCH).returncode == 0
    book.good_outputs = read_outputs(book)
    assert {"_build/regbook.pdf", "_build/regbook.epub", "_build/html/page.html"} <= {
        *book.good_outputs
    }
    return book


def test_a_failed_build_keeps_the_previous_outputs(book):
    assert book.run("build", FAIL="1").returncode == 1
    assert read_outputs(book) == book.good_outputs


@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_build_leaves_no_process(book, signal_name, tmp_path):
    marker = tmp_path / "hanging"
    build = start_command(
        book,
        "build",
        environment={"HANG": str(marker)},
        start_new_session=True,
        preexec_fn=restore_interrupt,
    )
    deadline = time.monotonic() + 120
    while not marker.exists():
        assert build.poll() is None and time.monotonic() < deadline
        time.sleep(0.1)
    descendants = psutil.Process(build.pid).children(recursive=True)
    # A terminal sends Ctrl-C to the whole group.
    (os.killpg if signal_name == "SIGINT" else os.kill)(build.pid, getattr(signal, signal_name))
    output = build.communicate(timeout=60)[0]
    assert build.returncode != 0 and "Traceback" not in output
    _, alive = psutil.wait_procs(descendants, timeout=5)
    assert not [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]
    assert read_outputs(book) == book.good_outputs


@pytest.mark.parametrize(("command", "max_file_bytes"), [("build", 100_000), ("accept", 50)])
def test_a_full_disk_keeps_the_previous_outputs(book, command, max_file_bytes):
    import resource

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes))

    process = start_command(
        book, command, environment={"PYTHONDONTWRITEBYTECODE": "1"}, preexec_fn=limit_file_size
    )
    output = process.communicate(timeout=300)[0]
    assert process.returncode == 1 and "File too large" in output and "Traceback" not in output
    assert read_outputs(book) == book.good_outputs


def test_two_builds_at_once_both_succeed_with_the_same_bytes(book):
    builds = [start_command(book, "build") for _ in range(2)]
    output = [build.communicate(timeout=300)[0] for build in builds]
    assert [build.returncode for build in builds] == [0, 0], output
    actual = read_outputs(book)
    assert [
        name
        for name in actual | book.good_outputs
        if actual.get(name) != book.good_outputs.get(name)
    ] == []


def test_a_removed_page_leaves_no_file(make_book):
    book = make_book({"kept.md": "# Kept\n", "gone.md": "# Gone\n\n```{code-cell}\n1\n```\n"})
    book.publish("html")
    (book.root / "gone.md").unlink()
    book.write("_toc.yml", "format: jb-book\nroot: index\nchapters:\n  - file: kept\n")
    book.publish("html")
    assert not [name for name, content in read_outputs(book).items() if "gone" in name]
    assert "gone.html" not in book.read("_build/html/searchindex.js")
