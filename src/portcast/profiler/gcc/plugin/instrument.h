// Carries out a plan: counters always run; hooks run only while the runtime is tracing.
#pragma once
#include "copies.h"
#include "hints.h"
#include "lists.h"
#include "reports.h"

namespace portcast {

class Instrumenter {
  public:
    Instrumenter(Plan &plan, const Hints &hints, uint64_t id)
        : plan(plan), hints(hints), descriptor{uint32_t(id),
                                               uint32_t(id >> 32),
                                               plan.counters,
                                               uint32_t(plan.loop_infos.size()),
                                               uint32_t(plan.site_infos.size()),
                                               uint32_t(plan.call_infos.size())} {}

    void run(basic_block entry) {
        declare_runtime();
        remove_debug_statements();
        for (LoopFacts &facts : plan.loops)
            if (!facts.loop->inner && !makes_calls(facts.loop) && can_duplicate_loop_p(facts.loop))
                add_leaf(facts);
        frame = make_ssa_name(ptr_type_node);
        load_old_values();
        add_counters();
        enter(entry);
        for (unsigned call = 0; call < plan.call_statements.size(); call++)
            if (gimple *statement = plan.call_statements[call]) {
                gimple_seq code = nullptr;
                tree offset = build_int_cst(pointer_sized_int_node, 8 * call_word(&descriptor, call));
                store(code, symbols[CURRENT_CALL],
                      compute(code, build2(PLUS_EXPR, pointer_sized_int_node, as_word(frame), offset)));
                insert(code, gimple_bb(statement), statement);
            }
        for (const RoutineCall &routine : plan.routine_calls)
            report_routine(routine, frame, &descriptor);
        report_sections(plan.section_uses, frame, &descriptor);
        add_hooks();
    }

  private:
    struct Anchored {
        gimple *anchor;
        const Batch *batch;
        bool in_leaf;
    };
    Plan &plan;
    const Hints &hints;
    Descriptor descriptor;
    tree frame = NULL_TREE;
    std::map<basic_block, tree> earlier_runs;
    std::map<unsigned, tree> changes; // for each store's site, the bits that it changed in memory
    std::vector<Loop *> leaves;
    std::map<Loop *, unsigned> switching;   // the leaves that can change to their fast copy midway, by index
    static constexpr long TINY_BOUND = 8;   // the compiler may unroll such a loop
    static constexpr long SHORT_BOUND = 64; // such a loop is much quicker if the compiler knows its trips
    static constexpr size_t MOST_INLINE_WINDOWS = 4; // in one block; the runtime is as quick to test more

    // They have given their names to the facts, and would slow every later pass.
    static void remove_debug_statements() {
        basic_block block;
        FOR_EACH_BB_FN (block, cfun)
            for (auto at = gsi_start_bb(block); !gsi_end_p(at);)
                if (is_gimple_debug(gsi_stmt(at)))
                    gsi_remove(&at, true);
                else
                    gsi_next(&at);
    }

    bool makes_calls(Loop *loop) const {
        auto within = [&](gimple *call) { return call && inside(loop, call); };
        return std::any_of(plan.call_statements.begin(), plan.call_statements.end(), within);
    }

    // Is its bound a constant of at most this?
    static bool has_bound_within(const LoopFacts &facts, long most) {
        tree bound = facts.counted_test ? gimple_cond_rhs(facts.counted_test) : NULL_TREE;
        return bound && tree_fits_shwi_p(bound) && tree_to_shwi(bound) > 1 && tree_to_shwi(bound) <= most;
    }

    void add_leaf(const LoopFacts &facts) {
        unsigned index = &facts - plan.loops.data();
        leaves.push_back(facts.loop);
        if (has_bound_within(facts, TINY_BOUND))
            return;
        switching[facts.loop] = index;
        auto is_odd = [&](const SiteInfo &site) {
            return site.loop == index + 1 && (site.kind > SITE_BRANCH || site.flags & SITE_BULK);
        };
        if (plan.loop_infos[index].flags & LOOP_REGULAR &&
            std::none_of(plan.site_infos.begin(), plan.site_infos.end(), is_odd))
            plan.loop_infos[index].flags |= LOOP_SUMMARISABLE;
    }

