"""Changes to the code that the profile supports, each with the speedup that it is forecast to give."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Literal

from portcast.advice.findings.loops import by_place
from portcast.advice.planning.costs import Costs
from portcast.advice.planning.program import Plan, Program
from portcast.advice.planning.regions import LEAST_SPEEDUP
from portcast.advice.result import Hint
from portcast.advice.text.units import count, duration, listed
from portcast.forecast.mappings import EVEN
from portcast.forecast.traffic import LINE_BYTES
from portcast.profiler.profile import PORTABLE, Nest
from portcast.profiler.profile.tree import NestTree, trips

Kind = Literal["interchange", "layout", "fp32", "launches"]

HOT_SHARE = 0.05
LEAST_GAINS = {"interchange": 1.1, "layout": 1.1, "fp32": 1.25, "launches": 1.25}  # of the kernels
LEAST_PINNING_GAIN = 1.2  # of the whole run
WEAK_FP64 = 8  # fp32 over fp64 peak; it is 2 on cards made for fp64
MANY_LAUNCHES = 100
FEWEST_LANES = 16  # an interchange with a shorter loop leaves most of a warp idle


def find_hints(costs: Costs, plan: Plan) -> list[Hint]:
    """For hot kernels, offloaded or not: a change may be what makes one pay."""
    program, tree = costs.program, costs.program.tree
    hosting = {outer.id for nest_id in plan for outer in tree.around(tree.nests[nest_id])}
    considered = plan | {nest.id for nest in program.outermost if nest.id not in hosting}
    groups = by_place(program, considered)
    hot = [group for group in groups if sum(nest.time_share for nest in group) >= HOT_SHARE]
    changes = [change for group in hot for change in _changes(costs, group)]
    changes += _fewer_launches(costs, plan | frozenset(nest.id for group in hot for nest in group))
    found = []
    for kind, nest, text, seconds in changes:
        gain = sum(costs.kernel_seconds[nest_id] for nest_id in seconds) / sum(seconds.values())
        changed = costs.with_kernel_seconds(seconds)
        speedup = max(changed.speedup(plan), changed.speedup(plan | frozenset(seconds)))
        # Fusing kernels is too much work to suggest for a gain that the whole run would not show.
        least = max(LEAST_SPEEDUP, costs.speedup(plan) * (LEAST_SPEEDUP if kind == "launches" else 1))
        if gain >= LEAST_GAINS[kind] and speedup > least:
            found.append(
                Hint(kind=kind, file=nest.file, line=nest.line, text=text, kernel_gain=gain, speedup=speedup)
            )
    return sorted([*found, *_pinning(costs, plan)], key=lambda hint: -hint.speedup)


def _pinning(costs: Costs, plan: Plan) -> Iterator[Hint]:
    if not plan or not costs.link.pinned:
        return
    pinned = costs.over(replace(costs.link.pinned, gpu_aware_mpi=costs.link.gpu_aware_mpi))
    if pinned.speedup(plan) >= LEAST_PINNING_GAIN * costs.speedup(plan):
        shares = costs.transfer_shares(plan)
        nest = costs.program.tree.nests[max(sorted(shares), key=shares.__getitem__)]
        yield Hint(
            kind="pinning",
            file=nest.file,
            line=nest.line,
            text="allocate the arrays that are copied in pinned (page-locked) memory",
            kernel_gain=costs.timing(plan).transfers / pinned.timing(plan).transfers,
            speedup=pinned.speedup(plan),
        )


Change = tuple[Kind, Nest, str, Mapping[int, float]]


def _changes(costs: Costs, nests: list[Nest]) -> Iterator[Change]:
    if any(nest.id in costs.program.calls.inside for nest in nests):  # a library's code is not the user's
        return
    sheet = costs.device.data_sheet
    kernels = {nest.id: costs.kernels[nest.id] for nest in nests}
    if stride := _stride(costs, nests[0]):
        forecasts = costs.forecast({id: kernel.coalesced() for id, kernel in kernels.items()})
        yield stride[0], nests[0], stride[1], {id: one.seconds for id, one in forecasts.items()}
    if (ratio := sheet.fp32_flops_per_second / sheet.fp64_flops_per_second) >= WEAK_FP64:
        forecasts = costs.forecast({id: kernel.in_fp32() for id, kernel in kernels.items()})
        text = f"this card does fp64 at 1/{ratio:.0f} of its fp32 rate; compute in fp32 if the results allow"
        yield "fp32", nests[0], text, {id: one.seconds for id, one in forecasts.items()}


def _stride(costs: Costs, nest: Nest) -> tuple[Kind, str] | None:
    """The remedy for the kernel's commonest strided access."""
    strided = [one for one in costs.kernels[nest.id].traffic if one.strided]
    if not strided:
        return None
    worst, tree = max(strided, key=lambda one: one.count), costs.program.tree
    mapping = costs.mappings[nest.id]
    if mapping.form == "teams":  # its lanes are on the loops that coalesce best already
        return None
    lanes = tree.nests[(mapping.grid, *mapping.inner)[-1][-1]]
    owners = [
        (inner, access)
        for inner in tree.within(nest)
        for access in inner.accesses
        if (access.name, access.line) == (worst.name, worst.line)
    ]
    strides = (stride for _, access in owners for stride in access.strides if stride.regular > 0.5)
    steps = {stride.loop: abs(stride.typical_bytes) for stride in strides}
    if not (step := steps.get(lanes.id)):
        return None
    what = f"neighbouring threads use `{worst.name}` {step:,} bytes apart (line {worst.line})"
    owner, access = owners[0]
    contiguous = [loop for loop in tree.around(owner) if steps.get(loop.id) == worst.size_bytes]
    for loop in contiguous:
        if step > LINE_BYTES and _can_swap(tree, nest, lanes, loop):
            first, second = sorted((loop.line, lanes.line))
            return "interchange", f"{what}; interchange the loops at lines {first} and {second}"
    if _are_sparse_rows(lanes, owner):
        return None
    if step <= LINE_BYTES:
        fields = sum(one.arrays == access.arrays and one.kind == access.kind for one in owner.accesses)
        is_record = "[]." in worst.name or "()%" in worst.name or fields * worst.size_bytes >= step
        is_record |= any(trips(loop) * worst.size_bytes <= step for loop in contiguous)
        return ("layout", f"{what}; use a structure of arrays") if is_record else None
    return ("layout", f"{what}; transpose the array") if contiguous else None


