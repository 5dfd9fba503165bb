"""What each function reads, writes, allocates and frees, solved from the leaves up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from portcast.port.facts.code import Event, Function
from portcast.port.flow import library
from portcast.port.flow.copies import Clone, Object, Pointee
from portcast.port.flow.pointers import Pointers

ALL = 1 << 60  # bytes, to the end of an object


class Cell(NamedTuple):
    """Bytes of an object. All elements of an array count as its first."""

    object: Object
    offset: int
    size: int

    def meets(self, other: "Cell") -> bool:
        return self.offset < other.offset + other.size and other.offset < self.offset + self.size


Cells = frozenset[Cell]
NONE: Cells = frozenset()


class Effect(NamedTuple):
    reads: Cells = NONE
    writes: Cells = NONE
    remakes: Cells = NONE  # whole objects that it allocates or frees


_IDLE = Effect()


def combined(effects: Iterable[Effect]) -> Effect:
    some = [one for one in effects if one is not _IDLE]
    if len(some) < 2:
        return some[0] if some else _IDLE
    return Effect(*(NONE.union(*column) for column in zip(*some, strict=True)))


def cells_at(targets: Iterable[Pointee], size: int) -> Cells:
    return frozenset(Cell(one, at, size or ALL) for one, at, _ in targets if one.is_data)


def extent(target: Pointee, size: int) -> Cell:
    """All that code can reach from a pointer to something of this size, without leaving its array."""
    one, at, _ = target
    if one.variable is None or one.variable.type.kind != "record":
        return Cell(one, at, size) if size and one.pointers else Cell(one, 0, ALL)
    for start, length in one.variable.type.arrays():
        if start <= at < start + length and size <= length:
            return Cell(one, start, length)
    return Cell(one, at, size or (ALL if not at else 8))


class Effects:
    def __init__(self, pointers: Pointers) -> None:
        self._pointers = pointers
        self._known: dict[Object, set[Cell]] = defaultdict(set)
        self.writers: dict[Cell, list[tuple[Clone, Event]]] = defaultdict(list)
        self.readers: dict[Cell, list[tuple[Clone, Event]]] = defaultdict(list)
        self.remakers: dict[Cell, list[tuple[Clone, Event]]] = defaultdict(list)
        self.summaries: dict[Clone, Effect] = {}
        self.of, self._near = cache(self._of), cache(self._meeting)
        self._solve()

    def _solve(self) -> None:
        order = _leaves_first([self._pointers.copies[one][0] for one in self._pointers.roots])
        own = {copy: self._own(copy) for copy in order}
        callees = {
            copy: {one for call in copy.function.calls for one in copy.called_at(call)} for copy in order
        }
        waiting = set(order)
        while waiting:  # more than once only for recursion
            for copy in (one for one in order if one in waiting):
                waiting.remove(copy)
                whole = combined([own[copy], *(self.summaries.get(one, _IDLE) for one in callees[copy])])
                mine = [
                    cell for one in copy.objects.values() if one.variable for cell in self._known.get(one, ())
                ]
                summary = Effect(*(cells.difference(mine) for cells in whole)) if mine else whole
                if summary != self.summaries.get(copy):
                    self.summaries[copy] = summary
                    waiting.update(caller for caller, _ in copy.callers if caller in self.summaries)

    def _own(self, copy: Clone) -> Effect:
        found: tuple[set[Cell], ...] = set(), set(), set()
        for event in copy.function.events:
            if event.kind in ("read", "write", "call"):
                indices = (self.readers, self.writers, self.remakers)
                for cells, index, own in zip(self.direct(copy, event), indices, found, strict=True):
                    own.update(cells)
                    for cell in cells:
                        index[cell].append((copy, event))
        for cell in set[Cell]().union(*found):
            self._known[cell.object].add(cell)
        return Effect(*map(frozenset, found))

    def direct(self, copy: Clone, event: Event) -> Effect:
        """Without what the program's own functions do."""
        if event.kind == "read":
            return Effect(reads=cells_at(copy.targets(event.address), event.type.bytes))
        if event.kind == "write":
            return Effect(writes=cells_at(copy.targets(event.address), event.type.bytes))
        return self._library(copy, event) if event.kind == "call" and not copy.callees.get(event) else _IDLE

    def _library(self, copy: Clone, call: Event) -> Effect:
        name, given = library.name_of(call), call.call.arguments
        if library.size_arguments(call) or library.frees(call):
            freed = cells_at(copy.targets(given[0]), 0) if library.frees(call) else NONE
            made = [Cell(copy.objects[call], 0, ALL)] if call in copy.objects else []
            filled = made if name in ("calloc", "realloc", "mmap", "mmap64") else []
            filled = list(cells_at(copy.targets(given[0]), 8)) if name == "posix_memalign" else filled
            whole = frozenset([*made, *(Cell(one.object, 0, ALL) for one in freed)])
            return Effect(whole if name == "realloc" else NONE, frozenset(filled), whole)
        reads, writes = set[Cell](), set[Cell]()
        is_sized = name in (*library.COPIES, "memset")
        size = given[2].detail if is_sized and given[2].operation == "int" else 0
        for position, node in enumerate(given if name != "assume_aligned" else ()):
            near = [
                extent(one, size or (0 if is_sized else node.pointee.bytes))
                for one in copy.targets(node)
                if one.object.is_data
            ]
            is_flat = is_sized or name.startswith("_gfortran_st_")
            is_flat |= node.pointee.is_library and name.startswith("_Z")  # a stream or a string
            far = [] if is_flat else list(_beyond(near, is_deep=node.pointee.kind != "descriptor"))
            reads.update([] if is_sized and not position else near + far)
            if (
                name.startswith(("_gfortran_transfer", "_gfortran_internal"))
                and node.pointee.kind == "descriptor"
            ):
                writes.update(far if name.endswith(("transfer_array", "unpack")) else ())
            elif library.may_write(call, position):
                writes.update(near + far)
        kept = self._pointers.kept.get(library.user_of_kept(call), ())
        used = [extent(one, 0) for one in kept if one.object.is_data]
        return Effect(frozenset([*reads, *used]), frozenset([*writes, *used]))

    def in_copy(self, copy: Clone, event: Event) -> Effect:
        called = copy.called_at(event) if event.kind == "call" else []
        return combined([self.direct(copy, event), *(self.summaries.get(one, _IDLE) for one in called)])

    def _of(self, function: Function, event: Event) -> Effect:
        """In any copy of the function."""
        return combined(self.in_copy(copy, event) for copy in self._pointers.copies[function])

    def _meeting(self, cell: Cell) -> Cells:
        return frozenset(one for one in self._known.get(cell.object, ()) if one.meets(cell))

    def near(self, cells: Iterable[Cell]) -> Cells:
        """Those of any effect that share a byte with these."""
        return NONE.union(*map(self._near, cells))


def _beyond(cells: list[Cell], is_deep: bool) -> Iterator[Cell]:
    """What the pointers in these cells lead to."""
    seen, waiting = set(cells), list(cells)
    while waiting:
        cell = waiting.pop()
        held = (
            some for at, some in cell.object.pointers.items() if cell.offset <= at < cell.offset + cell.size
        )
        for found in {extent(one, 0) for some in held for one in some if one.object.is_data} - seen:
            seen.add(found)
            waiting += [found] if is_deep else []
            yield found


def _leaves_first(roots: list[Clone]) -> list[Clone]:
    order, seen, waiting = list[Clone](), set[Clone](), [(one, False) for one in roots]
    while waiting:
        copy, is_done = waiting.pop()
        if is_done:
            order.append(copy)
        elif copy not in seen:
            seen.add(copy)
            waiting += [
                (copy, True),
                *((one, False) for call in copy.function.calls for one in copy.called_at(call)),
            ]
    return order
