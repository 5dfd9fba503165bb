"""Where the benchmarks' profiles lie."""

from pathlib import Path

from portcast.paths import RESULTS
from portcast.profiler.profile import Profile, read_profile
from portcast.suite.catalogue import Benchmark

PROFILES = RESULTS / "profiles"
GENERATED = "_generated"  # no benchmark can have this name


def profile_folder(benchmark: Benchmark, folder: Path = PROFILES) -> Path:
    """Generated kernels share a parent folder, since only the store says which of them there are."""
    return (folder / GENERATED if benchmark.kind == "generated" else folder) / benchmark.name


def profile_path(benchmark: Benchmark, size: int, folder: Path = PROFILES) -> Path:
    return profile_folder(benchmark, folder) / f"{size}.json"


def check_path(benchmark: Benchmark, folder: Path = PROFILES) -> Path:
    """The direct profile that extrapolation is checked against. No feature comes from it."""
    return profile_folder(benchmark, folder) / "check.json"


def read_profiles(benchmark: Benchmark, folder: Path = PROFILES) -> list[Profile]:
    """The profiles at its `profile_sizes`, as `profile_benchmark` wrote them."""
    return [read_profile(profile_path(benchmark, size, folder)) for size in benchmark.profile_sizes]
