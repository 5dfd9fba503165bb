"""A patch as the page of advice shows it."""

from portcast.advice.text.listing import ShownHunk
from portcast.port.diffs import read_hunks


def changes(diff: bytes) -> list[ShownHunk]:
    return [
        ShownHunk(
            hunk.file,
            hunk.old_start,
            [(line.mark.decode(), line.text.decode(errors="replace")) for line in hunk.lines],
        )
        for hunk in read_hunks(diff)
    ]
