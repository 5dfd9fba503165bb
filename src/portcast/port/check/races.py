"""The step that follows the kernels' accesses with native/races/, for data races and for stale data."""

import os
from pathlib import Path

from portcast.errors import PortcastError
from portcast.port.check.original import INSTRUMENTED_FACTOR, ONE_THREAD, Case
from portcast.port.check.result import Status, Step
from portcast.port.check.trial import LARGER_STACK_FACTOR, Patched, counted
from portcast.port.check.workspace import Build, Compilers
from portcast.running.runs import Run


def place_in_tree(patched: Patched, file: str) -> str:
    """The compiler names a file as the build did, from a folder that is not known."""
    scratch = patched.workspace.scratch
    if os.path.isabs(file):  # noqa: PTH117
        path = Path(os.path.normpath(file))
        return scratch.shown(path) if path.is_relative_to(scratch.view) else file
    return os.path.normpath(file).replace("../", "")


def _follow(patched: Patched, build: Build, case: Case, variables: dict[str, str]) -> tuple[Run, list[str]]:
    """The run, and a digest of what its kernels had read after each launch."""
    (log := patched.workspace.folder / "inputs.log").write_bytes(b"")
    variables = ONE_THREAD | {"OMP_THREAD_LIMIT": "1", "PORTCAST_INPUTS": str(log)} | variables
    patience = INSTRUMENTED_FACTOR * case.patience_seconds
    run = patched.workspace.run(build, case.command, variables, patience, stack_factor=LARGER_STACK_FACTOR)
    return run, log.read_text(errors="replace").splitlines()


def _reads_stale_data(patched: Patched, build: Build, case: Case, on_host: list[str]) -> str:
    """The first kernel that reads other numbers in separate memory, however little of it the output shows."""
    device = {"LD_PRELOAD": str(patched.workspace.device_plugin), "PORTCAST_DEVICE_LOG": os.devnull}
    expected = set(on_host)
    stale = next((one for one in _follow(patched, build, case, device)[1] if one not in expected), None)
    # A program that reads memory which it never set, or draws on luck, differs from itself too.
    if stale is None or set(_follow(patched, build, case, {"MALLOC_PERTURB_": "165"})[1]) != expected:
        return ""
    _, _, line, file = stale.split("\t")
    return f"{place_in_tree(patched, file)}:{line}"


def without_races(patched: Patched) -> Step:
    def step(status: Status, text: str, suspects: tuple[tuple[str, int], ...] = ()) -> Step:
        return Step(name="races", title="Races and stale data", status=status, text=text, suspects=suspects)

    workspace, log = patched.workspace, patched.workspace.folder / "races.log"
    try:
        flags = f"-f{patched.model} -foffload=disable {workspace.instrumenting('races', patched.original)}"
    except PortcastError as error:
        return step("not checked", f"The race detector cannot be built: {error}")
    if (build := workspace.build(Compilers(flags), patched.tree)).failure:
        return step("not checked", f"The program does not build with the race detector.{build.failure}")
    log.write_bytes(b"")
    for case in patched.cases:
        run, inputs = _follow(patched, build, case, {"PORTCAST_RACES": str(log)})
        events = [line.split("\t") for line in log.read_text(errors="replace").splitlines()]
        if races := [one[1:6] for one in events if one[0] == "race"]:
            kernel_line, kernel_file, name, line, file = races[0]
            kernel = f"{place_in_tree(patched, kernel_file)}:{kernel_line}"
            what = f"`{name}`" if name else "an element"
            return step(
                "failed",
                f"{case.where} two iterations of the kernel at {kernel} of the patched source use {what} at "
                f"{place_in_tree(patched, file)}:{line}, and one changes it. It needs `private`, `reduction` "
                "or `atomic`, or the iterations depend on each other.",
                tuple((place_in_tree(patched, one[1]), int(one[0])) for one in races),
            )
        if run.outcome.status != case.reference.first.outcome.status:
            return step(
                "inconclusive", f"{case.where} it did not run to its end with the race detector.{run.tail}"
            )
        if kernel := _reads_stale_data(patched, build, case, inputs):
            return step(
                "failed",
                f"{case.where} the kernel at {kernel} of the patched source reads other numbers on the "
                "device than in the host's memory. A copy before it is missing or too short.",
            )
    launches, followed = (sum(int(one[at]) for one in events if one[0] == "launches") for at in (1, 2))
    if not followed:
        return step("inconclusive", "No kernel ran. Use an input that reaches the ported loops.")
    of = f"{followed:,} of " * (followed < launches)
    return step("passed", f"No two iterations conflict in {of}{counted(launches, 'kernel')} that ran.")
