// A unit of work takes about 10 ns to trace, and a program does 10^8 to 10^9 of them in a second.
#include "schedule.h"
#include "proof.h"

enum {
    // A run this short costs about a tenth of a second to measure from end to end.
    SHORT_RUN_WORK = 10000000,
    // Enough of an invocation to extrapolate its footprint, and enough to meet its arrays.
    FOOTPRINT_WORK = 1000000,
    GLIMPSE_WORK = 10000,
    // After this many footprints' worth, a loop is not measured again for its own sake.
    MOST_FOOTPRINTS = 2,
    // After this much, it is no longer measured just because a loop around it is.
    PASSING_WORK = 100000,
    // Past this, the first iterations are too long to wait for a proof.
    PROOF_WORK = 8000000,

    // Samples cover one iteration in this many. It is a prime, so as not to fall in step with the program.
    SAMPLED_SHARE = 47,
    // A loop inside one that may be a kernel has many more invocations, so a smaller share samples it as
    // often.
    INNER_SAMPLED_SHARE = 397,
    // The gap between samples grows to this fraction of the entries so far. So a change that lasts for that
    // much of the run is seen, while a loop of a million entries is sampled only about a hundred times.
    GAP_FRACTION = 12,
    // Loops of few entries get more samples than their share, at wider gaps, until this much work is spent.
    EXTRA_SAMPLES_WORK = 10000000,
    EXTRA_GAP_FRACTION = 3,
    // A change of behaviour is followed up this many times, and then only within this share of iterations.
    FREE_SECOND_LOOKS = 2,
    SECOND_LOOK_SHARE = 10,
    // Writers may agree by chance, on data that is still uniform, so such a loop gets this larger share.
    TRUSTING_SHARE = 5,
    // A proof traces few iterations, but has a fixed cost. It is charged at least this fraction of them.
    PROOF_DISCOUNT = 16,
    // A loop that was checked this often without a proof is not kept waiting for one again.
    FAILED_PROOFS = 3,

    // Every entry is looked at if it does this many times the work of a look. Otherwise the gap between looks
    // grows to this fraction of the entries so far.
    LOOK_MARGIN = 8,
    LOOK_GAP_FRACTION = 32,

    // Scratch space is read after it is written. analysis/overwrites.py asks that of one overwrite in 8.
    UNREAD_FOR_EACH_READ = 7,
    FEWEST_UNREAD_OVERWRITES = 4096,
    CHECKSUM_READS = 4, // a timing loop may read this many of its results in each iteration
    // A timing loop rewrites more than this in place. The advice uses the same limit, and never offloads one.
    REPEATED_BYTES = 4096,
    // With iterations this long, skipping cannot wait to see what the first two write.
    LONG_ITERATIONS_WORK = 6000000,
};

static uint64_t extra_samples_work;

bool is_run_short(void) { return work < SHORT_RUN_WORK; }
bool is_worth_a_snapshot(const Level *level) { return !level->thinned && work_of(level) > GLIMPSE_WORK / 8; }

static bool has_open_verdict(const Node *node) {
    return node->closure == STILL_OPEN && !(node->info->flags & LOOP_INDEPENDENT);
}

static bool is_measured_enough(const Node *node) {
    return node->measured_work >= FOOTPRINT_WORK * MOST_FOOTPRINTS;
}

bool is_wanted_in_passing(const Node *node) {
    return (is_run_short() && has_open_verdict(node)) ||
           (node->closure == STILL_OPEN && node->measured_work < PASSING_WORK);
}

bool is_proof_likely(const Node *node) {
    return node->proofs || node->checked < FAILED_PROOFS || is_run_short();
}

static uint64_t mean_work(const Node *node) {
    return tests_of(node) / MAX(1, entries_of(node)) * node->iteration_work;
}

static bool is_within_share(const Node *node, unsigned share) {
    return node->paid_iterations * share <= tests_of(node) - MIN(tests_of(node), entries_of(node));
}

static bool is_sample_due(Node *node) {
    uint64_t entries = entries_of(node), gap = entries - node->latest_sample;
    if (node->inputs_changed || node->all_invocations)
        return true;
    if (node->behaviour_changed &&
        (node->second_looks < FREE_SECOND_LOOKS || is_within_share(node, SECOND_LOOK_SHARE))) {
        node->second_looks++;
        return true;
    }
    if (gap <= entries / GAP_FRACTION)
        return false;
    bool never_repeated = node->checked_iterations <= node->checked;
    bool inner = node->parent && node->parent->closure == STILL_OPEN && node->parent->checked_iterations;
    unsigned share = node->agreement == ON_VALUES ? TRUSTING_SHARE
                     : inner                      ? INNER_SAMPLED_SHARE
                                                  : SAMPLED_SHARE;
    if (never_repeated || is_within_share(node, share))
        return true;
    if (gap <= entries / EXTRA_GAP_FRACTION || extra_samples_work + mean_work(node) > EXTRA_SAMPLES_WORK)
        return false;
    extra_samples_work += mean_work(node);
    return true;
}

// A loop whose verdict is settled is still traced now and then, for its footprint and for new arrays.
static Purpose purpose_when_settled(const Node *node) {
    if (!node->inputs_changed &&
        entries_of(node) - node->latest_sample <= entries_of(node) / EXTRA_GAP_FRACTION)
        return IN_PASSING;
    bool may_be_kernel = node->closure == STILL_OPEN;
    return !node->invocations || (may_be_kernel && !is_measured_enough(node)) ? FOR_FOOTPRINT : FOR_ARRAYS;
}

