/* Right answer: the loop over the points is ported. Its callee subscripts the table `centres`, and a macro the
   table `moves`, so the device's copies of both get the device's addresses for each launch. */
#include <stdio.h>
#include <stdlib.h>

#define MOVE(i, k) moves[i][k]

static float **table(int rows, int columns)
{
    float **t = malloc(rows * sizeof *t);
    t[0] = calloc((size_t)rows * columns, sizeof **t);
    for (int i = 1; i < rows; i++) t[i] = t[i - 1] + columns;
    return t;
}

static int nearest(const float *point, float **centres, int count, int size)
{
    int best = 0;
    float least = 1e30f;
    for (int c = 0; c < count; c++) {
        float distance = 0;
        for (int k = 0; k < size; k++) distance += (point[k] - centres[c][k]) * (point[k] - centres[c][k]);
        if (distance < least) least = distance, best = c;
    }
    return best;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 2000, size = 8, count = argc > 1 ? 5 : 40;
    float **points = table(n, size), **centres = table(count, size), **moves = table(n, 2);
    for (int i = 0; i < n; i++)
        for (int k = 0; k < size; k++) points[i][k] = centres[i % count][k] = (i * 7 + k * k) % 23;
    for (int step = 0; step < 400; step++) {
        for (int i = 0; i < n; i++) MOVE(i, 1) += nearest(points[i], centres, count, size);
        if (step % 100 == 0)
            for (int c = 0; c < count; c++) centres[c][c % size] += moves[c][1] * 0.01f;
    }
    printf("%.6e %.6e\n", moves[n - 1][1], moves[2][1]);
    return 0;
}
