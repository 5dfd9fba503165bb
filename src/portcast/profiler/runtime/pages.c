// A cell takes 12 bytes, which is too much for every byte of a large text or image. So only the latest pages
// of narrow cells are kept as they are. The others are packed: with their stamps rounded, few of a page's
// cells differ, and one byte can say which of them an element has.
#include "pages.h"

#include <sys/mman.h>

enum {
    NARROW_SHIFT = 1,         // wider cells take at most three times the memory that they describe
    MOST_NARROW_PAGES = 2048, // unpacked: 96 MB at most
    PALETTE_CELLS = 256,
    MOST_PACKED_CELLS = 128, // leaves room for as many changes before the page must be unpacked
};

typedef struct Packed {
    Cell palette[PALETTE_CELLS];
    uint8_t choices[PAGE_BYTES];
    unsigned used;
} Packed;

Page *page_tables[1 << TABLE_BITS];
static void *spare_cells[WIDEST_SHIFT + 1], *spare_packs; // lists, linked through their first bytes
static Page *narrow_pages[MOST_NARROW_PAGES];
static size_t narrow_page_count;

Page *page_in_new_table(uintptr_t address) {
    Page *table = reserve(sizeof(Page) << TABLE_BITS), *none = NULL;
    if (!__atomic_compare_exchange_n(table_slot(address), &none, table, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        munmap(table, sizeof(Page) << TABLE_BITS);
    return page_of(address);
}

static void *take_block(void **spares, size_t bytes) {
    void *block = *spares;
    if (!block)
        return allocate(bytes);
    memcpy(spares, block, sizeof *spares);
    return memset(block, 0, bytes);
}

static void return_block(void **spares, void *block) {
    memcpy(block, spares, sizeof *spares);
    *spares = block;
}

static Cell rounded_cell(Cell cell) {
    if (MAX(read_at(&cell), written_at(&cell)) < levels[0].start)
        return (Cell){0};
    set_stamps(&cell, rounded_down(read_at(&cell)), rounded_down(written_at(&cell)), mask_of(&cell));
    return cell;
}

// Leaves the page as it is if its cells are too varied.
static void pack(Page *page) {
    Packed *packed = take_block(&spare_packs, sizeof(Packed));
    for (unsigned index = 0, choice = 0; index < (unsigned)PAGE_BYTES >> page->shift; index++) {
        Cell cell = rounded_cell(page->cells[index]);
        if (!index || !same_cell(packed->palette[choice], cell)) {
            for (choice = 0; choice < packed->used && !same_cell(packed->palette[choice], cell);)
                choice++;
            if (choice == MOST_PACKED_CELLS) {
                return_block(&spare_packs, packed);
                return;
            }
            if (choice == packed->used)
                packed->palette[packed->used++] = cell;
        }
        packed->choices[index] = choice;
    }
    return_block(&spare_cells[page->shift], page->cells);
    page->cells = NULL;
    page->packed = packed;
}

Cell get_packed_cell(const Page *page, size_t index) {
    return page->packed->palette[page->packed->choices[index]];
}

void expand(Page *page, unsigned shift) {
    if (shift <= NARROW_SHIFT) {
        Page **oldest = &narrow_pages[narrow_page_count++ % MOST_NARROW_PAGES];
        if (*oldest && *oldest != page && (*oldest)->cells)
            pack(*oldest);
        *oldest = page;
    }
    size_t count = PAGE_BYTES >> shift;
    Cell *cells = take_block(&spare_cells[shift], count * sizeof(Cell));
    for (size_t index = 0; has_history(page) && index < count; index++)
        cells[index] = get_cell(page, index >> (page->shift - shift));
    if (page->cells)
        return_block(&spare_cells[page->shift], page->cells);
    if (page->packed)
        return_block(&spare_packs, page->packed);
    page->cells = cells;
    page->packed = NULL;
    page->shift = shift;
}

void put_packed_cell(Page *page, size_t index, Cell cell) {
    if (page->packed && page->packed->used == PALETTE_CELLS)
        expand(page, page->shift);
    Packed *packed = page->packed;
    if (!packed) {
        page->cells[index] = cell;
    } else if (!same_cell(get_cell(page, index), cell)) {
        if (!same_cell(packed->palette[packed->used - 1], cell))
            packed->palette[packed->used++] = cell;
        packed->choices[index] = packed->used - 1;
    }
}

static void rank_each(Cell *cells, size_t count) {
    for (Cell *cell = cells; cell < cells + count; cell++)
        if (cell->stamps)
            set_stamps(cell, rank_of(read_at(cell)), rank_of(written_at(cell)), mask_of(cell));
}

void rank_cells(void) {
    for (size_t table = 0; table < 1 << TABLE_BITS; table++)
        for (size_t index = 0; page_tables[table] && index < 1 << TABLE_BITS; index++) {
            Page *page = &page_tables[table][index];
            if (page->cells)
                rank_each(page->cells, PAGE_BYTES >> page->shift);
            else if (page->packed)
                rank_each(page->packed->palette, page->packed->used);
        }
}
