"""The kinds of trees that the `portcast` model blends with its Gaussian process."""

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor

from portcast.parameters.models.trend import Trend
from portcast.stats.encoding import Floats

BAGGED_TREES = 32
GROWN_TREES = (4, 12)  # the fewest and the most
GROWN_LEAVES = 1_000_000  # in all the trees together, which bounds time and memory
TRIAL_ROWS = 15_000
FAR_AHEAD = 0.5  # of the error of boosted trees on the trial rows


class _AfterTrend:
    """Trees that learn what a power law leaves."""

    def __init__(
        self, trees: ExtraTreesRegressor | HistGradientBoostingRegressor, inputs: Floats, response: Floats
    ) -> None:
        self.trend = Trend(inputs, response)
        # The trend is close to the size of the problem, so one split on it finds where a cache is outgrown.
        self.trees = trees.fit(np.column_stack([inputs, self.trend(inputs)]), self.trend.rest)

    def predict(self, inputs: Floats) -> Floats:
        trend = self.trend(inputs)
        return np.asarray(trend + self.trend.spread * self.trees.predict(np.column_stack([inputs, trend])))


class BaggedTrees(_AfterTrend):
    """For a short table: a forest, which is quick and scores itself."""

    def __init__(self, inputs: Floats, response: Floats, seed: int) -> None:
        trees = ExtraTreesRegressor(
            BAGGED_TREES,
            min_samples_leaf=2,
            max_features=0.5,
            bootstrap=True,
            oob_score=True,
            random_state=seed,
        )
        super().__init__(trees, inputs, response)

    def out_of_bag(self, inputs: Floats) -> Floats:
        """The prediction of each training row, by the trees that did not see it."""
        return np.asarray(self.trend(inputs) + self.trend.spread * self.trees.oob_prediction_)


class BoostedTrees(_AfterTrend):
    """For a long table whose runs are noisy, or far apart."""

    def __init__(self, inputs: Floats, response: Floats, seed: int) -> None:
        trees = HistGradientBoostingRegressor(
            max_iter=int(np.clip(3 * np.sqrt(len(inputs)), 30, 200)),
            learning_rate=0.15,
            max_leaf_nodes=int(np.clip(np.sqrt(len(inputs)) / 2, 4, 96)),
            min_samples_leaf=4,
            early_stopping=False,
            random_state=seed,
        )
        super().__init__(trees, inputs, response)


class GrownTrees:
    """For a long table of steady runs that fill a grid: trees with a leaf for each setting.

    There a setting often has a neighbour that differs only in a parameter without effect, and so has the same
    time. Taking a trend out first would hide that, and a mean of the trees would blur it.
    """

    def __init__(self, inputs: Floats, response: Floats, seed: int) -> None:
        count = int(np.clip(GROWN_LEAVES // len(inputs), *GROWN_TREES))
        self.trees = ExtraTreesRegressor(count, random_state=seed).fit(inputs, response).estimators_

    def predict(self, inputs: Floats) -> Floats:
        return np.asarray(np.median([tree.predict(inputs) for tree in self.trees], axis=0))


Trees = BaggedTrees | BoostedTrees | GrownTrees


def long_table_trees(
    inputs: Floats, response: Floats, seed: int, held: Floats, answers: Floats
) -> list[Trees]:
    """Both kinds. Boosting is the slower, so it stops at a trial if grown trees are far ahead on `held`."""
    grown = GrownTrees(inputs, response, seed)
    if len(inputs) > 3 * TRIAL_ROWS:
        trial = BoostedTrees(inputs[:TRIAL_ROWS], response[:TRIAL_ROWS], seed)
        by_grown, by_trial = (np.abs(trees.predict(held) - answers).mean() for trees in (grown, trial))
        if by_grown < FAR_AHEAD * by_trial:
            return [trial, grown]
    return [BoostedTrees(inputs, response, seed), grown]
