"""Timing a program at sampled settings. Each run is stored as it ends, so a stopped sweep resumes."""

import math
import os
import random
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from portcast.config.expressions import Setting, Value, fill
from portcast.config.measure import BUSY_LIMIT
from portcast.config.parameters import Sweep
from portcast.errors import InputError, PortcastError, say
from portcast.parameters.competition import Competition
from portcast.store.disturbance import REASONS, SHORT_SPELL_SHARE, is_disturbed
from portcast.store.files import Recorder, StoredRecord, machine_name, read_records

KIND = "parameters.run"
MOST_FRUITLESS_DRAWS = 100_000
MOST_FAILURES_AT_THE_START = 20
OUTPUT_TAIL_BYTES = 4 << 20
TIMED_OUT = "no end after"

SweepRun = tuple[Setting, int]  # a setting, and the number of its repeat


def key_of(setting: Setting) -> tuple[tuple[str, Value], ...]:
    return tuple(sorted(setting.items()))


def sample_settings(sweep: Sweep, seed: int) -> list[Setting]:
    """Distinct allowed settings, drawn uniformly. Asking for more keeps the earlier ones."""
    generator = random.Random(seed)
    found: dict[object, Setting] = {}
    fruitless = 0
    while len(found) < sweep.samples and fruitless < MOST_FRUITLESS_DRAWS:
        setting = sweep.draw(generator)
        fruitless += 1
        if key_of(setting) not in found and _allows(sweep, setting):
            found[key_of(setting)] = setting
            fruitless = 0
    if not found:
        raise InputError(f"none of {fruitless:,} settings drawn meets {' and '.join(sweep.constraints)}")
    return list(found.values())


def _allows(sweep: Sweep, setting: Setting) -> bool:
    try:
        return sweep.allows(setting)
    except ValueError as error:
        raise InputError(str(error)) from None


def _identity(name: str, sweep: Sweep) -> dict[str, Any]:
    """What must agree for two runs to be of one experiment."""
    return {"space": name, **sweep.model_dump(include={"command", "seconds_pattern", "revision"})}


def current_records(store: Path, name: str, sweep: Sweep, machine: str | None = None) -> list[StoredRecord]:
    """The latest outcome of each run that the sweep, as it is now declared, could have made.

    It is a disturbed one only where the store has no other.
    """
    identity = _identity(name, sweep).items()
    latest: dict[object, StoredRecord] = {}
    for record in read_records(store, KIND):
        if (
            identity <= record.items()
            and machine in (None, record["machine"])
            and _allows(sweep, record["setting"])
        ):
            run = key_of(record["setting"]), record["repeat"]
            if not is_disturbed(record) or is_disturbed(latest.get(run, record)):
                latest[run] = record
    return list(latest.values())


def run_sweep(
    store: Path,
    name: str,
    sweep: Sweep,
    *,
    seed: int,
    busy_limit: float = BUSY_LIMIT,
    job: int = 0,
    this_machine_only: bool = False,
) -> int:
    """Make the runs that the store lacks, and return how many were disturbed.

    Job number `job` of the sweep's `jobs` takes its share of them.
    """
    records = partial(current_records, store, name, sweep, machine_name() if this_machine_only else None)
    make_runs = partial(_make_runs, Recorder(store, KIND), name, sweep, busy_limit)
    settings = retakes = 0
    for batch in _batches(sweep, seed, records):
        settings += len(batch)
        stored = records()
        works = any(not record["failure"] for record in stored)
        pending = _pending(name, sweep, batch[job :: sweep.jobs], stored, works=works)
        disturbed = make_runs(pending, works=works)
        if 0 < len(disturbed) <= SHORT_SPELL_SHARE * len(pending):
            disturbed = make_runs(disturbed, works=True)
        retakes += len(disturbed)
    if settings < sweep.samples:
        say(f"{name}: only {settings} distinct settings were found, of the {sweep.samples} asked for")
    if retakes:
        say(f"{name}: {retakes} runs are not used, since {REASONS['busy']}. The next run makes them again.")
    return retakes


def _batches(sweep: Sweep, seed: int, records: Callable[[], list[StoredRecord]]) -> Iterator[list[Setting]]:
    """The settings to run. Each batch has run before the next is chosen."""
    if sweep.sampling == "random":
        yield sample_settings(sweep, seed)
        return
    # Imported here because the models take seconds to load, and a random sweep needs none.
    from portcast.parameters.sampling import CANDIDATES, first_count, next_batch

    drawn = sample_settings(sweep.model_copy(update={"samples": CANDIDATES}), seed)
    done = {key_of(record["setting"]): record["setting"] for record in records()}
    batch = list(({key_of(setting): setting for setting in drawn[: first_count(sweep)]} | done).values())
    count = 0
    while batch:
        yield batch
        count += len(batch)
        batch = (
            next_batch(sweep, sweep.sampling, records(), drawn, seed + count) if count < sweep.samples else []
        )


