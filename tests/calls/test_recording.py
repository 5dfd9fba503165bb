"""What a profile holds of calls to BLAS, LAPACK and FFTW."""

import math
import subprocess
from pathlib import Path

import pytest
from times import cpu_share

from portcast.profiler.calls.catalogue import recipes
from portcast.profiler.profile.routines import routines

M, N, K = 40, 30, 20  # as in every_routine.F90
# The elements that one call reads and writes of each operand.
ELEMENTS = {
    "axpy": {"x": (N, 0), "y": (N, N)},
    "scal": {"x": (N, N)},
    "copy": {"x": (N, 0), "y": (0, N)},
    "nrm2": {"x": (N, 0)},
    **{dot: {"x": (N, 0), "y": (N, 0)} for dot in ("dot", "dotc", "dotu")},
    "gemv": {"a": (M * N, 0), "x": (M, 0), "y": (0, N)},
    "ger": {"x": (M, 0), "y": (N, 0), "a": (M * N, M * N)},
    "gemm": {"a": (M * K, 0), "b": (N * K, 0), "c": (M * N, M * N)},
    "symm": {"a": (N * N, 0), "b": (M * N, 0), "c": (0, M * N)},
    **{update: {"a": (N * K, 0), "c": (N * N, N * N)} for update in ("syrk", "herk")},
    "trsm": {"a": (M * M, 0), "b": (M * N, M * N)},
    "getrf": {"a": (M * N, M * N), "ipiv": (0, N)},
    "gesv": {"a": (N * N, N * N), "b": (N * K, N * K), "ipiv": (0, N)},
    "getrs": {"a": (N * N, 0), "b": (N * K, N * K), "ipiv": (N, 0)},
    "potrf": {"a": (N * N, N * N)},
    "potrs": {"a": (N * N, 0), "b": (N * K, N * K)},
    "geqrf": {"a": (M * N, M * N), "tau": (0, N)},
    **{eigen: {"a": (N * N, N * N), "w": (0, N)} for eigen in ("syev", "heev", "syevd", "heevd")},
    "gesvd": {"a": (M * N, M * N), "s": (0, N), "u": (0, M * N), "vt": (0, 0)},
}


@pytest.fixture(scope="module")
def every_call(profiled):
    profile = profiled("gfortran -O2 every_routine.F90 -llapack -lblas", "./app")
    return [nest for nest in profile.nests if nest.call]


@pytest.fixture(scope="module")
def algebra(algebra_sizes):
    return algebra_sizes[0]


@pytest.fixture(scope="module")
def transforms(profiled):
    return profiled("gcc -O2 transforms.c -lfftw3 -lfftw3f", "./app")


def moved(nest):
    return {operand.role: (operand.bytes_in, operand.bytes_out) for operand in nest.call.operands}


def test_every_routine_is_recorded_once_in_each_precision(every_call):
    """A query for the workspace's size is no call."""
    dense = [name for name, routine in routines().items() if routine.entry.library != "FFTW"]
    assert sorted(nest.call.routine for nest in every_call) == sorted(dense)


def test_each_operand_has_the_bytes_that_the_routine_reads_and_writes(every_call):
    for nest in every_call:
        routine = routines()[nest.call.routine]
        real, number = {"s": (4, 4), "d": (8, 8), "c": (4, 8), "z": (8, 16)}[routine.precision]
        sizes = {role: {"ipiv": 4, "w": real, "s": real}.get(role, number) for role in ELEMENTS[routine.stem]}
        expected = {
            role: (r * sizes[role], w * sizes[role]) for role, (r, w) in ELEMENTS[routine.stem].items()
        }
        assert moved(nest) == expected, routine.name
        assert nest.call.shapes[0].bytes == sum(map(sum, expected.values())), routine.name
        assert all(one.arrays for one in nest.call.operands if one.bytes_in + one.bytes_out), routine.name


@pytest.mark.parametrize(
    ("name", "flops"),
    [
        ("dgemm", 2 * M * N * K),
        ("cgemm", 8 * M * N * K),
        ("sgemv", 2 * M * N),
        ("dtrsm", M * M * N),
        ("dgetrf", M * N * N - N**3 / 3),
        ("dpotrf", N**3 / 3),
        ("dgeqrf", 2 * M * N * N - 2 * N**3 / 3),
    ],
)
def test_flops_are_the_textbook_counts(every_call, name, flops):
    (nest,) = [nest for nest in every_call if nest.call.routine == name]
    assert nest.flops == pytest.approx(flops, abs=2)
    assert bool(nest.operations.fp64_mul) == (name[0] in "dz")


@pytest.mark.parametrize(
    ("label", "routine", "expected"),
    [
        ("rows", "dgemm", {"a": (24 * 8, 0), "b": (30 * 8, 0), "c": (0, 20 * 8)}),
        ("dot", "zdotc", {"x": (800, 0), "y": (800, 0)}),
        ("gemv", "zgemv", {"a": (72 * 16, 0), "x": (8 * 16, 0), "y": (0, 9 * 16)}),
        ("eigenvalues", "dsyev", {"a": (144 * 8, 144 * 8), "w": (0, 96)}),
    ],
)
def test_the_c_interfaces_are_read(algebra, at, label, routine, expected):
    (nest,) = [nest for nest in at(algebra.nests, "algebra.cpp", label) if nest.call]
    assert (nest.call.routine, moved(nest)) == (routine, expected)


