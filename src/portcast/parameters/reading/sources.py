"""Which kind of file the runs are in. It is told by the content, since none of them has a fixed suffix."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from portcast.errors import InputError
from portcast.parameters.reading import extrap, google_benchmark, hyperfine, kernel_tuner, sacct
from portcast.parameters.reading.layout import parse_sheet
from portcast.parameters.reading.repeats import numbered_columns
from portcast.parameters.reading.sheet import Sheet, read_text, sheet_of

MOST_REGIONS = 1000
MOST_NAMES_SHOWN = 20


@dataclass(frozen=True)
class TableSource:
    """A sheet for each region of the program. A table has one, without a name.

    `profiled` is for a tool's measurements, where 0 says that something did not run, or too briefly.
    `chosen` says that the file named the target, and the user did not.
    """

    target: str
    regions: dict[str, Sheet]
    profiled: bool = False
    chosen: bool = False


def read_source(path: Path, target: str | None, region: str | None = None) -> TableSource:
    text = read_text(path)
    if extrap.is_text_format(text):
        return _from_experiment(extrap.parse_text(text, path), path, target, region)
    if extrap.is_json_lines(text):
        return _from_experiment(extrap.parse_json_lines(text, path), path, target, region)
    apart = region is not None
    if google_benchmark.is_json(text):
        families = google_benchmark.from_json(text, path, apart=apart)
        return _from_families(families, path, target or google_benchmark.TARGET, region)
    if kernel_tuner.is_cache(text) or kernel_tuner.is_t4(text):
        _refuse_region(path, region)
        parse = kernel_tuner.parse_cache if kernel_tuner.is_cache(text) else kernel_tuner.parse_t4
        sheet = parse(text, path, target)
        return TableSource(sheet.cells.columns[-1], {"": sheet}, chosen=target is None)
    if hyperfine.is_json(text):
        target = target or hyperfine.JSON_TARGET
        return _from_families(hyperfine.from_json(text, path, target, apart=apart), path, target, region)
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        raise InputError(
            f"{path} looks like JSON, but is neither a Kernel Tuner cache nor a file of hyperfine or Google "
            'Benchmark, nor Extra-P\'s JSON Lines, where each line is like {"params": {"p": 8}, "value": 1.5}'
        )
    if start := re.search(r'^\{\s*"(context|results)"\s*:', text[:100_000], re.M):
        line = text.count("\n", 0, start.start()) + 1
        raise InputError(f"{path} has JSON from line {line} on: delete the other text around it")
    google_benchmark.refuse_console_output(text, path)
    return _from_table(text, path, target, region)


def _from_table(text: str, path: Path, target: str | None, region: str | None) -> TableSource:
    usual = [google_benchmark.TARGET, hyperfine.CSV_TARGET, *sacct.TARGETS]
    sheet = parse_sheet(text, path, [target] if target else usual)
    if google_benchmark.is_csv(sheet):
        families = google_benchmark.from_csv(sheet, apart=region is not None)
        return _from_families(families, path, target or google_benchmark.TARGET, region)
    if hyperfine.is_csv(sheet):
        families = hyperfine.from_csv(sheet, apart=region is not None)
        return _from_families(families, path, target or hyperfine.CSV_TARGET, region)
    _refuse_region(path, region)
    if accounting := sacct.is_output(sheet):
        target = target or next(filter(sheet.matches, sacct.TARGETS), None)
    if target is None:
        raise InputError(f"name the column to predict with --target; {path} has {', '.join(sheet.cells)}")
    if not sheet.matches(target) and (repeats := numbered_columns(list(sheet.cells), target)):
        target = repeats[0]
    target = sheet.column(target)
    return TableSource(
        target, {"": sacct.from_sheet(sheet, target) if accounting else sheet}, profiled=accounting
    )


def _refuse_region(path: Path, region: str | None) -> None:
    if region is not None:
        raise InputError(
            f"--region is for the files of Extra-P, Google Benchmark and hyperfine, and {path} is not one"
        )


def _from_families(families: dict[str, Sheet], path: Path, target: str, region: str | None) -> TableSource:
    """A counter may be missing from some families, and `runs_of` then says so for each."""
    if region is not None:
        name = _one_of(list(families), region, "region", "--region", path)
        families = {name: families[name]}
    _check_count(len(families), path)
    sheets = list(families.values())
    having = next((sheet for sheet in sheets if sheet.matches(target)), sheets[0])
    return TableSource(having.column(target), families, profiled=True)


def _check_count(regions: int, path: Path) -> None:
    if regions > MOST_REGIONS:
        raise InputError(f"{path} is above the limit of {MOST_REGIONS:,} regions: choose one with --region")


def _from_experiment(
    experiment: extrap.Experiment, path: Path, target: str | None, region: str | None
) -> TableSource:
    metrics = list(experiment.rows)
    if not metrics:
        raise InputError(f"{path} has no measurements")
    if metrics == [extrap.UNNAMED] or (target is None and len(metrics) == 1):
        metric = metrics[0]
    else:
        metric = _one_of(metrics, target, "metric", "--target", path)
    regions = experiment.rows[metric]
    if region is not None:
        name = _one_of(list(regions), region, "region", "--region", path)
        regions = {name: regions[name]}
    _check_count(len(regions), path)
    target = metric or target or "value"
    sheets = {
        name: replace(sheet_of(rows, [*experiment.parameters, target], path), settings=experiment.parameters)
        for name, rows in regions.items()
    }
    return TableSource(target, sheets, profiled=True)


def _one_of(names: list[str], wanted: str | None, kind: str, option: str, path: Path) -> str:
    matches = [name for name in names if wanted is not None and name.casefold() == wanted.casefold()]
    if wanted in matches or len(matches) == 1:
        return wanted if wanted in matches else matches[0]
    fault = f"several {kind}s" if wanted is None else f"no {kind} {wanted}"
    more = ", ..." if len(names) > MOST_NAMES_SHOWN else ""
    shown = ", ".join(map(repr, names[:MOST_NAMES_SHOWN]))
    raise InputError(f"{path} has {fault}: give {option} one of {shown}{more}")
