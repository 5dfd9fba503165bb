// A function as its author wrote it. The optimiser merges, renames and deletes variables, and a directive
// must name those of the source. So this is recorded before any optimisation, and exported beside the later
// facts.
#pragma once
#include "exits.h"
#include "scalars.h"
#include "sections.h"
#include "source.h"

namespace portcast {

// A variable or array outside the loop that the loop stores to.
struct WrittenStore {
    Object facts;
    std::set<location_t> locations;
};

// What some code reaches by name, and not through its arguments.
struct Reach {
    std::set<std::string>
        names;                  // static variables, and members of `this`, of a lambda or of a host procedure
    std::set<unsigned> callees; // UIDs
};
inline std::map<unsigned, Reach> written_functions;

struct WrittenLoop {
    Object facts;
    std::vector<WrittenStore> stores;
    std::set<unsigned> callees;
    std::set<unsigned> in_memory = {}; // UIDs of its variables whose address is taken, and of its structs
};

// Each loop carries its place here, plus one, through inlining in `simdlen`. Only OpenMP's SIMD loops use
// that field, and they are compiled as plain loops.
inline std::vector<WrittenLoop> written_loops;

class AsWritten {
  public:
    explicit AsWritten(function *fun) : flow(fun) {
        basic_block block;
        FOR_EACH_BB_FN (block, fun)
            for (gimple *statement : with_phis(block))
                if (tree variable = variable_of(gimple_get_lhs(statement)))
                    assignments[variable].insert(flow.node(statement));
        for (Loop *loop : loops_list(fun, 0)) {
            Variations variations(loop);
            counted_tests[loop] = Exits(loop, flow, variations).counted_test;
        }
        for (Loop *loop : loops_list(fun, LI_INCLUDE_ROOT))
            record(loop);
        std::map<location_t, std::vector<Raw>> by_location;
        for (const auto &[order, mention] : mentions)
            by_location[mention.location].push_back(
                Object(mention.facts).set("spellings", mention.spellings).raw());
        for (const auto &[location, all] : by_location)
            written_statements[{DECL_UID(DECL_ORIGIN(current_function_decl)), location}] = json(all);
    }

  private:
    // A load, a store or an argument, with its name as seen from the function and from each loop around it.
    struct Mention {
        location_t location;
        Object facts;
        std::vector<Raw> spellings = {};
        std::string latest = "";
    };
    enum class Use { LOAD, STORE, ARGUMENT };
    enum Operand : unsigned { TARGET, SOURCE, FIRST_ARGUMENT };
    struct Reference {
        gimple *statement;
        unsigned operand;
        Use use;
        Path path;
    };

    Flow flow;
    Assignments assignments;
    std::map<Loop *, gcond *> counted_tests;
    std::map<std::pair<long, unsigned>, Mention> mentions; // by node and operand

    static std::vector<gimple *> with_phis(basic_block block) {
        std::vector<gphi *> phis = phis_of(block);
        std::vector<gimple *> statements = statements_of(block);
        statements.insert(statements.begin(), phis.begin(), phis.end());
        return statements;
    }

    std::vector<gimple *> statements_in(Loop *loop) const {
        std::vector<gimple *> statements;
        for (basic_block block : blocks_of(loop))
            if (block->index >= NUM_FIXED_BLOCKS)
                for (gimple *statement : with_phis(block))
                    statements.push_back(statement);
        std::sort(statements.begin(), statements.end(),
                  [&](gimple *a, gimple *b) { return flow.node(a) < flow.node(b); });
        return statements;
    }

    static void add_variables_below(tree scope, std::set<tree> &variables) {
        for (tree inner = BLOCK_SUBBLOCKS(scope); inner; inner = BLOCK_CHAIN(inner)) {
            for (tree variable = BLOCK_VARS(inner); variable; variable = DECL_CHAIN(variable))
                if (VAR_P(variable) && !TREE_STATIC(variable) && !DECL_EXTERNAL(variable))
                    variables.insert(variable);
            add_variables_below(inner, variables);
        }
    }

