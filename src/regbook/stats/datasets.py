"""The book's data sets, each checked against its entry in data/catalogue.toml."""

import csv
import io
import math
import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from regbook.paths import BUNDLED_BOOK

DTYPES = {"integer": "int64", "number": "float64", "text": "str"}
NUMBER_PATTERN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Column:
    type: str
    meaning: str
    unit: str = ""

    def __post_init__(self) -> None:
        if self.type not in DTYPES:
            raise TypeError(f"column type must be one of {', '.join(DTYPES)}, got {self.type!r}")


@dataclass(frozen=True)
class DataSet:
    """The catalogue entry of one data set.

    It has a `title`, a `description`, a `source`, its `terms` of use and its number of `rows`.
    `columns` maps each column's name to its `type`, `meaning` and `unit`.

    >>> import regbook as rb
    >>> rb.catalogue()["cars"].columns["dist"].unit
    'feet'
    """

    title: str
    description: str
    source: str
    terms: str
    rows: int
    columns: dict[str, Column]


def catalogue() -> dict[str, DataSet]:
    """Return the catalogue entry of every data set that `load` can read, keyed by name.

    >>> import regbook as rb
    >>> rb.catalogue()["hibbs"].rows
    16
    """
    path = _find_data_directory() / "catalogue.toml"
    try:
        entries = tomllib.loads(_read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{path}: {error}") from None
    datasets = {}
    for name, entry in entries.items():
        try:
            columns = {key: Column(**value) for key, value in entry.get("columns", {}).items()}
            datasets[name] = DataSet(**entry | {"columns": columns})
        except (TypeError, AttributeError) as error:
            cause = str(error).split("__init__() ")[-1]
            raise ValueError(f"{path}: in the entry [{name}]: {cause}") from None
    return datasets


def load(name: str) -> pd.DataFrame:
    """Read the data set `name` into a new DataFrame.

    Inside a copy of the book this reads that copy's `data` directory, and elsewhere the data
    bundled with the package. `catalogue` lists the names.

    >>> import regbook as rb
    >>> rb.load("hibbs").head(2)
       year  growth   vote
    0  1952    2.40  44.60
    1  1956    2.89  57.76
    """
    datasets = catalogue()
    if name not in datasets:
        raise ValueError(
            f"the catalogue has no data set {name!r}; available: {', '.join(datasets)}"
        )
    entry, path = datasets[name], _find_data_directory() / f"{name}.csv"
    values: dict[str, list[str | float | None]] = {column: [] for column in entry.columns}
    reader = csv.reader(io.StringIO(_read_text(path)), strict=True, skipinitialspace=True)
    rows = filter(any, ([field.strip() for field in row] for row in reader))
    try:
        header = next(rows, [])
        _validate_header(header, list(entry.columns))
        for row in rows:
            if len(row) != len(header):
                raise ValueError(f"{len(row)} fields, but the header has {len(header)}")
            for column, field in zip(header, row, strict=True):
                values[column].append(_parse_field(field, column, entry.columns[column].type))
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}:{reader.line_num or 1}: {error}") from None
    table = pd.DataFrame(
        {key: pd.Series(values[key], dtype=DTYPES[c.type]) for key, c in entry.columns.items()}
    )
    if len(table) != entry.rows:
        raise ValueError(
            f"{path}: {len(table)} rows, but the catalogue declares rows = {entry.rows!r}"
        )
    return table


def _validate_header(header: list[str], expected: list[str]) -> None:
    if not set(header) & set(expected):
        raise ValueError(
            f"the file must start with the comma-separated names {','.join(expected)}, "
            f"not {','.join(header)[:80]!r}"
        )
    if extra := Counter(header) - Counter(expected):
        raise ValueError(f"the header has {list(extra)}, which the catalogue does not declare")
    if missing := [column for column in expected if column not in header]:
        raise ValueError(f"the header lacks {missing}, which the catalogue declares")


def _parse_field(field: str, column: str, column_type: str) -> str | float | None:
    if column_type == "integer":
        if not re.fullmatch(r"[-+]?\d{1,18}(\.0*)?", field):
            raise ValueError(
                f"{column} is {field!r}, not an integer "
                '(a column with decimals or missing values needs the type "number")'
            )
        return int(field.partition(".")[0])
    if not field or column_type == "text":
        return field or None
    if not NUMBER_PATTERN.fullmatch(field) or math.isinf(float(field)):
        raise ValueError(
            f"{column} is {field!r}, not a number like 1234.5 (leave a missing value empty)"
        )
    return float(field)


def _read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(
            f"{path}: invalid UTF-8 at byte {error.start}; save this file as UTF-8"
        ) from None


def _find_data_directory() -> Path:
    for directory in (Path.cwd(), *Path.cwd().parents):
        if (directory / "_config.yml").is_file() and (directory / "data/catalogue.toml").is_file():
            return directory / "data"
    return BUNDLED_BOOK / "data"
