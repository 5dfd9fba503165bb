"""Patches that call the GPU's BLAS, LAPACK and FFT libraries."""

import difflib
import os
import re
import shutil
import subprocess
from itertools import product
from pathlib import Path

import pytest
from patches import added, advisor, assert_right, ported, profiled

from portcast.port.check.checker import checking
from portcast.port.check.hosted import find_clang
from portcast.port.check.libraries import installed
from portcast.port.check.on_device import DeviceTarget, has_offload_compiler
from portcast.port.check.workspace import Subject
from portcast.port.libraries.algebra_code import device_calls
from portcast.port.libraries.interfaces import algebra, transforms
from portcast.port.libraries.support import HEADER, NOT_LINKED, SOURCE, Support, header_for, source_for
from portcast.port.libraries.transform_code import is_covered
from portcast.port.patch import make_patch

PROGRAMS = Path(__file__).parent / "libraries"
pytestmark = [
    pytest.mark.usefixtures("gcc_device"),
    pytest.mark.skipif(
        not all(Path("/usr/include", one).exists() for one in ("lapacke.h", "fftw3.h")),
        reason="it needs libblas-dev, liblapack-dev, liblapacke-dev and libfftw3-dev",
    ),
]
ALGEBRA = [one for one in algebra().values() if one.routine.stem in device_calls()]
TRANSFORMS = [one for one in transforms().values() if is_covered(one)]
CPU_LIBRARIES = "-llapacke -llapack -lblas -lfftw3 -lfftw3f -lm"
BUILDS = {
    "solver.f90": "gfortran -O2 solver.f90 -o app -llapack -lblas",
    "legacy.f": "gfortran -O2 legacy.f -o app -lfftw3",
    "spectral.f90": "gfortran -O2 -I/usr/include spectral.f90 -o app -l:libfftw3.a",
    "power.cpp": "g++ -O2 power.cpp -o app -lblas",
}


def program(name, folder, *changes):
    text = (PROGRAMS / name).read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / name).write_text(text)
    return profiled(folder, BUILDS[name])


def check(folder, build, diff, steps, model="openmp", target=None):
    with checking(Subject(folder, build, [["./app"]])) as checker:
        return checker.check(diff, model, target, steps)


@pytest.mark.quick_cases("solver.f90-*")
@pytest.mark.parametrize(
    ("name", "routines"),
    [
        ("solver.f90", "dgemm dgesv"),
        ("legacy.f", "fftw_c2r fftw_r2c"),
        ("spectral.f90", "fftw_c2r fftw_r2c"),
        ("power.cpp", "dgemm"),
    ],
)
def test_calls_run_on_arrays_that_stay_on_the_device(name, routines, tmp_path):
    profile = program(name, tmp_path)
    for model in ("openmp", "openacc"):
        port, diff = ported(tmp_path, profile, model=model)
        assert {one.routine for one in port.ported} >= set(routines.split()), port.left
        assert port.share_of_advised > 0.9 and port.regions
        assert "-DPORTCAST_GPU" in port.flags["GCC"] and SOURCE in port.compile_first["GCC"]
        steps = ("host", "gcc", "races") if model == "openmp" else ("gcc",)
        assert_right(tmp_path, BUILDS[name], diff, [[], ["other"]], model, steps=steps)


@pytest.mark.quick_cases
@pytest.mark.parametrize("name", ["solver.f90", "legacy.f", "power.cpp", "spectral.f90"])
def test_the_forecast_of_a_patch_with_calls_is_near_the_advice(name, tmp_path):
    profile = program(name, tmp_path)
    for model in ("openmp", "openacc"):
        port, _ = ported(tmp_path, profile, model=model)
        assert port.advice.speedup / 3 < port.forecast.speedup < port.advice.speedup * 1.5


