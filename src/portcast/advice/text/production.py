"""The remarks on what production is taken to be, what it costs, and what limits its speedup."""

from collections.abc import Iterator

from portcast.advice.production.stopped import about_a_step
from portcast.advice.result import Advice, Bill, DeviceAdvice
from portcast.advice.text import wording
from portcast.advice.text.remarks import Remark
from portcast.advice.text.units import duration, size, times


def remarks(whole: Advice) -> Iterator[Remark]:
    """For the best device. `whole` is the advice for the run as it was profiled."""
    advice = whole.shown
    yield "Production", wording.production(advice)
    yield "Rival", wording.baseline(advice)
    if not advice.best.offloaded:
        return
    yield "Cost", _cost(advice)
    yield "Limits", _limits(advice.best)
    if advice.profile.stopped:
        yield "A step", about_a_step(advice)
        return
    run = whole.best
    yield (
        "This run",
        f"{times(run.speedup)} as fast as one core, or {times(run.speedup_with_startup)} with about "
        f"{duration(run.startup_seconds)} for the device to start"
        if run.offloaded
        else "too short to gain anything",
    )


def _bill(bill: Bill) -> str:
    parts = [duration(3600 * bill.hours)]
    if bill.kwh and bill.watts:
        parts.append(f"{size(bill.kwh, 2)} kWh at {bill.watts:,.0f} W")
    if bill.money is not None:
        parts.append(f"a price of {size(bill.money, 2)}")
    return ", ".join(parts)


def _cost(advice: Advice) -> str:
    cost = advice.best.production.cost
    text = f"on the rival {_bill(cost.baseline)}; on {advice.best_device} {_bill(cost.device)}"
    return text + (". Power is the data sheets' rating of the processors alone" if cost.device.watts else "")


def _limits(port: DeviceAdvice) -> str:
    long, parts = port.production, port.seconds
    fixed = {"host code": parts.host, "copies": parts.transfers, "launches": parts.launches}
    *first, last = (name for name in sorted(fixed, key=lambda name: -fixed[name]) if fixed[name])
    named = " or ".join(filter(None, [", ".join(first), last]))
    faster, tuned = (times(most / long.speedup) for most in (long.speedup_any_device, long.speedup_tuned))
    return (
        f"a faster device would not shorten the {named}, so it could add at most {faster}. "
        f"A tuned port could add at most {tuned}"
    )
