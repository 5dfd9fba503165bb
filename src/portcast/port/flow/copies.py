"""The copies of functions that the analysis keeps apart, and the objects in memory.

A small function that handles pointers gets a copy for each call, so that two vectors, or two arrays from one
allocator, stay two. Any other function has one copy, which all its callers share. So the work is bounded by
the size of the code, and not by the number of chains of callers.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from portcast.port.facts.code import Event, Function, ValueNode
from portcast.port.facts.program import Linker
from portcast.port.facts.types import Type, Variable

# The most events that a function may have, with those of its copied callees, and still be copied. The largest
# limit is taken with which all copies together stay within the budget.
_LIMITS, _LIBRARY_FACTOR = (3000, 800, 200, 50), 8
_BUDGET_EVENTS, _BUDGET_FACTOR = 250_000, 1.5


@dataclass(eq=False)
class Object:
    """All the memory that one variable, or one call of an allocator in one copy, stands for."""

    kind: Literal["variable", "heap", "outside", "function", "literal", "null"]
    serial: int
    variable: Variable | None = None
    owner: "Clone | None" = None  # that declares or allocates it
    event: Event | None = None  # that allocates it
    function: Function | None = None
    type: Type | None = field(default=None, repr=False)  # of its elements, if a container allocates it
    pointers: dict[int, set["Pointee"]] = field(default_factory=dict, repr=False)  # that it holds, by offset
    readers: set["Clone"] = field(default_factory=set, repr=False)
    offsets: set[int] = field(default_factory=set, repr=False)

    @property
    def is_data(self) -> bool:
        return self.kind in ("variable", "heap", "outside")


class Pointee(NamedTuple):
    """Where a pointer leads. All elements of an array count as its first."""

    object: Object
    offset: int = 0
    has_moved: bool = False  # it may be at another element than the first


Targets = frozenset[Pointee]
NOWHERE: Targets = frozenset()


@dataclass(eq=False)
class Clone:
    function: Function
    serial: int
    callers: list[tuple["Clone", Event]] = field(default_factory=list, repr=False)
    callees: dict[Event, list["Clone"]] = field(default_factory=dict, repr=False)
    callbacks: list[tuple[Event, "Clone"]] = field(default_factory=list, repr=False)  # that libraries get
    arguments: dict[int, set[Pointee]] = field(default_factory=dict, repr=False)
    result: dict[int, set[Pointee]] = field(default_factory=dict, repr=False)  # by offset
    values: dict[ValueNode, Targets] = field(default_factory=dict, repr=False)
    objects: dict[Variable | Event, Object] = field(default_factory=dict, repr=False)

    def called_at(self, call: Event) -> list["Clone"]:
        return [*self.callees.get(call, ()), *(one for event, one in self.callbacks if event is call)]

    def targets(self, node: ValueNode) -> Targets:
        return self.values.get(node, NOWHERE)


def copied_functions(linker: Linker, roots: list[Function]) -> set[Function]:
    """Those that get a copy for each call."""
    callees, order, recursive = _call_graph(linker, roots)
    sizes = {one: 1 + sum(event.kind not in ("get", "set") for event in one.events) for one in order}
    copied: set[Function] = set()
    for limit in _LIMITS:
        copied, weights = set(), dict[Function, int]()
        for one in order:
            weights[one] = sizes[one] + sum(weights[it] for it in callees[one] if it in copied)
            is_small = weights[one] <= limit * (_LIBRARY_FACTOR if one.is_library else 1)
            if is_small and one not in recursive and _handles_pointers(one):
                copied.add(one)
        total = sum(weights[one] for one in order if one not in copied or one in roots)
        if total <= _BUDGET_EVENTS + _BUDGET_FACTOR * sum(sizes.values()):
            break
    return copied


def _handles_pointers(function: Function) -> bool:
    returned = (one.value.type for one in function.events if one.kind == "return")
    takes = any(one.operation == "argument" and one.is_pointer for one in function.body.nodes)
    return takes or any(one.pointer_offsets for one in (*returned, *(it.type for it in function.parameters)))


def _call_graph(
    linker: Linker, roots: list[Function]
) -> tuple[dict[Function, list[Function]], list[Function], set[Function]]:
    """The callees of each function, all functions from the leaves up, and one or more of each recursion."""
    callees: dict[Function, list[Function]] = {}
    order, recursive, opened = list[Function](), set[Function](), set[Function]()
    others = [one for unit in linker.units for one in unit.functions.values() if not one.is_library]
    waiting = [(one, False) for one in reversed([*roots, *(one for one in others if not one.is_inline)])]
    while waiting:
        function, is_done = waiting.pop()
        if is_done:
            opened.remove(function)
            order.append(function)
        elif function not in callees:
            found = (linker.find(one.symbol, function.unit) for one in function.calls if one.symbol)
            callees[function] = [one for one in found if one]
            opened.add(function)
            recursive.update(opened.intersection(callees[function]))
            waiting += [(function, True), *((one, False) for one in callees[function])]
    return callees, order, recursive
