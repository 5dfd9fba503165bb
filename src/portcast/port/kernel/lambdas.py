"""The functions that a standard algorithm is given: lambdas, and `std::plus` and the like."""

import re
from dataclasses import dataclass, field

from portcast.port.facts.code import Function
from portcast.port.facts.types import Type
from portcast.port.flow.code import Listing
from portcast.port.flow.effects import Cells
from portcast.port.flow.macros import NAME
from portcast.port.flow.stretch import stretch_of
from portcast.port.kernel.body import Accesses, Body
from portcast.port.kernel.containers import Elements, elements_of, locate, members_of_this
from portcast.port.kernel.kernel import ReadValue
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Tokens, bracketed, closing, outer, split, words

BY_HAND = "Write it as a `for` loop."
_FUNCTOR = re.compile(r"std::(plus|minus|multiplies|divides|negate)(?:<([\w:]*)>)?(?:\(\)|\{\})")
_LOOSER_THAN_A_SUM = re.compile(r"[?,<>&|^=]+|[!<>]=|and|or|xor")


@dataclass
class Callee:
    tokens: Tokens
    captures: Tokens = ()  # of a lambda, with their brackets
    listing: Listing | None = None  # likewise
    parameters: list[Tokens] = field(default_factory=list)
    result: Tokens = ()  # its type, if that is written
    arrays: list[tuple[Tokens, Elements]] = field(default_factory=list)  # that it reads from outside
    values: list[ReadValue] = field(default_factory=list)  # numbers that a kernel would not have by value
    routines: dict[Function, set[Function]] = field(default_factory=dict)
    changed: set[int] = field(default_factory=set)  # the positions of the arguments that it changes

    @property
    def names(self) -> set[str]:
        """Those of its parameters and its own variables."""
        function = self.listing.function if self.listing else None
        return {one.name for one in function.variables if one.name and not one.symbol} if function else set()


def callee_of(body: Body, tokens: Tokens) -> Callee:
    """A lambda's statements go into the loop, where its captures are the kernel's own variables."""
    if _FUNCTOR.fullmatch(words(tokens)):
        return Callee(tokens)
    listing = _listing_of(body, tokens) if tokens and tokens[0].text == "[" else None
    if not listing:
        raise RefusalError("its algorithm is given a function that is not a lambda written in place", BY_HAND)
    made = Callee(tokens, tokens[: closing(tokens, 0) + 1], listing)
    is_plain = all(
        re.fullmatch(r"[=&]?|&?\w+", words(one)) for one in split(made.captures[1:-1], ",")
    ) and not {"mutable", "static", "throw"} & {one.text for one in tokens}
    closure = _closure(listing.function)
    if not is_plain or any(not (one.type.is_number or one.type.is_pointer) for one in closure.members):
        raise RefusalError("its lambda has a state of its own, or copies an object", BY_HAND)
    _add_heading(made, listing)
    _add_routines(body, made, listing)
    _add_captured(body, made, listing.function)
    for access in body.code.shared(Accesses, body.observed).of_function(listing.function):
        root, is_direct = access.path.root, not any(access.path.loads()) and access.path.is_steady
        is_given = root.kind == "argument" and isinstance(root.key, int) and root.key > 0
        if (is_given and (not is_direct or access.path.shift)) or (access.writes and not is_given):
            raise RefusalError("its lambda changes what it captures, or looks beside its element", BY_HAND)
        made.changed |= {root.key - 1} if access.writes and isinstance(root.key, int) else set()
    return made


def _closure(function: Function) -> Type:
    return function.parameters[0].type.target


def _listing_of(body: Body, tokens: Tokens) -> Listing | None:
    """None unless the lambda has one instance."""
    found = [
        listing
        for one in body.code.pointers.copies
        if one.name.startswith("operator()")
        and not one.is_library
        and one.unit is body.function.unit
        and one.place.file == body.function.place.file
        and (listing := body.code.listing_if_any(one))
        and tokens[0].start < listing.root.start < tokens[-1].end
    ]
    return found[0] if len(found) == 1 and found[0].root.end == tokens[-1].end else None


def _add_heading(made: Callee, listing: Listing) -> None:
    root = listing.root
    heading = made.tokens[len(made.captures) : -len(root.tokens)]
    made.parameters = split(bracketed(heading, 0), ",") if words(heading[:1]) == "(" else []
    made.result = [*split(heading, "->"), ()][1]
    returns = [one for one in root.walk() if one.keyword == "return"]
    is_plain = not any(
        one.tokens[1].text == "{"
        or len(split(one.tokens, ",")) > 1
        or any(it.kind == "loop" for it in one.around())
        for one in returns
    )
    if len(made.parameters) != len(listing.function.parameters) - 1 or not is_plain or "goto" in root.names:
        raise RefusalError("its lambda is a template, or returns a list or from inside a loop", BY_HAND)


def _add_routines(body: Body, made: Callee, listing: Listing) -> None:
    found = Body(listing, listing.root, body.observed)
    if len(found.events) < len(listing.events(listing.root)):
        raise RefusalError("its lambda may end the program", BY_HAND)
    for routine, callers in found.routines.items():
        statics = [one for one in routine.variables if one.symbol and one.name and not one.is_constant]
        is_method = not routine.is_library and any(one.name == "this" for one in routine.parameters)
        if statics or (
            is_method and any(one.type.pointer_offsets for one in routine.parameters[0].type.target.members)
        ):
            raise RefusalError(f"its lambda calls `{routine.name}`, which uses globals or an object", BY_HAND)
        made.routines[routine] = {body.function if one is listing.function else one for one in callers}


