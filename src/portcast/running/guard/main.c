// Usage: guard COMMAND...
//
// $PORTCAST_SCRATCH is the scratch folder, and $PORTCAST_TIMED is set for a command whose time counts. The
// command gets $PORTCAST_PRELOAD as its LD_PRELOAD. How it went is appended to the scratch folder's `report`.
#include "guard.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static int report_file;

void report(const char *format, ...) {
    va_list values;
    va_start(values, format);
    vdprintf(report_file, format, values);
    va_end(values);
}

_Noreturn void become(char **command) {
    const char *preload = getenv("PORTCAST_PRELOAD");
    if (preload && *preload)
        setenv("LD_PRELOAD", preload, 1);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execvp(command[0], command);
    report("unstarted %d\n", errno);
    _exit(127);
}

static double seconds(struct timeval time) { return time.tv_sec + 1e-6 * time.tv_usec; }

// The command also waits while the guard waits for a processor. See the kernel's scheduler/sched-stats.rst.
static double queued_seconds(void) {
    FILE *file = fopen("/proc/self/schedstat", "r");
    double nanoseconds;
    return file && fscanf(file, "%*f %lf", &nanoseconds) == 1 ? 1e-9 * nanoseconds : 0;
}

int main(int count, char **arguments) {
    const char *folder = getenv("PORTCAST_SCRATCH");
    if (count < 2 || !folder || !open_view(folder))
        return 2;
    report_file = openat(open(folder, O_PATH | O_CLOEXEC), "report", O_WRONLY | O_APPEND | O_CLOEXEC);
    int status = 0;
    struct rusage usage = {0};
    char **command = arguments + 1;
    const bool is_timed = getenv("PORTCAST_TIMED");
    bool is_traced = false;
    if (!(is_timed && run_watched(command, &status, &usage)) &&
        !(is_traced = run_traced(command, &status, &usage)) &&
        (is_timed || !run_watched(command, &status, &usage))) {
        report("unguarded\n");
        return 2;
    }
    collect_shared_memory();
    const int code = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
    report("ended %d %f %f %d\n", code, seconds(usage.ru_utime) + seconds(usage.ru_stime),
           held_seconds + queued_seconds(), is_traced);
    return code < 0 ? 128 - code : code;
}
