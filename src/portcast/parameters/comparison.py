"""The models that are compared on a parameter space, and the folds that they are compared on."""

from typing import Any

import numpy as np
import pandas as pd

from portcast.parameters.models.blend import ProcessAndTrees
from portcast.parameters.models.networks import NetworkEnsemble
from portcast.stats.encoding import setting_numbers
from portcast.stats.splines import SplineRegression
from portcast.stats.validation import Fold, coverage, relative_errors

FOLDS = 5
MOST_SCORED_ROWS_IN_A_FOLD = 4000


def parameter_models(seed: int) -> dict[str, Any]:
    """By name, ours first. The power law is the trivial baseline: a plane through the logarithms."""
    return {
        "portcast": ProcessAndTrees(seed=seed),
        "network": NetworkEnsemble(seed=seed),
        "spline": SplineRegression(),
        "power law": SplineRegression(knots=0, interactions=False),
    }


def setting_folds(settings: pd.DataFrame, seed: int) -> list[Fold]:
    """Random folds in which the repeats of one setting stay together."""
    generator = np.random.default_rng(seed)
    setting = setting_numbers(settings)
    part = generator.permutation(setting.max() + 1)[setting] % FOLDS
    return [
        Fold(
            f"part {fold + 1}",
            np.flatnonzero(part != fold),
            np.sort(generator.permutation(np.flatnonzero(part == fold))[:MOST_SCORED_ROWS_IN_A_FOLD]),
        )
        for fold in range(min(FOLDS, setting.max() + 1))
    ]


def error_summary(predictions: pd.DataFrame) -> dict[str, float]:
    """Relative errors and the coverage of the intervals, as fractions."""
    errors = relative_errors(predictions)
    return {
        "median_error": float(errors.median()),
        "p90_error": float(errors.quantile(0.9)),
        "coverage": coverage(predictions),
    }
