from itertools import product

import numpy as np
import pandas as pd
import pytest

from portcast.errors import InputError
from portcast.parameters.fit import fit_runs
from portcast.parameters.models.law import ScalingLaw
from portcast.parameters.proposals import restricted
from portcast.parameters.runs import Runs
from portcast.parameters.scaling import scaling_laws
from portcast.parameters.views import as_text
from portcast.stats.validation import coverage, cross_validate, relative_errors
from scaling_series import stampede2_series

SCALES = [4.0, 8, 16, 32, 64]


def evaluated(formula, rows):
    return eval(formula.replace("^", "**"), {"log2": np.log2}, dict(rows.items())) + 0 * rows.iloc[:, 0]


def grid(*names):
    return pd.DataFrame(product(SCALES, repeat=len(names)), columns=names)


@pytest.mark.parametrize(
    ("names", "formula"),
    [
        ("p", "7"),
        ("p", "3 + 0.5 * p * log2(p)"),
        ("p", "2 + 640 * p^(-1)"),
        ("p", "0.25 * log2(p) + 90 * p^(-1)"),
        ("p", "0.1 * p^(3/2)"),
        ("pn", "1 + 0.02 * log2(p) * n^2"),
        ("pn", "2 * log2(p) + 0.5 * p^(-1) * n^3"),
        ("pnk", "4 * k + 3 * log2(n) + 0.1 * p^2"),
        ("pnk", "5 + 0.01 * p * n * k"),
    ],
)
def test_an_exact_law_is_recovered(names, formula):
    rows = grid(*names)
    assert ScalingLaw().fit(rows, evaluated(formula, rows)).formula() == formula


def test_the_printed_law_is_the_one_that_predicts_and_stays_positive():
    generator = np.random.default_rng(0)
    rows, far = grid("p"), pd.DataFrame({"p": [128.0, 1024, 4096]})
    for _ in range(15):
        model = ScalingLaw().fit(rows, np.exp(generator.normal(0, 0.3, 5).cumsum()))
        assert model.predict(far) == pytest.approx(evaluated(model.formula(), far), rel=0.02)
        assert np.diff(np.divide(*model.predict_interval(far)[::-1])).min() > 0


def test_a_law_is_not_followed_below_zero():
    rows = grid("p")
    model = ScalingLaw().fit(rows, 5 * rows.p - 12)
    assert model.predict(pd.DataFrame({"p": [3.0, 1]})) == pytest.approx([3, 8])
    with pytest.raises(InputError, match="cannot predict p=0"):
        fit_runs(Runs(rows, rows.p), pd.DataFrame({"p": [0.0]}))


@pytest.mark.parametrize(
    ("rule", "forecasts"), [("p > 0", [2, 4]), ("p <= 2 * most", [2]), ("p <= most", [])]
)
def test_a_law_forecasts_only_what_the_constraints_allow(rule, forecasts):
    rows = grid("p")
    runs = Runs(rows, (3 * rows.p).rename("time"), constants={"most": rows.p.max()})
    fit = fit_runs(restricted(runs, [rule], []))
    assert [
        entry["setting"]["p"] / rows.p.max() for entry in fit.summary["laws"][0]["forecasts"]
    ] == forecasts
    assert ("Beyond the runs" in as_text(fit)) == bool(forecasts)


def test_noise_does_not_become_growth():
    generator, rows = np.random.default_rng(0), pd.concat([grid("p")] * 5)
    laws = [ScalingLaw().fit(rows, generator.lognormal(0, 0.05, 25)) for _ in range(20)]
    assert sum(not law.used for law in laws) >= 18


def test_the_held_out_error_is_of_a_law_that_never_saw_the_largest_value():
    rows = grid("p")
    (law,) = scaling_laws(Runs(rows, rows.p * [1, 1, 1, 1, 2]))
    assert law.error == pytest.approx(0.5)


