// The first word counts the marks around the statement that is running. The second tells Fortran's marks that
// this file is linked: to them it is the common block /portcast_gpu/.
_Alignas(64) int portcast_gpu_[2] = {0, 1};
static bool is_busy; // one routine of the CPU's library may call another

static inline void stop(const char *what, int status) {
    fprintf(stderr, "%s: %.*s", __FILE__, (int)strcspn(what, "("), what);
    fprintf(stderr, status ? " failed with status %d\n" : "\n", status);
    exit(EXIT_FAILURE);
}

// Each of these libraries gives zero for success.
#define CHECK(call) check(call, #call)
static inline void check(int status, const char *call) {
    if (status)
        stop(call, status);
}

static inline bool is_marked(void) { return portcast_gpu_[0] > 0 && !is_busy; }

// The libraries have streams of their own, so the host waits for the device before each call and after it.
static inline void begin(void) {
    static bool has_started;
    if (!has_started) {
        run_a_kernel(); // the directives' runtime then has its context, which CUDA's libraries adopt
        if (NEEDS_DEVICE_NUMBER && has_device())
            CHECK(cudaSetDevice(device_number()));
    }
    has_started = is_busy = true;
    CHECK(cudaDeviceSynchronize());
}

static inline void end(void) {
    CHECK(cudaDeviceSynchronize());
    is_busy = false;
}

enum { MOST_OPERANDS = 3, TURNED = MOST_OPERANDS, WORK = 2 * MOST_OPERANDS, INFO, SCRATCHES };

// Memory on the device, which is kept for later calls.
static inline void *scratch(int which, size_t bytes) {
    static struct {
        void *start;
        size_t bytes;
    } kept[SCRATCHES];
    if (bytes > kept[which].bytes) {
        CHECK(cudaFree(kept[which].start));
        CHECK(cudaMalloc(&kept[which].start, bytes));
        kept[which].bytes = bytes;
    }
    return kept[which].start;
}

typedef enum { READ, WRITTEN, PRESERVED } Use; // the last is read by a call that might destroy it

// An array of a call: `columns` runs of `rows` elements, each `pitch` elements after the last.
typedef struct {
    char *host;
    size_t element, alignment; // in bytes
    Use use;
    long rows, columns, pitch;
    char *held; // where the directives have it on the device, if they do
    char *used; // what the library gets
} Operand;

static inline size_t bytes_of(const Operand *one) {
    const bool is_empty = one->rows <= 0 || one->columns <= 0;
    return is_empty ? 0 : ((one->columns - 1) * labs(one->pitch) + one->rows) * one->element;
}

// It asks for the second byte, since GCC also finds an array by the address that follows it.
static inline char *held_at(const Operand *one) {
    if (IS_UNIFIED || !bytes_of(one) || !has_device())
        return NULL;
    char *second = one->host + 1, *last = one->host + bytes_of(one) - 1;
    if (is_present(second) != is_present(last))
        stop("only a part of an array of a library call is on the device", 0);
    return is_present(second) ? device_address(second) - 1 : NULL;
}

static inline void copy(const Operand *one, void *to, const void *from, enum cudaMemcpyKind way) {
    const size_t width = one->rows * one->element, pitch = labs(one->pitch) * one->element;
    if (one->columns == 1 || pitch <= width)
        CHECK(cudaMemcpy(to, from, bytes_of(one), way));
    else // what lies in its gaps may belong to another operand
        CHECK(cudaMemcpy2D(to, pitch, from, pitch, width, one->columns, way));
}

// Gives its address on the device. The library gets a copy of one that is not there, or not aligned for it.
static inline void *enter(Operand *operands, int which) {
    Operand *one = operands + which;
    one->held = held_at(one);
    one->used = IS_UNIFIED ? one->host : one->held;
    if (one->used && (uintptr_t)one->used % one->alignment == 0 && one->use != PRESERVED)
        return one->used;
    one->used = scratch(which, bytes_of(one));
    if (one->held)
        CHECK(cudaMemcpy(one->used, one->held, bytes_of(one), cudaMemcpyDeviceToDevice));
    else
        CHECK(cudaMemcpy(one->used, one->host, bytes_of(one), cudaMemcpyHostToDevice));
    return one->used;
}

static inline void leave(const Operand *operands, int count) {
    CHECK(cudaDeviceSynchronize());
    for (const Operand *one = operands; one < operands + count; one++) {
        if (one->use != WRITTEN || one->used == (IS_UNIFIED ? one->host : one->held))
            continue;
        if (one->held)
            copy(one, one->held, one->used, cudaMemcpyDeviceToDevice);
        else
            copy(one, one->host, one->used, cudaMemcpyDeviceToHost);
    }
}

// These two go around the CPU's library, which takes the calls that the GPU's does not.
static inline void fetch(Operand *operands, int count) {
    for (Operand *one = operands; one < operands + count; one++)
        if ((one->held = held_at(one)))
            copy(one, one->host, one->held, cudaMemcpyDeviceToHost);
}

static inline void send_back(const Operand *operands, int count) {
    for (const Operand *one = operands; one < operands + count; one++)
        if (one->held && one->use == WRITTEN)
            copy(one, one->held, one->host, cudaMemcpyHostToDevice);
}
