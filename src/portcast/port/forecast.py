"""The forecast for a patch as it is written: its loops, its mappings and its copies."""

from collections.abc import Mapping
from dataclasses import replace

from portcast.advice.planning.costs import Costs
from portcast.advice.planning.whole_run import forecast_run
from portcast.forecast import Calibration
from portcast.forecast.directives import as_compiled, forecast_directives
from portcast.forecast.kernel import Kernel
from portcast.forecast.lowering import lower
from portcast.forecast.registers import BASE_REGISTERS, MOST_REGISTERS
from portcast.forecast.routines import RoutineLaw
from portcast.port.check.result import DeviceCode
from portcast.port.edits.gangs import GANGS, VECTOR_LENGTH
from portcast.port.flags import Compiler
from portcast.port.forms import rows
from portcast.port.launches import launch_cost, with_launch_cost
from portcast.port.observed import Where, where
from portcast.port.result import Speedup
from portcast.port.writer import Written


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
    costs: Costs,
    calibration: Calibration,
    written: Written,
    compiler: Compiler | None,
    code: Mapping[Where, DeviceCode] | None = None,
) -> Speedup:
    """`code` is what the patch's compiler has made of its loops."""
    program, ids = costs.program, sorted(written.mappings)
    loops, calls = ([one for one in ids if bool(program.tree.nests[one].call) == it] for it in (False, True))
    kernels = []
    for one in loops:
        mapping = written.mappings[one]
        kernel = as_compiled(program.tree, mapping, costs.device)
        is_wide = written.form == "gangs" and kernel.reductions
        if mapping.form == "teams" and written.form in ("simd", "gangs") and not is_wide:  # a team is a warp
            kernel = lower(program.tree, replace(mapping, block=costs.device.data_sheet.warp_width))
        if written.form == "simd":
            kernel = _with_gccs_lanes(kernel, costs, written, one)
        elif is_wide:
            kernel = kernel.on_fewer_threads(GANGS * VECTOR_LENGTH)
        kernels.append(_with_registers(kernel, (code or {}).get(where(program.tree.nests[one]))))
    footprints = [program.working_sets.get(one) or program.tree.footprint_bytes([one]) for one in loops]
    model, law = written.patch.model, RoutineLaw(costs.device, costs.timings)
    found = forecast_directives(kernels, costs.device, footprints, model, calibration) if loops else []
    cost = launch_cost(compiler, model, costs.device)
    if cost:
        found = [with_launch_cost(*one, cost) for one in zip(found, kernels, strict=True)]
    found += [law.forecast(call) for one in calls if (call := program.tree.nests[one].call)]
    count = sum(one.launches for one in kernels) + sum(program.tree.nests[one].invocations for one in calls)
    more_launches = written.single_launches / max(1, count)
    if cost:  # a single thread needs no teams
        more_launches *= 1 - cost.team_seconds / cost.seconds
    run = forecast_run(
        costs, ids, found, written.copies, more_launches=more_launches, is_unified=written.plan is None
    )
    return Speedup(**run._asdict())
