#include "summaries.h"
#include "shadow.h"
#include "skipping.h"

enum {
    MOST_SERIES = 256,
    NOTED_ITERATIONS = 2,
    FEWEST_TRIPS = 8,       // a shorter loop is as quickly traced
    ACCESSES_PER_WORK = 16, // in a series, against those that are reported singly
};

// The accesses of one site, from the first iteration on.
typedef struct {
    Site *site;
    intptr_t start, step, bytes;
    intptr_t low, high; // of them all
} Series;

Node *noted_loop;
static Node *marked_loop;          // its LOOP_STATE is not LOOP_UNTRACED
static Series series[MOST_SERIES]; // in the order in which the sites run
static size_t series_count, second_count;
static uint64_t iterations, first_distance;

void end_summary(void) {
    if (marked_loop)
        marked_loop->words[LOOP_STATE] = LOOP_UNTRACED;
    noted_loop = marked_loop = NULL;
}

void begin_summary(Node *node) {
    end_summary();
    if (tests_of(node) < FEWEST_TRIPS * (entries_of(node) - 1))
        return;
    noted_loop = marked_loop = node;
    node->words[LOOP_STATE] = LOOP_NOTED;
    series_count = second_count = iterations = 0;
}

void note_access(Site *site, uintptr_t address, size_t bytes) {
    if (!iterations && series_count < MOST_SERIES) {
        series[series_count++] = (Series){.site = site, .start = address, .bytes = bytes};
    } else if (iterations && second_count < series_count && series[second_count].site == site) {
        series[second_count].step = address - series[second_count].start;
        second_count++;
    } else {
        end_summary();
    }
}

// Would an element's history be the same if one site ran through all its iterations before the other?
static bool can_run_apart(const Series *write, const Series *other) {
    if (write->high <= other->low || other->high <= write->low)
        return true;
    // The compiler took a load from a fixed address to be constant, when it found the loop regular.
    if (write->step != other->step || (!other->step && other->site->flags & SITE_STEERS))
        return false;
    intptr_t gap = other->start - write->start, step = labs(write->step);
    if (!gap && write->bytes == other->bytes)
        return !step || write->bytes <= step; // each element belongs to one iteration
    intptr_t offset = step ? (gap % step + step) % step : 0;
    return write->bytes <= offset && offset + other->bytes <= step; // different fields of each element
}

static bool all_can_run_apart(void) {
    for (const Series *write = series; write < series + series_count; write++)
        for (size_t i = 0; write->site->kind != SITE_LOAD && i < series_count; i++)
            if (!can_run_apart(write, &series[i]))
                return false;
    return true;
}

// How many of these elements, from the first on, start in one page and in one array.
static uint64_t count_together(uintptr_t address, intptr_t step, uint64_t count) {
    intptr_t offset = address % PAGE_BYTES, last = offset + step * (intptr_t)(count - 1);
    intptr_t wanted = last;
    last = MAX(0, MIN(last, PAGE_BYTES - 1));
    const uint16_t *owners = page_of(address)->owners;
    if (owners) {
        intptr_t at = offset >> OWNER_BITS, onward = step > 0 ? 1 : -1;
        while (at != last >> OWNER_BITS && owners[at + onward] == owners[at])
            at += onward;
        last = step > 0 ? MIN(last, ((at + 1) << OWNER_BITS) - 1) : MAX(last, at << OWNER_BITS);
    }
    return last == wanted ? count : (uint64_t)((last - offset) / step + 1);
}

static void apply(const Series *one, uint64_t count) {
    Site *site = one->site;
    accesses += count;
    site->low = MIN(site->low, (uintptr_t)one->low), site->high = MAX(site->high, (uintptr_t)one->high);
    // A site that stays in place has done all that it can do to its element, in the first two iterations.
    if (!one->step || (in_window(site->words, one->low) && in_window(site->words, one->high - one->bytes)))
        return;
    work += count / ACCESSES_PER_WORK;
    Run run = {.access = {.site = site, .bytes = one->bytes, .changes = true}};
    uintptr_t address = one->start + NOTED_ITERATIONS * one->step;
    while (count) {
        uint64_t here = count_together(address, one->step, count);
        uint16_t array = owner_of(address);
        if (array != site->latest_array)
            remember_array(site, array);
        if (site->kind != SITE_LOAD)
            note_write(array);
        visit_series(&run, address, one->step, here);
        address += here * one->step, count -= here;
    }
    end_run(&run);
}

uint64_t continue_summary(uint64_t distance) {
    if (++iterations == 1) {
        first_distance = distance;
        return 0;
    }
    uint64_t trips = count_trips(first_distance, distance);
    for (Series *one = series; one < series + series_count; one++) {
        intptr_t span = one->step * (intptr_t)(trips - 1);
        one->low = one->start + MIN(span, 0), one->high = one->start + MAX(span, 0) + one->bytes;
    }
    if (trips <= NOTED_ITERATIONS || second_count != series_count || !all_can_run_apart()) {
        end_summary();
        return 0;
    }
    for (size_t i = 0; i < series_count; i++)
        apply(&series[i], trips - NOTED_ITERATIONS);
    noted_loop->words[LOOP_STATE] = LOOP_SUMMARISED;
    noted_loop = NULL;
    return trips - NOTED_ITERATIONS;
}
