"""The pieces of memory that kernels use. Each is on the device as a whole, or not at all."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from portcast.port.data.gaps import hands_on_gaps
from portcast.port.facts.code import Event, Function
from portcast.port.flow import library
from portcast.port.flow.anchors import Anchors
from portcast.port.flow.code import Code
from portcast.port.flow.copies import Object
from portcast.port.flow.effects import ALL, Cell, Cells
from portcast.port.flow.shapes import is_assignment, may_change_shape
from portcast.port.flow.stretch import stretch_of
from portcast.port.flow.uses import Uses
from portcast.port.kernel.chains import moved_tables
from portcast.port.kernel.kernel import Handle, PortedLoop

Block = Cell
Blocks = frozenset[Block]


def leads_to(place: Cell, block: Block) -> bool:
    return any(one.object is block.object for one in place.object.pointers.get(place.offset, ()))


def _leads_outside(kernel: PortedLoop, handle: Handle) -> bool:
    """Whether its pointer is known to have been moved, and may be before its array's start."""
    code, function = kernel.listing.code, kernel.listing.function
    stretch = stretch_of(code, function, kernel.listing.events(kernel.statement))
    if function.is_fortran or not handle.named.is_pointer:
        return False
    has_moved = any(one.has_moved and one.object.kind == "heap" for one in stretch.targets(handle.path))
    offset = code.shared(Anchors).offset(stretch, handle.path) if has_moved else None
    return bool(offset and offset.bytes and offset.bytes.sign <= 0)


def _on_the_device(kernel: PortedLoop) -> set[Event]:
    """The host works out some values before the launch, and stores the sums after it."""
    events, own = kernel.listing.events(kernel.statement), kernel.launches[0].roles.own
    path = stretch_of(kernel.listing.code, kernel.listing.function, events).path
    found = {one for one in events if one.kind not in ("read", "write") or path(one.address) not in own}
    return found.difference(kernel.on_host)


class Memory:
    def __init__(
        self, code: Code, kernels: Sequence[PortedLoop], measured: frozenset[Object] = frozenset()
    ) -> None:
        self.code, self._pieces = code, defaultdict[Object, list[Block]](list)
        cells = {cell for kernel in kernels for one in kernel.handles for cell in one.cells}
        self.declared = frozenset(
            Cell(code.pointers.statics[one.key], 0, ALL) for kernel in kernels for one in kernel.statics
        )
        for cell in sorted(cells | self.declared, key=lambda one: (one.object.serial, one.offset, -one.size)):
            pieces = self._pieces[cell.object]
            if pieces and pieces[-1].meets(
                cell
            ):  # the fixed arrays of one struct stay apart, unless it is used whole
                last = pieces.pop()
                cell = Cell(cell.object, last.offset, max(last.size, cell.offset + cell.size - last.offset))
            pieces.append(cell)
        self.blocks = [one for some in self._pieces.values() for one in some]
        self.cells: dict[Block, Cells] = {one: code.effects.near([one]) for one in self.blocks}
        self._wanted = frozenset[Cell]().union(*self.cells.values())
        self.written = self.of(
            cell for kernel in kernels for one in kernel.handles if one.is_written for cell in one.cells
        )
        links = [(one.cells, one.link) for kernel in kernels for one in kernel.handles if one.link]
        self.tables: dict[Block, Cells] = {}  # the places through which kernels reach each block of rows
        for block, link in ((it, one) for some, one in links if one.kind == "rows" for it in self.of(some)):
            leading = {one for one in link.places if leads_to(one, block)}
            self.tables[block] = self.tables.get(block, frozenset()) | leading
        self.attached = self.of(one for some, link in links if link.kind == "member" for one in some)
        self.table_blocks = self.of(one for some in self.tables.values() for one in some)
        flat = self.of(one for some, link in links if link.kind == "flat" for one in some)
        self.undivided = self.table_blocks | flat  # no hold may take a part of one
        self.ends = {cell for _, one in links if one.has_end for cell in one.places}  # of vectors
        handles = [(its, one) for its in kernels for one in its.handles]
        carried = self.of(one for some, link in links if link.kind == "table" for one in some)
        # Fortran's tables, which come and go with their rows. Any other use of one rules that out.
        self.carried = carried - self.of(
            cell for _, one in handles if not one.link or one.link.kind != "table" for cell in one.cells
        )
        self.results = {cell for _, link in links if link.kind == "table" for cell in link.places}
        self.on_the_device = {event for one in kernels if carried for event in _on_the_device(one)}
        self.guarded = self.of(cell for _, one in links for cell in one.optional)
        outside = self.of(cell for its, one in handles if _leads_outside(its, one) for cell in one.cells)
        moved = self.of(cell for its in kernels for one in moved_tables(its) for cell in one.cells)
        # The allocator is asked for their lengths.
        self.measured = measured | {
            one.object for one in self.guarded | outside | moved if one.object.kind == "heap"
        }
        self.used, self.remade = cache(self._used), cache(self._remade)

    def of(self, cells: Iterable[Cell]) -> Blocks:
        return frozenset(
            one for cell in cells for one in self._pieces.get(cell.object, ()) if one.meets(cell)
        )

    def _used(self, function: Function, event: Event) -> Blocks:
        """Those that it reads or writes."""
        if event.kind not in ("read", "write", "call"):
            return frozenset()
        effect = self.code.effects.of(function, event)
        found = self.of((self._wanted & effect.reads) | (self._wanted & effect.writes))
        return found & self.strided if event.symbol in library.PACKING else found

    def uses(self, blocks: Iterable[Block]) -> Uses:
        some = frozenset(blocks)
        return self.code.shared(
            Uses, frozenset().union(*(self.cells[one] for one in some)), bool(some & self.strided)
        )

    def _remade(self, function: Function, event: Event) -> Blocks:
        """Those that it allocates or frees."""
        if event.kind != "call" or not (
            found := self.of(self._wanted & self.code.effects.of(function, event).remakes)
        ):
            return frozenset()
        listing = self.code.listing_if_any(function)
        statement = listing.statement_of[event.position] if listing else None
        if (
            listing
            and statement
            and is_assignment(listing, statement)
            and not may_change_shape(listing, statement)
        ):
            return frozenset()
        if callees := self.code.pointers.callees(function, event):
            return found & frozenset().union(*(self._remade_in(one) for one in callees))
        is_packing = (
            listing and statement and any(one.symbol in library.PACKING for one in listing.own[statement])
        )
        return found & self.strided if is_packing else found

    def _remade_in(self, function: Function) -> Blocks:
        known = self._remakers
        if function not in known:
            known[function] = frozenset(self.blocks)  # what a recursive call sees
            known[function] = frozenset().union(*(self.remade(function, one) for one in function.calls))
        return known[function]

    @cached_property
    def _remakers(self) -> dict[Function, Blocks]:
        return {}

    @cached_property
    def strided(self) -> Blocks:
        """Those of which Fortran hands on a section with gaps.

        No directive takes one, and a call may pack it.
        """
        found: set[Block] = set()
        for function in (one for one in self.code.pointers.copies if one.is_fortran):
            for event in (
                one
                for one in function.events
                if one.kind == "write"
                and one.value.is_pointer
                and one.address.operation == "member"
                and one.address.inputs[0].pointee.kind == "descriptor"
            ):
                blocks = self.of(
                    Cell(one.object, one.offset, 1)
                    for one in self.code.pointers.targets(function, event.value)
                )
                listing = self.code.listing_if_any(function) if blocks else None
                if listing and hands_on_gaps(listing, listing.statement_of[event.position]):
                    found |= blocks
        return frozenset(found)
