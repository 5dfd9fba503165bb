import json
import os
import subprocess
import tarfile

import pytest
import yaml

from portcast.config.measure import BUSY_LIMIT, NOISE_LIMIT
from portcast.devices.backends import HIP
from portcast.measure.timings import read_timings

BENCHMARK = """/*---
family: tests
revision: 1
sizes: [1000]
profile_sizes: [100, 200, 400]
---*/
#include "layer/layer.h"

void benchmark(Index n) {
    double *f = smooth(ARRAY(double, n));
    double *r = ARRAY(double, n);
    double scale = runtime(0.2);
#ifdef BENCH_OPENMP
    IN_OPENMP
#endif
    inputs(f);
    outputs(r);
    REPEAT {
        PARALLEL_FOR(i, 0, n) {
            r[i] = scale * f[i];
        };
    }
}
"""
SERIAL_BUILD = {"backend": "serial", "compiler": "g++"}
OPENMP_BUILD = {"backend": "openmp", "compiler": "g++", "flags": "-fopenmp"}

# A made-up card. These figures are the tests' own, and never leave a temporary folder.
PROBE = {
    "format": 1,
    "gpu": "NVIDIA Imagined 9",
    "compute_capability": "8.9",
    "multiprocessors": 10,
    "threads_per_multiprocessor": 1536,
    "warp_width": 32,
    "clock_hertz": 2_000_000_000,
    "memory_clock_hertz": 5_000_000_000,
    "memory_bus_bits": 256,
    "last_level_cache_bytes": 1 << 20,
    "fp32_to_fp64_ratio": 64,
    "memory_bytes": 1 << 33,
    "copies": [
        {"direction": way, "host_memory": memory, "bytes": size, "samples_seconds": [1e-5 + size / rate]}
        for way in ("to_device", "to_host")
        for memory, rate in (("pinned", 2e10), ("pageable", 5e9))
        for size in (10**3, 10**6, 10**9)
    ],
    "launch_seconds": 3e-6,
    "launch_and_wait_seconds": 8e-6,
    "memory_bytes_per_second": 3e11,
    "fp32_flops_per_second": 5e12,
    "fp64_flops_per_second": 7e10,
}


