"""The suite as comparisons: the store's devices, and the published size sweeps of its twins."""

import re
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from portcast.config.platforms import PlatformsSettings
from portcast.datasets.rajaperf import SWEEPS, read_rajaperf
from portcast.studies.common.counts import FEATURES, SUITE, with_counts, with_platforms
from portcast.studies.platforms.comparison import PlatformPair
from portcast.suite.catalogue import Benchmark, twins

PERF = "perf:"
# Events that count the passing of time are the answer, not a cause of it.
CLOCK_EVENT = re.compile(
    r"(.*/)?((cpu-|ref-|bus-|cpu_)?cycles|.*-clock|.*_time|cpu_clk_unhalted.*|(topdown.)?slots)([:/]\w*)?",
    re.IGNORECASE,
)
LEAST_COUNTED_SHARE = 0.5


def sweeps_comparison(folder: Path, benchmarks: Mapping[str, Benchmark]) -> PlatformPair:
    twin = twins(dict(benchmarks), SWEEPS)
    rows = read_rajaperf(SWEEPS, folder)
    rows = rows[rows.program.isin(twin)]
    own_sizes = [
        twin[program].twin_of[SWEEPS].own_size(size)
        for program, size in zip(rows.program, rows.problem_size, strict=True)
    ]
    rows = rows.assign(benchmark=[twin[program].name for program in rows.program], size=own_sizes)
    rows = with_counts(rows, benchmarks)
    rows = rows.assign(benchmark=rows.program, case=rows.problem_size.astype(str), group=rows.family)
    # Each GPU's node has another CPU, so their serial times are two platforms.
    hosts = {gpu: f"cpu-of-{gpu}" for gpu in rows.device.unique()}
    timings = [
        rows.assign(platform=rows.device.map(hosts), seconds=rows.cpu_seconds),
        rows.assign(platform=rows.device),
    ]
    return PlatformPair(
        SWEEPS,
        pd.concat(timings).sort_values("device", kind="stable", ignore_index=True),
        FEATURES,
        tuple((cpu, gpu) for gpu, cpu in hosts.items()),
        "operations",
        "published times, with one core of each GPU's node standing in for the Phi, the H100 and MI300A for "
        "the Tesla, and the profiler's features of our twins for counters",
    )


def store_comparison(
    timings: pd.DataFrame, settings: PlatformsSettings
) -> tuple[PlatformPair | None, list[str]]:
    """The source against its targets, from timings with counts, and a line for whatever is missing."""
    source, target = settings.source, settings.target
    stored = sorted(timings.device.unique())
    targets = [target] if target else [name for name in stored if name != source]
    absent = [name for name in (source, *targets) if name not in stored]
    if absent or not targets:
        return None, [
            f"{SUITE}: {source} is not compared with {target or 'other devices'}. The store has no "
            f"timings of {' or '.join(absent) or 'another device'} (it has: {', '.join(stored) or 'none'}). "
            "Run the workflow on that hardware, or use `portcast kit` and `portcast import`."
        ]
    rows = with_platforms(timings[timings.device.isin([source, *targets])])
    rows = rows.assign(program=rows.benchmark, case=rows["size"].astype(str), group=rows.family)
    rows = rows.sort_values("device", key=lambda names: names != source, kind="stable")
    rows, counters, missing = _with_counters(rows, source)
    sources = rows[rows.device == source].groupby("host").platform.first()
    main = rows[rows.device == source].platform.mode()[0]
    hosts = rows[rows.device != source].groupby("platform").host.first()
    missing += [
        f"{SUITE}: {source} is not compared with {name}, which ran none of the inputs that have counters."
        for name in targets
        if name not in set(rows.device)
    ]
    counted = (
        "the profiler's features standing in for its counters"
        if counters == FEATURES
        else "its hardware counters"
    )
    comparison = PlatformPair(
        SUITE,
        rows,
        counters,
        tuple((sources.get(host, main), platform) for platform, host in hosts.items()),
        "operations",
        f"measured times, with {source} in the Phi's role, {' and '.join(targets)} in the Tesla's, "
        f"and {counted}",
    )
    return comparison, missing


def _with_counters(rows: pd.DataFrame, source: str) -> tuple[pd.DataFrame, tuple[str, ...], list[str]]:
    """Every platform's rows beside the source's hardware counters, if most of its timings have them."""
    events = [name for name in rows if name.startswith(PERF) and not CLOCK_EVENT.fullmatch(name[len(PERF) :])]
    own = rows[rows.device == source]
    counted = own.dropna(subset=events, how="all") if events else own.iloc[:0]
    if counted.empty:
        return rows, FEATURES, []
    platform = counted.platform.mode()[0]  # counters of different processors are never mixed
    own = own[own.platform == platform]
    common = [name for name in events if own[name].notna().mean() >= LEAST_COUNTED_SHARE]
    counted = own.dropna(subset=common)
    if not common or len(counted) < LEAST_COUNTED_SHARE * len(own):
        return (
            rows,
            FEATURES,
            [f"{SUITE}: most timings of {platform} lack hardware counters, so none is used."],
        )
    names = {event: f"{event[len(PERF) :]}_per_op" for event in common}
    # A count is the difference of two runs, which noise can take below zero.
    counters = counted[common].clip(lower=0).div(counted.work, axis=0).rename(columns=names)
    key = ["benchmark", "size"]
    joined = rows.drop(columns=list(FEATURES)).merge(counted[key].join(counters), on=key)
    missing = [
        f"{SUITE}: most timings of {platform} lack the counter {event[len(PERF) :]}, so it is not used."
        for event in events
        if event not in common and own[event].notna().any()
    ]
    if lost := len(rows) - len(joined):
        missing.append(
            f"{SUITE}: {lost} timing(s) are not used, as {platform} has no counters for their input."
        )
    return joined, tuple(names.values()), missing
