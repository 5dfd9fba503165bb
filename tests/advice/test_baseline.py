"""The rival: all cores of the profiled machine, or a node."""

import pytest
import yaml

from portcast.advice.advisor import Advisor, Question
from portcast.advice.text import wording
from portcast.config import Config
from portcast.devices import load_devices
from portcast.errors import InputError
from portcast.paths import RESOURCES


@pytest.fixture
def against(tmp_path):
    def advise(profile, baseline, device="v100", **settings):
        return Advisor(Config(store=tmp_path, **settings), [device], baseline).advise([profile], Question())

    return advise


@pytest.fixture
def crunching(made):
    program = made(a=8_000_000)
    program.loop("parallel", 0.9999, 1_000_000, program.loop("serial", 0.9999, 100), "a", "a", flops=2000)
    return program.profile(cores=2, cpu_seconds=100, samples=400_000)


@pytest.mark.parametrize(("name", "cores"), [("epyc-9654", 192), ("Xeon-8480", 112), ("grace", 144)])
def test_the_recommendation_follows_the_baseline(crunching, against, name, cores):
    on_host, on_node = against(crunching, "host", "k40"), against(crunching, name, "k40")
    assert (on_host.baseline.name, on_host.recommendation) == ("host", "port")
    assert on_node.recommendation != "port"
    assert (on_node.baseline.name, on_node.baseline.cores) == (name.lower(), cores)
    sheet = load_devices([])[name.lower()].data_sheet
    assert 2e11 / sheet.fp64_flops_per_second < on_node.baseline.seconds < 100 / cores
    assert on_node.best.speedup_baseline == pytest.approx(on_host.best.speedup / on_node.baseline.speedup)
    assert on_node.best.speedup_all_cores == on_host.best.speedup_all_cores == on_host.best.speedup_baseline
    assert "extrapolated" in wording.baseline(on_node)


def test_a_nodes_time_does_not_depend_on_the_core_that_was_profiled(crunching, against):
    slow = against(crunching, "xeon-8480").baseline
    fast = against(crunching.model_copy(update={"cpu_seconds": 50}), "xeon-8480").baseline
    assert fast.seconds == pytest.approx(slow.seconds, rel=0.05)


def test_a_node_streams_no_faster_than_its_memory(made, against):
    program = made(a=8 * 10**10)
    program.loop("parallel", 1, 10**10, reads="a")
    fast_core = program.profile(cpu_seconds=1, samples=0)
    assert against(fast_core, "xeon-8480").baseline.high <= 614.4e9 / 8e10 * 1.01


def test_only_a_small_machine_has_a_typical_node_in_its_json(crunching, against):
    assert against(crunching, "host").typical_node.cores == 112
    assert against(crunching.model_copy(update={"cores": 16}), "host").typical_node is None


def test_the_users_own_node_is_a_baseline_and_no_target(crunching, against, tmp_path):
    node = yaml.safe_load((RESOURCES / "devices/grace.yaml").read_text())
    node["sheet"]["multiprocessors"] = 24
    (tmp_path / "devices").mkdir()
    (tmp_path / "devices/mine.yaml").write_text(yaml.safe_dump(node))
    settings = {"device_folders": [tmp_path / "devices"], "advice": {"baseline": "mine"}}
    slower = (
        against(crunching, None, **settings).baseline.seconds / against(crunching, "grace").baseline.seconds
    )
    assert slower == pytest.approx(144 / 24, rel=0.1)
    assert not {"mine", "grace"} & Advisor(Config(store=tmp_path, **settings)).devices.keys()


@pytest.mark.parametrize("name", ["h100", "openmp", "epyc", ""])
def test_a_baseline_must_be_a_node(crunching, against, name):
    with pytest.raises(InputError, match=r"must be a CPU node .*host, .*epyc-9654, .*xeon-8480"):
        against(crunching, name)


@pytest.mark.parametrize(
    ("wall", "cpu", "why"),
    [
        (55, 105, ""),
        (130, 250, "slower than one core"),
        (99, 100, "no more than one core"),
        (130, None, "slower"),
    ],
)
def test_a_bad_run_on_all_cores_is_unusable(crunching, against, wall, cpu, why):
    cost = {"native_seconds": 100, "all_cores_cpu_seconds": cpu} if cpu else {}
    advice = against(crunching.model_copy(update={"all_cores_seconds": wall, "cost": cost}), None)
    assert why in advice.all_cores.unusable
    assert advice.all_cores.basis == ("forecast" if why else "measured")
    assert advice.all_cores.speedup > 1.4
    assert ("unusable" in wording.baseline(advice)) == bool(why)


def test_the_h100_leads_unless_another_gpu_is_present(crunching, tmp_path, monkeypatch):
    def leader():
        return Advisor(Config(store=tmp_path)).advise([crunching], Question()).best_device

    tool = tmp_path / "nvidia-smi"
    monkeypatch.setenv("PATH", f"{tmp_path}:/usr/bin:/bin")
    tool.write_text("#!/bin/sh\nexit 9\n")
    tool.chmod(0o755)
    assert leader() == "h100"
    tool.write_text("#!/bin/sh\necho 'GPU 0: NVIDIA L40S (UUID: GPU-1)'\n")
    assert leader() == "l40s"