@pytest.mark.slow
def test_a_build_by_cmake_for_this_processor_is_checked_with_clang_too(tmp_path):
    if not shutil.which("cmake") or not find_clang():
        pytest.skip("it needs CMake and Clang")
    diff = ported(tmp_path, program("power.cpp", tmp_path))[1]
    rows = ["cmake_minimum_required(VERSION 3.10)", "project(power CXX)", "add_executable(app power.cpp)"]
    rows += ["target_compile_options(app PRIVATE -march=native)", "target_link_libraries(app blas)"]
    (tmp_path / "CMakeLists.txt").write_text("\n".join(rows))
    assert_right(tmp_path, "cmake . && make", diff, steps=("gcc", "clang"))


def test_other_cards_and_unified_memory_get_their_own_calls(tmp_path):
    profile, build = program("power.cpp", tmp_path), BUILDS["power.cpp"]
    port, diff = ported(tmp_path, profile, device="mi300a")
    assert port.memory == "unified" and "hipblasDgemm(" in added(diff)
    assert not re.search(r"cublas|cuda[A-Z_]", added(diff))
    assert_right(tmp_path, build, diff, [["other"]], memory="unified")


@pytest.mark.slow
def test_the_check_sees_a_missing_update_and_a_build_without_the_calls_stops(tmp_path):
    profile, build = program("solver.f90", tmp_path), BUILDS["solver.f90"]
    diff = ported(tmp_path, profile)[1]
    damaged, count = re.subn(rb"!\$omp target update from\(c", b"! (c", diff)
    with checking(Subject(tmp_path, build, [["./app", "other"]])) as checker:
        assert count and checker.check(damaged, "openmp", only=["gcc"]).verdict == "failed"
        result = checker.check(diff.partition(b"--- /dev/null")[0], "openmp", only=["gcc"])
    assert result.verdict == "failed" and NOT_LINKED.partition(". ")[2] in " ".join(result.text().split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "changes", "reason"),
    [
        ("solver.f90", [("a(2, 1), n + 3, &", "a(2:n + 1, :), n, &")], "section with gaps"),
        ("solver.f90", [("    call dgemm", "  9 call dgemm"), ("stop 3", "go to 9")], "label"),
        ("solver.f90", [("       b, n, 0d0", "       2 * b, n, 0d0")], "temporary"),
        (
            "legacy.f",
            [
                ("THERE, BACK", "THERE, BACK, SPARE"),
                (
                    "      DO K",
                    "      CALL DFFTW_PLAN_R2R_1D(SPARE, N, U, U, 3, 64)\n      DO K",
                ),
            ],
            "dfftw_plan_r2r_1d_",
        ),
    ],
)
def test_a_call_that_is_not_covered_stays_with_its_reason(name, changes, reason, tmp_path):
    port, diff = ported(tmp_path, program(name, tmp_path, *changes))
    assert any(reason in one.reason for one in port.left), port.left
    if diff:
        assert_right(tmp_path, BUILDS[name], diff, [["other"]])


# The programs below call every routine, and are patched by hand: only this header changes.
ON_HOST = "#define CALL(call) call\n#define HOLD(is_held, array, code) code\n"
ON_GPU = f"""#include "{HEADER}"
#define CALL PORTCAST_ON_GPU
#define SAID(words) _Pragma(#words)
#define HOLD(is_held, array, code) SAID(omp target data map(array) if(is_held)) code
"""
DRIVER = """#include "calling.h"
#include <complex.h>
#include <stdio.h>
enum { LD = 9, ROOM = 60 };
static struct { _Alignas(16) char bytes[3][16 * ROOM + 8]; } all;
#define FILL(type, at) for (int i = 0; i < ROOM; i++) \\
    ((type *)(all.bytes[at] + shift))[i] = \\
        i %% (LD + 1) ? (i * (at + 2) %% 7 - 2 + i %% 3 * I) / 8 : 5 + i / 9
#define PIVOTS(at) for (int i = 0; i < ROOM; i++) ((int *)(all.bytes[at] + shift))[i] = i + 1
#define SHOW(type, at) sum = 0; for (int i = 0; i < ROOM; i++) \\
    sum += ((type *)(all.bytes[at] + shift))[i] * (1 + i %% 5); \\
    printf(" %%.3f", 100 + creal(sum) + 2 * cimag(sum))
%s
int main(void) {
    static double work[4000], rwork[4000];
    static int iwork[4000];
    double _Complex sum;
    for (int round = 0; round < 3; round++) {
        const int is_held = round < 2, shift = 8 * (round == 1), step = round == 2 ? -2 : 2;
        %s
    }
}
"""
TYPES = {"s": "float", "d": "double", "c": "float _Complex", "z": "double _Complex"}
NUMBERS = {"m": 5, "n": 4, "k": 3, "nrhs": 2, "incx": 1, "incy": "step"}
CBLAS = {"trans": "NTC", "uplo": "UL", "diag": "NU", "side": "LR"}


