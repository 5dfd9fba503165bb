"""What the user can ask of a patch, and the edits that a profile outlives."""

import json
import subprocess

import pytest
from patches import added, assert_right, ported, profiled

from portcast.errors import InputError

pytestmark = pytest.mark.usefixtures("gcc_device")

BUILD = "gcc -O2 main.c steps.c -o app -lm"
MAIN = """#include <stdio.h>
#include <stdlib.h>
void warm(int n, double *u);
void mix(int n, double *u, const int *to);
void cool(int n, double **rows);
int main(int count, char **arguments) {
    const int n = count > 1 ? atoi(arguments[1]) : 40000;
    double *u = calloc(n, sizeof *u), *rows[] = {calloc(n, sizeof *u), calloc(n, sizeof *u)};
    int *to = malloc(n * sizeof *to);
    for (int i = 0; i < n; i++)
        to[i] = i;
    for (int step = 0; step < 60; step++) {
        warm(n, u);
        mix(n, u, to);
        cool(n, rows);
    }
    printf("%.9g %.9g\\n", u[n - 1], rows[1][n - 1]);
}
"""
STEPS = """#include <math.h>
void warm(int n, double *u) {
    for (int i = 0; i < n; i++)
        u[i] = sin(u[i] + i) + exp(-u[i]);
}
void mix(int n, double *u, const int *to) {
    for (int i = 0; i < n; i++)
        u[i] = cos(u[i]) * log(2.0 + to[i]);
}
void cool(int n, double **rows) {
    for (int i = 0; i < n; i++)
        rows[i % 2][i] = tanh(rows[i % 2][i] + sin(i));
}
"""


def lay_out(folder, steps=STEPS):
    (folder / "main.c").write_text(MAIN)
    (folder / "steps.c").write_text(steps)
    return folder


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = lay_out(tmp_path_factory.mktemp("steered"))
    return folder, profiled(folder, BUILD)


def lines(port):
    return sorted(one.line for one in port.ported if one.file == "steps.c")


@pytest.mark.parametrize(
    ("wishes", "expected"),
    [
        ({"only": ["warm"]}, [3]),
        ({"only": ["steps.c:7", " WARM "]}, [3, 7]),
        ({"only": ["steps.c"], "skip": ["mix"]}, [3]),
        ({"skip": ["./steps.c:3"]}, [7]),
    ],
)
def test_places_are_files_functions_or_lines(program, wishes, expected):
    port, _ = ported(*program, **wishes)
    assert lines(port) == expected
    assert all(
        "leaves it out" in one.reason for one in port.left if one.line in (3, 7) and one.file == "steps.c"
    )


def test_a_place_that_holds_no_loop_is_named(program):
    with pytest.raises(InputError, match=r"--skip heat: no loop .* steps\.c:\d+ in "):
        ported(*program, skip=["heat"])


@pytest.mark.quick_cases
@pytest.mark.parametrize("model", ["openmp", "openacc"])
def test_unified_memory_takes_any_data_and_writes_only_loops(program, model):
    folder, profile = program
    explicit, _ = ported(folder, profile, model=model)
    assert lines(explicit) == [3, 7] and "--memory unified" in explicit.notes[0]
    port, diff = ported(folder, profile, model=model, memory="unified")
    assert (lines(port), port.regions, port.updates) == ([3, 7, 11], [], [])
    assert not {"map", "copy", "copyin", "data", "present"} & set(added(diff).replace("(", " ").split())
    assert "mem:unified" in port.flags["NVIDIA"] and "GCC" not in port.flags
    assert port.forecast.seconds.transfers > port.advice.seconds.transfers
    result = assert_right(folder, BUILD, diff, [["3000"]], model, "unified", ("gcc", "races"))
    assert (result.verdict, result.copies_checked) == ("passed", False)


SERIES = """#include <cmath>
#include <cstdio>
struct Series {
    static const int growth = 2;
    double *values;
    double &operator[](int at) { return values[at]; }
};
struct Pair { Series one; };
static void blend(Pair &pair, int n) {
    Series sum = pair.one;
    for (int i = 0; i < n; i++)
        sum[i] = std::sin(pair.one[i] + 1e-3 * i) * std::cos(1e-4 * i);
}
int main() {
    Pair pair{{new double[400000]()}};
    for (int step = 0; step < 20; step++)
        blend(pair, 400000);
    std::printf("%g\\n", pair.one[77]);
}
"""


@pytest.mark.slow
def test_unified_memory_takes_objects_with_static_members(tmp_path):
    (tmp_path / "series.cpp").write_text(SERIES)
    build = "g++ -O2 series.cpp -o app"
    port, diff = ported(tmp_path, profiled(tmp_path, build), memory="unified")
    assert 11 in [one.line for one in port.ported], port.left
    assert_right(tmp_path, build, diff, [[]], "openmp", "unified", ("gcc", "races"))


