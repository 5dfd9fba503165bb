// What is recorded of each site and each loop in one context, and of each site within each loop around it.
#pragma once
#include "contexts.h"

enum {
    MOST_LEVELS = 8,       // loops traced at once: the bits of a cell's mask
    MOST_SITE_ARRAYS = 16, // arrays remembered for one site
};

typedef uint32_t Stamp; // a time on the clock of levels.h
typedef struct Node Node;
typedef struct Site Site;

// Between iterations of one loop. analysis/trace.py has the same list, with their meanings.
typedef enum { FLOW, PREFIX, ANTI, OUTPUT, ACCUMULATE, DEPENDENCE_KINDS } DependenceKind;

typedef struct {
    uint64_t count;
    uint16_t earlier; // the other site of the first one
    bool several;     // there were other such sites
} Dependence;

// Distinct bytes: read before they were written, and written.
typedef struct {
    uint64_t in, out;
} Bytes;

// How bytes grew within one invocation: at two snapshots, and in the end.
typedef struct {
    Bytes older, newer, end;
} Growth;

// What one site did within one loop around it.
typedef struct Use {
    // In the latest invocation in which the site ran.
    Growth current;
    uint64_t invocation;
    uint64_t runs_before;       // the site's counter when that invocation began
    uint64_t overwritten_bytes; // that an earlier iteration had written too
    uintptr_t first_address;    // in the latest iteration in which it ran

    // Steps between the first addresses of neighbouring iterations.
    uint64_t steps, zero_steps, step_bytes, votes, agreeing;
    uint64_t long_steps, long_step_bits; // those beyond a line, and the bits of their lengths
    intptr_t common_step;
    bool moves;

    bool checked;        // it ran in an invocation that was checked to its end, or proven
    bool rewrites;       // it changed a value that the same invocation had stored
    bool replaces_input; // it overwrote a value from before the loop that the invocation had read
    bool reads_input;    // it read a value from before the loop
    bool watched;        // its value is one of the loop's inputs
    Bytes whole;         // summed over whole invocations
    Growth part;         // of the longest invocation that was cut short

    // Distinct bytes written. The first two agree if every iteration writes all that its invocation writes.
    uint64_t bytes_by_iteration, bytes_times_iterations;
    uint64_t bytes_by_invocation;
    uint64_t overwrites_read;                 // OUTPUT dependences whose old value had been read
    Dependence dependences[DEPENDENCE_KINDS]; // with this site as the later access

    Node *node;
    Site *site;
    struct Use *next, *next_of_site;
} Use;

struct Site {
    Stamp ran_at;
    Stamp rewrote; // the latest write whose value this site has changed
    Stamp skipped_at, refused_at;
    uint16_t id, latest_array;
    uint8_t kind, flags, operation, array_count;
    uint8_t window;     // its WindowKind, while it has one
    bool stayed;        // its last two addresses were the same
    bool strays;        // it touched memory of no array in its list
    uint64_t steady_in; // the `skipping_era` in which it was traced at `latest_array` (see accesses.c)
    uintptr_t address;
    uint64_t bytes;
    uintptr_t low, high;       // its addresses since the loop under proof began
    uintptr_t lowest, highest; // its addresses before that
    uint64_t window_misses;
    Use *uses[MOST_LEVELS], *all_uses;
    Context *context;
    const SiteInfo *info;
    uint64_t *words; // its SITE_WORDS in the frame
    uint32_t index;
    uint16_t arrays[MOST_SITE_ARRAYS];
    Site *next;
};

// Why a loop is no longer checked. analysis/trace.py has the same list.
typedef enum {
    STILL_OPEN,
    COMPILER_FOUND_SERIAL,
    DEPENDENCE_SEEN,
    OPAQUE_CALL,
    OVERWRITES_RESULTS,
    REPEATS_ITSELF,
    WROTE_SKIPPED_ARRAY,
} Closure;

// What iterations that write the same element were seen to agree on.
typedef enum { ON_NOTHING, ON_CONSTANTS, ON_VALUES } Agreement;

// A loop in one context.
struct Node {
    Context *context;
    const LoopInfo *info;
    uint64_t *words; // its LOOP_WORDS in the frame
    Node *parent;
    Use *uses;
    uint32_t index;
    uint32_t reentries; // by recursion, into the invocation that is being traced
    Closure closure;

    uint64_t invocations;           // traced, in whole or in part
    uint64_t checked, proofs;       // invocations with all dependences known, and the proven among them
    uint64_t checked_iterations;    // of those that ran to their end
    uint64_t whole, whole_accesses; // invocations whose footprints are in Use.whole
    bool extrapolated;              // some of those footprints are estimates
    uint64_t part_work, part_older_iterations, part_newer_iterations;
    uint64_t busy_ticks, warp_ticks; // inner iterations, and the same if all in a warp waited for the longest

    // For schedule.c.
    struct History *history;
    uint64_t latest_sample, next_look; // numbers of entries
    uint64_t paid_iterations, measured_work, iteration_work;
    uint32_t second_looks;
    bool inputs_changed, behaviour_changed;
    bool all_loads, all_invocations; // are checked, because an earlier run missed some that mattered
    Agreement agreement;
};

typedef struct {
    Function *function;
    uint32_t index;
} SiteName;

INTERNAL Site *all_sites;
INTERNAL SiteName site_names[MOST_IDS + 1];
INTERNAL uint8_t site_operations[MOST_IDS + 1];

Site *new_site(uint64_t *words, uintptr_t word);
INLINE Site *site_at(uint64_t *words, uintptr_t word) {
    return RARE(!words[word + SITE_RECORD]) ? new_site(words, word) : (Site *)words[word + SITE_RECORD];
}
INLINE bool is_access(const Site *site) { return site->kind <= SITE_UPDATE; }
INLINE uint64_t runs_of(const Site *site) { return site->context->words[site->info->counter]; }

Node *node_of(Context *context, uint32_t loop);
INLINE uint64_t entries_of(const Node *node) { return node->context->words[node->info->entry_counter]; }
INLINE uint64_t tests_of(const Node *node) { return node->context->words[node->info->header_counter]; }
bool is_within(const Node *inner, const Node *outer); // or the same

INLINE void close_loop(Node *node, Closure why) {
    if (node->closure == STILL_OPEN)
        node->closure = why;
}

Use *use_of(Site *site, Node *node);
INLINE bool is_current(const Use *use) { return use->invocation == use->node->invocations; }
