"""Random nests, each given the first mapping that the writer accepts, whatever the advice would choose."""

import random
import re

import pytest
from patches import BATCHES

from portcast.forecast.mappings import ThreadMapping
from portcast.port.check import hosted
from portcast.port.check.checker import check
from portcast.port.check.workspace import Subject
from portcast.port.writer import Surveyed, Writer
from portcast.profiler.passes import built
from portcast.profiler.profile.tree import NestTree

NESTS = 40
BEFORE = ["t = x[i] + 1", "t = b[i][0]", "m = n - 1 - i", "s = 0", "y[i] = 0.5 * y[i]", "t = t + 1", "t = m"]
AFTER = ["y[i] = y[i] + s", "b[i][0] = b[i][0] + t", "total = total + s", "c[i][1] = line[2]"]
INSIDE = [
    *("b[i][j] = b[i][j] + a[j][i] + t", "c[i][j] = c[i][j] + b[i][n - 1 - j]", "c[i][j] = a[m][j]"),
    *("line[j] = a[i][j]", "c[i][j] = c[i][j] + line[n - 1 - j]", "t = a[i][j]", "b[i][j] = 2 * t"),
    *("y[i] = y[i] + a[i][j]", "y[j] = y[j] + a[i][j] * x[i]", "y[m] = y[m] + b[i][j]"),
    *("s = s + a[i][j]", "total = total + c[i][j]"),
]
RANGES = [("0", "n")] * 5 + [("i", "n"), ("0", "m"), ("1", "lengths[i]")]

C = """#include <stdio.h>
#include <stdlib.h>
static double a[64][64], b[64][64], c[64][64], x[64], y[64];
static int lengths[64];
static void show(int n, double total) {{
    for (int k = 0; k < n * n; k++) {{
        total += (b[k / n][k % n] + 2 * c[k / n][k % n] + y[k % n]) * (k % 13 + 1);
        a[k / n][k % n] = k % 7, b[k / n][k % n] = k % 5, c[k / n][k % n] = k % 11;
    }}
    for (int k = 0; k < n; k++)
        x[k] = k % 3, y[k] = k, lengths[k] = k * 7 % n;
    printf("%.12g\\n", total);
}}
{nests}
int main(int count, char **arguments) {{
    const int n = atoi(arguments[1]);
    show(n, 0);
{calls}
}}
"""
C_NEST = """static void nest{number}(int n) {{
    double t = 1, s = 0, total = 0, line[64] = {{0}};
    int i, j, m = 2;
{body}
    show(n, total);
}}"""
FORTRAN = """module nests
  implicit none
  real(8) :: a(0:63, 0:63) = 0, b(0:63, 0:63) = 0, c(0:63, 0:63) = 0, x(0:63) = 0, y(0:63) = 0
  integer :: lengths(0:63)
contains
  subroutine show(n, start)
    integer :: n, k
    real(8) :: start, total
    total = start
    do k = 0, n * n - 1
      total = total + (b(mod(k, n), k / n) + 2 * c(mod(k, n), k / n) + y(mod(k, n))) * (mod(k, 13) + 1)
      a(mod(k, n), k / n) = mod(k, 7); b(mod(k, n), k / n) = mod(k, 5); c(mod(k, n), k / n) = mod(k, 11)
    end do
    do k = 0, n - 1
      x(k) = mod(k, 3); y(k) = k; lengths(k) = mod(k * 7, n)
    end do
    print *, total
  end subroutine
{nests}
end module
program main
  use nests
  character(len=16) :: word
  call get_command_argument(1, word)
  read (word, *) n
  call show(n, 0d0)
{calls}
end program
"""
FORTRAN_NEST = """  subroutine nest{number}(n)
    real(8) :: t, s, total, line(0:63)
    integer :: n, i, j, m
    t = 1; s = 0; total = 0; line = 0; m = 2
{body}
    call show(n, total)
  end subroutine"""


def nest(draw):
    """Lines of C."""
    lines = [
        "for (i = 0; i < n; i++) {",
        *(f"{one};" for one in draw.sample(BEFORE, draw.choice([0, 0, 1, 2]))),
    ]
    for _ in range(draw.choice([1, 1, 2])):
        lines.append("for (j = {}; j < {}; j++) {{".format(*draw.choice(RANGES)))
        lines += [*(f"{one};" for one in draw.sample(INSIDE, draw.choice([1, 1, 2]))), "}"]
    return [*lines, *(f"{one};" for one in draw.sample(AFTER, draw.choice([0, 0, 0, 1]))), "}"]


def in_fortran(line):
    line = re.sub(r"for \((\w) = (.*); \w < (.*); .*", r"do \1 = \2, \3 - 1", line)
    line = re.sub(r"\[([^]]*)\]\[([^]]*)\]", r"(\2, \1)", line)
    return line.replace("[", "(").replace("]", ")").replace("}", "end do").rstrip(";")


@pytest.fixture(scope="module", params=[f"{name} {batch}" for batch in BATCHES for name in ("c", "f90")])
def program(request, tmp_path_factory):
    (ending, _), folder, draw = (
        request.param.split(),
        tmp_path_factory.mktemp("nests"),
        random.Random(request.param),
    )
    whole, one, call, spell, compiler = {
        "c": (C, C_NEST, "    nest{}(n);", str, "gcc"),
        "f90": (FORTRAN, FORTRAN_NEST, "  call nest{}(n)", in_fortran, "gfortran"),
    }[ending]
    bodies = ("\n".join(f"    {spell(line)}" for line in nest(draw)) for _ in range(NESTS))
    nests = "\n".join(one.format(number=number, body=body) for number, body in enumerate(bodies))
    (folder / f"nests.{ending}").write_text(
        whole.format(nests=nests, calls="\n".join(map(call.format, range(NESTS))))
    )
    with built(build := f"{compiler} -O0 nests.{ending} -o app", folder) as profiler:
        return folder, build, profiler.profile(["./app", "24"], every_loop=True), draw


def every_mapping(tree, top):
    inner = tuple((one.id,) for one in tree.children[top.id])
    yield ThreadMapping(top.id, "teams", (top.id,), inner)
    if len(inner) > 1:
        yield from [ThreadMapping(top.id, "split", (top.id,), inner)] * 3
        yield ThreadMapping(top.id, "teams", (top.id,), inner[1:])
    else:
        yield from [
            ThreadMapping(top.id, "collapse", (top.id, *inner[0])),
            ThreadMapping(top.id, "interchange", inner[0]),
        ] * 2
        yield ThreadMapping(top.id, "interchange", (*inner[0], top.id))


@pytest.mark.slow
@pytest.mark.parametrize("model", ["openmp", "openacc"])
def test_any_mapping_that_is_written_gives_the_same_results(gcc_device, program, model, monkeypatch):
    folder, build, profile, draw = program
    monkeypatch.setattr(hosted, "find_clang", lambda: None)
    tree, options = NestTree(profile), {}
    for top in (one for one in tree.children[None] if "nest" in one.function and tree.children[one.id]):
        options[top.id] = list(every_mapping(tree, top))
        draw.shuffle(options[top.id])
    written = Writer(Surveyed(profile, folder, model)).write(options)
    assert sum(one.form != "plain" for one in written.mappings.values()) >= NESTS // 5
    subject = Subject(folder, build, [["./app", "24"], ["./app", "37"]])
    result = check(subject, written.patch.diff, model)
    assert (result.verdict, result.copies_checked) == ("passed", True), result.text()
