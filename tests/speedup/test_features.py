import shutil
import subprocess

import pytest

from portcast.forecast.lowering import lower
from portcast.forecast.mappings import plain
from portcast.profiler.profile import ArrayUse, Reduction
from portcast.profiler.profile.tree import NestTree
from portcast.studies.speedup.profiling import profile_benchmark
from portcast.suite.catalogue import BENCHMARKS, LAYER, load_benchmarks
from registers import compiled_registers, counted_registers


def plain_kernel(tree, nest_id):
    return lower(tree, plain(tree, tree.nests[nest_id]))


def test_a_matrix_vector_product_has_a_thread_for_each_row(matvec):
    tree = NestTree(matvec(100))
    kernel = plain_kernel(tree, 1)
    assert (kernel.launches, kernel.threads, kernel.trips, kernel.flops) == (3, 100, 100, 20_000)
    assert (kernel.reductions, kernel.bytes_in, kernel.bytes_between) == (0, 80_800, 0)
    assert {one.name: (one.lines(32), one.strided) for one in kernel.traffic} == {
        "a": (32, True),
        "b": (1, False),
        "c": (pytest.approx(2.94, abs=0.01), False),
    }
    assert not any(one.strided for one in kernel.coalesced().traffic)
    assert tree.footprint_bytes([1]) == 81_600


@pytest.mark.parametrize(
    ("outer", "inner", "inner_sum", "perfect", "threads"),
    [
        ("parallel", "parallel", None, True, 200),
        ("parallel", "parallel", None, False, 10),
        ("parallel", "reduction", "row", True, 10),
        ("reduction", "reduction", "total", True, 200),
        ("reduction", "reduction", "row", True, 10),
        ("parallel", "serial", None, True, 10),
        ("scan", "parallel", None, True, 10),
    ],
)
def test_which_inner_loops_become_threads(make, outer, inner, inner_sum, perfect, threads):
    def sums(name):
        return [Reduction(name=name, operator="+", cells=1, updates=200, in_memory=False)] if name else []

    nests = [
        make.nest(0, None, 1, 10, outer, reductions=sums(outer == "reduction" and "total")),
        make.nest(1, 0, 10, 200, inner, reductions=sums(inner_sum), perfectly_nested=perfect),
    ]
    kernel = plain_kernel(NestTree(make.profile(nests, [])), 0)
    assert (kernel.threads, kernel.reductions, kernel.scans) == (
        threads,
        outer == "reduction",
        outer == "scan",
    )


@pytest.mark.parametrize(("row_bytes", "step_bytes"), [(24, 8), (4096, 2 / 3 * 8 + 128 / 3)])
def test_a_warp_spans_several_rows_of_a_short_inner_loop(make, row_bytes, step_bytes):
    access = make.access("load", 0, 3000, {0: row_bytes, 1: 8})
    nests = [
        make.nest(0, None, 1, 1000),
        make.nest(1, 0, 1000, 3000, perfectly_nested=True, accesses=[access]),
    ]
    (traffic,) = plain_kernel(NestTree(make.profile(nests, [1 << 22])), 0).traffic
    assert traffic.step_bytes == pytest.approx(step_bytes)


@pytest.mark.parametrize(
    ("cells", "updates", "reductions", "atomics"),
    [(1, 1000, 1, 0), (6, 6000, 6, 0), (6, 1000, 0, 1000), (256, 1000, 0, 1000)],
)
def test_sums_in_memory_take_a_tree_only_if_every_thread_adds_to_every_cell(
    make, cells, updates, reductions, atomics
):
    accesses = [make.access(kind, 0, updates, {0: None}) for kind in ("load", "update")]
    summed = Reduction(name="a", operator="+", cells=cells, updates=updates, in_memory=True)
    nest = make.nest(0, None, 1, 1000, "reduction", accesses=accesses, reductions=[summed])
    columns = plain_kernel(NestTree(make.profile([nest], [8 * cells])), 0).columns()
    assert (columns["reductions"], columns["atomics"], columns["accesses"]) == (reductions, atomics, atomics)


