"""What the plugin exported about each function (see plugin/export.h).

`loop` and `parent` are a loop's index plus one, and zero outside any loop. A `counter` is an index into the
counters of a context; a `place` is an index into the function's places; a `node` is one of its `Flow`.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from portcast.errors import PortcastError
from portcast.profiler.analysis.sources import opening_line, source_name
from portcast.profiler.gcc.written import Mention, Role, WrittenLoop
from portcast.profiler.profile.garbage import collect_rarely

VERSION = 2  # FACTS_VERSION in plugin/export.h
TEMPORARY = "<temporary>"  # the plugin's name for an array that gfortran makes to hold part of an expression


class Position(NamedTuple):
    file: str
    line: int
    function: str
    system: bool

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


InlinedPosition = tuple[
    Position, ...
]  # the inlined calls, outermost first, then the statement's own position


class Weight(NamedTuple):
    place: int
    statements: int


@dataclass(frozen=True, slots=True)
class BasicBlock:
    loop: int
    counter: int
    operations: dict[str, int]
    lines: list[Weight]
    sets: list[str] = field(default_factory=list)  # "errno" or "signgam", by its maths calls
    kinds: dict[str, int] = field(default_factory=dict)  # parts of those, such as "fp64_special/exp"


@dataclass(frozen=True, slots=True, eq=False)
class Site:
    index: int
    kind: str
    name: str
    size: int
    place: int
    loop: int
    counter: int
    node: int
    meter: int | None = None  # counts the bytes of a copy
    operator: str = ""
    exposed: bool = False
    partner: int | None = None  # the load of an update's store, or the store that a prefix load feeds
    call: int | None = None  # that a pointer is handed to, as its `argument`
    argument: int | None = None
    operand_of: int | None = None  # the call of a library routine that makes this access
    forwarded: bool = False
    scalar: bool = False
    constant: bool = False
    is_counter: bool = False  # it advances its loop's counter, which lives in memory
    step: int = 0  # by this much; zero if that is not constant
    variable: str = ""  # the variable that it names outright, and not through a pointer
    variable_bytes: int = 0
    inputs: list[int] = field(default_factory=list, compare=False)  # the nodes that decide what it adds
    holds: str = ""  # "pointer", "real" or "integer"; empty for a struct or a copy
    library_state: str = ""  # "errno" or "signgam"

    @property
    def is_access(self) -> bool:
        return self.kind in ("load", "store", "update")

    @property
    def is_traced(self) -> bool:
        """An update's load stands for its store, which has no hook."""
        return self.is_access and not (self.kind == "store" and self.partner is not None)


@dataclass(frozen=True, slots=True)
class CallSite:
    index: int
    name: str
    place: int
    loop: int
    counter: int
    node: int
    symbol: str = ""
    result: str = ""
    allocation: bool = False
    frees: bool = False
    returns: bool = True
    prints: bool = False  # it changes nothing but a stream
    blocks_counter: int | None = None  # of libgfortran's array routines: the blocks that it has allocated
    hidden: bool = False  # not a call, but as opaque as one
    # What must survive it: of the function's own values, and then of each loop around it from the outermost.
    held_words: list[int] = field(default_factory=list, compare=False)


class ExitKind(StrEnum):
    """See plugin/exits.h."""

    COUNTED = "counted"
    FATAL = "fatal"
    REPORTS = "reports"
    EARLY = "early"


@dataclass(frozen=True, slots=True)
class Exit:
    kind: ExitKind
    counter: int
    ends_trip: bool
    place: int


@dataclass(frozen=True, slots=True)
class Carried:
    role: Role
    name: str
    member: str  # ".x" if it is that part of a struct
    operator: str
    write: int
    read: int
    counter: int
    node: int
    inputs: list[int]  # the nodes that decide what becomes of it
    conditional: bool  # some iterations may leave it as it is
    only_counts: bool  # an induction variable that nothing in the loop uses
    is_tested: bool  # by the test that counts the loop
    lags: bool  # an induction variable whose first value does not follow from the counter
    stale_counter: int | None = None  # reads of an earlier iteration's value, where that is in doubt
    # Of part of a Fortran descriptor: its changes in first iterations. The next counter has the later ones.
    change_counter: int | None = None


@dataclass(frozen=True, slots=True)
class Trusted:
    """The node of a load that was taken to give one value throughout, and those that might write there."""

    load: int
    writers: list[int]


@dataclass(frozen=True, slots=True)
class LoopFacts:
    parent: int
    place: int
    last_line: int
    entry_counter: int
    header_counter: int
    fixed_bounds: bool
    independent: bool
    linear: list[int]  # sites that move by a fixed step
    own_element: list[int]  # those of them whose array the loop touches at no other index
    exits: list[Exit]
    carried: list[Carried]
    trusted: list[Trusted]
    first_node: int
    end_node: int
    has_effects: bool  # it has a store, or a call that may make one
    live_words: int
    written: WrittenLoop | None = None  # None for a loop in a library's header


