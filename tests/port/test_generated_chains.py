"""Random tables of rows and arrays of derived types. A second input may break a chain."""

import random

import pytest
from patches import BATCHES, assert_right, profiled_loops

from portcast.port.writer import Surveyed, write_loops

# Each makes `t[j][i]` for both subscripts from LOW to LOW + n - 1.
TABLE, BLOCK = "long **t = malloc(n * sizeof *t)", "calloc(n * n, sizeof(long))"
LAYOUTS = [
    f"{TABLE}; t -= LOW; t[LOW] = {BLOCK}; t[LOW] -= LOW;\n"
    "for (int j = LOW + 1; j < LOW + n; j++) t[j] = t[j - 1] + n;",
    f"{TABLE}, *p = {BLOCK};\nfor (int j = 0; j < n; j++) t[j] = p + j * n - LOW;\nt -= LOW;",
    f"{TABLE}, *p = {BLOCK};\nfor (int j = 0; j < n; j++) {{ t[j] = p - LOW; p += n; }}\nt -= LOW;",
    "long **t = malloc((n + 1) * sizeof *t); t++; t -= LOW;\n"
    "t[LOW] = calloc(n * n + 1, sizeof(long)); t[LOW]++; t[LOW] -= LOW;\n"
    "for (int j = LOW + 1; j < LOW + n; j++) t[j] = t[LOW] + (j - LOW) * n;",
]
SEPARATE = f"{TABLE};\nfor (int j = 0; j < n; j++) t[j] = calloc(n, sizeof(long));"
# Changes that only the second input makes to a new table. A patch may be refused for them.
UPSETS = [
    "long *r = t[LOW]; t[LOW] = t[LOW + 2]; t[LOW + 2] = r;",
    "long *r = t[LOW + 1]; t[LOW + 1] = t[LOW + 2]; t[LOW + 2] = r;",
    "t[LOW + 3] = (long *)calloc(n, sizeof(long)) - LOW;",
    "long *r = t[LOW]; for (int j = 0; j < n; j++) t[LOW + j] = r + (n - 1 - j) * n * FLAT;",
    "long **s = malloc((n + 2) * sizeof *s); s += 2 - LOW;\n"
    "for (int j = LOW; j < LOW + n; j++) s[j] = t[j];\nt = s;",
]
USES = [
    "b[j][i] = a[j - 1][i] + a[j][i - 1] + i",
    "AT(b, j, i) = AT(a, j - 1, i) + a[j][i - 1] + i",
    "b[j][i] = near(a, j, i) + i",
    "b[j][i] = in_a_row(a[j - 1], i) + a[LOW][i]",
    "long *row = b[j]; row[i] = a[j][i - 1] + j",
    "put(&pair, j, i)",
]
BETWEEN = [
    "",
    "long **old = a; a = b; b = old; pair.a = a; pair.b = b;",
    "if (on) a[LOW + 1][LOW] += b[LOW + 2][LOW + 2];",
    "for (int j = LOW; j < LOW + n; j++) a[j][LOW + 1] += b[j][LOW + 2];",
]
C = """#include <stdio.h>
#include <stdlib.h>
#define AT(t, j, i) t[j][i]
struct pair {{ long **a, **b; }};
{units}
int main(int count, char **arguments) {{
    int n = atoi(arguments[1]), on = count > 2;
{calls}
}}
"""
C_UNIT = """static long **table@(int n, int on) {{
{layout}
{upset}
    return t;
}}
static long near@(long **t, int j, int i) {{ return t[j - 1][i] + t[j][i - 1]; }}
static long in_a_row@(const long *row, int i) {{ return row[i] + row[i - 1]; }}
static void put@(struct pair *p, int j, int i) {{ p->b[j][i] = p->a[j - 1][i - 1] + 1; }}
static void unit@(int n, int on) {{
    long **a = table@(n, on), **b = table@(n, on), digest = 0;
    struct pair pair = {{a, b}};
    for (int j = LOW; j < LOW + n; j++)
        for (int i = LOW; i < LOW + n; i++) a[j][i] = digest = (digest * 7 + i + 3) % 19;
    for (int step = 0; step < 3; step++) {{
        for (int j = LOW + 1; j < LOW + n; j++) // kernel
            for (int i = LOW + 1; i < LOW + n; i++) {{
                {use};
            }}
        {between}
    }}
    for (int j = LOW; j < LOW + n; j++)
        for (int i = LOW; i < LOW + n; i++) digest = (digest * 31 + a[j][i] + 2 * b[j][i]) % 100003;
    printf("%ld\\n", digest);
}}"""

