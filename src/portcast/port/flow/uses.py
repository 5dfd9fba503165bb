"""How a stretch of code reaches memory, with its callees: through which path, and over which range."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from portcast.port.facts.code import Event, Function, ValueNode
from portcast.port.flow import library
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.effects import Cell, Cells, extent
from portcast.port.flow.formulas import Atom, Formula, Hop, Path, Root
from portcast.port.flow.loops import comparison, control_of
from portcast.port.flow.stretch import Stretch, stretch_of
from portcast.port.flow.tables import Tables
from portcast.port.source.statements import Statement

_MOST_USES = 60  # of one function; beyond them the ranges are dropped
_JUMPS = frozenset(["continue", "break", "return", "goto", "go", "cycle", "exit"])
UNKNOWN = Path(Root("node", "unknown", False))

ByteRange = tuple[Formula, Formula]  # the first byte, and the one after the last


@dataclass(frozen=True)
class Use:
    path: Path  # to the array, without the subscripts
    cells: Cells
    writes: bool
    range: ByteRange | None = None  # from that path
    is_sure: bool = False  # no condition skips it
    is_inside: bool = False  # the array has been entered at another element than its first


class Uses:
    """Of the cells that are `wanted`. Fortran's packing uses them only if they may have gaps."""

    def __init__(self, code: Code, wanted: Cells, have_gaps: bool) -> None:
        self._code, self._wanted, self._have_gaps = code, wanted, have_gaps
        self._of_functions: dict[Function, list[Use]] = {}
        self._bounds = cache(self._bounds_of)
        self._of_spans: dict[tuple[Stretch, tuple[Statement, ...], tuple[Event, ...]], list[Use]] = {}

    def of_statements(self, listing: Listing, statements: Sequence[Statement]) -> Sequence[Use]:
        events = [event for one in statements for event in listing.events(one)]
        return self.of_events(listing, statements, events, events)

    def of_events(
        self,
        listing: Listing,
        statements: Sequence[Statement],
        around: Sequence[Event],
        events: Iterable[Event],
    ) -> Sequence[Use]:
        """Some of the events of these statements, as they are seen at the start of those `around` them."""
        stretch = stretch_of(self._code, listing.function, around)
        if (key := (stretch, tuple(statements), tuple(events))) not in self._of_spans:
            found = (use for event in key[2] for use in self._of_event(stretch, listing, key[1], event))
            self._of_spans[key] = list(dict.fromkeys(found))
        return self._of_spans[key]

    def _of_function(self, function: Function) -> list[Use]:
        if function not in self._of_functions:
            self._of_functions[function] = [Use(UNKNOWN, self._wanted, True)]  # what a recursive call sees
            listing, stretch = self._code.listing_if_any(function), stretch_of(self._code, function)
            tops = (listing.root,) if listing else ()
            every = (
                use
                for event in self._code.shared(_Touches, function).of(self._wanted)
                for use in self._of_event(stretch, listing, tops, event)
            )
            found = {
                one if one.path.pointer.is_steady else Use(UNKNOWN, one.cells, one.writes) for one in every
            }
            if len(found) > _MOST_USES:
                found = {replace(one, range=None) for one in found}
            self._of_functions[function] = list(found)
        return self._of_functions[function]

    def _of_event(
        self, stretch: Stretch, listing: Listing | None, tops: tuple[Statement, ...], event: Event
    ) -> Iterator[Use]:
        function = stretch.function
        if event.kind not in ("read", "write", "call") or (
            event.symbol in library.PACKING and not self._have_gaps
        ):
            return
        effect = self._code.effects.of(function, event)
        if not (touched := (self._wanted & effect.reads) | (self._wanted & effect.writes)):
            return
        loops, is_sure = (
            self._code.shared(_context, tops, listing.statement_of[event.position])
            if listing
            else ([], False)
        )
        if event.kind != "call":
            path = stretch.path(event.address)
            size = next((one.size for one in path.steps[len(path.array.steps) :]), 0) or event.type.bytes
            covered = (
                None if function.is_fortran else (path.shift, path.shift + size)
            )  # its subscripts are flattened
            found: Iterable[Use] = [Use(path.array, touched, event.kind == "write", covered, True)]
        elif callees := self._code.pointers.callees(function, event):
            found = self._of_callees(stretch, event, callees, touched)
        else:
            found = self._of_library(stretch, event, touched, not self._wanted.isdisjoint(effect.writes))
        for use in (self._in_its_block(stretch, one) for one in found):
            if not use.range:
                yield use if is_sure or not use.is_sure else replace(use, is_sure=False)
                continue
            covered = use.range if use.path.is_steady and listing else None
            for loop in loops if covered and listing else ():
                covered = _over(covered, self._bounds(stretch, listing, loop))
            is_known = (
                covered
                and all(one.is_steady for one in covered)
                and not (listing and _has_folded(listing, tops, covered, use))
            )
            yield replace(use, range=covered if is_known else None, is_sure=use.is_sure and is_sure)

    def _in_its_block(self, stretch: Stretch, use: Use) -> Use:
        """Any row of a flat table is a part of the array that starts with the first."""
        pointer = use.path.pointer
        first = None if pointer.is_steady else self._code.shared(Tables).first_row(stretch, pointer)
        return replace(use, path=first, range=None, is_inside=True) if first else use

    def _of_callees(
        self, stretch: Stretch, call: Event, callees: Sequence[Function], touched: Cells
    ) -> Iterator[Use]:
        """What no path leads to is still used, unless the callee has it from another caller."""
        lifted = [self._lifted(stretch, call, use) for callee in callees for use in self._of_function(callee)]
        found = [replace(one, cells=cells) for one in lifted if (cells := _narrowed(stretch, one, touched))]
        yield from found
        copies = self._code.pointers.copies[stretch.function]
        if all(len(callee.callers) == 1 for copy in copies for callee in copy.callees.get(call, ())):
            lost = touched.difference(*(one.cells for one in found))
            yield from (Use(UNKNOWN, one.cells & lost, one.writes) for one in lifted if one.cells & lost)

    @staticmethod
    def _lifted(stretch: Stretch, call: Event, use: Use) -> Use:
        if use.path is UNKNOWN:
            return use
        path = stretch.path_at_call(use.path, call)
        moved = use.range and tuple(stretch.number_at_call(one, call) + path.shift for one in use.range)
        return replace(
            use,
            path=path.array,
            range=(moved[0], moved[1]) if moved else None,
            is_inside=use.is_inside or bool(path.shift),
        )

    def _of_library(self, stretch: Stretch, call: Event, touched: Cells, writes: bool) -> Iterator[Use]:
        left, given = set(touched), call.call.arguments
        for position, node in (pair for pair in enumerate(given) if pair[1].is_pointer):
            path = stretch.path(node)
            path = stretch.load_pointer(path, call.position) if node.pointee.kind == "descriptor" else path
            near = self._code.effects.near(
                extent(one, 0) for one in stretch.targets(path) if one.object.is_data
            )
            if cells := touched & near:
                left -= cells
                size = library.bytes_used(call, position)
                length = stretch.number(size[0]) * size[1] if size else None
                covered = (path.shift, path.shift + length) if length else None
                yield Use(path.array, cells, writes and library.may_write(call, position), covered, True)
        if left or library.user_of_kept(call):
            kept = self._code.pointers.kept.get(library.user_of_kept(call), ())
            left |= touched & self._code.effects.near(
                extent(one, 0) for one in kept if one.object.is_data and library.keeper(call) != "mpi"
            )
            yield from [Use(UNKNOWN, frozenset(left), writes)] if left else []

    @staticmethod
    def _bounds_of(
        stretch: Stretch, listing: Listing, loop: Statement
    ) -> tuple[Atom, Formula, Formula] | None:
        """Its counter, with the lowest and the highest value, if that steps by one."""
        tests = [comparison(one.value) for one in listing.own.get(loop, ()) if one.kind == "test"]
        control = control_of(loop, listing.function.is_fortran)
        if len(tests) != 1 or not control or tests[0].operation not in ("lt", "le", "gt", "ge"):
            return None
        sides = [stretch.number(one) for one in tests[0].inputs]
        named = [
            one
            for side in sides
            for one in side.atoms
            if _is_counter(one, control.counter) and side == Formula.of(one)
        ]
        if len(named) != 1 or any(listing.constants(control.first)):
            return None
        counter, itself = named[0], Formula.of(named[0])
        values = [stretch.number(one) for one in counter.key.plain.inputs]
        if len(values) != 2 or itself + 1 not in values:
            return None
        first, limit = values[values[0] == itself + 1], sides[sides[0] == itself]
        if listing.function.is_fortran:
            return counter, first, limit
        # The compiler turns `i < 8` into `i <= 7`.
        is_strict = tests[0].operation in ("lt", "gt")
        if folded := set(listing.constants(control.limit)):  # the patch keeps the names of sizes
            text = listing.source.spelling(control.limit)
            is_fixed = {one.text for one in control.limit if one.is_name} <= folded
            limit = Formula.of(Atom("text", text if len(control.limit) == 1 else f"({text})", is_fixed))
            is_strict = loop.head[loop.head.index(control.limit[0]) - 1].text == "<"
        return counter, first, limit - int(is_strict)


