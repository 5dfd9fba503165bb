"""The forecast for a patch as it is written: its loops, its mappings and its copies."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from portcast.advice.coherence import Copy
from portcast.advice.costs import Costs
from portcast.advice.interval import doubts, sampling_doubt
from portcast.advice.result import Seconds
from portcast.forecast import Calibration
from portcast.forecast.directives import as_compiled, forecast_directives
from portcast.forecast.kernel import Kernel
from portcast.forecast.registers import BASE_REGISTERS, MOST_REGISTERS
from portcast.forecast.routines import RoutineLaw
from portcast.port.check.result import DeviceCode
from portcast.port.forms import rows
from portcast.port.observed import Where, where
from portcast.port.result import Speedup
from portcast.port.writer import Written

# These are judgements, not measurements; docs/port.md gives the reasons.
PAGE_BYTES, FAULT_BYTES = 64 << 10, 2 << 20  # the least that migrates, and the most that one fault moves
MIGRATION_SLOWER, MIGRATION_DOUBT = 2.0, 4.0


def _migrations(costs: Costs, plan: frozenset[int]) -> Iterator[Copy]:
    """Pages move when the other side uses them, so they cross where the advice's own copies would."""
    for copy in (one for array in costs.arrays(plan) for one in costs.moved(array, plan).copies if one.times):
        size = max(PAGE_BYTES, copy.total_bytes / copy.times)
        yield copy._replace(times=copy.times * max(1, size / FAULT_BYTES), total_bytes=copy.times * size)


def _with_gccs_lanes(kernel: Kernel, costs: Costs, written: Written, nest_id: int) -> Kernel:
    """A thread of GCC's OpenMP is a warp, and only the iterations of a `simd` loop fill its lanes."""
    tree, sheet = costs.program.tree, costs.device.data_sheet
    if where(tree.nests[nest_id]) in written.one_lane:
        warps = sheet.multiprocessors * sheet.threads_per_multiprocessor / sheet.warp_width
        return replace(kernel.on_fewer_threads(warps), lanes=((1, 1),))
    if shape := rows(tree, written.mappings[nest_id]):
        outer, innermost = shape
        return replace(kernel.on_fewer_threads(outer * sheet.warp_width), lanes=((1, innermost),))
    return kernel


def _with_registers(kernel: Kernel, code: DeviceCode | None) -> Kernel:
    if not code or code.registers is None:
        return kernel
    spilled_words = (code.spilled_bytes or 0) / 4 * (code.registers == MOST_REGISTERS)
    return replace(kernel, live_words=max(0, code.registers - BASE_REGISTERS) + spilled_words)


def forecast_patch(
    costs: Costs, calibration: Calibration, written: Written, code: Mapping[Where, DeviceCode] | None = None
) -> Speedup:
    """`code` is what the patch's compiler has made of its loops."""
    program, ids, link = costs.program, sorted(written.mappings), costs.link
    if not ids:
        return Speedup(speedup=1, low=1, high=1, seconds=costs.timing(frozenset()))
    loops, calls = ([one for one in ids if bool(program.tree.nests[one].call) == it] for it in (False, True))
    kernels = []
    for one in loops:
        kernel = as_compiled(program.tree, written.mappings[one], costs.device)
        if written.form == "simd":
            kernel = _with_gccs_lanes(kernel, costs, written, one)
        kernels.append(_with_registers(kernel, (code or {}).get(where(program.tree.nests[one]))))
    footprints = [program.working_sets.get(one) or program.tree.footprint_bytes([one]) for one in loops]
    model, law = written.patch.model, RoutineLaw(costs.device, costs.timings)
    found = forecast_directives(kernels, costs.device, footprints, model, calibration) if loops else []
    found += [law.forecast(call) for one in calls if (call := program.tree.nests[one].call)]
    count = sum(one.launches for one in kernels) + sum(program.tree.nests[one].invocations for one in calls)
    launches = sum(one.seconds * one.shares.get("launches", 0) for one in found)
    transfers = sum(map(link.seconds, written.copies))
    if written.plan is None and not link.shares_memory:
        known = frozenset(ids).intersection(program.kernels)
        transfers += MIGRATION_SLOWER * sum(map(link.seconds, _migrations(costs, known)))
        link = replace(link, slower=MIGRATION_DOUBT, faster=MIGRATION_SLOWER)
    timing = Seconds(
        host=program.host_seconds(ids),
        kernels=sum(one.seconds for one in found) - launches,
        launches=launches * (1 + written.single_launches / max(1, count)),
        transfers=transfers,
    )
    sampling = sampling_doubt(timing.host, program.seconds, program.sample_seconds)
    slower, faster = doubts(timing, [(one.seconds, one.high) for one in found], link, sampling)
    speedup = program.seconds / timing.total
    return Speedup(
        speedup=speedup,
        low=speedup / slower,
        high=max(speedup, min(speedup * faster, program.amdahl_ceiling)),
        seconds=timing,
    )
