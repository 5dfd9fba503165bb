// Flang calls these routines of LLVM's runtime for GPUs even when the device is the host, whose runtime lacks
// them. Here each team has one thread. The routines' later parameters are not needed for that.
#include <stdint.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

int32_t __kmpc_global_thread_num(void *place);
int omp_get_team_num(void);
int omp_get_num_teams(void);

// With -1, the thread goes on to the kernel's own code.
EXPORTED int32_t __kmpc_target_init(void) { return -1; }
EXPORTED void __kmpc_target_deinit(void) {}

EXPORTED void *__kmpc_alloc_shared(size_t bytes) { return malloc(bytes); }
EXPORTED void __kmpc_free_shared(void *block) { free(block); }

// Flang gathers all that a region shares in one struct.
EXPORTED void __kmpc_parallel_60(void *place, int32_t thread, int32_t condition, int32_t threads, int binding,
                                 void (*region)(int32_t *, int32_t *, void *), void *wrapper, void **shared,
                                 int64_t shared_count) {
    int32_t global = __kmpc_global_thread_num(place), local = 0;
    region(&global, &local, shared_count ? shared[0] : NULL);
}

#define LOOP(name, Counter, first, step)                                                                     \
    EXPORTED void name(void *place, void (*body)(Counter, void *), void *shared, Counter count) {            \
        for (uint64_t at = first, stride = step; at < count; at += stride)                                   \
            body(at, shared);                                                                                \
    }
#define LOOPS(stem, first, step) LOOP(stem##_4u, uint32_t, first, step) LOOP(stem##_8u, uint64_t, first, step)

LOOPS(__kmpc_distribute_for_static_loop, omp_get_team_num(), omp_get_num_teams())
LOOPS(__kmpc_distribute_static_loop, omp_get_team_num(), omp_get_num_teams())
LOOPS(__kmpc_for_static_loop, 0, 1)
