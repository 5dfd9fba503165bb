"""Progress lines and timers, which move out of their loops."""

import re

import pytest
from patches import added, assert_right, ported, profiled
from test_roles import CASES, WAYS, build_of, write  # noqa: F401 (a fixture)

pytestmark = pytest.mark.usefixtures("gcc_device")

RENDER = """#include <math.h>
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    const int n = count > 1 ? atoi(words[1]) : 20000;
    double *picture = calloc(n + 1, sizeof *picture);
    for (int y = 0; y < n; y++) {
        fprintf(stderr, "\\r%d%%", 100 * y / n);
        double x = y;
        for (int bounce = 0; bounce < 300; bounce++)
            x = sin(x + bounce);
        picture[y + 1] = x;
    }
    printf("%.10g\\n", picture[3] + picture[n]);
}
"""


@pytest.mark.quick_cases("asides.c-openmp-explicit")
@WAYS
@pytest.mark.parametrize("name", ["asides.c", "asides.cpp", "asides.f90"])
def test_the_output_is_the_same_on_another_input(write, name, model, memory):  # noqa: F811
    path = CASES / "asides" / name
    folder, written = write(path, model, memory)
    assert_right(folder, build_of(path), written.patch.diff, [["5"]], model, memory, ("gcc", "races"))


def test_a_loop_that_only_its_progress_line_keeps_serial_is_ported(tmp_path):
    (tmp_path / "render.c").write_text(RENDER)
    build = "gcc -O2 render.c -o app -lm"
    port, diff = ported(tmp_path, profiled(tmp_path, build))
    assert [one.line for one in port.ported] == [7] and port.share_of_advised == 1
    assert re.search(r"target teams.*for \(int y = 0; y < n; y\+\+\) \{ fprintf", added(diff)), added(diff)
    assert any("once its kernel has ended" in one for one in port.notes)
    assert_right(tmp_path, build, diff, [["70"]])


@pytest.mark.slow
@pytest.mark.parametrize("change", [("= x;", "= x + picture[y];"), ("100 * y / n", "(int)picture[y]")])
def test_it_stays_if_its_iterations_meet_or_it_prints_their_results(tmp_path, change):
    (tmp_path / "render.c").write_text(RENDER.replace(*change))
    port, diff = ported(tmp_path, profiled(tmp_path, "gcc -O2 render.c -o app -lm"))
    assert (diff, port.advised_share) == (b"", 0)
