"""The time of a library call on a device: a law on the data sheet, corrected by that device's recordings."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from portcast.devices import Device
from portcast.forecast.gpu_calls import maker, replacement
from portcast.forecast.laws.form import Bottleneck
from portcast.forecast.predict import Forecast
from portcast.profiler.profile import Call, Shape
from portcast.profiler.profile.routines import Routine, evaluate, read_table, routine_named
from portcast.schema import Settings
from portcast.store.suite_records import RoutineTiming

LAUNCH_SECONDS = 6e-6  # of one kernel, with the library's own checks
TILE_SIDE = 32  # a product is padded to whole tiles
HALF_RATE_OUTPUTS = 64 * 64  # for each multiprocessor: a product with this many results gets half its rate
SPLIT_DEPTH = 512  # a longer inner dimension is shared out too
LONGEST_ONE_PASS = 2048  # points of a transform that fit a multiprocessor's memory
BITS_PER_PASS = 6  # of the length of a longer one
# Factors at the ends of the 90% interval: with timings of the routine itself, and of another of its model.
TIMED_DOUBT, RELATED_DOUBT = 1.5, 2.0
BATCHED_DOUBT = 4.0
UNTIMED = "its rate is from the data sheet, since no GPU library has been timed on this device"


class Rates(Settings):
    """See `resources/routines/rates.yaml`."""

    arithmetic: float
    memory: float
    launches: float
    doubt: float
    step_seconds: float = 0
    rereads: float = 0
    batched_arithmetic: float | None = None
    batched_step_seconds: float = 0


@cache
def _rates() -> tuple[dict[str, Rates], float]:
    table = read_table("rates")
    factor = table.pop("rocsolver_step_factor")
    return {model: Rates(**fields) for model, fields in table.items()}, factor


def _passes(shape: Shape) -> float:
    """How often a transform goes through its data."""
    rank = max(1, shape.sizes.get("rank", 1))
    length = max(1, shape.sizes.get("points", 1)) ** (1 / rank)
    return float(rank * (1 if length <= LONGEST_ONE_PASS else math.log2(length) / BITS_PER_PASS))


def _busy_share(routine: Routine, shape: Shape, batch: float, device: Device) -> float:
    """Of a product's arithmetic: what padding and idle multiprocessors leave of it."""
    if not routine.entry.tile:
        return 1
    rows, columns = (max(1, side) for side in evaluate(routine.entry.tile, shape.sizes))
    padded = math.prod(TILE_SIDE * math.ceil(side / TILE_SIDE) for side in (rows, columns))
    depth = shape.flops / (rows * columns * (8 if routine.is_complex else 2))
    outputs = batch * padded * max(1, depth / SPLIT_DEPTH)
    half_rate = HALF_RATE_OUTPUTS * device.data_sheet.multiprocessors
    return float(rows * columns / padded * outputs / (outputs + half_rate))


def modelled(routine: Routine, shape: Shape, batch: float, device: Device) -> dict[Bottleneck, float]:
    """The seconds of one call of the GPU library, for `batch` problems, by what they go to."""
    sheet, (table, rocsolver_factor) = device.data_sheet, _rates()
    rates, is_batch = table[routine.entry.model], batch > 1
    steps = float(evaluate(routine.entry.steps, {**shape.sizes, **shape.options}))
    passes = _passes(shape) if routine.entry.library == "FFTW" else 1
    share = rates.batched_arithmetic if is_batch and rates.batched_arithmetic else rates.arithmetic
    peak = sheet.fp64_flops_per_second if routine.is_fp64 else sheet.fp32_flops_per_second
    arithmetic = batch * shape.flops / (peak * share * _busy_share(routine, shape, batch, device))
    sweeps = passes + steps * rates.rereads * (not is_batch)
    memory = batch * shape.bytes * sweeps / (sheet.memory_bytes_per_second * rates.memory)
    step_seconds = rates.batched_step_seconds if is_batch else rates.step_seconds
    if maker(device) == "AMD" and routine.entry.library == "LAPACK":
        step_seconds *= rocsolver_factor
    return {
        "launches": LAUNCH_SECONDS * rates.launches * passes,
        "too few threads": steps * step_seconds,
        "arithmetic" if arithmetic > memory else "memory": max(arithmetic, memory),
    }


