"""The time of a loop or a library call on all cores of a CPU node that has a data sheet."""

import math
from collections.abc import Sequence
from dataclasses import replace

from portcast.devices import Device
from portcast.forecast.calibration import LAWS, Calibration
from portcast.forecast.kernel import Kernel
from portcast.forecast.laws.form import FittedLaw
from portcast.forecast.predict import Forecast, all_cores_columns, apply_law, forecast_many

STREAM_SHARE = 0.85  # of the memory's peak that all cores reach together
MOST_RECORDED_CORES = 16
# Doubts, as logarithms at the ends of a 90% interval. They are judgements.
# For a library call, the node's cores are taken to be as fast as the profiled one.
# Our two machines' cores differ twofold.
OTHER_CORE = math.log(2)
EACH_DOUBLING = 0.12  # of the cores, beyond those of any recording


def node_doubt(cores: int) -> float:
    return math.hypot(OTHER_CORE, EACH_DOUBLING * math.log2(max(1, cores / MOST_RECORDED_CORES)))


def _with_sheet(fit: FittedLaw, node: Device) -> FittedLaw:
    """The law of all cores, with the node's own cache and bandwidth in place of a usual host's."""
    sheet = node.data_sheet
    streams = STREAM_SHARE * sheet.memory_bytes_per_second / fit.coefficients["core_bytes_per_second"]
    exponent = math.log(max(1, streams)) / math.log(max(2, sheet.multiprocessors))
    own = {"cache_bytes": float(sheet.last_level_cache_bytes), "bandwidth_exponent": min(1, exponent)}
    half_width = math.hypot(fit.half_width, node_doubt(sheet.multiprocessors))
    return fit.model_copy(update={"coefficients": fit.coefficients | own, "half_width": half_width})


def forecast_on_node(
    kernels: Sequence[Kernel], footprints: Sequence[float], node: Device, calibration: Calibration
) -> list[Forecast]:
    """From the counts and the node's own clock and vectors, whatever core the loops were profiled on."""
    return _within_bandwidth(forecast_many(kernels, node, footprints, calibration), kernels, footprints, node)


def forecast_calls_on_node(
    kernels: Sequence[Kernel],
    one_core_seconds: Sequence[float],
    footprints: Sequence[float],
    node: Device,
    calibration: Calibration,
) -> list[Forecast]:
    """A library is tuned beyond anything that its counts imply, so its own time on one core is used."""
    columns = [
        all_cores_columns(kernel, seconds, node.data_sheet.multiprocessors, footprint)
        for kernel, seconds, footprint in zip(kernels, one_core_seconds, footprints, strict=True)
    ]
    forecasts = apply_law(LAWS["cpu"], _with_sheet(calibration.fit("cpu", "")[0], node), False, columns)
    return _within_bandwidth(forecasts, kernels, footprints, node)


def _within_bandwidth(
    forecasts: list[Forecast], kernels: Sequence[Kernel], footprints: Sequence[float], node: Device
) -> list[Forecast]:
    """However fast the cores are, what overflows the cache has to come through the memory."""
    sheet = node.data_sheet

    def bounded(found: Forecast, kernel: Kernel, footprint: float) -> Forecast:
        spilled = max(0, 1 - sheet.last_level_cache_bytes / max(1, footprint))
        least = (
            spilled * kernel.launches * (kernel.bytes_in + kernel.bytes_out) / sheet.memory_bytes_per_second
        )
        slower = max(1, least / STREAM_SHARE / found.seconds)
        return replace(
            found,
            seconds=slower * found.seconds,
            low=max(least, slower * found.low),
            high=slower * found.high,
        )

    return list(map(bounded, forecasts, kernels, footprints))
