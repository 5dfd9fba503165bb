// Preloaded into a build, in which it sees each program start, under any name and behind any wrapper such as
// mpicc. A kit compiles it on a machine without Python, and uses only the first of these two parts.
//
// GCC's driver gets the words of $PORTCAST_FLAGS after its own, and any $PORTCAST_FIRST_FLAG before them.
// $PORTCAST_CC, $PORTCAST_CXX or $PORTCAST_FC starts instead, if that is set. Each driver is noted in the
// file $PORTCAST_DRIVERS, as the variable's name and its path. A flag that names a processor is noted too.
//
// A program whose name matches $PORTCAST_SHIMMED is handed to the shim in ../shim/, which $PORTCAST_PYTHON
// runs from $PORTCAST_SHIM. What the shim starts has $PORTCAST_INSIDE, and is left alone.
#define _GNU_SOURCE
#include <limits.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void remember_environment(void); // in environment.c

static int matches(const char *pattern, const char *text) {
    regex_t compiled;
    if (!pattern || regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB))
        return 0;
    const int found = !regexec(&compiled, text, 0, NULL, 0);
    regfree(&compiled);
    return found;
}

static _Noreturn void start(const char *program, char **line) {
    execvp(program, line);
    perror(program);
    _exit(127);
}

static const char *variable_for(const char *name) {
    if (strstr(name, "++"))
        return "PORTCAST_CXX";
    return strstr(name, "gfortran") || strstr(name, "f95") ? "PORTCAST_FC" : "PORTCAST_CC";
}

static void note_driver(const char *variable, const char *path, int count, char **arguments) {
    FILE *log = fopen(getenv("PORTCAST_DRIVERS"), "a");
    if (!log)
        return;
    fprintf(log, "%s %s\n", variable, path);
    for (int at = 1; at < count; at++)
        if (!strncmp(arguments[at], "-march=", 7) || !strncmp(arguments[at], "-mcpu=", 6))
            fprintf(log, "PROCESSOR %s\n", arguments[at]);
    fclose(log);
}

static void change_driver(const char *path, int count, char **arguments) {
    if (count == 2 && !strcmp(arguments[1], "-v")) // with a flag for the linker, it would try to link
        return;
    const char *variable = variable_for(basename(path));
    note_driver(variable, path, count, arguments);
    char *flags = strdup(getenv("PORTCAST_FLAGS")), *other = getenv(variable);
    char **line = calloc(count + strlen(flags) + 2, sizeof *line), *first = getenv("PORTCAST_FIRST_FLAG");
    const int has_first = first && *first;
    line[0] = other ? other : arguments[0], line[1] = first;
    memcpy(line + 1 + has_first, arguments + 1, count * sizeof *line);
    count += has_first;
    for (char *flag = strtok(flags, " "); flag; flag = strtok(NULL, " "))
        line[count++] = flag;
    unsetenv("PORTCAST_DRIVERS"); // the compilers that this one starts get no more flags
    start(other ? other : path, line);
}

static void start_shim(char *path, int count, char **arguments) {
    char *words[] = {getenv("PORTCAST_PYTHON"), "-ISB", getenv("PORTCAST_SHIM"), path};
    char **line = calloc(sizeof words + (count + 1) * sizeof *line, 1);
    memcpy(mempcpy(line, words, sizeof words), arguments, count * sizeof *line);
    start(line[0], line);
}

// The linker may start more compilers, so it is not marked as inside, and is let through by its process id.
static int comes_from_shim(void) {
    const char *process = getenv("PORTCAST_PASSED");
    return process && atoi(process) == getpid();
}

// With -o it is asked for a copy, and with no file for its version.
static int strips_in_place(int count, char **arguments) {
    for (int at = 1; at < count; at++)
        if (!strncmp(arguments[at], "-o", 2))
            return 0;
    return count > 1 && *arguments[count - 1] != '-';
}

// glibc passes a constructor the arguments of main.
__attribute__((constructor)) static void intercept(int count, char **arguments) {
    char path[PATH_MAX] = "";
    if (!count || getenv("PORTCAST_INSIDE") || readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return;
    const char *name = basename(path);
    if (matches(getenv("PORTCAST_SHIMMED"), name) && !comes_from_shim())
        start_shim(path, count, arguments);
    // Cray's wrappers have some of GCC's names. They start the real compiler, which is then seen.
    if (getenv("PORTCAST_DRIVERS") && getenv("PORTCAST_FLAGS") && !strstr(path, "/craype/") &&
        !comes_from_shim() && matches("^(.+-)?(gcc|cc|g\\+\\+|c\\+\\+|gfortran|f95)(-[0-9.]+)?$", name))
        change_driver(path, count, arguments);
    // These would give an object that was compiled without portcast, or compile it out of its sight.
    if (count > 1 && *arguments[1] != '-' && matches("^(sccache|buildcache)$", basename(arguments[0])))
        start(arguments[1], arguments + 1);
    if (getenv("PORTCAST_KEEPS_LINES") && matches("(^|-)strip$", name) && strips_in_place(count, arguments))
        _exit(0);
    remember_environment();
}
