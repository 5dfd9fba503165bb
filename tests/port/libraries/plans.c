// Every kind of plan that a patch takes to the GPU, and some that it hands back to FFTW. Each is executed on
// arrays that the device holds, on some that it does not, and on some that are not aligned.
#include "calling.h"

#include <fftw3.h>
#include <stdio.h>

enum { ROOM = 1600 };
static _Alignas(16) double both[2 * ROOM + 2];

static void show(const char *name, const double *values) {
    double sum = 0;
    for (int i = 0; i < ROOM; i++)
        sum += values[i] * (1 + i % 7);
    printf("%s %.9e\n", name, sum);
}

// The input is shown too, unless FFTW may destroy it.
#define TRY(planning, keeps_input)                                                                           \
    do {                                                                                                     \
        fftw_plan plan = planning;                                                                           \
        for (int i = 0; i < 2 * ROOM + 2; i++)                                                               \
            both[i] = 1 + i * i % 11;                                                                        \
        HOLD(is_held, both, CALL(fftw_execute(plan)));                                                       \
        show(#planning, y);                                                                                  \
        if (keeps_input)                                                                                     \
            show("input", x);                                                                                \
        fftw_destroy_plan(plan);                                                                             \
    } while (0)

static void try_all(double *x, double *y, int is_held) {
    fftw_complex *a = (fftw_complex *)x, *b = (fftw_complex *)y;
    const int n[] = {3, 4, 5, 2}, wide[] = {3, 6, 8}, quick = FFTW_ESTIMATE;
    TRY(fftw_plan_dft_1d(12, a, b, FFTW_FORWARD, quick), 1);
    TRY(fftw_plan_dft_2d(3, 5, b, b, FFTW_BACKWARD, quick), 1);
    TRY(fftw_plan_dft_3d(3, 4, 5, a, b, FFTW_BACKWARD, quick), 1);
    TRY(fftw_plan_dft(4, n, a, b, FFTW_FORWARD, quick), 1);
    TRY(fftw_plan_dft_r2c_1d(9, x, b, quick), 1);
    TRY(fftw_plan_dft_r2c_2d(4, 7, y, b, quick), 1);
    TRY(fftw_plan_dft_r2c_3d(3, 4, 6, x, b, quick), 1);
    TRY(fftw_plan_dft_r2c(2, n, x, b, quick), 1);
    TRY(fftw_plan_dft_c2r_1d(10, a, y, quick | FFTW_PRESERVE_INPUT), 1);
    TRY(fftw_plan_dft_c2r_2d(4, 7, a, y, quick), 0);
    TRY(fftw_plan_dft_c2r(4, n, a, y, quick), 0);
    TRY(fftw_plan_many_dft(2, n, 3, a, wide, 2, 50, b, NULL, 3, 1, FFTW_FORWARD, quick), 1);
    TRY(fftw_plan_many_dft(1, n, 4, b, NULL, 1, 3, b, NULL, 4, 1, FFTW_FORWARD, quick), 1);
    TRY(fftw_plan_many_dft(1, n, 2, a + 20, NULL, -2, 7, b + 9, NULL, 1, -3, FFTW_FORWARD, quick), 1);
    TRY(fftw_plan_many_dft_r2c(3, n, 2, x, wide, 1, 150, b, NULL, 1, 40, quick), 1);
    TRY(fftw_plan_many_dft_r2c(1, n + 1, 5, y, NULL, 1, 6, b, NULL, 1, 3, quick), 1);
    TRY(fftw_plan_many_dft_c2r(1, n + 2, 4, a, NULL, 4, 1, y, NULL, 1, 5, quick | FFTW_PRESERVE_INPUT), 1);
}

int main(void) {
    for (int is_held = 0; is_held < 2; is_held++)
        for (int shift = 0; shift < 2; shift++)
            try_all(both + shift, both + ROOM + shift, is_held);
}
