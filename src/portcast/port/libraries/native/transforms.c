#include <cufft.h>

typedef enum { C2C, R2C, C2R } Kind;
enum { MOST_RANK = 3, BUCKETS = 1021, KEPT_SHAPES = 32 };
enum { DESTROY_INPUT = 1 << 0, PRESERVE_INPUT = 1 << 4 }; // FFTW's flags

typedef struct {
    void *start;
    const int *embed;
    int stride, distance;
} Side;

// As the program has asked FFTW for it.
typedef struct {
    Kind kind;
    int real_bytes;
    bool is_reversed; // Fortran's legacy interface lists the lengths the other way round
    int rank;
    const int *n;
    int howmany, sign;
    unsigned flags;
    Side input, output;
} Planned;

typedef struct {
    int embed[MOST_RANK], stride, distance;
} Layout;

// All that the GPU's plan depends on.
typedef struct {
    int kind, real_bytes, rank, n[MOST_RANK], howmany;
    Layout input, output;
} Shape;

typedef struct Plan {
    const void *of_fftw;
    struct Plan *next;
    Shape shape;
    int sign;
    bool is_for_gpu, is_in_place;
    Operand input, output;
    long input_before, output_before; // the bytes by which negative strides lead to before the arrays' starts
} Plan;

static Plan *plans[BUCKETS];

static inline Plan **place_of(const void *of_fftw) {
    Plan **place = &plans[(uintptr_t)of_fftw % BUCKETS];
    while (*place && (*place)->of_fftw != of_fftw)
        place = &(*place)->next;
    return place;
}

static inline void forget(const void *of_fftw) {
    Plan **place = place_of(of_fftw), *plan = *place;
    if (plan)
        *place = plan->next;
    free(plan);
}

// Fills in one side of a plan. Gives whether its elements have no gaps between them.
static inline bool lay_out(const Planned *given, bool is_input, Plan *plan) {
    const Side side = is_input ? given->input : given->output;
    const bool is_real = given->kind == (is_input ? R2C : C2R), is_half = given->kind != C2C && !is_real;
    const bool is_padded = is_real && given->input.start == given->output.start;
    Layout *layout = is_input ? &plan->shape.input : &plan->shape.output;
    long step = side.stride, first = 0, last = 0, elements = given->howmany;
    for (int axis = given->rank - 1; axis >= -1; axis--) { // and then the batch
        const int at = given->is_reversed ? given->rank - 1 - axis : axis;
        long length = axis < 0 ? given->howmany : given->n[at], room = length;
        if (axis >= 0 && axis == given->rank - 1) {
            room = is_half ? length / 2 + 1 : is_padded ? 2 * (length / 2 + 1) : length;
            length = is_half ? room : length;
        }
        room = axis > 0 && side.embed ? side.embed[at] : room;
        const long reach = (length - 1) * (axis < 0 ? side.distance : step);
        *(reach < 0 ? &first : &last) += reach;
        step *= room, elements *= axis < 0 ? 1 : length;
        plan->is_for_gpu &= room >= length;
        if (axis >= 0 && axis < MOST_RANK)
            layout->embed[axis] = room, plan->shape.n[axis] = given->n[at];
    }
    layout->stride = side.stride;
    // One transform has no distance, but the library wants one. That of a complex side is half a real one's.
    layout->distance = given->howmany > 1 ? side.distance : step;
    plan->is_for_gpu &= side.stride > 0 && step <= INT32_MAX && layout->distance > 0;
    const size_t element = given->real_bytes * (is_real ? 1 : 2);
    const long count = given->howmany > 0 ? last - first + 1 : 0;
    *(is_input ? &plan->input_before : &plan->output_before) = -first * element;
    *(is_input ? &plan->input : &plan->output) = (Operand){
        side.start, element, 2 * given->real_bytes, is_input ? READ : WRITTEN, count, 1, count, 0, 0};
    return count == elements;
}

// Whether the GPU's library does it in place, as FFTW does. Otherwise it gets a copy of the input.
static inline bool is_plainly_in_place(const Shape *shape) {
    Layout doubled = shape->kind == R2C ? shape->output : shape->input;
    if (shape->kind != C2C)
        doubled.embed[shape->rank - 1] *= 2, doubled.distance *= 2;
    const Layout *other = shape->kind == R2C ? &shape->input : &shape->output;
    return !memcmp(&doubled, other, sizeof doubled) && (shape->kind == C2C || doubled.stride == 1);
}

