/* Right answer: each loop says whether it is ported. The output is the same, in the same order. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double started[2], elapsed[2], laps;

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

static void start(int which) { started[which] = now(); }
static void stop(int which) { elapsed[which] += now() - started[which]; }

static void stop_and_count(int which) {
    elapsed[which] += now() - started[which];
    laps += 1;
}

static void progress(int done, int all) {
    printf("%d of %d\n", done, all);
    fflush(stdout);
}

int main(int count, char **words) {
    const int way = atoi(words[1]), n = 12 + way;
    double *u = calloc(n * n, sizeof *u), *v = calloc(n, sizeof *v), total = 0, spent = 0, worst = 0, t0;
    int y, done = 0;
    for (int step = 0; step < 3; step++) {
        for (int i = 0; i < n; i++) // ported
            v[i] += i + step;
        for (y = 0; y < n; y++) { // ported as collapse
            fprintf(stderr, "\r%5.2f%% at %g", 100.0 * y / (n - 1), v[y]);
            for (int x = 0; x < n; x++)
                u[y * n + x] += sin(x + v[y]);
        }
    }
    for (int i = n - 1; i >= 0; i -= 2) { // ported
        const int row = n - 1 - i;
        const int percent = 100 * row / n;
        for (int x = 0; x < n; x++)
            total += u[row * n + x];
        done++;
        if (percent % 4 == 0)
            printf("%d%% after %d rows\n", percent, done); // a comment
    }
    if (n > 3)
        for (int i = 0; i < n; i++) { // ported
            progress(i, n);
            v[i] = cos(v[i]);
        }
    for (int i = 0; i < n; i++) { // ported
        v[i] += u[i];
        if (way)
            printf("only on the other input: %d\n", i);
    }
    for (int i = 0; i < n; i++) { // ported
        const double before = now();
        for (int x = 0; x < n; x++)
            u[i * n + x] *= 0.5;
        spent += now() - before;
    }
    for (int i = 0; i < n; i++) { // ported
        start(1);
        v[i] *= 3;
        stop(1);
        printf("timed %d\n", i);
    }
    for (int i = 0; i < n; i++) { // stays: fflush
        v[i] += 1;
        fflush(stdout), printf("%g\n", v[i]);
    }
    for (int i = 0; i < n; i++) { // stays: printf
        if (v[i] > 1)
            continue;
        printf("%d\n", i);
        u[i] += 1;
    }
    for (int i = 0; i < n; i++) { // stays: printf
        if (way && i % 2) {
            printf("%d\n", i);
            continue;
        }
        u[i] += 1;
    }
    for (int i = 0; i < n; i++) { // stays: printf
        printf("%d\n", i);
        if (u[i] > 1e9)
            exit(3);
        u[i] += 1;
    }
    for (int i = 0; i < n; i++) { // stays: printf
#ifndef QUIET
        printf("%d\n", i);
#endif
        u[i] += 1;
    }
    for (int i = 0; i < n; i++) { // stays: clock_gettime
        start(0);
        v[i] += 2;
        stop_and_count(0);
    }
    for (int i = 0; i < n; i++) { // stays: clock_gettime
        t0 = now();
        v[i] += 2;
        worst = fmax(worst, now() - t0);
    }
    for (int i = 0; i < n; i++) { // stays: clock_gettime
        t0 = now();
        v[i] += 2;
        spent += now() - t0;
        u[i] += 2;
    }
    double sum = 0;
    for (int i = 0; i < n * n; i++)
        sum += u[i] * i + v[i % n];
    printf("%.12g %.12g %d %g\n", sum, total, done, laps);
    printf("%d %d %d\n", spent > 0, elapsed[1] > 0, worst >= 0);
}
