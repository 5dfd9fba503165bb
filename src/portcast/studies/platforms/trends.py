"""The characterisation: speedup against input size, and where one platform overtakes the other."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from portcast.studies.platforms.comparison import PlatformPair

CROSSOVER_COLUMNS = [
    "data",
    "source",
    "target",
    "benchmark",
    "sizes",
    "speedup_smallest",
    "speedup_largest",
    "faster",
    "crossover_work",
    "work_unit",
]


def speedups(comparison: PlatformPair, source: str, target: str) -> pd.DataFrame:
    """`benchmark, size, work, speedup` of the target over the source, on the inputs that both ran."""
    key = ["benchmark", "size"]
    both = comparison.on(target).merge(
        comparison.on(source)[[*key, "seconds"]], on=key, suffixes=("", "_source")
    )
    return both.assign(speedup=both.seconds_source / both.seconds)[[*key, "work", "speedup"]].sort_values(key)


def crossovers(trend: pd.DataFrame) -> list[float]:
    """Each amount of work at which one benchmark's speedup passes 1, on straight lines in log-log space."""
    work, gain = np.log(trend.work.to_numpy(float)), np.log(trend.speedup.to_numpy())
    return [
        float(np.exp(work[i] + (work[i + 1] - work[i]) * gain[i] / (gain[i] - gain[i + 1])))
        for i in np.flatnonzero(np.diff(gain > 0))
    ]


def crossover_table(comparisons: Iterable[PlatformPair]) -> pd.DataFrame:
    lines = []
    for comparison in comparisons:
        for source, target in comparison.pairs:
            for benchmark, trend in speedups(comparison, source, target).groupby("benchmark"):
                points = crossovers(trend)
                smallest, largest = trend.speedup.iloc[[0, -1]]
                leaders = [target, source] if smallest > 1 else [source, target]
                faster = ", then ".join(leaders[i % 2] for i in range(len(points) + 1))
                pair = (comparison.dataset, source, target, benchmark, len(trend), smallest, largest, faster)
                lines.append((*pair, points[-1] if points else np.nan, comparison.work_unit))
    return pd.DataFrame(lines, columns=CROSSOVER_COLUMNS)
