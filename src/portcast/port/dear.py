"""The loops of a patch whose copies take longer than the loops do on the host."""

from collections import Counter, defaultdict

from portcast.advice.planning.costs import Costs
from portcast.port.data.blocks import Block
from portcast.port.observed import Where, where
from portcast.port.refusal import RefusalError
from portcast.port.writer import Written

_FAR_DEARER = 3  # a larger input, or MPI on the device, may still repay copies that cost a little more


def too_dear(costs: Costs, written: Written) -> dict[Where, RefusalError]:
    return _at_launches(costs, written) or _while_held(costs, written)


def _while_held(costs: Costs, written: Written) -> dict[Where, RefusalError]:
    """All the loops on an array, if the copies that only they need cost far more than they save."""
    plan, nests = written.plan, costs.program.tree.nests
    if not plan or not (prices := plan.prices):
        return {}
    copying, names = defaultdict[Block, float](float), dict[Block, str]()
    held = (
        (array, prices.copying(one.runs, array))
        for one in plan.regions
        for array in one.arrays
        if one.runs > 1
    )
    for array, seconds in (*((one.array, one.seconds) for one in plan.updates), *held):
        for block in array.blocks:
            copying[block] += seconds / len(array.blocks)
            names[block] = array.named.container or array.text
    users, found = defaultdict[Block, set[Where]](set), dict[Where, RefusalError]()
    for place, kernels in written.kernels_at.items():
        for block in (it for one in kernels for handle in one.handles for it in prices.blocks_of(handle)):
            users[block].add(place)
    for block, places in users.items():
        saved = sum(
            costs.program.nest_seconds(one) for one in written.mappings if where(nests[one]) in places
        )
        theirs = sum(copying[one] for one, some in users.items() if some <= places)
        if theirs > _FAR_DEARER * saved and copying[block] >= theirs / len(users):
            reason = f"the copies of `{names[block]}` would take longer than all its loops do on the host"
            tops = (nests[one] for one in written.mappings if where(nests[one]) in places)
            inside = {where(one) for top in tops for one in costs.program.tree.within(top)}
            found |= dict.fromkeys(sorted(places | inside), RefusalError(reason, "Use `--memory unified`."))
    return found


def _at_launches(costs: Costs, written: Written) -> dict[Where, RefusalError]:
    nests, copying, saved = costs.program.tree.nests, Counter[str](), Counter[Where]()
    for copy in written.copies:
        copying[copy.where] += costs.link.seconds(copy)  # type: ignore[assignment]
    for one in written.mappings:
        saved[where(nests[one])] += costs.program.nest_seconds(one)  # type: ignore[assignment]
    found = {}
    for place, kernels in written.kernels_at.items():
        reasons = {
            why: handle
            for kernel in kernels
            for handle in kernel.handles
            if written.plan and (why := written.plan.reasons.get(handle))
        }
        if reasons and copying[kernels[0].listing.where(kernels[0].statement)] > saved[place]:
            why, handle = next(iter(reasons.items()))
            found[place] = RefusalError(
                "it does not pay with copies at each launch, and "
                f"`{handle.named.container or handle.named.text}` cannot stay on the device, since {why}",
                "Use `--memory unified`.",
            )
    return found
