"""Changes to the user's files, and the unified diff that they make."""

import difflib
import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate, groupby, starmap
from typing import Literal

from portcast.port.source.files import Source, split_lines
from portcast.port.source.fortran_lines import FREE_COLUMNS, breaks

Model = Literal["openmp", "openacc"]
Style = Literal[
    Model, "concurrent"
]  # `do concurrent` is made from the OpenMP patch, and has its data directives
MemoryMode = Literal["explicit", "unified"]
NEEDS_UNIFIED = ", and needs unified memory"  # the end of such a patch's first line
IS_CONCURRENT = "`do concurrent`"  # in such a patch's first line


@dataclass(frozen=True)
class Patch:
    model: Model
    diff: bytes
    files: dict[str, bytes]  # the whole new content of each file that changes
    languages: frozenset[str]
    origins: dict[str, list[int]]  # of each such file, as `Draft` has them


class Precedence(IntEnum):
    """Of text that goes in at the same place."""

    CLOSING = 0
    OPENING = 1
    REWRITE = 2


@dataclass(frozen=True)
class Edit:
    source: Source
    start: int
    end: int
    new: str
    order: tuple[float, ...] = (Precedence.REWRITE,)


def insert(source: Source, line: int, lines: Iterable[str], order: tuple[float, ...]) -> Edit:
    """Whole lines, before this one."""
    at, is_open = source.starts[line - 1], line > len(source.lines) and not source.text.endswith("\n")
    return Edit(
        source,
        at,
        at,
        (source.newline if is_open else "") + "".join(one + source.newline for one in lines),
        order,
    )


class Draft(Source):
    """A file with its edits, which may be parsed and edited again."""

    def __init__(self, source: Source, edits: Sequence[Edit]) -> None:
        # What is cached of the old text does not hold for the new.
        vars(self).update({name: value for name, value in vars(source).items() if not hasattr(Source, name)})
        pieces, stay, done, size = list[str](), dict[int, int](), 0, 0
        self._pieces: list[
            tuple[int, int, int]
        ] = []  # the new start, old start and length of each that stays
        for edit in (*edits, Edit(source, len(source.text), len(source.text), "")):
            assert done <= edit.start, f"two changes overlap at {source.name}:{source.line_at(edit.start)}"
            for line in range(bisect_left(source.starts, done), source.line_at(edit.start) - 1):
                stay[size + source.starts[line] - done] = line + 1
            pieces += [source.text[done : edit.start], edit.new]
            self._pieces.append((size, done, edit.start - done))
            done, size = edit.end, size + edit.start - done + len(edit.new)
        self.text = "".join(pieces)
        self._earlier: Draft | None = None
        self.lines = split_lines(self.text.encode("latin-1"))
        self.starts = [0, *accumulate(map(len, self.lines))]
        # For each new line: its old number if it stays, and the old offset at which it starts or went in.
        self.kept = {line: stay[at] for line, at in enumerate(self.starts, 1) if at in stay}
        self.origins = [self._across(at, 0) for at in self.starts]
        self.skipped = {line for line, old in self.kept.items() if old in source.skipped}

    def _across(self, offset: int, side: int) -> int:
        piece = self._pieces[bisect_right(self._pieces, offset, key=lambda one: one[side]) - 1]
        return piece[1 - side] + min(offset - piece[side], piece[2])

    def moved(self, offset: int) -> int:
        """Where the character at this offset of the user's file is now."""
        return self._across(self._earlier.moved(offset) if self._earlier else offset, 1)

    def edited(self, edits: Sequence[Edit]) -> "Draft":
        """Its lines are still traced to the user's file."""
        later = Draft(self, edits)
        later._earlier = self
        later.kept = {line: self.kept[old] for line, old in later.kept.items() if old in self.kept}
        later.origins = [self.origins[self.line_at(one) - 1] for one in later.origins]
        return later


