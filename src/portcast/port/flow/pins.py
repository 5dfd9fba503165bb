"""Macros whose values a patch relies on, since the compiler has folded them into a pointer's offset."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from portcast.port.flow.code import Code, Listing
from portcast.port.source.statements import Statement, Token, Tokens, closing

_ALLOCATOR = re.compile(r"\w*(alloc|memalign)\w*", re.IGNORECASE)
_NAME = r"\b[A-Za-z_]\w*"


class Pin(NamedTuple):
    """The patch stops the build here if this macro gets another value."""

    listing: Listing
    statement: Statement
    name: str
    value: str


def pins_in(listing: Listing, statement: Statement, tokens: Tokens) -> set[Pin] | None:
    """None if a constant among them is not the preprocessor's."""
    definitions = listing.code.shared(_definitions)
    found, seen, waiting = set[Pin](), set[str](), list(listing.constants(tuple(_without_sizes(tokens))))
    while waiting:
        seen.add(name := waiting.pop())
        if len(definitions.get(name, ())) != 1:
            return None
        (text,) = definitions[name]
        waiting += [one for one in re.findall(_NAME, text) if one in definitions and one not in seen]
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


def _definitions(code: Code) -> dict[str, set[str]]:
    """What follows each macro's name."""
    found: dict[str, set[str]] = {}
    for text in (text for one in code.sources.records.values() for _, text in one.macros):
        if said := re.match(r"#define (\w+)(.*)", text, re.DOTALL):
            found.setdefault(said[1], set()).add(said[2])
    return found


def _is_a_number(name: str, definitions: dict[str, set[str]], outer: frozenset[str]) -> bool:
    text = min(definitions.get(name, [""]))
    return (
        name not in outer
        and bool(re.fullmatch(r" [-+*/%()<>\w ]*[\w)] *", text))
        and all(_is_a_number(one, definitions, outer | {name}) for one in re.findall(_NAME, text))
    )
