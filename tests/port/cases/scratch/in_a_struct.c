// Scratch behind a struct's pointer. A slice serves only the code that takes it by that name.
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int count;
    double *row;
} Work;

static double *checked(double *values) {
    assert(values);
    return values;
}

static double fold(double *row, int count, int at, double *weights) {
    double *first = checked(weights);
    double sum = first[0];
    for (int k = 0; k < count; k++)
        row[k] = sin(at + k);
    for (int k = 0; k < count; k++)
        sum += k * row[count - 1 - k];
    return sum;
}

static double fold_inside(Work *work, int at) {
    double sum = 0;
    for (int k = 0; k < work->count; k++)
        work->row[k] = cos(at + k);
    for (int k = 0; k < work->count; k++)
        sum += k * work->row[work->count - 1 - k];
    return sum;
}

int main(int argc, char **argv) {
    int count = 20 + atoi(argv[argc - 1]);
    Work first = {count, malloc(count * sizeof(double))}, second = {count, malloc(count * sizeof(double))};
    double out[300], weights[2] = {0.5, 2}, sum = 0;
    for (int at = 0; at < 300; at++) // ported
        out[at] = fold(first.row, count, at, weights);
    for (int at = 0; at < 300; at++) // stays: by another way
        out[at] += fold_inside(&second, at);
    for (int at = 0; at < 300; at++)
        sum += at * out[at];
    printf("%.10g\n", sum);
}
