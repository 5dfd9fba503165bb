"""Packs a kit, and knows a packed one from other archives, so that `portcast kit` replaces nothing else."""

import gzip
import io
import re
import tarfile
import zlib

from portcast.measure.kit import Files
from portcast.outputs import OutputKind

_ARCHIVE_DATE = 1_600_000_000  # fixed, so that equal kits are equal files
_MOST_BYTES = 64_000_000  # packed or not
_ALWAYS_THERE = {"run.sh", "settings.sh", "plan.txt"}
_MEMBER = re.compile(r"benchmarks/.+|(devices/)?[^/]+\.sh|Makefile|backends\.mk|plan\.txt")


def archive(files: Files) -> bytes:
    """The kit as a `.tar.gz` that unpacks into the current folder."""
    return gzip.compress(_tar(files), mtime=0)


def _tar(files: Files) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, content in sorted(files.items()):
            entry = tarfile.TarInfo(name)
            entry.size, entry.mtime = len(content), _ARCHIVE_DATE
            entry.mode = 0o755 if name == "run.sh" else 0o644
            tar.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def _objection(content: bytes) -> str:
    try:
        with gzip.open(io.BytesIO(content)) as packed:
            unpacked = packed.read(_MOST_BYTES)
        with tarfile.open(fileobj=io.BytesIO(unpacked), mode="r:") as tar:
            files = {one.name: unpacked[one.offset_data : one.offset_data + one.size] for one in tar}
    except (OSError, EOFError, zlib.error, tarfile.TarError):
        files = {}
    if not files.keys() >= _ALWAYS_THERE:
        return "exists and is not a kit that portcast wrote"
    if other := next((name for name in files if not _MEMBER.fullmatch(name)), None):
        return f"holds more than a kit, such as {other}"
    return "" if _tar(files) == unpacked else "is a kit that was changed or packed again"


KIT_OUTPUT = OutputKind("a kit", re.compile(rb"\x1f\x8b"), _MOST_BYTES, _objection)
