"""Ports that were timed on another machine, in the store and as rows of the end-to-end table."""

from pathlib import Path
from typing import Any

from portcast.port.check.records import TOPIC
from portcast.store.files import Recorder, StoredRecord, read_records

KIND = f"{TOPIC}.kit_timing"


def add_timing(store: Path, fields: StoredRecord, machine: str, taken_at: str) -> bool:
    """Whether it is new."""
    key = machine, taken_at, fields["patch_sha256"], fields["ported_seconds"]
    stored = read_records(store, KIND)
    if any(
        (one["machine"], one["taken_at"], one["patch_sha256"], one["ported_seconds"]) == key for one in stored
    ):
        return False
    Recorder(store, KIND).add(fields, machine, taken_at)
    return True


def end_to_end_rows(store: Path) -> list[dict[str, Any]]:
    """The newest timing of each port, input and machine, if the forecast is that of its own patch."""
    rows = {}
    for record in read_records(store, KIND):
        if record["forecast_is_of_this_patch"]:
            name = f"{record['program']} ({record['model']} patch, {record['compiler']})"
            row = {key: record[key] for key in ("device", "machine", "measured", "forecast", "low", "high")}
            row |= {"benchmark": name, "size": None, "transfers": "included"}
            rows[record["device"], record["machine"], name, *record["command"]] = row
    return list(rows.values())
