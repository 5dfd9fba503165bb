"""A file's text, and the cells of text that every format is read into."""

import gzip
import io
import json
import zlib
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from portcast.errors import InputError
from portcast.files import read_limited
from portcast.parameters.reading.names import without_unit

MOST_BYTES = 100_000_000
MOST_UNPACKED_BYTES = 400_000_000  # a tuner's cache holds every timing of every setting
MOST_ROWS = 500_000
MOST_COLUMNS = 500
MOST_CELLS = 12_000_000
GZIP_MAGIC = b"\x1f\x8b"

Row = tuple[int, list[str]]  # the line that it ends on, and its cells


@dataclass(frozen=True)
class Sheet:
    """`cells` has a categorical column of text for each name in the header, and `lines` each row's line.

    The other fields hold what a tool's format says, and a plain table does not.
    """

    path: Path
    cells: pd.DataFrame
    lines: NDArray[np.int_]
    delimiter: str = ","
    settings: list[str] | None = None  # the columns that can be parameters
    declared: dict[str, list[str]] = field(default_factory=dict)  # the values that a parameter may take
    unusable: dict[int, str] = field(default_factory=dict)  # by a row's position, why it is no measurement
    scatter: float | None = None  # the usual relative deviation of the timings that a row sums up
    notes: list[str] = field(default_factory=list)

    def matches(self, name: str) -> list[str]:
        """The columns that a name may mean. Letter case and a unit count only where they have to."""
        if name.strip() in self.cells:
            return [name.strip()]
        return [column for column in self.cells if folded(column) == folded(name)] or [
            column for column in self.cells if folded(without_unit(column)) == folded(name)
        ]

    def column(self, name: str) -> str:
        """The column's name as the header has it."""
        if len(matches := self.matches(name)) != 1:
            count = "more than one" if matches else "no"
            raise InputError(
                f"{self.path} has {count} column {name}; its columns are {', '.join(self.cells)}"
            )
        return matches[0]

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line, and its cells by their names in lower case."""
        names = [folded(name) for name in self.cells]
        for line, cells in zip(self.lines, self.cells.itertuples(index=False), strict=True):
            yield int(line), dict(zip(names, cells, strict=True))


def folded(name: str) -> str:
    return " ".join(name.lstrip("#").split()).casefold()


def unnamed(position: int) -> str:
    return f"(unnamed {position + 1})"


def read_text(path: Path) -> str:
    content = read_limited(path, MOST_BYTES, "Fit a random sample of it.")
    if content.startswith(GZIP_MAGIC):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MOST_UNPACKED_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{path} is a damaged gzip file ({error}): copy it again") from None
        if len(content) > MOST_UNPACKED_BYTES:
            raise InputError(
                f"{path} is above the limit of {MOST_UNPACKED_BYTES / 1e6:.0f} MB when unpacked. "
                "Fit a random sample of it."
            )
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text (byte {error.start}): save it as CSV in UTF-8") from None
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text (it has NUL bytes): save it as CSV in UTF-8")
    return text


def too_long(path: Path) -> InputError:
    return InputError(
        f"{path} is above the limit of {MOST_ROWS:,} rows and {MOST_CELLS:,} cells: fit a random sample of it"
    )


def sheet_of(rows: Iterable[Row], names: list[str], path: Path, delimiter: str = ",") -> Sheet:
    """Each distinct text of a column is kept once, which is what lets a long table fit in memory."""
    if len(set(names)) < len(names):
        raise InputError(f"{path} uses one name twice among {', '.join(names)}")
    if len(names) > MOST_COLUMNS:
        raise InputError(f"{path} is above the limit of {MOST_COLUMNS} columns")
    texts: list[dict[str, int]] = [{} for _ in names]
    codes, lines = array("i"), array("i")
    for line, cells in rows:
        codes.extend([seen.setdefault(cell, len(seen)) for seen, cell in zip(texts, cells, strict=True)])
        lines.append(line)
        if len(lines) > MOST_ROWS or len(codes) > MOST_CELLS:
            raise too_long(path)
    by_column = np.asarray(codes).reshape(-1, len(names)).T
    columns = {
        name: pd.Categorical.from_codes(column, pd.Index(list(seen), dtype=object))
        for name, column, seen in zip(names, by_column, texts, strict=True)
    }
    return Sheet(path, pd.DataFrame(columns), np.asarray(lines), delimiter)


def json_cell(value: object) -> str:
    """A value of a JSON file as the text of a cell."""
    return "" if value is None else value.strip() if isinstance(value, str) else json.dumps(value)


def json_entries(text: str, key: str, marker: str, path: Path, tool: str) -> list[tuple[int, dict[str, Any]]]:
    """The objects listed under `key`, each with the line of its field `marker`."""
    try:
        entries = json.loads(text)[key]
    except (ValueError, RecursionError, KeyError, TypeError) as error:
        cause = f'it has no "{key}"' if isinstance(error, KeyError | TypeError) else error
        raise InputError(f"{path} is not a whole JSON file of {tool} ({cause})") from None
    if not isinstance(entries, list) or not all(isinstance(e, dict) and marker in e for e in entries):
        raise InputError(f'{path} is not a JSON file of {tool}: each of its "{key}" needs a "{marker}"')
    if len(entries) > MOST_ROWS:
        raise too_long(path)
    numbered, line, position = [], 1, 0
    for entry in entries:
        start = max(text.find(f'"{marker}"', position + 1), position)
        line, position = line + text.count("\n", position, start), start
        numbered.append((line, entry))
    return numbered
