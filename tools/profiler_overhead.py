"""Measures what profiling costs against the native run, in time and in memory.

    python tools/profiler_overhead.py [--callgrind] [NAME]...

Each program runs natively for a second or two. Times are CPU seconds, taken within this one run.
`compile_ratio` is the time to compile the program's main file at -O2 -g with the plugin, over that without.
"""

import argparse
import math
import resource
import shlex
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from portcast.errors import exit_on_error, say
from portcast.paths import BUNDLE
from portcast.profiler.gcc.toolchain import Gcc
from portcast.profiler.passes import built
from portcast.profiler.profile import PORTABLE
from portcast.suite.catalogue import BENCHMARKS, LAYER

NATIVE_SECONDS = 1.2
MEGABYTE = 1 << 20
COMPILATIONS = 3  # of each kind, in turn, so that a change of load meets both alike
EXAMPLES = {
    "waves": ("make", "./waves"),
    "stars": ("cmake -S . -B build && cmake --build build", "build/stars"),
    "soil": ("make", "./soil"),
}
# Sizes at which few repetitions fill the time, so that there is little to amortise tracing over.
SUITE = {
    "bfs": 1 << 20,
    "black_scholes": 1 << 22,
    "diffusion": 2048,
    "histogram": 1 << 24,
    "kmeans": 1 << 18,
    "lu": 1200,
    "mandelbrot": 2048,
    "matmul": 1000,
    "nbody": 12288,
    "spmv": 1 << 20,
    "thermal": 2048,
}
SLOW_KINDS = ("triangular", "symmetric", "indirect", "repeat", "read_only", "bytes")  # in profiler_overhead.c
NAMES = [*EXAMPLES, *SUITE, *SLOW_KINDS]


def cpu_seconds(command: str, folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def prepare(name: str, folder: Path) -> tuple[str, str]:
    """Build the program in `folder`; return its build and run commands."""
    if name in EXAMPLES:
        shutil.copytree(BUNDLE / "examples" / name, folder, dirs_exist_ok=True)
        cpu_seconds(EXAMPLES[name][0], folder)
        return EXAMPLES[name]
    if name in SLOW_KINDS:
        shutil.copy(Path(__file__).with_suffix(".c"), folder / "kinds.c")
        cpu_seconds(build := "gcc -O2 kinds.c -o app", folder)
        return build, f"./app {name}"
    files = [f"-I{BENCHMARKS}", str(BENCHMARKS / f"{name}.cpp"), str(LAYER / "harness.cpp")]
    build, run = f"g++ -O2 {shlex.join(files)} -o app", f"./app --size {SUITE[name]} --repetitions"
    cpu_seconds(build, folder)
    setup = cpu_seconds(f"{run} 0", folder)
    each = max(0.02, (cpu_seconds(f"{run} 2", folder) - setup) / 2)
    return build, f"{run} {max(1, math.ceil((NATIVE_SECONDS - setup) / each))}"


def main_file(name: str) -> Path:
    if name in EXAMPLES:
        return next((BUNDLE / "examples" / name).glob(f"{name}.*"))
    return Path(__file__).resolve().with_suffix(".c") if name in SLOW_KINDS else BENCHMARKS / f"{name}.cpp"


def compile_ratio(source: Path) -> float:
    linker = subprocess.check_output(["gcc", "-print-prog-name=collect2"], text=True).strip()
    tools = Gcc(str(Path(linker).resolve().parent), shutil.which("gcc") or "gcc").tools(say)
    plugin = next(path for path in tools if path.name == "portcast.so")
    plain = shlex.join(["gcc", "-O2", "-g", "-c", f"-I{BENCHMARKS}", str(source)])
    instrumented = f"{plain} -fplugin={shlex.quote(str(plugin))} -fplugin-arg-portcast-facts=."
    with TemporaryDirectory() as scratch:
        pairs = [
            [cpu_seconds(command, Path(scratch)) for command in (plain, instrumented)]
            for _ in range(COMPILATIONS)
        ]
    without, with_plugin = map(sum, zip(*pairs, strict=True))
    return with_plugin / without


def measure(name: str, callgrind: bool) -> dict[str, object]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        build, run = prepare(name, folder)
        native = cpu_seconds(run, folder)
        with built(build, folder) as profiler:
            profile = profiler.profile(shlex.split(run))
        cost = profile.cost
        passes = cost["native_seconds"] + cost["instrumented_seconds"] + cost["analysis_seconds"]
        portable = [loop for loop in profile.loops if loop.verdict in PORTABLE]
        row = {
            "program": name,
            "hottest_nest": portable[0].basis if portable else "serial",
            "native_seconds": native,
            "portcast_ratio": passes / native,
            "compile_ratio": compile_ratio(main_file(name)),
            "native_mb": cost["native_peak_bytes"] / MEGABYTE,
            "portcast_mb": cost["instrumented_peak_bytes"] / MEGABYTE,
            "allowed_mb": 4 * cost["native_peak_bytes"] / MEGABYTE + 200,
        }
        if callgrind:
            row["callgrind_ratio"] = cpu_seconds(f"valgrind --tool=callgrind {run}", folder) / native
        return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument(
        "--callgrind", action="store_true", help="also time valgrind's callgrind, which is slow"
    )
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"unknown program {min(unknown)}; choose from {', '.join(NAMES)}")
    with exit_on_error():
        table = pd.DataFrame(measure(name, options.callgrind) for name in options.names)
    print(table.to_string(index=False, float_format="{:.1f}".format))
    groups = table.program.isin(SLOW_KINDS).map({True: "slow kinds", False: "examples and benchmarks"})
    for group, rows in [("all", table), *table.groupby(groups)]:
        means = rows.filter(like="_ratio").map(math.log).mean().map(math.exp)
        print(f"Geometric mean, {group} ({len(rows)}):", ", ".join(f"{k} {v:.1f}" for k, v in means.items()))
