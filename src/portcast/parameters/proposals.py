"""Which settings may be proposed: the user's constraints and fixed values, and what is known to fail."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from portcast.config.expressions import Setting, Value, check_constraint, holds
from portcast.errors import InputError
from portcast.parameters.reading.names import identifier
from portcast.parameters.reading.numbers import parse
from portcast.parameters.reading.units import sizes
from portcast.parameters.runs import Runs

MOST_VALUES_TRIED = 64
MOST_CONSTRAINT_LETTERS = 400


def restricted(runs: Runs, constraints: Sequence[str], fixed: Sequence[str]) -> Runs:
    """`runs` with the rules of --constraint and --fix. Every run is still fitted."""
    names = {name: identifier(name) for name in [*runs.settings.columns, *runs.constants]}

    def allows(setting: Setting) -> bool:
        values = {names[name]: _as_number(value) for name, value in {**runs.constants, **setting}.items()}
        try:
            return all(holds(constraint, values) for constraint in constraints)
        except ValueError as error:
            raise InputError(str(error)) from None

    for constraint in constraints:
        if len(constraint) > MOST_CONSTRAINT_LETTERS:
            raise InputError(f"a constraint is above the limit of {MOST_CONSTRAINT_LETTERS} characters")
        try:
            check_constraint(constraint, list(dict.fromkeys(names.values())))
        except ValueError as error:
            raise InputError(str(error)) from None
    held = dict(_fixed_value(text, runs) for text in fixed)
    held = {name: value for name, value in held.items() if name in runs.settings}
    return replace(runs, allows=allows if constraints else None, fixed=held)


def permitted(runs: Runs, settings: pd.DataFrame) -> pd.DataFrame:
    """The settings that have the fixed values, meet the constraints, and have not only ever failed."""
    for name, value in runs.fixed.items():
        settings = settings[settings[name] == value]
    if len(runs.failed):
        settings = settings[~among(settings, runs.failed) | among(settings, runs.settings)]
    if runs.allows and len(settings):
        settings = settings[[runs.allows(setting) for setting in settings.to_dict("records")]]
    return settings


def among(settings: pd.DataFrame, others: pd.DataFrame) -> NDArray[np.bool_]:
    """Whether each setting is one of the others."""
    if others.empty or settings.empty:
        return np.zeros(len(settings), bool)
    known = set(others[settings.columns].itertuples(index=False, name=None))
    return np.array([setting in known for setting in settings.itertuples(index=False, name=None)])


def values_to_try(runs: Runs) -> dict[str, list[Any]]:
    """Each parameter's fixed value, or else those that were sampled or declared, thinned out evenly."""
    values = {}
    for name, column in runs.settings.items():
        distinct = sorted({*column.unique(), *runs.declared.get(name, ())})
        picks = np.linspace(0, len(distinct) - 1, min(len(distinct), MOST_VALUES_TRIED)).round().astype(int)
        values[name] = [runs.fixed[name]] if name in runs.fixed else [distinct[pick] for pick in picks]
    return values


def random_combinations(runs: Runs, count: int, seed: int) -> pd.DataFrame:
    """Permitted combinations of the values to try, in random order: all of them, or `count` draws."""
    generator, values = np.random.default_rng(seed), values_to_try(runs)
    if np.prod([float(len(choices)) for choices in values.values()]) <= count:
        drawn = pd.MultiIndex.from_product(list(values.values()), names=list(values)).to_frame(index=False)
        drawn = drawn.iloc[generator.permutation(len(drawn))]
    else:
        drawn = pd.DataFrame({name: generator.choice(choices, count) for name, choices in values.items()})
    return permitted(runs, drawn.drop_duplicates())


def variations(points: pd.DataFrame, values: dict[str, list[Any]]) -> pd.DataFrame:
    """The points themselves, then each with one parameter set to each of its values."""
    rows = points.to_dict("records")
    changed = [row | {name: value} for row in rows for name, choices in values.items() for value in choices]
    return pd.DataFrame(rows + changed).drop_duplicates(ignore_index=True)


def _as_number(value: Value) -> Value:
    """A column that mixes numbers with words is text, but `tile == 8` should still find its 8."""
    number = parse([value], ".")[0] if isinstance(value, str) else value
    return value if np.isnan(number) else float(number)


def _fixed_value(text: str, runs: Runs) -> tuple[str, Value]:
    given, equals, written = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(f"--fix {text} needs a value, as in --fix size=4096")
    name = _column(given, [*runs.settings.columns, *runs.constants])
    column = runs.settings[name] if name in runs.settings else pd.Series([runs.constants[name]])
    value: Value = written
    if pd.api.types.is_numeric_dtype(column):
        value = float(sizes([written.replace(",", "?")], ".")[0])
        if not abs(value) < 1e100:
            raise InputError(f"--fix {text}: {name} is a number, such as 4096 or 0.5")
        if value <= 0 < column.min():
            raise InputError(f"--fix {text}: {name} is positive in every run")
    if (name in runs.constants or isinstance(value, str)) and value not in set(column):
        known = ", ".join(f"{one:g}" if isinstance(one, float) else one for one in sorted(set(column)))
        raise InputError(f"--fix {text}: the runs have {name} at {known} only")
    return name, value


def _column(given: str, names: Collection[str]) -> str:
    matches = [name for name in names if given.casefold() in (name.casefold(), identifier(name).casefold())]
    if given not in matches and len(matches) != 1:
        raise InputError(f"--fix names {given}, which is not a parameter ({', '.join(names)})")
    return given if given in matches else matches[0]
