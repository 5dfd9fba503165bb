"""The estimator that fits the clock laws, and the cases that it learns from."""

from collections.abc import Mapping
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator

from portcast.clocks.laws import (
    POWER,
    TIME,
    FittedCard,
    FittedClocks,
    FittedPower,
    clock_distance,
    law_columns,
)
from portcast.clocks.pooled_fit import ClockLaw, Columns, fit_pooled
from portcast.stats.encoding import Floats
from portcast.stats.validation import INTERVAL

KERNEL = ["dataset", "device", "program"]
SETTING = ["core_mhz", "memory_mhz"]
PROFILE = {"seconds": "profile_seconds", "core_mhz": "profile_core_mhz", "memory_mhz": "profile_memory_mhz"}
MINOR_WEIGHT = 0.1  # of the profiles at other clocks than the base, and of power levels
INNER_FOLDS = 3


def at_base(rows: pd.DataFrame, prefix: str = "") -> pd.Series:
    return (rows[f"{prefix}core_mhz"] == rows.base_core_mhz) & (
        rows[f"{prefix}memory_mhz"] == rows.base_memory_mhz
    )


def make_cases(sweeps: pd.DataFrame) -> pd.DataFrame:
    """Pair each kernel's base profile with every setting, and its other profiles with the base setting.

    `seconds` and `watts` are what was measured at the setting; nothing else of that run is carried over.
    """
    card = ["base_core_mhz", "base_memory_mhz", "top_core_mhz", "board_watts"]
    profiles = sweeps.dropna(subset=["dram", "sm"])[
        [*KERNEL, "family", "generated", *card, "dram", "sm", *PROFILE]
    ]
    cases = profiles.rename(columns=PROFILE).merge(sweeps[[*KERNEL, *SETTING, "seconds", "watts"]], on=KERNEL)
    return cases[at_base(cases, "profile_") | at_base(cases)].reset_index(drop=True)


class ClockModel(BaseEstimator):
    """Seconds at other clocks. It also fits power, to the `watts` column of the training cases.

    `interval_for` says what is held out inside the fit to set the interval's width: "family" for measured
    cards, "device" for other cards.
    """

    def __init__(self, interval_for: tuple[str, ...] = ("family", "device")) -> None:
        self.interval_for = interval_for

    def fit(self, cases: pd.DataFrame, seconds: ArrayLike) -> Self:
        card, devices = pd.factorize(cases.device, sort=True)
        from_base = at_base(cases, "profile_").to_numpy()
        columns = law_columns(cases)
        ratio = np.asarray(seconds) / cases.profile_seconds.to_numpy()
        time = _Fit(TIME, columns, ratio, card, from_base)
        coefficients = time.fit(np.ones(len(cases), bool))

        # Power is fitted on forecast times, since those are what it will be given.
        forecast = TIME.evaluate(coefficients[card], columns)
        power = _fit_power(cases.assign(time_ratio=forecast, measured_time_ratio=ratio))

        by_family = by_device = np.full(len(cases), np.nan)
        if "family" in self.interval_for:
            fold = pd.factorize(cases.family, sort=True)[0] % INNER_FOLDS
            by_family = time.held_out_errors(fold, coefficients, own_card=True)
        if "device" in self.interval_for:
            by_device = time.held_out_errors(card, coefficients, own_card=False)

        cards = {}
        for index, device in enumerate(devices):
            own = card == index
            rows = cases[own]
            cards[device] = FittedCard(
                base_core_mhz=rows.base_core_mhz.iloc[0],
                base_memory_mhz=rows.base_memory_mhz.iloc[0],
                top_core_mhz=rows.top_core_mhz.iloc[0],
                lowest_core_mhz=rows.core_mhz.min(),
                board_watts=rows.board_watts.iloc[0] if rows.board_watts.notna().any() else None,
                kernels=rows.program.nunique(),
                time=_named(TIME, coefficients[index]),
                power=power.get(device),
                error_per_distance=_percentile(by_family[own]),
            )
        self.fitted_ = FittedClocks(cards=cards, error_per_distance=_percentile(by_device))
        return self

    def predict(self, cases: pd.DataFrame) -> Floats:
        return np.asarray(self.fitted_.predict(cases).seconds)

    def predict_interval(self, cases: pd.DataFrame) -> tuple[Floats, Floats]:
        forecast = self.fitted_.predict(cases)
        return forecast.low.to_numpy(), forecast.high.to_numpy()


