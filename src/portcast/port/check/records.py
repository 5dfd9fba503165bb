"""Ports that were timed on a GPU, in the store and as rows of the end-to-end table."""

from pathlib import Path
from typing import Any

from portcast.port.check.result import PortTiming
from portcast.port.check.workspace import Subject
from portcast.port.patch import Style
from portcast.store.files import Recorder, read_records

TOPIC = "port"
KIND = f"{TOPIC}.timing"


def add_timing(store: Path, subject: Subject, model: Style, timing: PortTiming) -> None:
    """The forecast is kept as it was made, before the port was timed."""
    program = {
        "program": subject.source.resolve().name,
        "command": list(subject.commands[0]),
        "size": subject.size,
    }
    Recorder(store, KIND).add(program | {"model": model} | timing.model_dump())


def end_to_end_rows(store: Path) -> list[dict[str, Any]]:
    """The newest timing of each port, input and machine."""
    rows = {}
    for record in read_records(store, KIND):
        name = f"{record['program']} ({record['model']} patch, {record['compiler']})"
        copied = ("device", "machine", "size", "measured", "forecast", "low", "high")
        row = {key: record[key] for key in copied} | {"benchmark": name, "transfers": "included"}
        rows[record["device"], record["machine"], name, *record["command"]] = row
    return list(rows.values())