@pytest.mark.slow
def test_each_choice_has_its_law_which_predicts_beyond_the_runs():
    rows = pd.concat([grid("p").assign(mode=mode) for mode in ("flat", "tree")], ignore_index=True)
    seconds = pd.Series(1 + np.where(rows["mode"] == "flat", rows.p, np.log2(rows.p)), name="time")
    asked = pd.DataFrame({"p": [1024.0, 1024, 16], "mode": ["flat", "tree", "tree"]})
    summary = fit_runs(Runs(rows, seconds), asked).summary
    assert {law["where"]["mode"]: law["formula"] for law in summary["laws"]} == {
        "flat": "1 + 1 * p",
        "tree": "1 + 1 * log2(p)",
    }
    assert [entry["predicted"] for entry in summary["predictions"][:2]] == pytest.approx([1025, 11])
    assert [entry["by_law"] for entry in summary["predictions"]] == [True, True, False]


def test_the_largest_scale_of_real_runs_is_predicted_and_covered(published):
    studies = list(stampede2_series("geqrf", published("stampede2")))[:120:3]
    held_out = pd.concat(cross_validate(ScalingLaw(), s.settings, s.measured, [s.fold]) for s in studies)
    assert relative_errors(held_out).median() < 0.08
    assert coverage(held_out) > 0.8


@pytest.mark.parametrize("repeats", [1, 4])
@pytest.mark.parametrize("formula", ["2 + 0.01 * p * log2(p)", "3 + 2000 * p^(-1)"])
def test_noise_seldom_buys_a_term(formula, repeats):
    rows, far = (
        pd.DataFrame({"p": np.repeat(2.0 ** np.arange(4, 10), repeats)}),
        pd.DataFrame({"p": [4096.0]}),
    )
    longer = wrong = 0
    for seed in range(50):
        scatter = np.random.default_rng(seed).lognormal(0, 0.01, len(rows))
        law = ScalingLaw().fit(rows, evaluated(formula, rows) * scatter)
        longer += len(law.candidates_[0].form) > 2
        wrong += not 0.75 < law.predict(far)[0] / evaluated(formula, far)[0] < 1.33
    assert longer <= 1 and wrong <= 1


def test_a_term_that_stands_out_of_the_noise_is_kept():
    rows = pd.DataFrame({"p": np.repeat(2.0 ** np.arange(9), 4)})
    for seed in range(10):
        scatter = np.random.default_rng(seed).lognormal(0, 0.01, len(rows))
        law = ScalingLaw().fit(rows, (5 + 400 / rows.p + 0.02 * rows.p) * scatter)
        assert law.predict(pd.DataFrame({"p": [1024.0]}))[0] > 15  # without the term, about 9


def test_four_scales_and_a_serial_baseline_are_enough():
    rows = pd.DataFrame({"mode": ["serial", *["omp"] * 4, *["mpi"] * 4], "p": [1.0, *[1, 2, 4, 8] * 2]})
    seconds = pd.Series(np.select([rows["mode"] == "omp", rows["mode"] == "mpi"], [80, 96], 75) / rows.p)
    summary = fit_runs(
        Runs(rows, seconds.rename("time")), pd.DataFrame({"mode": ["mpi"], "p": [16.0]})
    ).summary
    assert [law["formula"] for law in summary["laws"]] == ["96 * p^(-1)", "80 * p^(-1)"]
    assert summary["predictions"][0]["predicted"] == pytest.approx(6)


def test_a_switch_gives_a_law_for_each_position():
    rows = pd.concat([grid("p").assign(pinned=pinned) for pinned in (0.0, 1.0)], ignore_index=True)
    laws = scaling_laws(Runs(rows, rows.p * (2 - rows.pinned)))
    assert [(law.where, law.model.formula()) for law in laws] == [
        ({"pinned": 0}, "2 * p"),
        ({"pinned": 1}, "1 * p"),
    ]


def test_weak_scaling_is_forecast_with_the_size_that_goes_with_the_processes():
    rows = grid("p").assign(n=lambda table: 100 * table.p)
    (law,) = scaling_laws(Runs(rows, 5 + np.log2(rows.p)))
    assert law.further_settings({}).to_numpy().tolist() == [[128, 12800], [256, 25600]]
