"""Which way a block must be copied at the ends of a hold."""

from portcast.port.data.blocks import Block
from portcast.port.data.holds import Hold
from portcast.port.data.marks import Marks
from portcast.port.data.prices import RegionPrices


def directions(marks: Marks, prices: RegionPrices, hold: Hold, block: Block) -> tuple[bool, bool]:
    """Whether it goes to the device at the start, and whether it comes back at the end."""
    if (key := (directions, hold.listing, hold.span, block)) not in marks.known:
        marks.known[key] = _used_outside(marks, hold, block)
    is_set, is_read = marks.known[key]
    is_static = block.object.kind != "heap" and not block.object.owner
    return is_set or is_static or hold.is_lasting or not prices.is_scratch(
        block
    ), is_read and block in marks.memory.written


def _used_outside(marks: Marks, hold: Hold, block: Block) -> tuple[bool, bool]:
    """Whether anything may write it before the hold, and read it afterwards."""
    code, listing, function = marks.code, hold.listing, hold.listing.function
    events = [event for one in hold.span for event in listing.events(one)]
    first, last, cells, order = events[0].position, events[-1].position, marks.memory.cells[block], code.order
    copies = code.pointers.copies[function]
    if (
        len(copies) == 1
        and order.is_once(copies[0])
        and not any(one.kind == "loop" for one in hold.span[0].around())
        and not any(one.labels for one in listing.root.walk())
    ):
        start, end = order.during(copies[0], first)[0], (*order.during(copies[0], last)[1], float("inf"))
        writers, readers = (
            [order.during(copy, event.position) for cell in cells for copy, event in index.get(cell, ())]
            for index in (code.effects.writers, code.effects.readers)
        )
        return any(early < start for early, _ in writers), any(late > end for _, late in readers)
    touching = [event for some in marks.touching(listing).get(block, {}).values() for event in some]
    remade = sorted(one.position for one in touching if block in marks.memory.remade(function, one))
    is_own = (
        block.object.kind == "variable" and block.object.owner and block.object.owner.function is function
    )
    is_made_here = len(remade) > 1 and remade[0] < first and remade[-1] > last
    if (
        not (is_own or is_made_here)
        or any(one.kind == "loop" for one in hold.span[0].around())
        or any(one.labels for one in listing.root.walk())
    ):
        return True, True
    effects = [
        (one.position, code.effects.of(function, one))
        for one in touching
        if block in marks.memory.used(function, one)
    ]
    is_given = block.object.variable in function.parameters
    return is_given or any(at < first and not cells.isdisjoint(one.writes) for at, one in effects), any(
        at > last and not cells.isdisjoint(one.reads) for at, one in effects
    )
