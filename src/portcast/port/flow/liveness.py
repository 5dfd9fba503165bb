"""Whether the value in a variable may be read before it is replaced, on any path."""

from collections.abc import Container, Iterable
from enum import Enum
from typing import NamedTuple

from portcast.port.facts.code import FRAME, Event, Function
from portcast.port.flow.code import Code
from portcast.port.flow.formulas import Path, Root
from portcast.port.flow.modes import Edge, ruled_out
from portcast.port.flow.stretch import stretch_of


class Spot(NamedTuple):
    """A variable or a member, by its path in a whole function."""

    path: Path
    size: int


class First(Enum):
    """What code does first with a spot."""

    NOTHING = 0  # or it replaces the value on some paths only
    READS = 1
    REPLACES = 2


class Liveness:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._of_blocks: dict[tuple[Function, Spot], dict[int, First]] = {}
        self._of_functions: dict[tuple[Function, Spot, frozenset[Edge]], First] = {}
        self._after_calls: dict[tuple[Function, Spot], bool] = {}

    def of_event(self, function: Function, event: Event, spot: Spot) -> First:
        if event.kind in ("get", "set"):
            is_same = event.address.detail is spot.path.root.variable
            return First.NOTHING if not is_same else First.READS if event.kind == "get" else First.REPLACES
        variable = spot.path.root.variable
        if event.kind not in ("read", "write", "call") or (variable and variable.is_register):
            return First.NOTHING
        whole, effects = stretch_of(self._code, function), self._code.effects
        effect, near = effects.of(function, event), effects.near(whole.cells(*spot))
        if near.isdisjoint(effect.reads) and near.isdisjoint(effect.writes):
            return First.NOTHING
        if event.kind == "call":
            return self._of_call(function, event, spot) or (
                First.NOTHING if near.isdisjoint(effect.reads) else First.READS
            )
        path = whole.path(event.address)
        if event.kind == "write":
            return First.REPLACES if path == spot.path and event.type.bytes >= spot.size else First.NOTHING
        # Fortran does not let two arguments be one variable that changes.
        is_apart = (
            function.is_fortran
            and path.root != spot.path.root
            and path.root.kind != "node"
            and not any(path.loads())
        )
        return First.NOTHING if is_apart else First.READS

    def _of_call(self, function: Function, call: Event, spot: Spot) -> First | None:
        """None if the callees may reach the spot by another way than its own address."""
        whole, root, callees = (
            stretch_of(self._code, function),
            spot.path.root,
            self._code.pointers.callees(function, call),
        )
        given = {
            **dict(enumerate(call.call.arguments)),
            **({FRAME: call.call.frame} if call.call.frame else {}),
        }
        paths = [
            Path(Root("argument", position)).member(spot.path.offset - path.offset)
            for position, node in given.items()
            if node.is_pointer
            and (path := whole.path(node)).array == path
            and path.pointer == spot.path.pointer
            if 0 <= spot.path.offset - path.offset < max(1, node.pointee.bytes)
        ]
        paths += [spot.path] if root.variable and root.variable.symbol else []
        if not callees:  # Fortran's input replaces a number
            reads_in = call.symbol.startswith("_gfortran_transfer") and not call.symbol.endswith("_write")
            return First.REPLACES if reads_in and paths else None
        found = {
            self._of_function(one, Spot(path, spot.size), self._code.shared(ruled_out, function, call, one))
            for one in callees
            for path in paths
        }
        if not found or First.READS in found:
            return First.READS if found else None
        return First.REPLACES if First.REPLACES in found and len(callees) == 1 else First.NOTHING

    def _of_function(self, function: Function, spot: Spot, barred: frozenset[Edge]) -> First:
        if (key := (function, spot, barred)) not in self._of_functions:
            self._of_functions[key] = First.READS  # what a recursive call sees
            is_read, returns = self.search(function, spot, [0], barred=barred)
            self._of_functions[key] = First.READS if is_read else First.NOTHING if returns else First.REPLACES
        return self._of_functions[key]

    def _first(self, function: Function, events: Iterable[Event], spot: Spot) -> First:
        found = (self.of_event(function, one, spot) for one in events)
        return next((one for one in found if one is not First.NOTHING), First.NOTHING)

    def of_block(self, function: Function, block: int, spot: Spot) -> First:
        known = self._of_blocks.setdefault((function, spot), {})
        if block not in known:
            known[block] = self._first(function, function.events_of(block), spot)
        return known[block]

    def search(
        self,
        function: Function,
        spot: Spot,
        starts: Iterable[int],
        within: Container[int] | None = None,
        barred: Container[Edge] = (),
    ) -> tuple[bool, bool]:
        """From these blocks: whether the old value may be read, and whether it may last until the return."""
        seen, returns = set(starts), False
        waiting = list(seen)
        while waiting:
            found = self.of_block(function, block := waiting.pop(), spot)
            if found is First.READS:
                return True, returns
            if found is First.NOTHING:
                returns |= function.events_of(block)[-1].kind == "return"
                following = function.graph.successors[block]
                new = [
                    one
                    for one in following
                    if one not in seen and (block, one) not in barred and (within is None or one in within)
                ]
                seen.update(new)
                waiting += new
        return False, returns

    def is_read_from(self, function: Function, spot: Spot, starts: Iterable[int]) -> bool:
        """By this function from these blocks on, or by its callers afterwards."""
        is_read, returns = self.search(function, spot, starts)
        return is_read or (returns and self._is_read_by_callers(function, spot))

    def _is_read_by_callers(self, function: Function, spot: Spot) -> bool:
        variable = spot.path.root.variable
        if variable and not variable.symbol and not any(spot.path.loads()):
            return False
        if (function, spot) not in self._after_calls:
            self._after_calls[function, spot] = False
            callers = self._code.pointers.callers(function)
            self._after_calls[function, spot] = any(self._is_read_after(*caller, spot) for caller in callers)
        return self._after_calls[function, spot]

    def _is_read_after(self, caller: Function, call: Event, spot: Spot) -> bool:
        mine = Spot(stretch_of(self._code, caller).path_at_call(spot.path, call), spot.size)
        if not mine.path.is_steady or mine.path.root.kind == "node":
            return True
        rest = self._first(
            caller, caller.events[call.position + 1 : caller.body.starts[call.block + 1]], mine
        )
        if rest is not First.NOTHING:
            return rest is First.READS
        if caller.events_of(call.block)[-1].kind == "return":
            return self._is_read_by_callers(caller, mine)
        return self.is_read_from(caller, mine, caller.graph.successors[call.block])
