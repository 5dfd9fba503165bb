"""What the advice says of an offloaded library call."""

from collections.abc import Iterator, Sequence

from portcast.advice.planning.costs import Costs
from portcast.advice.planning.program import Plan
from portcast.advice.result import DeviceAdvice, Offloaded
from portcast.advice.text.units import count, listed
from portcast.forecast.gpu_calls import Replacement, replacement
from portcast.profiler.profile.routines import routine_named

MOST_REMARKS = 4


def _replacements(costs: Costs, nest_id: int) -> Iterator[tuple[str, Replacement, float, float]]:
    """Each shape's routine, its replacement, how many calls become one, and their number; largest first."""
    calls = costs.program.calls
    for nest in calls.inside.get(nest_id, []):
        if call := nest.call:
            batch = calls.batch(nest_id, nest)
            for shape in sorted(call.shapes, key=lambda shape: -shape.calls * shape.flops):
                instead = replacement(routine_named(call.routine), shape, costs.device, batch > 1)
                yield call.routine, instead, batch if instead.batched else 1, shape.calls


def _step(routine: str, instead: Replacement, batch: float) -> str:
    what = f"{count(batch)} calls of {routine} at a time" if batch > 1 else routine
    return f"replace {what} by {instead.name}"


def within_limits(costs: Costs, nest_id: int) -> str:
    """Goes before the reason why a nest stays on the host, if a library's limit shaped its forecast."""
    steps = (
        f"with {instead.name} ({instead.limits[0].says}) "
        for _, instead, _, _ in _replacements(costs, nest_id)
        if instead.limits
    )
    return next(steps, "")


def as_call(entry: Offloaded, costs: Costs, nest_ids: Sequence[int]) -> Offloaded:
    """Names the largest call, and in `mapping.change` all: a wrapper's callers may hand it other plans."""
    if not (named := [one for nest_id in nest_ids for one in _replacements(costs, nest_id)]):
        return entry
    entry.kind = "call"
    entry.routine, largest, entry.batch, _ = named[0]
    entry.gpu_call = largest.name
    # The kernel's launches were counted for any device, as if every call could be batched.
    entry.launches = max(entry.launches, sum(calls / batch for _, _, batch, calls in named))
    steps = [_step(routine, instead, batch) for routine, instead, batch, _ in named]
    steps += [limit.text for _, instead, _, _ in named for limit in instead.limits]
    if costs.program.ports[nest_ids[0]]:
        steps.append("make the rest of the loop a kernel, with each iteration's temporaries in an array")
    entry.mapping = entry.mapping.model_copy(
        update={"form": "plain", "change": "; ".join(dict.fromkeys(steps))}
    )
    return entry


def rests_on_timings(costs: Costs, plan: Plan) -> bool:
    """False if most of the device's time is in calls whose rates come from the data sheet."""
    calls = plan & costs.program.calls.inside.keys()
    untimed = sum(costs.kernel_seconds[id] for id in calls if costs.forecasts[id].basis != "calibrated")
    return 2 * untimed <= sum(costs.kernel_seconds[id] for id in plan)


def call_remarks(device: DeviceAdvice) -> Iterator[tuple[str, str]]:
    places: dict[str, list[str]] = {}
    for entry in device.offloaded:
        if entry.kind == "call":
            places.setdefault(entry.mapping.change, []).append(entry.place)
    for change, where in list(places.items())[:MOST_REMARKS]:
        yield "Library", f"{listed(where, 3)}: {change}"
    if len(places) > MOST_REMARKS:
        yield "Library", "--json names the other calls"
