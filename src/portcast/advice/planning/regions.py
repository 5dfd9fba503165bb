"""Chooses the non-overlapping nests whose offload gives the shortest run."""

import itertools
from collections.abc import Iterator, Mapping

from portcast.advice.planning.costs import Costs
from portcast.advice.planning.program import Plan, Program
from portcast.profiler.profile import Nest
from portcast.profiler.profile.tree import Footprint

NO_PLAN: Plan = frozenset()
LEAST_SPEEDUP = 1.05  # a smaller gain is within the noise of a profile
MOST_TRIED_IN_FULL = 256  # plans
LEAST_SAVING = 1e-7  # of the run, for a move to be made


def choose(costs: Costs) -> Plan:
    """The best plan, or none if nothing pays."""
    plan = fastest(costs)
    # Ranks that share a GPU have a core each, with or without it.
    return plan if costs.speedup(plan) >= LEAST_SPEEDUP * costs.program.sharing.ranks else NO_PLAN


def seconds_without_copies(costs: Costs) -> float:
    """No plan gives a shorter run, so this may show that a search is in vain."""
    program = costs.program
    if len(program.profile.ranks) > 1:  # the host's time is then no sum over the nests
        return 0
    plan = best_cut(program, costs.kernel_seconds)
    return program.seconds - sum(program.nest_seconds(id) - costs.kernel_seconds[id] for id in plan)


def within_memory(costs: Costs, plan: Plan) -> tuple[Costs, Plan]:
    """For a plan whose data does not fit: the better of its hottest kernels that do, and of streaming."""
    program, chosen, footprint = costs.program, [], Footprint(costs.program.tree)
    for nest_id in sorted(plan, key=lambda nest_id: -program.nest_seconds(nest_id)):
        if (larger := footprint.with_nests([nest_id])).total_bytes <= costs.device.data_sheet.memory_bytes:
            footprint = larger
            chosen.append(nest_id)
    fitting = frozenset(chosen)
    streaming = costs.copying_each_call()
    streamed = choose(streaming)
    if costs.speedup(fitting) > max(LEAST_SPEEDUP, streaming.speedup(streamed)):
        return costs, fitting
    return streaming, streamed


def fastest(costs: Costs, most_tried_in_full: int = MOST_TRIED_IN_FULL) -> Plan:
    """Kernels that share an array save each other's copies, so no nest can be decided alone."""
    program = costs.program
    alone = best_cut(program, {id: one * program.sharing.ranks for id, one in costs.kernel_seconds.items()})
    if costs.link.shares_memory:
        return alone
    ranks = program.sharing.ranks
    extra = {id: seconds - program.nest_seconds(id) / ranks for id, seconds in costs.kernel_seconds.items()}

    def change(plan: Plan) -> float:
        """Seconds that the run takes more with it."""
        return sum(extra[id] for id in sorted(plan)) + costs.prices.total_seconds(plan)

    if len(program.outermost) < most_tried_in_full.bit_length():
        plans = list(itertools.islice(_every_plan(program, None), most_tried_in_full + 1))
        if len(plans) <= most_tried_in_full:
            return min(plans, key=lambda plan: (change(plan), len(plan)))
    everything = frozenset(nest.id for nest in program.outermost)
    moves = program.descent.moves(alone, _with_small_loops(program, alone))
    found = [
        program.descent.descend(start, moves, extra, costs.prices, LEAST_SAVING * program.seconds)
        for start in dict.fromkeys([everything, alone])
    ]
    return min(NO_PLAN, *found, key=change)


def best_cut(program: Program, seconds: Mapping[int, float]) -> Plan:
    """The exact optimum if each nest's cost is its own: a nest, or the best of those inside it."""

    def below(nest_id: int) -> tuple[float, list[int]]:
        saved, ids = 0.0, []
        for inner in program.inner_candidates[nest_id]:
            saving, chosen = below(inner)
            saved += saving
            ids += chosen
        if nest_id in seconds and (whole := program.nest_seconds(nest_id) - seconds[nest_id]) > saved:
            return whole, [nest_id]
        return saved, ids

    return frozenset([nest_id for top in program.outermost for nest_id in below(top.id)[1]])


def _with_small_loops(program: Program, plan: Plan) -> Plan:
    """Where a nest's inner loops are the kernels, add the others inside it, which alone would not pay."""
    tree = program.tree
    opened = {outer.id for nest_id in plan for outer in tree.around(tree.nests[nest_id])} - plan

    def rest(parent: int) -> Iterator[int]:
        for nest in tree.children[parent]:
            yield from [nest.id] if nest.id in program.kernels and nest.id not in opened else rest(nest.id)

    return plan.union(*(rest(top.id) for top in program.outermost if top.id in opened))


def _every_plan(program: Program, parent: int | None) -> Iterator[Plan]:
    def options(nest: Nest) -> Iterator[Plan]:
        yield from _every_plan(program, nest.id)
        if nest.id in program.kernels:
            yield frozenset([nest.id])

    limited = [
        itertools.islice(options(nest), MOST_TRIED_IN_FULL + 1) for nest in program.tree.children[parent]
    ]
    return (NO_PLAN.union(*parts) for parts in itertools.product(*limited))
