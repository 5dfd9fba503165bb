"""A build that takes warnings for errors must take the patch too, with and without the offload flags."""

import re
import subprocess

import pytest
from patches import added, assert_right, ported, profiled

pytestmark = pytest.mark.usefixtures("gcc_device")

PROGRAM = """#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static double *u;
static double warmer(int i) { return sin(u[i] + i) + exp(-u[i]); }
int main(int count, char **arguments) {
    const int n = count > 1 ? atoi(arguments[1]) : 40000;
    u = (double *)calloc(n, sizeof *u);
    for (int step = 0; step < 60; step++) {
        for (int i = 0; i < n; i++)
            u[i] = warmer(i);
        for (int i = 0; i < n; i++) /* the second */
            u[i] = cos(u[i]) * log(2.0 + i);
    }
    printf("%.9g\\n", u[n - 1]);
    return 0;
}
"""


def lay_out(folder, compiler, flags):
    name = "main.c" if compiler == "gcc" else "main.cpp"
    (folder / name).write_text(PROGRAM)
    return f"{compiler} -O2 {flags} {name} -o app -lm"


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    ("compiler", "flags", "model", "guard"),
    [
        ("g++", "-Wall -Wextra -Werror", "openmp", "#ifdef _OPENMP"),
        ("gcc", "-Werror=unknown-pragmas", "openmp", "#ifdef _OPENMP"),
        ("gcc", "-Wall -Werror -fopenmp", "openacc", "#ifdef _OPENACC"),
        ("gcc", "-Wall -Werror -fopenmp", "openmp", None),
        ("gcc", "-Wall", "openmp", None),
    ],
)
def test_pragmas_are_hidden_only_from_a_build_that_rejects_them(tmp_path, compiler, flags, model, guard):
    build = lay_out(tmp_path, compiler, flags)
    port, diff = ported(tmp_path, profiled(tmp_path, build), model=model)
    assert {10, 12} == {one.line for one in port.ported}
    assert guard in added(diff) if guard else "#ifdef" not in added(diff)
    assert_right(tmp_path, build, diff, [["3000"]], model, steps=("host", "gcc"))


@pytest.mark.slow
def test_a_second_patch_sees_the_hidden_directives_of_the_first(tmp_path):
    build = lay_out(tmp_path, "gcc", "-Wall -Werror")
    _, first = ported(tmp_path, profiled(tmp_path, build), only=["main.c:10"])
    subprocess.run(["patch", "-p1"], input=first, cwd=tmp_path, check=True)
    lines = (tmp_path / "main.c").read_text().split("\n")
    port, second = ported(tmp_path, profiled(tmp_path, build))
    assert ["the second" in lines[one.line - 1] for one in port.ported] == [True]
    assert_right(tmp_path, build, second, [["3000"]], steps=("host", "gcc"))


@pytest.mark.slow
def test_a_patch_that_does_not_build_is_explained_by_the_compilers_first_error(portcast, tmp_path):
    build = lay_out(tmp_path, "gcc", "-Werror=shadow")  # the copy of warmer() takes `u` by that name
    result = portcast("port", "--build", build, "-o", tmp_path / "p.diff", "--", "./app", cwd=tmp_path)
    said = " ".join(result.stdout.split())
    assert re.search(r"Left main\.c:10,[^|]* does not\. main\.c:\d+:\d+: error: [^|]* shadows", said), said
