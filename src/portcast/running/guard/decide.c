// What to do about one path of a system call: nothing, redirect it, or answer in the kernel's place.
#include "guard.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Segment {
    struct Segment *next;
    char path[];
} Segment;

static Segment *segments;

static void skip(Decision *decision, int failure) {
    decision->is_skipped = true, decision->failure = failure;
}

static void parent_of(const char *path, Path parent) {
    strcpy(parent, path);
    char *last = strrchr(parent, '/');
    last[last == parent] = 0;
}

static bool names_an_entry(Effect effect) { return effect >= CREATE; }

// MPI's ranks meet in files that they make in these folders. A user's older files there are guarded as any.
static bool is_shared_memory(const Place *place, Use use) {
    Path parent;
    parent_of(place->path, parent);
    if (strcmp(parent, "/dev/shm") && strcmp(parent, "/dev/hugepages"))
        return false;
    const char *started = getenv("PORTCAST_STARTED");
    if (place->exists)
        return S_ISREG(place->status.st_mode) && started && place->status.st_ctime >= atoll(started);
    // glibc makes a named semaphore, such as that of Open MPI's files, as a link to a temporary one.
    const bool is_semaphore = use.effect == CREATE && !strncmp(place->path + strlen(parent), "/sem.", 5);
    if (!use.may_create && !is_semaphore)
        return false;
    Segment *segment = malloc(sizeof *segment + strlen(place->path) + 1);
    strcpy(segment->path, place->path);
    segment->next = segments, segments = segment;
    return true;
}

static bool is_no_file(const Place *place) {
    const mode_t mode = place->status.st_mode;
    return is_under(place->path, "/proc") || is_under(place->path, "/sys") ||
           (place->exists && !S_ISREG(mode) && !S_ISDIR(mode) && !S_ISLNK(mode));
}

static bool is_unchanged_copy(const Place *copy, const Place *real) {
    const struct stat *a = &copy->status, *b = &real->status;
    Path one, other;
    if (S_ISLNK(a->st_mode) && S_ISLNK(b->st_mode)) {
        const ssize_t length = readlink(copy->path, one, sizeof one);
        return length > 0 && length == readlink(real->path, other, sizeof other) &&
               !memcmp(one, other, length);
    }
    return S_ISREG(a->st_mode) && S_ISREG(b->st_mode) && a->st_size == b->st_size &&
           !memcmp(&a->st_mtim, &b->st_mtim, sizeof a->st_mtim);
}

static void decide_reading(Decision *decision, const Place *seen, const Place *given, Effect effect) {
    if (!strcmp(seen->path, given->path)) {
        if (effect == OPEN && seen->exists)
            fill(seen->path);
    } else if (!seen->exists) {
        if (given->exists)
            skip(decision, seen->failure ? seen->failure : ENOENT);
    } else if (!given->exists || !(is_unchanged_copy(seen, given) || is_sparse(seen->path))) {
        strcpy(decision->instead, seen->path);
        const bool are_folders =
            given->exists && S_ISDIR(given->status.st_mode) && S_ISDIR(seen->status.st_mode);
        decision->is_optional = !strcmp(seen->stand_in, given->path) || (are_folders && effect == READ);
    }
}

// What the user may not change fails as it would without the guard. The tree's copy can always be changed.
static int refusal(const Place *seen, Use use) {
    Path real;
    if (seen->failure)
        return seen->failure;
    if (seen->exists ? use.effect == CREATE
                     : !use.may_create && use.effect != CREATE && use.effect != REPLACE)
        return seen->exists ? EEXIST : ENOENT;
    if (seen->exists && S_ISDIR(seen->status.st_mode) && (use.effect == WRITE || use.effect == OVERWRITE))
        return EISDIR;
    if (is_under(seen->path, work) || is_under(seen->stand_in, work) || use.effect == ATTRIBUTES)
        return 0;
    Path changed;
    strcpy(changed, seen->path);
    if (!seen->exists || names_an_entry(use.effect))
        parent_of(seen->path, changed);
    if (is_sparse(changed) && real_path_of(changed, real))
        strcpy(changed, real);
    return access(changed, W_OK) ? errno : 0;
}

