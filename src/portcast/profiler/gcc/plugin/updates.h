// Stores that accumulate: `a[k] += x`, `if (x > *best) *best = x`, and `a[i] = a[i - 1] + x`.
#pragma once
#include "logical.h"

namespace portcast {

class Updates {
  public:
    struct Update {
        Operator operation;
        bool exposed;             // the running value is used too, as in `out[(*count)++] = x`
        std::vector<long> inputs; // the nodes that decide what is added
    };
    std::map<gimple *, Update> loads;          // the load of each read-modify-write
    std::map<gimple *, gimple *> stores;       // its stores, each with that load
    std::map<gimple *, gimple *> prefix_loads; // a load from elsewhere, and the store that accumulates on it
    std::map<gimple *, Update> prefixes;       // by that load

    explicit Updates(const Flow &flow) : flow(flow) {}

    void examine(gimple *store) {
        if (!is_gimple_assign(store) || !gimple_store_p(store) || gimple_has_volatile_ops(store) ||
            !is_gimple_val(gimple_assign_rhs1(store)))
            return;
        int candidates = 0;
        for (gimple *load : sources_of(gimple_assign_rhs1(store), gimple_bb(store)->loop_father))
            if (same_place(load, store) ||
                (may_be_prefix(load, store) && ++candidates <= MOST_PREFIX_CANDIDATES))
                examine_chain(load, store);
        if (!stores.count(store))
            examine_selection(store);
        if (!stores.count(store))
            examine_short_circuit(store);
        examined.push_back(store);
    }

    // Call it when all stores are examined. In `s += x; if (s > most) s = most` the running value is no sum,
    // even if this run never reaches the limit. As a plain load and store, it shows as a dependence.
    void drop_overruled() {
        for (gimple *store : examined)
            for (auto update = loads.begin(); !stores.count(store) && update != loads.end();) {
                gimple *load = update->first;
                bool overruled = update->second.exposed && flow.node(load) < flow.node(store) &&
                                 inside(gimple_bb(load)->loop_father, store) && same_place(load, store);
                update = overruled ? loads.erase(update) : std::next(update);
            }
        for (auto store = stores.begin(); store != stores.end();)
            store = loads.count(store->second) ? std::next(store) : stores.erase(store);
    }

  private:
    // Trying a load as the running value of a prefix sum costs a walk along the whole sum. A load that is not
    // tried shows as an ordinary dependence, so the limit cannot clear a loop wrongly.
    static constexpr int MOST_PREFIX_CANDIDATES = 32;
    const Flow &flow;
    std::vector<gimple *> examined; // the stores of numbers and pointers

    static bool same_place(gimple *load, gimple *store) {
        return portcast::same_place(gimple_assign_rhs1(load), gimple_assign_lhs(store));
    }

    // The earlier element of a prefix sum has the type of the store, and outside a loop there is none. A
    // vector may overlap the earlier one only in part.
    static bool may_be_prefix(gimple *load, gimple *store) {
        return loop_outer(gimple_bb(store)->loop_father) &&
               !VECTOR_TYPE_P(TREE_TYPE(gimple_assign_lhs(store))) &&
               TYPE_MODE(TREE_TYPE(gimple_assign_lhs(load))) ==
                   TYPE_MODE(TREE_TYPE(gimple_assign_lhs(store)));
    }

    // The loads that a value is accumulated from, in the same iteration. The way may lead through inner
    // loops.
    static std::vector<gimple *> sources_of(tree value, Loop *loop) {
        std::vector<gimple *> sources;
        std::vector<tree> open{value};
        std::set<tree> seen{value};
        for (size_t next = 0; next < open.size(); next++) {
            gimple *statement = definition(open[next]);
            if (!statement || !inside(loop, statement))
                continue;
            if (is_load(statement) && gimple_bb(statement)->loop_father == loop)
                sources.push_back(statement);
            bool merges = is_a<gphi *>(statement) && gimple_bb(statement) != loop->header;
            bool accumulates = operator_of(statement, 0) || operator_of(statement, FMA_ADDEND);
            if (merges || is_choice(statement) || passes_on(statement) || accumulates)
                for (tree operand : operands_of(statement))
                    if (seen.insert(operand).second)
                        open.push_back(operand);
        }
        return sources;
    }

