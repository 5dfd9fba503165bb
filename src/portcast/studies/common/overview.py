"""What the studies wrote for the report, and what they left out."""

import os
import platform
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from portcast.datasets.download import HOW_TO_GET_DATA
from portcast.datasets.registry import datasets
from portcast.paths import RESULTS
from portcast.report.contents import Contents, Score
from portcast.report.layout import STUDIES


class Study(NamedTuple):
    title: str
    question: str
    paper: str = ""
    doi: str = ""


ABOUT = {
    "applications": Study(
        "Other people's applications", "Do the forecasts hold for other people's programs?"
    ),
    "speedup": Study(
        "Speedup forecasts",
        "Can runs on a CPU tell how much faster a GPU will be?",
        "Baldini, Fink and Altman 2014",
        "10.1109/sbac-pad.2014.30",
    ),
    "advice": Study(
        "Porting advice",
        "What will a whole program gain from a port?",
        "Sarkar and Mitra 2014",
        "10.1145/2675744.2675767",
    ),
    "clocks": Study(
        "Clock scaling",
        "How does time change with a GPU's clock rates?",
        "Wang, Liu and Chu 2020",
        "10.1145/3366428.3380767",
    ),
    "platforms": Study(
        "Xeon Phi against Tesla",
        "Do the same counts explain time on different hardware?",
        "Oka, Jia, Martonosi and Inoue 2015",
        "10.1109/ispass.2015.7095797",
    ),
    "parameters": Study(
        "Parameter spaces",
        "Can some runs predict a program's time at its other settings?",
        "Lee and others 2007",
        "10.1145/1229428.1229479",
    ),
}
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
        self.lacks_data = bool(missing_datasets)
        if missing_datasets:
            reasons = "; ".join(dict.fromkeys(filter(None, missing_datasets.values())))
            names = ", ".join(missing_datasets)
            self.left_out.insert(
                0, f"Published data: {names}{f' ({reasons})' if reasons else ''}. {HOW_TO_GET_DATA}"
            )

    def scores(self, study: str) -> list[Score]:
        scores = (score for section in self.studies[study] for score in section.scores)
        return sorted(scores, key=lambda score: score.place)

    def closing_words(self) -> str:
        lines = ["Left out", *(f"  {line}" for line in self.left_out)] if self.left_out else []
        where = f"Open {RESULTS}/report.html. Its parts are in {RESULTS}/tables, figures and predictions."
        return "\n".join([*lines, where])


def software() -> list[list[str]]:
    """What made the report, as a table."""
    host = f"{platform.system()} {platform.machine()}, {os.cpu_count()} processors"
    versions = [[name, version(name)] for name in LIBRARIES]
    return [["Software", "Version"], *versions, ["Python", platform.python_version()], ["Made on", host]]
