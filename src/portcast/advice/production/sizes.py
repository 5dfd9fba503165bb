"""The problem size at which a port starts to pay, from profiles at several sizes."""

import math
from collections.abc import Sequence

import numpy as np

from portcast.advice.planning.costs import Costs
from portcast.advice.planning.program import Program
from portcast.advice.planning.regions import choose
from portcast.advice.production.all_cores import on_all_cores
from portcast.advice.result import BreakEven, Place
from portcast.forecast import Calibration
from portcast.profiler.profile import Profile
from portcast.profiler.profile.scaling import extrapolate_all

REACH = 64  # times the profiled sizes, both ways
RUNGS = 11


class Ladder:
    """The program at sizes in geometric steps."""

    def __init__(
        self, profiles: Sequence[Profile], assume_parallel: Sequence[str], calibration: Calibration
    ) -> None:
        known = [profile.size or 1 for profile in profiles]
        least, most = max(min(known) / REACH, min(1, *known)), max(known) * REACH
        self._sizes: list[float] = [least * (most / least) ** (rung / (RUNGS - 1)) for rung in range(RUNGS)]
        self._programs = [Program(one, assume_parallel) for one in extrapolate_all(profiles, self._sizes)]
        self._all_cores = [on_all_cores(program, calibration).speedup for program in self._programs]
        self._calibration = calibration

    def break_even(self, given: Costs, plan: frozenset[int]) -> BreakEven:
        """For the advised regions or, if there are none, for those that are best at the largest size."""
        costs = [
            Costs(program, given.device, given.link, self._calibration, given.timings)
            for program in self._programs
        ]
        plan = plan or choose(costs[-1])
        # An inner nest that is too brief to be a candidate would lose.
        speedups = [
            one.speedup(plan) if plan and plan <= one.kernel_seconds.keys() else 0.01 for one in costs
        ]
        return BreakEven(
            one_core=self._crossing(speedups),
            all_cores=self._crossing(
                [ours / rival for ours, rival in zip(speedups, self._all_cores, strict=True)]
            ),
            searched=(self._sizes[0], self._sizes[-1]),
        )

    def size_with(self, kernel: Place, factor: float, size: float) -> float | None:
        """The size at which a loop has `factor` times the data in each invocation that it has at `size`."""
        nests = [
            [one for one in program.tree.nests.values() if (one.file, one.line) == (kernel.file, kernel.line)]
            for program in self._programs
        ]
        data = [max((one.bytes_in + one.bytes_out + 1 for one in found), default=1) for found in nests]
        sizes, amounts = np.log(self._sizes), np.log(np.maximum.accumulate(data))
        wanted = np.interp(math.log(size), sizes, amounts) + math.log(factor)
        return float(np.exp(np.interp(wanted, amounts, sizes))) if wanted <= amounts[-1] else None

    def _crossing(self, ratios: Sequence[float]) -> float | None:
        """Where the ratio last rises through 1, on the straight line between two rungs in log-log space."""
        losing = [rung for rung, ratio in enumerate(ratios) if ratio <= 1]
        if not losing:
            return self._sizes[0]
        if (rung := losing[-1]) == RUNGS - 1:
            return None
        part = math.log(ratios[rung]) / math.log(ratios[rung] / ratios[rung + 1])
        return float(self._sizes[rung] * (self._sizes[rung + 1] / self._sizes[rung]) ** part)
