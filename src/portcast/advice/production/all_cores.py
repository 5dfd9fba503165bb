"""The fair rival of a port: the same program on all cores of the profiled machine, or of a node."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from portcast.advice.planning.interval import BASELINE
from portcast.advice.planning.program import Program
from portcast.advice.planning.regions import best_cut
from portcast.advice.result import AllCores, Baseline
from portcast.devices import Device, find_device
from portcast.errors import InputError
from portcast.forecast import Calibration, Forecast, Kernel, forecast_all_cores
from portcast.forecast.nodes import forecast_calls_on_node, forecast_on_node
from portcast.profiler.profile import Profile

HOST = "host"
TYPICAL_NODE = "xeon-8480"
SMALL_MACHINE_CORES = 16  # with fewer, the JSON also has the typical node
FEWEST_BUSY_CORES = 1.1  # on average, for a run to count as threaded
CORE_BYTES_PER_SECOND = 10e9
ThreadedLaw = Callable[[list[Kernel], list[float], list[float]], list[Forecast]]


def find_node(name: str, known: Mapping[str, Device]) -> Device | None:
    """The node that `--baseline` names, or None for the profiled machine."""
    if name.strip().lower() == HOST:
        return None
    nodes = {own: device for own, device in known.items() if device.kind != "gpu" and device.sheet}
    if name.strip().lower() not in nodes:
        listed = ", ".join([HOST, *(own for own, device in nodes.items() if device.kind == "cpu")])
        raise InputError(f"the baseline must be a CPU node with a data sheet ({listed}), not {name!r}")
    return find_device(name, nodes)


def on_baseline(program: Program, calibration: Calibration, node: Device | None) -> Baseline:
    if node is None:
        own = dict(on_all_cores(program, calibration))
        return Baseline(
            **own, name=HOST, title=" ".join(program.profile.cpu.split()), cores=program.profile.cores
        )
    cores = node.data_sheet.multiprocessors
    threaded = _forecasts(
        program, cores, lambda kernels, _, sets: forecast_on_node(kernels, sets, node, calibration)
    )
    calls = {id: kernel for id, kernel in program.kernels.items() if id in program.calls.inside}
    seconds, sets = [*map(program.nest_seconds, calls)], [program.working_sets[id] for id in calls]
    threaded |= zip(
        calls, forecast_calls_on_node([*calls.values()], seconds, sets, node, calibration), strict=True
    )
    ends = _threaded(program, threaded, cores)
    return Baseline(
        **_speedups(program, ends, math.inf),
        basis="extrapolated",
        name=node.name,
        title=node.title,
        cores=cores,
    )


def on_all_cores(program: Program, calibration: Calibration) -> AllCores:
    """Measured for an OpenMP program, unless that run is unusable."""
    profile = program.profile
    measured, unusable = profile.all_cores_seconds, _unusable(profile)
    if measured and not unusable:
        ends = [measured, measured * BASELINE, measured / BASELINE]
        return AllCores(**_speedups(program, ends, profile.cores), basis="measured")
    ends = [program.seconds] * 3
    if profile.cores > 1:
        ends = _threaded(program, under_openmp(program, calibration), profile.cores)
    return AllCores(**_speedups(program, ends, profile.cores), basis="forecast", unusable=unusable)


def _unusable(profile: Profile) -> str:
    if not profile.all_cores_seconds:
        return ""
    speedup = profile.cpu_seconds / profile.all_cores_seconds
    busy_cores = speedup
    if {
        "all_cores_cpu_seconds",
        "native_seconds",
    } <= profile.cost.keys():  # a ratio holds at another size too
        busy_cores *= profile.cost["all_cores_cpu_seconds"] / max(1e-9, profile.cost["native_seconds"])
    elif speedup < 1:
        return "it was slower than one core"
    if busy_cores < FEWEST_BUSY_CORES:
        return "it kept no more than one core busy"
    return "it was slower than one core" if speedup < 1 else ""


def _speedups(program: Program, ends: list[float], most: float) -> dict[str, Any]:
    seconds, slowest, fastest = (min(program.seconds, end) for end in ends)
    speedup = program.seconds / seconds
    high = max(speedup, min(most, program.seconds / fastest))
    return {"seconds": seconds, "speedup": speedup, "low": program.seconds / slowest, "high": high}


def under_openmp(program: Program, calibration: Calibration) -> dict[int, Forecast]:
    def law(kernels: list[Kernel], seconds: list[float], footprints: list[float]) -> list[Forecast]:
        return forecast_all_cores(kernels, seconds, profile.cores, footprints, profile.cpu, calibration)

    profile = program.profile
    return _forecasts(program, profile.cores, law)


def _forecasts(program: Program, cores: int, law: ThreadedLaw) -> dict[int, Forecast]:
    """Threads that update one array use atomics, or each sums into a copy if that is faster."""

    def under(kernels: Mapping[int, Kernel]) -> dict[int, Forecast]:
        seconds, sets = [*map(program.nest_seconds, kernels)], [program.working_sets[id] for id in kernels]
        return dict(zip(kernels, law([*kernels.values()], seconds, sets), strict=True))

    found = under(program.kernels)
    copying = {
        id: replace(
            kernel,
            traffic=tuple(
                replace(one, kind="store") if one.kind == "atomic" else one for one in kernel.traffic
            ),
        )
        for id, kernel in program.kernels.items()
        if any(one.kind == "atomic" for one in kernel.traffic)
    }
    for nest_id, one in under(copying).items():
        kernel = copying[nest_id]
        # Each core clears its copy and reads it back, and the memory serves the square root of them at once.
        merging = kernel.launches * 2 * kernel.bytes_out * math.sqrt(cores) / CORE_BYTES_PER_SECOND
        if one.seconds + merging < found[nest_id].seconds:
            ends = {end: getattr(one, end) + merging for end in ("seconds", "low", "high")}
            found[nest_id] = replace(one, **ends)
    return found


def _threaded(program: Program, threaded: Mapping[int, Forecast], cores: int) -> list[float]:
    """Seconds, their high end and their low end, with OpenMP on each loop where it pays.

    MPI ranks divide the rest too: among as many as were profiled at worst, and among all cores at best.
    Each of them communicates for as long as a profiled one did.
    """
    profile = program.profile
    plan = sorted(best_cut(program, {nest_id: one.seconds for nest_id, one in threaded.items()}))
    fewest, most = (
        (min(cores, max(1, profile.processes, len(profile.ranks))), cores) if profile.mpi else (1, 1)
    )
    sharing = {"seconds": math.sqrt(fewest * most), "high": fewest, "low": most}
    remaining = program.remaining_seconds(plan)
    messages = min(remaining, sum(message.seconds for message in profile.messages) / program.sharing.ranks)
    return [
        messages + (remaining - messages) / ranks + sum(getattr(threaded[id], end) for id in plan)
        for end, ranks in sharing.items()
    ]
