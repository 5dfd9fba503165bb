"""Sets of candidate kernels as the bits of a number. The search for a plan makes millions of them."""

from collections.abc import Iterable, Iterator

Bits = int


class Numbering:
    """The lowest id has the lowest bit."""

    def __init__(self, nest_ids: Iterable[int]) -> None:
        self._ids = sorted(nest_ids)
        self.bit = {nest_id: 1 << place for place, nest_id in enumerate(self._ids)}

    def bits(self, nest_ids: Iterable[int]) -> Bits:
        """No id may come twice. One that is no candidate is left out."""
        return sum(filter(None, map(self.bit.get, nest_ids)))

    def ids(self, bits: Bits) -> Iterator[int]:
        while bits:
            rest = bits & (bits - 1)
            yield self._ids[(bits ^ rest).bit_length() - 1]
            bits = rest
