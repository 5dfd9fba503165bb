// Preloaded into a build. Whenever GCC's driver starts, under any name and behind any wrapper such as mpicc,
// this adds the words of $PORTCAST_FLAGS, and starts $PORTCAST_CC, $PORTCAST_CXX or $PORTCAST_FC instead if
// that is set. Each driver is noted in the file $PORTCAST_DRIVERS, as the variable's name and its path.
// Any $PORTCAST_FIRST_FLAG goes before the build's own flags. A flag that names a processor is noted too.
#define _GNU_SOURCE
#include <limits.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int is_driver(const char *name) {
    regex_t driver;
    regcomp(&driver, "^(.+-)?(gcc|cc|g\\+\\+|c\\+\\+|gfortran|f95)(-[0-9.]+)?$", REG_EXTENDED | REG_NOSUB);
    const int found = !regexec(&driver, name, 0, NULL, 0);
    regfree(&driver);
    return found;
}

static const char *variable_for(const char *name) {
    if (strstr(name, "++"))
        return "PORTCAST_CXX";
    return strstr(name, "gfortran") || strstr(name, "f95") ? "PORTCAST_FC" : "PORTCAST_CC";
}

// glibc passes a constructor the arguments of main.
__attribute__((constructor)) static void substitute(int count, char **arguments) {
    char path[PATH_MAX] = "";
    const char *drivers = getenv("PORTCAST_DRIVERS"), *given = getenv("PORTCAST_FLAGS");
    if (!drivers || !given || readlink("/proc/self/exe", path, sizeof path - 1) < 0 ||
        !is_driver(basename(path)))
        return;
    if (count == 2 && !strcmp(arguments[1], "-v")) // with a flag for the linker, it would try to link
        return;
    const char *variable = variable_for(basename(path));
    FILE *log = fopen(drivers, "a");
    if (log) {
        fprintf(log, "%s %s\n", variable, path);
        for (int at = 1; at < count; at++)
            if (!strncmp(arguments[at], "-march=", 7) || !strncmp(arguments[at], "-mcpu=", 6))
                fprintf(log, "PROCESSOR %s\n", arguments[at]);
        fclose(log);
    }

    char *flags = strdup(given), *other = getenv(variable);
    char **line = calloc(count + strlen(flags) + 2, sizeof *line), *first = getenv("PORTCAST_FIRST_FLAG");
    const int has_first = first && *first;
    line[0] = arguments[0], line[1] = first;
    memcpy(line + 1 + has_first, arguments + 1, count * sizeof *line);
    count += has_first;
    for (char *flag = strtok(flags, " "); flag; flag = strtok(NULL, " "))
        line[count++] = flag;
    if (other)
        line[0] = other;
    unsetenv("PORTCAST_DRIVERS"); // the compilers that this one starts are left as they are
    execv(other ? other : path, line);
    perror(line[0]);
    _exit(127);
}
