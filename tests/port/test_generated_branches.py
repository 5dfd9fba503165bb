"""Random loops with structs, and with branches that the profiled input never takes. A second input does."""

import random
import re

import pytest
from patches import BATCHES, assert_right, profiled_loops

from portcast.port.writer import Surveyed, write_loops

LOOPS = 60
SEEN = [
    *("a[i] = a[i] + b[i]", "t = b[i] + 1", "a[i] = t", "s.u[i] = s.u[i] + s.k", "p[i].x = p[i].y + a[i]"),
    *("total = total + b[i]", "s.sum = s.sum + a[i]", "b[i] = mod(a[i] + i, 7)", "w[0] = b[i]; a[i] = w[0]"),
]
UNSEEN = [
    *SEEN,
    *(
        "bins[mod(b[i], 5)] = bins[mod(b[i], 5)] + 1",
        "a[i + 1] = a[i]",
        "b[i] = b[i] + a[i + 1]",
        "t = t + 1",
    ),
    *("last = i", "flag = 1", "extra[i] = extra[i] + a[i]", "s.k = i", "p[i + 1].y = p[i].x", "a[0] = i"),
    *("w[1] = a[i]; b[i] = w[1]", "a[i] = w[2]; w[2] = i", "most = max(most, b[i])", "s.u[i] = t"),
]
SHOWN = ["total", "s.sum", "flag", "most", "bins[2]", "last", "t"]

C = """#include <stdio.h>
#include <stdlib.h>
#define mod(a, b) ((a) % (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
struct state {{ long k, sum, u[99]; }};
struct point {{ long x, y; }};
{loops}
int main(int count, char **arguments) {{
    int n = atoi(arguments[1]), on = count > 2;
{calls}
}}
"""
C_LOOP = """static void loop{number}(int n, int on) {{
    long *a = calloc(n + 1, sizeof *a), *b = calloc(n + 1, sizeof *b), *extra = NULL, bins[5] = {{0}};
    long t = 3, total = 0, last = -1, flag = 0, most = 0, w[3] = {{1, 2, 3}}, digest = 0;
    struct state s = {{.k = 2}};
    struct point *p = calloc(n + 1, sizeof *p);
    if (on)
        extra = calloc(n, sizeof *extra);
    for (int i = 1; i <= n; i++)
        a[i] = (a[i - 1] * 3 + i) % 11, b[i] = (b[i - 1] + i) % 13, p[i].y = a[i];
    for (int step = 0; step < 3; step++)
        for (int i = 0; i < n; i++) {{ // kernel
{body}
        }}
    for (int i = 0; i < n; i++)
        digest = (digest * 31 + a[i] + 2 * b[i] + s.u[i] + p[i].x + p[i].y + (on ? extra[i] : 0)) % 100003;
    printf("%ld %ld\\n", digest, on ? {shown} : total);
}}"""
FORTRAN = """module loops
  implicit none
  type :: state
    integer(8) :: k = 2, sum = 0, u(0:98) = 0
  end type
  type :: point
    integer(8) :: x = 0, y = 0
  end type
contains
{loops}
end module
program main
  use loops
  character(len=9) :: word
  integer :: n
  logical :: on
  call get_command_argument(1, word)
  read (word, *) n
  on = command_argument_count() > 1
{calls}
end program
"""
FORTRAN_LOOP = """  subroutine loop{number}(n, on)
    integer :: n, i, step
    logical :: on
    integer(8), allocatable :: a(:), b(:), extra(:)
    integer(8) :: t, total, last, flag, most, w(0:2), bins(0:4), digest
    type(state) :: s
    type(point), allocatable :: p(:)
    t = 3; total = 0; last = -1; flag = 0; most = 0; w = [1, 2, 3]; bins = 0; digest = 0
    allocate(a(0:n), b(0:n), source=0_8)
    allocate(p(0:n))
    if (on) allocate(extra(0:n), source=0_8)
    do i = 1, n
      a(i) = mod(a(i - 1) * 3 + i, 11_8); b(i) = mod(b(i - 1) + i, 13_8); p(i)%y = a(i)
    end do
    do step = 1, 3
      do i = 0, n - 1 ! kernel
{body}
      end do
    end do
    do i = 0, n - 1
      digest = mod(digest * 31 + a(i) + 2 * b(i) + s%u(i) + p(i)%x + p(i)%y, 100003_8)
      if (on) digest = digest + extra(i)
    end do
    if (on) digest = digest + {shown}
    print *, digest, total
  end subroutine"""


def in_fortran(text):
    return re.sub(r", (\d)\)", r", \1_8)", text.translate(str.maketrans("[].", "()%")))


def body(draw, is_c):
    def lines(statement):
        return [f"{one};" if is_c else in_fortran(one) for one in statement.split("; ")]

    parts = [lines(one) for one in draw.sample(SEEN, draw.randint(1, 3))]
    for one in draw.sample(UNSEEN, draw.randint(1, 2)):
        guarded = ["if (on) {" if is_c else "if (on) then", *lines(one), "}" if is_c else "end if"]
        parts.insert(draw.randint(0, len(parts)), guarded)
    return "\n".join(" " * 12 + line for part in parts for line in part)


@pytest.mark.slow
@pytest.mark.parametrize("batch", BATCHES)
@pytest.mark.parametrize("ending", ["c", "f90"])
def test_the_patch_is_right_on_a_second_input(gcc_device, tmp_path, ending, batch):
    draw, is_c = random.Random(f"{ending} {batch}"), ending == "c"
    whole, one, call = (
        (C, C_LOOP, "    loop{}(n, on);") if is_c else (FORTRAN, FORTRAN_LOOP, "  call loop{}(n, on)")
    )
    shown = [" + ".join(draw.sample(SHOWN, 4)) for _ in range(LOOPS)]
    loops = [
        one.format(number=number, body=body(draw, is_c), shown=text if is_c else in_fortran(text))
        for number, text in enumerate(shown)
    ]
    code = whole.format(loops="\n".join(loops), calls="\n".join(map(call.format, range(LOOPS))))
    build, profile, _, nests = profiled_loops(tmp_path / f"loops.{ending}", code, "24")
    for model in ("openmp", "openacc"):
        written = write_loops(Surveyed(profile, tmp_path, model), nests)
        assert len(written.ported) >= LOOPS // 6 and written.refused
        runs = [["24"], ["37", "on"]]
        assert_right(tmp_path, build, written.patch.diff, runs, model, steps=("gcc", "races"))
