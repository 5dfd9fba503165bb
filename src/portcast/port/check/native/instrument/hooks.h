// Statements that call ../races/. They go into a function whose directives have not been lowered yet.
#pragma once
#include "../../../../profiler/gcc/plugin/gcc.h"

namespace portcast {

inline tree number(unsigned long value) { return build_int_cstu(long_unsigned_type_node, value); }

inline tree text(const std::string &words) { return build_string_literal(words.size() + 1, words.c_str()); }

inline std::string place_of(location_t location) {
    const expanded_location where = expand_location(location);
    return std::to_string(where.line) + "\t" + (where.file ? where.file : "");
}

inline bool has_fixed_size(tree type) {
    return TYPE_SIZE_UNIT(type) && tree_fits_uhwi_p(TYPE_SIZE_UNIT(type));
}

class Hooks {
  public:
    gimple *call(const std::string &name, const std::vector<tree> &arguments = {}) {
        auto_vec<tree> values, types;
        for (tree argument : arguments) {
            values.safe_push(argument);
            types.safe_push(POINTER_TYPE_P(TREE_TYPE(argument)) ? const_ptr_type_node
                                                                : long_unsigned_type_node);
        }
        tree &callee = callees[name];
        if (!callee)
            callee =
                build_fn_decl(("portcast_" + name).c_str(),
                              build_function_type_array(void_type_node, types.length(), types.address()));
        return gimple_build_call_vec(callee, values);
    }

    // The first argument is this object's address.
    gimple *call_on(const std::string &name, tree object, const std::vector<tree> &arguments) {
        if (tree base = get_base_address(object); DECL_P(base))
            TREE_ADDRESSABLE(base) = true;
        tree address = build1(ADDR_EXPR, build_pointer_type(TREE_TYPE(object)), unshare_expr(object));
        recompute_tree_invariant_for_addr_expr(address);
        return call_with(name, address, arguments);
    }

    // The first argument goes through a temporary, which in a construct must be declared inside it.
    gimple *call_with(const std::string &name, tree first, std::vector<tree> arguments) {
        tree temporary = create_tmp_var_raw(TREE_TYPE(first));
        DECL_CONTEXT(temporary) = current_function_decl;
        DECL_SEEN_IN_BIND_EXPR_P(temporary) = true;
        gimple_seq body = nullptr;
        gimple_seq_add_stmt(&body, gimple_build_assign(temporary, first));
        arguments.insert(arguments.begin(), temporary);
        gimple_seq_add_stmt(&body, call(name, arguments));
        return gimple_build_bind(temporary, body, NULL_TREE);
    }

  private:
    std::map<std::string, tree> callees;
};

} // namespace portcast
