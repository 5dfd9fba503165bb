"""MPI's calls: their buffers, and how much of their time is communication and how much is waiting.

The native run gives the time at each call, and the instrumented run gives each call's duration. A rank that
arrives last does not wait, so a call's quicker runs show what communication alone takes.
"""

import math
import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from portcast.profiler.analysis.samples import Line, Samples, Stack
from portcast.profiler.analysis.trace import Allocation, SeenShape
from portcast.profiler.analysis.tree import Called, Node, Scope, order_of
from portcast.profiler.calls.mpi import MpiBuffer, MpiEntry, entries
from portcast.profiler.calls.nodes import recipe_of
from portcast.profiler.profile import Buffer, Message, Part

QUICK_SHARE = 0.1  # the quantile of a call's durations that is taken as communication alone
# A rank that always arrives first has no quick runs. Within a node, no message should take longer than this.
LONGEST_LATENCY_SECONDS, SLOWEST_BYTES_PER_SECOND = 10e-6, 1e9
FASTEST_BYTES_PER_SECOND = 20e9  # one wait may complete small messages and large ones
NOTABLE_WAIT = 0.3  # of a mean rank's work
_UNRECORDED = re.compile(
    r"p?mpi_(start|i?neighbor_|r?put|r?get(_f08|_?$|_acc)|r?accumulate|i?reduce_scatter|i?alltoallw|i?mrecv"
    r"|igatherv|iscatterv|iallgatherv|i(ex)?scan)",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Exchange:
    """An MPI call in one context. Its times are by rank."""

    scope: Scope
    called: Called
    routine: str
    communication: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    waiting: dict[int, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def entry(self) -> MpiEntry:
        return entries()[self.routine]

    def shapes(self, rank: int | None = None) -> list[SeenShape]:
        return [one for one in self.called.context.shapes[self.called.call.index] if rank in (None, one.rank)]

    def calls(self, rank: int) -> int:
        return sum(shape.calls for shape in self.shapes(rank))

    def total_bytes(self, rank: int) -> int:
        return sum(shape.calls * _bytes(shape) for shape in self.shapes(rank))

    def part(self, rank: int) -> Part:
        return Part(self.communication[rank], self.calls(rank), self.total_bytes(rank))

    def moved(self) -> Iterator[tuple[MpiBuffer, Allocation | None, int, int]]:
        """Each buffer of each shape, with its array, its calls, and the bytes of one."""
        for shape in self.shapes():
            found = [
                (given, shape.arrays.get(shape.kept[2 * index]), shape.calls, shape.kept[2 * index + 1])
                for index, given in enumerate(self.entry.buffers)
            ]
            if self.entry.in_place and not found[0][1] and found[1][1]:
                found[0] = (found[1][0]._replace(direction="send"), *found[1][1:])
            yield from (one for one in found if one[3])


def _bytes(shape: SeenShape) -> int:
    return sum(shape.kept[1::2])


class Exchanges:
    def __init__(self, program: Scope, samples: Samples) -> None:
        """Takes waiting and start-up out of the samples."""
        calls = [(scope, called) for scope in program.walk() for called in scope.calls if called.is_opaque]
        self.all = [
            Exchange(scope, called, recipe.routine)
            for scope, called in calls
            if (recipe := recipe_of(called)) and recipe.kind in "MF"
        ]
        self._unrecorded = sorted({one.call.name for _, one in calls if _UNRECORDED.match(one.call.name)})
        self.ranks = sorted({stack.rank for stack in samples.seconds})
        self.astray: dict[int, float] = defaultdict(float)  # in MPI, with none of the user's code above
        for rank in self.ranks if self.all else []:
            self._estimate(rank)
        self._split(samples)

    def _estimate(self, rank: int) -> None:
        posted = sum(one.total_bytes(rank) for one in self.all if one.entry.kind == "non-blocking")
        waits = sum(one.calls(rank) for one in self.all if one.entry.kind in ("wait", "poll"))
        for exchange in self.all:
            kind = exchange.entry.kind
            latency = LONGEST_LATENCY_SECONDS * (1 + (kind == "collective") * math.log2(len(self.ranks)))
            for shape in exchange.shapes(rank) if kind != "start-up" else []:
                completes = kind in ("wait", "poll")
                size = posted / shape.calls if completes else _bytes(shape)
                longest = latency * (kind != "poll") + size / SLOWEST_BYTES_PER_SECOND
                shortest = posted / waits / FASTEST_BYTES_PER_SECOND if completes else 0
                each = max(shortest, min(shape.quantile_seconds(QUICK_SHARE), longest))
                exchange.communication[rank] += shape.calls * each

    def _split(self, samples: Samples) -> None:
        at: dict[Line | None, list[Exchange]] = defaultdict(list)
        for exchange in self.all:
            at[exchange.called.position[:2]].append(exchange)
        sampled: dict[tuple[Line | None, int], float] = defaultdict(float)
        for stack, seconds in samples.seconds.items():
            sampled[stack.calling_line, stack.rank] += seconds * stack.in_mpi
        kept_shares = {
            (line, rank): self._share_out(exchanges, rank, sampled[line, rank])
            for line, exchanges in at.items()
            for rank in self.ranks
        }
        left: dict[Stack, float] = defaultdict(float)
        for stack, seconds in samples.seconds.items():
            kept = seconds
            if stack.in_mpi and stack.calling_line in at:
                kept *= kept_shares[stack.calling_line, stack.rank]
                stack = stack._replace(library="")
            elif stack.in_mpi and self.all and not stack.lines:
                kept = 0
                self.astray[stack.rank] += seconds
            samples.cpu_seconds -= seconds - kept
            left[stack] += kept
        samples.seconds = {stack: seconds for stack, seconds in left.items() if seconds}

    def _share_out(self, exchanges: list[Exchange], rank: int, seconds: float) -> float:
        """Divides the time at one line among its contexts, and returns the share that is communication."""
        estimate = sum(one.communication[rank] for one in exchanges)
        alone = len(self.ranks) == 1 and all(one.entry.kind != "start-up" for one in exchanges)
        kept = seconds if alone else min(seconds, estimate)
        spans = {one: sum(shape.seconds for shape in one.shapes(rank)) + 1e-12 for one in exchanges}
        for one in exchanges:
            one.communication[rank] *= kept / estimate if estimate else 0
            one.waiting[rank] = (seconds - kept) * spans[one] / sum(spans.values())
        return kept / seconds if seconds else 0

    def warnings(self, work_seconds: float) -> Iterator[str]:
        waits = [
            sum(one.waiting[rank] for one in self.all if one.entry.kind != "start-up") for rank in self.ranks
        ]
        if len(waits) > 1 and min(waits) > NOTABLE_WAIT * work_seconds / len(waits):
            yield (
                f"Every rank waited for {min(waits):.2g} s or more. If the ranks had no core each, the time "
                "of communication is too high. If they take turns, no one rank sets the pace."
            )
        if self._unrecorded:
            yield (
                f"The buffers of {', '.join(self._unrecorded)} are not recorded, so the copies that they "
                "force are missing, and any waiting in them counts as work."
            )

    def records(self, nest_ids: Mapping[Node, int], array_ids: Mapping[Allocation, int]) -> list[Message]:
        return [self._record(exchange, nest_ids, array_ids) for exchange in self.all]

    def _record(
        self, exchange: Exchange, nest_ids: Mapping[Node, int], array_ids: Mapping[Allocation, int]
    ) -> Message:
        called, scope = exchange.called, exchange.scope
        while scope.parent and scope not in nest_ids:
            scope = scope.parent
        listed = [child.order for child in scope.children if child in nest_ids]
        return Message(
            routine=exchange.routine,
            kind=exchange.entry.kind,
            file=called.position.file,
            line=called.position.line,
            function=called.position.function,
            nest=nest_ids[scope] if isinstance(scope, Node) else None,
            follows=bisect(listed, order_of(called.context, called.call.place)),
            calls=called.times,
            seconds=sum(exchange.communication.values()),
            waiting_seconds=sum(exchange.waiting.values()),
            buffers=list(_buffers(exchange, array_ids)),
        )


def _buffers(exchange: Exchange, array_ids: Mapping[Allocation, int]) -> Iterator[Buffer]:
    calls: Counter[tuple[MpiBuffer, int | None]] = Counter()
    sizes: Counter[tuple[MpiBuffer, int | None]] = Counter()
    for given, array, times, each in exchange.moved():
        key = given, array_ids.get(array) if array else None
        calls[key] += times
        sizes[key] += times * each
    call = exchange.called.call
    handed = exchange.called.context.function.code[call.loop].sites
    names = {site.argument: site.name for site in handed if site.call == call.index}
    for given, number in calls:
        yield Buffer(
            direction=given.direction,
            argument=given.argument,
            name=names.get(given.argument, ""),
            array=number,
            calls=calls[given, number],
            total_bytes=sizes[given, number],
        )
