"""Which columns were chosen, and which were measured or only label the runs."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from portcast.parameters.reading import evidence, names
from portcast.parameters.reading.followers import followers
from portcast.parameters.reading.names import NameHint, hint
from portcast.parameters.runs import Column, ColumnRole

MOST_LEVELS = 64
MOST_ROWS_EXAMINED = 2000
ENOUGH_ROWS = 12  # to see that a column does not depend on the others
# The share of a column's variance that the settings give. Constraints tie whole settings together somewhat.
INDEPENDENT, DEPENDENT, DECIDED = 0.3, 0.5, 0.9
CLOSELY, EXACTLY = 0.95, 0.999
_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./]\d{4}")


@dataclass
class ColumnRoles:
    """`doubtful` has the columns whose role is a guess, and `suspects` the parameters among them."""

    columns: dict[str, Column] = field(default_factory=dict)
    doubtful: list[str] = field(default_factory=list)
    suspects: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def give(self, name: str, role: ColumnRole, *, sure: bool = True) -> None:
        self.columns[name] = Column(name, role)
        self.doubtful += [] if sure else [name]

    def having(self, *roles: ColumnRole) -> list[str]:
        return [name for name, column in self.columns.items() if column.role in roles]


def roles_of(
    table: pd.DataFrame,
    measured: pd.Series,
    before: Collection[str],
    keep: Collection[str],
    stated: Collection[str] | None,
) -> ColumnRoles:
    """`table` has numbers or text. `before` are its columns left of the target, where settings usually stand.

    `stated` are the columns that the file's format calls settings, if it does.
    """
    roles, varying = ColumnRoles(), []
    for name, column in table.items():
        if column.nunique() <= 1:
            roles.give(name, "constant")
        elif name in keep:
            roles.give(name, "parameter")
        elif stated is not None and name not in stated:
            roles.give(name, "label" if _is_text(column) or names.is_identifier(name) else "result")
        elif _labels_runs(column, alone=(table.nunique() > 1).sum() == 1, roles=roles):
            roles.give(name, "label")
        elif stated is not None or _is_text(column):
            roles.give(name, "parameter")
        else:
            varying.append(name)

    some = np.sort(np.random.default_rng(0).permutation(len(table))[:MOST_ROWS_EXAMINED])
    _judge_numbers(table.iloc[some], measured.iloc[some], varying, before, roles)
    settings = table[[name for name in table if name in roles.having("parameter")]]
    for name, leaders in followers(settings, keep).items():
        roles.columns[name] = Column(name, "follower", leaders)
    roles.doubtful = [name for name in roles.doubtful if roles.columns[name].role != "follower"]
    roles.suspects = [name for name in roles.doubtful if roles.columns[name].role == "parameter"]
    return roles


def _is_text(column: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(column)


def _labels_runs(column: pd.Series, *, alone: bool, roles: ColumnRoles) -> bool:
    name, distinct = str(column.name), column.nunique()
    if not _is_text(column):
        counts = names.is_counter(name) and column.min() in (0, 1) and column.max() - column.min() < distinct
        labels = names.is_identifier(name) and (evidence.is_whole(column) or "time" in name.lower())
        return not alone and (labels or (counts and evidence.is_whole(column)))
    words = names.words(name)
    remark = bool(words) and (words[-1] in names.REMARKS or set(words) <= names.OUTCOMES)
    remark |= bool({"output", "log"} & set(words) and {"file", "path", "dir"} & set(words))
    if remark or _DATE.match(column.iloc[0]) or names.is_counter(name):
        return True
    if distinct > MOST_LEVELS or (distinct == len(column) and not alone):
        roles.warnings.append(
            f"Column {name} is left out: with {distinct:,} different texts such as {column.iloc[0]!r}, "
            "it labels runs instead of setting them."
        )
        return True
    return False


def _judge_numbers(
    table: pd.DataFrame, measured: pd.Series, numbers: list[str], before: Collection[str], roles: ColumnRoles
) -> None:
    """The plain cases come first, so that the others can be judged by how they depend on those."""
    planned = {name: evidence.is_planned(table[name]) for name in numbers}
    unclear = []
    for name in numbers:
        column, named = table[name], hint(name)
        if named is NameHint.SETTING:
            plain = planned[name] or evidence.is_whole(column)
        else:
            plain = named is NameHint.NONE and planned[name] and name in before
            # A few small whole numbers look round by chance, so that alone makes only the first setting.
            plain &= evidence.has_levels(column) or not roles.having("parameter")
        if plain:
            roles.give(name, "parameter")
        else:
            unclear.append(name)

    for name in sorted(unclear, key=lambda name: hint(name) is NameHint.RESULT):
        settings = table[roles.having("parameter")]
        if hint(name) is NameHint.RESULT:
            _judge_named_result(table[name], settings, name in before, planned[name], roles)
        else:
            _judge_unnamed(table[name], measured, settings, name in before, planned[name], roles)


def _is_multiple(column: pd.Series) -> bool:
    """A multiple of a setting is found later as its follower. A time that halves at each step is none."""
    return evidence.is_whole(column) and bool(column.is_monotonic_increasing)


def _judge_named_result(
    column: pd.Series, settings: pd.DataFrame, before: bool, planned: bool, roles: ColumnRoles
) -> None:
    """A power or an error rate can be set too. Its values are then round, and crossed with the others."""
    name, counts = str(column.name), column.value_counts()
    if settings.shape[1] == 0 and before and planned:
        return roles.give(name, "parameter", sure=False)
    if planned and _is_multiple(column) and (evidence.explained_share(column, settings, 1) or 0) > EXACTLY:
        return roles.give(name, "parameter")
    share = evidence.explained_share(column, settings)
    free = share is not None and share < INDEPENDENT
    even = bool(counts.min() == counts.max())
    if (
        free
        and planned
        and evidence.has_levels(column)
        and (before or even)
        and counts.min() >= counts.max() / 4
    ):
        return roles.give(name, "parameter", sure=even)
    # In a random search, a rate that was drawn stands among the settings and depends on none of them.
    drawn = free and before and len(column) >= ENOUGH_ROWS and evidence.groups(settings) > len(column) / 2
    return roles.give(name, "result", sure=not drawn)


def _judge_unnamed(
    column: pd.Series,
    measured: pd.Series,
    settings: pd.DataFrame,
    before: bool,
    planned: bool,
    roles: ColumnRoles,
) -> None:
    name, whole = str(column.name), evidence.is_whole(column)
    if settings.shape[1] == 0:
        return roles.give(name, "parameter", sure=before or planned)
    share = evidence.explained_share(column, settings)
    if evidence.has_levels(column):
        counts = column.value_counts()
        if before and (planned or whole):
            return roles.give(name, "parameter")
        if (share is None or share < INDEPENDENT) and (before or planned):
            return roles.give(name, "parameter", sure=before or bool(counts.min() >= counts.max() / 4))
        return roles.give(name, "result")
    if planned and (before or _is_multiple(column)) and (share or 0) > EXACTLY:
        return roles.give(name, "parameter")
    if share is None or len(column) < ENOUGH_ROWS:
        if before and planned:
            return roles.give(name, "parameter", sure=False)
        return roles.give(name, "result", sure=not before or (share or 0) > DECIDED)
    if share > DECIDED or (share > DEPENDENT and not (whole and before)):
        return roles.give(name, "result", sure=share > DECIDED or not before)

    # It is free of the settings: drawn at random, or mere noise. Nobody draws the same grid point twice.
    repeated = evidence.groups(settings) <= len(column) / 2
    if not before:
        return roles.give(name, "result", sure=repeated)
    closely = not whole and evidence.shared_noise(column, measured, settings) > CLOSELY
    return roles.give(name, "parameter", sure=not closely)
