"""Adding a kit's records to the store."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from portcast.devices import Device, load_devices
from portcast.errors import InputError
from portcast.files import read_limited, write_file
from portcast.measure.timings import disturbed_timings
from portcast.store.disturbance import Disturbance
from portcast.store.files import RECORD, StoredRecord, has_envelope, identity, read_records, topic_of
from portcast.store.suite_records import (
    TOPIC,
    DeviceRecord,
    TimingRecord,
    benchmarks_of,
    resolve,
    stored_records,
    validate_record,
)

MOST_BYTES = 256_000_000
MOST_BROKEN_LINES = 1000


@dataclass(frozen=True)
class Imported:
    added: dict[str, int]  # timings, by device
    already_there: int
    stale: int  # of those added
    disturbed: list[Disturbance]  # the marks of those added that no later timing of the file replaces
    broken_lines: list[int]
    cut_short: bool


def import_records(
    path: Path, store: Path, device_folders: Iterable[Path] = (), benchmark_folders: Iterable[Path] = ()
) -> Imported:
    """Add the file's whole records that the store lacks. If any is invalid, nothing is added."""
    lines, broken = _read_lines(path)
    checked = {number: validate_record(record, f"{path}, line {number},") for number, record in lines.items()}
    described = [record for record in stored_records(store) if isinstance(record, DeviceRecord)]
    suite = resolve([*described, *checked.values()], load_devices(device_folders))
    numbers = [number for number, record in checked.items() if isinstance(record, TimingRecord)]
    filed = dict(zip(numbers, suite.timings, strict=True))
    for number, timing in filed.items():
        if fault := _misfiled(timing, suite.described):
            raise InputError(f"{path}, line {number}, is filed under {timing.device}, {fault}")

    seen = {identity(record) for record in read_records(store, TOPIC)}
    new = {}
    for number, record in lines.items():
        if (key := identity(record)) not in seen:
            seen.add(key)
            new[number] = record
    added = [timing for number, timing in filed.items() if number in new]
    benchmarks = benchmarks_of(added, benchmark_folders)
    if new:
        name = f"imported-{identity({'records': list(new.values())})[:24]}.jsonl"
        write_file(store / TOPIC / name, "".join(json.dumps(record) + "\n" for record in new.values()))
    return Imported(
        added=dict(sorted(Counter(timing.device for timing in added).items())),
        already_there=len(filed) - len(added),
        stale=sum(not timing.is_current(benchmarks) for timing in added),
        disturbed=[timing.disturbed or "" for timing in disturbed_timings(added, benchmarks)],
        broken_lines=broken,
        cut_short=bool(broken) and broken[-1] > max(lines),
    )


def _read_lines(path: Path) -> tuple[dict[int, StoredRecord], list[int]]:
    """The records by line number, and the numbers of the lines that are not JSON."""
    content = read_limited(path, MOST_BYTES, "No kit writes that much.")
    foreign = f"{path} is not a file of portcast's measurements"
    records, broken = {}, []
    for number, line in enumerate(content.splitlines(), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            broken.append(number)
            if len(broken) > MOST_BROKEN_LINES:
                raise InputError(f"{foreign}: over {MOST_BROKEN_LINES} of its lines are not JSON") from None
            continue
        if isinstance(record, dict) and "kind" in record:
            record = RECORD.upgraded(record, f"{path}, line {number},")
        if not has_envelope(record):
            raise InputError(f"{foreign}: line {number} lacks a record's format, kind, machine or taken_at")
        if topic_of(record["kind"]) != TOPIC:
            raise InputError(
                f"{path}, line {number}, is a record of kind {record['kind']}, which no kit writes"
            )
        records[number] = record
    if not records:
        raise InputError(f"{foreign}: it holds no whole record. Import the file that a kit's run.sh wrote.")
    return records, broken


def _misfiled(timing: TimingRecord, devices: Mapping[str, Device]) -> str | None:
    device = devices.get(timing.device)
    if device is None:
        return "which neither a device file nor a record describes"
    if device.forecast_only or device.build is None:
        return "which is forecast only"
    if device.build.backend != timing.result.backend:
        return f"but its build is {timing.result.backend}, not {device.build.backend}"
    ran_on = timing.result.gpu or timing.found
    if device.detect and not device.detect.matches(ran_on):
        return f"but it ran on {ran_on}"
    return None
