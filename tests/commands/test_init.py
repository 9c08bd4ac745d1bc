from regbook.paths import BUNDLED_BOOK

CATALOGUE_ENTRY = """
[heights]
title = "Heights"
description = "Invented."
source = "Invented."
terms = "None."
rows = 3
[heights.columns]
cm = { type = "integer", meaning = "Height", unit = "centimetres" }
"""


def create_starter(make_book):
    book = make_book({})
    assert book.run("init", "starter", "--blank").returncode == 0
    book.root /= "starter"
    return book


def test_the_starter_states_its_versions(make_book):
    book = create_starter(make_book)
    python_version = (BUNDLED_BOOK / ".python-version").read_text()
    assert book.read(".python-version") == python_version
    assert f"Python {python_version.strip()}" in book.read("README.md")
    assert "numpy==" in book.read("constraints.txt")


def test_the_starter_accepts_a_new_dataset(make_book):
    book = create_starter(make_book)
    book.write("data/heights.csv", "cm\n160\n170\n183\n")
    book.write("data/catalogue.toml", book.read("data/catalogue.toml") + CATALOGUE_ENTRY)
    book.write("book/first.md", book.read("book/first.md") + "{eval}`rb.load('heights').cm.mean()`")
    assert book.run("accept").returncode == 0
    assert "| 171.0" in book.read("book/expected/first.txt")


def test_init_never_overwrites(make_book):
    book = make_book({})
    previous_state = sorted(book.root.rglob("*")), book.read("_config.yml")
    result = book.run("init", ".")
    assert result.returncode == 1 and "nothing was written" in result.stdout
    assert (sorted(book.root.rglob("*")), book.read("_config.yml")) == previous_state
