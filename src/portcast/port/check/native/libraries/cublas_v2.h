// See cuda_runtime_api.h. Each option is Fortran's letter for it.
#pragma once
#include <cuda_runtime_api.h>
#include <stdarg.h>

typedef void *cublasHandle_t;
typedef enum { CUBLAS_OP_N = 'N', CUBLAS_OP_T = 'T', CUBLAS_OP_C = 'C' } cublasOperation_t;
typedef enum { CUBLAS_SIDE_LEFT = 'L', CUBLAS_SIDE_RIGHT = 'R' } cublasSideMode_t;
typedef enum { CUBLAS_FILL_MODE_UPPER = 'U', CUBLAS_FILL_MODE_LOWER = 'L' } cublasFillMode_t;
typedef enum { CUBLAS_DIAG_UNIT = 'U', CUBLAS_DIAG_NON_UNIT = 'N' } cublasDiagType_t;

static inline int cublasCreate(cublasHandle_t *handle) { return !(*handle = handle); }

enum { MOST_ARGUMENTS = 18 };

typedef union {
    void *address;
    int number;
    char letter;
    float s;
    double d;
    float _Complex c;
    double _Complex z;
} Value;

// The format has a letter for each argument of the Fortran routine:
//   c  a letter              s  a number of the routine's precision, on the host; r is a real one
//   i  an integer            a  an array of that precision, on the device; d is any other array there
//   w  a work array and its length, which the caller does not pass
//   -  an argument of the caller's that the routine does not take
//   =  the result, which the caller wants on the host; ~ is a real one
typedef struct {
    void *routine;
    const char *format;
    char precision;
    Value values[MOST_ARGUMENTS];
} FortranCall;

static inline char real_precision(char precision) { return strchr("sc", precision) ? 's' : 'd'; }
static inline size_t bytes_in(char precision) { return precision == 's' ? 4 : precision == 'z' ? 16 : 8; }

#define CALL_AS(type)                                                                                        \
    ((type (*)(void *, void *, void *, void *, void *, void *, void *, void *, void *, void *, void *,       \
               void *, void *, void *, void *, void *, void *, void *))call->routine)(                       \
        p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8], p[9], p[10], p[11], p[12], p[13], p[14],       \
        p[15], p[16], p[17])

// It is made twice if it has work arrays: first to ask for their lengths.
static inline void call_fortran(void *given) {
    FortranCall *call = given;
    void *p[MOST_ARGUMENTS];
    Value asked[3], *result = NULL;
    int count = 0, works = 0, work_at[3], lengths[3] = {-1, -1, -1};
    char kind = 0;
    for (int at = 0; call->format[at]; at++) {
        const char is = call->format[at];
        if (is == '=' || is == '~')
            result = &call->values[at], kind = is == '=' ? call->precision : real_precision(call->precision);
        else if (is == 'w')
            work_at[works] = count, p[count++] = &asked[works], p[count++] = &lengths[works], works++;
        else if (is != '-')
            p[count++] = strchr("ad", is) ? call->values[at].address : &call->values[at];
    }
    while (count < MOST_ARGUMENTS)
        p[count++] = (void *)1; // the length of each letter
    if (works)
        CALL_AS(void);
    for (int at = 0; at < works; at++) { // the last of several holds integers
        const double length = real_precision(call->precision) == 's' ? asked[at].s * 1.01 : asked[at].d;
        lengths[at] = at && at == works - 1 ? asked[at].number : length + 1;
        p[work_at[at]] = calloc(lengths[at], sizeof(Value));
    }
    if (kind == 's')
        result->s = CALL_AS(float);
    else if (kind == 'd')
        result->d = CALL_AS(double);
    else if (kind == 'c')
        result->c = CALL_AS(float _Complex);
    else if (kind == 'z')
        result->z = CALL_AS(double _Complex);
    else
        CALL_AS(void);
    while (works--)
        free(p[work_at[works]]);
}

