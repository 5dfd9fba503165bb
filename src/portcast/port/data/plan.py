"""Chooses the rung for each block: held for good, held around statements, or copied at each launch."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from portcast.advice.transfers.coherence import Copy
from portcast.port.data.arrays import MappedArray
from portcast.port.data.blocks import Block, Memory, leads_to
from portcast.port.data.directions import directions
from portcast.port.data.exposure import unheld_share
from portcast.port.data.foreign import Foreign
from portcast.port.data.holds import Hold, Holder, Placing, at_allocation
from portcast.port.data.launches import launch_array
from portcast.port.data.marks import Marks, Span
from portcast.port.data.messages import may_arrive
from portcast.port.data.prices import RegionPrices
from portcast.port.data.updates import UnnamedError, Update, Updater, Updates, cost, merged
from portcast.port.facts.code import Function
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.copies import Object
from portcast.port.flow.order import Moment
from portcast.port.flow.startup import early_variables
from portcast.port.flow.stretch import stretch_of
from portcast.port.flow.tables import POINTER_BYTES, place_of
from portcast.port.kernel.chains import is_linked, moved_tables
from portcast.port.kernel.kernel import Handle, PortedLoop
from portcast.port.kernel.threads import Removed
from portcast.port.observed import Observed
from portcast.port.patch import Model
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement

_MOST_TRIES = 4  # of holds for one block, each further in than the last
_NEVER_SECONDS, _FEW_CROSSINGS = 1e12, 3
_WORTH_LASTING = (
    0.5  # regions are plainer, so a block is held for good only if that cuts the cost to this share
)


@dataclass
class Region:
    """The arrays that are held around the same statements, each with whether it goes in, and comes back."""

    listing: Listing
    span: Span
    is_lasting: bool
    runs: float
    arrays: dict[MappedArray, tuple[bool, bool]] = field(default_factory=dict)


@dataclass
class DataPlan:
    regions: list[Region] = field(default_factory=list)
    updates: list[Update] = field(default_factory=list)
    extents: dict[Handle, MappedArray | None] = field(default_factory=dict)  # for the kernels' own directives
    unheld: set[Handle] = field(default_factory=set)
    copied_shares: dict[Handle, float] = field(default_factory=dict)  # of the launches, if callers hold some
    synchronised: set[Handle] = field(default_factory=set)  # the user's own directives may hold them
    reasons: dict[Handle, str] = field(default_factory=dict)  # why they are not held
    refused: dict[PortedLoop, RefusalError] = field(default_factory=dict)
    removed: Removed = field(default_factory=list)  # the user's threads, which would each run an update
    unthreaded: list[str] = field(default_factory=list)
    prices: RegionPrices | None = None

    @property
    def listings(self) -> set[Listing]:
        return {one.listing for one in self.regions} | {one.listing for one in self.updates}


@dataclass(frozen=True)
class _Choice:
    placing: Placing
    updates: Updates
    seconds: float
    is_repeated: bool = False  # the whole block crosses many times


def plan_data(
    code: Code,
    kernels: Sequence[PortedLoop],
    observed: Observed,
    model: Model,
    seconds: Callable[[Copy], float],
) -> DataPlan:
    """Lengths in the program's own terms come first. Where they fail, the allocator is asked."""
    first = _Planner(Memory(code, kernels), kernels, observed, model, seconds)
    plan = first.plan()
    if not (measured := first.worth_measuring()):
        return plan
    second = _Planner(Memory(code, kernels, measured), kernels, observed, model, seconds)
    other = second.plan()
    return other if (len(other.refused), second.seconds * 2) < (len(plan.refused), first.seconds) else plan


