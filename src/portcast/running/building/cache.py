"""The compile cache's folder, its bound and its clearing. shim/cached.py makes and reads its entries."""

import math
import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from portcast.errors import InputError
from portcast.running.native import cache_folder

DEFAULT_GIGABYTES = 2
MOST_ENTRIES_OF_A_COMMAND = 16  # each is tried in turn
_DIGEST = re.compile(r"[0-9a-f]{40}")


@dataclass(frozen=True)
class CacheEntry:
    path: Path
    size_bytes: int
    used_nanoseconds: int


def folder() -> Path:
    """It is never a folder that the user named, since it is made private and is cleared."""
    chosen = os.environ.get("PORTCAST_CACHE_DIR")
    return Path(chosen).absolute() / "portcast-compilations" if chosen else cache_folder() / "compilations"


def most_bytes() -> int:
    given = os.environ.get("PORTCAST_CACHE_GB") or str(DEFAULT_GIGABYTES)
    with suppress(ValueError):
        if 0 <= float(given) < math.inf:
            return int(float(given) * 1e9)
    raise InputError(f"PORTCAST_CACHE_GB must be a number of gigabytes, or 0 for no cache, not {given!r}")


def open_cache() -> None:
    """It holds the user's code, and what it holds is run. So nobody else may read or write it."""
    folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder().lstat().st_uid != os.geteuid() or folder().stat().st_uid != os.geteuid():
        raise PermissionError(f"{folder()} belongs to another user")
    folder().chmod(0o700)


def entries() -> list[CacheEntry]:
    """The most recently used first. Another portcast may be removing some."""
    found = []
    for command in folder().glob("*"):
        for path in _files_in(command):
            with suppress(FileNotFoundError):
                status = path.stat()
                found.append(CacheEntry(path, status.st_size, status.st_mtime_ns))
    return sorted(found, key=lambda one: -one.used_nanoseconds)


def _files_in(command: Path) -> list[Path]:
    with suppress(FileNotFoundError, NotADirectoryError):
        if _DIGEST.fullmatch(command.name):
            return list(command.iterdir())
    return []


def _remove(some: Iterable[CacheEntry]) -> None:
    for entry in some:
        entry.path.unlink(missing_ok=True)
        with suppress(OSError):
            entry.path.parent.rmdir()


def clear() -> None:
    _remove(entries())


def _trim() -> None:
    room, counts, surplus = most_bytes(), defaultdict[Path, int](int), []
    for entry in entries():
        counts[entry.path.parent] += 1
        if counts[entry.path.parent] > MOST_ENTRIES_OF_A_COMMAND or entry.size_bytes > room:
            surplus.append(entry)
        else:
            room -= entry.size_bytes
    _remove(surplus)


def take(made: Path, used: Iterable[Path]) -> None:
    """Move in the entries that a build has `made`. An entry appears whole or not at all."""
    for path in used:
        with suppress(FileNotFoundError):
            os.utime(path)
    new = [path for path in made.iterdir() if path.suffix != ".partial"]
    for path in new:
        command, _, name = path.name.partition("-")
        with suppress(FileNotFoundError):  # the cache has just been cleared
            (folder() / command).mkdir(mode=0o700, exist_ok=True)
            handle, partial = tempfile.mkstemp(dir=folder() / command)
            os.close(handle)
            shutil.move(path, partial)
            Path(partial).replace(folder() / command / name)
    if new:
        _trim()
