"""`portcast advise`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from portcast.cli.profile import ExitStatus, Source, Timeout, profile_program
from portcast.cli.settings import ConfigOption, read_settings
from portcast.errors import InputError, say

if TYPE_CHECKING:
    from portcast.config import Config

MOST_PROFILES = 20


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
            metavar="NAME", help="The CPU node to beat, such as epyc-9654. [default: host, as profiled]"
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
    anchor: Annotated[
        str | None,
        typer.Option(metavar="SIZE:SECONDS", help="The one-core time of a plain run at a large size."),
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
    source: Source = Path(),
    timeout: Timeout = None,
    exit_status: ExitStatus = 0,
    configfile: ConfigOption = None,
) -> None:
    """Say whether a port pays: which loops, on which device, and how much faster the whole run will be."""
    from portcast.advice.advisor import Advisor, Question
    from portcast.outputs import claim_output, write_output
    from portcast.profile.format import read_profile
    from portcast.report.page_outputs import ADVICE_PAGE

    if html:
        claim_output(html, ADVICE_PAGE)
    question = Question(target_speedup, size, assume_parallel or (), anchor, ranks_per_gpu)
    names = [name for given in device or () for name in given.split(",")]
    advisor = Advisor(program_settings(configfile), names, baseline, gpu_aware_mpi)
    if build is None:
        if len(arguments) > MOST_PROFILES:
            raise InputError(f"{len(arguments)} profiles are more than the limit of {MOST_PROFILES}")
        profiles = [read_profile(Path(argument)) for argument in arguments]
    elif size is not None or anchor:
        raise InputError(
            f"{'--anchor' if anchor else '--size'} needs saved profiles at two or more sizes: "
            "run `portcast profile --size N` for each"
        )
    else:
        profiles = [profile_program(build, arguments, source, timeout, exit_status=exit_status)]
    advice = advisor.advise(profiles, question)

    if as_json:
        print(json.dumps(advice.as_json(), indent=1))
    else:
        from portcast.advice.screen import print_screen

        print_screen(advice, every_device=bool(names))
    if html:
        from portcast.advice.page import page

        write_output(html, page(advice, advisor.devices), ADVICE_PAGE)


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
