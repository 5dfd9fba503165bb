/* Right answer with GCC: `simd` on each loop, and on the innermost alone of a collapsed nest. The last two
   loops get none: one has a private array, and the other calls a function that has one. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double spread(double x, int at) {
    double powers[40];
    for (int k = 0; k < 40; k++)
        powers[k] = x = 0.5 * x + k;
    return powers[at % 40];
}

int main(int count, char **words) {
    const int n = count > 1 ? atoi(words[1]) : 400;
    double *u = calloc(n * n, sizeof *u), *v = calloc(n * n, sizeof *v), t, total = 0, bins[8] = {0};
    int i, j;
    for (int step = 0; step < 12; step++) {
        for (i = 0; i < n * n; i++) {
            t = atan(0.01 * i + step);
            u[i] += t * t;
        }
        for (i = 1; i < n - 1; i++) {
            for (j = 1; j < n - 1; j++) {
                t = sqrt(u[i * n + j - 1] + u[(i + 1) * n + j]);
                v[i * n + j] = t;
                total += t;
            }
        }
        for (int k = 0; k < n * n; k++)
            bins[(int)(10 * exp(-u[k])) % 8] += v[k];
        for (int k = 0; k < n * n; k++) {
            double w[20];
            w[0] = v[k];
            for (int m = 1; m < 20; m++)
                w[m] = 0.5 * w[m - 1] + m;
            v[k] = w[k % 20];
        }
        for (int k = 0; k < n * n; k++)
            u[k] = 0.01 * spread(v[k], k);
    }
    printf("%.12g %.12g %.12g\n", total, u[n + 3], bins[1] + 2 * bins[7]);
}
