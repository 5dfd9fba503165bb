// Surveys a function's statements: what to count, and which accesses, branches and calls to report.
#pragma once
#include "intrinsics.h"
#include "pressure.h"
#include "routines.h"
#include "source.h"
#include "updates.h"

namespace portcast {

enum Hook { REPORT, CALL, BEGIN, BOUND, ITERATE, END, HOOKS };

// A call of the runtime, about the site, call or loop with this index.
struct Event {
    Hook hook;
    unsigned index;
    tree value = NULL_TREE, size = NULL_TREE;
};

// Events that are reported together, before `before`, or at the end of the block if that is null.
struct Batch {
    basic_block block;
    gimple *before;
    std::vector<Event> events;
};

// A counter that grows by a value: the length of a copy, or a flag.
struct Meter {
    gimple *before;
    unsigned counter;
    tree amount;
};

class Survey {
  public:
    struct Site {
        Object facts;
        gimple *statement;
        tree address;
        std::string name;
    };

    std::vector<Site> sites;
    std::map<basic_block, unsigned> counter_of;
    std::vector<Batch> batches;
    std::vector<Meter> meters;
    std::vector<gimple *> call_statements;
    std::vector<RoutineCall> routine_calls;
    std::vector<SectionUse> section_uses;
    std::vector<SiteInfo> site_infos;
    std::vector<CallInfo> call_infos;
    std::map<gimple *, Loop *> counter_loops; // by the store that advances a counter in memory
    unsigned counters = 0;

  protected:
    explicit Survey(function *fun) : names(fun), flow(fun), updates(flow), pressure(fun) {}

    // Smaller variables are not worth a place among the arrays: a port passes them as arguments.
    static constexpr long SMALLEST_ARRAY_BYTES = 256;
    static constexpr size_t MOST_HANDED_POINTERS = 8; // followed in one variable

    Names names;
    Places places;
    Flow flow;
    Updates updates;
    Pressure pressure;
    std::map<Loop *, unsigned> loop_number;
    std::vector<Raw> block_facts, call_facts;
    std::map<gimple *, unsigned> load_site, store_site;
    std::vector<tree> arrays;
    std::vector<Event> pending;

