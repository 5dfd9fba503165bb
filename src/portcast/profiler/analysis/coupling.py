"""Judges a loop's accumulators together.

A scan works only if all that it adds is known beforehand. So each running value is followed through the
statements that use it, the code that its tests control, calls, and the memory that it is stored in. It must
not arrive at what is added to it, nor at what is added to another scan.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from portcast.profiler.analysis.findings import Finding, at, quoted
from portcast.profiler.analysis.liveness import may_share, overlap
from portcast.profiler.analysis.scalars import carried_name
from portcast.profiler.analysis.trace import Context, DependenceKind
from portcast.profiler.analysis.tree import Executed, LoopNode, Scope
from portcast.profiler.gcc.written import Role

Overlap = Callable[[Executed, Executed], bool]
_SELECTIONS = ("minimum", "maximum")
_ENTRY_NODE = 0


@dataclass(frozen=True, eq=False)
class _Accumulator:
    name: str
    operator: str  # empty for a variable that keeps its last value
    context: Context
    node: int  # where its running value appears
    inputs: list[int]
    is_scan: bool
    load: Executed | None = None  # if it is in memory


def _may_overlap(first: Executed, second: Executed) -> bool:
    return len({first.site.holds, second.site.holds} - {""}) < 2 and may_share(first, second)


def _surely_overlap(first: Executed, second: Executed) -> bool:
    return _may_overlap(first, second) and overlap(first, second)


def _has(node: LoopNode, executed: Executed, *kinds: DependenceKind) -> bool:
    use = node.tracing.uses.get(executed.key)
    return use is not None and any(dependence.kind in kinds for dependence in use.dependences)


def _accumulators(node: LoopNode) -> Iterator[_Accumulator]:
    for value in node.facts.carried:
        if value.role in (Role.REDUCTION, Role.SCAN, Role.POSITION) or (
            value.role == Role.LAST and value.conditional
        ):
            name, is_scan = carried_name(node, value).text, value.role == Role.SCAN
            operator = "position" if value.role == Role.POSITION else value.operator
            yield _Accumulator(name, operator, node.context, value.node, value.inputs, is_scan)
    loads = [one for one in node.all_sites if one.site.kind in ("load", "update")]
    crossing = [one for one in loads if _has(node, one, DependenceKind.PREFIX, DependenceKind.ACCUMULATE)]
    # Tracing reports only an iteration's first update of a place. Later ones are part of the same total.
    for executed in loads if crossing else []:
        site = executed.site
        if executed in crossing or any(_continues(first, executed) for first in crossing):
            is_scan = site.exposed or _has(node, executed, DependenceKind.PREFIX)
            inputs = site.inputs or [_ENTRY_NODE, *executed.context.function.flow.inputs[site.node]]
            yield _Accumulator(
                site.name, site.operator, executed.context, site.node, inputs, is_scan, executed
            )


def _continues(first: Executed, later: Executed) -> bool:
    same_kind = (first.site.kind, first.site.operator) == (later.site.kind, later.site.operator)
    return same_kind and later.site.kind == "update" and _may_overlap(first, later)


def _late_looks(node: LoopNode, all_of_them: list[_Accumulator]) -> Iterator[Finding]:
    for one in all_of_them:
        if (
            one.is_scan
            and one.load
            and not _has(node, one.load, DependenceKind.PREFIX, DependenceKind.ACCUMULATE)
        ):
            text = f"the update of {quoted(one.name, 'memory')} at {at(node, one.load.position)}"
            yield Finding("unknown", f"{text} may use a total that earlier iterations added to")


def _call_path(node: LoopNode, executed: Executed) -> tuple[int, ...]:
    """The nodes of the calls from the loop to a site, and then its own. Paths sort in running order."""
    path, context = [executed.site.node], executed.context
    while context is not node.context and context.parent:
        path.append(context.parent.function.calls[context.call].node)
        context = context.parent
    return tuple(reversed(path))


def _stores_that_never_ran(node: LoopNode) -> Iterator[Executed]:
    """The running value may decide whether they run, and a scan's first pass does not know it."""
    for context in dict.fromkeys(one.context for one in node.all_sites):
        stores = (Executed(context, site) for site in context.function.sites if site.kind == "store")
        yield from (one for one in stores if not one.times)


