"""Packs patches, each with its two trees and with what only this machine can tell about it."""

import hashlib
import os
import platform
import shlex
import stat
import subprocess
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from portcast.devices.device import Device
from portcast.devices.presence import DETECT_SCRIPT
from portcast.errors import InputError, PortcastError
from portcast.files import read_limited
from portcast.port.check.on_device import for_binaries
from portcast.port.check.options import compiler_of
from portcast.port.check.original import OriginalFailsError, build_original
from portcast.port.check.workspace import NATIVE, Build, Compilers, Subject, Workspace
from portcast.port.diffs import added_lines
from portcast.port.flags import COMPILERS, architecture, flags, title
from portcast.port.libraries.support import Support
from portcast.port.patch import Model
from portcast.port.remote import shell
from portcast.port.remote.archives import MOST_BYTES, ArchiveMembers, pack
from portcast.port.remote.job import Job, PackedForecast
from portcast.port.remote.rounding import rounded_runs
from portcast.port.remote.trees import libraries, linked_files, tree_members
from portcast.profiler.profile.languages import FORTRAN_FILE
from portcast.running.building import compile_commands
from portcast.running.building.folders import outside_build_folders
from portcast.running.building.interceptor import PRELOADED
from portcast.running.comparing.reference import is_launched
from portcast.running.comparing.result import Tolerance
from portcast.running.scratch import SOURCES, scratch_for
from portcast.running.tree_copy import relocate, start_in

_RUNNER = Path(__file__).with_name("runner")
_TAPE = [SOURCES / "preloaded" / one for one in ("tape.c", "readings.c", "tape.h", "next.h", "rank.h")]


@dataclass(frozen=True)
class Request:
    subject: Subject
    diff: bytes
    model: Model
    tolerance: Tolerance = field(default_factory=Tolerance)
    with_binaries: bool = False
    may_run: bool = True
    forecast: Callable[[], PackedForecast | None] = lambda: None  # asked for once all else has worked
    rounding_seconds: float = 0  # for all runs with other rounding


def _plain(text: str) -> str:
    return os.fsencode(text).decode(errors="replace")


def _standard_input() -> bytes:
    """Only a file can be read again from its start."""
    is_file = stat.S_ISREG(os.fstat(0).st_mode)
    return read_limited(Path("/dev/fd/0"), MOST_BYTES, "Let the program open it by name.") if is_file else b""


def _refuse_full_paths(subject: Subject) -> None:
    folder = str(subject.source.resolve())
    for text in (subject.build, *subject.commands[0]):
        if relocate(text, {folder: ""}) != text:
            raise InputError(f"`{text}` names {folder}, which the other machine lacks. Use a relative path.")


