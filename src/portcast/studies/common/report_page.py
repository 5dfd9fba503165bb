"""Writes results/report.html, with the tables, figures and summary that cover all studies."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from portcast.files import write_file
from portcast.paths import RESULTS
from portcast.report.layout import PAPER_STUDIES, SUMMARY
from portcast.report.pages import image_url, render_page
from portcast.report.style import write_figure
from portcast.report.tables import write_table
from portcast.store.files import shipped_machines
from portcast.studies.common.names import PlainNames
from portcast.studies.common.opening import opening_figure
from portcast.studies.common.overview import ABOUT, Overview, software
from portcast.studies.common.scoreboard import NOT_SCORED, Scoreboard


def write_report(overview: Overview, timings: pd.DataFrame, titles: Mapping[str, str], quick: bool) -> None:
    """`timings` are the store's, and `titles` those of their devices."""
    counts = timings.groupby(["device", "machine", "cpu"], dropna=False).size()
    names = PlainNames(counts.index, titles, shipped_machines())
    scoreboard = Scoreboard(overview, names)
    write_table(scoreboard.papers_table(), RESULTS / "tables/papers")
    write_table(scoreboard.whole_table(), RESULTS / "tables/scoreboard")
    write_file(Path(SUMMARY), scoreboard.summary())
    for study in PAPER_STUDIES:
        write_figure(opening_figure(scoreboard.first(study)), RESULTS / f"figures/paper_{study}")
    machines = [
        [
            f"{device}@{machine}",
            names.hardware(device, published=False),
            cpu,
            names.measurer(machine),
            f"{n:,}",
        ]
        for (device, machine, cpu), n in zip(counts.index, counts, strict=True)
    ]
    page = render_page(
        "report.html",
        overview=overview,
        scoreboard=scoreboard,
        about=ABOUT,
        papers=PAPER_STUDIES,
        not_scored=NOT_SCORED,
        quick=quick,
        image=lambda name: image_url((RESULTS / f"figures/{name}.png").read_bytes()),
        software=software(),
        machines=[["Name in the tables", "Hardware", "The machine's CPU", "Origin", "Timings"], *machines],
    )
    write_file(RESULTS / "report.html", page)
