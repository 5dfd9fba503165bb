"""Turns the addresses of a program into source lines, through addr2line."""

import os
import re
import subprocess
from collections.abc import Container, Iterable
from pathlib import Path

from portcast.profiler.analysis.sources import source_name

Line = tuple[str, int]
_AHEAD_BYTES = range(4, 132, 4)


def frames_at(module: str, addresses: Iterable[int], addr2line: str) -> dict[int, list[tuple[str, int]]]:
    """The innermost first. A line that is not known is 0."""
    printed = subprocess.run(
        [addr2line, "--addresses", "--inlines", "--exe", module],
        input="".join(f"{address:x}\n" for address in addresses).encode(),
        capture_output=True,
        check=False,
    ).stdout
    frames: dict[int, list[tuple[str, int]]] = {}
    current: list[tuple[str, int]] = []
    for text in os.fsdecode(printed).splitlines():
        if re.fullmatch(r"0x[0-9a-f]+", text):
            current = frames[int(text, 16)] = []
        elif found := re.fullmatch(r"(.+):(\d+|\?)( \(discriminator \d+\))?", text):
            current.append((found[1], int(found[2].replace("?", "0"))))
    return frames


def lines_at(
    module: str, addresses: set[int], leaves: Container[int], addr2line: str, tree: Path
) -> dict[int, list[Line]]:
    """The outermost first, with inlined calls.

    LLVM's compilers give no line to an instruction that they have moved or merged. It gets that of the next
    one in its file, so that its time stays in its loop. That is done only for the `leaves`, at which the
    processor was, since a long call before a loop must not count as that loop.
    """
    frames = frames_at(module, addresses, addr2line)
    unplaced = [at for at, some in frames.items() if some and some[0][0].startswith("/") and not some[0][1]]
    if unplaced := [at for at in unplaced if at in leaves]:
        later = frames_at(module, {at + step for at in unplaced for step in _AHEAD_BYTES}, addr2line)
        for at in unplaced:
            ahead = filter(None, (later.get(at + step) for step in _AHEAD_BYTES))
            placed = (some for some in ahead if some[0][1] and some[-1][0] == frames[at][-1][0])
            frames[at] = next(placed, frames[at])
    return {
        at: [(source_name(file, tree), line) for file, line in reversed(some) if line]
        for at, some in frames.items()
    }
