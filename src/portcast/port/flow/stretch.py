"""The values in a stretch of one function, in terms of what holds when the stretch starts."""

from collections.abc import Sequence
from functools import cache, cached_property

from portcast.port.facts.code import FRAME, RESULT, Event, Function, ValueNode
from portcast.port.facts.types import Variable
from portcast.port.flow import library
from portcast.port.flow.code import Code
from portcast.port.flow.copies import NOWHERE, Clone, Pointee, Targets
from portcast.port.flow.effects import Cells, cells_at
from portcast.port.flow.formulas import Atom, Formula, Hop, Path, Root

_LONGEST_ACCESSOR = 60  # events of a function whose result is worked out from its arguments
_PLAIN_NUMBER = 8  # a variable that holds a larger constant keeps its name, since users change such sizes


def stretch_of(code: Code, function: Function, events: Sequence[Event] | None = None) -> "Stretch":
    """From the first of these events to the last, or the whole function."""
    first, last = (events[0].position, events[-1].position) if events else (-1, len(function.events))
    return code.shared(Stretch, function, first, last)


def address_of(variable: Variable) -> Path:
    return Path(Root("variable", variable.key, variable=variable))


def targets_in(code: Code, copy: Clone, path: Path) -> Targets:
    root = path.root
    if root.variable and root.kind == "variable":
        found = frozenset([Pointee(code.pointers.object_of(copy, root.variable))])
    elif isinstance(root.key, ValueNode):
        found = copy.targets(root.key)
    else:
        found = frozenset(copy.arguments.get(root.key, ())) if isinstance(root.key, int) else NOWHERE
    for step in path.steps:
        if step.kind == "load":
            found = NOWHERE.union(
                *(
                    one.pointers.get(at, [Pointee(one)] if one.kind == "outside" else [])
                    for one, at, _ in found
                )
            )
        else:
            moves = step.kind == "shift"
            found = frozenset(
                Pointee(one, at + step.offset, moved or moves) for one, at, moved in found if one.is_data
            )
    return found


