"""Fortran's array expressions: their arrays, their types, and the loops that go through their elements."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from portcast.port.facts.code import Function
from portcast.port.facts.types import Member, Type
from portcast.port.flow.code import Code
from portcast.port.flow.results import result_name
from portcast.port.kernel.body import Body
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Tokens, bracketed, closing, split, words

BY_HAND = "Write it as `do` loops."
_INQUIRIES = {"size", "lbound", "ubound", "kind", "huge", "tiny", "epsilon"}
_TO_INTEGER = re.compile(r"n?int|floor|ceiling|size|[lu]bound|kind")
_TO_REAL = re.compile(r"real|dble|d?float|sngl|aimag")
_ELEMENTAL = re.compile(
    r"d?(abs|sqrt|exp|log|sin|cos|sign)|log10|tan|a(sin|cos|tan2?)|(sin|cos|tan)h|erfc?|hypot|min|max"
    r"|[ad](min|max)1|mod(ulo)?|dim|merge|a?n?int|floor|ceiling|real|dble|d?float|sngl|aimag|conjg|cmplx"
    r"|i(and|or|eor|shft)"
)
_WIDEST_FIRST = ("logical", "complex", "real", "", "integer")  # the empty one is not known

Changes = list[tuple[Tokens, str]]


class Range(NamedTuple):
    first: str
    last: str
    step: str = ""
    tokens: Tokens = ()  # its subscript, if that is written


class ArrayOperand(NamedTuple):
    """An array, a section or an element."""

    whole: Tokens
    name: Tokens  # up to its subscripts
    subscripts: list[Tokens]  # empty for a whole array
    ranges: list[Range]  # none for an element
    element: Type
    stand_in: str = ""  # the variable that holds its value, if it is a call

    @property
    def stem(self) -> str:
        """Without any subscripts."""
        return "%".join(one[0].text for one in split(self.whole, "%"))


def whole_ranges(name: str, rank: int) -> list[Range]:
    return [Range(f"lbound({name}, {at})", f"ubound({name}, {at})") for at in range(1, rank + 1)]


def behind(kind: Type) -> Type:
    """Pointers and the containers of classes are the compiler's own."""
    while kind.is_pointer or kind.tag.startswith("__class"):
        kind = kind.target if kind.is_pointer else kind.members[0].type
    return kind


def is_elemental(code: Code, function: Function) -> bool:
    listing = code.listing_if_any(function)
    said = {one.text for one in listing.root.head} if listing else set()
    return "elemental" in said and "impure" not in said


