"""Improves a plan move by move. A move decides one nest, all in a serial loop, or all that use an array."""

from collections.abc import Mapping
from functools import cache
from itertools import cycle

from portcast.advice.transfers.bits import Bits
from portcast.advice.transfers.prices import Prices
from portcast.advice.transfers.residency import Residency
from portcast.profiler.profile import Nest
from portcast.profiler.profile.tree import NestTree

Move = tuple[Bits, Bits]  # the nests to take out, and those of them to put in


class Descent:
    """What the searches for all devices share."""

    def __init__(self, tree: NestTree, outermost: list[Nest], residency: Residency) -> None:
        self._residency, self._numbering = residency, residency.numbering
        inside = {top.id: self._numbering.bits(nest.id for nest in tree.within(top)) for top in outermost}
        under: dict[int, set[int]] = {}
        for top in outermost:
            for outer in tree.around(top):
                under.setdefault(outer.id, set()).add(top.id)
        tops = frozenset(inside)
        groups = [*map(frozenset, under.values()), *(users & tops for users in residency.users.values())]
        self._groups = [
            (sum(inside[top] for top in group), self._numbering.bits(group))
            for group in dict.fromkeys(groups)
            if group
        ]
        self._affected = cache(self._nests_and_arrays)

    def moves(self, *plans: frozenset[int]) -> list[Move]:
        """Each group may go to the host, to the device as it stands, or as one of these plans has it."""
        return list(
            dict.fromkeys(
                (cleared, added)
                for bits in dict.fromkeys(map(self._numbering.bits, plans))
                for cleared, tops in self._groups
                for added in (0, tops, bits & cleared)
            )
        )

    def descend(
        self,
        start: frozenset[int],
        moves: list[Move],
        extra_seconds: Mapping[int, float],
        prices: Prices,
        least_seconds: float,
    ) -> frozenset[int]:
        """Make every move that saves time, until none does. A nest takes `extra_seconds` more as a kernel."""
        plan, users, price = self._numbering.bits(start), self._residency.user_bits, prices.seconds
        flipping = {id: -seconds if id in start else seconds for id, seconds in extra_seconds.items()}
        copying = {array: price(array, plan & kernels) for array, kernels in users.items()}
        untried = len(moves)  # since the plan last changed
        for cleared, added in cycle(moves):
            if not untried:
                break
            untried -= 1
            if not (flipped := plan & cleared ^ added):
                continue
            nests, arrays = self._affected(flipped)
            # Counting copies is the slow part, so stop as soon as the move cannot win.
            change = sum(map(flipping.__getitem__, nests)) - sum(map(copying.__getitem__, arrays))
            other = plan ^ flipped
            for array in arrays:
                if change >= -least_seconds:
                    break
                change += price(array, other & users[array])
            if change < -least_seconds:
                plan, untried = other, len(moves)
                flipping.update((nest_id, -flipping[nest_id]) for nest_id in nests)
                copying.update((array, price(array, plan & users[array])) for array in arrays)
        return frozenset(self._numbering.ids(plan))

    def _nests_and_arrays(self, kernels: Bits) -> tuple[list[int], list[int]]:
        """The arrays with the fewest users come first, since their copies are the quickest to count."""
        nests, users = list(self._numbering.ids(kernels)), self._residency.users
        return nests, sorted(self._residency.arrays(nests), key=lambda array: len(users[array]))
