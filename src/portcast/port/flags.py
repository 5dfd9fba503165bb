"""The flags with which each compiler builds a patch for a device. See docs/reference/compilers.md."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from portcast.devices.device import Device
from portcast.port.patch import MemoryMode, Model, Style

Compiler = Literal["gcc", "clang", "nvidia", "amd", "cray", "intel"]
COMPILERS: dict[Compiler, str] = {
    "gcc": "GCC",
    "clang": "Clang",
    "nvidia": "NVIDIA",
    "amd": "AMD",
    "cray": "Cray",
    "intel": "Intel",
}
C_COMPILERS = {"GCC": "gcc", "Clang": "clang", "NVIDIA": "nvc", "AMD": "amdclang", "Cray": "cc"}
RUN_WITH = ", and run with "
_INTEL = "-fiopenmp -fopenmp-targets=spir64"
# Unless it can optimise across files, Clang puts the temporaries that a callee sees on the device's heap.
_CLANG_OPTIMISES = "-O3 -foffload-lto"
GCC_PTX_LEVELS = (35, 53, 70, 75, 80)  # those of GCC 12; a GPU runs the code of any lower level


def title(compiler: Compiler) -> str:
    """For a sentence."""
    return COMPILERS[compiler] + ("'s compilers" if compiler not in ("gcc", "clang") else "")


def with_more(words: str, more: str) -> str:
    """After the flags, and before any advice that follows them."""
    first = re.split(r", (?=and run|after)", words)[0]
    return f"{first} {more}{words.removeprefix(first)}"


@dataclass(frozen=True)
class Architecture:
    name: str  # such as sm_90 or gfx942

    @property
    def is_nvidia(self) -> bool:
        return self.name.startswith("sm_")

    @property
    def gcc_target(self) -> str:
        return "nvptx-none" if self.is_nvidia else "amdgcn-amdhsa"


def architecture(device: Device) -> Architecture | None:
    """From the flags with which the suite is built for it."""
    found = re.search(r"\b(sm_\d+|gfx[0-9a-f]+)", device.build.flags) if device.build else None
    return Architecture(found[1]) if found else None


def _gcc(model: Model, chip: Architecture, has_fortran: bool) -> str:
    options = ["-lm", *(["-lgfortran"] if has_fortran else [])]
    if chip.is_nvidia:
        level = max((one for one in GCC_PTX_LEVELS if one <= int(chip.name[3:])), default=GCC_PTX_LEVELS[0])
        # That optimisation crashes GCC 12 on a function that returns a small struct.
        options += ["-latomic", f"-march=sm_{level}", "-fdisable-tree-nrv"]
    else:
        options.append(f"-march={chip.name}")
    # Ubuntu turns both protections on, and no GPU has them.
    options += ["-fno-stack-protector", "-fcf-protection=none"]
    switch = "-fopenmp" if model == "openmp" else "-fopenacc -fno-openmp"  # it offloads only one of the two
    return f"{switch} -foffload={chip.gcc_target} " + " ".join(f"-foffload-options={one}" for one in options)


def _unified(model: Model, chip: Architecture, has_fortran: bool) -> dict[str, str]:
    """AMD's cards fetch the host's pages only with XNACK, in the code and in the driver."""
    is_openmp, number = model == "openmp", chip.name.removeprefix("sm_")
    xnack = "" if chip.is_nvidia else f"{RUN_WITH}HSA_XNACK=1"
    llvm = (
        f"-fopenmp -fopenmp-force-usm --offload-arch={chip.name}{'' if chip.is_nvidia else ':xnack+'}{xnack}"
    )
    found = {"Clang": f"{_CLANG_OPTIMISES} {llvm}"} if is_openmp and not has_fortran else {}
    if chip.is_nvidia:
        found["NVIDIA"] = f"{'-mp' if is_openmp else '-acc'}=gpu -gpu=cc{number},mem:unified"
    elif is_openmp:
        found["AMD"] = llvm
    if not chip.is_nvidia and (is_openmp or has_fortran):
        found["Cray"] = (
            f"{'-fopenmp' if is_openmp else '-h acc'}, after `module load "
            f"craype-accel-amd-{number}`{xnack} and CRAY_ACC_USE_UNIFIED_MEM=1"
        )
    return found


def _concurrent(chip: Architecture, memory: MemoryMode) -> dict[str, str]:
    if chip.is_nvidia:
        data = "mem:unified" if memory == "unified" else "mem:separate -mp=gpu"
        return {"NVIDIA": f"-stdpar=gpu -gpu=cc{chip.name.removeprefix('sm_')},{data}"}
    openmp = f"-fopenmp --offload-arch={chip.name}"
    if memory == "unified":
        openmp = _unified("openmp", chip, has_fortran=True)["AMD"]
    return {"AMD": f"-fdo-concurrent-to-openmp=device {openmp}"}


def flags(
    model: Style, device: Device, languages: Collection[str], memory: MemoryMode = "explicit"
) -> dict[str, str]:
    """The compile and link flags of each compiler that has this model, for these languages and device."""
    chip = architecture(device)
    if chip is None:
        is_intel = device.kind == "gpu" and "intel" in device.title.lower()
        if not is_intel or model == "openacc" or memory == "unified":
            return {}
        return {"Intel": _INTEL + (" -fopenmp-target-do-concurrent" if model == "concurrent" else "")}
    if model == "concurrent":
        return _concurrent(chip, memory)
    is_openmp, has_fortran = model == "openmp", "fortran" in languages
    if memory == "unified":
        return _unified(model, chip, has_fortran)
    number = chip.name.removeprefix("sm_")
    found = {"GCC": _gcc(model, chip, has_fortran)}
    if is_openmp and not has_fortran:
        found["Clang"] = f"{_CLANG_OPTIMISES} -fopenmp --offload-arch={chip.name}"
    if chip.is_nvidia:
        found["NVIDIA"] = f"{'-mp' if is_openmp else '-acc'}=gpu -gpu=cc{number}"
    elif is_openmp:
        found["AMD"] = f"-fopenmp --offload-arch={chip.name}"
    if is_openmp or set(languages) == {"fortran"}:
        module = f"craype-accel-{'nvidia' if chip.is_nvidia else 'amd-'}{number}"
        found["Cray"] = f"{'-fopenmp' if is_openmp else '-h acc'}, after `module load {module}`"
    return found
