"""The functions that the plugin exported (see survey/values.h and survey/events.h)."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from portcast.port.facts.graph import Graph
from portcast.port.facts.types import UNKNOWN, Member, SourcePoint, Type, Variable
from portcast.profiler.analysis.sources import source_name

FRAME, RESULT = -1, -2  # the arguments that hold a host procedure's variables, and the place for a result
ADDRESSES = ("variable", "member", "index", "literal")


class ValueNode:
    """A value. Beside GCC's own operations, such as "plus", there are these, with this `detail`:

    "int" (its value), "constant" (its digits), "undefined", "argument" (its position), "function" (its
    symbol), "load", "call", "phi" (its block), "named" (the variable that holds it), and the ADDRESSES:
    "variable", "member" (its offset), "index" and "literal". An address has the type of what lies there.
    """

    __slots__ = ("detail", "inputs", "is_pointer", "operation", "position", "type")

    def __init__(self, operation: str, of_type: Type, detail: Any) -> None:
        self.operation, self.type, self.detail = operation, of_type, detail
        self.is_pointer = operation in ADDRESSES or of_type.is_pointer
        self.inputs: Sequence[ValueNode] = ()
        self.position = -1  # of the event that gives a load, call or name its value, or of a phi's block

    @property
    def plain(self) -> "ValueNode":
        """Itself, behind names and conversions."""
        node = self
        while node.operation in ("named", "convert", "paren"):
            node = node.inputs[0]
        return node

    @property
    def pointee(self) -> Type:
        return self.type if self.operation in ADDRESSES else self.type.target


NOTHING = ValueNode("undefined", UNKNOWN, 0)


@dataclass(frozen=True, slots=True)
class CallEvent:
    arguments: list[ValueNode]
    uses: str  # for each argument: "r" if a library only reads through it, otherwise "w"
    name: str = ""
    is_builtin: bool = False
    frame: ValueNode | None = None
    into: ValueNode | None = None  # where a struct that it returns goes
    slot: int = -1  # of a virtual method


_NO_CALL = CallEvent([], "")


class Event:
    """One of these kinds:

    - "read" and "write": the `value`, of this `type`, at an `address` in memory.
    - "get" and "set": the same for a variable whose address is never taken.
    - "call": of the function at `address`. The `value` is its result.
    - "rebind": a write to a descriptor, where Fortran allocates its array. The array's name still names it.
    - "test": a branch on the `value`. "return". "opaque": assembler, or a computed jump.
    """

    __slots__ = ("address", "block", "call", "kind", "place", "position", "type", "value")

    def __init__(
        self, kind: str, place: SourcePoint, address: ValueNode, value: ValueNode, block: int, position: int
    ) -> None:
        self.kind, self.place, self.address, self.value = kind, place, address, value
        self.block, self.position, self.type, self.call = block, position, value.type, _NO_CALL

    @property
    def symbol(self) -> str:
        """Of the function that it calls by name."""
        return str(self.address.detail) if self.address.operation == "function" else ""

    @property
    def nodes(self) -> list[ValueNode]:
        return [self.address, self.value, *self.call.arguments]


def is_in_descriptor(address: ValueNode) -> bool:
    while address.operation in ("member", "index"):
        if (address := address.inputs[0]).pointee.kind == "descriptor":
            return True
    return False


def _mark_rebinding(events: Sequence[Event]) -> None:
    places = {one.place for one in events if one.symbol in ("malloc", "realloc")}
    for event in (one for one in events if places and one.kind == "write" and one.place in places):
        root = event.address
        while root.operation in ("member", "index"):
            root = root.inputs[0]
        is_temporary = (
            root.operation == "variable" and not root.detail.name and root.detail.type.kind == "descriptor"
        )
        if is_in_descriptor(event.address) and not is_temporary:
            event.kind = "rebind"


def _place_common_reads(events: Sequence[Event]) -> None:
    """gfortran places the read of a number in a common block at its declaration."""
    for event, following in reversed(list(pairwise(events))):
        block = (
            event.address.inputs[0] if event.kind == "read" and event.address.operation == "member" else None
        )
        if block and block.operation == "variable" and block.detail.is_common and following.place.line:
            event.place = following.place


class Unit:
    """One compilation."""

    def __init__(self, path: Path, work: Path) -> None:
        *lines, last = path.read_bytes().splitlines()
        shared = json.loads(last.decode(errors="replace"))
        self.language: str = shared["language"]
        self.files = [
            name and source_name(str(Path(shared["folder"], name)), work) for name in shared["files"]
        ]
        self.file = source_name(str(Path(shared["folder"], shared["file"])), work)
        self.types = _types(shared["types"])
        self.variables = [self._variable(one) for one in shared["variables"]]
        self.aliases: dict[str, str] = shared["aliases"]
        self.initial_values: dict[Variable, list[tuple[int, Variable | str]]] = {
            self.variables[number]: [
                (offset, to if isinstance(to, str) else self.variables[to]) for offset, to in pointers
            ]
            for number, pointers in shared["initial_values"]
        }
        pairs = zip(lines[::2], lines[1::2], strict=True)
        self.functions = {(one := Function(self, *pair)).symbol: one for pair in pairs}

    def place(self, exported: Sequence[int]) -> SourcePoint:
        return SourcePoint(self.files[exported[0]], exported[1], exported[2])

    def _variable(self, exported: dict[str, Any]) -> Variable:
        exported |= {"type": self.types[exported["type"]], "place": self.place(exported["place"])}
        one = Variable(**exported)
        one.name = one.name.replace("{anonymous}::", "")
        if one.symbol and not one.is_public:
            one.symbol += f" in {self.file}"
        return one


def _types(exported: list[dict[str, Any]]) -> list[Type]:
    types = [Type(**{k: v for k, v in one.items() if k not in ("target", "members")}) for one in exported]
    for made, one in zip(types, exported, strict=True):
        made.element = types[one["target"]] if "target" in one else None
        made.members = [
            Member(name, at, types[kind], hidden) for name, at, kind, hidden in one.get("members", ())
        ]
    _add_descriptors(types)
    return types


def _add_descriptors(types: list[Type]) -> None:
    """gfortran does not describe an assumed-shape dummy whose lower bounds vary. Its type's name does."""
    elements = {one.name: one for one in types if one.bytes and (one.is_number or one.kind == "record")}
    for one in (one for one in types if one.kind == "record"):
        parts = re.fullmatch(r"array(\d\d)_(.+)", one.name)
        if parts and parts[2] in elements and [it.name for it in one.members][-2:] == ["span", "dim"]:
            one.kind, one.rank, one.element = "descriptor", int(parts[1]), elements[parts[2]]


