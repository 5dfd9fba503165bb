"""MPI's messages that have been started, and not yet waited for. They may change their arrays at any time."""

from collections.abc import Iterator, Sequence

from portcast.port.data.blocks import Block, Memory
from portcast.port.facts.code import Event, Function
from portcast.port.flow import library
from portcast.port.flow.code import Code, Listing
from portcast.port.source.statements import Statement


def _calls(
    memory: Memory, block: Block, function: Function, events: Sequence[Event], seen: frozenset[Function]
) -> Iterator[bool]:
    """In order: true for each start of a message into the block, and false for each wait."""
    for event in (one for one in events if one.kind == "call" and block in memory.used(function, one)):
        callees = memory.code.pointers.callees(function, event)
        if not callees and library.user_of_kept(event) == "mpi":
            yield False
        elif not callees and library.keeper(event) == "mpi":
            yield from (
                []
                if memory.cells[block].isdisjoint(memory.code.effects.of(function, event).writes)
                else [True]
            )
        for callee in (one for one in callees if one not in seen):
            yield from _calls(memory, block, callee, callee.calls, seen | {callee})


def _is_received(memory: Memory, block: Block) -> bool:
    return any(one.object is block.object for one in memory.code.pointers.kept.get("mpi", ()))


def is_cut(memory: Memory, block: Block, function: Function, events: Sequence[Event]) -> bool:
    """Whether these events hold only the start of a message, or only the wait for one."""
    calls = list(_calls(memory, block, function, events, frozenset())) if _is_received(memory, block) else []
    return bool(calls) and (calls[-1] or not any(calls))


def may_arrive(
    memory: Memory, block: Block, function: Function, position: int, seen: frozenset[Function] = frozenset()
) -> bool:
    if not _is_received(memory, block) or function in seen:
        return False
    if earlier := list(_calls(memory, block, function, function.events[:position], frozenset())):
        return earlier[-1]
    callers = memory.code.pointers.callers(function)
    return any(
        may_arrive(memory, block, caller, call.position, seen | {function}) for caller, call in callers
    )


def _steps(code: Code, function: Function, events: Sequence[Event]) -> list[bool]:
    """In order: true for each start of any message, and false for each wait."""
    found = []
    for call in (one for one in events if one.kind == "call"):
        callees = code.pointers.callees(function, call)
        if not callees and (library.starts_a_message(call) or library.user_of_kept(call) == "mpi"):
            found.append(library.starts_a_message(call))
        found += [one for callee in callees for one in code.shared(_Ends).of(callee)]
    return found


class _Ends:
    """The first and the last of those steps in each function."""

    def __init__(self, code: Code) -> None:
        self._code, self._known = code, dict[Function, list[bool]]()

    def of(self, function: Function) -> list[bool]:
        if function not in self._known:
            self._known[function] = []
            found = _steps(self._code, function, function.calls)
            self._known[function] = found[:1] + found[-1:]
        return self._known[function]


def _neighbours(
    code: Code, function: Function, position: int, is_before: bool, seen: frozenset[Function]
) -> set[bool]:
    """The steps that may come just before the event at this position, or else just after the one before."""
    listing, events, found = code.listing_if_any(function), function.events, set[bool]()
    around = listing.statement_of[min(position, len(events) - 1)].around() if listing else ()
    loops = [listing.events(one) for one in around if one.kind == "loop"] if listing else []
    for inside in (*loops, events):
        side = [one for one in inside if (one.position < position) == is_before]
        if steps := _steps(code, function, side):
            return found | {steps[-is_before]}
        if inside is not events and (steps := _steps(code, function, inside)):  # of another iteration
            found.add(steps[-is_before])
    for caller, call in code.pointers.callers(function) if function not in seen else ():
        found |= _neighbours(code, caller, call.position + (not is_before), is_before, seen | {function})
    return found


def is_quiet(listing: Listing, span: Sequence[Statement]) -> bool:
    """Whether no message is under way where these statements start, or where they end."""
    code, function = listing.code, listing.function
    events = [event for one in span for event in listing.events(one)]
    ends = [events[0].position, events[-1].position + 1] if events else [listing.position(span[0])]
    return not any(
        is_before in _neighbours(code, function, position, is_before, frozenset())
        for position in ends
        for is_before in (True, False)
    )
