"""Starts the real compilers."""

import _signal  # type: ignore[import-not-found]  # `signal` itself takes a millisecond to import
import os
import sys

# Python ignores these, and a program would inherit that.
_IGNORED = (_signal.SIGPIPE, _signal.SIGXFSZ)


class CommandResult:
    def __init__(self, status: int, printed: bytes, errors: bytes) -> None:
        self.status, self.printed, self.errors = status, printed, errors

    def show(self) -> int:
        """Print what the command did, and give its status."""
        for stream, text in ((sys.stdout, self.printed), (sys.stderr, self.errors)):
            if text:
                stream.buffer.write(text)
                stream.flush()
        return self.status


def become(program: str, line: list[str], *, is_inside: bool) -> int:
    """It does not return. A program that `is_inside` starts no compiler that the shim should see."""
    for number in _IGNORED:
        _signal.signal(number, _signal.SIG_DFL)
    mark = {"PORTCAST_INSIDE": "1"} if is_inside else {"PORTCAST_PASSED": str(os.getpid())}
    os.execve(program, line, os.environ | mark)


def _nameless_file() -> int:
    """Conda's Python has no `memfd_create`."""
    path = f"{os.path.dirname(os.environ['PORTCAST_JOURNALS'])}/stream{os.getpid()}"
    stream = os.open(path, os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0o600)
    os.unlink(path)
    return stream


def run(program: str, line: list[str], *, is_inside: bool = True) -> CommandResult:
    """A signal that ends it counts as a shell counts it."""
    streams = [_nameless_file(), _nameless_file()]
    child = os.posix_spawn(
        program,
        line,
        os.environ | ({"PORTCAST_INSIDE": "1"} if is_inside else {}),
        file_actions=[(os.POSIX_SPAWN_DUP2, stream, number) for number, stream in enumerate(streams, 1)],
        setsigdef=_IGNORED,
    )
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    texts = []
    for stream in streams:
        with open(stream, "rb") as file:
            file.seek(0)
            texts.append(file.read())
    if status < 0:
        texts[1] += os.fsencode(f"{line[0]}: error: it was ended by signal {-status}\n")
    return CommandResult(status if status >= 0 else 128 - status, *texts)
