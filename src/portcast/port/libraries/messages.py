"""MPI's calls as kernels, for an MPI that takes the device's addresses. Their buffers need no updates."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from portcast.port.data.blocks import Blocks, Memory
from portcast.port.data.messages import is_quiet
from portcast.port.data.plan import DataPlan
from portcast.port.facts.code import Event
from portcast.port.flow import library, uses
from portcast.port.flow.code import Code, Listing, instances
from portcast.port.flow.scope import Named, VisibleNames
from portcast.port.flow.stretch import stretch_of
from portcast.port.kernel.kernel import Launch, PortedLoop, Roles
from portcast.port.kernel.threads import replace_directives
from portcast.port.libraries.sites import cells_of, check_room, host_access, is_plain, looked_up
from portcast.port.patch import Model
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement, Tokens, bracketed, outer, split, words
from portcast.profiler.profile.routines import read_table

_SYMBOL = re.compile(r"(?i)(mpi_[a-z_]*?[a-z])(_f08)?_?")
# Open MPI takes the device's addresses in no buffered send, and in few collectives that do not block.
_NOT_ON_A_DEVICE = re.compile(r"(?i)i?bsend|i(?![sr]?send|recv).*")


@dataclass
class BufferArgument:
    argument: Tokens
    tokens: Tokens  # the whole argument in C, and its array in Fortran
    named: Named | None  # in Fortran


@dataclass(eq=False)
class MessageCall(PortedLoop):
    """One without `buffers` waits for those that the device receives."""

    buffers: list[BufferArgument] = field(default_factory=list)
    call: Event | None = None

    @property
    def starts(self) -> bool:
        return bool(self.call and library.starts_a_message(self.call))

    @property
    def receives_later(self) -> bool:
        return bool(self.call and library.keeper(self.call))


@cache
def _buffers() -> dict[str, dict[int, bool]]:
    """For each call, their positions and whether it writes them."""
    return {
        f"mpi_{name.lower()}": {
            entry["arguments"].split().index(one): one in entry.get("receive", {})
            for one in entry.get("send", {}) | entry.get("receive", {})
        }
        for name, entry in read_table("mpi").items()
        if not _NOT_ON_A_DEVICE.fullmatch(name)
    }


def _buffer(
    listing: Listing, statement: Statement, call: Event, argument: Tokens, position: int
) -> BufferArgument:
    if not listing.function.is_fortran:
        return BufferArgument(argument, argument, None)
    node, scope = call.call.arguments[position], VisibleNames(listing, statement)
    path = stretch_of(listing.code, listing.function, listing.events(statement)).path(node).array
    named = scope.spell(path, "array") or scope.spell(path)
    last = max(outer(argument))
    array = argument[:last] if argument[last].text == "(" else argument
    is_array = named and (named.descriptor or (named.type.kind == "array" and not named.type.is_open))
    if not named or not is_array or "".join(named.text.split()).lower() != words(array):
        raise RefusalError("its buffer has no name that a clause takes")
    return BufferArgument(argument, array, named)


def _bare(listing: Listing, statement: Statement, call: Event) -> MessageCall:
    """With all that the host does in its statement, but for the call."""
    check_room(listing, statement)
    others = [one for one in listing.events(statement) if one is not call]
    is_alone = len(listing.code.shared(instances)[listing.function.place]) == 1
    if statement.arms or not is_alone or not is_plain(listing.code, listing.function, others):
        raise RefusalError("it has no statement of its own")
    made = MessageCall(listing, statement, [Launch("single", [statement], Roles())], call=call)
    made.on_host = [one for one in others if one.kind in ("read", "write", "call")]
    return made


def _message(memory: Memory, listing: Listing, call: Event, name: str) -> MessageCall:
    code, function, statement = listing.code, listing.function, listing.statement_of[call.position]
    made, head, given = _bare(listing, statement, call), statement.head, call.call.arguments
    named = [at for at, one in enumerate(head[:-1]) if one.text.lower() == name and head[at + 1].text == "("]
    arguments = split(bracketed(head, named[0] + 1), ",") if len(named) == 1 else []
    is_left = any(one.kind in ("test", "return") for one in listing.own[statement])
    has_keywords = function.is_fortran and any(len(split(one, "=")) > 1 for one in arguments)
    if statement.kind != "simple" or is_left or has_keywords or not 0 <= len(given) - len(arguments) <= 1:
        raise RefusalError("it has no statement of its own")
    for position, node in (pair for pair in enumerate(given) if pair[1].is_pointer):
        cells = cells_of(code.pointers.targets(function, node), node.pointee.bytes)
        if position not in _buffers()[name] or not (blocks := memory.of(cells)):
            made.on_host.append(host_access(call, node, library.may_write(call, position)))
            continue
        if (
            blocks & (memory.declared | memory.strided | memory.table_blocks)
            or node.pointee.kind == "descriptor"
        ):
            raise RefusalError("its buffer is not a plain array")
        made.buffers.append(_buffer(listing, statement, call, arguments[position], position))
        made.handles.append(
            looked_up(words(made.buffers[-1].tokens), uses.UNKNOWN, cells, _buffers()[name][position])
        )
    own = code.effects.near(cell for one in made.handles for cell in one.cells)
    if any(own & (it.reads | it.writes) for it in (code.effects.of(function, one) for one in made.on_host)):
        raise RefusalError("the host uses its buffer in the same statement")
    replace_directives(made)
    return made


def _fits_openacc(buffer: BufferArgument) -> bool:
    """A subroutine finds its address there, and takes no element of a pointer or an assumed-shape array."""
    named, is_section = buffer.named, any(one.text == ":" for one in buffer.argument)
    is_element = buffer.tokens != buffer.argument and not is_section
    is_loose = named and named.descriptor and not named.descriptor.is_allocatable
    return not named or (named.type.innermost.is_number and not (is_element and is_loose))


def _mpi_calls(code: Code) -> Iterator[tuple[Listing | None, Event, str]]:
    for function in (one for one in list(code.pointers.copies) if not one.is_library):
        for call in function.calls:
            if (found := _SYMBOL.fullmatch(call.symbol)) and not code.pointers.callees(function, call):
                yield code.listing_if_any(function), call, found[1].lower()


class Messages:
    def __init__(self, code: Code, kernels: Sequence[PortedLoop], model: Model) -> None:
        self._model = model
        self._code, self._kernels, self._memory = code, kernels, Memory(code, kernels)
        self._calls = list(_mpi_calls(code))

    def _candidates(self) -> Iterator[MessageCall]:
        for listing, call, name in self._calls:
            try:
                made = (
                    _message(self._memory, listing, call, name) if listing and _buffers().get(name) else None
                )
            except RefusalError:
                continue
            if made and made.buffers and (self._model == "openmp" or all(map(_fits_openacc, made.buffers))):
                yield made

    def _waits(self, messages: Sequence[MessageCall]) -> list[MessageCall] | None:
        """A wait may end any receive. So None, unless all into the device's arrays are on the device."""
        memory, served = Memory(self._code, [*self._kernels, *messages]), {one.call for one in messages}
        received = [it for one in messages if one.receives_later for it in one.handles]
        found = []
        for listing, call, _ in self._calls if received else ():
            if library.keeper(call) and call not in served:
                if not listing or memory.used(listing.function, call):
                    return None
            elif library.user_of_kept(call):
                if not listing or not (wait := _wait(listing, call)):
                    return None
                wait.handles = [looked_up(one.named.text, one.path, one.cells, True) for one in received]
                found.append(wait)
        return found

    def _unfit(self, plan: DataPlan, messages: Sequence[MessageCall]) -> list[MessageCall]:
        """Those whose buffers may not be on the device, or may be copied or let go while they are in use."""
        memory = Memory(self._code, [*self._kernels, *messages])
        places = [(one.listing, one.span, it) for one in plan.regions for it in one.arrays]
        absent: Blocks = frozenset().union(*(it.blocks for _, _, it in places if it.may_be_absent))
        places += [(one.listing, one.span, one.array) for one in plan.updates if one.sends or one.releases]
        cut = {it.object for listing, span, one in places if not is_quiet(listing, span) for it in one.blocks}

        def is_unfit(one: MessageCall) -> bool:
            blocks = memory.of(cell for it in one.handles for cell in it.cells)
            is_missing = one.listing.function.is_fortran and not blocks.isdisjoint(absent)
            is_cut = one.starts and any(it.object in cut for it in blocks)
            return is_missing or is_cut or one in plan.refused or not plan.unheld.isdisjoint(one.handles)

        return list(filter(is_unfit, messages))

    def planned(
        self, plan_for: Callable[[Sequence[PortedLoop]], DataPlan]
    ) -> tuple[list[MessageCall], DataPlan] | None:
        """As many as can be on the device, and the plan with them. The others keep their updates."""
        found = list(self._candidates())
        while found:
            if (waits := self._waits(found)) is None:
                found = [one for one in found if not one.receives_later]
                continue
            plan = plan_for([*self._kernels, *found, *waits])
            if not (unfit := self._unfit(plan, found)):
                return found, plan
            found = [one for one in found if one not in unfit]
        return None


def _wait(listing: Listing, call: Event) -> MessageCall | None:
    try:
        made = _bare(listing, listing.statement_of[call.position], call)
    except RefusalError:
        return None
    pointers = (pair for pair in enumerate(call.call.arguments) if pair[1].is_pointer)
    made.on_host += [host_access(call, node, library.may_write(call, at)) for at, node in pointers]
    return made if re.match(r"(?i)mpi_(wait|test)", call.symbol) else None
