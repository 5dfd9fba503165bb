"""Ranking clusters of counters on one platform, how stable that is, and comparing two rankings."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from portcast.stats.encoding import Floats
from portcast.stats.validation import INTERVAL
from portcast.studies.platforms.drivers import Sample, Selection, select_drivers

RESAMPLED_SHARE = 2 / 3  # of the groups, drawn without replacement: a repeated group could not be held out
LEAST_RESAMPLED_GROUPS = 5
STABLE = 0.7
ENDS = [(1 - INTERVAL) / 2, (1 + INTERVAL) / 2]


@dataclass(frozen=True)
class Ranking:
    """The arrays have a column for each cluster. Row 0 is from all the data, and the rest from resamples."""

    clusters: list[list[str]]
    drivers: list[str]
    contributions: Floats
    selected: Floats
    directions: Floats  # from all the data: the sign of a selected cluster's effect on time, otherwise 0

    @property
    def labels(self) -> list[str]:
        return [first + (f" (+{len(others)})" if others else "") for first, *others in self.clusters]

    @property
    def selected_shares(self) -> Floats:
        return np.asarray(self.selected[1:].mean(axis=0))

    @property
    def stable(self) -> list[str]:
        """The clusters that are selected on all the data, and on most resamples."""
        kept = (self.selected[0] > 0) & (self.selected_shares >= STABLE)
        return [label for label, keep in zip(self.labels, kept, strict=True) if keep]

    @property
    def ranks(self) -> Floats:
        """1 for the greatest contribution. Ties, such as clusters that add nothing, share the worst rank."""
        return np.asarray(stats.rankdata(-self.contributions, "max", axis=1))

    @property
    def stability(self) -> float:
        """The mean rank correlation of the resamples with the whole. One that ranks nothing counts as 0."""
        if np.isnan(rank_correlations(self.contributions[:1], self.contributions[:1])[0]):
            return float("nan")
        return float(np.nan_to_num(rank_correlations(self.contributions[1:], self.contributions[:1])).mean())


def rank(
    rows: pd.DataFrame, clusters: list[list[str]], *, beyond_size: bool, resamples: int, seed: int
) -> Ranking:
    """Select on all rows, then again on random subsets of the groups. A cluster counts as its best member."""
    sample = Sample.of(rows, tuple(name for cluster in clusters for name in cluster), beyond_size)
    response = np.log(rows.seconds / rows.work).to_numpy()
    groups = int(sample.groups.max()) + 1
    drawn = min(max(round(RESAMPLED_SHARE * groups), LEAST_RESAMPLED_GROUPS), groups - 1)
    generator = np.random.default_rng(seed)
    subsets = [frozenset(generator.permutation(groups)[:drawn]) for _ in range(resamples)]
    found: dict[frozenset[int], Selection] = {}
    for subset in set(subsets):
        kept = np.isin(sample.groups, list(subset))
        found[subset] = select_drivers(sample.take(kept), response[kept])
    selections = [select_drivers(sample, response), *(found[subset] for subset in subsets)]
    return Ranking(
        clusters,
        selections[0].drivers,
        np.array(
            [[max(s.contributions.get(n, 0.0) for n in names) for names in clusters] for s in selections]
        ),
        np.array([[float(any(n in s.drivers for n in names)) for names in clusters] for s in selections]),
        _directions(sample, response, clusters, selections[0].drivers),
    )


def _directions(sample: Sample, response: Floats, clusters: list[list[str]], drivers: list[str]) -> Floats:
    """Signs of straight slopes on each cluster's first member, as platforms may select different members."""
    chosen = [i for i, members in enumerate(clusters) if set(members) & set(drivers)]
    heads = [next(sample.names.index(n) for n in clusters[i] if n in sample.names) for i in chosen]
    slopes = np.linalg.lstsq(np.hstack([sample.values[:, heads], sample.first_design()]), response)[0]
    directions = np.zeros(len(clusters))
    directions[chosen] = np.sign(slopes[: len(chosen)])
    return directions


def rank_correlations(first: Floats, second: Floats) -> Floats:
    """Spearman's rho, row by row. It is NaN for fewer than three clusters, or where all of them tie."""
    if first.shape[1] < 3:
        return np.full(len(first), np.nan)
    a, b = (stats.rankdata(table, axis=1) - (table.shape[1] + 1) / 2 for table in (first, second))
    scale = np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1)
    return np.asarray((a * b).sum(axis=1) / np.where(scale > 0, scale, np.nan))


def agreement(source: Ranking, target: Ranking) -> dict[str, float | str]:
    """Step 3: the rank correlation, its range over the resamples, and the drivers, starred if stable."""
    correlations = rank_correlations(source.contributions, target.contributions)
    whole, resampled = correlations[0], correlations[1:][~np.isnan(correlations[1:])]
    low, high = np.quantile(resampled, ENDS) if len(resampled) and not np.isnan(whole) else (np.nan, np.nan)
    in_source, in_target = source.selected[0] > 0, target.selected[0] > 0
    opposed = source.directions * target.directions < 0

    def named(chosen: NDArray[np.bool_], *rankings: Ranking) -> str:
        return ", ".join(
            label
            + ("*" if all(label in one.stable for one in rankings) else "")
            + (" in opposite directions" if apart else "")
            for label, apart in compress(zip(source.labels, opposed, strict=True), chosen)
        )

    return {
        "rank_correlation": whole,
        "resampled_low": low,
        "resampled_high": high,
        "drives_both": named(in_source & in_target, source, target),
        "source_only": named(in_source & ~in_target, source),
        "target_only": named(~in_source & in_target, target),
    }
