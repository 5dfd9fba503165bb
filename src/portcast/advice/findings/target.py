"""What a wanted speedup takes. `docs/contributing/forecast.md` derives the bounds."""

from portcast.advice.findings.loops import kernel_bottleneck
from portcast.advice.planning.costs import Costs
from portcast.advice.planning.program import Plan
from portcast.advice.planning.regions import fastest
from portcast.advice.result import Target


def assess(costs: Costs, plan: Plan, wanted: float) -> Target:
    program, sheet = costs.program, costs.device.data_sheet
    instant = costs.with_kernel_seconds(dict.fromkeys(program.kernels, 0.0))
    ideal = max(plan, fastest(instant), key=instant.speedup)
    met = costs.speedup(plan) >= wanted
    target = Target(
        speedup=wanted,
        reachable=met or wanted < instant.speedup(ideal),
        met=met,
        amdahl_ceiling=program.amdahl_ceiling,
        transfer_ceiling=instant.speedup(ideal),
    )
    if not target.reachable:
        target.bottleneck = "serial code" if wanted >= target.amdahl_ceiling else "transfers"
        return target
    if wanted <= 1 and not plan:
        return target

    # The chosen regions, unless only others leave the kernels any time at all.
    ids = sorted(plan if wanted < instant.speedup(plan) else ideal)
    budget_seconds = program.seconds / wanted - instant.timing(frozenset(ids)).total
    cpu_seconds = sum(map(program.nest_seconds, ids))
    target.kernel_speedup_needed = cpu_seconds / budget_seconds
    target.kernel_speedup_forecast = cpu_seconds / sum(costs.kernel_seconds[id] for id in ids)

    # The work law: n threads need at least 1/n of one thread's time.
    serial = costs.forecast({nest_id: costs.kernels[nest_id].in_one_thread() for nest_id in ids})
    work = {id: one.seconds * (1 - one.shares.get("launches", 0)) for id, one in serial.items()}
    resident = sheet.multiprocessors * sheet.threads_per_multiprocessor
    span = sum(work[id] / min(resident, costs.kernels[id].threads) for id in ids)
    target.threads_needed = max(1, sum(work.values()) / budget_seconds)
    target.threads_available = sum(work.values()) / span if span else 1
    target.bottleneck = None if met else kernel_bottleneck(costs, ids)
    return target
