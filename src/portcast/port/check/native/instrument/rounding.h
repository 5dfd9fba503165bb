// Replaces each addition, multiplication and division of floats and doubles by a call of ../rounding/.
#pragma once
#include "../../../../profiler/gcc/plugin/gcc.h"

namespace portcast {

const pass_data ROUNDING_PASS = {
    GIMPLE_PASS, "portcast_rounding", OPTGROUP_NONE, TV_NONE, PROP_ssa | PROP_cfg, 0, 0, 0, 0};

struct RoundingPass : gimple_opt_pass {
    RoundingPass() : gimple_opt_pass(ROUNDING_PASS, g) {}

    unsigned execute(function *fun) override {
        static const std::map<tree_code, std::string> names = {
            {PLUS_EXPR, "add"}, {MINUS_EXPR, "subtract"}, {MULT_EXPR, "multiply"}, {RDIV_EXPR, "divide"}};
        basic_block block;
        FOR_EACH_BB_FN (block, fun)
            for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
                gassign *sum = dyn_cast<gassign *>(gsi_stmt(at));
                if (!sum || !names.count(gimple_assign_rhs_code(sum)) || stmt_ends_bb_p(sum))
                    continue;
                tree result = gimple_assign_lhs(sum), type = TREE_TYPE(result);
                if (!SCALAR_FLOAT_TYPE_P(type) || (TYPE_MODE(type) != SFmode && TYPE_MODE(type) != DFmode))
                    continue;
                std::string name = "portcast_" + names.at(gimple_assign_rhs_code(sum)) +
                                   (TYPE_MODE(type) == SFmode ? "_float" : "_double");
                tree callee =
                    build_fn_decl(name.c_str(), build_function_type_list(type, type, type, NULL_TREE));
                TREE_READONLY(callee) = true;
                gcall *call = gimple_build_call(callee, 2, gimple_assign_rhs1(sum), gimple_assign_rhs2(sum));
                gimple_call_set_lhs(call, result);
                gsi_replace(&at, call, false);
            }
        return 0;
    }
};

} // namespace portcast
