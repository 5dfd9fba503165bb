import json
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from portcast.config import load_config
from portcast.config.expressions import fill
from portcast.config.parameters import Sweep, ValueRange
from portcast.errors import InputError, PortcastError
from portcast.parameters.competition import Competition, Usage, busy_share
from portcast.parameters.sweep import KIND, current_records, run_sweep, sample_settings, time_command
from portcast.parameters.tunable import ROUNDS, tunable_records, tunable_sweep
from portcast.paths import RESOURCES
from portcast.store.files import Recorder, read_records
from portcast.studies.parameters.spaces import undisturbed_runs


@pytest.fixture(autouse=True)
def busy(monkeypatch):
    """Tests share their processors. So other programs take only the shares put in this list, in turn."""
    shares = []
    monkeypatch.setattr(Competition, "share_of_last_run", lambda self: shares.pop(0) if shares else 0)
    return shares


def sweep_of(command="echo {n}", **changes):
    return Sweep.model_validate(
        {"command": command, "parameters": {"n": [1, 2, 3, 4]}, "samples": 4} | changes
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"command": "run {n} {m}"}, "{m}, which is not a parameter"),
        ({"command": "run"}, "does not use {n}"),
        ({"command": "run '{n}"}, "not closed"),
        ({"parameters": {"n": {"min": 5, "max": 1}}}, "above max"),
        ({"parameters": {"n": {"min": 0, "max": 9, "log": True}}}, "above 0"),
        ({"parameters": {"n": {"min": 0, "max": 9, "by": 2}}}, "unknown key 'by'"),
        ({"parameters": {"n": "1..9"}}, "list of values"),
        ({"parameters": {"n": [True, False]}}, "quote them"),
        ({"parameters": {"seconds": [1]}}, "reserved"),
        ({"constraints": ["n <"]}, "cannot be read"),
        ({"constraints": ["n == fast"]}, "needs quotes"),
        ({"constraints": ["n.real > 1"]}, "may hold only"),
        ({"seconds_pattern": "time"}, "one group"),
        ({"samples": 0}, "samples"),
        ({"sampling": "best", "jobs": 2}, "needs jobs: 1"),
        ({"sampling": "learn", "samples": 5000}, "at most 1,000"),
    ],
)
def test_a_faulty_sweep_stops_the_run_before_any_job(change, cause):
    declared = {"command": "run {n}", "parameters": {"n": [1, 2]}} | change
    with pytest.raises(InputError, match=r"parameters\.sweeps\.mine") as error:
        load_config({"parameters": {"sweeps": {"mine": declared}}})
    assert cause in str(error.value)


def test_ranges_are_uniform_with_both_ends():
    shares = [(i + 0.5) / 1200 for i in range(1200)]
    assert Counter(map(ValueRange(min=2, max=9, step=3).at, shares)) == {2: 400, 5: 400, 8: 400}
    assert Counter(map(ValueRange(min=0.1, max=0.3, step=0.1).at, shares)) == {0.1: 400, 0.2: 400, 0.3: 400}
    assert sum(ValueRange(min=1, max=1023, log=True).at(share) < 32 for share in shares) == 600
    assert ValueRange(min=0, max=1.0).at(0.25) == 0.25


def test_exponents_that_yaml_leaves_as_words_are_numbers():
    assert sweep_of(parameters={"n": ["1e-3", "2e3", "e3"]}).parameters["n"] == [0.001, 2000, "e3"]
    assert sweep_of(parameters={"n": {"min": "1e-3", "max": 1}}).parameters["n"].min == 0.001


def test_samples_are_distinct_allowed_and_stable():
    space = {"a": {"min": 1, "max": 50}, "b": {"min": 0, "max": 50}}
    sweep = sweep_of("{a} {b}", parameters=space, constraints=["a % b == 0"], samples=60)
    settings = sample_settings(sweep, seed=3)
    assert len({(s["a"], s["b"]) for s in settings if s["a"] % s["b"] == 0}) == 60
    assert sample_settings(sweep.model_copy(update={"samples": 20}), seed=3) == settings[:20]
    assert len(sample_settings(sweep_of(samples=99), seed=0)) == 4
    with pytest.raises(InputError, match="meets n > 9"):
        sample_settings(sweep_of(constraints=["n > 9"]), seed=0)


