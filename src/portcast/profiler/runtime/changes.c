#include "changes.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    MOST_MEMORY_INPUTS = 24,
    MOST_INPUTS = MOST_REGISTER_INPUTS + MOST_MEMORY_INPUTS,
    MOST_INDEX_ARRAYS = 16,
    BITS_PER_CLASS = 4, // numbers within a factor of 16 are alike, so that a time step is seldom new
    LOOK_WORK = 50,
    MEMORY_INPUT_WORK = 200, // the kernel pins a page for each
};

typedef struct {
    intptr_t value;
    enum InputType type;
    uint16_t owner; // of a pointer, when it was last classified
} Input;

// How often a block ran, against the iterations of the loop.
typedef enum { NEVER, SOMETIMES, ALWAYS } Frequency;

typedef struct Block {
    const uint64_t *counter;
    uint64_t runs;
    uint8_t seen; // a bit for each Frequency
    struct Block *next;
} Block;

typedef struct {
    const Array *array;
    uint64_t writes;
    bool was_written; // between the last two looks
} IndexArray;

typedef struct History {
    Input inputs[MOST_INPUTS];     // at the latest look: registers, then memory
    Input classified[MOST_INPUTS]; // when each was last classified
    uint64_t seen[MOST_INPUTS];    // a bit for each class
    uint32_t seen_relations[MOST_INPUTS * (MOST_INPUTS - 1) / 2];
    const Use *loads[MOST_MEMORY_INPUTS];
    IndexArray index_arrays[MOST_INDEX_ARRAYS];
    unsigned register_count, load_count, classified_count, index_array_count, block_count;
    Block *blocks;
    uint64_t entries, tests; // the loop's counters when the blocks were last classified
} History;

// 0 and 1 each have a class of their own. The result is at most 15.
static unsigned magnitude(uintptr_t number) {
    return number < 2 ? (int)number : MIN(15, 2 + (63 - __builtin_clzl(number)) / BITS_PER_CLASS);
}

static unsigned signed_magnitude(intptr_t number) {
    return number < 0 ? 16 + magnitude(-(uintptr_t)number) : magnitude(number);
}

static unsigned class_of(Input input) {
    return input.type == INPUT_POINTER ? input.owner % 64 : signed_magnitude(input.value);
}

// Integers are ordered. Pointers are into different arrays, or some way apart in one.
static unsigned relation_of(Input a, Input b) {
    enum { UNRELATED = 16 }; // no number has this signed magnitude
    if (a.type == INPUT_INTEGER && b.type == INPUT_INTEGER)
        return (a.value > b.value) + (a.value >= b.value);
    if (a.type != b.type || a.owner != b.owner)
        return UNRELATED;
    return signed_magnitude(a.value - b.value);
}

// Through the kernel, because the program may have unmapped the memory since. What cannot be read is zero.
static void read_memory_inputs(History *history) {
    union {
        int8_t byte;
        int16_t half;
        int32_t word;
        int64_t all;
    } values[MOST_MEMORY_INPUTS] = {0};
    struct iovec to[MOST_MEMORY_INPUTS], from[MOST_MEMORY_INPUTS];
    for (unsigned i = 0; i < history->load_count; i++) {
        size_t bytes = history->loads[i]->site->bytes;
        to[i] = (struct iovec){&values[i], bytes};
        from[i] = (struct iovec){(void *)history->loads[i]->first_address, bytes};
    }
    int users_errno = errno;
    process_vm_readv(getpid(), to, history->load_count, from, history->load_count, 0);
    errno = users_errno;
    for (unsigned i = 0; i < history->load_count; i++) {
        const Site *site = history->loads[i]->site;
        history->inputs[history->register_count + i] =
            (Input){site->bytes == 1   ? values[i].byte
                    : site->bytes == 2 ? values[i].half
                    : site->bytes == 4 ? values[i].word
                                       : values[i].all,
                    site->flags & SITE_READS_POINTER ? INPUT_POINTER : INPUT_INTEGER, NO_ARRAY};
    }
}

// Returns whether this input, or a pair with it, is of a new class.
static bool classify_input(History *history, unsigned index) {
    const Input *inputs = history->classified;
    uint64_t class = UINT64_C(1) << class_of(inputs[index]);
    bool is_new = !(history->seen[index] & class);
    history->seen[index] |= class;
    for (unsigned other = 0; other < history->classified_count; other++)
        if (other != index) {
            unsigned later = MAX(index, other), earlier = MIN(index, other);
            uint32_t *seen = &history->seen_relations[later * (later - 1) / 2 + earlier];
            uint32_t relation = UINT32_C(1) << relation_of(inputs[later], inputs[earlier]);
            is_new |= !(*seen & relation);
            *seen |= relation;
        }
    return is_new;
}

