// In MODE_CHECKING, three kinds of access cannot show a dependence, and are skipped:
//
// - a load from an array that has not been written since the outermost invocation being checked began;
// - a load or update that repeats its site's last address, before the clock has ticked;
// - an access to the frame of a function that was called from the innermost level.
//
// A site is given a window of such addresses, which is tested before all else. The
// first kind is a bet. If the array is written after all, the invocations that missed its loads are spoilt,
// and their loops cannot be cleared.
#pragma once
#include "arrays.h"

INTERNAL const Level
    *skipping_within; // loads may be skipped if this invocation has not written them; or null
INTERNAL size_t repeat_window_count;
INTERNAL uint64_t
    skipping_era; // from one; it grows whenever the mode, the levels or `skipping_within` change

INLINE bool in_window(const uint64_t *site_words, uintptr_t address) {
    return address - site_words[SITE_WINDOW_START] < site_words[SITE_WINDOW_BYTES];
}

void skip_loads_within(const Level *level); // null ends all skipping
bool skip_unwritten(Site *site, Array *array, uintptr_t address);
void skip_repeats(Site *site, uintptr_t address);
void skip_private(Site *site, uint16_t array, uintptr_t address, size_t bytes);
void close_repeat_windows(void);
void spoil_levels(Array *array);

// Returns whether this load is skipped. Those after it may then not be reported at all.
INLINE bool try_to_skip(Site *site, uint16_t array, uintptr_t address) {
    return skipping_within && array != NO_ARRAY && arrays[array].written_at < skipping_within->start &&
           site->refused_at != skipping_within->start && skip_unwritten(site, &arrays[array], address);
}

// Every write while tracing must be noted, and so must every change of owner.
INLINE void note_write(uint16_t array) {
    arrays[array].written_at = now;
    if (RARE(arrays[array].skipped_at >= levels[0].start))
        spoil_levels(&arrays[array]);
}
void note_writes(uintptr_t address, size_t bytes);
