"""The model of a table that is too small for the flexible ones: a scaling law for each choice."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin

from portcast.parameters.models.law import ScalingLaw
from portcast.stats.encoding import Floats

FEWEST_OWN_SETTINGS = 3


class LawsByChoice(RegressorMixin, BaseEstimator):
    """`choices` that have too few runs, as a serial baseline has, get the common law rescaled."""

    def __init__(self, choices: tuple[str, ...] = ()) -> None:
        self.choices = choices

    def fit(self, rows: pd.DataFrame, target: ArrayLike) -> Self:
        measured, numbers = np.asarray(target, float), rows.drop(columns=list(self.choices))
        self.common_ = ScalingLaw().fit(numbers, measured)
        self.own_: dict[tuple[object, ...], tuple[ScalingLaw, float]] = {}
        for key, mine in self._groups(rows) if self.choices else ():
            if len(numbers[mine].drop_duplicates()) >= FEWEST_OWN_SETTINGS:
                self.own_[key] = ScalingLaw().fit(numbers[mine], measured[mine]), 1.0
            else:
                self.own_[key] = self.common_, np.median(measured[mine] / self.common_.predict(numbers[mine]))
        return self

    def predict(self, rows: pd.DataFrame) -> Floats:
        predicted = np.empty(len(rows))
        for key, mine in self._groups(rows):
            law, factor = self.own_.get(key, (self.common_, 1.0))
            predicted[mine] = factor * law.predict(rows[mine])
        return predicted

    def predict_interval(self, rows: pd.DataFrame) -> tuple[Floats, Floats]:
        ends = np.empty((2, len(rows)))
        for key, mine in self._groups(rows):
            law, factor = self.own_.get(key, (self.common_, 1.0))
            ends[:, mine] = factor * np.array(law.predict_interval(rows[mine]))
        return ends[0], ends[1]

    def _groups(self, rows: pd.DataFrame) -> Iterator[tuple[tuple[object, ...], NDArray[np.bool_]]]:
        keys = [tuple(row) for row in rows[list(self.choices)].to_numpy()]
        for key in dict.fromkeys(keys):
            yield key, np.array([other == key for other in keys])
