"""Which results are the times of the target's phases."""

from itertools import combinations

import numpy as np
import pandas as pd

from portcast.parameters.reading import names
from portcast.parameters.runs import REST, Phases

MOST_TIMERS = 24
MOST_SEARCHED = 12  # every subset of the largest timers is tried, and the smaller ones are then added
OVERSHOOT = 1.05  # timers are rounded, and each may be that of its slowest rank
NEARLY_ALL = 0.95
MOST_OF_IT = 0.5
LEAST_REST = 0.05
LEAST_KNOWN = 0.8  # of the rows


def find_phases(results: pd.DataFrame, measured: pd.Series) -> Phases | None:
    """The timers that add up to the target without overlap, and those that enclose some of them."""
    target = str(measured.name)
    if not _may_be_time(target, target) or set(names.words(target)) & names.PHASES - {"solve"}:
        return None
    unit = names.seconds_in(target)
    times = pd.DataFrame(
        {
            name: column * ((names.seconds_in(str(name)) or unit) / unit if unit else 1)
            for name, column in results.items()
            if _may_be_time(str(name), target)
        },
        index=results.index,
    )
    shares = times.div(measured, axis=0)
    # A column that is the target again, such as the processor time of one thread, is no part of it.
    same = ((shares - 1).abs().max() < OVERSHOOT - 1) & ~shares.columns.map(_names_a_phase).astype(bool)
    exact = (shares.sum(axis=1) - 1).abs().max() < 0.01 and shares.shape[1] > 1
    possible = (
        (shares.min() >= 0) & (shares.max() > 0) & (shares.quantile(0.95) <= OVERSHOOT) & (exact | ~same)
    )
    shares = shares.loc[:, possible & (shares.notna().mean() >= LEAST_KNOWN)]
    shares = shares.fillna(0).head(2000)[shares.mean().nlargest(MOST_TIMERS).index]
    parts = _parts(shares)
    if not parts or not _is_a_whole(shares[parts], target):
        return None
    parts = [name for name in times if name in parts]
    enclosing = [
        name for name in times if name in shares and name not in parts and _encloses(shares, name, parts)
    ]
    rest = measured - times[parts].sum(axis=1)
    table = times[[*parts, *enclosing]]
    if (rest / measured).max() >= LEAST_REST and rest.min() > 0:
        table, parts = table.assign(**{REST: rest}), [*parts, REST]
    return Phases(table, parts)


def _may_be_time(name: str, target: str) -> bool:
    """A minimum beside a mean is no phase, but a mean of the halo's time beside a mean of the whole is."""
    words, own = set(names.words(name)), set(names.words(target))
    other_quantity = words & (names.OTHER_RESULTS - {"overhead"} - (own if words & names.TIMES else set()))
    repeat = (words & names.COUNTERS or words == own) and name != target and any(map(str.isdigit, name))
    other_basis = words & names.STATISTICS - own or ("per" in words) != ("per" in own)
    return not (other_quantity or repeat or other_basis or "%" in name or names.is_rate(name))


def _names_a_phase(name: str) -> bool:
    return bool(set(names.words(name)) & (names.PHASES | {"kernel", "overhead"}))


def _parts(shares: pd.DataFrame) -> list[str]:
    """The finest split that fits inside the whole: the most timers, and among those the largest sum."""

    def fits(chosen: list[str]) -> bool:
        return bool(np.quantile(shares[chosen].to_numpy().sum(axis=1), 0.95) <= OVERSHOOT)

    largest = list(shares)[:MOST_SEARCHED]
    for count in range(len(largest), 0, -1):
        if found := [list(chosen) for chosen in combinations(largest, count) if fits(list(chosen))]:
            parts = max(found, key=lambda chosen: shares[chosen].to_numpy().sum())
            for name in list(shares)[MOST_SEARCHED:]:
                parts += [name] if fits([*parts, name]) else []
            return parts
    return []


def _is_a_whole(shares: pd.DataFrame, target: str) -> bool:
    """The times of two fast programs also fit inside that of a third, so a loose sum needs telling names."""
    covered = shares.sum(axis=1)
    if shares.shape[1] > 1 and covered.quantile(0.1) >= NEARLY_ALL:
        return True
    words = set(names.words(target))
    plain = (
        names.TIMES | names.STATISTICS | set(names.SECONDS_IN) | {"t", "run", "exec", "execution", "taken"}
    )
    if not (words & names.TOTALS or words <= plain):
        return False
    named = any(_names_a_phase(name) or "mpi" in names.words(name) for name in shares)
    return named or (shares.shape[1] > 1 and bool(covered.median() >= MOST_OF_IT))


def _encloses(shares: pd.DataFrame, name: str, parts: list[str]) -> bool:
    return any(
        (shares[list(pair)].sum(axis=1) <= OVERSHOOT * shares[name]).all() for pair in combinations(parts, 2)
    )
