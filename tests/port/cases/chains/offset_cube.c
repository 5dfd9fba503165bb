/* Right answer: each cube has a halo, so both of its tables and its block are entered past their starts. */
#include <stdio.h>
#include <stdlib.h>

static float ***new_cube(int first, int nz, int ny, int nx)
{
    float ***t = malloc(nz * sizeof *t);
    t -= first;
    t[first] = malloc(nz * ny * sizeof **t);
    t[first] -= first;
    t[first][first] = calloc(nz * ny * nx, sizeof ***t);
    t[first][first] -= first;
    for (int j = first + 1; j < first + ny; j++) t[first][j] = t[first][j - 1] + nx;
    for (int k = first + 1; k < first + nz; k++) {
        t[k] = t[k - 1] + ny;
        t[k][first] = t[k - 1][first] + ny * nx;
        for (int j = first + 1; j < first + ny; j++) t[k][j] = t[k][j - 1] + nx;
    }
    return t;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 40;
    float ***u = new_cube(-1, n + 2, n + 2, n + 2), ***v = new_cube(-1, n + 2, n + 2, n + 2), sum = 0;
    for (int j = 0; j < n; j++) u[-1][j][2] = v[j][-1][3] = j;
    for (int step = 0; step < 1500; step++) {
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                for (int i = 0; i < n; i++) v[k][j][i] = 0.3f * (u[k - 1][j][i] + u[k][j - 1][i] + u[k][j][i + 1]);
        float ***old = u;
        u = v;
        v = old;
    }
    for (int k = 0; k < n; k++) sum += u[k][3][1] + v[k][1][2];
    printf("%.7e\n", sum);
    return 0;
}