static inline int stand_in_fortran(void *routine, char precision, const char *format, va_list given) {
    FortranCall call = {routine, format, precision, {{0}}};
    void *result = NULL;
    int last = 0;
    size_t bytes = 0;
    for (; format[last]; last++) {
        Value *value = &call.values[last];
        const char is = format[last];
        bytes = bytes_in(strchr("r~", is) ? real_precision(precision) : precision);
        if (is == 'c')
            value->letter = va_arg(given, int);
        else if (is == 'i')
            value->number = va_arg(given, int);
        else if (is == 's' || is == 'r')
            memcpy(value, va_arg(given, void *), bytes);
        else if (is == '=' || is == '~')
            result = va_arg(given, void *);
        else if (is != 'w')
            value->address = va_arg(given, void *);
        if (is == 'a' && (uintptr_t)value->address % bytes)
            return STAND_IN_INVALID;
    }
    if (!routine)
        return STAND_IN_NOT_LINKED;
    stand_in_run(call_fortran, &call, sizeof call);
    if (result)
        memcpy(result, &call.values[last - 1], bytes);
    return 0;
}

#define STAND_IN(name, precision, routine, format)                                                           \
    __attribute__((weak)) void routine(void);                                                                \
    static inline int name(void *handle, ...) {                                                              \
        va_list given;                                                                                       \
        va_start(given, handle);                                                                             \
        const int status = handle ? stand_in_fortran(routine, *#precision, format, given) : 1;               \
        va_end(given);                                                                                       \
        return status;                                                                                       \
    }

typedef struct {
    int rows, columns, from_ld, to_ld;
    size_t element;
    const char *from;
    char *to;
} Transposition;

static inline void transpose_on_device(void *given) {
    const Transposition *it = given;
    for (size_t column = 0; column < (size_t)it->columns; column++)
        for (size_t row = 0; row < (size_t)it->rows; row++)
            memcpy(it->to + (column * it->to_ld + row) * it->element,
                   it->from + (row * it->from_ld + column) * it->element, it->element);
}

// Of `geam`, only the transposition.
#define TRANSPOSING(P, p, Real)                                                                              \
    static inline int cublas##P##geam(void *handle, int turn, int keep, int m, int n, const void *alpha,     \
                                      const void *a, int lda, const void *beta, const void *b, int ldb,      \
                                      void *c, int ldc) {                                                    \
        if (!handle || turn != 'T' || keep != 'N' || *(Real *)alpha != 1 || *(Real *)beta || b != c ||       \
            ldb != ldc || lda < n || ldc < m)                                                                \
            return STAND_IN_INVALID;                                                                         \
        Transposition it = {m, n, lda, ldc, bytes_in(*#p), a, c};                                            \
        stand_in_run(transpose_on_device, &it, sizeof it);                                                   \
        return 0;                                                                                            \
    }

#define BLAS(P, p, Real)                                                                                     \
    TRANSPOSING(P, p, Real)                                                                                  \
    STAND_IN(cublas##P##axpy, p, p##axpy_, "isaiai")                                                         \
    STAND_IN(cublas##P##scal, p, p##scal_, "isai")                                                           \
    STAND_IN(cublas##P##copy, p, p##copy_, "iaiai")                                                          \
    STAND_IN(cublas##P##gemv, p, p##gemv_, "ciisaiaisai")                                                    \
    STAND_IN(cublas##P##gemm, p, p##gemm_, "cciiisaiaisai")                                                  \
    STAND_IN(cublas##P##symm, p, p##symm_, "cciisaiaisai")                                                   \
    STAND_IN(cublas##P##syrk, p, p##syrk_, "cciisaisai")                                                     \
    STAND_IN(cublas##P##trsm, p, p##trsm_, "cccciisaiai")
#define REAL_BLAS(P, p, Real)                                                                                \
    BLAS(P, p, Real)                                                                                         \
    STAND_IN(cublas##P##dot, p, p##dot_, "iaiai=")                                                           \
    STAND_IN(cublas##P##nrm2, p, p##nrm2_, "iai~")                                                           \
    STAND_IN(cublas##P##ger, p, p##ger_, "iisaiaiai")
#define COMPLEX_BLAS(P, p, Real, R, r)                                                                       \
    BLAS(P, p, Real)                                                                                         \
    STAND_IN(cublas##P##dotc, p, p##dotc_, "iaiai=")                                                         \
    STAND_IN(cublas##P##dotu, p, p##dotu_, "iaiai=")                                                         \
    STAND_IN(cublas##R##p##nrm2, p, r##p##nrm2_, "iai~")                                                     \
    STAND_IN(cublas##P##herk, p, p##herk_, "cciirairai")

REAL_BLAS(S, s, float)
REAL_BLAS(D, d, double)
COMPLEX_BLAS(C, c, float, S, s)
COMPLEX_BLAS(Z, z, double, D, d)
