"""Tables that once got a wrong answer. The first line of each says what is right."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from portcast.parameters.fit import fit_runs
from portcast.parameters.noise import repeat_noise
from portcast.parameters.reading.sources import read_source
from portcast.parameters.reading.tables import Told, read_runs, runs_of
from portcast.parameters.runs import Runs
from portcast.parameters.views import as_text

CASES = Path(__file__).parent / "cases"


def test_exponents_are_plain_numbers():
    path = CASES / "fit_exponent.csv"
    assert read_runs(path, "time").measured.tolist() == pytest.approx(
        pd.read_csv(path, skiprows=1).time.tolist()
    )


@pytest.mark.slow
def test_failed_runs_are_named_and_the_layout_matters_most():
    fit = fit_runs(read_runs(CASES / "fit_failure_sentinel.csv", "time"))
    assert "6 rows with a time of 1e+20, taken as the code of a failed run (lines 33, 34, 39" in as_text(fit)
    first = fit.summary["parameters"][0]
    assert (first["name"], first["importance"]) == ("layout", pytest.approx(0.47, abs=0.04))
    assert fit.summary["best"]["setting"] == {"block": 128, "tile": 4, "layout": "row"}
    assert fit.summary["explained"] and not fit.summary["best"]["within_noise"]


@pytest.mark.slow
def test_pure_noise_has_no_important_parameter_and_no_best():
    fit = fit_runs(read_runs(CASES / "fit_pure_noise.csv", "time"))
    summary, text = fit.summary, as_text(fit)
    assert (summary["explained"], summary["parameters"][0]["importance"], summary["laws"]) == (False, 0, [])
    assert summary["best"]["within_noise"] and "constant" in summary["models"]
    assert "block explains nothing" in text and "Best" not in text


@pytest.mark.slow
def test_a_column_that_gives_the_target_away_is_left_out():
    path = CASES / "fit_leaked_result.csv"
    summary = fit_runs(read_runs(path, "gflops"), maximize=True).summary
    assert {"name": "seconds", "role": "result", "follows": []} in summary["columns"]
    assert summary["models"]["portcast"]["median_error"] > 0.02
    assert summary["best"]["setting"].keys() == {"n", "block"} and summary["best"]["predicted"] < 10.1
    assert list(read_runs(path, "seconds").settings) == ["n", "block"]
    source = read_source(path, "gflops")
    assert "seconds" in runs_of(source, source.regions[""], Told(keep=["Seconds"])).settings


@pytest.mark.slow
def test_five_scales_get_a_law(portcast, tmp_path):
    (tmp_path / "next.csv").write_text("p\n48\n512\n")
    arguments = ["--target", "time", "--predict", "next.csv", "--json", "--html", "law.html"]
    done = portcast("fit", CASES / "fit_five_points.csv", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    summary = json.loads(done.stdout)
    (law,) = summary["laws"]
    assert law["formula"].endswith(" * p * log2(p)") and law["held_out_error"] < 0.03
    between, beyond = summary["predictions"]
    assert [between["predicted"], beyond["predicted"]] == pytest.approx([4.68, 48.1], rel=0.02)
    assert between["high"] / between["low"] < 1.1 < 1.5 < beyond["high"] / beyond["low"] < 3
    assert (beyond["extrapolated"], beyond["by_law"]) == (True, True)
    assert summary["noise"] == pytest.approx(0.01, abs=0.005)
    assert "Scaling law" in (tmp_path / "law.html").read_text()


def test_the_noise_is_the_error_of_a_perfect_model():
    settings = pd.DataFrame({"n": np.repeat(np.arange(1, 2001), 2)})
    scatter = np.random.default_rng(0).lognormal(0, 0.1, len(settings))
    assert repeat_noise(settings, settings.n * scatter) == pytest.approx(
        np.median(np.abs(1 / scatter - 1)), rel=0.1
    )
    assert repeat_noise(settings[::2], settings.n[::2]) is None


@pytest.mark.slow
def test_settings_that_differ_without_a_pattern_are_not_called_noise():
    generator = np.random.default_rng(2)
    settings = pd.DataFrame({"seed": np.repeat(np.arange(-6.0, 6), 3)})
    seconds = np.repeat(generator.lognormal(0, 0.5, 12), 3) * generator.lognormal(0, 0.01, 36)
    summary = fit_runs(Runs(settings, pd.Series(seconds, name="time"))).summary
    assert summary["explained"] and "Trust only the settings that ran" in summary["warnings"][0]


def fitted(name, target):
    return fit_runs(read_runs(CASES / name, target))


@pytest.mark.slow
def test_phase_timers_get_laws_and_communication_takes_over(portcast, tmp_path):
    done = portcast("fit", CASES / "phase_timers.csv", "--target", "total", "--html", tmp_path / "fit.html")
    assert done.stdout.splitlines()[1:3] == ["Settings: nodes.", "Timers of its phases: compute, comm."]
    assert "At nodes=256, comm will dominate" in done.stdout
    assert "comm will dominate" in (tmp_path / "fit.html").read_text()
    (law,) = fitted("phase_timers.csv", "total").summary["laws"]
    assert law["scales"] == ["nodes"] and 60 < law["forecasts"][0]["predicted"] < 90
    compute, comm, rest = law["phases"]
    assert compute["formula"].endswith(" * nodes^(-1)") and comm["share"] == pytest.approx(37 / 119)
    assert rest["name"] == "(the rest)"


def test_twin_columns_count_as_one():
    summary = fitted("twin_columns.csv", "time").summary
    assert [(p["name"], p["importance"]) for p in summary["parameters"]] == [("ranks", 1)]
    assert summary["columns"][1] == {"name": "subdomains", "role": "follower", "follows": ["ranks"]}
    assert summary["laws"][0]["scales"] == ["ranks"]


@pytest.mark.slow
def test_the_fastest_measured_run_is_the_best():
    fit = fitted("best_hidden.csv", "time")
    for key in ("best", "best_sampled", "best_run"):
        assert fit.summary[key]["setting"] == {"block": 32, "tile": 2, "unroll": 2}
        assert fit.summary[key]["measured"] == 16.593
    assert "measured better than the noise explains" in as_text(fit)


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    ("name", "target", "ending", "setting", "expected"),
    [
        ("gbench.csv", "real_time", " * size * log2(size)", {"size": 2**18}, 14.4e6),
        ("sacct.txt", "Elapsed", "60 + 7200 * NNodes^(-1)", {"NNodes": 120}, 120),
        ("nbsp_thousands.csv", "time", " * n", {"n": 32}, 4822),
        ("spurious_term.csv", "t", " * p * log2(p)", {"p": 4096}, 494),
    ],
)
def test_a_scaling_study_gets_its_law(name, target, ending, setting, expected):
    runs = read_runs(CASES / name, target)
    summary = fit_runs(runs, pd.DataFrame([setting], dtype=float)).summary
    assert list(runs.settings) == list(setting) and not runs.skipped
    assert summary["laws"][0]["formula"].endswith(ending)
    assert summary["predictions"][0]["predicted"] == pytest.approx(expected, rel=0.03)


def test_a_law_that_is_a_constant_is_not_trusted_beyond_the_runs():
    settings = pd.DataFrame({"cores": 2.0 ** np.arange(7)})
    summary = fit_runs(Runs(settings, pd.Series([5, 5.8, 8, 5.3, 52, 12.5, 12.1], name="time"))).summary
    assert summary["parameters"][0]["importance"] == 0
    assert "Trust only the settings that ran" in summary["warnings"][0]
