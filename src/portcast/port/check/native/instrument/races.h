// Tells ../races/ where a kernel forks into threads, and which iterations those share out. It reads the
// directives as the standards define them, whatever GCC's host version then does with them.
//
// OpenMP forks at `teams`, `parallel` and `simd`. OpenACC forks into gangs at `parallel`, and into lanes at a
// loop. A loop that names no level may get lanes, unless a loop inside it could take them.
#pragma once
#include "accesses.h"

namespace portcast {

class Constructs {
  public:
    void instrument(function *fun) {
        gimple_seq body = gimple_body(fun->decl), births = nullptr;
        accesses.has_constructs = holds(body, [](gimple *one) { return is_gimple_omp(one); });
        for (tree parameter = DECL_ARGUMENTS(fun->decl); parameter; parameter = DECL_CHAIN(parameter))
            accesses.born(parameter, &births);
        walk(&body, Scope{});
        prepend(&body, births);
        gimple_set_body(fun->decl, body);
    }

  private:
    Hooks hooks;
    Accesses accesses{hooks};
    unsigned copies = 0;

    static void add(gimple_seq *sequence, gimple *statement) { gimple_seq_add_stmt(sequence, statement); }

    // GCC takes the body of a function or a construct to be one block.
    static void prepend(gimple_seq *body, gimple_seq first) {
        if (gimple_seq_singleton_p(*body) && is_a<gbind *>(gimple_seq_first_stmt(*body)))
            body = gimple_bind_body_ptr(as_a<gbind *>(gimple_seq_first_stmt(*body)));
        gimple_seq_add_seq(&first, *body);
        *body = first;
    }

    static std::vector<gimple_seq *> parts_of(gimple *statement) {
        switch (gimple_code(statement)) {
        case GIMPLE_BIND: return {gimple_bind_body_ptr(as_a<gbind *>(statement))};
        case GIMPLE_TRY: return {gimple_try_eval_ptr(statement), gimple_try_cleanup_ptr(statement)};
        case GIMPLE_CATCH: return {gimple_catch_handler_ptr(as_a<gcatch *>(statement))};
        default: break;
        }
        if (is_gimple_omp(statement) && gimple_has_substatements(statement))
            return {gimple_omp_body_ptr(statement)};
        return {};
    }

    template <typename Test> static bool holds(gimple_seq body, Test test) {
        for (auto at = gsi_start(body); !gsi_end_p(at); gsi_next(&at)) {
            if (test(gsi_stmt(at)))
                return true;
            for (gimple_seq *part : parts_of(gsi_stmt(at)))
                if (holds(*part, test))
                    return true;
        }
        return false;
    }

    static tree clause(tree clauses, omp_clause_code code) {
        while (clauses && OMP_CLAUSE_CODE(clauses) != code)
            clauses = OMP_CLAUSE_CHAIN(clauses);
        return clauses;
    }

    static std::vector<tree> listed(tree clauses, const std::set<omp_clause_code> &codes) {
        std::vector<tree> variables;
        for (; clauses; clauses = OMP_CLAUSE_CHAIN(clauses))
            if (codes.count(OMP_CLAUSE_CODE(clauses)) && DECL_P(OMP_CLAUSE_DECL(clauses)))
                variables.push_back(OMP_CLAUSE_DECL(clauses));
        return variables;
    }

    static tree clauses_of(gimple *statement) {
        switch (gimple_code(statement)) {
        case GIMPLE_OMP_FOR: return gimple_omp_for_clauses(statement);
        case GIMPLE_OMP_PARALLEL: return gimple_omp_parallel_clauses(statement);
        case GIMPLE_OMP_TEAMS: return gimple_omp_teams_clauses(statement);
        case GIMPLE_OMP_TARGET:
            return is_kernel(statement) ? gimple_omp_target_clauses(statement) : NULL_TREE;
        default: return NULL_TREE;
        }
    }

    static bool is_kernel(gimple *one) {
        return gimple_code(one) == GIMPLE_OMP_TARGET && is_gimple_omp_offloaded(one);
    }

    static bool is_shared_acc_loop(gimple *one) {
        return gimple_code(one) == GIMPLE_OMP_FOR && gimple_omp_for_kind(one) == GF_OMP_FOR_KIND_OACC_LOOP &&
               !clause(clauses_of(one), OMP_CLAUSE_SEQ) && !clause(clauses_of(one), OMP_CLAUSE_AUTO);
    }

