"""Offsets of pointers, also of those in a table whose rows lie in one block but do not start it.

Numerical Recipes' `matrix()` makes such a table, and so do grids with a halo. Its anchor is the row that is
set first. No other store reaches that, so it always leads to the same place in the block.
"""

from typing import NamedTuple

from portcast.port.facts.code import Event
from portcast.port.flow.code import Code
from portcast.port.flow.copies import Clone, Object
from portcast.port.flow.effects import ALL, Cell
from portcast.port.flow.formulas import Atom, Formula, Path, Product
from portcast.port.flow.lengths import Lengths
from portcast.port.flow.offsets import PointerValue, Tracer, UnknownOffsetError
from portcast.port.flow.pins import Pin
from portcast.port.flow.stretch import Stretch, targets_in
from portcast.port.flow.ways import are_alternatives, runs_with

_STRIDE = Atom("stride", 0)  # from one row to the next, where that is known to be above zero
_ANYWHERE = Atom("anywhere", 0)


class Anchor(NamedTuple):
    place: Formula  # in the table's allocation
    offset: Formula  # of its row in the block
    rises: bool = True  # all other rows lie after it
    pins: frozenset[Pin] = frozenset()


class Offset(NamedTuple):
    bytes: Formula
    pins: frozenset[Pin]


def has_one_block(code: Code, table: Object, writing: set[Clone]) -> bool:
    """In any one run. Where an allocation makes many, each must be made with a table of its own."""
    blocks = blocks_of(table)
    if any(one.kind == "outside" for one in blocks):
        return False
    if all(map(code.shared(Lengths).is_single, blocks)):
        return are_alternatives(code, blocks)
    return len(blocks) == 1 and all(
        {one.owner} == writing
        and one.owner
        and one.event
        and not one.owner.function.graph.cycle(one.event.position)
        for one in (table, *blocks)
    )


def blocks_of(table: Object) -> set[Object]:
    return {one.object for one in table.pointers.get(0, ()) if one.object.is_data}


class Anchors:
    def __init__(self, code: Code) -> None:
        self._code, self._known = code, dict[Object, Anchor | None]()
        self._offsets: dict[tuple[Stretch, Path], Offset | None] = {}

    def offset(self, stretch: Stretch, pointer: Path) -> Offset | None:
        """As the stretch starts. It must be the same for every caller, and throughout the run."""
        if (stretch, pointer) not in self._offsets:
            self._offsets[stretch, pointer] = self._offset(stretch, pointer)
        return self._offsets[stretch, pointer]

    def _offset(self, stretch: Stretch, pointer: Path) -> Offset | None:
        code, found, pins = self._code, set[Formula](), set[Pin]()
        for copy in code.pointers.copies[stretch.function]:
            if any(one.object.is_data for one in targets_in(code, copy, pointer)):
                tracer = _RowTracer(code, self)
                try:
                    found.add(tracer.of_path(copy, pointer, max(0, stretch.first)))
                except UnknownOffsetError:
                    return None
                pins |= tracer.pins
        return Offset(next(iter(found)), frozenset(pins)) if len(found) == 1 and self._lasts(*found) else None

    def _lasts(self, formula: Formula) -> bool:
        return all(_is_plain(one) and self._code.shared(Lengths).lasts(one) for one in formula.atoms)

    def of(self, table: Object) -> Anchor | None:
        if table not in self._known:
            self._known[table] = None
            try:
                self._known[table] = self._anchor(table)
            except UnknownOffsetError:
                self._known[table] = None
        return self._known[table]

    def _anchor(self, table: Object) -> Anchor | None:
        code, tracer = self._code, _RowTracer(self._code, self)
        if list(table.pointers) != [0] or not any(one.has_moved for one in table.pointers[0]):
            return None
        writers = tracer.writers(Cell(table, 0, ALL))
        if not all(event.kind == "write" and event.value.is_pointer for _, event in writers):
            return None
        is_an_array = any(one.has_moved for copy, event in writers for one in copy.targets(event.address))
        if not is_an_array or not has_one_block(code, table, {copy for copy, _ in writers}):
            return None
        first, *others = sorted(
            (one for one in writers if not tracer.is_replaced(*one)),
            key=lambda one: (code.order.during(one[0], one[1].position)[0], one[0].serial, one[1].position),
        )
        if not all(runs_with(code, *first, one) for one in blocks_of(table)):
            return None
        place, row = _address(tracer, *first), _row(tracer, *first)
        anchor = Anchor(_at_first(place, place), _at_first(row, place))
        if not self._lasts(anchor.place) or not self._lasts(anchor.offset):
            return None
        self._known[table] = anchor  # a row may be set from an earlier one, which is taken to rise
        rises = True
        for store in (first, *others):
            further = _address(tracer, *store) - anchor.place
            try:
                beyond = _row(tracer, *store) - anchor.offset
            except UnknownOffsetError:
                beyond = Formula.of(_ANYWHERE)
            if not self._never_falls(further):
                return None
            if not _is_above_zero(further) and (not _counts(further) or _at_first(beyond, further)):
                return None
            is_past = any(_is_plain_term(product) for product, _ in beyond.terms)
            counts_too = not _is_above_zero(further) and _trips(further) <= _trips(beyond)
            rises = rises and self._never_falls(beyond) and (is_past or counts_too)
        return anchor._replace(rises=rises, pins=frozenset(tracer.pins))

    def _never_falls(self, formula: Formula) -> bool:
        lasts = self._code.shared(Lengths).lasts
        return (not formula or formula.sign > 0) and all(
            one != _ANYWHERE and (lasts(one) or _is_an_argument(one)) for one in formula.atoms
        )


