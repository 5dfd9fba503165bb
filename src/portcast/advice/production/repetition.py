"""Telling a loop over time steps from one over items, and both from one that runs its stages once."""

from collections import Counter

from portcast.advice.planning.program import Program
from portcast.forecast.candidates import SCRATCH_BYTES
from portcast.profiler.profile import Access, Nest
from portcast.profiler.profile.tree import NestTree, trips

REPEATING_SHARE = 0.75  # of a loop's stores to large arrays; the others may be a log of each step
SWEPT_SHARE = 0.2  # of an array, that one step writes at least
FEWEST_SWEEPS = 1.5


def runs_stages(tree: NestTree, nest: Nest) -> bool:
    """Most of its time is in loops that it enters once, as when it reads commands from a file."""
    once = [one for one in tree.children[nest.id] if one.invocations <= nest.invocations]
    return bool(once) and (trips(nest) <= 1 or 2 * sum(one.time_share for one in once) > nest.time_share)


def steps_in_time(program: Program, nest: Nest) -> bool:
    """Its iterations write the same large arrays again, so nobody would think them independent.

    What it reads says nothing: a loop over items reads the same tables every time too. Nor does its scratch,
    or a tally of which each item adds to a small part.
    """
    tree = program.tree
    inside = list(tree.within(nest))
    if {message.nest for message in program.profile.messages} & {inner.id for inner in inside}:
        return True  # no kernel can send messages
    large = [use for use in nest.arrays if use.bytes_out > SCRATCH_BYTES]
    state = {use.array for use in large if use.bytes_in > SCRATCH_BYTES} or {use.array for use in large}
    if len(inside) == 1 or nest.bytes_out <= SCRATCH_BYTES:
        return False
    swept = _swept(tree, nest)

    def is_again(access: Access) -> bool:
        moves = any(one.loop == nest.id and one.same <= 0.5 for one in access.strides)
        is_in_place = not moves or len(access.arrays) > 1  # buffers that swap come round again
        return bool(swept.intersection(access.arrays)) or (is_in_place and access.kind == "store")

    stores = [
        access
        for inner in inside
        for access in inner.accesses
        if access.kind != "load" and state.intersection(access.arrays)
    ]
    again = sum(access.count for access in stores if is_again(access))
    return again >= REPEATING_SHARE * sum(access.count for access in stores)


def _swept(tree: NestTree, nest: Nest) -> set[int]:
    """The arrays of which the loops of each iteration write a good part."""
    written = Counter[int]()
    for inner in tree.children[nest.id]:
        for use in inner.arrays:
            written[use.array] += use.bytes_out * min(inner.invocations, nest.iterations)
    least = max(SWEPT_SHARE * nest.iterations, FEWEST_SWEEPS * nest.invocations)
    return {
        array for array, total in written.items() if total >= least * tree.array_bytes.get(array, total + 1)
    }
