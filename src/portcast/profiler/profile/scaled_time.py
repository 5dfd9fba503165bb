"""The CPU time of a profile at another size, and its shares, from the work that each loop will do there."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from portcast.profiler.profile import Loop, Nest, Profile, Spent
from portcast.profiler.profile.caches import GOOD_CORE, with_misses
from portcast.profiler.profile.matching import Key

STEEPEST = 4  # the highest power of the size
NOISE_DEVIATIONS = 2  # of a count of samples
PROCESS_SECONDS = 0.02  # by which starting and ending a process varies on a busy machine
BYTE_SECONDS = 1e-9  # a judgement: what brief code takes to allocate, set or check a byte


def work(loop: Loop) -> float:
    """Operations and trips: what a loop's time is taken to be proportional to."""
    counted = sum(vars(loop.operations).values())
    return float(max(counted, loop.flops) + loop.iterations * (not counted))


def own_amounts(profile: Profile, amounts: Sequence[float]) -> dict[int, float]:
    """Each nest's amount less those of the nests inside it."""
    own = {nest.id: amount for nest, amount in zip(profile.nests, amounts, strict=True)}
    for nest, amount in zip(profile.nests, amounts, strict=True):
        if nest.parent is not None:
            own[nest.parent] -= amount
    return {nest_id: max(0.0, amount) for nest_id, amount in own.items()}


def _data_bytes(profile: Profile) -> float:
    """What is allocated, or else what the largest loop goes through."""
    calls = [nest for nest in profile.nests if nest.call]
    swept = (max(loop.bytes_in, loop.bytes_out) for loop in (*profile.loops, *calls))
    return max([1, sum(array.size_bytes for array in profile.arrays), *swept])


def _in_loops(profile: Profile) -> float:
    """The share of the time that is in nests. A profile that lists none has only the figure it states."""
    if not profile.nests:
        return 1 - profile.unanalysed_share
    return min(1.0, sum(nest.time_share for nest in profile.nests if nest.parent is None))


def sampled_error(profile: Profile, seconds: float) -> float:
    """How far a part of the run that took this long may be off."""
    if not profile.samples:
        return 0
    sample = profile.cpu_seconds / max(100, profile.samples)
    return math.hypot(NOISE_DEVIATIONS * math.sqrt(sample * (seconds + sample)), PROCESS_SECONDS)


def _outside_seconds(profile: Profile, counted: Collection[Key] = ()) -> float:
    """The time outside the loops, less that of the `counted` calls."""
    calls = sum(part.time_share for part in profile.spent if part.nest is None and _call(part) in counted)
    return profile.cpu_seconds * max(0, 1 - _in_loops(profile) - calls)


def _call(part: Spent) -> Key:
    return part.function, part.library, part.call


def _call_growth(base: Profile, scaled: Profile) -> dict[Key, float]:
    """A library function that is called more often outside the loops takes as much longer."""
    return {
        _call(old): new.calls / old.calls
        for old, new in zip(base.spent, scaled.spent, strict=True)
        if old.nest is None and new.calls != old.calls > 0
    }


def _remainder_growth(small: Profile, large: Profile, scaled: Profile, counted: Collection[Key]) -> float:
    """Time outside the loops has no counts, and often only a few samples.

    Part of it is fixed, and part grows as the data does. The second part is what that much data plausibly
    takes, as far as the samples allow. What clearly outgrows the data follows a power law, which is no
    steeper than the loops' own work.
    """
    before, after = (_outside_seconds(one, counted) for one in (small, large))
    if after <= 0:
        return 1
    before_error, after_error = sampled_error(small, before), sampled_error(large, after)
    least_bytes, most_bytes = _data_bytes(small), _data_bytes(large)
    wider = most_bytes / least_bytes
    if after - wider * before <= math.hypot(after_error, wider * before_error) + 1e-9 * after:
        if wider <= 1:
            return 1
        error = math.hypot(before_error, after_error)
        low, high = ((after - before + sign * error) / (1 - 1 / wider) for sign in (-1, 1))
        shown = (after - before) / (1 - 1 / wider) if low > 0 else 0
        growing = min(after, max(0, shown, min(high, BYTE_SECONDS * most_bytes)))
        return 1 + growing / after * (_data_bytes(scaled) / most_bytes - 1)
    ratio = max(1, after / max(before, before_error, 1e-3 * after))
    if large.unanalysed_share < 0.5:  # otherwise the loops say little of the program
        least, most = (max(map(work, one.loops), default=1.0) or 1.0 for one in (small, large))
        ratio = max(1, min(ratio, most / least))
    small_size, large_size, size = (one.size or 1 for one in (small, large, scaled))
    return float((size / large_size) ** min(STEEPEST, math.log(ratio) / math.log(large_size / small_size)))


