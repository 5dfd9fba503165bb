"""Runs a build or a program, with a time limit and the same standard input, leaving no process behind."""

import contextlib
import os
import resource
import select
import signal
import stat
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO

import psutil

PROGRESS_SECONDS = 10
_LONGEST_SILENCE_SECONDS = 300  # the gaps between progress lines double up to this
LONGEST_SHOWN_LINE = 300
STALLED_SECONDS, MOVING_SECONDS = 0.004, 0.001  # in turn, for a run that is slowed down
LONGEST_TURN_FACTOR = 50
_MARK = "PORTCAST_RUN"


@dataclass(frozen=True)
class Outcome:
    status: int | None  # negative for a signal; None if it ran out of time
    wall_seconds: float
    cpu_seconds: float
    output: Path  # standard output; standard error is beside it
    held_seconds: float = 0  # in which the guard kept it waiting
    is_traced: bool = False  # by the guard, which then also holds it at each signal

    def tail(self, lines: int = 15) -> str:
        """The end of what it printed, indented."""
        shown = []
        for path in (self.output, self.output.with_suffix(".err")):
            with path.open("rb") as file:
                file.seek(max(0, path.stat().st_size - 4000))
                shown += [
                    one[:LONGEST_SHOWN_LINE]
                    for one in file.read().decode(errors="replace").splitlines()[-lines:]
                ]
        printable = ("".join(c if c.isprintable() or c == "\t" else "?" for c in line) for line in shown)
        return "".join(f"\n    {line}" for line in printable)


class StandardInput:
    """Our standard input, read no sooner than a program could want it, and replayed to each later one."""

    def __init__(self) -> None:
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as the process)
        self._ended = os.isatty(0)
        self._offset = os.lseek(0, 0, os.SEEK_CUR) if stat.S_ISREG(os.fstat(0).st_mode) else None

    def rewind(self) -> int:
        """What to give the program as its standard input: a file as it is, else a pipe to `feed`."""
        if self._offset is None:
            return subprocess.PIPE
        os.lseek(0, self._offset, os.SEEK_SET)
        return 0

    def feed(self, pipe: IO[bytes], finished: threading.Event) -> None:
        with contextlib.suppress(BrokenPipeError), pipe:
            spool = self._spool
            spool.seek(0)
            while not finished.is_set():
                chunk = spool.read(1 << 16)
                if not chunk and self._ended:
                    return
                if not chunk and select.select([0], [], [], 0.02)[0]:
                    chunk = os.read(0, 1 << 16)
                    self._ended = not chunk
                    spool.write(chunk)
                pipe.write(chunk)
                pipe.flush()


@cache
def standard_input() -> StandardInput:
    """There is one for the profile's runs and the check's, since only the first can read it."""
    return StandardInput()


def _stall(group: int, finished: threading.Event) -> None:
    """The turns lengthen as the run goes on. On a busy machine, a short one ends before it gets a core."""
    started, scale = time.monotonic(), 1.0
    with contextlib.suppress(ProcessLookupError):
        while not finished.wait(scale * MOVING_SECONDS):
            os.killpg(group, signal.SIGSTOP)
            time.sleep(scale * STALLED_SECONDS)
            os.killpg(group, signal.SIGCONT)
            scale = min(max(1, time.monotonic() - started), LONGEST_TURN_FACTOR)


def _kill_all(process: subprocess.Popen[bytes], mark: str, thorough: bool) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    # MPI launchers put their ranks in groups of their own; the mark in the environment still finds them.
    for other in psutil.process_iter() if thorough else []:
        with contextlib.suppress(psutil.Error):
            if other.environ().get(_MARK) == mark:
                other.kill()


def _enlarge_stack(factor: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    if soft != resource.RLIM_INFINITY:
        wanted = soft * factor
        resource.setrlimit(
            resource.RLIMIT_STACK, (wanted if hard == resource.RLIM_INFINITY else min(wanted, hard), hard)
        )


def run(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    output: Path,
    say: Callable[[str], None],
    timeout_seconds: float | None = None,
    stdin: StandardInput | None = None,
    stack_factor: int = 1,
    is_stalled: bool = False,
) -> Outcome:
    finished, late = threading.Event(), threading.Event()
    started = time.monotonic()
    with output.open("wb") as out, output.with_suffix(".err").open("wb") as err:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**environment, "PWD": str(folder), _MARK: str(output)},
            stdin=stdin.rewind() if stdin else subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
            preexec_fn=(lambda: _enlarge_stack(stack_factor)) if stack_factor > 1 else None,
        )

    def watch() -> None:
        left = timeout_seconds or float("inf")
        elapsed = 0.0
        while not finished.wait(min(left, max(PROGRESS_SECONDS, min(elapsed, _LONGEST_SILENCE_SECONDS)))):
            elapsed = time.monotonic() - started
            if (left := (timeout_seconds or float("inf")) - elapsed) <= 0:
                late.set()
                os.killpg(process.pid, signal.SIGKILL)
                return
            say(f"  still running after {elapsed:.0f} s")

    helpers = [threading.Thread(target=watch, daemon=True)]
    if is_stalled:
        helpers.append(threading.Thread(target=_stall, args=(process.pid, finished), daemon=True))
    if stdin and process.stdin:
        helpers.append(threading.Thread(target=stdin.feed, args=(process.stdin, finished), daemon=True))
    try:
        for helper in helpers:
            helper.start()
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.monotonic() - started
        process.returncode = os.waitstatus_to_exitcode(status)
    finally:
        finished.set()
        _kill_all(process, str(output), thorough=process.returncode != 0)
        process.wait()
    for helper in helpers:
        helper.join()
    status_or_late = None if late.is_set() else process.returncode
    return Outcome(status_or_late, wall_seconds, usage.ru_utime + usage.ru_stime, output)
