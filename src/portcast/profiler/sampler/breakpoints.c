// Counts the steps of a native program, whatever compiled it, and ends it after $PORTCAST_STEPS of them.
//
// $PORTCAST_BREAKPOINTS is a file that stopping/breakpoints.py writes. Each line has a side, whether
// other threads pass it too, an address and a file of code. Every step runs an *opening* instruction first,
// and a *closing* one later. Only one side has its breakpoints in place, and the first that is hit moves them
// to the other. So a step costs two traps, and counts once however often it runs either side, and however the
// compiler has copied or unrolled the loop.
#include "sampler.h"

#include "../../running/preloaded/stop.h"

#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#if defined __x86_64__
typedef uint8_t Instruction; // its first byte
static const Instruction TRAP = 0xcc;
#define COUNTER(context) (((ucontext_t *)(context))->uc_mcontext.gregs[REG_RIP])
#define REGISTERS(context) (((ucontext_t *)(context))->uc_mcontext.gregs)
enum { TRAP_ADVANCES = 1, GENERAL_REGISTERS = REG_RIP };
#elif defined __aarch64__
typedef uint32_t Instruction;
static const Instruction TRAP = 0xd4200000; // brk #0
#define COUNTER(context) (((ucontext_t *)(context))->uc_mcontext.pc)
#define REGISTERS(context) (((ucontext_t *)(context))->uc_mcontext.regs)
enum { TRAP_ADVANCES = 0, GENERAL_REGISTERS = 31 };
#endif

enum { OPENING, CLOSING, MOST_BREAKPOINTS = 1 << 16, LONGEST_WAIT_NANOSECONDS = 2000000000 };

typedef struct {
    Instruction *at, original;
    int side, is_shared, line; // the line is that of the file that lists it
    int64_t hits;
} Breakpoint;

bool stepping, traps_wait;
static Breakpoint breakpoints[MOST_BREAKPOINTS];
static int count, armed;
static int64_t steps, wanted_steps;
static uintptr_t trapped_at, trapped_registers[GENERAL_REGISTERS];
static const void *stepping_thread;
static __thread __attribute__((tls_model("initial-exec"))) char this_thread;
static int64_t cpu_nanoseconds[3],
    wall_nanoseconds[3]; // as the first step begins, the middle one, and at the end

static void arm(int side) {
    armed = side;
    for (Breakpoint *one = breakpoints; one < breakpoints + count; one++) {
        *one->at = one->side == side ? TRAP : one->original;
        __builtin___clear_cache((char *)one->at, (char *)(one->at + 1));
    }
}

static _Noreturn void fail(const char *why) {
    static bool has_failed;
    while (__atomic_test_and_set(&has_failed, __ATOMIC_RELAXED))
        pause();
    dprintf(open_stop_report(), "{\"failure\": \"%s\"}\n", why);
    end_process();
}

static _Noreturn void stop(void) {
    arm(-1);
    const int file = open_stop_report();
    dprintf(file, "{\"times\": [");
    for (int i = 0; i < 3; i++)
        dprintf(file, "%s[%" PRId64 ", %" PRId64 "]", i ? ", " : "", cpu_nanoseconds[i], wall_nanoseconds[i]);
    dprintf(file, "], \"hits\": [[0, 0]");
    for (const Breakpoint *one = breakpoints; one < breakpoints + count; one++)
        if (one->hits)
            dprintf(file, ", [%d, %" PRId64 "]", one->line, one->hits);
    dprintf(file, "], \"flushes_fortran\": %d, \"traps_wait\": %d}\n", fortran_flush() != NULL, traps_wait);
    end_between_steps();
}

static void note_time(int moment) {
    cpu_nanoseconds[moment] = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    wall_nanoseconds[moment] = nanoseconds(CLOCK_MONOTONIC);
}

static void open_step(Breakpoint *hit) {
    if (steps == 0 || steps == wanted_steps / 2 || steps == wanted_steps)
        note_time(steps == wanted_steps ? 2 : steps > 0);
    if (steps++ == wanted_steps)
        stop();
    hit->hits++;
}

// The main thread enters the same OpenMP region, and takes the breakpoint away.
static void wait_for_main_thread(const Breakpoint *hit) {
    const int64_t started = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    while (__atomic_load_n(hit->at, __ATOMIC_RELAXED) == TRAP) {
        if (nanoseconds(CLOCK_THREAD_CPUTIME_ID) - started > LONGEST_WAIT_NANOSECONDS)
            fail("threads");
        sched_yield();
    }
}

static void on_trap(int signal __attribute__((unused)), siginfo_t *details __attribute__((unused)),
                    void *context) {
    const uintptr_t address = COUNTER(context) - TRAP_ADVANCES;
    Breakpoint *hit = breakpoints;
    while (hit < breakpoints + count && (uintptr_t)hit->at != address)
        hit++;
    if (hit == breakpoints + count)
        fail("trap");
    if (hit->is_shared && syscall(SYS_gettid) != getpid()) {
        wait_for_main_thread(hit);
        COUNTER(context) = address;
        return;
    }
    const void *first = NULL;
    if (!__atomic_compare_exchange_n(&stepping_thread, &first, &this_thread, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED) &&
        first != &this_thread)
        fail("threads");
    if (armed == OPENING)
        open_step(hit);
    arm(armed == OPENING ? CLOSING : OPENING);
    COUNTER(context) = trapped_at = address;
    memcpy(trapped_registers, REGISTERS(context), sizeof trapped_registers);
}

// A sample that falls due during a trap is taken when the trap returns, before the program has moved on.
bool is_sample_of_trap(void *context) {
    return stepping && (uintptr_t)COUNTER(context) == trapped_at &&
           !memcmp(trapped_registers, REGISTERS(context), sizeof trapped_registers);
}

static int add_breakpoints(struct dl_phdr_info *module, size_t size __attribute__((unused)), void *list) {
    char loaded[PATH_MAX], named[PATH_MAX];
    if (!realpath(*module->dlpi_name ? module->dlpi_name : "/proc/self/exe", loaded))
        return 0;
    const uintptr_t page_bytes = getpagesize();
    uintptr_t address;
    rewind(list);
    for (int side, is_shared, line = 0;
         fscanf(list, "%d %d %lx %4095[^\n]", &side, &is_shared, &address, named) == 4; line++) {
        if (strcmp(named, loaded) || count == MOST_BREAKPOINTS)
            continue;
        address += module->dlpi_addr;
        if (mprotect((void *)(address & -page_bytes), page_bytes, PROT_READ | PROT_WRITE | PROT_EXEC))
            fail("protected");
        breakpoints[count++] =
            (Breakpoint){(Instruction *)address, *(Instruction *)address, side, is_shared, line, 0};
    }
    return 0;
}

static bool is_under_ptrace(void) {
    char status[4096] = "";
    const int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    const bool is_traced = read(file, status, sizeof status - 1) > 0 && !strstr(status, "TracerPid:\t0\n");
    close(file);
    return is_traced;
}

__attribute__((constructor)) static void start_stepping(void) {
    const int program_errno = errno;
    const char *path = getenv("PORTCAST_BREAKPOINTS"), *wanted = getenv("PORTCAST_STEPS");
    FILE *list = path && wanted ? fopen(path, "r") : NULL;
    if (list) {
        wanted_steps = atoll(wanted);
        dl_iterate_phdr(add_breakpoints, list);
        fclose(list);
    }
    if (count) {
        take_traps(on_trap);
        stepping = true, traps_wait = is_under_ptrace();
        arm(OPENING);
    }
    errno = program_errno;
}
