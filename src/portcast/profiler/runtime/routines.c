#include "routines.h"
#include "accesses.h"
#include "levels.h"
#include "../../running/preloaded/rank.h"

#include <inttypes.h>
#include <stdarg.h>
#include <time.h>

enum {
    BINS_PER_OCTAVE = 4, // analysis/trace.py has this too
    BINS = 40 * BINS_PER_OCTAVE,
    BUCKETS = 1 << 14,
    MOST_EXACT_SHAPES = 1 << 14, // later ones have their sizes rounded, which bounds the memory
    ROUNDED_BITS = 4,
    LARGEST_LETTER = 127,
};

typedef struct {
    Call *call;
    int64_t kept[MOST_KEPT];
} Key;

// All calls from one place with the same sizes.
typedef struct Shape {
    Key key;
    uint64_t calls, nanoseconds;
    uint64_t *durations; // a histogram of nanoseconds, for MPI
    struct Shape *in_bucket, *next;
} Shape;

static Shape *shapes[BUCKETS], *all_shapes;
static size_t shape_count;
static THREAD_LOCAL uint64_t started;

static bool sends(uintptr_t kind) { return kind == C_MESSAGE || kind == FORTRAN_MESSAGE; }

// A message's duration includes its waiting. A computation's must leave out the machine's other load.
static uint64_t nanoseconds(uintptr_t kind) {
    struct timespec time;
    clock_gettime(sends(kind) ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

static Shape **slot_of(const Key *key) {
    uint64_t hash = (uintptr_t)key->call;
    for (int i = 0; i < MOST_KEPT; i++)
        hash = hash * 1000003 + key->kept[i];
    Shape **link = &shapes[(hash * UINT64_C(0x9e3779b97f4a7c15) >> 32) % BUCKETS];
    while (*link && memcmp(&(*link)->key, key, sizeof *key))
        link = &(*link)->in_bucket;
    return link;
}

// A message keeps an array and a size in turn.
static void round_sizes(Key *key, bool is_message) {
    for (int64_t *value = key->kept + is_message; value < key->kept + MOST_KEPT; value += 1 + is_message)
        if (*value > LARGEST_LETTER) {
            int dropped = 64 - __builtin_clzll(*value) - ROUNDED_BITS;
            *value = (*value + (INT64_C(1) << (dropped - 1))) >> dropped << dropped;
        }
}

// The octave of a duration, and its next two bits.
static int bin_of(uint64_t duration) {
    duration = MAX(duration, BINS_PER_OCTAVE);
    int octave = 63 - __builtin_clzll(duration);
    return MIN(BINS - 1, BINS_PER_OCTAVE * octave + (int)((duration >> (octave - 2)) % BINS_PER_OCTAVE));
}

static void count_call(Call *call, const Outcome *outcome, bool is_message, uint64_t duration) {
    Key key = {.call = call};
    memcpy(key.kept, outcome->kept, sizeof key.kept);
    lock();
    Shape **slot = slot_of(&key);
    if (!*slot && shape_count >= MOST_EXACT_SHAPES) {
        round_sizes(&key, is_message);
        slot = slot_of(&key);
    }
    if (!*slot) {
        Shape *shape = allocate_locked(sizeof(Shape));
        *shape = (Shape){.key = key, .next = all_shapes};
        shape->durations = is_message ? allocate_locked(BINS * sizeof *shape->durations) : NULL;
        all_shapes = *slot = shape;
        shape_count++;
    }
    (*slot)->calls++;
    (*slot)->nanoseconds += duration;
    if (is_message)
        (*slot)->durations[bin_of(duration)]++;
    unlock();
}

static int64_t start_of_run(const Operand *operand, int64_t run) {
    int64_t address = operand->address + run % operand->runs * operand->step;
    run /= operand->runs;
    for (int i = 0; i < operand->outer_count; run /= operand->outer[i++].count)
        address += run % operand->outer[i].count * operand->outer[i].step;
    return address;
}

// The tracer sees an operand as it sees a copy, so the loops around the call are judged like any others.
static void report(uint64_t *words, uintptr_t site, uintptr_t meter, Operand operand) {
    if (!operand.address || operand.bytes <= 0 || operand.runs <= 0)
        return;
    int64_t runs = operand.runs;
    for (int i = 0; i < operand.outer_count; i++)
        runs *= operand.outer[i].count;
    words[meter] += operand.bytes * runs;
    if (operand.step == operand.bytes)
        operand.bytes *= operand.runs, runs /= operand.runs, operand.runs = 1;
    for (int64_t run = 0; run < runs; run++) {
        if (run && !portcast_tracing)
            run = runs - 1; // only its range of addresses is noted
        if (run && portcast_tracing)
            accesses--; // footprints are scaled by accesses, of which a site makes one each time it runs
        report_range(words, site, operand.written, start_of_run(&operand, run), operand.bytes);
    }
}

EXPORT void portcast_before_routine(uintptr_t kind) { started = nanoseconds(kind); }

// `count` words follow: the arguments, and then the result.
EXPORT void portcast_routine(uint64_t *words, const char *code, uintptr_t kind, uintptr_t index,
                             uintptr_t site, uintptr_t meter, uintptr_t count, ...) {
    if (!recording || in_runtime)
        return;
    uint64_t now_nanoseconds = nanoseconds(kind); // a routine that it called back may have moved `started`
    uint64_t duration = now_nanoseconds - MIN(started, now_nanoseconds);
    Call *call = &calls_of(context_of(words))[index];
    if (kind == LINEAR_ALGEBRA && call->latest) // the build compiled it, so its own loops are seen
        return;

    int64_t arguments[MOST_ARGUMENTS];
    va_list given;
    va_start(given, count);
    for (uintptr_t i = 0; i < count; i++)
        arguments[i] = va_arg(given, int64_t);
    va_end(given);
    Outcome outcome;
    memset(outcome.kept, 0, sizeof outcome.kept);
    outcome.operand_count = 0;
    UNLESS_INTERRUPTING(run_recipe(code, kind, arguments, &outcome);
                        count_call(call, &outcome, sends(kind), duration));
    for (int i = 0; i < outcome.operand_count; i++)
        report(words, site + SITE_WORDS * i, meter + i, outcome.operands[i]);
}

void write_routines(FILE *out) {
    fprintf(out, "[\"rank\",%d]\n", mpi_rank());
    for (const Shape *shape = all_shapes; shape; shape = shape->next) {
        Context *caller = shape->key.call->caller;
        fprintf(out, "[\"shape\",%" PRIu32 ",%td,%" PRIu64, caller->number,
                shape->key.call - calls_of(caller), shape->calls);
        fprintf(out, ",%" PRIu64, shape->nanoseconds);
        for (int i = 0; i < MOST_KEPT; i++)
            fprintf(out, ",%" PRId64, shape->key.kept[i]);
        for (int i = 0; shape->durations && i < BINS; i++)
            fprintf(out, ",%" PRIu64, shape->durations[i]);
        fputs("]\n", out);
    }
}

void forget_routines(void) {
    memset(shapes, 0, all_shapes ? sizeof shapes : 0);
    all_shapes = NULL, shape_count = 0;
}
