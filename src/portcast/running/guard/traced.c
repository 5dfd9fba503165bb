// Guards a command through ptrace(2), which can give a system call another path.
#include "guard.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct user_regs_struct Registers;
typedef unsigned long long Word;
enum { RED_ZONE = 128, STOP_EVENT = 128, EXIT_KILL = 1 << 20, NO_FILTER = 125 };

static bool move_registers(int request, pid_t task, long set, void *data, size_t bytes) {
    return !ptrace(request, task, set, &(struct iovec){data, bytes});
}

#if defined __x86_64__
enum { FIRST_KEPT_ARGUMENT = 0 };
static Word *argument(Registers *r, int place) {
    return (Word *[]){&r->rdi, &r->rsi, &r->rdx, &r->r10, &r->r8, &r->r9}[place];
}
static long number_of(const Registers *r) { return r->orig_rax; }
static Word stack_of(const Registers *r) { return r->rsp; }
static void answer(pid_t task __attribute__((unused)), Registers *r, int failure) {
    r->orig_rax = -1, r->rax = -failure;
}
#elif defined __aarch64__
enum { FIRST_KEPT_ARGUMENT = 1, SYSTEM_CALL_SET = 0x404 }; // the first one's register holds the result
static Word *argument(Registers *r, int place) { return &r->regs[place]; }
static long number_of(const Registers *r) { return r->regs[8]; }
static Word stack_of(const Registers *r) { return r->sp; }
static void answer(pid_t task, Registers *r, int failure) {
    move_registers(PTRACE_SETREGSET, task, SYSTEM_CALL_SET, &(int){-1}, sizeof(int));
    r->regs[0] = -failure;
}
#endif

// A redirected call gets its arguments back when it returns, as its caller expects.
typedef struct Redirected {
    struct Redirected *next;
    pid_t task;
    uint64_t arguments[6];
} Redirected;

static Redirected *redirected;

static void restore(pid_t task, bool is_returning) {
    Redirected **place = &redirected;
    while (*place && (*place)->task != task)
        place = &(*place)->next;
    Redirected *found = *place;
    Registers registers;
    if (!found)
        return;
    if (is_returning && move_registers(PTRACE_GETREGSET, task, NT_PRSTATUS, &registers, sizeof registers)) {
        for (int i = FIRST_KEPT_ARGUMENT; i < 6; i++)
            *argument(&registers, i) = found->arguments[i];
        move_registers(PTRACE_SETREGSET, task, NT_PRSTATUS, &registers, sizeof registers);
    }
    *place = found->next;
    free(found);
}

// If they lie past the stack's end, process_vm_writev does not make it grow, and a request of ptrace does.
static bool put_bytes(pid_t task, Word address, char *data, size_t bytes) {
    const struct iovec here = {data, bytes}, there = {(void *)address, bytes};
    ptrace(PTRACE_PEEKDATA, task, address, 0);
    return process_vm_writev(task, &here, 1, &there, 1, 0) == (ssize_t)bytes;
}

// Returns the request with which the task goes on. New paths are put below its stack.
static int on_call(pid_t task) {
    static Call call;
    Registers registers;
    Redirected saved = {.next = redirected, .task = task};
    if (!move_registers(PTRACE_GETREGSET, task, NT_PRSTATUS, &registers, sizeof registers))
        return PTRACE_CONT;
    for (int i = 0; i < 6; i++)
        saved.arguments[i] = *argument(&registers, i);
    examine(&call, task, number_of(&registers), saved.arguments);
    Word top = stack_of(&registers) - RED_ZONE;
    bool is_changed = false;
    for (int i = 0; i < call.count; i++) {
        Decision *decision = &call.paths[i].decision;
        if (*decision->instead) {
            const size_t bytes = strlen(decision->instead) + 1;
            *argument(&registers, call.paths[i].argument) = top -= bytes;
            if (!put_bytes(task, top, decision->instead, bytes) && errno != ESRCH) {
                report("failed %d %s\n", errno, call.paths[i].given);
                decision->is_skipped = true, decision->failure = EFAULT;
            }
        }
        if (decision->is_skipped)
            answer(task, &registers, decision->failure);
        is_changed |= *decision->instead || decision->is_skipped;
    }
    if (!is_changed)
        return PTRACE_CONT;
    move_registers(PTRACE_SETREGSET, task, NT_PRSTATUS, &registers, sizeof registers);
    redirected = memcpy(malloc(sizeof saved), &saved, sizeof saved);
    return PTRACE_SYSCALL;
}

static void on_stop(pid_t task, int status) {
    const int event = status >> 16, signal = WSTOPSIG(status);
    if (event == PTRACE_EVENT_SECCOMP)
        ptrace(on_call(task), task, 0, 0);
    else if (event == STOP_EVENT && signal != SIGTRAP)
        ptrace(PTRACE_LISTEN, task, 0, 0);
    else {
        const bool is_returning = signal == (SIGTRAP | 0x80);
        restore(task, is_returning);
        ptrace(PTRACE_CONT, task, 0, event || is_returning ? 0 : signal);
    }
}

bool run_traced(char **command, int *status, struct rusage *usage) {
    int ready[2], filtered[2];
    if (pipe2(ready, O_CLOEXEC) || pipe2(filtered, O_CLOEXEC))
        return false;
    const pid_t child = fork();
    char word;
    if (!child) {
        close(ready[1]);
        if (read(ready[0], &word, 1) != 1 || install_filter(true) || write(filtered[1], "", 1) != 1)
            _exit(NO_FILTER);
        become(command);
    }
    const long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK |
                         PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | EXIT_KILL;
    close(filtered[1]);
    const bool is_seized =
        child > 0 && !ptrace(PTRACE_SEIZE, child, 0, options) && write(ready[1], "", 1) == 1;
    close(ready[1]);
    if (!is_seized) {
        waitpid(child, NULL, 0);
        return false;
    }
    for (pid_t task; (task = wait4(-1, status, __WALL, usage)) > 0 || errno == EINTR;) {
        if (task > 0 && WIFSTOPPED(*status))
            on_stop(task, *status);
        else if (task == child)
            break;
        else
            restore(task, false);
    }
    // Only now, since a child that gets a signal before it has written waits for the loop above.
    return read(filtered[0], &word, 1) == 1;
}
