import json

import pytest

from portcast.clocks.advice import advise
from portcast.clocks.calibration import SHIPPED, read_calibration
from portcast.clocks.counters import COLLECT
from portcast.clocks.nvml import ClockSetting
from portcast.clocks.settings import commands
from portcast.clocks.text import advice_text
from portcast.devices import load_devices
from portcast.errors import InputError

DEVICES = load_devices()
COPY, COMPUTE = ("copy", 1000, 90, 10), ("compute", 3000, 2, 85)


def advice_on(path, device="v100", limit=None):
    return advise(path, DEVICES[device], read_calibration(), limit)


def at(work, core_mhz):
    return next(each for each in work.settings if each.core_mhz == core_mhz)


def test_a_copy_tolerates_a_lower_core_clock_and_arithmetic_does_not(details_page, saved):
    advice = advice_on(saved(details_page(COPY, COMPUTE)), limit=5)
    compute, copy = advice.kernels
    assert at(compute, 945).slowdown_percent == pytest.approx(100 * (1380 / 945 - 1), abs=3)
    assert compute.recommended.core_mhz == 1380
    assert copy.recommended.core_mhz <= 1087
    assert copy.recommended.slowdown_percent <= 5
    assert copy.recommended.energy_saving_percent > 10
    assert advice.run.recommended.slowdown_percent <= 5


def test_the_run_is_the_sum_of_its_launches(details_page, saved):
    advice = advice_on(saved(details_page(COPY, COMPUTE, COPY, ("copy", 500, 30, 30))))
    assert [kernel.launches for kernel in advice.kernels] == [1, 3]
    assert at(advice.run, 1380).seconds == pytest.approx(5.5e-3)
    slow = at(advice.run, 802)
    assert slow.joules == pytest.approx(sum(at(kernel, 802).joules for kernel in advice.kernels))
    assert slow.low < slow.seconds < slow.high
    assert advice.run.recommended.joules == min(each.joules for each in advice.run.settings)


def test_a_profile_at_another_clock_gives_the_same_forecast(details_page, saved):
    slower = details_page(("compute", 3000 * 1380 / 1000, 1.5, 85), core_ghz="1.00")
    assert at(advice_on(saved(slower)).run, 1380).seconds == pytest.approx(3e-3, rel=0.02)


@pytest.mark.parametrize(
    ("device", "bases"),
    [
        ("v100", ("measured", "measured")),
        ("gtx980", ("measured", "measured")),
        ("titanx", ("measured", "extrapolated")),
        ("h100", ("extrapolated", "extrapolated")),
    ],
)
def test_advice_says_what_it_rests_on(details_page, saved, device, bases):
    advice = advice_on(saved(details_page(COPY)), device)
    assert (advice.basis, advice.energy_basis) == bases
    assert any("compute capability '7.0'" in each for each in advice.warnings) == (device != "v100")
    assert any("are rough" in each for each in advice.warnings) == (bases[1] == "extrapolated")
    assert "unvalidated" in advice_text(advice)


@pytest.mark.parametrize(
    ("device", "several", "options"),
    [
        ("p100", False, ["--applications-clocks=700,1000"]),
        ("v100", False, ["--lock-gpu-clocks=1000,1000"]),
        ("l40s", True, ["--lock-gpu-clocks=1000,1000", "--lock-memory-clocks=700,700"]),
    ],
)
def test_the_command_suits_the_generation(device, several, options):
    found = commands(DEVICES[device], ClockSetting(1000, 700), several)
    assert [word for word in found["command"].split() if word.startswith("--")] == options
    assert found["slurm"] == "--gpu-freq=1000,memory=700"


def test_hopper_gets_advice_on_its_core_clock_only(details_page, saved):
    h100 = DEVICES["h100"]
    listed = h100.model_copy(update={"clocks": h100.clocks.model_copy(update={"memory_mhz": [1593, 2619]})})
    advice = advise(saved(details_page(COMPUTE)), listed, read_calibration(), None)
    assert {each.memory_mhz for each in advice.run.settings} == {2619}
    best = advice.run.recommended
    assert "memory" not in best.command + best.undo + best.slurm


