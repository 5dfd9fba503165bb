"""The seconds that an array's copies take over one link. Devices whose links are alike share them."""

from collections.abc import Mapping
from functools import cache

from portcast.advice.transfers.bits import Bits
from portcast.advice.transfers.coherence import HOST, Copy
from portcast.advice.transfers.link import Link
from portcast.advice.transfers.residency import Moved, Residency


class Prices:
    """Each method's `kernels` are those of a plan that use the array."""

    def __init__(self, residency: Residency, link: Link, keeps_data: bool, sends: Mapping[int, int]) -> None:
        self._residency, self._link, self._keeps_data, self._sends = residency, link, keeps_data, sends
        self._copy_seconds = cache(link.seconds)
        self.seconds, self.total_seconds = cache(self._seconds), cache(self._total_seconds)

    def moved(self, array: int, kernels: Bits) -> Moved:
        """If the host uses an array in many small pieces, it may be cheaper not to keep it."""
        is_kept = self._keeps_data and self._kept_seconds(array, kernels) == self.seconds(array, kernels)
        return (self._residency.resident if is_kept else self._residency.each_call)(array, kernels)

    def sending_seconds(self, array: int, kernels: Bits) -> float:
        """Before MPI sends from the device, the host waits for it, which takes as long as an empty copy."""
        from_device = self._link.gpu_aware_mpi and kernels
        return self._link.seconds(Copy(HOST, self._sends[array], 0, "")) if from_device else 0.0

    def _kept_seconds(self, array: int, kernels: Bits) -> float:
        copies = self._residency.resident(array, kernels).copies
        return sum(map(self._copy_seconds, copies)) + self.sending_seconds(array, kernels)

    def _seconds(self, array: int, kernels: Bits) -> float:
        """The cheaper of keeping the array on the device, and of copying it at each call."""
        kept_seconds = self._kept_seconds(array, kernels) if self._keeps_data else float("inf")
        seconds = 0.0
        for copy in self._residency.copies_at_each_call(array, kernels):
            if (seconds := seconds + self._copy_seconds(copy)) >= kept_seconds:
                return kept_seconds
        return min(seconds, kept_seconds)

    def _total_seconds(self, plan: frozenset[int]) -> float:
        bits, users = self._residency.numbering.bits(plan), self._residency.user_bits
        return sum(self.seconds(array, bits & users[array]) for array in self._residency.arrays(plan))
