"""The steps that need no GPU: without offloading, and in separate memory with GCC and with Clang."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from portcast.port.check.original import ONE_THREAD, Case
from portcast.port.check.races import place_in_tree
from portcast.port.check.result import Status, Step
from portcast.port.check.trial import THREADED, THREADS, Patched, Trial, counted
from portcast.port.check.workspace import Compilers
from portcast.running.runs import Run

OLDEST_CLANG = 19
INSTALL_CLANG = "sudo apt-get install clang-19 clang-tools-19 libomp-19-dev"
IDLE_PATIENCE_FACTOR, IDLE_PATIENCE_SECONDS = 3, 5


def on_host(patched: Patched) -> Step:
    """With the program's own flags. If those turn OpenMP on, the kernels still stay on the host."""
    trial = Trial(patched, Compilers("-foffload=disable"))
    status, text = trial.not_built() or trial.judge(ONE_THREAD)
    return Step(name="host", title="Without offloading", status=status, text=text)


class _OnOwnDevice:
    """A trial on the device of native/device/."""

    def __init__(self, patched: Patched) -> None:
        # Peeling would make the order of a sum depend on where its array lies.
        flags = f"-f{patched.model} -foffload=disable -g1 --param=vect-max-peeling-for-alignment=0"
        self.trial, self._log = Trial(patched, Compilers(flags)), patched.workspace.folder / "device.log"
        self.variables = {
            "LD_PRELOAD": str(patched.workspace.device_plugin),
            "PORTCAST_DEVICE_LOG": str(self._log),
        }
        self.suspects: tuple[tuple[str, int], ...] = ()
        self._log.write_bytes(b"")

    def events(self) -> list[list[str]]:
        return [line.split(" ") for line in self._log.read_text(errors="replace").splitlines()]

    def _crashed(self, address: str, program: str) -> str:
        built = self.trial.workspace.scratch.in_state(self.trial.build.state, Path(program))
        line = ["addr2line", "-e", str(built), address]
        said = (
            subprocess.run(line, capture_output=True, text=True, check=False).stdout
            if shutil.which(line[0])
            else ""
        )
        if place := re.match(r"(.+):([1-9]\d*)", said):
            self.suspects = ((file := place_in_tree(self.trial.patched, place[1]), int(place[2])),)
            return f"The kernel at {file}:{place[2]} of the patched source"
        return "A kernel"

    def fault(self, case: Case, run: Run) -> str:
        """What the device itself saw go wrong."""
        for kind, *details in self.events():
            if kind == "crashed":
                place = self._crashed(details[0], " ".join(details[1:]))
                return f"{place} crashed, as one does that uses a host address or leaves an array section."
            if kind == "overrun":
                return "A kernel wrote outside the array sections that are mapped."
            if kind == "stray":
                return "A copy named an address that is not on the device."
        return ""

    def fault_or_lost_copy(self, case: Case, run: Run) -> str:
        """On one thread it does the same arithmetic in the host's memory, so no digit may differ."""
        if fault := self.fault(case, run):
            return fault
        shared = case.instead(self.trial.workspace, self.trial.build, ONE_THREAD, is_exact=True)
        if shared and (difference := shared.compare(run, may_round=False).difference):
            cause = "A copy is missing or wrong, since the results differ from those in the host's memory."
            return f"{cause} {case.where} {difference}"
        return ""

    def depends_on_kernels(self) -> bool:
        """Whether the comparison could have failed at all: it must, on a device that skips every kernel."""
        idle = ONE_THREAD | self.variables | {"PORTCAST_DEVICE_IDLE": "1"}
        for case, reference, run in self.trial.judged:
            patience = IDLE_PATIENCE_SECONDS + IDLE_PATIENCE_FACTOR * run.outcome.wall_seconds
            found = reference.as_known(
                self.trial.workspace.run(self.trial.build, case.command, idle, patience)
            )
            if found.difference or found.doubts or found.chaotic:
                return True
        return False


