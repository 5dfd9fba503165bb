"""What a launch costs with GCC's and Clang's runtimes. See docs/contributing/patches.md."""

from dataclasses import dataclass, replace

from portcast.devices.device import Device
from portcast.forecast import Forecast
from portcast.forecast.kernel import Kernel
from portcast.port.flags import Compiler, architecture
from portcast.port.patch import Model

_MEASURED_MULTIPROCESSORS = 132
_DOUBT = 2  # a launch that must allocate from the driver takes twice as long as one that need not
# From the times of reductions over 528 gangs and over all that an H100 holds, which end in such a loop.
_SWAP_SECONDS, _FAILED_SWAP_SECONDS, _MOST_CONTENDERS = 0.25e-6, 0.7e-9, 135_000
_SWAP_DOUBT = 10  # the updates are taken to be spread evenly


@dataclass(frozen=True)
class LaunchCost:
    seconds: float
    reduction_seconds: float  # more, for each value that the kernel reduces
    team_seconds: float = 0  # the part that grows with the teams, and so with the device
    swaps: bool = False  # see swapping_seconds


# The means of resources/measurements/launches/h100.txt. With a single team, GCC's OpenMP needs under 0.1 ms.
MEASURED: dict[tuple[Compiler | None, Model], LaunchCost] = {
    ("gcc", "openmp"): LaunchCost(985e-6, 30e-6, team_seconds=900e-6, swaps=True),
    ("gcc", "openacc"): LaunchCost(78e-6, 280e-6, swaps=True),
    ("clang", "openmp"): LaunchCost(51e-6, 98e-6),
}


def launch_cost(compiler: Compiler | None, model: Model, device: Device) -> LaunchCost | None:
    """None unless it has been measured on a card of this maker."""
    cost, chip = MEASURED.get((compiler, model)), architecture(device)
    if not cost or not chip or not chip.is_nvidia:
        return None
    teams = cost.team_seconds * device.data_sheet.multiprocessors / _MEASURED_MULTIPROCESSORS
    return replace(cost, seconds=cost.seconds - cost.team_seconds + teams, team_seconds=teams)


def swapping_seconds(kernel: Kernel) -> float:
    """GCC adds a real atomically in a loop that compares and swaps, and all threads on a cell contend."""
    seconds = 0.0
    for one in (one for one in kernel.traffic if one.kind == "atomic" and not one.is_integer):
        cells = max(1, one.span_bytes / one.size_bytes)
        contenders = min(kernel.threads, one.count, _MOST_CONTENDERS) / cells
        seconds += one.count / cells * max(_SWAP_SECONDS, contenders * _FAILED_SWAP_SECONDS)
    return kernel.launches * seconds


def with_launch_cost(forecast: Forecast, kernel: Kernel, cost: LaunchCost) -> Forecast:
    """The cost takes the place of the forecast's own launches."""
    parts = {name: share * forecast.seconds for name, share in forecast.shares.items()}
    kept = 1 - forecast.shares.get("launches", 0)
    launches = parts["launches"] = kernel.launches * (
        cost.seconds + kernel.reductions * cost.reduction_seconds
    )
    swaps = swapping_seconds(kernel) if cost.swaps else 0
    parts["atomics"] = parts.get("atomics", 0) + swaps
    if not (seconds := sum(parts.values())):
        return forecast
    return replace(
        forecast,
        seconds=seconds,
        low=kept * forecast.low + launches / _DOUBT + swaps / _SWAP_DOUBT,
        high=kept * forecast.high + launches * _DOUBT + swaps * _SWAP_DOUBT,
        bound_by=max(parts, key=parts.__getitem__),
        shares={name: part / seconds for name, part in parts.items()},
    )
