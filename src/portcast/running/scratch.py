"""A scratch folder, in which builds and runs see a copy of the user's tree and change nothing outside it."""

import errno
import hashlib
import os
import re
import shutil
import signal
import stat
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from portcast.errors import InputError, PortcastError
from portcast.running import native, processes, tree_copy
from portcast.running.building.folders import outside_build_folders
from portcast.running.processes import Outcome

SOURCES = Path(__file__).parent
SPARSE = 0o1755  # see guard/guard.h
_UNPLAIN = re.compile(r"[^\w/.+-]", re.ASCII)  # build tools and LD_PRELOAD split a path at spaces and more
# Where Open MPI 4 and 5 keep the files of a job, which are no output of the program.
_MPI_SESSIONS = ("OMPI_MCA_orte_tmpdir_base", "PRTE_MCA_prte_tmpdir_base")
_STEADY_NAMES = 16
_STOPS = (signal.SIGTERM, signal.SIGHUP)

Stamps = dict[str, tuple[int, int]]  # by a path as text, since a Path is slow to make and to hash


class _NeedsTracingError(PortcastError):
    """A command that was only watched has named a file that the guard would have to redirect."""

    def __init__(self, path: str) -> None:
        super().__init__(
            f"a build or run was stopped before it used {path}. That path must be redirected to a copy, "
            "which takes ptrace, and this system or a debugger forbids it. Use a relative path."
        )
        self.path = path


