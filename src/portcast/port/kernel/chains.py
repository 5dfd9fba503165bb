"""The pointers that a kernel reads from its data, and follows."""

import re
from collections.abc import Callable, Iterable

from portcast.port.facts.code import Event
from portcast.port.flow import library
from portcast.port.flow.anchors import Anchors
from portcast.port.flow.effects import ALL
from portcast.port.flow.elements import component_of
from portcast.port.flow.formulas import Path
from portcast.port.flow.guards import guard_of, is_null_if_missing, pointers_to
from portcast.port.flow.pins import Pin
from portcast.port.flow.scope import Named
from portcast.port.flow.tables import POINTER_BYTES, Tables, any_element, place_of
from portcast.port.flow.uses import Uses, through_pointer
from portcast.port.flow.ways import covers_all_ways, ways_to
from portcast.port.kernel.body import Body, MemoryAccess
from portcast.port.kernel.kernel import Handle, PortedLoop
from portcast.port.kernel.links import ChainLink
from portcast.port.kernel.roles import mentions_of
from portcast.port.source.statements import Tokens, closing

_IN_A_VECTOR = (0, 8, 16)  # the offsets of the pointers to its start, its end and the end of its room
_LEAVES = frozenset(["return", "goto"])


def is_linked(handle: Handle, kind: str) -> bool:
    return bool(handle.link and handle.link.kind == kind)


def moved_tables(kernel: PortedLoop) -> list[Handle]:
    """Those whose copies get the device's addresses for each launch."""
    paths = {one.link.table for one in kernel.handles if one.link}
    return [one for one in kernel.handles if one.path in paths]


