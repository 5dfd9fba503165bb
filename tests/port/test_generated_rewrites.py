"""Random loops whose bodies mix the constructs that need a rewrite. Whatever is ported must stay right."""

import random
from collections import Counter

import pytest
from patches import BATCHES, assert_right, profiled

from portcast.port.edits import pools
from portcast.port.writer import Surveyed, write_loops
from portcast.profiler.profile.tree import NestTree

MIXED = 24

# Each in C and in Fortran. `way` is zero in the profiled run alone.
PIECES = {
    "store": ("y[i] = y[i] + x[i];", "y(i) = y(i) + x(i)"),
    "sum": ("total += x[i];", "total = total + x(i)"),
    "check": ("if (x[i] > 99)\n exit(3);", "if (x(i) > 99) stop 3"),
    "called check": ("y[i] += checked(x[i]);", "y(i) = y(i) + checked(x(i))"),
    "allocated scratch": (
        "for (k = 0; k < m; k++)\n heap[k] = x[i] + k;\n"
        "for (k = 0; k < m; k++)\n y[i] += heap[m - 1 - k] * k;",
        "do k = 1, m\n heap(k) = x(i) + k\nend do\ndo k = 1, m\n y(i) = y(i) + heap(m + 1 - k) * k\nend do",
    ),
    "large scratch": (
        "fill(x[i], m);\nfor (k = 0; k < m; k++)\n y[i] += large[m - 1 - k] * k;",
        "call fill(x(i))\ndo k = 1, m\n y(i) = y(i) + large(m + 1 - k) * k\nend do",
    ),
    "automatic array": ("y[i] += column(x[i], m);", "y(i) = y(i) + column(x(i), m)"),
    "global in a callee": ("y[i] += looked_up(i);", "y(i) = y(i) + looked_up(i)"),
    "second counter": ("next += 2;\nz[next] = x[i];", "next = next + 2\nz(next) = x(i)"),
    "position": (
        "if (x[i] > most) {\n most = x[i];\n at = i;\n}",
        "if (x(i) > most) then\n most = x(i)\n at = i\nend if",
    ),
    "scan": ("running += (int)x[i];\ny[i] = running;", "running = running + int(x(i))\ny(i) = running"),
    "compaction": (
        "if (x[i] > 4)\n z[kept++] = i;",
        "if (x(i) > 4) then\n kept = kept + 1\n z(kept) = i\nend if",
    ),
    "complex sum": ("wave += x[i] * (1 + i * I);", "wave = wave + cmplx(x(i), i, 8)"),
    "struct sum": (
        "both.first += x[i];\nboth.second += i;",
        "term%first = x(i)\nterm%second = i\nboth = both + term",
    ),
    "scattered section": (
        "for (k = 0; k < 3; k++)\n z[3 * n + 3 * (i % 5) + k] += x[i];",
        "bins(:, 1 + mod(i, 5)) = bins(:, 1 + mod(i, 5)) + x(i)",
    ),
    "call through a pointer": ("y[i] += law(x[i]);", "y(i) = y(i) + law(x(i))"),
    "own allocation": (
        "{\n double *made = malloc(m * sizeof *made);\n for (k = 0; k < m; k++)\n made[k] = x[i] * k;\n"
        " y[i] += made[m - 1] - made[1];\n free(made);\n}",
        "y(i) = y(i) + ramp(x(i))",
    ),
    "progress line": ('if (i % 50 == 0)\n printf("at %d\\n", i);', "if (mod(i, 50) == 0) print *, 'at', i"),
}
# What another input does, and a rewrite may overlook.
TRAPS = [
    ("if (way)\n y[i] += heap[0];", "if (way > 0) y(i) = y(i) + heap(1)"),
    ("if (way && x[i] > 6)\n next++;", "if (way > 0 .and. x(i) > 6) next = next + 1"),
    ("if (way && x[i] > 6)\n continue;", "if (way > 0 .and. x(i) > 6) cycle"),
    ("if (way && x[i] > 6)\n running = 0;", "if (way > 0 .and. x(i) > 6) running = 0"),
    ("if (way)\n y[i] += most;", "if (way > 0) y(i) = y(i) + most"),
]
AFTERWARDS = [
    ("if (way)\n total += heap[1];", "if (way > 0) total = total + heap(2)"),
    ("if (way)\n total += peek();", "if (way > 0) total = total + peek()"),
]
ARRAY_STATEMENTS = [
    "where (x > 4) y = y + x",
    "where (y > 9)\n y = x\nelsewhere\n y = y + 1\nend where",
    "y(2:n) = y(1:n - 1) + x(2:n)",
    "y = y + sum(x, mask=x > 3)",
    "y = y / (1 + y(1))",
    "y = y + slope(x)",
    "if (any(x > 9 + way)) total = 5",
    "total = total + count(y > 7) + maxval(x)",
]

