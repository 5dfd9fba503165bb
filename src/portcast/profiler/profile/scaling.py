"""Several profiles of one program at small sizes in, a profile at another size out."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from portcast.errors import InputError
from portcast.profiler.profile import Operations, Profile
from portcast.profiler.profile.bounds import keep_within_arrays
from portcast.profiler.profile.calls import rescale_calls
from portcast.profiler.profile.lone_counts import LoneCounts
from portcast.profiler.profile.matching import (
    LEAST,
    OWN_WORK,
    PATH_PARTS,
    Key,
    aligned,
    counts_of,
    nest_paths,
    same_arrays,
)
from portcast.profiler.profile.pooling import pooled
from portcast.profiler.profile.scaled_time import scale_time
from portcast.profiler.profile.scaled_time import work as work
from portcast.stats.growth import Floats, Growth, fade, fit_growth

FURTHEST = 1e9  # times the largest profiled size
_TOTALS = {
    "invocations",
    "iterations",
    "flops",
    "count",
    "updates",
    "work",
    OWN_WORK,
    *Operations.model_fields,
}
# A count that jumps with the size, as the cells of a box do, strays this far from its law within a few sizes.
STEPS = 1.25
WILD = 2  # a curve that misses one of its own counts by this factor is no law
MAIN_SHARE = 0.1  # of the trips of the loop that has most


class CountLaw(NamedTuple):
    """How a count grows in the end: as size ** power * log2(size) ** logarithms."""

    power: float
    logarithms: int
    exact: bool  # its curve gives the count in every profile
    sizes: int  # how many profiles have the count


class Scaled(NamedTuple):
    profile: Profile
    laws: dict[int, CountLaw]  # of each nest's own work, by its id
    own_work: dict[int, float]  # each nest's, less that of the nests inside it


def extrapolate(profiles: Sequence[Profile], size: float) -> Profile:
    """The profile that a run at `size` is expected to give. Each profile must state its own `size`."""
    return extrapolate_all(profiles, [size])[0]


def extrapolate_all(profiles: Sequence[Profile], sizes: Sequence[float]) -> list[Profile]:
    """As `extrapolate`, for many sizes at little more than the cost of one."""
    return [one.profile for one in scale(profiles, sizes)]


def scale(profiles: Sequence[Profile], sizes: Sequence[float], flatter_by: float = 0) -> list[Scaled]:
    """Loops and strides are those of the largest profile. Each count follows its own curve.

    `flatter_by` lowers the power of the size in counts of work that no curve gives exactly.
    """
    ordered = _ordered(profiles, sizes)
    largest = ordered[-1] = pooled(ordered[-1], ordered)
    dumps = [largest.model_dump()]
    dumps[:0] = [aligned(one, dumps[-1]) for one in ordered[:-1]]
    paths = [[path for path, _ in nest_paths(dump)] for dump in dumps]
    counts = [
        {
            key: holder[name] - LEAST.get(name, 0)
            for key, holder, name in counts_of(dump, same_arrays(dump, dumps[-1]))
        }
        | _work(one, own_paths, dict.fromkeys(paths[-1]))
        for one, dump, own_paths in zip(ordered, dumps, paths, strict=True)
    ]
    known, targets = (
        np.array([profile.size for profile in ordered], dtype=float),
        np.array(sizes, dtype=float),
    )
    grown, laws = _grow(known, counts, targets, flatter_by)
    if lone := [key for key in counts[-1] if key not in grown]:
        rules = LoneCounts(ordered, dumps[-1], counts, grown, targets)
        spans = np.log(targets / known[-1])
        furthest = int(np.abs(spans).argmax())
        for key in lone:
            factor = rules.factor(key)
            grown[key] = counts[-1][key] * factor
            power = np.log(max(factor[furthest], 1e-12)) / spans[furthest] if spans[furthest] else 0
            laws[key] = CountLaw(float(power), 0, False, 1)
    _keep_within_parents(paths[-1], counts[-1], grown, laws)
    guessed = sum(key[0] == "loop" and key[-1] == "iterations" for key in lone)
    own_keys = {nest.id: (*path, OWN_WORK) for nest, path in zip(largest.nests, paths[-1], strict=True)}
    exact, arrays = (
        {key for key, law in laws.items() if law.exact},
        {one.id: one.id for one in largest.arrays},
    )

    results = []
    for index, size in enumerate(sizes):
        content = largest.model_dump()
        for key, holder, name in counts_of(content, arrays):
            value = float(grown[key][index])
            # Whatever ran in the largest profile still runs once at a smaller size.
            holder[name] = LEAST[name] + value if name in LEAST else max(round(value), min(1, holder[name]))
        profile = Profile.model_validate(
            content | {"size": size, "warnings": _warnings(ordered, size, guessed)}
        )
        keep_within_arrays(profile, largest, paths[-1], exact)
        for old, new in zip(largest.nests, profile.nests, strict=True):  # an estimate, too rough for a curve
            new.masked_operations = round(old.masked_operations * work(new) / max(1, work(old)))
        own_work = {id: float(grown[key][index]) for id, key in own_keys.items()}
        scale_time(profile, ordered, own_work)
        rescale_calls(profile, largest)
        results.append(Scaled(profile, {id: laws[key] for id, key in own_keys.items()}, own_work))
    return results


def _grow(
    known: Floats, counts: Sequence[dict[Key, float]], targets: Floats, flatter_by: float
) -> tuple[dict[Key, Floats], dict[Key, CountLaw]]:
    """Each count that two or more profiles have, at the target sizes, and its law."""
    # A loop that is cold in a small run is missing from that profile, so some counts have fewer sizes.
    by_runs: dict[tuple[int, ...], list[Key]] = defaultdict(list)
    for key in counts[-1]:
        if len(runs := tuple(run for run, seen in enumerate(counts) if key in seen)) > 1:
            by_runs[runs].append(key)
    grown: dict[Key, Floats] = {}
    laws: dict[Key, CountLaw] = {}
    beyond, steepest = np.maximum(1, targets[:, None] / known[-1]), 0.0
    for runs, keys in sorted(by_runs.items(), key=lambda pair: -len(pair[0])):
        table = np.array([[counts[run][key] for key in keys] for run in runs], dtype=float)
        seen, edge_effects = known[list(runs)], np.array([key[-1] in LEAST for key in keys])
        values, leading, exact = growth = fit_growth(seen, table, np.append(targets, seen))
        values, fitted = np.split(values, [len(targets)])
        trips = np.array([key[-1] == "iterations" for key in keys])
        steepest = max(steepest, leading[exact & trips, 0].max(initial=0))
        stepped = _stepped(seen, table, _wild(table, fitted, trips), growth, steepest)
        values = np.where(stepped & (beyond > 1), table[-1] * beyond**steepest, values)
        leading[stepped] = steepest, 0
        loose = ~exact & ~np.array(["bytes" in key[-1] for key in keys])
        lowered = np.minimum(flatter_by, leading[:, 0]) * loose
        values, leading[:, 0] = values / beyond**lowered, leading[:, 0] - lowered
        values = np.where(edge_effects, fade(seen, table, targets), values)
        grown.update(zip(keys, values.T, strict=True))
        for key, (power, logarithms), fits in zip(keys, leading.tolist(), exact.tolist(), strict=True):
            laws[key] = CountLaw(power, round(logarithms), fits, len(runs))
    return grown, laws


def _keep_within_parents(
    paths: Sequence[Key], largest: dict[Key, float], grown: dict[Key, Floats], laws: dict[Key, CountLaw]
) -> None:
    """A nest with an inexact curve through fewer profiles than its parent's may not outgrow the parent."""
    cuts: dict[Key, Floats] = {}
    for path in paths:
        own, whole = (*path, "work"), (*path[0], "work")
        if path[0] in cuts:
            cuts[path] = cuts[path[0]]
        elif whole in laws and not laws[own].exact and laws[own].sizes < laws[whole].sizes:
            cuts[path] = np.minimum(1, grown[whole] / np.maximum(grown[own], 1))
    for key in largest if cuts else ():
        path, name = key[:PATH_PARTS], key[-1]
        entries = name == "invocations" and path[0] not in cuts
        if path in cuts and name in _TOTALS and not entries and not laws[key].exact:
            grown[key] = grown[key] * cuts[path]


