"""Profiling a benchmark exactly as a user's program is: its serial build, through `portcast.profiler`."""

import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

from portcast.errors import PortcastError
from portcast.profiler.passes import built
from portcast.profiler.profile import Profile, write_profile
from portcast.profiler.profile.scaling import extrapolate_all
from portcast.profiler.profile.tree import NestTree
from portcast.studies.common.profiles import PROFILES, check_path, profile_path
from portcast.suite.catalogue import BENCHMARKS, LARGEST_SIZE, Benchmark

REPETITIONS = 2
CHECK_FACTOR = 8
TIMEOUT_SECONDS = 30  # of a native run; the sizes that are profiled take milliseconds


def profile_benchmark(
    benchmark: Benchmark, compiler: str, harness: Path, check_accesses: float, folder: Path = PROFILES
) -> None:
    """Write a profile for each of its `profile_sizes`, and one at eight times the size if that is cheap.

    `harness` is an object file from the plain compiler, so that filling the inputs is not traced.
    """
    inputs = [f"-I{BENCHMARKS}", str(benchmark.path.resolve()), str(harness.resolve())]
    build = f"{compiler} -O2 {shlex.join(inputs)} -o {benchmark.name}"
    try:
        with TemporaryDirectory() as source, built(build, Path(source)) as profiler:

            def profile(size: int) -> Profile:
                command = [f"./{benchmark.name}", "--size", str(size), "--repetitions", str(REPETITIONS)]
                return profiler.profile(command, size=size, timeout_seconds=TIMEOUT_SECONDS, every_loop=True)

            small = [profile(size) for size in benchmark.profile_sizes]
            size, accesses = _check_size(benchmark, small)
            if accesses <= check_accesses:
                write_profile(profile(size), check_path(benchmark, folder))
    except PortcastError as error:
        raise PortcastError(f"cannot profile the benchmark {benchmark.name}: {error}") from None
    for size, one in zip(benchmark.profile_sizes, small, strict=True):
        write_profile(one, profile_path(benchmark, size, folder))


def _check_size(benchmark: Benchmark, small: list[Profile]) -> tuple[int, float]:
    """The extent of a problem eight times the largest profiled one, and the accesses that it would trace.

    A twin's problem size is the published one. Any other's is its data: that of a cube, a grid or a vector.
    """
    largest = benchmark.profile_sizes[-1]
    sizes = [min(LARGEST_SIZE, round(largest * CHECK_FACTOR ** (1 / dimensions))) for dimensions in (3, 2, 1)]
    for twin in benchmark.twin_of.values():
        sizes = [twin.own_size(CHECK_FACTOR * twin.published_size(largest) - 1) + 1]
    enough_bytes = 0.9 * CHECK_FACTOR * _bytes_and_accesses(benchmark, small[-1])[0]
    large = [_bytes_and_accesses(benchmark, one) for one in extrapolate_all(small, sizes)]
    index = next((i for i, (footprint, _) in enumerate(large) if footprint > enough_bytes), -1)
    return sizes[index], large[index][1]


def _bytes_and_accesses(benchmark: Benchmark, profile: Profile) -> tuple[float, float]:
    repeat = benchmark.repeat_nest(profile)
    return NestTree(profile).footprint_bytes([repeat.id]), repeat.operations.loads + repeat.operations.stores