static void look(Node *node, Inputs inputs) {
    uint64_t entries = entries_of(node);
    Changes changes = look_for_changes(node, inputs);
    node->inputs_changed |= changes.inputs;
    node->behaviour_changed |= changes.behaviour;
    bool cheap = mean_work(node) >= LOOK_MARGIN * cost_of_looking(node);
    node->next_look = entries + 1 + (cheap ? 0 : entries / LOOK_GAP_FRACTION);
}

Purpose purpose_of_entry(Node *node, Inputs inputs) {
    if (entries_of(node) >= node->next_look)
        look(node, inputs);
    Purpose purpose = !has_open_verdict(node) ? purpose_when_settled(node)
                      : !is_sample_due(node)  ? IN_PASSING
                      : is_measured_enough(node) && (node->whole || node->part_work) ? FOR_VERDICT_ALONE
                                                                                     : FOR_VERDICT;
    if (purpose != IN_PASSING) {
        node->latest_sample = entries_of(node);
        node->inputs_changed = node->behaviour_changed = false;
    }
    // In a short run, an outermost loop must start the tracing each time. Inner ones are traced in passing.
    bool always_due =
        (is_run_short() && !portcast_tracing) || (node->all_invocations && has_open_verdict(node));
    node->words[LOOP_NEXT_DUE] = always_due ? 0 : node->next_look - 1;
    return purpose;
}

// Every iteration goes over the same large arrays, with loops inside that could be kernels.
static bool repeats_itself(const Level *level) {
    if (!level->trips || !level->has_open_inner_loop)
        return false;
    uint64_t written = 0;
    for (const Use *use = level->node->uses; use; use = use->next) {
        if (use->moves && is_access(use->site))
            return false;
        written += is_current(use) ? use->current.end.out : 0;
    }
    return written > REPEATED_BYTES && written / sizeof(double) > level->trips;
}

// The iterations go through other data, and what they overwrite is read, or small beside their number. The
// same rule clears such a loop in analysis/overwrites.py.
static bool may_overwrite_scratch(const Level *level) {
    uint64_t overwritten = 0;
    bool advances = false;
    for (const Use *use = level->node->uses; use; use = use->next)
        if (use->moves)
            advances |= is_access(use->site);
        else if (is_current(use) && use->dependences[OUTPUT].count)
            overwritten += use->current.end.out;
    bool small = overwritten <= REPEATED_BYTES || overwritten / sizeof(double) <= level->most_trips;
    bool read = level->read_overwrites > CHECKSUM_READS * (level->iterations - 1);
    return advances && overwritten && (small || read || level->iterations < 2);
}

static Closure reason_to_give_up(const Level *level) {
    if (level->unread_overwrites > FEWEST_UNREAD_OVERWRITES + UNREAD_FOR_EACH_READ * level->read_overwrites &&
        !may_overwrite_scratch(level))
        return OVERWRITES_RESULTS;
    // The iteration after the one that spoilt it may still show a real dependence, which is a better answer.
    if (level->spoilt_in && level->iterations > level->spoilt_in)
        return WROTE_SKIPPED_ARRAY;
    return work_of(level) > FOOTPRINT_WORK && repeats_itself(level) ? REPEATS_ITSELF : STILL_OPEN;
}

bool needs_checking(Level *level) {
    if (!is_for_verdict(level) || level->proven || level->most_trips == 1 || !has_open_verdict(level->node))
        return false;
    close_loop(level->node, reason_to_give_up(level));
    return level->node->closure == STILL_OPEN;
}

bool needs_measuring(const Level *level) {
    const Node *node = level->node;
    if (level->thinned)
        return false;
    if (is_run_short() && has_open_verdict(node))
        return true;
    if (level->purpose == IN_PASSING)
        return false;
    // A proof needs the first iterations, and so does the footprint of a loop that the compiler has proven.
    bool wants_first = level->checking ? level == under_proof
                                       : level->purpose == FOR_FOOTPRINT && node->closure == STILL_OPEN;
    if (wants_first && level->iterations < PROOF_ITERATIONS)
        return work_of(level) < PROOF_WORK;
    bool wants_footprint = level->purpose == FOR_FOOTPRINT || level->purpose == FOR_VERDICT;
    return work_of(level) < (wants_footprint ? FOOTPRINT_WORK : GLIMPSE_WORK);
}

bool is_ready_to_skip_loads(const Level *level) {
    return !level->node->all_loads && (level->iterations >= 2 || work_of(level) > LONG_ITERATIONS_WORK);
}

void note_cost(const Level *level) {
    level->node->measured_work += work_of(level);
    if (level->purpose != IN_PASSING || !level->node->iteration_work)
        level->node->iteration_work = 1 + (accesses - level->first_access) / MAX(1, level->iterations);
}

void note_outcome(const Level *level, bool ended) {
    Node *node = level->node;
    if (level->spoilt_in && !level->partial && !level->proven)
        close_loop(node, WROTE_SKIPPED_ARRAY);
    if (!is_for_verdict(level))
        return;
    node->paid_iterations += MAX(level->iterations, level->proven ? level->trips / PROOF_DISCOUNT : 0);
    if (node->closure == STILL_OPEN && (ended || level->proven))
        learn_from(level);
}
