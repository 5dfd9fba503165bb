"""What is asked only of production: its rival, whether it can be judged yet, its limits and its cost."""

from collections.abc import Callable, Mapping

from portcast.advice.findings.recommendation import VERDICTS, against, recommend
from portcast.advice.planning.costs import Costs
from portcast.advice.planning.program import Plan
from portcast.advice.planning.regions import best_cut, choose, seconds_without_copies
from portcast.advice.production.all_cores import TYPICAL_NODE
from portcast.advice.production.scene import Scene
from portcast.advice.production.widening import widest_kernel
from portcast.advice.result import (
    AfterEdit,
    Baseline,
    Bill,
    DeviceForecast,
    LargerInput,
    RunningCost,
)
from portcast.config.advice import AdviceSettings
from portcast.devices import Device

NODE_CORES = 64  # a machine with so many is a node itself
FACTORS = (4, 16, 64, 256, 1024, 4096)
NOTABLE_GAIN, CLEAR_GAIN = 1.25, 2  # from a larger input, with a better verdict and with the same
NEARLY_FULL = 0.7  # of the speedup at the largest input that fits
UNFILLED = ("launches", "too few threads")
FULLEST = 0.5  # of the device's memory, for a size to be suggested


def fitting_rival(device: Device, is_here: bool, cores: int, known: Mapping[str, Device]) -> Device | None:
    """The node that a user would run on instead, or None for the profiled machine."""
    return None if is_here or device.desktop or cores >= NODE_CORES else known[TYPICAL_NODE]


def larger_input(
    scene: Scene,
    costs_of: Callable[[Scene], Costs],
    rival: Device | None,
    now: DeviceForecast,
    plan: Plan,
    margin: float,
    is_least: bool,
) -> LargerInput | None:
    """An input that would fill the device, if the answer there is clearly better than this one's.

    It is the least that does nearly as well as any, or else the largest that fits, which is quicker to find.
    """
    if (kernel := widest_kernel(scene.program)) is None:
        return None
    outermost = frozenset(nest.id for nest in scene.program.outermost)
    footprint = scene.program.footprint_bytes(outermost)

    def at(factor: int) -> LargerInput | None:
        costs = costs_of(wider := scene.wider(factor))
        # A search for each device and size would take longer than all the rest of the advice.
        plans = [frozenset(plan), frozenset(best_cut(wider.program, costs.kernel_seconds)), outermost]
        if not (
            best := max(
                (frozenset(one.intersection(costs.kernel_seconds)) for one in plans), key=costs.speedup
            )
        ):
            return None
        guess = _against_rival(wider, costs, best, rival)
        threads = costs_of(scene).threads(kernel.id)
        return LargerInput(
            file=kernel.file, line=kernel.line, threads=threads, bytes=footprint, factor=factor, **guess
        )

    def rank(one: LargerInput) -> int:
        return VERDICTS.index(recommend(one.low_baseline, one.high_baseline, margin))

    factors = [one for one in FACTORS if one * footprint <= FULLEST * now.memory_bytes]
    if not factors or (full := at(factors[-1])) is None or not rank(full):
        return None
    is_better = rank(full) > VERDICTS.index(now.recommendation)
    if full.speedup_baseline < (NOTABLE_GAIN if is_better else CLEAR_GAIN) * now.speedup_baseline:
        return None
    least = NEARLY_FULL * full.speedup_baseline
    smaller = filter(None, map(at, factors[:-1] if is_least else []))
    return next((one for one in smaller if rank(one) >= rank(full) and one.speedup_baseline >= least), full)


def is_too_small(port: DeviceForecast) -> bool:
    """Given that a larger input would do clearly better. One that fills the device may still be uncertain."""
    hottest = max(port.offloaded, key=lambda one: one.time_share, default=None)
    return not hottest or port.recommendation == "do not port" or hottest.bound_by in UNFILLED


def _against_rival(scene: Scene, costs: Costs, plan: Plan, rival: Device | None) -> dict[str, float]:
    speedup, baseline = costs.speedup(plan), scene.baseline(rival)
    low, high = against(baseline, speedup, *costs.interval(plan))
    return {"speedup_baseline": speedup / baseline.speedup, "low_baseline": low, "high_baseline": high}


def after_edit(
    scene: Scene,
    costs_of: Callable[[Scene], Costs],
    rival: Device | None,
    now: DeviceForecast,
    margin: float,
) -> AfterEdit | None:
    """What a small change of the source would give, if a port might then pay."""
    if scene.edit is None:
        return None
    edit, edited = scene.edit
    costs = costs_of(edited)
    wanted = max(CLEAR_GAIN * now.speedup, margin * edited.to_beat(rival, now.recommendation))
    if wanted * seconds_without_copies(costs) > edited.program.seconds:
        return None
    if (speedup := costs.speedup(plan := choose(costs))) < wanted:
        return None
    figures = _against_rival(edited, costs, plan, rival)
    return AfterEdit(**dict(edit), speedup=speedup, **figures)


def with_instant_kernels(costs: Costs, plan: Plan) -> float:
    """The speedup on a device of any speed: the host's code, the copies and the launches remain."""
    timing = costs.timing(plan)
    return costs.program.seconds / (timing.total - timing.kernels)


def when_tuned(costs: Costs, plan: Plan) -> float:
    """The speedup with each kernel at the data sheet's peaks, and copies from pinned memory."""
    sheet, timing = costs.device.data_sheet, costs.timing(plan)

    def least_seconds(nest_id: int) -> float:
        one = costs.kernels[nest_id]
        wide = one.fp64_add + one.fp64_mul + one.fp64_div
        arithmetic = max(wide / sheet.fp64_flops_per_second, (one.flops - wide) / sheet.fp32_flops_per_second)
        uncached = max(0, 1 - sheet.last_level_cache_bytes / max(1, costs.program.working_sets[nest_id]))
        memory = uncached * (one.bytes_in + one.bytes_out) / sheet.memory_bytes_per_second
        running = costs.kernel_seconds[nest_id] * (1 - costs.forecasts[nest_id].shares.get("launches", 0))
        return min(running, one.launches * max(arithmetic, memory))

    copying = costs.over(costs.link.pinned).timing(plan).transfers if costs.link.pinned else timing.transfers
    seconds = timing.host + timing.launches + min(copying, timing.transfers) + sum(map(least_seconds, plan))
    return costs.program.seconds / seconds


def running_cost(
    device: Device,
    rival: Device | None,
    baseline: Baseline,
    speedup: float,
    repeats: bool,
    settings: AdviceSettings,
) -> RunningCost:
    """`speedup` is over one core. Work that repeats is run for `run_hours` of the rival's time."""
    hours, prices = settings.run_hours if repeats else baseline.seconds / 3600, settings.prices

    def bill(hours: float, watts: float | None, hour_price: float | None) -> Bill:
        kwh = watts and watts * hours / 1000
        parts = [(hours, hour_price), (kwh, prices.kwh)]
        priced = [amount and amount * price for amount, price in parts if price is not None]
        money = sum(filter(None, priced)) if priced and None not in priced else None
        return Bill(hours=hours, watts=watts, kwh=kwh, money=money)

    return RunningCost(
        baseline=bill(hours, rival.rated_watts if rival else settings.host_watts, prices.baseline_hour),
        device=bill(hours * baseline.speedup / speedup, device.rated_watts, prices.device_hour),
    )
