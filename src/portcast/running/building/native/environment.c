// Keeps compilers.c in a build that clears its environment, as `env -i` and SCons do. A program that is
// started without this library gets it back, with the variables that it needs.
//
// These functions may run between vfork and exec, so they allocate only on the stack.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

enum { MOST_KEPT = 64, LONGEST_PRELOAD = 8192 };

static const char PRELOAD[] = "LD_PRELOAD=";
static const char *const KEPT[] = {
    "PORTCAST_", "TMPDIR=", "SOURCE_DATE_EPOCH=", "ICECC=", "DISTCC_HOSTS=", "CCACHE_DISABLE="};
static char *kept[MOST_KEPT];
static const char *library;
static __typeof__(execve) *real_execve, *real_execvpe;
static __typeof__(posix_spawn) *real_spawn, *real_spawnp;

static void find_real_functions(void) {
    real_execve = dlsym(RTLD_NEXT, "execve"), real_execvpe = dlsym(RTLD_NEXT, "execvpe");
    real_spawn = dlsym(RTLD_NEXT, "posix_spawn"), real_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
}

void remember_environment(void) {
    int count = 0;
    for (char **entry = environ; *entry; entry++)
        for (size_t i = 0; i < sizeof KEPT / sizeof *KEPT; i++)
            if (!strncmp(*entry, KEPT[i], strlen(KEPT[i])) && count < MOST_KEPT - 1)
                kept[count++] = strdup(*entry);
    Dl_info self;
    library = dladdr(kept, &self) ? self.dli_fname : NULL;
    find_real_functions();
}

static size_t length_of(char *const *list) {
    size_t count = 0;
    while (list && list[count])
        count++;
    return count;
}

// The entry of `list` for the same variable as `entry`.
static const char *find(char *const *list, const char *entry) {
    for (; list && *list; list++)
        if (!strncmp(*list, entry, strcspn(entry, "=") + 1))
            return *list;
    return NULL;
}

static char *const *completed(char *const *given, char **whole, char *preload) {
    if (!real_execve)
        find_real_functions();
    const char *own = find(given, PRELOAD);
    if (!library || (own && strstr(own, library)))
        return given;
    char **next = whole;
    snprintf(*next++ = preload, LONGEST_PRELOAD, "%s%s %s", PRELOAD, library,
             own ? own + strlen(PRELOAD) : "");
    for (char *const *entry = given; entry && *entry; entry++)
        if (*entry != own)
            *next++ = *entry;
    for (char **entry = kept; *entry; entry++)
        if (!find(given, *entry))
            *next++ = *entry;
    *next = NULL;
    return whole;
}

#define COMPLETE(variables)                                                                                  \
    char *whole[length_of(variables) + MOST_KEPT + 2], preload[LONGEST_PRELOAD];                             \
    variables = completed(variables, whole, preload)

EXPORTED int execve(const char *path, char *const line[], char *const variables[]) {
    COMPLETE(variables);
    return real_execve(path, line, variables);
}

EXPORTED int execvpe(const char *name, char *const line[], char *const variables[]) {
    COMPLETE(variables);
    return real_execvpe(name, line, variables);
}

EXPORTED int execv(const char *path, char *const line[]) { return execve(path, line, environ); }

EXPORTED int execvp(const char *name, char *const line[]) { return execvpe(name, line, environ); }

EXPORTED int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const line[], char *const variables[]) {
    COMPLETE(variables);
    return real_spawn(child, path, actions, attributes, line, variables);
}

EXPORTED int posix_spawnp(pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const line[], char *const variables[]) {
    COMPLETE(variables);
    return real_spawnp(child, name, actions, attributes, line, variables);
}
