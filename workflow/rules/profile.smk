# results/profiles/BENCHMARK/SIZE.json are ordinary profiles. Only their counts are used, so these jobs may share
# the machine.
import os

from portcast.measure.plan import chosen_benchmarks, profile_batches
from portcast.suite.catalogue import LAYER

with exit_on_error():
    PROFILED = {
        benchmark.name: benchmark
        for benchmark in chosen_benchmarks(
            SETTINGS.quick, SETTINGS.measure.benchmarks, SETTINGS.measure.benchmark_folders
        )
    }
CXX = os.environ.get("CXX") or "g++"
# A benchmark is compiled once, so keeping it would only push the user's own programs out of the compile cache.
NO_CACHE = "PORTCAST_CACHE_GB=0"
# What a script needs to find the same benchmarks, devices and timings.
SUITE_SETTINGS = {
    "quick": SETTINGS.quick,
    "store": SETTINGS.store,
    "device_folders": SETTINGS.device_folders,
    "measure": SETTINGS.measure.model_dump(include={"benchmarks", "benchmark_folders"}),
}


def profiles(names):
    """The input of a rule that reads these benchmarks' profiles."""
    return [f"results/profiles/{name}" for name in names]


rule profile_harness:
    input:
        headers=sorted(LAYER.rglob("*.h")),
        source=LAYER / "harness.cpp",
    output:
        harness="results/profiles/harness.o",
    log:
        "results/logs/profile/harness.o.log",
    priority: EARLIER
    params:
        compiler=CXX,
        include=LAYER.parent,
    shell:
        "{params.compiler} -O2 -I{params.include:q} -c {input.source:q} -o {output.harness:q} 2> {log:q}"


for name, batch in profile_batches(PROFILED.values()).items():

    rule:
        name:
            f"profile_benchmarks_{name}"
        input:
            sources=[benchmark.path for benchmark in batch],
            headers=sorted({header for benchmark in batch for header in benchmark.sources()[1:]}),
            harness=rules.profile_harness.output.harness,
            script=ROOT / "scripts/profile_benchmark.py",
        output:
            [directory(folder) for folder in profiles(benchmark.name for benchmark in batch)],
        log:
            f"results/logs/profile/benchmarks_{name}.log",
        priority: EARLY
        params:
            code=code_of("scripts/profile_benchmark.py"),
            compiler=CXX,
            check_accesses=SETTINGS.speedup.check_accesses,
        shell:
            "{NO_CACHE} {PYTHON} {input.script:q} {params.compiler:q} {input.harness:q} {params.check_accesses}"
            " {input.sources:q} 2> {log:q}"


rule profile_generated:
    input:
        stored("suite"),
        harness=rules.profile_harness.output.harness,
        script=ROOT / "scripts/profile_generated.py",
    output:
        folder=directory("results/profiles/_generated"),
    log:
        "results/logs/profile/_generated.log",
    priority: EARLIER
    params:
        code=code_of("scripts/profile_generated.py"),
        compiler=CXX,
        settings=as_json(quick=SETTINGS.quick, store=SETTINGS.store, device_folders=SETTINGS.device_folders),
    shell:
        "{NO_CACHE} {PYTHON} {input.script:q} {params.settings:q} {params.compiler:q} {input.harness:q}"
        " 2> {log:q}"
