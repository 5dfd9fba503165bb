// See cuda_runtime_api.h.
#pragma once
#include <cublas_v2.h>

typedef void *cusolverDnHandle_t;
typedef enum { CUSOLVER_EIG_MODE_VECTOR = 'V', CUSOLVER_EIG_MODE_NOVECTOR = 'N' } cusolverEigMode_t;

static inline int cusolverDnCreate(cusolverDnHandle_t *handle) { return !(*handle = handle); }

// The CPU's routines get work arrays of their own.
#define NEEDS_NO_WORK(name)                                                                                  \
    static inline int name##_bufferSize(void *handle, ...) { return !handle; }

#define LAPACK(P, p, eigen)                                                                                  \
    NEEDS_NO_WORK(cusolverDn##P##getrf)                                                                      \
    NEEDS_NO_WORK(cusolverDn##P##potrf)                                                                      \
    NEEDS_NO_WORK(cusolverDn##P##geqrf)                                                                      \
    NEEDS_NO_WORK(cusolverDn##P##eigen)                                                                      \
    STAND_IN(cusolverDn##P##getrf, p, p##getrf_, "iiai-dd")                                                  \
    STAND_IN(cusolverDn##P##getrs, p, p##getrs_, "ciiaidaid")                                                \
    STAND_IN(cusolverDn##P##potrf, p, p##potrf_, "ciai--d")                                                  \
    STAND_IN(cusolverDn##P##potrs, p, p##potrs_, "ciiaiaid")                                                 \
    STAND_IN(cusolverDn##P##geqrf, p, p##geqrf_, "iiaia--wd")                                                \
    STAND_IN(cusolverDn##P##eigen, p, p##eigen##_, strchr("sd", *#p) ? "cciaid--wwd" : "cciaid--wwwd")

LAPACK(S, s, syevd)
LAPACK(D, d, syevd)
LAPACK(C, c, heevd)
LAPACK(Z, z, heevd)
