"""What crosses the link for a choice of kernels: with data kept on the device, or copied at each call."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from portcast.advice.transfers.bits import Bits, Numbering
from portcast.advice.transfers.coherence import (
    DEVICE,
    HOST,
    NOTHING,
    BodyPart,
    Bounds,
    Copy,
    Flow,
    one_sided,
    run_loop,
)
from portcast.advice.transfers.messages import message_touches
from portcast.profiler.profile import Nest, Profile, Touch
from portcast.profiler.profile.tree import NestTree

UNNAMED = -1  # stands for memory that belongs to no listed array
ARGUMENT_BYTES = 256  # scalars and small records travel with the launch
START, END = "the start", "the end"


class Moved(NamedTuple):
    """The copies of one array, and their totals."""

    times: float
    total_bytes: float
    copies: tuple[Copy, ...]

    @classmethod
    def of(cls, copies: Iterable[Copy]) -> "Moved":
        listed = tuple(copies)
        return cls(sum(copy.times for copy in listed), sum(copy.total_bytes for copy in listed), listed)

    @property
    def repeated(self) -> "Moved":
        """Those that a loop makes again and again."""
        return Moved.of(copy for copy in self.copies if copy.times > 1)


@dataclass
class _Scope:
    """A nest, or the whole program, as one array sees it."""

    nest: Nest | None
    place: int = 0  # among the nests of its parent
    read: Flow = NOTHING
    written: Flow = NOTHING
    live_after: bool = True
    touches: list[Touch] = field(default_factory=list)
    inner: list["_Scope"] = field(default_factory=list)
    kernels: Bits = 0  # candidates at or below it
    steps: dict[Bits, BodyPart] = field(default_factory=dict)  # by which of those are offloaded

    @cached_property
    def body(self) -> list["_Scope | BodyPart"]:
        """Inner nests and its own code, in source order. Touches that go together share a copy."""
        together: dict[tuple[int, int], tuple[Flow, Flow]] = defaultdict(lambda: (NOTHING, NOTHING))
        for touch in self.touches:
            read, written = together[touch.follows, touch.visits]
            together[touch.follows, touch.visits] = (
                read.joined(_flow(touch, touch.visits, touch.bytes_read)),
                written.joined(_flow(touch, touch.visits, touch.bytes_written)),
            )
        placed: list[tuple[float, _Scope | BodyPart]] = [(inner.place + 0.5, inner) for inner in self.inner]
        placed += [(follows, one_sided(HOST, *flows)) for (follows, _), flows in together.items()]
        return [part for _, part in sorted(placed, key=lambda pair: pair[0])]

    @cached_property
    def handed_over(self) -> list[Touch]:
        """The touches by libraries, at or below it."""
        own = [touch for touch in self.touches if touch.call]
        return own + [touch for inner in self.inner for touch in inner.handed_over]

    @cached_property
    def on_host(self) -> tuple[Flow, Flow]:
        """A nest's own footprint leaves out what it hands to libraries."""
        assert self.nest
        read, written = self.read, self.written
        for touch in self.handed_over:
            visits = min(touch.visits, self.nest.invocations)
            read, written = (
                max(flow, _flow(touch, visits, moved), key=lambda one: one.total_bytes)
                for flow, moved in ((read, touch.bytes_read), (written, touch.bytes_written))
            )
        return read, written

    @cached_property
    def trips(self) -> int:
        """Under recursion, inner nests run more often than the loop around them iterates."""
        own = self.nest.iterations if self.nest else 1
        return max([own, *(inner.nest.invocations for inner in self.inner if inner.nest)])

    @cached_property
    def widest_write_bytes(self) -> float:
        return max((inner.written.each_bytes for inner in self.inner), default=0.0)

    def bounds(self, size: float) -> Bounds:
        assert self.nest
        read, written = self.on_host
        # A footprint from part of an invocation may have missed a rare branch.
        known = self.nest.footprint_exact and bool(read.visits or written.visits)
        return Bounds(
            invocations=max(1, self.nest.invocations),
            trips=self.trips,
            bytes_in=read.each_bytes if known else size,
            bytes_out=max(written.each_bytes, self.widest_write_bytes) if known else size,
            array_bytes=size,
        )


