/* Right answer: the upper table's rows lie in one block, and each pointer in that has a row of its own. Those
   rows are attached once, around the steps. */
#include <stdio.h>
#include <stdlib.h>

static double ***cube(int nz, int ny, int nx)
{
    double ***u = malloc(nz * sizeof *u);
    u[0] = malloc(nz * ny * sizeof **u);
    for (int k = 1; k < nz; k++) u[k] = u[k - 1] + ny;
    for (int k = 0; k < nz; k++) {
        for (int j = 0; j < ny; j++) u[k][j] = calloc(nx, sizeof ***u);
    }
    return u;
}

int main(int argc, char **argv)
{
    int nz = argc > 1 ? atoi(argv[1]) : 10, ny = nz + 3, nx = argc > 1 ? 20 : 4000;
    double ***u = cube(nz, ny, nx), ***v = cube(nz, ny, nx);
    for (int step = 0; step < 1000; step++) {
        for (int k = 1; k < nz; k++)
            for (int j = 1; j < ny; j++)
                for (int i = 0; i < nx; i++) v[k][j][i] += u[k - 1][j][i] + u[k][j - 1][i] + i;
        if (argc > 1 && step % 100 == 0)
            for (int j = 0; j < ny; j++) u[1][j][2] += v[2][j][3];
    }
    printf("%.10e\n", v[2][3][2]);
    return 0;
}
