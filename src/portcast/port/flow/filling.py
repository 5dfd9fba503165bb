"""Whether a nest of loops sets every pointer of a table, also through the rows of a flat table above it."""

from portcast.port.facts.code import Event
from portcast.port.flow.anchors import Anchors
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.copies import Clone, Object
from portcast.port.flow.effects import ALL, Cell
from portcast.port.flow.formulas import Formula, Path
from portcast.port.flow.loops import comparison
from portcast.port.flow.offsets import PointerValue, Tracer, UnknownOffsetError
from portcast.port.flow.tables import POINTER_BYTES
from portcast.port.source.statements import Statement

JUMPS = frozenset(["continue", "break", "return", "goto"])


def nest_fills(code: Code, listing: Listing, copy: Clone, store: Event, table: Object) -> bool:
    tracer, loop = _EvenRows(code), listing.statement_of[store.position].parent
    try:
        rest, size = (
            tracer.of_value(PointerValue(copy, store.address, store.position)),
            Formula.of(POINTER_BYTES),
        )
        while rest and loop and loop.kind == "loop" and JUMPS.isdisjoint(loop.names):
            trips, count = _counted(tracer, listing, copy, loop)
            rest, size, loop = rest - trips * size, size * count, loop.parent
    except UnknownOffsetError:
        return False
    is_fixed = not any(one.kind == "trips" for one in size.atoms)
    return not rest and is_fixed and not tracer.pins and size == tracer.lengths.bytes_of(table)


def _counted(tracer: Tracer, listing: Listing, copy: Clone, loop: Statement) -> tuple[Formula, Formula]:
    """The iterations that it has done, and all that it does."""
    tests = [comparison(one.value) for one in listing.own.get(loop, ()) if one.kind == "test"]
    if len(tests) != 1 or tests[0].operation not in ("lt", "gt") or any(listing.constants(loop.head)):
        raise UnknownOffsetError
    counter, limit = [tracer.number(copy, one) for one in tests[0].inputs][
        :: 1 if tests[0].operation == "lt" else -1
    ]
    trips = [one for one in counter.atoms if one.kind == "trips"]
    if len(trips) != 1 or counter != Formula.of(trips[0]):
        raise UnknownOffsetError
    return counter, limit


class _EvenRows(Tracer):
    """It knows the rows of flat tables that are equally far apart."""

    def __init__(self, code: Code) -> None:
        super().__init__(code)
        self._strides: dict[Object, Formula] = {}

    def row(self, copy: Clone, table: Path | PointerValue, position: int) -> Formula | None:
        if isinstance(table, Path):
            return None
        found = {one.object for one in copy.targets(table.node) if one.object.is_data}
        anchor = self.code.shared(Anchors).of(above := found.pop()) if len(found) == 1 else None
        if not anchor or (index := (self.of_value(table) - anchor.place).divided(POINTER_BYTES)) is None:
            return None
        if index and above not in self._strides:
            self._find_stride(above, anchor.place, anchor.offset)
        return anchor.offset + index * self._strides.get(above, Formula())

    def _find_stride(self, table: Object, place: Formula, offset: Formula) -> None:
        """It is taken from the second row, and must then hold for every store."""

        def stored() -> list[tuple[Formula, Formula]]:
            return [
                (
                    self.of_value(PointerValue(copy, one.address, one.position)) - place,
                    self.of_value(PointerValue(copy, one.value, one.position)) - offset,
                )
                for copy, one in self.writers(Cell(table, 0, ALL))
                if not self.is_replaced(copy, one)
            ]

        self._strides[table] = Formula()
        seconds = (
            _after(row, trips)
            for at, row in stored()
            for trips in (0, 1)
            if _after(at, trips).constant == POINTER_BYTES
        )
        self._strides[table] = stride = next(seconds, Formula())
        if not all(at * stride == row * POINTER_BYTES for at, row in stored()):
            raise UnknownOffsetError


def _after(formula: Formula, trips: int) -> Formula:
    return formula.replaced(lambda one: Formula.of(trips if one.kind == "trips" else one))
