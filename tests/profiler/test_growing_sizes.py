"""A loop that is cleared in a short run, where all is traced, must also be cleared in a long one."""

import pytest

from portcast.profiler.passes import built

SOURCE = """
#include <stdio.h>
#include <stdlib.h>
#define CASE __attribute__((noinline))
CASE void poke(float *cell) { *cell = 3; }
CASE void late(float *out, float *in, const int *to, int n, int back) {
    for (int i = 0; i < n; i++) { // late
        out[i] = in[to[i]];
        if (i == n - 1) poke(&in[to[i - back]]);
    }
}
CASE void species(float *out, const int *to, int n, int kinds) {
    for (int kind = 0; kind < kinds; kind++) // few
        for (int i = 0; i < n; i++) out[(long)kind * n + to[i]] += kind;
}
CASE void rare(float *out, const int *to, const float *limit, int n) {
    for (int i = 0; i < n; i++) { // rare
        out[to[i]] += 1;
        if (out[to[i]] == limit[i]) poke(&out[to[i]]);
    }
}
int main(int count, char **words) {
    int n = atoi(words[1]), *to = malloc(4L * n), part = n / 50;
    float *out = calloc(4L * n, 4), *in = calloc(n, 4), *sums = calloc(part, 4), *limit = calloc(part, 4);
    for (int i = 0; i < n; i++) to[i] = i;
    limit[5] = 187;
    species(out, to, n, count + 1);
    late(out, in, to, n, atoi(words[2]));
    for (int step = 0; step < 200; step++) rare(sums, to, limit, part);
    printf("%g %g\\n", out[count], sums[5]);
}
"""


@pytest.fixture(scope="module")
def profiler(tmp_path_factory):
    folder = tmp_path_factory.mktemp("growing")
    (folder / "a.c").write_text(SOURCE)
    with built("gcc -O2 a.c -o a", folder) as built_once:
        yield built_once


@pytest.mark.slow
@pytest.mark.parametrize(("size", "back"), [(5000, 0), (3_000_000, 0), (3_000_000, 1_000_000)])
def test_verdicts_do_not_depend_on_the_size(profiler, marked, size, back):
    loops = profiler.profile(["./a", str(size), str(back)], every_loop=True).loops
    verdicts = {mark: marked(loops, SOURCE, f"// {mark}").verdict for mark in ("late", "few", "rare")}
    assert verdicts == {"late": "serial" if back else "parallel", "few": "parallel", "rare": "parallel"}