def _line_breaks(source: Source, draft: Draft) -> Iterator[Edit]:
    """New names may take a line of Fortran past its margin. In free form, the user's own may widen that."""
    longest = max((len(one.partition("!")[0].rstrip()) for one in source.lines), default=0)
    width = source.written_in.columns if source.form == "fixed" else max(FREE_COLUMNS, longest)
    ending = (" &" if source.form == "free" else "") + source.newline
    for number, line in enumerate(draft.lines if source.form != "c" else (), 1):
        for at, start in breaks(line.rstrip("\r\n"), source.form, width) if number not in draft.kept else ():
            offset = draft.starts[number - 1] + at
            yield Edit(draft, offset, offset, ending + start)


def _guards(draft: Draft, model: Model) -> Iterator[Edit]:
    """An `#ifdef` around each run of new pragmas. Before version 13, g++ has no pragma that silences them."""
    pragma = rf"[ \t]*#pragma {'omp' if model == 'openmp' else 'acc'} (?:.*\\\r?\n)*.*\n"
    found = re.finditer(f"(?m)^{pragma}", draft.text if draft.form == "c" else "")
    spans = {one.start(): one.end() for one in found if draft.line_at(one.start()) not in draft.kept}
    for start in spans.keys() - spans.values():
        yield Edit(draft, start, start, f"#ifdef _{model.upper()}{draft.newline}")
    for end in set(spans.values()) - spans.keys():
        yield Edit(draft, end, end, f"#endif{draft.newline}")


def _diff_lines(source: Source, draft: Draft) -> Iterator[bytes]:
    """A line that stays is compared with its number, so that it is taken for no other `end do`."""
    name = os.fsencode(source.name) + (b"\t" if " " in source.name else b"")  # a tab ends a name with spaces
    stay = set(draft.kept.values())
    old = [f"{at if at in stay else ''}:{line}".encode("latin-1") for at, line in enumerate(source.lines, 1)]
    changed = [f"{draft.kept.get(at, '')}:{line}".encode("latin-1") for at, line in enumerate(draft.lines, 1)]
    for row, line in enumerate(
        difflib.diff_bytes(difflib.unified_diff, old, changed, b"a/" + name, b"b/" + name)
    ):
        said = line if row < 2 or line.startswith(b"@@") else line[:1] + line.partition(b":")[2]
        yield said if said.endswith(b"\n") else said + b"\n\\ No newline at end of file\n"


def _new_file(name: str, content: bytes) -> bytes:
    lines = content.splitlines(keepends=True)
    heading = f"--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,{len(lines)} @@\n"
    return heading.encode() + b"".join(b"+" + one for one in lines)


def _in_order(edits: Iterable[Edit]) -> list[Edit]:
    return sorted(
        dict.fromkeys(edits),
        key=lambda edit: (edit.source.name, edit.start, edit.end > edit.start, edit.order),
    )


def make_patch(
    model: Model,
    edits: Iterable[Edit],
    again: Callable[[Draft], Iterable[Edit]] | None = None,
    added: Mapping[str, str] | None = None,
    is_guarded: bool = False,
) -> Patch:
    """`again` gives more edits for each file, once it has these. The files that are `added` come last.

    If it `is_guarded`, only a build for its model sees its pragmas.
    """
    new = {name: text.encode() for name, text in (added or {}).items()}
    files: dict[Source, Draft] = {}
    for source, some in groupby(_in_order(edits), lambda one: one.source):
        draft = Draft(source, list(some))
        if more := list(_line_breaks(source, draft)):
            draft = draft.edited(more)
        draft = draft.edited(_in_order(again(draft))) if again else draft
        files[source] = draft.edited(_in_order(_guards(draft, model))) if is_guarded else draft
    return Patch(
        model=model,
        diff=b"".join(line for source, draft in files.items() for line in _diff_lines(source, draft))
        + b"".join(starmap(_new_file, new.items())),
        files={source.name: draft.text.encode("latin-1") for source, draft in files.items()} | new,
        languages=frozenset(source.record.language for source in files),
        origins={source.name: draft.origins for source, draft in files.items()},
    )
