"""What the writers of C and of Fortran share."""

import re
from collections.abc import Iterable

from oracle.loops import Case


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def loop_mark(case: Case) -> str:
    """The comment on the line that opens a case's loop."""
    return f"loop {case.number}"


def marked_lines(source: str) -> dict[int, int]:
    """The line of each case's loop, by the case's number."""
    marks = (re.search(r"(//|!) loop (\d+)$", line) for line in source.splitlines())
    return {int(mark[2]): number for number, mark in enumerate(marks, 1) if mark}