class _Touches:
    """The events of one function, by the cells that they use."""

    def __init__(self, code: Code, function: Function) -> None:
        self._calls, self._own = function.calls, defaultdict[Cell, list[Event]](list)
        for event in (one for one in function.events if one.kind in ("read", "write")):
            for cell in code.effects.of(function, event)[event.kind == "write"]:
                self._own[cell].append(event)

    def of(self, cells: Cells) -> set[Event]:
        """Those that may use these."""
        return {*self._calls, *(event for cell in cells for event in self._own.get(cell, ()))}


def _is_counter(atom: Atom, name: str) -> bool:
    node = atom.key
    return (
        isinstance(node, ValueNode)
        and node.operation == "named"
        and node.detail.name == name
        and node.plain.operation == "phi"
    )


def _narrowed(stretch: Stretch, use: Use, touched: Cells) -> Cells:
    """A function that has one copy uses the arrays of all its callers."""
    if use.path is UNKNOWN:
        return use.cells & touched
    objects = {one.object for one in stretch.targets(use.path)}
    is_traced = not isinstance(use.path.root.key, tuple | str) or use.path.root.kind == "variable"
    return frozenset(one for one in use.cells & touched if one.object in objects or not is_traced)


def _context(_: Code, tops: Sequence[Statement], statement: Statement) -> tuple[list[Statement], bool]:
    """The loops around a statement within these, the innermost first, and whether it always runs."""
    around = [statement, *statement.around()]
    inner = around[: next((at + 1 for at, one in enumerate(around) if one in tops), len(around))]
    loops = [one for one in inner[1:] if one.kind == "loop"]
    chooses = any(one.text in ("?", "&&", "||") for one in statement.head)
    may_skip = any(one.kind == "branch" for one in inner[1:]) or any(_JUMPS & one.names for one in loops)
    return loops, not (chooses or may_skip)


