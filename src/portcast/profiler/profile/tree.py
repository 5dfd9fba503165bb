"""Walking a profile's tree of nests."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from portcast.profiler.profile import Nest, Profile


def trips(loop: Nest) -> float:
    """The iterations of a mean invocation."""
    return max(1, loop.iterations / max(1, loop.invocations))


class NestTree:
    """A profile's nests by id, each with those directly inside it."""

    def __init__(self, profile: Profile) -> None:
        self.nests = {nest.id: nest for nest in profile.nests}
        self.children: dict[int | None, list[Nest]] = defaultdict(list)
        for nest in profile.nests:
            self.children[nest.parent].append(nest)
        self.array_bytes = {array.id: array.size_bytes for array in profile.arrays}
        self.ranks = max(1, min(profile.processes, len(profile.ranks)))  # of MPI, each with arrays of its own
        self._depths: dict[int, int] = {}
        self._outermost: dict[int, tuple[Nest, set[int]]] = {}

    def within(self, nest: Nest) -> Iterator[Nest]:
        """The nest and all those inside it."""
        waiting = [nest]
        while waiting:
            yield (current := waiting.pop())
            waiting += self.children[current.id]

    def around(self, nest: Nest) -> Iterator[Nest]:
        """The nest and all those around it, the innermost first."""
        yield nest
        while nest.parent is not None:
            yield (nest := self.nests[nest.parent])

    def footprint_bytes(self, nest_ids: Iterable[int]) -> float:
        """The distinct bytes that these nests go through when they run in turn: what a cache would need."""
        return Footprint(self).with_nests(nest_ids).total_bytes

    def depth(self, nest_id: int) -> int:
        if nest_id not in self._depths:
            self._depths[nest_id] = len(list(self.around(self.nests[nest_id])))
        return self._depths[nest_id]

    def outermost(self, nest: Nest) -> tuple[Nest, set[int]]:
        """The outermost loop around a nest. If that was traced only in part, also the nest's arrays that it
        steps through, of which its footprint says nothing."""
        if nest.id not in self._outermost:
            *_, root = self.around(nest)
            inside = () if root.footprint_exact else self.within(nest)
            self._outermost[nest.id] = (
                root,
                {
                    array
                    for inner in inside
                    for access in inner.accesses
                    if any(stride.loop == root.id and not stride.same for stride in access.strides)
                    for array in access.arrays
                },
            )
        return self._outermost[nest.id]


@dataclass(frozen=True)
class Footprint:
    """That of nests which run in turn. More can be added without going through the others again."""

    tree: NestTree
    roots: frozenset[int] = frozenset()
    advancing: frozenset[int] = frozenset()
    largest: int = 0
    # By array: what the nests go through, what the outermost loops do, and the distinct bytes that follow.
    swept: dict[int, int] = field(default_factory=dict)
    reached: dict[int, int] = field(default_factory=dict)
    distinct: dict[int, float] = field(default_factory=dict)

    @property
    def total_bytes(self) -> float:
        return self.tree.ranks * float(max(sum(self.distinct.values()), self.largest))

    def with_nests(self, nest_ids: Iterable[int]) -> "Footprint":
        tree, roots, advancing, largest = self.tree, set(self.roots), set(self.advancing), self.largest
        swept, reached, distinct, changed = (
            dict(self.swept),
            dict(self.reached),
            dict(self.distinct),
            set[int](),
        )
        for nest in map(tree.nests.__getitem__, nest_ids):
            root, stepped = tree.outermost(nest)
            for use in () if root.id in roots else root.arrays:
                reached[use.array] = reached.get(use.array, 0) + use.bytes_in + use.bytes_out
                changed.add(use.array)
            for use in nest.arrays:
                swept[use.array] = swept.get(use.array, 0) + (use.bytes_in + use.bytes_out) * nest.invocations
                changed.add(use.array)
            roots.add(root.id)
            advancing |= stepped
            changed |= stepped
            largest = max(largest, nest.bytes_in, nest.bytes_out)
        for array in changed & swept.keys():
            # An array may be allocated far larger than it is used, so the loops around them bound it too.
            most = 0 if array in advancing else reached.get(array, 0)
            distinct[array] = min(swept[array], most or math.inf, tree.array_bytes[array] or math.inf)
        return Footprint(tree, frozenset(roots), frozenset(advancing), largest, swept, reached, distinct)
