// The system calls that name a file, and the filter that stops them. See each one's page in section 2 of the
// manual, and seccomp(2).
#include "guard.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

// The numbers that older systems' headers lack.
#if defined __x86_64__
enum { ARCHITECTURE = 0xc000003e, RENAMEAT2 = 316, SECCOMP = 317, EXECVEAT = 322, STATX = 332 };
#elif defined __aarch64__
enum { ARCHITECTURE = 0xc00000b7, RENAMEAT2 = 276, SECCOMP = 277, EXECVEAT = 281, STATX = 291 };
#endif
enum { IO_URING_SETUP = 425, OPENAT2 = 437, FACCESSAT2 = 439, FCHMODAT2 = 452, LAST_KNOWN = 462 };
enum { SET_MODE_FILTER = 1, SPEC_ALLOW = 4, NEW_LISTENER = 8, RET_USER_NOTIF = 0x7fc00000 };

enum { NONE = -1 };
typedef enum { PLAIN, NO_FOLLOW, OPEN_FLAGS, AT_FLAGS, LINK_FLAGS, UNLINK_FLAGS, CREAT } Flags;

// One row for each path. The numbers are the places of arguments.
static const struct Row {
    long number;
    int folder, path;
    Effect effect;
    Flags kind;
    int flags;
} ROWS[] = {
    {SYS_openat, 0, 1, OPEN, OPEN_FLAGS, 2},
    {SYS_newfstatat, 0, 1, READ, AT_FLAGS, 3},
    {STATX, 0, 1, READ, AT_FLAGS, 2},
    {SYS_faccessat, 0, 1, READ, PLAIN, 0},
    {FACCESSAT2, 0, 1, READ, AT_FLAGS, 3},
    {SYS_readlinkat, 0, 1, READ, NO_FOLLOW, 0},
    {SYS_statfs, NONE, 0, READ, PLAIN, 0},
    {SYS_getxattr, NONE, 0, READ, PLAIN, 0},
    {SYS_lgetxattr, NONE, 0, READ, NO_FOLLOW, 0},
    {SYS_listxattr, NONE, 0, READ, PLAIN, 0},
    {SYS_llistxattr, NONE, 0, READ, NO_FOLLOW, 0},
    {SYS_execve, NONE, 0, READ, PLAIN, 0},
    {EXECVEAT, 0, 1, READ, AT_FLAGS, 4},
    {SYS_chdir, NONE, 0, OPEN, PLAIN, 0},
    {SYS_truncate, NONE, 0, WRITE, PLAIN, 0},
    {SYS_fchmodat, 0, 1, ATTRIBUTES, PLAIN, 0},
    {FCHMODAT2, 0, 1, ATTRIBUTES, AT_FLAGS, 3},
    {SYS_fchownat, 0, 1, ATTRIBUTES, AT_FLAGS, 4},
    {SYS_utimensat, 0, 1, ATTRIBUTES, AT_FLAGS, 3},
    {SYS_setxattr, NONE, 0, ATTRIBUTES, PLAIN, 0},
    {SYS_lsetxattr, NONE, 0, ATTRIBUTES, NO_FOLLOW, 0},
    {SYS_removexattr, NONE, 0, ATTRIBUTES, PLAIN, 0},
    {SYS_lremovexattr, NONE, 0, ATTRIBUTES, NO_FOLLOW, 0},
    {SYS_fchmod, 0, NONE, ATTRIBUTES, PLAIN, 0},
    {SYS_fchown, 0, NONE, ATTRIBUTES, PLAIN, 0},
    {SYS_fsetxattr, 0, NONE, ATTRIBUTES, PLAIN, 0},
    {SYS_fremovexattr, 0, NONE, ATTRIBUTES, PLAIN, 0},
    {SYS_mkdirat, 0, 1, CREATE, PLAIN, 0},
    {SYS_mknodat, 0, 1, CREATE, PLAIN, 0},
    {SYS_symlinkat, 1, 2, CREATE, PLAIN, 0},
    {SYS_linkat, 0, 1, ATTRIBUTES, LINK_FLAGS, 4},
    {SYS_linkat, 2, 3, CREATE, PLAIN, 0},
    {SYS_unlinkat, 0, 1, REMOVE, UNLINK_FLAGS, 2},
    {SYS_renameat, 0, 1, REMOVE, PLAIN, 0},
    {SYS_renameat, 2, 3, REPLACE, PLAIN, 0},
    {RENAMEAT2, 0, 1, REMOVE, PLAIN, 0},
    {RENAMEAT2, 2, 3, REPLACE, PLAIN, 0},
#ifdef __x86_64__
    {SYS_open, NONE, 0, OPEN, OPEN_FLAGS, 1},
    {SYS_creat, NONE, 0, OVERWRITE, CREAT, 0},
    {SYS_stat, NONE, 0, READ, PLAIN, 0},
    {SYS_lstat, NONE, 0, READ, NO_FOLLOW, 0},
    {SYS_access, NONE, 0, READ, PLAIN, 0},
    {SYS_readlink, NONE, 0, READ, NO_FOLLOW, 0},
    {SYS_chmod, NONE, 0, ATTRIBUTES, PLAIN, 0},
    {SYS_chown, NONE, 0, ATTRIBUTES, PLAIN, 0},
    {SYS_lchown, NONE, 0, ATTRIBUTES, NO_FOLLOW, 0},
    {SYS_utime, NONE, 0, ATTRIBUTES, PLAIN, 0},
    {SYS_utimes, NONE, 0, ATTRIBUTES, PLAIN, 0},
    {SYS_futimesat, 0, 1, ATTRIBUTES, PLAIN, 0},
    {SYS_mkdir, NONE, 0, CREATE, PLAIN, 0},
    {SYS_mknod, NONE, 0, CREATE, PLAIN, 0},
    {SYS_symlink, NONE, 1, CREATE, PLAIN, 0},
    {SYS_link, NONE, 0, ATTRIBUTES, NO_FOLLOW, 0},
    {SYS_link, NONE, 1, CREATE, PLAIN, 0},
    {SYS_unlink, NONE, 0, REMOVE, PLAIN, 0},
    {SYS_rmdir, NONE, 0, REMOVE_FOLDER, PLAIN, 0},
    {SYS_rename, NONE, 0, REMOVE, PLAIN, 0},
    {SYS_rename, NONE, 1, REPLACE, PLAIN, 0},
#endif
};

