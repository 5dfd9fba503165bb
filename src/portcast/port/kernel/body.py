"""All that a statement does on a device: its own events, and those of the functions that it calls."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

from portcast.port.facts.code import Event, Function, ValueNode
from portcast.port.facts.types import Type, Variable
from portcast.port.flow import library
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.copies import Object
from portcast.port.flow.effects import Cells
from portcast.port.flow.formulas import Path
from portcast.port.flow.scope import VisibleNames
from portcast.port.flow.stretch import Stretch, stretch_of
from portcast.port.kernel.asides import asides_of
from portcast.port.kernel.automatics import Automatics, automatics_in, automatics_of, objects_below
from portcast.port.kernel.checks import Checked, Checks
from portcast.port.kernel.pointer_calls import lookups, pointer_calls, refusal
from portcast.port.kernel.temporaries import temporaries, their_calls
from portcast.port.observed import Observed
from portcast.port.refusal import RefusalError
from portcast.port.source.concurrent import concurrent_parts, is_concurrent
from portcast.port.source.statements import Statement

_WHAT = {
    "_gfortran_internal_": "packs an array section into a temporary",
    "_gfortran_st_": "does input or output",
    "_gfortran_transfer": "does input or output",
    "_ZStls": "does input or output",
    "_ZNSols": "does input or output",
    "__cxa_": "may throw an exception",
    "_ZSt": "may throw an exception",
    "__assert_fail": "has an `assert` that is no statement of its own",
    "__builtin_stack": "has an array whose size is not a constant",
}


@dataclass(frozen=True)
class MemoryAccess:
    """A read or a write of memory."""

    path: Path
    type: Type
    writes: bool
    cells: Cells
    event: Event  # in the function at hand: itself, or the call that leads to it
    origin: tuple[Function, Event]
    has_run: bool

    @property
    def is_own(self) -> bool:
        return self.event is self.origin[1]


def on_a_device(code: Code, function: Function) -> list[Event]:
    """Its events, without those of its error checks, its automatic arrays and its callees' pointers."""
    skipped = checked.skipped if (checked := code.shared(Checks).of_function(function)) else set()
    skipped |= code.shared(automatics_of, function).events | code.shared(lookups, function)
    return [one for one in function.events if one not in skipped]


def _blocks_that_passed(code: Code, listing: Listing, observed: Observed) -> set[int]:
    """Those that ran, although an error check that never failed leaves their lines partly run."""
    function = listing.function
    if not (failing := code.shared(Checks).failing_blocks(function)):
        return set()
    lines = {one.place.line for one in function.events if one.block in failing}
    firsts = {one.place.line: one for one in reversed(function.events) if one.place.line in lines}
    found = {one.block for one in firsts.values() if observed.has_run(listing, one, wholly=False)}
    found |= {one.block for one in function.events if one.kind == "test" and observed.has_run(listing, one)}
    for block, following in enumerate(function.graph.successors):
        if block in found and len(others := set(following) - failing) == 1 and len(following) == 2:
            found |= others
    return found - failing


class Accesses:
    """Of each function, to memory that outlives it."""

    def __init__(self, code: Code, observed: Observed) -> None:
        self._code, self._observed, self._known = code, observed, dict[Function, list[MemoryAccess]]()

    def of_function(self, function: Function) -> list[MemoryAccess]:
        if function not in self._known:
            self._known[function] = []
            found = self.of_events(stretch_of(self._code, function), on_a_device(self._code, function))
            kept = {  # each write may need an atomic of its own
                (one.path, one.writes and one.origin, one.has_run): one
                for one in found
                if _outlives(one, function)
            }
            self._known[function] = list(kept.values())
        return self._known[function]

    def of_events(self, stretch: Stretch, events: list[Event]) -> Iterator[MemoryAccess]:
        code, function = self._code, stretch.function
        listing = code.listing_if_any(function)
        for event in (one for one in events if one.kind in ("read", "write", "call")):
            effect, origin = code.effects.of(function, event), (function, event)
            has_run = not listing or self._observed.has_run(listing, event)
            has_run = has_run or event.block in code.shared(_blocks_that_passed, listing, self._observed)
            if event.kind != "call":
                writes = event.kind == "write"
                yield MemoryAccess(
                    stretch.path(event.address), event.type, writes, effect[writes], event, origin, has_run
                )
                continue
            callees = code.pointers.callees(function, event)
            for position, node in enumerate(event.call.arguments if not callees else ()):
                if node.is_pointer:
                    writes = library.may_write(event, position) and (
                        not position or library.name_of(event) not in library.COPIES
                    )
                    yield MemoryAccess(
                        stretch.path(node), node.pointee, writes, effect[writes], event, origin, has_run
                    )
            is_reached = has_run or not listing or self._observed.has_run(listing, event, wholly=False)
            for one in (access for callee in callees for access in self.of_function(callee)):
                ran = one.has_run and (has_run if one.origin[0].is_library else is_reached)
                path = stretch.path_at_call(one.path, event)
                yield replace(one, path=path, cells=one.cells & effect[one.writes], event=event, has_run=ran)


