"""The step with LLVM's Fortran compiler, whose host device has its own copy of what is mapped."""

import os
import re
import subprocess
from pathlib import Path

from portcast.port.check.hosted import clang_runtime
from portcast.port.check.other_fortran import not_built
from portcast.port.check.result import Step
from portcast.port.check.trial import Patched, Trial
from portcast.port.check.workspace import NATIVE, Compilers
from portcast.running.runs import ONE_THREAD

OLDEST_FLANG = 22
_TITLE = "Flang, in separate memory"
_TOOLS = ("clang", "clang-linker-wrapper", "llvm-offload-binary")


def find_flang() -> Path | None:
    """The newest on PATH that is recent enough."""
    found: dict[int, Path] = {}
    for folder in filter(lambda folder: os.access(folder, os.R_OK), os.get_exec_path()):
        for path in (one for one in Path(folder).glob("flang*") if re.fullmatch(r"flang(-\d+)?", one.name)):
            home = path.resolve().parents[1]
            versions = [int(one.name) for one in home.glob("lib/clang/*") if one.name.isdigit()]
            if max(versions, default=0) >= OLDEST_FLANG and (home / "bin/flang").exists():
                found.setdefault(max(versions), home / "bin/flang")
    return found[max(found)] if found else None


def with_flang(patched: Patched) -> Step:
    flang = find_flang()
    assert flang
    runtime = clang_runtime(flang.parents[1])
    if not runtime or not all(flang.with_name(one).exists() for one in _TOOLS):
        text = f"It needs LLVM's offloading runtime beside {flang}, and {', '.join(_TOOLS)}."
        return Step(name="flang", title=_TITLE, status="not checked", text=text, separate_memory=True)
    target, workspace = subprocess.check_output([flang, "-dumpmachine"], text=True).strip(), patched.workspace
    routines = workspace.scratch.library("flang_device.so", [NATIVE / "flang_device.c"])
    # With -O2, Flang 22 gives the lanes of a `simd` loop on this device one copy of a private variable.
    flags = f"-O1 -fopenmp -fopenmp-version=52 -fopenmp-targets={target} -w -Qunused-arguments"
    linked = f"-Xoffload-linker {routines} -Wl,-rpath,{runtime},-rpath,{workspace.folder}"
    trial = Trial(patched, Compilers(f"{flags} {linked}", {"FC": str(flang)}))
    variables = ONE_THREAD | {"OMP_TARGET_OFFLOAD": "mandatory"}
    status, text = not_built(trial) or trial.judge(variables, is_reordered=True)
    return trial.step("flang", _TITLE, status, text, separate=True)
