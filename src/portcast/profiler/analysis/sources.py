"""The user's source files: their names, their text, and the line that opens a loop."""

import re
from functools import cache, lru_cache
from pathlib import Path

from portcast.profiler.profile.languages import FORTRAN_FILE

_FORTRAN_DO = re.compile(r"\s*(\d+\s+)?(\w+\s*:\s*)?do(\s+[\w&]|\s*(!|$))", re.IGNORECASE)
_FORTRAN_WITHOUT_CODE = re.compile(r"\s*(\w+\s*:\s*)?(do\s*(concurrent|!|$)|forall)", re.IGNORECASE)
_C_WITHOUT_CODE = re.compile(r".*(\bdo\s*(\{|$|//)|\bwhile\s*\(\s*(1|true)\s*\)|\bfor\s*\(.*;\s*;)")
_BLOCK_END = re.compile(r"[^{]*\}|\s*end", re.IGNORECASE)
_MOST_LINES_ABOVE = 8  # of declarations and comments, between a loop's opening and its first code


@cache
def source_name(path: str, tree: Path) -> str:
    """A source file as the user knows it: relative to their tree if it is inside."""
    real = Path(path).resolve()
    return str(real.relative_to(tree)) if real.is_relative_to(tree) else str(real)


@lru_cache(maxsize=64)
def source_lines(path: Path) -> list[str]:
    return path.read_text(errors="replace").split("\n") if path.is_file() else []


def opening_line(path: Path, first: int, last: int, headed: bool) -> int:
    """The line of the `for`, `while` or `do` of a loop whose code spans the lines `first` to `last`.

    `do {`, `while (1)` and `do concurrent` leave no code on their own line, and gfortran files the test of a
    strided loop under an earlier statement. A `headed` C loop starts with its test, so its line is known.
    """
    lines = dict(
        enumerate(
            source_lines(path)[max(0, first - _MOST_LINES_ABOVE) : last],
            max(0, first - _MOST_LINES_ABOVE) + 1,
        )
    )
    fortran = FORTRAN_FILE.fullmatch(path.name)
    if fortran and _FORTRAN_DO.match(lines.get(first, "")):
        return first
    if headed and not fortran:
        return first
    for number in range(first, first - _MOST_LINES_ABOVE, -1):
        if (_FORTRAN_WITHOUT_CODE if fortran else _C_WITHOUT_CODE).match(lines.get(number, "")):
            return number
        if _BLOCK_END.match(lines.get(number, "")) and (number < first or fortran):
            break
    below = (number for number in range(first, last) if _FORTRAN_DO.match(lines.get(number, "")))
    return next(below, first) if fortran and headed else first
