"""Where each pointer of the program may lead: a fixed point over the copies of its functions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import count, product
from typing import Any

from portcast.port.facts.code import FRAME, RESULT, Event, Function, ValueNode
from portcast.port.facts.program import Linker
from portcast.port.facts.types import Type, Variable
from portcast.port.flow import library
from portcast.port.flow.copies import NOWHERE, Clone, Object, Pointee, Targets, copied_functions

_NODES = ("_Rb_tree_node", "_List_node")
_VIEWS = ("complex", "array", "pair")
_MOST_OFFSETS = 4096  # in one object; a pointer that walks on for ever then starts again
_SAME = ("named", "phi", "cond", "paren", "min", "max", "bit_and", "view_convert")


class Pointers:
    def __init__(self, linker: Linker) -> None:
        self._linker, self._serials = linker, count()
        self.roots = [*linker.initialisers, *filter(None, [linker.main])]
        self._copied = copied_functions(linker, self.roots)
        self.copies: dict[Function, list[Clone]] = defaultdict(list)
        self._shared: dict[Function, Clone] = {}
        self.statics: dict[object, Object] = {}
        self.kept: dict[str, set[Pointee]] = defaultdict(set)  # by each library
        self.null, self._literal = self._object("null"), self._object("literal")
        self._as_numbers = self._object("outside")  # it holds each pointer that becomes an integer
        self._insides: dict[str, Object] = {}
        self._waiting: set[Clone] = set()
        self._parts = cache(_parts)
        self._is_solving = False
        self._initialise()
        self._is_solving = True
        for root in self.roots:
            self._shared[root] = self._copy(root)
        while self._waiting:
            for copy in sorted(self._waiting, key=lambda one: one.serial):
                if copy in self._waiting:
                    self._follow(copy)
        self._union, self.callees = cache(self._over_copies), cache(self._callees)

    def targets(self, function: Function, node: ValueNode) -> Targets:
        """In any copy of the function."""
        return self._union(function, node)

    def _over_copies(self, function: Function, node: ValueNode) -> Targets:
        return NOWHERE.union(*(copy.targets(node) for copy in self.copies[function]))

    def _callees(self, function: Function, call: Event) -> tuple[Function, ...]:
        found = (one.function for copy in self.copies[function] for one in copy.callees.get(call, ()))
        return tuple(dict.fromkeys(found))

    def callers(self, function: Function) -> list[tuple[Function, Event]]:
        found = ((caller.function, event) for copy in self.copies[function] for caller, event in copy.callers)
        return list(dict.fromkeys(found))

    def object_of(self, copy: Clone, variable: Variable) -> Object:
        if variable.symbol:
            return self._static(variable)
        if variable not in copy.objects:
            copy.objects[variable] = self._object("variable", variable=variable, owner=copy)
        return copy.objects[variable]

    def _object(self, kind: Any, **known: Any) -> Object:
        return Object(kind, next(self._serials), **known)

    def _static(self, variable: Variable) -> Object:
        if variable.key not in self.statics:
            self.statics[variable.key] = self._object("variable", variable=variable)
        return self.statics[variable.key]

    def _function(self, symbol: str, unit: Any) -> Pointee:
        function = self._linker.find(symbol, unit)
        if (key := function or ("function", symbol)) not in self.statics:
            self.statics[key] = self._object("function", function=function)
        return Pointee(self.statics[key])

    def _initialise(self) -> None:
        for unit in self._linker.units:
            for variable in (one for one in unit.variables if one.symbol and one.is_defined):
                self._static(variable).variable = variable
                for offset in variable.type.pointer_offsets:
                    self._store(self._static(variable), offset, [Pointee(self.null)])
            for variable, pointers in unit.initial_values.items():
                for offset, to in pointers:
                    target = self._function(to, unit) if isinstance(to, str) else Pointee(self._static(to))
                    self._store(self._static(variable), offset, [target])

    def _copy(self, function: Function) -> Clone:
        copy = Clone(function, next(self._serials))
        self.copies[function].append(copy)
        self._waiting.add(copy)
        return copy

    def _store(self, into: Object, offset: int, targets: Iterable[Pointee]) -> None:
        if (
            into.is_data
            and not (self._is_solving and into.variable and into.variable.is_constant)
            and not (held := into.pointers.setdefault(offset, set())).issuperset(targets)
        ):
            held.update(targets)
            self._waiting |= into.readers

    @staticmethod
    def _load(copy: Clone, addresses: Iterable[Pointee], offset: int = 0) -> Targets:
        found: set[Pointee] = set()
        for one, at, _ in addresses:
            one.readers.add(copy)
            found.update(one.pointers.get(at + offset, ()), [Pointee(one)] if one.kind == "outside" else [])
        return frozenset(found)

    def _follow(self, copy: Clone) -> None:
        """Callees are followed as they are met, so that most of a copy's values are known in one round."""
        self._waiting.discard(copy)
        nodes, events, phis = self._parts(copy.function)
        while True:
            for node in nodes:
                copy.values[node] = self._value(copy, node)
            if all(self._value(copy, one) == copy.values[one] for one in phis):
                break
        for event in events:
            if event.kind in ("write", "rebind"):
                for offset, targets in self.held_in(copy, event.value):
                    for one, at, _ in copy.targets(event.address):
                        self._store(one, at + offset, targets)
            elif event.kind == "call":
                self._call(copy, event)
            else:
                for offset, targets in self.held_in(copy, event.value):
                    if not (known := copy.result.setdefault(offset, set())) >= targets:
                        known |= targets
                        self._waiting.update(caller for caller, _ in copy.callers)

    def _value(self, copy: Clone, node: ValueNode) -> Targets:
        operation, inputs = node.operation, node.inputs
        if operation == "member":
            found = copy.targets(inputs[0])
            return frozenset(
                self._member(one, node.detail)
                for one in found
                if _may_be(one, inputs[0].pointee, node.detail)
            )
        if operation == "load":
            return self._load(copy, copy.targets(inputs[0]))
        if operation in ("index", "pointer_plus"):
            if inputs[1].operation == "int" and inputs[1].detail == 0:
                return copy.targets(inputs[0])
            return frozenset(Pointee(one, at, one.is_data) for one, at, _ in copy.targets(inputs[0]))
        if operation == "variable":
            return frozenset([Pointee(self.object_of(copy, node.detail))])
        if operation == "argument":
            return frozenset(copy.arguments.get(node.detail, ()))
        if operation == "call":
            return self._result(copy, copy.function.events[node.position], 0)
        if operation == "convert" and not node.is_pointer:
            self._store(self._as_numbers, 0, copy.targets(inputs[0]))
        if operation == "convert" and not inputs[0].is_pointer:
            made = NOWHERE.union(*map(copy.targets, _pointers_behind(inputs[0])))
            made = made or self._load(copy, [Pointee(self._as_numbers)])
            return frozenset(one._replace(has_moved=True) for one in made)
        if operation == "function":
            return frozenset([self._function(node.detail, copy.function.unit)])
        if operation in ("int", "literal"):
            return frozenset([Pointee(self.null if operation == "int" else self._literal)])
        return NOWHERE.union(*map(copy.targets, inputs)) if operation in (*_SAME, "convert") else NOWHERE

    @staticmethod
    def _member(target: Pointee, offset: int) -> Pointee:
        one, at, has_moved = target
        if not offset or one.kind not in ("variable", "heap"):  # a library's memory is all one
            return target
        if len(one.offsets) < _MOST_OFFSETS:
            one.offsets.add(at + offset)
        return Pointee(one, at + offset if at + offset in one.offsets else 0, has_moved)

    def held_in(self, copy: Clone, node: ValueNode) -> Iterator[tuple[int, Targets]]:
        """The pointers in a value, which may be a struct."""
        if node.is_pointer:
            yield 0, copy.targets(node)
            return
        for offset in node.type.pointer_offsets:
            if node.operation == "load":
                yield offset, self._load(copy, copy.targets(node.inputs[0]), offset)
            elif node.operation == "call":
                yield offset, self._result(copy, copy.function.events[node.position], offset)
            else:
                yield offset, frozenset([Pointee(self.null)])

    def _result(self, copy: Clone, call: Event, offset: int) -> Targets:
        if call.symbol and call not in copy.callees:
            self._connect(copy, call)
        if callees := copy.callees.get(call):
            return NOWHERE.union(*(one.result.get(offset, ()) for one in callees))
        given = call.call.arguments
        if call.symbol in library.PACKING:
            return self._load(copy, copy.targets(given[0]))
        if library.links_nodes(call):
            return NOWHERE.union(
                *(
                    self._load(copy, copy.targets(one), at)
                    for one in given
                    for at in one.pointee.pointer_offsets
                )
            )
        if library.name_of(call) in (*library.COPIES, "memset", "assume_aligned"):
            return copy.targets(given[0])
        return frozenset([Pointee(self._made_by(copy, call))] if call.symbol else [])

    def _made_by(self, copy: Clone, call: Event) -> Object:
        if call not in copy.objects:
            kind = "heap" if library.size_arguments(call) else "outside"
            copy.objects[call] = self._object(
                kind, owner=copy, event=call, type=_type_made(copy.function, call)
            )
        return copy.objects[call]

    def _inside(self, call: Event) -> Object:
        """What a library's function hangs on any record. One for each call would swamp a program in C++."""
        if call.symbol not in self._insides:
            self._insides[call.symbol] = self._object("outside")
        return self._insides[call.symbol]

    def _connect(self, copy: Clone, call: Event) -> None:
        known = copy.callees.setdefault(call, [])
        for function in (
            one.object.function
            for one in sorted(copy.targets(call.address), key=lambda one: one.object.serial)
        ):
            is_new = function and all(one.function is not function for one in known)
            if function and is_new and call.call.slot in (-1, function.slot):
                known.append(self._callee(copy, call, function, is_own=bool(call.symbol)))
                if not call.symbol:  # the callee may be solved already, and its result has yet to be taken
                    self._waiting.add(copy)

    def _callee(self, copy: Clone, call: Event, function: Function, is_own: bool) -> Clone:
        if is_own and function in self._copied:
            callee = self._copy(function)
        else:
            callee = self._shared[function] = self._shared.get(function) or self._copy(function)
        callee.callers.append((copy, call))
        return callee

    def _call(self, copy: Clone, call: Event) -> None:
        if not call.symbol or call not in copy.callees:
            self._connect(copy, call)
        if call.symbol and not copy.callees[call]:
            self._call_library(copy, call)
        given = {FRAME: call.call.frame, RESULT: call.call.into, **dict(enumerate(call.call.arguments))}
        for callee in copy.callees[call]:
            parameters = callee.function.parameters
            for position, node in ((position, node) for position, node in given.items() if node):
                for offset, targets in self.held_in(copy, node):
                    if 0 <= position < len(parameters) and not parameters[position].is_register:
                        self._store(self.object_of(callee, parameters[position]), offset, targets)
                    else:
                        self._give(callee, position, targets)
            if callee in self._waiting and len(callee.callers) == 1 and callee.function in self._copied:
                self._follow(callee)

    def _give(self, callee: Clone, position: int, targets: Targets) -> None:
        if not (known := callee.arguments.setdefault(position, set())) >= targets:
            known |= targets
            self._waiting.add(callee)

    def _copy_pointers(self, copy: Clone, call: Event, source: ValueNode) -> None:
        """As `memcpy` does. Where the type says nothing, a pointer keeps its offset."""
        length, element = call.call.arguments[-1], source.pointee.innermost
        size = element.bytes if element.pointer_offsets else length.detail if length.operation == "int" else 0
        held = defaultdict[tuple[int, int], set[Pointee]](set)
        is_untyped = element.kind == "other" or (element.bytes == 1 and not copy.function.is_library)
        for one, start, _ in copy.targets(source) if element.pointer_offsets or is_untyped else ():
            one.readers.add(copy)
            for offset in (at for at in one.pointers if start <= at and (not size or at < start + size)):
                held[0 if size else start, offset - start] |= one.pointers[offset]
        for into, ((start, offset), some) in product(self._result(copy, call, 0), held.items()):
            if size or into.offset == start:
                self._store(into.object, self._member(into, offset).offset, some)

    def _call_library(self, copy: Clone, call: Event) -> None:
        name, given = library.name_of(call), [copy.targets(one) for one in call.call.arguments]
        if name in (*library.COPIES, "realloc"):
            self._copy_pointers(copy, call, call.call.arguments[name != "realloc"])
        if name == "posix_memalign":
            for one, at, _ in given[0]:
                self._store(one, at, [Pointee(self._made_by(copy, call))])
        everything = NOWHERE.union(*given)
        if keeper := library.keeper(call):
            self.kept[keeper] |= NOWHERE.union(*(given[at] for at in library.kept_arguments(call)))
        for position, node in enumerate(call.call.arguments):
            is_set = library.links_nodes(call) or (
                library.may_set_pointers(call) and library.may_write(call, position)
            )
            for offset, target in product(node.pointee.pointer_offsets if is_set else (), given[position]):
                if library.links_nodes(call):
                    self._store(target.object, target.offset + offset, everything)
                elif target.object.kind != "outside":  # such as a `FILE`, which stands for all behind it
                    made = self._inside(call) if node.pointee.kind == "record" else self._made_by(copy, call)
                    self._store(target.object, target.offset + offset, [Pointee(made)])
        for function in (
            one.object.function for one in everything if not call.call.is_builtin or name == "qsort"
        ):
            if function and all(one.function is not function for one in copy.called_at(call)):
                copy.callbacks.append((call, self._callee(copy, call, function, is_own=False)))
        for callback in (one for event, one in copy.callbacks if event is call):
            for position in range(len(callback.function.parameters)):
                self._give(callback, position, everything)


