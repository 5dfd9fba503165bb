// Notes each file that a compilation looks at or changes, so that the compile cache knows all of them.
//
// A process asks for this by making the file $PORTCAST_JOURNALS/PID. The calls of its descendants are then
// appended to that file, and building/shim/journal.py reads them.
#include "guard.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pid_t parent_of_task(pid_t task) {
    char text[256];
    sprintf(text, "/proc/%d/stat", task);
    const int file = open(text, O_RDONLY | O_CLOEXEC);
    const ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = 0;
    const char *after_name = strrchr(text, ')');
    pid_t parent = 0;
    return after_name && sscanf(after_name, ") %*c %d", &parent) == 1 ? parent : 0;
}

// Leaves the name empty if no ancestor has asked for one.
static void find_journal(const char *folder, pid_t task, Path name) {
    while ((task = parent_of_task(task)) > 1 && task != getpid()) {
        snprintf(name, PATH_MAX, "%s/%d", folder, task);
        if (!access(name, F_OK))
            return;
    }
    *name = 0;
}

static char letter_of(Effect effect) {
    switch (effect) {
    case READ: return 's';
    case OPEN: return 'r';
    case WRITE: return 'a';
    case ATTRIBUTES: return 'm';
    case REMOVE:
    case REMOVE_FOLDER: return 'd';
    default: return 'w';
    }
}

void note_in_journal(pid_t task, const char *start, const char *path, const Place *seen, Effect effect) {
    static pid_t last_task;
    static Path name;
    const char *folder = getenv("PORTCAST_JOURNALS");
    if (folder && task != last_task)
        find_journal(folder, last_task = task, name);
    if (!*name)
        return;
    const struct stat status = seen->exists ? seen->status : (struct stat){0};
    const char letter = letter_of(effect);
    // gfortran reads a module's old file before it replaces it. A second link keeps what it read.
    if (strchr("wd", letter) && S_ISREG(status.st_mode) && status.st_size) {
        char kept[PATH_MAX + 32];
        sprintf(kept, "%s.%ju", name, (uintmax_t)status.st_ino);
        (void)!link(seen->path, kept);
    }
    const int file = open(name, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (dprintf(file, "%c %d %u %ju %jd %jd%09ld %s%s%s%c", letter, is_under(seen->path, scratch),
                status.st_mode, (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec, start, *start ? "/" : "", path,
                0) < 0)
        unlink(name); // a journal with a gap must not be used
    close(file);
}
