// Steps that hold a parallel region, or with an argument, a parallel region that holds the steps.
#include <stdio.h>

enum { N = 1 << 19 };
double u[N];

int main(int count, char **words) {
    for (long t = 0; count == 1 && t < 1L << 40; t++) {
#pragma omp parallel for
        for (int i = 0; i < N; i++)
            u[i] = 0.5 * u[i] + 1;
        printf("%ld\n", t);
    }
#pragma omp parallel
    for (long t = 0; t < 1L << 40; t++) {
#pragma omp for
        for (int i = 0; i < N; i++)
            u[i] = 0.5 * u[i] + 1;
#pragma omp single
        printf("%ld\n", t);
    }
}
