"""Lowering a nest of a profile to a kernel: the features of its straightforward port."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from itertools import islice
from typing import Literal

from portcast.forecast.kernel import Kernel
from portcast.forecast.laws.form import TINY
from portcast.forecast.mappings import UNMOVED, ThreadMapping, length
from portcast.forecast.places import Placement, places_of
from portcast.forecast.traffic import LINE_BYTES, SECTOR_BYTES, Traffic
from portcast.forecast.waits import load_waits
from portcast.profiler.profile import Access, Nest, Operations, Reduction, Stride
from portcast.profiler.profile.languages import FORTRAN_FILE
from portcast.profiler.profile.scaling import work
from portcast.profiler.profile.tree import NestTree, trips

MOST_TREE_VALUES = 32  # a larger accumulator would not fit a thread's registers
MOST_REGISTER_BYTES = 8 * MOST_TREE_VALUES
REGULAR = 0.9  # the share of like steps below which an index depends on data
_OPERATIONS = [field.name for field in fields(Kernel) if field.name in Operations.model_fields]


@dataclass(frozen=True)
class _Updates:
    """The names of the accumulated arrays, by how the port treats them."""

    atomic: set[str]
    in_registers: set[str]
    atomic_lines: frozenset[int]

    def is_atomic(self, access: Access) -> bool:
        needed = access.kind == "update" and access.name in self.atomic
        return needed or (access.kind != "load" and access.line in self.atomic_lines)


def lower(tree: NestTree, mapping: ThreadMapping) -> Kernel:
    top, places = tree.nests[mapping.top], places_of(tree, mapping)
    launches = max(1, top.invocations) * mapping.launches
    own_work = [max(0, work(one.nest) - sum(map(work, tree.children[one.nest.id]))) + TINY for one in places]
    shares = [one / sum(own_work) for one in own_work]

    def mean(values: Iterable[float]) -> float:
        return sum(share * value for share, value in zip(shares, values, strict=True))

    def in_a_thread(chosen: Iterable[Placement]) -> float:
        return sum(one.nest.iterations / one.threads for one in chosen) / launches

    # Parts with different numbers of threads follow one another, so their mean is harmonic.
    threads = 1 / mean(1 / one.threads for one in places)
    lanes = max(places, key=lambda one: (not one.sequential, len(one.loops), work(one.loops[-1]))).loops
    innermost = max(lanes, key=lambda loop: loop.id)
    updates, trees = _updates(top, mapping, places, threads * launches)
    private = _private_bytes(tree, places, updates.atomic)
    spans = Counter[int]()
    for use in top.arrays:
        spans[use.array] += max(use.bytes_in, use.bytes_out)
    traffic = [
        # Larger private arrays are in local memory, which interleaves the threads' copies.
        replace(one, step_bytes=one.size_bytes, random_share=0.0, fresh_share=0.0)
        if one.name in private
        else one
        for place in places
        for one in _traffic(tree, top, place, updates, launches, spans)
        if private.get(one.name, math.inf) > MOST_REGISTER_BYTES
    ]
    waits = load_waits(
        tree, places, {*private, *(one.name for one in traffic if one.kind == "atomic")}, launches
    )
    in_teams = mapping.form == "teams"
    meetings = [tree.nests[chain[0]] for chain in mapping.inner] if in_teams else []
    return Kernel(
        launches=top.invocations * mapping.launches,
        threads=threads,
        trips=max(1, in_a_thread(one for one in places if one.sequential and not tree.children[one.nest.id])),
        loading_trips=waits.overlapping,
        chained_trips=waits.chained,
        missing_share=waits.missing_share,
        index_divisions=threads * mean(len(one.loops) - 1 for one in places),
        bytes_in=_bytes_of_a_launch(tree, mapping, "bytes_in"),
        bytes_out=_bytes_of_a_launch(tree, mapping, "bytes_out"),
        bytes_between=_bytes_between(tree, top) / mapping.launches,
        reductions=0
        if top.verdict == "scan"
        else max(sum(max(1, one.cells) for one in trees), _bare(tree, top)),
        scans=top.verdict == "scan",
        divergence=innermost.divergence,
        masked=innermost.masked_operations / max(1, sum(vars(innermost.operations).values())),
        imbalance=innermost.imbalance,
        teams=length(tree, mapping.grid) if in_teams else 0,
        lanes=tuple(zip(shares, (one.lanes for one in places), strict=True)) if in_teams else (),
        barriers=sum(loop.invocations for loop in meetings) / launches,
        team_sums=sum(loop.invocations * len(loop.reductions) for loop in meetings) / launches,
        live_words=top.live_words + sum(size for size in private.values() if size <= MOST_REGISTER_BYTES) / 4,
        block_threads=mapping.block,
        kinds=tuple(top.kinds.items()),
        form=mapping.form,
        traffic=tuple(traffic),
        **{name: getattr(top.operations, name) / launches for name in _OPERATIONS},
    )


def _updates(
    top: Nest, mapping: ThreadMapping, places: list[Placement], threads: float
) -> tuple[_Updates, list[Reduction]]:
    """A few cells that every thread adds to are reduced in a tree. Other cells take atomics."""
    stores = [one for place in places for one in place.nest.accesses if one.kind != "load"]
    forced = {one.name for one in stores if one.line in mapping.atomic_lines}
    # Threads that all store one value, such as a flag, combine nothing.
    shared = [one for one in top.reductions if one.operator != "last"] if top.id in mapping.grid else []
    trees = [one for one in shared if one.name not in forced and _in_tree(one, threads)]
    atomic = {one.name for one in shared if one not in trees}
    of_teams = [one for place in places if place.nest is place.loops[-1] for one in place.nest.reductions]
    summed = [*trees, *(of_teams if mapping.form == "teams" else [])]
    in_registers = {one.name for one in summed if one.in_memory} - atomic
    return _Updates(atomic | forced, in_registers, mapping.atomic_lines), trees


def _bytes_of_a_launch(tree: NestTree, mapping: ThreadMapping, name: str) -> float:
    """Once a loop is split, each part sweeps its own arrays, and what it hands on goes through memory."""
    whole: float = getattr(top := tree.nests[mapping.top], name)
    if mapping.form != "split":
        return whole
    parts = [tree.nests[chain[0]] for chain in mapping.inner]
    most = top.bytes_in + top.bytes_out
    swept = (min(most, getattr(one, name) * one.invocations / max(1, top.invocations)) for one in parts)
    return max(whole, sum(swept)) / len(parts)


def _private_bytes(tree: NestTree, places: list[Placement], atomic: set[str]) -> dict[str, float]:
    """The temporaries that every iteration overwrites, of which each thread would have its own.

    Registers have no addresses, so one that is indexed by data counts as too large for them.
    """
    sequential = {one.nest.id: one.nest for one in places if one.sequential and one.nest is not one.loops[-1]}
    private: dict[str, float] = {}
    indexed = set()
    for place in places:
        threads = {loop.id for loop in place.loops}
        for access in place.nest.accesses:
            same = [stride.same > UNMOVED for stride in access.strides if stride.loop in threads]
            if any(
                one.regular < REGULAR
                for one in access.strides
                if one.loop in sequential or one.loop in threads
            ):
                indexed.add(access.name)
            if access.kind == "store" and access.name and access.name not in atomic and same and all(same):
                # A profile does not list small stack arrays, so the loops that fill one give its size.
                moving = [one.loop for one in access.strides if one.loop in sequential and one.same < 1]
                filled = access.size_bytes * math.prod(trips(sequential[loop]) for loop in moving)
                listed = min((tree.array_bytes.get(array, 0) for array in access.arrays), default=0)
                private[access.name] = max(filled, listed * bool(moving), private.get(access.name, 0))
    return private | dict.fromkeys(indexed & private.keys(), math.inf)


def _traffic(
    tree: NestTree, top: Nest, place: Placement, updates: _Updates, launches: int, spans: Counter[int]
) -> Iterator[Traffic]:
    """`spans` are the distinct bytes of each array in one launch."""
    nest, loops = place.nest, place.loops
    inside = {one.id for one in islice(tree.around(nest), 1 + tree.depth(nest.id) - tree.depth(top.id))}
    atomics = [access for access in nest.accesses if updates.is_atomic(access)]
    summed = [one for one in nest.accesses if one.kind == "update" and one.name in updates.in_registers]
    folded = atomics + summed
    unread = [(access.name, access.line) for access in folded]  # their loads are part of the update
    fetched: dict[object, int] = defaultdict(int)
    for access in nest.accesses:
        if access.kind == "load" and (access.name, access.line) in unread:
            unread.remove((access.name, access.line))
            continue
        if access in folded and access not in atomics:
            continue
        strides = {stride.loop: stride for stride in access.strides if stride.loop in inside}
        if access.kind == "load" and top.id in strides and all(one.same == 1 for one in strides.values()):
            continue  # one value for the whole launch, such as a size: an argument of the kernel
        kind: Literal["load", "store", "atomic"] = "load" if access.kind == "load" else "store"
        lane_stride = strides.get(loops[-1].id)
        span_bytes = sum(spans[array] for array in set(access.arrays)) or top.bytes_in + top.bytes_out
        # Fields of one record move in step, and arrive in the same sector.
        record = (*access.arrays, access.count, *[(one.regular, one.mean_bytes) for one in strides.values()])
        yield Traffic(
            kind="atomic" if access in atomics else kind,
            name=access.name,
            line=access.line,
            size_bytes=access.size_bytes,
            count=_executions(tree, access, nest, strides, loops) / launches,
            step_bytes=_step_bytes(access, strides, loops),
            span_bytes=span_bytes,
            random_share=0.0 if fetched[record] % SECTOR_BYTES else _random_share(access, strides.values()),
            shared_share=lane_stride.same if lane_stride else 0.0,
            jump_share=_far_share(access, strides[nest.id]) if nest.id in strides else 0.0,
            reach=_reach(tree, access, span_bytes, strides.values()),
            fresh_share=min(
                (_far_share(access, one) for one in strides.values() if one is not lane_stride), default=0.0
            )
            if place.sequential
            else 0.0,
            is_integer=access.is_integer,
            loop=nest.id,
            arrays=tuple(access.arrays),
        )
        fetched[record] += access.size_bytes


def _executions(
    tree: NestTree, access: Access, nest: Nest, strides: dict[int, Stride], loops: list[Nest]
) -> int:
    """A profile counts an access before the compiler takes it out of the loops that do not move it.

    A cell that the loop writes stays in memory in C and C++, where another pointer might reach it.
    """
    count, threads = access.count, {loop.id for loop in loops}
    for loop in tree.around(nest):
        if loop.id in threads or loop.id not in strides or strides[loop.id].same < 1:
            break
        others = (other for inner in tree.within(loop) for other in inner.accesses)
        may_alias = not FORTRAN_FILE.fullmatch(nest.file)
        if may_alias and any(other.kind != "load" and other.name == access.name for other in others):
            break
        count = min(count, loop.invocations)
    return count


def _bytes_between(tree: NestTree, top: Nest) -> float:
    """Memory moves whole sectors, so a sweep that skips data moves more than it uses."""
    inside = {nest.id: nest for nest in tree.within(top)}
    stretch: dict[int, float] = {}
    reach: dict[int, float] = defaultdict(float)
    for access in (access for nest in inside.values() for access in nest.accesses):
        steps = [
            abs(stride.typical_bytes)
            for stride in access.strides
            if stride.loop in inside and stride.regular > 0.5 and stride.typical_bytes
        ]
        moved = max(access.size_bytes, min(*steps, SECTOR_BYTES) if steps else 1)
        for array in access.arrays:
            stretch[array] = min(moved / max(1, access.size_bytes), stretch.get(array, SECTOR_BYTES))
            # Fields of one record are separate accesses that fill the same sectors.
            reach[array] = max(reach[array], moved * access.count / len(access.arrays))
    between = 0.0
    for use in top.arrays:
        most = min(tree.array_bytes[use.array], reach[use.array] / max(1, top.invocations))
        for used in (use.bytes_in, use.bytes_out):
            between += max(0, min(used * stretch.get(use.array, 1), most) - used)
    return between


def _in_tree(one: Reduction, threads: float) -> bool:
    every_thread_adds_to_all = one.cells <= MOST_TREE_VALUES and one.updates >= 0.9 * one.cells * threads
    return one.cells <= 1 or not one.in_memory or every_thread_adds_to_all


def _bare(tree: NestTree, nest: Nest) -> int:
    """One value for a reduction whose profile does not list what is accumulated."""
    return nest.verdict == "reduction" and not any(
        one.reductions or one.accesses for one in tree.within(nest)
    )


def _step_bytes(access: Access, strides: dict[int, Stride], loops: list[Nest]) -> float:
    """The mean distance between neighbouring threads, counting those that lie on two rows of a short loop."""
    step, weight, rewind = 0.0, 1.0, 0.0
    for loop in reversed(loops):
        row = trips(loop)
        if stride := strides.get(loop.id):
            regular = rewind and stride.regular > 0.5
            distance = min(abs(stride.typical_bytes - rewind), LINE_BYTES) if regular else stride.mean_bytes
            step += weight * (1 if loop is loops[0] else 1 - 1 / row) * distance
            rewind += (row - 1) * stride.typical_bytes
        weight /= row
    return step if any(loop.id in strides for loop in loops) else access.size_bytes


def _far_share(access: Access, stride: Stride) -> float:
    """The share of steps that leave the line, if the others go to the next element."""
    return min(1, max(0, stride.mean_bytes - access.size_bytes) / max(1, LINE_BYTES - access.size_bytes))


def _reach(tree: NestTree, access: Access, span_bytes: float, strides: Iterable[Stride]) -> float:
    if (reach := max([one.reach for one in strides if one.regular < REGULAR], default=1)) == 1:
        return 1.0
    array_bytes = max((tree.array_bytes.get(array, 0) for array in access.arrays), default=0)
    return min(1, reach * array_bytes / max(1, span_bytes)) if array_bytes else 1.0


def _random_share(access: Access, strides: Iterable[Stride]) -> float:
    """Random means that no loop moves it in short steps, and that its long steps follow no pattern."""
    moving = [stride for stride in strides if stride.same < 0.9]
    far = min((_far_share(access, stride) for stride in moving), default=0.0)
    return far * max((1 - stride.regular for stride in moving), default=0.0)
