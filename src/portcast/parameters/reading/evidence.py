"""What a column's values say about whether somebody chose them."""

import numpy as np
import pandas as pd

from portcast.stats.encoding import Floats, encode, predictors_of, setting_numbers

MOSTLY = 0.8
SMALL_PRIMES = (2, 3, 5, 7)
FEWEST_SPARE_ROWS = 3  # beyond a regression's coefficients, for its fit to mean anything


def is_whole(column: pd.Series) -> bool:
    return bool((column.dropna() % 1 == 0).all())


def is_planned(column: pd.Series) -> bool:
    """Whether the values are round numbers or even steps, as a person or a script picks them."""
    values = np.unique(column.dropna().abs())[:2000]
    if np.mean([_is_round(value) for value in values]) >= MOSTLY:
        return True
    positive = values[values > 0]
    scales = (values, np.log(positive)) if len(positive) > 3 else ()
    # Rounded measurements lie in even steps too, but many of them share a value.
    return any(
        np.mean(np.isclose(s := np.diff(scale), np.median(s), rtol=1e-3)) >= MOSTLY for scale in scales
    )


def _is_round(value: float) -> bool:
    """Up to two digits and then zeros, a product of small primes, or next to a power of two."""
    mantissa = f"{value:.11e}".partition("e")[0].replace(".", "").rstrip("0")
    if len(mantissa) <= 1 or (len(mantissa) == 2 and value >= 100):
        return True
    if value % 1:
        return value * 64 % 1 == 0 or (len(mantissa) == 2 and mantissa[1] == "5")
    rest = int(value)
    for prime in SMALL_PRIMES:
        while rest % prime == 0:
            rest //= prime
    return rest == 1 or value % 64 == 0 or (value > 30 and (int(value) - 1).bit_count() == 1)


def has_levels(column: pd.Series) -> bool:
    """Whether the typical value comes back, as those of a grid do."""
    counts = column.value_counts()
    return bool(len(counts) and counts.median() >= 2 and 2 * len(counts) <= counts.sum())


def groups(table: pd.DataFrame) -> int:
    """The distinct rows."""
    return int(setting_numbers(table.fillna(-np.inf)).max()) + 1 if table.shape[1] else 1


def determines(keys: pd.DataFrame, column: pd.Series) -> bool:
    """Whether rows with the same keys always have the same value of the column."""
    return groups(pd.concat([keys, column], axis=1, ignore_index=True)) == groups(keys)


def explained_share(
    column: pd.Series, others: pd.DataFrame, fewest_spare: int = FEWEST_SPARE_ROWS
) -> float | None:
    """How much of a column's variance the others give, less what chance would. None with too few rows."""
    table = others.assign(**{str(column.name): column}).dropna()
    values = _logarithms(table.pop(str(column.name)))
    if (
        len(values) < 2
        or (fit := _residuals(values[:, None], table, fewest_spare)) is None
        or not values.var()
    ):
        return None
    residuals, spare = fit
    return float(1 - residuals.var() / spare / (values.var() / (len(values) - 1)))


def shared_noise(column: pd.Series, measured: pd.Series, others: pd.DataFrame) -> float:
    """The correlation between what the others leave of a column and of the target, if it is beyond chance."""
    known = column.notna() & others.notna().all(axis=1)
    if known.sum() < 2:
        return 0.0
    both = np.column_stack([_logarithms(column[known]), _logarithms(measured[known])])
    if (fit := _residuals(both, others[known], FEWEST_SPARE_ROWS)) is None:
        return 0.0
    own, wanted = fit[0].T
    along = abs(own @ wanted) / max(float(np.linalg.norm(own) * np.linalg.norm(wanted)), 1e-12)
    return float(along) if along > min(3 / np.sqrt(fit[1]), 0.99) else 0.0


def _logarithms(column: pd.Series) -> Floats:
    values = column.to_numpy(float)
    return np.asarray(np.log(values) if (values > 0).all() else values)


def _residuals(responses: Floats, others: pd.DataFrame, fewest_spare: int) -> tuple[Floats, int] | None:
    inputs = encode(predictors_of(others), others)
    design = np.column_stack([np.ones(len(responses)), inputs])
    if len(responses) >= 6 * inputs.shape[1]:
        design = np.column_stack([design, inputs**2])
    coefficients, _, rank, _ = np.linalg.lstsq(design, responses)
    spare = len(responses) - int(rank)
    return (responses - design @ coefficients, spare) if spare >= fewest_spare else None
