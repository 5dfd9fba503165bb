// The hook of loads, stores and branches. A block's first run reports them even if nothing is traced, which
// tells what memory each site uses.
#include "accesses.h"
#include "lifetimes.h"
#include "loops.h"
#include "shadow.h"
#include "skipping.h"
#include "summaries.h"

#include <stdarg.h>

enum { MOST_CELLS_AT_ONCE = 16, CELLS_AHEAD = 24 };

// A page that mixes sizes has narrow cells, so a number often covers several of them, which are mostly alike.
static OUT_OF_LINE void visit_several(Site *site, uintptr_t address, size_t bytes, bool changes, Page *page) {
    size_t count = bytes >> page->shift, offset = address % PAGE_BYTES;
    Access access = {site, address, bytes, count, changes};
    bool alike = page->cells && !((address | bytes) & ((1u << page->shift) - 1)) &&
                 count - 1 < MOST_CELLS_AT_ONCE && offset + bytes <= PAGE_BYTES;
    Cell *cells = alike ? &page->cells[offset >> page->shift] : NULL;
    for (size_t i = 1; alike && i < count; i++)
        alike = same_cell(cells[0], cells[i]);
    if (!alike)
        return visit_cells(site, address, bytes, changes);
    uint64_t before = cells->stamps;
    visit_cell(site->kind, access, cells);
    // A load that leaves the stamps as they were has changed nothing.
    for (size_t i = 1; i < count && (site->kind != SITE_LOAD || cells->stamps != before); i++)
        copy_cell(&cells[i], cells);
}

INLINE void note_range(Site *site, uintptr_t address, size_t bytes) {
    site->low = MIN(site->low, address);
    site->high = MAX(site->high, address + bytes);
}

// Returns whether the site's last run had the same address and time.
INLINE bool note_traced(Site *site, uintptr_t address, size_t bytes) {
    bool repeated = (site->stayed = address == site->address) && site->ran_at == now;
    note_run(site, address);
    note_range(site, address, bytes);
    site->address = address;
    accesses++;
    return repeated;
}

INLINE void visit(enum SiteKind kind, Access access, Page *page, bool may_skip_repeats) {
    if (page->cells && access.bytes == 1u << page->shift && !(access.address & (access.bytes - 1))) {
        Cell *cell = &page->cells[cell_index(page, access.address)];
        __builtin_prefetch(cell +
                           CELLS_AHEAD); // the processor cannot follow as many streams as a nest may have
        visit_cell(kind, access, cell);
    } else {
        visit_several(access.site, access.address, access.bytes, access.changes, page);
    }
    // Loads of what this iteration wrote are not skipped, because they are what shows it to be scratch space.
    if (kind != SITE_STORE && RARE(may_skip_repeats)) {
        Cell cell = get_cell(page, cell_index(page, access.address));
        if (kind == SITE_UPDATE || written_at(&cell) < top->iteration_start)
            skip_repeats(access.site, access.address);
    }
}

// For any access, in any mode.
static OUT_OF_LINE void trace(Site *site, uintptr_t address, size_t bytes, bool changes) {
    Page *page = page_of(address);
    uint16_t array = owner_in(page, address);
    site->steady_in = 0;
    if (RARE(array != site->latest_array))
        remember_array(site, array);
    if (RARE(!portcast_tracing || !spend_work()))
        return note_range(site, address, bytes);
    bool repeated = note_traced(site, address, bytes);
    site->bytes = bytes;

    // A window holds only the start of an access, so one that may reach into another array gets none.
    bool narrow = !(site->flags & SITE_BULK), may_skip = narrow && portcast_tracing == MODE_CHECKING;
    if (is_private_to_calls(address, bytes)) {
        if (may_skip)
            skip_private(site, array, address, bytes);
        return;
    }
    if (site->kind == SITE_LOAD && narrow && try_to_skip(site, array, address))
        return;
    if (site->kind != SITE_LOAD)
        narrow ? note_write(array) : note_writes(address, bytes);
    if (may_skip)
        site->steady_in = skipping_era;
    visit(site->kind, (Access){site, address, bytes, 1, changes}, page, repeated && may_skip);
}

