"""The kit on AMD's GPUs, and with the makers' real compilers."""

import json
import re
import shutil

import pytest

from portcast.devices.presence import gpus_here
from portcast.store.suite_records import read_suite

MI250X = "AMD Instinct MI250X"
NODE = [("CPU", "AMD EPYC 7A53 64-Core Processor"), ("GPU", "AMD Instinct MI210"), ("GPU", MI250X)]


def test_an_amd_gpu_is_found_built_for_timed_and_imported(site):
    site.benchmark("one")
    site.amd_tools(NODE, MI250X)
    site.unpack_kit("mi250x")
    run = site.run_kit()
    assert run.returncode == 0, run.stderr
    assert (site.folder / "visible").read_text() == "1\n"
    assert "-DBENCH_HIP -x hip -std=c++17 -DBENCH_WARP_WIDTH=64" in (site.folder / "compiled").read_text()
    assert {record["compiler"] for record in site.timed() if record["device"] == "mi250x"} == {"hipcc 6.2"}
    assert "mi250x: 1" in site.portcast("import", site.out).stdout
    assert MI250X in [record.probe.gpu for record in read_suite(site.store).probes]

    site.out.unlink()
    site.run_kit(GPU_DEVICE_ORDINAL="3")
    assert (site.folder / "visible").read_text() == "\n"


def test_an_mi250_does_not_pass_for_an_mi250x_by_their_shared_name(site):
    site.benchmark("one")
    site.amd_tools([("GPU", f"{MI250X}/MI250")], f"{MI250X}/MI250", multiprocessors=104)
    site.unpack_kit("mi250x")
    run = site.run_kit()
    assert (run.returncode, site.timed()) == (1, [])
    assert "104 multiprocessors, not 110" in run.stderr


def test_a_processor_with_the_name_of_a_gpu_is_not_one(site):
    site.amd_tools([("CPU", "AMD Instinct MI300A Accelerator"), ("GPU", MI250X)], MI250X)
    devices = json.loads(site.portcast("devices", "--json").stdout)["devices"]
    assert (devices["mi300a"]["present"], devices["mi250x"]["measurable"]) == (False, True)


def test_both_makers_gpus_are_listed_for_the_workflow(site, monkeypatch):
    site.amd_tools(NODE, MI250X)
    site.gpu_tools(["NVIDIA A30", "MIG 1g.6gb", "MIG 2g.12gb", "NVIDIA L4"], "")
    monkeypatch.setenv("PATH", site.environment["PATH"])
    assert gpus_here() == [
        "AMD Instinct MI210",
        MI250X,
        "NVIDIA A30 MIG 1g.6gb",
        "NVIDIA A30 MIG 2g.12gb",
        "NVIDIA L4",
    ]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("hipcc"), reason="hipcc is not installed")
def test_a_kit_for_the_mi250x_builds_with_the_real_hipcc(site):
    site.configure(benchmarks=["dot"])
    site.unpack_kit("mi250x")
    run = site.build_kit()
    assert run.returncode == 0, run.stderr
    (program,) = site.kit.glob("build/mi250x-*/dot.*.program")
    assert b"amdgcn-amd-amdhsa--gfx90a" in program.read_bytes()


def test_a_compiler_that_does_not_know_the_gpu_is_named_before_any_build(site):
    site.benchmark("one")
    site.amd_tools([("GPU", "AMD Instinct MI300X")], "AMD Instinct MI300X")
    refusal = "clang: error: invalid target ID gfx942"
    site.tool("hipcc", f"[ $1 != --version ] || exec echo 'HIP version: 5.2.21153-0'; echo {refusal}; exit 1")
    site.unpack_kit("mi300x")
    run = site.run_kit()
    assert run.returncode == 1
    assert "hipcc 5.2 cannot build with" in run.stderr and refusal in run.stderr
    assert not list(site.kit.glob("build/mi300x*"))


@pytest.fixture
def too_new_gcc(site):
    """The real nvcc, and first on PATH a GCC that says it is version 99."""
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not installed")
    for name in ("gcc", "g++"):
        site.tool(name, f'exec {shutil.which(name)} -U__GNUC__ -D__GNUC__=99 "$@"')
    site.tool("nvidia-smi", "echo 'GPU 0: NVIDIA H100 80GB HBM3 (UUID: GPU-0)'")


@pytest.mark.slow
def test_nvcc_is_given_a_host_compiler_that_it_accepts(site, too_new_gcc):
    site.benchmark("one")
    site.unpack_kit("h100")
    run = site.run_kit(CUDA_VISIBLE_DEVICES="")
    assert "its probe failed with status 1" in run.stderr  # it was built, and found no GPU
    assert list(site.kit.glob("build/h100-*/probe"))


@pytest.mark.slow
def test_without_such_a_compiler_the_one_that_is_needed_is_named(site, too_new_gcc):
    # Whichever host compiler is asked for, nvcc gets the one that is too new.
    site.tool("nvcc", f'exec {shutil.which("nvcc")} "$@" -ccbin {site.folder}/bin/g++')
    h100 = json.loads(site.portcast("devices", "--json").stdout)["devices"]["h100"]
    assert (h100["present"], h100["measurable"]) == (True, False)
    assert re.search(r"nvcc [\d.]+ needs GCC (\d+) or older, .* Install g\+\+-\1", h100["why"])
