// The device's process, and the requests that the program sends it.
#include "device.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    enum { RUN, WRITE, READ } action;
    void (*kernel)(void *);
    void *address;
    size_t bytes;
} Request;

static int channel;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void note(const char *format, ...) {
    const int log = open(getenv("PORTCAST_DEVICE_LOG"), O_WRONLY | O_APPEND | O_CREAT, 0600);
    va_list values;
    va_start(values, format);
    vdprintf(log, format, values);
    va_end(values);
    close(log);
}

// Sends or receives all of `bytes`. It fails once the other process has ended.
static bool pass(bool sending, const void *data, size_t bytes) {
    for (char *rest = (char *)data; bytes;) {
        const ssize_t passed =
            sending ? send(channel, rest, bytes, MSG_NOSIGNAL) : recv(channel, rest, bytes, 0);
        if (passed > 0)
            rest += passed, bytes -= passed;
        else if (!passed || errno != EINTR)
            return false;
    }
    return true;
}

// Takes the addresses that the program is about to allocate, so that a kernel that uses one crashes.
static void fence_off_the_host(void) {
    const size_t bytes = (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    mmap(sbrk(0), bytes, PROT_NONE, flags, -1, 0);
    mmap(NULL, bytes, PROT_NONE, flags, -1, 0);
}

static _Noreturn void serve(void) {
    fence_off_the_host();
    for (Request request; pass(false, &request, sizeof request);) {
        if (request.action == RUN) {
            request.kernel(request.address);
            fflush(stdout);
        } else if (!pass(request.action == READ, request.address, request.bytes))
            break;
        pass(true, "", 1);
    }
    _exit(0);
}

bool device_start(void) {
    int ends[2];
    if (!arena_create() || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return false;
    const pid_t device = fork();
    channel = ends[!device];
    close(ends[!!device]);
    if (!device)
        serve();
    return device > 0;
}

static _Noreturn void lost(const Request *request) {
    Dl_info symbol;
    struct link_map *object;
    if (request->kernel && dladdr1(request->kernel, &symbol, (void **)&object, RTLD_DL_LINKMAP))
        note("crashed %#zx %s\n", (size_t)request->kernel - object->l_addr,
             realpath(*object->l_name ? object->l_name : "/proc/self/exe", NULL));
    else
        note("stray\n");
    _exit(1);
}

static void ask(Request request, const void *data) {
    char done;
    pthread_mutex_lock(&lock);
    if (!pass(true, &request, sizeof request) || !pass(request.action == WRITE, data, request.bytes) ||
        !pass(false, &done, 1))
        lost(&request);
    pthread_mutex_unlock(&lock);
}

void device_write(void *to, const void *from, size_t bytes) {
    if (arena_holds(to))
        memcpy(to, from, bytes);
    else
        ask((Request){.action = WRITE, .address = to, .bytes = bytes}, from);
}

void device_read(void *to, const void *from, size_t bytes) {
    if (arena_holds(from))
        memcpy(to, from, bytes);
    else
        ask((Request){.action = READ, .address = (void *)from, .bytes = bytes}, to);
}

void device_run(void (*kernel)(void *), void *arguments) {
    ask((Request){.action = RUN, .kernel = kernel, .address = arguments}, NULL);
}