    bool is_summarisable(unsigned loop) const { return plan.loop_infos[loop].flags & LOOP_SUMMARISABLE; }

    tree word(unsigned index) const {
        tree type = symbols[COUNTER_TYPE];
        tree reference = build2(MEM_REF, type, frame, build_int_cst(build_pointer_type(type), 8 * index));
        TREE_THIS_NOTRAP(reference) = 1;
        return reference;
    }

    tree add(gimple_seq &code, unsigned counter, tree amount) const {
        tree before = load(code, word(counter)), type = TREE_TYPE(before);
        store(code, word(counter),
              compute(code, build2(PLUS_EXPR, type, before, fold_convert(type, amount))));
        return before;
    }

    void add_counters() {
        std::vector<basic_block> in_order(plan.counters); // so that the output does not depend on addresses
        for (const auto &entry : plan.counter_of)
            in_order[entry.second] = entry.first;
        for (basic_block block : in_order)
            if (block) {
                gimple_seq code = nullptr;
                earlier_runs[block] = add(code, plan.counter_of[block], integer_one_node);
                prepend(code, block);
            }
        for (const Meter &meter : plan.meters) {
            gimple_seq code = nullptr;
            add(code, meter.counter, meter.amount);
            insert(code, gimple_bb(meter.before), meter.before);
        }
    }

    void enter(basic_block entry) {
        std::string bytes;
        append(bytes, &descriptor, 1);
        append(bytes, plan.loop_infos.data(), plan.loop_infos.size());
        append(bytes, plan.site_infos.data(), plan.site_infos.size());
        append(bytes, plan.call_infos.data(), plan.call_infos.size());
        gimple_seq code = nullptr;
        tree caller = load(code, symbols[CURRENT_CALL]);
        tree literal = build_string_literal(bytes.size(), bytes.data(), unsigned_type_node);
        gcall *call = gimple_build_call(symbols[ENTER], 1, literal);
        gimple_call_set_lhs(call, frame);
        gimple_seq_add_stmt_without_update(&code, call);
        prepend(code, entry);
        // A library that calls back again, as qsort does, must find its own call still current.
        for (edge leaving : EXIT_BLOCK_PTR_FOR_FN(cfun)->preds) {
            gimple_seq restore = nullptr;
            store(restore, symbols[CURRENT_CALL], caller);
            insert(restore, leaving->src, nullptr);
        }
    }

    unsigned word_of(const Event &event) const {
        return event.hook == REPORT ? site_word(&descriptor, event.index)
               : event.hook == CALL ? call_word(&descriptor, event.index)
                                    : loop_word(&descriptor, event.index);
    }

    static tree bits_of(tree value) {
        unsigned bits = tree_to_uhwi(TYPE_SIZE(TREE_TYPE(value)));
        return as_word(FLOAT_TYPE_P(TREE_TYPE(value))
                           ? fold_build1(VIEW_CONVERT_EXPR, build_nonstandard_integer_type(bits, true), value)
                           : value);
    }

    bool is_site(const Event &event, SiteKind kind) const {
        return event.hook == REPORT && plan.site_infos[event.index].kind == kind;
    }

