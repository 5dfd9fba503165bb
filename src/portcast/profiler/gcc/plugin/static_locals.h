// The locals that gfortran keeps in static storage because they are large. -fopenmp and -fopenacc move them
// to the stack. Those that the source saves look the same from here, and are listed too.
#pragma once
#include "json.h"

namespace portcast {

// It reads the function before its scopes and clean-ups are lowered.
class StaticLocals {
  public:
    explicit StaticLocals(tree function) : function(function) {
        // A limit that the user has set holds under OpenMP too.
        if (!compiling_fortran() || flag_max_stack_var_size <= 0 ||
            global_options_set.x_flag_max_stack_var_size)
            return;
        walk_stmt_info walk = {};
        walk.info = this;
        walk_gimple_seq(gimple_body(function), visit_statement, nullptr, &walk);
    }

    // profiler/profile/__init__.py has the same fields.
    std::vector<Raw> facts() const {
        std::vector<Raw> all;
        for (auto [uid, variables] : by_storage) {
            std::sort(variables.begin(), variables.end(),
                      [](tree a, tree b) { return name_of(a) < name_of(b); });
            tree variable = variables.front(), storage = storage_of(variable);
            if (cleaned_up.count(storage))
                continue;
            std::vector<std::string> others;
            for (size_t i = 1; i < variables.size(); i++)
                others.push_back(name_of(variables[i]));
            Object fact;
            fact.set("name", name_of(variable)).set("bytes", int_size_in_bytes(TREE_TYPE(storage)));
            fact.set("file", file_of(variable)).set("line", DECL_SOURCE_LINE(variable));
            fact.set("procedure_file", file_of(function)).set("procedure_line", DECL_SOURCE_LINE(function));
            all.push_back(fact.set("equivalenced", others).raw());
        }
        return all;
    }

  private:
    tree function;
    std::map<unsigned, std::vector<tree>> by_storage;
    // Those that are finalised, or whose components are freed, on the way out. `save` would stop that.
    std::set<tree> cleaned_up;

    static std::string name_of(tree variable) { return IDENTIFIER_POINTER(DECL_NAME(variable)); }

    static std::string file_of(tree declaration) {
        std::string file = DECL_SOURCE_FILE(declaration) ? DECL_SOURCE_FILE(declaration) : "";
        return starts_with(file, "/") ? file : std::string(getpwd()) + "/" + file;
    }

    // A member of an equivalence or of a common block stands for a part of another variable.
    static tree storage_of(tree variable) {
        return DECL_HAS_VALUE_EXPR_P(variable) ? get_base_address(DECL_VALUE_EXPR(variable)) : variable;
    }

    // An initial value means that it is saved already, or that its type sets it anew in each call.
    static bool is_static_for_its_size(tree storage) {
        return storage && VAR_P(storage) && TREE_STATIC(storage) && !TREE_PUBLIC(storage) &&
               decl_function_context(storage) && !DECL_INITIAL(storage) &&
               int_size_in_bytes(TREE_TYPE(storage)) > flag_max_stack_var_size;
    }

    static tree visit_statement(gimple_stmt_iterator *at, bool *, walk_stmt_info *walk) {
        auto &self = *static_cast<StaticLocals *>(walk->info);
        if (gbind *scope = dyn_cast<gbind *>(gsi_stmt(*at)))
            for (tree variable = gimple_bind_vars(scope); variable; variable = DECL_CHAIN(variable))
                if (VAR_P(variable) && DECL_NAME(variable) && !DECL_ARTIFICIAL(variable) &&
                    is_static_for_its_size(storage_of(variable)))
                    self.by_storage[DECL_UID(storage_of(variable))].push_back(variable);
        if (gtry *guarded = dyn_cast<gtry *>(gsi_stmt(*at))) {
            walk_stmt_info operands = {};
            operands.info = &self;
            walk_gimple_seq(gimple_try_cleanup(guarded), nullptr, visit_clean_up, &operands);
        }
        return NULL_TREE;
    }

    static tree visit_clean_up(tree *operand, int *, void *walk) {
        static_cast<StaticLocals *>(static_cast<walk_stmt_info *>(walk)->info)->cleaned_up.insert(*operand);
        return NULL_TREE;
    }
};

} // namespace portcast