def _outlives(access: MemoryAccess, function: Function) -> bool:
    return any(
        one.object.kind != "variable" or not one.object.owner or one.object.owner.function is not function
        for one in access.cells
    )


class Body:
    def __init__(
        self,
        listing: Listing,
        statement: Statement,
        observed: Observed,
        checked: Checked | None = None,
    ) -> None:
        self.listing, self.statement, self.observed = listing, statement, observed
        self.code, self.function, self.scope = (
            listing.code,
            listing.function,
            VisibleNames(listing, statement),
        )
        on_host = statement.children if statement.kind == "branch" else []  # only its condition is a kernel
        self.checked = self.code.shared(Checks).of_loop(listing, statement) if checked is None else checked
        self._is_a_loop = statement.kind == "loop" or checked is not None
        self.temporaries = temporaries(listing, statement)
        skipped = self.checked.skipped | {event for one in on_host for event in listing.events(one)}
        skipped |= _of_the_mask(listing, statement) | their_calls(listing, self.temporaries)
        self.asides = self.code.shared(asides_of, listing, statement)
        is_loop = statement.kind == "loop"
        self.automatics = self.code.shared(automatics_in, listing, statement) if is_loop else Automatics()
        skipped |= self.asides.events | self.automatics.events
        skipped |= self.code.shared(lookups, self.function) if self._is_a_loop else set()
        self.events = [one for one in listing.events(statement) if one not in skipped]
        self.stretch = stretch_of(self.code, self.function, self.events)

    def inner(self, statement: Statement) -> "Body":
        return (
            self
            if statement is self.statement
            else Body(self.listing, statement, self.observed, self.checked)
        )

    def repeats(self, event: Event) -> bool:
        """Whether a loop of the statement's own holds it."""
        return any(first <= event.block <= last for first, last in self._cycles)

    @property
    def assigns_an_array(self) -> bool:
        stores = (one for one in self.events if one.kind == "write" and self.repeats(one))
        return self.function.is_fortran and self.statement.kind == "simple" and any(stores)

    @cached_property
    def _cycles(self) -> list[tuple[int, int]]:
        first, last, successors = self.events[0].block, self.events[-1].block, self.function.graph.successors
        return [
            (to, block) for block in range(first, last + 1) for to in successors[block] if first < to <= block
        ]

    def place(self, event: Event) -> str:
        return self.listing.where(self.listing.statement_of[event.position])

    def declares(self, variable: Variable) -> bool:
        """Whether each iteration has its own."""
        if not variable.name:
            return not (variable.symbol or variable.type.tag.startswith("FRAME") or variable.place.line < 0)
        if variable.symbol or variable in self.function.parameters:
            return False
        if self.function.is_fortran:
            return self.scope.variables.get(variable.name) is not variable
        return self.statement.holds(self.listing.statement_at(*variable.place))

    def is_local(self, one: Object) -> bool:
        if one.event and one in self._made:
            return True
        if one.kind != "variable" or not one.owner or not one.variable:
            return one.event in self.temporaries
        return (
            self.declares(one.variable)
            if one.owner.function is self.function
            else one.owner.function in self.routines
        )

    @cached_property
    def _made(self) -> set[Object]:
        """The arrays that an iteration makes for itself."""
        calls = (one for one in self.events if one.kind == "call")
        callees = {one for call in calls for one in self.code.pointers.callees(self.function, call)}
        return self.automatics.objects.union(*(self.code.shared(objects_below, one) for one in callees))

    @cached_property
    def shared(self) -> list[MemoryAccess]:
        """The accesses that are not to an iteration's own variables."""
        found = self.code.shared(Accesses, self.observed).of_events(self.stretch, self.events)
        return [
            one
            for one in found
            if any(not self.is_local(cell.object) for cell in one.cells) and not self._is_own(one.path)
        ]

    def _is_own(self, path: Path) -> bool:
        variable = path.root.variable
        return bool(variable and not any(path.loads()) and self.declares(variable))

    @cached_property
    def routines(self) -> dict[Function, set[Function]]:
        """All that it calls, each with its callers. A `RefusalError` names what no device can run."""
        found: dict[Function, set[Function]] = {}
        self._visit(self.function, self.events, found, [], "")
        return found

    def _visit(
        self,
        function: Function,
        events: list[Event],
        found: dict[Function, set[Function]],
        chain: list[Function],
        at: str,
    ) -> None:
        if wide := next((one for one in events if _is_too_wide(one.value)), None):
            raise RefusalError(
                f"{at if function.is_library else wide.place} computes with reals of more than 8 bytes, "
                "which a device does not have",
                "Use double precision there.",
            )
        if asking := next(
            (one for one in events if _compares_functions(self.code, function, one.value)), None
        ):
            raise RefusalError(
                f"{at if function.is_library else asking.place} tests a pointer to a function, which has "
                "another value on a device",
                "Test it before the loop.",
            )
        for event in (one for one in events if one.kind in ("call", "opaque")):
            listing = self.code.listing_if_any(function)
            place = listing.where(listing.statement_of[event.position]) if listing else at or str(event.place)
            if event.kind == "opaque":
                raise RefusalError(f"{place} has assembler, or a computed jump")
            is_named = event.symbol or (
                self._is_a_loop and event in self.code.shared(pointer_calls, function)
            )
            if not is_named:
                raise refusal(self.code, function, event, place)
            for callee in self.code.pointers.callees(function, event):
                if callee in chain or callee is self.function:
                    raise RefusalError(f"`{callee.name}`, which it calls at {place}, is recursive")
                if callee not in found:
                    found[callee] = set()
                    its = on_a_device(self.code, callee) if self._is_a_loop else callee.events
                    self._visit(callee, its, found, [*chain, callee], place)
                found[callee].add(function)
                break
            else:
                _check_library(event, place)


