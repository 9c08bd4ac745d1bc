"""`regbook init` and `regbook build`, installed from a wheel or git URL, outside the checkout."""

import subprocess
import sys
import zipfile

import pytest
import yaml


def run_command(*command, cwd):
    subprocess.run(command, cwd=cwd, check=True, timeout=300)


@pytest.fixture
def checkout(copy_package):
    return copy_package().parents[1]


@pytest.fixture
def init_book(make_book, tmp_path):
    """Return a function that installs a requirement, and runs `init` from that installation."""

    def initialize_copy(requirement, *options):
        pip_options = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
        pip = [sys.executable, "-m", "pip", "install", *pip_options, "--target=site-packages"]
        run_command(*pip, requirement, cwd=tmp_path)
        environment = {"PYTHONPATH": str(tmp_path / "site-packages")}
        assert (tmp_path / "site-packages/regbook/bundled/_toc.yml").is_file()
        book = make_book({})
        result = book.run("init", "copy", *options, **environment)
        assert result.returncode == 0, result.stdout
        book.root /= "copy"
        return book, environment

    return initialize_copy


def test_the_starter_builds_from_a_git_url(checkout, init_book, require_program):
    git = [require_program("git", "git"), "-c", "user.name=Test", "-c", "user.email=t@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-qm", "Test"]):
        run_command(*git, *arguments, cwd=checkout)
    book, environment = init_book(f"git+{checkout.as_uri()}", "--blank")
    result = book.run("build", **environment)
    assert result.returncode == 0, result.stdout
    assert all((book.root / "_build" / name).exists() for name in ("regbook.pdf", "regbook.epub"))
    with zipfile.ZipFile(next(book.root.glob("_build/html/*.whl"))) as wheel:
        datasets = [name for name in wheel.namelist() if name.endswith(".csv")]
    assert datasets == ["regbook/bundled/data/cars.csv"]


def test_a_lecturer_retitles_drops_and_reorders_a_copy_from_a_wheel(checkout, init_book):
    run_command(sys.executable, "-m", "hatchling", "build", "--target=wheel", cwd=checkout)
    book, environment = init_book(next(checkout.glob("dist/*.whl")))

    toc = yaml.safe_load(book.read("_toc.yml"))
    first_part, second_part, *_ = (part["chapters"] for part in toc["parts"])
    first_part.reverse()
    dropped = second_part.pop(0)["file"]
    book.write("_toc.yml", yaml.safe_dump(toc))
    overrides = {"title": "Stats 101", "exclude_patterns": [f"{dropped}.md"]}
    book.write("_config.yml", yaml.safe_dump(yaml.safe_load(book.read("_config.yml")) | overrides))

    result = book.run("build", **environment)
    assert result.returncode == 0, result.stdout
    first_chapter = book.read(f"_build/html/{first_part[0]['file']}.html")
    assert "Stats 101" in first_chapter and "Figure 1.1" in first_chapter
    pages = book.root.glob("_build/html/**/*.html")
    assert any("(not in this edition)" in page.read_text() for page in pages)
    assert not (book.root / f"_build/html/{dropped}.html").exists()
