"""Which statements use each block on the device, themselves or through what they call."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import Any

from portcast.port.data.blocks import Block, Blocks, Memory
from portcast.port.data.names import Names
from portcast.port.facts.code import Event, Function
from portcast.port.flow.code import Listing, instances
from portcast.port.flow.order import Moment
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.kernel.threads import Removed, constructs_around, threaded_calls, unthreading
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement

Span = tuple[Statement, ...]  # neighbours in one arm


class Marks:
    """A statement that is marked cannot be bracketed by updates: the device's copy must be true inside it."""

    def __init__(self, memory: Memory, kernels: Sequence[PortedLoop]) -> None:
        self.memory, self.code = memory, memory.code
        self.statements: dict[Block, set[Statement]] = defaultdict(set)
        self.functions: dict[Block, set[Function]] = defaultdict(set)
        self.kernels = {(one.listing.function, one.statement): one for one in kernels}
        self._removed = {pair for one in kernels for pair in one.removed}
        self._twins = self.code.shared(instances)
        self.touching, self.spans = cache(self._touching), cache(self._spans)
        self.is_threaded, self.has_room_inside = cache(self._is_threaded), cache(self._has_room_inside)
        self.is_called_by_threads, self.unthreading = (
            cache(self._is_called_by_threads),
            cache(self._unthreading),
        )
        self.names = cache(partial(Names, memory))
        self.known: dict[
            Hashable, Any
        ] = {}  # what has been worked out for a span, and does not depend on the marks
        for kernel in kernels:
            for block in self.blocks_of(kernel):
                self.add(block, kernel.listing, kernel.statement)

    def blocks_of(self, kernel: PortedLoop) -> Blocks:
        """A variable that is declared for the device is the device's own in every kernel."""
        used = (
            self.memory.used(kernel.listing.function, one)
            for one in kernel.listing.events(kernel.statement)
            if self.memory.declared
        )
        return self.memory.of(cell for one in kernel.handles for cell in one.cells) | (
            self.memory.declared & frozenset().union(*used)
        )

    def add(self, block: Block, listing: Listing, statement: Statement | None) -> bool:
        """Gives whether that is news."""
        is_new = statement is not None and statement not in self.statements[block]
        self.statements[block].update([statement, *statement.around()] if statement else ())
        waiting = list(self._twins[listing.function.place])
        while waiting:
            if (function := waiting.pop()) in self.functions[block]:
                continue
            self.functions[block].add(function)
            is_new = True
            for caller, call in self.code.pointers.callers(function):
                if block in self.memory.used(caller, call) | self.memory.remade(caller, call):
                    its = self.code.listing_if_any(caller)
                    calling = [its.statement_of[call.position]] if its else []
                    self.statements[block].update(one for it in calling for one in (it, *it.around()))
                    waiting += self._twins[caller.place]
        return is_new

    def _touching(self, listing: Listing) -> dict[Block, dict[Statement, list[Event]]]:
        """For each block, the statements that use, allocate or free it, with their own events that do."""
        found: dict[Block, dict[Statement, list[Event]]] = defaultdict(dict)
        function = listing.function
        for event in function.events:
            for block in self.memory.used(function, event) | self.memory.remade(function, event):
                statement = listing.statement_of[event.position]
                found[block].setdefault(statement, []).append(event)
                for outer in statement.around():
                    found[block].setdefault(outer, [])
        return found

    def events(self, listing: Listing, span: Span, block: Block) -> list[Event]:
        """Those that use, allocate or free it."""
        touching = self.touching(listing).get(block, {})
        return [
            event
            for one, some in touching.items()
            if some and span[0].start <= one.start and one.end <= span[-1].end and one.parent
            for event in some
        ]

    @cached_property
    def last_launch(self) -> Moment:
        order, copies = self.code.order, self.code.pointers.copies
        ends = (
            (one.listing.function, one.listing.events(one.statement)[-1].position)
            for one in self.kernels.values()
        )
        return max(
            order.during(copy, position)[1] for function, position in ends for copy in copies[function]
        )

    def _spans(self, listing: Listing, statement: Statement) -> dict[Statement, tuple[int, int, Span]]:
        """Its children, each with its arm, its position there, and the others of its parallel region."""
        found: dict[Statement, tuple[int, int, Span]] = {}
        for number, arm in enumerate(statement.arms):
            groups: dict[object, list[Statement]] = defaultdict(list)
            for one in arm:
                region = listing.source.region_around(one) if self.is_threaded(listing, one) else []
                groups[region[0] if region else one].append(one)
            found |= {
                one: (number, at, tuple(some)) for at, some in enumerate(groups.values()) for one in some
            }
        return found

    def _is_threaded(self, listing: Listing, statement: Statement) -> bool:
        """Whether the user's threads run it, after the patch."""
        return any(
            (listing.source, one) not in self._removed for one in constructs_around(listing, statement)
        )

    def _is_called_by_threads(self, function: Function) -> bool:
        return any(self.is_threaded(*one) for one in self.code.shared(threaded_calls).get(function, ()))

    def _unthreading(self, listing: Listing, span: Span) -> tuple[Removed, list[str]] | None:
        """What a directive beside these statements needs.

        None if threads that cannot be taken out run them.
        """
        parent = span[0].parent
        is_whole_region = (
            parent
            and listing.function.is_fortran
            and self.spans(listing, parent)[span[0]][2] == span
            and not self.is_threaded(listing, parent)
            and not any(one.is_on_a_loop for one in parent.directives)
        )
        is_whole_region = is_whole_region or not (
            listing.function.is_fortran or self.is_threaded(listing, span[0])
        )
        try:
            return unthreading(listing, span[0], is_itself_inside=not is_whole_region)
        except RefusalError:
            return None

    def _has_room_inside(self, listing: Listing, span: Span) -> bool:
        """Whether directives may go among their children, or into their callees, and no threads need go."""
        own = (
            one
            for statement in span
            for one in statement.directives
            if (listing.source, one) not in self._removed
        )
        return not any(self.is_threaded(listing, one) for one in span) and not any(
            one.is_on_a_loop or (one.is_half_of_a_pair and not one.is_end and "data" not in one.names)
            for one in own
        )

    def listing(self, function: Function) -> Listing | None:
        """If directives may go into it."""
        found = self.code.listing_if_any(function)
        return None if found and found.is_pure else found

    def children(
        self,
        listing: Listing,
        statement: Statement,
        among: Sequence[Statement] | set[Statement] | dict[Statement, list[Event]],
    ) -> Iterator[list[Span]]:
        """For each of its arms, the spans that hold one of these statements, in order."""
        spans = self.spans(listing, statement)
        few = (
            (one for one in among if one in spans)
            if len(among) < len(spans)
            else (one for one in spans if one in among)
        )
        found = sorted({spans[one] for one in few}, key=lambda one: one[:2])
        for arm in dict.fromkeys(one[0] for one in found):
            yield [span for number, _, span in found if number == arm]
