"""What a profile says of the things that cost more on a GPU than on a CPU."""

import pytest

from portcast.forecast.lowering import lower
from portcast.forecast.mappings import plain
from portcast.profiler.passes import built
from portcast.profiler.profile.scaling import extrapolate
from portcast.profiler.profile.tree import NestTree

HELD = "".join(f"double v{k} = a[i + {k}]; " for k in range(20))
SCALED = "".join(f"b[i] += v{k} / sum; " for k in range(20))
SOURCE = f"""#include <math.h>
#include <stdlib.h>
enum {{ N = 4096, SIDE = 512 }};
double a[N + 20], b[N], grid[SIDE * SIDE];
unsigned long wide[N];
int place[N], counts[1];
char seen;
__attribute__((noinline)) static void spread(int i) {{
    {HELD} double sum = 1 + {" + ".join(f"v{k}" for k in range(20))}; {SCALED}
}}
int main(int count, char **arguments) {{
    for (int i = 0; i < N; i++) a[i] = 1 + i, wide[i] = 3 + i, place[i] = rand() % (SIDE * SIDE);
    for (int i = 0; i < N; i++) b[i] = 2 * a[i]; // few
    for (int i = 0; i < N; i++) spread(i); // many
    for (int i = 0; i < N; i++) b[i] += exp(-a[i]) / (1 + exp(-a[i])) + pow(a[i], 0.3) + sinf(i); // maths
    for (int i = 0; i < N; i++) wide[i] = wide[i] * wide[i] % (count + 6); // wide
    for (int i = 0; i < N; i++) b[i] += grid[place[i]]; // anywhere
    for (int i = 0; i < N; i++) b[i] += grid[32 * i + place[i] % 512]; // nearby
    for (int i = 0; i < N; i++) {{ // indexed
        int bins[8];
        for (int k = 0; k < 8; k++) bins[k] = k * count;
        b[i] += bins[place[i] % 8];
    }}
    for (int i = 0; i < N; i++) if (a[i] > 7) seen = 1, b[i] = a[i]; // flag
    double *aligned = aligned_alloc(2 << 20, 8 * N);
    for (int i = 0; i < N; i++) aligned[i] = b[i] + wide[i]; // aligned
    grid[count] = 1;
    return aligned[count] + seen < 0;
}}
"""


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("features")
    (folder / "app.c").write_text(SOURCE)
    with built("gcc -O2 app.c -o app -lm", folder) as profiler:
        return profiler.profile(["./app"], every_loop=True)


@pytest.fixture
def nest(profile, marked):
    return lambda mark: marked(profile.nests, SOURCE, f"// {mark}")


@pytest.fixture
def kernel(profile, nest):
    return lambda mark: lower(NestTree(profile), plain(NestTree(profile), nest(mark)))


def test_live_values_are_counted_through_calls(nest):
    assert nest("few").live_words <= 6
    assert 40 <= nest("many").live_words <= 50


def test_maths_calls_go_by_name_and_a_repeated_one_counts_once(nest):
    maths = nest("maths")
    assert maths.operations.fp64_special == 2 * 4096
    expected = {"fp64_special/exp": 0.5, "fp64_special/pow": 0.5, "fp32_special/sin": 1}
    assert expected.items() <= maths.kinds.items()


def test_wide_integers_are_told_apart(nest):
    assert nest("wide").kinds["integer_div/div64"] == 1
    assert nest("wide").kinds["integer/mul64"] > 0


def test_a_gather_among_neighbours_reaches_less_than_a_random_one(nest):
    def reach(mark):
        [gather] = [one for one in nest(mark).accesses if one.name == "grid"]
        return gather.strides[0].reach

    assert reach("nearby") < 0.01 < 0.7 < reach("anywhere")


def test_a_private_array_that_data_indexes_is_not_in_registers(kernel):
    assert sum(one.count for one in kernel("indexed").traffic if one.name == "bins") == 9 * 4096


def test_a_flag_needs_no_tree(nest, kernel):
    assert (nest("flag").verdict, kernel("flag").reductions) == ("reduction", 0)


def test_an_arrays_size_is_what_was_asked_for(profile, nest):
    [written] = [use.array for use in nest("aligned").arrays if use.bytes_out]
    assert NestTree(profile).array_bytes[written] == 8 * 4096


GROWING = """#include <stdlib.h>
enum { N = 1 << 20 };
char active[N];
int from[N];
double value[N], out[N];
int main(void) {
    for (int i = 0; i < N; i++) from[i] = rand() % N, value[i] = i;
    for (int level = 0; level < 8; level++) {
        for (int i = 0; i < N; i++) // frontier
            if (active[i]) out[i] = value[from[i]];
        if (level == 3) for (int i = 0; i < N; i++) active[i] = rand() % 2;
    }
    return out[5] < 0;
}
"""


def test_a_frontier_that_starts_empty_has_the_bytes_of_its_later_levels(profile_of, marked):
    frontier = marked(profile_of({"app.c": GROWING}).nests, GROWING, "// frontier")
    assert frontier.bytes_out == pytest.approx(8 * 2**20 / 4, rel=0.1)


def test_scattered_reads_never_outgrow_their_array(tmp_path, marked):
    source = """#include <stdlib.h>
double table[1 << 16];
int main(int count, char **arguments) {
    unsigned state = 1;
    double sum = table[1] = count;
    for (int i = 0, n = atoi(arguments[1]); i < n; i++) // reads
        sum += table[(state = state * 1664525 + 1013904223) >> 16];
    return sum < 0;
}
"""
    (tmp_path / "app.c").write_text(source)
    with built("gcc -O2 app.c -o app", tmp_path) as profiler:
        small = [profiler.profile(["./app", str(n)], size=n, every_loop=True) for n in (2000, 4000, 8000)]
    assert marked(extrapolate(small, 1e8).nests, source, "// reads").bytes_in == pytest.approx(
        8 << 16, rel=0.1
    )
