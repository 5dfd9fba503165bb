"""The part of a run that production repeats, apart from what it does once."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from portcast.advice.planning.program import Program
from portcast.advice.production.repetition import runs_stages, steps_in_time
from portcast.advice.transfers.residency import UNNAMED
from portcast.profiler.profile import Nest, Profile, Rank
from portcast.profiler.profile.tree import NestTree, trips

LEAST_MAIN_SHARE = 0.2  # with less of the run, what would be set apart may be the real work
NOTABLE_SHARE = 0.02
STREAMED_SHARE = 0.1  # of a batch's bytes, the most that belong to single items
FEWEST_ITEMS = 1000
MOST_PASSES = 2  # over an array, for each item to have a part of its own


@dataclass(frozen=True)
class MainWork:
    kind: Literal["main loop", "batch"]
    nest: Nest  # the hottest loop that repeats
    profile: Profile  # of the repeated work alone
    settled: frozenset[int]  # arrays that cross the link only once in a long run


def main_work(program: Program, profile: Profile) -> MainWork | None:
    """`profile` is the one that `program` was made from. None if nothing is known to repeat."""
    tree = program.tree
    if profile.stopped:
        steps = tree.nests[profile.stopped.nest]
        return MainWork("main loop", steps, _alone(profile, [steps]), frozenset({UNNAMED, *tree.array_bytes}))
    roots = list(_roots(tree, None))
    # Code that portcast cannot see may call a loop again and again, and then its own time repeats too.
    if not profile.nests or any(
        one.invocations > max(1, profile.processes) and one.time_share >= NOTABLE_SHARE for one in roots
    ):
        return None
    kernels = {nest.id for nest in program.outermost}

    def kernel_share(root: Nest) -> float:
        return sum(nest.time_share for nest in tree.within(root) if nest.id in kernels)

    hottest = max(roots, key=lambda root: (kernel_share(root), root.time_share), default=None)
    if hottest is None:
        return None
    streamed = _streamed(tree, hottest) if hottest.id in kernels else set()
    if hottest.id in kernels and not _is_batch(tree, hottest, streamed):
        return None
    if not (kernel_share(hottest) or steps_in_time(program, hottest)):
        return None
    main = [
        root
        for root in roots
        if root is hottest or (root.time_share >= NOTABLE_SHARE and steps_in_time(program, root))
    ]
    share = sum(root.time_share for root in main)
    # Set-up comes first. Much work afterwards is no output, but a further stage.
    later = sum(root.time_share for root in roots[roots.index(main[0]) :] if root not in main)
    if share < LEAST_MAIN_SHARE or later > share:
        return None
    settled = frozenset({UNNAMED, *tree.array_bytes} - streamed)
    return MainWork(
        "batch" if hottest.id in kernels else "main loop", hottest, _alone(profile, main), settled
    )


def _roots(tree: NestTree, parent: int | None) -> Iterator[Nest]:
    """The outermost loops in source order, looking through those that only run stages."""
    for nest in tree.children[parent]:
        yield from _roots(tree, nest.id) if runs_stages(tree, nest) else [nest]


def _streamed(tree: NestTree, top: Nest) -> set[int]:
    """The arrays of which each iteration has a part of its own, so that they grow with the iterations."""
    return {
        array
        for nest in tree.within(top)
        for access in nest.accesses
        for stride in access.strides
        if stride.loop == top.id and stride.regular > 0.5
        for array in access.arrays
        # A hash has regular steps too, but they go round and round its table.
        if 0 < abs(stride.typical_bytes) * trips(top) <= MOST_PASSES * tree.array_bytes.get(array, math.inf)
    }


def _is_batch(tree: NestTree, top: Nest, streamed: set[int]) -> bool:
    """Many items against the same tables, as in Monte Carlo. More items need no more set-up."""
    own_bytes = sum(use.bytes_in + use.bytes_out for use in top.arrays if use.array in streamed)
    # Without accesses, nothing says which arrays are tables.
    is_seen = any(nest.accesses for nest in tree.within(top)) or not top.arrays
    small = own_bytes <= STREAMED_SHARE * (top.bytes_in + top.bytes_out)
    return is_seen and small and not top.call and trips(top) >= FEWEST_ITEMS


def _alone(profile: Profile, roots: list[Nest]) -> Profile:
    tree = NestTree(profile)
    kept = {nest.id for root in roots for nest in tree.within(tree.nests[root.id])}
    share = min(1, sum(root.time_share for root in roots))
    seconds = share * profile.cpu_seconds

    def rescaled(time_share: float) -> dict[str, object]:
        return {"time_share": min(1, time_share / share)}

    def own(rank: Rank) -> Rank:
        parts = {nest.id: part for nest, part in zip(profile.nests, rank.nests, strict=True)}
        messages = [
            part for one, part in zip(profile.messages, rank.messages, strict=True) if one.nest in kept
        ]
        nests = [part for nest_id, part in parts.items() if nest_id in kept]
        cpu_seconds = sum(parts[root.id].seconds for root in roots)
        return rank.model_copy(update={"cpu_seconds": cpu_seconds, "nests": nests, "messages": messages})

    nests = [
        nest.model_copy(
            update=rescaled(nest.time_share) | {"parent": nest.parent if nest.parent in kept else None}
        )
        for nest in profile.nests
        if nest.id in kept
    ]
    places = {(nest.file, nest.line) for nest in nests}
    # What is set apart is taken to have run on one core.
    threaded = profile.all_cores_seconds and max(
        profile.all_cores_seconds - (profile.cpu_seconds - seconds),
        min(profile.all_cores_seconds, seconds / profile.cores),
    )
    return profile.model_copy(
        update={
            "cpu_seconds": seconds,
            "samples": round(profile.samples * share),
            "nests": nests,
            "loops": [
                one.model_copy(update=rescaled(one.time_share))
                for one in profile.loops
                if (one.file, one.line) in places
            ],
            "spent": [
                one.model_copy(update=rescaled(one.time_share)) for one in profile.spent if one.nest in kept
            ],
            "libraries": {} if profile.spent else profile.libraries,
            "touches": [],
            "unanalysed_share": 0,
            "messages": [one for one in profile.messages if one.nest in kept],
            "ranks": list(map(own, profile.ranks)),
            "all_cores_seconds": threaded,
        }
    )
