"""Patched Fortran programs with large local arrays run under the usual limit on the stack."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from portcast.port.edits.stack import stack_edits
from portcast.port.patch import make_patch
from portcast.port.writer import Surveyed, write_loops
from portcast.profiler.passes import built

pytestmark = pytest.mark.skipif(not shutil.which("gfortran"), reason="gfortran is not installed")

CASE = (Path(__file__).parent / "stack/local_array_stack.f90").read_text()
FLAGS = {"openmp": "-fopenmp", "openacc": "-fopenacc"}
# Duplicate `save` attributes are an error only under a standard.
STRICT = "gfortran -O1 -std=f2008"


def profiled(folder, files, build):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())
    with built(f"{build} -o app", folder) as profiler:
        return profiler.profile(["./app"], every_loop=True)


def run(folder, build):
    line = f"{build} -foffload=disable -o app && ulimit -s 8192 && OMP_NUM_THREADS=2 ./app"
    return subprocess.run(line, shell=True, cwd=folder, capture_output=True, text=True, check=False)


def saved(patch):
    rows = re.findall(r"(?im)^\+\s*save (?::: )?(.*?)\r?$", patch.diff.decode())
    return sorted(name for row in rows for name in row.split(", "))


def assert_runs_as_before(folder, build, patch, tmp_path_factory):
    copy = shutil.copytree(folder, tmp_path_factory.mktemp("patched") / "program")
    before = run(copy, build)
    subprocess.run(["patch", "-sp1", "--binary"], input=patch.diff, cwd=copy, check=True)
    after = run(copy, f"{build} {FLAGS[patch.model]}")
    assert (before.returncode, after.returncode, after.stdout) == (0, 0, before.stdout), after.stderr


def ported(folder, profile, model, lines):
    written = write_loops(
        Surveyed(profile, folder, model), [one.id for one in profile.nests if one.line in lines]
    )
    assert {line for _, line in written.ported} == lines, written.refused
    return written.patch


def edits_for(profile, folder, kernels=()):
    return stack_edits(profile, Surveyed(profile, folder, "openmp").sources, [], kernels)


def marked(text):
    return {number for number, line in enumerate(text.split("\n"), 1) if line.endswith("! kernel")}


def test_the_port_of_a_large_local_array_runs(tmp_path, tmp_path_factory):
    build = f"{STRICT} a.f90"
    profile = profiled(tmp_path, {"a.f90": CASE}, build)
    assert [(one.name, one.file, one.line, one.bytes) for one in profile.static_locals] == [
        ("u", "a.f90", 6, 8 * 1200**2)
    ]
    assert run(tmp_path, f"{build} -fopenmp").returncode != 0
    for model in FLAGS:
        patch = ported(tmp_path, profile, model, {10})
        assert saved(patch) == ["u"]
        assert_runs_as_before(tmp_path, build, patch, tmp_path_factory)
    assert write_loops(Surveyed(profile, tmp_path, "openmp"), []).patch.diff == b""


AROUND_KERNELS = """module m
  implicit none
contains
  real function on_device(x)
    real, intent(in) :: x
    real :: scratch(20)
    scratch(1) = x
    on_device = scratch(1) + 1
  end function
  pure real function clean(k)
    integer, intent(in) :: k
    real :: unsavable(600000)
    unsavable = k
    clean = unsavable(k)
  end function
end module
program p
  use m
  implicit none
  real :: lent(3000000), own(3000000)
  integer :: i
  own = 2
  do i = 1, 3000000 ! kernel
    lent(i) = on_device(own(i))
  end do
  do i = 1, 100 ! kernel
    block
      real :: each(20000)
      each(1) = i
      own(i) = each(1)
    end block
  end do
  call show
  print *, own(7), clean(3)
contains
  subroutine show
    print *, lent(5)
  end subroutine
end program
"""


@pytest.mark.slow
def test_what_a_kernel_needs_for_each_thread_is_not_saved(tmp_path, tmp_path_factory):
    build = f"{STRICT} a.f90"
    profile = profiled(tmp_path, {"a.f90": AROUND_KERNELS}, build)
    assert {one.name for one in profile.static_locals} == {"unsavable", "lent", "own", "each"}
    first, second = sorted(marked(AROUND_KERNELS))
    for model in FLAGS:
        patch = ported(tmp_path, profile, model, {first})
        assert saved(patch) == ["each", "lent", "own"]
        assert_runs_as_before(tmp_path, build, patch, tmp_path_factory)
    kernels = [one for one in profile.loops if one.line == second]
    assert "each" not in saved(make_patch("openmp", edits_for(profile, tmp_path, kernels)))


USE = """subroutine fill(x)
  real :: x(*)
  integer :: i
  do i = 1, 10
    x(i) = i
  end do
  print *, x(3)
end subroutine
"""
FREE = """module m
  save
  integer, parameter :: n = 3000000
  real :: of_module(n)
  type counted
    real :: x = 1
  end type
  type owner
    real, allocatable :: x(:)
  end type
  type plain
    real :: x(2)
  end type
  type closing
    real :: x(20000)
  contains
    final :: finish
  end type
