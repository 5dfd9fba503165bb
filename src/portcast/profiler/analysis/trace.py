"""Reads what the runtime recorded (see runtime/dump.c), and merges processes by chain of callers."""

from __future__ import annotations

import json
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from portcast.profiler.analysis.storage import Reach, Sighting, Storage, joined, storages_of
from portcast.profiler.gcc.facts import CompiledFunction, Facts, InlinedPosition, Site

BINS_PER_OCTAVE, MOST_KEPT = 4, 8  # as in the runtime


class DependenceKind(IntEnum):
    """A dependence between iterations."""

    FLOW = 0  # reads what an earlier one wrote
    PREFIX = 1  # the same, from the one just before, and only to accumulate on it
    ANTI = 2  # overwrites what an earlier one read
    OUTPUT = 3  # overwrites what an earlier one wrote
    ACCUMULATE = 4  # updates it with the same associative operator


class Closure(IntEnum):
    """Why the runtime stopped checking a loop."""

    STILL_OPEN = 0
    COMPILER_FOUND_SERIAL = 1
    DEPENDENCE_SEEN = 2
    OPAQUE_CALL = 3
    OVERWRITES_RESULTS = 4
    REPEATS_ITSELF = 5
    WROTE_SKIPPED_ARRAY = 6


class Dependence(NamedTuple):
    kind: DependenceKind
    times: int
    several: bool  # `earlier` was not the only other site
    earlier: tuple[CompiledFunction, Site] | None


class Bytes(NamedTuple):
    read: float = 0
    written: float = 0


@dataclass
class SiteUse:
    """What one site did within one loop around it."""

    moves: bool = False  # its first address changes with the iteration
    checked: bool = False  # it ran in an invocation that was checked
    rewrites: bool = False  # it changed a value that the same invocation had stored
    common_step: int = 0
    agreeing: int = 0
    steps: int = 0
    zero_steps: int = 0
    step_bytes: int = 0
    long_steps: int = 0  # beyond a line
    long_step_bits: int = 0
    replaces_input: bool = False  # it overwrote a value from before the loop that the invocation had read
    reads_input: bool = False  # it read a value from before the loop
    overwrites_read: int = 0
    bytes_by_iteration: int = 0  # the distinct bytes that each iteration wrote, summed over whole invocations
    bytes_by_invocation: int = 0  # those that each whole invocation wrote
    bytes_times_iterations: int = 0  # the same, each times its iterations
    whole: Bytes = field(default_factory=Bytes)  # distinct bytes, summed over whole invocations
    part: tuple[Bytes, ...] = (Bytes(),) * 3  # of the longest one cut short: at its end and at two snapshots
    dependences: list[Dependence] = field(default_factory=list)


@dataclass
class Tracing:
    """What was traced of one loop."""

    closure: Closure = Closure.STILL_OPEN
    checked: int = 0  # invocations whose dependences are all known
    checked_iterations: int = 0
    proofs: int = 0  # the checked invocations that were proven from their first iterations
    whole: int = 0  # invocations whose footprints were followed to their end
    whole_accesses: int = 0
    extrapolated: bool = False  # those footprints include estimates for loads that were skipped
    busy_ticks: int = 0
    warp_ticks: int = 0
    part_work: int = 0
    snapshot_iterations: tuple[int, int] = (0, 0)
    uses: dict[tuple[Context, int], SiteUse] = field(default_factory=lambda: defaultdict(SiteUse))


@dataclass(eq=False)
class Allocation:
    """An array: what one call allocated, or one declaration."""

    context: Context
    index: int
    declared: bool
    size_bytes: int = 0


class SeenShape(NamedTuple):
    """One process's calls of a routine from one place, with the same sizes (see runtime/routines.c)."""

    rank: int
    calls: int
    seconds: float
    kept: tuple[int, ...]
    durations: list[int]  # of MPI's calls: a histogram of nanoseconds
    arrays: dict[int, Allocation]  # by that process's numbers

    def quantile_seconds(self, share: float) -> float:
        return _bin_seconds(bisect_left(list(accumulate(self.durations)), share * self.calls))


def _bin_seconds(number: int) -> float:
    octave, step = divmod(number, BINS_PER_OCTAVE)
    return 2.0**octave * (1 + (step + 0.5) / BINS_PER_OCTAVE) / 1e9


@dataclass(eq=False)
class Context:
    """A function under one chain of callers."""

    function: CompiledFunction
    parent: Context | None
    call: int
    counters: list[int]
    callees: dict[int, list[Context]] = field(default_factory=lambda: defaultdict(list))
    recursive_calls: set[int] = field(default_factory=set)
    arrays: dict[int, list[Allocation]] = field(default_factory=lambda: defaultdict(list))  # by site
    sightings: dict[int, Sighting] = field(default_factory=dict)  # by site
    tracings: dict[int, Tracing] = field(default_factory=lambda: defaultdict(Tracing))  # by loop
    shapes: dict[int, list[SeenShape]] = field(default_factory=dict)  # by call
    rank_counters: dict[int, list[int]] = field(default_factory=dict)

    @cached_property
    def callers(self) -> InlinedPosition:
        """The positions of the calls that lead here, in the user's own files."""
        return self.parent.user_place(self.parent.function.calls[self.call].place) if self.parent else ()

    @cached_property
    def storages(self) -> list[Storage]:
        return storages_of(self.function.sites, self.sightings)

    def user_place(self, place: int) -> InlinedPosition:
        return self.callers + tuple(at for at in self.function.places[place] if not at.system)


