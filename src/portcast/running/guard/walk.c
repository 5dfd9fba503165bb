// Follows a path as the kernel does for another process, on the machine itself or in the view.
#include "guard.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; // as in Linux

// Puts `path` before what is left to follow.
static bool push(Path rest, const char *path) {
    Path joined;
    if (snprintf(joined, sizeof joined, *rest ? "%s/%s" : "%s", path, rest) >= PATH_MAX)
        return false;
    strcpy(rest, joined);
    return true;
}

static void start_at_root(Place *place, Path rest, bool in_view) {
    const bool is_in_scratch = is_under(rest, scratch);
    strcpy(place->path, is_in_scratch ? scratch : in_view ? view : "");
    if (is_in_scratch)
        memmove(rest, rest + strlen(scratch), strlen(rest) - strlen(scratch) + 1);
    *place->stand_in = 0;
}

static void take_name(Path rest, Path name) {
    const char *first = rest + strspn(rest, "/");
    const size_t length = strcspn(first, "/");
    memcpy(name, first, length);
    name[length] = 0;
    first += length + strspn(first + length, "/");
    memmove(rest, first, strlen(first) + 1);
}

static void leave_folder(Place *place, bool in_view) {
    char *last = strrchr(place->path, '/');
    if (last && !(in_view && !strcmp(place->path, view)))
        *last = 0;
}

static bool enter(Place *place, const char *name, bool in_view) {
    const size_t length = strlen(place->path);
    if (snprintf(place->path + length, PATH_MAX - length, "/%s", name) >= (int)(PATH_MAX - length))
        return false;
    place->exists = !lstat(place->path, &place->status);
    if (!place->exists && in_view) {
        place->path[length] = 0;
        look_up(place->path, name);
        place->path[length] = '/';
        place->exists = !lstat(place->path, &place->status);
    }
    return true;
}

static bool is_opaque(const char *link, const char *target) {
    return is_under(link, "/proc") && (*target == '/' ? strstr(target, " (deleted)") : strchr(target, ':'));
}

static int follow_all(Place *place, pid_t task, Path rest, Follow follow, bool in_view) {
    start_at_root(place, rest, in_view);
    for (int links = 0; *rest;) {
        Path name, target;
        take_name(rest, name);
        if (!*name || !strcmp(name, "."))
            continue;
        if (!strcmp(name, "..")) {
            leave_folder(place, in_view);
            if (in_view && !is_under(place->path, scratch)) { // the view may have its own copy of this folder
                if (!push(rest, *place->path ? place->path : "/"))
                    return ENAMETOOLONG;
                start_at_root(place, rest, in_view);
            }
            continue;
        }
        if (!strcmp(place->path, "/proc") && (!strcmp(name, "self") || !strcmp(name, "thread-self")))
            sprintf(name, "%d", task);
        if (!enter(place, name, in_view))
            return ENAMETOOLONG;
        if (*rest && !(place->exists && (S_ISDIR(place->status.st_mode) || S_ISLNK(place->status.st_mode))))
            return place->exists ? ENOTDIR : errno;
        if (!place->exists || !S_ISLNK(place->status.st_mode) || (!*rest && follow == FOLLOW_NONE))
            continue;
        if (in_view && stands_in(place->path, target)) {
            strcpy(place->stand_in, place->path);
            strcpy(place->path, target);
            continue;
        }
        if (!*rest && follow != FOLLOW_ALL)
            continue;
        const ssize_t length = readlink(place->path, target, sizeof target - 1);
        if (length < 0 || ++links > MOST_LINKS)
            return length < 0 ? errno : ELOOP;
        target[length] = 0;
        if ((place->is_opaque = is_opaque(place->path, target)))
            return 0;
        leave_folder(place, false);
        if (!push(rest, target))
            return ENAMETOOLONG;
        if (*target == '/')
            start_at_root(place, rest, in_view);
    }
    return 0;
}

void walk(Place *place, pid_t task, const char *start, const char *path, Follow follow, bool in_view) {
    Path rest = "";
    place->is_opaque = false;
    *place->path = *place->stand_in = 0;
    const bool fits = push(rest, path) && (*path == '/' || push(rest, start));
    place->failure = fits ? follow_all(place, task, rest, follow, in_view) : ENAMETOOLONG;
    if (!*place->path)
        strcpy(place->path, "/");
    place->exists = !place->failure && !lstat(place->path, &place->status);
}
