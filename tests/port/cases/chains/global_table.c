/* Right answer: a callee reads the global table `u`, whose rows have a halo. Its copy for the device takes the
   table as an argument. */
#include <stdio.h>
#include <stdlib.h>
#define NG 2

static double **u, **v;
static int n;

static double **grid(void)
{
    double **g = malloc((n + 2*NG) * sizeof *g), *p = calloc((n + 2*NG) * (n + 2*NG), sizeof *p);
    for (int j = 0; j < n + 2*NG; j++) { g[j] = p + NG; p += n + 2*NG; }
    return g + NG;
}

static double lap(int j, int i) { return u[j-2][i] + u[j+1][i] + u[j][i-2] + u[j][i+1]; }

int main(int argc, char **argv)
{
    n = argc > 1 ? atoi(argv[1]) : 500;
    u = grid(); v = grid();
    u[-1][3] = v[2][-2] = 5;
    for (int step = 0; step < 900; step++) {
        for (int j = 0; j < n; j++)
            for (int i = 0; i < n; i++) v[j][i] = 0.25 * lap(j, i);
        double **t = u; u = v; v = t;
    }
    printf("%.8e %.8e\n", u[3][4], v[1][1]);
    return 0;
}