def _pending(
    name: str, sweep: Sweep, settings: list[Setting], records: list[StoredRecord], *, works: bool
) -> list[SweepRun]:
    failed = {
        (key_of(record["setting"]), record["repeat"]): bool(record["failure"])
        for record in records
        if not is_disturbed(record)
    }
    # Repeats come in rounds, so that a slow spell of the machine does not take all those of one setting.
    planned = [(s, repeat) for repeat in range(sweep.repeats) for s in settings]
    pending = [(s, repeat) for s, repeat in planned if (key_of(s), repeat) not in failed]
    if sweep.retry_failed or not works:  # if nothing ever ran, the fault was not that of the settings
        pending += [(s, repeat) for s, repeat in planned if failed.get((key_of(s), repeat))]
    say(f"{name}: {len(planned) - len(pending)} of {len(planned)} runs are already in the store")
    return pending


def _make_runs(
    recorder: Recorder, name: str, sweep: Sweep, busy_limit: float, pending: list[SweepRun], *, works: bool
) -> list[SweepRun]:
    """Store each of these runs, and return those that were disturbed."""
    competition, disturbed = Competition(), []
    for count, (setting, repeat) in enumerate(pending, 1):
        command = fill(sweep.command, setting)
        seconds, failure = time_command(command, sweep)
        share = competition.share_of_last_run()
        # Other programs can cause a timeout, but no other failure.
        busy = share > busy_limit and (not failure or failure.startswith(TIMED_OUT))
        if busy:
            disturbed.append((setting, repeat))
        outcome = {"setting": setting, "repeat": repeat, "seconds": seconds, "failure": failure}
        mark = {"busy_share": share, "disturbed": "busy" if busy else ""}
        recorder.add(_identity(name, sweep) | outcome | mark)
        said = f"failed, {failure}" if failure else f"{seconds:.4g} s"
        say(f"{count}/{len(pending)} {command}: {said}{', disturbed' if busy else ''}")
        works = works or not failure
        if not works and count == min(len(pending), MOST_FAILURES_AT_THE_START):
            # A job with a small share may have drawn only bad settings; the study reports what is left.
            if sweep.jobs > 1 and count < MOST_FAILURES_AT_THE_START:
                break
            raise PortcastError(
                f"sweep {name}: all of {count} runs failed, the last being `{command}` ({failure}). "
                "Mend the command and run again: they will be tried again."
            )
    return disturbed


def time_command(command: str, sweep: Sweep) -> tuple[float | None, str]:
    """The seconds of one run, or why it failed."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        status, seconds = _run(command, sweep.timeout_seconds, output, errors)
        printed, complaints = _tail(output), _tail(errors)
    if seconds >= sweep.timeout_seconds:
        return None, f"{TIMED_OUT} {sweep.timeout_seconds:g} s"
    if status != 0:
        cause = f"exit status {status}" if status > 0 else f"signal {-status}"
        return None, ": ".join([cause, *complaints.strip().splitlines()[-1:]])[:300]
    if sweep.seconds_pattern is None:
        return seconds, ""
    return _reported_seconds(sweep.seconds_pattern, [printed, complaints])


def _reported_seconds(pattern: str, streams: Iterable[str]) -> tuple[float | None, str]:
    for text in streams:
        if matches := re.findall(pattern, text, re.MULTILINE):
            with suppress(ValueError):
                # Fortran writes a double's exponent with a D.
                if 0 < (seconds := float(matches[-1].upper().replace("D", "E"))) < math.inf:
                    return seconds, ""
            return None, f"the printed time {matches[-1][:40]!r} is not a positive number"
    return None, "nothing that it printed matches seconds_pattern"


def _run(command: str, timeout_seconds: float, output: IO[bytes], errors: IO[bytes]) -> tuple[int, float]:
    start = time.perf_counter()
    process = subprocess.Popen(
        command, shell=True, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, process_group=0
    )

    def end_all() -> None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    # A wait with a timeout polls, which would add up to 50 ms to the time.
    alarm = threading.Timer(timeout_seconds, end_all)
    try:
        alarm.start()
        status = process.wait()
        seconds = time.perf_counter() - start
    finally:
        alarm.cancel()
        end_all()
    if status in (-signal.SIGTERM, 128 + signal.SIGTERM):
        time.sleep(1)  # a scheduler ends every process of a job: if our turn comes, this was no failure
    return status, seconds


def _tail(stream: IO[bytes]) -> str:
    stream.seek(max(stream.seek(0, os.SEEK_END) - OUTPUT_TAIL_BYTES, 0))
    return stream.read().decode(errors="replace")
