"""Count the instructions of divisions, maths calls and wide integer operations in compiled GPU code.

    python tools/count_instructions.py > resources/routines/instructions.yaml

It needs nvcc, nvdisasm, and Debian's clang-19 and hipcc, but no GPU.
Name `nvidia` or `amd` to count for one of them.
"""

import re
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

HEADER = """\
# The instructions of one operation for ordinary arguments, as tools/count_instructions.py counts them:
# [all, those of the fp64 unit, those of the special-function unit]. `fast` is fp32 with fast maths.
"""
ONE_ARGUMENT = (
    "sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh erf erfc"
)
TWO_ARGUMENTS = "pow atan2 hypot fmod"
NO_WAY = (1000, 0, 0, 0, 0)
CLANG = "clang++-19"  # Debian's hipcc calls one that is older than any ROCm in use
AMD_FLAGS = (
    "-x hip -O3 -w --offload-arch=gfx90a --cuda-device-only -S --rocm-path=/usr "
    "--rocm-device-lib-path=$(echo /usr/lib/*/amdgcn/bitcode)"
)


def operations() -> dict[str, tuple[str, str]]:
    """The type and the expression of each, under its name in a profile's `kinds`."""
    found = {}
    for precision, real, suffix in (("fp32", "float", "f"), ("fp64", "double", "")):
        found[f"{precision}_div"] = real, "a / b"
        for names, arguments in ((ONE_ARGUMENT, "a"), (TWO_ARGUMENTS, "a, b")):
            for name in names.split():
                found[f"{precision}_special/{name}"] = real, f"{name}{suffix}({arguments})"
        found[f"{precision}_special/cexpi"] = (
            real,
            f"sin{suffix}(a) * cos{suffix}(a)",
        )  # GCC's name for the pair
    for bits, whole in ((32, "int"), (64, "long")):
        found[f"integer_div/div{bits}"] = whole, "a / b"
        found[f"integer/div{bits}"] = whole, "a / 1001"
        found[f"integer/mul{bits}"] = whole, "a * b"
    return found | {"integer/add64": ("long", "a + b")}


class Assembly(NamedTuple):
    """How to read one maker's assembly. Each is a pattern for the start of an instruction."""

    instruction: str
    branch: str
    jump: str
    call: str
    end: str
    rare: str  # only the code for huge or subnormal arguments has these
    ignored: str
    arithmetic: str
    fp64: str
    special: str


NVIDIA = Assembly(
    instruction=r"\s*/\*\w+\*/\s+(.*);",
    branch=r"(?:@\S+ )?BRA.*`\((.*)\)",
    jump=r"BRA `",
    call=r"CALL.*`\((.*)\)",
    end=r"EXIT|RET",
    rare=r"(@\S+ )?(CALL|LDL|STL)",
    ignored=r"NOP|LDC|ULDC|S2R|LDG\.E(\.64)? |STG|IMAD\.WIDE\S* \S+ \S+ 0x[48],|EXIT",
    arithmetic=r"[DF](FMA|MUL)|MUFU",
    fp64=r"D(ADD|MUL|FMA|SETP|MNMX)",
    special=r"MUFU|F2[FI]\b|I2F\b|FRND",
)
AMD = Assembly(
    instruction=r"\t([vs]_.*)",
    branch=r"s_c?branch\w* (\S+)",
    jump=r"s_branch",
    call=r"(?!)()",
    end=r"s_endpgm",
    rare=r"v_trig_preop|v_alignbit",
    ignored=r"s_",  # the scalar unit runs beside the lanes
    arithmetic=r"v_(fma|mul|mad)\w*_f(32|64)",
    fp64=r"v_\w*f64",
    special=r"v_(rcp|rsq|sqrt|exp|log|sin|cos)_",
)


