"""Reading a user's file within a limit, and writing one so that a killed run never leaves half of it."""

import os
import shutil
import sys
from pathlib import Path

from portcast.errors import InputError

_MOST_LINKS = 40  # that Linux follows in one path


def read_limited(path: Path, most_bytes: int, remedy: str) -> bytes:
    """A whole file, which may be a pipe. `remedy` says what to do if it is too large."""
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > most_bytes:
        raise InputError(f"{path} is above the limit of {most_bytes / 1e6:.0f} MB. {remedy}")
    return content


def descriptor_named(path: Path) -> int | None:
    """The file descriptor behind a name such as /dev/stdout, which the shell may have opened on a file."""
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def write_file(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, keeping its permissions and making its folder if needed.

    A device, a pipe or an open descriptor is written to as it is.
    """
    encoded = content.encode() if isinstance(content, str) else content
    if (descriptor := descriptor_named(path)) is not None:
        sys.stdout.flush()
        with os.fdopen(descriptor, "wb", closefd=False) as stream:
            stream.write(encoded)
        return
    path = path.resolve()  # through a link, not over it
    if path.exists() and not path.is_file():
        path.write_bytes(encoded)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name[:40]}.{os.urandom(6).hex()}.partial")
    try:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.write(encoded)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
