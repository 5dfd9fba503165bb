"""The studies' scores in plain words. The first line of each paper's study opens the report."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd

from portcast.report.contents import Score, Scored
from portcast.report.layout import PAPER_STUDIES, STUDIES
from portcast.studies.common.names import PlainNames
from portcast.studies.common.overview import ABOUT, Overview

NOT_SCORED = "Not scored in this run"
DIGITS = {"% right": 0, "% error": 1, "error factor": 2}
_PHRASES = {"% right": "{}% right", "% error": "{}% off", "error factor": "off by a factor of {}"}
_COLUMNS = [
    *("Paper", "Question", "What is forecast", "On"),
    *("Ours", "A simple rule", "The rule", "The paper", "Timings", "Note"),
]


@dataclass(frozen=True)
class ScoreLine:
    """Those cases of a score whose timings have one origin. `hardware` names the platforms of each."""

    score: Score
    cases: list[Scored]
    hardware: list[str]
    origin: str

    @property
    def on(self) -> str:
        return _listed(filter(None, self.hardware))

    @property
    def ours(self) -> str:
        return self._span(case.ours for case in self.cases)

    @property
    def baseline(self) -> str:
        return self._span(case.baseline for case in self.cases)

    @property
    def paper(self) -> str:
        return self._span(self.score.paper_range or [case.paper for case in self.cases])

    def _span(self, values: Iterable[float | None]) -> str:
        if not (known := [value for value in values if value is not None]):
            return "none given"
        ends = dict.fromkeys(f"{end:.{DIGITS[self.score.unit]}f}" for end in (min(known), max(known)))
        return _PHRASES[self.score.unit].format(" to ".join(ends))


def _listed(names: Iterable[str]) -> str:
    *others, last = list(dict.fromkeys(names)) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def _lines(score: Score, names: PlainNames) -> Iterator[ScoreLine]:
    by_origin: dict[str, list[Scored]] = {}
    for case in score.cases:
        by_origin.setdefault(names.origin(case.platforms, score.datasets), []).append(case)
    for origin, cases in by_origin.items():
        hardware = [
            _listed(names.hardware(one, published=bool(score.datasets)) for one in case.platforms)
            for case in cases
        ]
        yield ScoreLine(score, cases, hardware, origin)


class Scoreboard:
    def __init__(self, overview: Overview, names: PlainNames) -> None:
        self.lines = {
            study: [line for score in overview.scores(study) for line in _lines(score, names)]
            for study in STUDIES
        }

    def first(self, study: str) -> ScoreLine | None:
        return next(iter(self.lines[study]), None)

    def papers_table(self) -> pd.DataFrame:
        return _table((study, self.first(study)) for study in PAPER_STUDIES)

    def whole_table(self) -> pd.DataFrame:
        """A study with nothing to score keeps its row."""
        return _table(
            (study, line) for study in STUDIES for line in (self.first(study), *self.lines[study][1:])
        )

    def summary(self) -> str:
        """For the terminal, when a run ends."""
        text = ""
        for study in STUDIES:
            if line := self.first(study):
                text += (
                    f"{ABOUT[study].title}\n"
                    f"  {line.score.measure}{f', on {line.on}' if line.on else ''}\n"
                    f"  Ours: {line.ours}. A simple rule: {line.baseline}.\n"
                    f"  The timings were {line.origin[0].lower()}{line.origin[1:]}.\n"
                )
        return text


def _table(lines: Iterable[tuple[str, ScoreLine | None]]) -> pd.DataFrame:
    def row(study: str, line: ScoreLine | None) -> dict[str, str]:
        cells = [ABOUT[study].paper, ABOUT[study].question, line.score.measure if line else NOT_SCORED]
        if line:
            cells += [line.on, line.ours, line.baseline, line.score.rule, line.paper]
            cells += [line.origin, line.score.note]
        return dict(zip(_COLUMNS, cells, strict=False))

    return pd.DataFrame([row(*each) for each in lines], columns=_COLUMNS)
