"""hyperfine's --export-csv and --export-json, as src/export/ of its versions 1.15 to 1.20 writes them."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from portcast.parameters.reading.families import Measurement, family_sheets
from portcast.parameters.reading.numbers import parse
from portcast.parameters.reading.sheet import MOST_ROWS, Sheet, folded, json_cell, json_entries, too_long
from portcast.parameters.reading.values import marks_of, usual_scatter

TOOL = "hyperfine"
CSV_TARGET, JSON_TARGET = "mean", "time"
HEADER = ("command", "mean", "stddev", "median", "user", "system", "min", "max")
EACH_RUN = {"time": "times", "times": "times", "memory_usage_byte": "memory_usage_byte"}

# A number that stands alone or follows a one-letter option. That of sha256sum or python3.11 does not.
_NUMBER = re.compile(r"(?:(?<![^\W_])(?<!\d\.)|(?<=\s-[a-zA-Z]))(\d+(?:\.\d+)?(?:e\d+)?[kKMG]?)(?![^\W_])")


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*\{\s*"results"\s*:', text)) and '"command"' in text


def is_csv(sheet: Sheet) -> bool:
    return set(HEADER) <= set(map(folded, sheet.cells))


def from_csv(sheet: Sheet, *, apart: bool) -> dict[str, Sheet]:
    """A column that hyperfine does not write was added by the user, and is a parameter too."""
    added = [name for name in sheet.cells if folded(name) not in HEADER and not name.startswith("(unnamed")]
    measurements = [
        Measurement(
            line,
            row["command"],
            {name: row[folded(name)] for name in added if row[folded(name)]},
            {name: row[name] for name in HEADER[1:]},
        )
        for line, row in sheet.records()
    ]
    marks = marks_of(sheet, [sheet.column("stddev"), sheet.column("mean")])
    scatter = usual_scatter(*(parse(sheet.cells[name], mark) for name, mark in marks.items()))
    sheets = family_sheets(_named(measurements), "command", sheet.path, apart=apart)
    return {name: replace(one, delimiter=sheet.delimiter, scatter=scatter) for name, one in sheets.items()}


def from_json(text: str, path: Path, target: str, *, apart: bool) -> dict[str, Sheet]:
    """A row for each run if the target was recorded for each, and otherwise one for each command."""
    entries = json_entries(text, "results", "command", path, TOOL)
    # A program such as grep or diff may exit with the same code every time, and mean no failure.
    codes = {json_cell(code) for _, entry in entries for code in _listed(entry, "exit_codes")}
    normal = codes if len(codes) == 1 else {"0"}
    measurements: list[Measurement] = []
    for line, entry in entries:
        given = entry.get("parameters")
        setting = {name: json_cell(value) for name, value in given.items()} if isinstance(given, dict) else {}
        failures = [
            "" if json_cell(code) in normal else "an exit code other than 0"
            for code in _listed(entry, "exit_codes")
        ]
        whole = Measurement(line, json_cell(entry["command"]), setting, {}, max(failures, default=""))
        if folded(target) in EACH_RUN:
            values = _listed(entry, EACH_RUN[folded(target)]) or [None]
            failures = failures if len(failures) == len(values) else [whole.failure] * len(values)
            measurements += [
                replace(whole, results={folded(target): json_cell(value)}, failure=failure)
                for value, failure in zip(values, failures, strict=True)
            ]
        else:
            measurements.append(
                replace(whole, results={name: json_cell(entry.get(name)) for name in HEADER[1:]})
            )
        if len(measurements) > MOST_ROWS:
            raise too_long(path)
    scatter = usual_scatter(
        *(parse([json_cell(e.get(n)) for _, e in entries], ".") for n in ("stddev", "mean"))
    )
    notes = [] if normal == {"0"} else [f"Every run has the exit code {min(normal) or 'of a signal'}."]
    sheets = family_sheets(_named(measurements), "command", path, apart=apart)
    return {name: replace(one, scatter=scatter, notes=notes) for name, one in sheets.items()}


def _listed(entry: dict[str, Any], key: str) -> list[Any]:
    return entry[key] if isinstance(entry.get(key), list) else []


def _named(measurements: list[Measurement]) -> list[Measurement]:
    """Each command as it was before its parameters were filled in."""
    if not any(one.setting for one in measurements):
        return _with_numbers_of_commands(measurements)
    # The value 1 is also in -O1, so no single command shows its template. But at each setting, hyperfine
    # runs the templates in the same order.
    commands: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
    guesses: dict[int, Counter[str]] = defaultdict(Counter)
    places = []
    for one in measurements:
        seen = commands[tuple(one.setting.values())]
        places.append(seen.setdefault(one.family, len(seen)))
        guesses[places[-1]].update([_template(one)] if one.setting else [])
    ordered = len({len(seen) for setting, seen in commands.items() if setting}) == 1
    best = {place: guess.most_common(1)[0][0] for place, guess in guesses.items() if guess}
    ordered &= len(set(best.values())) == len(best)
    return [
        replace(one, family=best[place] if ordered else _template(one)) if one.setting else one
        for one, place in zip(measurements, places, strict=True)
    ]


def _template(one: Measurement) -> str:
    names = {value: name.removeprefix("parameter_") for name, value in one.setting.items() if value}
    values = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(values, lambda found: f"{{{names[found[0]]}}}", one.family) if names else one.family


def _with_numbers_of_commands(measurements: list[Measurement]) -> list[Measurement]:
    """Without parameters, the numbers in which otherwise equal commands differ take their place."""
    pieces = {one.family: _NUMBER.split(one.family) for one in measurements}
    values = defaultdict(set)
    for piece in pieces.values():
        for position in range(1, len(piece), 2):
            values[tuple(piece[::2]), position].add(piece[position])
    named = []
    for one in measurements:
        piece = list(pieces[one.family])
        setting: dict[str, str] = {}
        for position in range(1, len(piece), 2):
            if len(values[tuple(piece[::2]), position]) > 1:
                option = re.search(r"(?:\s--?([a-zA-Z][\w-]*)[ =]?|(\w+)=)$", piece[position - 1][-80:])
                name = (option[1] or option[2]) if option else "size"
                name = f"arg{len(setting) + 1}" if name in setting else name
                setting[name], piece[position] = piece[position], f"{{{name}}}"
        named.append(replace(one, family="".join(piece), setting=setting))
    return named
