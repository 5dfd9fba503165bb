"""`portcast port`"""

from enum import StrEnum
from itertools import takewhile
from pathlib import Path
from typing import Annotated

import typer

from portcast.cli.advise import program_settings
from portcast.cli.check import (
    AbsoluteTolerance,
    Also,
    AsJson,
    CompilerName,
    Ignore,
    MemoryName,
    RelativeTolerance,
)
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
from portcast.cli.settings import ConfigOption
from portcast.cli.sizes import Sizes, refuse_lone_size, sized_runs
from portcast.errors import InputError, PortcastError, say

_SHORT_RUN = "Name a short one, with fewer steps, as in --also './app short.in'."


class StyleName(StrEnum):
    openmp = "openmp"
    openacc = "openacc"
    concurrent = "concurrent"


def command(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="PROFILE... | --build CMD -- PROGRAM ARGS...",
            help="Saved profiles or, with --build, how to run the program.",
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIFF", help="Where to write the patch.")],
    build: Annotated[
        str | None,
        typer.Option(metavar="CMD", help="Profile first; the shell command that builds the program."),
    ] = None,
    device: Annotated[
        str | None, typer.Option(metavar="NAME", help="The device to port to. [default: the advice's first]")
    ] = None,
    model: Annotated[
        StyleName,
        typer.Option(case_sensitive=False, help="The directives to write, or Fortran's do concurrent."),
    ] = StyleName.openmp,
    compiler: Annotated[
        CompilerName | None,
        typer.Option(
            case_sensitive=False,
            help="Write the form that this compiler runs well. [default: the best that is installed]",
            show_default=False,
        ),
    ] = None,
    memory: Annotated[
        MemoryName | None,
        typer.Option(
            case_sensitive=False,
            help="Copy the data with directives, or leave it to unified memory. [default: unified "
            "if the device shares the host's memory]",
            show_default=False,
        ),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PLACE",
            help="Port only the loops in this file, folder or function, or at FILE:LINE; repeat for more.",
        ),
    ] = None,
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="PLACE", help="Leave the loops at such a place on the host; repeat for more."),
    ] = None,
    assume_parallel: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE:LINE", help="Treat this loop as parallel; repeat for more."),
    ] = None,
    size: Annotated[
        float | None,
        typer.Option(metavar="N", help="Port for this size, from profiles at two or more others."),
    ] = None,
    sizes: Sizes = None,
    gpu_aware_mpi: Annotated[
        bool,
        typer.Option("--gpu-aware-mpi", help="Your MPI takes the device's addresses: pass it buffers there."),
    ] = False,
    check: Annotated[
        bool | None,
        typer.Option(
            "--check/--no-check",
            help="Build and run the patch in a copy, and compare its output. [default: check]",
            show_default=False,
        ),
    ] = None,
    also: Also = None,
    tolerance: RelativeTolerance = None,
    absolute_tolerance: AbsoluteTolerance = None,
    ignore: Ignore = None,
    as_json: AsJson = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the page of advice, with the patch in it.")
    ] = None,
    source: SourceOption = Path(),
    timeout: Timeout = None,
    exit_status: ExitStatus = 0,
    stop_after: StopSeconds = None,
    steps: StopSteps = None,
    instrument: Instrument = None,
    configfile: ConfigOption = None,
) -> None:
    """Write the advised port as a patch of OpenMP or OpenACC directives. The source is not changed."""
    from portcast.advice.advisor import Advisor, Question
    from portcast.advice.text.page import page
    from portcast.cli.coverage import doubt_unreached
    from portcast.outputs import claim_output, write_output
    from portcast.port import patch_file
    from portcast.port.changes import changes
    from portcast.port.check import options
    from portcast.port.check.workspace import Subject
    from portcast.port.porter import Porter
    from portcast.port.repair import CheckRequest, checked_port
    from portcast.port.screen import heading, port_text
    from portcast.port.steering import Wishes
    from portcast.profiler.profile import read_profile
    from portcast.report.page_outputs import ADVICE_PAGE

    others, limits = options.split_runs(also or []), options.tolerance_of(tolerance, absolute_tolerance)
    ignored = options.patterns(ignore or [])
    if check is False and (others or ignored or tolerance is not None or absolute_tolerance is not None):
        raise InputError("--also, --ignore and the tolerances belong to the check: take out --no-check")
    refuse_unless_positive("--timeout", timeout)
    Question(size=size, assume_parallel=assume_parallel or ())  # it refuses bad ones before any work
    refuse_lone_size(build, sizes, None if size is None else "--size")
    if (stop := stop_wish(stop_after, steps, build)) and check and not others:
        raise InputError(
            f"--check needs a run that ends, and --stop-after profiles one that is too long. {_SHORT_RUN}"
        )
    if html:
        claim_output(html, ADVICE_PAGE)
        if html.resolve() == output.resolve():
            raise InputError("--html and --output name the same file")
    patch_file.claim(output, source)
    settings = program_settings(configfile)
    advisor = Advisor(settings, [device] if device else [], gpu_aware_mpi=gpu_aware_mpi)
    if build is None:
        count = 1 + len(list(takewhile(lambda one: one.endswith(".json"), arguments[1:])))
        profiles, arguments = [read_profile(Path(one)) for one in arguments[:count]], arguments[count:]
    else:
        runs, arguments = sized_runs(sizes, build, arguments), []
        profiles = profile_program(build, runs, source, timeout, exit_status, stop, only=instrument or ())
    wishes = Wishes(
        model.value,
        memory.value if memory else None,
        only or (),
        skip or (),
        assume_parallel or (),
        size,
        compiler.value if compiler else "installed",
    )
    profile = max(profiles, key=lambda one: one.size or 0)
    named = [arguments] if arguments not in ([], profile.command) else []
    # The check takes each run to its end, which for one that had to be stopped would take hours.
    commands = [*named, *others] if profile.stopped else [profile.command, *named, *others]
    if check and not commands:
        raise InputError(f"--check needs a run that ends, and the profile's was stopped. {_SHORT_RUN}")
    porter = Porter(advisor, profiles, source, None, wishes, say)
    if check is False or not commands:
        port, diff = porter.port()
        if diff and check is None:
            port.notes.insert(
                0, f"The check needs a run that ends, and the profile's was stopped. {_SHORT_RUN}"
            )
    else:
        first_size = None if profile.stopped else profile.size
        subject = Subject(source, profile.build, commands, exit_status, timeout, first_size, ignored)
        request = CheckRequest(subject, limits, is_required=bool(check or others or named))
        port, diff = checked_port(porter, request, settings, say)
        if diff and profile.stopped:
            doubt_unreached(port, subject)
    if diff and profile.stopped:
        port.notes.append(
            f"The forecast is for set-up and the first {profile.stopped.steps:,} steps. "
            "`portcast advise` gives it for a step."
        )
    patch_file.write(output, diff, heading(port), source)
    if html:
        write_output(html, page(porter.advice, advisor.devices, changes(diff)), ADVICE_PAGE)
    print(port.model_dump_json(indent=1) if as_json else port_text(port, output))
    if port.check and port.check.verdict == "failed":
        raise PortcastError("the patch failed its check, and was not written")
