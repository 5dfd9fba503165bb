#include "loops.h"
#include "proof.h"
#include "schedule.h"
#include "skipping.h"
#include "steps.h"
#include "summaries.h"
#include "uses.h"

enum { WARP = 32, REVIEW_WORK = 4096 };
enum { INPUTS_IN_REGISTERS = 3 }; // on x86-64. On aarch64 the hook's own frame is larger than the difference

static uint64_t ticks; // iterations of all loops, in MODE_MEASURING
static char taken;     // by the one thread that traces
static struct {
    const Call *call;
    Stamp stamp;
} doubtful; // a call that had entered no instrumented function before

// When the clock runs out, every stamp is replaced by its rank among the levels' stamps.
static OUT_OF_LINE void wind_clock_back(void) {
    rank_cells();
    for (Site *site = all_sites; site; site = site->next) {
        site->ran_at = rank_of(site->ran_at), site->rewrote = rank_of(site->rewrote);
        site->skipped_at = rank_of(site->skipped_at), site->refused_at = 0;
    }
    for (Array *array = arrays; array < arrays + array_count; array++)
        array->written_at = rank_of(array->written_at), array->skipped_at = rank_of(array->skipped_at);
    doubtful.stamp = rank_of(doubtful.stamp);
    rank_levels();
}

INLINE Stamp tick(void) {
    if (repeat_window_count)
        close_repeat_windows();
    if (RARE(now == LAST_STAMP))
        wind_clock_back();
    return ++now;
}

static void end_warp(Level *level, uint64_t iterations) {
    level->node->busy_ticks += level->warp_sum;
    level->node->warp_ticks += level->warp_most * iterations;
    level->warp_sum = level->warp_most = 0;
}

static void end_measuring(Level *level) {
    if (level->thinned)
        return;
    end_warp(level, level->iterations % WARP);
    note_cost(level);
    if (under_proof == level)
        under_proof = NULL;
}

static void release_tracer(void) { __atomic_clear(&taken, __ATOMIC_RELEASE); }

static void push(Node *node, Purpose purpose, uintptr_t stack) {
    end_summary();
    if (portcast_tracing == MODE_CHECKING)
        skip_loads_within(NULL);
    portcast_tracing = MODE_MEASURING;
    Stamp start = tick();
    node->words[LOOP_STATE] = LOOP_FOLLOWED;
    node->invocations++;
    uintptr_t lowest_stack = top < levels ? stack : MIN(stack, top->lowest_stack);
    *++top = (Level){.node = node,
                     .start = start,
                     .previous_start = start,
                     .iteration_start = start,
                     .purpose = purpose,
                     .stack = stack,
                     .lowest_stack = lowest_stack,
                     .first_access = accesses,
                     .first_work = work,
                     .iteration_tick = ticks,
                     .most_trips = UINT64_MAX};
    bool provable = node->info->flags & LOOP_REGULAR && node->closure == STILL_OPEN;
    if (provable && is_proof_likely(node) && (!under_proof || under_proof->node->closure != STILL_OPEN))
        under_proof = top;
}

// `ended` is false if the invocation goes on untraced, or was left by an exception or longjmp.
static void pop(bool ended) {
    Node *node = top->node;
    end_summary();
    end_measuring(top);
    add_invocation(top, ended);
    note_outcome(top, ended);
    node->words[LOOP_STATE] = RARE(is_stepping) ? untraced_state(node) : LOOP_UNTRACED;
    node->reentries = 0;
    if (top->purpose != IN_PASSING)
        next_review = work;
    if (portcast_tracing == MODE_CHECKING)
        skip_loads_within(NULL);
    top[-1].has_open_inner_loop |= node->closure == STILL_OPEN && top->iterations > 1;
    if (--top < levels) {
        portcast_tracing = MODE_OFF;
        release_tracer();
    }
}

void stop_tracing(void) {
    while (portcast_tracing)
        pop(false);
}

// A call that has entered no instrumented function hides what it does from every loop around it.
static void judge_doubtful_call(void) {
    for (Level *level = levels; doubtful.call && !doubtful.call->latest && level <= top; level++)
        if (level->start <= doubtful.stamp)
            close_loop(level->node, OPAQUE_CALL);
    doubtful.call = NULL;
}

// Goes on in MODE_CHECKING for the levels that need it, if any do.
static void thin_out(void) {
    while (portcast_tracing && !top->checking)
        pop(false);
    if (!portcast_tracing)
        return;
    const Level *outermost = NULL;
    bool ready = true;
    for (Level *level = top; level >= levels; level--) {
        end_measuring(level);
        level->thinned = true;
        level->partial |= !level->checking;
        if (level->checking) {
            outermost = level;
            ready &= is_ready_to_skip_loads(level);
        }
    }
    portcast_tracing = MODE_CHECKING;
    skip_loads_within(ready ? outermost : NULL);
}

void review_levels(void) {
    judge_doubtful_call();
    bool measuring = false;
    for (Level *level = levels; level <= top; level++) {
        level->checking = needs_checking(level);
        measuring |= needs_measuring(level);
    }
    if (!measuring)
        thin_out();
    next_review = work + REVIEW_WORK;
}

// An exception or longjmp leaves loops without calling their hooks. They are noticed when another loop begins
// that is not inside them. Recursion makes that test meaningless.
static void pop_abandoned(const Node *node) {
    while (portcast_tracing && !top->node->context->recursive && !is_within(node->parent, top->node))
        pop(false);
}

// A summary does not see the values that are stored.
static bool are_values_compared(void) {
    for (const Level *level = levels; level <= top; level++)
        if (level->node->agreement != ON_NOTHING && level->node->closure == STILL_OPEN)
            return true;
    return false;
}

