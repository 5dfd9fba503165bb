import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from portcast.config import load_config
from portcast.devices import find_device, load_devices
from portcast.devices.driver import _ATTRIBUTES, GpuReport, _fp32_lanes, describe_gpu
from portcast.errors import InputError
from portcast.measure.plan import at_least, benchmarks_to_time, chosen_benchmarks, plan_cases
from portcast.paths import RESOURCES

DEVICES = load_devices()
V100 = (RESOURCES / "devices/v100.yaml").read_text()

# The figures of an RTX 4090, under a name that no file has, by the numbers of cuda.h's attributes.
DRIVER = """
#include <string.h>
int cuInit(unsigned flags) { return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGet(int *device, int index) { *device = index; return 0; }
int cuDeviceGetName(char *name, int most, int device) { strcpy(name, "NVIDIA GeForce RTX 4099"); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { *bytes = 24ul << 30; return 0; }
int cuDeviceGetAttribute(int *value, int which, int device) {
    static int values[99] = {[10] = 32, [13] = 2520000, [16] = 128, [36] = 10501000, [37] = 384,
                             [38] = 72 << 20, [39] = 1536, [75] = 8, [76] = 9, [87] = 64};
    *value = values[which];
    return 0;
}
"""


@pytest.mark.parametrize("name", [name for name, device in DEVICES.items() if device.sheet])
def test_each_sheet_has_sources_and_agrees_with_itself(name):
    device = DEVICES[name]
    sheet = device.sheet
    assert device.sources
    lanes = sheet.fp32_flops_per_second / (2 * sheet.multiprocessors * sheet.clock_hertz)
    arch = device.build and re.search(r"sm_(\d+)(\d)", device.build.flags)
    others = {"knc": 16, "knl": 32, "mi250x": 64, "mi300a": 128, "mi300x": 128}
    others |= {"epyc-9654": 16, "xeon-8480": 32, "grace": 16, "knl-7210": 32, "mi250": 64}
    others |= {"emag": 2, "epyc-7713": 16, "epyc-naples": 8, "power9": 8, "thunderx2": 8, "xeon-8176": 32}
    expected = _fp32_lanes(int(arch[1]), int(arch[2])) if arch else others[name]
    assert lanes == pytest.approx(expected, rel=0.01)
    assert not arch or device.build.cuda_versions


@pytest.mark.parametrize(
    ("gpu", "names"),
    [
        ("Tesla V100-SXM2-32GB", ["v100"]),
        ("NVIDIA A100-SXM4-80GB", ["a100"]),
        ("NVIDIA H200", ["h200"]),
        ("NVIDIA A100-SXM4-40GB", ["a100-40gb"]),
        ("NVIDIA A100-PCIE-40GB", ["a100-40gb"]),
        ("NVIDIA A100-SXM4-40GB MIG 1g.5gb", []),
        ("NVIDIA GH200 480GB", ["gh200"]),
        ("NVIDIA GH200 120GB", ["gh200"]),
        ("NVIDIA GH200 144G HBM3e", []),
        ("NVIDIA B200", ["b200"]),
        ("NVIDIA GB200", []),
        ("NVIDIA H100 PCIe", ["h100-pcie"]),
        ("NVIDIA GeForce RTX 4090", ["rtx-4090"]),
        ("NVIDIA GeForce RTX 4090 D", []),
        ("NVIDIA GeForce RTX 5090", ["rtx-5090"]),
        ("NVIDIA GeForce RTX 5090 Laptop GPU", []),
        ("AMD Instinct MI250X", ["mi250x"]),
        ("AMD Instinct MI250X/MI250", ["mi250", "mi250x"]),  # their multiprocessors tell them apart
        ("AMD Instinct MI250", ["mi250"]),
        ("AMD Instinct MI210", []),
        ("AMD Instinct MI300X", ["mi300x"]),
        ("AMD Instinct MI300A", ["mi300a"]),
        ("NVIDIA H100 NVL", []),
        ("NVIDIA L40", []),
    ],
)
def test_a_model_with_other_figures_does_not_pass_for_a_shipped_one(gpu, names):
    assert [name for name, device in DEVICES.items() if device.detect and device.detect.matches(gpu)] == names


