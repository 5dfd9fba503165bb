"""The one table of labelled cases: published timings of twins, and the store's timings of the suite."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from portcast.config import Config
from portcast.datasets.rajaperf import SWEEPS, V100, read_rajaperf
from portcast.devices import Device
from portcast.forecast.calibration import host_key, law_kind
from portcast.forecast.predict import all_cores_columns, device_columns
from portcast.measure.plan import chosen_benchmarks
from portcast.measure.timings import timings_table
from portcast.store.suite_records import benchmarks_of, read_suite
from portcast.studies.common.applications.rows import application_rows
from portcast.studies.common.profiles import PROFILES
from portcast.studies.common.work import Repetition, timed_work
from portcast.suite.catalogue import Benchmark, twins

SUITE = "suite"
PUBLISHED = " (published)"
COLUMNS = [
    "dataset",
    "device",  # the name of its fit: for a host, the processor and the core count
    "hardware",  # the device's file: two installations of one card have a fit each
    "label",  # its name in tables
    "kind",
    "program",
    "benchmark",
    "family",
    "case",
    "size",  # the benchmark's own
    "cpu_seconds",
    "seconds",
    "unscored",
    "generated",
    "application",  # somebody else's program, and no benchmark of ours
    "cores",
]


@dataclass(frozen=True)
class DataAtHand:
    """What a run has at hand. `timings` is the store's, as `read_timings` gives it."""

    benchmarks: Mapping[str, Benchmark]
    devices: Mapping[str, Device]
    datasets: tuple[str, ...]
    downloads: Path
    timings: pd.DataFrame
    profiles: Path = PROFILES


def gather_sources(settings: Config, datasets: Sequence[str]) -> DataAtHand:
    """The benchmarks that these settings choose, and the generated kernels that an accelerator has timed."""
    measure, suite = settings.measure, read_suite(settings.store, settings.device_folders)
    known = benchmarks_of(suite.timings, measure.benchmark_folders)
    chosen = chosen_benchmarks(settings.quick, measure.benchmarks, measure.benchmark_folders)
    timings = timings_table(suite.timings, known)
    accelerators = [name for name, device in suite.devices.items() if device.sheet]
    generated = timings.benchmark[timings.generated & timings.device.isin(accelerators)]
    chosen += [] if settings.quick else [known[name] for name in sorted(set(generated))]
    benchmarks = {benchmark.name: benchmark for benchmark in chosen}
    return DataAtHand(benchmarks, suite.devices, tuple(datasets), settings.downloads, timings)


def labelled_rows(sources: DataAtHand) -> pd.DataFrame:
    """`COLUMNS`, with each row's `work` and the `kernels` that the models read."""
    parts = [
        *(_published(name, sources) for name in sources.datasets if name in (V100, SWEEPS)),
        _stored(sources),
    ]
    parts = [part.assign(application=False)[COLUMNS] for part in parts if len(part)]
    if not parts:
        return pd.DataFrame(columns=[*COLUMNS, "work", "kernels"]).astype(
            {"generated": bool, "application": bool}
        )
    rows = pd.concat(parts, ignore_index=True)
    works: dict[tuple[str, int], Repetition] = {}
    for name, sizes in rows.groupby("benchmark")["size"].unique().items():
        found = timed_work(sources.benchmarks[name], sizes.tolist(), sources.profiles)
        works |= {(name, size): work for size, work in zip(sizes, found, strict=True)}
    rows["work"] = [works[key] for key in zip(rows.benchmark, rows["size"], strict=True)]
    rows["kernels"] = [
        on_host(row.work, row.cpu_seconds, row.cores)
        if row.kind == "cpu"
        else on_device(row.work, sources.devices[row.hardware], strides=row.dataset == SUITE)
        for row in rows.itertuples()
    ]
    return rows


def with_applications(rows: pd.DataFrame, sources: DataAtHand) -> pd.DataFrame:
    """These rows, and the published times of other people's applications. The shipped models rest on both."""
    applications = application_rows(sources.datasets, sources.downloads, sources.devices)
    return pd.concat([one for one in (rows, applications) if len(one)] or [rows], ignore_index=True)


def on_device(work: Repetition, device: Device, *, strides: bool = True) -> list[dict[str, float]]:
    """RAJAPerf's ports give each iteration a thread, whereas the threads of our own stride."""
    kernels = [replace(kernel, strides=strides) for kernel in work.kernels]
    return [device_columns(kernel, device, work.footprint_bytes) for kernel in kernels]


def on_host(work: Repetition, cpu_seconds: float, cores: int) -> list[dict[str, float]]:
    return [
        all_cores_columns(kernel, share * cpu_seconds, cores, work.footprint_bytes)
        for kernel, share in zip(work.kernels, work.shares, strict=True)
    ]


def _published(dataset: str, sources: DataAtHand) -> pd.DataFrame:
    twin = twins(dict(sources.benchmarks), dataset)
    rows = read_rajaperf(dataset, sources.downloads)
    rows = rows[rows.program.isin(twin)]
    return rows.assign(
        # Launches and waits depend on the host, so where the store has the same card, its fit is kept apart.
        device=rows.device.where(~rows.device.isin(sources.timings.device), rows.device + PUBLISHED),
        hardware=rows.device,
        label=rows.device,
        kind="gpu",
        benchmark=[twin[program].name for program in rows.program],
        case=rows["size"].astype(str),
        size=[
            twin[program].twin_of[dataset].own_size(size)
            for program, size in zip(rows.program, rows.problem_size, strict=True)
        ],
        generated=False,
        cores=0,
    )


def _stored(sources: DataAtHand) -> pd.DataFrame:
    timings = sources.timings
    known = timings.benchmark.isin(sources.benchmarks) & timings.device.isin(sources.devices)
    rows = timings[known & (timings.device != "serial")]
    kinds = [law_kind(sources.devices[name]) for name in rows.device]
    rows = rows.assign(kind=kinds, cores=rows.threads.fillna(0).astype(int))
    rows = rows[(rows.kind != "cpu") | (rows.serial_seconds.notna() & (rows.cores > 0))]
    if rows.empty:
        return rows
    several = rows.groupby("device").machine.transform("nunique") > 1
    hosts = [host_key(cpu, cores) for cpu, cores in zip(rows.cpu, rows.cores, strict=True)]
    return rows.assign(
        dataset=SUITE,
        hardware=rows.device,
        device=rows.device.where(rows.kind != "cpu", hosts),
        label=rows.device.where(~several | (rows.kind != "cpu"), rows.device + "@" + rows.machine),
        program=rows.benchmark,
        case=rows["size"].astype(str) + ("@" + rows.machine).where(several, ""),
        cpu_seconds=rows.serial_seconds,
        unscored="",
    )
