"""A benchmark's timed work at any size, from its profiles. The benchmark declares no count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from portcast.errors import InputError
from portcast.forecast.kernel import Kernel
from portcast.forecast.lowering import lower
from portcast.profiler.profile import Profile
from portcast.profiler.profile.scaling import extrapolate_all, work
from portcast.profiler.profile.tree import NestTree
from portcast.studies.common.profiles import PROFILES, read_profiles
from portcast.studies.common.timed import TimedPort
from portcast.suite.catalogue import Benchmark


@dataclass(frozen=True)
class Repetition:
    """The kernels of one repetition. `shares` divides its operations among them."""

    kernels: tuple[Kernel, ...]
    shares: tuple[float, ...]
    footprint_bytes: float

    def totals(self) -> dict[str, float]:
        """Counts over all launches. `threads`, `trips` and `divergence` are means, weighted by work."""
        columns = [kernel.columns() | {"flops": kernel.flops} for kernel in self.kernels]

        def total(*names: str) -> float:
            return sum(one["launches"] * one[name] for one in columns for name in names)

        def mean(name: str) -> float:
            return sum(share * one[name] for share, one in zip(self.shares, columns, strict=True))

        return {
            "launches": sum(kernel.launches for kernel in self.kernels),
            "footprint_bytes": self.footprint_bytes,
            "bytes": total("bytes_in", "bytes_out"),
            "flops": total("flops"),
            "special": total("fp32_special", "fp64_special", "fp32_div", "fp64_div", "integer_div"),
            "integer": total("integer"),
            "branches": total("branches"),
            "accesses": total("accesses"),
            "uncoalesced": sum(k.launches * t.count for k in self.kernels for t in k.traffic if t.strided),
            "gathers": total("gathers"),
            "atomics": total("atomics"),
            "reductions": total("reductions"),
            "scans": total("scans"),
        } | {name: mean(name) for name in ("threads", "trips", "divergence")}


def timed_work(benchmark: Benchmark, sizes: Sequence[int], folder: Path = PROFILES) -> list[Repetition]:
    port = TimedPort(benchmark)
    return [work_in(port, one) for one in extrapolate_all(read_profiles(benchmark, folder), sizes)]


def work_in(port: TimedPort, profile: Profile) -> Repetition:
    """The kernels below the benchmark's REPEAT loop, as its own parallel loops and atomics make them."""
    tree, repeat = NestTree(profile), port.benchmark.repeat_nest(profile)
    mappings = list(port.mappings(tree, repeat.id))
    if not mappings:
        raise InputError(f"no line inside the REPEAT of {port.benchmark.name} starts a parallel loop")
    nests = [tree.nests[mapping.top] for mapping in mappings]
    kernels = [lower(tree, mapping) for mapping in mappings]
    kernels = [replace(kernel, launches=kernel.launches / repeat.iterations) for kernel in kernels]
    total = sum(map(work, nests))
    shares = tuple(work(nest) / total for nest in nests)
    return Repetition(tuple(kernels), shares, tree.footprint_bytes(nest.id for nest in nests))
