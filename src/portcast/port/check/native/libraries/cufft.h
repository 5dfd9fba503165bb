// See cuda_runtime_api.h.
#pragma once
#include <cuda_runtime_api.h>

typedef enum { CUFFT_C2C, CUFFT_R2C, CUFFT_C2R, CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D } cufftType;
enum { CUFFT_FORWARD = -1, CUFFT_INVERSE = 1, STAND_IN_ESTIMATE = 1 << 6 };

typedef struct {
    int embed[3], stride, distance;
    char *start;
} StandInSide;

typedef struct {
    cufftType type;
    int rank, n[3], batch, sign;
    StandInSide input, output;
} cufftHandle;

static inline int cufftPlanMany(cufftHandle *plan, int rank, int *n, int *inembed, int istride, int idist,
                                int *onembed, int ostride, int odist, cufftType type, int batch) {
    if (rank < 1 || rank > 3 || batch < 1 || istride < 1 || ostride < 1 || idist < 1 || odist < 1)
        return STAND_IN_INVALID;
    *plan = (cufftHandle){type, rank, {0}, batch, 0, {{0}, istride, idist, 0}, {{0}, ostride, odist, 0}};
    for (int axis = 0; axis < rank; axis++) {
        plan->n[axis] = n[axis];
        plan->input.embed[axis] = inembed[axis], plan->output.embed[axis] = onembed[axis];
    }
    return 0;
}

static inline int cufftDestroy(cufftHandle plan) { return !plan.rank; }

static inline size_t stand_in_bytes(const cufftHandle *plan, bool is_input) {
    const StandInSide *side = is_input ? &plan->input : &plan->output;
    const int kind = plan->type % 3;
    const bool is_real = kind == (is_input ? CUFFT_R2C : CUFFT_C2R);
    size_t last = 0;
    for (int axis = 0; axis < plan->rank; axis++) {
        const bool is_half = kind != CUFFT_C2C && !is_real && axis == plan->rank - 1;
        last = last * side->embed[axis] + (is_half ? plan->n[axis] / 2 : plan->n[axis] - 1);
    }
    last = last * side->stride + (size_t)(plan->batch - 1) * side->distance;
    return (last + 1) * (is_real ? 4 : 8) * (plan->type < CUFFT_Z2Z ? 1 : 2);
}

#define SIDES(plan, from, to)                                                                                \
    plan->rank, plan->n, plan->batch, from, plan->input.embed, plan->input.stride, plan->input.distance, to, \
        plan->output.embed, plan->output.stride, plan->output.distance
#define SIDE_TYPES int, int *, int, void *, int *, int, int, void *, int *, int, int

// FFTW's digits depend on its arrays' alignment, so it gets copies. An input that may be destroyed is.
#define TRANSFORMS(fftw)                                                                                     \
    __attribute__((weak)) void *fftw##_plan_many_dft(SIDE_TYPES, int, unsigned),                             \
        *fftw##_plan_many_dft_r2c(SIDE_TYPES, unsigned), *fftw##_plan_many_dft_c2r(SIDE_TYPES, unsigned),    \
        fftw##_execute(void *), fftw##_destroy_plan(void *);                                                 \
    static inline void fftw##_on_device(void *given) {                                                       \
        cufftHandle *plan = given;                                                                           \
        const size_t in = stand_in_bytes(plan, true), out = stand_in_bytes(plan, false);                     \
        const bool is_in_place = plan->input.start == plan->output.start;                                    \
        char *from = malloc(in + out), *to = is_in_place ? from : malloc(out);                               \
        memcpy(to, plan->output.start, out), memcpy(from, plan->input.start, in);                            \
        const int kind = plan->type % 3;                                                                     \
        void *made = kind == CUFFT_R2C ? fftw##_plan_many_dft_r2c(SIDES(plan, from, to), STAND_IN_ESTIMATE)  \
                     : kind == CUFFT_C2R                                                                     \
                         ? fftw##_plan_many_dft_c2r(SIDES(plan, from, to), STAND_IN_ESTIMATE)                \
                         : fftw##_plan_many_dft(SIDES(plan, from, to), plan->sign, STAND_IN_ESTIMATE);       \
        fftw##_execute(made), fftw##_destroy_plan(made);                                                     \
        if (!is_in_place && (kind == CUFFT_C2R || OVERWRITES_ANY_INPUT))                                     \
            memset(plan->input.start, 0xff, in);                                                             \
        memcpy(plan->output.start, to, out);                                                                 \
        free(from), free(is_in_place ? NULL : to);                                                           \
    }
TRANSFORMS(fftw)
TRANSFORMS(fftwf)

static inline int stand_in_transform(cufftHandle plan, cufftType type, void *input, void *output, int sign) {
    const bool is_double = type >= CUFFT_Z2Z;
    if (plan.type != type || ((uintptr_t)input | (uintptr_t)output) % (is_double ? 16 : 8))
        return STAND_IN_INVALID;
    if (!(is_double ? fftw_execute : fftwf_execute))
        return STAND_IN_NOT_LINKED;
    plan.input.start = input, plan.output.start = output, plan.sign = sign;
    stand_in_run(is_double ? fftw_on_device : fftwf_on_device, &plan, sizeof plan);
    return 0;
}

#define cufftExecC2C(plan, input, output, sign) stand_in_transform(plan, CUFFT_C2C, input, output, sign)
#define cufftExecZ2Z(plan, input, output, sign) stand_in_transform(plan, CUFFT_Z2Z, input, output, sign)
#define cufftExecR2C(plan, input, output) stand_in_transform(plan, CUFFT_R2C, input, output, 0)
#define cufftExecD2Z(plan, input, output) stand_in_transform(plan, CUFFT_D2Z, input, output, 0)
#define cufftExecC2R(plan, input, output) stand_in_transform(plan, CUFFT_C2R, input, output, 0)
#define cufftExecZ2D(plan, input, output) stand_in_transform(plan, CUFFT_Z2D, input, output, 0)
