"""How well the smaller profiles predict the largest: as a whole, and in the parts of a ported run."""

import math
from collections.abc import Collection, Sequence

from portcast.advice.result import GrowthCheck
from portcast.forecast.candidates import Candidates
from portcast.profiler.profile import Nest, Profile
from portcast.profiler.profile.matching import TOP, Key, aligned, nest_paths
from portcast.profiler.profile.pooling import pooled
from portcast.profiler.profile.scaled_time import own_amounts, sampled_error, work
from portcast.profiler.profile.scaling import scale
from portcast.profiler.profile.tree import NestTree


def _kernels(profile: Profile) -> list[Nest]:
    return list(Candidates(NestTree(profile)).outermost(None))


def host_loop_share(profile: Profile) -> float:
    """Of the time that a port leaves on the host, the share that is in listed loops."""
    ported = sum(nest.time_share for nest in _kernels(profile))
    in_loops = sum(nest.time_share for nest in profile.nests if nest.parent is None)
    return min(1, max(0, in_loops - ported) / max(1 - ported, 1e-9))


def total_work(profile: Profile) -> float:
    outermost = [nest for nest in profile.nests if nest.parent is None]
    return max(1, sum(map(work, outermost)) or max(map(work, profile.loops), default=0))


def _by_path(profile: Profile, largest: Profile) -> dict[Key, Nest]:
    paths = (path for path, _ in nest_paths(aligned(profile, largest.model_dump(include={"nests"}))))
    return dict(zip(paths, profile.nests, strict=True))


def _stays(path: Key, kernels: Collection[Key], listed: Collection[Key]) -> bool:
    """Whether it is host code, under an outermost loop that both profiles list."""
    while path not in kernels and path[0] != TOP:
        path = path[0]
    return path not in kernels and path in listed


def check_growth(ordered: Sequence[Profile]) -> GrowthCheck | None:
    """Each ratio is predicted over found. A loop that only one side lists counts with the code around it."""
    if len(ordered) < 3 or not {(one.file, one.line) for one in ordered[-2].loops} & {
        (one.file, one.line) for one in ordered[-3].loops
    }:
        return None
    found = pooled(ordered[-1], ordered)
    [scaled] = scale(ordered[:-1], [found.size or 1])
    profiles = scaled.profile, found
    sides = [_by_path(one, found) for one in profiles]
    listed, portable = sides[0].keys() & sides[1].keys(), {nest.id for nest in _kernels(found)}
    kernels = {path for path in listed if sides[1][path].id in portable}

    own_work = scaled.own_work, own_amounts(found, [work(nest) for nest in found.nests])
    host_work = [
        sum(own[nest.id] for path, nest in side.items() if _stays(path, kernels, listed))
        for side, own in zip(sides, own_work, strict=True)
    ]
    ported = [[side[path] for path in kernels] for side in sides]
    expected, seconds = (
        one.cpu_seconds * max(0, 1 - sum(nest.time_share for nest in nests))
        for one, nests in zip(profiles, ported, strict=True)
    )
    error = math.hypot(sampled_error(found, expected), sampled_error(found, seconds))
    floor = max(error, 1e-6 * found.cpu_seconds)
    return GrowthCheck(
        size=found.size or 1,
        work_ratio=total_work(scaled.profile) / total_work(found),
        seconds_ratio=scaled.profile.cpu_seconds / found.cpu_seconds,
        host_work_ratio=_ratio(host_work),
        host_seconds_ratio=max(expected, floor) / max(seconds, floor)
        if abs(expected - seconds) > floor
        else 1,
        bytes_ratio=_ratio(
            [sum(one.invocations * (one.bytes_in + one.bytes_out) for one in nests) for nests in ported]
        ),
        launches_ratio=_ratio([sum(one.invocations for one in nests) for nests in ported]),
    )


def _ratio(pair: Sequence[float]) -> float:
    return max(1, pair[0]) / max(1, pair[1])
