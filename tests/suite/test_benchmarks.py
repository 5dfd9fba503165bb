"""Every benchmark, in every build that can be run or compiled without a GPU."""

import json
import os
import shutil
import subprocess

import pytest

from portcast.devices import load_devices
from portcast.devices.backends import BACKENDS
from portcast.suite.catalogue import BENCHMARKS, LAYER, load_benchmarks
from portcast.suite.generator import write_kernels

SUITE = load_benchmarks()


@pytest.mark.quick_cases
@pytest.mark.parametrize("benchmark_name", SUITE)
def test_parallel_builds_agree_with_serial_and_a_wrong_index_does_not(programs, benchmark_name):
    source = SUITE[benchmark_name].path
    options = ["--size", SUITE[benchmark_name].sizes[0] + 3, "--check-only"]  # no multiple of a block or tile
    for backend in ("openmp", "stand_in", "hip_stand_in"):
        done = programs.run(backend, source, *options)
        assert done.returncode == 0, f"{backend}: {done.stderr}"
        assert json.loads(done.stdout)["check"]["values"] > 0
    broken = programs.run("stand_in", source, *options, STAND_IN_WRONG_INDEX="1")
    assert (broken.returncode, broken.stdout) == (1, "")
    assert "wrong result" in broken.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("device", "strict"), [("h100", "-Werror=all-warnings"), ("mi250x", "-Wall -Wextra -Werror")]
)
def test_everything_compiles_and_links_with_the_makers_compiler(programs, tmp_path, device, strict):
    device = load_devices()[device]
    if not shutil.which(device.build.compiler):
        pytest.skip(f"{device.build.compiler} is not installed")
    # One translation unit, since these compilers spend seconds on the headers of each.
    headers = [LAYER / "reduce.h", *sorted((BENCHMARKS / "common").glob("*.h"))]
    lines = [f'#include "{header}"' for header in headers]
    sources = [benchmark.path for benchmark in SUITE.values()] + write_kernels(tmp_path, 9, seed=0)
    for source in sources:
        lines += ["#undef benchmark", f"#define benchmark run_{source.stem}"]
        include = f'#include "{source}"'
        is_global = "REDUCTION(" in source.read_text()  # it specialises one of the layer's templates
        lines += [include] if is_global else [f"namespace of_{source.stem} {{", include, "}"]
    lines.append("void parallel_benchmark(Index n) { of_triad::run_triad(n); }")
    (tmp_path / "all.cpp").write_text("\n".join(lines))
    shutil.copy(programs.compile("serial", "-c", SUITE["triad"].path), tmp_path / "serial.o")

    backend = BACKENDS[device.build.backend]
    compiler = [device.build.compiler, *device.build.flags.split()]
    source_flags = [*backend.source_flags.split(), *strict.split(), f"-I{BENCHMARKS}"]
    for arguments in (
        [*source_flags, "-c", "all.cpp", "-o", "all.o"],
        [*source_flags, "-c", LAYER / "harness.cpp", "-o", "harness.o"],
        [*backend.link_flags.split(), "all.o", "harness.o", "serial.o"],
        [*source_flags, LAYER / "probe.cpp"],
    ):
        environment = os.environ | {"HIP_PLATFORM": "amd"}
        done = subprocess.run(
            [*compiler, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
