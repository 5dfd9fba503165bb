"""The race detector, on kernels whose results are right when they run on one thread."""

import difflib
import re

import pytest

from portcast.port.check.checker import checking
from portcast.port.check.workspace import Subject

C = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
double a[64], b[64], h[4]; char flags[64];
static double twice(double x) {
    double w[2] = {x, x}, *p = malloc(8); *p = w[(int)x % 2]; x += *p; free(p); return x; }
int main(void) {
    double t, s = 0, w[2];
    int j;
    @acc parallel loop gang vector <private(t)>
    @omp target teams distribute parallel for <private(t)>
    for (int i = 0; i < 64; i++) { t = i + 1; a[i] = t * twice(t); flags[i] = 1; }
    @acc parallel loop <private(w)>
    @omp target teams distribute parallel for simd <private(w)>
    for (int i = 0; i < 64; i++) { memcpy(w, &a[i], 8); b[i] = w[0]; }
    @acc parallel loop gang copy(s) <reduction(+: s)>
    @omp target teams distribute map(tofrom: s) <reduction(+: s)>
    for (int i = 0; i < 8; i++) {
        @acc loop vector <reduction(+: s)>
        @omp parallel for <reduction(+: s)>
        for (int k = 0; k < 8; k++) s += b[8 * i + k];
    }
    @acc parallel loop gang vector <private(j)>
    @omp target teams distribute parallel for <private(j)>
    for (int i = 0; i < 64; i++)
        for (j = 0; j < 1 + (i == 63); j++) {
            <@acc atomic update>
            <@omp atomic update>
            h[i == 5 || i == 6 ? 0 : 1] += 1;
        }
    printf("%f %f\\n", s, h[0]);
}
"""
FORTRAN = """program p
  implicit none
  real(8), allocatable :: a(:), v(:)
  real(8) :: t, s, w(2), h(2)
  integer :: i, j
  allocate(a(64), v(2))
  s = 0; h = 0
  @acc parallel loop gang vector <private(t)> <private(w)> copy(a)
  @omp target teams distribute parallel do <private(t)> <private(w)>
  do i = 1, 64
    t = i
    do j = 1, 2
      w(j) = t * j
    end do
    call fill(a(i), w, 2 * t)
  end do
  @acc parallel loop copy(s, h) <reduction(max: s)>
  @omp target teams distribute parallel do map(tofrom: s) <reduction(max: s)>
  do i = 1, 64
    s = max(s, a(i))
    <@acc atomic update>
    <@omp atomic update>
    h(1 + i / 64) = h(1 + i / 64) + 1
  end do
  print *, s, h
contains
  subroutine fill(x, y, z)
    real(8) :: x, y(:), z, work(size(y))
    work = y * z
    x = sum(work)
  end subroutine
end program
"""


@pytest.mark.quick_cases
@pytest.mark.parametrize(("model", "mine", "other"), [("openmp", "omp", "acc"), ("openacc", "acc", "omp")])
@pytest.mark.parametrize(
    ("name", "text", "sentinel", "compiler"),
    [
        ("app.c", C, "#pragma ", "gcc"),
        ("app.cpp", C.replace("= malloc", "= (double *)malloc"), "#pragma ", "g++"),
        ("app.f90", FORTRAN, "!$", "gfortran"),
    ],
    ids=["c", "c++", "fortran"],
)
def test_each_clause_and_atomic_is_missed(tmp_path, model, mine, other, name, text, sentinel, compiler):
    original = re.sub(r"(?m)^.*@.*\n", "", text)
    (tmp_path / name).write_text(original)
    ported = re.sub(rf"(?m)^.*@{other}.*\n", "", text).replace("@", sentinel)
    part = r"<((?:private|reduction|#pragma|!\$)[^>]*)>"

    def races(checker, text):
        lines = [one.splitlines(keepends=True) for one in (original, re.sub(part, r"\1", text))]
        diff = "".join(difflib.unified_diff(*lines, f"a/{name}", f"b/{name}")).encode()
        return checker.check(diff, model, only=["races"]).steps[0]

    with checking(Subject(tmp_path, f"{compiler} -O1 {name} -o app", [["./app"]])) as checker:
        assert (step := races(checker, ported)).status == "passed", step.text
        for found in re.finditer(part, ported):
            step = races(checker, ported[: found.start()] + ported[found.end() :])
            variable = re.search(r"(\w)\)", found[1])
            assert step.status == "failed", found[0]
            assert f"`{variable[1] if variable else 'h'}`" in step.text