def _over(covered: ByteRange | None, bounds: tuple[Atom, Formula, Formula] | None) -> ByteRange | None:
    """Over all the iterations of a loop."""
    if not covered or not bounds:
        return covered
    counter, lowest, highest = bounds
    ends = []
    for formula, direction in zip(covered, (-1, 1), strict=True):
        factor = formula.factor_of(counter)
        rest = formula - factor * Formula.of(counter)
        if counter in rest.atoms or (factor and not factor.sign):
            return None
        ends.append(rest + factor * (highest if factor.sign == direction else lowest))
    return ends[0], ends[1]


def _has_folded(listing: Listing, tops: Sequence[Statement], covered: ByteRange, use: Use) -> bool:
    """Whether a number in it may be the value of a macro, which the user may change."""
    size = min((one.size for one in use.cells), default=1)
    has_numbers = any(abs(factor) > 8 * max(size, 8) for one in covered for _, factor in one.terms)
    return has_numbers and any(map(listing.has_constants, tops))


def spanned(ranges: Iterable[ByteRange | None]) -> ByteRange | None:
    """One that holds them all, if their ends differ by constants or by sizes."""
    found: ByteRange | None = None
    for one in ranges:
        if one is None:
            return None
        ends = [
            _extreme(mine, theirs, direction)
            for mine, theirs, direction in zip(found or one, one, (-1, 1), strict=True)
        ]
        if ends[0] is None or ends[1] is None:
            return None
        found = ends[0], ends[1]
    return found


def _extreme(one: Formula, other: Formula, direction: int) -> Formula | None:
    sign = (one - other).sign
    return one if one == other or sign == direction else other if sign else None


def through_pointer(path: Path) -> Path:
    return Path(path.root, (*path.steps, Hop("load")))
