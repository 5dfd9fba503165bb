"""The size with which an object was allocated, in values that hold throughout the run.

Its atoms are of the kinds "node" (in one copy), "cell" (the last value that it is given), "operation" and
"text" (the user's own words, where they name a macro).
"""

from collections.abc import Iterable
from functools import cache

from portcast.port.facts.code import Event, Function, ValueNode
from portcast.port.flow import library
from portcast.port.flow.code import Code
from portcast.port.flow.copies import Clone, Object, Pointee
from portcast.port.flow.effects import Cell
from portcast.port.flow.formulas import Atom, Formula
from portcast.port.flow.stretch import operated
from portcast.port.source.statements import Tokens, bracketed, split, words

Moment = tuple[Clone, int]


class Lengths:
    def __init__(self, code: Code) -> None:
        self._code, self._values = code, dict[tuple[Clone, ValueNode], Formula]()
        self.bytes_of = cache(self._bytes_of)

    def _bytes_of(self, made: Object) -> Formula | None:
        if made.kind != "heap" or not made.owner or not made.event:
            return None
        total = Formula.of(library.unit_bytes(made.event))
        for position in library.size_arguments(made.event):
            total *= self._argument(made.owner, made.event, position)
        return total

    def value(self, copy: Clone, node: ValueNode) -> Formula:
        if (copy, node) not in self._values:
            self._values[copy, node] = Formula.of(Atom("node", (copy, node)))
            found = Formula.of(node.detail) if node.operation == "int" else self._worked_out(copy, node)
            if found is not None:
                self._values[copy, node] = found
        return self._values[copy, node]

    def _worked_out(self, copy: Clone, node: ValueNode) -> Formula | None:
        operation, inputs = node.operation, node.inputs
        if operation == "named":
            found = self.value(copy, inputs[0])
            return (
                None
                if self._hides_a_size(copy, node.position, found) and inputs[0].operation != "argument"
                else found
            )
        if operation == "convert":
            return self.value(copy, inputs[0]) if inputs[0].type.kind == "integer" else None
        if operation == "argument":
            given, *others = {self._argument(caller, call, node.detail) for caller, call in copy.callers} or [
                None
            ]
            is_shared = len(copy.callers) > 1
            return (
                None
                if given is None or others or (is_shared and not all(map(self.lasts, given.atoms)))
                else given
            )
        if operation == "load":
            return self.loaded(copy.targets(inputs[0]), node.type.bytes, (copy, node.position))
        if operation == "call":
            callees = copy.callees.get(copy.function.events[node.position], [])
            results = [
                one.value for callee in callees for one in callee.function.events if one.kind == "return"
            ]
            return (
                self.value(callees[0], results[0])
                if len(results) == 1 and len(callees[0].callers) == 1
                else None
            )
        if operation == "phi":  # `new` guards its size against overflow with a huge constant
            real = [one for one in inputs if one.plain.operation != "int" or one.plain.detail >= 0]
            is_guard = len(real) == 1 and _is_given_to_new(copy.function, node)
            return self.value(copy, real[0]) if is_guard else None
        if not inputs or node.type.kind != "integer" or any(one.type.kind != "integer" for one in inputs):
            return None
        return operated(operation, [self.value(copy, one) for one in inputs], True)

    def _hides_a_size(self, copy: Clone, position: int, value: Formula) -> bool:
        """A variable that is set from a constant keeps its name, since the user may change that constant."""
        listing = self._code.listing_if_any(copy.function) if position >= 0 else None
        if not listing:
            return False
        return value.constant is not None or any(listing.constants(listing.statement_of[position].head))

    def _argument(self, copy: Clone, call: Event, position: int) -> Formula:
        if not 0 <= position < len(call.call.arguments):
            return Formula.of(Atom("node", (copy, call.value)))
        found, listing = (
            self.value(copy, call.call.arguments[position]),
            self._code.listing_if_any(copy.function),
        )
        head = listing.statement_of[call.position].head if listing and not copy.function.is_fortran else ()
        if not listing or not any(listing.constants(head)):
            return found
        given = _text_of_argument(head, call, position)
        if given and not any(listing.constants(given)):
            return found
        if not given:
            return Formula.of(Atom("node", (copy, call.call.arguments[position], "from a macro")))
        return self._text(copy, call, given, found)

    def _text(self, copy: Clone, call: Event, given: Tokens, value: Formula) -> Formula:
        """Each of its variables comes with its value. A `sizeof` among its factors becomes a number."""
        listing = self._code.listing(copy.function)
        factors = split(given, "*") if len(split(given, "+", "-", "/", "?")) == 1 else [given]
        counts = [one for one in factors if not words(one).startswith("sizeof")]
        size = (
            _element_bytes(copy.function, call)
            if len(counts) < len(factors) or call.symbol.startswith("_Zna")
            else 1
        )
        if not counts or value.divided(size) is None:
            if call.symbol.startswith("_Zna"):
                return Formula.of(Atom("node", (copy, call.value)))
            counts, size = [given], 1
        text = " * ".join(listing.source.spelling(one) for one in counts)
        used = {one.text for count in counts for one in count}
        named = {
            (one.address.detail.name, self.value(copy, one.value))
            for one in listing.own[listing.statement_of[call.position]]
            if one.kind in ("get", "read")
            and one.address.operation == "variable"
            and one.address.detail.name in used
        }
        said = text if len(split(given, "+", "-", "/", "?", "<<")) == 1 else f"({text})"
        return Formula.of(Atom("text", (said, frozenset(named)))) * size

    def loaded(self, targets: Iterable[Pointee], size: int, moment: Moment) -> Formula | None:
        """What is read there at this moment, if nothing replaces it later."""
        found = list(targets)
        if len(found) != 1 or found[0].has_moved or not found[0].object.is_data:
            return None
        cell, effects, order = (
            Cell(found[0].object, found[0].offset, size),
            self._code.effects,
            self._code.order,
        )
        writers = [one for near in effects.near([cell]) for one in effects.writers.get(near, ())]
        if not all(order.precedes((copy, event.position), moment) for copy, event in writers):
            return self._in_one_call(cell, writers, moment)
        if not self.is_single(cell.object):
            return None
        real = [(copy, event) for copy, event in writers if not _clears(event)]
        stored = (
            self._stored(cell, *real[0]) if len(real) == 1 and not self._starts_set(cell.object) else None
        )
        return (
            stored
            if stored and all(map(self.lasts, stored.atoms))
            else self._parameter(cell, writers) or Formula.of(Atom("cell", cell))
        )

    def _in_one_call(self, cell: Cell, writers: list[tuple[Clone, Event]], moment: Moment) -> Formula | None:
        """A local variable that is set once in each call."""
        copy, event = writers[0]
        is_local = len(writers) == 1 and cell.object.owner is copy and cell.object.kind == "variable"
        return (
            self._stored(cell, copy, event)
            if is_local and not copy.function.graph.cycle(event.position)
            else None
        )

    def _parameter(self, cell: Cell, writers: list[tuple[Clone, Event]]) -> Formula | None:
        """A struct or number that is passed by value, and never changed."""
        owner, variable = cell.object.owner, cell.object.variable
        if writers or not owner or variable not in owner.function.parameters or len(owner.callers) != 1:
            return None
        (caller, call), position = owner.callers[0], owner.function.parameters.index(variable)
        return self._part(caller, call.call.arguments[position], cell.offset, cell.size)

    def _starts_set(self, static: Object) -> bool:
        return any(static.variable in unit.initial_values for unit in self._code.linker.units)

    def _stored(self, cell: Cell, copy: Clone, event: Event) -> Formula | None:
        places = list(copy.targets(event.address)) if event.kind == "write" else []
        if len(places) != 1:
            return None
        found = self._part(copy, event.value, cell.offset - places[0].offset, cell.size)
        return None if found is None or self._hides_a_size(copy, event.position, found) else found

    def _part(self, copy: Clone, node: ValueNode, offset: int, size: int) -> Formula | None:
        """Of a value that may be a struct."""
        if node.type.kind == "integer":
            return self.value(copy, node)
        if node.operation == "load":
            inside = (one._replace(offset=one.offset + offset) for one in copy.targets(node.inputs[0]))
            return self.loaded(inside, size, (copy, node.position))
        callees = (
            copy.callees.get(copy.function.events[node.position], []) if node.operation == "call" else []
        )
        results = [one.value for callee in callees for one in callee.function.events if one.kind == "return"]
        return self._part(callees[0], results[0], offset, size) if len(results) == 1 else None

    def is_single(self, one: Object) -> bool:
        """Whether it stands for one piece of memory in a whole run."""
        return not one.owner or self._code.order.is_once(one.owner, one.event.position if one.event else None)

    def lasts(self, atom: Atom) -> bool:
        """Whether it has one value in a whole run."""
        if atom.kind == "node":
            copy, node, *_ = atom.key
            return self._code.order.is_once(copy, node.position if node.position >= 0 else None)
        parts = (
            atom.key[1:]
            if atom.kind == "operation"
            else [one for _, one in atom.key[1]]
            if atom.kind == "text"
            else []
        )
        return all(self.lasts(inner) for part in parts for inner in part.atoms)