class _Influence:
    """All that one running value reaches within the same iteration."""

    def __init__(self, node: LoopNode, source: _Accumulator, meets: Overlap) -> None:
        self._node, self._meets = node, meets
        self._reached: set[tuple[Context, int]] = set()
        self._entered: set[Context] = set()  # functions whose call it reaches: all that they do may follow
        self._inner: dict[tuple[Context, int], Scope] = {
            (one.context, one.site.index): child for child in node.children for one in child.all_sites
        }
        self._loads = [one for one in node.all_sites if one.site.kind in ("load", "update")]
        self._stores: dict[tuple[Context, int], list[Executed]] = defaultdict(list)
        for one in (*node.all_sites, *_stores_that_never_ran(node)):
            # Other loads of an accumulator's own memory are dependences already.
            own = (
                source.load
                and one.context is source.context
                and (one.site.partner == source.load.site.index or one.site.index == source.load.site.partner)
            )
            if one.site.kind == "store" and not own:
                self._stores[one.context, one.site.node].append(one)
        self._waiting = [(source.context, source.node)]
        while self._waiting:
            self._spread(*self._waiting.pop())

    def reaches(self, target: _Accumulator) -> bool:
        return any((target.context, node) in self._reached for node in target.inputs)

    def _in_iteration(self, context: Context, index: int) -> bool:
        facts = self._node.facts
        return context is not self._node.context or (
            facts.first_node < index < facts.end_node and all(index != value.node for value in facts.carried)
        )

    def _spread(self, context: Context, index: int) -> None:
        if (context, index) in self._reached:
            return
        self._reached.add((context, index))
        flow = context.function.flow
        for follower in flow.followers(index):
            if self._in_iteration(context, follower):
                self._waiting.append((context, follower))
                self._enter_calls(context, follower)
        if index in flow.returns and context is not self._node.context and context.parent:
            self._waiting.append((context.parent, context.parent.function.calls[context.call].node))
        for store in self._stores.get((context, index), []):
            for load in self._loads:
                if self._meets(store, load) and self._runs_before(store, load):
                    self._waiting.append((load.context, load.site.node))
                    self._enter_calls(load.context, load.site.node)  # a struct that is passed by value

    def _enter_calls(self, context: Context, index: int) -> None:
        for call, callees in context.callees.items():
            if context.function.calls[call].node == index:
                for callee in set(callees) - self._entered:
                    self._entered.add(callee)
                    for inner in range(len(callee.function.flow.inputs)):
                        self._waiting.append((callee, inner))
                        self._enter_calls(callee, inner)

    def _runs_before(self, store: Executed, load: Executed) -> bool:
        inner = self._inner.get((store.context, store.site.index))
        if inner and inner is self._inner.get((load.context, load.site.index)):
            return True
        return _call_path(self._node, store) < _call_path(self._node, load)


def _feeding(
    node: LoopNode, all_of_them: list[_Accumulator], meets: Overlap
) -> dict[_Accumulator, list[_Accumulator]]:
    """For each scan, the accumulators that its running value helps to decide."""
    influences = {one: _Influence(node, one, meets) for one in all_of_them if one.is_scan}
    return {source: [*filter(influence.reaches, all_of_them)] for source, influence in influences.items()}


def _cycle(feeds: dict[_Accumulator, list[_Accumulator]], start: _Accumulator) -> list[_Accumulator]:
    """A shortest way from an accumulator back to itself; empty if there is none."""
    ways = [[start]]
    for way in ways:
        for target in feeds.get(way[-1], []):
            if target is start:
                return way
            if all(target is not other[-1] for other in ways):
                ways.append([*way, target])
    return []


def _is_second_stage(source: _Accumulator, target: _Accumulator) -> bool:
    """A reduction may gather a scan's values. These would need the scan to be finished first."""
    if source.load and target.load and _may_overlap(source.load, target.load):
        return True
    return target.is_scan or (source.operator in _SELECTIONS and target.operator in (*_SELECTIONS, ""))


def _feedback(node: LoopNode, all_of_them: list[_Accumulator]) -> Iterator[Finding]:
    if not (possible := _feeding(node, all_of_them, _may_overlap)):
        return
    certain = _feeding(node, all_of_them, _surely_overlap) if any(possible.values()) else possible
    for source, targets in possible.items():
        name = quoted(source.name)
        if cycle := _cycle(certain, source):
            others = " and ".join(dict.fromkeys(quoted(one.name) for one in cycle[1:]))
            way = f", by way of {others}" if others else ""
            yield Finding("serial", f"each change to {name} depends on its own earlier value{way}")
        elif _cycle(possible, source):
            yield Finding(
                "unknown", f"each change to {name} may depend on its own earlier value, through memory"
            )
        else:
            for target in targets:
                if _is_second_stage(source, target):
                    text = f"the running value of {name} decides {quoted(target.name)}"
                    yield Finding("unknown", f"{text}, so the two cannot be computed in one pass")


def _unsteady_steps(node: LoopNode) -> Iterator[Finding]:
    """A step or bound is taken as fixed if its address is. That is wrong if it lies in scratch space."""
    for trusted in node.facts.trusted:
        loads = [
            one for one in node.all_sites if one.context is node.context and one.site.node == trusted.load
        ]
        for store in node.all_sites if loads else []:
            rewritten = store.site.kind == "store" and (
                _has(node, store, DependenceKind.OUTPUT)
                or overlap(store, loads[0])  # an array of the iteration's own shows no dependence
            )
            if rewritten and _call_path(node, store)[0] in trusted.writers and _may_overlap(store, loads[0]):
                text = f"a step or bound is read from {quoted(loads[0].site.name, 'memory')}"
                where = (
                    f"at {at(node, loads[0].position)}, which iterations write at {at(node, store.position)}"
                )
                yield Finding("unknown", f"{text} {where}")


def coupling_findings(node: LoopNode) -> Iterator[Finding]:
    all_of_them = list(_accumulators(node))
    yield from _feedback(node, all_of_them)
    yield from _late_looks(node, all_of_them)
    yield from _unsteady_steps(node)
