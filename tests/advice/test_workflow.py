"""`programs:` and the study's tables, through Snakemake."""

import json
import math
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml

from portcast.advice.transfers.coherence import SIDES, Copy
from portcast.config import load_config
from portcast.errors import InputError
from portcast.measure.timings import read_timings
from portcast.studies.advice.plan import examples_left_out, folder_digest, programs_to_advise
from portcast.studies.advice.suite import suite_tables
from portcast.suite.catalogue import load_benchmarks

PROGRAM = {"folder": Path(__file__).parent / "programs", "build": "gcc -O2 shapes.c -o shapes -lm"}


@pytest.fixture(scope="module")
def run(snakemake, tmp_path_factory):
    folder = tmp_path_factory.mktemp("my project")
    program = PROGRAM | {
        "run": "./shapes narrow {size}",
        "sizes": [400, 600],
        "size": 5000,
        "target_speedup": 3,
    }
    settings = {
        "programs": {"mine.v2": program | {"folder": str(PROGRAM["folder"])}},
        "advice": {"examples": False, "devices": ["v100"]},
        "measure": {
            "benchmarks": ["walsh"],
            "devices": ["openmp"],
            "seconds_per_case": 0.005,
            "busy_limit": 1,  # tests share their processors
            "noise_limit": 1,
            "counters": [],
        },
    }
    (folder / "mine.yaml").write_text(yaml.safe_dump(settings))

    def again(*arguments):
        done = snakemake(folder, *arguments, "--configfile", folder / "mine.yaml")
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    again("advice")
    again.folder = folder
    return again


@pytest.mark.slow
def test_a_configured_program_gets_its_advice(run):
    results = run.folder / "results"
    advice = json.loads((results / "advice/mine.v2.json").read_text())
    assert (advice["size"], advice["profiled_sizes"], advice["target"]["speedup"]) == (5000, [400, 600], 3)
    assert advice["devices"]["v100"]["footprint_bytes"] == pytest.approx(3 * 8 * 5000**2, rel=0.01)
    assert "Break-even" in (results / "advice/mine.v2.txt").read_text()
    assert list(pd.read_csv(results / "tables/advice_programs.csv").program) == ["mine.v2"]


@pytest.mark.slow
def test_a_second_run_and_figures_profile_nothing(run):
    assert "Nothing to be done" in run("advice")
    planned = run("figures", "--forceall", "--dry-run")
    assert "advise_program" in planned
    assert "profile_program" not in planned


@pytest.mark.slow
def test_the_shipped_recordings_are_compared_with_their_copies(run):
    results = run.folder / "results"
    pairs = pd.read_csv(results / "tables/advice_end_to_end.csv")
    assert set(zip(pairs.device, pairs.transfers, strict=True)) == {("openmp", "none"), ("h100", "included")}
    assert ((pairs.low < pairs.forecast) & (pairs.forecast < pairs.high)).all()
    assert json.loads((results / "sections/advice_suite.json").read_text())["left_out"] == []


@pytest.mark.slow
def test_one_repetition_copies_its_data_there_and_back_once(run, advisor):
    # A made-up timing, which stays in memory.
    timings = read_timings(run.folder / "measurements")
    timings = timings.query("device == 'serial' and benchmark == 'walsh' and size == 1024")[:1]
    timings = timings.assign(device="v100", serial_seconds=0.02, seconds=1e-4, end_to_end_seconds=2e-3)
    held_out = {("v100", timings.machine.iloc[0], "walsh", 1024): SimpleNamespace(predicted=1e-4, high=2e-4)}
    bounds, pairs = suite_tables(
        [load_benchmarks()["walsh"]],
        timings,
        advisor,
        ["v100"],
        held_out,
        {},
        run.folder / "results/profiles",
    )
    [pair] = pairs.to_dict("records")
    assert (pair["measured"], pair["transfers"]) == (10, "included")
    # It has 1024 x 1024 floats, for its ten passes.
    copying = sum(advisor.links["v100"].seconds(Copy(side, 1, 4 * 1024**2, "")) for side in SIDES)
    assert bounds["transfer ceiling"][0] == pytest.approx(0.02 / copying, rel=0.01)
    assert pair["forecast"] == pytest.approx(0.02 / (copying + 1e-4), rel=0.01)
    assert bounds["Amdahl ceiling"][0] == math.inf


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"run": "./a 'b"}, "No closing quotation"),
        ({"run": "./a", "sizes": [1, 2]}, "go together"),
        ({"run": "./a {size}", "sizes": [2, 2]}, "positive and different"),
        ({"run": "./a", "size": 9}, "two or more"),
        ({"run": "./a", "folder": "nowhere"}, "programs.mine.folder: nowhere is not a folder"),
    ],
)
def test_a_faulty_entry_names_the_cause(entry, message):
    with pytest.raises(InputError, match=message):
        programs_to_advise(load_config({"programs": {"mine": PROGRAM | entry}}))


def test_the_default_run_has_the_examples_that_can_be_built(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: name != "mpif90")
    assert list(programs_to_advise(load_config({}))) == ["waves", "stars", "soil", "argon", "aquifer"]
    assert examples_left_out(load_config({})) == {"flood": "sudo apt-get install libopenmpi-dev"}


def test_an_edit_profiles_again_but_the_workflows_own_files_do_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = load_config({})
    before = folder_digest(Path(), settings)
    Path("results").mkdir()
    Path("results/table.csv").touch()
    assert folder_digest(Path(), settings) == before
    Path("main.c").touch()
    assert folder_digest(Path(), settings) != before
