"""Writes a kit's archive, and reads the one that comes back. That is never unpacked to the disk."""

import gzip
import hashlib
import io
import re
import tarfile
import zlib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from portcast.errors import InputError
from portcast.outputs import OutputKind

MOST_BYTES = 1_000_000_000  # of either archive, packed or not
MOST_MEMBERS = 200_000
RESULTS_FOLDER = "portcast-results"
_DATE = 1_600_000_000
# A kit's digest is the comment in its gzip header, which packing it again loses.
_HEADER_BYTES, _HAS_COMMENT, _COMMENT = 10, b"\x10", b"portcast's kit of a patch, SHA-256 "
_OPENING = re.compile(rb"(?s)\x1f\x8b\x08\x10.{6}%s([0-9a-f]{64})\0" % _COMMENT)


class Symlink(str):
    """The target of a symbolic link."""


# A path gives a file's content, mode and time, or makes a folder.
ArchiveMembers = dict[str, bytes | Path | Symlink]


def pack(members: Mapping[str, bytes | Path | Symlink]) -> bytes:
    """A `.tar.gz` that unpacks into the current folder. A file that several trees share is stored once."""
    buffer, stored = io.BytesIO(), dict[tuple[bytes, int, float], str]()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, source in sorted(members.items()):
            entry, content = tarfile.TarInfo(name), b""
            entry.mtime, entry.mode = _DATE, 0o644
            if isinstance(source, Symlink):
                entry.type, entry.linkname = tarfile.SYMTYPE, str(source)
            elif isinstance(source, bytes):
                content = source
            elif source.is_dir():
                entry.type, entry.mode = tarfile.DIRTYPE, 0o755
            else:
                status = source.stat()
                is_program = status.st_mode & 0o100 or name == "run.sh"
                entry.mtime, entry.mode = int(status.st_mtime), 0o755 if is_program else 0o644
                if buffer.tell() + status.st_size > MOST_BYTES:
                    raise InputError(
                        f"the kit would be above its limit of {MOST_BYTES // 10**6:,} MB with {name}. Keep "
                        "large inputs outside the program's folder, and name them by their paths over there."
                    )
                content = source.read_bytes()
                key = hashlib.sha256(content).digest(), entry.mode, entry.mtime
                if stored.setdefault(key, name) != name:
                    entry.type, entry.linkname, content = tarfile.LNKTYPE, stored[key], b""
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    packed = gzip.compress(buffer.getvalue(), 6, mtime=0)
    body = packed[_HEADER_BYTES:]
    return packed[:3] + _HAS_COMMENT + packed[4:_HEADER_BYTES] + _COMMENT + _digest(body) + b"\0" + body


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def _objection(content: bytes) -> str:
    opening = _OPENING.match(content)
    return "" if opening and opening[1] == _digest(content[opening.end() :]) else "is a kit that was changed"


PATCH_KIT = OutputKind("a patch's kit", _OPENING, MOST_BYTES, _objection)


def _opening(path: Path) -> bytes:
    if not path.is_file():  # a pipe can be read only once
        return b""
    try:
        with path.open("rb") as file:
            return file.read(200)
    except OSError:
        return b""


def is_archive(path: Path) -> bool:
    return _opening(path).startswith(b"\x1f\x8b")


def is_kit(path: Path) -> bool:
    return bool(_OPENING.match(_opening(path)))


def _unzipped(path: Path) -> io.BytesIO:
    whole = io.BytesIO()
    with gzip.open(path) as packed:
        while chunk := packed.read(1 << 20):
            if whole.write(chunk) and whole.tell() > MOST_BYTES:
                raise InputError(f"{path} unpacks to more than the limit of {MOST_BYTES // 10**6:,} MB.")
    whole.seek(0)
    return whole


def read_results(path: Path) -> dict[str, bytes]:
    """Each file's content, by its name inside the results' folder."""
    if is_kit(path):
        raise InputError(f"{path} is a kit. Import the file that its run.sh writes.")
    files = {}
    try:
        with tarfile.open(fileobj=_unzipped(path), mode="r:") as tar:
            for count, member in enumerate(tar, 1):
                parts = PurePosixPath(member.name).parts
                if count > MOST_MEMBERS:
                    raise InputError(f"{path} has more than the limit of {MOST_MEMBERS:,} files.")
                is_plain = member.isdir() or (member.isreg() and not member.issparse())
                if parts[:1] != (RESULTS_FOLDER,) or ".." in parts or not is_plain:
                    raise InputError(f"{path} is not what a kit's run.sh writes: it holds {member.name!r}.")
                if content := tar.extractfile(member):
                    files["/".join(parts[1:])] = content.read()
    except (OSError, EOFError, ValueError, RecursionError, zlib.error, tarfile.TarError) as error:
        raise InputError(f"{path} is cut short, or is no .tar.gz file ({error}). Copy it again.") from None
    return files