    void examine_chain(gimple *load, gimple *store) {
        Chain chain(gimple_bb(store)->loop_father, flow, gimple_assign_lhs(load), gimple_assign_rhs1(store));
        if (chain.broken || chain.operation == NO_OPERATOR)
            return;
        if (!same_place(load, store)) {
            prefix_loads[load] = store;
            prefixes[load] = {chain.operation, true, chain.inputs()};
            return;
        }
        // `*s += a; *s += b` is one load and two stores, once the compiler has forwarded the first sum.
        std::vector<gimple *> own_stores;
        bool exposed = false;
        for (gimple *observer : chain.observers) {
            if (is_gimple_assign(observer) && gimple_store_p(observer) && same_place(load, observer))
                own_stores.push_back(observer);
            else
                exposed = true;
        }
        loads[load] = {chain.operation, exposed, chain.inputs()};
        for (gimple *own : own_stores)
            stores[own] = load;
    }

    // Nothing between the two may change what was loaded. A struct's other members are often stored there.
    static bool is_still_current(gimple *load, gimple *store) {
        for (tree memory = gimple_vuse(store); memory != gimple_vuse(load);) {
            gimple *writer = definition(memory);
            if (!writer || !is_gimple_assign(writer) ||
                stmt_may_clobber_ref_p(writer, gimple_assign_rhs1(load)))
                return false;
            memory = gimple_vuse(writer);
        }
        return true;
    }

    void examine_short_circuit(gimple *store) {
        tree next = gimple_assign_rhs1(store);
        gimple *merge = definition(unconverted(next));
        if (!merge || !is_a<gphi *>(merge) || gimple_bb(merge) != gimple_bb(store) || !has_single_use(next))
            return;
        gcond *test = condition_of(get_immediate_dominator(CDI_DOMINATORS, gimple_bb(merge)));
        gimple *load = test ? definition(gimple_cond_lhs(test)) : nullptr;
        if (!is_load(load) || !same_place(load, store) || !is_still_current(load, store) ||
            gimple_bb(load) != gimple_bb(test))
            return;
        tree old = gimple_assign_lhs(load);
        if (Operator operation =
                ShortCircuit(gimple_bb(store)->loop_father, flow, old, next).operation(old)) {
            loads[load] = {operation, false, {Flow::ENTRY_NODE, flow.node(merge)}};
            stores[store] = load;
        }
    }

    // Otherwise the running minimum or maximum decides more than its own next value.
    bool decides_only(gcond *test, gimple *store) const {
        Flow::Control control = flow.controlled_by(test);
        for (basic_block block : control.blocks)
            for (gimple *statement : statements_of(block))
                if (statement != store && gimple_vdef(statement) && !gimple_clobber_p(statement))
                    return false;
        return control.choices.empty() && !control.includes(gimple_bb(test));
    }

    void examine_selection(gimple *store) {
        basic_block block = gimple_bb(store);
        gcond *test = single_pred_p(block) ? condition_of(single_pred(block)) : nullptr;
        if (!test)
            return;
        for (bool best_is_left : {true, false}) {
            tree best = gimple_op(test, !best_is_left), rival = gimple_op(test, best_is_left);
            gimple *load = definition(unconverted(best));
            Operator operation = selection_on(gimple_cond_code(test),
                                              single_pred_edge(block)->flags & EDGE_TRUE_VALUE, best_is_left);
            if (operation && is_load(load) && same_place(load, store) && has_single_use(best) &&
                has_single_use(gimple_assign_lhs(load)) && same_value(rival, gimple_assign_rhs1(store)) &&
                decides_only(test, store)) {
                loads[load] = {operation,
                               false,
                               {Flow::ENTRY_NODE, flow.node(definition(rival)), flow.node(gimple_bb(test))}};
                stores[store] = load;
            }
        }
    }
};

} // namespace portcast
