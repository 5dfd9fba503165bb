"""A table as people save it and programs print it: any common separator, titles, rules, blank rows."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise
from pathlib import Path

from portcast.errors import InputError
from portcast.parameters.reading import sheet
from portcast.parameters.reading.names import without_unit
from portcast.parameters.reading.numbers import is_number
from portcast.parameters.reading.sections import with_sections
from portcast.parameters.reading.sheet import Row, Sheet, folded, sheet_of, too_long, unnamed
from portcast.parameters.reading.units import is_quantity

MOST_ROWS_ABOVE_HEADER = 100
HEADER_LETTERS = 100_000
RULED = "ruled"  # columns as wide as the dashes under their names, as sacct prints them
GAPS = "gaps"  # two or more spaces, which lets a name have one
SEPARATORS = (*",\t;|", RULED, GAPS, " ")
LOOSE = (GAPS, " ")  # any sentence splits at these

_RULE = re.compile(r"[-=+:|_#\s\u2500-\u257f]*")
_SUMMARY = re.compile(r"(?i)(total|sum|average|mean):?")
_DASHES = re.compile(r"^ *-+(?: +-+)+ *\r?$", re.M)


def parse_sheet(text: str, path: Path, expected: Collection[str]) -> Sheet:
    """Read a table whose header is recognised by the `expected` names."""
    # Twice the limit leaves room for a blank line after every row.
    lines = max(text.count("\n"), text.count("\r"))
    if lines > 2 * (sheet.MOST_ROWS + MOST_ROWS_ABOVE_HEADER) or len(text) > sheet.MOST_BYTES:
        raise too_long(path)
    text = text.replace("\N{BOX DRAWINGS LIGHT VERTICAL}", "|").replace(
        "\N{BOX DRAWINGS HEAVY VERTICAL}", "|"
    )
    wanted = {folded(name) for name in expected}
    try:
        separator, (header_line, header) = _find_header(text, wanted, path)
        rows: Iterator[Row] = (row for row in _rows(text, separator) if row[0] >= header_line)
        if _is_turned(text, separator, header_line, wanted):
            (_, header), *turned = _turned(text, separator, header_line, path)
            rows = iter(turned)
        elif _is_data(header) and not wanted & set(map(folded, header)):
            return with_sections(_without_header(rows, len(header), separator, path), text, 0)
        else:
            next(rows)
        notes: list[str] = []
        names = _names(header, f"{path}, line {header_line}")
        found = sheet_of(_checked(rows, header, separator, path, notes), names, path, separator)
        return with_sections(replace(found, notes=notes), text, header_line)
    except csv.Error as error:
        raise InputError(f"{path} is not a table of text ({error}); is a quote left open?") from None


def _rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that are neither blank nor rules, without padding and without empty cells at the end."""
    for line, row in _split(text, separator):
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not (_RULE.fullmatch(cells[-1]) and all(map(_RULE.fullmatch, cells))):
            if separator == "|":  # Markdown's emphasis and code marks
                cells = [re.sub(r"^(\*\*|`)(.+)\1$", r"\2", cell) for cell in cells]
            if separator in LOOSE and cells[0] == "#":
                cells = [f"# {cells[1]}", *cells[2:]]
            yield line, cells


def _split(text: str, separator: str) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    if separator == GAPS:
        yield from ((n, re.split(r"\s{2,}|\t", line.strip())) for n, line in enumerate(lines, 1))
    elif separator == RULED:
        if rule := _DASHES.search(text, 0, HEADER_LETTERS):
            edges = [0, *(dashes.start() for dashes in re.finditer("(?<=-) +-", rule[0])), None]
            yield from ((n, [line[a:b] for a, b in pairwise(edges)]) for n, line in enumerate(lines, 1))
    else:
        spaced = separator == " "
        reader = csv.reader(
            (line.replace("\t", " ") for line in lines) if spaced else lines,
            delimiter=separator,
            skipinitialspace=True,
        )
        for row in reader:
            # A unit in brackets belongs to the name before it.
            for position in range(len(row) - 1, 0, -1) if spaced else ():
                if re.fullmatch(r"[(\[][^\d]+[)\]]", row[position]) and not is_number(row[position - 1]):
                    row[position - 1] += " " + row.pop(position)
            yield reader.line_num, row


def _is_data(cells: list[str]) -> bool:
    return len(cells) > 1 and 2 * sum(map(is_quantity, cells)) >= len(cells) and is_number(cells[-1])


def _find_header(text: str, wanted: set[str], path: Path) -> tuple[str, Row]:
    """The separator and the row that most look like a header. A title may hold the expected names too."""
    candidates = []
    for separator in SEPARATORS:
        rows = list(islice(_rows(text[:HEADER_LETTERS], separator), MOST_ROWS_ABOVE_HEADER + 10))
        numeric = [any(map(is_quantity, cells[: sheet.MOST_COLUMNS])) for _, cells in rows]
        for position, (line, cells) in enumerate(rows[: MOST_ROWS_ABOVE_HEADER + 1]):
            below = [row for _, row in rows[position + 1 : position + 10]]
            names = {folded(cell) for cell in cells if cell and not is_number(cell)}
            numbers_below = any(numeric[position + 1 : position + 10])
            found = wanted & (names | set(map(without_unit, names)))
            fits = len(cells) > 1 and any(len(row) == len(cells) for row in below[:2])
            likeness = (
                len(found) if numbers_below or separator not in LOOSE else 0,
                numbers_below,
                len(cells) > 1,
                separator not in LOOSE,
                any(numeric[position + 1 : position + 3]) and not numeric[position],
                fits,
                len(names) if not _is_data(cells) else 0,
                -line,
            )
            candidates.append((likeness, separator, (line, cells)))
    if not candidates:
        raise InputError(f"{path} is empty")
    _, separator, header = max(candidates, key=lambda candidate: candidate[0])
    return separator, header