def letters(call, name):
    stem, is_complex = call.routine.stem, call.routine.is_complex
    if name == "trans" and stem in ("herk", "syrk"):
        return "NC" if stem == "herk" else "NT"
    return "V" if name == "jobz" else "NC" if name == "transb" and is_complex else CBLAS[name.rstrip("ab")]


def one_call(call, options):
    """Its declaration, and the code that fills its arrays, makes it and shows the results."""
    routine, is_fortran = call.routine, call.style == "fortran"
    own, real = TYPES[routine.precision], TYPES["sd"[routine.is_fp64]]
    kinds = {
        one: "int" if one == "ipiv" else real if one in routine.entry.real else own for one in call.arguments
    }
    given = []
    for name in call.arguments:
        kind, value = "int", NUMBERS.get(name, "LD" if name.startswith("ld") else 1000)
        if name in call.arrays:
            kind, value = "void *", f"all.bytes[{call.arrays.index(name)}] + shift"
        elif name in ("work", "rwork", "iwork", "info", "result"):
            kind, value = "void *", f"&{name}"
        elif name in ("alpha", "beta"):
            kind, value = kinds[name], "0.5 + 0.25 * I" if name == "alpha" else "-2"
        elif name == "layout":
            value = options[name]
        elif name in options and call.style == "cblas":
            group = name.rstrip("ab")
            value = 111 + 10 * list(CBLAS).index(group) + CBLAS[group].index(options[name])
        elif name in options:
            kind, value = "char", repr(options[name].lower())
        is_by_reference = kind != "void *" and (is_fortran or "Complex" in kind)
        given.append(("void *", f"&({kind}){{{value}}}") if is_by_reference else (kind, value))
    given += [("size_t", 1)] * (len(options) * is_fortran)
    result = real if routine.stem == "nrm2" else own
    gives = routine.stem.startswith(("dot", "nrm2")) and "result" not in call.arguments
    returned, into = (
        (result, "result = ") if gives else ("int", "info = ") if call.style == "lapacke" else ("void", "")
    )
    arrays = [(kinds[one], at) for at, one in enumerate(call.arrays)]
    code = [
        f"{result} result = 0; int info = 0;",
        *(f"PIVOTS({at});" if kind == "int" else f"FILL({kind}, {at});" for kind, at in arrays),
        f"HOLD(is_held, all, {into}CALL({call.symbol}({', '.join(str(one) for _, one in given)})));",
        f'printf("\\n{call.symbol} {options} %d %.3f", info, 100 + creal(result) + 2 * cimag(result));',
        *(f"SHOW({kind}, {at});" for kind, at in arrays),
    ]
    return f"{returned} {call.symbol}({', '.join(kind for kind, _ in given)});", f"{{ {' '.join(code)} }}"


def every_call():
    made = []
    for call in ALGEBRA:
        names = [one for one in call.arguments if one.rstrip("ab") in (*CBLAS, "jobz", "layout")]
        ways = list(product(*((101, 102) if one == "layout" else letters(call, one) for one in names)))
        # Each precision takes its share of a routine's many options.
        ways = ways["sdcz".index(call.routine.precision) :: 5] if len(ways) > 8 else ways
        made += [one_call(call, dict(zip(names, one, strict=True))) for one in ways]
    declarations, calls = zip(*made, strict=True)
    return DRIVER % ("\n".join(dict.fromkeys(declarations)), "\n".join(calls))