class Scratch:
    """Everything runs at one path, `work`, since a program may hold its own. Get one from `scratch_for`.

    A *state* is a folder that holds the view as a build left it.
    """

    def __init__(self, source: Path, folder: Path, build: str, say: Callable[[str], None]) -> None:
        self.source, self.folder, self.view, self.say = source, folder, folder / "view", say
        self._build, self._is_traced = build, False
        plain = [
            _UNPLAIN.sub("_", part) + ("+" if _UNPLAIN.search(part) else "") for part in source.parts[1:]
        ]
        self.work = self.view.joinpath(*plain)
        self.start = self.work / tree_copy.start_in(source)
        (folder / "source").symlink_to(source)
        (folder / "work").symlink_to(self.work)
        (folder / "temporary").mkdir()
        guard = list(SOURCES.glob("guard/*"))
        (folder / "guard").symlink_to(native.compiled("guard", guard, [], build))
        self._preloaded = self.library(
            "preloaded.so", [*SOURCES.glob("preloaded/*"), SOURCES / "guard/guard.h"]
        )
        level = self.view
        for name, real_name in zip(plain, source.parts[1:], strict=True):
            level.mkdir()
            level.chmod(SPARSE)
            if name != real_name:
                (level / real_name).symlink_to(name)
            level /= name
        level.mkdir()
        here = source / tree_copy.start_in(source)
        self._moves = {source: self.work} | {
            path: self._mirrored(path) for path in outside_build_folders(build, source, here)
        }
        for original, copy in self._moves.items():
            if original.is_dir():
                self._make_way(copy)
                tree_copy.copy_for_build(original, copy, folder, self._moves)
        self.unbuilt = self.keep("unbuilt")

    def _mirrored(self, path: Path) -> Path:
        """The place in the view of a folder outside the tree."""
        shared = Path(os.path.commonpath([path, self.source]))
        return self.work.parents[len(self.source.parts) - len(shared.parts) - 1] / path.relative_to(shared)

    def _make_way(self, copy: Path) -> None:
        for level in reversed(copy.parents):
            if not level.exists():
                level.mkdir()
                level.chmod(SPARSE)
        copy.mkdir(exist_ok=True)

    def library(self, name: str, sources: Sequence[Path]) -> Path:
        """One to preload. It is linked here, since the cache's path may hold a space."""
        if not (link := self.folder / name).is_symlink():
            link.symlink_to(
                native.compiled(name, sources, [*native.LIBRARY, f"-Wl,-soname,{name}"], self._build)
            )
        return link

    def relocated(self, text: str) -> str:
        return tree_copy.relocate(text, {str(old): str(new) for old, new in self._moves.items()})

    def restore(self, state: Path) -> None:
        if self.view.exists():
            _remove(self.view)
        tree_copy.link_all(state, self.view)

    def keep(self, name: str) -> Path:
        return self.view.rename(self.folder / name)

    def in_state(self, state: Path, path: Path) -> Path:
        return state / path.relative_to(self.view)

    def shown(self, path: Path) -> str:
        """A file of the view, by the name that the user knows."""
        if path.is_relative_to(self.work):
            return str(path.relative_to(self.work))
        depth = len(Path(os.path.commonpath([path, self.work])).relative_to(self.view).parts)
        return str(Path(*self.source.parts[: depth + 1], *path.relative_to(self.view).parts[depth:]))

    def files(self) -> Stamps:
        """The time and size of each file in the view, but for the stand-ins."""
        found = {}
        for folder, _, names in os.walk(self.view):
            for path in (f"{folder}/{name}" for name in sorted(names)):
                with suppress(FileNotFoundError):
                    if stat.S_ISREG((status := os.lstat(path)).st_mode):
                        found[path] = status.st_mtime_ns, status.st_size
        return found

    def written(self, before: Stamps) -> list[Path]:
        """The files that have changed since `files` gave `before`. A copy that was only opened has not."""

        def earlier(path: str) -> tuple[int, int] | None:
            if path in before:
                return before[path]
            if not os.path.isfile(real := self.source / self.shown(Path(path))):  # noqa: PTH113 (it never raises)
                return None
            return real.stat().st_mtime_ns, real.stat().st_size

        return [Path(path) for path, stamp in self.files().items() if stamp != earlier(path)]

    def tell_of_redirected(self, writer: str, written: Sequence[Path]) -> None:
        copies = self._moves.values()
        if outside := [self.shown(path) for path in written if not any(map(path.is_relative_to, copies))]:
            more = f" and {len(outside) - 1:,} more" if len(outside) > 1 else ""
            self.say(
                f"  {writer} wrote {outside[0]}{more}. That went to a copy, and your files are as they were."
            )

    def build(self, command: str, environment: Mapping[str, str]) -> Outcome:
        """Run a shell command in the view as it is."""
        variables = {**environment, "TMPDIR": str(self.folder / "temporary")}
        return self._guarded(["sh", "-c", self.relocated(command)], variables, self.folder / "build.out")

    def run(
        self,
        state: Path,
        command: Sequence[str],
        environment: Mapping[str, str],
        output: Path,
        timeout_seconds: float | None,
        *,
        prepare: Callable[[], None] = lambda: None,
        is_timed: bool = False,
        stack_factor: int = 1,
        is_stalled: bool = False,
    ) -> Outcome:
        """Run a program on a state. `prepare` is called before each start: a timed one may start twice."""
        temporary = os.path.realpath(environment.get("TMPDIR") or "/tmp")
        variables = {
            **environment,
            "LD_PRELOAD": f"{environment.get('LD_PRELOAD', '')} {self._preloaded}".strip(),
            "TMPDIR": f"{self.view}{temporary}",  # so that a write there need not be redirected
            **dict.fromkeys(_MPI_SESSIONS, str(self.folder / "temporary")),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        if "LD_LIBRARY_PATH" in variables:
            variables["LD_LIBRARY_PATH"] = self.relocated(variables["LD_LIBRARY_PATH"])
        while True:
            self.restore(state)
            (self.folder / "processes").write_bytes(b"")
            prepare()
            is_watched = is_timed and not self._is_traced
            try:
                return self._guarded(
                    list(map(self.relocated, command)),
                    variables | ({"PORTCAST_TIMED": "1"} if is_watched else {}),
                    output,
                    timeout_seconds,
                    processes.standard_input(),
                    stack_factor,
                    is_stalled,
                )
            except _NeedsTracingError as error:
                if not is_watched:
                    raise
                self._is_traced = True
                self.say(f"  It uses {error.path}, so it starts again with that redirected to a copy.")

    def _guarded(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        output: Path,
        timeout_seconds: float | None = None,
        stdin: processes.StandardInput | None = None,
        stack_factor: int = 1,
        is_stalled: bool = False,
    ) -> Outcome:
        """It raises an OSError if the command cannot be started."""
        (report := self.folder / "report").write_bytes(b"")
        variables = {name: value for name, value in environment.items() if name != "LD_PRELOAD"} | {
            "PORTCAST_SCRATCH": str(self.folder),
            "PORTCAST_PRELOAD": environment.get("LD_PRELOAD", ""),
            "PORTCAST_STARTED": str(int(time.time() - 0.02)),  # files' times lag by a tick
            # A sanitizer would refuse to start behind a preload, and to look for leaks under ptrace.
            "ASAN_OPTIONS": f"{environment.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0:detect_leaks=0",
        }
        line = [str(self.folder / "guard"), *command]
        outcome = processes.run(
            line, self.start, variables, output, self.say, timeout_seconds, stdin, stack_factor, is_stalled
        )
        for event in os.fsdecode(report.read_bytes()).splitlines():
            match event.split(" ", 1):
                case ["unguarded"]:
                    raise PortcastError(
                        "this system allows neither ptrace nor seccomp's notifications (Linux 5.5), so "
                        "portcast cannot keep a build or run from changing your files, and runs none."
                    )
                case ["stopped", path]:
                    raise _NeedsTracingError(path)
                case ["unstarted", number]:
                    raise OSError(int(number), os.strerror(int(number)))
                case ["failed", details] if int(details.split()[0]) not in (errno.EACCES, errno.ENOENT):
                    number, path = details.split(" ", 1)
                    raise PortcastError(f"cannot copy {path} to {self.folder}: {os.strerror(int(number))}")
                case ["ended", figures] if outcome.status is not None:
                    status, cpu, held, traced = figures.split()  # the last guard to end is the outermost
                    outcome = replace(
                        outcome,
                        status=int(status),
                        cpu_seconds=float(cpu),
                        held_seconds=float(held),
                        is_traced=traced == "1",
                    )
        return outcome


def _remove(folder: Path) -> None:
    """A build may have left folders that cannot be written."""
    for parent, names, _ in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            if not path.is_symlink() and not os.access(path, os.R_OK | os.W_OK | os.X_OK):
                path.chmod(0o700)
    shutil.rmtree(folder)


def _new_folder(parent: Path, source: Path) -> Path:
    """Objects hold their paths, so the compile cache needs the same folder for a tree each time.

    One that exists is in use, or is somebody else's, and is never entered.
    """
    for number in range(_STEADY_NAMES):
        name = hashlib.sha256(os.fsencode(f"{os.geteuid()} {source} {number}")).hexdigest()[:8]
        with suppress(FileExistsError):
            (folder := parent / f"portcast-{name}").mkdir(mode=0o700)
            return folder
    return Path(tempfile.mkdtemp(prefix="portcast-", dir=parent))


@contextmanager
def scratch_for(source: Path, build: str, say: Callable[[str], None]) -> Iterator[Scratch]:
    """It is removed afterwards, also if the process is told to end."""
    if not source.is_dir():
        raise InputError(f"the source folder {source} does not exist")
    if (source := source.resolve()) == source.parent:
        raise InputError("the source folder is the root. Name the program's own folder with --source.")
    parent = Path(tempfile.gettempdir()).resolve()
    if _UNPLAIN.search(str(parent)):
        say(f"Working in /tmp, because build tools would split the path {parent}.")
        parent = Path("/tmp").resolve()
    stops = _STOPS if threading.current_thread() is threading.main_thread() else ()
    handlers = {stop: signal.getsignal(stop) for stop in stops if signal.getsignal(stop) != signal.SIG_IGN}
    for stop in handlers:
        signal.signal(stop, signal.default_int_handler)
    folder = _new_folder(parent, source)
    try:
        yield Scratch(source, folder, build, say)
    finally:
        while folder.exists():
            try:
                _remove(folder)
            except KeyboardInterrupt:  # a second signal must not cut this short
                continue
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