def _extra_passes(passes: float, moved_bytes: float, device: Device) -> dict[Bottleneck, float]:
    """The seconds of the kernels that get round a library's limit. They stream as a copy does."""
    rate = device.data_sheet.memory_bytes_per_second * _rates()[0]["stream"].memory
    return {"launches": passes * LAUNCH_SECONDS, "memory": passes * moved_bytes / rate}


def _error_at(curve: list[tuple[float, float]], seconds: float) -> float:
    places, errors = np.array(curve or [(0, 0)]).T
    return math.exp(np.interp(math.log(seconds), places, errors))


class RoutineLaw:
    """For one device. Its recordings give the law's error at each duration, which is then divided out."""

    def __init__(self, device: Device, timings: Sequence[RoutineTiming] = ()) -> None:
        self._device, self._timings = device, timings

    def forecast(self, call: Call, batch: float = 1) -> Forecast:
        """All of a call's runs, `batch` at a time. Only problems of one shape can share a batch."""
        routine, calls = routine_named(call.routine), sum(shape.calls for shape in call.shapes)
        errors = {batched: self._errors(routine, batched) for batched in (False, True)}
        any_batched = False
        seconds: dict[Bottleneck, float] = defaultdict(float)
        for shape in call.shapes:
            alike = (
                shape.calls / max(calls, 1) * len(call.shapes) / max(len(call.shapes), call.distinct_shapes)
            )
            instead = replacement(routine, shape, self._device, batch * alike > 1)
            size, any_batched = batch * alike if instead.batched else 1, any_batched or instead.batched
            work = {"flops": shape.flops * instead.work, "bytes": shape.bytes * instead.work}
            parts = modelled(routine, shape.model_copy(update=work), size, self._device)
            error = _error_at(errors[instead.batched][0], sum(parts.values()))
            for name, part in parts.items():
                seconds[name] += part * error * shape.calls / size
            if instead.passes:
                for name, part in _extra_passes(instead.passes, size * work["bytes"], self._device).items():
                    seconds[name] += part * shape.calls / size
        curve, doubt = errors[any_batched]
        total = max(sum(seconds.values()), LAUNCH_SECONDS)
        return Forecast(
            seconds=total,
            low=total / doubt,
            high=total * doubt,
            bound_by=max(seconds, key=seconds.__getitem__),
            shares={name: part / total for name, part in seconds.items()},
            basis="calibrated" if curve else "data sheet",
            warning="" if curve else UNTIMED,
        )

    def _errors(self, routine: Routine, batched: bool) -> tuple[list[tuple[float, float]], float]:
        """Logarithms of the law's seconds and of its error there, and the doubt that they leave."""
        timed = [
            (one, known) for one in self._timings if (known := one.known()) and (one.batch > 1) == batched
        ]
        related = [
            (one, known)
            for one, known in timed
            if (known.entry.model, known.is_fp64) == (routine.entry.model, routine.is_fp64)
        ]
        own = [(one, known) for one, known in related if known is routine]
        curve = []
        for timing, known in own or related:
            law_seconds = sum(modelled(known, timing.shape(known), timing.batch, self._device).values())
            curve.append((math.log(law_seconds), math.log(timing.seconds / law_seconds)))
        untimed = BATCHED_DOUBT if batched else _rates()[0][routine.entry.model].doubt
        return sorted(curve), TIMED_DOUBT if own else RELATED_DOUBT if related else untimed


def in_turn(forecasts: Iterable[Forecast]) -> Forecast:
    """Kernels that follow each other, as one. The longest gives the basis and the warning."""
    parts = sorted(forecasts, key=lambda one: -one.seconds)
    total = sum(one.seconds for one in parts)
    shares: dict[Bottleneck, float] = defaultdict(float)
    for one in parts:
        for name, share in one.shares.items():
            shares[name] += share * one.seconds / total
    return Forecast(
        seconds=total,
        low=sum(one.low for one in parts),
        high=sum(one.high for one in parts),
        bound_by=max(shares, key=shares.__getitem__),
        shares=dict(shares),
        basis=parts[0].basis,
        warning=parts[0].warning,
    )
