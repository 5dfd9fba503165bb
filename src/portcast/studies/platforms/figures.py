"""The size trends and the importance heat map."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from portcast.report.style import GREY, PALETTE, label, new_figure, note_figure
from portcast.studies.platforms.comparison import PlatformPair
from portcast.studies.platforms.protocol import Findings
from portcast.studies.platforms.trends import crossovers, speedups


def size_trends(comparisons: Sequence[PlatformPair]) -> Figure:
    """A row for each comparison: time, and speedup with its crossovers. A line is one benchmark."""
    paired = [comparison for comparison in comparisons if comparison.pairs]
    if not paired:
        return note_figure("No two platforms have timings of the same inputs.")
    figure, panels = new_figure(len(paired), 2, panel_inches=(5.0, 3.6))
    for comparison, (times, gains) in zip(paired, panels.reshape(-1, 2), strict=True):
        colours = {name: PALETTE[i % len(PALETTE)] for i, name in enumerate(comparison.platforms)}
        for platform, colour in colours.items():
            _lines(times, comparison.on(platform), "seconds", colour, platform)
        points: list[float] = []
        for source, target in comparison.pairs:
            trends = speedups(comparison, source, target)
            _lines(gains, trends, "speedup", colours[target], f"{target} over {source}")
            points += [point for _, trend in trends.groupby("benchmark") for point in crossovers(trend)]
        gains.axhline(1, color=GREY, linewidth=1)
        gains.plot(points, np.ones(len(points)), "kx", markersize=5, label="crossover")
        for panel, quantity in ((times, "time (s)"), (gains, "speedup (times)")):
            panel.set(xscale="log", yscale="log", ylabel=quantity, title=comparison.dataset)
            panel.set_xlabel(f"input size ({comparison.work_unit})")
            panel.legend(fontsize="x-small")
    return figure


def _lines(panel: Axes, rows: pd.DataFrame, column: str, colour: str, name: str) -> None:
    """One line for all benchmarks, broken between them."""
    rows = rows.sort_values(["benchmark", "size"])
    breaks = np.flatnonzero(rows.benchmark != rows.benchmark.shift())
    work, values = (np.insert(rows[one].to_numpy(float), breaks, np.nan) for one in ("work", column))
    panel.plot(work, values, ".-", color=colour, alpha=0.65, linewidth=0.8, markersize=3, label=label(name))


def importance(everything: Sequence[Findings]) -> Figure:
    """A map for each comparison: clusters down, platforms side by side. A star marks a stable driver."""
    maps = [(findings, *_cells(findings)) for findings in everything if findings.pooled]
    if not maps:
        return note_figure("No platform has enough timings for a pooled regression.")
    heights = [len(percents) for _, percents, _ in maps]
    width = 4.2 + max(4.5, *(0.1 * sum(len(name) + 1 for name in percents) for _, percents, _ in maps))
    inches = (width, 0.2 * float(np.mean(heights)) + 0.85)
    figure, panels = new_figure(len(maps), panel_inches=inches, height_ratios=heights)
    top = max(10, *(percents.max(axis=None) for _, percents, _ in maps))
    for (findings, percents, notes), panel in zip(maps, panels, strict=True):
        scale = panel.pcolormesh(percents, vmin=0, vmax=top, edgecolors="white", linewidth=0.5)
        for (row, column), note in np.ndenumerate(notes):
            ink = "black" if percents.iat[row, column] > top / 2 else "white"
            panel.text(column + 0.5, row + 0.5, note, color=ink, ha="center", va="center", in_layout=False)
        panel.set_xticks(np.arange(len(percents.columns)) + 0.5, percents.columns.str.replace("@", "\n@"))
        panel.set_yticks(np.arange(len(percents)) + 0.5, percents.index)
        panel.invert_yaxis()
        panel.grid(visible=False)
        across = "platform" if findings.comparison.pairs else "benchmark"
        panel.set(title=findings.comparison.dataset, xlabel=across)
    figure.supylabel("cluster of counters", fontsize="medium")
    figure.colorbar(scale, ax=list(panels), aspect=12 * len(maps), label="held-out error removed (%)")
    return figure


def _cells(findings: Findings) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Contributions and their text. A platform that has no partner is set beside its own benchmarks."""
    pooled = findings.pooled[0].ranking
    if findings.comparison.pairs:
        columns = {one.platform: one.ranking for one in findings.pooled}
    else:
        columns = {one.benchmark or "pooled": one.ranking for one in findings.analyses}
    percents, notes = (pd.DataFrame(index=list(map(label, pooled.labels))) for _ in range(2))
    for name, ranking in columns.items():
        own = {
            counter: (100 * share, cluster in ranking.stable)
            for members, cluster, share in zip(
                ranking.clusters, ranking.labels, ranking.contributions[0], strict=True
            )
            for counter in members
        }
        cells = [max(own.get(counter, (0.0, False)) for counter in members) for members in pooled.clusters]
        percents[label(name)] = [percent for percent, _ in cells]
        notes[label(name)] = [f"{percent:.0f}" + ("*" if stable else "") for percent, stable in cells]
    order = percents.sum(axis=1).sort_values(ascending=False, kind="stable").index
    return percents.loc[order], notes.loc[order]
