"""Writes results/report.html and the scoreboard's table."""

import json
import sys
from pathlib import Path

import pandas as pd

from portcast.errors import exit_on_error
from portcast.files import write_file
from portcast.measure.timings import read_timings
from portcast.paths import RESULTS
from portcast.report.pages import image_url, render_page
from portcast.report.tables import text_rows, write_table
from portcast.studies.common.overview import PAPERS, Overview, software

with exit_on_error():
    given = json.loads(sys.argv[1])
    overview = Overview(sys.argv[2:], dict.fromkeys(given["missing"], ""))
    header, *rows = overview.scoreboard()
    write_table(pd.DataFrame(rows, columns=header), RESULTS / "tables/scoreboard")
    folders = (map(Path, given[key]) for key in ("device_folders", "benchmark_folders"))
    timings = read_timings(Path(given["store"]), *folders)
    machines = timings.groupby(["machine", "cpu", "device"], dropna=False).size().reset_index(name="timings")
    figures = [
        item.name
        for sections in overview.studies.values()
        for section in sections
        for item in section.items
        if item.kind == "figure"
    ]
    page = render_page(
        "report.html",
        overview=overview,
        papers=PAPERS,
        quick=given["quick"],
        images={name: image_url((RESULTS / f"figures/{name}.png").read_bytes()) for name in figures},
        software=software(),
        machines=text_rows(machines),
    )
    write_file(RESULTS / "report.html", page)
