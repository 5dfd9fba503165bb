import json

import numpy as np
import pandas as pd
import pytest
import yaml

from portcast.config import load_config
from portcast.errors import InputError
from portcast.forecast import read_calibration, shipped_calibration
from portcast.stats.validation import PREDICTION_COLUMNS
from portcast.studies.common.work import timed_work
from portcast.studies.speedup.checks import check_devices
from portcast.suite.catalogue import load_benchmarks

BENCHMARKS = ["dot", "matvec_sum", "quadratic_roots"]
TARGETS = [f"results/sections/speedup_{name}.json" for name in ("suite", "errors")]


def invented_records():
    """Made-up times of a card that has no calibration. They never leave a temporary folder."""
    revisions = {name: benchmark.revision for name, benchmark in load_benchmarks().items()}
    for name in [*BENCHMARKS, "generated_0_000"]:
        result = {"backend": "cuda", "size": 1024, "gpu": "A100", "check": {"values": 1}, "noise": 0}
        yield {
            "format": 1,
            "kind": "suite.timing",
            "taken_at": "2026-01-01T00:00:00Z",
            "machine": "imagined",
            "device": "a100",
            "found": "A100",
            "cpu": "imagined",
            "processors": 1,
            "benchmark": name,
            "revision": revisions.get(name, 1),
            "size": 1024,
            "result": result | {"samples_seconds": [5e-5]},
        }


@pytest.fixture(scope="module")
def offline(tmp_path_factory, snakemake):
    """The results of a run with no published data."""
    folder = tmp_path_factory.mktemp("offline")
    measure = {"benchmarks": BENCHMARKS, "seconds_per_case": 0.005, "counters": []}
    measure |= {"busy_limit": 1, "noise_limit": 1}  # tests share their processors
    (folder / "mine.yaml").write_text(yaml.safe_dump({"measure": measure, "speedup": {"trees": 3}}))
    (folder / "measurements/suite").mkdir(parents=True)
    lines = [json.dumps(record) + "\n" for record in invented_records()]
    (folder / "measurements/suite/invented.jsonl").write_text("".join(lines))
    run = snakemake(folder, *TARGETS, "--configfile", folder / "mine.yaml")
    logs = "".join(log.read_text() for log in folder.glob("results/logs/**/*.log"))
    assert run.returncode == 0, run.stderr + logs
    return folder / "results"


@pytest.mark.slow
def test_every_device_in_the_store_is_cross_validated(offline):
    predictions = pd.read_csv(offline / "predictions/speedup.csv")
    assert list(predictions.columns) == PREDICTION_COLUMNS
    ours = predictions[predictions.model == "portcast"]
    programs = ours.groupby("device").program.agg(set)
    assert set(programs.index) == {"a100", "h100", "openmp@h100-host", *programs.filter(like="openmp@").index}
    assert programs.tolist() == [set(BENCHMARKS)] * 4
    assert set(ours.dataset) == {"suite"}
    assert ((ours.low < ours.predicted) & (ours.predicted < ours.high)).all()
    left_out = json.loads((offline / "sections/speedup_errors.json").read_text())["left_out"]
    assert any("rajaperf-v100" in line and "PORTCAST_DATA_MIRROR" in line for line in left_out)


@pytest.mark.slow
def test_each_recorded_host_is_forecast_as_a_node_from_each(offline):
    table = pd.read_csv(offline / "tables/speedup_nodes.csv").set_index(["node", "profiled on"])
    assert len(table) == 4
    recorded = table.loc["openmp@h100-host", "openmp@h100-host"]
    assert recorded.cores == 16
    assert 1 < recorded["error factor"] < 2 < recorded["perfect scaling"]


@pytest.mark.slow
def test_the_shipped_fits_stand_and_the_stores_device_joins_them(offline):
    fitted = read_calibration(offline / "calibration/speedup.json")
    devices = fitted.kinds["gpu"].devices
    assert devices.pop("a100").fitted_on == sorted([*BENCHMARKS, "generated_0_000"])
    assert fitted.kinds["gpu"] == shipped_calibration().kinds["gpu"]
    forecasts = pd.read_csv(offline / "tables/speedup_forecasts.csv")
    assert len(forecasts) == 6
    assert (forecasts.speedup > 0).all()
    assert set(zip(forecasts.basis, forecasts["in-sample"], strict=True)) == {("calibrated", "yes")}


@pytest.mark.slow
def test_features_at_a_published_size_are_those_of_the_algorithm(offline):
    benchmarks, n = load_benchmarks(), 2897
    (work,) = timed_work(benchmarks["matvec_sum"], [n], offline / "profiles")
    (kernel,) = work.kernels
    assert (kernel.launches, kernel.threads, kernel.trips) == pytest.approx((1, n, n))
    assert (kernel.flops, kernel.bytes_in) == pytest.approx((4 * n * n + 3 * n, 16 * n * n + 8 * n), rel=1e-3)
    assert work.totals()["uncoalesced"] == pytest.approx(2 * n * n)
    (roots,) = timed_work(benchmarks["quadratic_roots"], [1 << 23], offline / "profiles")[0].kernels
    assert roots.divergence == pytest.approx(0.5, abs=0.03)
    assert 0.2 < roots.masked < 1


@pytest.mark.slow
def test_extrapolation_is_within_five_percent_of_a_direct_profile(offline):
    table = pd.read_csv(offline / "tables/speedup_extrapolation.csv").set_index("benchmark")
    assert np.round(table["checked size"] / table["largest profiled size"], 1).tolist() == [8, 2.8, 8]
    assert table.regular.tolist() == ["yes", "yes", "no"]
    assert (table["worst %"] < 5).all()


def test_a_device_that_cannot_be_forecast_is_refused_with_the_allowed_ones(tmp_path):
    check_devices(load_config({"store": tmp_path, "speedup": {"devices": ["A100"]}}))
    with pytest.raises(InputError, match=r"speedup\.devices: 'openmp'.*allowed: a100"):
        check_devices(load_config({"store": tmp_path, "speedup": {"devices": ["openmp"]}}))
