// Shadow memory: for each page of the program's, the history of its elements and the arrays that own it.
#pragma once
#include "levels.h"

enum {
    PAGE_BITS = 12,
    PAGE_BYTES = 1 << PAGE_BITS,
    TABLE_BITS = 18, // two such tables and a page cover 48-bit addresses
    WIDEST_SHIFT = 3,
};

// The last write of an element, and the last read since then.
typedef struct __attribute__((packed, aligned(4))) {
    uint64_t stamps; // read | written | mask
    uint16_t writer; // a site's id; zero if the memory has died, or was never written
    union {
        uint16_t reader;       // if it was read: the site that a write would conflict with
        uint16_t plain_levels; // if it was updated: how many levels saw it used in any other way
    };
} Cell;

// The mask has a bit for each level. If the element was read, an earlier iteration of that level read it too.
// If it was updated, it has accumulated across iterations of that level.
INLINE uint8_t mask_of(const Cell *cell) { return cell->stamps; }
INLINE Stamp written_at(const Cell *cell) { return (cell->stamps >> MOST_LEVELS) & LAST_STAMP; }
INLINE Stamp read_at(const Cell *cell) { return cell->stamps >> (STAMP_BITS + MOST_LEVELS); }
INLINE void set_stamps(Cell *cell, Stamp read, Stamp written, uint8_t mask) {
    cell->stamps = ((uint64_t)read << STAMP_BITS | written) << MOST_LEVELS | mask;
}

// Field by field, because a wide load of fields that were just stored one at a time stalls the processor.
INLINE bool same_cell(Cell a, Cell b) {
    return !((a.stamps ^ b.stamps) | (a.writer ^ b.writer) | (a.reader ^ b.reader));
}

// The same goes for a copy.
INLINE void copy_cell(Cell *to, const volatile Cell *from) {
    to->stamps = from->stamps, to->writer = from->writer, to->reader = from->reader;
}

typedef struct {
    Cell *cells;           // null if it has no history, or is packed
    struct Packed *packed; // the same cells in less room
    uint16_t *owners;      // the array of every 16 bytes, or null if `owner` has the whole page
    uint16_t owner;
    uint8_t shift; // a cell covers 1 << shift bytes
} Page;

INTERNAL Page *page_tables[1 << TABLE_BITS];
Page *page_in_new_table(uintptr_t address);

INLINE Page **table_slot(uintptr_t address) {
    return &page_tables[(address >> (PAGE_BITS + TABLE_BITS)) % (1 << TABLE_BITS)];
}

INLINE Page *page_of(uintptr_t address) {
    Page *table = *table_slot(address);
    return RARE(!table) ? page_in_new_table(address) : &table[(address >> PAGE_BITS) % (1 << TABLE_BITS)];
}

INLINE uintptr_t next_page(uintptr_t address) { return (address | (PAGE_BYTES - 1)) + 1; }
INLINE size_t cell_index(const Page *page, uintptr_t address) { return address % PAGE_BYTES >> page->shift; }
INLINE bool has_history(const Page *page) { return page->cells || page->packed; }

// Gives a page unpacked cells of 1 << shift bytes, no wider than those that it has.
void expand(Page *page, unsigned shift);

// Makes the page's cells narrow enough that both addresses lie on their borders.
INLINE void fit_cells(Page *page, uintptr_t start, uintptr_t stop) {
    unsigned shift = __builtin_ctzl(start | stop | 1 << WIDEST_SHIFT);
    if (RARE(!has_history(page) || shift < page->shift))
        expand(page, shift);
}

Cell get_packed_cell(const Page *page, size_t index);
void put_packed_cell(Page *page, size_t index, Cell cell); // it may unpack the page, and works on after that
INLINE Cell get_cell(const Page *page, size_t index) {
    return page->cells ? page->cells[index] : get_packed_cell(page, index);
}

void rank_cells(void); // replaces every stamp by its rank