class _RowTracer(Tracer):
    def __init__(self, code: Code, anchors: Anchors) -> None:
        super().__init__(code)
        self._anchors = anchors

    def row(self, copy: Clone, table: Path | PointerValue, position: int) -> Formula | None:
        places = targets_in(self.code, copy, table) if isinstance(table, Path) else copy.targets(table.node)
        found = [self._anchors.of(one.object) for one in places if one.object.is_data]
        anchors = list(filter(None, found))
        if not anchors or len(anchors) < len(found) or len({one[:2] for one in anchors}) > 1:
            return None
        self.pins.update(*(one.pins for one in anchors))
        place = self.of_path(copy, table, position) if isinstance(table, Path) else self.of_value(table)
        further = place - anchors[0].place
        rises = further.sign > 0 and all(one.rises for one in anchors)
        return anchors[0].offset + further * Formula.of(_STRIDE if rises else _ANYWHERE)


def _address(tracer: Tracer, copy: Clone, store: Event) -> Formula:
    return tracer.of_value(PointerValue(copy, store.address, store.position))


def _row(tracer: Tracer, copy: Clone, store: Event) -> Formula:
    return tracer.of_value(PointerValue(copy, store.value, store.position))


def _is_plain(atom: Atom) -> bool:
    return atom.kind not in ("trips", "stride", "anywhere")


def _is_plain_term(product: Product) -> bool:
    """It has no counter, and sizes are taken to be positive."""
    return all(one.kind != "trips" for one, _ in product)


def _is_an_argument(atom: Atom) -> bool:
    """A size that a function is given, which may differ from call to call."""
    return atom.kind == "node" and atom.key[1].plain.operation == "argument"


def _trips(formula: Formula) -> set[Atom]:
    return {one for one in formula.atoms if one.kind == "trips"}


def _is_above_zero(formula: Formula) -> bool:
    """Of one that never falls. A subscript may be zero, so a variable alone is not enough."""
    return any(all(one == _STRIDE for one, _ in product) for product, _ in formula.terms)


def _counts(formula: Formula) -> bool:
    """Whether it is zero only in the first iterations of its loops."""
    return all(sum(one.kind == "trips" for one, _ in product) == 1 for product, _ in formula.terms)


def _at_first(formula: Formula, place: Formula) -> Formula:
    """In the first iterations of the loops that move this place."""
    return formula.replaced(lambda one: Formula() if one in _trips(place) else Formula.of(one))
