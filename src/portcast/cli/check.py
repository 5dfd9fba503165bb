"""`portcast check`, and the options that `portcast port` shares with it."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from portcast.cli.advise import program_settings
from portcast.cli.profile import ExitStatus, SourceOption, Timeout, refuse_unless_positive
from portcast.cli.settings import ConfigOption
from portcast.errors import PortcastError, say

DEFAULT_DEVICE = "h100"


class ModelName(StrEnum):
    openmp = "openmp"
    openacc = "openacc"


class CompilerName(StrEnum):
    gcc = "gcc"
    clang = "clang"
    nvidia = "nvidia"
    amd = "amd"
    cray = "cray"
    intel = "intel"


class MemoryName(StrEnum):
    explicit = "explicit"
    unified = "unified"


Also = Annotated[
    list[str] | None,
    typer.Option(metavar="'PROGRAM ARGS'", help="Check this run too, such as another size; repeat for more."),
]
RelativeTolerance = Annotated[
    float | None,
    typer.Option(
        metavar="X", help="Relative differences up to this pass, whatever their cause. [default: 1e-10]"
    ),
]
AbsoluteTolerance = Annotated[
    float | None, typer.Option(metavar="X", help="Absolute differences up to this pass too. [default: 0]")
]
Ignore = Annotated[
    list[str] | None,
    typer.Option(metavar="REGEX", help="Leave out the output's lines and files that match; repeat for more."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of the report.")]


def command(
    diff: Annotated[Path, typer.Argument(metavar="DIFF", help="The patch, as a unified diff.")],
    program: Annotated[list[str], typer.Argument(metavar="-- PROGRAM ARGS...", help="How to run it.")],
    build: Annotated[str, typer.Option(metavar="CMD", help="The shell command that builds the program.")],
    device: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help=f"The device to build for. [default: a GPU here, or {DEFAULT_DEVICE}]"
        ),
    ] = None,
    model: Annotated[
        ModelName | None,
        typer.Option(case_sensitive=False, help="The directives to check. [default: the patch's]"),
    ] = None,
    memory: Annotated[
        MemoryName | None,
        typer.Option(
            case_sensitive=False,
            help="Whether the patch copies its data, or needs unified memory. "
            "[default: what a patch of portcast's says, or else explicit]",
        ),
    ] = None,
    compiler: Annotated[
        CompilerName | None,
        typer.Option(
            case_sensitive=False,
            help="Build for the device with this one, if it is installed. [default: what a patch of "
            "portcast's says]",
        ),
    ] = None,
    also: Also = None,
    tolerance: RelativeTolerance = None,
    absolute_tolerance: AbsoluteTolerance = None,
    ignore: Ignore = None,
    as_json: AsJson = False,
    source: SourceOption = Path(),
    timeout: Timeout = None,
    exit_status: ExitStatus = 0,
    configfile: ConfigOption = None,
) -> None:
    """Judge a patch of OpenMP or OpenACC directives, whoever wrote it. It exits with 0 only on a pass."""
    from portcast.devices import find_device, load_devices
    from portcast.devices.presence import first_gpu_here
    from portcast.port.check import options
    from portcast.port.check.checker import checking
    from portcast.port.check.on_device import DeviceTarget
    from portcast.port.check.workspace import Subject
    from portcast.port.flags import COMPILERS

    refuse_unless_positive("--timeout", timeout)
    commands, limits = (
        [program, *options.split_runs(also or [])],
        options.tolerance_of(tolerance, absolute_tolerance),
    )
    content = options.read_diff(diff)
    options.refuse_concurrent(content)
    subject = Subject(
        source,
        build,
        commands,
        exit_status,
        timeout,
        ignored=options.patterns(ignore or []),
        memory=memory.value if memory else options.memory_of(content),
    )
    directives = model.value if model else options.model_of(content, source)
    known = load_devices(program_settings(configfile).device_folders)
    if device is None:
        device = first_gpu_here(known.values()) or DEFAULT_DEVICE
    written_for = compiler.value if compiler else options.compiler_of(content)
    target = DeviceTarget(find_device(device, known), compiler=written_for and COMPILERS[written_for])
    with checking(subject, limits, say) as checker:
        result = checker.check(content, directives, target)
    print(result.model_dump_json(indent=1) if as_json else result.text())
    if result.verdict != "passed":
        raise PortcastError(
            f"{diff} {'failed its check' if result.failed_step else 'is not shown to be right'}"
        )