class Site:
    """A user's folder: settings, benchmarks and devices of their own, and stand-ins for tools on the PATH."""

    def __init__(self, folder, portcast):
        self.folder, self._portcast = folder, portcast
        self.store, self.out, self.kit = folder / "measurements", folder / "out.jsonl", folder / "the kit"
        for name in ("benchmarks", "devices", "bin"):
            (folder / name).mkdir()
        self.environment = os.environ | {
            "PATH": f"{folder}/bin:{os.environ['PATH']}",
            "OMP_WAIT_POLICY": "passive",
        }
        for variable in HIP.chosen_variables.split():
            self.environment.pop(variable, None)
        self.measure = {"benchmarks": [], "benchmark_folders": ["benchmarks"], "counters": []}
        # Tests share their processors, so no timing counts as disturbed unless a test sets the limits.
        self.configure(seconds_per_case=0.005, busy_limit=1, noise_limit=1)
        # Unoptimised, the harness builds in half the time.
        self.device("serial", title="Serial", kind="cpu", build=SERIAL_BUILD)
        self.device("openmp", title="OpenMP", kind="cpu", build=OPENMP_BUILD)

    def configure(self, **measure):
        self.measure |= measure
        settings = {"device_folders": ["devices"], "measure": self.measure}
        (self.folder / "config.yaml").write_text(yaml.safe_dump(settings))

    def benchmark(self, name, in_openmp="", sizes="sizes: [1000]"):
        source = BENCHMARK.replace("IN_OPENMP", in_openmp).replace("sizes: [1000]", sizes)
        (self.folder / "benchmarks" / f"{name}.cpp").write_text(source)
        self.configure(benchmarks=sorted({*self.measure["benchmarks"], name}))

    def device(self, name, **content):
        (self.folder / "devices" / f"{name}.yaml").write_text(yaml.safe_dump(content))

    def forecast_only_device(self, name):
        self.device(name, title="Not built for", kind="cpu", forecast_only=True)

    def tool(self, name, script):
        (self.folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / "bin" / name).chmod(0o755)

    def disturb(self, busy="^$", noisy="^$"):
        """Set the figures that the host's timings are judged by, whatever this machine is doing.

        `busy` and `noisy` are patterns for the command lines of the disturbed ones.
        """
        self.configure(busy_limit=BUSY_LIMIT, noise_limit=NOISE_LIMIT)
        self.tool(
            "conditions",
            "waiting=0 noise=0\n"
            f"! echo \"$program $arguments\" | grep -q -e '{busy}' || waiting=0.5\n"
            f"! echo \"$program $arguments\" | grep -q -e '{noisy}' || noise=0.43\n"
            """sed -e 's/,"waiting_share":[^,}]*//' """
            """-e 's/"noise":[^,]*/"noise":'$noise',"waiting_share":'$waiting/""",
        )
        launch = {"command": '"$program" $arguments | conditions'}
        self.device("serial", title="Serial", kind="cpu", build=SERIAL_BUILD, launch=launch)
        self.device("openmp", title="OpenMP", kind="cpu", build=OPENMP_BUILD, launch=launch)

    def gpu_tools(self, listed, cuda_sees, release="12.4"):
        """An nvidia-smi, and an nvcc whose programs print fixed lines, to follow the runner's GPU path.

        A listed name that starts with `MIG` is a slice of the GPU before it.
        """
        lines = [
            f"  {name}     Device  0: (UUID: MIG-{k})"
            if name.startswith("MIG")
            else f"GPU {k}: {name} (UUID: GPU-{k})"
            for k, name in enumerate(listed)
        ]
        self.tool("nvidia-smi", "\n".join(f"echo '{line}'" for line in lines))
        banner = f"Cuda compilation tools, release {release}, V{release}.1"
        self._compiler("nvcc", banner, "cuda", PROBE | {"gpu": cuda_sees})

    def amd_tools(self, agents, hip_sees, multiprocessors=110):
        """The same with rocminfo, whose agents are pairs of a type and a name, and hipcc."""
        listing = "".join(
            f"*******\nAgent {k}\n*******\n  Name:      gfx90a  \n  Marketing Name:   {name}    \n"
            f"  Vendor Name:   AMD\n  Device Type:     {kind}  \n      Name:   amdgcn-amd-amdhsa--gfx90a\n"
            for k, (kind, name) in enumerate(agents, 1)
        )
        self.tool("rocminfo", f"echo '{listing}'")
        probe = {name: value for name, value in PROBE.items() if name != "fp32_to_fp64_ratio"}
        facts = {"gpu": hip_sees, "multiprocessors": multiprocessors, "last_level_cache_bytes": 0}
        self._compiler("hipcc", "HIP version: 6.2.41133-dd7f95766", "hip", probe | facts)

    def _compiler(self, name, banner, backend, probe):
        self.tool("routines", ":")
        self.tool("probe", f"echo '{json.dumps(probe, separators=(',', ':'))}'")
        self.tool(
            "timed",
            f'echo "${backend.upper()}_VISIBLE_DEVICES" > {self.folder}/visible\n'
            f'echo "$@" >> {self.folder}/runs\n'
            'while [ "$1" = --size ]; do\n'
            '[ "$2" != "${FAIL_AT%:*}" ] || exit "${FAIL_AT#*:}"\n'
            f'echo \'{{"format":1,"backend":"{backend}","gpu":"{probe["gpu"]}","check":{{"values":1}},'
            '"noise":0,"samples_seconds":[1e-6,2e-6,9e-6],"end_to_end_seconds":[5e-6],"size":\'$2}\n'
            "shift 2; done",
        )
        self.tool(
            name,
            f"[ $1 != --version ] || exec echo '{banner}'\n"
            f'echo "$@" >> {self.folder}/compiled; for last; do :; done\n'
            "case $last in */probe*) made=probe ;; */routines*) made=routines ;; *) made=timed ;; esac\n"
            f"cp {self.folder}/bin/$made $last",
        )

    def portcast(self, *arguments):
        return self._portcast(*arguments, cwd=self.folder, env=self.environment)

    def unpack_kit(self, device, *options):
        made = self.portcast("kit", "--device", device, "-o", "kit.tar.gz", *options)
        assert made.returncode == 0, made.stderr
        with tarfile.open(self.folder / "kit.tar.gz") as archive:
            archive.extractall(self.kit, filter="data")

    def run_kit(self, *arguments, **environment):
        command = [self.kit / "run.sh", self.out.name, *arguments]
        environment = self.environment | environment
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)

    def build_kit(self):
        command = [self.kit / "run.sh", "--build-only"]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    def timings(self):
        """The store's timings of this site's benchmarks, without the shipped recordings."""
        table = read_timings(self.store, (), [self.folder / "benchmarks"])
        return table[table["family"] == "tests"]

    def timed(self):
        """The timings in the kit's output."""
        lines = self.out.read_text().splitlines() if self.out.exists() else []
        records = [json.loads(line) for line in lines if line.endswith('"}')]
        return [record for record in records if record["kind"] == "suite.timing"]


@pytest.fixture
def site(tmp_path, portcast):
    return Site(tmp_path, portcast)


@pytest.fixture(scope="session")
def recorded(tmp_path_factory, portcast):
    """A site where a real kit has timed the shipped `triad` with OpenMP, as the machine `elsewhere`."""
    site = Site(tmp_path_factory.mktemp("recorded"), portcast)
    site.device("workstation", title="A workstation", kind="cpu", build=OPENMP_BUILD)
    for name in ("serial", "openmp"):
        (site.folder / f"devices/{name}.yaml").unlink()
    site.configure(benchmarks=["triad"], generated_kernels=1)
    site.unpack_kit("workstation")
    site.run = site.run_kit(PORTCAST_MACHINE="elsewhere")
    assert site.run.returncode == 0, site.run.stderr
    return site