def _add_captured(body: Body, made: Callee, function: Function) -> None:
    """Each must be a number, or an array with a subscript."""
    captured = {one.name.removeprefix("__") for one in _closure(function).members}
    outside = captured | {one.name for one in function.variables if one.symbol and one.name}
    own = {one.name for one in function.variables if one.name and not one.symbol} - captured
    members = members_of_this(body) if "this" in captured else set()
    tokens, served, at = made.tokens[len(made.captures) :], set[str](), 0
    if members & own or any(
        NAME.search(it) for one in tokens for it in body.code.macros.definitions.get(one.text, ())
    ):
        raise RefusalError("its lambda has a macro, or hides a member", BY_HAND)
    while at < len(tokens):
        token, end = tokens[at], at + 1
        is_first = not at or tokens[at - 1].text not in (".", "->", "::")
        if is_first and token.text in outside | members:
            while words(tokens[end : end + 1]) in (".", "->") and tokens[end + 2].text != "(":
                end += 2
            _serve(body, made, tokens[at:end], tokens[end].text)
            served.add("this" if token.text in members else token.text)
        at = end
    listed = {one.text for one in made.captures} - {"this"}
    calls_a_method = "this" in captured and any(
        not one.is_library and any(it.name == "this" for it in one.parameters) for one in made.routines
    )
    if missing := (outside - served - listed - {"this"}) | ({"this"} if calls_a_method else set()):
        raise RefusalError(f"its lambda uses `{min(missing)}` in a way that a kernel cannot", BY_HAND)


def _serve(body: Body, made: Callee, tokens: Tokens, following: str) -> None:
    text, variable = body.listing.source.spelling(tokens), body.scope.variables.get(tokens[0].text)
    is_member = tokens[0].text in members_of_this(body)
    if (
        len(tokens) == 1
        and variable
        and variable.is_local
        and variable.type.is_number
        and not (variable.symbol or is_member)
    ):
        return
    found = locate(body, tokens)
    if following == "[" and (elements := elements_of(body, tokens)):
        made.arrays.append((tokens, elements))
    elif (
        found
        and found.type.is_number
        and is_never_an_element(body, body.stretch.cells(found.path, found.type.bytes))
    ):
        made.values.append(ReadValue(text, found.type, [tokens]))
    else:
        raise RefusalError(f"its lambda uses `{text}` in a way that a kernel cannot", BY_HAND)


def is_never_an_element(body: Body, cells: Cells) -> bool:
    """Then no kernel sets it as part of an array, and the host's copy is true."""
    effects = body.code.effects
    for copy, event in (pair for cell in effects.near(cells) for pair in effects.writers.get(cell, ())):
        nodes = (
            [event.address]
            if event.kind == "write"
            else [one for one in event.call.arguments if one.is_pointer]
        )
        paths = [stretch_of(body.code, copy.function).path(one) for one in nodes]
        if any(one.shift for one in paths) or any(it.has_moved for one in nodes for it in copy.targets(one)):
            return False
    return True


def operator_of(callee: Callee | None, total: Type, is_symmetric: bool) -> str:
    """Of the function that folds the terms, as a reduction clause has it.

    `is_symmetric` if it may also be given two partial results.
    """
    if callee is None:
        return "+"
    if functor := _FUNCTOR.fullmatch(words(callee.tokens)):
        is_exact = functor[2] in (None, "", total.name.replace(" ", "").removesuffix("int") or "int")
        found = {"plus": "+", "multiplies": "*"}.get(functor[1], "") * is_exact
    else:
        assert callee.listing
        found = _folding(callee.listing, total, is_symmetric)
    if not found:
        raise RefusalError(
            "its algorithm folds with something other than a sum, a product or a limit", BY_HAND
        )
    return found


def _folding(listing: Listing, total: Type, is_symmetric: bool) -> str:
    """Its lambda must be `return total + term` or the like, in the type of the total."""
    function, statements = listing.function, listing.root.children
    first, second = function.parameters[1:3]
    kinds = [first.type, *(one.value.type for one in function.events if one.kind == "return")]
    kinds = [one.target if one.kind == "reference" else one for one in kinds]
    if len(statements) != 1 or any((one.kind, one.bytes) != (total.kind, total.bytes) for one in kinds):
        return ""
    said = statements[0].tokens[1:-1]
    if [one.text for one in said].count(first.name) != 1 or len(said) < 3:
        return ""
    if limit := re.match(r"(?:std::)?f?(min|max)\(", words(said)):
        opening = [one.text for one in said].index("(")
        terms = [words(one) for one in split(bracketed(said, opening), ",")]
        is_whole = closing(said, opening) == len(said) - 1 and len(terms) == 2 and first.name in terms
        is_own = any(one.name == limit[1] and not one.is_library for one in listing.code.pointers.copies)
        return limit[1] * (is_whole and not is_own and (second.name in terms or not is_symmetric))
    rest, mark = said[2:], said[1].text
    marks = [rest[at].text for at in outer(rest)]
    is_term = not any(map(_LOOSER_THAN_A_SUM.fullmatch, marks)) and (mark == "+" or len(marks) == 1)
    is_fold = said[0].text == first.name and mark in ("+", "*") and is_term
    return mark * (is_fold and (words(rest) == second.name or not is_symmetric))
