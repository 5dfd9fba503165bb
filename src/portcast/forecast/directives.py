"""The time of a kernel with directives: that of the same kernel in CUDA or HIP, and the compiler's toll."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from portcast.devices import Device
from portcast.devices.device import WARP
from portcast.forecast.calibration import LAWS, Calibration
from portcast.forecast.kernel import Kernel
from portcast.forecast.laws.form import TINY, FittedLaw, estimate, stack
from portcast.forecast.lowering import lower
from portcast.forecast.mappings import ThreadMapping
from portcast.forecast.predict import Forecast, apply_law, device_columns, forecast_many
from portcast.profiler.profile.tree import NestTree

NVHPC_BLOCK = 128
TITLES = {"nvhpc": "NVIDIA's compilers", "aomp": "AMD's compilers"}


def compiler_key(compiler: str, model: str) -> str:
    return f"{compiler} {model}"


def makers_compiler(device: Device) -> str:
    return "aomp" if device.data_sheet.warp_width > WARP else "nvhpc"


def as_compiled(tree: NestTree, mapping: ThreadMapping, device: Device) -> Kernel:
    """What the maker's compiler makes of directives with no tuning clause, under its usual flags."""
    if device.kind != "gpu":
        return lower(tree, mapping)
    if makers_compiler(device) == "nvhpc":
        return lower(tree, replace(mapping, block=NVHPC_BLOCK))
    kernel = lower(tree, mapping)
    return replace(
        kernel, retries_atomics=any(one.kind == "atomic" and not one.is_integer for one in kernel.traffic)
    )


def with_native_seconds(kernels: list[dict[str, float]], native: FittedLaw) -> list[dict[str, float]]:
    """Adds the parts of one launch's time in CUDA or HIP, which the law of directives starts from."""
    found = estimate(LAWS["gpu"], native, stack(kernels), np.arange(len(kernels)))
    launch, memory = found.shares["launch"] + found.shares["round_trip"], found.shares["memory"]
    shares = {"launch": launch, "memory": memory, "other": np.maximum(0, 1 - launch - memory)}
    return [
        kernel
        | {
            f"native_{name}_seconds": share[at] * found.seconds[at] / (kernel["launches"] + TINY)
            for name, share in shares.items()
        }
        for at, kernel in enumerate(kernels)
    ]


def compiler_fit(
    calibration: Calibration, key: str, native: FittedLaw, warp_width: int
) -> tuple[FittedLaw, bool]:
    """The doubt of the device comes on top of the compiler's."""
    fit, calibrated = calibration.fit("directives", key, warp_width)
    return fit.model_copy(update={"half_width": math.hypot(fit.half_width, native.half_width)}), calibrated


def forecast_directives(
    kernels: Sequence[Kernel],
    device: Device,
    footprints: Sequence[float],
    model: str,
    calibration: Calibration,
) -> list[Forecast]:
    """With the compilers of the device's maker. A Xeon Phi's own forecast is for OpenMP already."""
    if device.kind != "gpu":
        return forecast_many(kernels, device, footprints, calibration)
    warp = device.data_sheet.warp_width
    native = calibration.fit("gpu", device.name, warp)[0]
    columns = [device_columns(one, device, size) for one, size in zip(kernels, footprints, strict=True)]
    fit, calibrated = compiler_fit(calibration, compiler_key(makers_compiler(device), model), native, warp)
    return apply_law(LAWS["directives"], fit, calibrated, with_native_seconds(columns, native))