C = """#include <complex.h>
#include <stdio.h>
#include <stdlib.h>
static double *x, *y, *z, *table;
static int n, m, way;
static double checked(double value) {{
    if (value < 0) {{
        printf("negative %g\\n", value);
        exit(4);
    }}
    return value + 1;
}}
static double column(double value, int levels) {{
    double own[levels], found = 0;
    for (int k = 0; k < levels; k++)
        own[k] = value * k;
    for (int k = 0; k < levels; k++)
        found += own[levels - 1 - k] * k;
    return found;
}}
static double looked_up(int at) {{
    return table[n - 1 - at];
}}
static double halved(double value) {{
    return value / 2;
}}
static double (*law)(double) = halved;
static void show(double total) {{
    for (int k = 0; k < n; k++) {{
        total += (y[k] + z[k] + z[n + k] + z[2 * n + k]) * (k % 13 + 1);
        x[k] = k * 7 % 11, y[k] = k % 5, z[k] = z[n + k] = z[2 * n + k] = 0, table[k] = k % 3;
    }}
    printf("%.12g\\n", total);
}}
{loops}
int main(int count, char **given) {{
    way = atoi(given[count - 1]), n = 150 + 61 * way, m = 6 + way;
    x = calloc(n, 8), y = calloc(n, 8), z = calloc(4 * n, 8), table = calloc(n, 8);
    show(0);
{calls}
}}
"""
C_LOOP = """static double large{number}[1500];
static void fill{number}(double value, int levels) {{
    for (int k = 0; k < levels; k++)
        large{number}[k] = value + k;
}}
static double peek{number}(void) {{
    return large{number}[1];
}}
static void loop{number}(void) {{
    double total = 0, most = 0, *heap = calloc(m, sizeof *heap);
    double complex wave = 0;
    struct {{
        double first, second;
    }} both = {{1, 2}};
    int i, k, next = 0, at = 0, running = 0, kept = 0;
    for (i = 0; i < n; i++) {{
{body}
    }}
{after}
    total += both.first + 3 * both.second + z[3 * n + 4];
    show(total + most + next + 3 * at + running + 5 * kept + creal(wave) + 2 * cimag(wave));
    free(heap);
}}"""
FORTRAN = """module loops
  implicit none
  real(8), allocatable :: x(:), y(:), z(:), table(:)
{declarations}
  integer :: n, m, way
  procedure(halved), pointer :: law
  type pair
    real(8) :: first, second
  contains
    procedure :: plus
    generic :: operator(+) => plus
  end type
contains
  type(pair) function plus(one, other)
    class(pair), intent(in) :: one, other
    plus%first = one%first + other%first
    plus%second = one%second + other%second
  end function
  real(8) function halved(value)
    real(8), intent(in) :: value
    halved = value / 2
  end function
  real(8) function ramp(value)
    real(8), intent(in) :: value
    real(8), allocatable :: made(:)
    integer :: k
    allocate (made(m))
    do k = 1, m
      made(k) = value * k
    end do
    ramp = made(m) - made(2)
  end function
  real(8) function checked(value)
    real(8), intent(in) :: value
    if (value < 0) then
      print *, 'negative', value
      stop 4
    end if
    checked = value + 1
  end function
  real(8) function column(value, levels)
    integer, intent(in) :: levels
    real(8), intent(in) :: value
    real(8) :: own(levels)
    integer :: k
    do k = 1, levels
      own(k) = value * k
    end do
    column = 0
    do k = 1, levels
      column = column + own(levels + 1 - k) * k
    end do
  end function
  real(8) function looked_up(at)
    integer, intent(in) :: at
    looked_up = table(at)
  end function
  function slope(u) result(found)
    real(8), intent(in) :: u(:)
    real(8) :: found(size(u))
    found = 2 * u
  end function
  subroutine show(start)
    real(8) :: start, total
    integer :: k
    total = start
    do k = 1, n
      total = total + (y(k) + z(k) + z(n + k) + z(2 * n + k)) * (mod(k, 13) + 1)
      x(k) = mod(k * 7, 11); y(k) = mod(k, 5); z(k) = 0; z(n + k) = 0; z(2 * n + k) = 0; table(k) = mod(k, 3)
    end do
    print *, total
  end subroutine
{loops}
end module
program main
  use loops
  character(len=16) :: word
  call get_command_argument(1, word)
  read (word, *) way
  n = 150 + 61 * way
  m = 6 + way
  law => halved
  allocate (x(n), y(n), z(4 * n), table(n), source=0d0)
  call show(0d0)
{calls}
end program
"""
FORTRAN_LOOP = """  subroutine fill{number}(value)
    real(8), intent(in) :: value
    integer :: k
    do k = 1, m
      large{number}(k) = value + k
    end do
  end subroutine
  real(8) function peek{number}()
    peek{number} = large{number}(2)
  end function
  subroutine loop{number}()
    real(8) :: total, most
    real(8), allocatable :: heap(:)
    complex(8) :: wave
    type(pair) :: both, term
    real(8) :: bins(3, 5)
    integer :: i, k, next, at, running, kept
    allocate (heap(m), source=0d0)
    total = 0; most = 0; wave = 0; next = 0; at = 0; running = 0; kept = 0
    large{number}(1) = 0
    both = pair(1, 2)
    bins = 0
    do i = 1, n
{body}
    end do
{after}
    total = total + both%first + 3 * both%second + sum(bins(:, 2))
    call show(total + most + next + 3 * at + running + 5 * kept + real(wave) + 2 * aimag(wave))
  end subroutine"""


