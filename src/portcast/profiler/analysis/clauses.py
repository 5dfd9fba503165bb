"""What a directive on a cleared loop needs: a clause for each variable, and the sections of its arrays."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from portcast.profiler.analysis.findings import Clause, Need
from portcast.profiler.analysis.liveness import live_after, overlap
from portcast.profiler.analysis.naming import SourceName, first_name, name_of, names_of
from portcast.profiler.analysis.overwrites import same_storage
from portcast.profiler.analysis.scalars import counter_name
from portcast.profiler.analysis.storage import SMALLEST_ARRAY_BYTES
from portcast.profiler.analysis.trace import Allocation
from portcast.profiler.analysis.tree import Executed, LoopNode
from portcast.profiler.analysis.verdicts import judge
from portcast.profiler.profile import Clauses, ClauseVariable, Section


def _other_names(node: LoopNode, need: Need) -> list[SourceName]:
    """The names under which the loop reads this memory, other than those that it is written under."""
    if need.role == "atomic":
        return []
    own = {first_name(name_of(node, executed).text) for executed in need.sites}
    others: list[SourceName] = []
    for load in node.sharing({one.storage for one in need.sites}):
        if load.site.kind == "load" and any(
            same_storage(load, one) and overlap(load, one) for one in need.sites
        ):
            names = names_of(node, load)
            same = [name for name in names if first_name(name.text) in own]
            others += [name for name in same if name.in_callee] if same else names
    return others


def _for_memory(node: LoopNode, need: Need) -> Iterator[Clause]:
    # A private copy does not serve those who read the original: a callee by its name, or anyone by an alias.
    others = [name for name in _other_names(node, need) if not name.is_own]
    for executed in need.sites:
        name = name_of(node, executed)
        if name.is_own and name.is_exact:
            continue
        variable = ClauseVariable(
            name=name.text if name.is_exact or executed.context is node.context else "",  # not a callee's
            line=name.line,
            operator=need.operator,
            is_array=name.is_array,
            live_after=need.role != "private" and live_after(node, executed),
            conditional=need.conditional,
            only_kept=need.only_kept,
            in_callee=name.in_callee or any(other.in_callee for other in others),
        )
        yield Clause(need.role, variable, name.is_exact and all(other.in_callee for other in others))


def _clauses(node: LoopNode) -> Iterator[Clause]:
    below = _named_below(node)
    for finding in judge(node).needs or ():
        for role, variable, exact in [
            *filter(None, [finding.clause]),
            *(_for_memory(node, finding.need) if finding.need else []),
        ]:
            reached = role != "atomic" and first_name(variable.name) in below
            yield Clause(
                role, variable.model_copy(update={"in_callee": True}) if reached else variable, exact
            )


def _named_below(node: LoopNode) -> set[str]:
    """The optimiser may have removed a callee's load, so the source is asked. Plain locals are safe."""
    written = node.facts.written
    return set(written.named_below) - {one.name for one in written.variables} if written else set()


def _at_odds(found: list[Clause]) -> bool:
    """Different elements of one array may need different things, which one clause cannot say."""
    treatments: dict[str, set[str]] = defaultdict(set)
    for role, variable, _ in found:
        copies = role in ("private", "first_private", "last_value")
        treatments[variable.name].add(
            "copy" if copies else role if role == "atomic" else role + variable.operator
        )
    return any(len(kinds) > 1 for kinds in treatments.values())


@dataclass
class Needs:
    """Of one copy of a loop. They go into the record of its nest, and into that of the source's loop."""

    node: LoopNode

    @cached_property
    def clauses(self) -> list[Clause]:
        return list(_clauses(self.node))

    @cached_property
    def touched(self) -> list[tuple[SourceName, Executed, bool]]:
        return list(_touched(self.node))


