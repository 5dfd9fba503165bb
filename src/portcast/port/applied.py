"""Tells whether a patch is in a tree, even in part or under later edits. A doubt counts as applied."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from pathlib import Path

from portcast.port.diffs import Hunk, read_hunks

_MOST_SOURCE_BYTES = 64_000_000
_OFFLOADING = re.compile(rb"(?:#pragma|[!c*]\$)(omp(?:end|declare)?target|acc)")
_LEAST_TELLING_LETTERS = 16  # two lines with fewer, such as `end do` twice, are found in any program


def is_applied(diff: bytes, source: Path) -> bool:
    """Whether any hunk has left a trace in the files under `source`."""
    for file, hunks in groupby(read_hunks(diff), key=lambda hunk: hunk.file):
        path = source / file
        if not path.is_file():
            continue
        with path.open("rb") as opened:
            lines = _squeezed(opened.read(_MOST_SOURCE_BYTES).split(b"\n"))
        if any(_has_trace(hunk, lines) for hunk in hunks):
            return True
    return False


def _squeezed(lines: Iterable[bytes]) -> list[bytes]:
    """Without what a formatter changes: blanks, letter case and the marks of continued lines."""
    return [b"".join(line.lower().split()).strip(b"&\\") for line in lines]


def _has_trace(hunk: Hunk, lines: Sequence[bytes]) -> bool:
    old, new = _squeezed(hunk.old), _squeezed(hunk.new)
    # Lines that are added at a hunk's end leave the old ones in place.
    is_enclosed = bool(old) and hunk.lines[-1].mark != b"+"
    if is_enclosed and lines[hunk.old_start - 1 :][: len(old)] == old:
        return False
    before, after, now = (b"".join(side) for side in (old, new, lines))
    if after and after not in before and after in now:
        return True
    directives = [line for line in _squeezed(hunk.added) if _OFFLOADING.match(line)]
    if any(line in now and line not in before for line in directives):
        return True
    made = _neighbours(new) - _neighbours(old)
    if directives:
        made = {pair for pair in made if any(map(_OFFLOADING.match, pair))}
    return any(len(b"".join(pair)) >= _LEAST_TELLING_LETTERS for pair in made & _neighbours(lines))


def _neighbours(lines: Iterable[bytes]) -> set[tuple[bytes, bytes]]:
    """The pairs of lines that follow each other. A directive counts without the clauses that users tune."""
    kept = (found[0] if (found := _OFFLOADING.match(line)) else line for line in lines if line)
    return set(pairwise(kept))
