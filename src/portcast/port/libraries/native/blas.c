#include <cublas_v2.h>

enum { ROW_MAJOR = 101 }; // in CBLAS and in LAPACKE

static inline cublasHandle_t blas(void) {
    static cublasHandle_t handle;
    if (!handle)
        CHECK(cublasCreate(&handle));
    return handle;
}

static inline int least(int one, int other) { return one < other ? one : other; }

// CBLAS has numbers for Fortran's letters: 111 to 113, 121 and 122, 131 and 132, 141 and 142.
static inline char letter_of_number(int number) {
    return "NTCUL NU LR "[(number / 10 - 11) * 3 + number % 10 - 1];
}

static inline char letter(char given) { return given & ~('a' - 'A'); }

static inline cublasOperation_t operation_of(char trans) {
    return trans == 'N' ? CUBLAS_OP_N : trans == 'T' ? CUBLAS_OP_T : CUBLAS_OP_C;
}

static inline cublasOperation_t real_operation_of(char trans) {
    return trans == 'N' ? CUBLAS_OP_N : CUBLAS_OP_T;
}

static inline cublasSideMode_t side_of(char side) {
    return side == 'L' ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
}

static inline cublasFillMode_t triangle_of(char uplo) {
    return uplo == 'U' ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
}

static inline cublasDiagType_t diagonal_of(char diag) {
    return diag == 'U' ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
}

static inline Operand matrix(void *host, size_t element, Use use, int rows, int columns, int ld,
                             bool by_rows) {
    return (Operand){host, element, element, use, by_rows ? columns : rows, by_rows ? rows : columns,
                     ld,   0,       0};
}

static inline Operand vector(void *host, size_t element, Use use, int length, int increment) {
    return matrix(host, element, use, 1, length, increment, false);
}

// The libraries differ on empty arrays, on increments under 1 and on leading dimensions that are too small.
static inline bool are_regular(const Operand *operands, int count) {
    for (const Operand *one = operands; one < operands + count; one++)
        if (!bytes_of(one) || one->pitch < one->rows)
            return false;
    return true;
}

#define TRANSPOSE(geam, one, zero)                                                                           \
    CHECK(geam(blas(), CUBLAS_OP_T, CUBLAS_OP_N, rows, columns, (void *)one, from, from_ld, (void *)zero,    \
               to, to_ld, to, to_ld))

// The rows and columns are those of the result.
static inline void transpose(char precision, int rows, int columns, void *to, int to_ld, void *from,
                             int from_ld) {
    static _Alignas(16) float floats[] = {1, 0, 0, 0};
    static _Alignas(16) double doubles[] = {1, 0, 0, 0};
    if (precision == 's')
        TRANSPOSE(cublasSgeam, floats, (floats + 2));
    else if (precision == 'c')
        TRANSPOSE(cublasCgeam, floats, (floats + 2));
    else if (precision == 'd')
        TRANSPOSE(cublasDgeam, doubles, (doubles + 2));
    else
        TRANSPOSE(cublasZgeam, doubles, (doubles + 2));
}

// Gives a copy by columns of a matrix that is stored by rows, and its leading dimension.
static inline void *turn(const Operand *operands, int which, char precision, int *ld) {
    const Operand *one = operands + which;
    void *turned = scratch(TURNED + which, one->rows * one->columns * one->element);
    transpose(precision, one->columns, one->rows, turned, *ld = one->columns, one->used, one->pitch);
    return turned;
}

static inline void turn_back(const Operand *one, char precision, void *turned) {
    transpose(precision, one->rows, one->columns, one->used, one->pitch, turned, one->columns);
}