def loops(draw, side):
    """The names of each one's pieces, its body and what follows it. Each piece comes alone once."""
    for name, piece in PIECES.items():
        yield [name], [piece[side]], []
    for _ in range(MIXED):
        names = draw.sample(sorted(PIECES), draw.choice([1, 2, 2, 3]))
        body = [PIECES[one][side] for one in names]
        if draw.random() < 0.5:
            body.insert(draw.randint(0, len(body)), draw.choice(TRAPS)[side])
        after = [one[side] for one in AFTERWARDS if draw.random() < 0.3]
        yield names, body, after + draw.sample(ARRAY_STATEMENTS, 2 * side)


def numbered(lines, number):
    text = "\n".join(f"      {line}" for one in lines for line in one.split("\n"))
    for name in ("large", "fill", "peek"):
        text = text.replace(name, f"{name}{number}")
    return text


@pytest.fixture(scope="module", params=[f"{name} {batch}" for batch in BATCHES for name in ("c", "f90")])
def program(request, tmp_path_factory):
    ending, folder = request.param.split()[0], tmp_path_factory.mktemp("rewrites")
    whole, one, call, compiler = {
        "c": (C, C_LOOP, "    loop{}();", "gcc"),
        "f90": (FORTRAN, FORTRAN_LOOP, "  call loop{}()", "gfortran"),
    }[ending]
    made = list(loops(random.Random(request.param), int(ending == "f90")))
    text = whole.format(
        declarations="\n".join(f"  real(8) :: large{at}(1500) = 0" for at in range(len(made))),
        loops="\n".join(
            one.format(number=at, body=numbered(body, at), after=numbered(after, at))
            for at, (_, body, after) in enumerate(made)
        ),
        calls="\n".join(map(call.format, range(len(made)))),
    )
    (folder / f"loops.{ending}").write_text(text)
    build = f"{compiler} -O1 loops.{ending} -o app -lm"
    return folder, build, profiled(folder, build, "0", every_loop=True), made


@pytest.mark.slow
@pytest.mark.parametrize("model", ["openmp", "openacc"])
def test_any_mix_of_rewrites_gives_the_same_results(gcc_device, program, model, monkeypatch):
    monkeypatch.setattr(pools, "POOL_BYTES", 100_000)  # so that there are several batches
    folder, build, profile, made = program
    lines = next(folder.glob("loops.*[c0]")).read_text().splitlines()
    heads = [
        at for at, one in enumerate(lines, 1) if one.strip() in ("do i = 1, n", "for (i = 0; i < n; i++) {")
    ]
    ends = [at for at, one in enumerate(lines, 1) if "show(total" in one]
    tops = [
        one
        for one in NestTree(profile).children[None]
        if any(first <= one.line < last for first, last in zip(heads, ends, strict=True))
    ]
    written = write_loops(Surveyed(profile, folder, model), [one.id for one in tops])
    ported = {line for _, line in written.ported}
    served = Counter(
        name for head, (names, *_) in zip(heads, made, strict=True) if head in ported for name in names
    )
    assert served.keys() == PIECES.keys(), {line: one.reason for (_, line), one in written.refused.items()}
    assert served.total() > 1.5 * len(PIECES)
    assert_right(folder, build, written.patch.diff, [["0"], ["1"], ["3"]], model)
