"""The `portcast` model of a parameter space: a Gaussian process blended with trees."""

from itertools import product
from math import ceil
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin

from portcast.parameters.models.inputs import Inputs, median_runs
from portcast.parameters.models.process import MOST_PROCESS_SETTINGS, Process
from portcast.parameters.models.trees import BaggedTrees, Trees, long_table_trees
from portcast.stats.encoding import Floats, exp
from portcast.stats.validation import INTERVAL

MOST_TREE_CELLS = 5_000_000  # settings times inputs, which bounds time and memory
INNER_FOLDS = 4
REFIT_ABOVE_SHARE = 0.08  # trees that missed fewer of the settings than this are kept as they are
# Leaving one setting out flatters a process that was tuned on it. With few settings, or few for each tuned
# value, the flattery is too large to correct, and the process is tuned again in each inner fold.
RETUNE_BELOW_SETTINGS = 200
RETUNE_BELOW_SETTINGS_PER_VALUE = 4


class ProcessAndTrees(RegressorMixin, BaseEstimator):
    """A process and trees of the logarithm of the response. A long table gets two kinds of trees.

    Their shares minimise the absolute error on training settings that they did not see. The same errors,
    in units of the process's own deviation, set the width of the intervals (conformal prediction).
    """

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, rows: pd.DataFrame, target: ArrayLike) -> Self:
        order = np.random.default_rng(self.seed).permutation(len(rows))
        rows, measured = rows.iloc[order], np.asarray(target, float)[order]
        # Repeats become their median, so that none of them vouches for another.
        settings, response, setting = median_runs(rows, measured)
        self.inputs_ = Inputs(settings)
        owners = self.inputs_.owners
        inputs = self.inputs_(settings.head(MOST_TREE_CELLS // max(len(owners), 1)))
        response = response[: len(inputs)]
        known = min(len(inputs), MOST_PROCESS_SETTINGS)
        long = known < len(inputs)
        kinds = 2 if long else 1
        self.process_ = Process(inputs[:known], response[:known], owners)

        tuned = len(self.process_.process.logs)
        retune = known < max(RETUNE_BELOW_SETTINGS, RETUNE_BELOW_SETTINGS_PER_VALUE * tuned)
        by_process, deviation = self.process_.leave_one_out()
        by_trees = np.empty((kinds, known))
        trees: list[Trees] = []
        folds = min(ceil(INNER_FOLDS * known / len(inputs)), known)
        for fold in range(folds):
            held = np.arange(fold, known, folds)
            others, answers = np.delete(inputs, held, axis=0), np.delete(response, held)
            if long or retune:
                trees = (
                    long_table_trees(others, answers, self.seed, inputs[held], response[held])
                    if long
                    else [BaggedTrees(others, answers, self.seed)]
                )
                by_trees[:, held] = [one.predict(inputs[held]) for one in trees]
            if retune:
                process = Process(others[:known], answers[:known], owners)
                by_process[held], deviation[held] = process.predict_with_deviation(inputs[held])

        if not long:
            trees = [forest := BaggedTrees(inputs, response, self.seed)]
            by_trees = by_trees if retune else forest.out_of_bag(inputs)[None]

        shares = np.array([tenths for tenths in product(range(11), repeat=kinds) if sum(tenths) <= 10])
        blends = by_process + shares / 10 @ (by_trees - by_process)
        best = np.abs(blends - response[:known]).mean(axis=1).argmin()
        self.tree_share_ = float(shares[best].sum() / 10)
        refit = long and known / folds > REFIT_ABOVE_SHARE * len(inputs)
        self.trees_ = [
            (tenths / 10, type(one)(inputs, response, self.seed) if refit else one)
            for tenths, one in zip(shares[best], trees, strict=True)
            if tenths
        ]

        # An interval is for one run, so it is the single runs that it must cover.
        seen = setting[setting < known]
        misses = np.abs(np.log(measured[setting < known]) - blends[best, seen]) / deviation[seen]
        # Akaike's final prediction error: how much worse a fit of so many values does on new rows.
        flattery = 1.0 if retune else np.sqrt((known + tuned) / (known - tuned))
        self.width_ = flattery * float(
            np.quantile(misses, min(INTERVAL * (1 + 1 / known), 1), method="higher")
        )
        return self

    def predict(self, rows: pd.DataFrame) -> Floats:
        inputs = self.inputs_(rows)
        by_process = self.process_.predict(inputs) if self.tree_share_ < 1 else np.zeros(len(inputs))
        return exp(self._blend(inputs, by_process))

    def predict_interval(self, rows: pd.DataFrame) -> tuple[Floats, Floats]:
        inputs = self.inputs_(rows)
        by_process, deviation = self.process_.predict_with_deviation(inputs)
        centre = self._blend(inputs, by_process)
        return exp(centre - self.width_ * deviation), exp(centre + self.width_ * deviation)

    def _blend(self, inputs: Floats, by_process: Floats) -> Floats:
        return by_process + sum(share * (one.predict(inputs) - by_process) for share, one in self.trees_)
