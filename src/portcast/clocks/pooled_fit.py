"""Fitting one formula to several cards, each with coefficients that are drawn towards shared ones."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from portcast.stats.encoding import Floats

Columns = Mapping[str, Floats]
ClockFormula = Callable[[Mapping[str, Floats], Columns], Floats]

# Errors above this count by their size and not their square, so that one odd kernel cannot steer the fit.
ROBUST_ABOVE = 0.01
MOST_STEPS = 60
TOLERANCE = 1e-4


class ClockPrior(NamedTuple):
    """What a coefficient is expected to be, and how far cards may plausibly lie from that."""

    expected: float
    spread: float


class ClockLaw(NamedTuple):
    """A positive quantity's formula. `stiffness` is the cost of one spread, against a card's mean error."""

    formula: ClockFormula
    priors: Mapping[str, ClockPrior]
    stiffness: float

    def evaluate(self, coefficients: Floats, columns: Columns) -> Floats:
        """`coefficients` has one row for all of the columns' rows, or one for each."""
        return self.formula(dict(zip(self.priors, coefficients.T, strict=True)), columns)


def fit_pooled(
    law: ClockLaw,
    columns: Columns,
    measured: Floats,
    card: NDArray[np.intp],
    weight: Floats,
    start: Floats | None = None,
) -> Floats:
    """Minimise the weighted absolute log error plus the priors' penalty; returns a row for each card.

    Levenberg-Marquardt on reweighted squares. A row depends on its own card's coefficients alone, so a step
    costs one evaluation for each coefficient, however many cards there are.
    """
    expected, spread = np.array(list(law.priors.values())).T
    cards = int(card.max()) + 1 if start is None else len(start)
    # A card deviates from the shared value by one spread, and that from the expected one by two.
    precision = np.kron(law.stiffness * np.linalg.inv(np.eye(cards) + 4), np.eye(len(spread)))
    rows_of = [np.flatnonzero(card == index) for index in range(cards)]

    def errors(deviation: Floats) -> Floats:
        with np.errstate(all="ignore"):  # a trial step may overflow; it is then rejected
            return np.log(law.evaluate((expected + spread * deviation)[card], columns) / measured)

    def cost(deviation: Floats, error: Floats) -> float:
        return float(
            weight @ np.hypot(error, ROBUST_ABOVE) + deviation.ravel() @ precision @ deviation.ravel() / 2
        )

    deviation = np.zeros((cards, len(spread))) if start is None else (start - expected) / spread
    error = errors(deviation)
    damping = 1e-2
    for _ in range(MOST_STEPS):
        slopes = np.column_stack(
            [(errors(deviation + 1e-6 * unit) - error) / 1e-6 for unit in np.eye(len(spread))]
        )
        weighted = slopes * (weight / np.hypot(error, ROBUST_ABOVE))[:, None]
        curvature, gradient = precision.copy(), precision @ deviation.ravel()
        for index, rows in enumerate(rows_of):
            own = slice(index * len(spread), (index + 1) * len(spread))
            curvature[own, own] += weighted[rows].T @ slopes[rows]
            gradient[own] += weighted[rows].T @ error[rows]
        before = cost(deviation, error)
        while damping < 1e6:
            step = np.linalg.solve(curvature + damping * np.eye(len(gradient)), gradient)
            trial = deviation - step.reshape(deviation.shape)
            trial_error = errors(trial)
            if cost(trial, trial_error) < before:
                deviation, error, damping = trial, trial_error, damping / 3
                break
            damping *= 4
        if before - cost(deviation, error) < TOLERANCE * before:
            break
    return np.asarray(expected + spread * deviation)