class Stretch:
    """Its atoms are of the kinds "argument", "load" (of a path), "node", "operation" and "text"."""

    def __init__(self, code: Code, function: Function, first: int, last: int) -> None:
        self.code, self.function, self.first, self.last = code, function, first, last
        self.number, self.path, self.targets = cache(self._number), cache(self._path), cache(self._targets)
        self.path_at_call = cache(self._path_at_call)
        self._opened: set[object] = set()

    def holds(self, node: ValueNode) -> bool:
        """A phi at its very start belongs to it only if it loops back there."""
        phi, graph = node.inputs[0] if node.operation == "named" else node, self.function.graph
        if node.position == self.first and phi.operation == "phi" and phi.position == node.position:
            return any(
                self.first < graph.starts[one + 1] <= self.last + 2 for one in graph.predecessors[phi.detail]
            )
        return node.position >= 0 and self.first <= node.position <= self.last

    def _targets(self, path: Path) -> Targets:
        return NOWHERE.union(
            *(targets_in(self.code, one, path) for one in self.code.pointers.copies[self.function])
        )

    def cells(self, path: Path, size: int) -> Cells:
        return cells_at(self.targets(path), size)

    def keeps(self, path: Path, size: int, since: int | None = None) -> bool:
        """Whether nothing writes there, from this position on."""
        first, last = self.first, self.last
        if since is not None and since < first:
            first, last = self.function.graph.between(since, first, last)
        return not self.code.writes(self.function).any_within(self.cells(path, size), first, last)

    def _opaque(self, node: ValueNode) -> Atom:
        return Atom("node", node, self._is_steady(node))

    def _is_steady(self, node: ValueNode) -> bool:
        if node.position >= 0:
            return not self.holds(node)
        return all(
            self.path(one).is_steady if one.is_pointer else self.number(one).is_steady for one in node.inputs
        )

    def _seen_through(self, node: ValueNode) -> ValueNode | None:
        """What a name or a phi stands for. One name from outside the stretch is as good as any other."""
        if node.operation == "named":
            inner = node.inputs[0]
            is_size = inner.plain.operation == "int" and abs(inner.plain.detail) > _PLAIN_NUMBER
            is_kept = is_size or inner.operation == "phi" or not self.holds(node)
            return inner if inner.operation == "argument" or not is_kept else None
        if node.operation == "phi" and node.is_pointer:  # Fortran's absent arguments, and checks for null
            real = {one for one in _choices(node) if one.plain.operation not in ("int", "undefined")}
            if (
                self.function.is_fortran
                and len(loads := {self.path(one) for one in real if one.operation == "load"}) == 1
            ):
                real = (
                    {next(one for one in real if one.operation == "load")}
                    if all(one.operation == "load" or self._is_reallocation(one) for one in real) and loads
                    else real
                )
            only = real.pop() if len(real) == 1 else None
            return (
                only
                if only and 0 <= only.position + 1 <= node.position and only.operation != "pointer_plus"
                else None
            )
        return node.inputs[0] if node.operation in ("convert", "paren") else None

    def _is_reallocation(self, node: ValueNode) -> bool:
        """After an assignment that may allocate it anew, an array is still what its descriptor says."""
        return node.operation == "call" and bool(library.size_arguments(self.function.events[node.position]))

    def _number(self, node: ValueNode) -> Formula:
        operation, inputs = node.operation, node.inputs
        if operation == "int":
            return Formula.of(node.detail)
        if (inner := self._seen_through(node)) and not inner.is_pointer:
            return self.number(inner)
        if operation in ("argument", "constant"):
            return Formula.of(Atom(operation, node.detail))
        if operation == "load":
            return self.load_number(self.path(inputs[0]), node.type.bytes, node.position)
        if operation == "call" and isinstance(found := self._result(node), Formula):
            return found
        if node.position >= 0 or not inputs or any(one.is_pointer for one in inputs):
            if operation == "pointer_diff" or (len(inputs) == 2 and all(one.is_pointer for one in inputs)):
                paths = tuple(map(self.path, inputs))
                return Formula.of(Atom("operation", (operation, *paths), all(one.is_steady for one in paths)))
            return Formula.of(self._opaque(node))
        return operated(operation, [self.number(one) for one in inputs], node.type.kind == "integer")

    def _path(self, node: ValueNode) -> Path:
        operation, inputs = node.operation, node.inputs
        if operation == "variable":
            return address_of(node.detail)
        if operation == "argument":
            return Path(Root("argument", node.detail))
        if operation == "member":
            return self.path(inputs[0]).member(node.detail)
        if operation == "index":
            size = node.type.bytes
            return self.path(inputs[0]).shifted(
                self.number(inputs[1]) * (size or Formula.of(Atom("node", node, False))), size
            )
        if operation == "pointer_plus":
            return self.path(inputs[0]).shifted(self.number(inputs[1]), node.pointee.bytes)
        if (inner := self._seen_through(node)) and inner.is_pointer:
            return self.path(inner)
        if operation == "load":
            return self.load_pointer(self.path(inputs[0]), node.position)
        if operation == "call" and isinstance(found := self._result(node), Path):
            return found
        return Path(Root("node", node, operation == "literal" or self._is_steady(node)))

    def load_number(self, path: Path, size: int, since: int | None = None) -> Formula:
        if (
            isinstance(literal := path.root.key, ValueNode)
            and literal.operation == "literal"
            and literal.inputs
        ):
            return self.number(literal.inputs[0])
        if (stored := self._forwarded(path)) and not stored.is_pointer:
            return self.number(stored)
        return Formula.of(Atom("load", path, path.is_steady and self.keeps(path, size, since)))

    def load_pointer(self, path: Path, since: int | None = None) -> Path:
        if (stored := self._forwarded(path)) and stored.is_pointer:
            return self.path(stored)
        return Path(path.root, (*path.steps, Hop("load", is_steady=self.keeps(path, 8, since))))

    def _forwarded(self, path: Path) -> ValueNode | None:
        """The only value of one of the compiler's temporaries, such as the descriptor of a section."""
        variable = path.root.variable
        if (
            not variable
            or variable.name
            or variable.symbol
            or variable.type.tag.startswith("FRAME")
            or any(one.kind != "member" for one in path.steps)
        ):
            return None
        found = stretch_of(self.code, self.function).temporaries.get((variable, path.offset), [])
        is_only = len(found) == 1 and self.code.writes(self.function).positions(self.cells(path, 1))[:1] == [
            found[0].position
        ]
        return found[0].value if is_only else None

    @cached_property
    def temporaries(self) -> dict[tuple[Variable, int], list[Event]]:
        found: dict[tuple[Variable, int], list[Event]] = {}
        for event in (one for one in self.function.events if one.kind == "write"):
            node, offset = event.address, 0
            while node.operation == "member":
                node, offset = node.inputs[0], offset + node.detail
            if node.operation == "variable" and not node.detail.name:
                found.setdefault((node.detail, offset), []).append(event)
        return found

    def _result(self, node: ValueNode) -> Formula | Path | None:
        call = self.function.events[node.position]
        if call.symbol == library.PACKING[0]:
            return self.load_pointer(self.path(call.call.arguments[0]), node.position)
        callees = self.code.pointers.callees(self.function, call)
        if len(callees) != 1 or not call.symbol or node.position < self.first:
            return None
        returned = stretch_of(self.code, callees[0]).returned
        if isinstance(returned, Path):
            return self.path_at_call(returned, call)
        return returned if returned is None else self.number_at_call(returned, call)

    @property
    def returned(self) -> Formula | Path | None:
        """Of a whole function that only works out a number or an address."""
        events = self.function.events
        results = (
            [one.value for one in events if one.kind == "return"] if len(events) <= _LONGEST_ACCESSOR else []
        )
        if len(results) != 1 or "returned" in self._opened:
            return None
        self._opened.add("returned")
        try:
            found = self.path(results[0]) if results[0].is_pointer else self.number(results[0])
        finally:
            self._opened.remove("returned")
        is_known = results[0].is_pointer or results[0].type.kind == "integer"
        return found if is_known and found.is_steady else None

    def _path_at_call(self, path: Path, call: Event) -> Path:
        """A callee's path, as this stretch sees it."""
        root = path.root
        if root.kind == "argument" and (given := _argument(call, root.key)):
            found = self.path(given) if given.is_pointer else Path(Root("node", given, False))
        elif root.variable and root.variable.symbol:
            found = Path(root)
        elif by_value := self._passed_by_value(root, call):
            found = by_value
        else:
            found = Path(Root("node", (call, root), False))
        for step in path.steps:
            if step.kind == "load":
                found = (
                    self.load_pointer(found, call.position)
                    if step.is_steady
                    else Path(found.root, (*found.steps, step))
                )
            else:
                found = found.member(step.offset).shifted(self.number_at_call(step.amount, call), step.size)
        return found

    def _passed_by_value(self, root: Root, call: Event) -> Path | None:
        """The caller's own struct, for the pointers and numbers that a callee's copy of it holds."""
        for callee in self.code.pointers.callees(self.function, call):
            if root.variable in callee.parameters and (
                given := _argument(call, callee.parameters.index(root.variable))
            ):
                return self.path(given.inputs[0]) if given.operation == "load" else None
        return None

    def number_at_call(self, formula: Formula, call: Event) -> Formula:
        if formula.constant is not None:
            return formula

        def seen(atom: Atom) -> Formula:
            if atom.kind == "argument" and (given := _argument(call, atom.key)):
                return self.number(given)
            if atom.kind == "load" and atom.is_steady:
                return self.load_number(self.path_at_call(atom.key, call), 4, call.position)
            if atom.kind == "operation":
                name, *parts = atom.key
                mine = [
                    self.path_at_call(one, call) if isinstance(one, Path) else self.number_at_call(one, call)
                    for one in parts
                ]
                return Formula.of(Atom("operation", (name, *mine), all(one.is_steady for one in mine)))
            return Formula.of(
                atom if atom.kind in ("constant", "text") else Atom("node", (call, atom), False)
            )

        return formula.replaced(seen)


