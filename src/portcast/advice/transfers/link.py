"""What a copy between host and device costs."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import NamedTuple

from portcast.advice.transfers.coherence import DEVICE, HOST, Copy
from portcast.devices import Device, load_devices
from portcast.store.files import read_records, shipped_machines
from portcast.store.suite_records import Probe, RoutineTiming, resolve, validate_record

LATENCY_SECONDS = 10e-6  # of a small synchronous copy, where none was measured
PAGEABLE_EFFICIENCY, PINNED_EFFICIENCY = 0.4, 0.85  # of the link's peak, likewise
# Over PCIe, the driver stages pageable memory through a buffer, so the host's own speed limits the copy. A
# link that is faster than any PCIe slot is a coherent one, which needs no staging.
FASTEST_PCIE_BYTES_PER_SECOND = 130e9
# Copies may be this many times as slow or as fast: on the host that was measured, and on any other.
SAME_HOST_DOUBT, OTHER_HOST_DOUBT = 1.5, 2.0
_DIRECTIONS = {HOST: "to_host", DEVICE: "to_device"}
_SIZES = [4.0**power for power in range(3, 15)]


class Curve(NamedTuple):
    """The seconds of one copy, at ascending sizes."""

    sizes: list[float]
    seconds: list[float]

    def at(self, size: float) -> float:
        """On the straight line between two sizes, or at the rate of the largest."""
        above = bisect_right(self.sizes, size)
        if above == 0:
            return self.seconds[0]
        if above == len(self.sizes):
            return self.seconds[-1] * size / self.sizes[-1]
        (small, large), (short, long) = self.sizes[above - 1 : above + 1], self.seconds[above - 1 : above + 1]
        return short + (long - short) * (size - small) / (large - small)


@dataclass(frozen=True)
class Link:
    """Copies from pageable memory. Their interval runs from `faster` times as fast to `slower` as slow."""

    basis: str
    curves: Mapping[int, Curve] | None = None  # by the side that is copied to
    slower: float = 1.0
    faster: float = 1.0
    pinned: "Link | None" = None  # the same link, from page-locked memory
    gpu_aware_mpi: bool = False  # MPI reads and writes the device's memory itself

    @property
    def shares_memory(self) -> bool:
        return self.curves is None

    @cached_property
    def key(self) -> Hashable:
        """The same for links over which all copies take the same time."""
        curves = (self.curves or {}).items()
        return self.gpu_aware_mpi, *((side, *curve.sizes, *curve.seconds) for side, curve in curves)

    def seconds(self, copy: Copy) -> float:
        if self.curves is None or not copy.times:
            return 0.0
        return copy.times * self.curves[copy.to].at(copy.total_bytes / copy.times)


class Probes(NamedTuple):
    """The newest probe of each device: in the user's store, and among the project's own recordings."""

    own: dict[str, Probe]
    shipped: dict[str, Probe]
    routines: Mapping[str, Sequence[RoutineTiming]] = {}  # the newest timings of each device's libraries


def link_of(device: Device, probes: Probes, efficiency: float | None) -> Link:
    """`efficiency` is the user's word for the share of the link's peak. Only their own probe overrules it."""
    peak = device.data_sheet.host_link_bytes_per_second
    if peak is None:
        return Link("shared memory")
    if own := measured_link(probes.own.get(device.name)):
        return own
    if not efficiency and (recorded := measured_link(probes.shipped.get(device.name))):
        return replace(recorded, slower=OTHER_HOST_DOUBT, faster=OTHER_HOST_DOUBT)
    share = efficiency or PAGEABLE_EFFICIENCY
    curves = _at_rate(share * peak)
    staged = [one for probe in probes.shipped.values() if (one := _curves(probe, "pageable"))]
    if staged and not efficiency and peak <= FASTEST_PCIE_BYTES_PER_SECOND:
        for side, curve in curves.items():
            host = [median(one[side].at(size) for one in staged) for size in _SIZES]
            curves[side] = Curve(_SIZES, list(map(max, curve.seconds, host)))
    pinned = Link("data sheet", _at_rate(max(share, PINNED_EFFICIENCY) * peak))
    return Link("data sheet", curves, OTHER_HOST_DOUBT, min(OTHER_HOST_DOUBT, 1 / share), pinned)


def measured_link(probe: Probe | None) -> Link | None:
    """The link of the host that the probe ran on."""
    if not probe or not (pageable := _curves(probe, "pageable")):
        return None
    pinned = Link("measured", curves) if (curves := _curves(probe, "pinned")) else None
    return Link("measured", pageable, SAME_HOST_DOUBT, SAME_HOST_DOUBT, pinned)


def _at_rate(bytes_per_second: float) -> dict[int, Curve]:
    seconds = [LATENCY_SECONDS + size / bytes_per_second for size in _SIZES]
    return dict.fromkeys(_DIRECTIONS, Curve(_SIZES, seconds))


def _curves(probe: Probe, host_memory: str) -> dict[int, Curve] | None:
    """A direction that was not measured takes the other's curve."""
    copies = [copy for copy in probe.copies if copy.host_memory == host_memory]
    curves = {}
    for side, direction in _DIRECTIONS.items():
        own = [copy for copy in copies if copy.direction == direction] or copies
        points = sorted({float(copy.bytes): median(copy.samples_seconds) for copy in own}.items())
        if len(points) < 2:
            return None
        # The probe copies one buffer again and again, so its smaller copies come from the host's cache. A
        # program's arrays do not, so no byte is taken to be cheaper than those of the largest copy.
        (_, latency), (largest, longest) = points[0], points[-1]
        per_byte = (longest - latency) / largest
        seconds = [max(measured, latency + size * per_byte) for size, measured in points]
        curves[side] = Curve([size for size, _ in points], seconds)
    return curves


def read_hardware(store: Path, device_folders: Iterable[Path]) -> tuple[Mapping[str, Device], Probes]:
    """The devices of the files and the store, and their probes. Timings are not parsed."""
    records = [validate_record(one, f"in {store}, a device") for one in read_records(store, "suite.device")]
    known, probes = resolve(records, load_devices(device_folders)), Probes({}, {})
    timed = {record.device: record.routines for record in known.probes if record.routines}
    for record in known.probes:
        if record.probe:
            whose = probes.shipped if record.machine in shipped_machines() else probes.own
            whose[record.device] = record.probe
    return known.devices, probes._replace(routines=timed)
