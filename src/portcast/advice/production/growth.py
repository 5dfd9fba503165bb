"""A production size from small profiles: the growth laws, how well they hold, and when to refuse."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from portcast.advice.production.growth_check import check_growth, host_loop_share
from portcast.advice.result import Extrapolation, GrowthCheck, GrowthLaw, Seconds
from portcast.advice.text.units import times
from portcast.errors import InputError
from portcast.profiler.profile import Profile
from portcast.profiler.profile.caches import POOR_CORES, misses, with_misses
from portcast.profiler.profile.pooling import pooled
from portcast.profiler.profile.scaled_time import own_amounts, own_seconds
from portcast.profiler.profile.scaling import Scaled, scale

LISTED_SHARE = 0.02
# Doubts, as logarithms at the ends of a 90% interval. They are judgements; see docs/contributing/forecast.md.
ROUGHNESS = 0.1  # of a count that no curve gives exactly, at each profiled size
GUESSED_POWER = 1.0  # of the power of a loop that only the largest profile has
CACHE_DOUBT, MOST_CACHE_DOUBT = 0.1, math.log(2)  # of the time for an operation, as the work grows e-fold
MOST_DOUBT = math.log(4)  # of the work; beyond it, the profiles do not determine the size
MOST_DISTURBED = 0.5  # a busy machine halves a core's speed at worst
MOST_PART_DOUBT = math.log(10)  # of a part of the ported run


class PlainRun(NamedTuple):
    """One plain run on one core, at a size above the profiles'."""

    size: float
    seconds: float


def read_anchor(text: str) -> PlainRun:
    try:
        anchor = PlainRun(*map(float, text.strip().removesuffix("s").split(":")))
    except (TypeError, ValueError):
        anchor = PlainRun(0, 0)
    if not all(0 < value < math.inf for value in anchor):
        raise InputError(f"--anchor takes SIZE:SECONDS, such as 40:18.5, not {text!r}")
    return anchor


def at_size(
    profiles: Sequence[Profile], size: float | None, anchor: PlainRun | None = None
) -> tuple[Profile, Extrapolation | None]:
    """The profile to advise on. Without a size, it is the anchor's or else the largest profile's."""
    ordered = sorted(profiles, key=lambda profile: profile.size or 0)
    size = size or (anchor and anchor.size) or None
    if size is None:
        return pooled(ordered[-1], ordered), None
    if measured := [profile for profile in profiles if profile.size == size]:
        return pooled(measured[0], ordered), None
    scaled = _anchored(ordered, size, anchor) if anchor else scale(ordered, [size])[0]
    check = check_growth(ordered)
    if check and not anchor and size > check.size:
        _stretch(scaled.profile, _undisturbed(ordered[-1], check))
    timed = {one.size or 1: one.cpu_seconds for one in ordered} | (dict([anchor]) if anchor else {})
    nearest = min(timed, key=lambda known: abs(math.log(size / known)))
    work_doubt = _power_doubt(ordered, scaled, check) * abs(math.log(size / nearest))
    if work_doubt > MOST_DOUBT:
        raise InputError(
            f"sizes {', '.join(f'{one.size:g}' for one in ordered)} do not determine size {size:g}: its "
            f"work could be {times(math.exp(work_doubt))} more or less. Profile at sizes further apart, or "
            "time one plain run at a large size and give it as --anchor SIZE:SECONDS"
        )
    cache_doubt = min(
        MOST_CACHE_DOUBT, CACHE_DOUBT * abs(math.log(scaled.profile.cpu_seconds / timed[nearest]))
    )
    noise = (
        abs(math.log(check.seconds_ratio / check.work_ratio)) / math.sqrt(2) if check and not anchor else 0
    )
    memory_doubt = 1 if anchor else _memory_doubt(ordered[-1], scaled.profile)
    return scaled.profile, Extrapolation(
        laws=_laws(scaled),
        check=check,
        doubt=math.exp(math.hypot(work_doubt, cache_doubt, noise, math.log(memory_doubt))),
        memory_doubt=memory_doubt,
        part_doubts=_part_doubts(ordered, size, check),
        anchor=anchor._asdict() if anchor else None,
    )


def _anchored(ordered: Sequence[Profile], size: float, anchor: PlainRun) -> Scaled:
    """A run that is quicker than forecast did less work. One that is slower has outgrown a cache."""
    plain = scale(ordered, [anchor.size])[0].profile
    largest = ordered[-1]
    if (span := math.log(anchor.size / (largest.size or 1))) <= 0:
        raise InputError(f"the anchor's size must be above the largest profile's, which is {largest.size:g}")
    if anchor.seconds <= largest.cpu_seconds:
        raise InputError(
            f"the anchor's {anchor.seconds:g} s are no more than the largest profile's "
            f"{largest.cpu_seconds:.2g} s. Time it on one core of the same machine, with the same steps"
        )
    flatter_by = max(0, math.log(plain.cpu_seconds / anchor.seconds) / span)
    there, scaled = scale(ordered, [anchor.size, size], flatter_by)
    reach = min(1, max(0, math.log(size / (largest.size or 1)) / span))
    _stretch(scaled.profile, (anchor.seconds / there.profile.cpu_seconds) ** reach)
    return scaled


