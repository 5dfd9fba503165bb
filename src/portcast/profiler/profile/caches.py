"""What a loop's loads and stores cost a CPU core once its data has outgrown the caches."""

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from portcast.profiler.profile import Access, Nest, Profile
from portcast.profiler.profile.tree import NestTree, trips

LINE_BYTES, PAGE_BYTES, MEBIBYTE = 64, 4096, 2**20
JUMP_RANGE_BYTES = (MEBIBYTE, 1024 * MEBIBYTE)  # from a core's own cache to beyond all caches and page tables
MANY_PAGES = 256  # a loop that strides over fewer finds them at hand the next time


class Core(NamedTuple):
    cache_bytes: float
    bytes_per_second: float  # from memory
    jump_seconds: float  # more for each doubling of the range; it is small because misses overlap


# A profile says nothing of its machine's memory. The forecast is for a good core, the doubt for poor ones.
GOOD_CORE = Core(32 * MEBIBYTE, 20e9, 0.6e-9)
POOR_CORES = Core(32 * MEBIBYTE, 7e9, 2e-9), Core(2 * MEBIBYTE, 7e9, 2e-9)


class Misses(NamedTuple):
    """Of a nest's own code."""

    stream_seconds: float  # the least that its sweeps can take; arithmetic goes on meanwhile
    jump_seconds: float  # what its gathers and long strides add


def misses(profile: Profile, core: Core) -> dict[int, Misses]:
    tree = NestTree(profile)
    return {nest.id: _of_nest(tree, nest, core) for nest in profile.nests}


def with_misses(
    base: Profile, scaled: Profile, before: Mapping[int, float], after: Mapping[int, float], core: Core
) -> dict[int, float]:
    """Each nest's own seconds `after` scaling, with the misses that its seconds `before` did not yet hold."""
    seconds, were, are = dict(after), misses(base, core), misses(scaled, core)
    for old, new in zip(base.nests, scaled.nests, strict=True):
        was, now = were[old.id], are[old.id]
        if (more := new.iterations / max(1, old.iterations)) > 1:
            # A loop that has already beaten this core's memory shows that the real one's is faster.
            faster = min(1, before[old.id] / was.stream_seconds) if was.stream_seconds else 1
            jumps = max(0, now.jump_seconds - more * was.jump_seconds)
            seconds[old.id] = max(after[old.id] + jumps, faster * now.stream_seconds)
    return seconds


def _of_nest(tree: NestTree, nest: Nest, core: Core) -> Misses:
    # The accesses of one loop to one array share their lines, as a stencil's do.
    streamed: dict[tuple[int, ...], float] = defaultdict(float)
    jumps: dict[tuple[int, ...], float] = defaultdict(float)
    around = list(tree.around(nest))
    for access in nest.accesses:
        own = next((stride for stride in access.strides if stride.loop == nest.id), None)
        if not own or not (arrays := tuple(access.arrays)):
            continue
        reached = max(_used_bytes(one, access) for one in around)
        if own.regular < 0.5 and own.mean_bytes > LINE_BYTES:
            window = min(reached, own.reach * max(tree.array_bytes[id] for id in arrays))
            far = own.mean_bytes / (2 * LINE_BYTES)  # a step counts as two lines at most
            jumps[arrays] = max(jumps[arrays], access.count * far * _doublings(window))
        elif abs(own.typical_bytes) >= PAGE_BYTES and trips(nest) >= MANY_PAGES:
            jumps[arrays] = max(jumps[arrays], access.count * _doublings(reached))
        else:
            again = [_fetched_again(tree, access, inner, outer, core) for inner, outer in pairwise(around)]
            moved = min(max(again, default=0), access.count * min(own.mean_bytes, LINE_BYTES))
            streamed[arrays] = max(streamed[arrays], moved)
    return Misses(sum(streamed.values()) / core.bytes_per_second, sum(jumps.values()) * core.jump_seconds)


def _fetched_again(tree: NestTree, access: Access, inner: Nest, outer: Nest, core: Core) -> float:
    """The bytes that `outer` comes back to, if what it goes through meanwhile has pushed them out."""
    swept, distinct = (_used_bytes(one, access) * one.invocations for one in (inner, outer))
    between = min(_bytes(outer), sum(map(_bytes, tree.children[outer.id])))
    return max(0, swept - distinct) * max(0, 1 - core.cache_bytes / max(1, between))


def _bytes(nest: Nest) -> float:
    return max(sum(max(use.bytes_in, use.bytes_out) for use in nest.arrays), nest.bytes_in, nest.bytes_out)


def _used_bytes(nest: Nest, access: Access) -> float:
    uses = [use for use in nest.arrays if use.array in access.arrays]
    return max((max(use.bytes_in, use.bytes_out) for use in uses), default=0)


def _doublings(range_bytes: float) -> float:
    least, most = JUMP_RANGE_BYTES
    return math.log2(min(most, max(least, range_bytes)) / least)