def test_users_files_are_added_and_replace_shipped_ones(tmp_path):
    (tmp_path / "Mine.YML").write_bytes(b"\xef\xbb\xbf" + V100.replace("\n", "\r\n").encode())
    (tmp_path / "v100.yaml").write_text(V100.replace("900.0e+9", "1e12"))
    devices = load_devices([tmp_path])
    assert find_device(" MINE", devices).sheet == DEVICES["v100"].sheet
    assert devices["v100"].sheet.memory_bytes_per_second == 1e12


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format: 1", "format: 2", "format 2, newer"),
        ("warp_width", "warp_size", "unknown key 'warp_size' .allowed: .*warp_width"),
        ("900.0e+9", "900 GB/s", "sheet.memory_bytes_per_second"),
        ("^Tesla", r"\d", r"\[0-9\] is a digit"),
        ("^Tesla", "(", "not a regular expression"),
        ("backend: cuda", "backend: hip", "cuda_versions does not go with"),
        ("kind: gpu", "kind: [", "not valid YAML"),
        ("kind: gpu", "kind: gpu\nname: other", "named after its file"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(tmp_path, old, new, message):
    (tmp_path / "mine.yaml").write_text(V100.replace(old, new))
    with pytest.raises(InputError, match=f"mine.yaml.*{message}"):
        load_devices([tmp_path])


def test_devices_tells_what_is_here_and_describes_a_gpu_from_its_driver(site, recorded):
    library = ["gcc", "-shared", "-fPIC", "-x", "c", "-", "-o", site.folder / "libcuda.so.1"]
    subprocess.run(library, input=DRIVER, text=True, check=True)
    site.environment["LD_LIBRARY_PATH"] = str(site.folder)
    site.gpu_tools(["NVIDIA GeForce RTX 4099", "Tesla V100-SXM2-16GB"], "", release="13.0")
    site.forecast_only_device("paper")
    site.portcast("import", recorded.out)

    devices = json.loads(site.portcast("devices", "--json").stdout)["devices"]
    states = {name: (device["present"], device["measurable"]) for name, device in devices.items()}
    assert [states[name] for name in ("rtx-4099", "v100", "h100")] == [
        (True, True),
        (True, False),
        (False, False),
    ]
    assert "needs CUDA 12 or older" in devices["v100"]["why"]
    assert devices["workstation"]["measurements"] == 4
    assert not devices["workstation"]["present"]
    sheet = devices["rtx-4099"]["sheet"]
    assert sheet["fp32_flops_per_second"] == pytest.approx(82.6e12, rel=1e-3)
    assert sheet["memory_bytes_per_second"] == pytest.approx(1008e9, rel=1e-3)
    assert re.search(r"paper +no +forecast only +0 +\w", site.portcast("devices").stdout)


@pytest.mark.slow
def test_a_mig_slice_is_here_and_measured_and_its_whole_gpu_is_not(site):
    whole = "NVIDIA H100 80GB HBM3"
    library = ["gcc", "-shared", "-fPIC", "-x", "c", "-", "-o", site.folder / "libcuda.so.1"]
    source = DRIVER.replace("NVIDIA GeForce RTX 4099", f"{whole} MIG 1g.10gb")
    subprocess.run(library, input=source, text=True, check=True)
    site.environment["LD_LIBRARY_PATH"] = str(site.folder)
    site.gpu_tools([whole, "MIG 1g.10gb"], f"{whole} MIG 1g.10gb")
    site.benchmark("one")

    devices = json.loads(site.portcast("devices", "--json").stdout)["devices"]
    assert (devices["h100"]["present"], devices["h100-80gb-hbm3-mig-1g-10gb"]["measurable"]) == (False, True)

    (site.folder / "round").write_text("first")
    settings = json.dumps({"device_folders": ["devices"], "measure": site.measure})
    job = [sys.executable, "-m", "portcast.measure", "time", "auto", settings, "round"]
    run = subprocess.run(job, cwd=site.folder, env=site.environment, capture_output=True, text=True)
    assert "one, size 1000, on h100-80gb-hbm3-mig-1g-10gb" in run.stdout, run.stderr
    assert (site.folder / "visible").read_text() == "MIG-1\n"


@pytest.mark.parametrize(
    ("gpu", "link"), [("NVIDIA GH200 144G HBM3e", 450e9), ("NVIDIA GB200", 450e9), ("NVIDIA H200 NVL", 63e9)]
)
def test_a_gpu_on_a_grace_processor_gets_its_own_link(gpu, link):
    figures = dict.fromkeys(GpuReport.model_fields, 1) | {"integrated": False, "compute_capability": "9.0"}
    device = describe_gpu(GpuReport.model_validate(figures | {"gpu": gpu}), DEVICES)
    assert device.sheet.host_link_bytes_per_second == link


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
def test_the_attribute_numbers_are_those_of_cuda_h(tmp_path):
    (tmp_path / "empty.cpp").write_text("#include <cuda.h>\n")
    header = subprocess.check_output(["nvcc", "-E", tmp_path / "empty.cpp"], text=True)
    names = {int(number): name for name, number in re.findall(r"CU_DEVICE_ATTRIBUTE_(\w+) = (\d+)", header)}
    assert {field: names[number] for field, number in _ATTRIBUTES.items()} == {
        "warp_width": "WARP_SIZE",
        "clock_khz": "CLOCK_RATE",
        "multiprocessors": "MULTIPROCESSOR_COUNT",
        "integrated": "INTEGRATED",
        "memory_clock_khz": "MEMORY_CLOCK_RATE",
        "memory_bus_bits": "GLOBAL_MEMORY_BUS_WIDTH",
        "last_level_cache_bytes": "L2_CACHE_SIZE",
        "threads_per_multiprocessor": "MAX_THREADS_PER_MULTIPROCESSOR",
        "major": "COMPUTE_CAPABILITY_MAJOR",
        "minor": "COMPUTE_CAPABILITY_MINOR",
        "fp32_to_fp64_ratio": "SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO",
    }


@given(st.integers(1, 30), st.sets(st.integers(1, 10**7), min_size=1, max_size=4))
def test_added_sizes_lie_between_the_benchmarks_own(count, own):
    sizes = at_least(count, sorted(own))
    assert sizes == sorted({*sizes, *own})
    assert (sizes[0], sizes[-1]) == (min(own), max(own))
    assert len(sizes) == min(max(count, len(own)), max(own) - min(own) + 1)


def test_a_quick_run_spans_families():
    families = [benchmark.family for benchmark in chosen_benchmarks(quick=True)]
    assert len(set(families)) == len(families) >= 10


@pytest.mark.parametrize("accelerator", [False, True])
def test_the_plan_covers_the_suite_first_and_adds_more_only_for_an_accelerator(tmp_path: Path, accelerator):
    settings, suite = load_config({}), chosen_benchmarks(quick=False)
    benchmarks = benchmarks_to_time(settings, tmp_path, accelerator=accelerator)
    cases = plan_cases(benchmarks, settings.measure, accelerator=accelerator)
    assert [case.benchmark for case in cases[: len(suite)]] == suite
    assert any(case.benchmark.kind == "generated" for case in cases) == accelerator
    assert any(case.size in case.benchmark.gpu_sizes for case in cases) == accelerator
