"""How many of a kernel's launches find a block missing from the device, if only some callers hold it."""

from collections.abc import Collection

from portcast.port.data.blocks import Block, Memory
from portcast.port.data.holds import Hold
from portcast.port.data.prices import RegionPrices
from portcast.port.facts.code import Function


def unheld_share(
    memory: Memory, prices: RegionPrices, block: Block, holds: Collection[Hold], function: Function
) -> float:
    """Of the calls of this function in the profiled run, those that use the block outside all its holds."""
    code, held, known = memory.code, {one for hold in holds for one in hold.span}, dict[Function, float]()

    def share(callee: Function) -> float:
        if callee not in known:
            known[callee] = 1  # for a recursive call, and wherever the calls cannot be counted
            total, unheld, is_passed = 0.0, 0.0, False
            for caller, call in code.pointers.callers(callee):
                if not (listing := code.listing_if_any(caller)):
                    return 1
                statement = listing.statement_of[call.position]
                total += (runs := prices.runs(listing, statement))
                if block in memory.used(caller, call):
                    is_passed = True
                    unheld += runs * share(caller) if held.isdisjoint([statement, *statement.around()]) else 0
            known[callee] = unheld / total if total and is_passed else 1
        return known[callee]

    return share(function)