def _stretch(profile: Profile, factor: float) -> None:
    profile.cpu_seconds *= factor
    if profile.all_cores_seconds:
        profile.all_cores_seconds *= factor


def _undisturbed(largest: Profile, check: GrowthCheck) -> float:
    """A run that is slower than the others predict, and not for its caches, may have met a busy machine.

    Its time for an operation then counts as much as theirs.
    """
    missing = max(sum(map(sum, misses(largest, core).values())) for core in POOR_CORES)
    if missing > CACHE_DOUBT * largest.cpu_seconds:
        return 1
    return math.sqrt(min(1, max(MOST_DISTURBED, check.seconds_ratio / check.work_ratio)))


def _memory_doubt(largest: Profile, scaled: Profile) -> float:
    """How many times as long the run would take on a core with a poor memory."""
    before, after = own_seconds(largest), own_seconds(scaled)
    poor = max(sum(with_misses(largest, scaled, before, after, core).values()) for core in POOR_CORES)
    return 1 + max(0, poor - sum(after.values())) / scaled.cpu_seconds


def _part_doubts(ordered: Sequence[Profile], size: float, check: GrowthCheck | None) -> dict[str, float]:
    """What the check missed over one step, it may miss again over each such step to the size."""
    if not check:
        return {}
    before, largest = (one.size or 1 for one in ordered[-2:])
    steps = max(0, math.log(size / largest)) / math.log(largest / before)

    def doubt(*ratios: float) -> float:
        return math.exp(min(MOST_PART_DOUBT, steps * max(abs(math.log(ratio)) for ratio in ratios)))

    return {
        "host": doubt(check.host_seconds_ratio, check.host_work_ratio ** host_loop_share(ordered[-1])),
        "kernels": doubt(check.bytes_ratio),
        "launches": doubt(check.launches_ratio),
        "transfers": doubt(check.bytes_ratio),
    }


def speedup_doubt(extrapolation: Extrapolation | None, timing: Seconds, over_node: bool = False) -> float:
    """The factor by which extrapolation may put a speedup off. Each part counts by its share of the run.

    A node is forecast from the same counts, so neither their doubt nor one core's bears on the ratio to it.
    """
    if not extrapolation:
        return 1
    longer = sum(getattr(timing, part) * (doubt - 1) for part, doubt in extrapolation.part_doubts.items())
    common = math.sqrt(max(0, math.log(extrapolation.doubt) ** 2 - math.log(extrapolation.memory_doubt) ** 2))
    return math.exp(math.hypot(0 if over_node else common, math.log1p(longer / timing.total)))


def _own_shares(profile: Profile) -> dict[int, float]:
    return own_amounts(profile, [nest.time_share for nest in profile.nests])


def _power_doubt(ordered: Sequence[Profile], scaled: Scaled, check: GrowthCheck | None) -> float:
    """How far the power of the size may be off, over the loops by their time. Exact curves have no doubt."""
    least, *_, largest = sizes = [one.size or 1 for one in ordered]
    missed = abs(math.log(check.work_ratio)) / math.log(largest / sizes[-2]) if check else 0
    inexact = max(missed, ROUGHNESS / math.log(largest / least))
    shares = _own_shares(scaled.profile)
    return sum(
        shares[id] * (GUESSED_POWER if law.sizes == 1 else inexact)
        for id, law in scaled.laws.items()
        if not law.exact
    )


def _laws(scaled: Scaled) -> list[GrowthLaw]:
    """Each law that governs a notable part of the time, with the hottest loop that follows it."""
    shares, nests = _own_shares(scaled.profile), {nest.id: nest for nest in scaled.profile.nests}
    groups: dict[tuple[float, int, bool], list[int]] = defaultdict(list)
    for nest_id in sorted(shares, key=lambda nest_id: -shares[nest_id]):
        law = scaled.laws[nest_id]
        groups[round(law.power, 1 + law.exact), law.logarithms, law.exact].append(nest_id)
    laws = [
        GrowthLaw(
            file=nests[ids[0]].file,
            line=nests[ids[0]].line,
            function=nests[ids[0]].function,
            time_share=min(1, sum(shares[id] for id in ids)),
            power=power,
            logarithms=logarithms,
            exact=exact,
        )
        for (power, logarithms, exact), ids in groups.items()
    ]
    return sorted((law for law in laws if law.time_share >= LISTED_SHARE), key=lambda law: -law.time_share)
