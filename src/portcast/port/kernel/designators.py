"""The variables, members and elements that a piece of source names, with their types."""

from collections.abc import Iterator
from typing import NamedTuple

from portcast.port.facts.types import UNKNOWN, Type
from portcast.port.flow.scope import VisibleNames
from portcast.port.source.statements import Tokens, closing, joints


class Designator(NamedTuple):
    tokens: Tokens
    type: Type  # UNKNOWN for a section, a method's result and the like
    array: Tokens  # those before its first subscript

    @property
    def is_element(self) -> bool:
        return len(self.array) < len(self.tokens)


def designators(scope: VisibleNames, tokens: Tokens) -> Iterator[Designator]:
    """The outermost only."""
    this, at = scope.type_of("this") or UNKNOWN, 0
    while at < len(tokens):
        before, name, after = (
            tokens[one].text if 0 <= one < len(tokens) else "" for one in (at - 1, at, at + 1)
        )
        is_keyword = scope.is_fortran and after == "=" and before in ("(", ",")
        kind = scope.type_of(name) or _member(this.target, name) or (UNKNOWN if after == "[" else None)
        if not tokens[at].is_name or before in joints(scope.is_fortran) or is_keyword or not kind:
            at += 1
            continue
        found = _followed(scope, tokens, at, kind)
        if not scope.is_fortran and found.type.is_pointer and before == "*" and found.type.target.bytes > 1:
            found = Designator(tokens[at - 1 : at + len(found.tokens)], found.type.target, found.array)
            at -= 1
        yield found
        at += len(found.tokens)


def _member(record: Type, name: str) -> Type | None:
    return next((one.type for one in record.members if one.name == name), None)


def _followed(scope: VisibleNames, tokens: Tokens, first: int, kind: Type) -> Designator:
    end, subscripts = first + 1, []
    while True:
        while kind.kind == "reference" or (scope.is_fortran and kind.is_pointer):
            kind = kind.target
        mark = tokens[end].text if end < len(tokens) else ""
        if mark in ("[", "("):
            last = closing(tokens, end)
            is_plain = (mark == "(") == scope.is_fortran and all(one.text != ":" for one in tokens[end:last])
            kind = _element(kind, scope.is_fortran) if is_plain else UNKNOWN
            subscripts.append(end)
            end = last + 1
        elif mark in joints(scope.is_fortran) and end + 1 < len(tokens):
            kind = _member(kind.target if mark == "->" else kind, tokens[end + 1].text) or UNKNOWN
            end += 2
        else:
            return Designator(tokens[first:end], kind, tokens[first : min(subscripts, default=end)])


def _element(kind: Type, is_fortran: bool) -> Type:
    if kind.is_vector:
        while kind.kind == "record" and (member := kind.member_at(0)):
            kind = member.type
    return kind.target.innermost if is_fortran else kind.target
