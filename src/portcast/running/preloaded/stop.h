// How a process ends when `--stop-after` cuts its run short. The sampler and the tracing runtime share this.
//
// $PORTCAST_STOP is a folder. Each process that stops leaves a report there, as JSON, for stopping/runs.py.
#pragma once
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

void portcast_write_records(void); // see sampler/leaving.h

static inline int open_stop_file(const char *name, int flags) {
    const char *folder = getenv("PORTCAST_STOP");
    char path[PATH_MAX];
    return folder && snprintf(path, sizeof path, "%s/%s", folder, name) > 0
               ? open(path, flags | O_CLOEXEC, 0600)
               : -1;
}

static inline bool has_any_stopped(void) { return !close(open_stop_file("stopped", O_RDONLY)); }

static inline int open_stop_report(void) {
    char name[32];
    close(open_stop_file("stopped", O_WRONLY | O_CREAT));
    snprintf(name, sizeof name, "%d.json", (int)getpid());
    return open_stop_file(name, O_WRONLY | O_CREAT | O_TRUNC);
}

// None of the program's handlers runs, because they expect a run that has finished.
static inline _Noreturn void end_process(void) {
    for (;;)
        syscall(SYS_exit_group, 0);
}

// gfortran's. Given null, it flushes all units. Other compilers link their libraries into the program.
typedef void Flush(int *unit);
static inline Flush *fortran_flush(void) { return (Flush *)dlsym(RTLD_DEFAULT, "_gfortran_flush_i4"); }

// Between two steps the program is inside no library, so libraries can be called. MPI_Finalize also delivers
// the messages that slower ranks need to end their step.
static inline _Noreturn void end_between_steps(void) {
    portcast_write_records();
    if (fortran_flush())
        fortran_flush()(NULL);
    fflush(NULL);
    int (*ask)(int *) = (int (*)(int *))dlsym(RTLD_DEFAULT, "PMPI_Initialized"), is_initialized = 0;
    if (ask && !ask(&is_initialized) && is_initialized)
        ((int (*)(void))dlsym(RTLD_DEFAULT, "PMPI_Finalize"))();
    end_process();
}
