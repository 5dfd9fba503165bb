"""The best setting is the best measured one, unless the noise explains its lead."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from portcast.parameters.entries import best_entries
from portcast.parameters.fit import fit_runs
from portcast.parameters.runs import Runs
from portcast.parameters.scaling import Forecaster
from portcast.stats.splines import SplineRegression

GRID = pd.MultiIndex.from_product([2.0 ** np.arange(9), np.arange(1.0, 9)], names=["tile", "depth"])
ODD = {"tile": 64, "depth": 2}


def bowl(seed, scatter, repeats=1, odd_factor=1.0):
    """Fastest at tile 16 and depth 4, except that one other setting may be out of line."""
    rows = pd.concat([GRID.to_frame(index=False)] * repeats, ignore_index=True)
    seconds = np.exp(0.02 * np.log2(rows.tile / 16) ** 2 + 0.02 * np.log2(rows.depth / 4) ** 2)
    seconds[(rows == pd.Series(ODD)).all(axis=1)] *= odd_factor
    return Runs(rows, seconds * np.random.default_rng(seed).lognormal(0, scatter, len(rows)))


def best_of(runs, maximize=False):
    return best_entries(
        Forecaster(SplineRegression().fit(runs.settings, runs.measured), []), runs, maximize=maximize
    )


@pytest.mark.quick_cases
@pytest.mark.parametrize("repeats", [1, 3])
def test_a_lucky_run_is_shown_but_seldom_crowned(repeats):
    samples = [bowl(seed, 0.05, repeats) for seed in range(20)]
    found = list(map(best_of, samples))
    assert [best["best_run"]["measured"] for best in found] == [runs.measured.min() for runs in samples]
    assert sum(best["best_run"]["setting"] != best["best"]["setting"] for best in found) > 10
    assert sum(best["best"]["by_measurement"] for best in found) <= 2


@pytest.mark.parametrize("maximize", [False, True])
def test_a_lead_beyond_the_noise_wins(maximize):
    runs = bowl(0, 0.02, odd_factor=0.7)
    best = best_of(replace(runs, measured=1 / runs.measured) if maximize else runs, maximize)
    assert [entry["setting"] for entry in best.values()] == [ODD] * 3
    assert best["best"]["low"] < best["best"]["measured"] < best["best"]["high"]


def test_the_scatter_that_a_tool_recorded_is_the_noise():
    runs = bowl(0, 0.001, odd_factor=0.87)
    assert best_of(replace(runs, scatter=0.001))["best"]["setting"] == ODD
    assert best_of(replace(runs, scatter=0.1))["best"]["setting"] != ODD


def test_one_fast_repeat_does_not_make_a_setting_the_best():
    runs = bowl(0, 0.02, repeats=3)
    runs.measured[0] = 0.5
    best = best_of(runs)
    assert (best["best_run"]["measured"], best["best"]["setting"]["tile"]) == (0.5, 16)


def test_the_best_measured_setting_keeps_to_what_is_fixed():
    best = best_of(replace(bowl(0, 0.02, odd_factor=0.7), fixed={"depth": 4.0}))
    assert [entry["setting"]["depth"] for entry in best.values()] == [4] * 3


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    ("target", "told", "threads"),
    [
        *(("GFLOP/s", None, 16), ("speedup", None, 16), ("memory_bandwidth", None, 16), ("gflops", False, 1)),
        *(("bandwidth_test_ms", None, 1), ("errors/s", None, 1), ("score", None, 1), ("score", True, 16)),
    ],
)
def test_the_best_of_a_rate_is_its_most(target, told, threads):
    rows = pd.DataFrame({"threads": 2.0 ** np.arange(5)})
    summary = fit_runs(Runs(rows, (3 * rows.threads).rename(target)), maximize=told).summary
    assert summary["best"]["setting"] == {"threads": threads}
