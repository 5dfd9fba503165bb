"""Rows that are allocated one by one. Directives take them in a loop over their table."""

from dataclasses import replace
from itertools import takewhile

from portcast.port.data.arrays import MEASURED, MappedArray
from portcast.port.data.blocks import Block
from portcast.port.data.components import components_of
from portcast.port.data.names import Names
from portcast.port.facts.code import Event
from portcast.port.flow import library
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.copies import Clone, Object
from portcast.port.flow.effects import ALL, Cell
from portcast.port.flow.escapes import is_of_one_call
from portcast.port.flow.filling import JUMPS, nest_fills
from portcast.port.flow.formulas import Atom, Formula
from portcast.port.flow.guards import starts_null
from portcast.port.flow.lengths import Moment
from portcast.port.flow.stretch import stretch_of, targets_in
from portcast.port.flow.tables import POINTER_BYTES
from portcast.port.flow.uses import Uses, through_pointer
from portcast.port.flow.ways import runs_with
from portcast.port.source.statements import Statement

_DEEPEST_TABLE = 4


def held_rows(names: Names, block: Block) -> list[MappedArray] | None:
    """Around one statement, a new variable keeps a table whose own variable is given another."""
    (first, *others), is_c = names.span, not names.function.is_fortran
    return rows_of(names, block, may_rename=is_c and not others and first.kind != "declaration")


def rows_of(names: Names, block: Block, depth: int = 0, may_rename: bool = False) -> list[MappedArray] | None:
    """All of a block that kernels can reach through tables. None unless those stay as they are."""
    memory, found = names.memory, list[MappedArray]()
    holding = (
        it.object
        for one in memory.written - memory.carried
        for some in one.object.pointers.values()
        for it in some
    )
    if depth > _DEEPEST_TABLE or block.object in holding:  # a kernel would store the device's addresses
        return None
    for place in sorted(memory.tables.get(block, ()), key=lambda one: (one.object.serial, one.offset)):
        pieces = memory.of([place])
        if len(pieces) != 1:
            return None
        (piece,) = pieces
        tables = (
            rows_of(names, piece, depth + 1, may_rename) if piece in memory.tables else names.by_object(piece)
        )
        of_table = components_of if names.function.is_fortran else _rows
        if may_rename and tables and len(tables) == 1 and not names.still_names(tables[0], 1):
            tables = [_renamed(names, tables[0])]
        rows = [of_table(names, one, place, block) for one in tables or ()]
        if not tables or None in rows or not all(names.still_names(one, len(tables)) for one in tables):
            return None
        found += filter(None, rows)
    return list(dict.fromkeys(found)) or None


def _renamed(names: Names, table: MappedArray) -> MappedArray:
    if not table.text.isidentifier() or not table.named.is_pointer or any(table.path.loads()):
        return table
    (name,) = names.scope.new_names(f"{table.text}_kept", 1)
    return replace(table, text=name, named=table.named._replace(text=name), original=table.named)


def _rows(names: Names, table: MappedArray, place: Cell, block: Block) -> MappedArray | None:
    element = table.element
    starts = {one.offset for one in names.stretch.targets(table.path) if one.object.is_data}
    if table.length == MEASURED or table.start != "0" or not element.bytes or len(starts) != 1:
        return None
    if not _is_kept(names, table):
        return None
    counter = names.scope.new_names("row", len(table.chain))[-1]
    inside = table.path.shifted(Formula.of(Atom("text", counter)) * element.bytes, element.bytes)
    inside = inside.member(place.offset - starts.pop())
    rows = names.whole(through_pointer(inside), block, is_sure=False)
    if not rows or not rows.named.is_pointer or rows.text.endswith(")") != rows.text.endswith(".data()"):
        return None
    if not rows.named.container and not _are_valid(names, rows):
        return None
    is_optional = any(one.object.kind == "null" for one in names.stretch.targets(table.path))
    if is_optional and not table.table and not table.named.container:
        table = replace(table, may_be_absent=True)
    if original := table.chain[0].original:
        text = table.chain[0].text + rows.text.removeprefix(original.text)
        if rows.named.container or rows.named.guard or not rows.text.startswith(f"{original.text}["):
            return None
        rows = replace(rows, text=text, named=rows.named._replace(text=text))
    has_end = bool(rows.named.container) and place in names.memory.ends
    return replace(rows, table=table, counter=counter, has_end=has_end, may_be_absent=False)


