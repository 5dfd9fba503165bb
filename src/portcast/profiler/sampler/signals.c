// Keeps the sampler's signal working whatever the program does with signals, and keeps it out of the
// program's waits.
#include "sampler.h"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/msg.h>
#include <sys/select.h>
#include <sys/sem.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

// Handlers. The program's own choice for one of the sampler's signals is remembered here, and never
// installed. Fortran's run-time libraries ask for SIGTRAP, to print a backtrace.

static struct sigaction program_action, program_trap_action;

static struct sigaction *remembered(int signal) {
    return sampling && signal == SAMPLE_SIGNAL ? &program_action
           : stepping && signal == SIGTRAP     ? &program_trap_action
                                               : NULL;
}

static void take(int signal, void (*handler)(int, siginfo_t *, void *), struct sigaction *before) {
    struct sigaction ours = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
    // No handler of the program's may run inside ours: it might jump out, or end the process, mid-sample.
    sigfillset(&ours.sa_mask);
    sigdelset(&ours.sa_mask, SIGSEGV);
    sigaction(signal, &ours, before);
}

void take_signal(void (*handler)(int, siginfo_t *, void *)) { take(SAMPLE_SIGNAL, handler, &program_action); }

void take_traps(void (*handler)(int, siginfo_t *, void *)) { take(SIGTRAP, handler, &program_trap_action); }

void pass_to_program(int signal, siginfo_t *details, void *context) {
    if (program_action.sa_handler == SIG_DFL || program_action.sa_handler == SIG_IGN)
        return;
    if (program_action.sa_flags & SA_SIGINFO)
        program_action.sa_sigaction(signal, details, context);
    else
        program_action.sa_handler(signal);
}

EXPORTED int sigaction(int signal, const struct sigaction *action, struct sigaction *before) {
    struct sigaction *kept = remembered(signal);
    if (!kept)
        return NEXT(sigaction)(signal, action, before);
    struct sigaction replaced = *kept;
    if (action)
        *kept = *action;
    if (before)
        *before = replaced;
    return 0;
}

#define SETS_HANDLER(name)                                                                                   \
    EXPORTED sighandler_t name(int number, sighandler_t handler) {                                           \
        struct sigaction *kept = remembered(number);                                                         \
        if (!kept)                                                                                           \
            return NEXT(name)(number, handler);                                                              \
        sighandler_t before = kept->sa_handler;                                                              \
        *kept = (struct sigaction){.sa_handler = handler};                                                   \
        return before;                                                                                       \
    }

SETS_HANDLER(signal)
SETS_HANDLER(__sysv_signal) // what `signal` means under a strict -std

// Masks. The program can neither block the signal nor wait for it.

static const sigset_t *changed(const sigset_t *set, int (*change)(sigset_t *, int), sigset_t *copy) {
    if (!set)
        return set;
    *copy = *set;
    if (sampling)
        change(copy, SAMPLE_SIGNAL);
    if (stepping) // a trap that is blocked kills the process
        sigdelset(copy, SIGTRAP);
    return copy;
}

#define WITH_OURS(set) changed(set, sigaddset, &(sigset_t){0})
#define WITHOUT_OURS(set) changed(set, sigdelset, &(sigset_t){0})

// Returns whether the signal was blocked before.
static bool mask_signal(int how) {
    sigset_t ours, before;
    sigemptyset(&ours);
    sigaddset(&ours, SAMPLE_SIGNAL);
    NEXT(pthread_sigmask)(how, &ours, &before);
    return sigismember(&before, SAMPLE_SIGNAL);
}

void unblock_signal(void) { mask_signal(SIG_UNBLOCK); }

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *before) {
    return NEXT(pthread_sigmask)(how, WITHOUT_OURS(set), before);
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *before) {
    return NEXT(sigprocmask)(how, WITHOUT_OURS(set), before);
}

EXPORTED int signalfd(int file, const sigset_t *set, int flags) {
    return NEXT(signalfd)(file, WITHOUT_OURS(set), flags);
}

// Waits. SA_RESTART does not restart these calls (see signal(7)), so a sample would cut them short. That
// holds for those on sockets once a timeout is set.

#define UNINTERRUPTED(type, name, parameters, ...)                                                           \
    EXPORTED type name parameters {                                                                          \
        bool was_blocked = mask_signal(SIG_BLOCK);                                                           \
        type result = NEXT(name)(__VA_ARGS__);                                                               \
        if (!was_blocked)                                                                                    \
            unblock_signal();                                                                                \
        return result;                                                                                       \
    }

typedef const struct timespec *Time;
typedef const sigset_t *Signals;

