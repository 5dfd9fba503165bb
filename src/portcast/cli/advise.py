"""`portcast advise`"""

import json
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from portcast.cli.profile import (
    ExitStatus,
    Instrument,
    SourceOption,
    StopSeconds,
    StopSteps,
    Timeout,
    profile_program,
    refuse_unless_positive,
    stop_wish,
)
from portcast.cli.settings import ConfigOption, read_settings
from portcast.cli.sizes import MOST_PROFILES, Sizes, refuse_lone_size, sized_runs
from portcast.errors import InputError, say

if TYPE_CHECKING:
    from portcast.config import Config

_AMOUNT = re.compile(r"\d{1,12}(\.\d*)?|\.\d+")


def command(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="PROFILE... | --build CMD -- PROGRAM ARGS...",
            help="Saved profiles of one program or, with --build, how to run it.",
        ),
    ],
    build: Annotated[
        str | None,
        typer.Option(metavar="CMD", help="Profile first; the shell command that builds the program."),
    ] = None,
    device: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A device to forecast; repeat for more. [default: all]"),
    ] = None,
    baseline: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The rival: host, or a CPU node such as epyc-9654. [default: the one that fits each device]",
        ),
    ] = None,
    target_speedup: Annotated[
        float | None, typer.Option(metavar="X", help="Say what it takes to run X times as fast as one core.")
    ] = None,
    assume_parallel: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE:LINE", help="Treat this loop as parallel; repeat for more."),
    ] = None,
    size: Annotated[
        float | None,
        typer.Option(metavar="N", help="Forecast this size, from profiles at two or more others."),
    ] = None,
    sizes: Sizes = None,
    anchor: Annotated[
        str | None,
        typer.Option(metavar="SIZE:SECONDS", help="The one-core time of a plain run at a large size."),
    ] = None,
    whole_run: Annotated[
        bool,
        typer.Option("--whole-run", help="Judge this run as it is, with its set-up, and not a long one."),
    ] = False,
    run_hours: Annotated[
        float | None, typer.Option(metavar="H", help="How long production takes on the rival. [default: 24]")
    ] = None,
    price: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=X", help="The price of a kwh, device_hour or baseline_hour; repeat it."),
    ] = None,
    ranks_per_gpu: Annotated[int, typer.Option(metavar="N", help="How many MPI ranks share one GPU.")] = 1,
    gpu_aware_mpi: Annotated[
        bool,
        typer.Option("--gpu-aware-mpi", help="MPI sends from the GPU's memory, without copies to the host."),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of the table.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a self-contained page.")
    ] = None,
    sarif: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write each loop's verdict as SARIF, for editors and CI."),
    ] = None,
    source: SourceOption = Path(),
    timeout: Timeout = None,
    exit_status: ExitStatus = 0,
    stop_after: StopSeconds = None,
    steps: StopSteps = None,
    instrument: Instrument = None,
    configfile: ConfigOption = None,
) -> None:
    """Say whether a port pays: which loops, on which device, and how much faster the whole run will be."""
    from portcast.advice.advisor import Advisor, Question
    from portcast.advice.production.stopped import refuse_for_a_part
    from portcast.advice.text.sarif import SARIF_OUTPUT
    from portcast.advice.text.sarif import sarif as sarif_log
    from portcast.advice.text.screen import screen
    from portcast.outputs import claim_output, write_output
    from portcast.profiler.profile import read_profile
    from portcast.report.page_outputs import ADVICE_PAGE
    from portcast.report.plain_text import output_width

    for path, kind in ((html, ADVICE_PAGE), (sarif, SARIF_OUTPUT)):
        if path:
            claim_output(path, kind)
    if html and sarif and html.resolve() == sarif.resolve():
        raise InputError("--html and --sarif name the same file")
    question = Question(target_speedup, size, assume_parallel or (), anchor, ranks_per_gpu, whole_run)
    names = [name for given in device or () for name in given.split(",")]
    settings = _with_costs(program_settings(configfile), run_hours, price or [])
    advisor = Advisor(settings, names, baseline, gpu_aware_mpi)
    refuse_lone_size(build, sizes, "--anchor" if anchor else None if size is None else "--size")
    if stop := stop_wish(stop_after, steps, build):
        refuse_for_a_part(whole_run, anchor)
    if build is not None:
        profiles = profile_program(
            build,
            sized_runs(sizes, build, arguments),
            source,
            timeout,
            exit_status,
            stop,
            only=instrument or (),
        )
    elif len(arguments) > MOST_PROFILES:
        raise InputError(f"{len(arguments)} profiles are more than the limit of {MOST_PROFILES}")
    else:
        profiles = [read_profile(Path(argument)) for argument in arguments]
    advice = advisor.advise(profiles, question, brief=not (as_json or html))

    if as_json:
        print(json.dumps(advice.as_json(), indent=1))
    else:
        print(screen(advice, bool(names), output_width(), sys.stdout.isatty() and not os.getenv("NO_COLOR")))
    if html:
        from portcast.advice.text.page import page

        write_output(html, page(advice, advisor.devices), ADVICE_PAGE)
    if sarif:
        write_output(sarif, sarif_log(advice, source), SARIF_OUTPUT)


def _with_costs(settings: "Config", run_hours: float | None, prices: list[str]) -> "Config":
    refuse_unless_positive("--run-hours", run_hours)
    advice, given = settings.advice, {}
    for price in prices:
        name, _, amount = price.lower().replace(" ", "").partition("=")
        if (name := name.replace("-", "_")) not in dict(advice.prices) or not _AMOUNT.fullmatch(amount):
            names = ", ".join(dict(advice.prices))
            raise InputError(
                f"--price takes a name ({names}) and a plain number, as in kwh=0.25, not `{price}`"
            )
        given[name] = float(amount)
    changes = {"run_hours": run_hours or advice.run_hours, "prices": advice.prices.model_copy(update=given)}
    return settings.model_copy(update={"advice": advice.model_copy(update=changes)})


def program_settings(configfile: Path | None) -> "Config":
    """This command runs in the folders of other programs, whose own config.yaml must not stop it."""
    from portcast.config import load_config

    try:
        return read_settings(configfile)
    except InputError as error:
        if configfile:
            raise
        say(f"Warning: using the default settings, since ./config.yaml is not portcast's ({error}).")
        return load_config({})