def counted(text: str, syntax: Assembly) -> Callable[[str, bool], list[int]]:
    """Gives the counts from a label on. The way through avoids rare code and loops, and does the most
    arithmetic in the fewest instructions, so that it is no short cut for a zero or a NaN."""
    code: list[str] = []
    labels = {}
    for line in text.splitlines():
        if label := re.match(r"([\w.$]+):", line):
            labels[label[1]] = len(code)
        elif instruction := re.match(syntax.instruction, line):
            code.append(instruction[1])

    ahead: set[int] = set()  # the way to the instruction at hand; a branch to any of it closes a loop

    @cache
    def onward(at: int, longest: bool) -> tuple[int, ...]:
        def has(pattern: str) -> int:
            return bool(re.match(pattern, code[at]))

        size = 1 - has(syntax.ignored)
        order = (0, -size) if longest else (has(syntax.rare), -has(syntax.arithmetic))
        own = np.array([*order, size, has(syntax.fp64), has(syntax.special)])
        if call := re.match(syntax.call, code[at]):
            own += onward(labels[call[1]], longest)
        ways = [] if has(syntax.end) or has(syntax.jump) else [at + 1]
        if branch := re.match(syntax.branch, code[at]):
            ways.append(labels[branch[1]])
        ahead.add(at)
        own[0] += not ahead.isdisjoint(ways)
        rest = [NO_WAY if way in ahead else onward(way, longest) for way in ways]
        ahead.remove(at)
        return tuple((own + min(rest, default=0)).tolist())

    return lambda label, longest: list(onward(labels[label], longest)[2:])


def compiled(maker: str, source: str, fast: bool) -> str:
    if maker == "nvidia":
        flags = "--use_fast_math" if fast else ""
        command = f"nvcc -O3 -w -arch=sm_90 {flags} -cubin -o out all.cu && nvdisasm -c out"
    else:
        source = f"#include <hip/hip_runtime.h>\n{source}"
        command = f"{CLANG} {AMD_FLAGS} {'-ffast-math' if fast else ''} -o - all.cu"
    with TemporaryDirectory() as folder:
        Path(folder, "all.cu").write_text(source)
        return subprocess.check_output(command, shell=True, cwd=folder, text=True)


def table(maker: str, fast: bool) -> dict[str, list[int]]:
    wanted = {name: one for name, one in operations().items() if not fast or name.startswith("fp32")}
    kernels = [*wanted.values(), ("float", "a")]
    source = "".join(
        f'extern "C" __global__ void k{number}({kind} *out, {kind} *x, {kind} *y) '
        f"{{ unsigned i = threadIdx.x; {kind} a = x[i], b = y[i]; out[i] = {expression}; }}\n"
        for number, (kind, expression) in enumerate(kernels)
    )
    counts = counted(compiled(maker, source, fast), NVIDIA if maker == "nvidia" else AMD)
    found, copying = {}, np.array(counts(f"k{len(wanted)}", False))
    for number, name in enumerate(wanted):
        # A 64-bit division is short if both numbers fit in 32 bits, and a profile does not say if they do.
        ways = [counts(f"k{number}", longest) for longest in (False, name == "integer_div/div64")]
        found[name] = np.maximum([1, 0, 0], np.mean(ways, axis=0).round() - copying).astype(int).tolist()
    return found


if __name__ == "__main__":
    sys.setrecursionlimit(20_000)
    print(HEADER, end="")
    for maker in sys.argv[1:] or ("nvidia", "amd"):
        version = subprocess.check_output(["nvcc" if maker == "nvidia" else CLANG, "--version"], text=True)
        release = re.search(r"(?:release|clang version) (\d+\.\d+)", version)
        target = "sm_90, CUDA" if maker == "nvidia" else "gfx90a, Clang"
        print(f"{maker}:  # {target} {release and release[1]}")
        for mode in ("precise", "fast"):
            print(f"  {mode}:")
            for name, counts in table(maker, mode == "fast").items():
                print(f"    {name}: {counts}")
