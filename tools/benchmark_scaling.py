"""Predict the largest scale of many scaling studies with portcast's law and with Extra-P, from the same runs.

    python -m venv /tmp/extrap && /tmp/extrap/bin/pip install extrap==4.2.5
    python tools/benchmark_scaling.py /tmp/extrap/bin/python EXTRAP_CHECKOUT STAMPEDE2_FOLDER

The checkout of github.com/extra-p/extrap has its examples. The folder is `downloads`, or a data mirror.
"""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from portcast.errors import exit_on_error
from portcast.parameters.models.law import ScalingLaw
from portcast.stats.resampling import mean_interval
from portcast.stats.splines import SplineRegression
from portcast.stats.validation import coverage, cross_validate, relative_errors
from portcast.studies.parameters.layout import PUBLISHED
from scaling_series import ScalingSeries, extrap_series, stampede2_series

RIVALS = ["Extra-P", "Extra-P, negative exponents"]


def extrap_task(series: ScalingSeries) -> dict[str, object]:
    fold = series.fold
    fitted = zip(
        series.settings.iloc[fold.train].to_dict("records"), series.measured.iloc[fold.train], strict=True
    )
    return {
        "runs": "".join(json.dumps({"params": setting, "value": value}) + "\n" for setting, value in fitted),
        "points": series.settings.iloc[fold.test].to_numpy().tolist(),
    }


def extrap_forecasts(python: Path, studies: list[ScalingSeries]) -> list[list[list[float]]]:
    command = [python, Path(__file__).with_name("extrap_forecasts.py")]
    tasks = json.dumps([extrap_task(series) for series in studies])
    return list(json.loads(subprocess.check_output(command, input=tasks, text=True)))


def errors_of(series: ScalingSeries, by_extrap: list[list[float]]) -> dict[str, object]:
    """A study's error is the mean over its held-out runs."""
    ours, plane = (
        cross_validate(model, series.settings, series.measured, [series.fold])
        for model in (ScalingLaw(), SplineRegression(knots=0, interactions=False))
    )
    rivals = {name: ours.assign(predicted=values) for name, values in zip(RIVALS, by_extrap, strict=True)}
    forecasts = {"portcast": ours, **rivals, "power law": plane}
    errors = {name: 100 * relative_errors(rows).mean() for name, rows in forecasts.items()}
    width = 100 * (np.sqrt(ours.high / ours.low).median() - 1)
    return {"group": series.group, **errors, "inside (%)": 100 * coverage(ours), "half-width (%)": width}


def summary(errors: pd.DataFrame) -> pd.Series:
    medians = errors[["portcast", *RIVALS, "power law"]].median()
    gain = errors[RIVALS[0]].clip(upper=100) - errors.portcast.clip(upper=100)
    low, high = mean_interval(gain, errors.index, seed=0)
    rest = {"inside (%)": errors["inside (%)"].mean(), "half-width (%)": errors["half-width (%)"].median()}
    return pd.Series(
        {"studies": len(errors), **medians, "gain": gain.mean(), "low": low, "high": high, **rest}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("extrap_python", "extrap_checkout", "stampede2_folder"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    studies = list(extrap_series(given.extrap_checkout))
    studies += [
        series for program in PUBLISHED for series in stampede2_series(program, given.stampede2_folder)
    ]
    errors = pd.DataFrame(map(errors_of, studies, extrap_forecasts(given.extrap_python, studies)))
    groups = {**dict(list(errors.groupby("group", sort=False))), "all": errors}
    print("Median over the studies of the error at the largest scale, in per cent. `gain` is the mean of")
    print("Extra-P's error less portcast's, each taken as at most 100, with its 90% interval.")
    print(pd.DataFrame({name: summary(rows) for name, rows in groups.items()}).T.round(1).to_string())


if __name__ == "__main__":
    with exit_on_error(), threadpool_limits(1):
        main()
