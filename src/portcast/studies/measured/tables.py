"""Tables of what was measured: no model is involved."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from portcast.devices import Device
from portcast.measure.timings import disturbed_timings
from portcast.store.disturbance import reasons_text
from portcast.store.suite_records import DeviceRecord, Probe, TimingRecord
from portcast.suite.catalogue import Benchmark

_WHERE = ["device", "machine", "cpu"]


def speedups(timings: pd.DataFrame, benchmarks: Mapping[str, Benchmark]) -> pd.DataFrame:
    """Each parallel device against one core of its machine, at the size that every device is timed at."""
    main_size = timings["benchmark"].map(lambda name: benchmarks[name].sizes[-1])
    paired = (timings["device"] != "serial") & timings["serial_seconds"].notna()
    rows = timings[paired & ~timings["generated"] & (timings["size"] == main_size)]
    return rows.assign(
        speedup=rows["serial_seconds"] / rows["seconds"],
        speedup_with_copies=rows["serial_seconds"] / rows["end_to_end_seconds"],
    )


def speedups_table(rows: pd.DataFrame) -> pd.DataFrame:
    columns = ["device", "machine", "benchmark", "size", "serial_seconds", "seconds", "speedup"]
    return rows[[*columns, "speedup_with_copies"] if rows["speedup_with_copies"].notna().any() else columns]


def devices_table(
    records: Sequence[TimingRecord],
    timings: pd.DataFrame,
    rows: pd.DataFrame,
    benchmarks: Mapping[str, Benchmark],
) -> pd.DataFrame:
    """One line for each device of each machine, including those whose records are all stale or disturbed."""
    counts = Counter(((each.device, each.machine, each.cpu), each.is_current(benchmarks)) for each in records)
    disturbed = Counter(
        (each.device, each.machine, each.cpu) for each in disturbed_timings(records, benchmarks)
    )
    current = dict(iter(timings.groupby(_WHERE)))
    typical = np.exp(np.log(rows["speedup"]).groupby([rows[column] for column in _WHERE]).mean()).to_dict()
    lines = []
    for where in sorted({where for where, _ in counts}):
        taken = current.get(where, timings[:0])
        noise_percent = 100 * taken["noise"].median()
        lines.append(
            (
                *where,
                taken["benchmark"].nunique(),
                len(taken),
                counts[where, False],
                disturbed[where],
                noise_percent,
                typical.get(where),
            )
        )
    names = ["benchmarks", "timings", "stale", "disturbed", "median_noise_percent", "geometric_mean_speedup"]
    return pd.DataFrame(lines, columns=[*_WHERE, *names]).astype({"geometric_mean_speedup": float})


def disturbed_notes(
    records: Iterable[TimingRecord], timings: pd.DataFrame, benchmarks: Mapping[str, Benchmark]
) -> list[str]:
    """For each machine with disturbed timings: how many are left out, and why."""
    disturbed, notes = disturbed_timings(records, benchmarks), []
    for machine in sorted({each.machine for each in disturbed}):
        own = [each for each in disturbed if each.machine == machine]
        usable = timings.loc[timings["machine"] == machine, ["device", "cpu", "benchmark", "size"]]
        cases = set(usable.itertuples(index=False, name=None))
        older = sum((each.device, each.cpu, each.benchmark, each.size) in cases for each in own)
        notes.append(
            f"{'' if cases else 'All '}{len(own):,} timings of the suite on {machine} were disturbed, and "
            f"are not used ({reasons_text(each.disturbed for each in own)}). "
            + (f"Older timings stand in for {older:,}. " if older else "")
            + "Run the workflow, or the kit, again when that machine is quiet."
        )
    return notes


def newest_probes(records: Iterable[DeviceRecord]) -> dict[tuple[str, str], Probe]:
    """By device and machine."""
    return dict(sorted({(each.device, each.machine): each.probe for each in records if each.probe}.items()))


def copy_rates(probe: Probe) -> pd.DataFrame:
    copies = pd.DataFrame([copy.model_dump() for copy in probe.copies]).sort_values("bytes")
    return copies.assign(gb_per_second=copies["bytes"] / copies["samples_seconds"].map(np.median) / 1e9)


def probes_table(probes: Mapping[tuple[str, str], Probe], devices: Mapping[str, Device]) -> pd.DataFrame:
    """What each GPU achieved, beside its data sheet. Copies are those of the largest size."""
    lines = []
    for (device, machine), probe in probes.items():
        sheet = devices[device].model_dump()["sheet"] or {}
        link = (sheet.get("host_link_bytes_per_second") or np.nan) / 1e9
        for quantity, field, unit in (
            ("memory bandwidth (GB/s)", "memory_bytes_per_second", 1e9),
            ("fp32 (TFLOP/s)", "fp32_flops_per_second", 1e12),
            ("fp64 (TFLOP/s)", "fp64_flops_per_second", 1e12),
            ("launch (\N{MICRO SIGN}s)", "launch_seconds", 1e-6),
            ("launch and wait (\N{MICRO SIGN}s)", "launch_and_wait_seconds", 1e-6),
            ("starting the device (ms)", "startup_seconds", 1e-3),
            ("first launch (ms)", "first_launch_seconds", 1e-3),
        ):
            if (measured := getattr(probe, field)) is not None:  # older probes lack the last two
                lines.append((device, machine, quantity, measured / unit, sheet.get(field, np.nan) / unit))
        largest = copy_rates(probe).groupby(["host_memory", "direction"])["gb_per_second"].last()
        for (memory, direction), rate in largest.items():
            lines.append((device, machine, f"{memory} copy {direction.replace('_', ' ')} (GB/s)", rate, link))
    return pd.DataFrame(lines, columns=["device", "machine", "quantity", "measured", "data_sheet"])
