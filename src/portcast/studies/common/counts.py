"""The suite's timings beside the profiler's counts for the same benchmark and size."""

from collections.abc import Mapping

import pandas as pd

from portcast.config import Config
from portcast.measure.plan import chosen_benchmarks
from portcast.measure.timings import read_timings
from portcast.studies.common.work import timed_work
from portcast.suite.catalogue import Benchmark

SUITE = "suite"
OPERATIONS = ("flops", "special", "integer", "branches", "accesses")
# In each table, a cluster is named after its first member.
COUNTS = (
    "launches",
    "bytes",
    "footprint_bytes",
    *OPERATIONS,
    "uncoalesced",
    "gathers",
    "atomics",
    "reductions",
    "scans",
    "threads",
)
RATIOS = ("trips", "divergence")
FEATURES = (*(f"{name}_per_op" for name in COUNTS), *RATIOS)


def profiled_benchmarks(settings: Config) -> dict[str, Benchmark]:
    chosen = chosen_benchmarks(
        settings.quick, settings.measure.benchmarks, settings.measure.benchmark_folders
    )
    return {benchmark.name: benchmark for benchmark in chosen}


def stored_timings(settings: Config) -> pd.DataFrame:
    """The store's timings of the benchmarks that this run profiles, with their counts."""
    timings = read_timings(settings.store, settings.device_folders, settings.measure.benchmark_folders)
    return with_counts(timings, profiled_benchmarks(settings))


def with_counts(timings: pd.DataFrame, benchmarks: Mapping[str, Benchmark]) -> pd.DataFrame:
    """The timings of these benchmarks, with the counts of one repetition from their cached profiles."""
    key = {"benchmark": "str", "size": "int64"}  # stated, because an empty column has no type to go by
    timings = timings[timings.benchmark.isin(benchmarks)].astype(key)
    lines = [
        {"benchmark": name, "size": size} | work.totals()
        for name, sizes in timings.groupby("benchmark")["size"].unique().items()
        for size, work in zip(sizes, timed_work(benchmarks[name], sizes.tolist()), strict=True)
    ]
    counts = pd.DataFrame(lines, columns=[*key, *COUNTS, *RATIOS]).astype(key)
    # A timing's own `threads` are the device's, not the port's.
    return with_features(timings.drop(columns="threads", errors="ignore").merge(counts, on=list(key)))


def with_features(counts: pd.DataFrame) -> pd.DataFrame:
    """Add `work`, which is all operations, and `FEATURES`."""
    work = counts[list(OPERATIONS)].sum(axis=1).clip(lower=1)
    return counts.assign(work=work, **{f"{name}_per_op": counts[name] / work for name in COUNTS})


def with_platforms(timings: pd.DataFrame) -> pd.DataFrame:
    """Add each timing's `host`, and its `platform`: the device, with the host if it ran on several."""
    refitted = timings.groupby("machine").cpu.transform("nunique") > 1
    host = timings.machine.where(~refitted, timings.machine + " " + timings.cpu)
    several = host.groupby(timings.device).transform("nunique") > 1
    return timings.assign(host=host, platform=timings.device.where(~several, timings.device + "@" + host))
