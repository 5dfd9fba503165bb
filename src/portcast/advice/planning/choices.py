"""For each nest, the simplest mapping that is nearly as fast on a device as any, and its forecast."""

import numpy as np

from portcast.devices import Device
from portcast.forecast import Calibration, Forecast, Kernel
from portcast.forecast.laws.form import Floats
from portcast.forecast.mappings import ThreadMapping
from portcast.forecast.predict import Batch

WORTH_REMAPPING = 1.15  # a smaller gain is within the model's error


class Options:
    """Every mapping of every nest, in one row. A nest's own come together, the plain one first."""

    def __init__(self, ports: dict[int, dict[ThreadMapping, Kernel]], working_sets: dict[int, float]) -> None:
        self.nests = [nest_id for nest_id, some in ports.items() if some]
        self.mappings = [mapping for some in ports.values() for mapping in some]
        self.kernels = [kernel for some in ports.values() for kernel in some.values()]
        self.counts = np.array([len(ports[nest_id]) for nest_id in self.nests], int)
        self.starts = np.cumsum(self.counts) - self.counts
        self.batch = Batch(self.kernels, [working_sets[mapping.top] for mapping in self.mappings])


class Choices:
    """The forecasts by nest. What the search needs of every nest is at hand without making them."""

    def __init__(self, options: Options, device: Device, calibration: Calibration) -> None:
        self._made: dict[int, Forecast] = {}
        self.mappings: dict[int, ThreadMapping] = {}
        self.kernels: dict[int, Kernel] = {}
        self.seconds: dict[int, float] = {}
        self.highs: dict[int, float] = {}
        self.plain_seconds: dict[int, float] = {}
        self.launch_shares: dict[int, float] = {}
        if not options.nests:
            return
        self._all = found = options.batch.on(device, calibration)
        enough = WORTH_REMAPPING * np.minimum.reduceat(found.seconds, options.starts)
        will_do = np.flatnonzero(found.seconds <= np.repeat(enough, options.counts))
        chosen = will_do[np.searchsorted(will_do, options.starts)]
        self._places: dict[int, int] = dict(zip(options.nests, chosen.tolist(), strict=True))
        self.mappings = {nest_id: options.mappings[place] for nest_id, place in self._places.items()}
        self.kernels = {nest_id: options.kernels[place] for nest_id, place in self._places.items()}

        def by_nest(values: Floats) -> dict[int, float]:
            return dict(zip(options.nests, values.tolist(), strict=True))

        self.seconds, self.highs = by_nest(found.seconds[chosen]), by_nest(found.high[chosen])
        self.plain_seconds = by_nest(found.seconds[options.starts])
        self.launch_shares = by_nest(found.shares["launches"][chosen])

    def __getitem__(self, nest_id: int) -> Forecast:
        if nest_id not in self._made:
            self._made[nest_id] = self._all[self._places[nest_id]]
        return self._made[nest_id]

    def __setitem__(self, nest_id: int, forecast: Forecast) -> None:
        self._made[nest_id] = forecast
        self.seconds[nest_id], self.highs[nest_id] = forecast.seconds, forecast.high
        self.launch_shares[nest_id] = forecast.shares.get("launches", 0)
