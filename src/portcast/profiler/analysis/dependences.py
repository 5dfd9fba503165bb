"""Interprets the dependences through memory that tracing saw."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from portcast.profiler.analysis.findings import Carrier, Finding, Need, a_reduction, at, quoted
from portcast.profiler.analysis.footprints import footprint
from portcast.profiler.analysis.liveness import may_share, overlap
from portcast.profiler.analysis.naming import name_of, only_passes_struct
from portcast.profiler.analysis.overwrites import Overwritten, same_storage, writers_of
from portcast.profiler.analysis.trace import Closure, Dependence, DependenceKind, SiteUse
from portcast.profiler.analysis.tree import Executed, LoopNode
from portcast.profiler.profile import Reduction

_GIVEN_UP = {
    Closure.OPAQUE_CALL: "it calls a function that is not instrumented",
    Closure.OVERWRITES_RESULTS: "its iterations overwrite results that nothing has read",
    Closure.REPEATS_ITSELF: "it repeats the same work on the same arrays",
    Closure.WROTE_SKIPPED_ARRAY: "it first wrote an array late, when its loads were no longer traced",
}


class _Seen(NamedTuple):
    later: Executed
    use: SiteUse
    dependence: Dependence

    @property
    def name(self) -> str:
        earlier = self.dependence.earlier
        return self.later.site.name or (earlier[1].name if earlier else "")


def _earlier_line(node: LoopNode, seen: _Seen) -> str:
    earlier = seen.dependence.earlier and node.first_runs.get(seen.dependence.earlier)
    return at(node, earlier.position) if earlier else "another line"


def _name_in_loop(node: LoopNode, seen: _Seen) -> str:
    """The loop's own name for the memory, where that is known, and not that of a helper's parameter."""
    own, later = name_of(node, seen.later), seen.later
    if own.is_exact and own.is_array and not own.is_direct:
        return own.text
    depth = len(node.context.user_place(node.place))
    if (
        not own.is_exact
        and len(later.arrays) == 1
        and len(later.context.user_place(later.site.place)) > depth
    ):
        array = later.arrays[0]
        call = None if array.declared else array.context.function.calls[array.index]
        if call and call.result and array.context is node.context:
            return call.result
    return seen.name or own.text


def _conflict(node: LoopNode, seen: _Seen) -> Finding:
    name, earlier = _name_in_loop(node, seen), _earlier_line(node, seen)
    first, then = "written", "again" if seen.later.site.kind == "store" else "read"
    if seen.dependence.kind == DependenceKind.ANTI:
        first, then = "read", "overwritten"
    later = at(node, seen.later.position)
    text = f"{quoted(name, 'memory')} is {first} at {earlier} and {then} at {later} by a later iteration"
    other = seen.dependence.earlier
    is_flag = any(site.scalar and site.constant for site in (seen.later.site, *([other[1]] if other else [])))
    return Finding("serial", text, carrier=Carrier(name, seen.later.position, seen.later, is_flag=is_flag))


def _in_step(seen: _Seen, writer: Executed) -> bool:
    """Whether the load gets whole elements of the writer's, and not parts of two."""
    size, step = seen.later.site.size, seen.use.common_step
    loaded, stored = (one.context.sightings[one.key[1]].reaches[0] for one in (seen.later, writer))
    apart = stored.low - loaded.low
    return (not step or abs(step) >= size) and (apart % size == 0 or (step != 0 and apart % step == 0))


def _prefix(node: LoopNode, seen: _Seen, all_prefixes: list[_Seen]) -> Finding:
    """`a[i] = a[i - 1] + x`: one load, of what its own store wrote in the iteration before."""
    load, function = seen.later.site, node.context.function
    store = function.sites[load.partner] if load.partner is not None else load
    writer = function.sites[store.partner] if store.partner is not None else store
    alone = {other.later for other in all_prefixes if other.later.site.partner == load.partner} == {
        seen.later
    }
    regular = load.index in node.facts.linear and store.index in node.facts.linear
    from_own_store = not seen.dependence.several and seen.dependence.earlier == (function, writer)
    if not (alone and regular and from_own_store and _in_step(seen, Executed(node.context, writer))):
        return _conflict(node, seen)
    text = (
        f"{quoted(seen.name)} is a prefix {load.operator}: written at {_earlier_line(node, seen)} and read "
        f"at {at(node, seen.later.position)} by the next iteration"
    )
    return Finding("scan", text, need=Need("scan", (Executed(node.context, writer),), load.operator))


