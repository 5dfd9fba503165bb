// The ways in which a program can end without running destructors. Each calls `before_leaving` first.
//
// The sampler and the tracing runtime both include this file, and define that function. It must be safe to
// call again, because an exec can fail and the program then goes on.
#pragma once
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../running/preloaded/next.h"

static void before_leaving(bool by_exec);

EXPORTED void _exit(int status) {
    before_leaving(false);
    for (;;)
        syscall(SYS_exit_group, status);
}

// For a run that is cut short (see running/preloaded/stop.h).
void portcast_write_records(void) { before_leaving(false); }

EXPORTED void _Exit(int status) { _exit(status); }

static void on_quick_exit(void) { before_leaving(false); }

// Handlers run in reverse order, so this one comes after the program's own.
__attribute__((constructor)) static void watch_quick_exit(void) { at_quick_exit(on_quick_exit); }

// glibc's exec functions call each other directly, so each needs a wrapper of its own.
EXPORTED int execve(const char *path, char *const arguments[], char *const environment[]) {
    before_leaving(true);
    return NEXT(execve)(path, arguments, environment);
}

EXPORTED int execvpe(const char *name, char *const arguments[], char *const environment[]) {
    before_leaving(true);
    return NEXT(execvpe)(name, arguments, environment);
}

EXPORTED int fexecve(int file, char *const arguments[], char *const environment[]) {
    before_leaving(true);
    return NEXT(fexecve)(file, arguments, environment);
}

EXPORTED int execv(const char *path, char *const arguments[]) { return execve(path, arguments, environ); }

EXPORTED int execvp(const char *name, char *const arguments[]) { return execvpe(name, arguments, environ); }

// `rest` holds the arguments after `first`, then a null pointer, and then for execle the environment.
static int exec_list(__typeof__(&execve) exec, const char *program, const char *first, va_list rest,
                     bool has_environment) {
    va_list counting;
    va_copy(counting, rest);
    size_t count = 1;
    while (va_arg(counting, char *))
        count++;
    va_end(counting);
    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec(program, arguments, has_environment ? va_arg(rest, char **) : environ);
}

#define EXEC_LIST(name, exec, has_environment)                                                               \
    EXPORTED int name(const char *program, const char *first, ...) {                                         \
        va_list rest;                                                                                        \
        va_start(rest, first);                                                                               \
        int failure = exec_list(exec, program, first, rest, has_environment);                                \
        va_end(rest);                                                                                        \
        return failure;                                                                                      \
    }

EXEC_LIST(execl, execve, false)
EXEC_LIST(execle, execve, true)
EXEC_LIST(execlp, execvpe, false)