def own_seconds(profile: Profile) -> dict[int, float]:
    return own_amounts(profile, [nest.time_share * profile.cpu_seconds for nest in profile.nests])


def _grown_seconds(base: Profile, own_work: Mapping[int, float]) -> tuple[dict[int, float], dict[int, float]]:
    """Each nest's own time before and after. It keeps the time for an operation that it had."""
    before = own_amounts(base, [work(nest) for nest in base.nests])
    seconds = own_seconds(base)
    # A loop that drew few samples is pulled towards the program's mean time per operation.
    sample_seconds = base.cpu_seconds / base.samples if base.samples else 0.0
    sample_work = sample_seconds * sum(before.values()) / max(sum(seconds.values()), 1e-12)
    grown = {}
    for nest_id, time in seconds.items():
        old, new = before[nest_id], own_work[nest_id]
        rate = (time + sample_seconds) / (old + sample_work) if old else 0.0
        grown[nest_id] = time + rate * (new - old) if new >= old else time * new / old
    return seconds, grown


def scale_time(profile: Profile, ordered: Sequence[Profile], own_work: Mapping[int, float]) -> None:
    """Set the time and its shares in `profile`, which has the largest run's times and its own counts."""
    base = ordered[-1]
    before, own = _grown_seconds(base, own_work)
    own = with_misses(base, profile, before, own, GOOD_CORE)
    grown = dict(own)
    for nest in reversed(base.nests):
        if nest.parent is not None:
            grown[nest.parent] += grown[nest.id]

    in_loops = sum(grown[nest.id] for nest in base.nests if nest.parent is None)
    loop_seconds = [
        old.time_share * base.cpu_seconds * work(new) / max(work(old), 1)
        for old, new in zip(base.loops, profile.loops, strict=True)
    ]
    if not base.nests and base.loops:
        hottest = max(base.loops, key=lambda loop: loop.time_share).time_share
        in_loops = max(loop_seconds) * _in_loops(base) / max(hottest, 1e-12)
    calls = _call_growth(base, profile)
    outside = _remainder_growth(ordered[0], base, profile, calls)
    remainder = outside * _outside_seconds(base, calls) + base.cpu_seconds * sum(
        part.time_share * calls.get(_call(part), 0) for part in base.spent if part.nest is None
    )
    total = profile.cpu_seconds = max(in_loops + remainder, 1e-9)
    growth = total / base.cpu_seconds

    nests_at: dict[tuple[str, int, str], list[Nest]] = defaultdict(list)
    for nest in profile.nests:
        nest.time_share = min(1.0, grown[nest.id] / total)
        nests_at[nest.file, nest.line, nest.function].append(nest)
    for loop, time in zip(profile.loops, loop_seconds, strict=True):
        nests = nests_at[loop.file, loop.line, loop.function]
        loop.time_share = min(1.0, sum(nest.time_share for nest in nests) if nests else time / total)
    for part in profile.spent:
        if part.nest is None:
            factor = calls.get(_call(part), outside)
        else:
            factor = own[part.nest] / max(before[part.nest], 1e-12)
        part.time_share = min(1.0, part.time_share * factor / growth)
    profile.loops.sort(key=lambda loop: -loop.time_share)
    profile.unanalysed_share = min(1.0, remainder / total)
    # A sample stands for the host's time that may have been missed, which grows only as the host's work does.
    profile.samples = round(base.samples * max(1, growth / max(outside, 1e-12)))
    if base.all_cores_seconds is not None:
        profile.all_cores_seconds = base.all_cores_seconds * growth