class _Planner:
    def __init__(
        self,
        memory: Memory,
        kernels: Sequence[PortedLoop],
        observed: Observed,
        model: Model,
        seconds: Callable[[Copy], float],
    ) -> None:
        self._code, self._kernels, self._memory = memory.code, kernels, memory
        self._choices: dict[Block, _Choice] = {}
        self._marks, self._prices = (
            Marks(self._memory, kernels),
            RegionPrices(self._memory, kernels, observed, seconds),
        )
        self._users = {block: set(some) for block, some in self._marks.statements.items()}
        self._foreign, self._result = Foreign(self._marks, model), DataPlan(prices=self._prices)
        self._handles: dict[Block, list[tuple[PortedLoop, Handle]]] = {one: [] for one in self._memory.blocks}
        self._updaters: dict[tuple[Block, Moment | bool], Updater] = {}  # with the marks as they are
        self._why: dict[Block, str] = {}
        for kernel, handle in [(its, one) for its in kernels for one in its.handles]:
            self._result.extents[handle] = launch_array(self._memory, kernel, handle)
            if model == "openacc" and handle.link and handle.link.has_end and is_linked(handle, "member"):
                self._result.refused[kernel] = RefusalError(
                    f"a function that it calls reads where `{handle.named.container}` ends, "
                    "and GCC's OpenACC cannot attach that",
                    "Pass its size as an argument, or use `--model openmp`.",
                )
            if handle in moved_tables(kernel) and not self._result.extents[handle]:
                said = f"a macro or a callee uses the table `{handle.named.text}`, whose length is not known"
                self._result.refused[kernel] = RefusalError(said, "Use `--memory unified`.")
            for block in self._memory.of(handle.cells):
                self._handles[block].append((kernel, handle))

    def plan(self) -> DataPlan:
        choices = self._choices
        waiting = list(self._memory.blocks)
        while waiting:  # updates inside a function rule out others around its calls
            self._updaters.clear()
            choices |= {one: self._choose(one) for one in waiting}
            changed = {
                block
                for one in waiting
                for update in choices[one].updates
                for block in update.array.blocks
                if self._marks.add(block, update.listing, update.span[0].parent)
            }
            waiting = [
                one
                for one in self._memory.blocks
                if one in changed or any(changed & it.array.blocks for it in choices[one].updates)
            ]
        result = self._result
        result.updates = merged(frozenset().union(*(one.updates for one in choices.values())), self._marks)
        for removed, places in filter(
            None, (self._marks.unthreading(one.listing, one.span) for one in result.updates)
        ):
            result.removed += removed
            result.unthreaded += places
        result.regions = self._regions({hold for one in choices.values() for hold in one.placing.holds})
        for block, choice in choices.items():
            for kernel, handle in self._handles[block]:
                if self._is_in_no_table(kernel, handle, block):
                    share = 1.0
                elif kernel in choice.placing.unheld:
                    share = unheld_share(
                        self._memory, self._prices, block, choice.placing.holds, kernel.listing.function
                    )
                else:
                    continue
                self._leave_unheld(kernel, handle, block)
                result.copied_shares[handle] = min(1, result.copied_shares.get(handle, 0) + share)
        self._share_clauses()
        return result

    def _is_in_no_table(self, kernel: PortedLoop, handle: Handle, block: Block) -> bool:
        """A hold of rows takes those in their tables, and a single row may come from elsewhere."""
        if block not in self._memory.tables or is_linked(handle, "rows"):
            return False
        place, stretch = place_of(handle.path.pointer), stretch_of(self._code, kernel.listing.function)
        found = stretch.cells(place, POINTER_BYTES) if place else ()
        return not found or any(
            one not in self._memory.tables[block] and leads_to(one, block) for one in found
        )

    def _share_clauses(self) -> None:
        """The instances of a template have one directive, which must copy what any of them does not hold."""
        result, alike = (
            self._result,
            defaultdict[tuple[Statement, str], list[tuple[PortedLoop, Handle]]](list),
        )
        for kernel, handle in [(its, one) for its in self._kernels for one in its.handles]:
            alike[kernel.statement, handle.named.text].append((kernel, handle))
        for pairs in (some for some in alike.values() if any(one in result.unheld for _, one in some)):
            result.unheld.update(one for _, one in pairs)
            if len({result.extents[one] for _, one in pairs}) > 1:
                result.refused[pairs[0][0]] = RefusalError(
                    "the instances of its template need different copies"
                )

    @property
    def seconds(self) -> float:
        return sum(one.seconds for one in self._choices.values())

    def worth_measuring(self) -> frozenset[Object]:
        """The heap's blocks that cross again and again, with all that share a pointer with one of them."""
        found = {
            block for block, one in self._choices.items() if one.is_repeated or one.seconds >= _NEVER_SECONDS
        }
        groups = [
            self._memory.of(one.cells)
            for kernel in self._kernels
            for one in kernel.handles
            if one.named.is_pointer and not one.named.container
        ]
        found &= set().union(*groups)
        while more := set().union(*(one for one in groups if one & found)) - found:
            found |= more
        found -= self._memory.table_blocks  # what lies beyond a table's last row is no pointer
        return frozenset(one.object for one in found if one.object.kind == "heap")

    def _leave_unheld(self, kernel: PortedLoop, handle: Handle, block: Block) -> None:
        result, name = self._result, handle.named.container or handle.named.text
        result.unheld.add(handle)
        why = self._why.get(block, "no place around its kernel can name it")
        result.reasons |= {handle: why} if self._prices.runs(kernel.listing, kernel.statement) > 2 else {}
        extent = result.extents[handle]
        if is_linked(handle, "rows"):
            result.refused[kernel] = RefusalError(
                f"it follows the pointers `{name}`, and no place around it can copy all their rows",
                "Put the rows in one block that starts with the first, or allocate each one in a loop. Leave "
                "the table unchanged while they are in use. Or use `--memory unified`.",
            )
        elif extent is None:
            result.refused[kernel] = RefusalError(
                f"the length of `{name}` is not known at the loop, and {why}",
                "Pass its length to this function, or use `--memory unified`.",
            )
        elif handle.is_written and may_arrive(
            self._memory, block, kernel.listing.function, kernel.listing.position(kernel.statement)
        ):
            result.refused[kernel] = RefusalError(
                f"it changes `{name}` while a message may arrive in it", "Wait for the message first."
            )
        elif block in self._foreign.blocks and self._foreign.keeps_data:
            result.synchronised.add(handle)
            if any(one.link for one in kernel.handles):
                result.refused[kernel] = RefusalError(
                    f"it follows pointers in its data, and the program's own directives use `{name}`"
                )
            if extent.is_whole and self._foreign.fetches_parts(name):
                result.refused[kernel] = RefusalError(
                    f"the program's own directives update parts of `{name}`"
                )

    def _choose(self, block: Block) -> _Choice:
        if block in self._memory.declared:
            return self._declared(block)
        if block in self._memory.carried:
            return _Choice(Placing(), frozenset(), 0)
        everywhere = Placing(unheld=frozenset(kernel for kernel, _ in self._handles[block]))
        best = _Choice(
            everywhere, frozenset(), self._at_launches(block, everywhere), self._is_repeated(everywhere)
        )
        if block in self._foreign.blocks:
            self._why[block] = "the program's own directives use it"
            return best
        best = self._best(block, best, is_lasting=False)
        lasts = (
            not block.object.owner
            or block.object.kind == "heap"
            or (
                self._code.order.is_once(block.object.owner)
                and block.object.owner.function.symbol in ("main", "MAIN__")
            )
        )
        if (best.is_repeated or best.seconds >= _NEVER_SECONDS) and lasts:
            lasting = self._best(block, replace(best, seconds=best.seconds * _WORTH_LASTING), is_lasting=True)
            return self._in_one_place(block, lasting) if lasting.placing != best.placing else best
        return best

    def _in_one_place(self, block: Block, scattered: _Choice) -> _Choice:
        """An array that would enter in many places enters where it is allocated, if that is cheap."""
        if len(scattered.placing.holds) < 2 or not (hold := at_allocation(self._marks, block)):
            return scattered
        try:
            updates = self._from_then_on([hold])
        except UnnamedError:
            return scattered
        is_cheap = cost(updates) <= cost(scattered.updates) * 1.1 + _FEW_CROSSINGS * self._at_holds([hold])
        seconds = cost(updates) + self._at_holds([hold])
        return _Choice(Placing(frozenset([hold])), updates, seconds) if is_cheap else scattered

    def _best(self, block: Block, best: _Choice, is_lasting: bool) -> _Choice:
        barred: set[Span] = set()
        for _ in range(1 if is_lasting else _MOST_TRIES):
            holder = Holder(
                self._marks, self._prices, block, self._users.get(block, set()), barred, is_lasting
            )
            placing = holder.inside(self._root(block))
            if not placing.holds or (is_lasting and placing.unheld):
                break
            found, failed = set[Update](), set[Span]()
            for hold in placing.holds if not is_lasting else ():
                try:
                    found |= self._in_region(hold)
                except UnnamedError as error:
                    self._why.setdefault(block, f"host code at {error} uses it where no update can go")
                    failed.add(hold.span)
            try:
                found |= self._from_then_on(placing.holds) if is_lasting else set()
            except UnnamedError as error:
                self._why[block] = f"host code at {error} uses it where no update can go"
                break
            seconds = (
                cost(frozenset(found)) + self._at_launches(block, placing) + self._at_holds(placing.holds)
            )
            if not failed and seconds <= best.seconds:
                best = _Choice(
                    placing, frozenset(found), seconds, not is_lasting and self._is_repeated(placing)
                )
                if cost(best.updates) <= seconds / 2:
                    break
            elif not failed:
                self._why.setdefault(block, "the host uses it as often as the kernels do")
            barred |= failed or {one.span for one in placing.holds}
        return best

    def _root(self, block: Block) -> Function:
        """The function in which it lives."""
        return (
            block.object.owner.function
            if block.object.variable and block.object.owner
            else self._code.pointers.roots[-1]
        )

    def _is_repeated(self, placing: Placing) -> bool:
        launches = sum(self._prices.runs(one.listing, one.statement) for one in placing.unheld)
        return launches + sum(one.runs for one in placing.holds) > _FEW_CROSSINGS

    def _covered(self, holds: Iterable[Hold]) -> list[Block]:
        """Any of these may be what a hold's names put on the device."""
        found = {block for hold in holds for one in hold.arrays for block in one.blocks}
        if found & self._foreign.blocks:
            raise UnnamedError("the program's own directives")
        return sorted(found, key=lambda one: (one.object.serial, one.offset))

    def _in_region(self, hold: Hold) -> Updates:
        parent, is_part = hold.span[0].parent, not all(one.is_whole for one in hold.arrays)
        assert parent
        spans = tuple(span for arm in self._marks.children(hold.listing, parent, hold.span) for span in arm)
        for block in (covered := self._covered([hold])):
            if (block, is_part) not in self._updaters:
                self._updaters[block, is_part] = Updater(self._marks, self._prices, block, is_part)
        return frozenset().union(
            *(self._updaters[block, is_part].in_region(hold.listing, spans) for block in covered)
        )

    def _from_then_on(self, holds: Iterable[Hold]) -> Updates:
        order, copies = self._code.order, self._code.pointers.copies
        start = min(
            order.during(copy, one.listing.position(one.span[0]))[0]
            for one in holds
            for copy in copies[one.listing.function]
        )

        def is_there(listing: Listing, span: Span) -> bool:
            last = max(event.position for one in span for event in listing.events(one)[-1:])
            return any(
                (*order.during(copy, last)[1], float("inf")) > start for copy in copies[listing.function]
            )

        for block in (covered := self._covered(holds)):
            if (block, start) not in self._updaters:
                self._updaters[block, start] = Updater(self._marks, self._prices, block, is_there=is_there)
        return frozenset().union(
            *(self._updaters[block, start].inside(self._root(block)) for block in covered)
        )

    def _declared(self, block: Block) -> _Choice:
        """A variable that routines name has a copy on the device from the start."""
        why, cells, updates = "", self._memory.cells[block], frozenset[Update]()
        if block not in self._memory.written and any(
            not cells.isdisjoint(one.listing.effect(one.statement).writes) for one in self._kernels
        ):
            why = "which a kernel writes"
        if block.object.variable and block.object.variable.key in self._code.shared(early_variables):
            why = "which is set before `main`"
        try:
            updates = Updater(self._marks, self._prices, block).inside(self._code.pointers.roots[-1])
        except UnnamedError as error:
            why = f"which {error} uses where no update can go"
        for kernel in self._kernels if why else ():
            for variable in (
                one
                for one in kernel.statics
                if block.object.variable and one.key == block.object.variable.key
            ):
                said = f"`{kernel.statics[variable].name}`, which it calls, uses `{variable.name}`, {why}"
                self._result.refused[kernel] = RefusalError(said, "Pass it as an argument.")
        return _Choice(Placing(), updates, 0)

    def _at_launches(self, block: Block, placing: Placing) -> float:
        total = 0.0
        for kernel, handle in (pair for pair in self._handles[block] if pair[0] in placing.unheld):
            extent, runs = self._result.extents[handle], self._prices.runs(kernel.listing, kernel.statement)
            total += (
                (1 + handle.is_written) * self._prices.seconds(runs, self._prices.of_array(extent))
                if extent
                else _NEVER_SECONDS
            )
        return total

    def _at_holds(self, holds: Iterable[Hold]) -> float:
        total = 0.0
        for hold, array in [(its, one) for its in holds for one in its.arrays]:
            copies = 1 if hold.is_lasting else sum(self._directions(hold, array))
            total += (
                copies * self._prices.copying(1 if hold.is_lasting else hold.runs, array) / len(hold.arrays)
            )
        return total

    def _directions(self, hold: Hold, array: MappedArray) -> tuple[bool, bool]:
        blocks = {block for one in hold.arrays for block in one.blocks} | array.blocks
        found = [directions(self._marks, self._prices, hold, one) for one in blocks]
        return any(one for one, _ in found), any(one for _, one in found)

    def _regions(self, holds: set[Hold]) -> list[Region]:

        regions: dict[tuple[Listing, Span, bool], Region] = {}
        for hold in sorted(
            holds,
            key=lambda one: (
                one.listing.source.name,
                one.span[0].start,
                -one.span[-1].end,
                one.arrays[0].text,
                one.listing.function.symbol,
            ),
        ):
            region = regions.setdefault(
                (hold.listing, hold.span, hold.is_lasting),
                Region(hold.listing, hold.span, hold.is_lasting, hold.runs),
            )
            for array in hold.arrays:
                known = next((one for one in region.arrays if one.text == array.text), array)
                goes_in, comes_back = self._directions(hold, array)
                earlier = region.arrays.get(known, (False, False))
                region.arrays[known] = goes_in or earlier[0], comes_back or earlier[1]
        return list(regions.values())