class Expressions:
    """Of one statement."""

    def __init__(self, body: Body) -> None:
        self._body, self._spelling = body, body.listing.source.spelling
        self.calls: dict[int, ArrayOperand] = {}  # that are worked out beforehand, by their starts

    def operands(self, tokens: Tokens) -> list[ArrayOperand]:
        """Those with a rank."""
        return [one for one in self._designators(tokens) if one.ranges]

    def mentions(self, tokens: Tokens) -> Iterator[ArrayOperand]:
        """The arrays and the elements that it reads, with those in subscripts."""
        for one in (one for one in self._designators(tokens) if not one.stand_in):
            yield one
            yield from self.in_subscripts(one.whole)

    def in_subscripts(self, designator: Tokens) -> Iterator[ArrayOperand]:
        for part in (one for one in split(designator, "%") if len(one) > 1):
            yield from self.mentions(bracketed(part, 1))

    def _designators(self, tokens: Tokens) -> Iterator[ArrayOperand]:
        at = 0
        while at < len(tokens):
            token, following = tokens[at], words(tokens[at + 1 : at + 2])
            if token.text == "[" or (token.text == "(" and following == "/"):
                raise RefusalError("its array syntax has an array constructor", BY_HAND)
            if call := self.calls.get(token.start):
                yield call
                at += len(call.whole)
            elif not token.is_name or (following == "=" and at and tokens[at - 1].text in "(,"):  # a keyword
                at += 1
            elif kind := self.type_of(token.text):
                at, found = self._designator(tokens, at, kind)
                yield from [found] if found else []
            elif token.text in _INQUIRIES and following == "(":
                at = closing(tokens, at + 1) + 1
            else:
                if following == "(":
                    self._check_function(token.text, bracketed(tokens, at + 1))
                at += 1

    def type_of(self, name: str) -> Type | None:
        is_result = name == result_name(self._body.listing)
        return self._body.function.parameters[0].type if is_result else self._body.scope.type_of(name)

    def _check_function(self, name: str, arguments: Tokens) -> None:
        if own := [one for one in self._body.routines if one.name == name]:
            if all(is_elemental(self._body.code, one) for one in own) or not self.operands(arguments):
                return
        elif _ELEMENTAL.fullmatch(name):
            return
        raise RefusalError(f"its array syntax has `{name}`, which is not elemental", BY_HAND)

    def _designator(self, tokens: Tokens, start: int, kind: Type) -> tuple[int, ArrayOperand | None]:
        """Gives where it ends, and itself unless it is a plain scalar."""
        at, found = start + 1, None
        while True:
            kind = behind(kind)
            end = closing(tokens, at) + 1 if at < len(tokens) and tokens[at].text == "(" else at
            listed = split(tokens[at + 1 : end - 1], ",") if end > at else []
            if any(it.ranges or it.stand_in for one in listed for it in self._designators(one)):
                raise RefusalError("its array syntax has an array as a subscript", BY_HAND)
            if kind.kind in ("array", "descriptor"):
                name = tokens[start:at]
                ranges = self._ranges(name, listed, kind.rank)
                if not (found and found.ranges):
                    found = ArrayOperand((), name, listed, ranges, kind.target)
                kind = kind.target
            if words(tokens[end : end + 1]) != "%":
                break
            member = next((one for one in _members(kind) if one.name == tokens[end + 1].text), None)
            if member is None:
                raise RefusalError(f"its array syntax calls `{tokens[end + 1].text}`", BY_HAND)
            kind, at = member.type, end + 2
        is_plain = found and kind.is_number and (found.element is kind or found.subscripts)
        if found and found.ranges and not is_plain:
            raise RefusalError("its array syntax is on derived types", BY_HAND)
        return end, found and found._replace(element=kind, whole=tokens[start:end])

    def _ranges(self, name: Tokens, subscripts: list[Tokens], rank: int) -> list[Range]:
        bounds, found = whole_ranges(self._spelling(name), len(subscripts) or rank), []
        for one, bound in zip(subscripts, bounds, strict=False):
            halves = split(one, "::")
            ends = [halves[0], (), halves[1]] if len(halves) == 2 else split(one, ":")
            if len(ends) > 1:
                first, last, step = [*map(self._spelling, ends), ""][:3]
                found.append(
                    Range(first or bound.first, last or bound.last, "" if step == "1" else step, one)
                )
        return found if subscripts else bounds

    def base_type(self, tokens: Tokens) -> str:
        """As "real". Empty if that is in doubt."""
        kinds, at = set(), 0
        while at < len(tokens):
            token, end = tokens[at], at + 1
            if call := self.calls.get(token.start):
                kinds.add(call.element.kind)
                end = at + len(call.whole)
            elif token.is_name and (kind := self.type_of(token.text)):
                end, found = self._designator(tokens, at, kind)
                kinds.add(found.element.kind if found else behind(kind).kind)
            elif token.is_name and words(tokens[end : end + 1]) == "(":
                kinds.add(self._result_type(token.text, split(bracketed(tokens, end), ",")))
                end = closing(tokens, end) + 1
            elif token.text == "(":
                parts = split(bracketed(tokens, at), ",")
                kinds.add("complex" if len(parts) > 1 else self.base_type(parts[0]))
                end = closing(tokens, at) + 1
            elif re.fullmatch(r"\.[a-z]+\.|[=/]=|[<>]=?", token.text):
                kinds.add("logical")
            elif token.is_name:  # a constant, which the compiler has folded
                kinds.add("")
            elif re.match(r"\.?\d", token.text):
                kinds.add("integer" if token.text.partition("_")[0].isdecimal() else "real")
            at = end
        kinds = {one if one in _WIDEST_FIRST else "" for one in kinds}
        widest = next((one for one in _WIDEST_FIRST if one in kinds), "")
        may_be_complex = "" in kinds and any(one.type.kind == "complex" for one in self._body.events)
        return "" if widest == "real" and may_be_complex else widest

    def _result_type(self, name: str, arguments: list[Tokens]) -> str:
        if any(one.name == name for one in self._body.routines) or len(split(arguments[0], "=")) > 1:
            return ""
        if _TO_INTEGER.fullmatch(name) or _TO_REAL.fullmatch(name):
            return "real" if _TO_REAL.fullmatch(name) else "integer"
        first = "complex" if name == "cmplx" else self.base_type(arguments[0])
        return "real" if name == "abs" and first == "complex" else first


def _members(record: Type) -> Iterator[Member]:
    """With those of the type that it extends."""
    yield from record.members
    if record.members and record.members[0].name == record.members[0].type.tag:
        yield from _members(record.members[0].type)


class Loops:
    """Those that go through the elements of an operand, and of any other of its shape."""

    def __init__(self, counters: Sequence[str], lead: ArrayOperand) -> None:
        self.counters, self._lead = list(counters[: len(lead.ranges)]), list(map(_counted, lead.ranges))

    @property
    def ranges(self) -> list[tuple[str, str, str]]:
        """The outermost first."""
        return [(name, one.first, one.last) for name, one in zip(self.counters, self._lead, strict=True)][
            ::-1
        ]

    @property
    def bounds(self) -> str:
        """Of an array that has the counters as its subscripts."""
        return ", ".join(f"{one.first}:{one.last}" for one in self._lead)

    def element_of(self, work: str) -> str:
        return f"{work}({', '.join(self.counters)})"

    def changes(self, operands: Sequence[ArrayOperand]) -> Changes:
        """They turn each into one element."""
        found = Changes()
        for one in operands:
            if len(one.ranges) != len(self._lead):
                raise RefusalError("its array syntax has arrays of different ranks", BY_HAND)
            indices = list(map(_index, self.counters, one.ranges, self._lead))
            if one.stand_in:
                found.append((one.whole, f"{one.stand_in}({', '.join(indices)})"))
            elif one.subscripts:
                found += [(it.tokens, index) for it, index in zip(one.ranges, indices, strict=True)]
            else:
                found.append(([one.name[-1]._replace(start=one.name[-1].end)], f"({', '.join(indices)})"))
        return found


def _counted(one: Range) -> Range:
    """A range with a stride is counted from one."""
    if not one.step:
        return one
    return Range("1", f"({one.last} - {_grouped(one.first)} + {_grouped(one.step)}) / {_grouped(one.step)}")


def _index(counter: str, own: Range, lead: Range) -> str:
    if own.step:
        return f"{own.first} + ({counter} - {_grouped(lead.first)}) * {_grouped(own.step)}"
    return (
        counter if own.first == lead.first else f"{counter} + {_grouped(own.first)} - {_grouped(lead.first)}"
    )


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"\w+|lbound\([^()]*\)", text) else f"({text})"
