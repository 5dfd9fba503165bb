"""The store's timings of the suite, as one table."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import median

import pandas as pd

from portcast.store.suite_records import TimingRecord, benchmarks_of, read_suite
from portcast.suite.catalogue import Benchmark

_TYPES = {
    "device": "str",
    "machine": "str",
    "cpu": "str",
    "benchmark": "str",
    "family": "str",
    "size": "int64",
    "generated": "bool",
    "seconds": "float64",
    "end_to_end_seconds": "float64",
    "noise": "float64",
    "samples": "int64",
    "threads": "float64",
}
_CASE = ["machine", "cpu", "benchmark", "size"]


def read_timings(
    store: Path, device_folders: Iterable[Path] = (), benchmark_folders: Iterable[Path] = ()
) -> pd.DataFrame:
    """The newest timing of each device, machine, benchmark and size that is current and undisturbed.

    Times are medians, for one repetition. `serial_seconds` is of the same machine. Each counter is a column
    `perf:EVENT`. What was not measured is NaN.
    """
    records = read_suite(store, device_folders).timings
    return timings_table(records, benchmarks_of(records, benchmark_folders))


def timings_table(records: Iterable[TimingRecord], benchmarks: Mapping[str, Benchmark]) -> pd.DataFrame:
    newest = _newest((record for record in records if not record.disturbed), benchmarks)
    rows = [_row(record, benchmarks[record.benchmark]) for _, record in sorted(newest.items())]
    counters = sorted({column for row in rows for column in row} - _TYPES.keys())
    table = pd.DataFrame(rows, columns=[*_TYPES, *counters]).astype(_TYPES)
    serial = table.loc[table["device"] == "serial", [*_CASE, "seconds"]]
    return table.merge(serial.rename(columns={"seconds": "serial_seconds"}), on=_CASE, how="left")


def disturbed_timings(
    records: Iterable[TimingRecord], benchmarks: Mapping[str, Benchmark]
) -> list[TimingRecord]:
    """The disturbed timings that no later one has replaced, one for each case."""
    return [record for record in _newest(records, benchmarks).values() if record.disturbed]


def _newest(
    records: Iterable[TimingRecord], benchmarks: Mapping[str, Benchmark]
) -> dict[tuple[str, str, str, str, int], TimingRecord]:
    return {
        (record.device, record.machine, record.cpu, record.benchmark, record.size): record
        for record in records
        if record.is_current(benchmarks)
    }


def _row(record: TimingRecord, benchmark: Benchmark) -> dict[str, object]:
    result = record.result
    return {
        "device": record.device,
        "machine": record.machine,
        "cpu": record.cpu,
        "benchmark": record.benchmark,
        "family": benchmark.family,
        "size": record.size,
        "generated": benchmark.kind == "generated",
        "seconds": record.seconds,
        "end_to_end_seconds": median(result.end_to_end_seconds or [math.nan]),
        "noise": result.noise,
        "samples": len(result.samples_seconds),
        "threads": result.threads or math.nan,
        **{f"perf:{event}": count for event, count in record.counters().items()},
    }
