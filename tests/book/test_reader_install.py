"""Follows the site's instructions in a clean virtual environment. Requires a package index."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest
from lxml import html
from playwright.sync_api import expect

pytestmark = pytest.mark.skipif(os.name != "posix", reason="runs the commands for Linux and macOS")

BUILD_TOOLS = {"sphinx", "docutils", "jupyter-book", "myst-nb", "typst", "vl-convert-python"}
CHART_PAGE = """
# Page

```{code-cell} python
:alt: A bar whose length a slider sets.
import altair as alt

length = alt.param("size", 5, bind=alt.binding_range(min=1, max=9, step=1))
chart = alt.Chart({"values": [{}]}).transform_calculate(x="size").mark_bar()
chart.encode(alt.X("x:Q").scale(domain=[0, 10])).add_params(length)
```
"""


@pytest.fixture(scope="module")
def environment(tmp_path_factory, built_book):
    """Environment variables that keep the checkout and the user's settings out of Jupyter."""
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        variables[name] = str(tmp_path_factory.mktemp(name.lower()))
    return variables | {
        "PATH": f"{Path(sys.executable).resolve().parent}{os.pathsep}{os.defpath}",
        "PIP_CONSTRAINT": str(built_book.parent / "constraints.txt"),  # as for the expected outputs
        "PIP_RETRIES": "1",
    }


@pytest.fixture(scope="module")
def reader_directory(real_site, tmp_path_factory, environment):
    listings = html.parse(real_site / "book/index.html").xpath("//pre")
    commands = next(pre.text_content() for pre in listings if "env/bin/pip" in pre.text_content())
    # With `html: baseurl`, the commands name the deployed site, which lacks this build's wheel.
    *install_commands, start_command = re.sub(r"https?://\S+/", "", commands).strip().splitlines()
    assert start_command == "env/bin/jupyter-lab"
    directory = tmp_path_factory.mktemp("reader")
    shutil.unpack_archive(real_site / "notebooks.zip", directory)
    result = subprocess.run(
        ["sh", "-ec", "\n".join(install_commands)],
        cwd=directory,
        env=environment,
        capture_output=True,
        text=True,
        timeout=900,
    )
    if result.returncode and "connection" in result.stderr.lower() and not os.environ.get("CI"):
        pytest.skip("requires a package index")
    assert result.returncode == 0, result.stderr
    return directory


def test_the_environment_has_no_build_tool(reader_directory, environment):
    command = [reader_directory / "env/bin/pip", "list", "--format=json"]
    packages = json.loads(subprocess.check_output(command, env=environment, timeout=60))
    names = {package["name"].lower().replace("_", "-") for package in packages}
    assert "regbook" in names and not names & BUILD_TOOLS
    assert not (reader_directory / "env/bin/regbook").exists()


def test_every_notebook_runs_and_prints_what_its_page_shows(
    reader_directory, environment, real_site
):
    def count_matching_outputs(path):
        command = [reader_directory / "env/bin/jupyter-execute", "--inplace", path]
        subprocess.run(command, env=environment, check=True, timeout=600)
        docname = path.relative_to(reader_directory / "notebooks").with_suffix("")
        page_text = html.parse(real_site / f"{docname}.html").getroot().text_content()
        cells = nbformat.read(path, as_version=4).cells
        outputs = [*cell.get("outputs", []) for cell in cells if "jupyter" not in cell.metadata]
        texts = [output.text for output in outputs if output.get("name") == "stdout"]
        assert [text for text in texts if text.strip() not in page_text] == [], docname
        return len(texts)

    with ThreadPoolExecutor(2) as pool:
        assert sum(pool.map(count_matching_outputs, reader_directory.glob("notebooks/**/*.ipynb")))


@pytest.fixture
def jupyterlab_server(reader_directory, environment):
    """Yield the URL and token of JupyterLab, serving `reader_directory`."""
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--LabApp.news_url=None",
    ]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    options += ["--LabApp.extension_manager=readonly", "--expose-app-in-browser"]
    command = [reader_directory / "env/bin/jupyter-lab", *options]
    with subprocess.Popen(command, cwd=reader_directory, env=environment) as process:
        try:
            info_path = Path(environment["JUPYTER_RUNTIME_DIR"], f"jpserver-{process.pid}.json")
            deadline = time.monotonic() + 120
            while not (info_path.exists() and info_path.read_text().endswith("}")):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            info = json.loads(info_path.read_text())
            yield info["url"], info["token"]
        finally:
            process.terminate()
            process.wait(timeout=60)


def test_jupyterlab_draws_a_chart_without_a_network(
    make_book, reader_directory, jupyterlab_server, browser_page
):
    build_directory = make_book({"page.md": CHART_PAGE}).publish("html")
    shutil.copy(build_directory / "html/notebooks/page.ipynb", reader_directory)
    server_url, token = jupyterlab_server
    browser_page.set_default_timeout(120_000)
    browser_page.route(lambda url: not url.startswith(server_url), lambda route: route.abort())
    browser_page.goto(f"{server_url}lab/tree/page.ipynb?token={token}")
    browser_page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )
    browser_page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    canvas = browser_page.locator(".vega-embed canvas")
    expect(canvas).to_be_visible(timeout=120_000)
    previous_image = canvas.evaluate("canvas => canvas.toDataURL()")
    browser_page.locator(".vega-embed input[type=range]").fill("9")
    browser_page.wait_for_function(
        "previous => document.querySelector('.vega-embed canvas').toDataURL() != previous",
        arg=previous_image,
    )