def by_hand(folder, text, calls, toolkit="cuda"):
    (folder / "main.c").write_text(text)
    (folder / "calling.h").write_text(ON_HOST)
    sides = (one.splitlines(keepends=True) for one in (ON_HOST, ON_GPU))
    files = {HEADER: header_for("openmp"), SOURCE: source_for(calls, "openmp", "explicit", toolkit)}
    changed = "".join(difflib.unified_diff(*sides, "a/calling.h", "b/calling.h")).encode()
    return changed + make_patch("openmp", [], added=files).diff


@pytest.mark.slow
def test_every_routine_agrees_with_the_cpu_through_every_interface(tmp_path):
    diff = by_hand(tmp_path, every_call(), ALGEBRA)
    assert_right(tmp_path, f"gcc main.c -o app {CPU_LIBRARIES}", diff)


@pytest.mark.quick_cases
@pytest.mark.parametrize("toolkit", ["cuda", "hip"])
def test_every_kind_of_plan_agrees_with_fftw(toolkit, tmp_path):
    diff = by_hand(tmp_path, (PROGRAMS / "plans.c").read_text(), TRANSFORMS, toolkit)
    assert_right(tmp_path, f"gcc main.c -o app {CPU_LIBRARIES}", diff)


def real_libraries(source):
    if not (found := installed(Support.of_source(source))):
        pytest.skip("it needs the GPU's libraries, in CUDA_HOME or ROCM_PATH")
    return found


@pytest.mark.slow
@pytest.mark.parametrize(("toolkit", "model"), [("cuda", "openmp"), ("cuda", "openacc"), ("hip", "openmp")])
def test_every_call_compiles_and_links_with_the_real_libraries(toolkit, model, tmp_path):
    source = source_for([*ALGEBRA, *TRANSFORMS], model, "explicit", toolkit)
    headers, files = real_libraries(source)
    (tmp_path / "calls.c").write_text(source + "int main(void) { return 0; }\n")
    flags = f"-f{model} -foffload=disable -Wall -Wextra -Werror -DPORTCAST_GPU -isystem {headers}"
    linked = [Support.of_source(source).wrapping, *files, f"-Wl,-rpath,{files[0].parent}"]
    subprocess.run(
        ["gcc", *flags.split(), "calls.c", *linked, *CPU_LIBRARIES.split()], cwd=tmp_path, check=True
    )


def test_the_reported_flags_build_it_and_an_error_of_the_library_stops_it(tmp_path):
    port, diff = ported(tmp_path, program("solver.f90", tmp_path))
    headers, files = real_libraries(added(diff))
    if not has_offload_compiler("gfortran", "nvptx-none") or shutil.which("nvidia-smi"):
        pytest.skip("it needs gcc-12-offload-nvptx, and a machine without a GPU")
    target = DeviceTarget(advisor().devices["h100"], compiler="GCC")
    step = check(tmp_path, BUILDS["solver.f90"], diff, ["device"], target=target).steps[0]
    assert step.status == "passed" and "libcusolver.so" in step.text, step.text

    (home := tmp_path / "cuda/lib64").mkdir(parents=True)
    (home.parent / "include").symlink_to(headers)
    for one in files:
        (home / f"{one.name.partition('.')[0]}.so").symlink_to(one)
    subprocess.run(["patch", "-p1"], input=diff, cwd=tmp_path, check=True)
    build = BUILDS["solver.f90"].replace("-O2", port.flags["GCC"])
    variables = os.environ | {"CUDA_HOME": str(home.parent), "LD_LIBRARY_PATH": str(files[0].parent)}
    line = f"{port.compile_first['GCC']} && {build} && ./app"
    run = subprocess.run(
        line, shell=True, cwd=tmp_path, env=variables, capture_output=True, text=True, check=False
    )
    assert run.returncode == 1 and "cudaDeviceSynchronize failed with status" in run.stderr, run.stderr
