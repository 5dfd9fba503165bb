"""Builds with Clang, Flang and ifx, and the table of options for those and for NVIDIA's and Cray's."""

import json
import shlex
import shutil
import subprocess

import pytest
from times import cpu_share

from portcast.errors import InputError
from portcast.profiler.analysis.line_tables import lines_at
from portcast.profiler.passes import built
from portcast.running.building.interceptor import families
from portcast.running.building.shim.translation import for_gcc, options_of

C = """#include <stdio.h>
double a[400000], b[400000], rest(void);
int main(void) {
    for (int step = 0; step < 60; step++)
        for (int i = 0; i < 400000; i++)
            a[i] = a[i] / (1.5 + i) + b[i] + step;
    printf("%g %d %g\\n", a[7], (char)200, rest());
}
"""
FORTRAN = """program app
  use sizes
  real :: a(n)
  integer :: step, i
  a = 1
  do step = 1, 20000
    do i = 1, n
      a(i) = a(i) / (1.5 + i) + step
    end do
  end do
  print '(3i4, f12.3)', kind(a), kind(1d0), kind(i), a(n)
end program
"""
SIZES = "module sizes\n#ifdef LARGE\n  integer, parameter :: n = 9000\n#endif\nend module\n"
FORTRAN_FLAGS = {
    "flang-22": "-O2 -cpp -fdefault-real-8 -fdefault-double-8 -fdefault-integer-8 -module-dir mods -Imods",
    "ifx": "-fpp -r8 -i8 -module mods -qopt-report=0",
}


def installed(name):
    return pytest.param(name, marks=pytest.mark.skipif(not shutil.which(name), reason=f"no {name} on PATH"))


def profile_of(folder, files, build, command=("./app",)):
    for name, text in files.items():
        (folder / name).write_text(text)
    with built(build, folder, print) as profiler:
        return profiler.profile(command, every_loop=True)


def assert_sweep(profile, place, compiler):
    (sweep,) = [loop for loop in profile.loops if (loop.file, loop.line) == place]
    assert sweep.verdict == "parallel"
    assert cpu_share(profile, sweep) > 0.5
    assert profile.compiler.startswith(compiler)
    assert place[0] in [source.file for source in profile.sources]
    assert not any("disagree" in warning for warning in profile.warnings)


@pytest.mark.parametrize(
    ("family", "given", "wanted"),
    [
        (
            "Clang",
            "-O3 -Rpass=loop -Xclang -x -std=c23 -I 'a b' -fopenmp=libomp",
            "-O3 -std=c2x -I 'a b' -fopenmp",
        ),
        (
            "Intel",
            "-real-size 64 -ipo -module 'a b' -fpp",
            "-fdefault-real-8 -fdefault-double-8 '-Ja b' -cpp",
        ),
        ("Intel", "-convert big_endian -check bounds -xCORE-AVX2", "-fconvert=big-endian -march=native"),
        ("Intel", "-extend-source -qopenmp -unknown 3 -o app", "-ffixed-line-length-132 -fopenmp -o app"),
        ("NVIDIA", "-i8 -Minfo=all -Mbyteswapio -mp=gpu", "-fdefault-integer-8 -fconvert=swap -fopenmp"),
        (
            "Cray",
            "-s integer64 -eZ -hcpu=x86-rome -K trap=fp -J m -f free",
            "-fdefault-integer-8 -cpp -Jm -ffree-form",
        ),
    ],
)
def test_options_that_change_meaning_are_translated_and_the_rest_dropped(family, given, wanted):
    (table,) = [one for one in families() if one.name == family]
    assert for_gcc(options_of(table, shlex.split(given))) == shlex.split(wanted)


def test_gfortran_takes_every_fortran_flag_of_the_table(tmp_path):
    (tmp_path / "empty.f").write_text("      end\n")
    meanings = {meaning for family in families() for meaning in family.options.values()}
    flags = {word for one in meanings for word in one.split() if word.startswith("-f") and "\\" not in word}
    line = ["gfortran", "-fsyntax-only", *sorted(flags), "empty.f"]
    assert "unrecognized" not in subprocess.run(line, cwd=tmp_path, capture_output=True, text=True).stderr


@pytest.mark.quick_cases
@pytest.mark.parametrize("clang", [installed("clang-19")])
def test_clang_behind_a_wrapper_keeps_the_file_that_gcc_rejects(tmp_path, clang):
    rest = "double rest(void) {\n_BitInt(9) x = 0;\n#pragma omp parallel\nx = 3;\nreturn x;\n}\n"
    wrapper = f"OMPI_CC={clang} mpicc" if shutil.which("mpicc") else clang
    build = f"{wrapper} -O2 -fopenmp -funsigned-char -Rpass=inline app.c rest.c -o app"
    profile = profile_of(tmp_path, {"app.c": C, "rest.c": rest}, build)
    assert_sweep(profile, ("app.c", 5), "clang")
    assert any(warning.startswith("GCC cannot compile rest.c:2 ") for warning in profile.warnings)


@pytest.mark.parametrize("compiler", [installed(name) for name in FORTRAN_FLAGS])
def test_fortran_keeps_its_kinds_macros_and_modules(tmp_path, compiler):
    build = f"mkdir mods && {compiler} {FORTRAN_FLAGS[compiler]} -DLARGE sizes.f90 app.f90 -o app"
    assert_sweep(
        profile_of(tmp_path, {"sizes.f90": SIZES, "app.f90": FORTRAN}, build), ("app.f90", 7), compiler[:3]
    )


@pytest.mark.parametrize("compiler", [installed(name) for name in FORTRAN_FLAGS])
def test_fortran_that_gcc_rejects_is_named_by_its_line(tmp_path, compiler):
    text = "real :: s\ns = 0\ndo concurrent (i = 1:2)\nend do\nprint 9, s\n9 format (f<i>.1)\nend\n"
    text = text if compiler == "ifx" else "real :: s\ns = 0\n\n\n\nprint *, kind(1.0_3)\nend\n"
    with pytest.raises(InputError, match=r"cannot compile app\.f90:6 "):
        profile_of(tmp_path, {"app.f90": text}, f"{compiler} app.f90 -o app")


@pytest.mark.slow
@pytest.mark.parametrize("clang", [installed("clang-19")])
def test_a_build_with_clang_gets_a_checked_patch(tmp_path, portcast, gcc_device, clang):
    (tmp_path / "app.c").write_text(C.replace("rest())", "0.0)").replace("< 60", "< 200"))
    build = f"{clang} -O2 -Rpass=inline -fno-slp-vectorize app.c -o app"
    options = ["--build", build, "--compiler", "gcc", "--only", "app.c:5", "-o", "app.diff", "--json"]
    result = portcast("port", *options, "--", "./app", cwd=tmp_path, input="")
    assert result.returncode == 0, result.stderr
    steps = {step["name"]: step["status"] for step in json.loads(result.stdout)["check"]["steps"]}
    assert [steps[name] for name in ("host", "gcc", "races")] == ["passed"] * 3


def test_an_instruction_without_a_line_gets_the_next_unless_it_is_a_call(tmp_path):
    (tmp_path / "addr2line").write_text(
        "#!/bin/sh\nwhile read at; do echo 0x$at; [ $((0x$at)) -lt 24 ] && echo '/a.c:?' || echo /a.c:7; done"
    )
    (tmp_path / "addr2line").chmod(0o755)
    assert lines_at("app", {1, 9}, {9}, str(tmp_path / "addr2line"), tmp_path) == {1: [], 9: [("/a.c", 7)]}
