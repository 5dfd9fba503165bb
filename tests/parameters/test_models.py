import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.interpolate import CubicSpline
from scipy.optimize import approx_fprime
from sklearn.ensemble import RandomForestRegressor

from portcast.parameters.comparison import parameter_models, setting_folds
from portcast.parameters.models import blend, networks
from portcast.parameters.models.blend import ProcessAndTrees
from portcast.parameters.models.gaussian_process import GaussianProcess
from portcast.parameters.models.networks import NetworkEnsemble
from portcast.stats.splines import SplineRegression, place_knots, spline_basis


def median_error(model, rows, measured):
    return np.median(np.abs(model.predict(rows) / measured - 1))


def test_the_basis_spans_natural_splines_and_is_straight_outside():
    knots = np.array([0.0, 1, 2.5, 3, 5])
    inside = np.linspace(0, 5, 50)
    natural = CubicSpline(knots, [1, -2, 0.5, 4, 1], bc_type="natural")(inside)
    design = np.column_stack([np.ones(50), spline_basis(inside, knots)])
    assert design @ np.linalg.lstsq(design, natural)[0] == pytest.approx(natural)
    for outside in (np.linspace(-9, 0, 5), np.linspace(5, 14, 5)):
        assert np.diff(spline_basis(outside, knots), 2, axis=0) == pytest.approx(0, abs=1e-9)


def test_knots_are_distinct_on_lumpy_values():
    assert len(np.unique(place_knots(np.r_[np.zeros(90), np.arange(10.0)], 5))) == 5
    assert len(place_knots(np.array([1.0, 2, 1, 2]), 5)) == 0


def test_stronger_predictors_get_more_knots_and_only_real_interactions_enter():
    generator = np.random.default_rng(1)
    rows = pd.DataFrame(generator.uniform(-1, 1, (1000, 3)), columns=["a", "b", "idle"])
    response = np.exp(3 * rows.a + rows.b + rows.a * rows.b + generator.normal(0, 0.05, 1000))
    model = SplineRegression().fit(rows, response)
    assert model.formula() == "ln(time) ~ rcs(a, 7) + rcs(b, 6) + rcs(idle, 4) + a:b"
    tests = model.significance().set_index("term")
    assert tests.p["a:b"] < 1e-9 < 0.01 < tests.p["idle"]


def test_the_f_test_of_a_factor_is_one_way_anova(solver_runs):
    rows, seconds = solver_runs(60)
    expected = stats.f_oneway(*(np.log(group) for _, group in seconds.groupby(rows.scheme)))
    line = SplineRegression().fit(rows[["scheme"]], seconds).significance().iloc[0]
    assert (line.f, line.p) == pytest.approx(tuple(expected))


def test_the_gradient_of_the_process_matches_differences():
    generator = np.random.default_rng(0)
    inputs = generator.normal(size=(25, 3))
    process = GaussianProcess(np.array([0, 1, 1])).fit(inputs, np.sin(inputs.sum(axis=1)))
    logs = process.start + generator.normal(0, 0.3, len(process.start))
    groups = [np.arange(10), np.arange(10, 25)]
    differences = approx_fprime(logs, lambda at: process.objective(at, groups)[0], 1e-6)
    assert process.objective(logs, groups)[1] == pytest.approx(differences, abs=1e-4)


def test_portcast_is_accurate_and_covers_despite_disturbed_runs(solver_runs):
    rows, seconds = solver_runs(300)
    seconds.iloc[::50] *= 5
    model = ProcessAndTrees().fit(rows, seconds)
    fresh, measured = solver_runs(1000, seed=1)
    assert median_error(model, fresh, measured) < 0.025  # the scatter alone makes 0.020
    assert 0.85 < measured.between(*model.predict_interval(fresh)).mean() < 0.95


def test_intervals_cover_single_runs_when_settings_repeat(solver_runs):
    rows, seconds = solver_runs(60, scatter=0)
    rows, seconds = pd.concat([rows] * 8), np.tile(seconds, 8)
    first, second = seconds * np.random.default_rng(0).lognormal(0, 0.2, (2, len(seconds)))
    low, high = ProcessAndTrees().fit(rows, first).predict_interval(rows)
    assert 0.8 < np.mean((low < second) & (second < high)) < 0.97


