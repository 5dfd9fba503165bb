"""What a launch costs with GCC's and Clang's runtimes. See docs/contributing/patches.md."""

from dataclasses import dataclass, replace

from portcast.devices.device import Device
from portcast.forecast import Forecast
from portcast.forecast.kernel import Kernel
from portcast.port.flags import Compiler, architecture
from portcast.port.patch import Model

_MEASURED_MULTIPROCESSORS = 132
_DOUBT = 2  # a launch that must allocate from the driver takes twice as long as one that need not


@dataclass(frozen=True)
class LaunchCost:
    seconds: float
    reduction_seconds: float  # more, for each value that the kernel reduces
    team_seconds: float = 0  # the part that grows with the teams, and so with the device


# From tools/launch_costs.c on an H100.
MEASURED: dict[tuple[Compiler | None, Model], LaunchCost] = {
    ("gcc", "openmp"): LaunchCost(860e-6, 0, team_seconds=780e-6),
    ("gcc", "openacc"): LaunchCost(65e-6, 200e-6),
    ("clang", "openmp"): LaunchCost(40e-6, 95e-6),
}


def launch_cost(compiler: Compiler | None, model: Model, device: Device) -> LaunchCost | None:
    """None unless it has been measured on a card of this maker."""
    cost, chip = MEASURED.get((compiler, model)), architecture(device)
    if not cost or not chip or not chip.is_nvidia:
        return None
    teams = cost.team_seconds * device.data_sheet.multiprocessors / _MEASURED_MULTIPROCESSORS
    return replace(cost, seconds=cost.seconds - cost.team_seconds + teams, team_seconds=teams)


def with_launch_cost(forecast: Forecast, kernel: Kernel, cost: LaunchCost) -> Forecast:
    """The cost takes the place of the forecast's own launches."""
    parts = {name: share * forecast.seconds for name, share in forecast.shares.items()}
    kept = 1 - forecast.shares.get("launches", 0)
    launches = parts["launches"] = kernel.launches * (
        cost.seconds + kernel.reductions * cost.reduction_seconds
    )
    if not (seconds := sum(parts.values())):
        return forecast
    return replace(
        forecast,
        seconds=seconds,
        low=kept * forecast.low + launches / _DOUBT,
        high=kept * forecast.high + launches * _DOUBT,
        bound_by=max(parts, key=parts.__getitem__),
        shares={name: part / seconds for name, part in parts.items()},
    )
