"""The files that a patch with library calls adds, and how they are built."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from portcast.devices.device import Device
from portcast.port.diffs import added_lines
from portcast.port.flags import C_COMPILERS, RUN_WITH, architecture, with_more
from portcast.port.libraries import transform_code
from portcast.port.libraries.algebra_code import Wrapper
from portcast.port.libraries.interfaces import Algebra, Transform
from portcast.port.libraries.sites import LibraryKernel
from portcast.port.patch import MemoryMode, Model

ToolkitName = Literal["cuda", "hip"]
FOLDER = "portcast_gpu"
SOURCE, HEADER, OBJECT = (f"{FOLDER}/calls.{one}" for one in "cho")
MACRO, MARK = "PORTCAST_GPU", "PORTCAST_ON_GPU"
NOT_LINKED = f"This program offloads its arrays. Build it as {SOURCE} says."
HOMES: dict[ToolkitName, str] = {"cuda": "CUDA_HOME", "hip": "ROCM_PATH"}

_NATIVE = Path(__file__).with_name("native")
_LIBRARIES = {
    "cublas_v2.h": "cublas",
    "cusolverDn.h": "cusolver",
    "cufft.h": "cufft",
    "cuda_runtime_api.h": "cudart",
}
# AMD's hipBLAS, hipSOLVER and hipFFT front its roc* libraries with CUDA's interface.
_IN_HIP = {
    "cuda_runtime_api.h": "hip/hip_runtime_api.h",
    "cublas_v2.h": "hipblas/hipblas.h",
    "cusolverDn.h": "hipsolver/hipsolver.h",
    "cufft.h": "hipfft/hipfft.h",
    "cusolverDnHandle_t": "hipsolverHandle_t",
    "CUFFT_INVERSE": "HIPFFT_BACKWARD",
    "cudart": "amdhip64",
}
_PROBES = {"openmp": "omp target map(to : is_shared)", "openacc": "acc serial copyin(is_shared)"}


def in_toolkit(text: str, toolkit: ToolkitName) -> str:
    """Code or flags that have CUDA's names."""
    if toolkit == "cuda":
        return text
    for old, new in _IN_HIP.items():
        text = text.replace(old, new)
    text = re.sub(r"\bcu(?:da(?=[A-Z])|(?=blas|solver|fft))", "hip", text)
    return re.sub(r"\bCU(?=BLAS|SOLVER|FFT)", "HIP", text)


def toolkit_of(device: Device) -> ToolkitName | None:
    chip = architecture(device)
    return None if chip is None else "cuda" if chip.is_nvidia else "hip"


@dataclass(frozen=True)
class Support:
    """What the build of such a patch needs."""

    toolkit: ToolkitName
    symbols: tuple[str, ...]
    libraries: tuple[str, ...]
    headers: tuple[str, ...]

    @staticmethod
    def of_source(text: str) -> "Support":
        toolkit: ToolkitName = "hip" if "<hip/" in text else "cuda"
        known = {
            in_toolkit(header, toolkit): in_toolkit(name, toolkit) for header, name in _LIBRARIES.items()
        }
        found = {header: name for header, name in known.items() if f"<{header}>" in text}
        return Support(
            toolkit, tuple(re.findall(r"__wrap_(\w+)\(", text)), tuple(found.values()), tuple(found)
        )

    @staticmethod
    def of_diff(diff: bytes) -> "Support | None":
        lines = added_lines(diff).get(SOURCE)
        return Support.of_source(b"\n".join(lines).decode("latin-1")) if lines else None

    @property
    def wrapping(self) -> str:
        return "-Wl," + ",".join(f"--wrap={one}" for one in self.symbols)

    @property
    def compiling(self) -> str:
        """For a C compiler, after the flags that offload."""
        return f"-D{MACRO} -I${HOMES[self.toolkit]}/include -c {SOURCE} -o {OBJECT}"

    def command(self, compiler: str, offloading: str) -> str:
        return with_more(f"{C_COMPILERS[compiler]} {offloading}", self.compiling).partition(RUN_WITH)[0]

    @property
    def flags(self) -> str:
        """For the program's own build. They go before its libraries."""
        folder = f"${HOMES[self.toolkit]}/{'lib64' if self.toolkit == 'cuda' else 'lib'}"
        linked = " ".join(f"-l{one}" for one in self.libraries)
        return f"-D{MACRO} -Wl,$PWD/{OBJECT} {self.wrapping} -L{folder} {linked}"


def source_for(
    calls: Collection[Algebra | Transform], model: Model, memory: MemoryMode, toolkit: ToolkitName
) -> str:
    libraries = {one.routine.entry.library if isinstance(one, Algebra) else "FFTW" for one in calls}
    parts = [
        model,
        "operands",
        *(["blas"] if libraries - {"FFTW"} else []),
        *(["lapack"] if "LAPACK" in libraries else []),
    ]
    is_amd = str(toolkit == "hip").lower()
    headers = ("stdbool.h", "stdint.h", "stdio.h", "stdlib.h", "string.h", "cuda_runtime_api.h")
    start = [
        f"#ifdef {MACRO}",
        *(
            ["#ifndef __HIP_PLATFORM_AMD__", "#define __HIP_PLATFORM_AMD__", "#endif"]
            if toolkit == "hip"
            else []
        ),
        *(f"#include <{one}>" for one in headers),
        "",
        f"#define IS_UNIFIED {str(memory == 'unified').lower()}",
        f"#define NEEDS_DEVICE_NUMBER {is_amd} // AMD's runtimes share no context",
        f"#define OVERWRITES_ANY_INPUT {is_amd} // as rocFFT may",
        "",
    ]
    pieces = [
        (_NATIVE / f"{one}.c").read_text()
        for one in (*parts, *(["transforms"] if "FFTW" in libraries else []))
    ]
    pieces += [
        Wrapper(one).text if isinstance(one, Algebra) else transform_code.wrapper(one)
        for one in sorted(calls, key=lambda one: one.symbol)
    ]
    code = in_toolkit("\n".join([*start, *pieces, "#endif\n"]), toolkit)
    support = Support.of_source(code)
    comment = [
        "The GPU's calls of BLAS, LAPACK and FFTW. The linker sends the program's own calls to the functions",
        "`__wrap_...` below. Those that the program has marked run on the GPU, and the others as before.",
        "",
        "A build for the host needs nothing of this. For the GPU, compile it with the flags that offload and",
        f"    {support.compiling}",
        "Then add these to the program's flags, before its own libraries:",
        f"    {support.flags}",
    ]
    return "".join(f"// {one}".rstrip() + "\n" for one in comment) + code


def header_for(model: Model) -> str:
    text = (_NATIVE / "calls.h").read_text().replace("MESSAGE", NOT_LINKED)
    return text.replace("MODEL_MACRO", f"_{model.upper()}").replace("PROBE", _PROBES[model])


def support_files(
    kernels: Collection[LibraryKernel], model: Model, memory: MemoryMode, toolkit: ToolkitName
) -> dict[str, str]:
    found = {HEADER: header_for(model)} if any(not one.listing.function.is_fortran for one in kernels) else {}
    if calls := {call for one in kernels for call in one.wrapped}:
        found[SOURCE] = source_for(calls, model, memory, toolkit)
    return found
