"""Reading the CSV that Nsight Compute prints, from its details page or its raw page."""

import csv
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TextIO

from portcast.errors import InputError

MOST_BYTES = 1 << 30
_PERCENT = "avg.pct_of_peak_sustained_elapsed"
_PREFIXES = {"n": 1e-9, "u": 1e-6, "\N{MICRO SIGN}": 1e-6, "m": 1e-3, "": 1.0}
_MULTIPLES = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}
_SECONDS = {prefix + unit: size for prefix, size in _PREFIXES.items() for unit in ("s", "second")}
_HERTZ = {f"{prefix}hz": size for prefix, size in _MULTIPLES.items()} | {
    f"cycle/{unit}": 1 / size for unit, size in _SECONDS.items()
}
_BYTES = {f"{prefix}byte": size for prefix, size in _MULTIPLES.items()}
_SHARE = {"%": 0.01}

# Why ncu collected nothing, by a part of its own message.
REFUSALS = {
    "ERR_NVGPUCTRPERM": (
        "This user may not read the GPU's counters. Run ncu as root, or ask an administrator to set the "
        "driver's option NVreg_RestrictProfilingToAdminUsers=0."
    ),
    "Profiling is not supported on": (
        "This Nsight Compute does not support the GPU. For a Volta card, such as the V100, use the one that "
        "comes with CUDA 12."
    ),
}


def refusal(line: str) -> str | None:
    """What to do about a line in which ncu says that it cannot profile here at all."""
    known = (advice for part, advice in REFUSALS.items() if part in line)
    return next(known, None) if line.startswith("==ERROR==") else None


class Quantity(NamedTuple):
    """Something that portcast reads: its units, and its metric names and section labels, best first."""

    units: dict[str, float]
    names: list[str]


QUANTITIES = {
    "seconds": Quantity(_SECONDS, ["gpu__time_duration.sum", "gpu__time_duration.avg", "Duration"]),
    "core_hertz": Quantity(
        _HERTZ, ["gpc__cycles_elapsed.avg.per_second", "SM Frequency", "sm__cycles_elapsed.avg.per_second"]
    ),
    "memory_hertz": Quantity(
        _HERTZ, ["dram__cycles_elapsed.avg.per_second", "DRAM Frequency", "Memory Frequency"]
    ),
    "dram": Quantity(
        _SHARE,
        [f"gpu__dram_throughput.{_PERCENT}", f"dram__throughput.{_PERCENT}", "DRAM Throughput", "SOL DRAM"],
    ),
    "sm": Quantity(
        _SHARE,
        [f"sm__throughput.{_PERCENT}", "Compute (SM) Throughput", "Compute (SM) [%]", "SM [%]", "SOL SM"],
    ),
    "l1": Quantity(_SHARE, [f"l1tex__throughput.{_PERCENT}"]),
    # The default page gives this one: a share of the cycles in which the unit had work, not of all cycles.
    "l1_while_active": Quantity(
        _SHARE,
        ["l1tex__throughput.avg.pct_of_peak_sustained_active", "L1/TEX Cache Throughput", "SOL L1/TEX Cache"],
    ),
    "active_cycles": Quantity({"cycle": 1.0}, ["sm__cycles_active.avg", "SM Active Cycles"]),
    "cycles": Quantity(
        {"cycle": 1.0}, ["sm__cycles_elapsed.avg", "gpc__cycles_elapsed.max", "Elapsed Cycles"]
    ),
    "dram_bytes": Quantity(_BYTES, ["dram__bytes.sum"]),
    "dram_bytes_read": Quantity(_BYTES, ["dram__bytes_read.sum"]),
    "dram_bytes_written": Quantity(_BYTES, ["dram__bytes_write.sum"]),
}
_WANTED = {
    name.lower(): (quantity, rank)
    for quantity, (_, names) in QUANTITIES.items()
    for rank, name in enumerate(names)
}
_ABSENT = {"", "n/a", "nan", "no data"}
# Numbers follow the locale of whoever ran ncu or saved the file. The key is the decimal mark.
_NUMBER = {
    mark: re.compile(rf"\+?(\d+|[1-9]\d{{0,2}}([{group}' \xa0\u202f]\d{{3}})+)?([{mark}]\d+)?(e[+-]?\d+)?")
    for mark, group in ((".", ","), (",", "."))
}


@dataclass
class CountedLaunch:
    """One launch of a kernel. `values` are in seconds, hertz, bytes, cycles and shares of 1, by quantity."""

    id: str
    kernel: str
    compute_capability: str
    values: dict[str, float] = field(default_factory=dict)


class _Cell(NamedTuple):
    launch: CountedLaunch
    line: int
    metric: str
    unit: str
    text: str


