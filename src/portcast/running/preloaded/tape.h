// What a program learns from outside, other than from files, is recorded in one run and replayed in others.
// So its timers print the same, its seeds are the same, and a loop that runs for a set time does the same
// work.
#pragma once
#define _GNU_SOURCE
#include <stdbool.h>
#include <stdint.h>

#include "next.h"

typedef enum {
    WALL_CLOCK,
    STEADY_CLOCK,
    CPU_CLOCK,
    SYSTEM_CLOCK,
    CLOCKS,
    MEMORY = CLOCKS,
    ENTROPY,
    TRACKS
} Track;

// Whether code at this address is the program's own or its language's. MPI, for one, needs the true time.
bool is_taped(const void *caller);

// What the program gets in place of this value. Clocks are in nanoseconds.
int64_t through_tape(Track track, int64_t value);
