// Notices when a loop's invocations change in kind, so that a verdict from earlier ones may no longer hold.
//
// Inputs are known before an invocation runs: its pointers, bounds and other integers, in registers or at
// fixed addresses. Behaviour is known only afterwards: which blocks ran, and whether an index array was
// written in between. Each is sorted into a few classes, and a class not seen before is a change.
#pragma once
#include "arrays.h"

#include <stdarg.h>

typedef struct {
    bool inputs, behaviour;
} Changes;

// Those in registers, as `portcast_begin` gets them.
typedef struct {
    uintptr_t types;
    va_list *values;
} Inputs;

Changes look_for_changes(Node *node, Inputs inputs); // as an invocation begins
void learn_from(const Level *level);                 // as one that was traced for its verdict ends
uint64_t cost_of_looking(const Node *node);          // roughly, in units of work