@dataclass
class ControlFlow:
    nodes: list[ValueNode] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)  # in the order of the source
    starts: list[int] = field(default_factory=list)  # each block's first position, and then the end
    successors: list[list[int]] = field(default_factory=list)


class Function:
    """Its body is read when it is first needed. Most copies of inline functions never are."""

    def __init__(self, unit: Unit, heading: bytes, body: bytes) -> None:
        said = json.loads(heading.decode(errors="replace"))
        self.unit, self._body = unit, body
        self.symbol: str = said["symbol"]
        self.name: str = said["name"].strip()
        self.place, self.end = unit.place(said["place"]), unit.place(said["end"])
        self.is_public: bool = said["is_public"]
        self.is_library: bool = said["is_library"]
        self.is_inline: bool = said["is_inline"]
        self.runs_first: bool = said["runs_first"]
        self.slot: int = said["slot"]
        self.parameters: list[Variable] = [unit.variables[one] for one in said["parameters"]]
        self.declared: list[Variable] = [unit.variables[one] for one in said["declared"]]

    def __repr__(self) -> str:
        return f"{self.name} at {self.place}"

    @property
    def is_fortran(self) -> bool:
        return self.unit.language == "fortran"

    @property
    def is_plain(self) -> bool:
        """A function of C, or one of C++ that is no template and is in no class or namespace."""
        name = re.escape(self.name)
        return bool(re.fullmatch(rf"{name}|_ZL?\d+{name}[^I].*", self.symbol))

    @property
    def events(self) -> list[Event]:
        return self.body.events

    @cached_property
    def calls(self) -> list[Event]:
        return [one for one in self.events if one.kind == "call"]

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.body.successors, self.body.starts)

    @cached_property
    def variables(self) -> list[Variable]:
        """Those that it declares or uses."""
        used = (one.detail for one in self.body.nodes if one.operation in ("variable", "named"))
        return list(dict.fromkeys([*self.parameters, *self.declared, *used]))

    @cached_property
    def by_key(self) -> dict[object, Variable]:
        return {one.key: one for one in self.variables}

    @cached_property
    def versions(self) -> dict[Variable, list[ValueNode]]:
        """The values of each variable whose address is never taken."""
        found: dict[Variable, list[ValueNode]] = {}
        for node in (one for one in self.body.nodes if one.operation == "named"):
            found.setdefault(node.detail, []).append(node)
        return found

    @cached_property
    def arguments(self) -> dict[object, ValueNode]:
        return {one.detail: one for one in self.body.nodes if one.operation == "argument"}

    def events_of(self, block: int) -> list[Event]:
        return self.events[self.body.starts[block] : self.body.starts[block + 1]]

    @cached_property
    def body(self) -> ControlFlow:
        said, unit, body = json.loads(self._body.decode(errors="replace")), self.unit, ControlFlow()
        nodes = body.nodes = [
            ValueNode(
                name, unit.types[kind], unit.variables[detail] if name in ("variable", "named") else detail
            )
            for name, kind, _, detail in said["nodes"]
        ]
        for node, exported in zip(nodes, said["nodes"], strict=True):
            node.inputs = [nodes[one] for one in exported[2]]
        for number, (successors, events) in enumerate(said["blocks"]):
            body.starts.append(len(body.events))
            body.successors.append(successors)
            body.events += self._events(number, events or [["skip", [0, 0, 0], -1, -1, 0]], body)
        body.starts.append(len(body.events))
        if self.is_fortran:
            _mark_rebinding(body.events)
            _place_common_reads(body.events)
        for node in nodes:
            if node.operation == "phi":
                node.position = body.starts[node.detail]
            elif node.operation == "named" and node.position < 0:
                node.position = node.inputs[0].position
        return body

    def _events(self, block: int, exported: list[list[Any]], body: ControlFlow) -> Iterator[Event]:
        nodes, start, last, place = body.nodes, len(body.events), None, self.place
        for position, (kind, at, address, value, more) in enumerate(exported, start):
            if at != last:
                last, place = at, self.unit.place(at)
            address, value = (
                nodes[address] if address >= 0 else NOTHING,
                nodes[value] if value >= 0 else NOTHING,
            )
            event = Event(kind, place, address, value, block, position)
            if kind in ("read", "write"):
                event.type = self.unit.types[more]
            elif kind == "call":
                linked = {name: nodes[more[name]] for name in ("frame", "into") if name in more}
                event.call = CallEvent(**more | linked | {"arguments": value.inputs})
            if kind in ("read", "call", "set"):
                value.position = position
            yield event
