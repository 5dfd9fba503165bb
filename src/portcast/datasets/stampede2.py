"""Hutter and Solomonik's sampled runs of six programs on Stampede2."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from portcast.datasets.registry import dataset_files
from portcast.errors import PortcastError

NAME = "stampede2"


class RowLayout(NamedTuple):
    """Positions from 0 in a row. The headers cannot be used: each is a name short, or shifted by one."""

    parameters: dict[int, str]
    seconds: int
    categorical: tuple[str, ...] = ()


LAYOUTS = {
    "geqrf": RowLayout({1: "m", 2: "n"}, 3),
    "gemm": RowLayout({1: "m", 2: "n", 3: "k"}, 4),
    "bcast": RowLayout({1: "msgsize", 2: "ppn", 3: "nnodes"}, 4),
    "exafmm": RowLayout({2: "ppn", 3: "nthreads", 4: "nbodies", 6: "ncrit", 7: "level", 8: "order"}, 15),
    "amg": RowLayout(
        {1: "nx", 2: "ny", 3: "nz", 4: "coarsen", 5: "relax", 6: "interp", 10: "nthreads", 11: "ppn"},
        14,
        ("coarsen", "relax", "interp"),
    ),
    "kripke": RowLayout(
        {
            2: "ppn",
            3: "nthreads",
            4: "layout",
            5: "dirsets",
            6: "groupsets",
            10: "groups",
            11: "directions",
            15: "legendre",
            16: "solver",
        },
        25,
        ("layout", "solver"),
    ),
}


def read_runs(path: Path, layout: RowLayout) -> pd.DataFrame:
    """The parameters of each run, and its `seconds`."""
    names = layout.parameters | {layout.seconds: "seconds"}
    runs = pd.read_csv(path, header=None, skiprows=1, usecols=list(names)).rename(columns=names)
    if not (runs.seconds > 0).all():
        raise PortcastError(f"{path}: a time is missing or not positive")
    return runs.astype(dict.fromkeys(layout.categorical, str))


def read_program(program: str, folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The runs that training rows are drawn from, and upstream's test runs."""
    files = [path for path in dataset_files(NAME, folder) if path.parent.name == program]
    train, test = sorted(files, key=lambda path: path.stem.endswith("_test") or path.parts[-4] == "test_sets")
    return read_runs(train, LAYOUTS[program]), read_runs(test, LAYOUTS[program])
