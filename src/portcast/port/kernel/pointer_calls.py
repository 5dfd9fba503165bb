"""Calls through a pointer that leads to one function for every input. A device calls that by name."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from portcast.port.facts.code import Event, Function, ValueNode
from portcast.port.flow.code import Code, Listing
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement, Tokens, bracketed, joints, split


class PointerCall(NamedTuple):
    callee: Function
    mentions: list[Tokens]  # of the pointer in the call's statement, with any `(*` and `)`
    needs_declaration: bool


def pointer_calls(code: Code, function: Function) -> dict[Event, PointerCall]:
    """Those that can be rewritten."""
    sites: dict[tuple[Statement, str], list[Event]] = defaultdict(list)
    indirect = [one for one in function.calls if not one.symbol and one.call.slot < 0]
    if not indirect or not (listing := code.listing_if_any(function)):
        return {}
    for call in indirect:
        sites[listing.statement_of[call.position], _last_name(call.address)].append(call)
    found: dict[Event, PointerCall] = {}
    for (statement, name), calls in sites.items():
        callees = {_only_target(code, function, one) for one in calls}
        mentions = list(_mentions(statement.head, name, function.is_fortran))
        if len(callees) == 1 and (callee := callees.pop()) and len(mentions) == len(calls):
            is_seen = _is_seen(listing, callee)
            can_be_declared = statement.kind != "loop" and _can_be_declared(function, callee)
            if _has_its_name_alone(listing, callee) and (is_seen or can_be_declared):
                found |= dict.fromkeys(calls, PointerCall(callee, mentions, not is_seen))
    return found


def lookups(code: Code, function: Function) -> set[Event]:
    """The reads that only fetch those pointers."""
    found, waiting = set[Event](), [one.address for one in code.shared(pointer_calls, function)]
    while waiting:
        node = waiting.pop()
        found |= {function.events[node.position]} if node.operation == "load" else set()
        waiting += node.inputs if node.operation in ("load", "member", "convert") else ()
    return found


def refusal(code: Code, function: Function, call: Event, place: str) -> RefusalError:
    """For any other call that names no function."""
    names = sorted({f"`{one.name}`" for one in code.pointers.callees(function, call)})
    how = "a virtual method" if call.call.slot >= 0 else "through a pointer"
    choice = f", which may lead to {' or '.join(names[:3])}" if len(names) > 1 else ""
    return RefusalError(f"{place} calls {how}{choice}", "Call the function by name.")


def _only_target(code: Code, function: Function, call: Event) -> Function | None:
    targets = {one.object for one in code.pointers.targets(function, call.address)} - {code.pointers.null}
    only = targets.pop().function if len(targets) == 1 else None
    return only if only and not only.is_library else None


def _last_name(address: ValueNode) -> str:
    """Of the variable or member that holds the pointer."""
    while address.operation == "convert":
        address = address.inputs[0]
    place = address.inputs[0] if address.operation == "load" else address
    if place.operation == "member":
        member = place.inputs[0].pointee.member_at(place.detail)
        return member.name if member else ""
    return str(place.detail.name) if place.operation in ("variable", "named") else ""


def _mentions(tokens: Tokens, name: str, is_fortran: bool) -> Iterator[Tokens]:
    """Only chains of names, whose evaluation does nothing else. Fortran would pass a component its object."""
    said = ["", *(one.text for one in tokens), "", ""]
    for last in (at for at, one in enumerate(said) if name and one == name):
        first = last
        while not is_fortran and said[first - 1] in (".", "->") and said[first - 2].isidentifier():
            first -= 2
        if said[max(0, first - 2) : first] == ["(", "*"] and said[last + 1] == ")" and not is_fortran:
            first, last = first - 2, last + 1
        if said[last + 1] == "(" and said[first - 1] not in joints(is_fortran):
            has_keywords = is_fortran and len(split(bracketed(tokens, last), "=")) > 1
            yield from [] if has_keywords else [tokens[first - 1 : last]]


def _has_its_name_alone(listing: Listing, callee: Function) -> bool:
    """No overload, variable or macro could take the call."""
    code, name = listing.code, callee.name
    functions = (one for unit in code.linker.units for one in unit.functions.values())
    is_only = all(one.symbol == callee.symbol for one in functions if one.name == name)
    is_hidden = name in code.macros or any(one.name == name for one in listing.function.variables)
    is_hidden |= name in _members_of_this(listing.function)
    return (callee.is_fortran or callee.is_plain) and is_only and not is_hidden


def _members_of_this(function: Function) -> set[str]:
    return {it.name for one in function.parameters if one.name == "this" for it in one.type.target.members}


def _is_seen(listing: Listing, callee: Function) -> bool:
    caller = listing.function
    if caller.is_fortran:
        modules = {one.symbol.partition("_MOD_")[0] for one in (caller, callee)}
        return len(modules) == 1 and "_MOD_" in callee.symbol and callee.name not in listing.root.names
    is_in_a_header = callee.place.file != caller.unit.file == caller.place.file
    is_earlier = callee.place.file == caller.place.file and callee.place < caller.place
    return is_earlier or (is_in_a_header and callee.symbol in caller.unit.functions)


def _can_be_declared(caller: Function, callee: Function) -> bool:
    """In a block. C++ would take that for a function of the caller's namespace."""
    is_global = not caller.symbol.startswith("_ZN") and callee.symbol.startswith("_Z")
    language = caller.unit.language
    return callee.is_public and callee.unit.language == language and (language == "c" or is_global)
