"""Cells that are more than a bare number: 02:01:00, 1m23.4s, 12.5 ms, 2.7 ± 0.4, 85%, 16 KiB."""

import re
from collections.abc import Sequence

import numpy as np

from portcast.parameters.reading.names import SECONDS_IN
from portcast.parameters.reading.numbers import is_number, parse
from portcast.stats.encoding import Floats

_SECONDS_IN = SECONDS_IN | {"min": 60.0, "h": 3600.0}
_SIZES = {
    **{prefix + end: 1024.0**power for power, prefix in enumerate("KMGT", 1) for end in ("iB", "B")},
    **{prefix: 1000.0**power for power, prefix in enumerate("KMGT", 1)},
    **{"kB": 1024.0, "k": 1000.0, "B": 1.0},
}
_CLOCK = re.compile(r"(?:(\d{1,5})(?:-| days?,? ))?(?:(\d{1,9}):)?(\d{1,9}):([0-5]\d(?:[.,]\d+)?)", re.ASCII)
_SPELLED = re.compile(r"(?=.*[hm].*\d)(?:(\d{1,9})h ?)?(?:(\d{1,9})m(?:in)? ?)?(?:(\d{1,9}(?:[.,]\d+)?)s)?")
_SPREAD = re.compile(r"(?:\N{PLUS-MINUS SIGN}|\+/?-) ?[\d.,]+")
_WITH_UNIT = re.compile(r"(.*[\d.])\s*((?:[^\W\d]|[%/\N{MULTIPLICATION SIGN}])*)")
MOST_LETTERS = 60


def split(text: str) -> tuple[str, str]:
    """A cell's number and its unit. A cell that is not of that form comes back whole, with no unit."""
    if len(text) > MOST_LETTERS or (text[-1:].isdigit() and not _SPREAD.search(text)):
        return text, ""
    found = _WITH_UNIT.fullmatch(_SPREAD.sub("", text).strip())
    return (found[1], found[2]) if found and is_number(found[1]) else (text, "")


def clock_seconds(text: str) -> float:
    """[DD-[HH:]]MM:SS as Slurm and GNU time write it, or 1m23.4s as a shell does. NaN for anything else."""
    if found := _CLOCK.fullmatch(text):
        fields = found.groups()
    elif len(text) <= MOST_LETTERS and (found := _SPELLED.fullmatch(text)):
        fields = ("", *found.groups())
    else:
        return np.nan
    return float(np.dot([float((field or "0").replace(",", ".")) for field in fields], (86400, 3600, 60, 1)))


def is_quantity(text: str) -> bool:
    return is_number(split(text)[0]) or not np.isnan(clock_seconds(text))


def sizes(texts: Sequence[str], mark: str) -> Floats:
    """A setting's values. Only a multiple may follow the number, since 2D and 3D are choices."""
    values = parse(texts, mark)
    for position in np.flatnonzero(np.isnan(values)).tolist():
        number, unit = split(texts[position])
        values[position] = parse([number], mark)[0] * _SIZES.get(unit, np.nan)
    return values


def measurements(texts: Sequence[str], mark: str) -> tuple[Floats, str]:
    """A result's values, and their unit if the cells gave one. Mixed units become seconds or bytes."""
    values = parse(texts, mark)
    units = {}
    for position in np.flatnonzero(np.isnan(values)).tolist():
        number, unit = split(texts[position])
        if not np.isnan(seconds := clock_seconds(texts[position])):
            values[position], units[position] = seconds, "s"
        elif not np.isnan(value := parse([number], mark)[0]):
            values[position], units[position] = value, unit
    units = {position: unit for position, unit in units.items() if unit}
    named = set(units.values())
    if len(named) == 1 and not named <= set("KMGTk") and np.isfinite(values).sum() == len(units):
        return values, named.pop()
    # A bare number among times is in an unknown unit, unless they are all seconds.
    for factors, base in ((_SECONDS_IN, "s"), (_SIZES, "")):
        if named and named <= factors.keys():
            if base and any(factors[unit] != 1 for unit in named):
                bare = np.setdiff1d(np.flatnonzero(values != 0), list(units))
                values[bare] = np.nan
            values[list(units)] *= [factors[unit] for unit in units.values()]
            return values, base
    values[list(units)] = np.nan
    return values, ""


def embedded_numbers(texts: Sequence[str]) -> Floats | None:
    """The one number in which texts such as n_100 and n_200, or 64x64 and 128x128, differ."""
    pieces = [re.split(r"(\d{1,15}(?:\.\d{1,15})?)", text) for text in texts]
    if len({tuple(piece[::2]) for piece in pieces}) != 1:
        return None
    varying = {
        column for column in zip(*(piece[1::2] for piece in pieces), strict=True) if len(set(column)) > 1
    }
    return np.array(varying.pop(), float) if len(varying) == 1 else None