def with_gcc(patched: Patched) -> Step:
    """In separate memory, or in the host's if this GCC's runtime does not take the check's device."""
    device = _OnOwnDevice(patched)
    trial = device.trial

    def step(status: Status, text: str, separate: bool = True) -> Step:
        title = f"GCC, in {'separate' if separate else 'shared'} memory"
        return Step(
            name="gcc",
            title=title,
            status=status,
            text=text,
            separate_memory=separate,
            suspects=device.suspects,
        )

    if refusal := trial.not_built():
        return step(*refusal)
    # GCC mends such a clause by itself, so no run of its code would show the fault.
    if mended := re.search(r"incompatible data clause with reduction on \W(\w+)", trial.build.warnings):
        return step("failed", f"The reduction into `{mended[1]}` is not copied both ways. Give it `copy`.")
    status, text = trial.judge(ONE_THREAD | device.variables, first_test=device.fault_or_lost_copy)
    if ["offered"] not in (events := device.events()):
        why = "no kernel was reached, or this GCC's runtime has no offloading (Debian's, for one, has)"
        return step(status, f"The copies were not checked: {why}. {text}", separate=False)
    if status != "passed":
        return step(status, text)
    launches = sum(int(event[1]) for event in events if event[0] == "finished")
    if not device.depends_on_kernels():
        remedy = "Use an input on which the program prints or writes a result that is the same on every run."
        if not launches:
            return step("inconclusive", "No kernel ran. Use an input that reaches the ported loops.")
        return step(
            "inconclusive", f"The output is the same when no kernel runs, so it shows nothing. {remedy}"
        )
    text = f"It ran {counted(launches, 'kernel')}. {text}"
    if patched.model == "openmp":  # GCC's host version of an OpenACC loop has no threads
        status, threaded = trial.judge(
            THREADED | device.variables, is_reordered=True, first_test=device.fault
        )
        if status != "passed":
            return step(
                status, f"It passes on one thread, and not on {THREADS}, so look for a race. {threaded}"
            )
        text += f" On {THREADS} threads, {threaded}"
    return step(status, text)


def _clang_runtime(home: Path) -> Path | None:
    libraries = [*home.glob("lib*/libomptarget.so"), *home.glob("lib/*-linux-gnu/libomptarget.so")]
    return libraries[0].parent if libraries else None


def find_clang() -> Path | None:
    """The newest Clang on PATH that is recent enough and has the offloading runtime."""
    found = {}
    for folder in filter(lambda folder: os.access(folder, os.R_OK), os.get_exec_path()):
        for path in Path(folder).glob("clang*"):
            if re.fullmatch(r"clang(-\d+)?", path.name):
                home = path.resolve().parents[1]
                versions = [int(one.name) for one in home.glob("lib/clang/*") if one.name.isdigit()]
                tools = [_clang_runtime(home), (home / "bin/clang-linker-wrapper").exists()]
                if max(versions, default=0) >= OLDEST_CLANG and all(tools):
                    found[max(versions)] = home / "bin/clang"
    return found[max(found)] if found else None


def with_clang(patched: Patched) -> Step:
    """Clang's host device has its own copy of what is mapped, and runs teams side by side."""

    def step(status: Status, text: str) -> Step:
        return Step(
            name="clang", title="Clang, in separate memory", status=status, text=text, separate_memory=True
        )

    clang = find_clang()
    if clang is None:
        return step(
            "not checked", f"It needs Clang {OLDEST_CLANG} or later, with its runtime: {INSTALL_CLANG}"
        )
    target = subprocess.check_output([clang, "-dumpmachine"], text=True).strip()
    runtime = _clang_runtime(clang.parents[1])
    flags = f"-fopenmp -fopenmp-targets={target} -Wno-everything -Qunused-arguments -Wl,-rpath,{runtime}"
    trial = Trial(patched, Compilers(flags, {"CC": str(clang), "CXX": f"{clang}++"}))
    return step(
        *trial.not_built() or trial.judge(THREADED | {"OMP_TARGET_OFFLOAD": "mandatory"}, is_reordered=True)
    )
