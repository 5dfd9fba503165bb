"""The runs that are fitted, and how many of them that takes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from portcast.config.expressions import Setting, Value
from portcast.config.parameters import MOST_PARAMETERS
from portcast.errors import InputError
from portcast.stats.encoding import setting_numbers

FEWEST_SETTINGS = 10
FEWEST_SCALES = 5  # the distinct values of one parameter that a scaling law needs
FEWEST_SMALL_SCALES = 4  # the same, for a study of one or two numbers in which none has more
ROUGH_BELOW_SETTINGS = 50
MOST_LAW_PARAMETERS = 4
MOST_PARAMETERS_WITH_CHOICES = 2  # a law of more takes too long to search for several times
MOST_LAWS = {1: 16, 2: 8}  # by the number of numeric parameters
MOST_INPUTS = 200  # numeric parameters, and the levels of the others
MOST_LINES_NAMED = 10
MOST_COLUMNS_NAMED = 20
REST = "(the rest)"  # the phase that no timer covers

ColumnRole = Literal[
    "parameter", "target", "repeat", "result", "phase", "follower", "label", "constant", "ignored"
]
ROLE_HEADINGS = {
    "parameter": "Settings",
    "repeat": "Repeats of the target",
    "phase": "Timers of its phases",
    "result": "Other results, which are not fitted",
    "label": "Labels of runs, which are not fitted",
}


@dataclass(frozen=True)
class Column:
    """What a column of the file is taken for. A follower is a setting that those it `follows` decide."""

    name: str
    role: ColumnRole
    follows: list[str] = field(default_factory=list)


def roles_in_words(columns: list[Column]) -> list[str]:
    lines = []
    for role, heading in ROLE_HEADINGS.items():
        if names := [column.name for column in columns if column.role == role]:
            more = f" and {len(names) - MOST_COLUMNS_NAMED} more" if len(names) > MOST_COLUMNS_NAMED else ""
            lines.append(f"{heading}: {', '.join(names[:MOST_COLUMNS_NAMED])}{more}.")
    return lines + [
        f"{column.name} only changes with {' and '.join(column.follows)}, so its effect is counted there."
        for column in columns
        if column.follows
    ]


@dataclass(frozen=True)
class Phases:
    """`times` has a column for each timer. The `parts` do not overlap, and each other timer encloses some."""

    times: pd.DataFrame
    parts: list[str]

    def add_up_to(self, measured: pd.Series) -> bool:
        timed = self.times[[name for name in self.parts if name != REST]].sum(axis=1)
        return bool(((timed / measured - 1).abs() < 0.01).all())


@dataclass(frozen=True)
class Skipped:
    """Rows that were not used: why, how many, and the lines of the first of them."""

    reason: str
    count: int
    lines: list[int]

    def __str__(self) -> str:
        more = ", ..." if self.count > len(self.lines) == MOST_LINES_NAMED else ""
        rows, lines = "row" if self.count == 1 else "rows", "line" if len(self.lines) == 1 else "lines"
        return f"{self.count:,} {rows} with {self.reason} ({lines} {', '.join(map(str, self.lines))}{more})"


@dataclass(frozen=True)
class Runs:
    """`settings` has a column of numbers or of text for each parameter; `measured` is the positive target."""

    settings: pd.DataFrame
    measured: pd.Series
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    allows: Callable[[Setting], bool] | None = None  # the constraints on a setting, where they are known
    fixed: dict[str, Value] = field(default_factory=dict)  # values that every proposed setting must have
    constants: dict[str, Value] = field(default_factory=dict)  # columns with one value, which are not fitted
    declared: dict[str, list[Value]] = field(default_factory=dict)  # a parameter's values, sampled or not
    failed: pd.DataFrame = field(default_factory=pd.DataFrame)  # the settings of the runs that failed
    suspects: list[str] = field(default_factory=list)  # parameters that may really be results
    columns: list[Column] = field(default_factory=list)  # every column of the file
    notes: list[str] = field(default_factory=list)  # how the file was read
    phases: Phases | None = None
    scatter: float | None = None  # the relative deviation of one timing, where the file gives it

    @cached_property
    def setting_count(self) -> int:
        return len(self.settings) if self.settings.empty else int(setting_numbers(self.settings).max()) + 1


def scales_of(settings: pd.DataFrame) -> list[str]:
    """The parameters along which a scaling law can be extrapolated. None, if no law can be fitted."""
    numbers = settings.select_dtypes("number")
    if numbers.shape[1] > MOST_LAW_PARAMETERS or (numbers <= 0).any(axis=None):
        return []
    return [name for name in numbers if numbers[name].nunique() >= FEWEST_SCALES]


def law_scales(numbers: pd.DataFrame) -> list[str]:
    """As `scales_of`, but a small study such as 1, 2, 4 and 8 threads gets a law too."""
    counts = numbers.nunique()
    if (scales := scales_of(numbers)) or (counts > 1).sum() > MOST_PARAMETERS_WITH_CHOICES:
        return scales
    return [] if (numbers <= 0).any(axis=None) else list(counts.index[counts >= FEWEST_SMALL_SCALES])


def choices_of(settings: pd.DataFrame) -> list[str]:
    """The parameters that cannot be in a law: texts, and switches such as 0 and 1."""
    return [
        name
        for name, column in settings.items()
        if not pd.api.types.is_numeric_dtype(column)
        or (column.min() <= 0 and column.nunique() < FEWEST_SMALL_SCALES)
    ]


def law_groups(settings: pd.DataFrame) -> list[tuple[dict[str, Any], pd.DataFrame]]:
    """The choices for which a law can be fitted, each with the numeric parameters of its runs."""
    choices = choices_of(settings)
    numbers = settings.drop(columns=choices)
    if not law_scales(numbers):
        return []
    if not choices:
        return [({}, numbers)]
    groups = settings.groupby(choices)
    if groups.ngroups > MOST_LAWS.get(numbers.shape[1], 0):
        return []
    found = [(dict(zip(choices, values, strict=True)), rows[numbers.columns]) for values, rows in groups]
    return [(where, rows) for where, rows in found if law_scales(rows)]


def check_enough(runs: Runs, source: str, *, or_scaling_study: bool = False) -> None:
    """Refuse runs that are too few, or too wide, to fit."""
    settings = runs.settings
    aside = [*(f"Skipped {skipped}." for skipped in runs.skipped), *runs.notes]
    if len(settings) > 1:
        aside += [*roles_in_words(runs.columns), *runs.warnings]
    if len(settings) > 1 and any(column.role in ("result", "label", "follower") for column in runs.columns):
        aside.append("If a setting was mistaken for something else, name each one with --parameter.")
    if len(settings) >= FEWEST_SMALL_SCALES and settings.shape[1] == 0:
        raise InputError(" ".join([f"{source} has no parameter that varies.", *aside]))
    if runs.setting_count < FEWEST_SETTINGS and not (or_scaling_study and law_groups(settings)):
        other = f", or {FEWEST_SMALL_SCALES} values of one positive number while the choices stay the same"
        counted = (
            f"{source} has too few rows: {len(settings)} usable, at {runs.setting_count} distinct settings, "
            f"where at least {FEWEST_SETTINGS} settings are needed{other if or_scaling_study else ''}."
        )
        least = settings.select_dtypes("number").min()
        blocking = [f"A law cannot have {name}={value:g}." for name, value in least[least <= 0].items()]
        raise InputError(" ".join([counted, *(blocking if or_scaling_study else ()), *aside]))
    check_width(runs, source)


def check_width(runs: Runs, source: str) -> None:
    settings = runs.settings
    words = settings.select_dtypes(exclude="number")
    inputs = settings.shape[1] - words.shape[1] + words.nunique().sum()
    if settings.shape[1] > MOST_PARAMETERS or inputs > MOST_INPUTS:
        raise InputError(
            f"{source} has {settings.shape[1]} parameters, or {inputs:.0f} when each choice of a text column "
            f"is counted. The limits are {MOST_PARAMETERS} and {MOST_INPUTS}: leave some out."
        )
