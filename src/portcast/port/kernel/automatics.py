"""The arrays of an iteration or of a called function whose size is not a constant. They get a pool."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import gcd

from portcast.port.facts.code import Event, Function
from portcast.port.facts.types import Type
from portcast.port.flow import library
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.copies import Object
from portcast.port.flow.loops import control_of
from portcast.port.flow.stretch import stretch_of
from portcast.port.kernel.allocations import MEMORY, Automatic, allocated_in, made_by
from portcast.port.source.statements import Statement, Tokens, bracketed, closing, outer, split, words

_JUMPS = {"return", "goto", "go", "exit", "cycle", "entry"}


@dataclass
class Automatics:
    arrays: list[Automatic] = field(default_factory=list)
    events: set[Event] = field(default_factory=set)  # that make and free them
    objects: set[Object] = field(default_factory=set)


def automatics_of(code: Code, function: Function) -> Automatics:
    listing = code.listing_if_any(function)
    return automatics_in(code, listing, listing.root) if listing else Automatics()


def automatics_in(code: Code, listing: Listing, top: Statement) -> Automatics:
    """Of a function, or of a loop's iterations."""
    found, allocated = _on_the_stack(listing, top), allocated_in(listing, top)
    return Automatics(
        found.arrays + allocated,
        found.events.union(*(one.events for one in allocated)),
        found.objects.union(*(one.objects for one in allocated)),
    )


def objects_below(code: Code, function: Function) -> set[Object]:
    """The automatic arrays of a function and of all that it calls."""
    seen, waiting = {function}, [function]
    while waiting:
        caller = waiting.pop()
        called = {one for call in caller.calls for one in code.pointers.callees(caller, call)} - seen
        seen |= called
        waiting += called
    return set[Object]().union(*(code.shared(automatics_of, one).objects for one in seen))


def _on_the_stack(listing: Listing, top: Statement) -> Automatics:
    """None, unless all are understood."""
    calls = [one for one in listing.events(top) if one.kind == "call"]
    if listing.function.is_fortran:
        own = [one for one in listing.own.get(listing.root, ()) if one in calls]
        made = [one for one in own if library.size_arguments(one)]
        undone = [one for one in own if library.frees(one)]
        allocatables = sum(one.is_local and one.type.is_allocatable for one in listing.function.variables)
        found = _in_fortran(listing) if made and len(undone) <= len(made) + allocatables else []
    else:
        made = [one for one in calls if library.name_of(one).startswith("alloca_with_align")]
        statements = dict.fromkeys(listing.statement_of[one.position] for one in made)
        found = [one for statement in statements for one in _in_c(listing, statement, made)]
        undone = []
    undone += [one for one in calls if one.symbol.startswith("__builtin_stack")]
    is_understood = found and len(found) == len(made) == len({one.name for one in found})
    return Automatics(found, {*made, *undone}, made_by(listing, set(made))) if is_understood else Automatics()


def limits_of(listing: Listing, bound: Tokens) -> Iterator[tuple[int, Tokens]]:
    """A number and an expression, the larger of which this integer of a Fortran procedure cannot exceed.

    That holds if every call has a loop up to it, whose counter subscripts an array with a declared end.
    """
    root, name = listing.root, words(bound)
    is_set = any(words(split(one.head, "=")[0]) == name for one in root.walk() if one.kind == "simple")
    is_input = any(
        name in one.names and "intent(in)" in words(one.tokens)
        for one in root.children
        if one.kind == "declaration"
    )
    if not listing.function.is_fortran or len(bound) != 1 or is_set or not is_input:
        return
    for loop in root.children:
        if loop.kind != "declaration" and loop.names & _JUMPS:
            return
        control = control_of(loop, True) if loop.kind == "loop" else None
        if (
            not control
            or words(control.limit) != name
            or control.step
            or not words(control.first).isdecimal()
        ):
            continue
        for tokens in (
            one.tokens for one in loop.children if one.kind == "simple" and "merge" not in one.names
        ):
            for at, one in enumerate(tokens):
                is_plain = (
                    words(tokens[at + 1 : at + 4]) == f"({control.counter})" and tokens[at - 1].text != "%"
                )
                for end in _declared_ends(listing, one.text) if is_plain else ():
                    yield int(words(control.first)), end


def _declared_ends(listing: Listing, name: str) -> Iterator[Tokens]:
    """A constant one may be a mere stand-in, as in `a(1)`."""
    for tokens in (one.tokens for one in listing.root.children[1:] if one.kind == "declaration"):
        for at in (at for at in outer(tokens) if words(tokens[at : at + 2]) == f"{name}("):
            end = split(bracketed(tokens, at + 1), ":")[-1]
            yield from [end] if any(one.is_name for one in end) else []


def _element(listing: Listing, name: str) -> Type | None:
    """Of an array that is the function's own, and has no constant size."""
    function = listing.function
    for one in (one for one in function.variables if one.name == name and one not in function.parameters):
        kind = one.type.target if one.type.is_pointer else one.type
        if one.is_local and kind.kind == "array" and not kind.bytes and kind.innermost.is_number:
            return kind.innermost
    return None


def _in_c(listing: Listing, statement: Statement, made: list[Event]) -> list[Automatic]:
    """The compiler keeps no variable for them. An element is no larger than their size's constant factor."""
    parts = split(statement.tokens[:-1], ",") if statement.kind == "declaration" else []
    shaped = [(one, at) for one in parts for at in outer(one) if one[at].text == "[" and at]
    varying = [(part, at) for part, at in shaped if not words(bracketed(part, at)).isdecimal()]
    calls, said, found = (
        [one for one in made if one in listing.own[statement]],
        words(listing.root.tokens),
        [],
    )
    for (part, at), call in zip(varying, calls, strict=True) if len(varying) == len(calls) else ():
        size, alignment = (
            stretch_of(listing.code, listing.function).number(one) for one in call.call.arguments[:2]
        )
        name, factor = part[at - 1].text, gcd(*(one for _, one in size.terms))
        is_measured = re.search(rf"(sizeof|typeof_*|decltype)\(?{re.escape(name)}\b(?!\[)", said)
        is_plain = part[at - 1].is_name and closing(part, at) == len(part) - 1 and not is_measured
        if is_plain and 8 <= (alignment.constant or 0) <= min(64, 8 * factor):
            rewrite = part[at - 1 :], f"*{name} = (__typeof__({name})){MEMORY}"
            found.append(Automatic(name, Type("other", bytes=factor), [bracketed(part, at)], [rewrite], call))
    return found


def _in_fortran(listing: Listing) -> list[Automatic]:
    found = []
    for tokens in (one.tokens for one in listing.root.children[1:] if one.kind == "declaration"):
        marks = [at for at in outer(tokens) if tokens[at].text == "::"]
        shape = next((at for at in outer(tokens) if tokens[at].text == "dimension"), None)
        for at in (at for at in outer(tokens) if tokens[at].is_name and at > max(marks, default=0)):
            is_shaped = [one.text for one in tokens[at + 1 : at + 2]] == ["("]
            opening = at + 1 if is_shaped else shape + 1 if shape else None
            if opening and (element := _element(listing, tokens[at].text)):
                found.append(Automatic(tokens[at].text, element, split(bracketed(tokens, opening), ",")))
    return found
