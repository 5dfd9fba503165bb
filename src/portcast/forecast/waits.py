"""How often one thread of a kernel waits for loads, which is most of its time when threads are few."""

import math
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from portcast.forecast.mappings import UNMOVED
from portcast.forecast.places import Placement
from portcast.forecast.traffic import SECTOR_BYTES
from portcast.profiler.profile import PORTABLE, Access, Nest
from portcast.profiler.profile.languages import FORTRAN_FILE
from portcast.profiler.profile.tree import NestTree, trips


class Waits(NamedTuple):
    overlapping: float  # trips whose loads may be issued before the trip ahead has ended
    chained: float  # rounds of loads that cannot
    missing_share: float  # of the trips of sequential loops, those that reach a sector new to the thread


def load_waits(tree: NestTree, places: list[Placement], unawaited: Collection[str], launches: float) -> Waits:
    """The `unawaited` arrays are a thread's own, which are near at hand, and those that take atomics."""
    overlapping = chained = missing = looping = 0.0
    for place in places:
        nest, each = place.nest, place.nest.iterations / place.threads / launches
        shared = [access for access in nest.accesses if access.name not in unawaited]
        if not (loads := [access for access in shared if access.kind == "load"]):
            continue
        # In C and C++, a load cannot be moved above a store through another pointer.
        may_alias = len(loads) < len(shared) and not FORTRAN_FILE.fullmatch(nest.file)
        rounds = 1 + may_alias * _loads_after_stores(shared, nest)
        if not place.sequential:
            chained += rounds * min(1, each) * (nest.id == max(loop.id for loop in place.loops))
            continue
        looping += each
        missing += each * min(1, sum(_new_sectors(tree, place, load) for load in loads))
        if nest.verdict in PORTABLE and not may_alias and not _has_slow_paths(nest):
            overlapping += each
        else:
            chained += each * rounds
    return Waits(overlapping, chained, missing / looping if looping else 0.0)


def _loads_after_stores(accesses: list[Access], nest: Nest) -> float:
    """In one trip."""
    turns = [pair for pair in pairwise(accesses) if pair[0].kind != "load" and pair[1].kind == "load"]
    return sum(min(1, min(store.count, load.count) / max(1, nest.iterations)) for store, load in turns)


def _has_slow_paths(nest: Nest) -> bool:
    """Divisions and maths calls branch to code for rare cases, and loads are not moved across a branch."""
    count = nest.operations
    return count.fp32_div + count.fp64_div + count.fp32_special + count.fp64_special >= nest.iterations


def _new_sectors(tree: NestTree, place: Placement, load: Access) -> float:
    """For each trip. A sequential loop around it that does not move the load finds those sectors cached."""
    strides = {stride.loop: stride for stride in load.strides}
    if (own := strides.get(place.nest.id)) is None:
        return 0.0
    shared_out = {loop.id for loop in place.loops}
    unmoving = {id for id, stride in strides.items() if stride.same > UNMOVED and id > min(shared_out)}
    sweeps = math.prod(trips(tree.nests[id]) for id in unmoving - shared_out)
    return min(1, own.mean_bytes / SECTOR_BYTES) * min(1, load.count / max(1, place.nest.iterations)) / sweeps