def test_a_gather_is_random_but_a_row_walked_from_an_uneven_start_is_not(make):
    accesses = [make.access("load", 0, 800, {0: None, 1: 8}), make.access("load", 1, 800, {0: None, 1: None})]
    nests = [make.nest(0, None, 1, 100), make.nest(1, 0, 100, 800, "reduction", accesses=accesses)]
    kernel = plain_kernel(NestTree(make.profile(nests, [6400, 6400])), 0)
    assert {one.name: one.random_share for one in kernel.traffic} == {"a": 0, "b": 1}


def test_fields_of_one_gathered_record_share_a_sector(make):
    nest = make.nest(0, None, 1, 100, accesses=[make.access("load", 0, 100, {0: None})] * 5)
    assert plain_kernel(NestTree(make.profile([nest], [1 << 20])), 0).columns()["gathers"] == 200


@pytest.mark.parametrize(("used", "between"), [(8000, 24_000), (32_000, 0)])
def test_unused_fields_of_a_record_are_moved_too(make, used, between):
    uses = [ArrayUse(array=0, bytes_in=used, bytes_out=0)]
    nest = make.nest(0, None, 1, 1000, accesses=[make.access("load", 0, 1000, {0: 32})], arrays=uses)
    assert plain_kernel(NestTree(make.profile([nest], [32_000])), 0).bytes_between == between


def test_the_footprint_of_a_sweep_by_rows_is_what_it_reaches_not_what_is_allocated(make):
    nests = [
        make.nest(0, None, 1, 100, "serial", arrays=[ArrayUse(array=0, bytes_in=80_000, bytes_out=0)]),
        make.nest(1, 0, 200, 20_000, bytes_in=800, arrays=[ArrayUse(array=0, bytes_in=800, bytes_out=0)]),
    ]
    assert NestTree(make.profile(nests, [1 << 30])).footprint_bytes([1]) == 80_000


@pytest.mark.parametrize(("stored", "file", "loads"), [(1, "a.c", 100), (0, "a.c", 5000), (0, "a.F90", 100)])
def test_an_unmoved_load_is_hoisted_unless_a_pointer_might_reach_it(make, stored, file, loads):
    accesses = [
        make.access("load", 0, 5000, {0: 64, 1: 0}),
        make.access("store", stored, 5000, {0: 64, 1: 0}),
        make.access("load", 2, 5000, {0: 0, 1: 0}),
    ]
    nests = [make.nest(0, None, 1, 100), make.nest(1, 0, 100, 5000, "reduction", accesses=accesses)]
    nests[1].file = file
    traffic = plain_kernel(NestTree(make.profile(nests, [6400] * 3)), 0).traffic
    assert [(one.name, one.count) for one in traffic if one.kind == "load"] == [("a", loads)]


@pytest.mark.parametrize(("length", "steps"), [(8, []), (100, [8, 8])])
def test_a_small_temporary_is_in_registers_and_a_large_one_in_local_memory(make, length, steps):
    accesses = [make.access(kind, 0, 10 * length, {0: 0, 1: 8}) for kind in ("store", "load")]
    nests = [make.nest(0, None, 1, 10), make.nest(1, 0, 10, 10 * length, accesses=accesses)]
    traffic = plain_kernel(NestTree(make.profile(nests, [8 * length])), 0).traffic
    assert [one.step_bytes for one in traffic] == steps


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
@pytest.mark.parametrize("name", ["hex_volume", "species_held", "species_spilled"])
def test_live_values_give_the_registers_that_ptxas_reports(name, tmp_path):
    benchmark, harness = load_benchmarks()[name], tmp_path / "harness.o"
    subprocess.run(["g++", f"-I{BENCHMARKS}", "-c", LAYER / "harness.cpp", "-o", harness], check=True)
    profile_benchmark(benchmark, "g++", harness, check_accesses=0, folder=tmp_path)
    assert counted_registers(benchmark, tmp_path)[1] == pytest.approx(compiled_registers(benchmark), rel=0.35)
