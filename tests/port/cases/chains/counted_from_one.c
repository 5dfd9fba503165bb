/* Right answer: the matrix and the vector count from their own first subscripts, and have a spare element in
   front. Each is copied from the start of its allocation, once, and the build stops if SPARE changes. */
#include <stdio.h>
#include <stdlib.h>

#define SPARE 1

static void fail(const char *why)
{
    fprintf(stderr, "%s\n", why);
    exit(1);
}

static double *new_vector(long low, long high)
{
    double *v = malloc((high - low + 1 + SPARE) * sizeof *v);
    if (!v) fail("no memory");
    return v - low + SPARE;
}

static double **new_matrix(long top, long bottom, long left, long right)
{
    long rows = bottom - top + 1, columns = right - left + 1;
    double **m = malloc((rows + SPARE) * sizeof *m);
    if (!m) fail("no memory");
    m += SPARE;
    m -= top;
    m[top] = calloc(rows * columns + SPARE, sizeof **m);
    if (!m[top]) fail("no memory");
    m[top] += SPARE;
    m[top] -= left;
    for (long i = top + 1; i <= bottom; i++) m[i] = m[i - 1] + columns;
    return m;
}

static void relax(int n, double **from, double **to, const double *weight)
{
    for (int i = 3; i < n; i++)
        for (int j = 3; j < n; j++) to[i][j] = weight[j] * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1]) + 1;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 600;
    double **a = new_matrix(1, n, 1, n), **b = new_matrix(1, n, 1, n), *weight = new_vector(3, n), sum = 0;
    for (int j = 3; j <= n; j++) weight[j] = 1.0 / j;
    for (int step = 0; step < 1000; step++) {
        relax(n, a, b, weight);
        if (argc > 1 && step % 100 == 0)
            for (int i = 1; i <= n; i++) b[i][2] += b[i][4];
        double **old = a;
        a = b;
        b = old;
    }
    for (int i = 1; i <= n; i++) sum += a[i][n - 1] + b[i][3];
    printf("%.10e\n", sum);
    free(a[1] + 1 - SPARE);
    return 0;
}
