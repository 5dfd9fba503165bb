// What every file of the runtime needs: its own memory, a lock, and a guard against signal handlers.
// docs/contributing/tracer.md explains how the runtime traces a run.
#pragma once
#define _GNU_SOURCE
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "layout.h"

#define EXPORT __attribute__((visibility("default")))
#define INTERNAL extern __attribute__((visibility("hidden")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))
#define RARE(condition) __builtin_expect(!!(condition), 0)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum { MOST_IDS = UINT16_MAX }; // cells and pages name sites and arrays in 16 bits

INTERNAL bool recording; // this process will write a trace
INTERNAL THREAD_LOCAL bool in_runtime;

// Every way into the runtime goes through this. A signal handler that interrupts the runtime would find its
// records half changed and its lock held, so what such a handler does is not recorded.
#define UNLESS_INTERRUPTING(statement)                                                                       \
    do {                                                                                                     \
        if (!RARE(in_runtime)) {                                                                             \
            in_runtime = true;                                                                               \
            __atomic_signal_fence(__ATOMIC_SEQ_CST);                                                         \
            statement;                                                                                       \
            __atomic_signal_fence(__ATOMIC_SEQ_CST);                                                         \
            in_runtime = false;                                                                              \
        }                                                                                                    \
    } while (0)

// The lock guards what all threads share: contexts, the records of sites and loops, and arrays.
void lock(void), unlock(void);
void *allocate_locked(size_t bytes); // zeroed and never freed; the caller holds the lock
void *allocate(size_t bytes);        // the same, for a caller that does not
void *reserve(size_t bytes);         // zeroed pages that cost nothing until they are touched