static int make_private(Place *seen, pid_t task, const char *start, const char *path, Use use,
                        Follow follow) {
    const bool keep_content = use.effect != OVERWRITE;
    int failure = 0;
    while (!failure && !is_under(seen->path, scratch)) {
        failure = *seen->stand_in ? replace_stand_in(seen->stand_in, keep_content) : EROFS;
        walk(seen, task, start, path, follow, true);
        failure = failure ? failure : seen->failure;
    }
    if (failure || !is_under(seen->path, view))
        return failure;
    if (seen->exists && !names_an_entry(use.effect)) {
        const bool is_shared = S_ISREG(seen->status.st_mode) && seen->status.st_nlink > 1;
        return is_shared ? unshare_file(seen->path, keep_content) : fill(seen->path);
    }
    Path other;
    struct stat status;
    if (use.effect == REMOVE_FOLDER && stands_in(seen->path, other) && !stat(other, &status) &&
        S_ISDIR(status.st_mode))
        failure = replace_stand_in(seen->path, true);
    parent_of(seen->path, other);
    return failure ? failure : (failure = fill_all(seen->path)) ? failure : fill(other);
}

static bool path_of(pid_t task, int descriptor, Path path) {
    char link[64];
    sprintf(link, descriptor == AT_FDCWD ? "/proc/%d/cwd" : "/proc/%d/fd/%d", task, descriptor);
    const ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = 0;
    return *path == '/';
}

void decide(Decision *decision, pid_t task, int folder, const char *path, Use use) {
    Path start = "";
    decision->is_skipped = decision->is_optional = false;
    *decision->instead = 0;
    const bool changes = use.effect != READ && use.effect != OPEN;
    if (*path != '/' && !path_of(task, folder, start)) {
        if (changes && !*start)
            skip(decision, EBADF);
        return;
    }
    if (!*path) { // a real file that is open was opened only to be read, and its attributes stay
        if (changes && !is_under(start, scratch) && !is_under(start, "/dev"))
            skip(decision, 0);
        return;
    }
    const bool is_entry = names_an_entry(use.effect);
    const bool follows = !is_entry && (use.follows || path[strlen(path) - 1] == '/');
    const Follow follow = follows ? FOLLOW_ALL : is_entry ? FOLLOW_NONE : FOLLOW_STAND_IN;
    Place seen, given;
    walk(&given, task, start, path, follow, false);
    if (given.is_opaque || (!given.failure && is_shared_memory(&given, use)))
        return;
    walk(&seen, task, start, path, follow, true);
    note_in_journal(task, start, path, &seen, use.effect);
    if (!changes || (is_no_file(&seen) && !is_entry && use.effect != ATTRIBUTES))
        return decide_reading(decision, &seen, &given, use.effect);
    if (is_no_file(&seen) && !is_entry && !is_under(seen.path, scratch))
        return skip(decision, 0);
    int failure = refusal(&seen, use);
    if (failure || (failure = make_private(&seen, task, start, path, use, follow)))
        return skip(decision, failure);
    walk(&given, task, start, path, follow, false);
    if (given.failure || strcmp(seen.path, given.path))
        strcpy(decision->instead, seen.path);
}

// A file that is left in shared memory is an output, and belongs in the view.
void collect_shared_memory(void) {
    for (Segment *segment = segments; segment; segment = segment->next) {
        Place seen;
        walk(&seen, getpid(), "", segment->path, FOLLOW_ALL, true);
        if (seen.exists &&
            !make_private(&seen, getpid(), "", segment->path, (Use){.effect = WRITE}, FOLLOW_ALL))
            utimensat(AT_FDCWD, seen.path, NULL, 0);
        unlink(segment->path);
    }
}
