/* The calls of BLAS, LAPACK and FFTW inside PORTCAST_ON_GPU go to the GPU's libraries, if the program is
   compiled with -DPORTCAST_GPU and linked with calls.c. Otherwise they stay as they are. */
#ifndef PORTCAST_ON_GPU
#if defined(PORTCAST_GPU)

extern int portcast_gpu_[2];
static __inline__ void portcast_unmark(int *mark) { portcast_gpu_[0] = *mark; }
#define PORTCAST_ON_GPU(...)                                                                                 \
    __extension__({                                                                                          \
        __attribute__((cleanup(portcast_unmark), unused)) int portcast_mark = portcast_gpu_[0]++;            \
        __VA_ARGS__;                                                                                         \
    })

#elif defined(MODEL_MACRO)

#include <stdio.h>
#include <stdlib.h>

/* The CPU's library would get stale arrays if the directives keep them on a device. */
static __inline__ void portcast_expect_host(void) {
    static int has_looked;
    int is_shared[1] = {0};
    if (has_looked)
        return;
#pragma PROBE
    is_shared[0] = 1;
    if (!is_shared[0]) {
        fputs("MESSAGE\n", stderr);
        exit(EXIT_FAILURE);
    }
    has_looked = 1;
}
#define PORTCAST_ON_GPU(...) (portcast_expect_host(), __VA_ARGS__)

#else
#define PORTCAST_ON_GPU(...) (__VA_ARGS__)
#endif
#endif
