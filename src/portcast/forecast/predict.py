"""From a kernel's features to its time on a device, or on all cores of the user's machine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from portcast.devices import Device
from portcast.devices.device import WARP
from portcast.forecast.calibration import LAWS, Calibration, host_key, law_kind, shipped_calibration
from portcast.forecast.kernel import FORMS, Kernel, MappingKind
from portcast.forecast.laws.form import (
    TRAITS,
    Bottleneck,
    Columns,
    FittedLaw,
    Floats,
    Law,
    bottlenecks,
    estimate,
    interval,
    stack,
    traits,
)

Basis = Literal["calibrated", "data sheet"]
Name = TypeVar("Name", bound=str)
UNTESTED_SHARE = 0.4  # of the time, in terms that no fitted family has tested
FEWEST_FAMILIES = 0.25  # evidence is weighted by share, and halved if from another device
TRAIT_MARGIN = 0.2
SHEET_FIELDS = (
    "fp32_flops_per_second",
    "fp64_flops_per_second",
    "memory_bytes_per_second",
    "last_level_cache_bytes",
    "first_level_cache_bytes",
    "multiprocessors",
    "clock_hertz",
    "threads_per_multiprocessor",
    "registers_per_multiprocessor",
    "warp_width",
)


@dataclass(frozen=True)
class Forecast:
    """Seconds for all launches of a kernel, without bulk transfers, and their 90% interval."""

    seconds: float
    low: float
    high: float
    bound_by: Bottleneck
    shares: dict[Bottleneck, float]  # of `seconds`; they sum to 1
    basis: Basis
    warning: str = ""  # how the kernel is unlike anything that the model was fitted on


def device_columns(kernel: Kernel, device: Device, footprint_bytes: float) -> dict[str, float]:
    """All that the GPU and many-core laws read."""
    return _kernel_columns(kernel, footprint_bytes, device.data_sheet.warp_width) | _sheet_columns(device)


def _sheet_columns(device: Device) -> dict[str, float]:
    return {name: getattr(device.data_sheet, name) for name in SHEET_FIELDS} | {
        "is_node": device.kind == "cpu"
    }


def all_cores_columns(
    kernel: Kernel, one_core_seconds: float, cores: int, footprint_bytes: float
) -> dict[str, float]:
    return _kernel_columns(kernel, footprint_bytes) | {"one_core_seconds": one_core_seconds, "cores": cores}


def forecast(
    kernel: Kernel, device: Device, footprint_bytes: float, calibration: Calibration | None = None
) -> Forecast:
    """`footprint_bytes` is that of all nests that run in turn with this one: see `NestTree`."""
    return forecast_many([kernel], device, [footprint_bytes], calibration)[0]


def forecast_many(
    kernels: Sequence[Kernel],
    device: Device,
    footprints: Sequence[float],
    calibration: Calibration | None = None,
) -> list[Forecast]:
    return list(Batch(kernels, footprints).on(device, calibration)) if kernels else []


def forecast_all_cores(
    kernels: Sequence[Kernel],
    one_core_seconds: Sequence[float],
    cores: int,
    footprints: Sequence[float],
    cpu: str = "",
    calibration: Calibration | None = None,
) -> list[Forecast]:
    """Each nest under OpenMP, on the machine that profiled it. One not worth threading comes out slower."""
    columns = [
        all_cores_columns(kernel, seconds, cores, bytes_)
        for kernel, seconds, bytes_ in zip(kernels, one_core_seconds, footprints, strict=True)
    ]
    fit, calibrated = (calibration or shipped_calibration()).fit("cpu", host_key(cpu, cores))
    return apply_law(LAWS["cpu"], fit, calibrated, columns)


def _kernel_columns(kernel: Kernel, footprint_bytes: float, warp: int = WARP) -> dict[str, float]:
    return kernel.columns(warp) | {"footprint_bytes": max(footprint_bytes, kernel.bytes_in, kernel.bytes_out)}


class Forecasts:
    """Those of many kernels as arrays. A `Forecast` is slow to make, so each is made only when asked for."""

    def __init__(self, law: Law, fit: FittedLaw, calibrated: bool, columns: Columns) -> None:
        self._law, self._fit, self._calibrated, self._forms = law, fit, calibrated, columns["form"]
        result = estimate(law, fit, columns, np.arange(len(self._forms)))
        self.seconds, self._term_shares, self._kinds = result.seconds, result.shares, traits(columns)
        self.low, self.high = interval(fit, result)
        self.shares = bottlenecks(law, result, columns)

    @cached_property
    def _may_warn(self) -> NDArray[np.bool_]:
        """Most kernels need no warning, and are told from the others all at once."""
        untested = sum(one for name, one in self._term_shares.items() if _is_untested(self._fit, name))
        beyond = [one > _largest_tested(self._fit, name) for name, one in self._kinds.items()]
        untimed = ~np.isin(self._forms, [FORMS.index(form) for form in self._fit.forms])
        may_warn: NDArray[np.bool_] = np.any(beyond, axis=0) | untimed | (untested > UNTESTED_SHARE)
        return may_warn | (not self._fit.evidence)

    def __getitem__(self, index: int) -> Forecast:
        shares, warning = _at(self.shares, index), ""
        if self._may_warn[index]:
            terms, kinds = _at(self._term_shares, index), _at(self._kinds, index)
            warning = _warning(self._law, self._fit, terms, kinds, FORMS[int(self._forms[index])])
        return Forecast(
            seconds=self.seconds.item(index),
            low=self.low.item(index),
            high=self.high.item(index),
            bound_by=max(shares, key=shares.__getitem__),
            shares=shares,
            basis="calibrated" if self._calibrated else "data sheet",
            warning=warning,
        )

    def __iter__(self) -> Iterator[Forecast]:
        return map(self.__getitem__, range(len(self.seconds)))


class Batch:
    """One or more kernels with their footprints, to be forecast on any number of devices."""

    def __init__(self, kernels: Sequence[Kernel], footprints: Sequence[float]) -> None:
        self._pairs = list(zip(kernels, footprints, strict=True))
        self._by_warp: dict[int, dict[str, Floats]] = {}

    def on(self, device: Device, calibration: Calibration | None = None) -> Forecasts:
        kind, warp = law_kind(device), device.data_sheet.warp_width
        if warp not in self._by_warp:
            self._by_warp[warp] = stack([_kernel_columns(*pair, warp) for pair in self._pairs])
        sheet = {name: np.full(len(self._pairs), one, float) for name, one in _sheet_columns(device).items()}
        fit, calibrated = (calibration or shipped_calibration()).fit(kind, device.name, warp)
        return Forecasts(LAWS[kind], fit, calibrated, self._by_warp[warp] | sheet)


def apply_law(law: Law, fit: FittedLaw, calibrated: bool, kernels: list[dict[str, float]]) -> list[Forecast]:
    return list(Forecasts(law, fit, calibrated, stack(kernels))) if kernels else []


def _at(arrays: dict[Name, Floats], index: int) -> dict[Name, float]:
    return {name: values.item(index) for name, values in arrays.items()}


def _is_untested(fit: FittedLaw, term: str) -> bool:
    return fit.evidence.get(term, 0) < FEWEST_FAMILIES


def _largest_tested(fit: FittedLaw, trait: str) -> float:
    return fit.largest.get(trait, 1) + TRAIT_MARGIN


def _warning(
    law: Law, fit: FittedLaw, shares: dict[str, float], kinds: dict[str, float], form: MappingKind
) -> str:
    if not fit.evidence:
        return "no timings of this kind of device have been fitted"
    untested = {name: share for name, share in shares.items() if _is_untested(fit, name)}
    beyond = [TRAITS[name] for name, value in kinds.items() if value > _largest_tested(fit, name)]
    reasons = [f"it has more {' and '.join(beyond)}"] if beyond else []
    if sum(untested.values()) > UNTESTED_SHARE:
        reasons.insert(0, f"it is limited by {law.terms[max(untested, key=untested.__getitem__)].limit}")
    warnings = [f"unlike anything fitted: {'; '.join(reasons)}"] if reasons else []
    if form not in fit.forms:
        warnings.append(f"no kernel with its mapping ({form}) has been timed, so its interval is wider")
    return "; ".join(warnings)
