"""The steps that need no GPU: without offloading, and in separate memory with GCC and with Clang."""

import os
import re
import subprocess
from functools import partial
from pathlib import Path

from portcast.port.check.original import OriginalRun
from portcast.port.check.own_device import OwnDevice
from portcast.port.check.result import Status, Step
from portcast.port.check.trial import THREADED, THREADS, Patched, Trial, counted
from portcast.port.check.workspace import Compilers
from portcast.running.runs import ONE_THREAD, Run

OLDEST_CLANG = 19
INSTALL_CLANG = "sudo apt-get install clang-19 clang-tools-19 libomp-19-dev"
IDLE_PATIENCE_FACTOR, IDLE_PATIENCE_SECONDS = 3, 5


def on_host(patched: Patched) -> Step:
    """With the program's own compilers and flags. If those turn OpenMP on, no kernel leaves the host."""
    trial = Trial(patched, Compilers("-foffload=disable" + patched.in_order, keeps_own=True), "none")
    status, text = trial.not_built() or trial.judge(ONE_THREAD)
    return trial.step("host", "Without offloading", status, text)


def _lost_copy(trial: Trial, case: OriginalRun, run: Run) -> str:
    """On one thread it does the same arithmetic in the host's memory, so no digit may differ."""
    if run.output == case.reference.first.output:
        return ""
    again = partial(trial.workspace.run, trial.build, case.command, ONE_THREAD, case.patience_seconds)
    if (shared := again()).outcome.status != case.reference.first.outcome.status:
        return ""
    if difference := case.exactly(shared, again).difference(run):
        cause = "A copy is missing or wrong, since the results differ from those in the host's memory."
        return f"{cause} {case.where} {difference}"
    return ""


def _depends_on_kernels(trial: Trial, device: OwnDevice) -> bool:
    """Whether the comparison could have failed at all: it must, on a device that skips every kernel."""
    idle = ONE_THREAD | device.variables | {"PORTCAST_DEVICE_IDLE": "1"}
    for case, reference, run in trial.judged:
        patience = IDLE_PATIENCE_SECONDS + IDLE_PATIENCE_FACTOR * run.outcome.wall_seconds
        found = reference.as_known(trial.workspace.run(trial.build, case.command, idle, patience))
        if found.difference or found.doubts or found.chaotic:
            return True
    return False


def with_gcc(patched: Patched) -> Step:
    """In separate memory, or in the host's if this GCC's runtime does not take the check's device."""
    # Peeling would make the order of a sum depend on where its array lies.
    flags = f"-f{patched.model} -foffload=disable -g1 --param=vect-max-peeling-for-alignment=0"
    trial = Trial(patched, Compilers(flags + patched.in_order))
    device = OwnDevice(trial)

    def step(status: Status, text: str, separate: bool = not patched.is_unified) -> Step:
        title = f"GCC, in {'separate' if separate else 'shared'} memory"
        return trial.step("gcc", title, status, text, separate)

    if refusal := trial.not_built():
        return step(*refusal)
    # GCC mends such a clause by itself, so no run of its code would show the fault.
    if mended := re.search(r"incompatible data clause with reduction on \W(\w+)", trial.build.warnings):
        return step("failed", f"The reduction into `{mended[1]}` is not copied both ways. Give it `copy`.")
    status, text = trial.judge(
        ONE_THREAD | device.variables,
        first_test=lambda case, run: device.fault() or _lost_copy(trial, case, run),
    )
    if ["offered"] not in (events := device.events()) and not patched.is_unified:
        why = "no kernel was reached, or this GCC's runtime has no offloading (Debian's, for one, has)"
        return step(status, f"The copies were not checked: {why}. {text}", separate=False)
    if status != "passed":
        return step(status, text)
    launches = sum(int(event[1]) for event in events if event[0] == "finished")
    if not _depends_on_kernels(trial, device):
        remedy = "Use an input on which the program prints or writes a result that is the same on every run."
        if not launches:
            return step("inconclusive", "No kernel ran. Use an input that reaches the ported loops.")
        return step(
            "inconclusive", f"The output is the same when no kernel runs, so it shows nothing. {remedy}"
        )
    calls = " and library calls, these with the CPU's library" if trial.linking.support else ""
    text = f"It ran {counted(launches, 'kernel')}{calls}. {text}"
    if patched.model == "openmp":  # GCC's host version of an OpenACC loop has no threads
        status, threaded = trial.judge(
            THREADED | device.variables, is_reordered=True, first_test=lambda *_: device.fault()
        )
        if status != "passed":
            return step(
                status, f"It passes on one thread, and not on {THREADS}, so look for a race. {threaded}"
            )
        text += f" On {THREADS} threads, {threaded}"
    return step(status, text)


def clang_runtime(home: Path) -> Path | None:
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
                tools = [clang_runtime(home), (home / "bin/clang-linker-wrapper").exists()]
                if max(versions, default=0) >= OLDEST_CLANG and all(tools):
                    found[max(versions)] = home / "bin/clang"
    return found[max(found)] if found else None


def with_clang(patched: Patched) -> Step:
    """Clang's host device has its own copy of what is mapped, and runs teams side by side."""
    title, clang = f"Clang, in {'shared' if patched.is_unified else 'separate'} memory", find_clang()
    if clang is None:
        text = f"It needs Clang {OLDEST_CLANG} or later, with its runtime: {INSTALL_CLANG}"
        return Step(name="clang", title=title, status="not checked", text=text, separate_memory=True)
    target = subprocess.check_output([clang, "-dumpmachine"], text=True).strip()
    runtime = clang_runtime(clang.parents[1])
    flags = f"-fopenmp -fopenmp-targets={target} -Wno-everything -Qunused-arguments -Wl,-rpath,{runtime}"
    flags += " -fopenmp-force-usm" if patched.is_unified else ""
    trial = Trial(patched, Compilers(flags, {"CC": str(clang), "CXX": f"{clang}++"}))
    variables = THREADED | {"OMP_TARGET_OFFLOAD": "mandatory"}
    status, text = trial.not_built() or trial.judge(variables, is_reordered=True)
    return trial.step("clang", title, status, text, separate=not patched.is_unified)
