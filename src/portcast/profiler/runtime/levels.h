// The stack of invocations that are being traced, and the clock, which ticks whenever one of them begins or
// starts an iteration. One thread traces at a time, and only that thread touches any of this.
#pragma once
#include "records.h"

enum { STAMP_BITS = 28, LAST_STAMP = (1 << STAMP_BITS) - 1 };

// Why an invocation is traced.
typedef enum {
    IN_PASSING,        // only because another one around it is being measured
    FOR_ARRAYS,        // briefly, to learn which arrays it uses
    FOR_FOOTPRINT,     // long enough to extrapolate its bytes and strides
    FOR_VERDICT,       // to its end, unless a proof or a dependence settles it sooner
    FOR_VERDICT_ALONE, // the same, for a loop whose footprint is known already
} Purpose;

// Its size is a power of two, because depths are differences of pointers.
typedef struct __attribute__((aligned(256))) {
    Node *node;
    Stamp start, previous_start, iteration_start;
    Purpose purpose;
    uintptr_t stack;        // the frames of its callees lie below this
    uintptr_t lowest_stack; // of this level and those around it
    uint64_t iterations, first_access, first_work, iteration_tick;
    uint64_t warp_sum, warp_most, unread_overwrites, read_overwrites;
    uint64_t older_iterations, newer_iterations; // at the two snapshots of its footprint
    uint64_t distance, trips;                    // from the loop's exit test; `trips` is zero until known
    uint64_t most_trips;                         // known from the start, if the test comes first
    uint64_t spoilt_in; // the iteration, from one, that wrote an array whose loads had been skipped
    bool has_open_inner_loop;
    bool proven;
    bool checking; // its verdict still needs it traced
    bool thinned;  // it has been through MODE_CHECKING, so that its measurements stop there
    bool partial;  // and that mode took no account of its needs
} Level;

EXPORT extern THREAD_LOCAL uintptr_t portcast_tracing; // a Mode
INTERNAL Level all_levels[1 + MOST_LEVELS], *top, *under_proof;
#define levels (all_levels + 1) // by depth, outermost first; `top` is before them when nothing is traced
INTERNAL Stamp now;

// Budgets count work, not time, so that a profile can be repeated. A unit is a reported access or iteration.
INTERNAL uint64_t work, accesses, next_review;

INLINE uint64_t work_of(const Level *level) { return work - level->first_work; }

// From how far a loop's counter was from its bound in the first two iterations. Zero if that does not tell.
INLINE uint64_t count_trips(uint64_t first, uint64_t second) {
    return first > second ? (first - 1) / (first - second) + 1 : 0;
}

INLINE bool is_for_verdict(const Level *level) { return level->purpose >= FOR_VERDICT; }

// The depth of the innermost invocation that had begun by then, or -1.
INLINE int depth_of(Stamp stamp) {
    int depth = top - levels;
    while (depth >= 0 && stamp < levels[depth].start)
        depth--;
    return depth;
}

// The frames of functions called from the innermost level are gone by any level's next iteration, so nothing
// in them needs a history.
INLINE bool is_private_to_calls(uintptr_t address, size_t bytes) {
    return address > (uintptr_t)__builtin_frame_address(0) && address + bytes <= top->lowest_stack;
}

// Was it in an earlier iteration of the invocation at `depth_of(stamp)`?
INLINE bool is_carried(int depth, Stamp stamp) { return depth >= 0 && stamp < levels[depth].iteration_start; }

// A stamp is only ever compared with the levels' stamps, so either of these can stand for it.
Stamp rounded_down(Stamp stamp); // the latest of the levels' stamps that is not after it
Stamp rank_of(Stamp stamp);      // a small number, for when the levels' own stamps are replaced too
void rank_levels(void);
