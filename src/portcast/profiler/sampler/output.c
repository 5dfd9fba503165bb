// Writes two files into $PORTCAST_SAMPLES for each program that runs, named by its process and starting time.
//
// NAME.stacks holds 64-bit words: for each sample the CPU nanoseconds that it stands for, its depth, and its
// return addresses. NAME.modules holds one line of JSON with the program's times, and then a line for each
// range of code that was loaded. No file stays open, because the program may close every descriptor.
#include "sampler.h"

#include "../../running/preloaded/rank.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "../runtime/peak.h"
#include "leaving.h"

enum {
    BUFFER_WORDS = 1 << 15,
    LOCK_TRIES = 10000, // the holder may be this very thread, if a signal handler ends the program
};

static char folder[PATH_MAX];
static pid_t process;
static bool forked, locked;
static int64_t started_nanoseconds, earlier_cpu_nanoseconds; // CPU time is carried over an exec
static int64_t overhead_nanoseconds, ended_threads_queued_nanoseconds;
static uint64_t buffer[BUFFER_WORDS];
static size_t buffered;

bool try_lock_output(void) { return !__atomic_test_and_set(&locked, __ATOMIC_ACQUIRE); }

void unlock_output(void) { __atomic_clear(&locked, __ATOMIC_RELEASE); }

static int open_output(const char *suffix, int mode) {
    char path[sizeof folder + 64];
    snprintf(path, sizeof path, "%s/%d-%" PRId64 ".%s", folder, (int)process, started_nanoseconds, suffix);
    return open(path, O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0600);
}

static void flush_samples(void) {
    int file = open_output("stacks", O_APPEND);
    // On a full disk samples are lost, and their time is reported as unanalysed.
    ssize_t written __attribute__((unused)) = write(file, buffer, buffered * sizeof *buffer);
    close(file);
    buffered = 0;
}

void record_sample(int64_t cpu_nanoseconds, void *const *frames, int depth) {
    if (!depth)
        return;
    if (buffered + 2 + depth > BUFFER_WORDS)
        flush_samples();
    buffer[buffered++] = cpu_nanoseconds;
    buffer[buffered++] = depth;
    for (int i = 0; i < depth; i++)
        buffer[buffered++] = (uintptr_t)frames[i];
}

void record_overhead(int64_t cpu_nanoseconds) {
    __atomic_fetch_add(&overhead_nanoseconds, cpu_nanoseconds, __ATOMIC_RELAXED);
}

// How long this thread has waited for a core. That is the machine's load, and not the program's waiting.
static int64_t queued_nanoseconds(void) {
    char text[96] = "";
    int64_t queued = 0;
    int file = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    if (read(file, text, sizeof text - 1) > 0)
        sscanf(text, "%*s %" SCNd64, &queued);
    close(file);
    return queued;
}

void record_thread_end(void) {
    __atomic_fetch_add(&ended_threads_queued_nanoseconds, queued_nanoseconds(), __ATOMIC_RELAXED);
}

static void start_process(void) {
    process = getpid();
    started_nanoseconds = nanoseconds(CLOCK_MONOTONIC);
    earlier_cpu_nanoseconds = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    overhead_nanoseconds = ended_threads_queued_nanoseconds = buffered = 0;
    unlock_output();
}

static void start_child(void) {
    forked = true;
    start_process();
}

void start_output(const char *wanted) {
    snprintf(folder, sizeof folder, "%s", wanted);
    pthread_atfork(NULL, NULL, start_child);
    start_process();
}

static int write_module(struct dl_phdr_info *module, size_t size __attribute__((unused)), void *file) {
    char resolved[PATH_MAX];
    const char *path = realpath(*module->dlpi_name ? module->dlpi_name : "/proc/self/exe", resolved);
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD && part->p_flags & PF_X)
            dprintf(*(int *)file, "%lu %lu %lu %s\n", module->dlpi_addr + part->p_vaddr, part->p_memsz,
                    module->dlpi_addr, path ? path : module->dlpi_name);
    return 0;
}

static void write_times(int file, bool by_exec) {
    int64_t cpu = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - earlier_cpu_nanoseconds;
    dprintf(file,
            "{\"process\": %d, \"only_launched\": %d, \"started\": %" PRId64 ", \"ended\": %" PRId64
            ", \"cpu\": %" PRId64 ", \"overhead\": %" PRId64 ", \"queued\": %" PRId64
            ", \"peak_bytes\": %lld, \"rank\": %d}\n",
            (int)process, forked && by_exec, started_nanoseconds, nanoseconds(CLOCK_MONOTONIC), cpu,
            overhead_nanoseconds, queued_nanoseconds() + ended_threads_queued_nanoseconds, peak_bytes(),
            mpi_rank());
}

static void before_leaving(bool by_exec) {
    if (process != getpid()) // not sampling, or a vfork child, which shares its parent's memory
        return;
    for (int tries = 0; !try_lock_output() && tries < LOCK_TRIES; tries++)
        sched_yield();
    flush_samples();
    int file = open_output("modules", O_TRUNC);
    write_times(file, by_exec);
    dl_iterate_phdr(write_module, &file);
    close(file);
    if (by_exec) // it may fail; otherwise the lock is kept, so that nothing more is recorded
        unlock_output();
}

__attribute__((destructor)) static void at_exit(void) { before_leaving(false); }

// Addresses are matched to files at the end, so files stay loaded. POSIX allows dlclose to do nothing.
EXPORTED int dlclose(void *handle __attribute__((unused))) { return 0; }
