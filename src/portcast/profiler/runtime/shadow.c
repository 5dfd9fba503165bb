#include "shadow.h"

enum { BYTES_PER_WORK = 64 }; // of a copy or a fill

void end_run(Run *run) {
    if (!run->repeats)
        return;
    Access access = run->access;
    access.bytes = run->cell_bytes * run->repeats, access.times = run->repeats;
    Cell copy = run->before;
    visit_cell(access.site->kind, access, &copy);
    run->repeats = 0;
}

// Works out what the site does to `count` cells like this one.
static void begin_run(Run *run, Cell cell, uintptr_t address, size_t bytes, size_t count) {
    if (run->repeats)
        end_run(run);
    run->before = run->after = cell;
    run->cell_bytes = bytes;
    run->access.address = address;
    Access access = run->access;
    access.bytes = bytes * count, access.times = count;
    visit_cell(access.site->kind, access, &run->after);
}

// How many cells in a row, from this one on, are like it.
INLINE size_t count_alike(const Cell *cell, intptr_t stride, size_t most) {
    size_t count = 1;
    for (const Cell *next = cell + stride; count < most && !memcmp(next, cell, sizeof *cell); next += stride)
        count++;
    return count;
}

INLINE void fill_cells(Cell *cell, intptr_t stride, size_t count, const Cell *with) {
    Cell copy;
    copy_cell(&copy, with);
    for (; count; count--, cell += stride)
        *cell = copy;
}

// `count` cells of one page, `stride` cells apart, from the one at `address`.
static void visit_in_page(Run *run, Page *page, uintptr_t address, intptr_t stride, size_t count) {
    size_t index = cell_index(page, address), bytes = 1u << page->shift;
    while (count) {
        Cell cell = get_cell(page, index);
        size_t alike = page->cells ? count_alike(&page->cells[index], stride, count) : 1;
        if (run->cell_bytes == bytes && same_cell(cell, run->before))
            run->repeats += alike;
        else
            begin_run(run, cell, address, bytes, alike);
        if (!page->cells)
            put_packed_cell(page, index, run->after);
        else if (!same_cell(cell, run->after))
            fill_cells(&page->cells[index], stride, alike, &run->after);
        index += alike * stride, address += alike * stride * bytes, count -= alike;
    }
}

static void visit_bytes(Run *run, uintptr_t address, size_t bytes) {
    for (uintptr_t end = address + bytes; address < end; address = next_page(address)) {
        Page *page = page_of(address);
        uintptr_t stop = MIN(end, next_page(address));
        fit_cells(page, address, stop);
        visit_in_page(run, page, address, 1, (stop - address) >> page->shift);
    }
}

void visit_series(Run *run, uintptr_t address, intptr_t step, size_t count) {
    size_t bytes = run->access.bytes;
    Page *page = page_of(address);
    fit_cells(page, address, address + bytes);
    if (bytes == 1u << page->shift && !(step & (bytes - 1)))
        visit_in_page(run, page, address, step >> page->shift, count);
    else if ((size_t)labs(step) == bytes)
        visit_bytes(run, step > 0 ? address : address - (count - 1) * bytes, count * bytes);
    else
        for (; count; count--, address += step)
            visit_bytes(run, address, bytes);
}

void visit_cells(Site *site, uintptr_t address, size_t bytes, bool changes) {
    work += bytes / BYTES_PER_WORK;
    Run run = {.access = {site, address, bytes, 1, changes}};
    visit_bytes(&run, address, bytes);
    end_run(&run);
}

void forget_cells(uintptr_t address, size_t bytes) {
    Cell dead = {0};
    set_stamps(&dead, 0, now, 0);
    for (uintptr_t end = address + bytes; address < end; address = next_page(address)) {
        Page *page = page_of(address);
        uintptr_t stop = MIN(end, next_page(address));
        if (!has_history(page))
            continue;
        fit_cells(page, address, stop);
        size_t first = cell_index(page, address), count = (stop - address) >> page->shift;
        if (page->cells)
            fill_cells(&page->cells[first], 1, count, &dead);
        else
            for (size_t index = first; index < first + count; index++)
                put_packed_cell(page, index, dead);
    }
}