class Kit:
    """Get one from `packing`. Its members lie in scratch folders until it is packed."""

    def __init__(
        self, device: Device, left_out: Collection[Path], scratches: ExitStack, say: Callable[[str], None]
    ) -> None:
        if (chip := architecture(device)) is None:
            raise InputError(
                f"{device.name} is no GPU of NVIDIA's or AMD's, so a patch cannot be built for it."
            )
        self._device, self._chip, self._scratches, self._say = device, chip, scratches, say
        self._left_out = {one.resolve() for one in left_out}
        self._members = ArchiveMembers()
        self.jobs: list[Job] = []

    def _add(self, folder: str, members: ArchiveMembers) -> None:
        self._members |= {f"{folder}/{name}": one for name, one in members.items()}

    def _builder(self, diff: bytes, choices: Mapping[str, str], original: Build) -> tuple[str, Compilers]:
        """The patch's own compiler if that is Clang, and otherwise GCC."""
        own = compiler_of(diff)
        for name in ("Clang", "GCC") if own == "clang" else ("GCC",):
            if name in choices and (compilers := for_binaries(name, choices[name], original, self._chip)):
                if own and COMPILERS[own] != name:
                    self._say(
                        f"The patch is for {title(own)}, and GCC may run it far slower than one for GCC."
                    )
                return name, compilers
        target = self._chip.gcc_target
        raise PortcastError(
            f"this GCC cannot build for {target}. Install gcc-offload-{target.partition('-')[0]}, "
            "or leave out --binaries."
        )

    def _for_device(
        self, workspace: Workspace, original: Build, tree: Path, compilers: Compilers
    ) -> dict[str, Path]:
        """The states of the three builds. The control is the original, with the patch's flags."""
        self._say(f"Building the patch for the {self._device.title}.")
        if (patched := workspace.build(compilers, tree)).failure:
            raise PortcastError(f"the patched program does not build for the device.{patched.failure}")
        control = workspace.original(compilers)
        builds = {"original": original, "patched": patched, "control": control}
        return {side: one.state for side, one in builds.items() if not one.failure}

    def _carry(self, workspace: Workspace, trees: dict[str, ArchiveMembers], sources: ArchiveMembers) -> str:
        """Add the libraries of what was built, and return the script that finds them."""
        made = [
            (name, path)
            for tree in trees.values()
            for name, path in linked_files(tree).items()
            if not (isinstance(old := sources.get(name), Path) and old.samefile(path))
        ]
        plugin = f"libgomp-plugin-{'nvptx' if self._chip.is_nvidia else 'gcn'}.so.1"
        needed = libraries((path for _, path in made), plugin, is_launched(workspace.subject.commands[0]))
        self._add("lib", {**needed, "tape.so": workspace.scratch.library("tape.so", _TAPE)})
        own = {str(Path(name).parent) for name, _ in made if ".so" in Path(name).suffixes}
        return shell.binaries_script(platform.machine(), needed, sorted(own))

    def add(self, request: Request) -> Job:
        subject, folder = request.subject, f"jobs/{len(self.jobs) + 1}"
        _refuse_full_paths(subject)
        if Support.of_diff(request.diff):
            raise InputError(
                "a kit cannot build a patch that calls the GPU's libraries. Build it there by hand."
            )
        if compile_commands.is_named_by(subject.build) and not request.with_binaries:
            raise InputError(
                "a compile_commands.json serves only this machine. Give the build's own command."
            )
        source = subject.source.resolve()
        if outside := outside_build_folders(subject.build, source, source / start_in(source)):
            raise InputError(f"a kit holds only the program's folder. Build inside it, not in {outside[0]}.")
        if request.with_binaries and subject.memory == "unified":
            raise InputError("a patch that needs unified memory is built there, so leave out --binaries.")
        scratch = self._scratches.enter_context(scratch_for(subject.source, subject.build, self._say))
        workspace = Workspace(subject, scratch)
        patched = workspace.patched(request.diff)
        states = {"original": workspace.unpatched, "patched": patched}
        sources = tree_members(scratch, workspace.unpatched, self._left_out)
        home, has_fortran = ArchiveMembers(), any(map(FORTRAN_FILE.fullmatch, added_lines(request.diff)))
        if request.may_run or request.with_binaries:
            try:
                original = build_original(workspace)
                if request.may_run and request.rounding_seconds:
                    home |= rounded_runs(workspace, original, request.rounding_seconds)
            except OriginalFailsError as error:
                raise InputError(f"{error}\nIf it works only on the other machine, add --no-run.") from None
            has_fortran = "FC" in original.drivers
        choices = flags(request.model, self._device, ["fortran" if has_fortran else "c"], subject.memory)
        if request.with_binaries:
            name, compilers = self._builder(request.diff, choices, original)
            states = self._for_device(workspace, original, patched, compilers)
            driver = compilers.instead.get("CC", next(iter(original.drivers.values())))
            version = subprocess.check_output([driver, "--version"]).splitlines()[0]
            home |= {"compiler": name.encode(), "version": version, "flags": choices[name].encode()}
        trees = {side: tree_members(scratch, state, self._left_out) for side, state in states.items()}
        job = Job(
            program=_plain(scratch.source.name),
            command=list(map(_plain, subject.commands[0])),
            build=_plain(subject.build),
            exit_status=subject.exit_status,
            model=request.model,
            memory=subject.memory,
            patch_sha256=hashlib.sha256(request.diff).hexdigest(),
            device=self._device.name,
            built="here" if request.with_binaries else "there",
            tolerance=request.tolerance,
            ignored=[_plain(one.pattern) for one in subject.ignored],
            forecast=self._forecast(request, is_applied=workspace.unpatched != scratch.unbuilt),
        )
        heading, start = f"{job.title}: {shlex.join(job.command)}", scratch.start.relative_to(scratch.work)
        script = shell.program_script(subject, heading, start, int(time.time()))
        script += shell.compilers_script(request.model, self._chip, choices, subject.memory == "unified")
        script += (
            self._carry(workspace, trees, sources)
            if request.with_binaries
            else shell.binaries_script("", (), ())
        )
        for side, tree in trees.items():
            self._add(f"{folder}/{side}", tree)
        self._add(f"{folder}/home", home | {"job.json": job.model_dump_json(indent=1).encode()})
        self._add(
            folder, {"job.sh": os.fsencode(script), "input": _standard_input(), "patch.diff": request.diff}
        )
        self.jobs.append(job)
        return job

    def _forecast(self, request: Request, is_applied: bool) -> PackedForecast | None:
        if request.may_run and is_applied:
            self._say("The kit gets no forecast, which is made from a tree without the patch.")
        return request.forecast() if request.may_run and not is_applied else None

    def archive(self, repeats: int, budget_seconds: int) -> bytes:
        native = [*PRELOADED, NATIVE / "probe.c", *_TAPE]
        runner = ArchiveMembers({one.name: one for one in (*_RUNNER.glob("*.sh"), DETECT_SCRIPT)})
        runner |= {f"native/{one.name}": one for one in native}
        runner["settings.sh"] = shell.settings_script(self._device, len(self.jobs), repeats, budget_seconds)
        return pack(self._members | runner)


@contextmanager
def packing(device: Device, left_out: Collection[Path], say: Callable[[str], None]) -> Iterator[Kit]:
    """`left_out` are files and folders of portcast's own, which may lie in a program's tree."""
    with ExitStack() as scratches:
        yield Kit(device, left_out, scratches, say)
