"""A statement with library calls, as a kernel: the arrays that they use are wanted on the device."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from portcast.port.data.gaps import has_gaps
from portcast.port.data.plan import DataPlan
from portcast.port.facts.code import NOTHING, Event, Function, ValueNode
from portcast.port.facts.types import UNKNOWN
from portcast.port.flow import library, uses
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.copies import Pointee
from portcast.port.flow.effects import ALL, Cell, Cells, extent
from portcast.port.flow.formulas import Path
from portcast.port.flow.scope import Named, VisibleNames
from portcast.port.flow.shapes import is_never_made
from portcast.port.flow.stretch import stretch_of
from portcast.port.kernel.kernel import Handle, Launch, PortedLoop, Roles
from portcast.port.kernel.threads import replace_directives
from portcast.port.libraries.algebra_code import device_calls
from portcast.port.libraries.interfaces import Algebra, Transform, interface_of, transforms
from portcast.port.libraries.transform_code import is_covered
from portcast.port.refusal import RefusalError
from portcast.port.source.concurrent import is_concurrent
from portcast.port.source.statements import Statement, bracketed, words

BY_HAND = "Call the GPU library that the advice names."
_OWN_STATEMENT = "Give the call a statement of its own."


@dataclass(eq=False)
class LibraryKernel(PortedLoop):
    """It needs no clause. The patch's own file looks its arrays up, and copies those that are not there."""

    calls: list[Event] = field(default_factory=list)
    wrapped: set[Algebra | Transform] = field(default_factory=set)  # its own, and those that make its plans


def library_calls(listing: Listing, statement: Statement) -> list[Event]:
    """Those of its own that do the work of BLAS, LAPACK or FFTW."""
    return [one for one in listing.own.get(statement, ()) if _works(listing.code, listing.function, one)]


def calls_a_library(code: Code, function: Function) -> bool:
    return any(_works(code, function, one) for one in function.calls)


def _works(code: Code, function: Function, event: Event) -> bool:
    found = interface_of(event.symbol) if event.kind == "call" else None
    is_work = isinstance(found, Algebra) or (found is not None and found.executes)
    return is_work and not code.pointers.callees(function, event)


def _fftw_calls(code: Code) -> list[Transform]:
    """Of the whole program."""
    symbols = {one.symbol for function in code.pointers.copies for one in function.calls}
    if other := min((one for one in symbols if re.search(r"fftwf?_(mpi_plan|copy_plan)", one)), default=""):
        raise RefusalError(
            f"its plan may come from `{other}`, which the patch has no counterpart for", BY_HAND
        )
    return [transforms()[one] for one in sorted(symbols & transforms().keys())]


def _with_its_plans(code: Code, call: Transform) -> Iterator[Transform]:
    """Any plan of the program may reach it, so each must be one whose sizes the patch can note."""
    if not is_covered(call):
        raise RefusalError(
            "the GPU's libraries have no real-to-real transforms, and take no split arrays", BY_HAND
        )
    yield call
    others = [one for one in code.shared(_fftw_calls) if one.is_fp64 == call.is_fp64 and not one.executes]
    if not any(one.plans for one in others):
        raise RefusalError("its plan is made by code that the build did not compile", BY_HAND)
    for one in others:
        if is_covered(one):
            yield one
        elif call.name == "execute" or not ("r2r" in one.name or "split" in one.name):
            raise RefusalError(
                f"its plan may come from `{one.symbol}`, which the patch has no counterpart for",
                "Use a basic or a `many` plan of complex or real data, and execute it on named arrays.",
            )


def _check_signature(call: Event, known: Algebra) -> None:
    """The GPU's libraries count in four bytes."""
    if known.routine.stem not in device_calls():
        raise RefusalError(f"the patch has no counterpart for `{known.routine.name}`", BY_HAND)
    given = call.call.arguments
    is_short = len(given) < len(known.arguments)
    for name, node in zip(known.arguments, given, strict=False):
        kind = (node.pointee if node.is_pointer else node.type).innermost
        is_count = name in ("m", "n", "k", "nrhs", "ipiv") or name.startswith(("ld", "inc"))
        if is_short or (is_count and kind.kind != "other" and (kind.kind, kind.bytes) != ("integer", 4)):
            raise RefusalError(
                f"it does not call `{call.symbol}` with the usual integers of four bytes", BY_HAND
            )


def is_plain(code: Code, function: Function, events: Sequence[Event], depth: int = 0) -> bool:
    """Whether these events can hold no kernel, and can lead to no routine that the linker has wrapped."""
    for call in (one for one in events if one.kind in ("call", "opaque")):
        callees = code.pointers.callees(function, call) if call.kind == "call" else ()
        for callee in (one for one in callees if not one.is_library):
            has_loop = any(to <= at for at, some in enumerate(callee.graph.successors) for to in some)
            if has_loop or depth > 4 or not is_plain(code, callee, callee.events, depth + 1):
                return False
        is_known = call.call.is_builtin or library.runs_on_a_device(call) or library.ends_the_program(call)
        if not callees and not is_known and not call.symbol.startswith(("_gfortran_", "_Z", "__cxa_")):
            return False
    return True


