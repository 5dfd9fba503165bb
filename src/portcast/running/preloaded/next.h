// How a preloaded function reaches the C library's function of the same name.
#pragma once
#include <dlfcn.h>

#define EXPORTED __attribute__((visibility("default")))

#define NEXT(name)                                                                                           \
    ({                                                                                                       \
        static __typeof__(&name) next;                                                                       \
        next ? next : (next = (__typeof__(&name))dlsym(RTLD_NEXT, #name));                                   \
    })
