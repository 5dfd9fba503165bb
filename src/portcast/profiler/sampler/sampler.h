// The sampler is preloaded into the native run, and records each thread's call stack on a timer.
//
//   sampler.c  the timers, and what happens at each tick
//   stack.c    walks a call stack
//   output.c   writes the files that analysis/samples.py reads
//   signals.c  keeps the program and the sampler's signals out of each other's way
//   breakpoints.c  counts the steps of a run that is cut short
#pragma once
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE // it would define some of the functions that are wrapped here
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "../../running/preloaded/next.h"

#define SAMPLE_SIGNAL (SIGRTMAX - 3)
enum { MOST_FRAMES = 256 };

// sampler.c
extern bool sampling;

// stack.c. Returns the number of frames of the interrupted code, innermost first.
void prepare_stack_walks(void);
int walk_stack(void *frames[MOST_FRAMES]);

// output.c
void start_output(const char *folder);
bool try_lock_output(void);
void unlock_output(void);
void record_sample(int64_t cpu_nanoseconds, void *const *frames, int depth); // needs the lock
void record_overhead(int64_t cpu_nanoseconds);
void record_thread_end(void);

// signals.c
void take_signal(void (*handler)(int, siginfo_t *, void *));
void take_traps(void (*handler)(int, siginfo_t *, void *));
void unblock_signal(void);
void pass_to_program(int signal, siginfo_t *details, void *context);

// breakpoints.c
extern bool stepping;
extern bool traps_wait; // for the guard, so that they draw more samples than their CPU time accounts for
bool is_sample_of_trap(void *context);

static inline int64_t nanoseconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}
