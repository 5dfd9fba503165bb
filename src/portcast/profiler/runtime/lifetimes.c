#include "lifetimes.h"
#include "shadow.h"
#include "skipping.h"

#include <errno.h>
#include <malloc.h>

// glibc's own allocator, under the names that it exports for wrappers such as these.
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t), __libc_free(void *);

// An object this close above the current frame is on the stack. Static data lies much further away.
static const uintptr_t STACK_REACH = (uintptr_t)1 << 32;

static void forget(uintptr_t address, size_t bytes) {
    if (portcast_tracing && !is_private_to_calls(address, bytes))
        forget_cells(address, bytes);
}

// The caller holds the lock.
static void change_owner(uintptr_t address, size_t bytes, uint16_t array) {
    if (portcast_tracing)
        note_writes(address, bytes);
    set_owner(address, bytes, array);
}

// A static array keeps its first owner. One on the stack takes over from whatever was there.
static void declare(Site *site, uintptr_t address, size_t bytes) {
    uint16_t known = owner_of(address + bytes / 2); // its ends may share 16 bytes with a neighbour
    bool on_stack = address - (uintptr_t)__builtin_frame_address(0) < bytes + STACK_REACH;
    if (known != NO_ARRAY && (known == site->latest_array || !on_stack))
        return;
    lock();
    if (site->latest_array == MOST_IDS)
        site->latest_array = new_array(site->context, site->index, true);
    arrays[site->latest_array].peak_bytes = MAX(arrays[site->latest_array].peak_bytes, bytes);
    change_owner(address, bytes, site->latest_array);
    unlock();
}

static void hand_over(Site *site, uintptr_t pointer) {
    uintptr_t address = site->flags & SITE_DESCRIPTOR && pointer ? *(uintptr_t *)pointer : pointer;
    site->low = MIN(site->low, address), site->high = MAX(site->high, address + 1);
    remember_array(site, owner_of(address));
}

void note_lifetime(Site *site, uintptr_t address, size_t bytes) {
    if (site->kind == SITE_DEATH)
        forget(address, bytes);
    else if (site->kind == SITE_OBJECT)
        declare(site, address, bytes);
    else
        hand_over(site, address);
}

static void add_block(Call *call, void *block, size_t asked_bytes) {
    size_t bytes = malloc_usable_size(block);
    lock();
    if (detail_of(call)->array == NO_ARRAY)
        call->detail->array = new_array(call->caller, call - calls_of(call->caller), false);
    Array *array = &arrays[call->detail->array];
    array->live_bytes += bytes;
    // `free` knows only a block's padded size. The padding, megabytes for an aligned one, is no part of the
    // array.
    array->asked_bytes += asked_bytes, array->given_bytes += bytes;
    array->peak_bytes = MAX(array->peak_bytes, (size_t)((unsigned __int128)array->live_bytes *
                                                        array->asked_bytes / MAX(array->given_bytes, 1)));
    change_owner((uintptr_t)block, bytes, call->detail->array);
    unlock();
}

static void *allocated(void *block, size_t bytes) {
    if (block && recording && portcast_current_call)
        UNLESS_INTERRUPTING(add_block(portcast_current_call, block, bytes));
    return block;
}

static size_t remove_block(void *block) {
    size_t bytes = malloc_usable_size(block);
    Array *array = &arrays[owner_of((uintptr_t)block)];
    array->live_bytes -= MIN(bytes, array->live_bytes);
    return bytes;
}

EXPORT void *malloc(size_t bytes) { return allocated(__libc_malloc(bytes), bytes); }
EXPORT void *calloc(size_t count, size_t bytes) {
    return allocated(__libc_calloc(count, bytes), count * bytes);
}
EXPORT void *memalign(size_t alignment, size_t bytes) {
    return allocated(__libc_memalign(alignment, bytes), bytes);
}
EXPORT void *aligned_alloc(size_t alignment, size_t bytes) { return memalign(alignment, bytes); }

EXPORT int posix_memalign(void **block, size_t alignment, size_t bytes) {
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;
    void *result = memalign(alignment, bytes);
    if (result)
        *block = result;
    return result ? 0 : ENOMEM;
}

// The contents live on, so their history is kept where the block does not move.
EXPORT void *realloc(void *block, size_t bytes) {
    if (block && recording)
        UNLESS_INTERRUPTING(remove_block(block));
    return allocated(__libc_realloc(block, bytes), bytes);
}

EXPORT void free(void *block) {
    if (block && recording)
        UNLESS_INTERRUPTING(forget((uintptr_t)block, remove_block(block)));
    __libc_free(block);
}