def test_a_launch_with_absent_metrics_is_skipped_with_a_warning(details_page, saved):
    page = details_page(COPY, ("odd", 1000, 55, 66), COMPUTE).replace("55.00", "n/a").replace("66.00", "nan")
    advice = advice_on(saved(page))
    assert [kernel.name for kernel in advice.kernels] == ["compute", "copy"]
    assert advice.warnings[0].endswith(
        "launch 1 (odd). The advice leaves out 1 of 3 launches, at least 20% of the time."
    )


@pytest.mark.parametrize("name", [name for name, device in DEVICES.items() if device.clocks])
def test_every_card_with_clocks_gets_advice(details_page, saved, name):
    clocks = DEVICES[name].clocks
    page = details_page(COPY, core_ghz=clocks.base_core_mhz / 1000, memory_mhz=clocks.base_memory_mhz)
    assert advice_on(saved(page), name, limit=0).run.recommended.slowdown_percent <= 0


def test_an_amd_gpu_is_refused(details_page, saved):
    with pytest.raises(InputError, match="mi250x is not an NVIDIA GPU"):
        advice_on(saved(details_page(COPY)), "mi250x")


def test_a_kernel_name_cannot_steer_the_terminal(details_page, saved):
    assert "a?[2Jb" in advice_text(advice_on(saved(details_page(("a\x1b[2Jb", 100, 50, 50)))))


def test_clocks_come_from_the_driver_and_nothing_is_changed(driver, details_page, saved):
    path = saved(details_page(COPY, core_ghz="1.50", memory_mhz="5,000.00"))
    advice = advise(path, load_devices([driver.folder / "devices"])["fake"], read_calibration(), None)
    settings = {(each.core_mhz, each.memory_mhz) for each in advice.run.settings}
    assert settings == {(core, memory) for core in (900, 1200, 1500) for memory in (4000, 5000)}
    assert advice.run.recommended.memory_mhz == 5000
    assert driver.state()["changes"] == 0
    with pytest.raises(InputError, match="clocks of k40 are unknown"):
        advice_on(path, "k40")


def test_the_command_prints_json_alone(portcast, details_page, saved):
    done = portcast("clocks", saved(details_page(COPY)), "--device", "V100", "--max-slowdown", "0%", "--json")
    assert json.loads(done.stdout)["run"]["recommended"]["slowdown_percent"] <= 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give one of FILE"),
        (["x.csv", "--sweep", "--device", "v100"], "give one of FILE"),
        (["x.csv"], "--device"),
        (["x.csv", "--device", "v100", "--max-slowdown", "nan"], "a percentage of zero or more"),
    ],
)
def test_bad_usage_exits_with_2(portcast, arguments, message):
    done = portcast("clocks", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_real_files_give_advice_or_the_command_that_collects_what_they_lack(samples):
    assert advice_on(samples / "ncu/v100_picongpu.csv").run.launches == 7
    for name, metric in [("cc75_windows", "gpu__time_duration"), ("b200_flashinfer", "gpu__dram_throughput")]:
        with pytest.raises(InputError, match=f"lacks .*{metric}") as refusal:
            advice_on(samples / f"ncu/{name}.csv")
        assert COLLECT in str(refusal.value)


def test_the_metrics_of_that_command_are_enough(saved):
    metrics = COLLECT.split("--metrics ")[1].split()[0]
    path = saved(
        f"ID,Kernel Name,{metrics}\n,,ns,hz,hz,%,%,%\n0,k,50000,1380000000,877000000,50.0,40.0,30.0\n"
    )
    assert at(advice_on(path, "gtx980").run, 700).seconds > 50e-6


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "format 2, newer"),
        ('"sharpness"', '"other"', "not those of this release"),
    ],
)
def test_a_calibration_of_another_release_is_refused(saved, old, new, message):
    with pytest.raises(InputError, match=message):
        read_calibration(saved(SHIPPED.read_text().replace(old, new)))
