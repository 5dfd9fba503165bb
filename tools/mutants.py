"""Damages a patch in small ways, one at a time, to show that the check can fail."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from portcast.port.diffs import DiffLine, Hunk, read_hunks
from portcast.port.edits.directives import lay_out
from portcast.port.patch import Model
from portcast.port.source.files import SourceForm

Kind = Literal["clause", "update", "atomic", "section", "tofrom"]
_START = re.compile(r"\s*(#pragma |!\$)(omp|acc) ")
_CLAUSE = re.compile(r"\b\w+\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)")
_SECTION = re.compile(
    r"\w+\[[^\]:]*:(?P<length>[^\]]+)\]|\w+\((?:[^():]*:[^():,]*, )*[^():,]*:(?P<last>[^():]+)\)(?=[,)])"
)
_ONE_WAY = {"map(tofrom:": "map(to:", "copy(": "copyin("}


@dataclass(frozen=True)
class Mutant:
    kind: Kind
    file: str
    line: int  # of the original, before which the directive stands
    directive: str  # as it was
    part: str  # of it, that is dropped or changed
    diff: bytes = b""


def _changes(words: str) -> Iterator[tuple[Kind, str, str]]:
    """Each with the part that it concerns, and the new words."""
    if words.startswith(("end ", "declare", "routine")):
        return
    if words.startswith("atomic"):
        yield "atomic", words, ""
    is_update = words.removeprefix("target ").startswith("update")
    if is_update:
        yield "update", words, ""
    clauses = list(_CLAUSE.finditer(words))
    for clause in clauses:
        before, after = words[: clause.start()], words[clause.end() :]
        # A directive that only moves data is no longer valid without any clause.
        if not is_update and (len(clauses) > 1 or "data" not in before.split()):
            yield "clause", clause[0], before + after
        for both, one in _ONE_WAY.items():
            if clause[0].startswith(both):
                yield "tofrom", clause[0], before + clause[0].replace(both, one, 1) + after
        for section in _SECTION.finditer(words, words.index("(", clause.start()) + 1, clause.end()):
            end = section.end("length" if section["length"] else "last")
            if section["length"] != "0":  # that only names a pointer
                yield "section", section[0], f"{words[:end]} - 1{words[end:]}"


def _directives(hunk: Hunk) -> Iterator[tuple[int, int, str]]:
    """The added ones: where each starts and ends among the hunk's lines, and its words."""
    for first, line in enumerate(hunk.lines):
        if line.mark == b"+" and (start := _START.match(words := line.text.decode("latin-1"))):
            words, last = words[start.end() :], first
            while words.endswith(("\\", "&")):
                last += 1
                more = re.sub(r"^\s*(!\$\w+&)?", "", hunk.lines[last].text.decode("latin-1"))
                words = f"{words[:-1].rstrip()} {more.lstrip()}"
            yield first, last + 1, words


def _written(hunks: list[Hunk]) -> bytes:
    rows, file = [], ""
    for hunk in hunks:
        if hunk.file != file:
            file = hunk.file
            rows += [f"--- a/{file}".encode(), f"+++ b/{file}".encode()]
        old, new = (sum(line.mark != other for line in hunk.lines) for other in (b"+", b"-"))
        rows.append(f"@@ -{hunk.old_start},{old} +{hunk.new_start},{new} @@".encode())
        rows += [line.mark + line.text for line in hunk.lines]
    return b"".join(row + b"\n" for row in rows)


def mutants(diff: bytes, model: Model) -> Iterator[Mutant]:
    """Of a patch that portcast wrote, in C, C++ or free-form Fortran."""
    hunks = list(read_hunks(diff))
    for index, hunk in enumerate(hunks):
        for first, end, words in _directives(hunk):
            form: SourceForm = "c" if b"#pragma" in hunk.lines[first].text else "free"
            line = hunk.old_start + sum(one.mark != b"+" for one in hunk.lines[:first])
            for kind, part, new_words in _changes(words):
                rows = lay_out(model, form, "", new_words.split())
                lines = [
                    *hunk.lines[:first],
                    *(DiffLine(b"+", row.encode("latin-1")) for row in rows),
                    *hunk.lines[end:],
                ]
                changed = [*hunks[:index], replace(hunk, lines=lines), *hunks[index + 1 :]]
                kept = [one for one in changed if any(row.mark != b" " for row in one.lines)]
                yield Mutant(kind, hunk.file, line, words, part, _written(kept))
