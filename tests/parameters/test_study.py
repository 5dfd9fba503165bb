import json
from pathlib import Path

import pandas as pd
import pytest
import yaml

from portcast.datasets import stampede2
from portcast.parameters.comparison import parameter_models
from portcast.parameters.tunable import ROUNDS, tunable_sweep
from portcast.report.layout import section_files
from portcast.stats.validation import PREDICTION_COLUMNS, coverage, cross_validate, relative_errors
from portcast.store.files import read_records
from portcast.studies.parameters import layout
from portcast.studies.parameters.one_space import leave_out_space
from portcast.studies.parameters.spaces import FULL, measured_space, published_space
from portcast.studies.parameters.summary import summarise

SUMMARY = section_files("parameters", layout.SUMMARY_TABLES, layout.SUMMARY_FIGURES, ["parameters"])


def test_published_rows_are_read_by_position(tmp_path):
    path = tmp_path / "runs.csv"
    path.write_text("a,b,c,avg\n7,10,20,3,0.5\n8,11,21,4,0.75\n")
    runs = stampede2.read_runs(path, stampede2.RowLayout({1: "m", 3: "kind"}, 4, ("kind",)))
    assert runs.to_dict("list") == {"m": [10, 11], "kind": ["3", "4"], "seconds": [0.5, 0.75]}


@pytest.mark.parametrize("program", layout.PUBLISHED)
def test_no_scored_setting_was_drawn(published, program):
    space = published_space(program, published("stampede2"), 0, FULL)
    settings = space.runs.settings
    assert [len(fold.train) for fold in space.folds] == [600] * 3
    for fold in space.folds:
        assert len(fold.test) > 900
        assert settings.iloc[fold.train].merge(settings.iloc[fold.test]).empty


@pytest.mark.slow
@pytest.mark.parametrize(("model", "most"), [("portcast", 0.052), ("network", 0.066), ("spline", 0.080)])
def test_errors_on_gemm(published, model, most):
    space = published_space("gemm", published("stampede2"), 0, FULL)
    held_out = cross_validate(
        parameter_models(0)[model], space.runs.settings, space.runs.measured, space.folds[:1]
    )
    assert relative_errors(held_out).median() < most
    assert model != "portcast" or 0.85 < coverage(held_out) < 0.95


@pytest.mark.slow
def test_a_users_sweep_runs_through_the_workflow(snakemake, tmp_path, monkeypatch):
    sweep = {
        "command": "test {tile} != 7 && echo took $(({size} * ({tile} + 64 / {tile})))",
        "parameters": {"size": {"min": 1, "max": 30}, "tile": [2, 4, 7, 8, 16, 32]},
        "constraints": ["size + tile > 12"],
        "seconds_pattern": r"took (\S+)",
        "samples": 30,
        "jobs": 2,
    }
    settings = {"parameters": {"samples": 20, "sweeps": {"lu": sweep}}, "measure": {"busy_limit": 1}}
    (tmp_path / "mine.yaml").write_text(yaml.dump(settings))
    done = snakemake(tmp_path, "results/parameters/sweep-lu/runs.csv", "--configfile", tmp_path / "mine.yaml")
    assert done.returncode == 0, done.stderr

    monkeypatch.chdir(tmp_path)
    assert len(read_records(Path("measurements"), "parameters.run")) == 2 * 20 * ROUNDS + 30
    runs = pd.read_csv("results/parameters/sweep-lu/runs.csv")
    assert runs.seconds.isna().tolist() == (runs.tile == 7).tolist() == runs.failure.notna().tolist()
    best = pd.read_csv("results/tables/parameters_sweep-lu_best.csv").setting[0]
    assert sum(int(pair.partition("=")[2]) for pair in best.split()) > 12

    leave_out_space("lu", "the store has no successful run of lu")
    summarise(["lu", "sweep-lu"])
    assert all(Path(path).exists() for path in SUMMARY)
    predictions = pd.read_csv("results/predictions/parameters.csv")
    assert list(predictions) == PREDICTION_COLUMNS
    assert len(predictions) == 4 * runs.seconds.count()
    errors = pd.read_csv("results/tables/parameters_errors.csv").set_index("model")["median error (%)"]
    expected = 100 * relative_errors(predictions).groupby(predictions.model).median()
    assert errors.to_dict() == pytest.approx(expected.to_dict(), rel=1e-4)


def test_our_own_spaces_are_scored_on_the_fastest_round_with_its_noise():
    slowdowns = [1.0, 1.1, 5.0, 2.0]
    records = [
        {
            "setting": {"size": size, "block": 8, "variant": "left", "threads": 1},
            "repeat": repeat,
            "seconds": size * slowdown,
            "failure": "",
            "machine": "here",
        }
        for repeat, slowdown in enumerate(slowdowns)
        for size in range(128, 148)
    ]
    space = measured_space("lu", records, tunable_sweep("lu", 20), 0, FULL, fastest=True)
    assert space.runs.measured.tolist() == list(range(128, 148))
    assert space.noise == pytest.approx(1.1 ** (0.5**0.5) - 1)


def test_with_no_runs_at_all_every_promised_file_says_so(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    leave_out_space("lu", "the store has no successful run of lu")
    summarise(["lu"])
    promised = SUMMARY + section_files("parameters_lu", layout.space_tables("lu"), ["parameters_lu"])
    assert all(Path(path).exists() for path in promised)
    assert "stampede2" in json.loads(Path(SUMMARY[0]).read_text())["left_out"][0]
