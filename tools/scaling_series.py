"""Scaling studies with their largest values held out, from Stampede2's runs and from Extra-P's examples."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from portcast.datasets import stampede2
from portcast.errors import InputError, say
from portcast.parameters.reading.sources import read_source
from portcast.parameters.reading.tables import runs_of
from portcast.parameters.runs import FEWEST_SCALES, Runs, scales_of
from portcast.stats.validation import Fold

STEPS = FEWEST_SCALES + 1
MOST_LINES = 60
LEAST_LINE_RANGE = 4
EXAMPLE_FOLDERS = ("tests/data/text", "tests/data/jsonlines", "tests/data/input", "docs/examples")

# Parameters for which some runs differ in nothing else.
LINES = {"geqrf": ["m", "n"], "gemm": ["m", "n", "k"], "bcast": ["msgsize"]}
# The scales of a study, and the parameters whose values each get a study of their own.
AVERAGES: dict[str, list[tuple[list[str], list[str]]]] = {
    "geqrf": [(["m", "n"], [])],
    "gemm": [(["m"], ["n"]), (["k"], ["m"]), (["m", "n"], ["k"]), (["m", "n", "k"], [])],
    "bcast": [(["nnodes"], ["ppn", "msgsize"]), (["msgsize", "nnodes"], ["ppn"])],
    "exafmm": [
        (["nbodies"], ["ppn", "level"]),
        (["order"], ["ppn", "level"]),
        (["nbodies", "order"], ["level"]),
    ],
    "amg": [(["nx"], ["ppn", "nz"]), (["nx", "ny"], ["ppn"]), (["nx", "ny", "nz"], [])],
    "kripke": [(["groups"], ["ppn"]), (["directions"], ["ppn"]), (["groups", "directions"], ["solver"])],
}


class ScalingSeries(NamedTuple):
    group: str
    settings: pd.DataFrame
    measured: pd.Series

    @property
    def fold(self) -> Fold:
        """Every run at the largest value of a scale is held out."""
        scales = self.settings[scales_of(self.settings)]
        largest = (scales == scales.max()).any(axis=1)
        return Fold("largest", np.flatnonzero(~largest), np.flatnonzero(largest))


def stampede2_series(program: str, folder: Path) -> Iterator[ScalingSeries]:
    """Its runs are random draws, so studies are picked out of them, or averaged over steps of a scale."""
    runs = pd.concat(stampede2.read_program(program, folder), ignore_index=True)
    for scale in LINES.get(program, []):
        yield from _lines(f"{program}, single runs", runs, scale)
    for scales, split in AVERAGES[program]:
        stepped = pd.DataFrame({name: _steps(runs[name]) for name in [*split, *scales]})
        means = np.exp(np.log(runs.seconds).groupby([stepped[name] for name in stepped]).mean()).reset_index()
        for _, study in means.groupby(split) if split else [((), means)]:
            if scales_of(study[scales]) == scales:
                yield ScalingSeries(f"{program}, averages", study[scales].astype(float), study.seconds)


def extrap_series(checkout: Path) -> Iterator[ScalingSeries]:
    """Each different region, with five values of a parameter, of the text and JSON Lines examples."""
    seen = set()
    files = [path for folder in EXAMPLE_FOLDERS for path in sorted((checkout / folder).rglob("*"))]
    if not files:
        raise InputError(f"{checkout} is not a checkout of Extra-P: it has no {EXAMPLE_FOLDERS[0]}")
    for path in (path for path in files if path.suffix in (".txt", ".jsonl")):
        for runs in _regions(path):
            content = frozenset(zip(*runs.settings.to_numpy().T, runs.measured, strict=True))
            if content not in seen and scales_of(runs.settings):
                seen.add(content)
                group = "RELeARN, measured" if "relearn" in path.name else "other examples"
                yield ScalingSeries(f"Extra-P: {group}", runs.settings, runs.measured)


def _regions(path: Path) -> Iterator[Runs]:
    """Some examples are broken on purpose, and some have fewer than five points. Each is named."""
    lines = path.read_text().splitlines()
    for metric in dict.fromkeys(line[6:].strip() for line in lines if line.startswith("METRIC")) or [None]:
        try:
            source = read_source(path, metric)
        except InputError as error:
            say(f"Not compared: {error}")
            return
        for sheet in source.regions.values():
            try:
                yield runs_of(source, sheet)
            except InputError as error:
                say(f"Not compared: {error}")


def _lines(group: str, runs: pd.DataFrame, scale: str) -> Iterator[ScalingSeries]:
    """Of runs that differ in one parameter alone, the six that are nearest to even steps in its logarithm."""
    others = [name for name in runs if name not in (scale, "seconds")]
    counts = runs.groupby(others)[scale].transform("nunique")
    lines = [line for _, line in runs[counts >= STEPS].groupby(others)]
    found = 0
    for position in np.random.default_rng(0).permutation(len(lines)):
        line = lines[position]
        values = np.unique(line[scale])
        wanted = np.linspace(np.log(values[0]), np.log(values[-1]), STEPS)
        picked = np.unique(values[np.abs(np.log(values) - wanted[:, None]).argmin(axis=1)])
        picked = values if len(values) == STEPS else picked
        if len(picked) == STEPS and values[-1] >= LEAST_LINE_RANGE * values[0] and found < MOST_LINES:
            found += 1
            line = line[line[scale].isin(picked)]
            yield ScalingSeries(group, line[[scale]].astype(float), line.seconds)


def _steps(column: pd.Series) -> pd.Series:
    """A parameter of many values in six even steps of its logarithm, each at its geometric mean."""
    if not pd.api.types.is_numeric_dtype(column) or column.nunique() <= 8:
        return column
    logarithms = np.log(column)
    return np.exp(logarithms.groupby(pd.cut(logarithms, STEPS, labels=False)).transform("mean"))
