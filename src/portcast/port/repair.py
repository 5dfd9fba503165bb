"""Writes a patch and checks it. A loop that fails stays on the host, and the rest is checked again."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from portcast.config import Config
from portcast.port.check.checker import Checker, checking
from portcast.port.check.on_device import DeviceTarget, PatchForecast
from portcast.port.check.original import OriginalFailsError
from portcast.port.check.records import add_timing
from portcast.port.check.result import Check, DeviceCode, Step
from portcast.port.check.workspace import Subject
from portcast.port.diffs import original_line
from portcast.port.flags import COMPILERS
from portcast.port.observed import Where
from portcast.port.porter import Porter
from portcast.port.refusal import RefusalError
from portcast.port.result import Port
from portcast.running.comparing.result import Tolerance

MOST_CHECKS = 12


@dataclass(frozen=True)
class CheckRequest:
    subject: Subject
    tolerance: Tolerance | None = None
    is_required: bool = False  # a program that cannot be run here is an error, and not just left unchecked


def _suspected(step: Step, port: Port, diff: bytes) -> list[Where]:
    """The loops whose kernels a step names. A directive's line leads to that of its loop."""
    places = [(one.file, one.line) for one in port.ported]
    return [
        (file, line)
        for file, line in places
        if any(
            f"/{file}".endswith(f"/{name}") and original_line(diff, file, at) == line
            for name, at in step.suspects
        )
    ]


def _at_fault(
    porter: Porter, checker: Checker, port: Port, step: Step, target: DeviceTarget
) -> tuple[Where, Step]:
    """The loop with which the patch begins to fail, as loops are added from the hottest down."""
    places = [(one.file, one.line) for one in port.ported]
    evidence = {len(places): step}

    def fails(count: int) -> bool:
        diff, twin = porter.diff_of(places[:count])
        failed = checker.check(diff, porter.model, target, [step.name], twin).failed_step if diff else None
        evidence[count] = failed or step
        return failed is not None

    count = 1 + bisect_left(range(1, len(places)), True, key=fails)
    return places[count - 1], evidence[count]


def _refusal(step: Step) -> RefusalError:
    first, *quoted = step.text.splitlines()
    errors = [one for one in quoted if "error:" in one.lower()]  # of a compiler
    said = " ".join(" ".join([first, *(errors[:1] or quoted[-2:])]).split()).removesuffix(".")
    return RefusalError(f"the patch failed its check with it. {step.title}: {said}", "")


def _unfit(porter: Porter, kernels: Sequence[DeviceCode]) -> Iterator[tuple[Where, RefusalError]]:
    """The loops whose code is right, but would be far slower than any forecast."""
    for place, code in porter.loops_of(kernels):
        if code.allocates:
            yield (
                place,
                RefusalError(
                    "its code for the device allocates memory as it runs",
                    "Give its temporaries a small constant size, or choose another --compiler.",
                ),
            )


def _forecast(porter: Porter, port: Port, settings: Config, kernels: Sequence[DeviceCode]) -> PatchForecast:
    speedup = (porter.as_compiled(port, kernels) if kernels else port).forecast
    return PatchForecast(speedup.speedup, speedup.low, speedup.high, settings.advice.startup_seconds)


def checked_port(
    porter: Porter, request: CheckRequest, settings: Config, say: Callable[[str], None]
) -> tuple[Port, bytes]:
    """The diff is empty if the check fails to the end, so that no such patch is handed over."""
    port, diff = porter.port()
    if not diff:
        return port, diff
    barred: dict[Where, RefusalError] = {}
    with checking(replace(request.subject, memory=port.memory), request.tolerance, say) as checker:
        for _ in range(MOST_CHECKS):
            forecast = partial(_forecast, porter, port, settings)
            target = DeviceTarget(
                porter.device, forecast([]), port.compiler and COMPILERS[port.compiler], forecast
            )
            try:
                result = checker.check(diff, porter.model, target, twin=porter.twin)
            except OriginalFailsError as error:
                if request.is_required:
                    raise
                result = checker.unchecked(f"The original cannot be run here: {error}")
            if not (step := result.failed_step):
                if not (unfit := dict(_unfit(porter, result.kernels))):
                    port = porter.as_compiled(port, result.kernels) if result.kernels else port
                    return _finished(port, result, request.subject, settings, say), diff
                say(f"The code for the device is unfit at {', '.join(f'{f}:{n}' for f, n in unfit)}.")
                barred |= unfit
                port, diff = porter.port(barred)
                if not diff:
                    return port, diff
                continue
            if step.overflows_stack and len(barred) > 1:  # it is not a loop's doing
                break
            say("The check failed. Looking for the loop at fault.")
            at_fault = dict.fromkeys(_suspected(step, port, porter.twin or diff), step) or dict(
                [_at_fault(porter, checker, port, step, target)]
            )
            for (file, line), evidence in at_fault.items():
                say(f"The loop at {file}:{line} stays on the host.")
                barred[file, line] = _refusal(evidence)
            port, diff = porter.port(barred)
            if not diff:
                break
    while diff:
        barred |= {
            (one.file, one.line): RefusalError("the check failed too often to try it alone", "")
            for one in port.ported
        }
        port, diff = porter.port(barred)
    port.why, port.check = (
        "the check failed, and no patch that pays is left without the loops at fault",
        result,
    )
    return port, b""


def _finished(
    port: Port, result: Check, subject: Subject, settings: Config, say: Callable[[str], None]
) -> Port:
    port.check = result
    if result.timing:
        add_timing(settings.store, subject, port.model, result.timing)
        say(f"Added the timing to the store, {settings.store}.")
    return port
