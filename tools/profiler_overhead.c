// The kinds of loop that cost most to trace, for profiler_overhead.py. The argument names one. Each runs for
// about a second in one invocation, so that there is nothing to spread the cost of tracing over.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KIND __attribute__((noipa)) static

KIND double *filled(long count) {
    double *values = malloc(count * sizeof *values);
    for (long i = 0; i < count; i++)
        values[i] = i % 7 * 0.25;
    return values;
}

KIND double triangular(long n) {
    double *a = filled(n * n), *c = filled(n * n);
    for (long i = 0; i < n; i++)
        for (long k = 0; k < n; k++)
            for (long j = 0; j <= i; j++)
                c[i * n + j] += a[i * n + k] * a[j * n + k];
    return c[n];
}

KIND double symmetric(long n) {
    double *a = filled(n * n), *c = filled(n * n);
    for (long i = 0; i < n; i++)
        for (long j = i; j < n; j++) {
            double sum = 0;
            for (long k = 0; k < n; k++)
                sum += a[i * n + k] * a[j * n + k];
            c[i * n + j] = c[j * n + i] = sum;
        }
    return c[n];
}

// Every access is a scattered update, so none can be skipped or summarised.
KIND double indirect(long n) {
    double *weight = filled(n), *bins = filled(n);
    long *place = malloc(n * sizeof *place);
    for (long i = 0; i < n; i++)
        place[i] = i * i % n;
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            bins[place[j] ^ (i & 7)] += weight[i] / (1 + weight[j]);
    return bins[9];
}

KIND double repeat(long n) {
    double *a = filled(n), *b = filled(n);
    for (long pass = 0; pass < n / 100; pass++)
        for (long i = 0; i < n; i++)
            a[i] += 0.5 * b[i];
    return a[9];
}

KIND double read_only(long n) {
    double *table = filled(n), *out = filled(n);
    for (long i = 0; i < n; i++) {
        double sum = 0;
        for (long j = 0; j < 1000; j++)
            sum += table[(i + j * j) & (n - 1)];
        out[i] = sum;
    }
    return out[9];
}

KIND double bytes(long n) {
    unsigned char *image = calloc(n, n);
    for (long i = 0; i < n; i++)
        for (long j = 0, row = i * 7 % n; j < n; j++)
            image[row * n + j] = image[row * n + j] / 2 + (i + j) % 251;
    return image[9];
}

int main(int argc, char **argv) {
    const struct {
        const char *name;
        double (*run)(long);
        long size;
    } kinds[] = {{"triangular", triangular, 1300},  {"symmetric", symmetric, 1400},
                 {"indirect", indirect, 24000},     {"repeat", repeat, 400000},
                 {"read_only", read_only, 1 << 20}, {"bytes", bytes, 20000}};
    for (size_t i = 0; argc == 2 && i < sizeof kinds / sizeof *kinds; i++)
        if (!strcmp(argv[1], kinds[i].name))
            return printf("%g\n", kinds[i].run(kinds[i].size)) < 0;
    return 2;
}
