"""The scaling laws of a table: one for each combination of choices, with its error at the largest values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from portcast.parameters.models.by_choice import LawsByChoice
from portcast.parameters.models.law import ScalingLaw, largest_rows
from portcast.parameters.runs import FEWEST_SCALES, Runs, law_groups, law_scales
from portcast.stats.encoding import Floats
from portcast.stats.validation import Fold, cross_validate, relative_errors

FORECAST_FACTORS = (2, 4)
IN_PROPORTION = 1.01
LAW_UNLESS_BETTER_BY = 2


@dataclass(frozen=True)
class HeldOutLaw:
    """`where` has the choices that it holds for. `folds` hold out the largest values of the `scales`."""

    where: dict[str, Any]
    settings: pd.DataFrame
    measured: pd.Series
    scales: list[str]
    folds: list[Fold]
    model: ScalingLaw
    held_out: pd.DataFrame

    @property
    def error(self) -> float:
        return float(relative_errors(self.held_out).median())

    @property
    def largest_setting(self) -> dict[str, float]:
        return dict(self.settings.iloc[np.log(self.settings).sum(axis=1).argmax()].to_dict())

    def further_settings(self, fixed: dict[str, Any]) -> pd.DataFrame:
        """Each scale that the law depends on made larger, from the largest setting that ran."""
        largest = self.largest_setting
        largest |= {name: value for name, value in fixed.items() if name in largest}
        free = [name for name in self.scales if name not in fixed]
        scales = [name for name in free if name in self.model.used] or free
        rows = [
            largest | self._together(name, factor, fixed) for name in scales for factor in FORECAST_FACTORS
        ]
        return pd.DataFrame(rows or [largest]).drop_duplicates(ignore_index=True)

    def _together(self, scale: str, factor: float, fixed: dict[str, Any]) -> dict[str, float]:
        """The scale made larger, with any parameter that was in proportion to it, as in weak scaling."""
        ratios = self.settings.div(self.settings[scale], axis=0)
        tied = ratios.columns[ratios.max() < IN_PROPORTION * ratios.min()]
        return {name: factor * self.settings[name].max() for name in tied if name not in fixed}

    def extrapolates_to(self, rows: pd.DataFrame) -> NDArray[np.bool_]:
        """The rows that are beyond the runs in a scale, and in nothing else."""
        numbers = rows[self.settings.columns]
        outside = (numbers < self.settings.min()) | (numbers > self.settings.max())
        mine = (numbers > 0).all(axis=1) & ~outside.drop(columns=self.scales).any(axis=1)
        for name, value in self.where.items():
            mine &= rows[name] == value
        return np.asarray(mine & outside.any(axis=1))


def scaling_laws(runs: Runs) -> list[HeldOutLaw]:
    """None, unless some parameter has enough values and the numeric ones are few and positive."""
    return [fit_law(where, rows, runs.measured.loc[rows.index]) for where, rows in law_groups(runs.settings)]


def fit_law(where: dict[str, Any], settings: pd.DataFrame, measured: pd.Series) -> HeldOutLaw:
    scales = law_scales(settings)
    held = [largest_rows(settings[name].to_numpy()) for name in scales]
    together = np.any(held, axis=0)
    if len(settings[~together].drop_duplicates()) >= FEWEST_SCALES - 1:
        held = [together]
    folds = [Fold("largest", np.flatnonzero(~rows), np.flatnonzero(rows)) for rows in held]
    held_out = cross_validate(ScalingLaw(), settings, measured, folds)
    return HeldOutLaw(
        where, settings, measured, scales, folds, ScalingLaw().fit(settings, measured), held_out
    )


class Forecaster:
    """The fitted model within the sampled ranges, and a scaling law beyond them.

    A law is not used if the model, refitted without the largest values, predicts them far better.
    """

    def __init__(self, model: Any, laws: list[HeldOutLaw]) -> None:
        self.model, self.laws = model, laws
        self._trusted: dict[int, bool] = {}

    def predict(self, rows: pd.DataFrame) -> Floats:
        predicted = np.array(self.model.predict(rows))
        for law, mine in self._shares(rows):
            predicted[mine] = law.model.predict(rows[mine])
        return predicted

    def predict_interval(self, rows: pd.DataFrame) -> tuple[Floats, Floats]:
        low, high = self.model.predict_interval(rows)
        for law, mine in self._shares(rows):
            low[mine], high[mine] = law.model.predict_interval(rows[mine])
        return low, high

    def by_law(self, rows: pd.DataFrame) -> NDArray[np.bool_]:
        used = np.full(len(rows), isinstance(self.model, LawsByChoice))
        for _, mine in self._shares(rows):
            used |= mine
        return used

    def _shares(self, rows: pd.DataFrame) -> list[tuple[HeldOutLaw, NDArray[np.bool_]]]:
        shares = [(position, law, law.extrapolates_to(rows)) for position, law in enumerate(self.laws)]
        return [(law, mine) for position, law, mine in shares if mine.any() and self._trusts(position)]

    def _trusts(self, position: int) -> bool:
        if position not in self._trusted:
            law = self.laws[position]
            rival = relative_errors(cross_validate(self.model, law.settings, law.measured, law.folds))
            self._trusted[position] = law.error <= LAW_UNLESS_BETTER_BY * rival.median() + 0.02
        return self._trusted[position]
