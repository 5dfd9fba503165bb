"""The most probable coefficients of a law, given its priors and some timings."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve

from portcast.forecast.laws.form import TRAITS, Floats, Law, stack, term_seconds, traits
from portcast.stats.encoding import blocks

# Errors in ln(seconds) follow Student's t, so that one odd port cannot drag a coefficient.
ERROR_SCALE, ERROR_FREEDOM = 0.12, 3
APPLICATION_ERROR_SCALE = (
    0.25  # somebody else's port differs from its serial source in ways that no label holds
)
CORRECTION_SPREAD = 0.15
STEP = 1e-6
BLOCK_CELLS = 16_000  # nudges times kernels, so that the formula's many arrays stay in the cache
MOST_STEPS, REWEIGHTINGS = 30, 4
STEP_LENGTHS = np.array([[1], [0.5], [0.2], [0.05]])
LEAST_GAIN = 0.2  # in twice the log posterior, where 1 is one standard deviation of one coefficient


class Cases(NamedTuple):
    """Rows as flat arrays. `columns` has an entry for each kernel, and `starts` gives each row's first."""

    columns: dict[str, Floats]
    starts: NDArray[np.intp]
    owner: NDArray[np.intp]

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        lengths = np.array([len(kernels) for kernels in rows.kernels])
        columns = stack([kernel for kernels in rows.kernels for kernel in kernels])
        return cls(columns, np.cumsum(lengths) - lengths, np.repeat(np.arange(len(rows)), lengths))


class _Block(NamedTuple):
    """One device's rows, the unknowns that they depend on, and their slopes in those."""

    rows: NDArray[np.intp]
    unknowns: NDArray[np.intp]
    slopes: Floats


class LinearModel(NamedTuple):
    """The errors in ln(seconds) as linear in the unknowns near `centre`. Refitting it needs no formula."""

    centre: Floats
    errors: Floats
    blocks: list[_Block]
    scales: Floats  # of the errors

    def solve(self, weights: Floats) -> Floats:
        """The mode, by least squares with Student's weights, which are found again in each round."""
        at_zero, errors = self.errors - self._change(self.centre), self.errors
        count = len(self.centre)
        cells = [(block.unknowns[:, None] * count + block.unknowns).ravel() for block in self.blocks]
        for _ in range(REWEIGHTINGS):
            precision = weights * (ERROR_FREEDOM + 1) / (ERROR_FREEDOM * self.scales**2 + errors**2)
            curvature, gradient = np.eye(count), np.zeros(count)
            for (rows, own, slopes), places in zip(self.blocks, cells, strict=True):
                weighted = slopes.T * precision[rows]
                curvature.ravel()[places] += (weighted @ slopes).ravel()
                gradient[own] += weighted @ at_zero[rows]
            unknowns = cho_solve(cho_factor(curvature, check_finite=False), -gradient)
            errors = at_zero + self._change(unknowns)
        return np.asarray(unknowns)

    def _change(self, unknowns: Floats) -> Floats:
        change = np.empty(len(self.errors))
        for rows, own, slopes in self.blocks:
            change[rows] = slopes @ unknowns[own]
        return change