def test_trees_take_over_where_the_process_sees_only_a_sample(monkeypatch):
    monkeypatch.setattr(blend, "MOST_PROCESS_SETTINGS", 200)
    rows = pd.DataFrame(np.random.default_rng(0).integers(1, 60, (2000, 2)), columns=["a", "b"])
    seconds = rows.b * np.where(rows.a % 7 == 0, 3, 1)
    model = ProcessAndTrees().fit(rows[:1500], seconds[:1500])
    assert model.tree_share_ > 0.8
    assert median_error(model, rows[1500:], seconds[1500:]) < 0.02


def test_the_process_finds_alignment_and_a_limit_on_a_product():
    generator = np.random.default_rng(0)
    rows = pd.DataFrame(generator.integers(16, 2000, (500, 3)), columns=["a", "b", "c"])
    seconds = rows.c * np.where(rows.a % 2, 1.3, 1) * (2 + np.tanh(4 * np.log(rows.a / rows.b)))
    model = ProcessAndTrees().fit(rows[:200], seconds[:200])
    assert median_error(model, rows[200:], seconds[200:]) < 0.02


def test_the_process_learns_a_curve_in_each_of_many_parameters():
    rows = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (500, 8)), columns=list("abcdefgh"))
    seconds = np.exp(0.2 * np.sin(5 * rows).sum(axis=1))
    model = ProcessAndTrees().fit(rows[:200], seconds[:200])
    assert median_error(model, rows[200:], seconds[200:]) < 0.03  # a constant has 0.27


def test_networks_learn_curvature_and_stop_early_on_noise(solver_runs):
    model = NetworkEnsemble().fit(*solver_runs(200))
    assert median_error(model, *solver_runs(300, seed=1)) < 0.04
    rows, _ = solver_runs(60)
    noise = np.random.default_rng(0).lognormal(size=60)
    assert np.median(NetworkEnsemble().fit(rows, noise).steps_) < networks.PATIENCE_STEPS


@pytest.mark.parametrize("name", parameter_models(0))
def test_predictions_stay_finite_for_a_constant_target_and_unseen_values(name, solver_runs):
    rows, _ = solver_runs(12)
    model = parameter_models(0)[name].fit(rows, np.full(12, 2.0))
    strange = pd.DataFrame({"size": [0, 1e9], "tile": [-4, 8], "scheme": ["new", "sor"], "noise": [0, 99]})
    assert model.predict(strange) == pytest.approx(2, rel=0.3)


def test_repeats_share_a_fold(solver_runs):
    rows = pd.concat([solver_runs(30)[0]] * 3, ignore_index=True)
    folds = setting_folds(rows, seed=0)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(90))
    assert all(rows.iloc[fold.train].merge(rows.iloc[fold.test]).empty for fold in folds)


@pytest.mark.quick_cases
@pytest.mark.parametrize("refit_above", [0, 1])
def test_a_dense_grid_of_steady_runs_is_predicted_no_worse_than_by_a_forest(monkeypatch, refit_above):
    monkeypatch.setattr(blend, "MOST_PROCESS_SETTINGS", 200)
    monkeypatch.setattr(blend, "REFIT_ABOVE_SHARE", refit_above)
    generator = np.random.default_rng(0)
    places = generator.permutation(np.indices((4,) * 6).reshape(6, -1).T)
    rows = pd.DataFrame(2.0**places, columns=list("abcdef"))
    # Four parameters act in no pattern, and two have no effect.
    seconds = generator.lognormal(0, 0.5, (4,) * 4)[*places.T[:4]] * generator.lognormal(0, 0.002, len(rows))
    forest = RandomForestRegressor(random_state=0).fit(rows[:3000], seconds[:3000])
    ours = ProcessAndTrees().fit(rows[:3000], seconds[:3000])
    assert median_error(ours, rows[3000:], seconds[3000:]) <= median_error(
        forest, rows[3000:], seconds[3000:]
    )
