// What instrumented code and the runtime agree on. The plugin includes this file too.
//
// A function that is entered gets a frame: the 64-bit words of its calling context. They hold its counters,
// then LOOP_WORDS for each loop, SITE_WORDS for each site, and CALL_WORDS for each call.
#pragma once
#include <stdint.h>

enum LoopWord {
    LOOP_NEXT_DUE, // the runtime is told of an entry once there were this many before it
    LOOP_RECORD,   // the runtime's Node
    LOOP_STATE,
    LOOP_WORDS,
};

enum LoopState {
    LOOP_UNTRACED,
    LOOP_STEPPING,   // untraced too, but its iterations are counted (see steps.h)
    LOOP_FOLLOWED,   // the invocation is on the stack of levels
    LOOP_NOTED,      // its first iterations are noted for a summary (see summaries.h)
    LOOP_SUMMARISED, // the rest of it need not be reported
};

enum SiteWord {
    SITE_RECORD,       // the runtime's Site
    SITE_WINDOW_START, // an access that starts in this window need not be reported (see skipping.h)
    SITE_WINDOW_BYTES,
    SITE_WORDS,
};

enum { CALL_WORDS = 3 };

// The values of the thread's `portcast_tracing`.
enum Mode {
    MODE_OFF = 0,
    MODE_CHECKING = 1,  // only what could show a dependence is reported
    MODE_MEASURING = 2, // every access, branch and iteration is reported
};

enum SiteKind {
    SITE_LOAD,
    SITE_STORE,
    SITE_UPDATE,  // the load of a read-modify-write; it stands for the store too
    SITE_BRANCH,  // its "address" is the outcome
    SITE_POINTER, // a pointer handed to a function that may be uninstrumented
    SITE_OBJECT,  // declares a static or stack array
    SITE_DEATH,   // a local variable leaves its scope
};

enum SiteFlag {
    SITE_PREFIX = 1,     // a load that may be the running value of a prefix sum
    SITE_DESCRIPTOR = 2, // the pointer is to the data's address, which a Fortran descriptor starts with
    SITE_BENIGN = 4,     // a store of a temporary or a constant: overwriting it may be harmless
    SITE_STEERS = 8,     // a load whose value helps to choose an address or a branch
    SITE_READS_INTEGER = 16,
    SITE_READS_POINTER = 32,
    SITE_CONSTANT = 64, // a store of a constant
    SITE_BULK = 128,    // an access of varying size, or of more than WIDEST_WINDOW_ACCESS bytes
};

enum { WIDEST_WINDOW_ACCESS = 16 };
enum { OWNER_BITS = 4 }; // the array that memory belongs to is known for each 16 bytes, as malloc aligns them

// One call of `portcast_report` tells of a block's sites. It gets a constant list of these, and then the
// values that they refer to by number. Addresses that are a constant apart share one value.
typedef struct {
    uint32_t word; // the first of the site's words in the frame
    int32_t offset;
    uint8_t kind;    // a SiteKind
    uint8_t address; // the value that `offset` is added to
    uint8_t size;    // the value that gives the bytes; NO_VALUE if `bytes` does
    uint8_t change;  // the value that is zero if a store left memory as it was; NO_VALUE if that is not known
    uint32_t bytes;
} Report;
typedef struct {
    uint32_t reports, values;
} ReportList; // the reports follow it
enum { FEWEST_VALUES = 4, MOST_VALUES = 64, NO_VALUE = MOST_VALUES };

enum LoopFlag {
    LOOP_SERIAL = 1,       // the compiler found what rules out parallelism
    LOOP_INDEPENDENT = 2,  // the compiler proved that no dependence goes through memory
    LOOP_REGULAR = 4,      // each iteration touches the addresses of the first, shifted by a constant
    LOOP_SUMMARISABLE = 8, // it is regular and innermost, and can change to its copy without hooks
};

// What a recorded library routine does. profiler/calls/ uses these letters.
enum RecipeKind {
    LINEAR_ALGEBRA = 'L',
    PLANNING = 'P',
    TRANSFORM = 'T',
    C_MESSAGE = 'M',
    FORTRAN_MESSAGE = 'F',
};

// How a call of libgfortran uses an array (see intrinsics.c).
enum SectionFlag {
    SECTION_WRITTEN = 1,
    SECTION_IS_COPY = 2, // it is the contiguous copy of the array that is described
};

// The values from outside a loop that choose its addresses and branches are its inputs.
enum { MOST_REGISTER_INPUTS = 16 };
enum InputType { INPUT_INTEGER, INPUT_POINTER };
// `portcast_begin` gets a word that has a bit for the type of each, below one more bit that marks their end.

// A function's descriptor is this header, then a LoopInfo, SiteInfo and CallInfo for each of its own.
// `loop`, `parent` and `stored_in` are a loop's index plus one, and zero for no loop.
typedef struct {
    uint32_t id_low, id_high, counters, loops, sites, calls;
} Descriptor;
typedef struct {
    uint32_t parent, flags, entry_counter, header_counter;
    uint32_t first_counter, end_counter; // a range that holds the counters of its blocks
} LoopInfo;
typedef struct {
    uint32_t loop, kind, flags, operation, counter;
    uint32_t stored_in; // of a load: the innermost loop around it that has a store of the same name
} SiteInfo;
typedef struct {
    uint32_t loop, counter;
} CallInfo;

static inline uint32_t loop_word(const Descriptor *d, uint32_t loop) {
    return d->counters + LOOP_WORDS * loop;
}
static inline uint32_t site_word(const Descriptor *d, uint32_t site) {
    return loop_word(d, d->loops) + SITE_WORDS * site;
}
static inline uint32_t call_word(const Descriptor *d, uint32_t call) {
    return site_word(d, d->sites) + CALL_WORDS * call;
}
