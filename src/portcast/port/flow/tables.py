"""Tables of pointers whose rows all lie in one block. `anchors` serves those that are offset."""

from collections.abc import Iterable
from typing import NamedTuple

from portcast.port.facts.code import Event, ValueNode
from portcast.port.flow import library
from portcast.port.flow.anchors import Anchors, has_one_block
from portcast.port.flow.code import Code
from portcast.port.flow.copies import Clone, Object, Pointee
from portcast.port.flow.effects import ALL, Cell
from portcast.port.flow.formulas import Atom, Formula, Path
from portcast.port.flow.stretch import Stretch, stretch_of, targets_in
from portcast.port.flow.ways import runs_with

POINTER_BYTES = 8


class _Shape(NamedTuple):
    is_flat: bool = False
    rises: bool = False  # no other row is at the block's start


class _Counter(NamedTuple):
    """It goes up by one from a constant."""

    block: int  # that heads its loop
    entry: int  # which input of that block's phis comes from before the loop
    lowest: int


def place_of(pointer: Path) -> Path | None:
    """Where it is loaded from."""
    is_loaded = pointer.steps and pointer.steps[-1].kind == "load"
    return Path(pointer.root, pointer.steps[:-1]) if is_loaded else None


def any_element(path: Path, counter: str) -> Path:
    """With this name for each subscript that changes."""
    index = Formula.of(Atom("text", counter))
    steps = (
        one._replace(amount=index * one.size, is_steady=True)
        if one.kind == "shift" and not one.is_steady
        else one
        for one in path.steps
    )
    return Path(path.root, tuple(steps))


def _are_starts(targets: Iterable[Pointee]) -> bool:
    found = [one for one in targets if one.object.is_data]
    return bool(found) and not any(one.has_moved or one.offset for one in found)


def _phi(key: object) -> ValueNode | None:
    return key.plain if isinstance(key, ValueNode) and key.plain.operation == "phi" else None


class Tables:
    def __init__(self, code: Code) -> None:
        self._code, self._shapes, self._opened = code, dict[Object, _Shape](), list[Object]()

    def first_row(self, stretch: Stretch, pointer: Path) -> Path | None:
        """The path to the row that stands for its block, if this pointer is a row of such a table."""
        return self.starting_row(stretch, pointer) or self._anchor_row(stretch, pointer)

    def _anchor_row(self, stretch: Stretch, pointer: Path) -> Path | None:
        place, anchors = place_of(pointer), self._code.shared(Anchors)
        if stretch.function.is_fortran or not place or place.offset:
            return None
        found = {
            anchor.place if (anchor := anchors.of(one.object)) else None
            for one in stretch.targets(place)
            if one.object.is_data
        }
        if len(found) != 1 or (first := found.pop()) is None:
            return None
        table = self.first_row(stretch, place.pointer) or place.pointer
        offset = anchors.offset(stretch, table)
        if not offset or (further := first - offset.bytes).constant is None:
            return None
        return Path(table.root, (*table.shifted(further, POINTER_BYTES).steps, pointer.steps[-1]))

    def starting_row(self, stretch: Stretch, pointer: Path) -> Path | None:
        """The same, if that row is the table's first and starts the block."""
        place = place_of(pointer)
        if stretch.function.is_fortran or not place or place.offset:
            return None
        tables = [one for one in stretch.targets(place) if one.object.is_data]
        if not tables or not all(self.shape(one.object).is_flat for one in tables):
            return None
        table = place.pointer
        start = table if _are_starts(stretch.targets(table)) else self.starting_row(stretch, table)
        return start and Path(start.root, (*start.steps, pointer.steps[-1]))

    def shape(self, table: Object) -> _Shape:
        if table in self._opened:  # a row may be set from another row of its own table
            return _Shape(*[table is self._opened[-1]] * 2)
        if table not in self._shapes:
            self._opened.append(table)
            self._shapes[table] = self._shape(table)
            self._opened.pop()
        return self._shapes[table]

    def _shape(self, table: Object) -> _Shape:
        rows, effects = table.pointers.get(0, set()), self._code.effects
        blocks = {one.object for one in rows if one.object.is_data}
        if len(table.pointers) != 1 or not any(one.has_moved for one in rows):
            return _Shape()
        writers = {
            (copy, event)
            for cell in effects.near([Cell(table, 0, ALL)])
            for copy, event in effects.writers.get(cell, ())
            if event is not table.event or library.name_of(event) != "calloc"
        }
        if not has_one_block(self._code, table, {copy for copy, _ in writers}):
            return _Shape()
        stores = [_Store(self._code, self, *one) for one in writers]
        firsts = [one for one in stores if not one.is_later]
        is_flat = (
            any(one.is_to_a_row for one in stores)
            and all(one.sets_the_start for one in firsts)
            and all(any(runs_with(self._code, one.copy, one.event, it) for one in firsts) for it in blocks)
        )
        return _Shape(is_flat, is_flat and all(one.rises for one in stores))


