"""The append-only store of measurements: `<store>/<topic>/*.jsonl`, one record a line.

Every file has one writer, so nodes that share a file system need no lock (appends over NFS are not atomic).
A killed writer loses at most the line that it was writing. A record's kind is `topic.name`.
"""

import hashlib
import json
import logging
import os
import platform
import secrets
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from portcast.paths import RESOURCES
from portcast.versioned import Format

RECORD = Format("measurement record")
FORMAT = RECORD.version
MACHINE_VARIABLE = "PORTCAST_MACHINE"
SHIPPED = RESOURCES / "measurements"

StoredRecord = dict[str, Any]


def machine_name() -> str:
    return os.environ.get(MACHINE_VARIABLE) or platform.node()


def unique_stem() -> str:
    """A file name that no other writer picks, and that sorts by time."""
    return f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(6)}"


def topic_of(kind: str) -> str:
    return kind.partition(".")[0]


class Recorder:
    """Appends records of one kind to a file of its own. Each is on disk when `add` returns."""

    def __init__(self, store: Path, kind: str) -> None:
        self.kind = kind
        self.path = Path(store) / topic_of(kind) / f"{unique_stem()}.jsonl"

    def add(self, fields: Mapping[str, Any], machine: str = "", taken_at: str = "") -> StoredRecord:
        """Store `fields` in the envelope: `format`, `kind`, and by default this machine and this time."""
        envelope = {
            "format": FORMAT,
            "kind": self.kind,
            "machine": machine or machine_name(),
            "taken_at": taken_at or f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}",
        }
        if taken := envelope.keys() & fields.keys():
            raise ValueError(f"{min(taken)} belongs to the envelope")
        record = {**envelope, **fields}
        line = json.dumps(record, allow_nan=False) + "\n"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as file:
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
        return record


def identity(record: StoredRecord) -> str:
    """What makes two records the same one, however their lines are spaced or ordered."""
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()


def has_envelope(value: object) -> bool:
    return (
        isinstance(value, dict)
        and type(value.get("format")) is int
        and all(isinstance(value.get(key), str) for key in ("kind", "machine", "taken_at"))
    )


def topic_files(store: Path, topic: str) -> list[Path]:
    """The project's own recordings, then the user's."""
    return [
        path for folder in (SHIPPED, Path(store)) for path in sorted((folder / topic).glob("[!.]*.jsonl"))
    ]


def read_records(store: Path, kind: str) -> list[StoredRecord]:
    """Every record of a kind (or of a whole topic), once, oldest first."""
    found = {
        identity(record): record
        for path in topic_files(store, topic_of(kind))
        for record in _whole_records(path)
        if kind in (record["kind"], topic_of(record["kind"]))
    }
    return sorted(found.values(), key=lambda record: record["taken_at"])


@cache
def shipped_machines() -> frozenset[str]:
    """Those that the project's own recordings were taken on."""
    paths = SHIPPED.glob("*/*.jsonl")
    return frozenset(record["machine"] for path in paths for record in _whole_records(path))


def _whole_records(path: Path) -> Iterator[StoredRecord]:
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if isinstance(record, dict):
                record = RECORD.upgraded(record, f"{path}, line {number},")
            if has_envelope(record):
                yield record
            elif line.strip():
                logging.getLogger(__name__).warning(
                    "%s, line %d, is not a whole record: skipped", path, number
                )


def listing(store: Path, topic: str) -> str:
    """A topic's files and their sizes. Files are only appended to, so it changes with every new record."""
    return "".join(f"{path.name} {path.stat().st_size}\n" for path in topic_files(store, topic))
