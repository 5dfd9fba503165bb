"""How many bytes a pointer is from the start of its allocation, as after `v = malloc(size); v -= first`.

The formulas have the atoms of `Lengths`, and one of the kind "trips" for the iterations that a loop has done.
"""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from portcast.port.facts.code import Event, ValueNode
from portcast.port.flow import library
from portcast.port.flow.code import Code
from portcast.port.flow.copies import Clone, Object, Pointee
from portcast.port.flow.effects import ALL, Cell
from portcast.port.flow.formulas import Atom, Formula, Path
from portcast.port.flow.lengths import Lengths, Moment
from portcast.port.flow.loops import control_of
from portcast.port.flow.pins import Pin, pins_in
from portcast.port.flow.stretch import stretch_of, targets_in
from portcast.port.source.statements import Tokens

_POINTER_BYTES, _MOST_STEPS = 8, 5000


class UnknownOffsetError(Exception):
    """A pointer has no one offset, or the source does not show it."""


class PointerValue(NamedTuple):
    """A pointer, or one in a struct. The event at this position uses it."""

    copy: Clone
    node: ValueNode
    position: int
    member: int = 0


class Tracer:
    """Follows pointers back to their allocations, and notes the macros on the way."""

    def __init__(self, code: Code) -> None:
        self.code, self.lengths, self.pins = code, code.shared(Lengths), set[Pin]()
        self._opened, self._steps = set[PointerValue](), 0

    def row(self, copy: Clone, table: Path | PointerValue, position: int) -> Formula | None:
        """The offset of a pointer that is read at this place, if that depends on the subscript."""
        return None

    def of_path(self, copy: Clone, path: Path, position: int) -> Formula:
        moved, places = path.shift.constant, list(path.loads())
        if moved is None or path.offset:
            raise UnknownOffsetError
        if places:
            found = self.row(copy, places[-1], position)
            if found is None:
                found = self._agreed(self._stored(targets_in(self.code, copy, places[-1]), (copy, position)))
        elif path.root.kind == "variable":
            found = Formula()
        else:
            key = path.root.key
            if not (node := key if isinstance(key, ValueNode) else copy.function.arguments.get(key)):
                raise UnknownOffsetError
            found = self.of_value(PointerValue(copy, node, position))
        return found + moved

    def of_value(self, value: PointerValue) -> Formula:
        return self._agreed([value])

    def _agreed(self, values: Iterable[PointerValue]) -> Formula:
        """The offset of all that these may be copies of. Null has any."""
        found, waiting = set[Formula](), list(values)
        seen = set(waiting)
        while waiting:
            self._steps += 1
            if self._steps > _MOST_STEPS:
                raise UnknownOffsetError
            if isinstance(source := self._source(waiting.pop()), Formula):
                found.add(source)
            else:
                waiting += set(source) - seen
                seen.update(source)
        if len(found) != 1:
            raise UnknownOffsetError
        return found.pop()

    def _source(self, value: PointerValue) -> Formula | list[PointerValue]:
        """Its offset, or the values that it may be a copy of."""
        copy, node, position, member = value
        operation, inputs = node.operation, node.inputs
        if operation in ("int", "constant", "undefined"):
            return []
        if operation in ("named", "convert", "paren") and inputs[0].is_pointer:
            return [PointerValue(copy, inputs[0], node.position if node.position >= 0 else position)]
        if operation == "variable":
            return Formula()
        if operation in ("pointer_plus", "index"):
            self.pin(copy, position)
            size = node.type.bytes if operation == "index" else 1
            if not size:
                raise UnknownOffsetError
            return self._inner(PointerValue(copy, inputs[0], position)) + self.number(copy, inputs[1]) * size
        if operation == "phi":
            return self._walked(value) or [PointerValue(copy, one, position) for one in inputs]
        if operation == "argument":
            return self._given(copy, node.detail, 0)
        if operation == "load":
            return self._loaded(value)
        if operation != "call":
            raise UnknownOffsetError
        call = copy.function.events[node.position]
        if library.size_arguments(call) and not copy.callees.get(call):
            return Formula()
        if not (callees := copy.callees.get(call)):
            raise UnknownOffsetError
        results = ((its, one) for its in callees for one in its.function.events if one.kind == "return")
        return [PointerValue(its, one.value, one.position, member) for its, one in results]

    def _inner(self, value: PointerValue) -> Formula:
        """A pointer that is moved again and again has no one offset."""
        if value in self._opened:
            raise UnknownOffsetError
        self._opened.add(value)
        try:
            return self.of_value(value)
        finally:
            self._opened.remove(value)

    @staticmethod
    def _given(copy: Clone, index: int, member: int) -> list[PointerValue]:
        if not copy.callers or not all(
            0 <= index < len(call.call.arguments) and copy in its.callees.get(call, ())
            for its, call in copy.callers
        ):
            raise UnknownOffsetError
        return [
            PointerValue(its, call.call.arguments[index], call.position, member) for its, call in copy.callers
        ]

    def _walked(self, value: PointerValue) -> Formula | None:
        """A pointer that each iteration of a loop moves by the same amount."""
        copy, phi, position, _ = value
        moves = [one for one in phi.inputs if one.plain.operation == "pointer_plus"]
        moves = [one for one in moves if one.plain.inputs[0].plain is phi]
        if len(phi.inputs) != 2 or len(moves) != 1:
            return None
        self.pin(copy, moves[0].position)
        entry, step = phi.inputs[phi.inputs[0] is moves[0]], self.number(copy, moves[0].plain.inputs[1])
        return self._inner(PointerValue(copy, entry, position)) + step * _trips(copy, phi)

    def _loaded(self, value: PointerValue) -> Formula | list[PointerValue]:
        copy, node, _, member = value
        address, function = node.inputs[0], copy.function
        places = [one._replace(offset=one.offset + member) for one in copy.targets(address)]
        if node.is_pointer:
            cells = frozenset(Cell(one.object, one.offset, _POINTER_BYTES) for one in places)
            earlier = [one for one in self.code.writes(function).positions(cells) if one < node.position]
            if earlier and self._follows(copy, store := function.events[earlier[-1]], node.position):
                return [PointerValue(copy, store.value, store.position)]
            if (
                found := self.row(copy, PointerValue(copy, address, node.position), node.position)
            ) is not None:
                return found
        return list(self._stored(places, (copy, node.position)))

    def _stored(self, places: Iterable[Pointee], moment: Moment) -> Iterator[PointerValue]:
        """All that may be read there at this moment."""
        for holder, offset, _ in (one for one in places if one.object.is_data):
            yield from self._at_first(holder, offset)
            for copy, event in self.writers(Cell(holder, offset, _POINTER_BYTES)):
                if self.code.order.precedes(moment, (copy, event.position)):
                    continue
                if event.kind != "write":
                    if library.name_of(event) != "posix_memalign":
                        raise UnknownOffsetError
                    yield PointerValue(copy, ValueNode("variable", event.type, None), event.position)
                elif not self.is_replaced(copy, event, moment):
                    starts = (one.offset for one in copy.targets(event.address) if one.object is holder)
                    inside = (offset - one for one in starts if 0 <= offset - one < event.type.bytes)
                    yield from (PointerValue(copy, event.value, event.position, one) for one in inside)

    def _at_first(self, holder: Object, offset: int) -> list[PointerValue]:
        variable, owner = holder.variable, holder.owner
        if holder.kind == "outside" or any(variable in one.initial_values for one in self.code.linker.units):
            raise UnknownOffsetError
        if owner and variable and variable in owner.function.parameters:
            return self._given(owner, owner.function.parameters.index(variable), offset)
        return []

    def writers(self, cell: Cell) -> set[tuple[Clone, Event]]:
        """Without those that only clear it."""
        effects = self.code.effects
        found = (one for near in effects.near([cell]) for one in effects.writers.get(near, ()))
        return {one for one in found if library.name_of(one[1]) not in ("calloc", "memset")}

    def is_replaced(self, copy: Clone, store: Event, moment: Moment | None = None) -> bool:
        """Whether a later store always takes this one's place, before any other code can see it."""
        function, effects = copy.function, self.code.effects
        cells = effects.direct(copy, store).writes
        later = [one for one in self.code.writes(function).positions(cells) if one > store.position]
        if not later or function.events[later[0]].kind != "write" or not self._follows(copy, store, later[0]):
            return False
        if moment and moment[0] is copy and store.position < moment[1] <= later[0]:
            return False
        listing = self.code.listing(function)
        first, last = (listing.statement_of[one] for one in (store.position, later[0]))
        arm = next((one for one in first.parent.arms if first in one), []) if first.parent else []
        if last not in arm or last.kind != "simple" or _chooses(last.tokens):
            return False
        rows = (Cell(one.object, 0, ALL) for one in copy.targets(store.value))
        near = effects.near([*cells, *rows])
        between = function.events[store.position : later[0]]
        calls = (one for one in between if copy.called_at(one))
        reads = (one for one in between if one.kind == "read" and effects.direct(copy, one).reads & cells)
        if not all(self._follows(copy, store, one.position) for one in reads):
            return False
        return not listing.can_be_left(tuple(arm[arm.index(first) : arm.index(last) + 1])) and all(
            near.isdisjoint(some) for one in calls for some in effects.in_copy(copy, one)
        )

    def _follows(self, copy: Clone, store: Event, position: int) -> bool:
        """Whether the event there uses the very place of this store, which has always run just before."""
        function, listing = copy.function, self.code.listing_if_any(copy.function)
        if not listing or store.kind != "write" or not store.value.is_pointer:
            return False
        first, last = listing.statement_of[store.position], listing.statement_of[position]
        arm = next((one for one in first.parent.arms if first in one), []) if first.parent else []
        around = [last, *last.around()]
        beside = next((one for one in around if one in arm), None)
        if not beside or first.kind != "simple" or _chooses(first.tokens):
            return False
        span = tuple(arm[arm.index(first) : arm.index(beside) + 1])
        is_repeated = any(one.kind == "loop" for one in around[: around.index(beside) + 1])
        if is_repeated or any(one.labels for top in span for one in top.walk()):
            return False
        path = stretch_of(self.code, function, [store, function.events[position]]).path
        return path(store.address).is_steady and path(store.address) == path(
            function.events[position].address
        )

    def number(self, copy: Clone, node: ValueNode) -> Formula:
        """With each counter as its first value and its loop's trips."""

        def counted(atom: Atom) -> Formula:
            its, phi = (atom.key[0], atom.key[1].plain) if atom.kind == "node" else (copy, node)
            if atom.kind != "node" or phi.operation != "phi" or len(phi.inputs) != 2:
                return Formula.of(atom)
            steps = [one for one in phi.inputs if _is_next(one.plain, phi)]
            listing = self.code.listing_if_any(its.function)
            if len(steps) != 1 or not listing:
                return Formula.of(atom)
            entry = phi.inputs[phi.inputs[0] is steps[0]]
            if entry.operation == "named" and entry.position >= 0:
                self.pin(its, entry.position)
                entry = entry.inputs[0]
            return self.number(its, entry) + _trips(its, phi)

        return self.lengths.value(copy, node).replaced(counted)

    def pin(self, copy: Clone, position: int) -> None:
        if not (listing := self.code.listing_if_any(copy.function)):
            if not copy.function.is_library:
                raise UnknownOffsetError
            return
        statement = listing.statement_of[position]
        control = control_of(statement, False) if statement.kind == "loop" else None
        if (found := pins_in(listing, statement, control.first if control else statement.head)) is None:
            raise UnknownOffsetError
        self.pins |= found


def _trips(copy: Clone, phi: ValueNode) -> Formula:
    return Formula.of(Atom("trips", (copy, phi.detail)))


def _is_next(node: ValueNode, phi: ValueNode) -> bool:
    if node.operation != "plus" or node.inputs[0].plain is not phi:
        return False
    return node.inputs[1].operation == "int" and node.inputs[1].detail == 1


def _chooses(tokens: Tokens) -> bool:
    """Whether a condition may skip its assignment."""
    before = takewhile(lambda one: one.text not in ("=", "+=", "-="), tokens)
    return any(one.text in ("?", "&&", "||") for one in before)
