// Scratch that each iteration, or a function that it calls, allocates and frees.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double smooth(const double *column, int levels) {
    double sum = 0;
    double *copy = malloc((levels + 1) * sizeof *copy);
    for (int k = 0; k < levels; k++)
        copy[k] = sin(column[k]);
    for (int k = 0; k < levels; k++)
        sum += k * copy[levels - 1 - k];
    free(copy);
    return sum;
}

static double counted(const double *column, int levels) {
    double sum = 0;
    int *counts = (int *)calloc(levels, sizeof(int));
    float *halves;
    halves = malloc(sizeof(float) * levels);
    for (int k = 0; k < levels; k++)
        counts[(int)fabs(column[k]) % levels]++, halves[k] = column[k] / 2;
    for (int k = 0; k < levels; k++)
        sum += k * counts[k] + halves[levels - 1 - k];
    free(counts);
    free(halves);
    return sum;
}

int main(int argc, char **argv) {
    int levels = 9 + atoi(argv[argc - 1]), count = 300;
    double *q = malloc(count * levels * sizeof *q), *out = calloc(count, sizeof *out), sum = 0;
    for (int at = 0; at < count * levels; at++)
        q[at] = at % 23;
    for (int c = 0; c < count; c++) // ported
        out[c] += smooth(q + c * levels, levels);
    for (int c = 0; c < count; c++) // ported
        out[c] += counted(q + c * levels, levels);
    for (int c = 0; c < count; c++) { // ported
        double *line = calloc(levels + 1, sizeof *line);
        double other[levels];
        for (int k = 0; k < levels; k++)
            line[k + 1] += line[k] + q[c * levels + k], other[k] = k;
        for (int k = 0; k < levels; k++)
            out[c] += line[k] * other[levels - 1 - k];
        free(line);
    }
    for (int c = 0; c < count; c++) { // stays: length is not known
        int used = 1 + c % levels;
        double *line = malloc(used * sizeof *line);
        for (int k = 0; k < used; k++)
            for (int more = 0; more < 40; more++)
                line[k] = cos(q[c * levels + k] + more) + (more ? line[k] : 0);
        out[c] += line[used / 2];
        free(line);
    }
    for (int c = 0; c < count; c++) { // stays: allocates memory
        double *corners = malloc(8 * sizeof(double[3]));
        for (int k = 0; k < 24; k++)
            corners[k] = cos(q[c] + k);
        for (int k = 0; k < 24; k++)
            out[c] += k * corners[23 - k];
        free(corners);
    }
    for (int c = 0; c < count; c++)
        sum += out[c] * c;
    printf("%.10g\n", sum);
}
