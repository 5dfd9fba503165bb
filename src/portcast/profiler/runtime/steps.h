// Ends an instrumented run early, for `--stop-after`. profiler/stopping/ explains the runs.
#pragma once
#include "records.h"

// scout.c: a run that only counts, and ends after $PORTCAST_SCOUT milliseconds of CPU time.
INTERNAL bool is_scouting;
void note_first_entry(Node *node);

// steps.c: a run that ends after $PORTCAST_STEPS iterations of the loops in $PORTCAST_STEP_LOOPS.
INTERNAL bool is_stepping;
enum LoopState untraced_state(const Node *node);
void count_step(const uint64_t *loop_words, uint64_t distance);

// At a loop's entry in either kind of run. Returns whether that is all that is to be done there.
bool is_only_noted(Node *node);