// While the mode and the rules for skipping stay the same, a site that keeps to one array has nothing new to
// tell of that array. This is the way of most accesses, and does only the rest of what `trace` does.
INLINE void trace_steady(enum SiteKind kind, Site *site, uintptr_t address, size_t bytes, bool changes) {
    Page *page = page_of(address);
    if (RARE(owner_in(page, address) != site->latest_array || work + 1 >= next_review))
        return trace(site, address, bytes, changes);
    work++;
    bool repeated = note_traced(site, address, bytes);
    visit(kind, (Access){site, address, bytes, 1, changes}, page, repeated);
}

static OUT_OF_LINE void steady_load(Site *site, uintptr_t address, size_t bytes) {
    trace_steady(SITE_LOAD, site, address, bytes, false);
}

static OUT_OF_LINE void steady_store(Site *site, uintptr_t address, size_t bytes, bool changes) {
    trace_steady(SITE_STORE, site, address, bytes, changes);
}

static OUT_OF_LINE void steady_update(Site *site, uintptr_t address, size_t bytes) {
    trace_steady(SITE_UPDATE, site, address, bytes, true);
}

INLINE size_t bytes_of(const Report *report, const uintptr_t *values) {
    return RARE(report->size != NO_VALUE) ? values[report->size] : report->bytes;
}

static OUT_OF_LINE void follow(uint64_t *words, const Report *report, const uintptr_t *values) {
    uintptr_t address = values[report->address] + report->offset;
    if (report->kind <= SITE_UPDATE)
        trace(site_at(words, report->word), address, bytes_of(report, values), values[report->change]);
    else if (report->kind != SITE_BRANCH)
        note_lifetime(site_at(words, report->word), address, bytes_of(report, values));
    else if (portcast_tracing == MODE_MEASURING)
        note_run(site_at(words, report->word), address);
}

// Summaries, windows and steady sites belong to the thread that traces. No other may take them for its own.
INLINE void follow_while_tracing(uint64_t *words, const Report *report, const uintptr_t *values) {
    uintptr_t address = values[report->address] + report->offset;
    if (RARE(noted_loop) && report->kind <= SITE_UPDATE)
        note_access(site_at(words, report->word), address, bytes_of(report, values));
    if (in_window(&words[report->word], address))
        return;
    Site *site = (Site *)words[report->word + SITE_RECORD];
    if (!site || site->steady_in != skipping_era)
        follow(words, report, values);
    else if (report->kind == SITE_LOAD)
        steady_load(site, address, report->bytes);
    else if (report->kind == SITE_STORE)
        steady_store(site, address, report->bytes, values[report->change]);
    else
        steady_update(site, address, report->bytes);
}

INLINE void follow_each(uint64_t *words, const Report *report, size_t count, const uintptr_t *values) {
    const Report *end = report + count;
    for (; report < end && portcast_tracing; report++)
        follow_while_tracing(words, report, values);
    for (; report < end; report++)
        follow(words, report, values);
}

// The first values are named, because they come in registers.
EXPORT void portcast_report(uint64_t *words, const ReportList *list, uintptr_t first, uintptr_t second,
                            uintptr_t third, uintptr_t fourth, ...) {
    uintptr_t values[MOST_VALUES + 1];
    values[0] = first, values[1] = second, values[2] = third, values[3] = fourth;
    if (list->values > FEWEST_VALUES) {
        va_list given;
        va_start(given, fourth);
        for (uint32_t i = FEWEST_VALUES; i < list->values; i++)
            values[i] = va_arg(given, uintptr_t);
        va_end(given);
    }
    values[NO_VALUE] = 1; // a store is taken to change memory, unless it is known not to
    UNLESS_INTERRUPTING(follow_each(words, (const Report *)(list + 1), list->reports, values));
}

void report_range(uint64_t *words, uintptr_t word, bool written, uintptr_t address, size_t bytes) {
    Report report = {
        .word = word, .kind = written ? SITE_STORE : SITE_LOAD, .address = 0, .size = 1, .change = 2};
    UNLESS_INTERRUPTING(follow_each(words, &report, 1, (uintptr_t[]){address, bytes, true}));
}
