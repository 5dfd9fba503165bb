"""Looks for stale data: the race detector's build must read the same numbers in separate memory."""

from collections.abc import Mapping
from dataclasses import dataclass

from portcast.port.check.original import INSTRUMENTED_FACTOR, OriginalRun
from portcast.port.check.own_device import OwnDevice
from portcast.port.check.result import Status
from portcast.port.check.trial import LARGER_STACK_FACTOR, Trial
from portcast.running.comparing.reference import Reference
from portcast.running.runs import ONE_THREAD, Pace, Run

# Of the run with the race detector. A solver that meets poison may never converge.
POISONED_PATIENCE_FACTOR, POISONED_PATIENCE_SECONDS = 20, 30


@dataclass(frozen=True)
class Followed:
    run: Run
    inputs: list[str]  # after each launch, a digest of what the kernels had read, and the kernel's place


def follow(
    trial: Trial, case: OriginalRun, variables: Mapping[str, str], pace: Pace = "replay", patience: float = 0
) -> Followed:
    (log := trial.workspace.folder / "inputs.log").write_bytes(b"")
    run = trial.workspace.run(
        trial.build,
        case.command,
        {**ONE_THREAD, "PORTCAST_INPUTS": str(log), **variables},
        patience or INSTRUMENTED_FACTOR * case.patience_seconds,
        pace,
        stack_factor=LARGER_STACK_FACTOR,
    )
    return Followed(run, log.read_text(errors="replace").splitlines())


def _kernel_that_differs(trial: Trial, on_host: Followed, other: Followed) -> str:
    """The first that reads other numbers, however little of it the output shows."""
    expected = set(on_host.inputs)
    if (first := next((one for one in other.inputs if one not in expected), None)) is None:
        return ""
    _, _, line, file = first.split("\t")
    return f"the kernel at {trial.patched.place_in_tree(file)}:{line} of the patched source"


def _signs(trial: Trial, exact: Reference, on_host: Followed, other: Followed) -> dict[str, str]:
    """The ways in which a run differs from that in the host's memory, the most telling first."""
    kernel = _kernel_that_differs(trial, on_host, other)
    has_ended = other.run.outcome.status == on_host.run.outcome.status
    difference = has_ended and exact.difference(other.run)
    signs = {
        "inputs": kernel and f"{kernel} reads other numbers.",
        "end": "" if has_ended else "it does not run to its end.",
        "output": difference or "",
    }
    return {kind: text for kind, text in signs.items() if text}


def stale_data(trial: Trial, case: OriginalRun, on_host: Followed) -> tuple[Status, str]:
    """The text is empty on a pass. A right patch takes one run, in which stale copies are poisoned."""
    device = OwnDevice(trial)
    exact = case.exactly(on_host.run, lambda pace: follow(trial, case, {}, pace).run)
    patience = POISONED_PATIENCE_SECONDS + POISONED_PATIENCE_FACTOR * on_host.run.outcome.wall_seconds
    poisoned = follow(trial, case, device.variables | {"PORTCAST_DEVICE_POISON": "1"}, patience=patience)
    if not (with_poison := _signs(trial, exact, on_host, poisoned)) and not device.fault():
        return "passed", ""
    if not with_poison and ["beyond"] in device.events():
        return "failed", device.fault()
    device.forget()
    separate = follow(trial, case, device.variables)
    if fault := device.fault():
        return "failed", fault
    kernel = _kernel_that_differs(trial, on_host, separate)
    # A program that reads memory which it never set, or draws on luck, differs from itself too.
    if kernel and set(follow(trial, case, {"MALLOC_PERTURB_": "165"}).inputs) == set(on_host.inputs):
        return "failed", (
            f"{case.where} {kernel} reads other numbers on the device than in the host's memory. "
            "A copy before it is missing or too short."
        )
    if "end" in (without_poison := _signs(trial, exact, on_host, separate)):
        return "inconclusive", (
            f"{case.where} it did not run to its end in separate memory with the race detector."
            f"{separate.run.tail}"
        )
    if poisoned.run.outcome.status is None and 2 * separate.run.outcome.wall_seconds > patience:
        del with_poison["end"]  # it was only slow
    if sign := next((text for kind, text in with_poison.items() if kind not in without_poison), ""):
        return "inconclusive", (
            f"{case.where} it uses a value whose other copy, on the host or the device, was written later. "
            "That does no harm on this input, but may on another: an update is missing or too short. "
            f"With such values poisoned, {sign}"
        )
    return "passed", ""