static void begin(uint64_t *words, uintptr_t word, Inputs inputs, uintptr_t stack) {
    Node *node = (Node *)words[word + LOOP_RECORD];
    if (RARE(!node))
        node = node_of(context_of(words), (word - loop_word(context_of(words)->descriptor, 0)) / LOOP_WORDS);
    if (RARE(!recording)) {
        node->words[LOOP_NEXT_DUE] = UINT64_MAX;
        return;
    }
    if (RARE(is_scouting || is_stepping) && is_only_noted(node))
        return;
    if (portcast_tracing && top->node != node->parent)
        pop_abandoned(node);
    if (portcast_tracing && node->words[LOOP_STATE] == LOOP_FOLLOWED) {
        node->reentries++;
        return;
    }
    bool starting = !portcast_tracing;
    if (starting ? __atomic_test_and_set(&taken, __ATOMIC_ACQUIRE) : top + 1 == levels + MOST_LEVELS)
        return; // it stays due
    Purpose purpose =
        entries_of(node) > node->words[LOOP_NEXT_DUE] ? purpose_of_entry(node, inputs) : IN_PASSING;
    bool may_pass = starting ? is_run_short() : portcast_tracing == MODE_MEASURING;
    if (purpose != IN_PASSING || (may_pass && is_wanted_in_passing(node)))
        push(node, purpose, stack);
    else if (starting)
        release_tracer();
    else if (node->info->flags & LOOP_SUMMARISABLE && !are_values_compared())
        begin_summary(node);
}

// The level of the loop whose hook is running, now on top; null if that invocation is not traced.
INLINE Level *running_level(const uint64_t *loop_words) {
    const Node *node = (const Node *)loop_words[LOOP_RECORD];
    if (loop_words[LOOP_STATE] != LOOP_FOLLOWED || node->reentries)
        return NULL;
    while (RARE(top->node != node))
        pop(false);
    return top;
}

static void bound(const uint64_t *loop_words, uint64_t distance) {
    Level *level = running_level(loop_words);
    if (level && !level->iterations)
        level->most_trips = distance;
}

static OUT_OF_LINE void at_power_of_two(Level *level, uint64_t distance) {
    if (level->iterations == 1)
        level->distance = distance;
    if (level->iterations == 2 && (level->trips = count_trips(level->distance, distance)))
        level->most_trips = level->trips;
    if (level->iterations == PROOF_ITERATIONS && level == under_proof) {
        level->proven = level->trips && ranges_prove(level);
        under_proof = NULL;
    }
    if (is_worth_a_snapshot(level))
        take_snapshot(level);
}

INLINE void count_inner_iterations(Level *level) {
    uint64_t inner = ticks - level->iteration_tick;
    level->iteration_tick = ticks;
    level->warp_sum += inner;
    level->warp_most = MAX(level->warp_most, inner);
    if (level->iterations % WARP == 0)
        end_warp(level, WARP);
}

INLINE void iterate(const uint64_t *loop_words, uint64_t distance) {
    ticks++;
    if (loop_words[LOOP_STATE] == LOOP_NOTED)
        ticks += continue_summary(distance);
    Level *level = running_level(loop_words);
    if (level) {
        level->iterations++;
        if (!level->thinned)
            count_inner_iterations(level);
        if (!(level->iterations & (level->iterations - 1)))
            at_power_of_two(level, distance);
        Stamp stamp = tick();
        level->previous_start = level->iteration_start;
        level->iteration_start = stamp;
    }
    spend_work();
}

static void end(const uint64_t *loop_words) {
    Node *node = (Node *)loop_words[LOOP_RECORD];
    if (loop_words[LOOP_STATE] > LOOP_FOLLOWED)
        end_summary();
    else if (node && node->reentries)
        node->reentries--;
    else if (running_level(loop_words))
        pop(true);
}

static void before_call(const Call *call) {
    judge_doubtful_call();
    doubtful.call = call, doubtful.stamp = now;
    next_review = work;
}

// The loop's inputs follow `types`. Those that came on the stack lie where the frames of callees will be.
EXPORT void portcast_begin(uint64_t *words, uintptr_t word, uintptr_t types, ...) {
    int count = 63 - __builtin_clzl(types), on_stack = MAX(0, count - INPUTS_IN_REGISTERS);
    uintptr_t stack = (uintptr_t)__builtin_frame_address(0) + on_stack * sizeof(uintptr_t);
    va_list values;
    va_start(values, types);
    UNLESS_INTERRUPTING(begin(words, word, (Inputs){types, &values}, stack));
    va_end(values);
}

// At the top of each iteration. `distance` is how far the counter is from its bound.
EXPORT void portcast_bound(uint64_t *words, uintptr_t word, uintptr_t distance) {
    if (portcast_tracing)
        UNLESS_INTERRUPTING(bound(&words[word], distance));
}

// At the end of each iteration. `distance` is how far the counter was from its bound when it began.
EXPORT void portcast_iterate(uint64_t *words, uintptr_t word, uintptr_t distance) {
    if (portcast_tracing)
        UNLESS_INTERRUPTING(iterate(&words[word], distance));
    if (RARE(is_stepping))
        count_step(&words[word], distance);
}

EXPORT void portcast_end(uint64_t *words, uintptr_t word) {
    if (portcast_tracing)
        UNLESS_INTERRUPTING(end(&words[word]));
}

EXPORT void portcast_call(uint64_t *words, uintptr_t word) {
    const Call *call = (const Call *)&words[word];
    if (portcast_tracing && !call->latest)
        UNLESS_INTERRUPTING(before_call(call));
}
