// Times what a launch costs with one compiler's directives on a GPU. See docs/contributing/patches.md.
// Build it with the flags of `portcast port`, and with -DSIMD for GCC's OpenMP. It prints lines of JSON.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define SAID(words) _Pragma(#words)
#if defined _OPENACC
#define MODEL "openacc"
#define ENTER(array) SAID(acc enter data copyin(array))
#define EACH SAID(acc parallel loop gang vector present(a [0:0]))
#define SUM                                                                                                  \
    SAID(acc parallel loop gang vector num_gangs(512) vector_length(128) reduction(+ : sum) present(a [0:0]))
#else
#define MODEL "openmp"
#ifdef SIMD
#define SHARED(clauses) SAID(omp target teams distribute parallel for simd clauses)
#else
#define SHARED(clauses) SAID(omp target teams distribute parallel for clauses)
#endif
#define ENTER(array) SAID(omp target enter data map(to : array))
#define EACH SHARED()
#define SUM SHARED(reduction(+ : sum) map(tofrom : sum))
#endif

enum { LENGTH = 1 << 18, LAUNCHES = 200 }; // enough to fill a large GPU, for a few microseconds

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

static void fill(double *a) { EACH for (int i = 0; i < LENGTH; i++) a[i] = 1; }

static void add_up(double *a) {
    double sum = 0;
    SUM for (int i = 0; i < LENGTH; i++) sum += a[i];
    if (sum != LENGTH)
        exit(1);
}

static double seconds_of(void (*kernel)(double *), double *a) {
    kernel(a);
    const double start = now();
    for (int i = 0; i < LAUNCHES; i++)
        kernel(a);
    return (now() - start) / LAUNCHES;
}

int main(void) {
    static char small[8];
    double *a = calloc(LENGTH, sizeof *a);
    ENTER(a [0:LENGTH])
    // While something small is on the device, the driver has a page from which a launch can allocate.
    for (int holds = 0; holds < 2; holds++) {
        const double plain = seconds_of(fill, a), reduced = seconds_of(add_up, a);
        printf("{\"compiler\":\"%s\",\"model\":\"%s\",\"holds_small_data\":%s,", __VERSION__, MODEL,
               holds ? "true" : "false");
        printf("\"launch_seconds\":%.3g,\"with_reduction_seconds\":%.3g}\n", plain, reduced);
        ENTER(small)
    }
}
