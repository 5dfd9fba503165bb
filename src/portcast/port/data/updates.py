"""The updates around host code. While a block is on the device, the copy there is the true one."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import cast

from portcast.port.data.arrays import MappedArray
from portcast.port.data.blocks import Block
from portcast.port.data.marks import Marks, Span
from portcast.port.data.messages import is_cut
from portcast.port.data.names import Names
from portcast.port.data.parts import part_used
from portcast.port.data.prices import RegionPrices
from portcast.port.data.rows import rows_of
from portcast.port.facts.code import Event, Function
from portcast.port.flow import library
from portcast.port.flow.code import Listing
from portcast.port.flow.effects import Cell
from portcast.port.flow.uses import Use
from portcast.port.source.concurrent import is_concurrent
from portcast.port.source.statements import Statement

_FEW_RUNS = 2  # of a call, which then gets its updates around it
_WORTH_GOING_IN = 0.6  # updates go inside a call or a loop only if that cuts their cost to this share


@dataclass(frozen=True)
class Update:
    listing: Listing
    span: Span
    array: MappedArray
    fetches: bool = False  # before the statements
    sends: bool = False  # after them
    releases: bool = False  # before them, since they free it
    seconds: float = field(default=0, compare=False)


class UnnamedError(Exception):
    """Host code uses a block where no directive can go, or where it has no name. The message is the place."""


Updates = frozenset[Update]
_NONE: Updates = frozenset()


def cost(updates: Updates) -> float:
    return sum(one.seconds for one in updates)


class Updater:
    """For one block. `is_there` says whether it may be on the device when a statement runs."""

    def __init__(
        self,
        marks: Marks,
        prices: RegionPrices,
        block: Block,
        is_part: bool = False,
        is_there: Callable[[Listing, Span], bool] | None = None,
    ) -> None:
        self._marks, self._prices, self._block, self._is_part, self._is_there = (
            marks,
            prices,
            block,
            is_part,
            is_there,
        )
        self._memory, self._code = marks.memory, marks.code
        self._uses = self._memory.uses([block])
        self._known: dict[Hashable, Updates | str] = {}  # a text is the place of a failure
        self._is_fetched = block in self._memory.written

    def inside(self, function: Function) -> Updates:
        return self._once(function, lambda: self._inside(function))

    def in_region(self, listing: Listing, spans: tuple[Span, ...]) -> Updates:
        """All blocks that one name may stand for have the same regions, and each asks for the others."""
        return self._once((listing, spans), lambda: self.of_spans(listing, spans))

    def _once(self, key: Hashable, work_out: Callable[[], Updates]) -> Updates:
        if key not in self._known:
            self._known[key] = _NONE  # what a recursive call sees
            try:
                self._known[key] = work_out()
            except UnnamedError as error:
                self._known[key] = str(error)
        if isinstance(found := self._known[key], str):
            raise UnnamedError(found)
        return found

    def _inside(self, function: Function) -> Updates:
        if listing := self._marks.listing(function):
            return self._within(listing, listing.root)
        events = [
            one
            for one in function.events
            if self._block in self._memory.used(function, one) | self._memory.remade(function, one)
        ]
        return self._through(function, events, str(function.place))

    def _through(self, function: Function, events: Sequence[Event], place: str) -> Updates:
        """Into the callees of these events."""
        found = _NONE
        for event in events:
            callees = self._code.pointers.callees(function, event)
            if not callees and self._needs_a_directive(function, event):
                raise UnnamedError(place)
            found = found.union(*map(self.inside, callees))
        return found

    def _needs_a_directive(self, function: Function, event: Event) -> bool:
        if self._block in self._memory.used(function, event):
            return self._is_fetched or not self._memory.cells[self._block].isdisjoint(
                self._code.effects.of(function, event).writes
            )
        return library.frees(event) and not self._is_over(function, event)

    def _is_over(self, function: Function, event: Event) -> bool:
        """Whether every kernel has run by then, so that memory which is freed can stay mapped."""
        order, copies = self._code.order, self._code.pointers.copies
        frees = [
            (copy, event.position)
            for copy in copies[function]
            if self._block in self._memory.of(self._code.effects.in_copy(copy, event).remakes)
        ]
        return all(order.during(*one)[0] > self._marks.last_launch for one in frees)

    def of_spans(self, listing: Listing, spans: Sequence[Span]) -> Updates:
        return _NONE.union(*(self._of_span(listing, one) for one in spans))

    def _of_span(self, listing: Listing, span: Span) -> Updates:
        touching = self._marks.touching(listing).get(self._block, {})
        if not any(one in touching for one in span) or (self._is_there and not self._is_there(listing, span)):
            return _NONE
        if self._marks.statements[self._block].intersection(span):
            return self._each(listing, span)
        around, has_room = self._around(listing, span), self._marks.has_room_inside(listing, span)
        is_rare = self._prices.runs(listing, span[0]) <= _FEW_RUNS
        is_plain = has_room and not span[0].arms and (is_rare or not self._calls(listing, span[0]))
        # Nothing tells how often the inside of a loop would run, if the profile never saw it.
        is_unseen = span[0].kind == "loop" and not self._prices.runs(listing, span[0])
        if around is not None and (not has_room or not around or is_plain or is_unseen):
            return around
        try:
            within = self._each(listing, span)
        except UnnamedError:
            if around is None:
                raise
            return around
        is_better = around is None or cost(within) < cost(around) * (
            _WORTH_GOING_IN if span[0].kind != "branch" else 0.99
        )
        return within if is_better or around is None else around

    def _each(self, listing: Listing, span: Span) -> Updates:
        return (
            self._within(listing, span[0])
            if len(span) == 1
            else self.of_spans(listing, [(one,) for one in span])
        )

    def _calls(self, listing: Listing, statement: Statement) -> bool:
        events = self._marks.touching(listing)[self._block][statement]
        return any(
            not one.is_library
            for event in events
            for one in self._code.pointers.callees(listing.function, event)
        )

    def _within(self, listing: Listing, statement: Statement) -> Updates:
        """Among its children, inside its callees, and before it for what its head reads."""
        touching, function = self._marks.touching(listing).get(self._block, {}), listing.function
        own, kernel = touching.get(statement, []), self._marks.kernels.get((function, statement))
        if kernel:
            return self._before(
                listing,
                statement,
                [one for one in kernel.on_host if self._block in self._memory.used(function, one)],
            )
        marked = self._marks.functions[self._block]
        launches = [one for one in own if marked.intersection(self._code.pointers.callees(function, one))]
        others = [one for one in own if one not in launches]
        is_first = not launches or all(one.position < launches[0].position for one in others)
        is_repeated = statement.kind == "loop" and (not function.is_fortran or "while" in statement.names)
        options, where = [], listing.where(statement)
        with suppress(UnnamedError):
            options += (
                [self._before(listing, statement, others)]
                if is_first and statement.parent and not is_repeated
                else []
            )
        with suppress(UnnamedError):
            if not options or (options[0] and self._calls(listing, statement)):
                options.append(self._through(function, others, where))
        if not options:
            raise UnnamedError(where)
        found = options[-1] if cost(options[-1]) < _WORTH_GOING_IN * cost(options[0]) else options[0]
        found |= self._through(function, launches, listing.where(statement))
        return found.union(
            *(self.of_spans(listing, arm) for arm in self._marks.children(listing, statement, touching))
        )

    def _before(self, listing: Listing, statement: Statement, events: Sequence[Event]) -> Updates:
        """For events that only read the block."""
        if not events:
            return _NONE
        names = self._marks.names(listing, (statement,))
        uses = self._uses.of_events(listing, [statement], names.events, events)
        is_remade = any(self._block in self._memory.remade(listing.function, one) for one in events)
        is_last = (
            statement.kind == "block" and not listing.function.is_fortran
        )  # a destructor runs at the closing brace
        found = (
            None if is_remade or is_last or any(one.writes for one in uses) else self._updates(names, uses)
        )
        if found is None:
            raise UnnamedError(listing.where(statement))
        return found

    def _around(self, listing: Listing, span: Span) -> Updates | None:
        known, key = self._marks.known, (Updater, self._block, listing, span, self._is_part)
        if key not in known:
            known[key] = self._new_around(listing, span)
        return cast(Updates | None, known[key])

    def _new_around(self, listing: Listing, span: Span) -> Updates | None:
        names, function, events = (
            self._marks.names(listing, span),
            listing.function,
            self._marks.events(listing, span, self._block),
        )
        if remaking := [one for one in events if self._block in self._memory.remade(function, one)]:
            return self._released(names, remaking)
        uses = self._uses.of_events(listing, span, names.events, events)
        if any(one.writes for one in uses) and (
            listing.can_be_left(span) or is_cut(self._memory, self._block, function, names.events)
        ):
            return None
        return self._updates(names, uses)

    def _released(self, names: Names, events: Sequence[Event]) -> Updates | None:
        """It may only be allocated or freed by a statement that does nothing else with it."""
        function, span = names.function, names.span
        if len(span) > 1 or span[0].arms or any(self._code.pointers.callees(function, one) for one in events):
            return None
        frees = [one for one in events if library.frees(one) and not self._is_over(function, one)]
        is_used = any(
            self._block in self._memory.used(function, one) and not library.size_arguments(one)
            for one in names.events
        )
        if not frees:
            return _NONE if not any(map(library.frees, events)) or not is_used else None
        found = []
        for call in frees:
            path = names.stretch.path(call.call.arguments[0])
            path = path._replace(
                steps=tuple(one._replace(is_steady=True) if one.kind == "load" else one for one in path.steps)
            )
            named = names.scope.spell(path)
            if (
                not named
                or is_used
                or (function.is_fortran and span[0].keyword != "deallocate")
                or span[0].is_pinned
                or self._marks.unthreading(names.listing, tuple(span)) is None
            ):
                return None
            blocks = self._memory.of(Cell(one.object, 0, 1) for one in names.stretch.targets(path))
            found.append(
                Update(
                    names.listing,
                    tuple(span),
                    MappedArray(
                        named.text,
                        "" if function.is_fortran else "1",
                        may_be_absent=True,
                        named=named,
                        path=path,
                        blocks=blocks,
                    ),
                    releases=True,
                )
            )
        return frozenset(found)

    def _updates(self, names: Names, uses: Sequence[Use]) -> Updates | None:
        span, listing, writes = tuple(names.span), names.listing, any(one.writes for one in uses)
        if not uses or not (writes or self._is_fetched):
            return _NONE
        is_fixed = any(
            one.is_pinned or one.shares_end for one in (span[0], span[-1])
        ) or listing.can_be_entered(span)
        if (
            is_fixed
            or any(one.keyword in ("where", "forall") or is_concurrent(one) for one in span[0].around())
            or self._marks.unthreading(listing, span) is None
            or (span[0].is_bare and span[0].kind == "declaration")
        ):
            return None
        runs = self._prices.runs(listing, span[0])
        parts = part_used(names, uses, self._block, self._prices)
        arrays = parts or names.cover(uses, self._block, is_part=self._is_part)
        if arrays is None and self._block in self._memory.tables:
            arrays = rows_of(names, self._block)
        if arrays is None:
            return None
        made, calls = [], [one for one in names.events if one.kind == "call"]  # a call need not write
        for array in arrays:
            own = [one for one in uses if names.base(one, self._block) == array.path] or uses
            sends = (
                any(one.writes for one in own)
                if all(names.base(one, self._block) in [it.path for it in arrays] for one in uses)
                else writes
            )
            sends = sends and not array.is_only_read
            is_set = (
                bool(parts)
                and array.length == "1"
                and all(one.writes for one in own)
                and array.named.type.innermost.is_number
                and span[0].kind == "simple"
                and not any(self._block in self._memory.used(names.function, one) for one in calls)
            )
            fetches = bool(array.blocks & self._memory.written) and not is_set
            seconds = (fetches + sends) * self._prices.copying(runs, array)
            array = replace(array, is_declared=self._block in self._memory.declared)
            made.append(Update(listing, span, array, fetches, sends, seconds=seconds))
        if any(one.sends and not names.still_names(one.array, len(arrays)) for one in made):
            return None
        return frozenset(one for one in made if one.fetches or one.sends)


def merged(updates: Updates, marks: Marks) -> list[Update]:
    """Neighbours that copy one array share their updates."""
    found: list[Update] = []
    for one in sorted(
        updates,
        key=lambda one: (
            one.listing.function.symbol,
            one.array.text,
            one.array.start,
            one.array.length,
            one.array.subscripts,
            one.span[0].start,
            one.span[-1].end,
        ),
    ):
        if found and (joined := _joined(found[-1], one, marks)):
            found[-1] = joined
        else:
            found.append(one)
    return found


def _joined(first: Update, second: Update, marks: Marks) -> Update | None:
    parent, listing = first.span[0].parent, first.listing
    if (
        (first.listing, first.array, parent) != (second.listing, second.array, second.span[0].parent)
        or first.releases
        or second.releases
        or not parent
    ):
        return None
    arm = next(one for one in parent.arms if first.span[0] in one)
    if second.span[-1] not in arm or (first.span != second.span and not first.array.is_whole):
        return None
    span = tuple(
        arm[arm.index(first.span[0]) : max(arm.index(second.span[-1]), arm.index(first.span[-1])) + 1]
    )
    between = [one for one in span if one not in first.span and one not in second.span]
    names = marks.names(listing, span)
    is_marked = any(marks.statements[block].intersection(span) for block in first.array.blocks)
    is_used = any(
        one in marks.touching(listing).get(block, ()) for block in first.array.blocks for one in between
    )
    if first.span != second.span and (
        is_marked
        or is_used
        or listing.can_be_left(span)
        or any(one.labels for one in span)
        or not names.still_names(first.array, 1)
    ):
        return None
    return replace(
        first, span=span, fetches=first.fetches or second.fetches, sends=first.sends or second.sends
    )
