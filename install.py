"""Install regbook and its pinned dependencies into .venv, from wheels only.

This file must parse on old versions of Python, so that it can report them.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
REQUIRED_VERSION = (ROOT / ".python-version").read_text().strip()
RERUN_ADVICE = (
    f"run `make PYTHON=python{REQUIRED_VERSION}` or `python{REQUIRED_VERSION} install.py` "
    f"(on Windows, `py -{REQUIRED_VERSION} install.py`)."
)


def check_python_version() -> None:
    if sys.version_info[:2] < tuple(map(int, REQUIRED_VERSION.split("."))):
        sys.exit(
            f"regbook requires Python {REQUIRED_VERSION}, but {sys.executable} is Python "
            f"{sys.version.split()[0]}.\nInstall Python {REQUIRED_VERSION} from "
            f"https://www.python.org/downloads/ or with `uv python install {REQUIRED_VERSION}`,\n"
            f"then {RERUN_ADVICE}"
        )


def is_environment_usable() -> bool:
    """Return whether .venv has pip and runs the same interpreter as this script."""
    code = "import pip, sys; print(sys.version)"
    try:
        result = subprocess.run([str(PYTHON), "-I", "-c", code], capture_output=True, text=True)
    except OSError:
        return False
    return result.stdout.strip() == sys.version


def create_environment() -> None:
    if (ENVIRONMENT / "pyvenv.cfg").is_file() and not ENVIRONMENT.is_symlink():
        print("Replacing .venv, which is incomplete or was made by another Python", flush=True)
        shutil.rmtree(ENVIRONMENT)
    elif os.path.lexists(ENVIRONMENT):
        sys.exit(f"{ENVIRONMENT} is not a virtual environment that can be replaced: move it away.")
    if subprocess.call([sys.executable, "-m", "venv", str(ENVIRONMENT)]):
        sys.exit(
            "Could not create .venv. On Debian and Ubuntu, install the package "
            f"python{sys.version_info[0]}.{sys.version_info[1]}-venv, and try again."
        )


def install_package(with_tests: bool) -> None:
    """Run pip, unless a stamp file shows that the same inputs are already installed."""
    inputs = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    # An editable install and its scripts hold the checkout's path, so a move invalidates them.
    digest = hashlib.sha256(b"\0".join([*inputs, bytes(ROOT)])).hexdigest()
    stamp = ENVIRONMENT / "installed"
    stamp_text = f"{digest} test" if with_tests else digest
    if stamp.is_file() and stamp.read_text().startswith(stamp_text):
        return
    print("Installing regbook into .venv", flush=True)
    stamp.write_text("")
    options = ["--only-binary", ":all:", "--constraint", "constraints.txt"]
    command = [str(PYTHON), "-I", "-m", "pip", "install", *options, "--editable"]
    target = ".[test]" if with_tests else "."
    result = subprocess.run([*command, target], cwd=ROOT, stdout=subprocess.PIPE)
    if result.returncode:
        # `--quiet` would also hide the lines that name the package without a wheel.
        print(*result.stdout.decode(errors="replace").splitlines()[-15:], sep="\n", flush=True)
        sys.exit(
            "\npip could not install the versions in constraints.txt. Nothing was compiled.\n"
            "If pip reports a connection error, check the network and try again.\n"
            f"Otherwise the package that it names has no wheel for Python {sys.version.split()[0]} "
            f"on this platform.\nUse the standard 64-bit Python {REQUIRED_VERSION}, not a "
            f"free-threaded build,\non Linux, Windows or a Mac with Apple silicon, and\n"
            f"{RERUN_ADVICE}"
        )
    stamp.write_text(stamp_text)


def main() -> None:
    parser = argparse.ArgumentParser(description="Install regbook into .venv.")
    parser.add_argument("--test", action="store_true", help="also install the test dependencies")
    arguments = parser.parse_args()
    check_python_version()
    if not is_environment_usable():
        create_environment()
    install_package(arguments.test)


if __name__ == "__main__":
    main()
