"""A table in titled blocks, as gnuplot reads them. The title is a setting that has no column."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from portcast.parameters.reading import names
from portcast.parameters.reading.sheet import Sheet
from portcast.parameters.reading.units import embedded_numbers

SECTION = "section"
MOST_SECTIONS = 64
FEWEST_ROWS = 3
_FRAME = "#=-*/|+_:;,\"' \t"
_TIME_OF_DAY = re.compile(r"\d:\d\d:\d\d|\d{4}-\d\d-\d\d")


def with_sections(sheet: Sheet, text: str, header_line: int) -> Sheet:
    """Add the titles as a column, if every block has one and the blocks would otherwise pass for repeats."""
    filled = (sheet.cells != "").sum(axis=1).to_numpy() > 1
    lines = sheet.lines[filled]
    gaps = np.flatnonzero(np.diff(lines, prepend=-1) > 1)
    if not 1 < len(gaps) <= 4 * MOST_SECTIONS or SECTION in sheet.cells:
        return sheet
    raw = [line.strip(_FRAME) for line in re.split(r"\r\n?|\n", text)]
    titles = {}
    for start in gaps:
        above = raw[lines[start - 1] if start else 0 : lines[start] - 1]
        if found := [line for line in above if line and (not header_line or line != raw[header_line - 1])]:
            titles[start] = found[-1]
    distinct = list(dict.fromkeys(titles.values()))
    if 0 not in titles or not 1 < len(distinct) <= MOST_SECTIONS or all(map(_names_a_repeat, distinct)):
        return sheet
    blocks = np.split(sheet.cells[filled].iloc[:, 0].to_numpy(), list(titles)[1:])
    if min(map(len, blocks)) < FEWEST_ROWS or not any(set(blocks[0]) & set(block) for block in blocks[1:]):
        return sheet

    note = f"The titles of the {len(titles)} blocks of rows are the column {SECTION}"
    values = dict(zip(distinct, distinct, strict=True))
    if (numbers := embedded_numbers(distinct)) is not None:
        values = {title: f"{number:.15g}" for title, number in zip(distinct, numbers, strict=True)}
        note += f", with {values[distinct[0]]} for {distinct[0]!r}"
    column = np.repeat([values[title] for title in titles.values()], list(map(len, blocks)))
    cells = sheet.cells[filled].reset_index(drop=True)
    cells.insert(0, SECTION, pd.Categorical(column.astype(object)))
    # A row that has one cell and is no title stays, so that it is skipped and named.
    stray = ~filled & np.array([raw[line - 1] not in values for line in sheet.lines])
    cells = pd.concat([cells, sheet.cells[stray].assign(**{SECTION: ""})], ignore_index=True)
    return replace(
        sheet,
        cells=cells.astype(object).astype("category"),
        lines=np.r_[lines, sheet.lines[stray]],
        notes=[*sheet.notes, f"{note}."],
    )


def _names_a_repeat(title: str) -> bool:
    words = set(names.words(title))
    counts = words & (names.COUNTERS | names.IDENTIFIERS) and not words & names.SETTINGS
    return bool(counts or _TIME_OF_DAY.search(title))
