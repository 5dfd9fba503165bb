/* Right answer: the tables of separate rows change places between the steps. Their rows enter the device once,
   and new variables keep the tables until the rows leave. */
#include <stdio.h>
#include <stdlib.h>

static double **grid(int n, int m)
{
    double **g = malloc(n * sizeof *g);
    for (int j = 0; j < n; j++) g[j] = calloc(m, sizeof **g);
    return g;
}

static void blur(int n, int m, double **from, double **to)
{
    for (int j = 1; j < n - 1; j++)
        for (int i = 1; i < m - 1; i++)
            to[j][i] = 0.25 * (from[j - 1][i] + from[j + 1][i] + from[j][i - 1] + from[j][i + 1]);
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 100, m = 9 * n;
    double **a = grid(n, m), **b = grid(n, m);
    for (int j = 0; j < n; j++) a[j][2 * j] = j;
    for (int step = 0; step < 601; step++) {
        blur(n, m, a, b);
        double **old = a;
        a = b;
        b = old;
        if (argc > 1 && step % 50 == 0)
            for (int j = 0; j < n; j++) printf("%.8e\n", a[j][j] += 1);
    }
    printf("%.8e\n", a[n / 2][n]);
    for (int j = 0; j < n; j++) free(a[j]);
    return 0;
}