@given(st.text("ab $'\"\\;`(){}*", max_size=8))
def test_a_value_reaches_the_program_as_text(value):
    command = fill("""printf '%s|' {v} "<{v}>" '[{v}]' "${UNSET_HERE}" """, {"v": value})
    assert subprocess.check_output(command, shell=True, text=True) == f"{value}|<{value}>|[{value}]||"


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        ("echo t=9; echo t=0.25D+01", (2.5, "")),
        ("echo t=3 >&2", (3, "")),
        ("echo t=1; echo out of memory >&2; exit 7", (None, "exit status 7: out of memory")),
        ("kill -SEGV $$", (None, "signal 11")),
        ("echo t=nan", (None, "the printed time 'nan' is not a positive number")),
        ("true", (None, "nothing that it printed matches seconds_pattern")),
    ],
)
def test_outcomes(command, outcome):
    assert time_command(command, sweep_of(seconds_pattern=r"t=(\S+)")) == outcome


def test_wall_time_and_timeouts():
    assert time_command("sleep 0.1", sweep_of())[0] >= 0.1
    assert time_command("sleep 60 & sleep 60", sweep_of(timeout_seconds=0.1)) == (None, "no end after 0.1 s")


def test_failed_runs_are_recorded_and_retried_only_when_asked(tmp_path):
    sweep = sweep_of(f"test {{n}} != 3 || test -e '{tmp_path}/mended'", repeats=2)
    run_sweep(tmp_path, "s", sweep, seed=0)
    (tmp_path / "mended").touch()
    run_sweep(tmp_path, "s", sweep, seed=0)
    records = read_records(tmp_path, KIND)
    assert len(records) == 8
    assert [(r["setting"], r["seconds"]) for r in records if r["failure"]] == [({"n": 3}, None)] * 2
    run_sweep(tmp_path, "s", sweep.model_copy(update={"retry_failed": True}), seed=0)
    assert len(read_records(tmp_path, KIND)) == 10
    assert [record["failure"] for record in current_records(tmp_path, "s", sweep)] == [""] * 8
    assert current_records(tmp_path, "s", sweep.model_copy(update={"revision": 2})) == []


def test_a_program_that_never_ran_is_an_error_and_is_tried_again(tmp_path):
    sweep = sweep_of(f"cat '{tmp_path}/built' # {{n}}")
    with pytest.raises(PortcastError, match=r"all of 4 runs failed.*No such file"):
        run_sweep(tmp_path, "s", sweep, seed=0)
    (tmp_path / "built").touch()
    run_sweep(tmp_path, "s", sweep, seed=0)
    assert [record["failure"] for record in current_records(tmp_path, "s", sweep)] == [""] * 4


@pytest.mark.quick_cases
@pytest.mark.parametrize("sampling", ["learn", "best"])
def test_a_sweep_chooses_its_settings_and_resumes(tmp_path, sampling):
    sweep = sweep_of(
        "test {a} != 3 && echo t=$((100 + ({a} - 21) * ({a} - 21) + ({b} - 9) * ({b} - 9))) # {mode}",
        parameters={"a": {"min": 1, "max": 30}, "b": {"min": 1, "max": 30}, "mode": ["auto", 1]},
        constraints=["a + b < 45"],
        seconds_pattern=r"t=(\S+)",
        sampling=sampling,
        samples=20,
    )
    for samples in (20, 20, 35):
        run_sweep(tmp_path, "s", sweep.model_copy(update={"samples": samples}), seed=0)
        records = read_records(tmp_path, KIND)
        assert len(records) == len({str(record["setting"]) for record in records}) == samples
    assert all(sweep.allows(record["setting"]) for record in records)
    assert [r["setting"] for r in records] != sample_settings(sweep.model_copy(update={"samples": 35}), 0)
    near_best = sum(not record["failure"] and record["seconds"] <= 105 for record in records)
    assert near_best >= 8 if sampling == "best" else near_best <= 4  # a random draw has one chance in 40


