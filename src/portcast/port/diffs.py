"""Reads unified diffs, whoever wrote them. Files have the names that `patch -p1` gives them."""

import codecs
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

_HUNK = re.compile(rb"@@ -(\d{1,12})(?:,(\d{1,12}))? \+(\d{1,12})(?:,(\d{1,12}))? @@")
_QUOTED = re.compile(rb'"((?:[^"\\]|\\[abfnrtv"\\]|\\[0-3][0-7][0-7])*)"')


class DiffLine(NamedTuple):
    mark: bytes  # a blank, a plus or a minus
    text: bytes  # without its line end


@dataclass(frozen=True)
class Hunk:
    file: str
    old_start: int  # the first line of each side, or the line that follows a side which is empty
    new_start: int
    lines: list[DiffLine]

    @property
    def old(self) -> list[bytes]:
        return [line.text for line in self.lines if line.mark != b"+"]

    @property
    def new(self) -> list[bytes]:
        return [line.text for line in self.lines if line.mark != b"-"]

    @property
    def added(self) -> list[bytes]:
        return [line.text for line in self.lines if line.mark == b"+"]


def read_hunks(diff: bytes) -> Iterator[Hunk]:
    """Text around the hunks is passed over, and a hunk that is cut short gives the lines that it has."""
    rows = [row.removesuffix(b"\r") for row in diff.removesuffix(b"\n").split(b"\n")]
    file, at = "", 0
    while at < len(rows):
        row, at = rows[at], at + 1
        if row.startswith((b"--- ", b"+++ ")):
            file = _file_name(row[4:]) or file
        elif file and (heading := _HUNK.match(row)):
            old_start, old_count, new_start, new_count = map(int, heading.groups(b"1"))
            hunk = Hunk(file, old_start + (not old_count), new_start + (not new_count), [])
            while at < len(rows) and (old_count > 0 or new_count > 0):
                mark = rows[at][:1] or b" "  # editors and mail strip the blank of an empty line
                if mark not in b" +-\\":
                    break
                if mark != b"\\":
                    hunk.lines.append(DiffLine(mark, rows[at][1:]))
                    old_count, new_count = old_count - (mark != b"+"), new_count - (mark != b"-")
                at += 1
            yield hunk


def _file_name(heading: bytes) -> str:
    """Empty for the missing side of a file that is made or deleted."""
    if quoted := _QUOTED.match(heading):
        name = codecs.decode(quoted[1], "unicode_escape").encode("latin-1")
    else:
        name = heading.partition(b"\t")[0]
    return "" if name == b"/dev/null" else os.path.normpath(os.fsdecode(name.split(b"/", 1)[-1]))


def added_lines(diff: bytes) -> dict[str, list[bytes]]:
    """For each file that has a hunk, the lines that it gains, without their plus signs and line ends."""
    added: dict[str, list[bytes]] = {}
    for hunk in read_hunks(diff):
        added.setdefault(hunk.file, []).extend(hunk.added)
    return added


def original_line(diff: bytes, file: str, line: int) -> int:
    """The number that a line of the patched file had before. An added line gets that of the next old one."""
    shift, file = 0, os.path.normpath(file)
    for hunk in (one for one in read_hunks(diff) if one.file == file and one.new_start <= line):
        old, new = hunk.old_start, hunk.new_start
        for mark, _ in hunk.lines:
            if mark != b"-" and new == line:
                return old
            old, new = old + (mark != b"+"), new + (mark != b"-")
        shift = old - new
    return line + shift
