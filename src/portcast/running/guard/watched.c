// Guards a command through seccomp_unotify(2), which leaves its signals alone but cannot redirect a call.
#include "guard.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// As in linux/seccomp.h, of which older systems have an older version.
typedef struct {
    uint64_t id;
    uint32_t task, flags;
    struct seccomp_data data;
} Notice;

typedef struct {
    uint64_t id;
    int64_t value;
    int32_t error;
    uint32_t flags;
} Answer;

#define RECEIVE _IOWR('!', 0, Notice)
#define SEND _IOWR('!', 1, Answer)
#define SET_FLAGS _IOW('!', 4, uint64_t)
enum { CONTINUE = 1, SYNC_WAKE_UP = 1, PIDFD_OPEN = 434 };

typedef enum { ANSWERED, NEEDS_REDIRECTION, TOO_OLD } Outcome;

static Outcome serve(int listener) {
    static Call call;
    Notice notice = {0};
    if (ioctl(listener, RECEIVE, &notice))
        return ANSWERED; // a signal has interrupted the call
    examine(&call, notice.task, notice.data.nr, (const uint64_t *)notice.data.args);
    Answer answer = {.id = notice.id, .flags = CONTINUE};
    for (int i = 0; i < call.count; i++) {
        const Decision *decision = &call.paths[i].decision;
        if (decision->is_skipped)
            answer.flags = 0, answer.error = -decision->failure;
        else if (*decision->instead && !decision->is_optional) {
            report("stopped %s\n", call.paths[i].given);
            kill(notice.task, SIGKILL);
            return NEEDS_REDIRECTION;
        }
    }
    return ioctl(listener, SEND, &answer) && errno == EINVAL ? TOO_OLD : ANSWERED; // CONTINUE needs Linux 5.5
}

bool run_watched(char **command, int *status, struct rusage *usage) {
    int ends[2], listener = -1;
    if (pipe2(ends, O_CLOEXEC))
        return false;
    // Until it becomes the command, the child shares our descriptors, and so its listener.
    const pid_t child = syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0);
    if (!child) {
        listener = install_filter(false);
        if (write(ends[1], &listener, sizeof listener) < 0 || listener < 0)
            _exit(1);
        become(command);
    }
    if (child < 0)
        return false;
    const int ending = syscall(PIDFD_OPEN, child, 0);
    const bool is_ready = read(ends[0], &listener, sizeof listener) > 0 && listener >= 0 && ending >= 0;
    Outcome outcome = is_ready ? ANSWERED : TOO_OLD;
    ioctl(listener, SET_FLAGS, SYNC_WAKE_UP);
    struct pollfd events[] = {{.fd = listener, .events = POLLIN}, {.fd = ending, .events = POLLIN}};
    while (outcome == ANSWERED && !events[1].revents)
        if (poll(events, COUNT(events), -1) > 0 && events[0].revents & POLLIN)
            outcome = serve(listener);
    if (outcome != ANSWERED)
        kill(child, SIGKILL);
    wait4(child, status, 0, usage);
    return outcome != TOO_OLD;
}