class ValueFlow:
    """Which statements of a function decide which others (see plugin/flow.h)."""

    def __init__(self, exported: dict[str, Any]) -> None:
        self.inputs: list[list[int]] = exported["inputs"]  # of each node
        self.returns: list[int] = exported["returns"]
        self._controls = {test["node"]: test["controls"] for test in exported["tests"]}

    @cached_property
    def _users(self) -> dict[int, list[int]]:
        users = defaultdict(list)
        for node, inputs in enumerate(self.inputs):
            for used in inputs:
                users[used].append(node)
        return users

    def followers(self, node: int) -> Iterator[int]:
        """Those that use its value, or that it controls."""
        yield from self._users.get(node, [])
        for span in self._controls.get(node, []):
            yield from range(span["first"], span["end"])


@dataclass(slots=True)
class LoopCode:
    """The part of a function that lies directly in one loop, or in none."""

    blocks: list[BasicBlock] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    calls: list[CallSite] = field(default_factory=list)


class CompiledFunction:
    def __init__(self, exported: dict[str, Any], tree: Path) -> None:
        self.id: int = exported["id"]
        self.name: str = exported["name"]
        self.symbol: str = exported["symbol"]
        self.live_words: int = exported["live_words"]
        texts, folder = exported["texts"], exported["folder"]
        self._statements = exported["statements"]
        self._mentions: dict[int, list[list[Mention]]] = {}
        self._positions = [[at for at in place if at["line"]] for place in exported["places"]]
        files = {at["file"] for place in self._positions for at in place}
        names = {file: source_name(str(Path(folder, texts[file])), tree) for file in files}
        self.places: list[InlinedPosition] = [
            tuple(
                Position(names[at["file"]], at["line"], texts[at["function"]], at["system"]) for at in place
            )
            for place in self._positions
        ]
        self.flow = ValueFlow(exported["flow"])
        self.sites = [Site(index, **site) for index, site in enumerate(exported["sites"])]
        self.calls = [CallSite(index, **call) for index, call in enumerate(exported["calls"])]
        self.loops: list[LoopFacts] = []
        for loop in exported["loops"]:
            headed = loop.pop("headed")
            if place := self.places[loop["place"]]:
                line = opening_line(tree / place[-1].file, place[-1].line, loop["last_line"], headed)
                self._positions.append(self._positions[loop["place"]])
                loop["place"] = len(self.places)
                self.places.append((*place[:-1], place[-1]._replace(line=line)))
            loop["exits"] = [Exit(**exit | {"kind": ExitKind(exit["kind"])}) for exit in loop["exits"]]
            loop["carried"] = [Carried(**value | {"role": Role(value["role"])}) for value in loop["carried"]]
            loop["trusted"] = [Trusted(**load) for load in loop["trusted"]]
            loop["written"] = WrittenLoop.parse(loop["written"]) if "written" in loop else None
            self.loops.append(LoopFacts(**loop))
        self.code = [LoopCode() for _ in range(len(self.loops) + 1)]
        for block in exported["blocks"]:
            block["lines"] = [Weight(**weight) for weight in block["lines"]]
            self.code[block["loop"]].blocks.append(BasicBlock(**block))
        for site in self.sites:
            self.code[site.loop].sites.append(site)
        for call in self.calls:
            self.code[call.loop].calls.append(call)

    def mentions(self, place: int) -> list[list[Mention]]:
        """For each position of a place, the memory that the source names there."""
        if place not in self._mentions:
            self._mentions[place] = [
                [*map(Mention.parse, self._statements[at["statement"]])] if "statement" in at else []
                for at in self._positions[place]
            ]
        return self._mentions[place]


class Facts:
    """All functions of a build. Only those that ran are parsed."""

    def __init__(self, folder: Path, tree: Path) -> None:
        collect_rarely()
        self._tree = tree
        self._parsed: dict[int, CompiledFunction] = {}
        lines = (line for path in folder.glob("*.jsonl") for line in path.read_bytes().splitlines())
        self._lines = {int(line.rpartition(b":")[2].rstrip(b"}")): line for line in lines}  # the id is last

    def __getitem__(self, function_id: int) -> CompiledFunction:
        if function_id not in self._parsed:
            exported = json.loads(self._lines[function_id].decode(errors="replace"))
            if (version := exported.get("version", 1)) != VERSION:
                raise PortcastError(
                    f"the GCC plugin wrote facts of version {version}, and this portcast reads version "
                    f"{VERSION}. Install portcast again, and delete ~/.cache/portcast."
                )
            self._parsed[function_id] = CompiledFunction(exported, self._tree)
        return self._parsed[function_id]
