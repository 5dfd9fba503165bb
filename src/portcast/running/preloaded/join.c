// A launcher such as srun has a daemon start its tasks, which so escape the guard but keep the environment.
// Such a task starts again under a guard of its own.
#include "../guard/guard.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// glibc passes a constructor the arguments of main.
__attribute__((constructor(101))) static void join(int count, char **arguments) {
    const char *folder = getenv("PORTCAST_SCRATCH"), *preload = getenv("LD_PRELOAD");
    if (!folder || !preload || (syscall(IS_GUARDED_CALL) && errno == EALREADY)) {
        errno = 0;
        return;
    }
    Path guard, program = "";
    snprintf(guard, sizeof guard, "%s/guard", folder);
    char **line = calloc(count + 2, sizeof *line);
    memcpy(line + 1, arguments, count * sizeof *line);
    line[0] = guard;
    if (readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        line[1] = program;
    setenv("PORTCAST_PRELOAD", preload, 1);
    unsetenv("LD_PRELOAD");
    execv(guard, line);
    perror(guard);
    _exit(127);
}
