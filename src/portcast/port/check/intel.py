"""The step with Intel's Fortran compiler, whose host device has its own copy of what is mapped."""

import os
import shutil
from pathlib import Path

from portcast.port.check.other_fortran import not_built
from portcast.port.check.result import Step
from portcast.port.check.trial import THREADED, Patched, Trial
from portcast.port.check.workspace import Compilers

_TITLE = "ifx, in separate memory"


def _runtime(home: Path) -> Path | None:
    """Conda's ifx comes without it. LLVM's library has the same name, but not the wrapper beside it."""
    folders = [home, *map(Path, filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)))]
    names = ("libomptarget.so", "libomptarget.sycl.wrap.so", "libiomp5.so")
    return next((one for one in folders if all((one / name).exists() for name in names)), None)


def with_ifx(patched: Patched) -> Step:
    ifx = shutil.which("ifx") or "ifx"
    home = Path(ifx).resolve().parents[1] / "lib"
    if not (runtime := _runtime(home)):
        text = "It needs Intel's offloading runtime on LD_LIBRARY_PATH: pip install intel-openmp"
        return Step(name="intel", title=_TITLE, status="not checked", text=text, separate_memory=True)
    # By default ifx reorders sums, and puts temporary arrays on the stack.
    flags = "-fiopenmp -fopenmp-targets=x86_64 -fp-model=precise -heap-arrays -w"
    # Conda's linker does not see the system's libraries, on which the runtime depends.
    linked = f"-Wl,--allow-shlib-undefined,{runtime}/libiomp5.so,-L,{runtime}"
    trial = Trial(patched, Compilers(f"{flags} {linked}", {"FC": ifx}))
    variables = THREADED | {"OMP_TARGET_OFFLOAD": "mandatory", "LIBOMPTARGET_PLUGIN": "x86_64"}
    # The kernels' own library does not inherit a search path from the program.
    variables["LD_LIBRARY_PATH"] = f"{runtime}:{home}:{os.environ.get('LD_LIBRARY_PATH', '')}".rstrip(":")
    status, text = not_built(trial) or trial.judge(variables, is_reordered=True)
    return trial.step("intel", _TITLE, status, text, separate=True)