class _Store:
    """Of a row's address in its table. Sizes are taken to be positive."""

    def __init__(self, code: Code, tables: Tables, copy: Clone, event: Event) -> None:
        self._code, self._tables, self.copy, self.event = code, tables, copy, event
        self._stretch = stretch_of(code, copy.function)
        is_plain = event.kind == "write" and event.value.is_pointer
        address = self._stretch.path(event.address)
        self.is_to_a_row = is_plain and [one.size for one in address.steps[-1:]] == [POINTER_BYTES]
        self._index = self._growth(self._moves(address, must_rise=True)) if is_plain else None

    @property
    def is_later(self) -> bool:
        """Whether it never sets the first row."""
        return self._index is not None and any(not product for product, _ in self._index.terms)

    @property
    def sets_the_start(self) -> bool:
        """Whether it sets the first row in its loops' first iterations alone, and to the block's start."""
        if self._index is None:
            return False
        counters = [
            [it for one, _ in product if (it := self._counter(one))] for product, _ in self._index.terms
        ]
        if any(len(some) != 1 for some in counters):
            return False
        entries = {one.block: one.entry for (one,) in counters}
        path, moves = self._stretch.path(self.event.value), []
        while not any(path.loads()) and (phi := _phi(path.root.key)) and phi.detail in entries:
            moves += [path.shift, Formula.of(path.offset)]
            path = self._stretch.path(phi.inputs[entries[phi.detail]])
        rest = self._moves(path, must_rise=False)
        return rest is not None and not any(self._at_first(one, entries) for one in (*moves, *rest))

    @property
    def rises(self) -> bool:
        value = self._growth(self._moves(self._stretch.path(self.event.value), must_rise=True))
        if value is None or self._index is None:
            return False
        is_past = any(not any(self._counter(one) for one, _ in product) for product, _ in value.terms)
        counters = {one for one in self._index.atoms if self._counter(one)}
        return is_past or (not self.is_later and counters <= value.atoms)

    def _moves(self, path: Path, must_rise: bool) -> list[Formula] | None:
        """The subscripts that lead here from an object's start. With `must_rise`, only zeros stay there."""
        if path.offset:
            return None
        if _are_starts(targets_in(self._code, self.copy, path.pointer)):
            return [path.shift]
        if not (place := place_of(path.pointer)):
            return None
        found = targets_in(self._code, self.copy, place)
        shapes = [self._tables.shape(one.object) for one in found if one.object.is_data]
        if not shapes or not all(one.rises if must_rise else one.is_flat for one in shapes):
            return None
        above = self._moves(place, must_rise)
        return above and [*above, path.shift]

    def _growth(self, moves: list[Formula] | None) -> Formula | None:
        """Their sum, with each counter counted from its lowest value. None if one may be negative."""

        def counted(atom: Atom) -> Formula:
            return Formula.of(atom) + (counter.lowest if (counter := self._counter(atom)) else 0)

        found = [one.replaced(counted) for one in moves or ()]
        total = Formula.sum(term for one in found for term in one.terms)
        is_known = all(self._counter(one) or self._is_size(one) for one in total.atoms)
        return total if moves and is_known and all(one.sign > 0 for one in found if one) else None

    def _counter(self, atom: Atom) -> _Counter | None:
        phi = _phi(atom.key)
        values = [self._stretch.number(one) for one in phi.inputs] if phi else []
        if not phi or len(values) != 2 or Formula.of(atom) + 1 not in values:
            return None
        entry = 1 - values.index(Formula.of(atom) + 1)
        lowest = values[entry].constant
        return None if lowest is None else _Counter(phi.detail, entry, lowest)

    def _is_size(self, atom: Atom) -> bool:
        if atom.kind == "load":
            return not any(one.kind == "shift" for one in atom.key.steps)
        if atom.kind == "node":
            return isinstance(atom.key, ValueNode) and not self.copy.function.graph.cycle(
                max(0, atom.key.position)
            )
        return atom.kind == "argument"

    def _at_first(self, formula: Formula, entries: dict[int, int]) -> Formula:
        """Its value in the first iterations of these loops."""

        def entered(atom: Atom) -> Formula:
            if not (phi := _phi(atom.key)) or phi.detail not in entries:
                return Formula.of(atom)
            return self._at_first(self._stretch.number(phi.inputs[entries[phi.detail]]), entries)

        return formula.replaced(entered)
