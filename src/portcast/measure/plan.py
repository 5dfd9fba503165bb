"""Which benchmarks are profiled and timed, at which sizes, and in what order."""

import hashlib
import itertools
import math
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from portcast.config import Config
from portcast.config.measure import Timing
from portcast.errors import InputError
from portcast.suite.catalogue import BENCHMARKS, Benchmark, load_benchmarks, read_benchmark
from portcast.suite.generator import write_kernels

QUICK_FAMILIES = 12
GENERATED_KERNELS = 40
PROFILE_BATCHES = 8


@dataclass(frozen=True)
class Case:
    """One benchmark at one size, with the harness's options."""

    benchmark: Benchmark
    size: int
    options: str
    on_host: bool = True  # false for a size that only an accelerator is given


def chosen_benchmarks(
    quick: bool, names: Sequence[str] = (), folders: Iterable[Path] = ()
) -> list[Benchmark]:
    """The named benchmarks; or all of them; or for a quick run, one from each of a spread of families."""
    benchmarks = load_benchmarks(*folders)
    if unknown := [name for name in names if name not in benchmarks]:
        raise InputError(f"unknown benchmark {unknown[0]!r} (known: {', '.join(benchmarks)})")
    if names or not quick:
        return [benchmark for name, benchmark in benchmarks.items() if not names or name in names]
    families: dict[str, Benchmark] = {}
    # A twin of more data sets gives a quick run more rows to score.
    for benchmark in sorted(benchmarks.values(), key=lambda each: -len(each.twin_of)):
        families.setdefault(benchmark.family, benchmark)
    twins = [benchmark for benchmark in families.values() if benchmark.twin_of]
    others = [benchmark for benchmark in families.values() if not benchmark.twin_of]
    chosen = twins[: QUICK_FAMILIES * 3 // 4]
    chosen += (others + twins[len(chosen) :])[: QUICK_FAMILIES - len(chosen)]
    return sorted(chosen, key=lambda benchmark: benchmark.name)


def profile_batches(benchmarks: Iterable[Benchmark]) -> dict[str, list[Benchmark]]:
    """Those that one job profiles, since starting the profiler takes as long as profiling a benchmark.

    A benchmark's batch does not depend on the others. The user's own, which are often edited, are kept apart.
    """
    batches: dict[str, list[Benchmark]] = {}
    for benchmark in benchmarks:
        number = 1 + zlib.crc32(benchmark.name.encode()) % PROFILE_BATCHES
        name = str(number) if benchmark.path.parent == BENCHMARKS else f"own_{number}"
        batches.setdefault(name, []).append(benchmark)
    return batches


def at_least(count: int, sizes: Sequence[int]) -> list[int]:
    """These sizes, with the widest ratios between neighbours halved until there are `count`."""
    found = sorted(sizes)
    while len(found) < count:
        gaps = [(high / low, low, high) for low, high in itertools.pairwise(found) if high - low > 1]
        if not gaps:
            break
        _, low, high = max(gaps)
        found = sorted([*found, max(low + 1, math.isqrt(low * high))])
    return found


def plan_cases(benchmarks: Iterable[Benchmark], timing: Timing, *, accelerator: bool) -> list[Case]:
    """Every benchmark's main size comes first, so that a run cut short still spans the suite.

    Results are checked up to the main size. Of the sizes meant for GPUs, the host is given the first, unless
    that is also the largest. That run is checked at the smallest size, since the main one has its own run.
    """
    options = f"--noise {timing.noise_target:g} --max-seconds {timing.seconds_per_case:g}"
    ranked = []
    for benchmark in benchmarks:
        *smaller, main = at_least(timing.sizes, benchmark.sizes)
        larger = benchmark.gpu_sizes if accelerator else ()
        shared = larger[:-1][:1]
        checked = f"{options} --check-size {main}"
        cases = [
            Case(benchmark, main, checked),
            *(
                Case(benchmark, size, f"{options} --check-size {benchmark.sizes[0]} --min-samples 3")
                for size in shared
            ),
            *(Case(benchmark, size, checked) for size in smaller),
            *(Case(benchmark, size, checked, on_host=False) for size in larger[len(shared) :]),
        ]
        ranked += [
            (not case.on_host, benchmark.kind == "generated", rank, case) for rank, case in enumerate(cases)
        ]
    return [case for *_, case in sorted(ranked, key=lambda entry: entry[:-1])]


def plan_text(cases: Iterable[Case], counters: Sequence[str]) -> str:
    """`plan.txt`, which `run.sh` reads. A case is taken again when its key changes."""
    hashes: dict[str, str] = {}
    lines = []
    for case in cases:
        benchmark = case.benchmark
        if benchmark.name not in hashes:
            hashes[benchmark.name] = benchmark.source_hash()
        start = f"{benchmark.name} {hashes[benchmark.name]} {benchmark.revision} {case.size}"
        key = hashlib.sha256(f"{start} {case.options} {counters}".encode()).hexdigest()[:16]
        lines.append(f"{start} {key} {'all' if case.on_host else 'accelerators'} {case.options}\n")
    return "".join(lines)


def benchmarks_to_time(settings: Config, generated_into: Path, *, accelerator: bool) -> list[Benchmark]:
    """The chosen benchmarks, then the generated kernels, whose sources are written into a folder."""
    timing = settings.measure
    count = timing.generated_kernels
    if count == "auto":
        count = GENERATED_KERNELS if accelerator and not (settings.quick or timing.benchmarks) else 0
    generated = map(read_benchmark, write_kernels(generated_into, count, settings.seed))
    return [*chosen_benchmarks(settings.quick, timing.benchmarks, timing.benchmark_folders), *generated]
