"""A plan, loop by loop and array by array: what moves to the device, what stays, and why."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from portcast.advice.planning.costs import Costs
from portcast.advice.planning.program import Plan, Program
from portcast.advice.result import Cause, DeviceArray, LongRun, Offloaded, OnHost
from portcast.advice.text.calls import as_call, within_limits
from portcast.advice.text.units import count, source_name, times
from portcast.advice.transfers.residency import Moved
from portcast.profiler.profile import PORTABLE, Nest

HOT_SHARE = 0.01


def by_place(program: Program, nest_ids: Iterable[int]) -> list[list[Nest]]:
    """The nests of each source loop, the hottest loop first."""
    groups: dict[tuple[str, int], list[Nest]] = defaultdict(list)
    for nest in (program.tree.nests[nest_id] for nest_id in sorted(nest_ids)):
        groups[nest.file, nest.line].append(nest)
    ordered = [sorted(group, key=lambda nest: -nest.time_share) for group in groups.values()]
    return sorted(ordered, key=lambda group: -sum(nest.time_share for nest in group))


def kernel_bottleneck(costs: Costs, nest_ids: Iterable[int]) -> str:
    seconds: dict[str, float] = defaultdict(float)
    for forecast in (costs.forecasts[nest_id] for nest_id in sorted(nest_ids)):
        for name, share in forecast.shares.items():
            seconds[name] += share * forecast.seconds
    return max(seconds, key=seconds.__getitem__)


def offloaded(costs: Costs, plan: Plan) -> Iterator[Offloaded]:
    program, transfers = costs.program, costs.transfer_shares(plan)
    for nests in by_place(program, plan):
        ids = [nest.id for nest in nests]
        kernels = [costs.kernels[nest_id] for nest_id in ids]
        seconds, copying = sum(costs.kernel_seconds[id] for id in ids), sum(transfers[id] for id in ids)
        launches = sum(kernel.launches for kernel in kernels)
        threads = sum(costs.kernels[id].launches * costs.threads(id) for id in ids)
        flops = sum(kernel.launches * kernel.flops for kernel in kernels)
        wide = sum(one.launches * (one.fp64_add + one.fp64_mul + one.fp64_div) for one in kernels)
        entry = Offloaded(
            file=nests[0].file,
            line=nests[0].line,
            function=nests[0].function,
            time_share=min(1, sum(nest.time_share for nest in nests)),
            verdict=nests[0].verdict,
            assumed=any(nest_id in program.assumed for nest_id in ids),
            sampled=any(nest.sampled for nest in nests),
            speedup=sum(map(program.estimated_seconds, ids)) / (seconds + copying),
            bound_by="transfers" if copying > seconds else kernel_bottleneck(costs, ids),
            kernel_seconds=seconds,
            plain_kernel_seconds=sum(costs.plain_seconds[id] for id in ids),
            transfer_seconds=copying,
            launches=launches,
            threads=threads / launches,
            mapping=program.described(costs.mappings[ids[0]]),
            flops=flops,
            bytes=sum(kernel.launches * (kernel.bytes_in + kernel.bytes_out) for kernel in kernels),
            fp64=wide > flops / 2,
            warning=costs.forecasts[ids[0]].warning,
        )
        yield as_call(entry, costs, ids)


def on_host(costs: Costs, plan: Plan) -> Iterator[OnHost]:
    """Hot loops that stay. Those inside a portable loop are left out, unless one of them is offloaded."""
    program, tree = costs.program, costs.program.tree
    hosting = {outer.id for nest_id in plan for outer in tree.around(tree.nests[nest_id])}

    def is_opened(nest: Nest) -> bool:
        return nest.id in hosting or nest.id not in program.kernels

    def staying(parent: int | None) -> Iterator[int]:
        for nest in tree.children[parent]:
            if nest.id not in plan:
                yield from [nest.id, *staying(nest.id)] if is_opened(nest) else [nest.id]

    for nests in by_place(program, staying(None)):
        ids = {nest.id for nest in nests}  # recursion can put a loop inside itself
        outer = [nest for nest in nests if sum(around.id in ids for around in tree.around(nest)) == 1]
        if (share := sum(nest.time_share for nest in outer)) >= HOT_SHARE:
            own = sum(program.own_share(nest) if is_opened(nest) else nest.time_share for nest in nests)
            yield OnHost(
                file=nests[0].file,
                line=nests[0].line,
                function=nests[0].function,
                time_share=min(1, share),
                own_share=min(1, own),
                verdict=nests[0].verdict,
                why=("" if is_opened(nests[0]) else within_limits(costs, nests[0].id))
                + _why(costs, plan, nests[0], nests[0].id in hosting),
            )


def _why(costs: Costs, plan: Plan, nest: Nest, hosts_kernels: bool) -> str:
    program = costs.program
    if nest.verdict not in PORTABLE:
        return ("it runs the kernels inside it; " if hosts_kernels else "") + nest.evidence
    if nest.host_only:
        return nest.host_only
    if program.choice.repeats(nest):
        return "it repeats the same work on the same arrays"
    if hosts_kernels or nest.id not in program.kernels:
        return "the loops inside it make better kernels"
    kernel, seconds = costs.kernels[nest.id], costs.kernel_seconds[nest.id]
    cpu_seconds = program.estimated_seconds(nest.id)
    if seconds > cpu_seconds:
        bound = costs.forecasts[nest.id].bound_by
        size = f"{count(kernel.launches)} x {count(costs.threads(nest.id))} threads"
        return f"it would be {times(seconds / cpu_seconds)} slower, bound by {bound} ({size})"
    arrays, names = costs.arrays([nest.id]), program.residency.names
    added = {
        array: costs.transfer_seconds(plan | {nest.id}, array) - costs.transfer_seconds(plan, array)
        for array in arrays
    }
    if seconds + sum(added.values()) > cpu_seconds:
        largest = source_name(names[max(added, key=added.__getitem__)])
        ratio = times(sum(added.values()) / cpu_seconds)
        return f"transfers would take {ratio} its CPU time, most of all `{largest}`"
    return "it is too small a part of the run to pay"


def device_arrays(costs: Costs, plan: Plan) -> list[DeviceArray]:
    """The arrays that the kernels use, the largest first."""
    residency, found = costs.program.residency, []
    shared = costs.link.shares_memory
    for array in costs.arrays(plan):
        moved, each_call = costs.moved(array, plan), residency.moved(array, plan)[1]
        causes = [] if shared or moved is each_call else _causes(costs, moved)
        nests = [costs.program.tree.nests[nest_id] for nest_id in plan & residency.users[array]]
        uses = [use for nest in nests for use in nest.arrays if use.array == array]
        scratch = bool(uses) and not any(use.bytes_in or use.live_after for use in uses)
        found.append(
            DeviceArray(
                name=residency.names[array],
                bytes=round(residency.array_bytes[array]),
                resident=not (shared or scratch) and moved.total_bytes < 0.9 * each_call.total_bytes,
                scratch=scratch,
                copies=0 if shared else round(moved.times),
                copied_bytes=0 if shared else round(moved.total_bytes),
                transfer_seconds=costs.copy_seconds(moved),
                copied_for=causes,
            )
        )
    return sorted(found, key=lambda array: -array.bytes)


def _causes(costs: Costs, moved: Moved) -> list[Cause]:
    places = dict.fromkeys(copy.where for copy in moved.repeated.copies)
    parts = {
        where: Moved.of(copy for copy in moved.repeated.copies if copy.where == where) for where in places
    }
    causes = [
        Cause(
            where=where,
            copies=round(part.times),
            bytes=round(part.total_bytes),
            seconds=costs.copy_seconds(part),
        )
        for where, part in parts.items()
    ]
    return sorted(causes, key=lambda cause: -cause.seconds)


def long_run(costs: Costs, plan: Plan) -> LongRun | None:
    """A profiling run has few time steps, so set-up and the first copies weigh more than in production."""
    program, tree = costs.program, costs.program.tree
    loops = [
        nest for nest in tree.children[None] if nest.id not in plan and nest.iterations > nest.invocations
    ]
    if not loops or not plan:
        return None
    loop = max(loops, key=lambda nest: nest.time_share)
    inside = sorted(plan & {nest.id for nest in tree.within(loop)})
    if 2 * sum(map(program.nest_seconds, inside)) <= sum(map(program.nest_seconds, plan)):
        return None
    outside_seconds = program.seconds - program.nest_seconds(loop.id)
    host = (program.remaining_seconds(inside) - outside_seconds) * program.sharing.host_share(inside)
    host = max(host, program.least_seconds)
    copying = sum(costs.copy_seconds(costs.moved(array, plan).repeated) for array in costs.arrays(inside))
    copying += sum(costs.sending_seconds(array, plan) for array in costs.arrays(inside))
    seconds = host + copying + sum(costs.kernel_seconds[nest_id] for nest_id in inside)
    return LongRun(file=loop.file, line=loop.line, speedup=program.nest_seconds(loop.id) / seconds)