    // Those of which each iteration has its own: they belong to a scope below that of the loop's test.
    std::set<tree> declared_inside(Loop *loop) const {
        std::set<tree> variables;
        gcond *test = loop_outer(loop) ? counted_tests.at(loop) : nullptr;
        test = test || !loop_outer(loop) ? test : condition_of(loop->header);
        if (!test || !gimple_block(test))
            return variables;
        add_variables_below(gimple_block(test), variables);
        // The variable of a range-based `for` shares the scope of the compiler's own.
        bool ranged = false;
        for (tree variable = BLOCK_VARS(gimple_block(test)); variable; variable = DECL_CHAIN(variable))
            ranged |=
                DECL_NAME(variable) && starts_with(IDENTIFIER_POINTER(DECL_NAME(variable)), "__for_range");
        for (tree variable = BLOCK_VARS(gimple_block(test)); ranged && variable;
             variable = DECL_CHAIN(variable))
            variables.insert(variable);
        return variables;
    }

    static std::vector<Reference> references_in(const std::vector<gimple *> &statements,
                                                Expressions &expressions) {
        std::vector<Reference> references;
        for (gimple *statement : statements) {
            auto add = [&](unsigned operand, Use use, const std::optional<Path> &path) {
                if (path && !path->name().empty())
                    references.push_back({statement, operand, use, *path});
            };
            if (is_gimple_call(statement))
                for (unsigned i = 0; i < gimple_call_num_args(statement); i++)
                    add(FIRST_ARGUMENT + i, Use::ARGUMENT,
                        expressions.argument(gimple_call_arg(statement, i)));
            if (is_load(statement))
                add(SOURCE, Use::LOAD, expressions.reference(gimple_assign_rhs1(statement)));
            if (gimple_store_p(statement) && !gimple_clobber_p(statement))
                add(TARGET, Use::STORE, expressions.reference(gimple_get_lhs(statement)));
        }
        return references;
    }

    // Is it only the way to other memory, as the load of `s->data` and the object of `v[i]` are?
    static bool leads_on(const Reference &reference) {
        tree result = gimple_get_lhs(reference.statement);
        if (!definition(result) || !POINTER_TYPE_P(TREE_TYPE(result)))
            return false;
        return reference.use == Use::LOAD ||
               (reference.operand == FIRST_ARGUMENT && is_method(reference.statement));
    }

    // A struct or object that is handed to a function, or assigned as a whole.
    static bool is_record(const Reference &reference) {
        if (tree target = reference.use == Use::STORE ? gimple_get_lhs(reference.statement) : NULL_TREE)
            return RECORD_OR_UNION_TYPE_P(TREE_TYPE(target));
        if (reference.use != Use::ARGUMENT)
            return false;
        tree type = TREE_TYPE(gimple_call_arg(reference.statement, reference.operand - FIRST_ARGUMENT));
        return RECORD_OR_UNION_TYPE_P(POINTER_TYPE_P(type) ? TREE_TYPE(type) : type);
    }

    static bool is_array(const Reference &reference) {
        if (reference.use != Use::ARGUMENT)
            return reference.path.has(Path::Kind::SUBSCRIPT);
        tree given = gimple_call_arg(reference.statement, reference.operand - FIRST_ARGUMENT);
        tree type = POINTER_TYPE_P(TREE_TYPE(given)) ? TREE_TYPE(TREE_TYPE(given)) : TREE_TYPE(given);
        return reference.path.has(Path::Kind::SUBSCRIPT) || TREE_CODE(type) == ARRAY_TYPE ||
               descriptor_rank(type) || reference.path.rank;
    }

