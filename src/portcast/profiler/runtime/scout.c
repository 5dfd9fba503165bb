// A thread of its own ends the run, wherever the program is. Nothing is traced, so the run is nearly as fast
// as a native one.
#include "steps.h"
#include "../../running/preloaded/stop.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <sys/file.h>
#include <time.h>

#define HOLD_SIGNAL (SIGRTMAX - 3) // the sampler's, which is not loaded here
enum { POLL_MICROSECONDS = 5000, HOLD_TRIES = 200, MOST_WAITS = 12000 };

typedef struct Entered {
    const Node *node;
    double seconds;
    struct Entered *next;
} Entered;

bool is_scouting;
static Entered *entered;
static double limit_seconds;
static int running_file = -1; // each process holds a shared lock on it until its records are written
static pthread_t main_thread;
static volatile sig_atomic_t is_held;

static double cpu_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

void note_first_entry(Node *node) {
    Entered *one = allocate(sizeof *one);
    lock();
    *one = (Entered){node, cpu_seconds(), entered};
    entered = one;
    unlock();
    node->words[LOOP_NEXT_DUE] = UINT64_MAX;
}

// The counters must stand still while they are written, and the runtime's lock must be free.
static void hold(int signal __attribute__((unused))) {
    if (in_runtime)
        return;
    is_held = true;
    for (;;)
        pause();
}

static void hold_main_thread(void) {
    struct sigaction action = {.sa_handler = hold, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(HOLD_SIGNAL, &action, NULL);
    for (int tries = 0; !is_held && tries < HOLD_TRIES; tries++) {
        pthread_kill(main_thread, HOLD_SIGNAL);
        usleep(POLL_MICROSECONDS);
    }
}

// The program may have chosen a locale with a decimal comma, so no number has a fraction.
static void write_report(void) {
    const int file = open_stop_report();
    dprintf(file, "{\"seconds\": %.0fe-9, \"loops\": [", 1e9 * cpu_seconds());
    for (const Entered *one = entered; one; one = one->next) {
        const Descriptor *d = one->node->context->descriptor;
        dprintf(file, "[%" PRIu64 ", %" PRIu32 ", %.0fe-9, %" PRId64 "]%s",
                (uint64_t)d->id_high << 32 | d->id_low, one->node->index, 1e9 * one->seconds,
                (int64_t)(tests_of(one->node) - entries_of(one->node)), one->next ? ", " : "");
    }
    dprintf(file, "]}\n");
}

static void *watch(void *unused __attribute__((unused))) {
    while (cpu_seconds() < limit_seconds && !has_any_stopped())
        usleep(4 * POLL_MICROSECONDS);
    hold_main_thread();
    write_report();
    portcast_write_records();
    // An MPI launcher kills all ranks as soon as one ends.
    flock(running_file, LOCK_UN);
    for (int waits = 0; flock(running_file, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK && waits < MOST_WAITS;
         waits++)
        usleep(POLL_MICROSECONDS);
    end_process();
}

static void start_watching(void) {
    const int program_errno = errno;
    close(running_file); // a forked child needs a lock of its own
    flock(running_file = open_stop_file("running", O_RDWR | O_CREAT), LOCK_SH);
    entered = NULL;
    main_thread = pthread_self();
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_create(&(pthread_t){0}, NULL, watch, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = program_errno;
}

__attribute__((constructor)) static void start_scouting(void) {
    const char *milliseconds = getenv("PORTCAST_SCOUT");
    if (!milliseconds)
        return;
    if (has_any_stopped()) // this may run before the constructor of preloaded/stop.c
        end_process();
    limit_seconds = atoll(milliseconds) / 1e3;
    is_scouting = true;
    pthread_atfork(NULL, NULL, start_watching);
    start_watching();
}