def check_room(listing: Listing, statement: Statement) -> None:
    if statement.is_pinned or statement.shares_end or not statement.parent:
        raise RefusalError("it has a label, or is in a macro", _OWN_STATEMENT)
    if listing.purity or any(map(is_concurrent, statement.around())):
        raise RefusalError("it is in a pure procedure or a `do concurrent`", "Take it out of that.")
    head = statement.head
    lists = ((at, bracketed(head, at)) for at, one in enumerate(head) if one.text == "(")
    if listing.function.is_fortran and any(
        has_gaps(inside, words(head[at + len(inside) + 2 :][:1])) for at, inside in lists
    ):
        raise RefusalError(
            "it is given a section with gaps, which the host would pack",
            "Pass the first element and the leading dimension.",
        )


def _check_statement(listing: Listing, statement: Statement, calls: Sequence[Event]) -> None:
    check_room(listing, statement)
    is_condition = statement.keyword == "if" and not listing.function.is_fortran
    if statement.kind not in ("simple", "declaration") and not is_condition:
        raise RefusalError("it is in the head of a loop or a branch", _OWN_STATEMENT)
    others = [one for one in listing.events(statement) if one not in calls]
    if any(one.kind == "loop" for one in statement.walk()) or not is_plain(
        listing.code, listing.function, others
    ):
        raise RefusalError("its statement also has a loop or another call", _OWN_STATEMENT)
    if any(one.kind == "call" and library.size_arguments(one) for one in others):
        raise RefusalError("the host makes a temporary array for it", "Put that array in a variable.")


def cells_of(targets: Iterable[Pointee], size: int) -> Cells:
    return frozenset(
        extent(one, size) if one.object.variable else Cell(one.object, 0, ALL)
        for one in targets
        if one.object.is_data and not is_never_made(one.object)
    )


def _handle(listing: Listing, statement: Statement, node: ValueNode, role: str, is_written: bool) -> Handle:
    code, function = listing.code, listing.function
    cells = cells_of(code.pointers.targets(function, node), node.pointee.bytes)
    if not cells:
        raise RefusalError(f"it is not known where its array `{role}` lies", BY_HAND)
    path = stretch_of(code, function, listing.events(statement)).path(node).array
    named = VisibleNames(listing, statement).spell(path)
    return looked_up(named.container or named.text if named else _name(cells, role), path, cells, is_written)


def _name(cells: Cells, otherwise: str) -> str:
    return min((one.object.variable.name for one in cells if one.object.variable), default="") or otherwise


def looked_up(text: str, path: Path, cells: Cells, is_written: bool) -> Handle:
    """Its text serves only the report."""
    return Handle(path, Named(text, UNKNOWN, is_pointer=True), cells, is_written, is_looked_up=True)


def host_access(call: Event, node: ValueNode, writes: bool) -> Event:
    """What a library does through this argument, as if the statement itself did."""
    event = Event("write" if writes else "read", call.place, node, NOTHING, call.block, call.position)
    event.type = node.pointee
    return event


def _add_call(kernel: LibraryKernel, call: Event) -> None:
    listing, known = kernel.listing, interface_of(call.symbol)
    assert known
    if isinstance(known, Algebra):
        _check_signature(call, known)
        kernel.wrapped.add(known)
    else:
        kernel.wrapped.update(_with_its_plans(listing.code, known))
    for position, (name, node) in enumerate(zip(known.arguments, call.call.arguments, strict=False)):
        writes = library.may_write(call, position)
        if name in known.arrays:
            kernel.handles.append(_handle(listing, kernel.statement, node, name, writes))
        elif node.is_pointer:
            kernel.on_host.append(host_access(call, node, writes))
    if isinstance(known, Transform) and not known.arrays:
        kept = listing.code.pointers.kept[library.user_of_kept(call)]
        for target in sorted(kept, key=lambda one: (one.object.serial, one.offset)):
            if cells := cells_of({target}, 0):
                kernel.handles.append(looked_up(_name(cells, "a plan's array"), uses.UNKNOWN, cells, True))


def library_kernel(listing: Listing, statement: Statement) -> LibraryKernel:
    calls, effects = library_calls(listing, statement), listing.code.effects
    _check_statement(listing, statement, calls)
    kernel = LibraryKernel(listing, statement, [Launch("single", [statement], Roles())], calls=calls)
    replace_directives(kernel)
    others = [one for one in listing.events(statement) if one not in calls and one.kind != "skip"]
    kernel.on_host += [one for one in others if one.kind in ("read", "write", "call")]
    for call in calls:
        _add_call(kernel, call)
    # The host gets what it reads before the statement, and so before the call.
    written = effects.near(cell for one in kernel.handles if one.is_written for cell in one.cells)
    for one in (one for one in kernel.on_host if one.position > calls[0].position):
        if one.symbol not in library.PACKING and written & effects.of(listing.function, one).reads:
            raise RefusalError("its statement goes on to read what it writes", _OWN_STATEMENT)
    return kernel


def beside_own_directives(
    plan: DataPlan, kernels: Iterable[PortedLoop]
) -> Iterator[tuple[PortedLoop, RefusalError]]:
    """Those may hold an array whose true copy is the host's, and the call would take the other."""
    for kernel in (one for one in kernels if isinstance(one, LibraryKernel)):
        for handle in plan.synchronised.intersection(kernel.handles):
            yield kernel, RefusalError(f"the program's own directives use `{handle.named.text}`", BY_HAND)