    void mention(const Reference &reference, Loop *loop, bool is_own) {
        gimple *statement = reference.statement;
        const char *const uses[] = {"load", "store", "argument"};
        Object facts;
        facts.set("use", std::string(uses[int(reference.use)]));
        if (reference.use == Use::ARGUMENT)
            facts.set("callee", callee_name(statement)).set("argument", reference.operand - FIRST_ARGUMENT);
        Mention &entry = mentions
                             .emplace(std::make_pair(flow.node(statement), reference.operand),
                                      Mention{get_pure_location(gimple_location(statement)), facts})
                             .first->second;
        const Path &path = reference.path;
        Object spelling;
        spelling.set("name", path.element().name()).set("root", spelling_of(path.root));
        long position = 0;
        for (tree given = DECL_ARGUMENTS(current_function_decl); given; given = DECL_CHAIN(given), position++)
            if (given == path.root)
                spelling.set("parameter", position);
        // Each flag is written only if it is set, because there is a spelling for every reference.
        bool automatic = VAR_P(path.root) && !is_global_var(path.root);
        for (auto [flag, holds] :
             {std::pair("is_own", is_own || (automatic && !loop_outer(loop))),
              std::pair("is_record", is_record(reference)), std::pair("is_indirect", path.is_indirect()),
              std::pair("is_array", is_array(reference)),
              std::pair("is_pointer", !path.steps.empty() && path.steps.back().kind == Path::Kind::POINTER)})
            if (holds)
                spelling.set(flag, true);
        if (spelling.raw().text != entry.latest)
            entry.latest = spelling.raw().text,
            entry.spellings.push_back(spelling.set("depth", loop_depth(loop)).raw());
    }

    static Reach reach_of(const std::vector<gimple *> &statements, const std::vector<Reference> &references) {
        Reach reach;
        for (const Reference &reference : references)
            if (is_global_var(reference.path.root) ||
                (spelling_of(reference.path.root).empty() && TREE_CODE(reference.path.root) == PARM_DECL))
                reach.names.insert(reference.path.first_name());
        for (gimple *statement : statements)
            if (tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE)
                reach.callees.insert(DECL_UID(DECL_ORIGIN(callee)));
        return reach;
    }

    static void record_accessor(const std::vector<gimple *> &statements, Expressions &expressions) {
        std::vector<greturn *> returns;
        for (gimple *statement : statements)
            if (greturn *leaves = dyn_cast<greturn *>(statement))
                returns.push_back(leaves);
        tree object = DECL_ARGUMENTS(current_function_decl);
        tree result = returns.size() == 1 ? gimple_return_retval(returns[0]) : NULL_TREE;
        if (!result || !POINTER_TYPE_P(TREE_TYPE(result)) ||
            TREE_CODE(TREE_TYPE(current_function_decl)) != METHOD_TYPE)
            return;
        std::optional<Path> path = expressions.argument(result);
        if (!path || path->root != object || path->name().empty())
            return;
        Accessor accessor{{path->steps.begin() + 1, path->steps.end()}, {}}; // the first step follows `this`
        for (const Formula &subscript : path->subscripts()) {
            int position = 0, found = -1;
            for (tree given = object; given; given = DECL_CHAIN(given), position++)
                if (INTEGRAL_TYPE_P(TREE_TYPE(given)) &&
                    subscript == Formula(Polynomial::symbol(spelling_of(given))))
                    found = position;
            accessor.subscript_arguments.push_back(found);
        }
        accessors[DECL_UID(DECL_ORIGIN(current_function_decl))] = accessor;
    }