def read_launches(path: Path) -> list[CountedLaunch]:
    """Every launch of the file, with whichever of the quantities it holds."""
    launches: dict[tuple[str, ...], CountedLaunch] = {}
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(
                f"it is over {MOST_BYTES >> 30} GB. Profile fewer launches, with --launch-count."
            )
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            cells = [cell for cell in _cells(file, launches) if cell.text not in _ABSENT]
        if not launches:
            raise ValueError("it lists no kernel launch")
        mark = _decimal_mark(cells)
        for cell in sorted(cells, key=lambda cell: -_WANTED[cell.metric][1]):
            cell.launch.values[_WANTED[cell.metric][0]] = _value(cell, mark)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None
    return list(launches.values())


def _rows(file: TextIO) -> Iterator[tuple[int, list[str]]]:
    """The header and the rows under it. Above it stand ncu's banner and the program's own output."""
    refused = None
    for start, line in enumerate(file, 1):
        refused = refused or refusal(line)
        if re.search("kernel[ _]name", line, re.IGNORECASE):
            for separator in ",;\t|":
                header = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                if _is_header(header):
                    yield start, header
                    reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
                    yield from ((start + reader.line_num, row) for row in reader)
                    return
    if refused:
        raise ValueError(f"it holds Nsight Compute's error instead of a profile. {refused}")
    raise ValueError(
        'it is not Nsight Compute CSV in UTF-8: no line has the columns "ID" and "Kernel Name". '
        "`ncu --import REPORT.ncu-rep --csv > profile.csv` converts a report."
    )


def _name(cell: str) -> str:
    """A column's or metric's name in lower case. Metrics have double underscores, and keep them."""
    return " ".join((cell if "__" in cell else cell.replace("_", " ")).lower().split())


def _metric(cell: str) -> str:
    """With `--print-metric-name label-name`, the name follows the label in brackets."""
    return _name(cell.rpartition("(")[2].rstrip(")") if "__" in cell else cell)


def _is_header(row: list[str]) -> bool:
    return {"id", "kernel name"} <= set(map(_name, row))


def _cells(file: TextIO, launches: dict[tuple[str, ...], CountedLaunch]) -> Iterator[_Cell]:
    header: list[str] = []
    wanted: list[str] = []
    units: dict[str, str] = {}
    part = 0  # files joined end to end repeat the header and the IDs
    for line, cells in _rows(file):
        cells = [cell.strip() for cell in cells]
        if not any(cell.isdigit() for cell in cells[:2]) and _is_header(cells):
            header, units, part = list(map(_name, cells)), {}, part + 1
            wanted = [name for name in header if name in _WANTED]
            continue
        row = dict(zip(header, cells, strict=False))
        row["id"] = row.get("id", "").removesuffix(".0")  # as pandas saves a raw page
        if not row["id"].isdigit():
            if row["id"] and row.get("kernel name") and not cells[0].startswith("=="):
                raise ValueError(f"line {line}: the ID {row['id'][:40]!r} is not a launch's number")
            units = units or {name: row[name] for name in wanted if row.get(name)}
            continue
        needed = ["kernel name", *(["metric value"] if "metric name" in header else wanted)]
        if absent := [name for name in needed if name not in row]:
            raise ValueError(f"line {line} has no {absent[0]!r}. Was the file cut short?")
        if any(cells[len(header) :]):
            raise ValueError(
                f"line {line} has more cells than the header. Put quotes around cells with commas."
            )
        key = (str(part), row["id"], row.get("process id", ""), row["kernel name"])
        launch = launches.setdefault(
            key, CountedLaunch(row["id"], row["kernel name"], row.get("cc", "").replace(",", "."))
        )
        if "metric name" not in header:
            yield from (_Cell(launch, line, name, units.get(name, ""), row[name].lower()) for name in wanted)
        elif (metric := _metric(row.get("metric name", ""))) in _WANTED:
            yield _Cell(launch, line, metric, row.get("metric unit", ""), row["metric value"].lower())


def _decimal_mark(cells: list[_Cell]) -> str:
    """The one mark that reads every number of the file."""
    marks = set(_NUMBER)
    for cell in cells:
        fitting = {mark for mark, number in _NUMBER.items() if number.fullmatch(cell.text)}
        if not fitting & marks:
            why = "is not written like the numbers above it" if fitting else "is not a number of zero or more"
            raise ValueError(f"line {cell.line}: {cell.text[:40]!r} for {cell.metric} {why}")
        marks &= fitting
    # ncu itself groups digits with commas, and always shows decimals somewhere in a real profile.
    return "." if "." in marks else ","


def _value(cell: _Cell, mark: str) -> float:
    units = QUANTITIES[_WANTED[cell.metric][0]].units
    if (scale := units.get(cell.unit.lower())) is None:
        found = (
            f"the unit {cell.unit[:40]!r}" if cell.unit else "no unit (a raw page has them under its header)"
        )
        raise ValueError(f"line {cell.line}: {cell.metric} has {found}. Known: {', '.join(units)}")
    digits = re.sub(rf"[^\de+\-{mark}]", "", cell.text).replace(",", ".")
    if not re.search(r"^\+?[\d.]", digits) or not math.isfinite(value := float(digits) * scale):
        raise ValueError(f"line {cell.line}: {cell.text[:40]!r} for {cell.metric} is not a usable number")
    return value