def _wild(counts: Floats, fitted: Floats, trips: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which counts jump so that their curve says nothing. A jump in a main loop is taken to be real."""
    wild = (np.maximum(fitted, counts) > WILD * np.maximum(1, np.minimum(fitted, counts))).any(axis=0)
    main = trips & (counts[-1] >= MAIN_SHARE * counts[-1, trips].max(initial=0))
    return np.asarray(wild & ~(wild & main).any())


def _stepped(
    sizes: Floats, counts: Floats, wild: NDArray[np.bool_], growth: Growth, steepest: float
) -> NDArray[np.bool_]:
    """Which counts only seem to outgrow all the program's exact ones, by a jump or by steps."""
    level = counts / (sizes[:, None] / sizes[-1]) ** steepest
    powers, logarithms = growth.leading.T
    doubtful = wild | (level.max(axis=0) <= STEPS * level.min(axis=0))
    return np.asarray(doubtful & ~growth.exact & (powers > steepest) & (logarithms == 0) & (steepest > 0))


def _ordered(profiles: Sequence[Profile], sizes: Sequence[float]) -> list[Profile]:
    if any(profile.size is None for profile in profiles):
        raise InputError("every profile needs its problem size: give `--size N` to `portcast profile`")
    ordered = sorted(profiles, key=lambda profile: profile.size or 0)
    if len(ordered) < 2 or len({profile.size for profile in ordered}) < len(ordered):
        raise InputError("forecasting another size needs two or more profiles, each at a size of its own")
    for size in sizes:
        if not 0 < size <= FURTHEST * (ordered[-1].size or 0):
            raise InputError(
                f"the size must be positive and within {FURTHEST:g} times the profiles', not {size:g}"
            )
    places = [{(loop.file, loop.line) for loop in profile.loops} for profile in ordered]
    if places[-1] and not places[-1] & places[-2]:
        raise InputError("the profiles have no loop in common, so they are not of the same source")
    return ordered


def _warnings(ordered: list[Profile], size: float, guessed: int) -> list[str]:
    known = ", ".join(f"{profile.size:g}" for profile in ordered)
    warnings = [
        *ordered[-1].warnings,
        f"Size {size:g} is extrapolated from sizes {known}. The CPU time assumes the same time per "
        "operation, and a typical core's memory once the data outgrows a cache.",
    ]
    if len(ordered) == 2:
        warnings.append("Two sizes give only a power law, unchecked. Profile at three or four.")
    if guessed:
        warnings.append(
            f"{guessed} loop(s) appear only at the largest size, and follow their arrays and outer loops."
        )
    return warnings


def _work(profile: Profile, paths: Sequence[Key], listed: Collection[Key]) -> dict[Key, float]:
    """Each nest's work, and its own: less that of the nests `listed` inside it, if this profile has them all.

    The second gets a curve of its own, since the difference between two large curves is mostly their error.
    """
    whole = dict(zip(paths, map(work, profile.nests), strict=True))
    own = {path: amount for path, amount in whole.items() if path in listed}
    for path in listed:
        if path[0] in own and path in whole:
            own[path[0]] -= whole[path]
        elif path[0] in own:
            del own[path[0]]
    return {(*path, "work"): amount for path, amount in whole.items()} | {
        (*path, OWN_WORK): max(0, amount) for path, amount in own.items()
    }
