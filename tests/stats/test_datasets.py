import re

import numpy as np
import pandas as pd
import pytest

import regbook as rb

CATALOGUE = """
[trees]
title = "Trees"
description = "Two trees."
source = "Invented."
terms = "None."
rows = 2

[trees.columns]
tag = { type = "text", meaning = "Label" }
age = { type = "integer", meaning = "Age", unit = "years" }
height = { type = "number", meaning = "Height", unit = "metres" }
"""
CSV = "tag,age,height\n007,30,12.5\nÉ,4,\n"


@pytest.fixture
def data_directory(tmp_path, monkeypatch):
    """A book's data directory, with its chapter directory as the working directory."""
    for name in ("data", "book"):
        (tmp_path / name).mkdir()
    for name, text in {"_config.yml": "", "data/catalogue.toml": CATALOGUE}.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path / "book")
    return tmp_path / "data"


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace(",", ", ") + "\n  \n,,\n",
        'age,height,tag\n30.0,"1.25e1","007"\n4,,É',
    ],
)
def test_load_reads_the_enclosing_books_data(data_directory, text):
    (data_directory / "trees.csv").write_bytes(text.encode())
    expected = pd.DataFrame({"tag": ["007", "É"], "age": [30, 4], "height": [12.5, np.nan]})
    pd.testing.assert_frame_equal(rb.load("trees"), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CSV.replace(",", ";"), "trees.csv:1: the file must start with the comma-separated"),
        ("Trees\n" + CSV, "trees.csv:1: the file must start"),
        (CSV.replace("age", "Age"), "the header has ['Age']"),
        (CSV.replace("age", "tag"), "the header has ['tag']"),
        (CSV.replace(",age", ""), "the header lacks ['age']"),
        (CSV.replace("12.5", "12,5"), "trees.csv:2: 4 fields"),
        (CSV.replace("12.5", '"1,250"'), "trees.csv:2: height is '1,250'"),
        (CSV.replace("12.5", "inf"), "trees.csv:2: height is 'inf'"),
        (CSV.replace("12.5", "NA"), "leave a missing value empty"),
        (CSV.replace(",4,", ",4.5,"), "trees.csv:3: age is '4.5', not an integer"),
        (CSV.replace("É", '"É'), "trees.csv:3: unexpected end"),
        (CSV + "Total,34,12.5\n", "3 rows, but the catalogue declares rows = 2"),
        (CSV.encode("cp1252"), "invalid UTF-8 at byte 27; save this file as UTF-8"),
    ],
)
def test_load_rejects_csv_that_does_not_match_the_catalogue(data_directory, text, message):
    (data_directory / "trees.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(ValueError, match=re.escape(message)):
        rb.load("trees")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rows = 2", "rows =", "line 7"),
        ("rows = 2", "", r"\[trees\]: missing .* 'rows'"),
        ("unit =", "units =", "unexpected keyword argument 'units'"),
        ('"number"', '"float"', "integer, number, text"),
        ("[trees", "[shrubs", "no data set 'trees'; available: shrubs"),
    ],
)
def test_load_rejects_invalid_catalogue(data_directory, old, new, message):
    (data_directory / "catalogue.toml").write_text(CATALOGUE.replace(old, new))
    with pytest.raises(ValueError, match=message):
        rb.load("trees")


def test_load_falls_back_to_bundled_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert rb.load("anscombe")["x4"].tolist() == [8] * 7 + [19] + [8] * 3
