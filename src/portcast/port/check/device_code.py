"""Reads the PTX that GCC or Clang has made for an NVIDIA card. It needs no GPU."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from portcast.forecast.registers import MOST_REGISTERS
from portcast.port.check.result import DeviceCode

# With these, a build keeps its PTX, and says in it which lines each kernel comes from.
FLAGS_TO_READ = {"GCC": "-g1", "Clang": "-gline-directives-only -Wl,--save-temps"}
_LARGEST_PROGRAM_BYTES, _PATIENCE_SECONDS = 1 << 30, 300
_NAME = r"[\w$]+"
_DEFINITION = re.compile(
    rf"^(?:\.\w+ )*\.(?P<kind>entry|func)\s+(?:\([^)]*\)\s*)?(?P<name>{_NAME})[^;{{]*\{{", re.MULTILINE
)
_ALLOCATORS = re.compile(r"(__nvptx_)?(m|c|re)alloc|_Zn[wa]m|_gfortran_internal_pack|__kmpc_alloc_shared")
# The size of a lane's stack, and what a `simd` loop's private variables take of it.
_LANE_STACK = re.compile(r"%simtstack_ar \+ (\d+);\s*sub\.u64 %r\d+,\s*%r\d+,\s*(\d+);")
_THREAD_STACK, _RUNTIME_FRAMES = 1024, 96  # the driver's default in bytes, and what libgomp takes of it
_SPMD = 2  # a bit of the third byte of LLVM's ConfigurationEnvironmentTy


def _programs(tree: Path) -> Iterator[list[str]]:
    """The modules of each. GCC's are strings in the program, and Clang's linker leaves one in a file."""
    for path in (Path(folder, name) for folder, _, names in os.walk(tree) for name in sorted(names)):
        if path.is_symlink() or not path.is_file() or path.stat().st_size > _LARGEST_PROGRAM_BYTES:
            continue
        if re.search(r"\.nvptx64.*\.s$", path.name):
            yield [path.read_text("latin-1")]
        elif os.access(path, os.X_OK):
            yield [
                one.decode("latin-1") for one in re.findall(rb"// BEGIN PREAMBLE[^\0]*", path.read_bytes())
            ]


class _Counts(NamedTuple):
    registers: Mapping[str, int] = {}  # of each kernel
    frames: Mapping[str, int] = {}  # each function's bytes of stack
    spills: Mapping[str, int] = {}  # and those that it spills


def _assembled(modules: Sequence[str], chip: str, folder: Path) -> _Counts:
    """Empty if CUDA's tools cannot tell.

    Only the linker knows the registers, since a kernel needs as many as anything that it may call.
    """
    if not (shutil.which("ptxas") and shutil.which("nvlink")):
        return _Counts()
    folder.mkdir(exist_ok=True)
    names, said = [f"module{number}" for number in range(len(modules))], ""
    for name, text in zip(names, modules, strict=True):
        (folder / f"{name}.ptx").write_text(text, "latin-1")
    lines = [["ptxas", "-c", f"{one}.ptx", "-o", f"{one}.cubin"] for one in names]
    for line in (*lines, ["nvlink", *(f"{one}.cubin" for one in names), "-o", "all.cubin"]):
        try:
            said += subprocess.check_output(
                [*line, "-v", f"-arch={chip}"],
                cwd=folder,
                stderr=subprocess.STDOUT,
                timeout=_PATIENCE_SECONDS,
            ).decode("latin-1")
        except subprocess.SubprocessError:
            return _Counts()
    registers = re.findall(rf"properties for '({_NAME})':\s+nvlink info\s*: used (\d+) registers", said)
    stacks = re.findall(
        rf"properties for ({_NAME})\s+(\d+) bytes stack frame, (\d+) bytes spill stores", said
    )
    return _Counts(
        {name: int(count) for name, count in registers},
        {name: int(size) for name, size, _ in stacks},
        {name: int(size) for name, _, size in stacks},
    )


def _overflows(own: Mapping[str, str], reached: Sequence[str], frames: Mapping[str, int]) -> bool:
    """GCC's OpenMP calls a kernel's code through pointers, so the driver cannot size its stack."""
    if not any(one.endswith("$impl") for one in own):
        return False
    callee = max((frames.get(one, 0) for one in reached if one not in own), default=0)
    lanes = (one for body in own.values() for one in _LANE_STACK.findall(body))
    return sum(frames.get(one, 0) for one in own) + callee + _RUNTIME_FRAMES > _THREAD_STACK or any(
        int(taken) >= int(size) for size, taken in lanes
    )


def _reached(entry: str, bodies: dict[str, str]) -> list[str]:
    """The kernel and all that it names, by way of the functions of its own module."""
    found = {entry: None}
    waiting = [entry]
    while waiting:
        code = re.sub(
            r'//.*|"[^"\n]*"|^\s*\.(extern|visible|weak|func)\b.*', "", bodies[waiting.pop()], flags=re.M
        )
        new = [one for one in dict.fromkeys(re.findall(_NAME, code)) if one not in found]
        found |= dict.fromkeys(new)
        waiting += [one for one in new if one in bodies]
    return list(found)


def _kernels(module: str, counts: _Counts) -> Iterator[DeviceCode]:
    files = dict(re.findall(r'\.file\s+(\d+)\s+(?:"[^"]*"\s+)?"([^"]*)"', module))
    found = list(_DEFINITION.finditer(module))
    ends = [*(one.start() for one in found[1:]), len(module)]
    # Variables and declarations may follow a function's last brace.
    bodies = {
        one["name"]: module[one.end() : module.rfind("\n}", one.end(), end)]
        for one, end in zip(found, ends, strict=False)
    }
    for name in (one["name"] for one in found if one["kind"] == "entry"):
        reached, count = _reached(name, bodies), counts.registers.get(name)
        own = {one: bodies[one] for one in reached if one in bodies and (one == name or "$_omp_fn$" in one)}
        lines = {pair for body in own.values() for pair in re.findall(r"\.loc\s+(\d+)\s+([1-9]\d*)", body)}
        mode = re.search(rf"{re.escape(name)}_kernel_environment\[\d+\] = \{{(\d+)", module)
        # Below the limit, what a callee stores is only the registers that it saves for its caller.
        spilling = reached if count == MOST_REGISTERS else [name]
        yield DeviceCode(
            name=name,
            registers=count,
            spilled_bytes=None if count is None else sum(counts.spills.get(one, 0) for one in spilling),
            allocates=any(map(_ALLOCATORS.fullmatch, reached)),
            is_generic=mode is not None and not int(mode[1]) >> 16 & _SPMD,
            overflows=_overflows(own, reached, counts.frames),
            lines=tuple(sorted((files.get(file, ""), int(line)) for file, line in lines)),
        )


def read_kernels(tree: Path, chip: str, folder: Path) -> list[DeviceCode]:
    """Of every program in a tree that was built with `FLAGS_TO_READ`. It may write in `folder`."""
    found: list[DeviceCode] = []
    for modules in _programs(tree):
        if with_kernels := [one for one in modules if ".entry" in one]:
            counts = _assembled(modules, chip, folder)
            found += [one for module in with_kernels for one in _kernels(module, counts)]
    return found
