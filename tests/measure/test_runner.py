"""The kit, run as a user runs it."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from portcast.advice.transfers.link import read_hardware
from portcast.paths import BUNDLE
from portcast.store.suite_records import read_suite

H100 = "NVIDIA H100 80GB HBM3"


def where(records):
    return sorted({(record["benchmark"], record["device"]) for record in records})


def test_kit_times_the_host_too_and_checks_every_parallel_result(recorded):
    records = recorded.timed()
    assert where(records) == [
        (benchmark, device)
        for benchmark in ("generated_0_000", "triad")
        for device in ("openmp", "serial", "workstation")
    ]
    assert all(record["result"]["check"]["values"] for record in records if record["device"] != "serial")
    assert all(len(record["result"]["samples_seconds"]) >= 5 for record in records)
    assert not list(recorded.kit.rglob("*.py"))


@pytest.mark.slow
def test_bad_benchmarks_are_named_with_their_logs_and_the_run_goes_on(site):
    site.benchmark("a_broken", "no such code")
    site.benchmark("a_crash", "abort();")
    site.benchmark("a_hang", "while (runtime(1) > 0) {}")
    site.benchmark("a_wrong", "scale += 1;")
    site.benchmark("good")
    site.configure(timeout_seconds=2)
    site.unpack_kit("openmp")
    run = site.run_kit()
    assert run.returncode == 1
    assert where(site.timed()) == [("good", "openmp"), ("good", "serial")]
    for name, fault, logged in [
        ("a_broken", "failed to build", "error"),
        ("a_crash", r"crashed \(SIGABRT\)", "crashed"),
        ("a_hang", "hung: it was stopped after 2 s", "hung"),
        ("a_wrong", "failed with status 1", "serial"),
    ]:
        log = re.search(rf"{name} \(size 1000, on openmp\) {fault}.* See (.*)", run.stderr)[1]
        assert logged in (site.kit / log).read_text()


@pytest.mark.slow
def test_a_run_resumes_after_a_cut_and_retakes_only_what_changed(site):
    site.benchmark("one")
    site.benchmark("two")
    site.unpack_kit("openmp")
    machine = {"PORTCAST_MACHINE": 'it\'s "mine" \\ $(touch ran)'}
    site.run_kit(**machine)
    whole = site.out.read_bytes()
    assert site.timed()[0]["machine"] == machine["PORTCAST_MACHINE"]

    assert "0 new timings" in site.run_kit(**machine).stdout
    assert site.out.read_bytes() == whole

    site.out.write_bytes(whole[:-9])
    assert "1 new timings" in site.run_kit(**machine).stdout
    assert len(site.timed()) == 4

    site.benchmark("two", "// refactored")
    site.unpack_kit("openmp")
    site.run_kit(**machine)
    assert where(site.timed()[4:]) == [("two", "openmp"), ("two", "serial")]
    assert not list(site.folder.rglob("ran"))


@pytest.mark.slow
def test_the_budget_stops_a_run_without_blaming_a_benchmark(site):
    site.benchmark("endless", "while (runtime(1) > 0) {}")
    site.unpack_kit("openmp", "--budget-seconds", "2")
    run = site.run_kit()
    assert (run.returncode, site.timed()) == (0, [])
    assert "budget ran out with 2 timings left" in run.stdout


def test_another_file_is_never_appended_to(site):
    site.benchmark("one")
    site.unpack_kit("serial")
    site.out.write_text("my notes\n")
    assert site.run_kit().returncode == 2
    assert site.out.read_text() == "my notes\n"


@pytest.mark.parametrize(
    ("device", "listed", "cuda_sees", "release", "reason"),
    [
        ("h100", "NVIDIA H100 PCIe", H100, "12.4", "this machine has NVIDIA H100 PCIe"),
        ("h100", H100, f"{H100} MIG 1g.10gb", "12.4", "MIG 1g.10gb, which is another device"),
        ("h100", H100, H100, "11.7", "needs CUDA 11.8 or newer"),
        ("v100", "Tesla V100-SXM2-16GB", "Tesla V100-SXM2-16GB", "13.0", "needs CUDA 12 or older"),
    ],
)
def test_nothing_is_filed_under_a_device_that_was_not_found(site, device, listed, cuda_sees, release, reason):
    site.benchmark("one")
    site.gpu_tools([listed], cuda_sees, release)
    site.unpack_kit(device)
    run = site.run_kit()
    assert (run.returncode, site.timed()) == (1, [])
    assert reason in run.stderr


@pytest.mark.slow
def test_the_right_card_is_picked_unless_a_scheduler_picked_one(site):
    site.benchmark("one")
    site.gpu_tools(["NVIDIA T400", H100], H100)
    site.unpack_kit("h100")
    assert site.run_kit().returncode == 0
    assert (site.folder / "visible").read_text() == "GPU-1\n"
    site.out.unlink()
    site.run_kit(CUDA_VISIBLE_DEVICES="5")
    assert (site.folder / "visible").read_text() == "5\n"


@pytest.mark.slow
def test_a_gpu_without_a_file_is_described_from_its_probe_and_reaches_the_tables(site):
    site.benchmark("one")
    site.gpu_tools(["NVIDIA Imagined 9"], "NVIDIA Imagined 9")
    site.unpack_kit("gpu")
    assert site.run_kit().returncode == 0
    assert "imagined-9: 1" in site.portcast("import", site.out).stdout

    sheet = read_suite(site.store).devices["imagined-9"].sheet
    assert (sheet.fp32_flops_per_second, sheet.fp64_flops_per_second) == (5.12e12, 8e10)
    assert sheet.memory_bytes_per_second == 320e9
    row = site.timings().set_index("device").loc["imagined-9"]
    assert (row["seconds"], row["end_to_end_seconds"]) == (2e-6, 5e-6)

    given = {"quick": False, "store": "measurements", "missing": [], "device_folders": [], **site.measure}
    subprocess.run(
        [sys.executable, BUNDLE / "scripts/report.py", json.dumps(given)], cwd=site.folder, check=True
    )
    # Only a benchmark of the user's own was timed, and the provenance lists the device that timed it.
    assert "imagined-9" in (site.folder / "results/report.html").read_text()

    settings = json.dumps({"measure": site.measure})
    run = subprocess.run(
        [sys.executable, BUNDLE / "scripts/measured.py", settings], cwd=site.folder, capture_output=True
    )
    assert run.returncode == 0, run.stderr
    probes = (site.folder / "results/tables/measured_gpus.csv").read_text()
    assert "memory bandwidth (GB/s),300,320" in probes
    assert "pinned copy to device (GB/s),19.996,31.5" in probes


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
def test_nvcc_builds_from_the_kit_and_a_listed_gpu_that_cuda_cannot_use_is_refused(site):
    site.benchmark("one")
    site.tool("nvidia-smi", f"echo '{H100}'")
    site.unpack_kit("h100")
    run = site.run_kit(CUDA_VISIBLE_DEVICES="")
    if "needs CUDA" in run.stderr:
        pytest.skip(run.stderr)
    assert (run.returncode, site.timed()) == (1, [])
    assert "its probe failed with status 1" in run.stderr

    make = ["make", "-C", site.kit, "BACKEND=cuda", "COMPILE=nvcc -arch=sm_90", "COMPILE_SERIAL=g++"]
    make += ["BUILD=build", "SERIAL_BUILD=build", "LIMIT_SECONDS=600", "build/one.0.program"]
    assert subprocess.run(make, capture_output=True).returncode == 0


def test_counters_are_per_repetition_and_unsupported_ones_are_missing(site):
    site.benchmark("one")
    site.configure(counters=["instructions", "cycles", "no-such-event"])
    site.tool(
        "perf",
        """case $4 in *no-such*) exit 129 ;; cycles) exec echo '<not supported>,,cycles,0,100.00,,' ;; esac
        [ "$5" = -o ] || exec echo 1,,$4
        [ "$LC_ALL" = C ] && echo "$((5000 + 7 * ${arguments##* })),,$4,9,100.00,," > "$6" """,
    )
    site.unpack_kit("serial")
    site.run_kit()
    site.portcast("import", site.out)
    timings = site.timings()
    assert timings.filter(like="perf:").to_dict("list") == {"perf:instructions": [7.0]}


@pytest.mark.slow
def test_real_perf_output_is_kept_and_read(site):
    if not shutil.which("perf") or subprocess.run(["perf", "stat", "true"], capture_output=True).returncode:
        pytest.skip("perf is not installed, or may not count here")
    site.benchmark("one")
    site.configure(counters=["task-clock"])
    site.unpack_kit("serial")
    site.run_kit()
    assert "added 1 timings" in site.portcast("import", site.out).stdout
    assert site.timings().filter(like="perf:task-clock").size == 1
    assert json.dumps(site.timed()[0]["perf"]).count("task-clock") == 2


@pytest.mark.parametrize(("device", "reason"), [("paper", "forecast only"), ("h1000", "known: a100, ")])
def test_no_kit_is_made_for_what_cannot_be_measured(site, device, reason):
    site.forecast_only_device("paper")
    run = site.portcast("kit", "--device", device)
    assert run.returncode == 2
    assert reason in run.stderr
    assert not (site.folder / "kit.tar.gz").exists()


@pytest.mark.slow
def test_the_libraries_timings_reach_the_advice(site):
    site.benchmark("one")
    site.gpu_tools([H100], H100)
    line = '{"format":1,"routine":"daxpy","sizes":{"n":%d},"options":{},"batch":1,"samples_seconds":[2e-6]}'
    site.tool("routines", f"echo '{line % 10}'; echo '{line % 20}'; exit 1")
    site.unpack_kit("h100")
    run = site.run_kit()
    assert run.returncode == 0 and "the libraries of h100 were not all timed" in run.stderr
    site.portcast("import", site.out)
    _, probes = read_hardware(site.store, ())
    assert [one.sizes for one in probes.routines["h100"]] == [{"n": 10}, {"n": 20}]
