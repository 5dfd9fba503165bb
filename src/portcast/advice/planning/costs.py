"""The run time of a program on one device, for any choice of kernels."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from portcast.advice.planning.choices import Choices
from portcast.advice.planning.interval import speedup_interval
from portcast.advice.planning.program import Plan, Program
from portcast.advice.result import Seconds
from portcast.advice.transfers.link import Link
from portcast.advice.transfers.residency import Moved
from portcast.devices import Device
from portcast.forecast import Calibration, Forecast, Kernel, forecast_many
from portcast.forecast.mappings import plain
from portcast.forecast.routines import RoutineLaw, in_turn
from portcast.store.suite_records import RoutineTiming


class Costs:
    def __init__(
        self,
        program: Program,
        device: Device,
        link: Link,
        calibration: Calibration,
        timings: Sequence[RoutineTiming] = (),
    ) -> None:
        self.timings = timings  # of the device's libraries
        self.program, self.device, self.link, self._calibration = program, device, link, calibration
        self.forecasts = forecasts = Choices(program.options, device, calibration)
        self.mappings, self.kernels = forecasts.mappings, forecasts.kernels
        self.plain_seconds = forecasts.plain_seconds  # with one directive on each nest as it stands
        self._add_calls(RoutineLaw(device, timings))
        self.kernel_seconds = forecasts.seconds
        self.keeps_data = True  # on the device, between kernels
        self.prices = program.prices(link, self.keeps_data)
        self._timings: dict[Plan, Seconds] = {}

    def _add_calls(self, law: RoutineLaw) -> None:
        """A call runs as its library's. A loop around calls runs as batched ones, beside its own kernel."""
        program, calls = self.program, self.program.calls
        for nest_id in sorted(calls.inside.keys() & program.kernels.keys()):
            parts = [
                law.forecast(one.call, calls.batch(nest_id, one)) for one in calls.inside[nest_id] if one.call
            ]
            own = [self.forecasts[nest_id]] if nest_id in self.mappings else []
            self.forecasts[nest_id] = in_turn([*parts, *own])
            self.kernels[nest_id] = program.kernels[nest_id]
            self.plain_seconds[nest_id] = self.forecasts[nest_id].seconds
            self.mappings.setdefault(nest_id, plain(program.tree, program.tree.nests[nest_id]))

    def forecast(self, kernels: Mapping[int, Kernel]) -> dict[int, Forecast]:
        """Forecasts for the nests with these ids, if their kernels were as given."""
        sets = [self.program.working_sets[nest_id] for nest_id in kernels]
        found = forecast_many(list(kernels.values()), self.device, sets, self._calibration)
        return dict(zip(kernels, found, strict=True))

    def with_kernel_seconds(self, changed: Mapping[int, float]) -> Self:
        other = self._changed(self.link, self.keeps_data)
        other.kernel_seconds = self.kernel_seconds | dict(changed)
        return other

    def copying_each_call(self) -> Self:
        return self._changed(self.link, keeps_data=False)

    def over(self, link: Link) -> Self:
        return self._changed(link, self.keeps_data)

    def _changed(self, link: Link, keeps_data: bool) -> Self:
        other = copy.copy(self)
        other.link, other.keeps_data, other._timings = link, keeps_data, {}
        other.prices = self.program.prices(link, keeps_data)
        return other

    def threads(self, nest_id: int) -> float:
        if nest_id in self.program.calls.inside:
            return self.kernels[nest_id].threads
        return self.program.most_threads(self.mappings[nest_id])

    def arrays(self, nest_ids: Iterable[int]) -> list[int]:
        return self.program.residency.arrays(nest_ids)

    def moved(self, array: int, plan: Plan) -> Moved:
        """An array's copies, in the cheaper way."""
        return self.prices.moved(array, self.program.residency.kernels_of(array, plan))

    def sending_seconds(self, array: int, plan: Plan) -> float:
        return self.prices.sending_seconds(array, self.program.residency.kernels_of(array, plan))

    def copy_seconds(self, moved: Moved) -> float:
        return sum(map(self.link.seconds, moved.copies))

    def transfer_seconds(self, plan: Plan, array: int) -> float:
        if self.link.shares_memory:
            return 0.0
        return self.prices.seconds(array, self.program.residency.kernels_of(array, plan))

    def timing(self, plan: Plan) -> Seconds:
        if plan not in self._timings:
            self._timings[plan] = self._timing(plan)
        return self._timings[plan]

    def _timing(self, plan: Plan) -> Seconds:
        ids = sorted(plan)
        launches = sum(self.kernel_seconds[id] * self.forecasts.launch_shares[id] for id in ids)
        return Seconds(
            host=self.program.host_seconds(plan),
            kernels=sum(self.kernel_seconds[id] for id in ids) - launches,
            launches=launches,
            transfers=0.0 if self.link.shares_memory else self.prices.total_seconds(plan),
        )

    def speedup(self, plan: Plan) -> float:
        return self.program.seconds / self.timing(plan).total

    def interval(self, plan: Plan) -> tuple[float, float]:
        """The speedup's 90% interval."""
        if not plan:
            return 1.0, 1.0
        kernels = [(self.forecasts.seconds[id], self.forecasts.highs[id]) for id in sorted(plan)]
        return speedup_interval(self.program, self.timing(plan), kernels, self.link)

    def transfer_shares(self, plan: Plan) -> dict[int, float]:
        """Seconds of copying for each kernel: an array's are divided by how much of it each one uses."""
        residency = self.program.residency
        shares = dict.fromkeys(plan, 0.0)
        for array in self.arrays(plan):
            used = {id: residency.used_bytes(array, id) for id in sorted(plan & residency.users[array])}
            per_byte = self.transfer_seconds(plan, array) / sum(used.values())
            for nest_id, used_bytes in used.items():
                shares[nest_id] += per_byte * used_bytes
        return shares
