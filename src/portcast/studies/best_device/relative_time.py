"""A device's time from the CPU's time and a few counts: what choosing between devices needs."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.tree import ExtraTreeRegressor
from sklearn.utils import check_array

from portcast.stats.encoding import Floats, encode, predictors_of

SMOOTHING = 0.1  # log errors below this are squared; larger ones count in proportion
RIDGE = 1e-3  # keeps the price of a term that the data does not need finite
WIDEST_LOG_PRICE = 30


class CostModel(RegressorMixin, BaseEstimator):
    """seconds = overhead + a price times each of the columns `terms`. No price is negative.

    Rows name their `program`. A program weighs as the square root of its number of rows.
    """

    def __init__(self, terms: tuple[str, ...] = ("cpu_seconds",)) -> None:
        self.terms = terms

    def fit(self, rows: pd.DataFrame, target: ArrayLike) -> Self:
        seconds, amounts, weights = np.asarray(target, float), self._amounts(rows), _weights(rows)
        # The search starts where each term makes an equal part of the time. A term never seen stays free.
        start = np.array(
            [np.median(seconds[used > 0] / used[used > 0]) if used.any() else 0 for used in amounts.T]
        ) / len(amounts.T)

        def loss(log_prices: Floats) -> tuple[float, Floats]:
            parts = amounts * start * np.exp(log_prices)
            total = parts.sum(axis=1)
            error = np.log(total / seconds)
            size = np.hypot(error, SMOOTHING)
            gradient = (weights * error / size / total) @ parts + 2 * RIDGE * log_prices
            return float(weights @ size + RIDGE * log_prices @ log_prices), gradient

        bounds = [(-WIDEST_LOG_PRICE, WIDEST_LOG_PRICE)] * len(start)
        self.prices_ = start * np.exp(minimize(loss, np.zeros(len(start)), jac=True, bounds=bounds).x)
        return self

    def predict(self, rows: pd.DataFrame) -> Floats:
        return np.asarray(self._amounts(rows) @ self.prices_)

    def _amounts(self, rows: pd.DataFrame) -> Floats:
        return np.column_stack([np.ones(len(rows)), rows[list(self.terms)].to_numpy(float)])


class CorrectedCostModel(RegressorMixin, BaseEstimator):
    """The cost model, times a forest's forecast of its error from every numeric column."""

    def __init__(self, terms: tuple[str, ...] = ("cpu_seconds",), trees: int = 80, seed: int = 0) -> None:
        self.terms = terms
        self.trees = trees
        self.seed = seed

    def fit(self, rows: pd.DataFrame, target: ArrayLike) -> Self:
        self.cost_ = CostModel(self.terms).fit(rows, target)
        self.predictors_ = predictors_of(rows.select_dtypes("number"))
        errors = np.log(np.asarray(target, float) / self.cost_.predict(rows))
        self.forest_ = extra_trees(self._features(rows), errors, _weights(rows), self.trees, self.seed)
        return self

    def predict(self, rows: pd.DataFrame) -> Floats:
        features = self._features(rows)
        error = sum(tree.predict(features, check_input=False) for tree in self.forest_) / self.trees
        return np.asarray(self.cost_.predict(rows) * np.exp(error))

    def _features(self, rows: pd.DataFrame) -> NDArray[np.float32]:
        against_cpu = np.log(self.cost_.predict(rows) / rows.cpu_seconds.to_numpy())
        features = np.column_stack([encode(self.predictors_, rows), against_cpu])
        return np.asarray(check_array(features, dtype=np.float32))


def extra_trees(
    features: NDArray[np.float32], target: Floats, weights: Floats, count: int, seed: int
) -> list[ExtraTreeRegressor]:
    """The trees of scikit-learn's ExtraTreesRegressor, which spends half its time on setting them up."""
    trees, generator = [], np.random.RandomState(seed)
    with config_context(skip_parameter_validation=True):
        for own_seed in generator.randint(2**31 - 1, size=count):
            generator.seed(own_seed)
            tree = ExtraTreeRegressor(min_samples_leaf=2, max_features=0.5, random_state=generator)
            trees.append(tree.fit(features, target, weights, check_input=False))
    return trees


def _weights(rows: pd.DataFrame) -> Floats:
    _, program, counts = np.unique(rows.program, return_inverse=True, return_counts=True)
    weights = counts[program] ** -0.5
    return np.asarray(weights / weights.mean())