def _is_given_to_new(function: Function, size: ValueNode) -> bool:
    calls = (one for one in function.calls if one.symbol.startswith("_Zna"))
    return any(one.call.arguments[0].plain is size for one in calls)


def _element_bytes(function: Function, call: Event) -> int:
    """Of the pointer that a call's result is stored in."""
    for event in function.events[call.position + 1 : call.position + 12]:
        if event.kind in ("set", "write") and event.value.plain is call.value:
            return event.type.target.bytes if event.kind == "write" else event.address.type.target.bytes
    return 0


def _clears(event: Event) -> bool:
    """Whether it only gives a struct or a number its first value of zero."""
    is_zero = event.value.operation == "int" and event.value.detail == 0
    is_empty = event.value.operation == "constant" and event.type.kind == "record"
    return is_zero or is_empty or library.name_of(event) in ("calloc", "memset")


def _text_of_argument(head: Tokens, call: Event, position: int) -> Tokens:
    if call.symbol.startswith("_Zna"):
        starts = [
            at for at, one in enumerate(head) if one.text == "[" and any(it.text == "new" for it in head[:at])
        ]
        return bracketed(head, starts[0]) if len(starts) == 1 else ()
    name = call.call.name.removeprefix("__builtin_")
    starts = [
        at
        for at, one in enumerate(head[1:], 1)
        if one.text == "("
        and (head[at - 1].text == name or (head[at - 1].text == ">" and name in words(head[:at])))
    ]
    if call.call.name.startswith("__ct") and not starts:  # a constructor, after the name of its object
        starts = [at for at, one in enumerate(head) if one.text == "("][:1]
    given = split(bracketed(head, starts[0]), ",") if len(starts) == 1 else []
    position -= len(call.call.arguments) > len(given)  # a method's object is not among them
    return given[position] if 0 <= position < len(given) else ()
