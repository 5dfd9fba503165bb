"""The file that holds a patch. It is replaced only if portcast wrote all of it, and it is not applied."""

import hashlib
import re
from pathlib import Path

from portcast.files import descriptor_named, write_file
from portcast.outputs import OutputKind, claim_output
from portcast.port.applied import is_applied

__all__ = ["claim", "is_applied", "write"]

_MOST_BYTES = 64_000_000
_OPENING = re.compile(rb"# portcast: |--- a/")
_USE = b"# Apply it in the program's folder with `patch -p1`, and take it out with `patch -R -p1`.\n"
_DIGEST = re.compile(rb"^# SHA-256 of the other lines: ([0-9a-f]{64})\n", re.MULTILINE)


def claim(path: Path, source: Path) -> None:
    """Raise an `InputError` unless a patch for the program in `source` may be written to `path`."""

    def objection(content: bytes) -> str:
        for folder in dict.fromkeys(one.resolve() for one in (source, path.parent, path.resolve().parent)):
            if is_applied(content, folder):
                return f"holds a patch that is applied in {folder}, and that `patch -R -p1` needs to undo it"
        digest = _DIGEST.search(content)
        if not digest:
            return "holds a patch without portcast's digest, which somebody may have written or edited"
        if digest[1] != _digest(content[: digest.start()] + content[digest.end() :]):
            return "holds a patch that was edited after portcast wrote it"
        return ""

    claim_output(path, OutputKind("a patch", _OPENING, _MOST_BYTES, objection))


def write(path: Path, diff: bytes, status: str, source: Path) -> None:
    """An empty diff makes no file, and empties an earlier patch, which would be taken for this run's."""
    claim(path, source)
    if diff:
        heading = f"# portcast: {' '.join(status.split())}\n".encode(errors="replace") + _USE
        write_file(path, heading + b"# SHA-256 of the other lines: %s\n" % _digest(heading + diff) + diff)
    elif path.is_file() and descriptor_named(path) is None:
        write_file(path, b"")


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
