import pytest

from regbook.errors import BookError
from regbook.project.book import Book


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("_config.yml", "title: A\ntitel: B\n", r"_config.yml:2: .*did you mean `title`"),
        ("_config.yml", "regbook:\n  papre: a4\n", r":2: .*did you mean `paper`"),
        ("_config.yml", "regbook:\n  paper: a5\n", r":2: `paper` must be a4 or letter"),
        ("_config.yml", "execute:\n  timeout: soon\n", r":2: `timeout` must be a positive"),
        ("_config.yml", "title: A\nauthor: B\ntitle: C\n", r":3: `title` is set twice"),
        ("_config.yml", "author: B\ntitle: A: B\n", r":2: invalid YAML"),
        ("_config.yml", "html: yes\n", r":1: `html` must be followed by"),
        ("_toc.yml", "format: jb-book\nroot: index\nchapters:\n- file: gone\n", r":4: .*`gone`"),
        ("_toc.yml", "format: jb-book\nroot: index\nchapter:\n- file: a\n", r":3: .*chapter"),
        ("_config.yml", "regbook:\n  strict: 'no'\n", r":2: `strict` must be true or false"),
        ("_config.yml", "regbook:\n  allow: [exception]\n", r":2: `allow` must be .*alt-text"),
        ("_toc.yml", "", r"_toc.yml:1: "),
    ],
)
def test_an_invalid_setting_is_named(make_book, name, text, message):
    with pytest.raises(BookError, match=message):
        Book(make_book({name: text}).root)


def test_another_encoding_is_named(make_book):
    book = make_book({})
    (book.root / "_config.yml").write_bytes("title: A\nauthor: Zoë\n".encode("cp1252"))
    with pytest.raises(BookError, match=r"_config.yml:2: byte 0xeb is not UTF-8"):
        Book(book.root)


def test_one_bibliography_file_may_be_given_as_text(make_book):
    book = Book(make_book({}, "bibtex_bibfiles: works.bib\n").root)
    assert book.config.bibliography_files == [book.root / "works.bib"]


def test_a_section_without_values_sets_nothing(make_book):
    config = Book(make_book({}, "html:\nexecute:\n  timeout:\nregbook:\n  paper:\n").root).config
    assert (config.limits.timeout_seconds, config.paper) == (60, "a4")


def test_no_break_spaces_indent_and_separate_like_spaces(make_book):
    book = make_book({"_config.yml": "title:\xa0A\xa0B\nregbook:\n\xa0\xa0paper: letter\n"})
    config = Book(book.root).config
    assert (config.sphinx["html_title"], config.paper) == ("A\xa0B", "letter")
