// Finds dependences. Each cell remembers when it was last written and read. An earlier access belongs to the
// deepest level whose invocation had begun by then, and is carried by that level if its current iteration had
// not. So one look at a cell serves all the loops of a nest.
//
// These run for every traced access, and are here so that the hooks can inline them.
#pragma once
#include "pages.h"
#include "uses.h"

typedef struct {
    Site *site;
    uintptr_t address;
    size_t bytes;
    size_t times; // it stands for this many accesses to cells with the same history
    bool changes; // false for a store that left memory as it was
} Access;

// The frames of functions called from a loop are gone by its next iteration.
INLINE bool in_callee_frame(int depth, uintptr_t address) {
    return RARE(address < levels[depth].stack && address > (uintptr_t)__builtin_frame_address(0));
}

// Adds the bytes to the footprint of every invocation that began after `stamp`. Returns `depth_of(stamp)`.
INLINE int count_new(Access access, Stamp stamp, bool writing) {
    int depth = top - levels;
    for (; depth >= 0 && stamp < levels[depth].start; depth--)
        if (!in_callee_frame(depth, access.address)) {
            Bytes *bytes = &access.site->uses[depth]->current.end;
            *(writing ? &bytes->out : &bytes->in) += access.bytes;
        }
    return depth;
}

// The cell's mask, less the bits of levels deeper than `depth`, whose invocations have ended since.
INLINE unsigned valid_mask(const Cell *cell, int depth) { return mask_of(cell) & ((1u << (depth + 1)) - 1); }

INLINE void report(Access access, int depth, DependenceKind kind, uint16_t earlier) {
    if (earlier && !in_callee_frame(depth, access.address))
        add_dependence(access.site, depth, kind, earlier, access.times);
}

INLINE void report_each(Access access, unsigned mask, DependenceKind kind, uint16_t earlier) {
    for (; RARE(mask); mask &= mask - 1)
        report(access, __builtin_ctz(mask), kind, earlier);
}

INLINE bool is_directly_in(const Site *site, const Level *level) {
    return site->context == level->node->context && site->info->loop == level->node->index + 1;
}

// Is this the load of a possible prefix sum, directly in that loop, of what the last iteration wrote?
INLINE bool is_prefix(const Site *site, const Level *level, Stamp written) {
    return site->flags & SITE_PREFIX && written >= level->previous_start && is_directly_in(site, level);
}

INLINE void read_cell(Access access, Cell *cell) {
    Stamp read = read_at(cell), written = written_at(cell);
    if (read >= top->iteration_start)
        return;
    int depth = count_new(access, read ? read : written, false);
    unsigned mask = valid_mask(cell, depth);
    if (written >= levels[0].start) {
        if (!read) // looking at a running total makes its updates depend on their order
            report_each(access, mask, FLOW, cell->writer);
        int source = read ? depth_of(written) : depth;
        if (is_carried(source, written)) {
            bool prefix = is_prefix(access.site, &levels[source], written);
            report(access, source, prefix ? PREFIX : FLOW, cell->writer);
            if (prefix)
                return; // a record of this read would hide another site's, later in the iteration
        }
    }
    if (read && is_carried(depth, read))
        mask |= 1u << depth;
    // If an earlier iteration of the innermost loop has read it, a write would conflict with that reader.
    if (!read || !(mask >> (top - levels)))
        cell->reader = access.site->id;
    set_stamps(cell, now, written, read ? mask : 0);
}

// A write conflicts with an earlier iteration's read of a value from before the loop. Reads of values from
// within the loop were dependences already, or were private to their iteration.
INLINE void check_readers(Access access, const Cell *cell, int written_depth) {
    int depth = depth_of(read_at(cell));
    unsigned mask = valid_mask(cell, depth) | (is_carried(depth, read_at(cell)) ? 1u << depth : 0);
    for (int exposed = written_depth + 1; exposed <= depth; exposed++)
        access.site->uses[exposed]->replaces_input |= !in_callee_frame(exposed, access.address);
    report_each(access, mask >> (written_depth + 1) << (written_depth + 1), ANTI, cell->reader);
}

INLINE void overwrite(Access access, const Cell *cell, int depth) {
    if (!cell->writer || in_callee_frame(depth, access.address))
        return;
    Level *level = &levels[depth];
    Use *use = access.site->uses[depth];
    add_dependence(access.site, depth, OUTPUT, cell->writer, access.times);
    use->overwritten_bytes += access.bytes;
    if (read_at(cell))
        use->overwrites_read += access.times, level->read_overwrites += access.times;
    else if (!access.changes && use->moves)
        level->node->agreement =
            MAX(level->node->agreement, access.site->flags & SITE_CONSTANT ? ON_CONSTANTS : ON_VALUES);
    else if (!(access.site->flags & SITE_BENIGN) && (use->moves || !is_directly_in(access.site, level)))
        level->unread_overwrites += access.times;
}

INLINE void write_cell(Access access, Cell *cell) {
    Stamp written = written_at(cell);
    int depth = count_new(access, written, true);
    if (read_at(cell))
        check_readers(access, cell, depth);
    else // throwing a running total away makes its updates depend on their order
        report_each(access, valid_mask(cell, depth), FLOW, cell->writer);
    if (is_carried(depth, written))
        overwrite(access, cell, depth);
    if (access.changes && cell->writer)
        access.site->rewrote = MAX(access.site->rewrote, written);
    set_stamps(cell, 0, now, 0);
    cell->writer = access.site->id;
}

// Updates commute only while all have one operator, and nothing else in the invocation uses the element.
INLINE void update_cell(Access access, Cell *cell) {
    Stamp read = read_at(cell), written = written_at(cell);
    int latest = count_new(access, read ? read : written, false);
    int depth = count_new(access, written, true);
    bool continues = !read && site_operations[cell->writer] == access.site->operation;
    int plain_levels = continues ? MIN(cell->plain_levels, depth + 1) : cell->writer || read ? latest + 1 : 0;
    unsigned mask = continues ? valid_mask(cell, depth) : 0;
    if (read)
        check_readers(access, cell, depth);
    else if (!continues)
        report_each(access, valid_mask(cell, depth), FLOW, cell->writer);
    if (is_carried(depth, written) && cell->writer) {
        report(access, depth, depth < plain_levels ? FLOW : ACCUMULATE, cell->writer);
        mask |= 1u << depth;
    }
    set_stamps(cell, 0, now, mask);
    cell->writer = access.site->id;
    cell->plain_levels = plain_levels;
}

INLINE void visit_cell(enum SiteKind kind, Access access, Cell *cell) {
    if (kind == SITE_LOAD)
        read_cell(access, cell);
    else if (kind == SITE_STORE)
        write_cell(access, cell);
    else
        update_cell(access, cell);
}

// Neighbouring elements mostly have the same history. What a site does to them is worked out once, and
// counted when the run ends.
typedef struct {
    Access access;
    Cell before, after;
    size_t cell_bytes, repeats;
} Run;

// `count` accesses, `step` bytes apart, that all start in one page.
void visit_series(Run *run, uintptr_t address, intptr_t step, size_t count);
void end_run(Run *run);

// For one access of any size, on a page in any state.
void visit_cells(Site *site, uintptr_t address, size_t bytes, bool changes);

// Freed memory and variables out of scope carry nothing to whatever is next kept there.
void forget_cells(uintptr_t address, size_t bytes);
