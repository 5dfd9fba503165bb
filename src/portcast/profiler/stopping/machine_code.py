"""The conditional branches and calls in a native build, with the source lines that lead to each."""

import os
import re
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from portcast.profiler.analysis.line_tables import frames_at
from portcast.profiler.analysis.samples import Line
from portcast.profiler.analysis.sources import source_name

# As objdump prints them, for x86-64 and aarch64.
_CONTROL = re.compile(
    r"\s*([0-9a-f]+):\s+(?:(?:addr32|bnd|notrack|data16|[cd]s|rex\.W) )*"
    r"(?:(call\w*|blr?)|j(?!mp)[a-z]+(?:,p[nt])?|b\.\w+|[ct]bn?z)\s+"
    r"(?:([0-9a-f]+) <(.*)>)?"
)
_SYMBOL = re.compile(r"^([0-9a-f]+) .{6}F \S+\t([0-9a-f]+) (.*)", re.MULTILINE)
_PROGRAM_OR_LIBRARY = (2, 3)  # ELF's ET_EXEC and ET_DYN


class Instruction(NamedTuple):
    address: int
    chain: list[Line]  # outermost first, with inlined calls
    is_call: bool
    target: int  # of a direct call; otherwise zero
    callee: str  # its symbol, in lower case


class MachineFunction(NamedTuple):
    symbol: str
    address: int
    instructions: list[Instruction]


def modules(state: Path) -> Iterator[Path]:
    """The programs and libraries in a state of the scratch. Its links lead to files that no build made."""
    for folder, _, names in os.walk(state):
        for path in (Path(folder, name) for name in names):
            if path.is_file() and not path.is_symlink() and os.access(path, os.R_OK):
                with path.open("rb") as file:
                    header = file.read(18)
                if header[:4] == b"\x7fELF" and max(header[16:], default=0) in _PROGRAM_OR_LIBRARY:
                    yield path


def functions_at(
    module: Path, file: str, lines: range, tree: Path, tool: Callable[[str], str]
) -> Iterator[MachineFunction]:
    """Those that have code of these lines. `tool` gives the path of a program of binutils."""

    def dump(*options: str) -> str:
        line = [tool("objdump"), "--wide", *options, str(module)]
        return os.fsdecode(subprocess.run(line, capture_output=True, check=False, env={"LC_ALL": "C"}).stdout)

    rows = re.findall(rf"{re.escape(Path(file).name)} +(\d+) +0x([0-9a-f]+)", dump("--dwarf=decodedline"))
    addresses = {int(address, 16) for line, address in rows if int(line) in lines}
    symbols = _SYMBOL.findall(dump("--syms")) if addresses else []
    for start, (size, symbol) in {int(one[0], 16): (int(one[1], 16), one[2]) for one in symbols}.items():
        if not any(start <= address < start + size for address in addresses):
            continue
        bounds = f"--start-address={start}", f"--stop-address={start + size}"
        listing = dump("--disassemble", "--no-show-raw-insn", *bounds).splitlines()
        found = {int(one[1], 16): one for text in listing if (one := _CONTROL.match(text))}
        # An instruction that has no line is not given that of a neighbour, which may be on the other side.
        chains = {
            address: [(source_name(name, tree), line) for name, line in reversed(frames) if line]
            for address, frames in frames_at(str(module), found, tool("addr2line")).items()
        }
        instructions = []
        for address, match in found.items():
            call, target, callee = match.groups()[1:]
            direct = (int(target, 16), callee.lower()) if call and target else (0, "")
            instructions.append(Instruction(address, chains.get(address, []), bool(call), *direct))
        yield MachineFunction(symbol.strip(), start, instructions)
