"""What a loop's scalars allow, and what must be done to each. Names are those of the source.

The optimised loop shows best how a value is carried, because helpers are inlined into it. But it may have
lost variables: `out` in `w[out++]` becomes the counter. Those are judged from the loop as it was written.
"""

from collections.abc import Iterator
from dataclasses import replace

from portcast.profiler.analysis.findings import Carrier, Clause, ClauseKind, Finding, a_reduction, at, quoted
from portcast.profiler.analysis.library import first_allocations
from portcast.profiler.analysis.naming import SourceName, body_line, first_name, name_of, names_at
from portcast.profiler.analysis.tree import LoopNode, position_of
from portcast.profiler.gcc.facts import Carried, ExitKind
from portcast.profiler.gcc.written import Assigned, Promoted, RemovedStore, Role, WrittenLoop
from portcast.profiler.profile import ClauseVariable, Reduction

_NOT_RECORDED = WrittenLoop(
    depth=0, counter="", variables=[], removed=[], promoted=[], sections=[], named_below=[]
)


def _written(node: LoopNode) -> WrittenLoop:
    return node.facts.written or _NOT_RECORDED


def carried_name(node: LoopNode, value: Carried) -> SourceName:
    written, line = _written(node), body_line(node, node.context, value.write).line
    known = {
        written.counter,
        *(one.name for one in written.variables),
        *(one.name for one in written.promoted),
    }
    if value.name and value.name in known:
        text = value.name + value.member
        return SourceName(text, line, any(one.is_array for one in written.removed if one.name == text))
    # It is in memory in the source, and the optimiser knows it by the name that a caller gives it.
    removed = {one.name for one in written.removed}
    names = names_at(node, node.context, value.write, "store", value.name)
    if len(names) == 1 and (names[0].text in removed if names[0].is_direct else value.name):
        return names[0]
    stores = [one for one in written.removed if one.name == value.name]
    if len(stores := stores or [one for one in written.removed if one.line == line and not one.moves]) == 1:
        return SourceName(stores[0].name, line, stores[0].is_array)
    return SourceName(value.name, line, is_exact=False)


def counter_name(node: LoopNode) -> str:
    """An iterator is tested by a call in the source, so only the optimised loop shows that it counts."""
    written = _written(node)
    known = {*(one.name for one in written.variables), *(one.name for one in written.promoted)}
    tested = (value.name for value in node.facts.carried if value.is_tested and value.name in known)
    return written.counter or next(tested, "")


def _variable(name: SourceName, **fields: object) -> ClauseVariable:
    known = {"name": name.text, "line": name.line, "is_array": name.is_array, "in_callee": name.in_callee}
    return ClauseVariable.model_validate(known | fields)


def _reduction(name: SourceName, operator: str, updates: int, text: str, clause: Clause) -> Finding:
    record = Reduction(name=name.text, operator=operator, cells=1, updates=updates, in_memory=False)
    return Finding("reduction", f"{quoted(name.text)} {text}", True, record, clause=clause)


def _sum_of_steps(node: LoopNode, name: SourceName, live_after: bool) -> Finding:
    clause = Clause("reduction", _variable(name, operator="sum", live_after=live_after), name.is_exact)
    return _reduction(name, "sum", node.iterations, f"is a sum reduction at line {name.line}", clause)


def _position(name: SourceName, updates: int) -> Finding:
    clause = Clause("reduction", _variable(name, operator="position"), name.is_exact)
    return _reduction(name, "last", updates, "keeps the position of a minimum or maximum", clause)


def _induction(name: SourceName, step: str = "", live_after: bool = True, lags: bool = False) -> Finding:
    text = f"{quoted(name.text)} changes at line {name.line}, and a port must compute it from the counter"
    if lags:
        text += ", except in the first iteration, which sees its value from before the loop"
    clause = Clause("induction", _variable(name, step=step, live_after=live_after), name.is_exact)
    return Finding("parallel", text, True, clause=clause, rewrite=lags)