FORTRAN_USES = [
    "do k = 1, cells(i)%n; cells(i)%u(k) = cells(i)%u(k) + cells(i)%inner%w(k, 2); end do",
    "do k = 1, size(cells(i)%u); cells(i)%u(k) = cells(i)%u(k) + i; end do",
    "cells(i)%total = cells(i)%total + cells(i)%u(1); cells(i)%u(2) = cells(i)%n",
    "cells(i)%few(2) = cells(i)%inner%w(1, 1) + cells(i)%u(2)",
    "call advance@(cells(i))",
    "call add@(cells(i)%n, cells(i)%u, cells(i)%inner%w)",
    "associate (c => cells(i)); c%u(1) = c%u(2) + c%inner%w(2, 1); end associate",
    "out(i) = out(i) + sum(cells(i)%u)",
]
FORTRAN_BETWEEN = [
    "continue",
    "cells(2)%u(1) = cells(3)%u(2) + 1",
    "do i = 1, n; cells(i)%inner%w(2, 1) = cells(i)%u(1); end do",
    "digest = digest + cells(2)%total + cells(3)%few(2)",
    "cells(2)%n = 2; cells(3)%total = 7",
    "deallocate (cells(2)%u); allocate (cells(2)%u(9)); cells(2)%u(:) = step",
    "cells(1) = cells(4)",
]
FORTRAN = """{units}
program main
  character(len=9) :: word
  integer :: n
  logical :: on
  call get_command_argument(1, word)
  read (word, *) n
  on = command_argument_count() > 1
{calls}
end program
"""
FORTRAN_UNIT = """module cells@
  type inner_type
    integer(8), {w} :: w(:, :)
  end type
  type cell
    integer :: n
    integer(8) :: total, few(2)
    integer(8), allocatable :: unused(:)
    integer(8), {u} :: u(:)
    type(inner_type) :: inner
  end type
contains
  subroutine advance@(c)
    type(cell) :: c
    c%u(c%n) = c%u(1) + c%inner%w(1, 2)
  end subroutine
  subroutine add@(n, u, w)
    integer(8) :: u({shape}), w(:, :)
    u(n) = u(1) + w(n, 1)
  end subroutine
end module
subroutine unit@(n, on)
  use cells@
  implicit none
  integer :: n, i, k, step
  logical :: on
  integer(8) :: digest, out(99)
  type(cell){table}
  {making}
  digest = 0; out = 0
  do i = 1, n
    cells(i)%n = 2 + mod(i, 3); cells(i)%total = 0; cells(i)%few = 0
    allocate (cells(i)%u(cells(i)%n), cells(i)%inner%w(cells(i)%n, 2))
    cells(i)%u(:) = i; cells(i)%inner%w(:, :) = 3*i
  end do
  do step = 1, 3
    do i = 1, n ! kernel
{use}
    end do
    if (on) then
{between}
    end if
  end do
  do i = 1, n
    digest = mod(digest*31 + sum(cells(i)%u) + cells(i)%total + cells(i)%few(2) + out(i), 100003_8)
  end do
  print *, digest
end subroutine"""


def c_unit(draw):
    """Its text, and whether it must be ported."""
    low = draw.choice([0, 0, 1, -1, 2])
    layout = draw.choice(LAYOUTS + [SEPARATE] * 3 * (low == 0))
    upset = f"if (on) {{\n{draw.choice(UPSETS)}\n}}" if draw.random() < 0.3 else ""
    use = draw.choice(USES).replace("near", "near@").replace("in_a_row", "in_a_row@").replace("put", "put@")
    text = C_UNIT.format(layout=layout, upset=upset, use=use, between=draw.choice(BETWEEN))
    text = (
        text.replace("[LOW]", f"[{low}]")
        .replace("LOW", f"({low})")
        .replace("FLAT", str(int(layout != SEPARATE)))
    )
    return text, not upset and "pair" not in use


def fortran_unit(draw):
    u, w = (draw.choice(["allocatable", "allocatable", "pointer, contiguous"]) for _ in "uw")
    table, making = draw.choice([(", allocatable :: cells(:)", "allocate (cells(n))"), (" :: cells(40)", "")])
    use, between = (draw.choice(one).replace("; ", "\n") for one in (FORTRAN_USES, FORTRAN_BETWEEN))
    text = FORTRAN_UNIT.format(
        u=u, w=w, shape=draw.choice("n:"), table=table, making=making, use=use, between=between
    )
    return text, u == w == "allocatable"


@pytest.mark.slow
@pytest.mark.parametrize("batch", BATCHES)
@pytest.mark.parametrize("ending", ["c", "f90"])
def test_the_patch_is_right_on_a_second_input(gcc_device, tmp_path, ending, batch):
    draw, is_c = random.Random(f"{ending} {batch}"), ending == "c"
    whole, unit, call = (
        (C, c_unit, "    unit{}(n, on);") if is_c else (FORTRAN, fortran_unit, "  call unit{}(n, on)")
    )
    units = [unit(draw) for _ in range(40 if is_c else 24)]
    code = whole.format(
        units="\n".join(text.replace("@", str(number)) for number, (text, _) in enumerate(units)),
        calls="\n".join(map(call.format, range(len(units)))),
    )
    build, profile, marked, nests = profiled_loops(tmp_path / f"chains.{ending}", code, "12")
    needed = {line for line, (_, is_needed) in zip(marked, units, strict=True) if is_needed}
    for model in ("openmp", "openacc"):
        written = write_loops(Surveyed(profile, tmp_path, model), nests)
        assert_right(tmp_path, build, written.patch.diff, [["12"], ["17", "on"]], model)
        assert needed <= {line for _, line in written.ported}, written.refused