static inline void remember(const void *of_fftw, Planned given) {
    if (!of_fftw)
        return;
    forget(of_fftw);
    Plan *plan = *place_of(of_fftw) = calloc(1, sizeof *plan);
    if (!plan)
        stop("there is no memory for a plan", 0);
    plan->of_fftw = of_fftw, plan->sign = given.sign;
    plan->shape.kind = given.kind, plan->shape.real_bytes = given.real_bytes;
    plan->shape.rank = given.rank, plan->shape.howmany = given.howmany;
    plan->is_for_gpu = given.rank >= 1 && given.rank <= MOST_RANK && given.howmany > 0;
    const bool is_dense = lay_out(&given, true, plan);
    lay_out(&given, false, plan);
    if (given.input.start == given.output.start) {
        plan->is_in_place = plan->is_for_gpu && is_plainly_in_place(&plan->shape);
        plan->input.use = PRESERVED;
        return;
    }
    // FFTW's manual lets every complex-to-real plan destroy its input, but programs may count on one of
    // rank 1 not to. The gaps of an input are never the library's to use.
    const bool may_go = given.flags & DESTROY_INPUT ||
                        (given.kind == C2R && given.rank > 1 && !(given.flags & PRESERVE_INPUT));
    if ((given.kind == C2R || OVERWRITES_ANY_INPUT) && !(may_go && is_dense))
        plan->input.use = PRESERVED;
}

// Plans of one shape share the GPU's, which is slow to make and has a work array.
static inline cufftHandle gpu_plan(Shape shape) {
    static struct {
        Shape shape;
        cufftHandle handle;
    } kept[KEPT_SHAPES];
    static unsigned made;
    for (int i = 0; i < KEPT_SHAPES; i++)
        if (!memcmp(&kept[i].shape, &shape, sizeof shape))
            return kept[i].handle;
    const int at = made++ % KEPT_SHAPES;
    if (kept[at].shape.rank)
        CHECK(cufftDestroy(kept[at].handle));
    const cufftType types[2][3] = {{CUFFT_C2C, CUFFT_R2C, CUFFT_C2R}, {CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D}};
    kept[at].shape = shape;
    CHECK(cufftPlanMany(&kept[at].handle, shape.rank, shape.n, shape.input.embed, shape.input.stride,
                        shape.input.distance, shape.output.embed, shape.output.stride, shape.output.distance,
                        types[shape.real_bytes == 8][shape.kind], shape.howmany));
    return kept[at].handle;
}

static inline void execute(const Plan *plan, void *input, void *output) {
    const cufftHandle handle = gpu_plan(plan->shape);
    const int direction = plan->sign < 0 ? CUFFT_FORWARD : CUFFT_INVERSE;
    const bool is_double = plan->shape.real_bytes == 8;
    if (plan->shape.kind == C2C && is_double)
        CHECK(cufftExecZ2Z(handle, input, output, direction));
    else if (plan->shape.kind == C2C)
        CHECK(cufftExecC2C(handle, input, output, direction));
    else if (plan->shape.kind == R2C && is_double)
        CHECK(cufftExecD2Z(handle, input, output));
    else if (plan->shape.kind == R2C)
        CHECK(cufftExecR2C(handle, input, output));
    else if (is_double)
        CHECK(cufftExecZ2D(handle, input, output));
    else
        CHECK(cufftExecC2R(handle, input, output));
}

// On these arrays, or on the plan's own if they are null. Gives false if the GPU's library has no such plan.
static inline bool transform(const void *of_fftw, void *input, void *output, Operand operands[2]) {
    const Plan *plan = *place_of(of_fftw);
    if (!plan)
        stop("a plan of FFTW's was made by code that is not linked with this file", 0);
    operands[0] = plan->input, operands[1] = plan->output;
    operands[0].host = (input ? (char *)input : plan->input.host) - plan->input_before;
    operands[1].host = (output ? (char *)output : plan->output.host) - plan->output_before;
    if (!plan->is_for_gpu)
        return false;
    if (plan->is_in_place) { // the complex side is the longer
        Operand *both = operands + (plan->shape.kind != C2R);
        both->use = WRITTEN;
        void *on_device = enter(both, 0);
        execute(plan, on_device, on_device);
        leave(both, 1);
        return true;
    }
    void *from = enter(operands, 0), *to = enter(operands, 1);
    execute(plan, from, to);
    leave(operands, 2);
    return true;
}
