// The runtime's symbols, and small pieces for writing the code that uses them.
#pragma once
#include "survey.h"

namespace portcast {

// Declarations of the runtime's symbols. They are roots for GCC's garbage collector.
enum { ENTER = HOOKS, CURRENT_CALL, TRACING, COUNTER_TYPE, SYMBOLS };
inline tree symbols[SYMBOLS];

inline tree declare_function(const char *name, tree type) {
    tree function = build_fn_decl(name, type);
    DECL_ATTRIBUTES(function) = tree_cons(get_identifier("leaf"), NULL_TREE, NULL_TREE);
    SET_DECL_ASSEMBLER_NAME(function, get_identifier(name));
    return function;
}

inline tree declare_thread_local(const char *name, tree type) {
    tree variable = build_decl(BUILTINS_LOCATION, VAR_DECL, get_identifier(name), type);
    TREE_PUBLIC(variable) = DECL_EXTERNAL(variable) = DECL_ARTIFICIAL(variable) = DECL_IGNORED_P(variable) =
        1;
    SET_DECL_ASSEMBLER_NAME(variable, get_identifier(name));
    set_decl_tls_model(variable, TLS_MODEL_INITIAL_EXEC);
    varpool_node::get_create(variable)->force_output = true;
    return variable;
}

inline void declare_runtime() {
    if (symbols[ENTER])
        return;
    const char *const hooks[HOOKS] = {"report", "call", "begin", "bound", "iterate", "end"};
    tree word = pointer_sized_int_node;
    tree plain = build_function_type_list(void_type_node, ptr_type_node, word, word, NULL_TREE);
    tree report = build_varargs_function_type_list(void_type_node, ptr_type_node, const_ptr_type_node, word,
                                                   word, word, word, NULL_TREE);
    tree begin = build_varargs_function_type_list(void_type_node, ptr_type_node, word, word, NULL_TREE);
    for (int hook = 0; hook < HOOKS; hook++)
        symbols[hook] =
            declare_function((std::string("portcast_") + hooks[hook]).c_str(), hook == REPORT  ? report
                                                                               : hook == BEGIN ? begin
                                                                                               : plain);
    symbols[ENTER] = declare_function(
        "portcast_enter", build_function_type_list(ptr_type_node, const_ptr_type_node, NULL_TREE));
    // A type that aliases nothing of the user's lets the compiler keep counters in registers within a loop.
    tree counter = symbols[COUNTER_TYPE] = build_distinct_type_copy(word);
    TYPE_ALIAS_SET(counter) = new_alias_set();
    symbols[TRACING] = declare_thread_local("portcast_tracing", word);
    // Volatile, because the callee that reads it may be declared const.
    tree call = symbols[CURRENT_CALL] = declare_thread_local("portcast_current_call", word);
    TREE_THIS_VOLATILE(call) = TREE_SIDE_EFFECTS(call) = 1;
}

inline tree compute(gimple_seq &code, tree expression) {
    auto take_address = [](tree *node, int *, void *) {
        if (TREE_CODE(*node) == ADDR_EXPR)
            mark_addressable(TREE_OPERAND(*node, 0));
        return NULL_TREE;
    };
    expression = unshare_expr(expression);
    walk_tree(&expression, take_address, nullptr, nullptr);
    gimple_seq more = nullptr;
    tree value = force_gimple_operand(expression, &more, true, NULL_TREE);
    gimple_seq_add_seq_without_update(&code, more);
    return value;
}

inline tree load(gimple_seq &code, tree from) {
    tree value = make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(from)));
    gimple_seq_add_stmt_without_update(&code, gimple_build_assign(value, from));
    return value;
}

inline void store(gimple_seq &code, tree to, tree value) {
    gimple_seq_add_stmt_without_update(&code, gimple_build_assign(to, value));
}

template <typename Item> void append(std::string &bytes, const Item *items, size_t count) {
    bytes.append(reinterpret_cast<const char *>(items), count * sizeof(Item));
}

inline void call_hook(gimple_seq &code, Hook hook, const std::vector<tree> &arguments) {
    auto_vec<tree> given;
    for (tree argument : arguments)
        given.safe_push(argument);
    gimple_seq_add_stmt_without_update(&code, gimple_build_call_vec(symbols[hook], given));
}

inline tree either(tree a, tree b) {
    return build2(BIT_IOR_EXPR, pointer_sized_int_node, as_word(a), as_word(b));
}

// Before `before`, or else as late in the block as possible.
inline void insert(gimple_seq code, basic_block block, gimple *before) {
    gimple_stmt_iterator at = before ? gsi_for_stmt(before) : gsi_last_bb(block);
    if (before || (!gsi_end_p(at) && stmt_ends_bb_p(gsi_stmt(at))))
        gsi_insert_seq_before(&at, code, GSI_SAME_STMT);
    else
        gsi_insert_seq_after(&at, code, GSI_NEW_STMT);
}

inline void prepend(gimple_seq code, basic_block block) {
    gimple_stmt_iterator at = gsi_after_labels(block);
    gsi_insert_seq_before(&at, code, GSI_SAME_STMT);
}

inline gimple *anchor_at(basic_block block, gimple *before) {
    gimple *anchor = gimple_build_nop();
    insert(gimple_seq_alloc_with_stmt(anchor), block, before);
    return anchor;
}

// Ends `code` with a branch that is taken unless `wanted` is zero.
inline void append_test(gimple_seq &code, tree wanted) {
    wanted = compute(code, wanted);
    gimple_seq_add_stmt_without_update(
        &code, gimple_build_cond(NE_EXPR, wanted, build_zero_cst(TREE_TYPE(wanted)), NULL_TREE, NULL_TREE));
}

// After `anchor`, runs `guarded` unless `wanted` is zero. `code` computes what that needs.
inline void guard(gimple *anchor, gimple_seq code, tree wanted, gimple_seq guarded) {
    append_test(code, wanted);
    basic_block block = gimple_bb(anchor), rare = split_edge(split_block(block, anchor));
    edge taken = single_succ_edge(block), skipped = make_edge(block, single_succ(rare), EDGE_FALSE_VALUE);
    taken->flags = EDGE_TRUE_VALUE;
    taken->probability = profile_probability::very_unlikely();
    skipped->probability = taken->probability.invert();
    rare->count = taken->count();
    insert(code, block, nullptr);
    insert(guarded, rare, nullptr);
}

inline void refresh_ssa() {
    calculate_dominance_info(CDI_DOMINATORS);
    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa);
}

} // namespace portcast
