// Reports the elements that a call of libgfortran has read or written (see plugin/intrinsics.h).
#include "accesses.h"
#include "arrays.h"

enum { MOST_DIMENSIONS = 15 };

// An array's descriptor, as gfortran has laid it out since GCC 8. Strides count elements.
typedef struct {
    uintptr_t data;
    size_t offset, element_bytes;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span;
    struct {
        ptrdiff_t stride, lower, upper;
    } dimensions[];
} FortranArray;

// Runs of neighbouring elements, on a grid.
typedef struct {
    uintptr_t address;
    size_t run_bytes, runs;
    int rank;
    ptrdiff_t step_bytes[MOST_DIMENSIONS], counts[MOST_DIMENSIONS];
} Section;

static void describe(Section *section, const FortranArray *array) {
    section->address = array->data, section->run_bytes = array->element_bytes;
    section->runs = 1, section->rank = 0;
    for (int i = 0; i < MIN(array->rank, MOST_DIMENSIONS); i++) {
        ptrdiff_t count = MAX(0, array->dimensions[i].upper - array->dimensions[i].lower + 1);
        ptrdiff_t step_bytes = array->dimensions[i].stride * (ptrdiff_t)array->element_bytes;
        if (step_bytes == (ptrdiff_t)section->run_bytes) {
            section->run_bytes *= count;
        } else {
            section->step_bytes[section->rank] = step_bytes, section->counts[section->rank++] = count;
            section->runs *= count;
        }
    }
}

static uintptr_t start_of_run(const Section *section, size_t run) {
    uintptr_t address = section->address;
    for (int i = 0; i < section->rank; run /= section->counts[i++])
        address += (ptrdiff_t)(run % section->counts[i]) * section->step_bytes[i];
    return address;
}

// A block belongs to the call that allocated it, and that call is still the current one.
static bool is_new_block(uintptr_t address) {
    const CallDetail *detail = portcast_current_call ? portcast_current_call->detail : NULL;
    return address && detail && detail->array != NO_ARRAY && owner_of(address) == detail->array;
}

// `counters` are the bytes of the site, and then the blocks that the call has allocated.
EXPORT void portcast_section(uint64_t *words, uintptr_t site, uintptr_t counters, uintptr_t flags,
                             const FortranArray *array, uintptr_t copy) {
    if (!recording || in_runtime || !array || !array->data || copy == array->data)
        return; // a contiguous array is its own packed copy
    Section section;
    describe(&section, array);
    if (flags & SECTION_IS_COPY)
        section.address = copy, section.run_bytes *= section.runs, section.runs = 1, section.rank = 0;
    if (flags & SECTION_WRITTEN && (flags & SECTION_IS_COPY || !copy))
        UNLESS_INTERRUPTING(words[counters + 1] += is_new_block(section.address));
    words[counters] += section.run_bytes * section.runs;
    for (size_t run = 0; section.run_bytes && run < section.runs; run++) {
        if (run && !portcast_tracing)
            run = section.runs - 1; // only its range of addresses is noted
        if (run && portcast_tracing)
            accesses--; // footprints are scaled by accesses, of which a site makes one each time it runs
        report_range(words, site, flags & SECTION_WRITTEN, start_of_run(&section, run), section.run_bytes);
    }
}
