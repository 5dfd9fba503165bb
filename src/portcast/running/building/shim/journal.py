"""What a command read and wrote, from the guard's record of its system calls (see guard/journal.c)."""

import os
import stat
from _blake2 import blake2b  # hashlib would load OpenSSL

# How a path is looked at: its `kind` alone, its `content`, its `stamp`, or the text of its `link`.
Input = tuple[str, str]
_NO_FILES = ("/proc/", "/sys/", "/dev/")
_CLOCK = (b"__DATE__", b"__TIME__", b"__TIMESTAMP__")
_known: dict[object, tuple[str, str]] = {}  # a file's preprocessing and its compilation read the same headers


class UncacheableError(Exception):
    """The command's result may depend on more than its files, or it did more than write them."""


def digest(content: bytes) -> str:
    return blake2b(content, digest_size=20).hexdigest()


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def state_of(way: str, path: str) -> str:
    """Files outside the scratch folder are not copied anew for each build, so their stamps serve."""
    try:
        if way == "link":
            return os.readlink(path)
        status = os.stat(path)
        if way == "kind":
            return str(stat.S_IFMT(status.st_mode))
        if stat.S_ISDIR(status.st_mode):
            return digest(os.fsencode("/".join(sorted(os.listdir(path)))))
        if way == "stamp":
            return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        return digest(read(path)) if stat.S_ISREG(status.st_mode) else "no file"
    except OSError:
        return ""


class _Call:
    def __init__(self, record: bytes) -> None:
        self.effect, inside, mode, inode, size, time, self.path = os.fsdecode(record).split(" ", 6)
        self.is_in_scratch, self.mode = inside == "1", int(mode)
        self.stamp = int(inode), int(size), int(time)
        self.name = os.path.normpath(self.path)


def names_the_time(content: bytes) -> bool:
    return any(name in content for name in _CLOCK)


def _as_it_was_read(call: _Call, journal: str, has_changed: bool) -> tuple[str, str]:
    """The way and the state of a file that was opened."""
    path = f"{journal}.{call.stamp[0]}" if has_changed else call.path
    with open(path, "rb") as file:
        content = file.read(1024)
        if call.is_in_scratch or b"\0" not in content:
            content += file.read()
        status = os.fstat(file.fileno())
    if (status.st_ino, status.st_size, status.st_mtime_ns) != call.stamp:
        raise UncacheableError
    if not content.startswith((b"\x7fELF", b"!<arch>")) and names_the_time(content):
        raise UncacheableError
    return (
        ("content", digest(content))
        if call.is_in_scratch or has_changed
        else ("stamp", state_of("stamp", path))
    )


def _input(call: _Call, journal: str, has_changed: bool) -> tuple[str, str]:
    if stat.S_ISLNK(call.mode):
        return "link", state_of("link", call.path)
    if stat.S_ISDIR(call.mode) and call.effect == "r":
        return "content", state_of("content", call.path)
    if stat.S_ISREG(call.mode) and call.effect == "r":
        return _as_it_was_read(call, journal, has_changed)
    if stat.S_ISREG(call.mode):  # such as a program that it starts
        way = "content" if call.is_in_scratch else "stamp"
        return way, state_of(way, call.path)
    if call.mode and not stat.S_ISDIR(call.mode):  # such as a named pipe
        raise UncacheableError
    return "kind", str(stat.S_IFMT(call.mode)) if call.mode else ""


def inputs_and_outputs(journal: str, appendable: str) -> tuple[dict[Input, str], list[str]]:
    """The state of each input, and the files that are left. Those in `appendable` have names of their own."""
    calls = [_Call(record) for record in dict.fromkeys(read(journal).split(b"\0")[:-1])]
    calls = [
        call for call in calls if not call.name.startswith(_NO_FILES) or call.name.startswith("/dev/shm/")
    ]
    if not calls:
        raise UncacheableError
    changed = {call.name: call.path for call in calls if call.effect in "wadm"}
    inputs: dict[Input, str] = {}
    made: set[str] = set()
    for call in calls:
        if call.name in made:
            continue
        if call.effect in "wad":
            made.add(call.name)
            is_gone = not os.path.lexists(call.path)
            if call.stamp[1] and (call.effect == "a" or is_gone):
                raise UncacheableError
            if call.effect == "a" and not is_gone and not call.name.startswith(appendable):
                inputs["kind", call.path] = str(stat.S_IFMT(call.mode)) if call.mode else ""
        elif call.effect == "m":
            raise UncacheableError
        # It does not matter what a command finds at a path that it only goes on to write.
        elif call.name not in changed or (call.effect == "r" and call.mode):
            if (seen := (call.effect, call.path, call.mode, call.stamp)) not in _known:
                _known[seen] = _input(call, journal, call.name in changed)
            way, state = _known[seen]
            inputs[way, call.path] = state
    outputs = [path for path in changed.values() if os.path.lexists(path)]
    if not all(map(os.path.isfile, outputs)):
        raise UncacheableError
    return inputs, outputs
