"""C++'s standard algorithms over contiguous ranges, as one loop."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from portcast.port.facts.code import Event, Function
from portcast.port.facts.types import Type
from portcast.port.kernel.body import Body
from portcast.port.kernel.containers import Elements, elements_of
from portcast.port.kernel.kernel import Expansion
from portcast.port.kernel.lambdas import BY_HAND, Callee, callee_of, is_never_an_element, operator_of
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement, Tokens, bracketed, closing, outer, split, words

# What follows the first range: another input, the output, a value, the fold, or a function of the elements.
_FORMS = {
    "for_each": ["f"],
    "fill": ["v"],
    "copy": ["o"],
    "transform": ["of", "iof"],
    "accumulate": ["v", "vr"],
    "reduce": ["", "v", "vr"],
    "inner_product": ["iv", "ivrf"],
    "transform_reduce": ["iv", "vrf", "ivrf"],
}
_STORES = ("for_each", "fill", "copy", "transform")
_CHANGES = re.compile(r"\+\+|--|[-+*/%&|^]?=")


class Start(NamedTuple):
    """An iterator, as an array and a distance from its first element."""

    array: Tokens
    elements: Elements
    offset: str


@dataclass
class Algorithm(Expansion):
    """Its `tokens` are those of the call."""

    inputs: list[Start] = field(default_factory=list)
    output: Start | None = None
    value: Tokens = ()  # that fills the range, or starts the total
    function: Callee | None = None
    fold: Callee | None = None
    on_host: list[Event] = field(default_factory=list)

    @property
    def callees(self) -> list[Callee]:
        return [one for one in (self.function, self.fold) if one]

    @property
    def routines(self) -> dict[Function, set[Function]]:
        return {routine: callers for one in self.callees for routine, callers in one.routines.items()}

    def arrays(self) -> Iterator[tuple[Tokens, Elements, bool]]:
        """Each mention of one, with whether it is written."""
        changed = self.function.changed if self.function else set()
        yield from ((one.array, one.elements, at in changed) for at, one in enumerate(self.inputs))
        yield from [(self.output.array, self.output.elements, True)] if self.output else []
        yield from ((tokens, elements, False) for one in self.callees for tokens, elements in one.arrays)


def algorithm_calls(statement: Statement) -> list[Tokens]:
    tokens = statement.tokens if not statement.arms else ()
    return [
        tokens[at - 2 * (words(tokens[max(0, at - 2) : at]) == "std::") : closing(tokens, at + 1) + 1]
        for at, one in enumerate(tokens[:-1])
        if one.text in _FORMS and tokens[at + 1].text == "(" and words(tokens[:at][-1:]) not in (".", "->")
    ]


def algorithm_of(body: Body) -> Algorithm:
    (call, *others), statement = algorithm_calls(body.statement), body.statement
    opening = [one.text for one in call].index("(")
    name, given = call[opening - 1].text, split(bracketed(call, opening), ",")
    events = [one for one in body.events if one.kind == "call" and one.call.name.partition("<")[0] == name]
    form = next((one for one in _FORMS[name] if len(one) == len(given) - 2), None)
    callees = [one for event in events for one in body.code.pointers.callees(body.function, event)]
    if (
        others
        or len(events) != 1
        or form is None
        or not callees
        or not all(one.symbol.startswith("_ZSt") for one in callees)
    ):
        raise RefusalError("it has several algorithms, or one in a form that is not known", BY_HAND)
    parts = dict(zip(form, given[2:], strict=True))
    first, count = _range(body, *given[:2])
    made = Algorithm([(body.scope.new_names("k", 1)[0], "0", count)], [], call, value=parts.get("v", ()))
    made.inputs = ([first] if name != "fill" else []) + [
        _start(body, parts["i"]) for _ in form[: "i" in form]
    ]
    made.output = first if name == "fill" else _start(body, parts["o"]) if "o" in form else None
    made.function, made.fold = (callee_of(body, parts[one]) if one in parts else None for one in "fr")
    if name in _STORES and len(statement.tokens) > len(call) + 1:
        raise RefusalError(f"it uses what `std::{name}` returns", BY_HAND)
    if (
        made.function
        and made.fold
        and made.function.names & {one.text for one in made.fold.tokens} - made.fold.names
    ):
        raise RefusalError("a variable of one of its lambdas would hide what the other uses", BY_HAND)
    has_lambda = (made.function or made.fold or Callee(())).listing
    if name != "copy" and not has_lambda and not all(one.elements.type.is_number for one in made.inputs):
        raise RefusalError("its algorithm applies operators to objects", BY_HAND)
    if name not in _STORES:
        made.reduction = _reduction(body, made, events[0], is_symmetric="reduce" in name)
    made.on_host = _left_to_the_host(body, made, events[0])
    _check_overlaps(body, made)
    return made


def _start(body: Body, tokens: Tokens) -> Start:
    if tokens and tokens[0].text == "&" and tokens[-1].text == "]":
        opening = next(at for at in outer(tokens) if tokens[at].text == "[")
        array, rest = tokens[1:opening], body.listing.source.spelling(tokens[opening + 1 : -1])
        array = array if closing(tokens, opening) == len(tokens) - 1 else ()
    else:
        base = split(tokens, "+", "-")[0]
        rest = body.listing.source.spelling(tokens[len(base) :]).removeprefix("+").strip()
        said = words(base)
        is_method = re.search(r"\.(c?begin|c?end|data)\(\)$", said)
        is_function = re.match(r"(?:std::)?(c?begin|c?end|data)\(", said)
        opening = [*(one.text for one in base), "("].index("(")
        array = base[:-4] if is_method else base[opening + 1 : -1] if is_function else base
        if (found := is_method or is_function) and found[1].endswith("end"):
            whole = body.listing.source.spelling(array)
            size = (
                f"{whole}.size()"
                if is_method or not _is_a_c_array(body, array)
                else f"(sizeof {whole} / sizeof {whole}[0])"
            )
            rest = f"(long){size} {body.listing.source.spelling(tokens[len(base) :])}".strip()
    elements = elements_of(body, array) if array else None
    marks = {tokens[at].text for at in outer(tokens)} & {"?", "<<", ">>"}
    if not elements or marks or any(_CHANGES.fullmatch(one.text) for one in tokens):
        raise RefusalError(
            f"`{body.listing.source.spelling(tokens)}` is not a place in a plain array", BY_HAND
        )
    return Start(array, elements, "" if rest == "0" else rest)


def _is_a_c_array(body: Body, tokens: Tokens) -> bool:
    found = elements_of(body, tokens)
    return bool(found and found.named.type.kind == "array" and not found.named.is_pointer)


def _range(body: Body, begin: Tokens, end: Tokens) -> tuple[Start, str]:
    """Its start and its length."""
    first, last = _start(body, begin), _start(body, end)
    if first.elements.path != last.elements.path or not last.offset:
        raise RefusalError("the ends of its range are not places in one array", BY_HAND)
    return first, f"(long)({last.offset}) - (long)({first.offset})" if first.offset else last.offset


def _reduction(body: Body, made: Algorithm, call: Event, is_symmetric: bool) -> tuple[str, str]:
    """A total of integers must not be cut off after each real term."""
    total: Type = call.value.type
    seen, waiting = set[Function](), list(body.code.pointers.callees(body.function, call))
    while waiting:
        seen.add(function := waiting.pop())
        waiting += [
            it for one in function.calls for it in body.code.pointers.callees(function, one) if it not in seen
        ]
    is_cut = any(one.operation == "fix_trunc" for function in seen for one in function.body.nodes)
    changes = any(one.changed for one in made.callees)
    if total.kind not in ("real", "integer") or (total.kind == "integer" and is_cut) or changes:
        raise RefusalError(
            "its algorithm has a total that is not a plain number, or that drops fractions", BY_HAND
        )
    return operator_of(made.fold, total, is_symmetric), total.kind


def _left_to_the_host(body: Body, made: Algorithm, call: Event) -> list[Event]:
    """The loop runs before the rest of the statement, which therefore must not decide or change anything."""
    code, function = body.code, body.function
    rest = [one.text for one in body.statement.tokens if one not in made.tokens]
    others = [one for one in body.events if one is not call and one.kind in ("read", "write", "call")]
    is_declaration = body.statement.kind == "declaration"
    has_effects = any(
        not callee.is_library
        and any(not body.is_local(it.object) for it in code.effects.of(function, one).writes)
        for one in others
        if one.kind == "call"
        for callee in code.pointers.callees(function, one)
    )
    if (
        has_effects
        or {"?", "&&", "||", "and", "or", "{", "static", "++", "--"} & set(rest)
        or len(split(body.statement.tokens, ",")) > 1
        or (is_declaration and "=" not in rest)
        or any(_CHANGES.fullmatch(one.text) for one in made.value)
    ):
        raise RefusalError(
            "its algorithm shares a statement with a condition or a side effect",
            "Give it a statement of its own.",
        )
    if made.output and made.value:  # `std::fill` takes it by reference
        cells = body.stretch.cells(
            body.stretch.path(call.call.arguments[-1]), made.output.elements.type.bytes
        )
        if not made.output.elements.type.is_number or not is_never_an_element(body, cells):
            raise RefusalError(
                "it fills an array with an object, or with an element", "Put the value in a variable first."
            )
    return others


def _check_overlaps(body: Body, made: Algorithm) -> None:
    """Only one iteration may use an element that is written."""
    starts = [*made.inputs, *([made.output] if made.output else [])]
    changed = made.function.changed if made.function else set()
    for written in (one for at, one in enumerate(starts) if at in changed or one is made.output):
        near = body.code.effects.near(written.elements.cells)
        is_met = any(not near.isdisjoint(it.cells) for one in made.callees for _, it in one.arrays)
        for one in (one for one in starts if not near.isdisjoint(one.elements.cells)):
            is_same = one.elements.path == written.elements.path
            are_whole = not (one.elements.may_be_part or written.elements.may_be_part)
            is_met |= one.offset != written.offset or not (is_same or are_whole)
        if is_met:
            said = body.listing.source.spelling(written.array)
            raise RefusalError(
                f"its algorithm may read other elements of `{said}` than the one it sets", BY_HAND
            )
