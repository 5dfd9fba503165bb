"""Reads the sampler's stacks (see sampler/output.c), and turns their addresses into source lines."""

import array
import json
import os
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from portcast.profiler.analysis.line_tables import lines_at
from portcast.profiler.profile.output_libraries import OUTPUT_FILE

Line = tuple[str, int]
Address = tuple[str, int]  # a loaded file, and an address as it is in that file
LocatedSample = tuple[int, tuple[Address, ...]]  # a rank, and a stack
_MPI_LIBRARY = re.compile(r"libmpi\w*\.so")


class Stack(NamedTuple):
    lines: tuple[Line, ...]  # outermost first, with inlined calls
    library: str  # where the processor was, if not in the program's own code
    rank: int = 0
    in_mpi: bool = False
    in_routine: bool = False  # of BLAS, LAPACK or FFTW, called at its last line

    @property
    def calling_line(self) -> Line | None:
        """The last line that is in the user's tree."""
        return next((line for line in reversed(self.lines) if not line[0].startswith("/")), None)


class _Times(NamedTuple):
    """Of one program in one process, in nanoseconds."""

    process: int
    only_launched: bool  # a forked copy that went on to start another program
    started: int
    ended: int
    cpu: int
    overhead: int  # the part of `cpu` that went into taking samples
    queued: int  # waiting for a core, since the process began
    peak_bytes: int
    rank: int


@dataclass
class Samples:
    # Of the processes that ran code from the user's tree.
    seconds: dict[Stack, float] = field(default_factory=lambda: defaultdict(float))
    count: int = 0
    processes: int = 0
    cpu_seconds: float = 0
    peak_bytes: int = 0
    mpi: bool = False
    # Of all processes, shells and launchers included.
    overhead_seconds: float = 0  # the sampler's own, which `seconds` and `cpu_seconds` leave out
    other_seconds: float = 0  # the CPU time of those that ran none of the user's code
    unqueued_seconds: float = 0  # from the first start to the last end, less all waiting for a core


def _read_stacks(path: Path) -> tuple[Counter[tuple[int, ...]], int]:
    words = array.array("Q", path.read_bytes())
    nanoseconds: Counter[tuple[int, ...]] = Counter()
    at = count = 0
    while at + 2 < len(words):
        end = at + 2 + words[at + 1]
        # A return address is that of the instruction after the call.
        nanoseconds[(words[at + 2], *(address - 1 for address in words[at + 3 : end]))] += words[at]
        at, count = end, count + 1
    return nanoseconds, count


def read_samples(folder: Path, tree: Path, addr2line: str, view: Path) -> Samples:
    samples = Samples()
    located: Counter[LocatedSample] = Counter()
    everyone: list[_Times] = []
    working: set[int] = set()
    for path in sorted(folder.glob("*.modules")):
        head, _, rest = os.fsdecode(path.read_bytes()).partition("\n")
        if not rest.endswith("\n"):  # it was killed as it wrote
            continue
        everyone.append(times := _Times(**json.loads(head)))
        rows = (row.split(" ", 3) for row in rest.splitlines())
        modules = [(int(start), int(size), int(bias), name) for start, size, bias, name in rows]
        if not any(Path(name).is_relative_to(view) for *_, name in modules):
            samples.other_seconds += (times.cpu - times.overhead) / 1e9
            continue
        stacks, count = _read_stacks(path.with_suffix(".stacks"))
        samples.count += count
        working |= set() if times.only_launched else {times.process}
        samples.cpu_seconds += (times.cpu - times.overhead) / 1e9
        samples.peak_bytes = max(samples.peak_bytes, times.peak_bytes)
        samples.mpi |= any(_MPI_LIBRARY.match(Path(name).name) for *_, name in modules)
        where = {
            address: next(
                (
                    (name, address - bias)
                    for start, size, bias, name in modules
                    if 0 <= address - start < size
                ),
                ("", 0),
            )
            for address in {address for stack in stacks for address in stack}
        }
        for stack, nanoseconds in stacks.items():
            located[times.rank, tuple(where[address] for address in stack)] += nanoseconds

    samples.processes = len(working)
    samples.overhead_seconds = sum(times.overhead for times in everyone) / 1e9
    samples.unqueued_seconds = _unqueued_seconds(everyone)
    _add_stacks(samples, located, tree, addr2line, view)
    return samples


def _unqueued_seconds(everyone: list[_Times]) -> float:
    if not everyone:
        return 0
    queued = {times.process: times.queued for times in sorted(everyone, key=lambda times: times.ended)}
    span = max(times.ended for times in everyone) - min(times.started for times in everyone)
    return (span - sum(queued.values())) / 1e9


def _add_stacks(
    samples: Samples, located: Counter[LocatedSample], tree: Path, addr2line: str, view: Path
) -> None:
    wanted: dict[str, set[int]] = defaultdict(set)
    for _, addresses in located:
        for module, address in addresses:
            wanted[module].add(address)
    own = {module for module in wanted if Path(module).is_relative_to(view)}
    mpi = {module for module in wanted if _MPI_LIBRARY.match(Path(module).name)}
    lines: dict[Address, list[Line]] = {}
    for module in own:
        leaves = {addresses[0][1] for _, addresses in located if addresses[0][0] == module}
        found = lines_at(module, wanted[module], leaves, addr2line, tree)
        lines |= {(module, at): some for at, some in found.items()}
    for (rank, addresses), nanoseconds in located.items():
        chain = tuple(line for address in reversed(addresses) for line in lines.get(address, []))
        in_mpi = any(module in mpi for module, _ in addresses)
        samples.seconds[Stack(chain, _library(addresses, own, lines), rank, in_mpi)] += nanoseconds / 1e9


def _library(addresses: tuple[Address, ...], own: set[str], lines: dict[Address, list[Line]]) -> str:
    """Whatever HDF5 or NetCDF calls, such as a compression library, counts as that library."""
    below = (Path(file).name for file, _ in takewhile(lambda frame: frame[0] not in own, addresses))
    if output := next(filter(OUTPUT_FILE.fullmatch, below), None):
        return output
    address = addresses[0]
    name = Path(address[0]).name
    if address[0] in own:
        return "" if lines.get(address) else f"{name} (code without source)"
    return name or "unloaded code"