def _is_turned(text: str, separator: str, line: int, wanted: set[str]) -> bool:
    """Whether each run is a column: the expected name starts a row of numbers, and none is below it."""
    rows = list(islice(_rows(text[:HEADER_LETTERS], separator), MOST_ROWS_ABOVE_HEADER + 2))
    own = [cell for number, cells in rows if number == line for cell in cells if cell]
    if len(own) < 4 or not wanted & {folded(own[0]), folded(without_unit(own[0]))}:
        return False
    starts = [next(filter(None, cells)) for number, cells in rows if number > line]
    return 2 * sum(map(is_quantity, own[1:])) > len(own) and not any(map(is_quantity, starts))


def _turned(text: str, separator: str, line: int, path: Path) -> list[Row]:
    """Each column as a row. A title above the table has one cell, and is left out."""
    rows = list(islice(_rows(text, separator), sheet.MOST_COLUMNS + MOST_ROWS_ABOVE_HEADER))
    table = [cells for _, cells in rows if sum(map(bool, cells)) > 1]
    width = max(map(len, table))
    if width * len(table) > sheet.MOST_CELLS:
        raise too_long(path)
    columns = zip(*(cells + [""] * (width - len(cells)) for cells in table), strict=True)
    return [(line, list(column)) for column in columns if any(column)]


def _without_header(rows: Iterator[Row], width: int, separator: str, path: Path) -> Sheet:
    names = [f"column{position + 1}" for position in range(width)]
    notes = [f"The table has no header, so its columns are called column1 to column{width}."]
    return replace(
        sheet_of(_checked(rows, names, separator, path, notes), names, path, separator), notes=notes
    )


def _names(header: list[str], where: str) -> list[str]:
    if len(header) > sheet.MOST_COLUMNS:
        raise InputError(f"{where}: the header is above the limit of {sheet.MOST_COLUMNS} columns")
    names = [" ".join(cell.split()) for cell in header]
    names[0] = names[0].lstrip("# ") or names[0]  # numpy and gnuplot write the header as a comment
    if twice := [name for position, name in enumerate(names) if name and name in names[:position]]:
        raise InputError(f"{where}: the header has {twice[0]} twice; give each column a name of its own")
    return [name or unnamed(position) for position, name in enumerate(names)]


def _checked(
    rows: Iterator[Row], header: list[str], separator: str, path: Path, notes: list[str]
) -> Iterator[Row]:
    """The rows of data, each as long as the header, up to the header of another table."""
    previous, bare = -1, [header[0].lstrip("# "), *header[1:]]
    summaries = 0
    for (line, cells), (_, following) in pairwise(chain(rows, [(0, [""])])):
        if [cells[0].lstrip("# "), *cells[1:]] == bare or re.match(r"#(?![A-Z/0]+[!?]|N/A|\d|#)", cells[0]):
            continue  # the outputs of several jobs, joined with cat; or a comment, but no spreadsheet's error
        if previous > 0 and _is_header(cells, header, following):
            notes.append(
                f"Another table starts at line {line}, and is not read. Save it in a file of its own."
            )
            return
        if _SUMMARY.fullmatch(cells[0]):
            if following == [""] and not summaries:  # in the middle of a table it is a choice
                notes.append(f"The last row, {cells[0]!r}, sums up the others and is not read.")
                return
            summaries += 1
        if len(cells) > len(header):
            if separator in LOOSE and not is_quantity(cells[0]) and not is_quantity(cells[-1]):
                cells = [" ".join(cells)]  # a sentence between the rows, which is skipped and named
            else:
                raise InputError(
                    f"{path}, line {line}: the header is shorter than this row, with {len(header)} names for "
                    f"{len(cells)} cells. Name every column, and quote a cell that holds the separator."
                )
        for cell in cells if line > previous + 1 else ():
            first, *swallowed = cell.splitlines() or [""]
            if any(text.count(separator) >= max(len(header) - 1, 1) for text in swallowed):
                raise InputError(
                    f"{path}: the quote before {first[:40]!r} is left open, and hides the rows below"
                )
        previous = line
        yield line, cells + [""] * (len(header) - len(cells))


def _is_header(cells: list[str], header: list[str], following: list[str]) -> bool:
    """Names alone, above a row of as many cells in which two of them have numbers."""
    if len(cells) != len(following) or not all(cell[:1].isalpha() or not cell for cell in cells):
        return False
    if len(set(filter(None, cells))) < len(cells) - header.count(""):
        return False
    return list(map(folded, cells)) != list(map(folded, header)) and sum(map(is_quantity, following)) > 1
