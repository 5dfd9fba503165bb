"""Fortran's array assignments, `where`, and `sum` and the like, as passes over their elements."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from portcast.port.facts.code import Event
from portcast.port.facts.types import Type
from portcast.port.flow.effects import combined
from portcast.port.flow.results import gives_an_array
from portcast.port.flow.shapes import may_change_shape
from portcast.port.kernel.array_functions import ArrayFunction, called_in
from portcast.port.kernel.array_syntax import (
    BY_HAND,
    ArrayOperand,
    Expressions,
    Loops,
    is_elemental,
    whole_ranges,
)
from portcast.port.kernel.body import Body
from portcast.port.kernel.kernel import Expansion
from portcast.port.kernel.overlaps import has_two_names, meet_by_name
from portcast.port.refusal import RefusalError
from portcast.port.source.fortran_statements import shape
from portcast.port.source.masks import WhereConstruct, parts_of, pieces_of
from portcast.port.source.statements import Tokens, bracketed, closing, split, words

Row = list[str | Tokens]  # one statement, of our words and the user's
_MOST_RANKS = 15
_SIGNS = {"sum": "+", "product": "*", "or": ".or.", "and": ".and."}
# Each with its operator, the keywords of its arrays, and the types that it takes.
_REDUCTIONS = {
    "sum": ("sum", ["array"], ("real", "integer")),
    "product": ("product", ["array"], ("real", "integer")),
    "dot_product": ("sum", ["vector_a", "vector_b"], ("real", "integer")),
    "maxval": ("maximum", ["array"], ("real", "integer")),
    "minval": ("minimum", ["array"], ("real", "integer")),
    "count": ("sum", ["mask"], ("logical", "")),
    "any": ("or", ["mask"], ("logical", "")),
    "all": ("and", ["mask"], ("logical", "")),
}


@dataclass
class Pass(Expansion):
    """Loops around some statements. Without ranges, these run on the host."""

    rows: list[Row] = field(default_factory=list)
    total: tuple[str, str] | None = None  # the variable of its reduction, with its declared type
    works: list[tuple[str, str, str]] = field(default_factory=list)  # new arrays, with types and bounds
    function: ArrayFunction | None = None  # whose twin it calls
    reads_on_host: bool = False  # its limits or its host code have elements of arrays


def array_passes(body: Body) -> list[Pass]:
    return _Builder(body).passes


def read_on_host(body: Body, expansions: Sequence[Expansion]) -> list[Event]:
    """What may read single elements, if the host needs any of them."""
    if not any(isinstance(one, Pass) and one.reads_on_host for one in expansions):
        return []
    return [one for one in body.events if one.kind in ("read", "call") and not body.repeats(one)]


class _Builder:
    def __init__(self, body: Body) -> None:
        self._body, self._spelling = body, body.listing.source.spelling
        self._expressions, self._counters = Expressions(body), body.scope.new_names("i", _MOST_RANKS)
        self._functions, self._taken = called_in(body), set[str]()
        self._assigned: list[ArrayOperand] = []  # by the passes so far
        self.passes: list[Pass] = []
        _check_calls(body)
        if body.statement.kind == "branch":
            self._condition()
            return
        parts = parts_of(body.statement)
        if isinstance(parts, WhereConstruct):
            self._where(parts)
        elif self._expressions.operands(_sides(parts)[0]):
            if may_change_shape(body.listing, body.statement):
                raise RefusalError("the assignment may give its array another shape", "Write `a(:) = ...`.")
            self._assignment(parts, [], has_two_names(body, is_one_assignment=True))
        else:
            self._on_host(parts, *_sides(parts))

    def _name(self, word: str) -> str:
        options = (word if number == 1 else f"{word}{number}" for number in count(1))
        name = next(one for one in options if self._body.scope.is_free(one) and one not in self._taken)
        self._taken.add(name)
        return name

    def _add(self, lead: ArrayOperand, rows: list[Row]) -> Pass:
        """A pass in which each array of these rows stands for one element."""
        loops, read = Loops(self._counters, lead), self._expressions
        operands = [
            it for row in rows for one in row if not isinstance(one, str) for it in read.operands(one)
        ]
        made = Pass(loops.ranges, loops.changes(operands), (), rows=rows)
        limits = [it for one in lead.ranges for it in read.mentions(one.tokens)]
        limits += read.in_subscripts(lead.name)
        if {one.stem for one in limits} & {one.stem for one in self._assigned}:
            raise RefusalError("its array syntax has a limit that it changes itself", BY_HAND)
        made.reads_on_host = bool(limits)
        self.passes.append(made)
        return made

    def _work(self, word: str, kind: str, lead: ArrayOperand) -> tuple[tuple[str, str, str], str]:
        """A new array of that shape, and its element."""
        name, loops = self._name(word), Loops(self._counters, lead)
        return (name, kind, loops.bounds), loops.element_of(name)

    def _lead(self, tokens: Tokens) -> ArrayOperand:
        if not (operands := self._expressions.operands(tokens)):
            raise RefusalError(f"`{self._spelling(tokens)}` has no array whose shape is known", BY_HAND)
        return operands[0]

    def _calls(self, tokens: Tokens) -> Iterator[Tokens]:
        """The outermost reductions and array-valued functions that are not yet worked out."""
        at = 0
        while at < len(tokens) - 1:
            token, end = tokens[at], at + 1
            is_call = tokens[end].text == "(" and not (at and tokens[at - 1].text == "%")
            is_own = self._expressions.type_of(token.text) or any(
                one.name == token.text for one in self._body.routines
            )
            if is_call and (token.text in self._functions or (token.text in _REDUCTIONS and not is_own)):
                end = closing(tokens, end) + 1
                yield from [tokens[at:end]] if token.start not in self._expressions.calls else []
            at = end

    def _prepare(self, tokens: Tokens) -> None:
        """Fortran works these out in full before it assigns anything, and under no mask."""
        for call in list(self._calls(tokens)):
            self._prepare(call[2:-1])
            make = self._function if call[0].text in self._functions else self._reduction
            self._expressions.calls[call[0].start] = make(call)

    def _reduction(self, call: Tokens) -> ArrayOperand:
        word, read = call[0].text, self._expressions
        operator, keywords, kinds = _REDUCTIONS[word]
        given = _arguments(call, [*keywords, "mask"])
        arrays, mask = [given.pop(one, ()) for one in keywords], given.pop("mask", ())
        found = {read.base_type(one) for one in arrays}
        if given or not all(arrays) or (mask and not read.operands(mask)):
            raise RefusalError(f"its `{word}` has a dimension or a kind", BY_HAND)
        if not found <= set(kinds):
            raise RefusalError(f"its `{word}` is not on plain real numbers or integers", BY_HAND)
        base = "real" if "real" in found else "logical" if word in ("any", "all") else "integer"
        total = self._name(
            {"maximum": "extreme", "minimum": "extreme", "or": "found", "and": "holds"}.get(operator, "total")
        )
        terms = [piece for one in arrays for piece in (" * ", *_enclosed(one))][1:]
        if word == "count":
            mask, terms = arrays[0], ["1"]
        row: Row = (
            [f"{total} = {operator[:3]}({total}, ", arrays[0], ")"]
            if operator in ("maximum", "minimum")
            else [f"{total} = {total} {_SIGNS[operator]} ", *terms]
        )
        made = self._add(self._lead(arrays[0]), [_under([mask] if mask else [], row)])
        whole = " + ".join(map(self._spelling, arrays))
        made.reduction = operator, base
        made.total = total, base if "logical" in kinds else f"{base}(kind({whole}))"
        made.tokens = call
        return ArrayOperand(call, call[:1], [], [], Type(base), total)

    def _function(self, call: Tokens) -> ArrayOperand:
        """An argument that is no whole array gets a work array too."""
        function, read = self._functions[call[0].text], self._expressions
        given = _arguments(call, list(function.dummies))
        if given.keys() != function.dummies.keys():
            raise RefusalError(f"it leaves out an argument of `{call[0].text}`", BY_HAND)
        actuals: dict[str, str | Tokens] = {}
        for name, (kind, is_array) in function.dummies.items():
            operands, actuals[name] = read.operands(given[name]), given[name]
            if is_array != bool(operands):
                raise RefusalError(f"it hands `{call[0].text}` an element in place of an array", BY_HAND)
            if is_array and (len(operands[0].whole) < len(given[name]) or operands[0].subscripts):
                work, element = self._work(f"{name}_given", kind, operands[0])
                self._add(operands[0], [[f"{element} = ", given[name]]]).works.append(work)
                actuals[name] = work[0]
            elif is_array and operands[0].stand_in:
                actuals[name] = operands[0].stand_in
        late = {
            name
            for name, one in actuals.items()
            if not isinstance(one, str) and any(it.start in read.calls for it in one)
        }
        texts = {
            name: one if isinstance(one, str) else self._spelling(one)
            for name, one in actuals.items()
            if name not in late
        }
        name = self._name(f"{call[0].text[:40]}_result")
        row: Row = [
            f"call {function.twin}(",
            *(piece for one in actuals.values() for piece in (one, ", ")),
            f"{name})",
        ]
        elements = [
            it
            for one in actuals.values()
            if not isinstance(one, str)
            for it in read.mentions(one)
            if not it.ranges
        ]
        if {one.stem for one in elements} & {one.stem for one in self._assigned}:
            raise RefusalError(f"it hands `{call[0].text}` an element that it changes itself", BY_HAND)
        works = [(name, function.element.name, function.bounds(texts))]
        self.passes.append(
            Pass([], [], (), rows=[row], works=works, function=function, reads_on_host=bool(elements))
        )
        return ArrayOperand(call, call[:1], [], whole_ranges(name, function.rank), function.element, name)

    def _condition(self) -> None:
        head = self._body.statement.head
        _check_arms(self._body)
        self._on_host((), (), bracketed(head, [one.text for one in head].index("(")))

    def _on_host(self, tokens: Tokens, left: Tokens, right: Tokens) -> None:
        """What is left of the statement after its reductions."""
        self._prepare(right)
        read, routines = self._expressions, {one.name for one in self._body.routines}
        done = {token for one in read.calls.values() for token in one.whole}
        rest = {one.text for one in (*left, *right) if one not in done}
        if not self.passes or read.operands(right) or routines & rest:
            raise RefusalError(
                "it uses arrays or functions outside its reductions", "Reduce into a variable first."
            )
        reads = any(read.in_subscripts(left)) or any(read.mentions(right))
        self.passes.append(Pass([], [], (), rows=[[tokens]] if tokens else [], reads_on_host=reads))

    def _target(self, assignment: Tokens) -> ArrayOperand:
        left = self._lead(_sides(assignment)[0])
        if any(one.stem == left.stem for one in self._expressions.in_subscripts(left.whole)):
            raise RefusalError("its array syntax has a subscript that it changes itself", BY_HAND)
        return left

    def _assignment(
        self, tokens: Tokens, mask: Row, is_aliased: bool, lead: ArrayOperand | None = None
    ) -> None:
        """If its sides overlap, the right one goes to a work array first."""
        right = _sides(tokens)[1]
        self._prepare(right)
        left = self._target(tokens)
        if is_aliased or meet_by_name([left], list(self._expressions.mentions(right))):
            kind = f"{left.element.kind}(kind({self._spelling(left.whole)}))"
            work, element = self._work(f"{left.stem.rpartition('%')[2][:40]}_new", kind, lead or left)
            self._add(lead or left, [_under(mask, [f"{element} = ", right])]).works.append(work)
            self._add(lead or left, [_under(mask, [left.whole, f" = {element}"])])
        else:
            self._add(lead or left, [_under(mask, [tokens])])
        self._assigned.append(left)

    def _where(self, where: WhereConstruct) -> None:
        """One pass serves if no element's turn depends on another's."""
        self._prepare(where.arms[0][0])
        pieces = list(pieces_of(where))
        is_aliased = has_two_names(self._body, is_one_assignment=False)
        assigned = [self._target(tokens) for tokens, is_mask in pieces if not is_mask]
        if not assigned:
            raise RefusalError("its `where` assigns nothing", BY_HAND)
        has_calls = any(any(self._calls(tokens)) for tokens, _ in pieces)
        if (
            is_aliased
            or has_calls
            or meet_by_name(assigned, [it for one, _ in pieces for it in self._expressions.mentions(one)])
        ):
            self._in_stages(where, [], is_aliased, assigned[0])
        else:
            self._add(assigned[0], list(_branches(where)))

    def _in_stages(self, where: WhereConstruct, outer: Row, is_aliased: bool, lead: ArrayOperand) -> None:
        """A work array keeps the arm that each element takes, since assignments may change the masks.

        It holds zero until an arm takes the element, and -1 where an outer mask leaves it out.
        """
        work, arm = self._work("arm", "integer(kind=1)" if len(where.arms) < 127 else "integer", lead)
        for number, (mask, parts) in enumerate(where.arms, 1):
            self._prepare(mask)
            if number == 1:
                rows: list[Row] = [[f"{arm} = merge(1, 0, ", mask, ")"]]
                rows = [[f"{arm} = -1"], _under(outer, rows[0])] if outer else rows
                self._add(lead, rows).works.append(work)
            elif mask:
                self._add(lead, [_under([f"{arm} == 0"], [f"{arm} = merge({number}, 0, ", mask, ")"])])
            taken: Row = [f"{arm} == {number if mask else 0}"]
            for part in parts:
                if isinstance(part, WhereConstruct):
                    self._in_stages(part, taken, is_aliased, lead)
                else:
                    self._assignment(part, taken, is_aliased, lead)


def _check_calls(body: Body) -> None:
    """Any other function would be called once for each element, and not once for all."""
    for one in (one for one in body.shared if not one.is_own):
        callees = body.code.pointers.callees(body.function, one.event)
        if not all(gives_an_array(it) or is_elemental(body.code, it) for it in callees):
            raise RefusalError("its array syntax calls a function on a whole array", BY_HAND)


def _check_arms(body: Body) -> None:
    """No update can go into the arms of a branch that is a kernel, so they may use only plain numbers."""
    listing, statement = body.listing, body.statement
    inner = {token for one in statement.children for token in one.tokens}
    effect = combined(list(map(listing.effect, statement.children)))
    variables = [one.object.variable for one in effect.reads | effect.writes if one.object.is_data]
    is_plain = all(
        one and (one.type.is_number or not (one.name or one.symbol) or one.is_constant) for one in variables
    )
    is_global = any(one.object.variable and not one.object.variable.is_local for one in effect.writes)
    events = (event for one in statement.children for event in listing.events(one) if event.kind == "call")
    calls = any(body.code.pointers.callees(body.function, one) for one in events)
    has_more_heads = any(
        one.text == "(" and one not in inner for one in statement.tokens[len(statement.head) :]
    )
    if statement.keyword != "if" or not is_plain or is_global or calls or has_more_heads or effect.remakes:
        raise RefusalError(
            "it is the condition of a branch that uses arrays, globals or calls",
            "Reduce into a variable first.",
        )


def _sides(assignment: Tokens) -> list[Tokens]:
    sides = split(assignment, "=")
    if len(sides) != 2 or not re.fullmatch(r"[\w$]+(\(\))?(%[\w$]+(\(\))?)*", shape(sides[0])):
        raise RefusalError("it is array syntax outside an assignment, or an allocation", BY_HAND)
    return sides


def _arguments(call: Tokens, keywords: Sequence[str]) -> dict[str, Tokens]:
    """By their keywords. One that has none of these gets its position."""
    found = {}
    for at, one in enumerate(split(bracketed(call, 1), ",")):
        *keyword, value = split(one, "=")
        name = words(keyword[0]) if keyword else keywords[at] if at < len(keywords) else str(at)
        found[str(at) if name in found else name] = value
    return found


def _enclosed(tokens: Tokens) -> Row:
    return ["(", tokens, ")"] if len(tokens) > 1 else [tokens]


def _under(mask: Row, row: Row) -> Row:
    return ["if (", *mask, ") ", *row] if mask else row


def _branches(where: WhereConstruct) -> Iterator[Row]:
    for number, (mask, parts) in enumerate(where.arms):
        yield ["else if (" if number else "if (", mask, ") then"] if mask else ["else"]
        for part in parts:
            if isinstance(part, WhereConstruct):
                yield from _branches(part)
            else:
                yield [part]
    yield ["end if"]