def _accumulation(node: LoopNode, seen: _Seen) -> Finding:
    site, where = seen.later.site, at(node, seen.later.position)
    writers = writers_of(node, seen.later)
    updates = tuple(
        one for one in writers if one.site.kind == "update" and one.site.operator == site.operator
    )
    name = quoted(name_of(node, seen.later).text or seen.name)
    # If one update's running value is used, all that add to the same place belong to the scan.
    if site.exposed or any(one.site.exposed and overlap(one, seen.later) for one in updates):
        if seen.use.moves:
            return _conflict(node, seen)
        text = f"{name} is a running {site.operator}, updated {'and used ' if site.exposed else ''}at {where}"
        return Finding("scan", text, need=Need("scan", updates, site.operator))
    sites = footprint(node).sites
    written = sum(sites[update].written for update in updates if update in sites)
    fixed = not any(node.tracing.uses[one.key].moves for one in updates if one.key in node.tracing.uses)
    once = fixed and seen.later.times <= node.iterations
    cells = 1 if once else max(1, round(written / site.size))
    # A reduction clause gives each thread its own copy of the whole variable, which other sites must not see.
    alone = not any(
        other.site.is_traced and other not in updates and same_storage(other, seen.later)
        for other in node.all_sites
    )
    one_place = fixed and alone and round(written / site.size) <= 1
    manner = "in memory" if cells == 1 else f"into {cells:,} elements"
    return Finding(
        "reduction",
        f"{name} is {a_reduction(site.operator)} {manner} at {where}",
        reduction=Reduction(
            name=site.name, operator=site.operator, cells=cells, updates=seen.later.times, in_memory=True
        ),
        need=Need("reduction" if one_place else "atomic", updates, site.operator),
    )


def _overwrites(node: LoopNode, outputs: list[_Seen]) -> Iterator[Finding]:
    judged: set[Executed] = set()
    for seen in outputs:
        site = seen.later.site
        if site.is_counter and seen.later.context is node.context and site.loop == node.index + 1:
            if seen.dependence.several or seen.dependence.earlier != (node.context.function, site):
                yield Finding("serial", f"the counter {quoted(seen.name)} is also changed inside the loop")
        elif seen.later not in judged and not only_passes_struct(node, seen.later):
            writers = writers_of(node, seen.later)
            judged.update(writers)
            yield from list(Overwritten(node, writers).findings()) or [_conflict(node, seen)]


def memory_findings(node: LoopNode) -> Iterator[Finding]:
    kinds: dict[DependenceKind, list[_Seen]] = defaultdict(list)
    for executed in node.all_sites:
        if executed.site.is_traced and (use := node.tracing.uses.get(executed.key)):
            for dependence in use.dependences:
                kinds[dependence.kind].append(_Seen(executed, use, dependence))
    if conflicts := kinds[DependenceKind.FLOW] + kinds[DependenceKind.ANTI]:
        for seen in sorted(conflicts, key=lambda seen: -seen.dependence.times):
            yield _conflict(node, seen)
        return
    for seen in kinds[DependenceKind.PREFIX]:
        yield _prefix(node, seen, kinds[DependenceKind.PREFIX])
    for seen in {seen.later: seen for seen in kinds[DependenceKind.ACCUMULATE]}.values():
        yield _accumulation(node, seen)
    yield from _overwrites(node, kinds[DependenceKind.OUTPUT])


def unchecked_findings(node: LoopNode) -> Iterator[Finding]:
    """Tracing clears only what it checked. Ask this of a loop that nothing else rules out."""
    tracing = node.tracing
    if tracing.closure != Closure.STILL_OPEN and tracing.checked < node.invocations:
        why = _GIVEN_UP.get(tracing.closure, "it seemed unable to run in parallel")
        lost_bet = tracing.closure == Closure.WROTE_SKIPPED_ARRAY
        yield Finding("unknown", f"it was not traced to its end, because {why}", untraced=lost_bet)
    elif tracing.checked_iterations <= tracing.checked:
        yield Finding("unknown", "no whole invocation of two or more iterations was traced", untraced=True)
    else:
        accesses = [executed for executed in node.all_sites if executed.site.is_traced]
        writers = [executed for executed in accesses if executed.site.kind != "load"]
        for executed in accesses:
            use = tracing.uses.get(executed.key)
            if use and use.checked:
                continue
            safe = executed.context is node.context and executed.site.index in node.facts.own_element
            if not safe and any(may_share(executed, writer) for writer in writers):
                what = f"{quoted(executed.site.name, 'memory')} at {at(node, executed.position)}"
                text = f"the access to {what} ran only in invocations that were not traced"
                yield Finding("unknown", text, untraced=True)
