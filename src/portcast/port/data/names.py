"""Finds the names and extents that arrays have at one place in the source."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import inf

from portcast.port.data.arrays import MEASURED, MappedArray
from portcast.port.data.blocks import Block, Blocks, Memory
from portcast.port.data.gaps import may_have_gaps
from portcast.port.data.paths import Index
from portcast.port.data.sizes import length_of, text_of
from portcast.port.facts.code import FRAME, Function, ValueNode
from portcast.port.flow import library
from portcast.port.flow.anchors import Anchors
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.copies import Clone, Object, Pointee
from portcast.port.flow.effects import Cell
from portcast.port.flow.escapes import is_of_one_call
from portcast.port.flow.formulas import Formula, Path
from portcast.port.flow.guards import guard_of
from portcast.port.flow.lengths import Lengths
from portcast.port.flow.order import Moment
from portcast.port.flow.scope import Named, VisibleNames
from portcast.port.flow.stretch import stretch_of, targets_in
from portcast.port.flow.tables import POINTER_BYTES, Tables, place_of
from portcast.port.flow.uses import ByteRange, Use, spanned
from portcast.port.flow.ways import Way, covers_all_ways, ways_to
from portcast.port.source.statements import Statement


class Names:
    """Of arrays, just before a run of statements."""

    def __init__(self, memory: Memory, listing: Listing, span: Sequence[Statement]) -> None:
        self.memory, self.listing, self.span, self.code = memory, listing, span, memory.code
        self.function, self.scope = listing.function, VisibleNames(listing, span[0])
        self.events = [event for one in span for event in listing.events(one)]
        self.stretch = stretch_of(self.code, self.function, self.events)
        self._wholes: dict[tuple[Path, Block | None, bool], MappedArray | None] = {}

    def base(self, use: Use, block: Block) -> Path:
        """A fixed array in a struct is named by its member, and all else by its pointer."""
        is_member = block.size < (block.object.variable.type.bytes if block.object.variable else 0)
        return (
            use.path
            if is_member or (self.function.is_fortran and self.scope.spell(use.path, "array"))
            else use.path.pointer
        )

    def _blocks(self, path: Path, size: int) -> Blocks:
        return self.memory.of(Cell(one.object, one.offset, size or 1) for one in self.stretch.targets(path))

    def _named(self, path: Path, block: Block) -> Named | None:
        is_member = 0 < block.size < (block.object.variable.type.bytes if block.object.variable else 0)
        found = self.scope.spell(path)
        fitting = self.scope.spell(path, size=block.size) if is_member else None
        if fitting and fitting.type.kind == "record" and fitting.type.bytes == block.size:
            return fitting
        return (
            self.scope.spell(path, "array")
            if (is_member and found and found.type.kind == "record" and not found.is_pointer)
            or (is_member and found and found.type.bytes > block.size)
            else found
        )

    def whole(self, path: Path, block: Block, is_sure: bool) -> MappedArray | None:
        """All that this path names. `is_sure` if the statements use it whenever they run."""
        # One name may stand for many blocks, and which is meant matters only within a variable.
        key = (path, block if block.object.variable else None, is_sure)
        if key not in self._wholes:
            self._wholes[key] = self._whole(path, block, is_sure)
        return self._wholes[key]

    def _whole(self, path: Path, block: Block, is_sure: bool) -> MappedArray | None:
        named = self._named(path, block) if path.is_steady else None
        if named is None:
            return None
        targets = [one for one in self.stretch.targets(path) if one.object.is_data]
        made = MappedArray(named.text, named=named, path=path, blocks=self._blocks(path, named.type.bytes))
        if self.function.is_fortran:
            return self._in_fortran(made, is_sure)
        if not named.is_pointer:
            return (
                replace(made, is_whole=all(one.object.variable for one in targets))
                if named.type.bytes
                and named.type.is_mappable
                and (not named.type.is_library or named.type.tag == "array")
                else None
            )
        if named.container and named.text.endswith(".data()"):
            return replace(made, length=f"{named.container}.size()", is_whole=not named.is_view)
        has_moved = any(one.has_moved for one in targets)
        if not targets or not named.type.bytes:
            return None
        is_a_row = has_moved and self._first_row(path) == path
        if has_moved and self.code.shared(Tables).starting_row(self.stretch, path) != path:
            if not (moved := self._from_its_start(made, is_a_row)):
                return None
            made = moved
        if is_a_row and not is_sure and any(self._can_be_null(one.pointer) for one in path.loads()):
            return None  # a missing table has no first row
        if made.blocks & self.memory.guarded:
            if (guard := guard_of(self.scope, self.stretch, path)) is None:
                return None
            made = replace(made, named=named._replace(guard=guard))
        if all(
            one.object.variable and one.object.variable.type.kind != "array" and named.type.kind == "record"
            for one in targets
        ):
            return replace(made, length="1")
        objects = {one.object for one in targets}
        if objects & self.memory.measured:
            length = MEASURED if all(one.event and library.is_malloc(one.event) for one in objects) else None
        else:
            length = length_of(self.scope, path, named.type)
        if length is None:
            return None
        is_doubtful = not is_sure and not covers_all_ways(
            [[it for it in self._branches(one) if it not in self._usual] for one in objects]
        )
        can_be_null = self._can_be_null(path) and not is_a_row  # the first row is not there to test
        if is_doubtful and not can_be_null and not made.named.guard:
            return None
        return replace(
            made,
            length=length,
            may_be_absent=length != MEASURED
            and not is_sure
            and can_be_null
            and (is_doubtful or self._is_given_null(path)),
        )

    def _from_its_start(self, made: MappedArray, is_a_row: bool) -> MappedArray | None:
        """Of a pointer that has been moved, such as to count from 1. That is the last resort."""
        anchors, objects = self.code.shared(Anchors), {one.object for one in made.blocks}
        is_measured = bool(objects & self.memory.measured)
        if not (is_measured or is_a_row or all(map(anchors.of, objects))):
            return None
        offset = anchors.offset(self.stretch, made.path)
        if not offset or not all(one.kind == "heap" for one in objects):
            return None
        is_inside = not offset.bytes or offset.bytes.sign > 0
        is_attached = any(one in self.memory.attached or one in self.memory.tables for one in made.blocks)
        first = (offset.bytes * -1).divided(made.named.type.bytes)
        start = None if first is None else text_of(self.scope, first)
        # A kernel finds an array by a pointer outside it only if its own clause has the length.
        if not start or (not is_inside and (is_attached or not is_measured)):
            return None
        return replace(made, start=start, pins=offset.pins, is_entered=is_inside)

    def _first_row(self, path: Path) -> Path | None:
        return self.code.shared(Tables).first_row(self.stretch, path)

    def _can_be_null(self, path: Path) -> bool:
        return any(one.object.kind == "null" for one in self.stretch.targets(path))

    def _is_given_null(self, path: Path) -> bool:
        return path.root.kind == "argument" and not path.steps

    @cached_property
    def _usual(self) -> set[Way]:
        """The arms in which most of the kernels' arrays are allocated.

        No run that has kernels can avoid them.
        """
        objects = {one.object for one in self.memory.blocks if one.object.kind == "heap"}
        counts = Counter(way for one in objects for way in self.code.shared(ways_to, one))
        return {way for way, count in counts.items() if count > max(2, 0.9 * len(objects))}

    def _branches(self, made: Object) -> list[Way]:
        """The arms that decide whether it is allocated, from the outermost, but for those around these
        statements.
        """
        ways = self.code.shared(ways_to, made)
        return [one for one in ways if self._here.isdisjoint(one.branch.arms[one.arm])]

    @cached_property
    def _here(self) -> set[Statement]:
        return {self.span[0], *self.span[0].around()}

    def _in_fortran(self, made: MappedArray, is_sure: bool) -> MappedArray | None:
        named, path = made.named, made.path
        if named.descriptor:
            is_own = named.descriptor.is_allocatable
            if not is_own and made.blocks & self.memory.strided and may_have_gaps(self.listing, path):
                return None
            if not is_own and is_sure and self._is_only_allocated(path):
                return made
            return replace(
                made, is_whole=is_own, may_be_absent=not is_sure and (is_own or self.is_optional(path))
            )
        is_given = path.root.kind == "argument" and path.root.key != FRAME and not path.steps
        if named.type.kind == "array" and is_given and not self.is_trusted(path, named, is_sure):
            return None
        is_whole = (not is_given and path.root.kind != "node") or all(
            one.object.owner and one.object.owner.function is self.function for one in made.blocks
        )
        return (
            None
            if named.type.pointer_offsets and not named.type.bytes
            else replace(made, is_whole=is_whole, may_be_absent=self.is_optional(path))
        )

    def _is_only_allocated(self, path: Path) -> bool:
        """Whether this Fortran pointer is a component that nothing but `allocate` gives a target."""
        place, effects = place_of(path), self.code.effects
        if not place or not place.steps or not (cells := self.stretch.cells(place, POINTER_BYTES)):
            return False
        writers = (one for cell in effects.near(cells) for one in effects.writers.get(cell, ()))
        return all(
            event.kind == "write"
            and not any(
                one.object.is_data
                for _, some in self.code.pointers.held_in(copy, event.value)
                for one in some
            )
            for copy, event in writers
        )

    def is_optional(self, path: Path) -> bool:
        position = path.root.key
        return (
            path.root.kind == "argument"
            and isinstance(position, int)
            and position >= 0
            and self.function.parameters[position].is_optional
        )

    def is_trusted(self, path: Path, named: Named, is_sure: bool) -> bool:
        """Whether the real array has at least the shape that this dummy argument declares."""
        targets = [one for one in self.stretch.targets(path) if one.object.is_data]
        sizes = [
            one.object.variable.type.bytes
            for one in targets
            if one.object.variable and one.object.variable.type.bytes
        ]
        is_a_guess = (
            named.type.is_open
            or named.type.bytes == named.type.target.bytes
            or any(one < named.type.bytes for one in sizes)
        )
        has_stand_in = (
            not is_sure
            and len({one.object for one in targets})
            > len(
                {(one.object.owner, one.object.event and one.object.event.place.line > 0) for one in targets}
            )
            and self._is_switched()
        )
        return not (
            is_a_guess or has_stand_in or _starts_inside(self.code, self.function, path.root.key, set())
        )

    def _is_switched(self) -> bool:
        """Whether a condition that does not change in these statements may skip a part of them."""
        tests = (
            one
            for one in self.events
            if one.kind == "test" and self.listing.statement_of[one.position].kind == "branch"
        )
        return any(self.stretch.number(one.value).is_steady for one in tests)

    def section(
        self, path: Path, block: Block, covered: ByteRange | None, from_start: bool = False
    ) -> MappedArray | None:
        """Those bytes of an array of C."""
        named = (
            self._named(path, block) if path.is_steady and covered and not self.function.is_fortran else None
        )
        element = named and (
            named.type if named.is_pointer else named.type.target if named.type.kind == "array" else None
        )
        if not named or not covered or not element or not element.bytes or block in self.memory.guarded:
            return None
        first, end = (one.divided(element.bytes) for one in covered)
        if first is None or end is None:
            return None
        if from_start and first.sign > 0 and not any(one.has_moved for one in self.stretch.targets(path)):
            first = Formula()
        start, length = self.scope.number(first), self.scope.number(end - first)
        size = (end - first).constant
        if not start or not length or (size is not None and size <= 0):
            return None
        return MappedArray(
            named.text,
            length,
            start,
            named=named,
            path=path,
            blocks=self._blocks(path, 1),
            is_whole=False,
            bytes=size and size * element.bytes,
        )

    def cover(
        self, uses: Sequence[Use], block: Block, may_be_part: bool = True, is_part: bool = False
    ) -> list[MappedArray] | None:
        """Names for all that these uses reach of a block.

        `is_part` if only a part of it may be on the device.
        """
        by_path: dict[Path, list[Use]] = defaultdict(list)
        for use in uses:
            by_path[self.base(use, block)].append(use)
        starts: dict[Path, bool] = defaultdict(bool)
        for path, some in by_path.items():
            starts[self._first_row(path) or path] |= any(one.is_sure for one in some)
        wholes = [self.whole(path, block, is_sure) for path, is_sure in starts.items()]
        found, is_fortran = list(filter(None, wholes)), self.function.is_fortran
        is_entered = any(one.is_inside for one in uses) and not all(one.is_whole for one in found)
        # Two names of one dummy's parts might overlap, and a part on the device takes no whole update.
        is_clear = (
            len(found) == 1 or all(one.is_whole for one in found) or len({one.blocks for one in found}) > 1
        )
        is_named = (
            len(found) == len(wholes)
            and (is_clear or not may_be_part)
            and not (is_entered if is_fortran else is_part)
        )
        is_single = self.code.shared(Lengths).is_single(block.object) and all(
            len(one.blocks) == 1 for one in found
        )
        if is_named and (len(found) == 1 or not is_single):
            return found
        by_object = (
            None
            if is_part or block in self.memory.tables
            else self.by_object(block, any(one.is_sure for one in uses))
        )
        if by_object or is_named:
            return by_object or found
        parts = [
            self.section(path, block, self.reach(some), from_start=True) for path, some in by_path.items()
        ]
        is_apart = len({one.blocks for one in parts if one}) in (1, len(parts))
        return list(filter(None, parts)) if may_be_part and all(parts) and is_apart else None

    def still_names(self, array: MappedArray, count: int) -> bool:
        """After the statements.

        Pointers that take turns may change places, if all `count` of them are named.
        """
        said = set(re.findall(r"\w+", f"{array.text} {array.start} {array.length} {array.subscripts}"))
        if array.named.type.is_number and not (array.named.is_pointer or array.length):
            said -= {array.text}  # a new value leaves a variable where it is
        is_kept = all(self.stretch.keeps(one, 8) for one in array.path.loads()) and not said & self._changed
        return is_kept or (
            count > 1
            and array.is_whole
            and not set(re.findall(r"\w+", array.length)) & self._changed - {array.text}
        )

    @cached_property
    def _changed(self) -> set[str]:
        stores = (
            one for one in self.events if one.kind in ("set", "write") and one.address.operation == "variable"
        )
        return {one.address.detail.name for one in stores if one.type.kind in ("integer", "pointer")}

    @staticmethod
    def reach(uses: Sequence[Use]) -> ByteRange | None:
        """The bytes that they use for certain, if the others lie within them."""
        sure = spanned(one.range for one in uses if one.is_sure)
        return sure if sure and sure == spanned([sure, *(one.range for one in uses)]) else None

    def by_object(self, block: Block, is_sure: bool = False) -> list[MappedArray] | None:
        """Whatever path the statements take to it. Pointers that take turns are all named."""
        index = self.code.shared(Index, self.function)
        copies = [
            copy for copy in self.code.pointers.copies[self.function] if index.paths(copy).get(block.object)
        ]
        found: dict[MappedArray, MappedArray] = {}
        for copy in copies:
            paths, lengths = index.paths(copy), self.code.shared(Lengths)
            family = {
                one: index.objects(copy, one)
                for one in (self._first_row(its) or its for its in paths[block.object])
            }
            arrays = {
                one: made
                for one in family
                if (made := self.whole(one, block, is_sure))
                and made.is_whole
                and block in made.blocks
                and not made.is_smaller_than(block)
                and self._is_set(copy, made)
            }
            exact = [
                made
                for one, made in arrays.items()
                if len(family[one]) == 1
                and (lengths.is_single(block.object) or self._is_its_own(copy, block))
            ]
            owning = [
                made
                for one, made in arrays.items()
                if (
                    (made.named.descriptor and made.named.descriptor.is_allocatable)
                    or made.text.endswith(".data()")
                )
                and all(
                    lengths.is_single(it.object) and not self._is_in_an_array(it)
                    for it in targets_in(self.code, copy, Path(one.root, one.steps[:-1]))
                )
            ]
            objects = set().union(*(family[one] for one in arrays))
            turns = (
                list(arrays.values())
                if len(arrays) >= len(objects) > 1 and all(map(lengths.is_single, objects))
                else []
            )
            if not (
                chosen := sorted(exact, key=lambda one: (len(one.text), one.text))[:1] or owning or turns
            ):
                return None
            found |= {one: one for one in chosen}
        return list(found) or None

    def _is_its_own(self, copy: Clone, table: Block) -> bool:
        is_here = table in self.memory.table_blocks and table.object.owner is copy
        is_once = bool(table.object.event and not copy.function.graph.cycle(table.object.event.position))
        return is_here and is_once and is_of_one_call(self.code, table.object)

    def _is_in_an_array(self, member: Pointee) -> bool:
        """Whether it stands for that member of many elements, of which a path names the first alone."""
        effects = self.code.effects
        cells = effects.near([Cell(member.object, member.offset, POINTER_BYTES)])
        return any(
            one.object is member.object and one.has_moved
            for cell in cells
            for copy, event in effects.readers.get(cell, ())
            for one in copy.targets(event.address)
        )

    def _is_set(self, copy: Clone, array: MappedArray) -> bool:
        """Whether its pointers have their values by now. An allocatable is at worst not allocated."""
        path = array.path
        if isinstance(node := path.root.key, ValueNode) and self.scope.versions(node.detail) != [node]:
            return False
        position = self.listing.position(self.span[0])
        now = self.code.order.during(copy, position)[0]
        for place in list(path.loads())[: -1 if array.named.descriptor else None]:
            if place.root.variable in self.function.parameters:
                continue
            earliest, own = self.code.shared(_first_stores, copy, place)
            if earliest >= now and own >= position:
                return False
        return True


def _first_stores(code: Code, copy: Clone, place: Path) -> tuple[Moment, float]:
    """When this pointer first gets a value: in the whole run, and among the events of this copy."""
    cells = code.effects.near(Cell(one.object, one.offset, 8) for one in targets_in(code, copy, place))
    writers = [
        (its, event.position)
        for cell in cells
        for its, event in code.effects.writers.get(cell, ())
        if event.value.operation not in ("int", "constant")
    ]
    return (
        min((code.order.during(*one)[0] for one in writers), default=(inf,)),
        min((position for its, position in writers if its is copy), default=inf),
    )


def _starts_inside(
    code: Code, function: Function, position: object, seen: set[tuple[Function, object]]
) -> bool:
    """Whether a caller passes an element for this array, as LAPACK's callers do."""
    seen.add((function, position))
    for caller, call in code.pointers.callers(function):
        node = next((one.plain for at, one in enumerate(call.call.arguments) if at == position), None)
        if node and node.operation in ("index", "pointer_plus") and stretch_of(code, caller).path(node).shift:
            return True
        if (
            node
            and node.operation == "argument"
            and (caller, node.detail) not in seen
            and _starts_inside(code, caller, node.detail, seen)
        ):
            return True
    return False
