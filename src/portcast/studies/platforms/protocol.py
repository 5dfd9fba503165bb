"""Steps 1 and 2: each platform's time on the source's counters, pooled and for each benchmark."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from portcast.stats.validation import PREDICTION_COLUMNS, Fold, cross_validate, hold_out
from portcast.studies.platforms.comparison import PlatformPair
from portcast.studies.platforms.drivers import DriverRegression, Sample
from portcast.studies.platforms.ranking import Ranking, rank

OURS, SIZE_ONLY = "portcast", "size-only"
PROGRAM, LARGEST = "program", "largest size"
LEAST_GROUPS, LEAST_ROWS, LEAST_SIZES = 6, 15, 6


@dataclass(frozen=True)
class Analysis:
    """One platform's drivers, for one benchmark or (`benchmark` is empty) for all of them together."""

    dataset: str
    platform: str
    benchmark: str
    rows: pd.DataFrame
    model: DriverRegression
    ranking: Ranking
    predictions: dict[str, pd.DataFrame]  # by what was held out


@dataclass
class Findings:
    comparison: PlatformPair
    analyses: list[Analysis] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)

    @property
    def pooled(self) -> list[Analysis]:
        return [analysis for analysis in self.analyses if not analysis.benchmark]


def analyse(comparison: PlatformPair, resamples: int, seed: int) -> Findings:
    findings = Findings(comparison)
    if comparison.rows.empty:
        findings.missing.append(f"{comparison.dataset}: none of its programs is among this run's benchmarks.")
        return findings
    _analyse_pooled(findings, resamples, seed)
    if comparison.per_benchmark:
        _analyse_each_benchmark(findings, resamples, seed)
    return findings


def _analyse_pooled(findings: Findings, resamples: int, seed: int) -> None:
    comparison = findings.comparison
    clusters = _clusters(comparison.rows, comparison.counters, beyond_size=True)
    for platform in comparison.platforms:
        rows = comparison.on(platform)
        groups = rows.group.nunique()
        lead = f"{comparison.dataset}, {platform}: no pooled regression."
        if groups < LEAST_GROUPS or len(rows) < LEAST_ROWS:
            findings.missing.append(
                f"{lead} It has {len(rows)} timings of {groups} program families, and needs {LEAST_ROWS} "
                f"of {LEAST_GROUPS}. Measure more benchmarks."
            )
            continue
        if not clusters:
            findings.missing.append(f"{lead} No counter varies between the runs.")
            continue
        model = DriverRegression(comparison.counters)
        folds = {PROGRAM: list(hold_out(rows.group)), LARGEST: _hold_out_largest(rows)}
        ranking = rank(rows, clusters, beyond_size=True, resamples=resamples, seed=seed)
        findings.analyses.append(_analysis(comparison.dataset, "", rows, model, ranking, folds))


def _analyse_each_benchmark(findings: Findings, resamples: int, seed: int) -> None:
    comparison = findings.comparison
    short: dict[str, list[int]] = {}
    for benchmark, everywhere in comparison.rows.assign(input_size=comparison.rows.work).groupby("benchmark"):
        # With one run for each size every counter is a function of the size, and a size term would leave it
        # nothing to explain. So size is a candidate like any other, and names the cluster that follows it.
        beyond_size = bool(everywhere.duplicated(["platform", "size"]).any())
        counters = comparison.counters if beyond_size else ("input_size", *comparison.counters)
        clusters = None
        for platform, rows in everywhere.groupby("platform", sort=False):
            if (sizes := rows["size"].nunique()) < LEAST_SIZES:
                short.setdefault(platform, []).append(sizes)
                continue
            clusters = clusters or _clusters(everywhere, counters, beyond_size=beyond_size)
            rows = rows.assign(group=rows["size"]).reset_index(drop=True)
            model = DriverRegression(counters, beyond_size)
            ranking = rank(rows, clusters, beyond_size=beyond_size, resamples=resamples, seed=seed)
            folds = {LARGEST: _hold_out_largest(rows)}
            findings.analyses.append(_analysis(comparison.dataset, benchmark, rows, model, ranking, folds))
    findings.missing += [
        f"{comparison.dataset}, {platform}: no regression of its own for {len(sizes)} benchmark(s). They "
        f"have at most {max(sizes)} sizes, and it needs {LEAST_SIZES} (`measure: sizes:` in config.yaml)."
        for platform, sizes in short.items()
    ]


def _clusters(rows: pd.DataFrame, counters: tuple[str, ...], *, beyond_size: bool) -> list[list[str]]:
    """One set of clusters for all platforms, so that their rankings line up. No time is looked at."""
    return Sample.of(rows, counters, beyond_size).clusters()


def _hold_out_largest(rows: pd.DataFrame) -> list[Fold]:
    """Every benchmark's largest size at once, or no fold if none has a second size."""
    sizes = rows.groupby("benchmark")["size"]
    largest = (rows["size"] == sizes.transform("max")) & (sizes.transform("nunique") > 1)
    return [Fold(LARGEST, np.flatnonzero(~largest), np.flatnonzero(largest))] if largest.any() else []


def _analysis(
    dataset: str,
    benchmark: str,
    rows: pd.DataFrame,
    model: DriverRegression,
    ranking: Ranking,
    folds: dict[str, list[Fold]],
) -> Analysis:
    platform = rows.platform.iloc[0]
    predictions = {
        held_out: pd.concat(
            cross_validate(estimator, rows, rows.seconds, some)
            .join(rows[["program", "case", "group"]])
            .assign(dataset=dataset, device=platform, model=name)[[*PREDICTION_COLUMNS, "group"]]
            for name, estimator in ((OURS, model), (SIZE_ONLY, DriverRegression()))
        )
        for held_out, some in folds.items()
        if some
    }
    return Analysis(dataset, platform, benchmark, rows, model.fit(rows, rows.seconds), ranking, predictions)
