"""Keeps the manual's figures equal to the workflow's tables.

`docs/figures/PAGE.j2` is a Jinja template of the passages of PAGE.md that quote a seeded result, with an
empty line between passages. Each must stand in the page as it is rendered, however its lines are broken.
"""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from portcast.errors import PortcastError

_NUMBER = re.compile(r"(\d+(?:\.\d+)?)")


def table_row(tables: Path, name: str, /, **where: object) -> dict[str, Any]:
    """The one row of a table that has these values. An underscore in a name may stand for a space."""
    table = pd.read_csv(tables / f"{name}.csv")
    for column, value in where.items():
        table = table[table[column if column in table else column.replace("_", " ")] == value]
    if len(table) != 1:
        raise PortcastError(f"the table {name} has {len(table)} rows with {where}, and the manual needs one")
    return dict(table.iloc[0])


def passages(template: Path, tables: Path) -> list[str]:
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["f"] = lambda value, decimals=0: f"{float(value):.{decimals}f}"
    source = template.read_text(encoding="utf-8")
    text = environment.from_string(source).render(row=partial(table_row, tables))
    return [passage.strip() for passage in text.split("\n\n") if passage.strip()]


def mend(page: str, passage: str) -> str | None:
    """The page with the passage's figures, or None if its words are not there."""
    parts = _NUMBER.split(passage)
    words = [r"\s+".join(map(re.escape, re.split(r"\s+", part))) for part in parts[::2]]
    matches = list(re.finditer(_NUMBER.pattern.join(words), page))
    if not matches:
        return None
    wanted = parts[1::2]
    # Rows that differ only in a name such as V100 all match, and the one meant has most numbers in common.
    match = max(matches, key=lambda match: sum(map(str.__eq__, match.groups(), wanted)))
    for group in range(len(wanted), 0, -1):
        page = page[: match.start(group)] + wanted[group - 1] + page[match.end(group) :]
    return page


def _agree(page: str, mended: str) -> bool:
    """Another processor's rounding may move the last digit of a result by one."""
    pairs = zip(_NUMBER.findall(page), _NUMBER.findall(mended), strict=True)
    return all(abs(float(old) - float(new)) < 1.5 * 0.1 ** len(new.partition(".")[2]) for old, new in pairs)


def faults(root: Path, tables: Path, *, write: bool) -> Iterator[str]:
    """Each passage that its page lacks or misquotes. With `write`, wrong figures are mended instead."""
    for template in sorted((root / "docs/figures").glob("*.j2")):
        path = (root if template.stem == "README" else root / "docs") / f"{template.stem}.md"
        page = path.read_text(encoding="utf-8")
        for passage in passages(template, tables):
            mended = mend(page, passage)
            if mended is None or not (write or _agree(page, mended)):
                yield f"{path.relative_to(root)} should say:\n{passage}"
            elif write:
                page = mended
                path.write_text(page, encoding="utf-8")
