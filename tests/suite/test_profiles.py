"""The profiler sees benchmarks as plain programs, with the work that they were written to do."""

from collections import Counter

import pytest

from portcast.profiler.passes import built
from portcast.suite.catalogue import BENCHMARKS, LAYER, read_benchmark
from portcast.suite.generator import MOST, Mix, draw_mix, kernel_source

REPETITIONS = 2


@pytest.fixture
def timed_nests(programs, tmp_path):
    """The REPEAT loop of a benchmark's profile, and the loops below it."""

    def profile_of(source, size):
        harness = programs.compile("serial", "-c", LAYER / "harness.cpp")
        with built(f"g++ -O2 '-I{BENCHMARKS}' '{source}' '{harness}' -o program", tmp_path) as profiler:
            command = ["./program", "--size", str(size), "--repetitions", str(REPETITIONS)]
            profile = profiler.profile(command, every_loop=True)
        nests = [read_benchmark(source).repeat_nest(profile)]
        for nest in profile.nests:
            if nest.parent in {outer.id for outer in nests}:
                nests.append(nest)
        assert nests[0].iterations == REPETITIONS
        return nests

    return profile_of


# Flops of one repetition at n = 16, from the descriptions of the published kernels.
@pytest.mark.quick_cases
@pytest.mark.parametrize(
    ("name", "flops", "verdicts"),
    [
        ("dot", 2 * 16, ["reduction"]),
        ("compact", 0, ["scan"]),
        ("energy", 26 * 16, 5 * ["parallel"]),
        ("mesh_divergence", 54 * 16**2, ["parallel"]),
        ("stencil_27", 53 * 16**3, ["parallel"]),
        ("cells_to_nodes", 9 * 16**3, ["reduction"]),
        ("matmul_three", 2 * 16**2 * (1010 + 1200 + 16), 3 * ["parallel"]),
    ],
)
def test_twins_do_the_published_work(timed_nests, name, flops, verdicts):
    repeat, *nests = timed_nests(BENCHMARKS / f"{name}.cpp", 16)
    assert repeat.flops == REPETITIONS * flops
    assert [nest.verdict for nest in nests if nest.parent == repeat.id][: len(verdicts)] == verdicts


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    "name", ["sparse_rows", "row_sweep", "particle_boxes", "pair_distances", "line_solves", "strips"]
)
def test_the_profiler_clears_each_loop_that_a_mapping_benchmark_marks(timed_nests, name):
    source = BENCHMARKS / f"{name}.cpp"
    marked = {
        number: "reduction" if "_SUM(" in line else "parallel"
        for number, line in enumerate(source.read_text().splitlines(), 1)
        if line.lstrip().startswith(("PARALLEL_", "LANES_"))
    }
    nests = timed_nests(source, read_benchmark(source).profile_sizes[0])
    assert len(marked) >= 2
    assert {nest.line: nest.verdict for nest in nests if nest.line in marked} == marked


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    "mix", [*(Mix(**{name: 7}, rounds=8) for name in MOST), draw_mix(1, 8), draw_mix(1, 9)]
)
def test_a_generated_kernel_has_the_mix_asked_for(timed_nests, tmp_path, mix):
    source = tmp_path / "kernel.cpp"
    source.write_text(kernel_source(mix))
    _, threads, rounds = timed_nests(source, 64)
    assert (threads.verdict, threads.iterations) == ("parallel", REPETITIONS * 64)
    assert rounds.iterations == threads.iterations * mix.rounds

    each = Counter({name: count / rounds.iterations for name, count in rounds.operations})
    assert (each["fp32_add"], each["fp32_mul"], each["fp32_special"]) == (mix.fp32, mix.fp32, mix.special)
    assert (each["fp64_add"], each["fp64_mul"]) == (mix.fp64, mix.fp64)
    assert (each["loads"], each["stores"]) == (mix.dram + mix.cached + mix.shared, mix.shared)
    assert 0 <= each["integer"] - 2 * mix.integer <= 2 + 5 * each["loads"]  # the rest is addressing

    streamed = 8 * mix.dram * mix.rounds * 64
    others = 4 * 64 * bool(mix.special) + mix.table_bytes * bool(mix.cached)
    assert streamed <= threads.bytes_in <= streamed + others