class Trace:
    def __init__(self, folder: Path, facts: Facts) -> None:
        self.contexts: dict[tuple[Context | None, int, int], Context] = {}
        self.allocations: dict[tuple[Context, int, bool], Allocation] = {}
        self.peak_bytes = 0
        for process, path in enumerate(sorted(folder.iterdir())):
            rows = json.loads(b"[" + b",".join(path.read_bytes().splitlines()) + b"]")
            self._merge(rows, facts, process)

    def _context(
        self, function: CompiledFunction, parent: Context | None, call: int, counters: list[int]
    ) -> Context:
        key = (parent, call, function.id)
        if context := self.contexts.get(key):
            context.counters = [a + b for a, b in zip(context.counters, counters, strict=True)]
            return context
        context = self.contexts[key] = Context(function, parent, call, counters)
        if parent:
            parent.callees[call].append(context)
        return context

    def _merge(self, rows: list[list[Any]], facts: Facts, process: int) -> None:
        tables: dict[object, list[list[int]]] = defaultdict(list)
        for tag, *numbers in rows:
            tables[tag].append(numbers)
        self.peak_bytes = max(self.peak_bytes, tables["peak"][0][0])
        contexts: dict[int, Context] = {}
        rank = tables["rank"][0][0]
        for number, parent, call, function, *counters in sorted(tables["context"]):
            contexts[number] = self._context(facts[function], contexts.get(parent), call, counters)
            contexts[number].rank_counters.setdefault(rank, counters)
        for number, call in tables["recursion"]:
            contexts[number].recursive_calls.add(call)
        arrays = {}
        for array, number, index, declared, size in tables["array"]:
            key = (contexts[number], index, bool(declared))
            arrays[array] = self.allocations.setdefault(key, Allocation(*key))
            arrays[array].size_bytes = max(arrays[array].size_bytes, size)
        for number, call, times, nanoseconds, *values in tables["shape"]:
            shape = SeenShape(
                rank, times, nanoseconds / 1e9, tuple(values[:MOST_KEPT]), values[MOST_KEPT:], arrays
            )
            contexts[number].shapes.setdefault(call, []).append(shape)
        for number, site, low, high, strays, *ids in tables["site"]:
            known = contexts[number].arrays[site]
            known += [arrays[array] for array in ids if arrays[array] not in known]
            declared = any(array.declared for array in known)
            seen = Sighting((Reach(process, low, high),), frozenset(known), declared, bool(strays))
            sightings = contexts[number].sightings
            sightings[site] = joined([sightings[site], seen]) if site in sightings else seen

        longest = set()
        for number, loop, *numbers in tables["loop"]:
            if _add_tracing(contexts[number].tracings[loop], numbers):
                longest.add((number, loop))
        for number, loop, site_context, site, *numbers in tables["use"]:
            use = contexts[number].tracings[loop].uses[contexts[site_context], site]
            _add_use(use, numbers, (number, loop) in longest)
        for number, loop, site_context, site, kind, times, several, function, index in tables["dependence"]:
            earlier = (facts[function], facts[function].sites[index]) if function else None
            use = contexts[number].tracings[loop].uses[contexts[site_context], site]
            use.dependences.append(Dependence(DependenceKind(kind), times, bool(several), earlier))


def _add_tracing(tracing: Tracing, numbers: list[int]) -> bool:
    """Returns whether this process has the longest of the invocations that were cut short."""
    closure, checked, iterations, proofs, whole, accesses, extrapolated, *numbers = numbers
    busy_ticks, warp_ticks, part_work, older, newer = numbers
    tracing.closure = max(tracing.closure, Closure(closure))
    tracing.checked += checked
    tracing.extrapolated |= bool(extrapolated)
    tracing.whole += whole
    tracing.checked_iterations += iterations
    tracing.whole_accesses += accesses
    tracing.proofs += proofs
    tracing.busy_ticks += busy_ticks
    tracing.warp_ticks += warp_ticks
    if longest := part_work > tracing.part_work:
        tracing.part_work, tracing.snapshot_iterations = part_work, (older, newer)
    return longest


def _add_use(use: SiteUse, numbers: list[int], longest: bool) -> None:
    moves, checked, rewrites, replaces_input, reads_input, *numbers = numbers
    common_step, agreeing, steps, zero_steps, step_bytes, long_steps, long_step_bits, *numbers = numbers
    overwrites_read, bytes_by_iteration, bytes_times_iterations, bytes_by_invocation, read, written, *part = (
        numbers
    )
    use.moves |= bool(moves)
    use.checked |= bool(checked)
    use.rewrites |= bool(rewrites)
    use.replaces_input |= bool(replaces_input)
    use.reads_input |= bool(reads_input)
    use.bytes_by_invocation += bytes_by_invocation
    use.bytes_by_iteration += bytes_by_iteration
    use.bytes_times_iterations += bytes_times_iterations
    if common_step == use.common_step:
        use.agreeing += agreeing
    elif agreeing > use.agreeing:
        use.common_step, use.agreeing = common_step, agreeing
    use.steps += steps
    use.zero_steps += zero_steps
    use.step_bytes += step_bytes
    use.long_steps += long_steps
    use.long_step_bits += long_step_bits
    use.overwrites_read += overwrites_read
    use.whole = Bytes(use.whole.read + read, use.whole.written + written)
    if longest:
        use.part = tuple(Bytes(*part[i : i + 2]) for i in (0, 2, 4))