def _is_too_wide(value: ValueNode) -> bool:
    """Or any step between it and what has been loaded."""
    kind, steps = value.type, (one for one in value.inputs if one.position < 0 and one.operation != "phi")
    is_real = kind.kind in ("real", "complex")
    return is_real and (kind.bytes > (8 if kind.kind == "real" else 16) or any(map(_is_too_wide, steps)))


def _compares_functions(code: Code, function: Function, value: ValueNode) -> bool:
    """Or any step between it and what has been loaded."""
    sides = (one for one in value.inputs if one.is_pointer and value.operation in ("eq", "ne"))
    steps = (one for one in value.inputs if one.position < 0 and one.operation != "phi")
    is_asked = any(
        it.object.kind == "function" for one in sides for it in code.pointers.targets(function, one)
    )
    return is_asked or any(_compares_functions(code, function, one) for one in steps)


def _check_library(call: Event, place: str) -> None:
    if library.runs_on_a_device(call):
        return
    if library.size_arguments(call) or library.frees(call):
        raise RefusalError(
            f"{place} allocates memory, or makes a temporary array", "Allocate it before the loop."
        )
    what = next((said for start, said in _WHAT.items() if call.symbol.startswith(start)), None)
    name = call.call.name.removeprefix("__builtin_").removeprefix("_gfortran_") or call.symbol
    remedy = "Build with `-DNDEBUG`." if call.symbol == "__assert_fail" else "Move that out of the loop."
    raise RefusalError(f"{place} {what or f'calls `{name}`, which a device does not have'}", remedy)


def _of_the_mask(listing: Listing, loop: Statement) -> set[Event]:
    """gfortran keeps the mask of a `do concurrent` in a temporary array. The kernel has an `if` instead."""
    if not is_concurrent(loop) or not concurrent_parts(loop)[1]:
        return set()
    made = {one for one in listing.own[loop] if one.kind == "call" and library.size_arguments(one)}
    targets = partial(listing.code.pointers.targets, listing.function)
    return made.union(
        one
        for one in listing.events(loop)
        for node in one.nodes
        if any(it.object.event in made for it in targets(node))
    )
