"""The benchmarks: their features, their measured and forecast speedups, and the check of extrapolation."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from portcast.forecast import Calibration, forecast
from portcast.profiler.profile import Profile, read_profile
from portcast.profiler.profile.scaling import extrapolate, work
from portcast.profiler.profile.tree import NestTree
from portcast.studies.common.profiles import check_path, read_profiles
from portcast.studies.common.timed import TimedPort
from portcast.studies.common.work import Repetition, timed_work, work_in
from portcast.studies.speedup.rows import SUITE, DataAtHand
from portcast.suite.catalogue import Benchmark

SLIGHT = 0.02


def main_work(sources: DataAtHand) -> dict[str, Repetition]:
    """Each benchmark's work at the largest size that every device times."""
    return {
        name: timed_work(benchmark, benchmark.sizes[-1:], sources.profiles)[0]
        for name, benchmark in sources.benchmarks.items()
        if benchmark.kind != "generated"
    }


def feature_table(sources: DataAtHand, works: Mapping[str, Repetition]) -> pd.DataFrame:
    lines = []
    for name, one in works.items():
        benchmark, x = sources.benchmarks[name], one.totals()
        accesses = max(x["accesses"], 1)
        lines.append(
            {
                "benchmark": name,
                "family": benchmark.family,
                "kind": benchmark.kind,
                "size": benchmark.sizes[-1],
                "launches": round(x["launches"]),
                "threads": round(x["threads"]),
                "trips": x["trips"],
                "footprint MB": x["footprint_bytes"] / 1e6,
                "Mflop": x["flops"] / 1e6,
                "flops / byte": x["flops"] / x["bytes"] if x["bytes"] > 1000 else np.nan,
                "uncoalesced %": round(100 * x["uncoalesced"] / accesses),
                "random %": round(100 * x["gathers"] / accesses),
                "divergence %": round(100 * x["divergence"]),
                "combines by": ", ".join(how for how in ("reductions", "scans", "atomics") if x[how]),
            }
        )
    return pd.DataFrame(lines).sort_values(["family", "benchmark"], ignore_index=True)


def measured_table(rows: pd.DataFrame) -> pd.DataFrame:
    """A line for each program and device: the range of its speedups, and the one at its largest size."""
    rows = rows[~rows.generated & rows.cpu_seconds.notna()].sort_values("size", kind="stable")
    rows = rows.assign(
        speedup=(rows.cpu_seconds / rows.seconds).astype(float),
        source=np.where(rows.dataset == SUITE, "measured (store)", "published"),
    )
    table = rows.groupby(["label", "source", "program", "benchmark"], as_index=False).speedup.agg(
        sizes="count", least="min", most="max", **{"at the largest size": "last"}
    )
    return table.rename(columns={"label": "device"})


def forecast_table(
    sources: DataAtHand, works: Mapping[str, Repetition], calibration: Calibration, devices: Sequence[str]
) -> pd.DataFrame:
    """Each benchmark on each of these devices, against the store's first host that has timed it."""
    serial = sources.timings[sources.timings.device == "serial"].sort_values("machine", kind="stable")
    one_core = serial.groupby(["benchmark", "size"]).seconds.first()
    lines = []
    for name, one in works.items():
        size = sources.benchmarks[name].sizes[-1]
        cpu_seconds = one_core.get((name, size), np.nan)
        for device in (sources.devices[name] for name in dict.fromkeys(devices)):
            parts = [forecast(kernel, device, one.footprint_bytes, calibration) for kernel in one.kernels]
            longest = max(parts, key=lambda part: part.seconds)
            seconds, low, high = np.sum([(part.seconds, part.low, part.high) for part in parts], axis=0)
            lines.append(
                {
                    "benchmark": name,
                    "size": size,
                    "device": device.name,
                    "forecast µs": 1e6 * seconds,
                    "speedup": cpu_seconds / seconds,
                    "low": cpu_seconds / high,
                    "high": cpu_seconds / low,
                    "bound by": longest.bound_by,
                    "basis": longest.basis,
                    "in-sample": "yes" if calibration.in_sample(name) else "",
                    "warning": longest.warning,
                }
            )
    return pd.DataFrame(lines)


def scaling_table(benchmarks: Mapping[str, Benchmark], folder: Path) -> pd.DataFrame:
    """Counts extrapolated from the small profiles, against a direct profile at eight times the size."""
    lines = []
    for name, benchmark in benchmarks.items():
        if not check_path(benchmark, folder).exists():
            continue
        small, direct = read_profiles(benchmark, folder), read_profile(check_path(benchmark, folder))
        expected, found = (_totals(benchmark, one) for one in (extrapolate(small, direct.size or 0), direct))
        errors = 100 * (expected - found).abs() / found.clip(lower=1)
        lines.append(
            {
                "benchmark": name,
                "regular": "yes" if _regular(work_in(TimedPort(benchmark), small[-1])) else "no",
                "largest profiled size": benchmark.profile_sizes[-1],
                "checked size": round(direct.size or 0),
                **{f"{count} %": round(error, 2) for count, error in errors.items()},
                "worst %": round(errors.max(), 2),
            }
        )
    return pd.DataFrame(lines) if lines else pd.DataFrame(columns=["benchmark", "regular", "worst %"])


def _totals(benchmark: Benchmark, profile: Profile) -> pd.Series:
    repeat, x = benchmark.repeat_nest(profile), work_in(TimedPort(benchmark), profile).totals()
    return pd.Series(
        {
            "launches": x["launches"],
            "trips": sum(nest.iterations for nest in NestTree(profile).within(repeat)),
            "operations": work(repeat),
            "flops": x["flops"],
            "bytes": x["bytes"],
            "footprint": x["footprint_bytes"],
        }
    )


def _regular(one: Repetition) -> bool:
    """Neither its branches, its trip counts nor its addresses depend on its data."""
    x = one.totals()
    uneven = max(kernel.imbalance for kernel in one.kernels) - 1
    return max(x["divergence"], uneven, x["gathers"] / max(1, x["accesses"])) < SLIGHT