def _keeps_shape(node: LoopNode, value: Carried) -> bool:
    """`w = ...` allocates `w` anew if its shape changes. Only a first iteration may do that."""
    if value.change_counter is None:
        return False
    in_first, later = node.context.counters[value.change_counter : value.change_counter + 2]
    return not later and (
        not in_first or any(one.call.result == value.name for one in first_allocations(node))
    )


def _carried(node: LoopNode, value: Carried, name: SourceName, live_after: bool) -> Iterator[Finding]:
    """A value that the optimised loop carries, other than an induction variable."""
    shown, counters = quoted(name.text), node.context.counters
    write, read = (at(node, body_line(node, node.context, place)) for place in (value.write, value.read))
    updates = counters[value.counter]
    last = Clause("last_value", _variable(name, conditional=value.conditional), name.is_exact)
    accumulated = _variable(name, operator=value.operator, live_after=live_after)
    carrier = Carrier(name.text, position_of(node.context, value.write))
    match value.role:
        case Role.LAST if not value.conditional:
            if name.is_exact or name.text:
                yield Finding("parallel", "", True, clause=last)
        case Role.LAST:
            yield _reduction(name, "last", updates, "keeps the last value that it is given", last)
        case Role.POSITION:
            yield _position(name, updates)
        case Role.REDUCTION:
            text = f"is {a_reduction(value.operator)} at {write}"
            yield _reduction(
                name, value.operator, updates, text, Clause("reduction", accumulated, name.is_exact)
            )
        case Role.SCAN:
            text = f"{shown} is a running {value.operator}, updated at {write} and used at {read}"
            yield Finding("scan", text, True, clause=Clause("scan", accumulated, name.is_exact))
        case Role.CHASE:
            text = f"pointer chasing: {shown} is loaded at {write}, and followed at {read} next time round"
            yield Finding("serial", text, True)
        case Role.DOUBTFUL if value.stale_counter is not None and not counters[value.stale_counter]:
            clause = Clause("first_private", _variable(name, live_after=live_after), name.is_exact)
            yield Finding(
                "parallel", f"{shown} was always set before it was read, on this input", clause=clause
            )
            if live_after:
                yield Finding("parallel", "", clause=last)
        case Role.DOUBTFUL:
            text = f"{shown} is written at {write} and read at {read} by a later iteration"
            yield Finding("serial", text, carrier=carrier._replace(sometimes=True))
        case _:
            text = f"{shown} is written at {write} and read at {read} by the next iteration"
            yield Finding("serial", text, True, carrier=carrier)


def _as_written(node: LoopNode, variable: Assigned, follows_counter: bool, lags: bool) -> Finding:
    """A scalar that the optimised loop does not carry, or carries as an induction variable."""
    name, live_after, role = SourceName(variable.name, variable.line), variable.live_after, variable.role
    if role == Role.POSITION and live_after:
        return _position(name, node.iterations)
    if role is None or role in (Role.LAST, Role.POSITION):
        record = _variable(name, live_after=live_after, conditional=variable.conditional)
        return Finding("parallel", "", True, clause=Clause("last_value" if live_after else "private", record))
    if variable.only_counts or (role == Role.REDUCTION and variable.operator == "sum"):
        return _sum_of_steps(node, name, live_after)
    if role == Role.INDUCTION or follows_counter:
        return _induction(name, variable.step, live_after, variable.lags or lags)
    if role == Role.REDUCTION and variable.operator:  # `x = x` has none
        clause = Clause("reduction", _variable(name, operator=variable.operator, live_after=live_after))
        text = f"is {a_reduction(variable.operator)} at line {name.line}"
        return _reduction(name, variable.operator, node.iterations, text, clause)
    if role == Role.DOUBTFUL:
        return Finding("parallel", "", clause=Clause("first_private", _variable(name, live_after=live_after)))
    return _lost(name)


def _lost(name: SourceName) -> Finding:
    text = f"{quoted(name.text)} (line {name.line}) may carry a value from one iteration to the next"
    return Finding("unknown", f"{text}, but the optimiser removed it, so the run could not tell")