    // Loads what each store of a number is about to replace, so that its hook can say if anything changed.
    void load_old_values() {
        for (const Batch &batch : plan.batches)
            for (const Event &event : batch.events) {
                gimple *statement = is_site(event, SITE_STORE) ? plan.sites[event.index].statement : nullptr;
                if (!statement || !gimple_assign_single_p(statement) || gimple_has_volatile_ops(statement) ||
                    plan.counter_loops.count(statement)) // a counter's store is reported ahead of its place
                    continue;
                tree value = gimple_assign_rhs1(statement), type = TREE_TYPE(value);
                bool number = INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type);
                if (!number || !is_gimple_val(value) || int_size_in_bytes(type) > 8 ||
                    stmt_ends_bb_p(statement) ||
                    (TREE_CODE(value) == SSA_NAME && SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value)))
                    continue;
                gimple_seq code = nullptr;
                tree old = load(code, unshare_expr(gimple_assign_lhs(statement)));
                insert(code, gimple_bb(statement), statement);
                changes[event.index] = build2(BIT_XOR_EXPR, pointer_sized_int_node, bits_of(old),
                                              bits_of(fold_convert(TREE_TYPE(old), value)));
            }
    }

    gimple_seq report(const std::vector<Event> &events) const {
        gimple_seq code = nullptr;
        tree type = pointer_sized_int_node;
        ListWriter list(code, frame);
        for (const Event &event : events)
            if (event.hook == REPORT) {
                auto change = changes.find(event.index);
                list.add(word_of(event), plan.site_infos[event.index].kind, event.value, event.size,
                         change == changes.end() ? NULL_TREE : change->second);
            } else {
                list.flush();
                tree value = event.value ? compute(code, event.value) : build_zero_cst(type);
                call_hook(code, event.hook, {frame, build_int_cst(type, word_of(event)), value});
            }
        list.flush();
        return code;
    }

    static tree is_measuring(gimple_seq &code) {
        tree type = pointer_sized_int_node;
        return build2(BIT_AND_EXPR, type, load(code, symbols[TRACING]), build_int_cst(type, MODE_MEASURING));
    }

    tree own_word(gimple_seq &code, const Event &event, unsigned offset) const {
        return as_word(load(code, word(word_of(event) + offset)));
    }

    // Not zero if the runtime needs this event of a loop.
    tree is_needed(gimple_seq &code, const Event &event) const {
        if (event.hook == BEGIN && is_summarisable(event.index))
            return load(code, symbols[TRACING]);
        tree state = own_word(code, event, LOOP_STATE);
        // Iterations are counted for the loops around, but a bound and an end matter only to the loop itself.
        return event.hook == BOUND || event.hook == END ? state : either(is_measuring(code), state);
    }

    // For the traced copy of an innermost loop: not zero if an address is outside its site's window. Null if
    // the sites are always reported.
    tree misses_windows(gimple_seq &code, const std::vector<Event> &events) const {
        auto has_no_test = [&](const Event &event) {
            return !is_site(event, SITE_LOAD) && !is_site(event, SITE_UPDATE) && !is_site(event, SITE_BRANCH);
        };
        if (events.size() > MOST_INLINE_WINDOWS || std::any_of(events.begin(), events.end(), has_no_test) ||
            is_summarisable(plan.site_infos[events[0].index].loop - 1)) // a summary needs every address
            return NULL_TREE;
        tree misses = build_zero_cst(pointer_sized_int_node);
        for (const Event &event : events)
            if (is_site(event, SITE_BRANCH)) {
                misses = either(misses, is_measuring(code));
            } else {
                tree offset = build2(MINUS_EXPR, pointer_sized_int_node, event.value,
                                     own_word(code, event, SITE_WINDOW_START));
                misses = either(misses, build2(GE_EXPR, boolean_type_node, offset,
                                               own_word(code, event, SITE_WINDOW_BYTES)));
            }
        return misses;
    }

    // Not zero if the runtime needs a batch. Null if it always does.
    tree is_wanted(gimple_seq &code, const Anchored &at) {
        const std::vector<Event> &events = at.batch->events;
        if (events[0].hook > CALL)
            return is_needed(code, events[0]);
        if (is_site(events[0], SITE_BRANCH)) // it ends its block, so it is the only event
            return is_measuring(code);
        if (at.in_leaf)
            return misses_windows(code, events);
        tree tracing = load(code, symbols[TRACING]);
        // The first run of a block tells which arrays it uses, traced or not.
        tree runs = events[0].hook == REPORT ? earlier_runs[at.batch->block] : NULL_TREE;
        return runs ? either(tracing,
                             build2(EQ_EXPR, boolean_type_node, runs, build_zero_cst(TREE_TYPE(runs))))
                    : tracing;
    }

    void report_batch(const Anchored &at) {
        gimple_seq code = nullptr;
        if (tree wanted = is_wanted(code, at))
            guard(at.anchor, code, wanted, report(at.batch->events));
        else
            insert(report(at.batch->events), gimple_bb(at.anchor), at.anchor);
    }

    // The runtime looks at the loop's inputs if the entry is due.
    void report_entry(unsigned loop, gimple *anchor, tree earlier_entries) {
        Event begin{BEGIN, loop};
        tree type = pointer_sized_int_node;
        gimple_seq code = nullptr, guarded = nullptr;
        const std::vector<tree> &inputs = hints.inputs[loop];
        uintptr_t types = uintptr_t(1) << inputs.size();
        for (size_t i = 0; i < inputs.size(); i++)
            types |= uintptr_t(POINTER_TYPE_P(TREE_TYPE(inputs[i])) ? INPUT_POINTER : INPUT_INTEGER) << i;
        std::vector<tree> arguments{frame, build_int_cst(type, word_of(begin)), build_int_cst(type, types)};
        for (tree input : inputs)
            arguments.push_back(compute(guarded, as_word(input)));
        call_hook(guarded, BEGIN, arguments);
        tree due = build2(GE_EXPR, boolean_type_node, as_word(earlier_entries),
                          own_word(code, begin, LOOP_NEXT_DUE));
        tree wanted = either(is_needed(code, begin), due);
        guard(anchor, code, wanted, guarded);
    }

    void add_hooks() {
        // Guards split blocks, so every position is marked first. The end of an inner loop precedes the
        // outer's.
        std::vector<Anchored> anchored;
        auto mark = [&](const Batch &batch) {
            bool in_leaf = std::count(leaves.begin(), leaves.end(), batch.block->loop_father);
            anchored.push_back({anchor_at(batch.block, batch.before), &batch, in_leaf});
        };
        auto is = [](const Batch &batch, Hook hook) { return batch.events[0].hook == hook; };
        for (auto batch = plan.batches.rbegin(); batch != plan.batches.rend(); ++batch)
            if (is(*batch, END))
                mark(*batch);
        for (const Batch &batch : plan.batches)
            if (!is(batch, END))
                mark(batch);
        std::vector<std::pair<gimple *, tree>> beginnings;
        for (LoopFacts &facts : plan.loops) {
            basic_block preheader = loop_preheader_edge(facts.loop)->src;
            beginnings.emplace_back(anchor_at(preheader, nullptr), earlier_runs[preheader]);
        }

        free_dominance_info(CDI_DOMINATORS);
        for (const Anchored &at : anchored)
            if (!at.in_leaf)
                report_batch(at);
        for (unsigned loop = 0; loop < beginnings.size(); loop++)
            report_entry(loop, beginnings[loop].first, beginnings[loop].second);
        std::vector<Loop *> copies;
        for (Loop *loop : leaves) {
            // A copy that can be entered midway has no known number of trips, so a short loop gets two.
            bool is_short =
                switching.count(loop) && has_bound_within(plan.loops[switching[loop]], SHORT_BOUND);
            if (is_short)
                add_fast_copy(loop);
            copies.push_back(add_fast_copy(loop));
            copies.back()->dont_vectorize |= is_short;
            loop->dont_vectorize = true;
            loop->unroll = 1;
        }
        free_dominance_info(CDI_DOMINATORS);
        for (size_t i = 0; i < leaves.size(); i++)
            if (switching.count(leaves[i]))
                add_switch(leaves[i], copies[i],
                           word(loop_word(&descriptor, switching[leaves[i]]) + LOOP_STATE));
        for (const Anchored &at : anchored)
            if (at.in_leaf)
                report_batch(at);
        refresh_ssa();
    }
};

} // namespace portcast
