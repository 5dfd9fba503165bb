"""`portcast fit`"""

import gc
import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from portcast.errors import InputError
from portcast.outputs import claim_output, write_output
from portcast.report.page_outputs import FIT_PAGE

MOST_SUGGESTIONS = 500


class Goal(StrEnum):
    learn = "learn"
    best = "best"


def command(
    table: Annotated[
        Path,
        Argument(
            metavar="TABLE",
            help="Runs, one a row, under a header; or a file of hyperfine, Google Benchmark, sacct, JUBE, "
            "Extra-P or Kernel Tuner. It may be gzipped.",
        ),
    ],
    target: Annotated[
        str | None, Option(metavar="COLUMN", help="The column to predict, such as the time.")
    ] = None,
    parameter: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN", help="A column that you set. Repeat it for each: the others are not fitted."
        ),
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A column that is not read. May be repeated.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="A parameter that only looks like a result. May be repeated."),
    ] = None,
    region: Annotated[
        str | None, Option(metavar="NAME", help="One region of an Extra-P file, or one family of benchmarks.")
    ] = None,
    predict: Annotated[Path | None, Option(metavar="TABLE", help="Settings to predict.")] = None,
    maximize: Annotated[
        bool | None,
        Option(
            "--maximize/--minimize",
            help="Whether the most or the least is best. [default: the least, unless it is a rate]",
        ),
    ] = None,
    constraint: Annotated[
        list[str] | None,
        Option(
            metavar="EXPRESSION",
            help="What a proposed setting must meet, as 'px * py <= 256'. May be repeated.",
        ),
    ] = None,
    fix: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=VALUE", help="Hold a parameter, such as the problem size. May be repeated."),
    ] = None,
    suggest: Annotated[
        int | None, Option(metavar="N", min=1, max=MOST_SUGGESTIONS, help="Give N settings to run next.")
    ] = None,
    goal: Annotated[
        Goal | None, Option(help="Suggest settings to learn the space (the default), or to find the best.")
    ] = None,
    among: Annotated[
        Path | None, Option(metavar="TABLE", help="Suggest from these settings, not from the sampled values.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON alone.")] = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write a page with figures.")] = None,
) -> None:
    """Model your own runs: what matters, the best setting, the scaling law, and what to run next."""
    if html:
        claim_output(html, FIT_PAGE)
    if (goal or among) and not suggest:
        raise InputError("--goal and --among need --suggest N")

    # The libraries make many objects that all stay alive, and collecting among them slows their import.
    gc.disable()
    from portcast.parameters.reading.sources import read_source

    source = read_source(table, target, region)
    if len(source.regions) > 1 and (predict or suggest or constraint):
        raise InputError(
            f"{table} has {len(source.regions)} regions, and --predict, --suggest and --constraint are for "
            f"one: choose it, as in --region {next(iter(source.regions))!r}"
        )

    from portcast.parameters.fit import Fit, Wanted, fit_runs
    from portcast.parameters.proposals import restricted
    from portcast.parameters.reading.tables import Told, read_settings, runs_of
    from portcast.parameters.regions import RegionFits, fit_regions
    from portcast.parameters.views import as_page, as_text

    gc.freeze()
    gc.enable()
    mentioned = [*(constraint or ()), *(text.partition("=")[0].strip() for text in fix or ())]
    told = Told(ignore or (), keep or (), parameter or (), mentioned)
    fit: Fit | RegionFits
    if len(source.regions) > 1:
        fit = fit_regions(source, told, fix or ())
    else:
        (sheet,) = source.regions.values()
        runs = restricted(runs_of(source, sheet, told), constraint or (), fix or ())
        to_predict, candidates = (read_settings(path, runs) if path else None for path in (predict, among))
        wanted = Wanted(suggest, "best" if goal is Goal.best else "learn", candidates) if suggest else None
        fit = fit_runs(runs, to_predict, maximize=maximize, wanted=wanted)
    print(json.dumps(fit.summary, indent=1, allow_nan=False) if as_json else as_text(fit))
    if html:
        write_output(html, as_page(fit, table.name), FIT_PAGE)