def _fit_power(cases: pd.DataFrame) -> dict[str, FittedPower]:
    """Fit each kernel's power over its own power at the base clocks, and only lightly its level.

    Levels differ between kernels for reasons that the profile does not show, and would drown the change
    with the clocks, which is what decides the best setting.
    """
    rows = cases[at_base(cases, "profile_")]
    base_watts = rows.watts.where(at_base(rows)).groupby([rows[name] for name in KERNEL]).transform("max")
    rows = rows.assign(measured=rows.watts / base_watts.mask(at_base(rows), rows.board_watts))
    rows = rows[rows.measured > 0]
    if rows.empty:
        return {}
    card, devices = pd.factorize(rows.device, sort=True)
    columns = law_columns(rows) | {"time_ratio": rows.time_ratio.to_numpy()}
    is_change = ~at_base(rows).to_numpy()
    unchanged = columns | dict.fromkeys(["core", "memory", "time_ratio"], np.ones(len(rows)))

    def change_or_level(fitted: Mapping[str, Floats], _: Columns) -> Floats:
        return POWER.formula(fitted, columns) / np.where(is_change, POWER.formula(fitted, unchanged), 1)

    law = POWER._replace(formula=change_or_level)
    measured = rows.measured.to_numpy(float)
    coefficients = fit_pooled(law, columns, measured, card, _weights(card, is_change))
    # What is left of the energy, time included, so that no clock is favoured by a bias in either law.
    time_left = rows.measured_time_ratio / rows.time_ratio
    left = np.log(time_left * measured / law.evaluate(coefficients[card], columns)) * is_change
    steps = left.groupby([rows.device, rows.core_mhz]).mean().round(5)
    return {
        device: FittedPower(law=_named(POWER, coefficients[index]), by_core_mhz=steps[device].to_dict())
        for index, device in enumerate(devices)
    }


def _weights(card: NDArray[np.intp], main: NDArray[np.bool_]) -> Floats:
    """Every card counts the same, however many settings it was measured at."""
    group = 2 * card + main
    return np.asarray(np.where(main, 1, MINOR_WEIGHT) / np.bincount(group)[group])


class _Fit:
    """One law and its training rows, to be fitted on some of them."""

    def __init__(
        self,
        law: ClockLaw,
        columns: Columns,
        measured: Floats,
        card: NDArray[np.intp],
        from_base: NDArray[np.bool_],
    ) -> None:
        self.law, self.columns, self.measured, self.card, self.from_base = (
            law,
            columns,
            measured,
            card,
            from_base,
        )

    def fit(self, rows: NDArray[np.bool_], start: Floats | None = None) -> Floats:
        card = self.card[rows]
        weight = _weights(card, self.from_base[rows])
        columns = {name: values[rows] for name, values in self.columns.items()}
        return fit_pooled(self.law, columns, self.measured[rows], card, weight, start)

    def held_out_errors(self, fold: NDArray[np.intp], start: Floats, *, own_card: bool) -> Floats:
        """Each base-profile row's absolute log error over its distance, with its fold held out; else NaN."""
        distance = clock_distance(self.columns)
        errors = np.full(len(fold), np.nan)
        for held in np.unique(fold) if fold.max() > 0 else []:
            coefficients = self.fit(fold != held, start)
            cards = [coefficients[self.card]] if own_card else np.delete(coefficients, held, axis=0)
            logs = [np.log(self.law.evaluate(card, self.columns) / self.measured) for card in cards]
            scored = (fold == held) & self.from_base & (distance > 0)
            errors[scored] = np.abs(np.mean(logs, axis=0))[scored] / distance[scored]
        return errors


def _named(law: ClockLaw, coefficients: Floats) -> dict[str, float]:
    return {name: round(float(value), 5) for name, value in zip(law.priors, coefficients, strict=True)}


def _percentile(errors: Floats) -> float | None:
    return round(float(np.nanquantile(errors, INTERVAL)), 5) if np.isfinite(errors).any() else None