contains
  subroutine finish(it)
    type(closing) :: it
    print *, 'finished'
  end subroutine
  subroutine in_module &
      (k)
    interface
      subroutine fill(x)
        real :: x(*)
      end subroutine
    end interface
    real :: a(n), & ! save
      ! a comment between
      & b(n)
    real, dimension(n), save :: attributed
    real :: listed(n), initialised(20000) = 1, given(20000), shared(n)
    common /c/ shared
    data given(1) /1/
    save :: listed
    type(counted) :: reset(20000)
    type(owner) :: freed(2000)
    type(closing) :: finalised
    type(plain) :: points(n)
    character(20) :: words
    words = 'save; end &
      &! save'
    call fill(a); call fill(b); call fill(attributed); call fill(listed); call fill(initialised)
    call fill(given); call fill(shared); points(k)%x = 1; print *, points(1); call inner
    allocate(freed(k)%x(10))
    reset(k)%x = reset(k)%x + 1
    finalised%x = 1
    print *, reset(k)%x
    named: block
      real :: listed(n)
      call fill(listed)
    end block named
  contains
    subroutine inner
      real :: all_saved(n)
      save
      call fill(all_saved)
    end subroutine
  end subroutine
end module
recursive subroutine again
  real :: each_call(20000)
  call fill(each_call)
end subroutine
subroutine shared_line
  real :: c(3000000); call fill(c)
  call nested
contains
  subroutine nested
    dimension d(3000000)
    call fill(d)
  end subroutine
end
use m
real :: of_main(n)
call fill(of_main)
call in_module(1)
call in_module(1)
call again
call shared_line
end
"""
FIXED = """      PROGRAM OLD
      CALL ONE
      CALL TWO
      CALL THREE
      CALL FOUR
      END
      SUBROUTINE ONE
      IMPLICIT REAL (A-H)
C     SAVE
      DIMENSION A(3000000),                                             SAVE
C     A comment between.
     &          B(3000000)
      REAL E(3000000), F(3000000), G(3000000), H(3000000)
      EQUIVALENCE (E, F), (G, H)
      S A V E H
      SAVED = 1
      CALL FILL(A)
      CALL FILL(B)
      CALL FILL(E)
      CALL FILL(F)
      CALL FILL(G)
      END
      SUBROUTINE TWO
      INCLUDE 'work.inc'
      CALL FILL(W)
      END
      SUBROUTINE THREE
      INCLUDE 'work.inc'
      INCLUDE 'keep.inc'
      CALL FILL(W)
      END
      SUBROUTINE FOUR
\tREAL T(3000000),
\t1 V(3000000)
      CALL FILL(T)
      CALL FILL(V)
      END
"""
INCLUDED = {"inc/work.inc": "      IMPLICIT NONE\n      REAL W(3000000)\n", "inc/keep.inc": "      SAVE\n"}
SIZES = """subroutine s
  real :: big(3000000), middle(400000), small(300000), tiny(100)
  call fill(big); call fill(middle); call fill(small); call fill(tiny)
end
program p
  call s
end
"""
PREPROCESSED = """program p
#ifdef SMALL
  real :: u(10)
  save
#else
  real :: u(3000000)
#endif
  call fill(u)
end
"""
VARIANTS = {
    "free": ({"a.f90": FREE}, "a.f90", ["a", "b", "c", "d", "listed", "of_main", "points"]),
    "fixed": ({"a.f": FIXED, **INCLUDED}, "-std=legacy -Iinc a.f", ["A", "B", "E", "T", "V", "W"]),
    "only as many as needed": ({"a.f90": SIZES.replace("\n", "\r\n")}, "a.f90", ["big", "middle"]),
    "preprocessed": ({"a.F90": PREPROCESSED}, "a.F90", ["u"]),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", VARIANTS)
def test_each_form_of_declaration_is_saved_once(name, tmp_path, tmp_path_factory):
    files, arguments, expected = VARIANTS[name]
    build = f"{STRICT} {arguments} fill.f90"
    edits = edits_for(profiled(tmp_path, files | {"fill.f90": USE}, build), tmp_path)
    for model in FLAGS:
        patch = make_patch(model, edits)
        assert saved(patch) == expected
        assert_runs_as_before(tmp_path, build, patch, tmp_path_factory)


SMALL = SIZES.replace("3000000", "600000")
BODY = {"body.inc": "real :: big(600000)\ncall fill(big)\n"}
UNTOUCHED = {
    "built with OpenMP": ({"a.f90": SMALL}, "-fopenmp -foffload=disable"),
    "built with OpenACC": ({"a.f90": SMALL}, "-fopenacc -foffload=disable"),
    "all static": ({"a.f90": SMALL}, "-fno-automatic"),
    "own limit": ({"a.f90": SMALL}, "-fmax-stack-var-size=100000"),
    "dormant threads": (
        {"a.f90": SMALL.replace("  call s\n", "!$omp parallel\ncall s\n!$omp end parallel\n")},
        "",
    ),
    "statements in the included file": ({"a.f90": "program p\ninclude 'body.inc'\nend\n", **BODY}, ""),
    "one line": ({"a.f90": "program p; real :: big(600000); call fill(big); end\n"}, ""),
    "macro": ({"a.f90": SMALL.replace("real ::", "real, KEPT ::")}, "-cpp -DKEPT=save"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", UNTOUCHED)
def test_nothing_is_saved_without_need_or_in_doubt(name, tmp_path):
    files, flags = UNTOUCHED[name]
    profile = profiled(tmp_path, files | {"fill.f90": USE}, f"gfortran -O1 {flags} a.f90 fill.f90")
    assert edits_for(profile, tmp_path) == []