@pytest.mark.slow
def test_a_race_is_found_in_unified_memory(portcast, tmp_path):
    racy = STEPS.replace("u[i] = cos", "u[i / 2] = cos")
    lay_out(tmp_path, racy)
    loop = "    for (int i = 0; i < n; i++)\n        u[i / 2]"
    head = "--- a/steps.c\n+++ b/steps.c\n@@ -7,1 +7,2 @@\n"
    diff = f"{head}+#pragma acc parallel loop\n {loop.splitlines()[0]}\n"
    (tmp_path / "my.diff").write_text(diff)
    line = ["my.diff", "--build", BUILD, "--memory", "unified", "--json", "--", "./app", 500]
    result = json.loads(portcast("check", *line, cwd=tmp_path).stdout)
    assert (result["verdict"], result["steps"][-1]["name"]) == ("failed", "races")


@pytest.mark.slow
def test_the_check_reads_from_a_patch_that_it_needs_unified_memory(portcast, tmp_path):
    options = ["--build", BUILD, "--device", "h100"]
    writing = ["--memory", "unified", "--only", "cool", "--no-check", "-o", "my.diff"]
    portcast("port", *options, *writing, "--", "./app", cwd=lay_out(tmp_path))
    done = portcast("check", "my.diff", *options, "--json", "--", "./app", 500, cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["memory"]) == (0, "unified"), done.stderr


def test_unified_memory_is_the_default_where_the_device_shares_the_hosts(program):
    port, _ = ported(*program, device="mi300a")
    assert (port.memory, port.forecast.seconds.transfers) == ("unified", 0)
    assert "HSA_XNACK=1" in port.flags["AMD"] and "xnack+" in port.flags["AMD"]


def test_comments_do_not_void_the_profile(program, tmp_path):
    lay_out(tmp_path, "// Three steps.\n\n" + STEPS.replace("void mix", "/* It\n mixes. */ \nvoid  mix"))
    port, diff = ported(tmp_path, program[1])
    assert lines(port) == [5, 11]
    assert_right(tmp_path, BUILD, diff, [["3000"]])


@pytest.mark.slow
@pytest.mark.parametrize("model", ["openmp", "openacc"])
def test_a_patch_adds_to_an_earlier_one(program, tmp_path, model):
    _, first = ported(*program, model=model, only=["warm"])
    subprocess.run(["patch", "-sp1"], input=first, cwd=lay_out(tmp_path), check=True)
    port, second = ported(tmp_path, profiled(tmp_path, BUILD), model=model)
    assert [one.function for one in port.ported if one.file == "steps.c"] == ["mix"]
    assert [one.reason for one in port.left if one.function == "warm"] == ["it is offloaded already"]
    assert_right(tmp_path, BUILD, second, [["3000"]], model)


@pytest.mark.slow
def test_a_loop_that_is_assumed_parallel_is_ported(tmp_path):
    benign = STEPS.replace(
        "u[i] = cos(u[i]) * log(2.0 + to[i])", "u[i] = cos(u[i]) * log(2.0 + to[i]) + 0 * u[to[i] / 2]"
    )
    profile = profiled(lay_out(tmp_path, benign), BUILD)
    assert 7 not in lines(ported(tmp_path, profile)[0])
    port, diff = ported(tmp_path, profile, assume_parallel=["steps.c:7"])
    assert 7 in lines(port)
    assert_right(tmp_path, BUILD, diff, [["3000"]])


@pytest.mark.slow
def test_the_patch_follows_the_advice_for_another_size(portcast, program, tmp_path):
    folder = program[0]
    for size in (10000, 20000, 40000):
        line = ["--build", BUILD, "--size", size, "-o", tmp_path / f"{size}.json", "--", "./app", size]
        assert portcast("profile", *line, cwd=folder).returncode == 0
    line = [*tmp_path.glob("*.json"), "--device", "h100", "-o", tmp_path / "a.diff", "--no-check", "--json"]
    small, large = (
        json.loads(portcast("port", *line, *more, cwd=folder).stdout) for more in ([], ["--size", 4e6])
    )
    assert large["forecast"]["seconds"]["transfers"] > 20 * small["forecast"]["seconds"]["transfers"]
    assert {one["function"] for one in large["ported"]} >= {"warm", "mix"}


@pytest.mark.slow
def test_a_staged_copy_leads_to_the_users_file(tmp_path):
    (tmp_path / "src").mkdir()
    lay_out(tmp_path / "src")
    build = "mkdir -p stage && cp src/*.c stage && cd stage && gcc -O2 main.c steps.c -o ../app -lm"
    port, diff = ported(tmp_path, profiled(tmp_path, build))
    assert port.files == ["src/main.c", "src/steps.c"]
    assert_right(tmp_path, build, diff, [["3000"]])