class Chains:
    """`handle` makes the kernel's handle for a path, given whether its text must name it."""

    def __init__(self, body: Body, handle: Callable[..., Handle]) -> None:
        self._body, self._handle, self._stretch = body, handle, body.stretch
        self._tables, self._firsts = body.code.shared(Tables), set[Path]()

    def relocate(self, reads: Iterable[MemoryAccess]) -> None:
        """Takes on the flat tables among those from which the kernel reads pointers."""
        found: dict[Path, list[tuple[list[Path], MemoryAccess]]] = {}
        for one in reads:
            first = self._first(self._stretch.load_pointer(one.path))
            if first and first.is_steady:
                table, *levels = self._levels(first)
                found.setdefault(table, []).append((levels, one))
        deepest = {
            table: max(some, key=lambda pair: len(pair[0]))
            for table, some in found.items()
            if not all(one.path.is_steady for _, one in some) and self._is_there(table)
        }
        rows = {
            table: self._rows(table, levels, [one for _, one in found[table]])
            for table, (levels, _) in deepest.items()
        }
        # Two names may be one table, which then has one kind of addresses.
        cells = {table: self._stretch.cells(table, ALL) for table in rows}
        moved = {table for table, some in rows.items() if some is None}
        while more := {one for one in rows if any(cells[one] & cells[it] for it in moved)} - moved:
            moved |= more
        for table, (levels, read) in deepest.items():
            self._handle(table, read.event, table not in moved)
            self._firsts.update(levels)
            for at, (above, level) in enumerate(zip([table, *levels], levels, strict=False)):
                handle = self._handle(level, read.event, False)
                handle.link = ChainLink(
                    "flat", self._stretch.cells(above, POINTER_BYTES), pins=self._pins(level)
                )
                if table in moved:
                    handle.link.table = above
                else:
                    handle.link.rows = (rows[table] or [])[at]
                self._note_uses(handle, self._may_be_a_row)

    def _pins(self, first: Path) -> frozenset[Pin]:
        if self._tables.starting_row(self._stretch, first):
            return frozenset()
        offset = self._body.code.shared(Anchors).offset(self._stretch, first)
        return offset.pins if offset else frozenset()

    def _may_be_a_row(self, block: Handle, pointer: Path) -> bool:
        return self._first(pointer) in (block.path, None)

    def is_relocated(self, pointer: Path) -> bool:
        return bool(self._firsts) and self._first(pointer) in self._firsts

    def _first(self, pointer: Path) -> Path | None:
        return self._tables.first_row(self._stretch, pointer)

    def _levels(self, first: Path) -> list[Path]:
        """The outermost table, and then the first row of each table below it."""
        place = place_of(first)
        return [*self._levels(place.pointer), first] if place and self._first(first) else [first]

    def _rows(self, table: Path, levels: list[Path], reads: list[MemoryAccess]) -> list[list[Tokens]] | None:
        """For each level, the places in the text that give a row's address. None if there are others."""
        body, named = self._body, self._body.scope.spell(table)
        if not named or not all(one.is_own for one in reads):
            return None
        name, tokens, found = (
            named.container or named.text,
            body.statement.tokens,
            [list[Tokens]() for _ in levels],
        )
        lines = (body.listing.statement_of[one.event.position] for one in reads)
        is_plain = all(mentions_of(body, name, one.tokens) for one in lines) and not self._is_in_a_macro(name)
        for mention in mentions_of(body, name):
            start, end = tokens.index(mention[0]), tokens.index(mention[-1])
            for rows in found:
                is_plain = is_plain and tokens[end + 1].text == "["
                end = closing(tokens, end + 1) if is_plain else end
                rows.append(tokens[start : end + 1])
            if tokens[end + 1].text != "[":  # a row that is null would not stay so
                is_plain = is_plain and tokens[start - 1].text != "&" and not self._may_have_null(levels[-1])
        return found if is_plain else None

    def _is_in_a_macro(self, name: str) -> bool:
        return re.findall(r"\w+", name)[-1] in self._body.code.macros.words_behind(self._body.statement.names)

    def _may_have_null(self, first: Path) -> bool:
        tables = (one.object.event for one in self._stretch.targets(place_of(first)))
        return self._may_be_null(first) or any(one and library.name_of(one) == "calloc" for one in tables)

    def _may_be_null(self, pointer: Path) -> bool:
        return any(one.object.kind == "null" for one in self._stretch.targets(pointer))

    def _note_uses(self, handle: Handle, is_its: Callable[[Handle, Path], bool]) -> None:
        near = self._body.code.effects.near(handle.cells)
        mine = [
            one
            for one in self._body.shared
            if not near.isdisjoint(one.cells) and is_its(handle, one.path.pointer)
        ]
        handle.is_written, handle.is_read = (
            any(one.writes for one in mine),
            not all(one.writes for one in mine),
        )

    def attach(self, place: Path, event: Event) -> bool:
        """Gives whether the device's copy of the pointer at this place can be made to lead to the device."""
        if self._body.function.is_fortran:
            return self._attach_component(place, event)
        has_end = False
        if not self._named(place) and place.offset >= POINTER_BYTES:
            place, has_end = place.member(-POINTER_BYTES), True
        named = self._named(place)
        if not named or (has_end and not named.container):
            return False
        pointer = any_element(self._stretch.load_pointer(place), "k")
        guard = "" if self._is_there(place) else self._guard(pointer, named)
        if guard is None:
            return False
        handle = self._handle(pointer, event, False)
        link = handle.link = handle.link or ChainLink("member" if place.is_steady else "rows")
        if guard:
            missing = (one for one in pointers_to(pointer) if self._may_be_missing(one))
            link.optional = handle.cells.union(*(self._stretch.cells(one, ALL) for one in missing))
            handle.named = handle.named._replace(guard=guard)
        link.places |= self._stretch.cells(place, POINTER_BYTES)
        link.has_end |= has_end
        self._note_uses(handle, lambda its, one: one == its.path or not one.is_steady or link.kind == "rows")
        return link.kind != "flat"

    def _attach_component(self, place: Path, event: Event) -> bool:
        """Of any element of an array."""
        scope, pointer = self._body.scope, any_element(self._stretch.load_pointer(place), "k")
        table = scope.spell(place.array, "array") or scope.spell(place.array)
        sizes = {one.size for one in place.steps[len(place.array.steps) :] if one.kind == "shift"}
        if not table or place.is_steady or sizes != {table.type.innermost.bytes}:
            return False
        named = component_of(scope, table, place.offset - place.array.offset)
        if not named or not named.descriptor:
            return False
        handle = self._handle(pointer, event, False, named)
        link = handle.link = handle.link or ChainLink("rows")
        link.places |= self._stretch.cells(place, POINTER_BYTES)
        self._note_uses(handle, lambda *_: True)
        whole = self._handle(place.array, event, False, table)
        stores = (cell for one in self._body.shared if one.writes for cell in one.cells)
        whole.link = ChainLink("table", self._body.code.effects.near(whole.cells).intersection(stores))
        return True

    def _named(self, place: Path) -> Named | None:
        """A plain pointer, or a vector of three. Its address must have a name."""
        spell = self._body.scope.spell
        found = spell(any_element(self._stretch.load_pointer(place), "k"))
        if not found or not found.is_pointer or not found.type.bytes:
            return None
        if not found.text.endswith(".data()"):
            return None if found.text.endswith(")") else found
        vector = spell(any_element(place, "k"), size=len(_IN_A_VECTOR) * POINTER_BYTES)
        return found if vector and vector.type.pointer_offsets == _IN_A_VECTOR else None

    def _is_there(self, place: Path) -> bool:
        """The host reads a pointer before the launch, even if the kernel would not: its place must exist."""
        body, code = self._body, self._body.code
        if not place.is_steady or not any(map(self._may_be_missing, pointers_to(through_pointer(place)))):
            return True
        listings = filter(None, map(code.listing_if_any, body.routines))
        if any(_LEAVES & one.names for its in listings for one in its.root.children[:-1]):
            return False
        uses = code.shared(Uses, code.effects.near(self._stretch.cells(place, POINTER_BYTES)), False)
        found = uses.of_statements(body.listing, [body.statement])
        return any(one.is_sure and one.path.pointer == place.pointer for one in found)

    def _guard(self, pointer: Path, named: Named) -> str | None:
        """The test that makes it safe to read, if each struct on the way is either there or null."""
        missing = [one for one in pointers_to(pointer) if self._may_be_missing(one)]
        if named.container or not all(is_null_if_missing(self._stretch, one) for one in missing):
            return None
        return guard_of(self._body.scope, self._stretch, pointer) or None

    def _may_be_missing(self, pointer: Path) -> bool:
        made = {one.object for one in self._stretch.targets(pointer)}
        return self._may_be_null(pointer) or not covers_all_ways(
            [self._body.code.shared(ways_to, one) for one in made]
        )
