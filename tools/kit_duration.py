"""Estimates how long a whole kit takes on the machine of a recording. It measures nothing.

    python tools/kit_duration.py resources/measurements/suite/h100.jsonl

The recording must come from a kit that started a program for each size, in the order OpenMP, GPU, serial, as
portcast 0.1 did. The pause before a record's samples is then what its start, set-up and check cost.
"""

import json
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from portcast.config import load_config
from portcast.measure.plan import Case, benchmarks_to_time, plan_cases

# As in the runner and the harness.
GPU_WARM_UP_SECONDS, SAMPLES, LOOP_SAMPLES, COPY_SAMPLES, LONG_COPY_BYTES = 0.05, 5, 3, 3, 1 << 28
BUILD_PAUSE_SECONDS = 1.5  # at the main size, a longer pause is a wave of builds


def read_cases(records: list[dict[str, Any]]) -> pd.DataFrame:
    """A row for each benchmark and size, with columns such as `gpu_pause`."""
    rows = []
    results = [(record["benchmark"], record["result"]) for record in records if "result" in record]
    for (_, earlier), (benchmark, result) in pairwise([results[0], *results]):
        ended = earlier["sampled_until"] + sum(earlier.get("end_to_end_seconds", []))
        rows.append(
            {
                "benchmark": benchmark,
                "size": result["size"],
                "on": "gpu" if "gpu" in result else result["backend"],
                "pause": max(0, result["sampled_from"] - ended),
                "sampling": result["sampled_until"] - result["sampled_from"],
                "seconds": np.median(result["samples_seconds"]),
                "copying": np.median(result.get("end_to_end_seconds", 0)),
                "bytes": result.get("bytes_to_device", 0) + result.get("bytes_to_host", 0),
            }
        )
    table = pd.DataFrame(rows).pivot(index=["benchmark", "size"], columns="on").dropna()
    return table.set_axis([f"{on}_{quantity}" for quantity, on in table.columns], axis=1)


def without_builds(recorded: pd.DataFrame, main_cases: list[tuple[str, int]]) -> tuple[pd.DataFrame, float]:
    """The table with a usual pause in place of each wave of builds, and the seconds that those took."""
    pauses = ["openmp_pause", "gpu_pause", "serial_pause"]
    main = recorded.loc[main_cases, pauses]
    waves = main[main.gpu_pause > BUILD_PAUSE_SECONDS]
    mended = recorded.copy()
    mended.loc[waves.index, pauses] = main.median().to_numpy()
    return mended, float((waves - main.median()).sum().sum())


def at_size(sizes: pd.DataFrame, size: int) -> pd.Series:
    """As recorded; or else the largest size, grown as its bytes grow. Its kernels grow at least that fast."""
    if size in sizes.index:
        return sizes.loc[size]
    below, largest = sizes.iloc[-2], sizes.iloc[-1]
    steps = np.log(size / largest.name) / np.log(largest.name / below.name)
    growth = (largest.gpu_bytes / below.gpu_bytes) ** steps if below.gpu_bytes else 1
    grown = largest * growth
    grown["gpu_seconds"] = largest.gpu_seconds * max(
        growth, (largest.gpu_seconds / below.gpu_seconds) ** steps
    )
    return grown


def benchmark_seconds(sizes: pd.DataFrame, cases: list[Case], least: pd.Series) -> dict[str, float]:
    # The serial run came after the GPU's, so the time to shut the GPU down is in its pause.
    shut_down = least.serial_pause - least.openmp_pause
    start = least.gpu_pause - GPU_WARM_UP_SECONDS
    sizes = sizes.assign(set_up=(sizes.serial_pause - least.serial_pause - 2 * sizes.serial_seconds).clip(0))
    smallest = sizes.iloc[0]
    parts: dict[str, float] = defaultdict(float)
    parts["starting the GPU"] += start + shut_down
    for case in cases:
        row, checked = at_size(sizes, case.size), case.size <= cases[0].size
        # A checked run sets up twice and runs the serial build once, and comparing costs about a set-up.
        check = 3 * (row if checked else smallest).set_up + (row if checked else smallest).serial_seconds
        copies = 1 + (1 if row.gpu_bytes > LONG_COPY_BYTES else COPY_SAMPLES)
        repetitions = 1 + SAMPLES + LOOP_SAMPLES
        parts["GPU, checked sizes" if checked else "GPU, larger sizes"] += (
            (check if checked else row.set_up)
            + GPU_WARM_UP_SECONDS
            + max(repetitions * row.gpu_seconds, sizes.gpu_sampling.iloc[-1])
            + copies * row.gpu_copying
        )
        if case.on_host:
            parts["OpenMP"] += least.openmp_pause + check + (0 if checked else row.set_up)
            parts["OpenMP"] += 2 * row.openmp_seconds + row.openmp_sampling
            parts["one core"] += least.openmp_pause + row.set_up
            parts["one core"] += (2 if checked else 1) * row.serial_seconds + row.serial_sampling
    return parts


def main(path: Path) -> None:
    records = [json.loads(line) for line in path.read_text().splitlines()]
    recorded, settings = read_cases(records), load_config({})
    with TemporaryDirectory() as folder:
        benchmarks = benchmarks_to_time(settings, Path(folder), accelerator=True)
    plan = plan_cases(benchmarks, settings.measure, accelerator=True)
    known = [benchmark for benchmark in benchmarks if benchmark.name in recorded.index]
    recorded, build_seconds = without_builds(recorded, [(each.name, each.sizes[-1]) for each in known])
    parts = pd.DataFrame(
        benchmark_seconds(
            recorded.loc[each.name], [case for case in plan if case.benchmark == each], recorded.quantile(0.1)
        )
        for each in known
    )
    total = parts.sum()
    ordinary = parts[[each.kind != "generated" for each in known]]
    total[f"{len(benchmarks) - len(known)} unrecorded benchmarks, at the mean"] = (
        len(benchmarks) - len(known)
    ) * ordinary.sum(axis=1).mean()
    total["builds"] = build_seconds * len(benchmarks) / len(known)
    first = next(record for record in records if "result" in record)
    total["probe"] = (pd.Timestamp(first["taken_at"]) - pd.Timestamp(records[0]["taken_at"])).total_seconds()
    total["estimated seconds in all"] = total.sum()
    print(total.round().astype(int).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
