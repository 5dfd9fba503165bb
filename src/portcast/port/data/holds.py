"""The places around which one block can be kept on the device: as far out as it has a name and a length."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import product

from portcast.port.data.arrays import MappedArray
from portcast.port.data.blocks import Block
from portcast.port.data.marks import Marks, Span
from portcast.port.data.prices import SELDOM, RegionPrices
from portcast.port.data.rows import held_rows
from portcast.port.facts.code import Event, Function
from portcast.port.flow.code import Listing
from portcast.port.flow.stretch import stretch_of
from portcast.port.flow.uses import through_pointer
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.source.statements import Statement

_MOST_LEFT_OUT = 3


@dataclass(frozen=True)
class Hold:
    listing: Listing
    span: Span
    arrays: tuple[MappedArray, ...]
    is_lasting: bool = False  # it has no end: the arrays stay until they are freed
    runs: float = field(default=0, compare=False)


@dataclass(frozen=True)
class Placing:
    holds: frozenset[Hold] = frozenset()
    unheld: frozenset[PortedLoop] = frozenset()  # those that some caller reaches outside all the holds

    def __or__(self, other: "Placing") -> "Placing":
        return Placing(self.holds | other.holds, self.unheld | other.unheld)


def _can_last(array: MappedArray) -> bool:
    """gfortran would keep the descriptor of an array of derived type, which must then be static."""
    named, variable = array.named, array.path.root.variable
    is_static = variable and variable.symbol and array.text.isidentifier()
    return array.is_whole and bool(not named.descriptor or named.type.is_number or is_static)


def at_allocation(marks: Marks, block: Block) -> Hold | None:
    """For good, after the `allocate` statements among which it is made."""
    owner, call = block.object.owner, block.object.event
    listing = marks.listing(owner.function) if owner and owner.function.is_fortran else None
    if not listing or not call or marks.is_called_by_threads(listing.function):
        return None
    made = listing.statement_of[call.position]
    later = made.parent.children[made.parent.children.index(made) + 1 :] if made.parent else []
    after = next((one for one in later if one.keyword != "allocate" or not listing.events(one)), None)
    stores = [one for one in listing.own[made] if one.kind == "rebind" and one.value.plain is call.value]
    is_beside = after and made.parent and any(made in arm and after in arm for arm in made.parent.arms)
    if made.keyword != "allocate" or not after or not is_beside or len(stores) != 1:
        return None
    if after.is_pinned or after.directives or marks.is_threaded(listing, after) or not listing.events(after):
        return None
    before = stretch_of(marks.code, listing.function, listing.events(made))
    path = through_pointer(before.path(stores[0].address))
    array = marks.names(listing, (after,)).whole(path, block, "stat" not in made.names)
    return Hold(listing, (after,), (array,), True, 1) if array and _can_last(array) else None


class Holder:
    """`users` are the statements that lead to the block's kernels. No hold goes around the `barred` spans."""

    def __init__(
        self,
        marks: Marks,
        prices: RegionPrices,
        block: Block,
        users: set[Statement],
        barred: Container[Span],
        is_lasting: bool,
    ) -> None:
        self._marks, self._prices, self._block, self._users = marks, prices, block, users
        self._barred, self._is_lasting = barred, is_lasting
        self._memory, self._code = marks.memory, marks.code
        self._uses, self._has_rows = self._memory.uses([block]), block in self._memory.tables
        self._of_functions: dict[Function, Placing] = {}

    def inside(self, function: Function) -> Placing:
        if function not in self._of_functions:
            self._of_functions[function] = Placing()
            listing = self._code.listing_if_any(function)
            self._of_functions[function] = (
                self._within(listing, listing.root) if listing else self._through(function, function.calls)
            )
        return self._of_functions[function]

    def _through(self, function: Function, events: Sequence[Event]) -> Placing:
        found = Placing()
        for event in (one for one in events if self._block in self._memory.used(function, one)):
            for callee in self._marks.functions[self._block].intersection(
                self._code.pointers.callees(function, event)
            ):
                found |= self.inside(callee)
        return found

    def _within(self, listing: Listing, statement: Statement) -> Placing:
        if kernel := self._marks.kernels.get((listing.function, statement)):
            return Placing(unheld=frozenset([kernel]))
        found = self._through(
            listing.function, self._marks.touching(listing).get(self._block, {}).get(statement, [])
        )
        for arm in self._marks.children(listing, statement, self._users):
            found |= self._among(listing, statement, [one for span in arm for one in span])
        return found

    def _among(self, listing: Listing, parent: Statement, users: list[Statement]) -> Placing:
        arm = next(one for one in parent.arms if users[0] in one)
        if len(users) > 1:
            return self._several(listing, parent, arm, users)
        span, runs = (users[0],), self._prices.runs(listing, users[0])
        # No clause of a kernel copies rows, so they may be held around it alone.
        is_kernel = (listing.function, span[0]) in self._marks.kernels and not self._has_rows
        if (
            span[0].kind == "loop"
            and (self._is_lasting or not is_kernel)
            and (hold := self._hold(listing, span, runs))
        ):
            return Placing(frozenset([hold]))
        deeper = self._within(listing, span[0])
        is_one = (
            len(deeper.holds) == 1
            and not deeper.unheld
            and all(
                one.runs <= max(1, runs) and all(it.is_whole for it in one.arrays) for one in deeper.holds
            )
        )
        if is_one or (is_kernel and not self._is_lasting) or span[0].kind == "loop":
            return deeper
        hold = self._hold(listing, span, runs)
        return Placing(frozenset([hold])) if hold else deeper

    def _several(
        self, listing: Listing, parent: Statement, arm: list[Statement], users: list[Statement]
    ) -> Placing:
        """One hold around as many as can be.

        It is mostly the first that allocates, or the last that frees.
        """
        ends = sorted(product(range(_MOST_LEFT_OUT), repeat=2), key=sum)
        for first, last in ((one, len(users) - other) for one, other in ends if len(users) - one - other > 1):
            span = tuple(arm[arm.index(users[first]) : arm.index(users[last - 1]) + 1])
            if hold := self._hold(listing, span, self._prices.runs(listing, span[0])):
                rest, found = users[:first] + users[last:], Placing(frozenset([hold]))
                break
        else:
            rest, found = users, Placing()
        for one in rest:
            found |= self._among(listing, parent, [one])
        return found

    def _hold(self, listing: Listing, span: Span, runs: float) -> Hold | None:
        known, key = self._marks.known, (Holder, self._block, listing, span, self._is_lasting)
        if key not in known:
            known[key] = self._new_hold(listing, span, runs)
        return None if span in self._barred else known[key]

    def _new_hold(self, listing: Listing, span: Span, runs: float) -> Hold | None:
        function, marks = listing.function, self._marks
        if (
            not marks.listing(function)
            or marks.is_called_by_threads(function)
            or any(marks.is_threaded(listing, one) for one in (span[0], span[-1]))
        ):
            return None
        if any(one.is_pinned or one.shares_end for one in (span[0], span[-1])) or listing.can_be_entered(
            span
        ):
            return None
        events = marks.events(listing, span, self._block)
        if any(self._block in self._memory.remade(function, one) for one in events) or (
            not self._is_lasting and listing.can_be_left(span)
        ):
            return None
        names = marks.names(listing, span)
        if self._has_rows:
            arrays = None if self._is_lasting else held_rows(names, self._block)
        else:
            uses = self._uses.of_events(listing, span, names.events, events)
            may_be_part = not self._is_lasting and self._block not in self._memory.undivided
            arrays = names.cover(uses, self._block, may_be_part)
            if arrays and any(one.is_smaller_than(self._block) for one in arrays):
                arrays = names.by_object(self._block, any(one.is_sure for one in uses))
        if arrays and self._block in self._memory.attached and not all(one.has_the_first for one in arrays):
            return None  # a pointer is attached by its first element
        if not arrays or (self._is_lasting and not all(map(_can_last, arrays))):
            return None
        is_block = function.is_fortran or (len(span) == 1 and span[0].kind != "declaration")
        if (
            (self._has_rows or not is_block)
            and not self._is_lasting
            and not all(names.still_names(one, len(arrays)) for one in arrays)
        ):
            return None
        return Hold(
            listing,
            span[:1] if self._is_lasting else span,
            tuple(sorted(arrays, key=lambda one: one.text)),
            self._is_lasting,
            max(SELDOM, runs),
        )