    void record(Loop *loop) {
        std::vector<gimple *> statements = statements_in(loop);
        std::set<tree> own = declared_inside(loop);
        Expressions expressions(loop, flow, assignments);
        std::vector<Reference> references = references_in(statements, expressions), shared;
        for (const Reference &reference : references) {
            mention(reference, loop, own.count(reference.path.root));
            if (!own.count(reference.path.root))
                shared.push_back(reference);
        }
        if (!loop_outer(loop)) {
            record_accessor(statements, expressions);
            written_functions[DECL_UID(DECL_ORIGIN(current_function_decl))] =
                reach_of(statements, references);
            return;
        }
        WrittenLoop written{{}, stores_in(loop, shared), reach_of(statements, {}).callees};
        Sections sections(loop, expressions, counted_tests);
        std::set<std::string> arrays;
        for (const Reference &reference : shared)
            if (is_array(reference))
                arrays.insert(reference.path.element().name());
        for (const Reference &reference : shared) {
            if (std::optional<Path> first = reference.path.as_first_element();
                first && arrays.count(first->name()))
                sections.add(*first, gimple_bb(reference.statement), reference.use == Use::STORE,
                             reference.use != Use::ARGUMENT);
            if (is_array(reference) && !leads_on(reference))
                sections.add(reference.path, gimple_bb(reference.statement), reference.use == Use::STORE,
                             reference.use != Use::ARGUMENT);
            if (reference.use != Use::LOAD && !reference.path.is_indirect())
                written.in_memory.insert(DECL_UID(DECL_ORIGIN(reference.path.root)));
        }
        written.facts.set("depth", loop_depth(loop)).set("counter", counter_of(loop, expressions));
        written.facts.set("variables", variables_of(loop, statements, own, expressions));
        written.facts.set("sections", sections.facts());
        written_loops.push_back(written);
        loop->simdlen = written_loops.size();
    }

    static std::vector<WrittenStore> stores_in(Loop *loop, const std::vector<Reference> &references) {
        std::map<std::string, std::vector<const Reference *>> by_name;
        for (const Reference &reference : references)
            by_name[reference.path.element().name()].push_back(&reference);
        std::vector<WrittenStore> stores;
        for (const auto &[name, uses] : by_name) {
            WrittenStore store;
            const Reference *first = nullptr;
            bool always = false, moves = false, mixes = false;
            for (const Reference *use : uses)
                if (use->use == Use::STORE) {
                    first = first ? first : use;
                    store.locations.insert(get_pure_location(gimple_location(use->statement)));
                    always |= dominates(gimple_bb(use->statement), loop->latch);
                    moves |= follows(loop, use->path.subscripts());
                }
            if (!first)
                continue;
            for (const Reference *use : uses)
                for (const Formula &subscript : use->path.subscripts())
                    mixes |= use->use == Use::LOAD &&
                             (!subscript || use->path.subscripts() != first->path.subscripts());
            store.facts.set("name", name)
                .set("line", gimple_lineno(first->statement))
                .set("is_array", is_array(*first));
            store.facts.set("always", always)
                .set("moves", moves)
                .set("reads_first", uses[0]->use == Use::LOAD);
            add_updates_among_others(loop, uses, Object(store.facts).set("reads_elsewhere", true), stores);
            store.facts.set("reads_elsewhere", mixes);
            stores.push_back(store);
        }
        return stores;
    }

    // The optimiser removes `a[i] = a[i] + 0` alone. In the source it may still undo a store to `a[j]`.
    static void add_updates_among_others(Loop *loop, const std::vector<const Reference *> &uses, Object facts,
                                         std::vector<WrittenStore> &stores) {
        struct Element {
            WrittenStore store;
            bool always = false, is_loaded = false;
        };
        std::vector<std::pair<std::vector<Formula>, Element>> elements;
        for (const Reference *use : uses) {
            std::vector<Formula> subscripts = use->path.subscripts();
            auto same = [&](const auto &element) { return element.first == subscripts; };
            auto found = std::find_if(elements.begin(), elements.end(), same);
            Element &element =
                (found == elements.end() ? elements.emplace_back(subscripts, Element()) : *found).second;
            element.is_loaded |= use->use == Use::LOAD;
            if (use->use == Use::STORE) {
                element.store.locations.insert(get_pure_location(gimple_location(use->statement)));
                element.always |= dominates(gimple_bb(use->statement), loop->latch);
            }
        }
        auto is_stored = [](const auto &element) { return !element.second.store.locations.empty(); };
        if (std::count_if(elements.begin(), elements.end(), is_stored) > 1)
            for (const auto &[subscripts, element] : elements)
                if (element.always && element.is_loaded && follows(loop, subscripts))
                    stores.push_back({facts, element.store.locations});
    }

