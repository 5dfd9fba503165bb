"""Macros whose values a patch relies on, since the compiler has folded them into a pointer's offset."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from portcast.port.flow.code import Listing
from portcast.port.flow.macros import NAME
from portcast.port.source.statements import Statement, Token, Tokens, closing

_ALLOCATOR = re.compile(r"\w*(alloc|memalign)\w*", re.IGNORECASE)


class Pin(NamedTuple):
    """The patch stops the build here if this macro gets another value."""

    listing: Listing
    statement: Statement
    name: str
    value: str


def pins_in(listing: Listing, statement: Statement, tokens: Tokens) -> set[Pin] | None:
    """None if a constant among them is not the preprocessor's."""
    definitions = listing.code.macros.definitions
    found, seen, waiting = set[Pin](), set[str](), list(listing.constants(tuple(_without_sizes(tokens))))
    while waiting:
        seen.add(name := waiting.pop())
        if len(definitions.get(name, ())) != 1:
            return None
        (text,) = definitions[name]
        waiting += [one for one in NAME.findall(text) if one in definitions and one not in seen]
        if _is_a_number(name, definitions, frozenset()):
            found.add(Pin(listing, statement, name, text.strip()))
    return found


def _without_sizes(tokens: Tokens) -> Iterator[Token]:
    """An allocation's size moves no pointer."""
    at = 0
    while at < len(tokens):
        is_call = at and tokens[at].text == "(" and _ALLOCATOR.fullmatch(tokens[at - 1].text)
        is_new = at > 1 and tokens[at].text == "[" and tokens[at - 2].text == "new"
        yield tokens[at]
        at = (closing(tokens, at) if is_call or is_new else at) + 1


def _is_a_number(name: str, definitions: dict[str, set[str]], outer: frozenset[str]) -> bool:
    text = min(definitions.get(name, [""]))
    return (
        name not in outer
        and bool(re.fullmatch(r" [-+*/%()<>\w ]*[\w)] *", text))
        and all(_is_a_number(one, definitions, outer | {name}) for one in NAME.findall(text))
    )
