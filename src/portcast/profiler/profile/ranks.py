"""An MPI program's profile, cut down to the ranks that share one GPU."""

from collections import defaultdict
from itertools import cycle, islice

from portcast.errors import InputError
from portcast.profiler.profile import Loop, Nest, Operations, Part, Profile, Rank, Touch
from portcast.profiler.profile.calls import refit
from portcast.profiler.profile.scaled_time import own_amounts, work

MOST_RANKS_PER_GPU = 1024


def work_seconds(rank: Rank) -> float:
    return rank.cpu_seconds - sum(part.seconds for part in rank.messages)


def on_one_gpu(profile: Profile, ranks_per_gpu: int = 1) -> Profile:
    """The work of the slowest ranks, which set the pace. With too few ranks, the profile's are repeated.

    `ranks` keeps them all, slowest first, and `processes` says how many of them the counts cover.
    """
    if not profile.ranks:
        if ranks_per_gpu > 1:
            raise InputError(
                "--ranks-per-gpu needs a profile of an MPI program that lists its `ranks`, and this one does "
                "not. Profile the program under its launcher, as in `-- mpirun -n 2 ./program`."
            )
        return profile
    ordered = sorted(profile.ranks, key=lambda rank: -work_seconds(rank))
    ordered = list(islice(cycle(ordered), max(len(ordered), ranks_per_gpu)))
    group, cut = ordered[:ranks_per_gpu], profile.model_copy(deep=True)
    cut.ranks, cut.processes = ordered, ranks_per_gpu
    cut.cpu_seconds = max(1e-9, sum(rank.cpu_seconds for rank in group))
    ratio = cut.cpu_seconds / profile.cpu_seconds
    cut.samples = round(profile.samples * ratio)
    cut.all_cores_seconds = profile.all_cores_seconds and profile.all_cores_seconds * ratio

    parts = [_summed([rank.nests[index] for rank in group]) for index in range(len(profile.nests))]
    _cut_nests(cut, profile, parts)
    _cut_touches(cut.touches, ranks_per_gpu / len(profile.ranks))
    _cut_spent(cut, profile)
    _cut_loops(cut, profile)
    for index, message in enumerate(cut.messages):
        part, whole = (_summed([rank.messages[index] for rank in ranks]) for ranks in (group, profile.ranks))
        message.seconds, message.calls = part.seconds, part.times
        for buffer in message.buffers:
            buffer.calls = _times(buffer.calls, part.times / max(1, whole.times))
            buffer.total_bytes = round(buffer.total_bytes * part.amount / max(1, whole.amount))
    return cut


def _summed(parts: list[Part]) -> Part:
    return Part(*(sum(column) for column in zip(*parts, strict=True)))


def _times(count: int, factor: float) -> int:
    """What happens at all happens once."""
    return max(round(count * factor), bool(count and factor))


def _cut_touches(touches: list[Touch], factor: float) -> None:
    for touch in touches:
        touch.visits = _times(touch.visits, factor)


def _cut_nests(cut: Profile, whole: Profile, parts: list[Part]) -> None:
    """A nest's own code goes with its iterations, and its totals with the work of all that is inside it."""
    trips = {
        nest.id: part.amount / max(1, nest.iterations) for nest, part in zip(whole.nests, parts, strict=True)
    }
    own = own_amounts(whole, [work(nest) for nest in whole.nests])
    before, after = dict(own), {nest_id: amount * trips[nest_id] for nest_id, amount in own.items()}
    for nest in reversed(whole.nests):
        if nest.parent is not None:
            before[nest.parent] += before[nest.id]
            after[nest.parent] += after[nest.id]
    for nest, part in zip(cut.nests, parts, strict=True):
        total = after[nest.id] / before[nest.id] if before[nest.id] else trips[nest.id]
        each = total * nest.invocations / part.times if part.times else 0
        nest.time_share = min(1, part.seconds / cut.cpu_seconds)
        nest.invocations, nest.iterations = part.times, part.amount
        nest.operations = Operations(**{name: round(count * total) for name, count in nest.operations})
        nest.flops, nest.masked_operations = round(nest.flops * total), round(nest.masked_operations * total)
        nest.bytes_in, nest.bytes_out = round(nest.bytes_in * each), round(nest.bytes_out * each)
        for use in nest.arrays:
            use.bytes_in, use.bytes_out = round(use.bytes_in * each), round(use.bytes_out * each)
        for access in nest.accesses:
            access.count = round(access.count * trips[nest.id])
        for reduction in nest.reductions:
            reduction.updates = round(reduction.updates * total)
        _cut_touches(nest.touches, trips[nest.id])
        refit(nest)


def _cut_spent(cut: Profile, whole: Profile) -> None:
    """Within a nest, the functions keep their proportions."""

    def own_shares(profile: Profile) -> dict[int | None, float]:
        shares: dict[int | None, float] = {None: 1} | {nest.id: nest.time_share for nest in profile.nests}
        for nest in profile.nests:
            shares[nest.parent] -= nest.time_share
        return shares

    before, after = own_shares(whole), own_shares(cut)
    for part in cut.spent:
        part.time_share = min(1, part.time_share * max(0, after[part.nest]) / max(1e-12, before[part.nest]))
    cut.unanalysed_share = max(0, after[None])


def _cut_loops(cut: Profile, whole: Profile) -> None:
    """Each loop follows the nests at its place."""
    pairs: dict[tuple[str, int], list[tuple[Nest, Nest]]] = defaultdict(list)
    for old, new in zip(whole.nests, cut.nests, strict=True):
        pairs[old.file, old.line].append((old, new))

    def ratio(loop: Loop, name: str) -> float:
        before, after = (
            sum(getattr(pair[side], name) for pair in pairs[loop.file, loop.line]) for side in (0, 1)
        )
        return float(after / before) if before else 1

    for loop in cut.loops:
        loop.time_share = min(1, loop.time_share * ratio(loop, "time_share"))
        total = ratio(loop, "flops" if loop.flops else "iterations")
        loop.operations = Operations(**{name: round(count * total) for name, count in loop.operations})
        for name in ("invocations", "iterations", "flops", "bytes_in", "bytes_out"):
            setattr(loop, name, round(getattr(loop, name) * ratio(loop, name)))
    cut.loops.sort(key=lambda loop: -loop.time_share)