// These reach files in ways that the guard cannot follow. Libraries do without them, as on an older kernel.
static const long ABSENT[] = {IO_URING_SETUP, OPENAT2, SYS_open_by_handle_at, SYS_chroot, SYS_mount};

double held_seconds;

int install_filter(bool is_traced) {
    struct sock_filter program[2 * (COUNT(ROWS) + COUNT(ABSENT)) + 16], *next = program;
#define LOAD(field)                                                                                          \
    *next++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) *next++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action)
#define IF(test, value, holds) *next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | test, value, !holds, holds)
    LOAD(arch);
    IF(BPF_JEQ, ARCHITECTURE, false), RETURN(SECCOMP_RET_ERRNO | ENOSYS);
    LOAD(nr);
    IF(BPF_JEQ, IS_GUARDED_CALL, true), RETURN(SECCOMP_RET_ERRNO | EALREADY);
    IF(BPF_JGT, LAST_KNOWN, true), RETURN(SECCOMP_RET_ERRNO | ENOSYS);
    for (size_t i = 0; i < COUNT(ABSENT); i++)
        IF(BPF_JEQ, ABSENT[i], true), RETURN(SECCOMP_RET_ERRNO | ENOSYS);
    for (size_t i = 0; i < COUNT(ROWS); i++)
        IF(BPF_JEQ, ROWS[i].number, true), RETURN(is_traced ? SECCOMP_RET_TRACE : RET_USER_NOTIF);
    RETURN(SECCOMP_RET_ALLOW);
    const struct sock_fprog filter = {next - program, program};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        return -1;
    // Without SPEC_ALLOW, kernels before 5.16 slow a filtered program down against speculation.
    const int listener =
        syscall(SECCOMP, SET_MODE_FILTER, SPEC_ALLOW | (is_traced ? 0 : NEW_LISTENER), &filter);
    return listener < 0 && is_traced ? prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) : listener;
}

static Use use_of(const struct Row *row, const uint64_t arguments[6]) {
    const int flags = arguments[row->flags];
    switch (row->kind) {
    case AT_FLAGS: return (Use){row->effect, !(flags & AT_SYMLINK_NOFOLLOW), false};
    case LINK_FLAGS: return (Use){row->effect, flags & AT_SYMLINK_FOLLOW, false};
    case UNLINK_FLAGS: return (Use){flags & AT_REMOVEDIR ? REMOVE_FOLDER : REMOVE, false, false};
    case OPEN_FLAGS: break;
    default: return (Use){row->effect, row->kind != NO_FOLLOW, row->kind == CREAT};
    }
    const bool follows = !(flags & O_NOFOLLOW), creates = flags & O_CREAT;
    if (flags & O_PATH || !(flags & (O_ACCMODE | O_CREAT | O_TRUNC)))
        return (Use){OPEN, follows, false};
    if (flags & O_DIRECTORY) // O_TMPFILE
        return (Use){ATTRIBUTES, follows, false};
    return (Use){creates && flags & O_EXCL ? CREATE : flags & O_TRUNC ? OVERWRITE : WRITE, follows, creates};
}

// Page by page, since the text may end just before memory that cannot be read.
static bool read_text(pid_t task, uint64_t address, Path text) {
    for (size_t done = 0; done < PATH_MAX;) {
        const size_t to_page_end = 4096 - (address + done) % 4096;
        const size_t bytes = to_page_end < PATH_MAX - done ? to_page_end : PATH_MAX - done;
        const struct iovec here = {text + done, bytes}, there = {(void *)(address + done), bytes};
        if (process_vm_readv(task, &here, 1, &there, 1, 0) != (ssize_t)bytes)
            return false;
        if (memchr(text + done, 0, bytes))
            return true;
        done += bytes;
    }
    errno = ENAMETOOLONG;
    return false;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

void examine(Call *call, pid_t task, long number, const uint64_t arguments[6]) {
    held_seconds -= now();
    call->count = 0;
    for (const struct Row *row = ROWS; row < ROWS + COUNT(ROWS); row++) {
        if (row->number != number)
            continue;
        __auto_type path = &call->paths[call->count++];
        const Use use = use_of(row, arguments);
        path->argument = row->path;
        *path->given = 0;
        if (row->path == NONE || !arguments[row->path] || read_text(task, arguments[row->path], path->given))
            decide(&path->decision, task, row->folder == NONE ? AT_FDCWD : (int)arguments[row->folder],
                   path->given, use);
        else
            path->decision = (Decision){.is_skipped = use.effect > OPEN, .failure = errno};
        if (path->decision.is_skipped)
            break;
    }
    held_seconds += now();
}
