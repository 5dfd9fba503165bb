// Fixed scratch that is too large for a thread's stack, and a buffer that a thread's number chooses.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef _OPENMP
#include <omp.h>
#else
static int omp_get_thread_num(void) { return 0; }
#endif
#define LENGTH(array) (sizeof array / sizeof array[0])

static double pairs[900][2];
static double counts[64][8];

static void fill(const double *row, int count) {
    for (int at = 0; at < count; at++) {
        pairs[at][0] = sin(row[at]);
        pairs[at][1] = cos(row[at]);
    }
}

static int my_number(void) { return omp_get_thread_num(); }

static void clear_my_counts(void) { counts[my_number()][2] = 0; }

static void say_my_number(void) {
    if (omp_get_thread_num() > 99)
        printf("thread %d\n", omp_get_thread_num());
}

int main(int argc, char **argv) {
    int count = 60 + atoi(argv[argc - 1]);
    double *grid = malloc(count * count * sizeof *grid), line[2000], sum = 0;
    for (int at = 0; at < count * count; at++)
        grid[at] = at % 17;
    for (int row = 0; row < count; row++) { // ported
        fill(grid + row * count, count);
        for (int at = 0; at < count; at++)
            grid[row * count + at] = pairs[count - 1 - at][0] * pairs[at][1];
    }
    for (int row = 0; row < count; row++) { // ported
        for (int at = 0; at < count; at++)
            line[at] = grid[row * count + at] * LENGTH(line);
        for (int at = 0; at < count; at++)
            grid[row * count + at] = line[count - 1 - at];
    }
#pragma omp parallel num_threads(4)
    {
        int mine = omp_get_thread_num();
        counts[mine][0] = 0;
#pragma omp for
        for (int at = 0; at < count * count; at++) // stays: thread numbers
            counts[mine][at % 8] += 1;
    }
#pragma omp parallel num_threads(4)
    {
        int mine = omp_get_thread_num();
#pragma omp for
        for (int at = 0; at < count * count; at++) // ported
            counts[mine][at % 8] += grid[at] > 0;
    }
#pragma omp parallel num_threads(4)
    {
        int mine = 0;
#ifdef _OPENMP
        mine = omp_get_thread_num();
#endif
        counts[mine][1] = 0;
#pragma omp for
        for (int at = 0; at < count * count; at++) // stays: thread numbers
            grid[at] += 1;
    }
#pragma omp parallel num_threads(4)
    {
        clear_my_counts();
#pragma omp for
        for (int at = 0; at < count * count; at++) // stays: asks for thread numbers
            grid[at] += 2;
    }
#pragma omp parallel num_threads(4)
    {
        say_my_number();
#pragma omp master
        clear_my_counts();
#pragma omp for
        for (int at = 0; at < count * count; at++) // ported
            grid[at] += 3;
    }
    for (int at = 0; at < count * count; at++)
        sum += grid[at] * at + (at < 64 * 8) * counts[at / 8 % 64][at % 8] * (at % 8);
    printf("%.10g\n", sum);
}
