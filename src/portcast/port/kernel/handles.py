"""What a kernel takes from outside when the device has a memory of its own: arrays, structs and numbers."""

from collections.abc import Iterator
from functools import cached_property

from portcast.port.facts.code import Event, ValueNode, is_in_descriptor
from portcast.port.facts.types import Type
from portcast.port.flow.effects import ALL, Cell, Cells, extent
from portcast.port.flow.formulas import Path
from portcast.port.flow.loops import control_of
from portcast.port.flow.scope import Named
from portcast.port.flow.shapes import is_never_made
from portcast.port.kernel.algorithms import Algorithm
from portcast.port.kernel.body import Body, MemoryAccess
from portcast.port.kernel.chains import Chains, is_linked
from portcast.port.kernel.copies import copied_arrays
from portcast.port.kernel.expansions import range_parts, ranged_elements
from portcast.port.kernel.followed import UNIFIED, FollowedPointers
from portcast.port.kernel.kernel import Handle, PortedLoop, ReadValue, is_among
from portcast.port.kernel.roles import mentions_of
from portcast.port.kernel.struct_sums import stores_a_class_table
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Tokens


class Handles:
    """Fills in a kernel's `handles`, `values` and `ranged`."""

    def __init__(self, body: Body, kernel: PortedLoop) -> None:
        self._body, self._kernel, self._scope, self._stretch = body, kernel, body.scope, body.stretch
        self._own = {path for launch in kernel.launches[:1] for path in launch.roles.own}
        self._own |= {
            path for launch in kernel.launches if launch.level == "threads" for path in launch.roles.own
        }
        self._handles: dict[Path, Handle] = {}
        self._values: dict[str, ReadValue] = {}
        self._deep: dict[Path, Event] = {}  # Fortran's variables that hold allocatables or pointers
        self._served: set[Event] = set()  # calls that are rewritten
        self._written = body.code.effects.near(
            cell for one in body.shared if one.writes and not self._is_own(one.path) for cell in one.cells
        )
        self._chains = Chains(body, self._handle)
        if isinstance(algorithm := next(iter(kernel.expansions.get(body.statement, ())), None), Algorithm):
            self._of_algorithm(algorithm)
        elif body.statement in kernel.expansions and not body.function.is_fortran:
            self._of_copy()
        else:
            self._leave_results_to_the_host()
            self._leave_out_operators()
            self._hoist_limits()
            self._chains.relocate(
                one for one in self._used() if one.origin[1].kind == "read" and one.type.is_pointer
            )
            self._of_calls()
            self._of_events()
            followed = FollowedPointers(body, self._chains, self._used())
            followed.link_pointers()
            followed.link_copied_structs()
            self._drop_inner_mentions()
            followed.check(self._handles.values(), self._values.values())
        for path, event in self._deep.items():
            if not is_linked(handle := self._handles[path], "table"):
                raise RefusalError(
                    f"{body.place(event)} uses all of `{handle.named.text}`, "
                    "which holds allocatables or pointers",
                    UNIFIED,
                )
        kernel.handles, kernel.values = list(self._handles.values()), list(self._values.values())

    def _is_own(self, path: Path) -> bool:
        is_whole = path.root.kind == "variable" or path in self._own or path.array in self._own
        return is_whole and is_among(path, self._own)

    def _used(self) -> list[MemoryAccess]:
        """What the device itself reads and writes of the data from outside."""
        return [
            one for one in self._body.shared if one.event not in self._served and not self._is_own(one.path)
        ]

    def _of_algorithm(self, algorithm: Algorithm) -> None:
        for tokens, (path, named, *_), is_written in algorithm.arrays():
            handle = self._handles.setdefault(path, Handle(path, named, self._cells(path, named), False))
            handle.is_written |= is_written
            handle.mentions.append(tokens)

    def _of_copy(self) -> None:
        for position, (path, named) in enumerate(copied_arrays(self._body)):
            cells = self._cells(path, named)
            self._handles.setdefault(
                path, Handle(path, named, cells, is_written=not position, is_read=bool(position))
            )

    def _cells(self, path: Path, named: Named) -> Cells:
        targets = [
            one for one in self._stretch.targets(path) if one.object.is_data and not is_never_made(one.object)
        ]
        is_part = not (named.is_pointer or named.descriptor) and (
            path != path.pointer or path.root.kind == "variable"
        )
        size = named.type.bytes if is_part else 0
        found = (
            Cell(one.object, one.offset, size)
            if size
            else Cell(one.object, 0, ALL)
            if not one.object.variable
            else extent(one, named.type.bytes)
            for one in targets
        )
        return frozenset(found)

    def _leave_results_to_the_host(self) -> None:
        """It runs what is left of a statement such as `total = sum(a)`."""
        if any(not one.ranges for one in self._kernel.expansions.get(self._body.statement, [])[-1:]):
            stores = [
                one.event for one in self._body.shared if one.writes and not self._body.repeats(one.event)
            ]
            self._served.update(stores)
            self._kernel.on_host += stores

    def _leave_out_operators(self) -> None:
        """A sum that is written member by member no longer calls its own."""
        sums = (one for launch in self._kernel.launches for one in launch.roles.struct_sums)
        for statement in (it for one in sums if one.is_by_member for it in one.statements):
            self._served.update(filter(stores_a_class_table, self._body.listing.events(statement)))

    def _hoist_limits(self) -> None:
        """Compilers differ in where they work out the limits of the loops that they share out."""
        body, launch = self._body, self._kernel.launches[0]
        for loop in (
            one
            for launch in self._kernel.launches
            if launch.level != "lanes"
            for one in launch.loops
            if one.kind == "loop"
        ):
            control, own = control_of(loop, body.function.is_fortran), body.listing.own.get(loop, [])
            reads = [
                one
                for one in body.shared
                if one.event in own
                and not one.writes
                and not self._is_own(one.path)
                and not self._is_plain(one.path, one.type)
            ]
            needs_array = any(
                one.path.shift
                or not one.is_own
                or any(it.kind == "shift" for it in one.path.steps)
                or self._is_first_element(one.path)
                for one in reads
            )
            if control and needs_array and launch:
                self._served.update(own)
                self._kernel.on_host += [one.event for one in reads]
                kind = body.scope.type_of(control.counter) or next(
                    one.type for one in body.function.variables if one.name == control.counter
                )
                for part, word in ((control.first, "first"), (control.limit, "limit")):
                    if len(part) > 1:
                        text = body.listing.source.spelling(part)
                        made = ReadValue(text, kind, [], f"{control.counter}_{word}")
                        self._values.setdefault(text, made).mentions.append(part)

    def _is_first_element(self, path: Path) -> bool:
        named = self._scope.spell(path)
        return bool(named and (named.type.kind == "array" or named.descriptor))

    def _is_plain(self, path: Path, kind: Type) -> bool:
        """A variable that every compiler gives a kernel by value."""
        named = self._scope.spell(path, size=kind.bytes)
        if not named or named.is_pointer or not named.text.isidentifier() or named.type.kind == "array":
            return False
        if self._body.function.is_fortran:
            return (
                not any(path.loads())
                and path.root.kind != "node"
                and not (named.is_shared_storage and path.root.variable and path.root.variable.is_common)
            )
        return path.root.kind == "variable"

    def _of_calls(self) -> None:
        """Accessors and the like read pointers from objects that stay on the host."""
        body = self._body
        for loop in (one for one in body.statement.walk() if range_parts(one)):
            if found := ranged_elements(body, loop):
                (path, elements), first = found, body.listing.own[loop][0]
                self._kernel.ranged[loop] = self._handle(path, first, is_named=False, named=elements)
                self._served.update(
                    one
                    for one in body.listing.own[loop]
                    if (one.kind == "call" and one.call.name in ("begin", "end"))
                    or (one.kind == "set" and one.value.is_pointer)
                )
            elif any(loop in one.loops for one in self._kernel.launches):
                raise RefusalError(f"{body.listing.where(loop)} ranges over a row, and cannot get an index")
        for call in (
            one
            for one in body.events
            if one.kind == "call" and one not in self._served and one.call.arguments
        ):
            accesses = [one for one in body.shared if one.event is call]
            if any(one.writes for one in accesses) or not accesses or not call.call.arguments[0].is_pointer:
                continue
            owner = self._stretch.path(call.call.arguments[0])
            if (
                call.value.is_pointer
                and (path := self._stretch.path(call.value)).pointer.is_steady
                and any(path.loads())
            ):
                named = self._scope.spell(path.pointer)
                if (
                    named
                    and (named.container or named.text.endswith("()"))
                    and self._handle(path.pointer, call)
                ):
                    self._served.add(call)
            elif (
                len(call.call.arguments) == 1
                and owner.is_steady
                and not body.function.is_fortran
                and all(one.path.is_steady and self._written.isdisjoint(one.cells) for one in accesses)
            ):
                self._method_value(call, owner)

    def _method_value(self, call: Event, owner: Path) -> None:
        """As `size()` is."""
        named = self._scope.spell(owner, size=call.call.arguments[0].pointee.bytes)
        kind = call.value.pointee if call.value.type.kind == "reference" else call.value.type
        text = named and f"{named.text}{'->' if named.is_pointer else '.'}{call.call.name}()"
        if (
            text
            and kind.is_number
            and not (call.value.is_pointer and self._is_stored_to(call.value))
            and self._value(text, kind, call)
        ):
            self._served.add(call)
            self._own.add(self._stretch.path(call.value) if call.value.is_pointer else owner.member(ALL))

    def _is_stored_to(self, node: ValueNode) -> bool:
        return any(one.writes and one.path == self._stretch.path(node) for one in self._body.shared)

    def _mentions(self, text: str, event: Event) -> list[Tokens]:
        """Empty unless the statement of this event has one."""
        statement = self._body.listing.statement_of[event.position]
        if "[this->" in text and not mentions_of(self._body, text):
            text = text.replace("this->", "")
        if event in self._through_locals:
            return mentions_of(self._body, text)
        if self._body.function.is_fortran:  # gfortran places the limits of some loops in their bodies
            return mentions_of(self._body, text)
        scope = statement.head if statement.keyword != "do" else statement.tokens
        return mentions_of(self._body, text) if mentions_of(self._body, text, scope) else []

    @cached_property
    def _through_locals(self) -> set[Event]:
        """Those that use a pointer which the loop has put in a variable."""
        lines = self._body.listing.statement_of
        using = {
            lines[one.position]
            for one in self._body.events
            if one.kind == "get" and one.value.is_pointer and self._stretch.holds(one.value)
        }
        return {
            one
            for one in self._body.events
            if lines[one.position] in using and not (one.kind == "read" and one.type.is_pointer)
        }

    def _value(self, text: str, kind: Type, event: Event) -> bool:
        if mentions := self._mentions(text, event):
            self._values.setdefault(text, ReadValue(text, kind, mentions))
            self._kernel.on_host.append(event)
        return bool(mentions)

    def _pointers(self) -> Iterator[tuple[Event, Path, Type]]:
        """Each address that its own code uses or hands on, with the type of what is there."""
        for event in (one for one in self._body.events if one not in self._served):
            if event.kind in ("read", "write"):
                yield event, self._stretch.path(event.address), event.type
            given = (
                event.call.arguments
                if event.kind == "call"
                else [event.value]
                if event.kind in ("set", "write")
                else []
            )
            for node in (one for one in given if one.is_pointer):
                for source in (
                    node.plain.inputs
                    if node.plain.operation == "phi" and self._stretch.holds(node.plain)
                    else [node]
                ):
                    yield event, self._stretch.path(source), source.pointee

    def _of_events(self) -> None:
        body = self._body
        for event, path, kind in self._pointers():
            is_shared = any(
                one.object.is_data and not body.is_local(one.object) for one in self._stretch.targets(path)
            )
            variable = path.root.variable
            if (
                not self._stretch.targets(path)
                and event.kind in ("read", "write")
                and path == self._stretch.path(event.address)
                and body.observed.has_run(body.listing, event)
            ):
                raise RefusalError(
                    f"{body.place(event)} follows a pointer whose target is not known", UNIFIED
                )
            if (
                not is_shared
                or self._is_own(path)
                or (
                    variable
                    and not any(path.loads())
                    and (
                        body.declares(variable)
                        or (variable.is_constant and (not variable.name or body.function.is_fortran))
                    )
                )
            ):
                continue
            is_loaded = event.kind == "read" and path == self._stretch.path(event.address)
            if (
                not path.pointer.is_steady
                or self._chains.is_relocated(path.pointer)
                or (is_loaded and kind.is_pointer and path.is_steady)
                or (is_loaded and is_in_descriptor(event.address))
            ):
                continue
            if kind.kind == "descriptor" and path.is_steady:
                self._handle(self._stretch.load_pointer(path), event)
            elif not (kind.is_number and path.is_steady and self._number(event, path, kind)):
                self._array(event, path)

    def _number(self, event: Event, path: Path, kind: Type) -> bool:
        """Whether the kernel can have it by value."""
        if self._is_plain(path, kind):
            return True
        is_element = (
            path.shift
            or self._is_first_element(path)
            or any(one.path.array == path and one.path != path for one in self._body.shared)
        )
        named = self._scope.spell(path, size=kind.bytes)
        if is_element or not named or not self._written.isdisjoint(self._stretch.cells(path, kind.bytes)):
            return False
        is_handed_on = named.is_pointer and (
            event.kind != "read"
            or (
                not self._body.function.is_fortran
                and any(
                    it.has_moved or it.object.kind == "null" or not it.object.variable
                    for it in self._stretch.targets(path)
                )
            )
        )
        return not is_handed_on and self._value(
            f"{named.text}[0]" if named.is_pointer else named.text, kind, event
        )

    def _array(self, event: Event, path: Path) -> None:
        """A fixed array in a variable is taken alone, and all else with what its pointer leads to."""
        is_in_variable = all(one.object.variable for one in self._stretch.targets(path) if one.object.is_data)
        is_member = (
            path.array != path.pointer
            or (found := self._scope.spell(path.pointer)) is None
            or found.is_shared_storage
            or not found.text
        )
        named = self._scope.spell(path.array, "array") if is_member or path.shift else None
        if named and (is_in_variable or self._body.function.is_fortran) and self._mentions(named.text, event):
            self._handle(path.array, event, named=named)
        elif (
            self._body.function.is_fortran
            and is_member
            and (whole := self._scope.spell(path.array))
            and whole.type.kind == "record"
        ):
            self._handle(path.array, event)
        else:
            self._handle(path.pointer, event)

    def _handle(self, path: Path, event: Event, is_named: bool = True, named: Named | None = None) -> Handle:
        body, named = self._body, named or self._scope.spell(path)
        if named is None or named.text == "this" or not path.is_steady:
            starts = (
                self._scope.spell(Path(path.root, path.steps[:length]))
                for length in range(len(path.steps), -1, -1)
            )
            known = next((one.container or one.text for one in starts if one), "")
            what = (
                "all of its object" if known == "this" else f"a pointer in `{known}`" if known else "memory"
            )
            raise RefusalError(f"{body.place(event)} uses {what}, which no clause can name", UNIFIED)
        if body.function.is_fortran and named.type.innermost.pointer_offsets:
            self._deep.setdefault(path, event)
        needs_name = not named.text.isidentifier() or (
            named.is_shared_storage and bool(path.root.variable and path.root.variable.is_common)
        )
        needs_name = needs_name and is_named
        mentions = self._mentions(named.text, event) + self._subscripted(named, event) if needs_name else []
        if needs_name and not mentions:
            raise RefusalError(
                f"{body.place(event)} uses `{named.container or named.text}` in a macro, or by another name",
                UNIFIED,
            )
        if path not in self._handles:
            cells = self._cells(path, named)
            near = body.code.effects.near(cells)
            mine = [
                one
                for one in body.shared
                if (one.path.pointer == path.pointer or not one.path.pointer.is_steady)
                and not near.isdisjoint(one.cells)
            ]
            self._handles[path] = Handle(
                path, named, cells, any(one.writes for one in mine), any(not one.writes for one in mine)
            )
        handle = self._handles[path]
        handle.mentions += [one for one in mentions if one not in handle.mentions]
        return handle

    def _subscripted(self, named: Named, event: Event) -> list[Tokens]:
        tokens = self._body.statement.tokens
        found = self._mentions(named.container, event) if named.container else []
        return [one for one in found if tokens[tokens.index(one[-1]) + 1].text in ("[", "(")]

    def _drop_inner_mentions(self) -> None:
        """One name takes the place of all of `rows[n - 1]`, so that `rows` and `n` need none there."""
        outer = [it for one in self._handles.values() for it in one.mentions]

        def kept(mentions: list[Tokens]) -> list[Tokens]:
            return [one for one in mentions if not any(set(one) < set(it) for it in outer)]

        for text, value in list(self._values.items()):
            value.mentions = kept(value.mentions)
            if not value.mentions:
                del self._values[text]
        for path, handle in [pair for pair in self._handles.items() if pair[1].mentions]:
            handle.mentions = kept(handle.mentions)
            is_needed = handle.mentions or handle.link or handle in self._kernel.ranged.values()
            if handle.named.type.is_vector and not is_needed:
                del self._handles[path]
