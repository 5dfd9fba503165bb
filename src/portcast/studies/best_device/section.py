"""The best-device table, its figure and its lines of the scoreboard."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from portcast.datasets import cgo17, opendwarfs
from portcast.report.contents import Score, Scored
from portcast.report.section import ReportSection
from portcast.report.style import PALETTE, label, new_figure
from portcast.studies.best_device.protocol import CHOICE_COLUMNS, MAJORITY, OURS, Contest, choose, scores
from portcast.studies.common.counts import SUITE

PAPER_PERCENT = 91
PAPER = f'{PAPER_PERCENT}% "effective" accuracy'
CAPTION = (
    "Choosing the fastest device from one CPU's time and features, with each program held out (in the suite, "
    "each family). within_10 forgives a pick within 10% of the best. Slowdown is the geometric mean of the "
    "pick's time over the best time. Low and high bound a 90% bootstrap interval over what was held out. "
    f"majority always picks the device that won most training cases. The paper reports {PAPER} on its own "
    "benchmarks and GPUs, which are not these."
)
SOURCES = {
    opendwarfs.NAME: "published kernel times, without transfers",
    cgo17.NAME: "published times; most cases are NAS kernels, so see the accuracy by program too",
    SUITE: "timings in the store, without transfers",
}


def write_section(section: ReportSection, contests: Sequence[Contest], trees: int, seed: int) -> None:
    parts = [choose(contest, trees, seed) for contest in contests]
    choices = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=CHOICE_COLUMNS)
    table = scores(choices, seed)
    sources = [f"{name}: {SOURCES[name]}." for name in table["data"].unique()]
    section.predictions("best_device", choices)
    section.table("best_device", table, " ".join([CAPTION, *sources]))
    text = "Accuracy of the choice, and its slowdown against the best device, with 90% bootstrap intervals."
    section.figure("best_device", _figure(table), " ".join([text, *sources]))
    ours, majority = (table[table.model == model].itertuples() for model in (OURS, MAJORITY))
    for line, baseline in zip(ours, majority, strict=True):
        case = Scored(
            platforms=line.devices.split(", "),
            ours=line.accuracy_percent,
            baseline=baseline.accuracy_percent,
            paper=PAPER_PERCENT,
        )
        section.score(
            Score(
                measure="Which of some devices is the fastest",
                unit="% right",
                cases=[case],
                rule="always the usual winner",
                datasets=[] if line.data == SUITE else [line.data],
                note='The paper\'s figure is an "effective" accuracy, on other benchmarks and GPUs. If a '
                f"device within 10% of the fastest counts as right, ours is {line.within_10_percent:.0f}%.",
                place=2,
            )
        )


def _figure(table: pd.DataFrame) -> Figure:
    contests = (table["data"] + "\n" + table.devices).unique()
    figure, (accuracy, slowdown) = new_figure(
        1, 2, panel_inches=(4.4, 1.2 + 0.6 * len(contests)), sharey=True
    )
    for i, (model, lines) in enumerate(table.groupby("model", sort=False)):
        heights = np.arange(len(lines)) + 0.2 * (i - 1)
        for panel, column, stem in (
            (accuracy, "accuracy_percent", "accuracy"),
            (slowdown, "slowdown", "slowdown"),
        ):
            panel.hlines(heights, lines[f"{stem}_low"], lines[f"{stem}_high"], color=PALETTE[i])
            panel.plot(lines[column], heights, "o", color=PALETTE[i], label=model)
    accuracy.set_yticks(range(len(contests)), [label(name) for name in contests])
    accuracy.set(xlabel="fastest device picked (% of cases)", ylim=(max(len(contests), 1) - 0.5, -0.5))
    slowdown.set_xlabel("slowdown against the best device (times)")
    if len(table):
        figure.legend(*accuracy.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    else:
        accuracy.set_title("No two devices have enough timings.")
    return figure