class Residency:
    def __init__(
        self,
        profile: Profile,
        tree: NestTree,
        candidates: Collection[int],
        gpu_aware_mpi: bool = False,
        settled: Collection[int] = (),
    ) -> None:
        self._tree, self._settled, self.numbering = tree, settled, Numbering(candidates)
        self._order = {nest.id: index for index, nest in enumerate(profile.nests)}
        self._places = {
            nest.id: place for nests in tree.children.values() for place, nest in enumerate(nests)
        }
        self._sees_host = bool(profile.touches) or any(nest.touches for nest in profile.nests)
        self._sizes = {array.id: array.size_bytes for array in profile.arrays}
        self.names = {array.id: array.name for array in profile.arrays} | {UNNAMED: "other memory"}
        self._scopes: dict[int, dict[int | None, _Scope]] = defaultdict(lambda: {None: _Scope(None)})
        for nest in profile.nests:
            for array, read, written in self._uses(nest):
                scope = self._scope(array, nest.id)
                scope.read, scope.written = read, written
            for use in nest.arrays:
                self._scope(use.array, nest.id).live_after = use.live_after
        for owner, touches in [(None, profile.touches), *((nest.id, nest.touches) for nest in profile.nests)]:
            # MPI is handed far more of an array than it sends. Its messages say how much.
            for touch in (touch for touch in touches if not touch.call.lower().startswith(("mpi_", "pmpi_"))):
                self._scope(touch.array, owner).touches.append(touch)
        for owner, touch in [] if gpu_aware_mpi else message_touches(profile):
            self._scope(touch.array, owner).touches.append(touch)

        # An array may be allocated far larger than it is used.
        self.array_bytes = {array: _reach(scopes.values()) for array, scopes in self._scopes.items()}
        self.arrays_of: dict[int, list[int]] = {nest_id: [] for nest_id in candidates}
        self.users: dict[int, frozenset[int]] = {}
        self.user_bits: dict[int, Bits] = {}
        for array, scopes in self._scopes.items():
            if self.array_bytes[array] > ARGUMENT_BYTES:
                self._mark_kernels(array, scopes)
        self.resident, self.each_call = cache(self._resident), cache(self._each_call)

    def arrays(self, nest_ids: Iterable[int]) -> list[int]:
        return sorted(set().union(*map(self.arrays_of.__getitem__, nest_ids)))

    def kernels_of(self, array: int, plan: frozenset[int]) -> Bits:
        return self.numbering.bits(plan & self.users[array])

    def moved(self, array: int, plan: frozenset[int]) -> tuple[Moved, Moved]:
        """An array's copies if it stays on the device, and if every launch copies what it uses."""
        kernels = self.kernels_of(array, plan)
        return self.resident(array, kernels), self.each_call(array, kernels)

    def copies_at_each_call(self, array: int, kernels: Bits) -> Iterator[Copy]:
        for scope in map(self._scopes[array].__getitem__, self.numbering.ids(kernels)):
            if scope.read.visits:
                yield Copy(DEVICE, *scope.read)
            if scope.written.visits:
                yield Copy(HOST, *scope.written)

    def used_bytes(self, array: int, nest_id: int) -> float:
        """What a kernel reads and writes of an array, summed over its launches."""
        scope = self._scopes[array][nest_id]
        return scope.read.total_bytes + scope.written.total_bytes

    def _scope(self, array: int, nest_id: int | None) -> _Scope:
        scopes = self._scopes[array]
        if nest_id is not None and nest_id not in scopes:
            nest = self._tree.nests[nest_id]
            scopes[nest_id] = _Scope(nest, self._places[nest_id])
            self._scope(array, nest.parent).inner.append(scopes[nest_id])
        return scopes[nest_id]

    def _mark_kernels(self, array: int, scopes: dict[int | None, _Scope]) -> None:
        users = []
        for nest_id, scope in scopes.items():
            if nest_id in self.arrays_of and (scope.read.visits or scope.written.visits):
                self.arrays_of[nest_id].append(array)
                users.append(nest_id)
                for outer in (*(nest.id for nest in self._tree.around(self._tree.nests[nest_id])), None):
                    scopes[outer].kernels |= self.numbering.bit[nest_id]
        self.users[array], self.user_bits[array] = frozenset(users), scopes[None].kernels

    def _uses(self, nest: Nest) -> Iterable[tuple[int, Flow, Flow]]:
        """A profile spreads an access over the buffers that it swaps. Here each gets fewer, whole visits."""
        buffers: dict[int, int] = {}
        for access in (access for inner in self._tree.within(nest) for access in inner.accesses):
            for array in access.arrays:
                buffers[array] = min(len(access.arrays), buffers.get(array, len(access.arrays)))

        def flow(array: int, mean_bytes: float) -> Flow:
            if mean_bytes <= 0 or not nest.invocations:
                return NOTHING
            whole = max(mean_bytes, min(mean_bytes * buffers.get(array, 1), self._sizes.get(array, 0)))
            visits = max(1, nest.invocations * mean_bytes / whole)
            return Flow(visits, nest.invocations * mean_bytes, f"{nest.file}:{nest.line}")

        for use in nest.arrays:
            yield use.array, flow(use.array, use.bytes_in), flow(use.array, use.bytes_out)
        other_in = nest.bytes_in - sum(use.bytes_in for use in nest.arrays)
        other_out = nest.bytes_out - sum(use.bytes_out for use in nest.arrays)
        if max(other_in, other_out) > ARGUMENT_BYTES:
            yield UNNAMED, flow(UNNAMED, other_in), flow(UNNAMED, other_out)

    def _each_call(self, array: int, kernels: Bits) -> Moved:
        return Moved.of(self.copies_at_each_call(array, kernels))

    def _resident(self, array: int, kernels: Bits) -> Moved:
        if not kernels:
            return Moved.of([])
        root, size = self._scopes[array][None], self.array_bytes[array]
        ranks = self._tree.ranks
        first = NOTHING if array in self._settled else Flow(ranks, ranks * size, START)
        body = [one_sided(HOST, NOTHING, first), *self._body(root, kernels, size)]
        bounds = Bounds(ranks, max(ranks, root.trips), size, size, size)
        copies = run_loop(body, bounds).copies
        # The host's own reads have fetched what it needs. Only if no use by the host was seen, as when the
        # caller is not traced, is the last kernel's output taken to be a result.
        if (array == UNNAMED or not self._sees_host) and array not in self._settled:
            last = self._scopes[array][max(self.numbering.ids(kernels), key=self._order.__getitem__)]
            outputs = [copy for copy in Moved.of(copies).repeated.copies if copy.to == HOST]
            fetched = any(copy.total_bytes > copy.times * size / 2 for copy in outputs)
            if not fetched and last.written.visits and last.live_after:
                at_end = one_sided(HOST, Flow(ranks, ranks * size, END), NOTHING)
                copies = run_loop([*body, at_end], bounds).copies
        return Moved.of(copies)

    def _body(self, scope: _Scope, kernels: Bits, size: float) -> list[BodyPart]:
        return [
            part.steps.get(own := kernels & part.kernels) or self._step(part, own, size)
            if isinstance(part, _Scope)
            else part
            for part in scope.body
        ]

    def _step(self, scope: _Scope, kernels: Bits, size: float) -> BodyPart:
        assert scope.nest
        if kernels & self.numbering.bit.get(scope.nest.id, 0):
            step = one_sided(DEVICE, scope.read, scope.written)
        elif kernels:
            step = run_loop(self._body(scope, kernels, size), scope.bounds(size))
        else:
            step = one_sided(HOST, *scope.on_host)
        scope.steps[kernels] = step
        return step


def _flow(touch: Touch, visits: float, each_bytes: float) -> Flow:
    return Flow(visits, visits * each_bytes, touch.where) if visits * each_bytes else NOTHING


def _reach(scopes: Iterable[_Scope]) -> float:
    return max(flow.each_bytes for scope in scopes for flow in (scope.read, scope.written))
