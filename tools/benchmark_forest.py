"""Compare portcast's model with scikit-learn's default random forest on a long table.

    python tools/benchmark_forest.py sgemm_product.csv --target 'Run1 (ms)' [--rows N]...

Both fit the logarithm of the target at the same settings, on one thread, and predict the same other settings.
The manual's table is UCI's "SGEMM GPU kernel performance" (Paredes and Ballester-Ripoll, 2017).
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

from portcast.errors import exit_on_error
from portcast.parameters.models.blend import ProcessAndTrees
from portcast.parameters.reading.tables import read_runs
from portcast.stats.encoding import encode, predictors_of
from portcast.stats.validation import Fold, cross_validate, relative_errors

TRAINING_SHARE = 0.8
SCORED_ROWS = 10_000


def compare(settings: pd.DataFrame, measured: pd.Series, rows: int) -> dict[str, float]:
    order = np.random.default_rng(0).permutation(len(settings))
    fold = Fold("rest", order[:rows], order[rows:][-SCORED_ROWS:])
    predictors = predictors_of(settings.iloc[fold.train])
    forest = make_pipeline(
        FunctionTransformer(lambda table: encode(predictors, table)),
        TransformedTargetRegressor(RandomForestRegressor(random_state=0), func=np.log, inverse_func=np.exp),
    )
    scores = []
    for model in (ProcessAndTrees(), forest):
        start = time.process_time()
        errors = 100 * relative_errors(cross_validate(model, settings, measured, [fold]))
        scores.append(np.array([errors.median(), errors.quantile(0.9), time.process_time() - start]))
    ours, ratios = scores[0], scores[0] / scores[1]
    return {
        "rows": rows,
        "median error (%)": ours[0],
        "forest's (%)": scores[1][0],
        "ratio of medians": ratios[0],
        "of 90th percentiles": ratios[1],
        "of CPU time": ratios[2],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("--target")
    parser.add_argument("--rows", type=int, action="append", help="to fit on; by default four fifths")
    given = parser.parse_args()
    runs = read_runs(given.table, given.target)
    first = ~runs.settings.duplicated()  # so that no setting is on both sides
    most = int(TRAINING_SHARE * first.sum())
    counts = [min(rows, most) for rows in given.rows or [most]]
    lines = [compare(runs.settings[first], runs.measured[first], rows) for rows in counts]
    print(pd.DataFrame(lines).to_string(index=False, float_format="{:.2f}".format))


if __name__ == "__main__":
    with exit_on_error(), threadpool_limits(1):
        main()
