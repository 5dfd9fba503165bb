"""Google Benchmark's CSV and JSON, as its csv_reporter.cc and json_reporter.cc write them (1.5 to 1.9)."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from portcast.errors import InputError
from portcast.parameters.reading.families import Measurement, family_sheets
from portcast.parameters.reading.names import SECONDS_IN
from portcast.parameters.reading.numbers import parse
from portcast.parameters.reading.sheet import Sheet, folded, json_cell, json_entries
from portcast.parameters.reading.values import marks_of

TOOL = "Google Benchmark"
TARGET = "real_time"
HEADER = ("name", "iterations", "real_time", "cpu_time")
TIMES = ("real_time", "cpu_time")
# The parts of a name that say how it was timed (benchmark_api_internal.cc).
OPTIONS = re.compile(r"(min_time|min_warmup_time|iterations|repeats):.*|(real|manual|process)_time")
NO_RESULTS = {
    *("name", "run_name", "run_type", "family_index", "per_family_instance_index", "repetitions"),
    *("repetition_index", "threads", "time_unit", "label", "aggregate_name", "aggregate_unit"),
    *("error_occurred", "error_message", "skipped", "skip_message"),
}

Entry = tuple[int, dict[str, str]]


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*\{\s*"(context|benchmarks)"', text)) and '"benchmarks"' in text


def is_csv(sheet: Sheet) -> bool:
    return set(HEADER) <= set(map(folded, sheet.cells))


def refuse_console_output(text: str, path: Path) -> None:
    if re.search(r"^Benchmark +Time +CPU +Iterations", text[:100_000], re.M):
        raise InputError(
            f"{path} is {TOOL}'s console output, which rounds the times: run with --benchmark_out=FILE.json"
        )


def from_json(text: str, path: Path, *, apart: bool) -> dict[str, Sheet]:
    entries = [
        (line, {key: json_cell(value) for key, value in entry.items()})
        for line, entry in json_entries(text, "benchmarks", "name", path, TOOL)
    ]
    return _sheets(entries, dict.fromkeys(TIMES, "."), path, ",", apart)


def from_csv(sheet: Sheet, *, apart: bool) -> dict[str, Sheet]:
    marks = {folded(name): mark for name, mark in marks_of(sheet, sheet.cells).items()}
    return _sheets(list(sheet.records()), marks, sheet.path, sheet.delimiter, apart)


def _sheets(
    entries: list[Entry], marks: dict[str, str], path: Path, delimiter: str, apart: bool
) -> dict[str, Sheet]:
    runs = list(_runs(entries))
    units = (entry.get("time_unit", "").lower() for _, entry in runs)
    unit = next((unit for unit in units if unit in SECONDS_IN), "ns")
    measurements = []
    for line, entry in runs:
        results = {name: text for name, text in entry.items() if name not in NO_RESULTS and text}
        factor = SECONDS_IN.get(entry.get("time_unit", "").lower() or unit, np.nan) / SECONDS_IN[unit]
        for name in TIMES if factor != 1 else ():
            value = factor * parse([results.get(name, "")], marks[name])[0]
            results[name] = f"{value:.9e}".replace(".", marks[name])
        failure = _failure(entry) or ("an unknown time_unit" if np.isnan(factor) else "")
        measurements.append(Measurement(line, *_parts(entry["name"]), results, failure))
    sheets = family_sheets(measurements, "benchmark", path, apart=apart)
    notes = [f"The times are in {unit}."]
    return {name: replace(sheet, delimiter=delimiter, notes=notes) for name, sheet in sheets.items()}


def _runs(entries: list[Entry]) -> Iterator[Entry]:
    """The repetitions, and not their statistics. Where only those were reported, the mean stands in."""
    names = {entry["name"] for _, entry in entries}
    for line, entry in entries:
        base, _, statistic = entry["name"].rpartition("_")
        summary = entry.get("run_type") == "aggregate" or statistic in ("BigO", "RMS")
        # The CSV does not mark statistics, but every repeated benchmark has these two.
        summary |= "run_type" not in entry and {f"{base}_mean", f"{base}_stddev"} <= names
        if not summary:
            yield line, entry
        elif statistic == "mean" and base not in names:
            yield line, entry | {"name": base}


def _parts(name: str) -> tuple[str, dict[str, str]]:
    """BM_Copy/rows:16/4/real_time/threads:2 is of the family BM_Copy, at rows, arg2 and threads."""
    function, *parts = name.split("/")
    family, arguments = [function], []
    for part in parts:
        if OPTIONS.fullmatch(part):
            continue
        if found := re.fullmatch(r"(?:(.+):)?(-?\d+(?:\.\d+)?)", part):
            arguments.append((found[1], found[2]))
        else:
            family.append(part)
    alone = sum(key != "threads" for key, _ in arguments) == 1
    setting = {key or ("size" if alone else f"arg{n}"): value for n, (key, value) in enumerate(arguments, 1)}
    return "/".join(family), setting


def _failure(entry: dict[str, str]) -> str:
    if entry.get("error_occurred", "").lower() == "true":
        return "an error in the benchmark"
    # In the CSV, a benchmark that was skipped on purpose has error_occurred false, and a message.
    return "a skipped benchmark" if entry.get("skipped") == "true" or entry.get("error_message") else ""
