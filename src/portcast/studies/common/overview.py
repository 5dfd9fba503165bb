"""The report page and the closing summary, from the sections that the studies wrote."""

import os
import platform
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path

from portcast.datasets.download import HOW_TO_GET_DATA
from portcast.datasets.registry import datasets
from portcast.paths import RESULTS
from portcast.report.contents import Contents, Score
from portcast.report.layout import STUDIES

PAPERS = {
    "applications": ("Other people's applications", "No paper", ""),
    "speedup": ("Speedup forecasts", "Baldini, Fink and Altman 2014", "10.1109/sbac-pad.2014.30"),
    "advice": ("Porting advice", "Sarkar and Mitra 2014", "10.1145/2675744.2675767"),
    "clocks": ("Clock scaling", "Wang, Liu and Chu 2020", "10.1145/3366428.3380767"),
    "platforms": (
        "Xeon Phi against Tesla",
        "Oka, Jia, Martonosi and Inoue 2015",
        "10.1109/ispass.2015.7095797",
    ),
    "parameters": ("Parameter spaces", "Lee and others 2007", "10.1145/1229428.1229479"),
}
OWN_DATA = {"clocks": "nv-dvfs"}  # the one paper whose measurements are public
LIBRARIES = ("portcast", "snakemake", "numpy", "scipy", "pandas", "scikit-learn", "matplotlib")


class Overview:
    def __init__(self, paths: Iterable[str], missing_datasets: Mapping[str, str]) -> None:
        """`missing_datasets` gives the reason for each published data set that is not at hand."""
        sections = [Contents.model_validate_json(Path(path).read_bytes()) for path in paths]
        self.studies = {
            study: [section for section in sections if section.study == study] for study in STUDIES
        }
        self.used_datasets = {
            name: entry for name, entry in datasets().items() if any(name in s.datasets for s in sections)
        }
        notes = (line for section in sections for line in section.left_out)
        # How to get the data is said once, in the first line.
        self.left_out = list(dict.fromkeys(line.removesuffix(HOW_TO_GET_DATA).strip() for line in notes))
        if missing_datasets:
            reasons = "; ".join(dict.fromkeys(filter(None, missing_datasets.values())))
            names = ", ".join(missing_datasets)
            self.left_out.insert(
                0, f"Published data: {names}{f' ({reasons})' if reasons else ''}. {HOW_TO_GET_DATA}"
            )

    def scores(self, study: str) -> list[Score]:
        """Those on the store's timings come first: they test the whole path, from a profile to a device."""
        scores = (score for section in self.studies[study] for score in section.scores)
        return sorted(scores, key=lambda score: not score.recorded)

    def scoreboard(self) -> list[list[str]]:
        """The header and the rows. A study with nothing to score keeps its row."""
        unscored = Score(measure="not scored in this run", paper="", ours="", baseline="", data="")
        rows = [
            [PAPERS[study][1], score.measure, score.paper, score.ours, score.baseline, _whose(study, score)]
            for study in STUDIES
            for score in self.scores(study) or [unscored]
        ]
        return [["Paper", "Measure", "Its figure", "portcast", "Trivial baseline", "Data"], *rows]

    def summary(self) -> str:
        lines = []
        for study in STUDIES:
            lines += [f"{PAPERS[study][0]}"] if self.scores(study) else []
            lines += [f"  {s.measure}: {s.ours}; baseline {s.baseline}" for s in self.scores(study)]
        lines += (["Left out"] if self.left_out else []) + [f"  {line}" for line in self.left_out]
        lines.append(
            f"Open {RESULTS}/report.html. Its parts are in {RESULTS}/tables, figures and predictions."
        )
        return "\n".join(lines)


def _whose(study: str, score: Score) -> str:
    if not PAPERS[study][2]:
        return score.data
    own = score.data.partition(":")[0] == OWN_DATA.get(study)
    return score.data and (f"The paper's own. {score.data}" if own else f"Stand-in. {score.data}")


def software() -> list[list[str]]:
    """What made the report, as a table."""
    host = f"{platform.system()} {platform.machine()}, {os.cpu_count()} processors"
    versions = [[name, version(name)] for name in LIBRARIES]
    return [["Software", "Version"], *versions, ["Python", platform.python_version()], ["Made on", host]]