    struct Shape {
        bool forks = false;   // it starts threads of its own
        unsigned shares = 0;  // how many of the innermost forks share out its iterations
        bool waits = false;   // the threads wait for each other at its end
        bool combines = true; // its reductions reach their variables at its end
    };

    static Shape shape_of_acc_loop(gimple *loop, const Scope &scope) {
        tree clauses = clauses_of(loop);
        if (!is_shared_acc_loop(loop) || (scope.is_automatic && !clause(clauses, OMP_CLAUSE_INDEPENDENT)))
            return {};
        const bool names_lanes = clause(clauses, OMP_CLAUSE_VECTOR) || clause(clauses, OMP_CLAUSE_WORKER);
        const bool names_gangs = clause(clauses, OMP_CLAUSE_GANG), is_free = !names_lanes && !names_gangs;
        const bool has_gangs = scope.has_gangs && (names_gangs || (is_free && !scope.in_loop));
        const bool has_lanes =
            names_lanes || !has_gangs || (is_free && !holds(gimple_omp_body(loop), is_shared_acc_loop));
        return {has_lanes, unsigned(has_lanes + has_gangs), false, !has_gangs};
    }

    static Shape shape_of(gimple *construct, const Scope &scope) {
        const auto code = gimple_code(construct);
        if (code == GIMPLE_OMP_PARALLEL || code == GIMPLE_OMP_TEAMS)
            return {true};
        if (code == GIMPLE_OMP_TARGET) {
            tree gangs = clause(clauses_of(construct), OMP_CLAUSE_NUM_GANGS);
            return {gimple_omp_target_kind(construct) == GF_OMP_TARGET_KIND_OACC_PARALLEL &&
                    !(gangs && integer_onep(OMP_CLAUSE_NUM_GANGS_EXPR(gangs)))};
        }
        if (code != GIMPLE_OMP_FOR)
            return {};
        tree clauses = clauses_of(construct);
        switch (gimple_omp_for_kind(construct)) {
        case GF_OMP_FOR_KIND_FOR: return {false, !clause(clauses, OMP_CLAUSE_ORDERED), true};
        case GF_OMP_FOR_KIND_DISTRIBUTE: return {false, 1, false, false};
        case GF_OMP_FOR_KIND_SIMD: return clause(clauses, OMP_CLAUSE_SAFELEN) ? Shape{} : Shape{true, 1};
        case GF_OMP_FOR_KIND_OACC_LOOP: return shape_of_acc_loop(construct, scope);
        default: return {};
        }
    }

    static std::set<tree> assigned_in(gimple *construct) {
        std::set<tree> assigned;
        holds(gimple_omp_body(construct), [&](gimple *one) {
            for (tree variable : listed(clauses_of(one), {OMP_CLAUSE_REDUCTION}))
                assigned.insert(variable);
            assigned.insert(gimple_get_lhs(one));
            return false;
        });
        return assigned;
    }

    // Returns the statements that go at the start of its body.
    gimple_seq enter(gimple *construct, const Shape &shape, Scope &scope) {
        gimple_seq first = nullptr;
        const bool is_loop = gimple_code(construct) == GIMPLE_OMP_FOR;
        std::vector<tree> privates =
            listed(clauses_of(construct), {OMP_CLAUSE_PRIVATE, OMP_CLAUSE_FIRSTPRIVATE,
                                           OMP_CLAUSE_LASTPRIVATE, OMP_CLAUSE_REDUCTION, OMP_CLAUSE_LINEAR});
        if (is_loop && !scope.in_loop)
            for (tree variable : listed(scope.construct_clauses, {OMP_CLAUSE_REDUCTION}))
                privates.push_back(variable);
        for (size_t i = 0; is_loop && i < gimple_omp_for_collapse(construct); i++)
            privates.push_back(gimple_omp_for_index(construct, i));
        if (shape.shares)
            add(&first, hooks.call("iteration", {number(shape.shares)}));
        scope.forks += shape.forks;
        for (tree variable : privates) {
            scope.homes[variable] = {scope.forks, ++copies};
            if (shape.forks || shape.shares)
                accesses.made_private(variable, &first);
        }
        if (shape.forks && !is_loop) // its body becomes a function, which cannot name those from outside
            scope.temporaries.clear();
        for (tree variable : is_loop &&shape.forks ? scope.temporaries : std::vector<tree>{})
            accesses.born(variable, &first);
        scope.in_loop |= shape.shares > 0;
        if (is_kernel(construct)) {
            scope.in_kernel = true, scope.has_gangs = shape.forks, scope.in_loop = false;
            scope.is_automatic = gimple_omp_target_kind(construct) != GF_OMP_TARGET_KIND_OACC_PARALLEL;
            scope.construct_clauses = is_gimple_omp_oacc(construct) ? clauses_of(construct) : NULL_TREE;
        }
        return first;
    }

