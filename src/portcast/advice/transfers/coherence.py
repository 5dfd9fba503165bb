"""The copies that keep one array right on both host and device, counted on the loop tree.

A profile has counts and distinct bytes, but no addresses. So each side's writes are carried along a loop's
body as a volume of unsent bytes, and a read by the other side copies as much of that as it could overlap.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

HOST, DEVICE = SIDES = (0, 1)


class Flow(NamedTuple):
    """Reads or writes over the whole run. `where` is the place of the largest part."""

    visits: float = 0.0
    total_bytes: float = 0.0
    where: str = ""

    @property
    def each_bytes(self) -> float:
        return self.total_bytes / self.visits if self.visits else 0.0

    def at_most(self, total_bytes: float) -> "Flow":
        if total_bytes < 1:
            return NOTHING
        return self if self.total_bytes <= total_bytes else Flow(self.visits, total_bytes, self.where)

    def joined(self, other: "Flow") -> "Flow":
        """Rarer visits are taken to fall in iterations that have the commoner ones too."""
        if self is NOTHING and other.total_bytes:
            return other
        where = self.where if self.total_bytes >= other.total_bytes else other.where
        return Flow(max(self.visits, other.visits), self.total_bytes + other.total_bytes, where)

    def seen_from_outside(self, invocations: float, most_bytes: float) -> "Flow":
        if not self.total_bytes:
            return NOTHING
        visits = min(self.visits, invocations)
        return Flow(visits, self.total_bytes, self.where).at_most(min(self.total_bytes, visits * most_bytes))


NOTHING = Flow()


class Copy(NamedTuple):
    """Copies to one side. `where` is the host code that needs or causes them."""

    to: int
    times: float
    total_bytes: float
    where: str


class BodyPart(NamedTuple):
    """What a part of a loop's body does to the array, by side."""

    reads: tuple[Flow, Flow] = (NOTHING, NOTHING)  # of what was there before it
    writes: tuple[Flow, Flow] = (NOTHING, NOTHING)  # that it leaves unsent
    overwrites: Flow = NOTHING  # by either side, sent or not
    copies: tuple[Copy, ...] = ()  # inside it


def one_sided(side: int, read: Flow, written: Flow) -> BodyPart:
    if side == HOST:
        return BodyPart((read, NOTHING), (written, NOTHING), written)
    return BodyPart((NOTHING, read), (NOTHING, written), written)


@dataclass(frozen=True)
class Bounds:
    """A loop on the host, and the distinct bytes of the array in one invocation of it."""

    invocations: float
    trips: float  # in total
    bytes_in: float
    bytes_out: float
    array_bytes: float


def run_loop(body: Sequence[BodyPart], bounds: Bounds) -> BodyPart:
    """A loop's steps, in order, as one step of the loop around it."""
    unsent, copies = _run_body(body, [NOTHING, NOTHING], bounds)
    carried = 1 - bounds.invocations / max(1, bounds.trips)  # the last trip hands nothing on
    waiting = [side for side in SIDES if unsent[side].visits]
    if carried > 0 and any(step.reads[1 - side].visits for side in waiting for step in body):
        start = [Flow(one.visits * carried, one.total_bytes * carried, one.where) for one in unsent]
        unsent, copies = _run_body(body, start, bounds)

    reads, writes = [], []
    for side in SIDES:
        if (left := unsent[side]).visits:
            written = sum([step.writes[side].total_bytes for step in body])
            left = left.at_most(written - sum(copy.total_bytes for copy in copies if copy.to != side))
        writes.append(left.seen_from_outside(bounds.invocations, bounds.bytes_out))
        reads.append(_exposed(body, side, bounds).seen_from_outside(bounds.invocations, bounds.bytes_in))
    overwrites = [step.overwrites for step in body if step.overwrites is not NOTHING]
    widest = max(overwrites, key=lambda flow: flow.each_bytes, default=NOTHING)
    return BodyPart(
        (reads[HOST], reads[DEVICE]),
        (writes[HOST], writes[DEVICE]),
        widest.seen_from_outside(bounds.invocations, widest.each_bytes),
        (*[copy for step in body for copy in step.copies], *copies),
    )


def _run_body(body: Iterable[BodyPart], unsent: list[Flow], bounds: Bounds) -> tuple[list[Flow], list[Copy]]:
    copies, bytes_out = [], bounds.bytes_out
    for reads, writes, overwrites, _ in body:
        # A side's unsent writes depend only on the other side's reads, so each side is followed in turn.
        for side in (DEVICE, HOST):
            waiting, read = unsent[side], reads[1 - side]
            if waiting.visits and read.visits:
                count = min(read.visits, waiting.visits)
                moved = min(read.total_bytes, waiting.total_bytes, count * bytes_out)
                copies.append(Copy(1 - side, count, moved, (read if side == DEVICE else waiting).where))
                waiting = waiting.at_most(waiting.total_bytes - moved)
            if 0 < waiting.visits <= overwrites.visits:
                waiting = _surviving(waiting, overwrites, bounds)
            if writes[side].visits:
                waiting = waiting.joined(writes[side])
                waiting = waiting.at_most(waiting.visits * bytes_out)
            unsent[side] = waiting
    return unsent, copies


def _surviving(flow: Flow, overwrites: Flow, bounds: Bounds) -> Flow:
    """Only what does not fit beside a write is sure to be overwritten: a boundary outlives the interior."""
    return flow.at_most(flow.visits * (bounds.array_bytes - overwrites.each_bytes))


def _exposed(body: Iterable[BodyPart], side: int, bounds: Bounds) -> Flow:
    """A side's reads that may see what was there before the loop began."""
    visits = total_bytes = 0.0
    where, widest = "", NOTHING
    for reads, _, overwrites, _ in body:
        if (read := reads[side]).visits:
            hidden_bytes = widest.each_bytes if widest.visits >= read.visits else 0
            read = read.at_most(bounds.invocations * (bounds.array_bytes - hidden_bytes))
            # This is `Flow.joined`, without a new flow for each step.
            if read.total_bytes > total_bytes:
                where = read.where
            if read.visits > visits:
                visits = read.visits
            total_bytes += read.total_bytes
        if overwrites.total_bytes > widest.total_bytes:
            widest = overwrites
    return Flow(visits, total_bytes, where)
