"""Which nests can become kernels. The validation and the advice both ask here."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from portcast.profiler.profile import PORTABLE, Nest
from portcast.profiler.profile.tree import NestTree, trips

SCRATCH_BYTES = 4096  # an iteration may overwrite this much as its own temporaries


@dataclass(frozen=True)
class Candidates:
    tree: NestTree
    assumed: Collection[int] = ()  # nests that the user has declared parallel

    def portable(self, nest: Nest) -> bool:
        can_run_there = not nest.host_only or nest.id in self.assumed
        return nest.verdict in PORTABLE and nest.invocations > 0 and can_run_there and not self.repeats(nest)

    def outermost(self, parent: int | None) -> Iterator[Nest]:
        """The first portable nests below one, looking through serial loops."""
        for nest in self.tree.children[parent]:
            yield from [nest] if self.portable(nest) else self.outermost(nest.id)

    def repeats(self, nest: Nest) -> bool:
        """Whether each iteration redoes the same large arrays, as a timing loop does.

        Such a loop has no dependence if every iteration gets its own copy of them, but nobody ports it so.
        """
        inside = list(self.tree.within(nest))
        steps = [one for inner in inside for access in inner.accesses for one in access.strides]
        moves = any(step.loop == nest.id and step.same < 0.99 for step in steps)
        wider = any(one.verdict in PORTABLE and trips(one) > 1 and one is not nest for one in inside)
        elements = nest.bytes_out / 8
        return (
            nest.id not in self.assumed
            and any(step.loop == nest.id for step in steps)
            and wider
            and not moves
            and nest.bytes_out > SCRATCH_BYTES
            and elements > trips(nest)
        )