def _temporary(node: LoopNode, name: SourceName, is_whole: bool) -> Iterator[Finding]:
    """Memory in the source, whose values the optimised loop holds in registers within one iteration."""
    # Its last value may have been merged with another. A loop that is tested at its end need carry none.
    live_after = any(value.role in (Role.LAST, Role.POSITION) for value in node.facts.carried)
    live_after |= any(exit.ends_trip for exit in node.facts.exits if exit.kind == ExitKind.COUNTED)
    roles: list[ClauseKind] = [] if is_whole else ["first_private"]
    if live_after:
        roles.append("last_value")
    for role in roles or ["private"]:
        variable = _variable(name, live_after=live_after, conditional=role == "last_value" and not is_whole)
        yield Finding("parallel", "", True, clause=Clause(role, variable))


def _never_changes(node: LoopNode, stores: list[RemovedStore]) -> bool:
    """Conditional stores vanish if their branch cannot run, or if they are merged with equal ones."""
    merged = any(value.role != Role.INDUCTION for value in node.facts.carried)
    return bool(stores) and not merged and not any(store.always for store in stores)


def _removed(node: LoopNode, store: RemovedStore) -> Iterator[Finding]:
    name = SourceName(store.name, store.line, store.is_array)
    if store.moves:
        if store.reads_elsewhere:
            yield _lost(name)
    elif not store.reads_first:
        yield from _temporary(node, name, store.always and not store.is_array)
    elif not _never_changes(node, [store]):
        yield _lost(name)


def _promoted(node: LoopNode, variable: Promoted) -> Iterator[Finding]:
    stores = [store for store in _written(node).removed if first_name(store.name) == variable.name]
    name = SourceName(variable.name, stores[0].line if stores else node.position.line)
    if not variable.is_carried:
        yield from _temporary(node, name, not variable.is_aggregate)
    elif variable.follows_counter:
        yield _induction(replace(name, is_exact=not variable.is_aggregate))
    elif not _never_changes(node, stores):
        yield _lost(name)


def _counters_in_memory(node: LoopNode, counter: str) -> Iterator[tuple[str, Finding]]:
    for executed in node.sites:
        site = executed.site
        if site.is_counter and executed.context is node.context and site.loop == node.index + 1:
            name = name_of(node, executed)
            if name.text != counter and (counter or name.is_exact):
                yield name.text, _induction(name, str(site.step or ""))


def scalar_findings(node: LoopNode) -> Iterator[Finding]:
    written, counter = _written(node), counter_name(node)
    variables = {one.name: one for one in written.variables}
    covered = {counter}
    following: dict[str, bool] = {}  # the variables that follow the counter, and whether they lag
    for value in node.facts.carried:
        name = carried_name(node, value)
        source = variables.get(name.text)
        if _keeps_shape(node, value):
            yield Finding("parallel", "")
        elif value.role == Role.LAST and source and source.role == Role.REDUCTION:
            continue  # the optimiser knew the result of `s = min(s, 1)`, but the source still reads `s`
        elif value.role != Role.INDUCTION:
            if name.text != counter or not counter or value.role != Role.LAST:
                yield from _carried(node, value, name, source.live_after if source else True)
        elif source:
            following[name.text] = value.lags
            continue
        elif name.text and name.text not in covered and node.facts.written and not value.is_tested:
            yield _sum_of_steps(node, name, True) if value.only_counts else _induction(name, lags=value.lags)
        elif value.lags and not value.is_tested:
            yield _induction(replace(name, is_exact=False), lags=True)
        covered.add(name.text)
    for text, finding in _counters_in_memory(node, counter):
        covered.add(text)
        yield finding
    for variable in written.variables:
        if variable.name not in covered:
            yield _as_written(node, variable, variable.name in following, following.get(variable.name, False))
        elif variable.name == counter and variable.live_after:
            yield Finding(
                "parallel",
                "",
                True,
                clause=Clause("last_value", ClauseVariable(name=counter, line=variable.line)),
            )
    for one in written.promoted:
        if one.name not in map(first_name, covered):
            yield from _promoted(node, one)
            covered.add(one.name)
    for store in written.removed:
        if store.name not in covered and first_name(store.name) not in covered:
            yield from _removed(node, store)
