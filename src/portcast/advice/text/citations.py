"""The source lines that a loop's evidence names."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from portcast.profiler.profile import Loop

_CITED = re.compile(r"\bline (\d+)|\bat ([^\s:`]+):(\d+)")


def citations(loop: Loop) -> Iterator[tuple[int, str]]:
    """Each line of the loop's own file that a finding names, with that finding."""
    for finding in loop.evidence.split("; "):
        lines = [
            int(own or other)
            for own, file, other in _CITED.findall(finding)
            if own or file in (loop.file, PurePath(loop.file).name)
        ]
        yield from ((line, finding) for line in dict.fromkeys(lines) if line)