def clauses_of(copies: list[Needs]) -> Clauses:
    """Of one loop in the source, good for each of its copies and callers."""
    nodes, found = [one.node for one in copies], [clause for one in copies for clause in one.clauses]
    # One update of a scalar may use its running value and another not. Both belong to the scan.
    scans = {(one.name, one.operator) for role, one, _ in found if role == "scan" and not one.is_array}
    found = [
        one for one in found if one.role == "scan" or (one.variable.name, one.variable.operator) not in scans
    ]
    roles: dict[str, dict[tuple[str, str], ClauseVariable]] = defaultdict(dict)
    for role, variable, _ in found:
        if (key := (variable.name, variable.operator)) not in roles[role]:
            roles[role][key] = variable.model_copy()
            continue
        known = roles[role][key]
        known.live_after |= variable.live_after
        known.conditional |= variable.conditional
        known.in_callee |= variable.in_callee
        known.only_kept &= variable.only_kept
    for key in {*roles["last_value"], *roles["first_private"]}:
        roles["private"].pop(key, None)
    # An atomic goes at the statement itself, wherever that is. Other clauses reach only the loop's own body.
    named = all(exact and (role == "atomic" or not variable.in_callee) for role, variable, exact in found)
    named &= counter_name(nodes[0]) not in _named_below(nodes[0]) and not _at_odds(found)
    rewritten = any(finding.rewrite for node in nodes for finding in judge(node).needs or ())
    return Clauses(
        counter=counter_name(nodes[0]),
        complete=named and not rewritten and all(node.facts.written for node in nodes),
        **{role: [*variables.values()] for role, variables in roles.items()},
    )


def _touched(node: LoopNode) -> Iterator[tuple[SourceName, Executed, bool]]:
    """Each array that the run saw the loop touch, with the site, and whether that site is surely its own."""
    for executed in node.all_sites:
        site = executed.site
        if not site.is_access or (site.kind == "load" and site.holds == "pointer"):
            continue
        names = names_of(node, executed)
        if not names and executed.arrays and not 0 < site.variable_bytes < SMALLEST_ARRAY_BYTES:
            # The optimiser's name will do in the loop's own function. A callee's would mislead.
            guess = name_of(node, executed)
            names = [guess if executed.context is node.context else replace(guess, text="")]
        for name in names:
            if name.is_array and not name.is_own:
                yield name, executed, len(names) == 1


def sections_of(copies: list[Needs], clauses: Clauses, array_ids: Mapping[Allocation, int]) -> list[Section]:
    """Those that the source shows, even in code that did not run, and those that functions below it used."""
    sections: dict[tuple[str, tuple[tuple[str, str], ...]], Section] = {}

    def add(name: str, bounds: list[tuple[str, str]], written: bool) -> None:
        if (key := (name, tuple(bounds))) not in sections:
            sections[key] = Section(name=name, bounds=bounds)
        section = sections[key]
        section.written |= written
        section.read |= not written

    # A bound may not rest on memory that a function below the loop writes.
    private = (*clauses.private, *clauses.first_private, *clauses.last_value)
    changing = {re.split(r"\W+", variable.name)[-1] for variable in private}
    loops = (needs.node.facts.written for needs in copies)
    for one in (one for loop in loops if loop for one in loop.sections):
        steady = changing.isdisjoint(re.findall(r"\w+", " ".join(end for ends in one.bounds for end in ends)))
        add(one.name, one.bounds if steady else [], one.written)
    shown = {(one.name, True) for one in sections.values() if one.written}
    shown |= {(one.name, False) for one in sections.values() if one.read}
    arrays: dict[str, set[int]] = defaultdict(set)
    stores_live: dict[str, list[bool]] = defaultdict(list)
    for needs in copies:
        for name, executed, is_sure in needs.touched:
            written = executed.site.kind == "store"
            if not (name.is_direct and (name.text, written) in shown):
                add(name.text, [], written)
            if executed.site.kind == "update" and (name.text, True) not in shown:
                add(name.text, [], True)  # an atomic function's update has no store of its own
            if is_sure:
                arrays[name.text] |= {array_ids[array] for array in executed.arrays if array in array_ids}
            if executed.site.kind == "store":
                stores_live[name.text].append(live_after(needs.node, executed))
    for section in sections.values():
        section.arrays = sorted(arrays[section.name])
        section.live_after = section.written and any(stores_live[section.name] or [True])
    return list(sections.values())