def test_disturbed_runs_are_kept_left_out_and_made_again(tmp_path, busy):
    sweep = sweep_of("test {n} != 3")
    busy += [0.5] * 4
    assert run_sweep(tmp_path, "s", sweep, seed=0) == 3  # a busy machine does not explain the failure
    usable, (note,) = undisturbed_runs("s", current_records(tmp_path, "s", sweep))
    assert [record["setting"] for record in usable] == [{"n": 3}]
    assert "3 of the 4 runs of s are not used" in note
    for _ in range(2):
        assert run_sweep(tmp_path, "s", sweep, seed=0) == 0
        assert len(read_records(tmp_path, KIND)) == 7
    records = current_records(tmp_path, "s", sweep)
    assert undisturbed_runs("s", records) == (records, [])

    newer = {name: records[0][name] for name in records[0].keys() - {"format", "kind", "machine", "taken_at"}}
    Recorder(tmp_path, KIND).add(newer | {"disturbed": "busy"})
    assert current_records(tmp_path, "s", sweep) == records


def test_a_short_busy_spell_is_made_good_at_once(tmp_path, busy):
    busy += [0, 0.5]
    assert run_sweep(tmp_path, "s", sweep_of(repeats=2), seed=0) == 0
    assert len(read_records(tmp_path, KIND)) == 9


def test_a_sweep_that_chooses_its_settings_ends_although_every_run_is_disturbed(tmp_path, busy):
    sweep = sweep_of(parameters={"n": {"min": 1, "max": 99}}, sampling="best", samples=20)
    busy += [0.5] * 20
    assert [run_sweep(tmp_path, "s", sweep, seed=0) for _ in range(2)] == [20, 0]
    assert [record["disturbed"] for record in current_records(tmp_path, "s", sweep)] == [""] * 20


@pytest.mark.parametrize(
    ("busy_seconds", "commands_seconds", "share"),
    [(40, 40, 0), (40, 20, 0.5), (30, 10, 0), (40, 0.1, 0)],
    ids=["alone", "competing", "a processor to spare", "only a client"],
)
def test_other_programs_count_when_they_compete_with_the_command(busy_seconds, commands_seconds, share):
    after = Usage(wall=10, busy=busy_seconds, idle=40 - busy_seconds, sweep=0, commands=commands_seconds)
    assert busy_share(Usage(0, 0, 0, 0, 0), after, processors=4) == pytest.approx(share, abs=0.01)


def test_a_stopped_sweep_resumes_without_a_false_failure(tmp_path):
    command = "echo {n} >> started; test $(wc -l < started) != 3 || sleep 60"
    settings = {"store": ".", "name": "s", "seed": 0, "job": 0, "sweep": sweep_of(command).model_dump()}
    settings["busy_limit"] = 1
    job = [sys.executable, "-m", "portcast.parameters", json.dumps(settings)]
    started = tmp_path / "started"
    started.touch()
    with subprocess.Popen(job, cwd=tmp_path) as process:
        while process.poll() is None and len(started.read_text().split()) < 3:
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
    assert len(read_records(tmp_path, KIND)) == 2
    subprocess.run(job, cwd=tmp_path, check=True)
    records = read_records(tmp_path, KIND)
    assert sorted((r["setting"]["n"], r["failure"]) for r in records) == [(n, "") for n in (1, 2, 3, 4)]
    assert len(started.read_text().split()) == 5


@pytest.mark.slow
@pytest.mark.parametrize("program", ["lu", "multigrid"])
def test_the_tunable_programs_pass_their_own_checks(program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sweep = tunable_sweep(program, 12, cores=3)
    binary = tmp_path / sweep.command.split()[1]
    binary.parent.mkdir(parents=True)
    flags = ["-O2", "-fopenmp", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["g++", *flags, RESOURCES / f"tunable/{program}.cpp", "-o", binary], check=True)
    for machine, samples in [("old", 1), ("new", 8)]:
        monkeypatch.setenv("PORTCAST_MACHINE", machine)
        run_sweep(tmp_path, program, tunable_sweep(program, samples, cores=3), seed=0, this_machine_only=True)
    records = tunable_records(tmp_path, program, 100)
    assert [(record["machine"], record["failure"]) for record in records] == [("new", "")] * 8 * ROUNDS
    assert len(tunable_records(tmp_path, program, 3)) == 3 * ROUNDS
    assert len({record["setting"]["variant" if program == "lu" else "cycle"] for record in records}) == 3
