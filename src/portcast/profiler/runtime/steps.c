#include "steps.h"
#include "../../running/preloaded/stop.h"

#include <inttypes.h>

enum { MOST_LOOPS = 64 }; // copies of one loop of the source, which inlining makes

bool is_stepping;
static struct {
    uint64_t function;
    uint32_t index;
} loops[MOST_LOOPS];
static int loop_count;
static uint64_t steps_left, last_distance;

static bool is_step_loop(const Node *node) {
    const Descriptor *d = node->context->descriptor;
    for (int i = 0; i < loop_count; i++)
        if (loops[i].index == node->index && loops[i].function == ((uint64_t)d->id_high << 32 | d->id_low))
            return true;
    return false;
}

// A loop in any state but LOOP_UNTRACED calls its hooks, whether or not anything is being traced.
enum LoopState untraced_state(const Node *node) { return is_step_loop(node) ? LOOP_STEPPING : LOOP_UNTRACED; }

bool is_only_noted(Node *node) {
    if (is_scouting)
        note_first_entry(node);
    else if (node->words[LOOP_STATE] == LOOP_UNTRACED)
        node->words[LOOP_STATE] = untraced_state(node);
    return is_scouting;
}

void count_step(const uint64_t *loop_words, uint64_t distance) {
    const Node *node = (const Node *)loop_words[LOOP_RECORD];
    if (!node || !is_step_loop(node))
        return;
    if (--steps_left) {
        last_distance = distance;
        return;
    }
    dprintf(open_stop_report(), "{\"distances\": [%" PRIu64 ", %" PRIu64 "]}\n", last_distance, distance);
    end_between_steps();
}

__attribute__((constructor)) static void start_stepping(void) {
    char *steps = getenv("PORTCAST_STEPS"), *rest = getenv("PORTCAST_STEP_LOOPS");
    if (!steps || !rest)
        return;
    steps_left = strtoull(steps, NULL, 10);
    for (; *rest && loop_count < MOST_LOOPS; loop_count++) {
        loops[loop_count].function = strtoull(rest, &rest, 10);
        loops[loop_count].index = strtoul(rest, &rest, 10);
    }
    is_stepping = true;
}
