#include "skipping.h"

enum { MOST_WINDOWS = 512 }; // of each kind; further sites call the runtime every time

const Level *skipping_within;
static Site *array_windows[MOST_WINDOWS], *repeat_windows[MOST_WINDOWS];
static size_t array_window_count;
size_t repeat_window_count;
uint64_t skipping_era = 1;

typedef enum { UNWRITTEN_ARRAY, REPEATED_ADDRESS, PRIVATE_FRAME } WindowKind;

// A window is closed by the list that it was first put on. Only that of repeated addresses is closed when the
// clock ticks, so such a window never takes the place of another kind.
static void open_window(WindowKind kind, Site *site, uintptr_t start, size_t bytes) {
    if (!site->words[SITE_WINDOW_BYTES]) {
        Site **list = kind == REPEATED_ADDRESS ? repeat_windows : array_windows;
        size_t *count = kind == REPEATED_ADDRESS ? &repeat_window_count : &array_window_count;
        if (*count == MOST_WINDOWS)
            return;
        list[(*count)++] = site;
    } else if (kind != site->window && kind != UNWRITTEN_ARRAY) {
        return;
    }
    site->window = kind;
    site->words[SITE_WINDOW_START] = start;
    site->words[SITE_WINDOW_BYTES] = bytes;
}

static void close_windows(Site **list, size_t *count) {
    while (*count)
        list[--*count]->words[SITE_WINDOW_BYTES] = 0;
}

void close_repeat_windows(void) { close_windows(repeat_windows, &repeat_window_count); }

void skip_repeats(Site *site, uintptr_t address) { open_window(REPEATED_ADDRESS, site, address, 1); }

// A window grows only over neighbours in one array, so that the site is still seen at every variable.
void skip_private(Site *site, uint16_t array, uintptr_t address, size_t bytes) {
    uintptr_t start = site->words[SITE_WINDOW_START], length = site->words[SITE_WINDOW_BYTES];
    bool adjoins =
        length && address + bytes >= start && address < start + length + bytes && owner_of(start) == array;
    uintptr_t low = adjoins ? MIN(start, address) : address;
    uintptr_t high = adjoins ? MAX(start + length, address + 1) : address + 1;
    open_window(PRIVATE_FRAME, site, low, high - low);
}

void skip_loads_within(const Level *level) {
    if (level && level == skipping_within)
        return;
    close_repeat_windows();
    close_windows(array_windows, &array_window_count);
    skipping_within = level;
    skipping_era++;
    // What the loop wrote in earlier invocations, it is likely to write in this one.
    for (const Use *use = level ? level->node->uses : NULL; use; use = use->next)
        for (int i = 0; use->site->kind != SITE_LOAD && i < use->site->array_count; i++)
            arrays[use->site->arrays[i]].written_at = now;
}

static void find_stretch(Array *array, uintptr_t address) {
    uint16_t id = array - arrays;
    uintptr_t start = address, stop = address;
    while (owner_of(start - 1) == id)
        start = (start - 1) & -owned_together(start - 1);
    while (owner_of(stop) == id)
        stop = (stop | (owned_together(stop) - 1)) + 1;
    array->stretch_start = start, array->stretch_stop = stop;
}

bool skip_unwritten(Site *site, Array *array, uintptr_t address) {
    if (site->skipped_at < skipping_within->start) {
        // The source shows a store that has not run yet, so the bet would probably be lost.
        uint32_t loop = site->info->stored_in;
        if (loop && is_within(node_of(site->context, loop - 1), skipping_within->node)) {
            site->refused_at = skipping_within->start;
            return false;
        }
        site->window_misses = 0;
    }
    if (array->skipped_at < skipping_within->start)
        array->stretch_start = array->stretch_stop = 0; // owners may have changed unnoticed
    site->skipped_at = array->skipped_at = now;
    bool known = address - array->stretch_start < array->stretch_stop - array->stretch_start;
    // An array of scattered blocks misses all the time, so searches are made ever more rarely.
    if (!known && __builtin_popcountl(++site->window_misses) == 1)
        find_stretch(array, address);
    if (array->stretch_stop)
        open_window(UNWRITTEN_ARRAY, site, array->stretch_start, array->stretch_stop - array->stretch_start);
    return true;
}

void spoil_levels(Array *array) {
    for (Level *level = levels; level <= top && level->start <= array->skipped_at; level++)
        if (!level->spoilt_in)
            level->spoilt_in = level->iterations + 1;
    array->skipped_at = 0;
    close_repeat_windows();
    close_windows(array_windows, &array_window_count);
}

void note_writes(uintptr_t address, size_t bytes) {
    for (uintptr_t end = address + bytes; address < end;
         address = (address | (owned_together(address) - 1)) + 1)
        note_write(owner_of(address));
}