// Declared only under _FORTIFY_SOURCE, or by newer versions of glibc.
int __poll_chk(struct pollfd *, nfds_t, int, size_t);
int __ppoll_chk(struct pollfd *, nfds_t, Time, Signals, size_t);
ssize_t __recv_chk(int, void *, size_t, size_t, int);
int epoll_pwait2(int, struct epoll_event *, int, Time, Signals);
int sem_clockwait(sem_t *, clockid_t, Time);
int thrd_sleep(Time, struct timespec *);

// clang-format off
UNINTERRUPTED(unsigned, sleep, (unsigned seconds), seconds)
UNINTERRUPTED(int, usleep, (useconds_t microseconds), microseconds)
UNINTERRUPTED(int, nanosleep, (Time time, struct timespec *left), time, left)
UNINTERRUPTED(int, thrd_sleep, (Time time, struct timespec *left), time, left)
UNINTERRUPTED(int, clock_nanosleep, (clockid_t clock, int flags, Time time, struct timespec *left),
              clock, flags, time, left)

UNINTERRUPTED(int, pause, (void))
UNINTERRUPTED(int, sigsuspend, (Signals mask), WITH_OURS(mask))
UNINTERRUPTED(int, sigwait, (Signals set, int *signal), WITHOUT_OURS(set), signal)
UNINTERRUPTED(int, sigwaitinfo, (Signals set, siginfo_t *details), WITHOUT_OURS(set), details)
UNINTERRUPTED(int, sigtimedwait, (Signals set, siginfo_t *details, Time time), WITHOUT_OURS(set), details, time)

UNINTERRUPTED(int, poll, (struct pollfd *files, nfds_t count, int time), files, count, time)
UNINTERRUPTED(int, __poll_chk, (struct pollfd *files, nfds_t count, int time, size_t room),
              files, count, time, room)
UNINTERRUPTED(int, ppoll, (struct pollfd *files, nfds_t count, Time time, Signals mask),
              files, count, time, WITH_OURS(mask))
UNINTERRUPTED(int, __ppoll_chk, (struct pollfd *files, nfds_t count, Time time, Signals mask, size_t room),
              files, count, time, WITH_OURS(mask), room)
UNINTERRUPTED(int, select, (int count, fd_set *in, fd_set *out, fd_set *other, struct timeval *time),
              count, in, out, other, time)
UNINTERRUPTED(int, pselect, (int count, fd_set *in, fd_set *out, fd_set *other, Time time, Signals mask),
              count, in, out, other, time, WITH_OURS(mask))
UNINTERRUPTED(int, epoll_wait, (int file, struct epoll_event *events, int most, int time),
              file, events, most, time)
UNINTERRUPTED(int, epoll_pwait, (int file, struct epoll_event *events, int most, int time, Signals mask),
              file, events, most, time, WITH_OURS(mask))
UNINTERRUPTED(int, epoll_pwait2, (int file, struct epoll_event *events, int most, Time time, Signals mask),
              file, events, most, time, WITH_OURS(mask))

UNINTERRUPTED(int, sem_timedwait, (sem_t *semaphore, Time time), semaphore, time)
UNINTERRUPTED(int, sem_clockwait, (sem_t *semaphore, clockid_t clock, Time time), semaphore, clock, time)
UNINTERRUPTED(int, semop, (int id, struct sembuf *changes, size_t count), id, changes, count)
UNINTERRUPTED(int, semtimedop, (int id, struct sembuf *changes, size_t count, Time time),
              id, changes, count, time)
UNINTERRUPTED(int, msgsnd, (int id, const void *message, size_t size, int flags), id, message, size, flags)
UNINTERRUPTED(ssize_t, msgrcv, (int id, void *message, size_t size, long type, int flags),
              id, message, size, type, flags)

UNINTERRUPTED(int, accept, (int file, __SOCKADDR_ARG from, socklen_t *size), file, from, size)
UNINTERRUPTED(int, connect, (int file, __CONST_SOCKADDR_ARG to, socklen_t size), file, to, size)
UNINTERRUPTED(ssize_t, recv, (int file, void *data, size_t size, int flags), file, data, size, flags)
UNINTERRUPTED(ssize_t, __recv_chk, (int file, void *data, size_t size, size_t room, int flags),
              file, data, size, room, flags)
UNINTERRUPTED(ssize_t, recvfrom,
              (int file, void *data, size_t size, int flags, __SOCKADDR_ARG from, socklen_t *from_size),
              file, data, size, flags, from, from_size)
UNINTERRUPTED(ssize_t, recvmsg, (int file, struct msghdr *message, int flags), file, message, flags)
UNINTERRUPTED(ssize_t, send, (int file, const void *data, size_t size, int flags), file, data, size, flags)
UNINTERRUPTED(ssize_t, sendmsg, (int file, const struct msghdr *message, int flags), file, message, flags)
// clang-format on
