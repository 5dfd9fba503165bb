"""Benchmarks whose parameters are part of their names, as one table or as a region for each family."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from portcast.errors import InputError
from portcast.parameters.reading.sheet import Sheet, sheet_of

MOST_IN_ONE_TABLE = 8  # as many as get a scaling law each


@dataclass(frozen=True)
class Measurement:
    line: int
    family: str
    setting: dict[str, str]
    results: dict[str, str]
    failure: str = ""


def family_sheets(
    measurements: list[Measurement], choice: str, path: Path, *, apart: bool
) -> dict[str, Sheet]:
    """A few families with the same parameters are values of the column `choice`, unless wanted `apart`."""
    if not measurements:
        raise InputError(f"{path} has no measurements")
    families = defaultdict(list)
    for measurement in measurements:
        families[measurement.family].append(measurement)
    scanned = [family for family in families.values() if any(one.setting for one in family)]
    shapes = {frozenset(name for one in family for name in one.setting) for family in scanned}
    if apart or len(shapes) > 1 or len(scanned) > MOST_IN_ONE_TABLE:
        return {name: _sheet(family, choice, path) for name, family in families.items()}
    return {"": _sheet(measurements, choice, path)}


def _sheet(measurements: list[Measurement], choice: str, path: Path) -> Sheet:
    parameters = list({name: None for one in measurements for name in one.setting})
    results = list({name: None for one in measurements for name in one.results})
    # A parameter or a counter may have the name of another column.
    names = [choice, *(f"parameter_{n}" if n in (choice, *results) else n for n in parameters)]
    rows = (
        (
            one.line,
            [
                one.family,
                *(one.setting.get(name, "") for name in parameters),
                *(one.results.get(name, "") for name in results),
            ],
        )
        for one in measurements
    )
    unusable = {
        position: one.failure or f"a {choice} that has no parameters"
        for position, one in enumerate(measurements)
        if one.failure or (parameters and not one.setting)
    }
    sheet = sheet_of(rows, [*names, *(f"result_{n}" if n == choice else n for n in results)], path)
    return replace(sheet, settings=names, unusable=unusable)
