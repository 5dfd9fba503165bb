"""What a forecast of device time has to beat. They take the same rows as `TimeModel`."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin

from portcast.forecast.fitting.posterior import Cases
from portcast.forecast.laws.form import Floats

LAUNCH_SECONDS = 3e-6


class ConstantSpeedup(RegressorMixin, BaseEstimator):
    """The geometric mean speedup of the device's training rows, or of all of them for a new device."""

    def fit(self, rows: pd.DataFrame, seconds: ArrayLike) -> Self:
        logs = np.log(rows.cpu_seconds / np.asarray(seconds))[~rows.generated].dropna()
        self.by_device_ = logs.groupby(rows.device).mean()
        self.overall_ = logs.mean() if len(logs) else 0.0
        return self

    def predict(self, rows: pd.DataFrame) -> Floats:
        return np.asarray(rows.cpu_seconds / np.exp(rows.device.map(self.by_device_).fillna(self.overall_)))


class Roofline(RegressorMixin, BaseEstimator):
    """For each launch, 3 µs and the longer of bytes over peak bandwidth and flops over peak rate.

    A host has no data sheet, so its roof is the one-core time over the number of cores.
    """

    def fit(self, rows: pd.DataFrame, seconds: ArrayLike) -> Self:
        return self

    def predict(self, rows: pd.DataFrame) -> Floats:
        cases = Cases.of(rows)
        x = pd.DataFrame(cases.columns)
        if "cores" in x:
            seconds = x.one_core_seconds / x.cores
        else:
            memory = (x.bytes_in + x.bytes_out) / x.memory_bytes_per_second
            arithmetic = (x.fp32_add + x.fp32_mul + x.fp32_div) / x.fp32_flops_per_second
            arithmetic += (x.fp64_add + x.fp64_mul + x.fp64_div) / x.fp64_flops_per_second
            seconds = x.launches * (LAUNCH_SECONDS + np.maximum(memory, arithmetic))
        return np.add.reduceat(seconds.to_numpy(), cases.starts)
