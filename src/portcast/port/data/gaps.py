"""Fortran's array sections with gaps, and the dummy arguments that may be one."""

from portcast.port.facts.code import Function
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.formulas import Path
from portcast.port.flow.scope import VisibleNames
from portcast.port.source.statements import Statement, Tokens, bracketed, split, words


def may_have_gaps(listing: Listing, path: Path) -> bool:
    """For an array with a descriptor, in a block of which some code hands on such a section."""
    named = VisibleNames(listing, listing.root.children[-1]).spell(path)
    return not named or _is_given_gaps(listing.code, listing, named.text, set())


def _is_given_gaps(code: Code, listing: Listing, name: str, seen: set[Function]) -> bool:
    """Unless it is a dummy that is no pointer, and no chain of callers hands on gaps or a pointer."""
    function = listing.function
    declarations = (one for one in listing.root.children if one.kind == "declaration" and name in one.names)
    if name not in {one.name for one in function.parameters} or any(
        "pointer" in one.names for one in declarations
    ):
        return True
    if function in seen:
        return False
    seen.add(function)
    for caller, call in code.pointers.callers(function):
        its = code.listing_if_any(caller)
        if not its or hands_on_gaps(its, statement := its.statement_of[call.position]):
            return True
        is_renamed = any(
            one.keyword in ("associate", "select") and "=>" in words(one.head) for one in statement.around()
        )
        if is_renamed or "%" in words(statement.head):
            return True
        scope = VisibleNames(its, statement)
        for word, kind in ((one.text, scope.type_of(one.text)) for one in statement.head if one.is_name):
            kind = kind.target if kind and kind.is_pointer else kind
            is_view = kind and kind.kind == "descriptor" and not kind.is_allocatable
            if is_view and _is_given_gaps(code, its, word, seen):
                return True
    return False


def hands_on_gaps(listing: Listing, statement: Statement) -> bool:
    head = statement.head
    calls = (one for one in listing.own[statement] if one.kind == "call")
    hands_on = any(one.text == "=>" for one in head) or any(
        listing.code.pointers.callees(listing.function, one) for one in calls
    )
    return hands_on and any(
        has_gaps(bracketed(head, at), words(head[at + len(bracketed(head, at)) + 2 :][:1]))
        for at, one in enumerate(head)
        if one.text == "("
    )


def has_gaps(subscripts: Tokens, following: str) -> bool:
    kinds = "".join(
        "w"
        if words(one) == ":"
        else "s"
        if any(it.text == "::" for it in one) or len(split(one, ":")) > 2
        else "r"
        if len(split(one, ":")) == 2
        else "e"
        for one in split(subscripts, ",")
    )
    rest = kinds.lstrip("w").removeprefix("r")
    return bool(set(rest) - {"e"}) or (following == "%" and set(kinds) != {"e"})