// Returns whether any input, or any pair of them, is of a new class.
static bool classify_inputs(History *history) {
    if (history->load_count)
        read_memory_inputs(history);
    unsigned count = history->register_count + history->load_count;
    uint64_t changed = 0; // most inputs are as they were, and a pair of those cannot be new
    for (unsigned i = 0; i < count; i++) {
        Input input = history->inputs[i], *old = &history->classified[i];
        input.owner = input.type == INPUT_POINTER ? owner_of(input.value) : NO_ARRAY;
        if (i >= history->classified_count || input.value != old->value || input.owner != old->owner)
            *old = input, changed |= UINT64_C(1) << i;
    }
    history->classified_count = count;
    bool is_new = false;
    for (; changed; changed &= changed - 1)
        is_new |= classify_input(history, __builtin_ctzl(changed));
    return is_new;
}

// Returns whether any block ran with a new frequency, in the invocations up to number `entries`.
static bool classify_blocks(History *history, const Node *node, uint64_t entries) {
    uint64_t tests = tests_of(node) - history->tests, invocations = entries - history->entries;
    if (tests <= invocations)
        return false;
    bool is_new = false;
    for (Block *block = history->blocks; block; block = block->next) {
        uint64_t runs = *block->counter - block->runs;
        Frequency frequency = !runs ? NEVER : runs < tests - invocations ? SOMETIMES : ALWAYS;
        is_new |= !(block->seen & 1 << frequency);
        block->seen |= 1 << frequency;
        block->runs += runs;
    }
    history->tests += tests, history->entries = entries;
    return is_new;
}

// An array that is written before every invocation is left to sampling.
static bool index_array_was_rebuilt(History *history) {
    bool rebuilt = false;
    for (unsigned i = 0; i < history->index_array_count; i++) {
        IndexArray *index = &history->index_arrays[i];
        uint64_t writes = count_writes(index->array);
        rebuilt |= writes != index->writes && !index->was_written;
        *index = (IndexArray){index->array, writes, writes != index->writes};
    }
    return rebuilt;
}

Changes look_for_changes(Node *node, Inputs inputs) {
    History *history = node->history ? node->history : (node->history = allocate(sizeof(History)));
    history->register_count = 0;
    for (; inputs.types > 1; inputs.types >>= 1)
        history->inputs[history->register_count++] =
            (Input){va_arg(*inputs.values, intptr_t), inputs.types & 1, NO_ARRAY};
    bool new_blocks = history->blocks && classify_blocks(history, node, entries_of(node) - 1);
    return (Changes){classify_inputs(history), index_array_was_rebuilt(history) || new_blocks};
}

// Watches a range of a context's counters, and all that the calls among them lead to.
static void watch_blocks(History *history, Context *context, uint32_t first, uint32_t end) {
    for (uint32_t counter = first; counter < end; counter++, history->block_count++) {
        Block *block = allocate(sizeof(Block));
        *block = (Block){.counter = &context->words[counter], .next = history->blocks};
        history->blocks = block;
    }
    for (uint32_t index = 0; index < context->descriptor->calls; index++) {
        const CallDetail *detail = calls_of(context)[index].detail;
        uint32_t counter = call_infos(context->descriptor)[index].counter;
        for (const Edge *edge = detail ? detail->edges : NULL; edge && first <= counter && counter < end;
             edge = edge->next)
            if (edge->callee->parent == context && edge->callee->call == index)
                watch_blocks(history, edge->callee, 0, edge->callee->descriptor->counters);
    }
}

static void watch_index_array(History *history, const Array *array) {
    for (unsigned i = 0; i < history->index_array_count; i++)
        if (history->index_arrays[i].array == array)
            return;
    if (history->index_array_count < MOST_INDEX_ARRAYS)
        history->index_arrays[history->index_array_count++] = (IndexArray){array, count_writes(array), true};
}

static void watch_load(History *history, Use *use) {
    const Site *site = use->site;
    if (use->moves || !site->stayed) {
        for (int i = 0; i < site->array_count; i++)
            watch_index_array(history, &arrays[site->arrays[i]]);
    } else if (!use->watched && site->flags & (SITE_READS_INTEGER | SITE_READS_POINTER) &&
               site->bytes <= sizeof(intptr_t) && history->load_count < MOST_MEMORY_INPUTS) {
        use->watched = true;
        history->loads[history->load_count++] = use;
    }
}

void learn_from(const Level *level) {
    Node *node = level->node;
    History *history = node->history;
    unsigned known_loads = history->load_count;
    // A load that adds no bytes reads the invocation's own work, or repeats another load.
    for (Use *use = node->uses; use; use = use->next)
        if (is_current(use) && use->site->flags & SITE_STEERS && use->current.end.in)
            watch_load(history, use);
    if (history->load_count > known_loads)
        classify_inputs(history);
    if (node->info->flags & LOOP_REGULAR)
        return; // its accesses run in every iteration, whatever its branches do
    if (!history->blocks)
        watch_blocks(history, node->context, node->info->first_counter, node->info->end_counter);
    classify_blocks(history, node, entries_of(node));
}

uint64_t cost_of_looking(const Node *node) {
    const History *history = node->history;
    unsigned inputs = history->register_count + history->load_count;
    return LOOK_WORK + MEMORY_INPUT_WORK * history->load_count + 2 * inputs * inputs +
           2 * history->block_count;
}
