"""Counts, footprints and strides against closed forms."""

import pytest
from times import cpu_share

from portcast.profiler.passes import built

N = 48
KERNELS = """
#include <math.h>
#include <stdlib.h>
#include <string.h>
#define KERNEL __attribute__((noipa))
KERNEL void product(int n, const double *a, const double *b, double *c) {
    for (int i = 0; i < n; i++) // rows
        for (int j = 0; j < n; j++) { // columns
            double sum = 0;
            for (int k = 0; k < n; k++) // dot
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}
KERNEL void mixed(int n, float *x, const double *a, double *c, int *count) {
    for (int i = 0; i < n; i++) { // mixed
        x[i] = x[i] * 1.5f + sqrtf(i) / (x[i] + 3);
        c[i] = exp(a[i]) - a[i] * a[i];
        __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
    }
}
KERNEL double half(double x) { return x * 0.3; }
KERNEL void branching(int n, double *c) {
    for (int i = 0; i < n; i++) // alternating
        if (i % 2) c[i] = half(c[i]);
    for (int i = 0; i < n; i++) // uniform
        if (i < n / 2) c[i] = half(c[i]);
    for (int i = 0; i < n; i++) // ragged
        for (int j = 0; j < (i % 32 ? 0 : 63); j++) c[i] = half(c[i]);
}
KERNEL void fill(int n, double *c) {
    int i = 0;
    do { // bottom
        c[i] = i;
    } while (++i < n);
    for (i = 0; i < n; i++) { // broken
        if (c[i] >= 9) break;
        c[i] += 1;
    }
}
int main(int argc, char **argv) {
    int n = atoi(argv[1]), count = 0;
    double *a = calloc(n * n, 8), *b = calloc(n * n, 8), *c = calloc(n * n, 8);
    product(n, a, b, c);
    mixed(n, calloc(n, 4), a, c, &count);
    branching(1024, c);
    fill(n, c);
    return 0;
}
"""


@pytest.fixture(scope="module")
def profiles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("counts")
    (folder / "app.c").write_text(KERNELS)
    with built("gcc -O3 app.c -o app -lm", folder) as profiler:
        return {n: profiler.profile(["./app", str(n)], every_loop=n == N) for n in (N, 500)}


@pytest.fixture
def nest(profiles, marked):
    return lambda mark, n=N: marked(profiles[n].nests, KERNELS, f"// {mark}")


@pytest.mark.parametrize("n", [N, 500])
def test_a_matrix_product_has_its_closed_forms(nest, n):
    rows, columns, dot = (nest(mark, n) for mark in ("rows", "columns", "dot"))
    assert (rows.flops, rows.operations.fp64_mul, rows.operations.fp32_add) == (2 * n**3, n**3, 0)
    assert (rows.operations.loads, rows.operations.stores) == (2 * n**3, n**2)
    assert [(loop.invocations, loop.iterations) for loop in (rows, columns, dot)] == [
        (1, n),
        (n, n**2),
        (n**2, n**3),
    ]
    assert (rows.bytes_in, rows.bytes_out) == (16 * n**2, 8 * n**2)
    assert (columns.bytes_in, dot.bytes_in) == (8 * n**2 + 8 * n, 16 * n)
    assert (columns.parent, columns.perfectly_nested, dot.perfectly_nested) == (rows.id, True, False)


def test_a_long_regular_nest_is_proven_and_not_traced_to_its_end(profiles, nest):
    rows = nest("rows", 500)
    assert (rows.verdict, rows.basis, rows.footprint_exact) == ("parallel", "proven", False)
    assert cpu_share(profiles[500], rows) > 0.5
    assert nest("rows").footprint_exact


def test_strides_are_given_across_each_loop_around_an_access(nest):
    ids = [nest(mark).id for mark in ("rows", "columns", "dot")]
    steps = {a.name: {s.loop: s.typical_bytes for s in a.strides} for a in nest("dot").accesses}
    assert [steps["a"][i] for i in ids] == [8 * N, 0, 8]
    assert [steps["b"][i] for i in ids] == [0, 8, 8 * N]


def test_the_operation_mix_keeps_precisions_apart(nest):
    counts = nest("mixed").operations
    assert (counts.fp32_add, counts.fp32_mul, counts.fp32_div, counts.fp32_special) == (2 * N, N, N, N)
    assert (counts.fp64_add, counts.fp64_mul, counts.fp64_div, counts.fp64_special) == (N, N, 0, N)
    assert (counts.atomics, nest("mixed").flops) == (N, 6 * N)


def test_a_callee_counts_for_the_loop_that_called_it(nest):
    assert [nest(mark).flops for mark in ("alternating", "uniform", "ragged")] == [512, 512, 32 * 63]


def test_divergence_is_between_neighbours(nest):
    assert nest("alternating").divergence == 1
    assert nest("uniform").divergence == pytest.approx(1 / 1023)
    assert nest("alternating").masked_operations > 20 * nest("uniform").masked_operations
    assert nest("ragged").imbalance == pytest.approx(64 * 32 / (64 + 31))
    assert nest("rows").imbalance == 1


def test_trips_do_not_depend_on_where_the_test_stands(nest):
    assert (nest("bottom").iterations, nest("broken").iterations) == (N, 10)


def test_a_joined_sine_and_cosine_take_the_time_of_their_own_statement(profile_of):
    source = """program p
  real(8), allocatable :: x(:), y(:), z(:)
  allocate(x(100000), y(100000), z(100000), source=0.7d0)
  do k = 1, 100
    z = z + x * 1d-3
    y = sin(x) + cos(x)
    x = x + y * 1d-3
  end do
  print *, sum(y), sum(z)
end
"""
    shares = {
        one.line: one.time_share for one in profile_of({"a.f90": source}, "gfortran -O2 a.f90 -o app").loops
    }
    assert shares[6] > 2 * shares.get(5, 0)
