"""A loop's source for the page: each line with its findings, and the hunks of a patch that touch it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from portcast.advice.text.citations import citations
from portcast.profiler.profile import Loop


class ShownHunk(NamedTuple):
    """One hunk of a patch."""

    file: str
    line: int  # its first, before the patch
    lines: list[tuple[str, str]]  # a blank, a plus or a minus, and the text

    @property
    def edited(self) -> list[int]:
        """The old lines that it takes out, or in front of which it adds."""
        found, line = [], self.line
        for mark, _ in self.lines:
            found += [line] if mark != " " else []
            line += mark != "+"
        return found


class ShownLoop(NamedTuple):
    loop: Loop
    lines: list[tuple[int, str, list[str]]]  # the number, the text and the findings
    is_cut: bool
    changes: list[ShownHunk]


def listing(loop: Loop, patch: Sequence[ShownHunk]) -> ShownLoop:
    findings = defaultdict(list)
    for line, finding in citations(loop):
        findings[line].append(finding)
    texts = loop.source.split("\n") if loop.source else []
    last = max(loop.line, loop.end_line)
    return ShownLoop(
        loop,
        [(line, text, findings[line]) for line, text in enumerate(texts, loop.line)],
        bool(texts) and last >= loop.line + len(texts),
        [one for one in patch if one.file == loop.file and any(loop.line <= at <= last for at in one.edited)],
    )