def _is_kept(names: Names, table: MappedArray) -> bool:
    """An update of a table would overwrite the device's pointers."""
    near = names.code.effects.near(names.stretch.cells(table.path, ALL))
    return names.stretch.keeps(table.path, ALL) and all(
        near.isdisjoint(names.listing.effect(one).remakes) for one in names.span
    )


def _are_valid(names: Names, rows: MappedArray) -> bool:
    """Whether every pointer of the table is null or leads to a row, also those that no kernel uses."""
    code, position, place = names.code, names.listing.position(names.span[0]), list(rows.path.loads())[-1]
    for copy in code.pointers.copies[names.function]:
        made = code.effects.near(Cell(one.object, 0, ALL) for one in targets_in(code, copy, rows.path))
        frees = (one for cell in made for one in code.effects.remakers.get(cell, ()) if library.frees(one[1]))
        rows_made = {one.object for one in made}
        if not all(_precedes(code, rows_made, (copy, position), (its, call.position)) for its, call in frees):
            return False
        for table, offset, _ in (one for one in targets_in(code, copy, place) if one.object.is_data):
            cell = Cell(table, offset, POINTER_BYTES)
            stores = (one for near in code.effects.near([cell]) for one in code.effects.writers.get(near, ()))
            if not starts_null(table) and not any(
                _precedes(code, {table}, (its, event.position), (copy, position))
                and runs_with(code, its, event, table)
                and _fills(names, its, event, cell)
                for its, event in stores
            ):
                return False
    return True


def _precedes(code: Code, made: set[Object], one: Moment, other: Moment) -> bool:
    """In the whole run, or else in the one call in which these allocations are made and used."""
    (copy, first), (its, last) = one, other
    is_earlier = copy is its and (copy.function.graph.cycle(first) or (first, first))[1] < last
    is_own = all(it.owner is copy and is_of_one_call(code, it) for it in made)
    return code.order.precedes(one, other) or (is_earlier and is_own)


def _fills(names: Names, copy: Clone, event: Event, cell: Cell) -> bool:
    """Whether a loop around this store, or around a call that leads to it, goes over all of the table."""
    listing = names.code.listing_if_any(copy.function)
    if not listing or (event.kind == "call" and not copy.callees.get(event)):
        return False
    statement = listing.statement_of[event.position]
    said = takewhile(lambda one: one.text != ("=" if event.kind == "write" else ","), statement.head)
    if any(one.text in ("?", "&&", "||") for one in said):
        return False
    if event.kind == "write" and nest_fills(names.code, listing, copy, event, cell.object):
        return True
    if loop := next((one for one in statement.around() if one.kind == "loop"), None):
        # With a subscript such as `2 * j`, the range would have gaps.
        path = stretch_of(names.code, copy.function, listing.events(loop)).path
        nodes = [event.address] if event.kind == "write" else event.call.arguments
        moves = (step for one in nodes if one.is_pointer for step in path(one).steps if not step.is_steady)
        is_dense = all([factor for _, factor in one.amount.terms] == [one.size] for one in moves)
        is_sure = statement.parent is loop and JUMPS.isdisjoint(loop.names)
        return is_sure and is_dense and _covers(names, listing, loop, event, cell)
    may_leave = any(one.text in JUMPS and one.start < statement.start for one in listing.root.tokens)
    return not may_leave and len(copy.callers) == 1 and _fills(names, *copy.callers[0], cell)


def _covers(names: Names, listing: Listing, loop: Statement, event: Event, cell: Cell) -> bool:
    there, blocks = Names(names.memory, listing, [loop]), names.memory.of([cell])
    uses = names.code.shared(Uses, names.code.effects.near([cell]), False)
    for use in (one for one in uses.of_events(listing, [loop], there.events, [event]) if one.writes):
        for block in blocks:
            whole = there.whole(use.path, block, True)
            if whole and use.range and not use.range[0] and _is_all(there, whole, use.range[1]):
                return True
    return False


def _is_all(names: Names, table: MappedArray, end: Formula) -> bool:
    """A callee's range ends with the last element's pointer, and a loop's own with that element."""
    size = table.element.bytes
    count = end.divided(size) or (end + (size - POINTER_BYTES)).divided(size)
    length = table.length if table.named.is_pointer else str(table.named.type.bytes // size)
    return count is not None and names.scope.number(count) == length
