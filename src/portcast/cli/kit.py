"""`portcast kit`"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from portcast.cli.advise import program_settings
from portcast.cli.check import (
    DEFAULT_DEVICE,
    AbsoluteTolerance,
    Ignore,
    MemoryName,
    ModelName,
    RelativeTolerance,
)
from portcast.cli.profile import ExitStatus, SourceOption, Timeout, refuse_unless_positive
from portcast.cli.settings import ConfigOption, read_settings
from portcast.errors import InputError, say

SUITE_BUDGET_SECONDS, ROUNDING_SECONDS, REPEATS = 480, 60, 5
_FOR_BOTH = ("device", "output", "budget_seconds", "quick", "configfile")


def command(
    context: typer.Context,
    program: Annotated[
        list[str] | None, typer.Argument(metavar="[-- PROGRAM ARGS...]", help="With --patch: how to run it.")
    ] = None,
    device: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="One of `portcast devices`. The suite also takes `gpu`, for any NVIDIA GPU. "
            f"[default for a patch: {DEFAULT_DEVICE}]",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Where to write the kit. [default: kit.tar.gz, or patch-kit.tar.gz]",
        ),
    ] = None,
    budget_seconds: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=10**8,
            metavar="N",
            help="Stop the kit's run, builds included, after this long; 0 is no limit. "
            f"[default: {SUITE_BUDGET_SECONDS}; 0 for a patch]",
        ),
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Only the benchmarks of a quick run.")] = False,
    patch: Annotated[
        Path | None, typer.Option(metavar="DIFF", help="Pack this patch and its program, and not the suite.")
    ] = None,
    build: Annotated[
        str | None, typer.Option(metavar="CMD", help="The shell command that builds the program.")
    ] = None,
    binaries: Annotated[
        bool, typer.Option("--binaries", help="Build here with GCC or Clang, for a machine that cannot.")
    ] = False,
    no_run: Annotated[
        bool,
        typer.Option(
            "--no-run",
            help="Do not run the program here. The kit then has no forecast, and no allowance for rounding.",
        ),
    ] = False,
    rounding_seconds: Annotated[
        int,
        typer.Option(
            min=0,
            max=10**6,
            metavar="N",
            help="The time for the runs here that show what rounding can change.",
        ),
    ] = ROUNDING_SECONDS,
    repeats: Annotated[
        int, typer.Option(min=1, max=1000, metavar="N", help="Timed runs of the original, and of the port.")
    ] = REPEATS,
    model: Annotated[
        ModelName | None,
        typer.Option(case_sensitive=False, help="The patch's directives. [default: the patch's]"),
    ] = None,
    memory: Annotated[
        MemoryName | None,
        typer.Option(case_sensitive=False, help="How the patch moves its data. [default: the patch's]"),
    ] = None,
    tolerance: RelativeTolerance = None,
    absolute_tolerance: AbsoluteTolerance = None,
    ignore: Ignore = None,
    source: SourceOption = Path(),
    timeout: Timeout = None,
    exit_status: ExitStatus = 0,
    configfile: ConfigOption = None,
) -> None:
    """Pack the suite, or a patch to check and time, for a machine that has no Python or network."""
    if patch is None:
        for name in context.params.keys() - _FOR_BOTH:
            if getattr(context.get_parameter_source(name), "name", "") == "COMMANDLINE":
                given = "a program to run" if name == "program" else f"--{name.replace('_', '-')}"
                raise InputError(f"{given} goes with --patch DIFF")
        if device is None:
            raise InputError("name the device to time the suite on with --device, or give a --patch")
        budget_seconds = SUITE_BUDGET_SECONDS if budget_seconds is None else budget_seconds
        _pack_suite(device, output or Path("kit.tar.gz"), budget_seconds, quick, configfile)
        return

    from portcast.devices import find_device, load_devices
    from portcast.outputs import claim_output, write_output
    from portcast.port.check import options
    from portcast.port.check.workspace import Subject
    from portcast.port.remote.archives import PATCH_KIT
    from portcast.port.remote.forecast import forecast_for
    from portcast.port.remote.kit import Request, packing

    if not build or not program:
        raise InputError("--patch needs --build CMD and, after `--`, the program with its arguments")
    if quick:
        raise InputError("--quick chooses benchmarks of the suite, so it does not go with --patch")
    refuse_unless_positive("--timeout", timeout)
    output, limits = output or Path("patch-kit.tar.gz"), options.tolerance_of(tolerance, absolute_tolerance)
    claim_output(output, PATCH_KIT)
    diff, settings = options.read_diff(patch), program_settings(configfile)
    subject = Subject(
        source,
        build,
        [program],
        exit_status,
        timeout,
        ignored=options.patterns(ignore or []),
        memory=memory.value if memory else options.memory_of(diff),
    )
    directives = model.value if model else options.model_of(diff, source)
    target = find_device(device or DEFAULT_DEVICE, load_devices(settings.device_folders))
    forecast = partial(forecast_for, subject, diff, directives, target.name, settings, say)
    with packing(target, [settings.store], say) as kit:
        kit.add(Request(subject, diff, directives, limits, binaries, not no_run, forecast, rounding_seconds))
        packed = kit.archive(repeats, budget_seconds or 0)
    write_output(output, packed, PATCH_KIT)
    print(f"{output} ({len(packed) / 1e6:.1f} MB) checks and times {patch} on the {target.title}.")
    print("Unpack it in an empty folder there, run `./run.sh OUT.tgz`, then `portcast import OUT.tgz` here.")


def _pack_suite(device: str, output: Path, budget_seconds: int, quick: bool, configfile: Path | None) -> None:
    from portcast.devices import find_device, load_devices
    from portcast.devices.driver import ANY_GPU, with_local_gpus
    from portcast.measure.kit import kit_files, with_host
    from portcast.measure.kit_archive import KIT_OUTPUT, archive
    from portcast.outputs import claim_output, write_output

    claim_output(output, KIT_OUTPUT)
    settings = read_settings(configfile)
    known = load_devices(settings.device_folders) | {ANY_GPU.name: ANY_GPU}
    if device.strip().lower() not in known:
        known = with_local_gpus(load_devices(settings.device_folders)) | known
    devices = with_host([find_device(device, known)], known)
    files = kit_files(devices, settings.model_copy(update={"quick": quick or settings.quick}), budget_seconds)
    write_output(output, archive(files), KIT_OUTPUT)
    cases = len(files["plan.txt"].splitlines())
    print(f"{output} times up to {cases} cases on each of {', '.join(each.name for each in devices)}.")
    print(
        "Unpack it in an empty folder there, run `./run.sh OUT.jsonl`, then `portcast import OUT.jsonl` here."
    )
