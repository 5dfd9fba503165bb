// The guard runs a command so that neither it nor any process that it starts changes a file outside the
// scratch folder. It needs no privileges: a seccomp filter stops each system call that names a file.
//
// The command sees the machine's files through the *view*, a folder of the scratch that mirrors the root. A
// file that has not been changed is a *stand-in* there: a symbolic link to the real one. Before a call
// changes a file, the stand-ins on the way to it are replaced by copies. A *sparse* folder of the view,
// marked by the sticky bit, gets its stand-ins only as they are looked up.
//
// A call whose path would miss the view must be given another, which takes ptrace. A traced process also
// stops at every signal, and that spoils a sampled time. So a timed command is only watched at first, and is
// stopped if it needs a redirection.
#pragma once
#define _GNU_SOURCE
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/types.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// No kernel has this system call. The filter answers it with EALREADY.
enum { IS_GUARDED_CALL = 4095 };

typedef char Path[PATH_MAX];

// view.c
extern Path scratch, view, work;
bool open_view(const char *folder);
bool is_under(const char *path, const char *folder);
bool is_sparse(const char *path);
bool stands_in(const char *path, Path real);
bool real_path_of(const char *mirrored, Path real);
void look_up(const char *folder, const char *name); // gives a sparse folder the stand-in for this name
int fill(const char *folder);                       // these four return 0 or an errno
int fill_all(const char *folder);
int replace_stand_in(const char *path, bool keep_content);
int unshare_file(const char *path, bool keep_content);

// walk.c
typedef struct {
    Path path;          // without links, but for a last one that is not followed
    Path stand_in;      // the last on the way, if `path` is a real file
    struct stat status; // if it exists
    bool exists;
    bool is_opaque; // a pipe or the like, behind /proc
    int failure;    // an errno, if a folder on the way is missing
} Place;

typedef enum { FOLLOW_NONE, FOLLOW_STAND_IN, FOLLOW_ALL } Follow; // at the path's end
void walk(Place *place, pid_t task, const char *start, const char *path, Follow follow, bool in_view);

// decide.c
typedef enum {
    READ,
    OPEN,       // to read, list or enter
    WRITE,      // its content
    OVERWRITE,  // none of its content is kept
    ATTRIBUTES, // its mode, times or links
    CREATE,
    REMOVE,
    REMOVE_FOLDER,
    REPLACE,
} Effect;

typedef struct {
    Effect effect;
    bool follows, may_create;
} Use;

typedef struct {
    bool is_skipped; // the call is not made, and fails with `failure` unless that is 0
    int failure;
    bool is_optional; // the path as it is given leads to the same content
    Path instead;     // empty if the path can stay
} Decision;

void decide(Decision *decision, pid_t task, int folder, const char *path, Use use);
void collect_shared_memory(void);

// journal.c
void note_in_journal(pid_t task, const char *start, const char *path, const Place *seen, Effect effect);

// calls.c
typedef struct {
    int count;
    struct {
        int argument;
        Path given;
        Decision decision;
    } paths[2];
} Call;

int install_filter(bool is_traced); // returns the listener's descriptor, 0 if traced, or -1
void examine(Call *call, pid_t task, long number, const uint64_t arguments[6]);
extern double held_seconds;

// traced.c and watched.c. Each returns false, having run nothing, if this system does not allow it.
bool run_traced(char **command, int *status, struct rusage *usage);
bool run_watched(char **command, int *status, struct rusage *usage);

// main.c
_Noreturn void become(char **command);
void report(const char *format, ...) __attribute__((format(printf, 1, 2)));