def _can_swap(tree: NestTree, kernel: Nest, lanes: Nest, loop: Nest) -> bool:
    """Only loops of one perfect nest can change places, and the new innermost must fill a warp."""
    inner, outer = (loop, lanes) if any(one is lanes for one in tree.around(loop)) else (lanes, loop)
    between = list(takewhile(lambda one: one is not outer, tree.around(inner)))
    shared = {one.name for one in loop.reductions} <= {one.name for one in kernel.reductions}
    return (
        any(one is kernel for one in tree.around(loop))
        and all(one.perfectly_nested for one in between)
        and loop.verdict in PORTABLE
        and shared
        and trips(loop) >= FEWEST_LANES
    )


def _are_sparse_rows(lanes: Nest, owner: Nest) -> bool:
    """Each thread loads where its row begins and ends, so the rows are no dimension of an array."""
    loaded = Counter(
        access.name for access in lanes.accesses if access.kind == "load" and access.size_bytes <= 8
    )
    gathers = any(
        stride.loop == owner.id and stride.regular < 0.9 for one in owner.accesses for stride in one.strides
    )
    return (
        owner is not lanes
        and bool(loaded)
        and (lanes.imbalance > EVEN or gathers or max(loaded.values()) > 1)
    )


def _can_fuse(first: Nest, second: Nest) -> bool:
    """They have the same threads, and neither touches what the other writes."""
    written = [{use.array for use in nest.arrays if use.bytes_out} for nest in (first, second)]
    used = [{use.array for use in nest.arrays} for nest in (first, second)]
    alike = (first.invocations, first.iterations) == (second.invocations, second.iterations)
    independent = not (written[0] & used[1] or written[1] & used[0] or first.reductions)
    return alike and independent and all(used) and not (first.call or second.call)


def _fusable_runs(program: Program, nest_ids: Plan) -> Iterator[list[Nest]]:
    """Kernels that follow one another in one step, with no use of an array by the host between them."""
    tree = program.tree
    for parent in dict.fromkeys(tree.nests[nest_id].parent for nest_id in sorted(nest_ids)):
        touches = program.profile.touches if parent is None else tree.nests[parent].touches
        host_code, runs = {touch.follows for touch in touches}, [list[Nest]()]
        for place, nest in enumerate(tree.children[parent]):
            if (
                nest.id not in nest_ids
                or place in host_code
                or not all(_can_fuse(one, nest) for one in runs[-1])
            ):
                runs.append([])
            runs[-1] += [nest] if nest.id in nest_ids else []
        yield from (run for run in runs if len(run) > 1)


def _fewer_launches(costs: Costs, nest_ids: Plan) -> Iterator[Change]:
    for run in _fusable_runs(costs.program, nest_ids):
        launches = sum(costs.kernels[nest.id].launches for nest in run)
        seconds = {nest.id: costs.kernel_seconds[nest.id] for nest in run}
        if launches >= MANY_LAUNCHES:
            text = (
                f"{count(launches)} launches of {duration(sum(seconds.values()) / launches)} each; fuse the "
                f"independent loops at {listed([f'{nest.file}:{nest.line}' for nest in run])} into one"
            )
            for nest in run[1:]:
                seconds[nest.id] *= 1 - costs.forecasts[nest.id].shares.get("launches", 0)
            yield "launches", run[0], text, seconds