@pytest.mark.parametrize(
    ("label", "verdict"),
    [
        ("independent", "parallel"),
        ("scratch", "parallel"),
        ("interleaved", "parallel"),
        ("bands", "parallel"),
        ("chained", "serial"),
        ("accumulating", "serial"),
        ("overlapping", "serial"),
        ("factor", "serial"),
    ],
)
def test_a_loop_is_judged_by_what_its_calls_read_and_write(algebra, at, label, verdict):
    (loop,) = at(algebra.loops, "algebra.cpp", label)
    assert loop.verdict == verdict, loop.evidence
    assert verdict == "serial" or not loop.clauses.complete  # no directive can port a call


def test_a_call_with_nothing_to_compute_is_no_candidate(algebra, at):
    assert not at(algebra.nests, "algebra.cpp", "empty")


def test_many_shapes_are_grouped_and_keep_their_totals(algebra, at):
    (nest,) = at(algebra.nests, "algebra.cpp", "varying")
    assert nest.call.distinct_shapes == 100 > 16 >= len(nest.call.shapes)
    assert sum(shape.calls * shape.flops for shape in nest.call.shapes) == pytest.approx(100 * 101)


def test_a_routine_that_the_build_compiles_is_ordinary_code(profiled):
    profile = profiled("gfortran -O2 own_routine.f90 own_daxpy.f90", "./app")
    assert [(nest.file, nest.flops, nest.call) for nest in profile.nests] == [("own_daxpy.f90", 10_000, None)]


@pytest.mark.parametrize(
    ("label", "routine", "points", "howmany", "read", "written"),
    [
        ("many", "fftw_c2c", 64, 20, 64 * 20 * 16, 64 * 20 * 16),
        ("forward", "fftw_r2c", 240, 1, 240 * 8, 4 * 6 * 6 * 16),
        ("back", "fftw_c2r", 60, 1, 6 * 6 * 16, 60 * 8),
        ("single", "fftwf_c2c", 240, 1, 240 * 8, 240 * 8),
    ],
)
def test_a_transform_has_the_sizes_of_its_plan(
    transforms, at, label, routine, points, howmany, read, written
):
    (nest,) = at(transforms.nests, "transforms.c", label)
    assert (nest.call.routine, nest.call.sizes["points"], nest.call.sizes["howmany"]) == (
        routine,
        points,
        howmany,
    )
    assert moved(nest) == {"input": (read, read * ("c2r" in routine)), "output": (0, written)}
    assert nest.flops == pytest.approx(
        (5 if "c2c" in routine else 2.5) * howmany * points * math.log2(points), abs=2
    )


def test_loops_of_transforms_are_judged_unless_the_plan_is_not_known(transforms, at):
    verdicts = [
        at(transforms.loops, "transforms.c", label)[0].verdict for label in ("rows", "chained", "hidden")
    ]
    assert verdicts == ["parallel", "serial", "unknown"]


def test_both_fortran_interfaces_of_fftw_are_read(profiled, at):
    profile = profiled("gfortran -O2 -I/usr/include transforms.f90 -lfftw3 -lfftw3f", "./app")
    expected = {
        "modern": (480, 576),
        "legacy": (576, 480),
        "many": (2048, 2048),
        "modern guru": (432, 432),
        "legacy guru": (480, 576),
        "legacy real": (400, 400),
    }
    found = {label: moved(*at(profile.nests, "transforms.f90", label)) for label in expected}
    assert {label: (one["input"][0], one["output"][1]) for label, one in found.items()} == expected


@pytest.mark.slow
def test_time_in_a_library_without_frame_tables_goes_to_its_calls(profiled, at, tmp_path):
    source, library = Path(__file__).parent / "programs/tuned_blas.c", tmp_path / "libtunedblas.so"
    flags = ["-O1", "-shared", "-fPIC", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
    subprocess.run(["gcc", *flags, source, "-o", library], check=True)
    alone, beside_others = profiled(f"gfortran -O2 tuned_calls.f90 {library}", "./app", "./app swap")
    (long,), (short,) = (at(alone.nests, "tuned_calls.f90", label) for label in ("long", "short"))
    assert cpu_share(alone, long) > 1.5 * cpu_share(alone, short) > 0.05  # it has four times the work
    assert sum(nest.time_share for nest in beside_others.nests if nest.call) < 0.5
    unclaimed_seconds = beside_others.libraries["libtunedblas.so"] * beside_others.cpu_seconds
    assert unclaimed_seconds > 0.4 * beside_others.cost["native_seconds"]
    assert not alone.reference_blas


def test_every_recipe_fits_the_runtime():
    """The limits are those of runtime/recipes.[ch], plans.h and plugin/routines.h."""
    pushes = dict.fromkeys("ZS+-*/=<mMthk", -1) | {"?": -2, "O": -2, "F": -33, "r": -4, "w": -4, "x": 1}
    for recipe in recipes().values():
        depth = 0
        for before, letter in zip(f" {recipe.code}", recipe.code, strict=False):
            depth += (not before.isdigit()) if letter.isdigit() else pushes.get(letter, 0)
            assert 0 <= depth < 64, recipe.symbol
        assert depth == 0 and not recipe.code[-1:].isdigit(), recipe.symbol
        assert len(recipe.passed) < 20 and len(recipe.kept) <= 8 and len(recipe.uses) <= 24, recipe.symbol
        assert len(recipe.code) < 8191, recipe.symbol
