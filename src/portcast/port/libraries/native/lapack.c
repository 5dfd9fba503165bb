#include <cusolverDn.h>

static inline cusolverDnHandle_t solver(void) {
    static cusolverDnHandle_t handle;
    if (!handle)
        CHECK(cusolverDnCreate(&handle));
    return handle;
}

static inline cusolverEigMode_t job_of(char jobz) {
    return jobz == 'V' ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

static inline void *workspace(int size, size_t element) { return scratch(WORK, (size + 1) * element); }
static inline int *solver_info(void) { return scratch(INFO, sizeof(int)); }

// As in LAPACK, a matrix that is singular or not positive is the program's to deal with.
static inline int read_info(void) {
    int info;
    CHECK(cudaMemcpy(&info, solver_info(), sizeof info, cudaMemcpyDeviceToHost));
    return info;
}
