"""Settings that never vary on their own, because other settings decide them. Each group counts as one."""

from collections.abc import Collection, Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from portcast.parameters.reading.evidence import determines, groups, is_planned
from portcast.parameters.reading.names import NameHint, hint, is_resource

FIRST_ROWS = 2000  # most guesses fail on a few rows, so only the rest are checked on all
FEWEST_ORDERED_VALUES = 4
FEWEST_LABELS = 6  # fewer texts are kinds, such as implementations; more are names for the other settings
MOST_FACTORS = 12
ROUNDING = 0.01  # in the logarithm
DECIDING_SHARE = 0.6  # keys with more values than this share of the settings decide any column by chance

Found = Iterator[dict[str, list[str]]]  # each is one way to leave columns out


def followers(settings: pd.DataFrame, keep: Collection[str]) -> dict[str, list[str]]:
    """Each column to leave out, with the columns that stand for it."""
    table = settings.dropna().drop_duplicates()
    found: dict[str, list[str]] = {}
    order = sorted(table, key=lambda name: (name not in keep, *_rank(table[name])))
    for rule in (_twins, _labels, _products, _decided):
        while len(table) > 1 and (
            first := next((way for way in rule(table[order]) if not way.keys() & set(keep)), None)
        ):
            for name, leaders in first.items():
                order.remove(name)
                found = {other: _replaced(own, name, leaders) for other, own in found.items()}
            found |= first
    return found


def _replaced(names: list[str], old: str, new: list[str]) -> list[str]:
    return list(dict.fromkeys(one for name in names for one in (new if name == old else [name])))


def _is_number(column: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(column))


def _rank(column: pd.Series) -> tuple[bool, ...]:
    """Lower for the column that better stands for its group: what a law can be in, then what names a kind."""
    name, number = str(column.name), _is_number(column)
    scale = number and column.min() > 0 and column.nunique() >= FEWEST_ORDERED_VALUES
    named = hint(name) is NameHint.SETTING
    return not (scale and is_resource(name)), not (scale and named), not scale, not named, number


def _decides(table: pd.DataFrame, keys: list[str], name: str) -> bool:
    return all(determines(rows[keys], rows[name]) for rows in (table.head(FIRST_ROWS), table))


def _in_step(table: pd.DataFrame, leader: str, name: str) -> bool:
    """Whether one number only ever rises, or only ever falls, as the other rises."""
    if not (_is_number(table[leader]) and _is_number(table[name]) and _decides(table, [leader], name)):
        return False
    steps = np.diff(table.groupby(leader)[name].first())
    return bool((steps >= 0).all() or (steps <= 0).all())


def _twins(table: pd.DataFrame) -> Found:
    """Columns that map one to one. In a random sample all numbers are distinct, so order must agree too."""
    counts = table.nunique()
    for leader, name in combinations(table, 2):
        if counts[leader] == counts[name] and _decides(table, [leader], name):
            numbers = _is_number(table[leader]) and _is_number(table[name])
            if not numbers or counts[name] <= DECIDING_SHARE * len(table) or _in_step(table, leader, name):
                yield {name: [leader]}


def _labels(table: pd.DataFrame) -> Found:
    """A text such as n100_p4, which only names a combination of other settings."""
    for name in table.select_dtypes(exclude="number"):
        if (count := table[name].nunique()) >= FEWEST_LABELS:
            named = [other for other in table if other != name and _decides(table, [name], other)]
            if named and groups(table[named]) == count:
                yield {name: named}


def _products(table: pd.DataFrame) -> Found:
    """A product or ratio of others, such as cores = nodes * ppn. Its factors stay.

    The exception is a count of processes that is split into a grid: the count is what a law is wanted in.
    """
    numbers = table.select_dtypes("number")
    logarithms = np.log(numbers.loc[:, numbers.min() > 0].iloc[:, :MOST_FACTORS].head(FIRST_ROWS))
    logarithms = logarithms.drop_duplicates() - logarithms.mean()
    for name in logarithms.nunique()[::-1].sort_values(ascending=False, kind="stable").index:
        others = logarithms.drop(columns=name)
        design = np.column_stack([others, np.ones(len(others))])
        if others.shape[1] < 2 or len(others) < design.shape[1] + 1:
            return
        powers = np.linalg.lstsq(design, logarithms[name])[0][:-1].round()
        factors = list(others.columns[powers != 0])
        if len(factors) > 1 and np.ptp(logarithms[name] - others @ powers) < ROUNDING:
            if is_resource(name) and all(_decides(table, [name], factor) for factor in factors):
                yield {factor: [name] for factor in factors}
            if is_resource(name) and not any(map(is_resource, factors)):
                yield {factors[-1]: [name, *factors[:-1]]}
            yield {name: factors}


def _decided(table: pd.DataFrame) -> Found:
    """A number that others decide, as the ranks do the nodes, or a mesh and an order do the unknowns."""
    counts = table.nunique()
    for name in reversed(table.select_dtypes("number").columns):
        others = [other for other in table if other != name]
        for other in others:
            lesser = (
                hint(name) is NameHint.SETTING
                and hint(other) is not NameHint.SETTING
                and _is_number(table[other])
            )
            if lesser or counts[other] <= counts[name]:
                continue
            repeated = counts[other] <= DECIDING_SHARE * len(table)
            if (repeated and _decides(table, [other], name)) or (
                counts[other] >= FEWEST_ORDERED_VALUES and _in_step(table, other, name)
            ):
                yield {name: [other]}
        if len(others) <= MOST_FACTORS and not is_planned(table[name]):
            for pair in map(list, combinations(others, 2)):
                if _decides(table, pair, name) and groups(table[pair]) <= DECIDING_SHARE * len(table):
                    yield {name: pair}