    static bool follows(Loop *loop, const std::vector<Formula> &subscripts) {
        return std::any_of(subscripts.begin(), subscripts.end(), [&](const Formula &subscript) {
            return !subscript || !(subscript->cofactor(trip_symbol(loop)) == 0);
        });
    }

    // The variable that the loop's test counts. Fortran counts a strided loop in a variable of its own, and
    // steps the user's at the same place in the source.
    std::string counter_of(Loop *loop, Expressions &expressions) const {
        gcond *test = counted_tests.at(loop);
        if (!test)
            return "";
        std::vector<gimple *> tested = sources_within(loop, test);
        auto counts = [&](gimple *read, gimple *step) {
            return std::count(tested.begin(), tested.end(), read) ||
                   (compiling_fortran() && step && gimple_location(step) == gimple_location(test));
        };
        for (gphi *phi : phis_of(loop->header))
            if (tree variable = variable_of(gimple_phi_result(phi));
                variable && counts(phi, definition(PHI_ARG_DEF_FROM_EDGE(phi, loop_latch_edge(loop)))))
                return spelling_of(variable);
        for (gimple *store : counter_stores(loop))
            for (gimple *read : tested)
                if (auto path = expressions.reference(gimple_assign_lhs(store));
                    path &&
                    (counts(nullptr, store) ||
                     (is_load(read) && same_place(gimple_assign_rhs1(read), gimple_assign_lhs(store)))))
                    return path->name();
        return "";
    }

    static bool is_used_after(Loop *loop, tree value) {
        std::vector<tree> open{value};
        for (size_t next = 0; next < open.size(); next++)
            for (gimple *user : users_of(open[next])) {
                if (!inside(loop, user))
                    return true;
                if (is_a<gphi *>(user) && !std::count(open.begin(), open.end(), gimple_phi_result(user)))
                    open.push_back(gimple_phi_result(user));
            }
        return false;
    }

    // The scalars from outside that the loop assigns. One without a role is set before it is read.
    std::vector<Raw> variables_of(Loop *loop, const std::vector<gimple *> &statements,
                                  const std::set<tree> &own, Expressions &expressions) const {
        Variations variations(loop);
        Scalars scalars(loop, flow, variations);
        std::set<tree> live, listed = own;
        for (gimple *statement : statements)
            if (tree value = gimple_get_lhs(statement); variable_of(value) && is_used_after(loop, value))
                live.insert(variable_of(value));
        std::vector<Raw> all;
        for (gimple *statement : statements) {
            tree variable = variable_of(gimple_get_lhs(statement));
            if (!variable || is_a<gphi *>(statement) || !listed.insert(variable).second)
                continue;
            Object facts;
            facts.set("name", spelling_of(variable)).set("line", gimple_lineno(statement));
            facts.set("live_after", bool(live.count(variable)));
            for (const Carried &value : scalars.carried)
                if (variable_of(value.value()) == variable) {
                    Formula step = value.role == Role::INDUCTION ? expressions.step(value.phi) : Formula();
                    if (step && POINTER_TYPE_P(TREE_TYPE(variable)))
                        step = step->divided_exactly(int_size_in_bytes(TREE_TYPE(TREE_TYPE(variable))));
                    facts.set("role", value.role).set("operator", value.chain.operation);
                    facts.set("conditional", value.is_conditional()).set("step", step ? step->text() : "");
                    facts.set("only_counts", value.only_counts()).set("lags", value.lags);
                }
            all.push_back(facts.raw());
        }
        return all;
    }
};

} // namespace portcast
