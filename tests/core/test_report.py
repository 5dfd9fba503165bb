"""The report's opening, from sections with made-up scores."""

import re

import pandas as pd
import pytest

from portcast.report.contents import Contents, Item, Score, Scored
from portcast.report.layout import PAPER_STUDIES
from portcast.studies.common.names import PlainNames
from portcast.studies.common.opening import opening_figure
from portcast.studies.common.overview import Overview
from portcast.studies.common.report_page import write_report
from portcast.studies.common.scoreboard import Scoreboard

HOSTILE = "<script>alert(1)</script>"
TIMED = [("h100", "h100-host", "Xeon"), ("openmp", "h100-host", "Xeon"), ("openmp", "desk", "Ryzen")]
TITLES = {"h100": "NVIDIA H100", "openmp": "All cores of the host, with OpenMP"}
NAMES = PlainNames(TIMED, TITLES, {"h100-host"})


def score(*cases, **fields):
    scored = [Scored(platforms=[name], ours=ours, baseline=baseline) for name, ours, baseline in cases]
    return Score(**{"measure": "Time", "unit": "error factor", "rule": "a guess", "cases": scored} | fields)


@pytest.fixture
def overview(tmp_path):
    stored = score(("h100", 1.194, 7.5), ("openmp@desk", 1.5, 4), ("openmp@h100-host", 1.186, 4.6))
    published = score(("v100", 95.2, None), unit="% right", datasets=["cgo17"], paper_range=(77, 90), place=0)
    table = Item(kind="table", name="t", caption=HOSTILE, cells=[["program"], [HOSTILE]], numeric=[False])
    sections = [
        Contents(study="advice", title=HOSTILE, items=[table], scores=[stored], datasets=["knc"]),
        Contents(study="speedup", title="Times", scores=[score(("h100", 2, 3), note=HOSTILE), published]),
    ]
    for section in sections:
        (tmp_path / section.study).write_text(section.model_dump_json())
    return Overview([str(tmp_path / section.study) for section in sections], {"cgo17": "no route"})


def test_no_figure_mixes_timings_of_two_origins(overview):
    lines = Scoreboard(overview, NAMES).lines["advice"]
    assert [(line.on, line.ours, line.baseline, line.paper, line.origin) for line in lines] == [
        (
            "NVIDIA H100 and all CPU cores",
            *("off by a factor of 1.19", "off by a factor of 4.60 to 7.50", "none given"),
            "Measured by portcast's authors",
        ),
        (
            "all CPU cores",
            *("off by a factor of 1.50", "off by a factor of 4.00", "none given"),
            "Measured here, on desk",
        ),
    ]


def test_one_device_in_two_machines_gets_two_names(tmp_path):
    scores = [score(("h100@a", 1.2, 7), ("h100@b", 1.3, 4), ("openmp@a", 1.5, 3))]
    (tmp_path / "advice").write_text(Contents(study="advice", title="Runs", scores=scores).model_dump_json())
    scoreboard = Scoreboard(Overview([str(tmp_path / "advice")], {}), PlainNames([], TITLES, {"a", "b"}))
    names = [one.get_text() for one in opening_figure(scoreboard.first("advice")).axes[0].get_yticklabels()]
    assert names == ["NVIDIA H100\n(machine 1)", "NVIDIA H100\n(machine 2)", "all CPU cores"]


def test_a_study_opens_with_its_best_placed_score_and_draws_its_values(overview):
    scoreboard = Scoreboard(overview, NAMES)
    line = scoreboard.first("speedup")
    assert (line.on, line.ours, line.paper) == ("V100", "95% right", "77 to 90% right")
    assert line.origin.startswith("Published by Cummins")
    (panel,) = opening_figure(scoreboard.first("advice")).axes
    ends = [[bar.get_x() + bar.get_width() for bar in bars] for bars in panel.containers]
    assert ends == [pytest.approx([1.194, 1.186]), pytest.approx([7.5, 4.6])]


def test_the_page_opens_with_the_papers_keeps_names_as_text_and_says_what_is_missing(
    overview, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    write_report(overview, pd.DataFrame(TIMED, columns=["device", "machine", "cpu"]), TITLES, quick=False)
    page = (tmp_path / "results/report.html").read_text()
    opening = page.partition('<section id="papers">')[2].partition("</section>")[0]
    assert opening.count("<tr><td>") == len(PAPER_STUDIES) == 5
    assert (opening.count("<img"), opening.count("Not scored")) == (2, 3)
    assert not re.search("@|h100-host|desk", opening)
    assert "Measured here, on desk" in page
    assert "<script>" not in page
    assert page.count("&lt;script&gt;") == 4
    assert "Christoforidis" in page
    assert "Published data is missing" in page
    assert len(pd.read_csv(tmp_path / "results/tables/papers.csv")) == 5
    assert len(pd.read_csv(tmp_path / "results/tables/scoreboard.csv")) == 4 + 4
    assert re.search("cgo17 .no route.*PORTCAST_DATA_MIRROR", overview.closing_words())
