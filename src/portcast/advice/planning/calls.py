"""Library calls as candidates: each on its own, or all those of a parallel loop as batched calls."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile

from portcast.forecast import Kernel
from portcast.profiler.profile import Nest, Operations, Profile
from portcast.profiler.profile.tree import NestTree, trips

LARGE_FLOPS, LARGE_BYTES = 1e9, 64e6  # a call with more fills a device alone, and gains nothing from a batch


class Calls:
    def __init__(self, profile: Profile, tree: NestTree) -> None:
        self._profile, self._tree = profile, tree
        inside: dict[int, list[Nest]] = defaultdict(list)
        for call in sorted((nest for nest in profile.nests if nest.call), key=lambda nest: -nest.flops):
            for outer in tree.around(call):
                inside[outer.id].append(call)
        self.inside = dict(inside)  # by nest: the calls in it, or itself if it is one; the largest first

    def batch(self, top: int, call: Nest) -> float:
        """How many of a call's runs can go together if the nest `top` is offloaded."""
        if call.flops > LARGE_FLOPS * call.invocations or call.bytes_in + call.bytes_out > LARGE_BYTES:
            return 1
        between = list(takewhile(lambda nest: nest.id != top, self._tree.around(call)))
        loops = [*between, self._tree.nests[top]][1:]
        together = math.prod(trips(loop) for loop in loops if loop.verdict in ("parallel", "reduction"))
        return max(1, min(together, call.invocations / max(1, self._tree.nests[top].invocations)))

    def kernel(self, nest: Nest) -> Kernel:
        """The nest with its calls, as far as the laws of CPU threads and the advice's totals need it."""
        launches = max(1, sum(call.invocations / self.batch(nest.id, call) for call in self.inside[nest.id]))
        each, counts = nest.invocations / launches, nest.operations
        return Kernel(
            launches=launches,
            threads=max(1, (nest.bytes_in + nest.bytes_out) * each / 8),
            bytes_in=nest.bytes_in * each,
            bytes_out=nest.bytes_out * each,
            fp32_add=counts.fp32_add / launches,
            fp32_mul=counts.fp32_mul / launches,
            fp64_add=counts.fp64_add / launches,
            fp64_mul=counts.fp64_mul / launches,
        )

    @cached_property
    def loops_alone(self) -> NestTree:
        """The tree without its calls. What is left of a loop around them becomes a kernel beside them."""
        nests = [self._without_calls(nest) for nest in self._profile.nests if not nest.call]
        return NestTree(self._profile.model_copy(update={"nests": nests}))

    def has_own_work(self, nest_id: int) -> bool:
        """Whether a nest does more than to make its calls."""
        rest = self.loops_alone.nests.get(nest_id)
        return rest is not None and bool(rest.bytes_out or rest.flops)

    def _without_calls(self, nest: Nest) -> Nest:
        if not (calls := self.inside.get(nest.id)):
            return nest
        counts = {
            name: max(0, count - sum(getattr(call.operations, name) for call in calls))
            for name, count in nest.operations
        }
        loops = [inner for inner in self._tree.within(nest) if not inner.call]
        read, written = _arrays(loops, ("load", "update")), _arrays(loops, ("store", "update"))
        uses = [use for use in nest.arrays if use.array in read | written]
        return nest.model_copy(
            update={
                "operations": Operations(**counts),
                "flops": Operations(**counts).flops,
                "arrays": uses,
                "bytes_in": sum(use.bytes_in for use in uses if use.array in read),
                "bytes_out": sum(use.bytes_out for use in uses if use.array in written),
            }
        )


def _arrays(loops: Iterable[Nest], kinds: tuple[str, ...]) -> set[int]:
    return {array for loop in loops for one in loop.accesses if one.kind in kinds for array in one.arrays}
