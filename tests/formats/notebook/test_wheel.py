import os
import subprocess
import sys
import tomllib
import zipfile
from email import message_from_bytes
from importlib.metadata import version

import pytest

ENTRY = """
# PRIVATE_COMMENT
[{name}]
title = "Title"  # PRIVATE_COMMENT
description = "Invented."
source = "Invented."
terms = "None."
rows = 1
[{name}.columns]
x = {{ type = "integer", meaning = "A number" }}
"""
PAGE = """
# Page

{download}`A data set <data/linked.csv>`

```{code-cell} python
import json
import regbook as rb
import from_index, from_path, shadowed
table = rb.load("loaded")
```

```{code-cell} python
%env MODE=test
import yaml
```

```{code-cell} python
:tags: [remove-cell]
import psutil
```
"""
FILES = {
    "page.md": PAGE,
    "shadowed.py": "",
    "data/catalogue.toml": "".join(ENTRY.format(name=n) for n in ("loaded", "linked", "private")),
    **{f"data/{name}.csv": "x\n1\n" for name in ("loaded", "linked", "private", "uncatalogued")},
}


@pytest.fixture(scope="module")
def build_wheel(tmp_path_factory):
    """Return a function that builds a book, with three more distributions installed."""
    site_packages = tmp_path_factory.mktemp("site-packages")
    for name in ("from_index", "from_path", "shadowed"):
        info_directory = site_packages / f"{name}-1.0+cpu.dist-info"
        info_directory.mkdir()
        (site_packages / f"{name}.py").write_text("")
        (info_directory / "METADATA").write_text(f"Name: {name}\nVersion: 1.0+cpu\n")
        (info_directory / "RECORD").write_text(f"{name}.py,,\n")
        if name == "from_path":
            (info_directory / "direct_url.json").write_text('{"url": "file:///source"}')
    python_path = os.pathsep.join(filter(None, [str(site_packages), os.environ.get("PYTHONPATH")]))

    def build_book(book):
        for command in (["accept"], ["build", "--format=html"]):
            result = book.run(*command, PYTHONPATH=python_path)
            assert result.returncode == 0, result.stdout
        (path,) = book.root.glob("_build/html/*.whl")
        return path

    return build_book


@pytest.fixture(scope="module")
def wheel_path(make_book, build_wheel):
    return build_wheel(make_book(FILES))


def read_wheel(path):
    with zipfile.ZipFile(path) as wheel:
        return {name: wheel.read(name) for name in wheel.namelist()}


def list_datasets(path):
    files = read_wheel(path)
    names = {
        name.rpartition("/")[2].removesuffix(".csv") for name in files if name.endswith(".csv")
    }
    assert tomllib.loads(files["regbook/bundled/data/catalogue.toml"].decode()).keys() == names
    return names


def test_the_wheel_has_no_build_code_and_no_entry_point(wheel_path):
    paths = [name.split("/") for name in read_wheel(wheel_path)]
    expected = {"__init__.py", "paths.py", "py.typed", "stats", "charts", "bundled"}
    assert {parts[1] for parts in paths if parts[0] == "regbook"} == expected
    assert {parts[2] for parts in paths if parts[1] == "bundled"} == {"data"}
    assert not any("entry_points.txt" in parts for parts in paths)


def test_the_wheel_requires_what_it_and_the_notebooks_import(wheel_path):
    (metadata,) = (data for name, data in read_wheel(wheel_path).items() if "METADATA" in name)
    names = ("altair", "formulaic", "numpy", "pandas", "pyyaml", "scikit-misc", "scipy")
    expected = {"from-index>=1.0", *(f"{name}>={version(name)}" for name in names)}
    assert set(message_from_bytes(metadata).get_all("Requires-Dist")) == expected


def test_the_wheel_has_only_the_data_that_a_page_loads_or_links_to(wheel_path):
    assert list_datasets(wheel_path) == {"loaded", "linked"}
    assert not any(b"PRIVATE_COMMENT" in data for data in read_wheel(wheel_path).values())


def test_the_data_sets_directive_publishes_the_whole_catalogue(make_book, build_wheel):
    book = make_book(FILES | {"index.md": "# Tiny\n\n```{data-sets}\n```\n"})
    assert list_datasets(build_wheel(book)) == {"loaded", "linked", "private"}


def test_the_wheel_is_reproducible_and_its_record_is_valid(
    wheel_path, make_book, build_wheel, tmp_path
):
    assert build_wheel(make_book(FILES)).read_bytes() == wheel_path.read_bytes()
    options = ["--prefix", tmp_path, "--validate-record=all", "--no-compile-bytecode"]
    subprocess.run(
        [sys.executable, "-m", "installer", *options, wheel_path], check=True, timeout=60
    )


def test_pip_replaces_an_installed_wheel_when_the_data_change(
    wheel_path, make_book, build_wheel, tmp_path
):
    changed_path = build_wheel(make_book(FILES | {"data/loaded.csv": "x\n2\n"}))
    subprocess.run(
        [sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True, timeout=60
    )
    command = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        tmp_path,
        "install",
        "--no-deps",
        "--no-index",
    ]
    # In both directions, because hashes have no meaningful order.
    for path, expected in ((wheel_path, "1"), (changed_path, "2"), (wheel_path, "1")):
        subprocess.run([*command, path], check=True, timeout=120)
        (installed,) = tmp_path.glob("lib/**/loaded.csv", case_sensitive=False)
        assert installed.read_text() == f"x\n{expected}\n"