def _may_be(target: Pointee, record: Type, offset: int) -> bool:
    """Unions and shared code bring a pointer to objects that it never leads to.

    C++'s library puns no types, but it casts the head of a container to a node, which only allocators make.
    """
    one, variable = target.object, target.object.variable
    kind = variable.type if variable and not variable.is_common else one.type
    is_allocators = one.kind == "outside" or (one.owner and one.owner.function.name == "allocate")
    if record.tag in _NODES and not is_allocators:
        return False
    if one.type and one.type.kind != "array" and (not record.is_library or record.tag in _VIEWS):
        return True  # programs do take an array of numbers for one of points
    if kind and kind.kind == "array" and not kind.bytes and kind.target.is_pointer:
        return not record.is_library  # such as the table of a class's virtual methods
    if not kind or not kind.bytes:
        return not (kind and kind.kind == "record")  # a library's handle has no members
    return target.offset + offset < kind.bytes and (
        not record.is_library or kind.may_hold(record.tag, target.offset)
    )


def _type_made(function: Function, call: Event) -> Type | None:
    """By `new`: one object's bytes, or an array's elements unless those are raw bytes."""
    if call.symbol not in ("_Znwm", "_Znam"):
        return None
    if call.symbol == "_Znwm" and (size := call.call.arguments[0]).operation == "int":
        return Type("array", bytes=size.detail, element=Type("integer", bytes=1))
    if function.is_library and function.name == "allocate":
        kinds = [one.value.type for one in function.events if one.kind == "return"]
    else:
        kinds = [
            one.type
            for one in function.events
            if one.kind in ("set", "write") and one.value.plain is call.value
        ]
    return next((one.target for one in kinds if one.target.bytes > 1), None)


def _parts(function: Function) -> tuple[list[ValueNode], list[Event], list[ValueNode]]:
    """The nodes and events that have to do with pointers, and the phis among those nodes."""
    nodes = [
        one
        for one in function.body.nodes
        if one.is_pointer or (one.operation == "convert" and one.inputs[0].is_pointer)
    ]
    events = [
        one
        for one in function.events
        if one.kind == "call"
        or (
            one.kind in ("write", "rebind", "return")
            and (one.value.is_pointer or one.value.type.pointer_offsets)
        )
    ]
    return nodes, events, [one for one in nodes if one.operation == "phi"]


def _pointers_behind(number: ValueNode) -> Iterator[ValueNode]:
    """Those from which an integer is worked out."""
    seen, waiting = {number}, [number]
    while waiting:
        if (node := waiting.pop()).is_pointer:
            yield node
        elif node.operation not in ("load", "call", "pointer_diff"):
            waiting += [one for one in node.inputs if one not in seen]
            seen.update(node.inputs)
