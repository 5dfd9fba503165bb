"""Builds and runs a program, as it is or patched, in a scratch copy of its tree."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from portcast.errors import InputError
from portcast.port.patch import MemoryMode
from portcast.profiler.gcc.toolchain import Gcc
from portcast.running import processes
from portcast.running.building.interceptor import Compilers as Compilers
from portcast.running.building.interceptor import Interceptor
from portcast.running.runs import Pace, Run, run_program
from portcast.running.scratch import Scratch

NATIVE = Path(__file__).with_name("native")
# The user's choice of a device must not send the kernels somewhere else than the check says.
_DEVICE_CHOICES = ("OMP_TARGET_OFFLOAD", "OMP_DEFAULT_DEVICE", "ACC_DEVICE_TYPE", "ACC_DEVICE_NUM")


@dataclass(frozen=True)
class Subject:
    """How a program is built and run. The first command is the one that was profiled."""

    source: Path
    build: str
    commands: Sequence[Sequence[str]]
    exit_status: int = 0
    timeout_seconds: float | None = None
    size: float | None = None  # of the first command, if its profile has one
    ignored: Sequence[re.Pattern[str]] = ()  # lines and files of the output
    memory: MemoryMode = "explicit"  # what its patches assume


@dataclass(frozen=True)
class Build:
    state: Path
    drivers: dict[str, str]  # the GCC that it called as each of CC, CXX and FC, or that stands in
    failure: str  # the compiler's messages; empty if it built
    warnings: str = ""
    processor: str = ""  # the flag by which it names one, such as -march=native


def _errors(outcome: processes.Outcome) -> str:
    """A build's first error, which its last lines may not hold."""
    lines = outcome.output.with_suffix(".err").read_text(errors="replace").splitlines()
    first = next(
        (row for row, line in enumerate(lines) if re.search(r"(?i)(?<!-w)error( \S+)?:", line)), None
    )
    if first is None:
        return outcome.tail(8) or f"\n    status {outcome.status}"
    shown = lines[max(0, first - 4) : first + 4]
    return "".join(
        "\n    " + "".join(one if one.isprintable() else " " for one in line[:200]) for line in shown
    )


class Workspace:
    def __init__(self, subject: Subject, scratch: Scratch) -> None:
        self.subject, self.scratch, self.folder, self.say = subject, scratch, scratch.folder, scratch.say
        self._states, self._interceptor = 0, Interceptor(scratch, subject.build)
        self._originals: dict[str, Build] = {}
        self._programs: set[Path] | None = None  # that the first build made, which is the original's
        self.unpatched = scratch.unbuilt

    @property
    def device_plugin(self) -> Path:
        return self.scratch.library("libgomp-plugin-nvptx.so.1", list(NATIVE.glob("device/*")))

    def instrumenting(self, purpose: str, original: Build) -> str:
        """The flags that put native/instrument/ into a build. `purpose` is `races` or `rounding`."""
        plugin, driver = self.folder / "check.so", next(iter(original.drivers.values()))
        if not plugin.is_symlink():
            home = Path(
                subprocess.check_output([driver, "-print-file-name=plugin"], text=True).strip()
            ).parent
            plugin.symlink_to(
                Gcc(str(home.resolve()), driver).plugin(NATIVE / "instrument/plugin.cc", self.say)
            )
        library = self.scratch.library(f"{purpose}.so", list(NATIVE.glob(f"{purpose}/*")))
        linked = f"-Wl,--push-state,--no-as-needed,{library},--pop-state,-rpath,{self.folder}"
        return f"-fplugin={plugin} -fplugin-arg-check-{purpose} -fno-lto -w {linked}"

    def _environment(self, variables: Mapping[str, str]) -> dict[str, str]:
        environment = {name: value for name, value in os.environ.items() if name not in _DEVICE_CHOICES}
        preload = " ".join(one.get("LD_PRELOAD", "") for one in (variables, environment)).strip()
        return environment | dict(variables) | {"LD_PRELOAD": preload}

    def _keep(self) -> Path:
        self._states += 1
        return self.scratch.keep(f"state{self._states}")

    def _applied(self, diff: bytes, options: str) -> processes.Outcome:
        (self.folder / "patch.diff").write_bytes(diff)
        self.scratch.restore(self.unpatched)
        files = f"-d {self.scratch.work} -i {self.folder}/patch.diff"
        line = f"patch {options} --force --fuzz=0 --no-backup-if-mismatch --reject-file=- {files}"
        return self.scratch.build(line, os.environ)

    def patched(self, diff: bytes) -> Path:
        """The state of the tree with this patch. If the tree has it already, the original lacks it."""
        first = None
        for options in ("-p1", "-p0", "-p1 --binary"):
            if not (outcome := self._applied(diff, options)).status:
                return self._keep()
            first = first or outcome.tail(6)
            if not self._originals and not self._applied(diff, f"{options} --reverse").status:
                self.say("The patch is applied already, so the original is the tree without it.")
                self.unpatched = self._keep()
                return self.scratch.unbuilt
        raise InputError(f"the patch does not apply to {self.scratch.source}.{first}")

    def original(self, compilers: Compilers) -> Build:
        if repr(compilers) not in self._originals:
            self._originals[repr(compilers)] = self.build(compilers, self.unpatched)
        return self._originals[repr(compilers)]

    def build(self, compilers: Compilers, tree: Path) -> Build:
        self.scratch.restore(tree)
        if compilers.preparation:
            outcome = self.scratch.build(compilers.preparation, self._environment({}))
            if outcome.status:
                return Build(self._keep(), {}, _errors(outcome))
        built = self._interceptor.build("check", compilers=compilers, environment=self._environment({}))
        outcome = built.outcome
        warnings = outcome.output.with_suffix(".err").read_text(errors="replace")
        # A makefile may hide its compiler's status, as `cc ...; echo` does.
        named = (self.scratch.start / word for command in self.subject.commands for word in command)
        programs = {one for one in named if shutil.which(one)}
        self._programs = programs if self._programs is None else self._programs
        has_failed = outcome.status or self._programs - programs
        return Build(
            self._keep(), built.drivers, _errors(outcome) if has_failed else "", warnings, built.processor
        )

    def forget_patches(self) -> None:
        """Free the disk of all that was built from one."""
        needed = {self.unpatched, *(one.state for one in self._originals.values())}
        for state in set(self.folder.glob("state*")) - needed:
            shutil.rmtree(state, ignore_errors=True)

    def run(
        self,
        build: Build,
        command: Sequence[str],
        variables: Mapping[str, str],
        timeout_seconds: float | None,
        pace: Pace = "replay",
        *,
        is_timed: bool = False,
        stack_factor: int = 1,
    ) -> Run:
        """Each of the subject's commands has its own tapes."""
        known = list(map(shlex.join, self.subject.commands))
        number = known.index(shlex.join(command)) if shlex.join(command) in known else len(known)
        return run_program(
            self.scratch,
            build.state,
            command,
            self._environment(variables),
            timeout_seconds,
            self.folder / f"tapes{number}",
            pace,
            is_timed=is_timed,
            stack_factor=stack_factor,
        )
