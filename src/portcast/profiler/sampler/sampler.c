// Each thread's timers, and what happens when one fires.
//
// A timer on CPU time fires only at the kernel's tick, about 250 times a second. So a running thread has a
// timer on wall time, and each sample is weighted by the CPU time since the last. A thread that waits, such
// as a shell, changes to the timer on CPU time: waking it for samples would cost time that is not the
// program's.
#include "sampler.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    FAST_NANOSECONDS = 500000,
    SLOW_NANOSECONDS = 5000000,
    FAST_SAMPLES = 10000, // enough for shares within 1%; the slow period then keeps files small
    IDLE_NANOSECONDS = FAST_NANOSECONDS / 4, // a period with less CPU time than this was spent waiting
    IDLE_PERIODS = 3,                        // in a row; fewer may mean only that the machine is busy
};

bool sampling;

static __thread __attribute__((tls_model("initial-exec"))) struct {
    timer_t wall_timer, cpu_timer;
    int64_t sampled_nanoseconds; // the thread's CPU time when its last sample ended
    int64_t samples;
    int idle_periods;
    bool has_timers;
} self;

static void set_timer(timer_t timer, long first, long period) {
    timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, first}, .it_interval = {0, period}}, NULL);
}

static void run_wall_timer(void) {
    long period = self.samples < FAST_SAMPLES ? FAST_NANOSECONDS : SLOW_NANOSECONDS;
    set_timer(self.wall_timer, period, period);
}

static void choose_timer(int64_t worked_nanoseconds) {
    bool was_asleep = self.idle_periods == IDLE_PERIODS;
    self.idle_periods = was_asleep || worked_nanoseconds >= IDLE_NANOSECONDS ? 0 : self.idle_periods + 1;
    self.samples += !self.idle_periods;
    if (self.idle_periods == IDLE_PERIODS) {
        set_timer(self.wall_timer, 0, 0);
        set_timer(self.cpu_timer, FAST_NANOSECONDS, 0);
    } else if (was_asleep || self.samples == FAST_SAMPLES) {
        run_wall_timer();
    }
}

static void on_timer(int signal, siginfo_t *details, void *context) {
    if (details->si_code != SI_TIMER || details->si_value.sival_ptr != &sampling) {
        pass_to_program(signal, details, context);
        return;
    }
    const bool is_in_trap = is_sample_of_trap(context);
    int program_errno = errno;
    int64_t entered = nanoseconds(CLOCK_THREAD_CPUTIME_ID), worked = entered - self.sampled_nanoseconds;
    choose_timer(worked);
    if (is_in_trap && !traps_wait) {
        self.sampled_nanoseconds = entered;
        record_overhead(worked);
    } else if (!is_in_trap && try_lock_output()) { // otherwise the next sample stands for this time too
        void *frames[MOST_FRAMES];
        record_sample(worked, frames, walk_stack(frames));
        unlock_output();
        self.sampled_nanoseconds = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        record_overhead(self.sampled_nanoseconds - entered);
    }
    errno = program_errno;
}

static void start_thread(void) {
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL, .sigev_value.sival_ptr = &sampling};
    event._sigev_un._tid = syscall(SYS_gettid);
    self.sampled_nanoseconds = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    self.idle_periods = 0;
    unblock_signal();
    self.has_timers = !timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &self.cpu_timer) &&
                      !timer_create(CLOCK_MONOTONIC, &event, &self.wall_timer);
    if (self.has_timers)
        run_wall_timer();
}

static void stop_thread(void *unused __attribute__((unused))) {
    if (self.has_timers) {
        timer_delete(self.wall_timer);
        timer_delete(self.cpu_timer);
    }
    record_thread_end();
}

__attribute__((constructor)) static void start(void) {
    const char *folder = getenv("PORTCAST_SAMPLES");
    if (!folder)
        return;
    prepare_stack_walks();
    start_output(folder);
    take_signal(on_timer);
    sampling = true;
    pthread_atfork(NULL, NULL, start_thread); // a forked child inherits no timer
    start_thread();
}

typedef struct {
    void *(*routine)(void *);
    void *argument;
} Thread;

static void *run_thread(void *allocated) {
    Thread thread = *(Thread *)allocated;
    free(allocated);
    void *result;
    start_thread();
    pthread_cleanup_push(stop_thread, NULL);
    result = thread.routine(thread.argument);
    pthread_cleanup_pop(1);
    return result;
}

EXPORTED int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                            void *argument) {
    Thread *thread = sampling ? malloc(sizeof *thread) : NULL;
    if (!thread)
        return NEXT(pthread_create)(id, attributes, routine, argument);
    *thread = (Thread){routine, argument};
    int failure = NEXT(pthread_create)(id, attributes, run_thread, thread);
    if (failure)
        free(thread);
    return failure;
}