class Posterior:
    """The unknowns are the shared log coefficients, each device's offsets, and the correction's weights.

    They are in units of their prior spread, so the prior's residuals are the unknowns themselves.
    """

    def __init__(self, law: Law, rows: pd.DataFrame, seconds: Floats) -> None:
        self.law, self.cases, self.log_seconds = law, Cases.of(rows), np.log(seconds)
        self.devices, self.device = np.unique(rows.device.to_numpy(str), return_inverse=True)
        self._scales = np.where(rows.application, APPLICATION_ERROR_SCALE, ERROR_SCALE)
        self.traits = np.array(list(traits(self.cases.columns).values()))
        values, shared, between = np.array(list(law.priors.values())).T
        self._log_priors, self._shared = np.log(values), np.diag(shared)
        self._offsets = np.diag(between)[:, between > 0]
        self._maps = np.array([self._map(own) for own in np.eye(len(self.devices))])
        self.start = np.zeros(self._maps.shape[2])
        self._nudged: dict[bytes, Floats] = {}

    def solve(self, weights: Floats, corrected: bool) -> Floats:
        """The mode, by Gauss-Newton steps. A row of weight zero has no effect on it."""
        unknowns, cost = self.start, self._cost(self.start, weights, corrected)
        for _ in range(MOST_STEPS):
            step = self.linear_model(unknowns, corrected).solve(weights) - unknowns
            trials = ((at, self._cost(at, weights, corrected)) for at in unknowns + STEP_LENGTHS * step)
            better, lower = next((trial for trial in trials if trial[1] < cost), (unknowns, cost))
            unknowns, gain, cost = better, cost - lower, lower
            if gain < LEAST_GAIN:
                break
        return unknowns

    def linear_model(self, unknowns: Floats, corrected: bool) -> LinearModel:
        """One pass nudges every coefficient on all devices."""
        count, starts = len(self._log_priors), self.cases.starts
        if (key := unknowns.tobytes()) not in self._nudged:  # a mode's is asked for again
            self._nudged[key] = self._kernel_seconds(unknowns, STEP * np.eye(count + 1, count, -1))
        seconds = self._nudged[key] * self._correction_factor(unknowns, corrected)
        logs = np.log(np.add.reduceat(seconds, starts, axis=1))
        mixed = np.add.reduceat(seconds[0] * self.traits, starts, axis=1) / np.exp(logs[0])
        parts = []
        for device, matrix in enumerate(self._maps):
            rows, own = np.flatnonzero(self.device == device), np.flatnonzero(matrix.any(axis=0))
            slopes = (logs[1:, rows] - logs[0, rows]).T @ matrix[:, own] / STEP
            if corrected:
                own = np.r_[own, np.arange(len(unknowns))[-len(TRAITS) :]]
                slopes = np.hstack([slopes, CORRECTION_SPREAD * mixed.T[rows]])
            parts.append(_Block(rows, own, slopes))
        return LinearModel(unknowns, logs[0] - self.log_seconds, parts, self._scales)

    def _cost(self, unknowns: Floats, weights: Floats, corrected: bool) -> float:
        """Twice the negative log posterior."""
        seconds = self._kernel_seconds(unknowns, np.zeros((1, len(self._log_priors))))[0]
        seconds *= self._correction_factor(unknowns, corrected)
        errors = np.log(np.add.reduceat(seconds, self.cases.starts)) - self.log_seconds
        misfit = np.log1p(errors**2 / (ERROR_FREEDOM * self._scales**2))
        return float((ERROR_FREEDOM + 1) * weights @ misfit + unknowns @ unknowns)

    def coefficients(self, unknowns: Floats, blend: Floats) -> Floats:
        """Those of a device that takes these shares of each fitted device's offsets."""
        return np.asarray(np.exp(self._log_priors + self._map(blend) @ unknowns))

    def correction(self, unknowns: Floats) -> Floats:
        return CORRECTION_SPREAD * unknowns[-len(TRAITS) :]

    def _map(self, blend: Floats) -> Floats:
        """The matrix from the unknowns to ln(coefficient / prior)."""
        unused = np.zeros((len(self._shared), len(TRAITS)))
        return np.hstack([self._shared, np.kron(blend, self._offsets), unused])

    def _correction_factor(self, unknowns: Floats, corrected: bool) -> Floats | float:
        return np.exp(self.correction(unknowns) @ self.traits) if corrected else 1

    def _kernel_seconds(self, unknowns: Floats, nudges: Floats) -> Floats:
        """Before the correction. A row for each nudge of the log coefficients, a column for each kernel."""
        own = np.exp(self._log_priors + self._maps @ unknowns).T[:, self.device[self.cases.owner]]
        parts = []
        for block in blocks(own.shape[1], BLOCK_CELLS // len(nudges)):
            values = own[:, None, block] * np.exp(nudges.T)[:, :, None]
            columns = {name: column[block] for name, column in self.cases.columns.items()}
            terms = term_seconds(self.law, columns, dict(zip(self.law.priors, values, strict=True)))
            parts.append(np.asarray(sum(terms.values())))
        return np.hstack(parts)
