"""install.py, run through make on a stub project and without an index."""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import zipfile

def build_editable(directory, *args, **kwargs):
    filename = "stub-1-py3-none-any.whl"
    with zipfile.ZipFile(f"{directory}/{filename}", "w") as wheel:
        metadata = "Metadata-Version: 2.1\\nName: stub\\nVersion: 1\\nProvides-Extra: test\\n"
        metadata += 'Requires-Dist: source-only; extra == "test"\\n'
        wheel.writestr("stub-1.dist-info/METADATA", metadata)
        wheel.writestr("stub-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nTag: py3-none-any\\n")
        wheel.writestr("stub-1.dist-info/RECORD", "")
        wheel.writestr("stub.py", "")
    return filename
"""


@pytest.fixture
def project(tmp_path):
    for name in ("Makefile", "install.py", ".python-version"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "pyproject.toml").write_text(PYPROJECT)
    (tmp_path / "backend.py").write_text(BACKEND)
    (tmp_path / "constraints.txt").write_text("source-only==1\n")
    return tmp_path


@pytest.fixture
def run_make(project, require_program):
    command = [require_program("make", "make"), f"PYTHON={sys.executable}"]
    environment = os.environ | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(project)}
    return lambda target: subprocess.run(
        [*command, target],
        cwd=project,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=180,
    )


def test_an_old_python_stops_before_creating_an_environment(project, run_make):
    (project / ".python-version").write_text("3.99\n")
    result = run_make("book")
    assert result.returncode != 0
    assert f"requires Python 3.99, but {sys.executable} is Python 3." in result.stdout
    assert "make PYTHON=python3.99" in result.stdout
    assert not (project / ".venv").exists()


def test_a_dependency_without_a_wheel_is_not_built(project, run_make):
    marker = project / "built"
    source_directory = project / "source_only-1"
    source_directory.mkdir()
    (source_directory / "pyproject.toml").write_text(PYPROJECT)
    (source_directory / "backend.py").write_text(f"open({str(marker)!r}, 'w')")
    with tarfile.open(project / "source_only-1.tar.gz", "w:gz") as archive:
        archive.add(source_directory, source_directory.name)
    result = run_make("test")
    assert result.returncode != 0
    assert "source-only" in result.stdout and "has no wheel" in result.stdout
    assert not marker.exists()


def test_an_environment_is_replaced_only_if_another_python_made_it(project, run_make):
    python = project / ".venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text("#!/bin/sh\necho 3.11.2\n")
    python.chmod(0o755)
    (project / ".venv/pyvenv.cfg").write_text("version = 3.11.2\n")
    result = run_make("install")
    assert result.returncode == 0 and "Replacing .venv" in result.stdout, result.stdout
    subprocess.run([python, "-c", "import stub"], check=True, timeout=60)

    assert ".venv" not in run_make("install").stdout
    (project / "constraints.txt").write_text("source-only==2\n")
    output = run_make("install").stdout
    assert "Installing" in output and "Replacing" not in output


def test_a_directory_that_is_not_an_environment_is_retained(project, run_make):
    (project / ".venv").mkdir()
    (project / ".venv/notes.txt").write_text("Notes")
    result = run_make("install")
    assert result.returncode != 0 and "move it away" in result.stdout
    assert (project / ".venv/notes.txt").exists()
