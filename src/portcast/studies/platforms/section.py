"""The study's part of the report."""

from collections.abc import Sequence

import pandas as pd

from portcast.datasets import opendwarfs
from portcast.report.contents import Score, Scored
from portcast.report.section import ReportSection
from portcast.studies.common.counts import SUITE
from portcast.studies.platforms import figures, tables
from portcast.studies.platforms.protocol import LARGEST, PROGRAM, Findings
from portcast.studies.platforms.ranking import STABLE
from portcast.studies.platforms.trends import crossover_table

DRIVERS = (
    "The counters that forward selection took, in order. A contribution is the share of the held-out error "
    "that the counter removed; time_factor is the change in time from its least value to its greatest. A "
    f"stable driver's cluster is selected on {STABLE:.0%} of the resamples or more. ranking_stability is the "
    "resamples' mean rank correlation with the whole."
)
DIFFERENCES = {
    opendwarfs.NAME: "The paper used the Phi's hardware counters. These counts come from instrumented runs "
    "on a CPU.",
    SUITE: "The paper used a Xeon Phi, its hardware counters and a Tesla. The study's tables say what takes "
    "their place.",
}


def write_section(section: ReportSection, everything: Sequence[Findings], seed: int) -> None:
    comparisons = [findings.comparison for findings in everything]
    analyses = [one for findings in everything for one in findings.analyses]
    pooled = [one for one in analyses if not one.benchmark]
    single = [one for one in analyses if one.benchmark]

    repeats = f"There are {len(analyses[0].ranking.selected) - 1} resamples." if analyses else ""

    def caption(text: str, table: pd.DataFrame) -> str:
        """Every caption says what stands in for what, in the parts that it shows."""
        shown = [one for one in comparisons if one.dataset in set(table["data"])]
        return " ".join([text, *(f"{one.dataset}: {one.stand_in}." for one in shown)])

    def add(name: str, table: pd.DataFrame, text: str) -> None:
        section.table(f"platforms_{name}", table, caption(text, table))

    crossings, drivers = crossover_table(comparisons), tables.drivers_table(pooled)
    text = "Measured time and speedup against input size, a line for each benchmark."
    section.figure("platforms_size_trends", figures.size_trends(comparisons), caption(text, crossings))
    text = "The target's speedup over the source, and the work at which the lead last changes (interpolated)."
    add("crossovers", crossings, text)
    text = f"Steps 1 and 2, over all benchmarks, beyond what input size explains. {DRIVERS} {repeats}"
    add("drivers", drivers.drop(columns="benchmark"), text)
    text = (
        "What each cluster of counters adds on each platform, beyond input size. A star marks a stable "
        f"driver. A cluster that was not selected shows what it would add to those that were. {repeats}"
    )
    section.figure("platforms_importance", figures.importance(everything), caption(text, drivers))
    text = (
        "Step 3: Spearman's correlation of two platforms' rankings, its 5% to 95% range over resamples, and "
        "their drivers (a star marks a stable one). It is blank where no counter helps one of them, or "
        "under three clusters."
    )
    add("agreement", tables.agreement_table(everything), text)
    errors = tables.errors_table(analyses, seed)
    text = (
        "Held-out error factor (1 is perfect) beside a spline of input size alone, with the 90% bootstrap "
        "interval of their ratio: below 1, the counters help. R squared is of log time, on the fitted rows. "
        "The paper's abstract gives no error to compare with."
    )
    add("errors", errors, text)
    text = (
        "Steps 1 and 2 for each benchmark across its own sizes. With one run for each size, counters that "
        f"follow the size cannot be told from it, and share the cluster input_size. {DRIVERS} {repeats}"
    )
    add("benchmark_drivers", tables.drivers_table(single), text)
    text = "Counters too strongly correlated to tell apart. At most one of a cluster is selected."
    add("clusters", tables.clusters_table(everything), text)

    section.predictions("platforms", tables.predictions_table(pooled, PROGRAM))
    section.predictions("platforms_largest_size", tables.predictions_table(pooled, LARGEST))
    section.predictions("platforms_each_benchmark", tables.predictions_table(single, LARGEST))
    _score(section, errors[errors.held_out == PROGRAM])
    for findings in everything:
        for line in findings.missing:
            section.leave_out(line)


def _score(section: ReportSection, errors: pd.DataFrame) -> None:
    for dataset, note in DIFFERENCES.items():
        section.score(
            Score(
                measure="An unseen program's time, from counts of what it does",
                unit="error factor",
                cases=[
                    Scored(
                        platforms=[one.platform], ours=one.error_factor, baseline=one.size_only_error_factor
                    )
                    for one in errors[errors["data"] == dataset].itertuples()
                ],
                rule="from the input's size alone",
                datasets=[] if dataset == SUITE else [dataset],
                note=f"{note} The paper's abstract gives no error.",
            )
        )
