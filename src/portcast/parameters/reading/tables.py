"""From a sheet's text to runs: which rows can be used, and what each column is."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from portcast.config.expressions import Value
from portcast.errors import InputError
from portcast.parameters.reading import names
from portcast.parameters.reading.failures import time_limit
from portcast.parameters.reading.layout import parse_sheet
from portcast.parameters.reading.names import identifier
from portcast.parameters.reading.numbers import parse
from portcast.parameters.reading.repeats import repeats_of
from portcast.parameters.reading.roles import ColumnRoles, roles_of
from portcast.parameters.reading.rows import BLANK, Rows, typed
from portcast.parameters.reading.sheet import Sheet, read_text, unnamed
from portcast.parameters.reading.sources import TableSource, read_source
from portcast.parameters.reading.timers import find_phases
from portcast.parameters.reading.units import embedded_numbers
from portcast.parameters.reading.values import is_numeric, is_unread, numbers_of, words_among
from portcast.parameters.runs import FEWEST_SMALL_SCALES, Column, Phases, Runs, check_enough, check_width

MOST_BLANK_SHARE = 0.25  # a setting that more rows lack does not apply to them, as a block size to a CPU


@dataclass(frozen=True)
class Told:
    """What the user says of the columns.

    `parameters` are all the settings, and `keep` some of them. `mentioned` are texts of other options: a
    column that one of them names must stay a parameter.
    """

    ignore: Collection[str] = ()
    keep: Collection[str] = ()
    parameters: Collection[str] = ()
    mentioned: Collection[str] = ()


NOTHING_TOLD = Told()


def read_runs(path: Path, target: str | None, ignore: Collection[str] = ()) -> Runs:
    """The runs of a file that has one region."""
    source = read_source(path, target)
    if len(source.regions) > 1:
        raise InputError(f"{path} has several regions")
    (sheet,) = source.regions.values()
    return runs_of(source, sheet, Told(ignore))


def runs_of(source: TableSource, sheet: Sheet, told: Told = NOTHING_TOLD) -> Runs:
    target = sheet.column(source.target)
    ignored, kept, stated = _told_columns(sheet, target, told)
    nameless = {unnamed(position) for position in range(sheet.cells.shape[1])} - ignored - kept - {target}
    warnings = [
        f"Column {name} is left out: it has no name."
        for name in sheet.cells
        if name in nameless and (sheet.cells[name] != "").any()
    ]
    rows = Rows(sheet, [name for name in sheet.cells if name not in ignored | nameless], target)
    repeats = repeats_of(target, rows.numbers.drop(columns=list(kept)))
    rows.stack(repeats)
    every_text, every_number = rows.text, rows.numbers
    rows.skip_failures(profiled=source.profiled, settings=kept)
    failed = every_text.index.difference(rows.text.index)

    numeric = [
        name for name in rows.text if name != target and is_numeric(rows.text[name], rows.numbers[name])
    ]
    roles = _roles(rows, numeric, kept, stated, warnings)
    parameters = [name for name in rows.text if name in roles.having("parameter")]
    numeric = _usable_numbers(rows, parameters, numeric, warnings)
    settings, measured = typed(rows.text[parameters], rows.numbers, numeric), rows.numbers[target]
    same = [name for name in parameters if len(settings) and settings[name].nunique() == 1]
    for name in same:  # it varied only in rows that were skipped
        roles.give(name, "constant")
    constants = typed(rows.text[roles.having("constant")].head(1), rows.numbers.head(1), numeric)
    settings = settings.drop(columns=same)

    phases = _phases(rows, roles, numeric) if sheet.settings is None else None
    for name in phases.times.columns.intersection(list(rows.text)) if phases else ():
        roles.give(name, "phase")

    others = {target: Column(target, "target")} | {name: Column(name, "repeat") for name in repeats}
    runs = Runs(
        settings,
        measured,
        rows.skipped,
        [*warnings, *roles.warnings, *_doubts(source, settings, measured, roles)],
        constants={name: column.iloc[0] for name, column in constants.dropna(axis=1).items() if len(column)},
        suspects=[name for name in roles.suspects if name in settings],
        columns=[(roles.columns | others).get(name, Column(name, "ignored")) for name in sheet.cells],
        notes=[*sheet.notes, *rows.notes],
        phases=phases,
        scatter=sheet.scatter,
    )
    check_width(runs, str(sheet.path))
    check_enough(runs, str(sheet.path), or_scaling_study=True)
    return replace(
        runs,
        failed=typed(every_text.loc[failed, settings.columns], every_number.loc[failed], numeric).dropna(),
        declared={
            name: _declared(texts, numeric=name in numeric)
            for name, texts in sheet.declared.items()
            if name in settings
        },
    )


def read_settings(path: Path, runs: Runs) -> pd.DataFrame:
    """Settings with the parameters of `runs`. Other columns are not read."""
    sheet = parse_sheet(read_text(path), path, runs.settings.columns)
    found = {sheet.column(name): name for name in runs.settings}
    numeric = [column for column, name in found.items() if pd.api.types.is_numeric_dtype(runs.settings[name])]
    numbers, _ = numbers_of(sheet, numeric)
    for column in numeric:
        if (faulty := is_unread(numbers[column])).any():
            line, text = sheet.lines[faulty.idxmax()], sheet.cells[column][faulty.idxmax()]
            raise InputError(f"{path}, line {line}: {column} is {text!r}, not a number")
    if sheet.cells.empty:
        raise InputError(f"{path} has a header but no settings")
    return typed(sheet.cells[list(found)], numbers, numeric).rename(columns=found)


def _told_columns(sheet: Sheet, target: str, told: Told) -> tuple[set[str], set[str], Collection[str] | None]:
    """The columns that are ignored, those that must be parameters, and all that may be, if that is known."""
    ignored = set(map(sheet.column, told.ignore))
    kept = set(map(sheet.column, [*told.keep, *told.parameters]))
    if target in ignored | kept:
        raise InputError(
            f"{target} is the target, so it cannot be {'ignored' if target in ignored else 'a parameter'}"
        )
    if both := ignored & kept:
        raise InputError(f"{min(both)} cannot be both ignored and a parameter")
    if told.parameters:
        return ignored, kept, kept
    spoken = {word.casefold() for text in told.mentioned for word in (text, *re.findall(r"\w+", text))}
    kept |= {name for name in sheet.cells if {name.casefold(), identifier(name).casefold()} & spoken}
    # A suggestion from a tuner's declared values needs every one of its parameters.
    kept |= set(sheet.declared) & set(sheet.cells)
    return ignored, kept - ignored - {target}, sheet.settings


def _roles(
    rows: Rows, numeric: list[str], kept: set[str], stated: Collection[str] | None, warnings: list[str]
) -> ColumnRoles:
    """`numeric` gains the columns that turn out to be numbers after all."""
    columns, place = list(rows.text.columns.drop(rows.target)), list(rows.text).index(rows.target)
    before = columns[:place] or columns  # a target that comes first says nothing of the others
    # A result is often a dash or a word where it does not apply, as the speedup of the first row is.
    numeric += [
        name
        for name in columns
        if name not in (*numeric, *kept)
        and names.hint(name) is names.NameHint.RESULT
        and rows.numbers[name].nunique() > 2
    ]
    once = rows.first_of_each_row()

    def judged() -> ColumnRoles:
        table = typed(rows.text.loc[once, columns], rows.numbers.loc[once], numeric)
        return roles_of(table, rows.numbers.loc[once, rows.target], before, kept, stated)

    roles = judged()
    if set(roles.having("parameter")) & set(numeric):
        return roles
    for name in (name for name in columns if name not in numeric and (stated is None or name in stated)):
        texts = list(rows.text[name].unique())
        enough = len(texts) >= FEWEST_SMALL_SCALES and not (
            names.is_identifier(name) or names.is_counter(name)
        )
        if enough and (values := embedded_numbers(texts)) is not None:
            rows.numbers[name] = rows.text[name].astype(str).map(dict(zip(texts, values, strict=True)))
            numeric.append(name)
            warnings.append(f"Column {name} is taken as the number in it: {values[0]:g} for {texts[0]!r}.")
            return judged()
    return roles


def _phases(rows: Rows, roles: ColumnRoles, numeric: list[str]) -> Phases | None:
    measured = rows.numbers[rows.target]
    results = [name for name in roles.having("result") if name in numeric]
    phases = find_phases(rows.in_unit_of_target(results), measured)
    # A timer with round values can pass for a setting that follows another. Only an exact sum shows it.
    alike = [
        name
        for name in roles.having("follower")
        if name in numeric and names.hint(name) is names.NameHint.NONE
    ]
    if alike and not (phases and phases.add_up_to(measured)):
        wider = find_phases(rows.in_unit_of_target([*results, *alike]), measured)
        return wider if wider and wider.add_up_to(measured) else phases
    return phases


def _usable_numbers(rows: Rows, parameters: list[str], numeric: list[str], warnings: list[str]) -> list[str]:
    """The columns that stay numbers. Rows that lack a numeric parameter are skipped."""
    choices = []
    for name in parameters:
        text, unread = rows.text[name], is_unread(rows.numbers[name])
        if name in numeric and unread.mean() <= MOST_BLANK_SHARE:
            rows.skip(unread, f"a missing or non-numeric {name}")
        elif name in numeric:
            choices.append(name)
            warnings.append(f"Many rows have no {name}, so its values are taken as unordered choices.")
        elif len(words := words_among(text, rows.numbers[name])) and not unread.all():
            warnings.append(
                f"Column {name} mixes numbers with text such as {words.iloc[0]!r} "
                f"(line {rows.lines[words.index[0]]}), so its values are taken as unordered choices."
            )
    return [name for name in numeric if name not in choices]


def _doubts(
    source: TableSource, settings: pd.DataFrame, measured: pd.Series, roles: ColumnRoles
) -> list[str]:
    target, doubts = measured.name, []
    for name in roles.doubtful:
        if roles.columns[name].role in ("parameter", "result"):
            taken = "setting" if name in settings else "result"
            doubts.append(
                f"Column {name} may be a setting or a result of the run, and is taken as a {taken}. "
                "To settle it, name each setting with --parameter."
            )
    for name, column in settings.items():
        if not pd.api.types.is_numeric_dtype(column):
            levels = pd.Series(column.unique())
            if len(alike := levels[levels.str.casefold().duplicated(keep=False)]):
                doubts.append(f"Column {name} has {', '.join(alike)}, which are taken as different choices.")
        elif settings.shape[1] > 1 and column.is_unique and np.median(column.diff().iloc[1:]) == 1:
            doubts.append(f"Column {name} counts the rows. If it is no parameter, add --ignore {name!r}.")
    if (limit := time_limit(measured.to_numpy())) is not None:
        doubts.append(
            f"{(measured == limit).sum():,} rows have the largest {target}, exactly {limit:g}. "
            "If that is a limit at which runs were stopped, empty those cells."
        )
    if source.chosen and target != "time" and not names.is_rate(str(target)):
        doubts.append(f"The file's objective is {target}. If more of it is better, add --maximize.")
    return doubts


def _declared(texts: list[str], *, numeric: bool) -> list[Value]:
    if numeric:
        return [float(value) for value in parse(texts, ".") if not np.isnan(value)]
    return [text or BLANK for text in texts]
