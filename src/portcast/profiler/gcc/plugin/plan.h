// Adds a function's loops to the survey of its statements: their hooks, and what the runtime is told of each.
#pragma once
#include "export.h"

namespace portcast {

class Plan : public Export {
  public:
    std::vector<LoopFacts> loops; // parents first
    std::vector<LoopInfo> loop_infos;

    // `entry` is an empty block that runs once, first.
    Plan(function *fun, basic_block entry) : Export(fun) {
        for (Loop *loop : loops_list(fun, 0)) {
            loop_number[loop] = loops.size() + 1;
            loops.emplace_back(loop, flow);
            for (gimple *store : counter_stores(loop))
                counter_loops[store] = loop;
        }
        basic_block block;
        FOR_EACH_BB_FN (block, fun)
            for (gimple *statement : statements_of(block))
                if (!counter_loops.count(statement))
                    updates.examine(statement);
        updates.drop_overruled();
        counter(entry);
        FOR_EACH_BB_FN (block, fun)
            survey(block);
        for (LoopFacts &facts : loops)
            for (gimple *store : counter_stores(facts.loop))
                start_counter(facts.loop, store);
        for (tree array : arrays)
            if (is_common_block(array))
                declare_members(entry, array);
            else
                declare(entry, array, Names::of_declaration(array), 0, tree_to_shwi(DECL_SIZE_UNIT(array)));
        // A struct passed by value is a new copy in each call, though it lies where the last one did.
        for (tree given = DECL_ARGUMENTS(fun->decl); given; given = DECL_CHAIN(given))
            if (!is_gimple_reg(given) && memory_of(given).address)
                site(SITE_DEATH, entry, nullptr, "", memory_of(given));
        flush(entry, nullptr);
        for (LoopFacts &facts : loops)
            describe(facts);
    }

  private:
    void declare(basic_block entry, tree variable, const std::string &name, long start, long end) {
        tree address = fold_build_pointer_plus_hwi(build_fold_addr_expr(variable), start);
        site(SITE_OBJECT, entry, nullptr, name, {as_word(address), end - start});
    }

    // Each array of a common block stands alone, unless it overlaps its neighbour or the runtime could not
    // tell where it ends. Then the two count as one, under both names.
    void declare_members(basic_block entry, tree block) {
        std::multimap<long, tree> members;
        for (tree field = TYPE_FIELDS(TREE_TYPE(block)); field; field = DECL_CHAIN(field))
            members.emplace(int_byte_position(field), field);
        std::string name;
        long start = 0, end = 0;
        for (auto [offset, field] : members) {
            if (offset >= end && offset % (1 << OWNER_BITS) == 0) {
                if (!name.empty())
                    declare(entry, block, name, start, offset);
                name.clear(), start = offset;
            }
            long bytes = int_size_in_bytes(TREE_TYPE(field));
            if (bytes >= SMALLEST_ARRAY_BYTES)
                name += (name.empty() ? "" : ", ") + Names::of_declaration(field);
            end = std::max(end, offset + bytes);
        }
        if (!name.empty())
            declare(entry, block, name, start, end);
    }

    void describe(LoopFacts &facts) {
        Loop *loop = facts.loop;
        unsigned index = loop_infos.size(), parent = loop_number[loop_outer(loop)];
        basic_block preheader = loop_preheader_edge(loop)->src;
        tree distance = pinned(facts.distance()) ? NULL_TREE : facts.distance();
        bool independent = facts.independent();
        unsigned flags = (facts.serial() ? LOOP_SERIAL : 0) | (independent ? LOOP_INDEPENDENT : 0) |
                         (distance && facts.regular() ? LOOP_REGULAR : 0);
        loop_infos.push_back({parent, flags, counter(preheader), counter(loop->header), 0, 0});
        if (distance && (loop->inner || facts.calls) && gimple_bb(facts.counted_test) == loop->header)
            batches.push_back({loop->header, nullptr, {{BOUND, index, distance}}});
        batches.push_back({loop->latch, nullptr, {{ITERATE, index, distance}}});
        for (const Exit &exit : facts.exits)
            batches.push_back({exit.branch->dest, nullptr, {{END, index}}});
        export_loop(facts, independent, parent && loops[parent - 1].variations.bounds_of(loop) <= INNER);
    }
};

} // namespace portcast