    void of_construct(gimple *construct, const Scope &outside, gimple_seq *before, gimple_seq *after) {
        Scope scope = outside;
        const Shape shape = shape_of(construct, outside);
        const bool is_outermost = !outside.assigned && (shape.forks || shape.shares || is_kernel(construct));
        const std::set<tree> assigned = is_outermost ? assigned_in(construct) : std::set<tree>{};
        scope.assigned = is_outermost ? &assigned : outside.assigned;
        gimple_seq first = enter(construct, shape, scope);
        walk(gimple_omp_body_ptr(construct), scope);
        prepend(gimple_omp_body_ptr(construct), first);

        const bool is_critical = gimple_code(construct) == GIMPLE_OMP_CRITICAL;
        if (is_kernel(construct))
            add(before, hooks.call("launch", {text(place_of(gimple_location(construct)))}));
        if (shape.forks || is_critical) {
            add(before, hooks.call(is_critical ? "lock" : "fork"));
            add(after, hooks.call(is_critical ? "unlock" : "join"));
        }
        if (shape.waits)
            add(after, hooks.call("barrier"));
        if (is_kernel(construct))
            add(after, hooks.call("finish", {text(place_of(gimple_location(construct)))}));
        else if (shape.combines && outside.assigned)
            for (tree variable : listed(clauses_of(construct), {OMP_CLAUSE_REDUCTION}))
                if (!is_inner_part(construct))
                    accesses.combined(variable, gimple_location(construct), outside, after);
    }

    // The parts of a combined construct may not all name its variables, and its outermost one combines them.
    static bool is_inner_part(gimple *one) {
        return gimple_code(one) == GIMPLE_OMP_FOR && gimple_omp_for_combined_into_p(one);
    }

    void of_bind(gbind *bind, const Scope &outside) {
        Scope inside;
        gimple_seq births = nullptr;
        if (outside.assigned)
            inside = outside;
        for (tree variable = gimple_bind_vars(bind); variable; variable = DECL_CHAIN(variable)) {
            if (!VAR_P(variable))
                continue;
            accesses.born(variable, &births);
            if (outside.assigned && !DECL_ARTIFICIAL(variable))
                inside.homes[variable] = {inside.forks, 0};
            else if (outside.assigned && !is_gimple_reg(variable))
                inside.temporaries.push_back(variable);
        }
        walk(gimple_bind_body_ptr(bind), inside);
        prepend(gimple_bind_body_ptr(bind), births);
    }

    void walk(gimple_seq *body, const Scope &scope) {
        for (auto at = gsi_start(*body); !gsi_end_p(at); gsi_next(&at)) {
            gimple *statement = gsi_stmt(at);
            gimple_seq before = nullptr, after = nullptr;
            const std::vector<gimple_seq *> parts = parts_of(statement);
            if (gbind *bind = dyn_cast<gbind *>(statement))
                of_bind(bind, scope);
            else if (parts.empty())
                accesses.of_statement(statement, scope, &before, &after);
            else if (is_gimple_omp(statement))
                of_construct(statement, scope, &before, &after);
            else
                for (gimple_seq *part : parts)
                    walk(part, scope);
            gsi_insert_seq_before(&at, before, GSI_SAME_STMT);
            gsi_insert_seq_after(&at, after, GSI_CONTINUE_LINKING);
        }
    }
};

const pass_data RACE_PASS = {
    GIMPLE_PASS, "portcast_races", OPTGROUP_NONE, TV_NONE, PROP_gimple_any, 0, 0, 0, 0};

struct RacePass : gimple_opt_pass {
    RacePass() : gimple_opt_pass(RACE_PASS, g) {}

    unsigned execute(function *fun) override {
        Constructs().instrument(fun);
        return 0;
    }
};

} // namespace portcast
