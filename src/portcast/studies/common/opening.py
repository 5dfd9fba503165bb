"""The figures that open the report: for one paper, our result beside a simple rule's and the paper's own."""

import numpy as np
from matplotlib.figure import Figure

from portcast.report.style import PALETTE, label, new_figure, note_figure
from portcast.studies.common.scoreboard import DIGITS, NOT_SCORED, ScoreLine

_AXES = {
    "% right": "right answers (%); longer is better",
    "% error": "error (%); shorter is better",
    "error factor": "error factor (1 is perfect); shorter is better",
}
_RULE_COLOUR = "#B0B0B0"


def opening_figure(line: ScoreLine | None) -> Figure:
    if line is None:
        return note_figure(NOT_SCORED)
    unit, cases = line.score.unit, line.cases
    every: dict[str, tuple[str, list[float | None]]] = {
        "ours": (PALETTE[0], [case.ours for case in cases]),
        "a simple rule": (_RULE_COLOUR, [case.baseline for case in cases]),
        "the paper": (PALETTE[1], [case.paper for case in cases]),
    }
    shown = {name: bars for name, bars in every.items() if None not in bars[1]}
    figure, (panel,) = new_figure(panel_inches=(4.4, 2.8))
    start, height = 1 if unit == "error factor" else 0, 0.8 / len(shown)
    for index, (name, (colour, values)) in enumerate(shown.items()):
        places = np.arange(len(cases)) - 0.4 + (index + 0.5) * height
        bars = panel.barh(places, np.array(values) - start, height, left=start, color=colour, label=name)
        panel.bar_label(bars, [f"{value:.{DIGITS[unit]}f}" for value in values], padding=2, fontsize=8)
    handles = list(panel.containers)
    if span := line.score.paper_range:
        name = "the paper's range"
        handles.append(panel.axvspan(*span, color=PALETTE[1], alpha=0.3, lw=0, zorder=0.6, label=name))
    names = [label(case.case or hardware) for case, hardware in zip(cases, line.hardware, strict=True)]
    numbered = [
        f"{name}\n(machine {names[: at + 1].count(name)})" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]
    panel.set_yticks(range(len(cases)), numbered)
    panel.margins(x=0.1)
    panel.set(xlabel=_AXES[unit], xlim=(start, None), ylim=(len(cases) - 0.5, -0.5))
    panel.grid(axis="y", visible=False)
    figure.legend(handles=handles, loc="outside upper center", ncols=3, frameon=False)
    return figure
