"""`portcast profile`, and the options that `portcast advise --build` shares with it."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from portcast.errors import InputError, say

if TYPE_CHECKING:
    from portcast.profiler.profile import Profile
    from portcast.profiler.stopping.cut import StopAfter

SHOWN_LOOPS = 12

SourceOption = Annotated[
    Path, typer.Option(metavar="FOLDER", help="The program's folder. It is copied, never changed.")
]
Timeout = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS",
        help="Stop a native run that takes longer. An instrumented one gets 100 times as long.",
    ),
]
Instrument = Annotated[
    list[Path] | None,
    typer.Option(metavar="PATH", help="Instrument only this source file or folder; repeat for more."),
]
ExitStatus = Annotated[
    int, typer.Option(metavar="N", min=0, max=255, help="The status with which the program normally ends.")
]
StopSeconds = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="Profile only the first steps of a long run, for about this long."),
]
StopSteps = Annotated[
    int | None, typer.Option(metavar="N", help="With --stop-after: profile just this many steps.")
]


def stop_wish(seconds: float | None, steps: int | None, build: str | None) -> "StopAfter | None":
    if seconds is None:
        if steps is not None:
            raise InputError("--steps needs --stop-after SECONDS, the time in which to look for the steps")
        return None
    if build is None:
        raise InputError("--stop-after needs --build. A saved profile has its steps already")
    from portcast.profiler.stopping.cut import StopAfter

    return StopAfter(seconds, steps)


def refuse_unless_positive(option: str, value: float | None) -> None:
    if value is not None and not 0 < value < math.inf:
        raise InputError(f"{option} must be a positive number, not {value:g}")


def profile_program(
    build: str,
    runs: Mapping[float | None, list[str]],
    source: Path,
    timeout: float | None,
    exit_status: int,
    stop: "StopAfter | None" = None,
    all_loops: bool = False,
    only: Sequence[Path] = (),
) -> list["Profile"]:
    """Build once and profile each size's run, with progress and warnings on standard error.

    The largest size comes last. If it is stopped, all sizes stop after the same steps.
    """
    from portcast.profiler.passes import built

    refuse_unless_positive("--timeout", timeout)
    profiles = []
    with built(build, source, say, only) as profiler:
        cut = profiler.find_cut([*runs.values()][-1], stop, exit_status) if stop else None
        for size, run in runs.items():
            if len(runs) > 1:
                say(f"Profiling size {size:.12g}.")
            profiles.append(
                profiler.profile(
                    run,
                    size=size,
                    timeout_seconds=timeout,
                    every_loop=all_loops,
                    exit_status=exit_status,
                    cut=cut,
                )
            )
    for warning in dict.fromkeys(warning for profile in profiles for warning in profile.warnings):
        say(f"Warning: {warning}")
    return profiles


def command(
    program: Annotated[list[str], typer.Argument(metavar="-- PROGRAM ARGS...", help="How to run it.")],
    build: Annotated[str, typer.Option(metavar="CMD", help="The shell command that builds the program.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write the profile.")
    ],
    source: SourceOption = Path(),
    timeout: Timeout = None,
    exit_status: ExitStatus = 0,
    stop_after: StopSeconds = None,
    steps: StopSteps = None,
    size: Annotated[
        float | None, typer.Option(metavar="N", help="The problem size of this run, to extrapolate from.")
    ] = None,
    all_loops: Annotated[
        bool, typer.Option("--all-loops", help="List every loop that ran, and accept a run of under 10 ms.")
    ] = False,
    instrument: Instrument = None,
) -> None:
    """Profile an unchanged C, C++ or Fortran program, loop by loop."""
    from portcast.outputs import claim_output
    from portcast.profiler.profile import write_profile
    from portcast.profiler.profile.output import PROFILE_OUTPUT
    from portcast.report.plain_text import output_width, printable, table

    refuse_unless_positive("--size", size)
    stop = stop_wish(stop_after, steps, build)
    claim_output(output, PROFILE_OUTPUT)
    [profile] = profile_program(
        build, {size: program}, source, timeout, exit_status, stop, all_loops, instrument or ()
    )
    claim_output(output, PROFILE_OUTPUT)  # it may have changed during the runs
    write_profile(profile, output)
    rows = [
        [f"{loop.file}:{loop.line}", f"{loop.time_share:.1%}", loop.verdict, loop.evidence]
        for loop in profile.loops[:SHOWN_LOOPS]
    ]
    for lines in table([["Loop", "Time", "Verdict", "Evidence"], *rows], output_width(), right=[1]):
        print(*lines, sep="\n")
    for library, share in profile.libraries.items():
        if share >= 0.05:
            print(f"{share:.0%} of the time is inside {printable(library)}, which is not instrumented.")
    print(
        f"{profile.cpu_seconds:.3g} s on one core, {profile.unanalysed_share:.0%} of it outside the "
        f"{len(profile.loops)} loops in {output}."
    )
    if stopped := profile.stopped:
        loop = next(nest for nest in profile.nests if nest.id == stopped.nest)
        each = loop.time_share * profile.cpu_seconds / stopped.steps
        print(
            f"Stopped after {stopped.steps:,} steps of {printable(loop.file)}:{loop.line}. A step takes "
            f"{each:.3g} s, and set-up {stopped.setup_seconds:.2g} s."
        )
