// Scratch that a macro reaches through another macro, where no slice can take its place.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define LINE(k) work.line[k]
#define MIRRORED(k) LINE(levels - 1 - (k))

int main(int argc, char **argv) {
    int levels = 9 + atoi(argv[argc - 1]), count = 300;
    struct {
        double *line;
    } work = {malloc(levels * sizeof(double))};
    double *out = calloc(count, sizeof *out), sum = 0;
    for (int c = 0; c < count; c++) { // stays: macro
        for (int k = 0; k < levels; k++)
            work.line[k] = sin(c + k);
        for (int k = 0; k < levels; k++)
            out[c] += k * MIRRORED(k) + work.line[k];
    }
    for (int c = 0; c < count; c++) // ported
        sum += out[c] * c;
    printf("%.10g\n", sum);
}
