"""Timings from a busy machine are kept, marked, left out and taken again."""

import json
import subprocess
import sys

import pytest

from portcast.config import load_config
from portcast.errors import InputError
from portcast.measure.timings import disturbed_timings, read_timings
from portcast.paths import BUNDLE
from portcast.store.disturbance import MOST_NOISY_TAKES, judge_by_scatter
from portcast.store.files import SHIPPED
from portcast.store.suite_records import benchmarks_of, read_suite

BUSY, NOISY = "other programs took the processors", "the samples scattered too widely"


def marks(site, start=0):
    return [(each["benchmark"], each["device"], each["disturbed"]) for each in site.timed()[start:]]


@pytest.mark.slow
def test_a_kit_marks_them_and_takes_only_those_again(site):
    site.benchmark("one")
    site.benchmark("two")
    site.disturb(busy="serial.*/one", noisy="openmp.*/two")
    site.unpack_kit("openmp")
    run = site.run_kit()
    assert run.returncode == 0
    assert f"were disturbed, and are kept but not used (in 1, {BUSY}; in 1, {NOISY})" in run.stderr
    assert [mark for *_, mark in marks(site)] == ["", "busy", "noisy", ""]

    reasons = f"(in 1, {BUSY}; in 1, {NOISY})"
    assert (
        f"2 were disturbed, and are kept but not used {reasons}" in site.portcast("import", site.out).stdout
    )
    assert reasons in site.portcast("devices").stdout
    listed = json.loads(site.portcast("devices", "--json").stdout)["devices"]
    assert listed["serial"]["disturbed"] == {"busy": 1, "noisy": 0}
    timings = site.timings().set_index(["benchmark", "device"])
    assert timings["serial_seconds"].notna().to_dict() == {("one", "openmp"): False, ("two", "serial"): True}

    site.disturb()
    assert "disturbed" not in site.run_kit().stderr
    assert marks(site, 4) == [("one", "serial", ""), ("two", "openmp", "")]
    assert "0 new timings" in site.run_kit().stdout
    assert "disturbed" not in site.portcast("import", site.out).stdout + site.portcast("devices").stdout
    assert site.timings()["serial_seconds"].count() == 4


@pytest.mark.slow
def test_a_case_that_is_noisy_by_nature_is_given_up_but_one_on_a_busy_machine_is_not(site):
    site.benchmark("one")
    site.disturb(busy="serial", noisy="openmp")
    site.unpack_kit("openmp")
    said = [site.run_kit().stderr for _ in range(MOST_NOISY_TAKES + 1)]
    assert "not taken again:\n  one (size 1000, on openmp)" in said[-2]
    assert marks(site).count(("one", "openmp", "noisy")) == MOST_NOISY_TAKES
    assert marks(site).count(("one", "serial", "busy")) == MOST_NOISY_TAKES + 1


def test_a_few_disturbed_timings_are_taken_again_in_the_same_run(site):
    site.benchmark("one", sizes="sizes: [1000, 2000, 3000]")
    site.disturb(busy="openmp.*--size 2000")
    site.unpack_kit("openmp")
    assert "1 timings on" in site.run_kit().stderr
    assert [(each["size"], each["device"]) for each in site.timed()[6:]] == [(2000, "openmp")]


@pytest.mark.slow
def test_a_gpu_that_takes_all_sizes_at_once_takes_a_disturbed_one_once(site):
    site.benchmark("one", sizes="sizes: [1000, 2000, 3000]")
    site.gpu_tools(["NVIDIA H200"], "NVIDIA H200")
    timed = site.folder / "bin/timed"
    timed.write_text(timed.read_text().replace('"noise":0', '"noise":0,"waiting_share":5e-1'))
    site.disturb()
    site.unpack_kit("h200")
    assert site.run_kit().returncode == 0
    assert [mark for _, device, mark in marks(site) if device == "h200"] == ["busy"] * 3


@pytest.fixture
def store_with(recorded, tmp_path, monkeypatch):
    """A store of a real kit's timings, each once for every change that is given."""
    monkeypatch.setattr("portcast.store.files.SHIPPED", tmp_path / "no recordings")

    def store_with(*changes):
        records = [change(record) for change in changes for record in recorded.timed()]
        (tmp_path / "store/suite").mkdir(parents=True, exist_ok=True)
        (tmp_path / "store/suite/records.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
        return tmp_path / "store"

    return store_with


def later_and_busy(record):
    result = record["result"] | {"samples_seconds": [7.0]}
    return record | {"taken_at": "2999-01-01T00:00:00Z", "disturbed": "busy", "result": result}


def test_a_disturbed_timing_does_not_hide_an_older_one(store_with):
    before = read_timings(store_with(dict))
    assert len(before) and read_timings(store_with(dict, later_and_busy)).equals(before)


@pytest.mark.parametrize(("stopped_by", "devices"), [("time", {"serial"}), ("noise", {"serial", "openmp"})])
def test_records_without_a_mark_are_judged_by_their_noise(store_with, stopped_by, devices):
    def unmarked(record):
        noise = {"noise": 0.01 if record["device"] == "serial" else 0.43, "stopped_by": stopped_by}
        fields = {name: value for name, value in record.items() if name != "disturbed"}
        return fields | {"result": record["result"] | noise}

    assert set(read_timings(store_with(unmarked))["device"]) - {"workstation"} == devices


def test_a_calm_timing_in_a_noisy_spell_is_not_trusted():
    quiet, spell = [0.01] * 15 + [0.15] + [0.01] * 15, [0.11] * 12 + [0.02] + [0.11] * 12
    assert judge_by_scatter(quiet + spell + quiet) == [""] * 31 + ["noisy"] * 25 + [""] * 31


def test_no_shipped_recording_is_left_out():
    """The shipped calibration and the manual's figures rest on all cases. The kit took a noisy one again."""
    timings = read_suite(SHIPPED).timings
    assert disturbed_timings(timings, benchmarks_of(timings, ())) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "words"),
    [((later_and_busy,), "All 12 timings"), ((dict, later_and_busy), "Older timings stand in for 12")],
)
def test_the_report_says_what_is_left_out(store_with, tmp_path, changes, words):
    settings = json.dumps({"store": str(store_with(*changes))})
    subprocess.run([sys.executable, BUNDLE / "scripts/measured.py", settings], cwd=tmp_path, check=True)
    (note,) = json.loads((tmp_path / "results/sections/measured.json").read_text())["left_out"]
    assert words in note and f"on elsewhere were disturbed, and are not used (in 12, {BUSY})" in note


def test_a_noise_target_above_the_limit_is_refused():
    with pytest.raises(InputError, match="Raise noise_limit too"):
        load_config({"measure": {"noise_target": 0.3}})
