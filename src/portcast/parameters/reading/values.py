"""A sheet's columns as numbers."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from portcast.errors import InputError
from portcast.parameters.reading import units
from portcast.parameters.reading.failures import LARGEST_MEASUREMENT
from portcast.parameters.reading.names import NameHint, hint
from portcast.parameters.reading.numbers import decimal_marks
from portcast.parameters.reading.sheet import Sheet
from portcast.stats.encoding import Floats

MISSING = ["", "-", "--", "?", "na", "n/a", "#n/a", "nan", "null"]
# With fewer words than this share among numbers they are mistakes; with more, values like "auto".
STRAY_SHARE = 0.05


def marks_of(sheet: Sheet, names: Iterable[str]) -> dict[str, str]:
    texts = {name: [units.split(text)[0] for text in sheet.cells[name].cat.categories] for name in names}
    try:
        return decimal_marks(texts, sheet.delimiter)
    except InputError as error:
        raise InputError(f"{sheet.path}: {error}") from None


def numbers_of(sheet: Sheet, names: Iterable[str], target: str = "") -> tuple[pd.DataFrame, dict[str, str]]:
    """NaN where a cell has no number, and the units that cells gave. Only a result may have any unit."""
    columns, found = {}, {}
    for name, mark in marks_of(sheet, names).items():
        texts = list(sheet.cells[name].cat.categories)
        if (
            name == target
            or hint(name) is NameHint.RESULT
            or (hint(name) is NameHint.NONE and _look_measured(texts))
        ):
            values, found[name] = units.measurements(texts, mark)
        else:
            values = units.sizes(texts, mark)
        columns[name] = values[sheet.cells[name].cat.codes]
    return pd.DataFrame(columns, index=sheet.cells.index), {
        name: unit for name, unit in found.items() if unit
    }


def _look_measured(texts: list[str]) -> bool:
    """Decimals followed by a unit or a spread, as in 1.93x or 0.42 s. Choices seldom look like that."""
    some = [(text, units.split(text)[0]) for text in texts[:20]]
    return 2 * sum(number != text and not number.isdigit() for text, number in some) > len(some)


def is_missing(column: pd.Series) -> pd.Series:
    return column.isin([text for text in column.cat.categories if text.lower() in MISSING])


def is_unread(numbers: pd.Series) -> pd.Series:
    return ~(numbers.abs() < LARGEST_MEASUREMENT)


def words_among(text: pd.Series, numbers: pd.Series) -> pd.Series:
    """The cells that hold something other than a number."""
    return text[~is_missing(text) & is_unread(numbers)]


def is_numeric(text: pd.Series, numbers: pd.Series) -> bool:
    words, count = len(words_among(text, numbers)), int((~is_missing(text)).sum())
    return words < count and words <= max(STRAY_SHARE * count, 1)


def usual_scatter(deviations: Floats, means: Floats) -> float | None:
    known = (deviations > 0) & (means > 0) & np.isfinite(deviations + means)
    return float(np.median(deviations[known] / means[known])) if known.any() else None
