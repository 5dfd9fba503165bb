"""The step that follows the kernels' accesses with native/races/, for data races and for stale data."""

from portcast.errors import PortcastError
from portcast.port.check.original import OriginalRun
from portcast.port.check.result import Status, Step
from portcast.port.check.stale import follow, stale_data
from portcast.port.check.trial import Patched, Trial, counted
from portcast.port.check.workspace import Compilers

_TITLE = "Races and stale data"


def _race_text(patched: Patched, case: OriginalRun, race: list[str]) -> str:
    kernel_line, kernel_file, name, line, file = race
    kernel = f"{patched.place_in_tree(kernel_file)}:{kernel_line}"
    what = f"`{name}`" if name else "an element"
    return (
        f"{case.where} two iterations of the kernel at {kernel} of the patched source use {what} at "
        f"{patched.place_in_tree(file)}:{line}, and one changes it. It needs `private`, `reduction` "
        "or `atomic`, or the iterations depend on each other."
    )


def _judge(trial: Trial) -> tuple[Status, str]:
    if trial.build.failure:  # the step with GCC has built it, so the patch is not to blame
        return "not checked", f"The program does not build with the race detector.{trial.build.failure}"
    patched, doubt = trial.patched, ""
    (log := trial.workspace.folder / "races.log").write_bytes(b"")
    for case in patched.cases:
        on_host = follow(trial, case, {"PORTCAST_RACES": str(log)})
        events = [line.split("\t") for line in log.read_text(errors="replace").splitlines()]
        if races := [one[1:6] for one in events if one[0] == "race"]:
            trial.suspects = tuple((patched.place_in_tree(one[1]), int(one[0])) for one in races)
            return "failed", _race_text(patched, case, races[0])
        if on_host.run.outcome.status != case.reference.first.outcome.status:
            text = f"{case.where} it did not run to its end with the race detector.{on_host.run.tail}"
            return "inconclusive", text
        if patched.is_unified:
            continue
        status, text = stale_data(trial, case, on_host)
        if status == "failed":
            return status, text
        doubt = doubt or text
    launches, followed = (sum(int(one[at]) for one in events if one[0] == "launches") for at in (1, 2))
    if not followed:
        return "inconclusive", "No kernel ran. Use an input that reaches the ported loops."
    if doubt:
        return "inconclusive", doubt
    of = f"{followed:,} of " if followed < launches else ""
    return "passed", f"No two iterations conflict in {of}{counted(launches, 'kernel')} that ran."


def without_races(patched: Patched) -> Step:
    try:
        instrumenting = patched.workspace.instrumenting("races", patched.original)
    except PortcastError as error:
        text = f"The race detector cannot be built: {error}"
        return Step(name="races", title=_TITLE, status="not checked", text=text)
    trial = Trial(patched, Compilers(f"-f{patched.model} -foffload=disable -g1 {instrumenting}"))
    return trial.step("races", _TITLE, *_judge(trial))
