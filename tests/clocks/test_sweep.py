"""The sweep, against the fake NVML only."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pynvml
import pytest

from portcast.clocks.ncu import read_launches
from portcast.clocks.nvml import ClockSetting, choose_gpu, open_gpus
from portcast.clocks.programs import Programs
from portcast.clocks.records import KIND, stored_sweeps
from portcast.clocks.settings import device_settings
from portcast.clocks.sweep import Reading, mean_watts, sweep_device
from portcast.config import load_config
from portcast.devices import load_devices
from portcast.errors import InputError, PortcastError
from portcast.store.disturbance import RETAKES_VARIABLE
from portcast.store.files import Recorder
from portcast.studies.clocks.data import all_sweeps

REAL_BUILD = Programs.build
SETTINGS = {
    "device_folders": ["devices"],
    "measure": {"benchmarks": ["triad"], "generated_kernels": 0, "busy_limit": 1, "noise_limit": 1},
    "clocks": {"sweep": {"core_clocks": 2, "window_seconds": 0.5}},
}
# Stands in for a built benchmark. Its window is given in the form that the harness prints.
PROGRAM = f"""#!{sys.executable} -S
import time
start = time.monotonic()
time.sleep(0.1)
end = time.monotonic()
print('{{"format":1,"sampled_from":%f,"sampled_until":%f,"samples_seconds":[0.5]}}' % (start, end))
"""


def sweep(gpu=None, device="fake", **measure):
    settings = load_config(SETTINGS | {"measure": SETTINGS["measure"] | measure})
    devices = load_devices(settings.device_folders)
    sweep_device(devices[device], devices["serial"], settings, gpu)
    return stored_sweeps(settings.store)


@pytest.fixture
def program(driver, monkeypatch):
    path = driver.folder / "program"
    path.write_text(PROGRAM)
    path.chmod(0o755)
    monkeypatch.setattr(Programs, "build", lambda self, benchmark: path)
    return path


def test_a_generated_kernel_is_built_swept_stored_and_trains_the_model(driver, program, monkeypatch):
    driver.set(major=7)
    sweep()
    monkeypatch.setattr(Programs, "build", REAL_BUILD)
    monkeypatch.setattr("portcast.suite.generator.CPU_TRIPS", 1 << 13)
    monkeypatch.setattr("portcast.suite.generator.GPU_TRIPS", 1 << 14)  # the host has to run it
    _, record = sweep(generated_kernels=1)

    assert record.generated
    assert [(point.core_mhz, point.read_core_mhz) for point in record.points] == [(1500, 1500), (900, 900)]
    assert [point.watts for point in record.points] == pytest.approx([150, 90], rel=0.5)
    assert dict(record.counters) == pytest.approx({"dram": 0.7, "sm": 0.3})
    asked = (driver.folder / "ncu.arguments").read_text()
    assert "--clock-control none" in asked
    assert "--cache-control none --replay-mode application" in asked
    assert driver.locks() == (0, 0)
    rows, left_out = all_sweeps(load_config({}), published=False)
    assert (list(rows.generated), left_out) == ([True, True, False, False], [])


def test_a_disturbed_sweep_is_left_out_and_taken_again(driver, program, monkeypatch):
    stamp = driver.folder / "stamp"
    monkeypatch.setenv(RETAKES_VARIABLE, str(stamp))
    program.write_text(PROGRAM.replace('"format":1,', '"format":1,"waiting_share":0.5,'))
    assert [record.disturbance for record in sweep(busy_limit=0.1)] == ["busy"]
    rows, (note,) = all_sweeps(load_config({}), published=False)
    assert rows.empty and "other programs took the processors" in note

    stamp.unlink()
    program.write_text(PROGRAM)
    for _ in range(2):
        records = sweep(busy_limit=0.1)
        assert [record.disturbance for record in records] == ["busy", ""]
    assert not stamp.exists()

    unmarked = records[1].model_dump(mode="json")
    unmarked["points"][0] |= {"disturbed": None, "samples_seconds": [1, 1, 9]}
    Recorder(Path("measurements"), KIND).add(unmarked)
    rows, left_out = all_sweeps(load_config({}), published=False)
    assert (set(rows.seconds), left_out) == ({0.5}, [])


def test_both_clocks_are_locked_and_a_second_run_resumes(driver, program):
    (record,) = sweep()
    read = {(point.read_core_mhz, point.read_memory_mhz) for point in record.points}
    assert read == {(900, 4000), (900, 5000), (1500, 4000), (1500, 5000)}
    assert driver.locks() == (0, 0)
    assert sweep() == [record]


def test_hopper_is_swept_over_core_clocks_only(driver, program):
    driver.set(major=9)
    (record,) = sweep()
    assert [(point.core_mhz, point.memory_mhz, point.held) for point in record.points] == [
        (1500, 5000, True),
        (900, 5000, True),
    ]


def test_a_gpu_that_may_not_be_opened_does_not_block_the_others(driver):
    driver.set(gpus=2, closed=0b01)
    with open_gpus() as gpus:
        assert choose_gpu(gpus, None).index == choose_gpu(gpus, 1).index == 1
        with pytest.raises(PortcastError, match="will not open GPU 0"):
            choose_gpu(gpus, 0)
    assert device_settings(load_devices(["devices"])["fake"])[0].base_core_mhz == 1500


def test_a_clock_that_did_not_hold_is_kept_but_not_learnt_from(driver, program, capsys):
    driver.set(cap_mhz=1200)
    (record,) = sweep()
    assert {point.core_mhz: point.held for point in record.points} == {900: True, 1500: False}
    assert "did not hold at 1500/5000" in capsys.readouterr().err
    rows, left_out = all_sweeps(load_config({}), published=False)
    assert rows.empty
    assert "did not hold under load: triad on fake" in left_out[0]


def test_an_old_card_gets_its_application_clocks_back_and_has_no_energy(driver, program, capsys):
    driver.set(major=6, application_core=1200, application_memory=4000)
    (record,) = sweep()
    assert [(point.held, point.watts) for point in record.points] == [(True, None)] * 4
    assert "energy is unavailable" in capsys.readouterr().err
    assert (driver.state()["application_core"], driver.state()["application_memory"]) == (1200, 4000)


@pytest.mark.parametrize(
    ("state", "options", "message"),
    [
        ({"root": 0}, {}, "needs root.*--gpu-freq"),
        ({"processes": 1}, {}, "other process"),
        ({"gpus": 2}, {}, "choose a GPU with --gpu"),
        ({}, {"gpu": 1}, "choose a GPU with --gpu"),
        ({}, {"device": "h100"}, "not the device h100"),
        ({}, {"device": "mi300a"}, "not an NVIDIA GPU"),
    ],
)
def test_a_refusal_comes_before_any_change_or_build(driver, monkeypatch, state, options, message):
    monkeypatch.delattr(Programs, "build")
    driver.set(**state)
    with pytest.raises(PortcastError, match=message):
        sweep(**options)
    assert driver.state()["changes"] == 0


@pytest.mark.parametrize(
    ("script", "message"), [("exit 3", "status 3"), ("sleep 60", "hung"), ("", "no result")]
)
def test_a_failing_benchmark_leaves_no_lock_and_no_record(driver, program, capsys, script, message):
    program.write_text(f"#!/bin/sh\n{script}\n")
    with pytest.raises(PortcastError, match="left no record: triad"):
        sweep(timeout_seconds=1)
    assert message in capsys.readouterr().err
    assert driver.locks() == (0, 0)
    assert stored_sweeps(driver.folder / "measurements") == []


def test_a_driver_error_leaves_no_lock(driver, program):
    driver.set(lost_at_mhz=900)
    with pytest.raises(PortcastError, match="driver refused"):
        sweep()
    assert driver.locks() == (0, 0)


def test_the_reason_of_nsight_compute_is_passed_on(driver, program, capsys):
    (driver.folder / "page.csv").write_text("==ERROR== LaunchFailed\n")
    with pytest.raises(PortcastError, match="left no record: triad"):
        sweep()
    assert "LaunchFailed" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("said", "advice"),
    [
        ("ERR_NVGPUCTRPERM - The user does not have permission", "ask an administrator"),
        ("Profiling is not supported on device 0.", "For a Volta card"),
    ],
)
def test_a_refusal_of_nsight_compute_stops_the_sweep_and_says_what_to_do(driver, program, said, advice):
    (driver.folder / "page.csv").write_text(f"==PROF== Connected\n==ERROR== {said}\n")
    with pytest.raises(PortcastError, match=f"{said}\n.*{advice}"):
        sweep(generated_kernels=3)
    assert driver.locks() == (0, 0)
    with pytest.raises(InputError, match=advice):
        read_launches(driver.folder / "page.csv")


def killed_while_holding(driver, number):
    code = (
        "import time; from portcast.clocks.nvml import *\n"
        "with open_gpus() as gpus, gpus[0].holding() as hold: hold(ClockSetting(900, 4000)); time.sleep(60)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], stderr=subprocess.PIPE, preexec_fn=lambda: _default_action(number)
    ) as process:
        while driver.locks() != (900, 4000):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.01)
        process.send_signal(number)
        return process.stderr.read().decode()


def _default_action(number):
    if number != signal.SIGKILL:  # a test run in the background inherits an ignored SIGINT
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_restores_the_clocks(driver, number):
    assert f"stopped by {number.name}" in killed_while_holding(driver, number)
    assert driver.locks() == (0, 0)


def test_a_signal_during_the_restoring_does_not_cut_it_short(driver, monkeypatch):
    reset = pynvml.nvmlDeviceResetGpuLockedClocks

    def interrupted(handle):
        signal.raise_signal(signal.SIGTERM)
        reset(handle)

    monkeypatch.setattr(pynvml, "nvmlDeviceResetGpuLockedClocks", interrupted)
    with pytest.raises(PortcastError, match="SIGTERM"), open_gpus() as gpus, gpus[0].holding() as hold:
        hold(ClockSetting(900, 4000))
    assert driver.locks() == (0, 0)


def test_the_restore_command_mends_a_kill(driver, portcast):
    killed_while_holding(driver, signal.SIGKILL)
    assert driver.locks() == (900, 4000)
    assert portcast("clocks", "--restore").returncode == 0
    assert driver.locks() == (0, 0)


def test_restoring_without_permission_is_no_success(driver):
    driver.set(root=0, locked_core=900)
    with pytest.raises(PortcastError, match="needs root"), open_gpus() as gpus:
        choose_gpu(gpus, None).restore()


def test_the_command_reads_the_settings_and_names_slurm(driver, portcast):
    driver.set(root=0)
    done = portcast(
        "clocks", "--sweep", "--device", "fake", "--configfile", "/dev/stdin", input=json.dumps(SETTINGS)
    )
    assert done.returncode == 1
    assert "--gpu-freq" in done.stderr


def readings(joules):
    return [Reading(tick / 100, ClockSetting(1, 1), value) for tick, value in enumerate(joules)]


def test_power_is_taken_between_the_steps_of_the_counter():
    # 200 W, seen in steps of 0.1 s. The window's own ends would give 60 J in 0.38 s.
    assert mean_watts(readings([20.0 * (tick // 10) for tick in range(39)])) == pytest.approx(200)


@pytest.mark.parametrize("joules", [[None] * 50, [7.0] * 50, [7.0, 8.0, 8.0], [7.0, 8.0, 9.0, 0.0, 1.0]])
def test_a_missing_still_or_reset_counter_is_unavailable_and_not_zero(joules):
    assert mean_watts(readings(joules)) is None


def test_a_damaged_record_is_named(tmp_path):
    (tmp_path / "clocks").mkdir()
    record = {"format": 1, "kind": "clocks.sweep", "machine": "node7", "taken_at": "2026-01-01"}
    (tmp_path / "clocks/a.jsonl").write_text(json.dumps(record) + "\n")
    with pytest.raises(InputError, match=r"taken on node7 .* device: Field required"):
        stored_sweeps(tmp_path)