    static std::string symbol_of(tree function) {
        std::string symbol = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function));
        return symbol.substr(symbol[0] == '*');
    }

    unsigned counter(basic_block block) {
        if (!counter_of.count(block))
            counter_of[block] = counters++;
        return counter_of[block];
    }

    void flush(basic_block block, gimple *before) {
        if (!pending.empty())
            batches.push_back({block, before, std::move(pending)});
        pending.clear();
    }

    // A value that lives across setjmp may not be used anywhere new.
    static bool pinned(tree value) {
        auto find = [](tree *node, int *, void *) {
            return TREE_CODE(*node) == SSA_NAME && SSA_NAME_OCCURS_IN_ABNORMAL_PHI(*node) ? *node : NULL_TREE;
        };
        return value && walk_tree(&value, find, nullptr, nullptr);
    }

    // `length` is that of a copy; `traced` is false for the store that an update's load stands for.
    Object &site(SiteKind kind, basic_block block, gimple *statement, const std::string &name, Memory memory,
                 tree length = NULL_TREE, bool traced = true) {
        static const char *const kinds[] = {"load",    "store",  "update", "branch",
                                            "pointer", "object", "death"};
        Object facts;
        facts.set("kind", std::string(kinds[kind])).set("name", name).set("size", memory.size);
        facts.set("place", statement ? places.index(statement) : places.index(Place()));
        facts.set("loop", loop_number[block->loop_father]).set("counter", counter(block));
        facts.set("node", flow.node(statement));
        if (length) {
            meters.push_back({statement, counters, as_word(length)});
            facts.set("meter", counters++);
        }
        if (pinned(memory.address) || pinned(length)) {
            if (length)
                meters.pop_back();
            if (kind <= SITE_UPDATE)
                opaque(block, statement, "a variable that lives across setjmp");
        } else if (traced) {
            tree size = length ? as_word(length) : build_int_cst(pointer_sized_int_node, memory.size);
            pending.push_back({REPORT, unsigned(sites.size()), memory.address, size});
        }
        unsigned flags = length || memory.size > WIDEST_WINDOW_ACCESS ? SITE_BULK : 0;
        site_infos.push_back({loop_number[block->loop_father], kind, flags, 0, counter(block), 0});
        sites.push_back({facts, statement, memory.address, name});
        return sites.back().facts;
    }

    Object call_site(basic_block block, gimple *statement, const std::string &name) {
        call_statements.push_back(statement);
        call_infos.push_back({loop_number[block->loop_father], counter(block)});
        Object facts;
        facts.set("name", name).set("place", places.index(statement)).set("node", flow.node(statement));
        return facts.set("loop", loop_number[block->loop_father]).set("counter", counter(block));
    }

    // Something other than a call whose effects cannot be seen.
    void opaque(basic_block block, gimple *statement, const std::string &what) {
        call_facts.push_back(call_site(block, statement, what).set("hidden", true).raw());
        call_statements.back() = nullptr;
    }

    static void describe_memory(Object &facts, tree reference) {
        tree type = TREE_TYPE(reference);
        if (!AGGREGATE_TYPE_P(type))
            facts.set("holds", std::string(POINTER_TYPE_P(type) ? "pointer"
                                           : FLOAT_TYPE_P(type) ? "real"
                                                                : "integer"));
        if (std::string state = library_state_in(reference); !state.empty())
            facts.set("library_state", state);
    }

    // A returned struct is built in a temporary, which would look shared between iterations. So only the
    // caller's store of the whole result is traced.
    static bool is_result(tree reference) {
        tree base = get_base_address(reference);
        return base && TREE_CODE(base) == RESULT_DECL && !TREE_ADDRESSABLE(base);
    }

    // The loops around must see that a counter in memory goes on from its old value, unless it is set afresh.
    void start_counter(Loop *loop, gimple *store) {
        tree variable = gimple_assign_lhs(store);
        if (counter_setting(loop, variable))
            return;
        basic_block preheader = loop_preheader_edge(loop)->src;
        describe_memory(site(SITE_LOAD, preheader, store, names.of_reference(variable), memory_of(variable)),
                        variable);
        flush(preheader, nullptr);
    }

    void load(basic_block block, gimple *statement, tree reference) {
        Memory memory = memory_of(reference);
        if (!memory.address || is_result(reference))
            return;
        load_site[statement] = sites.size();
        auto update = updates.loads.find(statement);
        bool updating = update != updates.loads.end();
        Object &facts =
            site(updating ? SITE_UPDATE : SITE_LOAD, block, statement, names.of_reference(reference), memory);
        describe_memory(facts, reference);
        if (updating) {
            site_infos.back().operation = update->second.operation;
            facts.set("operator", update->second.operation);
            facts.set("exposed", update->second.exposed).set("inputs", update->second.inputs);
        } else if (updates.prefix_loads.count(statement)) {
            site_infos.back().flags |= SITE_PREFIX;
            const Updates::Update &prefix = updates.prefixes[statement];
            facts.set("operator", prefix.operation).set("inputs", prefix.inputs);
        }
    }

    void store(basic_block block, gimple *statement, tree reference) {
        Memory memory = memory_of(reference);
        if (!memory.address || is_result(reference))
            return;
        store_site[statement] = sites.size();
        auto update = updates.stores.find(statement);
        Object &facts = site(SITE_STORE, block, statement, names.of_reference(reference), memory, NULL_TREE,
                             update == updates.stores.end());
        describe_memory(facts, reference);
        if (counter_loops.count(statement)) {
            // Reported at the start of each iteration, a counter is as private to it as any temporary.
            basic_block header = counter_loops[statement]->header;
            std::vector<gimple *> first = statements_of(header);
            batches.insert(batches.begin(), {header, first.empty() ? nullptr : first[0], {pending.back()}});
            pending.pop_back();
            facts.set("is_counter", true);
            if (cst_and_fits_in_hwi(step_of_counter(statement)))
                facts.set("step", int_cst_value(step_of_counter(statement)));
        }
        // The compiler forwards a temporary's value to its readers, so that the store looks unread.
        tree value = is_gimple_assign(statement) ? gimple_assign_rhs1(statement) : NULL_TREE;
        bool forwarded = definition(value) && gimple_bb(definition(value)) == gimple_bb(statement) &&
                         !is_a<gphi *>(definition(value)) && !has_single_use(value);
        bool scalar = DECL_P(reference) && !AGGREGATE_TYPE_P(TREE_TYPE(reference));
        bool constant = value && is_gimple_min_invariant(value);
        facts.set("forwarded", forwarded).set("scalar", scalar).set("constant", constant);
        site_infos.back().flags |= forwarded || scalar || constant ? SITE_BENIGN : 0;
    }

    void through_pointer(SiteKind kind, gimple *call, unsigned argument, long size, tree length) {
        tree pointer = gimple_call_arg(call, argument);
        site(kind, gimple_bb(call), call, names.of_value(pointer), {as_word(pointer), size}, length);
    }

    void call(basic_block block, gimple *statement) {
        for (tree argument : operands_of(statement))
            if (is_in_memory(argument))
                load(block, statement, argument);
        std::string name = callee_name(statement);
        switch (CallKind kind = kind_of_call(statement)) {
        case CallKind::COPY:
            through_pointer(SITE_LOAD, statement, 1, 1, gimple_call_arg(statement, 2));
            [[fallthrough]];
        case CallKind::FILL:
            through_pointer(SITE_STORE, statement, 0, 1, gimple_call_arg(statement, 2));
            break;
        case CallKind::COMPARE:
            for (unsigned argument : {0, 1})
                through_pointer(SITE_LOAD, statement, argument, 1, gimple_call_arg(statement, 2));
            break;
        case CallKind::SPLIT: {
            tree second_result = name == "modf"    ? double_type_node
                                 : name == "modff" ? float_type_node
                                                   : integer_type_node;
            through_pointer(SITE_STORE, statement, gimple_call_num_args(statement) - 1, 1,
                            TYPE_SIZE_UNIT(second_result));
            break;
        }
        case CallKind::ATOMIC: atomic(statement, name); break;
        case CallKind::ALLOCATION:
        case CallKind::FUNCTION:
            if (std::vector<SectionUse> uses = sections_used_by(statement); !uses.empty())
                intrinsic_call(statement, name, uses);
            else
                function_call(statement, name, kind == CallKind::ALLOCATION);
            break;
        default:
            if (starts_with(name, "alloca") && gimple_call_lhs(statement) && !stmt_ends_bb_p(statement)) {
                tree array = gimple_call_lhs(statement);
                site(SITE_OBJECT, block, statement, names.of_value(array), {as_word(array), 0},
                     gimple_call_arg(statement, 0));
            }
        }
    }

    void atomic(gimple *call, const std::string &name) {
        long size = atol(name.substr(name.rfind('_') + 1).c_str());
        auto has = [&](const char *word) { return name.find(word) != name.npos; };
        Operator operation = has("add") || has("sub")         ? SUM
                             : has("fetch_or") || has("_or_") ? BIT_OR
                                                              : NO_OPERATOR;
        if (size <= 0 || (!operation && !has("load") && !has("store")))
            return opaque(gimple_bb(call), call, name.empty() ? "an atomic exchange" : name);
        through_pointer(operation     ? SITE_UPDATE
                        : has("load") ? SITE_LOAD
                                      : SITE_STORE,
                        call, 0, size, NULL_TREE);
        site_infos.back().operation = operation;
        sites.back().facts.set("operator", operation);
        sites.back().facts.set("exposed", gimple_call_lhs(call) != NULL_TREE);
    }

    static bool points_to_descriptor(tree pointer) {
        tree type = pointee_type(pointer);
        tree field = TREE_CODE(type) == RECORD_TYPE ? TYPE_FIELDS(type) : NULL_TREE;
        return starts_with(lang_hooks.name, "GNU Fortran") && Names::of_declaration(field) == "data" &&
               Names::of_declaration(DECL_CHAIN(field)) == "offset";
    }

    // A library that is given a variable can follow the pointers in it, as `writev` does.
    void hand_over_contents(gimple *call, tree variable) {
        std::vector<long> offsets;
        if (variable && VAR_P(variable))
            find_pointers(TREE_TYPE(variable), 0, MOST_HANDED_POINTERS, offsets);
        for (long offset : offsets) {
            tree address = fold_build_pointer_plus_hwi(build_fold_addr_expr(variable), offset);
            site(SITE_POINTER, gimple_bb(call), call, "", {as_word(address), 0})
                .set("call", call_infos.size());
            site_infos.back().flags |= SITE_DESCRIPTOR;
        }
    }

    // The runtime works out what a library routine reads and writes, so these sites have no hooks.
    void routine_call(gimple *statement, const Recipe &recipe) {
        basic_block block = gimple_bb(statement);
        counter(block);
        routine_calls.push_back(
            {statement, &recipe, unsigned(call_infos.size()), unsigned(sites.size()), counters});
        for (size_t i = 0; i < recipe.uses.size(); i += 2) {
            bool in_plan = recipe.uses[i + 1] == '-';
            tree pointer = gimple_call_arg(statement, in_plan ? 0 : recipe.uses[i + 1] - 'A');
            site(recipe.uses[i] == 'w' ? SITE_STORE : SITE_LOAD, block, statement,
                 in_plan ? "" : names.of_value(pointer), {as_word(pointer), 1}, NULL_TREE, false)
                .set("operand_of", call_infos.size())
                .set("meter", counters++);
            site_infos.back().flags |= SITE_BULK;
        }
    }

    // Descriptors and scalars are loaded like any memory. The runtime works out which elements are used.
    void intrinsic_call(gimple *statement, const std::string &name, const std::vector<SectionUse> &uses) {
        basic_block block = gimple_bb(statement);
        for (unsigned i = 0; i < gimple_call_num_args(statement); i++)
            if (tree given = gimple_call_arg(statement, i);
                leads_to_array(given) ? !is_made_for_call(given) : leads_to_number(given)) {
                through_pointer(SITE_LOAD, statement, i, int_size_in_bytes(pointee_type(given)), NULL_TREE);
                sites.back().facts.set("argument", i);
                if (leads_to_array(given))
                    sites.back().facts.set("holds", std::string("pointer"));
            }
        flush(block, statement);
        counter(block);
        for (SectionUse use : uses) {
            use.site = sites.size(), use.meter = counters, counters += 2;
            tree data = data_given_to(statement, gimple_call_arg(statement, use.argument));
            site(use.flags & SECTION_WRITTEN ? SITE_STORE : SITE_LOAD, block, statement,
                 use.flags & SECTION_IS_COPY ? Names::TEMPORARY : names.of_value(data),
                 {as_word(null_pointer_node), 1}, NULL_TREE, false)
                .set("operand_of", call_infos.size())
                .set("argument", use.argument)
                .set("meter", use.meter);
            site_infos.back().flags |= SITE_BULK;
            section_uses.push_back(use);
        }
        Object facts = call_site(block, statement, name);
        facts.set("blocks_counter", section_uses.back().meter + 1)
            .set("held_words", pressure.across(statement));
        call_facts.push_back(facts.raw());
    }

    void function_call(gimple *statement, const std::string &name, bool allocation) {
        basic_block block = gimple_bb(statement);
        tree callee = gimple_call_fndecl(statement), result = gimple_call_lhs(statement);
        for (unsigned i = 0;
             !allocation && (!callee || DECL_EXTERNAL(callee)) && i < gimple_call_num_args(statement); i++) {
            tree argument = gimple_call_arg(statement, i);
            if (!POINTER_TYPE_P(TREE_TYPE(argument)) || TREE_CODE(argument) == INTEGER_CST ||
                (TREE_CODE(argument) == ADDR_EXPR &&
                 CONSTANT_CLASS_P(get_base_address(TREE_OPERAND(argument, 0)))))
                continue;
            through_pointer(SITE_POINTER, statement, i, 0, buffer_bytes(statement, name, i));
            sites.back().facts.set("call", call_infos.size()).set("argument", i);
            if (points_to_descriptor(argument))
                site_infos.back().flags |= SITE_DESCRIPTOR;
            else if (TREE_CODE(argument) == ADDR_EXPR && !starts_with(name, "_gfortran_"))
                hand_over_contents(statement, get_base_address(TREE_OPERAND(argument, 0)));
        }
        if (allocation && name == "realloc") {
            through_pointer(SITE_POINTER, statement, 0, 0, NULL_TREE);
            sites.back().facts.set("call", call_infos.size());
        }
        const Recipe *recipe = recipe_of(statement);
        if (recipe)
            routine_call(statement, *recipe);
        // Neither such a routine nor the guards of a local static's first use stop a loop being cleared. A
        // message does, but tracing goes on, to tell whether it is the only obstacle.
        if (!allocation && (!recipe || recipe->uses.empty()) && !starts_with(name, "__cxa_guard") &&
            name != "__cxa_atexit" && !only_prints(statement))
            pending.push_back({CALL, unsigned(call_infos.size())});
        flush(block, statement);
        Object facts = call_site(block, statement, name);
        facts.set("symbol", callee ? symbol_of(callee) : "").set("allocation", allocation);
        if (allocation)
            facts.set("frees", frees(statement));
        if (only_prints(statement))
            facts.set("prints", true);
        facts.set("returns", !gimple_call_noreturn_p(statement));
        facts.set("held_words", pressure.across(statement));
        call_facts.push_back(
            facts
                .set("result", result && POINTER_TYPE_P(TREE_TYPE(result)) ? names.of_allocation(result) : "")
                .raw());
    }

    void note_arrays(gimple *statement) {
        auto note = [](gimple *, tree base, tree, void *list) {
            auto &found = *static_cast<std::vector<tree> *>(list);
            base = get_base_address(base);
            if (base && VAR_P(base) && !DECL_ARTIFICIAL(base) && tree_fits_shwi_p(DECL_SIZE_UNIT(base)) &&
                tree_to_shwi(DECL_SIZE_UNIT(base)) >= SMALLEST_ARRAY_BYTES &&
                !std::count(found.begin(), found.end(), base))
                found.push_back(base);
            return false;
        };
        walk_stmt_load_store_addr_ops(statement, &arrays, note, note, note);
    }

    void examine(basic_block block, gimple *statement) {
        tree target = gimple_get_lhs(statement);
        if (gimple_clobber_p(statement)) {
            if (DECL_P(target) && memory_of(target).address)
                site(SITE_DEATH, block, statement, "", memory_of(target));
            return;
        }
        note_arrays(statement);
        if (gasm *code = dyn_cast<gasm *>(statement); code && *gimple_asm_string(code))
            opaque(block, statement, "inline assembly");
        // The temporary that receives a returned struct is new each time, though GCC never says that it died.
        if (is_gimple_call(statement) && target && VAR_P(target) && !DECL_NAME(target) &&
            !is_gimple_reg(target) && memory_of(target).address)
            site(SITE_DEATH, block, statement, "", memory_of(target));
        if (is_gimple_call(statement))
            call(block, statement);
        if (is_load(statement))
            load(block, statement, gimple_assign_rhs1(statement));
        if (gimple_store_p(statement) && !stmt_ends_bb_p(statement))
            store(block, statement, target);
        if (gcond *test = dyn_cast<gcond *>(statement);
            test && !(loop_outer(block->loop_father) && loop_exits_from_bb_p(block->loop_father, block))) {
            tree outcome = build2(gimple_cond_code(test), boolean_type_node, gimple_cond_lhs(test),
                                  gimple_cond_rhs(test));
            site(SITE_BRANCH, block, statement, "", {as_word(outcome), 0});
        }
    }

    void survey(basic_block block) {
        std::vector<gimple *> statements = statements_of(block);
        // Nothing may stand before setjmp, or in the block that dispatches to it.
        if (!statements.empty() && is_gimple_call(statements[0]) &&
            (gimple_call_flags(statements[0]) & ECF_RETURNS_TWICE ||
             gimple_call_internal_p(statements[0], IFN_ABNORMAL_DISPATCHER)))
            return;
        // A call that may throw ends its block, so its result is stored in the next.
        if (single_pred_p(block) && !(single_pred_edge(block)->flags & EDGE_COMPLEX))
            if (gimple *call = gsi_stmt(gsi_last_nondebug_bb(single_pred(block)));
                call && gimple_store_p(call) && stmt_ends_bb_p(call))
                store(block, call, gimple_get_lhs(call));
        Operations operations, kinds;
        std::map<long, long> lines;
        std::set<std::string> states;
        for (gimple *statement : statements) {
            examine(block, statement);
            for (const char *state : library_states_set_by(statement))
                states.insert(state);
            if (!gimple_clobber_p(statement) && !is_a<gresx *>(statement)) {
                count_operations(statement, operations, kinds);
                lines[places.index(statement)]++;
            }
        }
        flush(block, nullptr);
        if (lines.empty())
            return;
        std::vector<Raw> weights;
        for (auto [place, count] : lines)
            weights.push_back(Object().set("place", place).set("statements", count).raw());
        Object facts;
        facts.set("loop", loop_number[block->loop_father]).set("counter", counter(block));
        if (!states.empty())
            facts.set("sets", std::vector<std::string>(states.begin(), states.end()));
        if (!kinds.empty())
            facts.set("kinds", kinds);
        block_facts.push_back(facts.set("operations", operations).set("lines", weights).raw());
    }

    std::vector<Raw> site_facts() {
        std::vector<Raw> all;
        for (unsigned i = 0; i < sites.size(); i++) {
            Site &site = sites[i];
            if (site_infos[i].flags & SITE_PREFIX && store_site.count(updates.prefix_loads[site.statement]))
                site.facts.set("partner", store_site[updates.prefix_loads[site.statement]]);
            if (site_infos[i].kind == SITE_STORE && updates.stores.count(site.statement))
                site.facts.set("partner", load_site[updates.stores[site.statement]]);
            all.push_back(site.facts.raw());
        }
        return all;
    }
};

} // namespace portcast
