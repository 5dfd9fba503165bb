"""Kernel Tuner's cache files, as `process_cache` and `store_cache` of its version 1 write them.

The published caches also come in the T4 results format, which its `store_output_file` writes.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from portcast.errors import InputError
from portcast.parameters.reading.sheet import Row, Sheet, json_cell, json_entries, sheet_of
from portcast.parameters.reading.values import usual_scatter

FAILURES = ("ErrorConfig", "InvalidConfig", "CompilationFailedConfig", "RuntimeFailedConfig")
SCATTER_ENTRIES = 500


def is_cache(text: str) -> bool:
    return bool(re.match(r"\s*\{", text)) and '"tune_params_keys"' in text


def parse_cache(text: str, path: Path, target: str | None) -> Sheet:
    """The tuned parameters and, last, the target. An entry's other fields are results, and are not read."""
    cache = _loaded(text, path)
    names, entries = cache.get("tune_params_keys"), cache.get("cache")
    if not (
        isinstance(names, list)
        and isinstance(entries, dict)
        and all(isinstance(name, str) for name in names)
        and all(isinstance(entry, dict) for entry in entries.values())
    ):
        raise InputError(f'{path} is not a whole Kernel Tuner cache: it needs "tune_params_keys" and "cache"')
    target = target or str(cache.get("objective") or "time")
    target = _result(target, list(entries.values()), names, path)
    sheet = sheet_of(_rows(text, entries, names, target), [*names, target], path)
    declared = cache["tune_params"] if isinstance(cache.get("tune_params"), dict) else {}
    lists = {name: values for name, values in declared.items() if isinstance(values, list)}
    return replace(
        sheet,
        settings=names,
        declared={name: list(map(json_cell, values)) for name, values in lists.items()},
        scatter=_scatter([entry.get("times") for entry in entries.values()]),
    )


def is_t4(text: str) -> bool:
    return bool(re.match(r"\s*\{", text)) and '"configuration"' in text and '"invalidity"' in text


def parse_t4(text: str, path: Path, target: str | None) -> Sheet:
    entries = json_entries(text, "results", "configuration", path, "the T4 format")
    try:
        names = list(entries[0][1]["configuration"])
        target = target or str((entries[0][1].get("objectives") or ["time"])[0])
        values = [
            {one["name"]: one["value"] for one in entry.get("measurements", ())} | entry["configuration"]
            for _, entry in entries
        ]
        timings = [entry.get("times", {}).get("runtimes") for _, entry in entries]
    except (TypeError, LookupError, AttributeError):
        raise InputError(
            f'{path} is not a whole T4 file: each result needs a "configuration" and named "measurements"'
        ) from None
    columns = [*names, _result(target, values, names, path)]
    rows = (
        (line, [json_cell(row.get(name)) for name in columns])
        for (line, _), row in zip(entries, values, strict=True)
    )
    unusable = {
        position: f"the invalidity {json_cell(entry['invalidity'])}"
        for position, (_, entry) in enumerate(entries)
        if entry.get("invalidity", "correct") != "correct"
    }
    return replace(
        sheet_of(rows, columns, path), settings=names, unusable=unusable, scatter=_scatter(timings)
    )


def _result(target: str, entries: list[dict[str, Any]], names: list[str], path: Path) -> str:
    """The target's name as the file has it."""
    results = {
        str(name): None
        for entry in entries
        for name, value in entry.items()
        if name not in names and isinstance(value, int | float)
    }
    if not results or target in results:
        return target
    matches = [name for name in results if name.casefold() == target.casefold()]
    if len(matches) != 1:
        raise InputError(f"{path} has no result {target}; its results are {', '.join(results)}")
    return matches[0]


def _scatter(timings: list[Any]) -> float | None:
    """An entry's time is the mean of several timings, which it keeps."""
    some = [
        times
        for times in timings[:: len(timings) // SCATTER_ENTRIES + 1]
        if isinstance(times, list) and len(times) > 1 and all(isinstance(one, float) for one in times)
    ]
    with np.errstate(all="ignore"):
        return usual_scatter(np.array([np.std(t) for t in some]), np.array([np.mean(t) for t in some]))


def _loaded(text: str, path: Path) -> dict[str, Any]:
    """While tuning goes on, and after it was stopped, the file lacks its last two braces."""
    text = text.rstrip()
    closed = text.removesuffix(",") + "}}" if text.endswith((",", "{")) else text
    try:
        return dict(json.loads(closed))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not a whole Kernel Tuner cache ({error}). If its last line was cut short, delete it."
        ) from None


def _rows(text: str, entries: dict[str, dict[str, Any]], names: list[str], target: str) -> Iterator[Row]:
    starts = re.compile(r'"[^"]*"\s*:\s*\{').finditer
    opening = re.search(r'"cache"\s*:\s*\{', text)
    line, position = 1, 0
    found = starts(text, opening.end() if opening else 0)
    for key, entry in entries.items():
        start = next((match.start() for match in found if match[0].startswith(json.dumps(key))), position)
        line, position = line + text.count("\n", position, start), start
        # Older releases put the failure in the objective's field, and newer ones in __error__.
        failure = next((value for value in entry.values() if value in FAILURES), None)
        yield line, [*(json_cell(entry.get(name)) for name in names), failure or json_cell(entry.get(target))]