def _choices(phi: ValueNode) -> list[ValueNode]:
    """Its inputs, through the compiler's own phis before it."""
    is_earlier = [one.operation == "phi" and one.position < phi.position for one in phi.inputs]
    return [
        it
        for one, goes_on in zip(phi.inputs, is_earlier, strict=True)
        for it in (_choices(one) if goes_on else [one])
    ]


def _argument(call: Event, position: object) -> ValueNode | None:
    if position in (FRAME, RESULT):
        return call.call.frame if position == FRAME else call.call.into
    return next((one for at, one in enumerate(call.call.arguments) if at == position), None)


def operated(operation: str, inputs: Sequence[Formula], is_whole: bool) -> Formula:
    if is_whole and operation in ("plus", "minus", "mult"):
        return (
            inputs[0] + inputs[1]
            if operation == "plus"
            else inputs[0] - inputs[1]
            if operation == "minus"
            else inputs[0] * inputs[1]
        )
    if is_whole and operation in ("negate", "bit_not"):
        return inputs[0] * -1 - int(operation == "bit_not")
    if operation == "lshift" and inputs[1].constant in range(63):
        return inputs[0] * (1 << (inputs[1].constant or 0))
    if operation in ("trunc_div", "exact_div") and (exact := inputs[0].divided(inputs[1].constant or 0)):
        return exact
    return Formula.of(Atom("operation", (operation, *inputs), all(one.is_steady for one in inputs)))
