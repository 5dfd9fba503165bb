"""The tree of loops through calls, with exact counts from the block counters."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from portcast.profiler.analysis.storage import Storage
from portcast.profiler.analysis.trace import Allocation, Context, Trace, Tracing
from portcast.profiler.gcc.facts import CallSite, CompiledFunction, LoopCode, LoopFacts, Position, Site

WORD_BYTES = 8  # a copy counts as one load and one store for each of these
WIDEST_ACCESS_BYTES = 64  # the widest vector register; anything wider is a copy
SMALLEST_COPY_NEST_BYTES = 4096  # a smaller copy is part of the work of the loop around it
NOWHERE = Position("?", 0, "", False)


def position_of(context: Context, place: int) -> Position:
    """The user's own line for a place, which may lie in a library's header."""
    positions = context.function.places[place]
    if not positions or positions[-1].system:
        positions = context.user_place(place) or positions
    return positions[-1] if positions else NOWHERE


def order_of(context: Context, place: int) -> tuple[int, ...]:
    """Sorts the code of one scope as it stands in the source."""
    return tuple(at.line for at in context.user_place(place))


class Executed(NamedTuple):
    """A site in one context."""

    context: Context
    site: Site

    @property
    def times(self) -> int:
        return self.context.counters[self.site.counter]

    @property
    def total_bytes(self) -> int:
        return (
            self.times * self.site.size if self.site.meter is None else self.context.counters[self.site.meter]
        )

    @property
    def is_bulk(self) -> bool:
        return self.site.meter is not None or self.site.size > WIDEST_ACCESS_BYTES

    @property
    def words(self) -> int:
        """How many loads or stores it counts as."""
        return -(-self.total_bytes // WORD_BYTES) if self.is_bulk else self.times

    @property
    def key(self) -> tuple[Context, int]:
        """The traced site that speaks for this one."""
        stands_in = self.site.partner if self.site.kind == "store" else None
        return self.context, self.site.index if stands_in is None else stands_in

    @property
    def storage(self) -> Storage:
        return self.context.storages[self.key[1]]

    @property
    def arrays(self) -> list[Allocation]:
        return self.context.arrays.get(self.key[1], [])

    @property
    def position(self) -> Position:
        return position_of(self.context, self.site.place)


class Called(NamedTuple):
    """A call in one context."""

    context: Context
    call: CallSite

    @property
    def times(self) -> int:
        return self.context.counters[self.call.counter]

    @property
    def position(self) -> Position:
        return position_of(self.context, self.call.place)

    @property
    def blocks_taken(self) -> int:
        if self.call.blocks_counter is not None:
            return self.context.counters[self.call.blocks_counter]
        takes = self.call.allocation and not self.call.frees and self.call.name != "realloc"
        return self.times if takes else 0

    @property
    def is_recursive(self) -> bool:
        return self.call.index in self.context.recursive_calls

    @property
    def is_opaque(self) -> bool:
        """Did it run uninstrumented code? What a library calls back has a name of its own."""
        if self.call.allocation or self.call.blocks_counter is not None or self.is_recursive:
            return False
        callees = self.context.callees.get(self.call.index, [])
        if not self.call.symbol:
            return sum(callee.counters[0] for callee in callees) < self.times
        return not any(
            self.call.symbol == c.function.symbol or self.call.name == c.function.name for c in callees
        )


@dataclass(eq=False)
class Scope:
    """The whole program, a loop in one context, or a large copy that stands for a loop."""

    parent: Scope | None
    children: list[Node] = field(default_factory=list)
    code: list[tuple[Context, LoopCode]] = field(
        default_factory=list
    )  # its own: the body and callees, less loops
    sites: list[Executed] = field(default_factory=list)
    calls: list[Called] = field(default_factory=list)
    own_seconds: float = 0
    rank_seconds: dict[int, float] = field(default_factory=dict)  # the same, by MPI rank
    has_unseen_code: bool = False  # of the whole program: some of its own files are not instrumented
    is_cut_short: bool = False  # of the whole program: it was stopped before its end

    def walk(self) -> Iterator[Scope]:
        """This scope and all inside it, parents first."""
        waiting: list[Scope] = [self]
        while waiting:
            scope = waiting.pop()
            yield scope
            waiting += reversed(scope.children)

    def around(self) -> Iterator[Node]:
        scope = self.parent
        while isinstance(scope, Node):
            yield scope
            scope = scope.parent

    @cached_property
    def seconds(self) -> float:
        return self.own_seconds + sum(child.seconds for child in self.children)

    @cached_property
    def operations(self) -> Counter[str]:
        total: Counter[str] = Counter()
        for context, code in self.code:
            for block in code.blocks:
                for name, count in block.operations.items():
                    total[name] += count * context.counters[block.counter]
        for executed in self.sites:
            if executed.site.is_access:
                total["stores" if executed.site.kind == "store" else "loads"] += executed.words
        for child in self.children:
            total.update(child.operations)
        return total

    @cached_property
    def kinds(self) -> Counter[str]:
        """Parts of the `operations`, such as the calls of one special function."""
        total: Counter[str] = Counter()
        for context, code in self.code:
            for block in code.blocks:
                for name, count in block.kinds.items():
                    total[name] += count * context.counters[block.counter]
        for child in self.children:
            total.update(child.kinds)
        return total

    @cached_property
    def all_sites(self) -> list[Executed]:
        return [executed for scope in self.walk() for executed in scope.sites]

    @cached_property
    def _by_storage(self) -> dict[Storage, list[int]]:
        """The places in `all_sites` of the accesses."""
        found = defaultdict(list)
        for place, executed in enumerate(self.all_sites):
            if executed.site.is_access:
                found[executed.storage].append(place)
        return found

    def sharing(self, storages: Collection[Storage]) -> list[Executed]:
        """The accesses inside that may touch any of these, in the order of `all_sites`."""
        shared = (places for one, places in self._by_storage.items() if any(map(one.may_share, storages)))
        return [self.all_sites[place] for place in sorted(chain.from_iterable(shared))]

    @cached_property
    def first_runs(self) -> dict[tuple[CompiledFunction, Site], Executed]:
        """Each site inside, in the first of its contexts."""
        return {(one.context.function, one.site): one for one in reversed(self.all_sites)}

    @cached_property
    def library_state_sites(self) -> list[Executed]:
        return [executed for executed in self.all_sites if executed.site.library_state]


@dataclass(eq=False, kw_only=True)
class Node(Scope):
    """A scope that can be listed in a profile."""

    context: Context
    place: int
    invocations: int
    iterations: int

    @cached_property
    def position(self) -> Position:
        return position_of(self.context, self.place)

    @cached_property
    def order(self) -> tuple[int, ...]:
        return order_of(self.context, self.place)

    @property
    def in_library(self) -> bool:
        place = self.context.function.places[self.place]
        return not place or place[-1].system


@dataclass(eq=False, kw_only=True)
class LoopNode(Node):
    index: int
    facts: LoopFacts
    tracing: Tracing


@dataclass(eq=False, kw_only=True)
class CopyNode(Node):
    """memcpy, memset or a whole-array assignment: a port would run it on the device like any loop."""


def _loop_node(context: Context, index: int, parent: Scope) -> LoopNode:
    facts, counters = context.function.loops[index], context.counters
    # A test at the top runs once more than the body.
    idle = sum(counters[exit.counter] for exit in facts.exits if not exit.ends_trip)
    return LoopNode(
        parent,
        context=context,
        place=facts.place,
        invocations=counters[facts.entry_counter],
        iterations=max(0, counters[facts.header_counter] - idle),
        index=index,
        facts=facts,
        tracing=context.tracings[index],
    )


def _split_off_copies(scope: Scope) -> None:
    staying = dict.fromkeys(scope.sites)
    for store in [executed for executed in scope.sites if executed.site.kind == "store" and executed.is_bulk]:
        if store.site.operand_of is None and store.total_bytes >= SMALLEST_COPY_NEST_BYTES * store.times:
            context, index = store.context, store.site.index
            source = Executed(context, context.function.sites[index - 1])  # the plugin lists it just before
            copies = source in staying and source.site.kind == "load" and source.is_bulk
            sites = [source, store] if copies and source.site.place == store.site.place else [store]
            for executed in sites:
                del staying[executed]
            scope.children.append(
                CopyNode(
                    scope,
                    sites=sites,
                    context=context,
                    place=store.site.place,
                    invocations=store.times,
                    iterations=store.words,
                )
            )
    scope.sites = list(staying)


def loop_tree(trace: Trace) -> Scope:
    program = Scope(None)
    scopes: dict[Context, list[Scope]] = {}
    for context in trace.contexts.values():  # callers come first
        caller = context.parent
        own = scopes[context] = [
            scopes[caller][caller.function.calls[context.call].loop] if caller else program
        ]
        for index, facts in enumerate(context.function.loops):
            own.append(node := _loop_node(context, index, own[facts.parent]))
            if context.counters[facts.header_counter]:
                own[facts.parent].children.append(node)
        for scope, code in zip(own, context.function.code, strict=True):
            scope.code.append((context, code))
            scope.sites += [Executed(context, site) for site in code.sites if context.counters[site.counter]]
            scope.calls += [Called(context, call) for call in code.calls if context.counters[call.counter]]
    for scope in list(program.walk()):
        _split_off_copies(scope)
        scope.children.sort(key=lambda child: child.order)
    return program
