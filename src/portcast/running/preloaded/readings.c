// The functions by which a program reads a clock, its memory use or a seed.
#include "tape.h"

#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#define IS_TAPED is_taped(__builtin_return_address(0))
static const int64_t BILLION = 1000000000;

static int64_t read_clock(Track track, clockid_t clock) {
    struct timespec now;
    NEXT(clock_gettime)(clock, &now);
    return through_tape(track, now.tv_sec * BILLION + now.tv_nsec);
}

static struct timespec as_timespec(int64_t time) { return (struct timespec){time / BILLION, time % BILLION}; }
static struct timeval as_timeval(int64_t time) {
    return (struct timeval){time / BILLION, time % BILLION / 1000};
}

static void tape_timeval(Track track, struct timeval *time) {
    *time = as_timeval(through_tape(track, time->tv_sec * BILLION + time->tv_usec * 1000));
}

EXPORTED int clock_gettime(clockid_t clock, struct timespec *time) {
    const int failed = NEXT(clock_gettime)(clock, time);
    if (failed || !IS_TAPED)
        return failed;
    const bool is_wall = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
    const bool is_cpu = clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
    const Track track = is_wall ? WALL_CLOCK : is_cpu ? CPU_CLOCK : STEADY_CLOCK;
    *time = as_timespec(through_tape(track, time->tv_sec * BILLION + time->tv_nsec));
    return 0;
}

#if __GLIBC_PREREQ(2, 31)
typedef void Zone;
#else
typedef struct timezone Zone;
#endif

EXPORTED int gettimeofday(struct timeval *time, Zone *zone) {
    struct timeval *volatile given = time; // it may be null, whatever the header says
    const int failed = NEXT(gettimeofday)(time, zone);
    if (!failed && given && IS_TAPED)
        tape_timeval(WALL_CLOCK, time);
    return failed;
}

EXPORTED time_t time(time_t *result) {
    const time_t now = IS_TAPED ? read_clock(WALL_CLOCK, CLOCK_REALTIME) / BILLION : NEXT(time)(NULL);
    return result ? *result = now : now;
}

EXPORTED int timespec_get(struct timespec *time, int base) {
    if (base != TIME_UTC || !IS_TAPED)
        return NEXT(timespec_get)(time, base);
    *time = as_timespec(read_clock(WALL_CLOCK, CLOCK_REALTIME));
    return base;
}

EXPORTED clock_t clock(void) {
    return IS_TAPED ? read_clock(CPU_CLOCK, CLOCK_PROCESS_CPUTIME_ID) / (BILLION / CLOCKS_PER_SEC)
                    : NEXT(clock)();
}

EXPORTED clock_t times(struct tms *spent) {
    const clock_t now = NEXT(times)(spent), tick = BILLION / sysconf(_SC_CLK_TCK);
    if (!IS_TAPED)
        return now;
    if (spent) {
        spent->tms_utime = through_tape(CPU_CLOCK, spent->tms_utime * tick) / tick;
        spent->tms_stime = through_tape(SYSTEM_CLOCK, spent->tms_stime * tick) / tick;
    }
    return read_clock(STEADY_CLOCK, CLOCK_MONOTONIC) / tick;
}

EXPORTED int getrusage(__rusage_who_t who, struct rusage *usage) {
    const int failed = NEXT(getrusage)(who, usage);
    if (failed || !IS_TAPED)
        return failed;
    tape_timeval(CPU_CLOCK, &usage->ru_utime);
    tape_timeval(SYSTEM_CLOCK, &usage->ru_stime);
    long *const figures[] = {&usage->ru_maxrss, &usage->ru_minflt, &usage->ru_majflt, &usage->ru_nvcsw,
                             &usage->ru_nivcsw};
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
        *figures[i] = through_tape(MEMORY, *figures[i]);
    return 0;
}

// Each of these gives the seconds since some moment in the past, which need not be the library's own. MPI's
// programs mostly expect a small number.
static double wall_seconds(const void *caller) {
    static struct timespec first;
    struct timespec now;
    NEXT(clock_gettime)(CLOCK_MONOTONIC, &now);
    if (!first.tv_sec)
        first = now;
    const int64_t time = (now.tv_sec - first.tv_sec) * BILLION + now.tv_nsec - first.tv_nsec;
    return 1e-9 * (is_taped(caller) ? through_tape(STEADY_CLOCK, time) : time);
}

#define WALL_SECONDS(name)                                                                                   \
    EXPORTED double name(void) { return wall_seconds(__builtin_return_address(0)); }
WALL_SECONDS(omp_get_wtime)
WALL_SECONDS(omp_get_wtime_)
WALL_SECONDS(MPI_Wtime)
WALL_SECONDS(mpi_wtime_)
WALL_SECONDS(mpi_wtime_f08_)

static void tape_bytes(unsigned char *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        bytes[i] = through_tape(ENTROPY, bytes[i]);
}

EXPORTED ssize_t getrandom(void *bytes, size_t count, unsigned flags) {
    const ssize_t given = NEXT(getrandom)(bytes, count, flags);
    if (given > 0 && IS_TAPED)
        tape_bytes(bytes, given);
    return given;
}

EXPORTED int getentropy(void *bytes, size_t count) {
    const int failed = NEXT(getentropy)(bytes, count);
    if (!failed && IS_TAPED)
        tape_bytes(bytes, count);
    return failed;
}

// What std::random_device calls. It may ask the processor, and not the C library.
EXPORTED unsigned _ZNSt13random_device9_M_getvalEv(void *device) {
    const unsigned value = NEXT(_ZNSt13random_device9_M_getvalEv)(device);
    return IS_TAPED ? through_tape(ENTROPY, value) : value;
}
