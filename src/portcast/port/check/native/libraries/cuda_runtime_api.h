// The headers of this folder stand in for the GPU's libraries, so that a patch's own calls of them are
// checked without a GPU. Each call is made with the CPU's library, in the process of ../device/ if that is
// there. So it sees only the device's memory. They keep the real libraries' rules on alignment and inputs.
#pragma once
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STAND_IN_NO_MEMORY = 2, STAND_IN_INVALID = 7, STAND_IN_NOT_LINKED = 99 };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };

// One of the device's functions, or null if the kernels run in the host's memory.
static inline void *of_device(const char *name) {
    void *program = dlopen(NULL, RTLD_LAZY);
    bool (*is_started)(void) = dlsym(program, "portcast_has_device");
    return is_started && is_started() ? dlsym(program, name) : NULL;
}

#define OF_DEVICE(type, name)                                                                                \
    ({                                                                                                       \
        static void *known = &known;                                                                         \
        (__typeof__(type) *)(known == &known ? known = of_device(#name) : known);                            \
    })
typedef void *Allocate(int, size_t);
typedef bool Release(int, void *), Copy(int, void *, const void *, size_t);
typedef void Run(int, void (*)(void *), void *, void **);

static inline int cudaSetDevice(int number) { return number < 0; }
static inline int cudaDeviceSynchronize(void) { return 0; }

static inline int cudaMalloc(void **start, size_t bytes) {
    Allocate *allocate = OF_DEVICE(Allocate, GOMP_OFFLOAD_alloc);
    *start = allocate ? allocate(0, bytes) : malloc(bytes);
    return *start ? 0 : STAND_IN_NO_MEMORY;
}

static inline int cudaFree(void *start) {
    Release *release = OF_DEVICE(Release, GOMP_OFFLOAD_free);
    release ? (void)release(0, start) : free(start);
    return 0;
}

static inline int cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind way) {
    Copy *copy = way == cudaMemcpyHostToDevice   ? OF_DEVICE(Copy, GOMP_OFFLOAD_host2dev)
                 : way == cudaMemcpyDeviceToHost ? OF_DEVICE(Copy, GOMP_OFFLOAD_dev2host)
                                                 : OF_DEVICE(Copy, GOMP_OFFLOAD_dev2dev);
    copy ? (void)copy(0, to, from, bytes) : (void)memmove(to, from, bytes);
    return 0;
}

static inline int cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                               size_t height, enum cudaMemcpyKind way) {
    for (size_t row = 0; row < height; row++)
        cudaMemcpy((char *)to + row * to_pitch, (const char *)from + row * from_pitch, width, way);
    return width > to_pitch || width > from_pitch ? STAND_IN_INVALID : 0;
}

// The work gets a copy of its arguments, which then comes back.
static inline void stand_in_run(void (*work)(void *), void *arguments, size_t bytes) {
    Run *run = OF_DEVICE(Run, GOMP_OFFLOAD_run);
    void *shared;
    if (run && !cudaMalloc(&shared, bytes)) {
        run(0, work, memcpy(shared, arguments, bytes), NULL);
        memcpy(arguments, shared, bytes);
        cudaFree(shared);
    } else if (!getenv("PORTCAST_DEVICE_IDLE"))
        work(arguments);
}
