// Decides which invocations are traced, and for how long. No choice here can clear a loop: only an invocation
// that was checked to its end or proven counts as checked, and the profile says how many were.
#pragma once
#include "changes.h"

// For an entry that is due. It also sets when the next one is.
Purpose purpose_of_entry(Node *node, Inputs inputs);

bool is_wanted_in_passing(const Node *node);
bool is_proof_likely(const Node *node);
bool is_worth_a_snapshot(const Level *level);
bool is_run_short(void); // every invocation so far of a loop with an open verdict is traced

// The first of these also gives up on a loop that is not worth the cost.
bool needs_checking(Level *level);
bool needs_measuring(const Level *level);
bool is_ready_to_skip_loads(const Level *level);

void note_cost(const Level *level);                // when its measuring ends
void note_outcome(const Level *level, bool ended); // when its tracing ends
