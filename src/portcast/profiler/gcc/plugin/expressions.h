// Reads values and references of unoptimised code back into the source's terms, as seen from just before one
// loop: in variables that the loop leaves alone, and in the numbers of iterations of it and the loops inside.
#pragma once
#include "flattened.h"
#include "flow.h"
#include "variation.h"
#include "path.h"

namespace portcast {

const char *const TRIP_SYMBOL = "#"; // followed by a loop's number: how many of its iterations are complete

inline std::string trip_symbol(Loop *loop) { return TRIP_SYMBOL + std::to_string(loop->num); }

inline tree variable_of(tree value) {
    tree variable = definition(value) ? SSA_NAME_VAR(value) : NULL_TREE;
    return variable && !spelling_of(variable).empty() ? variable : NULL_TREE;
}

// A method that returns a reference into its object, such as `double &x(int i) { return m_x[i]; }`.
struct Accessor {
    std::vector<Path::Step> steps;        // from the object
    std::vector<int> subscript_arguments; // for each subscript, the argument that it equals, or -1
};
inline std::map<unsigned, Accessor> accessors; // by UID. GCC compiles callees first, unless they recurse.

// Where each of the user's variables that lives in a register is assigned, as nodes of the flow.
using Assignments = std::map<tree, std::set<long>>;

class Expressions {
  public:
    // With the function's root for `loop`, only parameters and static variables are left alone.
    Expressions(Loop *loop, const Flow &flow, const Assignments &assignments)
        : loop(loop), flow(flow), assignments(assignments) {
        for (gimple *store : writers_in(loop))
            if (auto path = gimple_store_p(store) ? reference(gimple_get_lhs(store)) : std::nullopt) {
                tree type = TREE_TYPE(gimple_get_lhs(store));
                stored.insert(path->element().name());
                if (POINTER_TYPE_P(type) || AGGREGATE_TYPE_P(type))
                    rebound.insert(path->name());
            }
        known.clear(); // they were worked out before all stores were known
    }

    Formula value(tree value) {
        if (TREE_CODE(value) == INTEGER_CST)
            return cst_and_fits_in_hwi(value) ? Formula(int_cst_value(value)) : Formula();
        if (!definition(value) || FLOAT_TYPE_P(TREE_TYPE(value)))
            return is_steady(value) ? symbol_for(value) : Formula();
        if (!known.count(value)) {
            known[value] = {}; // what a cycle of definitions sees
            Formula formula = worked_out(value);
            known[value] = formula && formula->terms.size() <= MOST_TERMS ? formula : Formula();
        }
        return known[value];
    }

    // What each iteration adds to the variable of a PHI in a loop's header; in bytes for a pointer.
    Formula step(gphi *phi) {
        Formula sum = Polynomial();
        tree next = PHI_ARG_DEF_FROM_EDGE(phi, loop_latch_edge(gimple_bb(phi)->loop_father));
        for (gimple *statement; sum && next != gimple_phi_result(phi); next = gimple_assign_rhs1(statement)) {
            if (!(statement = definition(next)) || !is_gimple_assign(statement))
                return {};
            if (is_narrow(TREE_TYPE(next)) && !is_narrow(TREE_TYPE(gimple_phi_result(phi))))
                return {}; // it wraps round where its own type would not
            tree_code code = gimple_assign_rhs_code(statement);
            if (code == SSA_NAME || CONVERT_EXPR_CODE_P(code))
                continue;
            if (code != PLUS_EXPR && code != POINTER_PLUS_EXPR && code != MINUS_EXPR)
                return {};
            Formula term = value(gimple_assign_rhs2(statement));
            sum = term && is_plain(*term) ? *sum + *term * (code == MINUS_EXPR ? -1 : 1) : Formula();
        }
        return sum;
    }

    std::optional<Path> reference(tree reference) {
        if (DECL_P(reference))
            return Path{reference};
        if (TREE_CODE(reference) == MEM_REF)
            return pointee(TREE_OPERAND(reference, 0), int_cst_value(TREE_OPERAND(reference, 1)),
                           TREE_TYPE(reference));
        auto path =
            handled_component_p(reference) ? this->reference(TREE_OPERAND(reference, 0)) : std::nullopt;
        if (!path)
            return {};
        tree whole = TREE_TYPE(TREE_OPERAND(reference, 0));
        if (TREE_CODE(reference) == ARRAY_REF && compiling_fortran())
            return with_subscripts(*path, flattened(TREE_OPERAND(reference, 1)), whole);
        if (TREE_CODE(reference) == ARRAY_REF)
            return path->then({Path::Kind::SUBSCRIPT, "", value(TREE_OPERAND(reference, 1))});
        if (TREE_CODE(reference) != COMPONENT_REF)
            return path;
        if ((path->rank = descriptor_rank(whole)))
            return member_name(reference) == "data" ? path : std::nullopt;
        std::string member = spelling_of(TREE_OPERAND(reference, 1));
        return member.empty() ? path : path->then({Path::Kind::MEMBER, member});
    }

    // What an argument of a call gives access to.
    std::optional<Path> argument(tree given) {
        if (!POINTER_TYPE_P(TREE_TYPE(given)))
            return is_in_memory(given) ? reference(given) : std::nullopt;
        return pointee(through_descriptor(given), 0, TREE_TYPE(TREE_TYPE(given)));
    }

    // Has it none of the symbols that stand for iterations or for the compiler's own values?
    static bool is_plain(const Polynomial &formula) {
        return formula.symbols_starting(TRIP_SYMBOL).empty() && formula.symbols_starting("@").empty();
    }

    static Polynomial quotient(const Polynomial &left, const Polynomial &right) {
        if (left.is_constant() && right.is_constant() && right.constant_term() > 0)
            return left.constant_term() / right.constant_term();
        return right == 1 ? left : Polynomial::symbol("(" + left.operand() + " / " + right.operand() + ")");
    }

  private:
    static constexpr size_t MOST_TERMS = 24; // a longer bound would be of no use in a directive
    Loop *loop;
    const Flow &flow;
    const Assignments &assignments;
    std::map<tree, Formula> known;
    std::set<std::string> stored;  // the names of what the loop stores to, which no formula may load in it
    std::set<std::string> rebound; // those of them that may come to point elsewhere
    std::vector<tree> flattened_subscripts; // each is the symbol "@subscript" and its place here

    // gfortran hands some arrays over by putting their address into a descriptor of its own, and loading it
    // back.
    static tree through_descriptor(tree pointer) {
        gimple *load = definition(pointer);
        tree field = is_load(load) ? gimple_assign_rhs1(load) : NULL_TREE;
        tree descriptor = field && TREE_CODE(field) == COMPONENT_REF ? TREE_OPERAND(field, 0) : NULL_TREE;
        if (!descriptor || !VAR_P(descriptor) || !DECL_ARTIFICIAL(descriptor) ||
            !descriptor_rank(TREE_TYPE(descriptor)))
            return pointer;
        for (auto at = gsi_for_stmt(load); !gsi_end_p(at) && !is_gimple_call(gsi_stmt(at)); gsi_prev(&at))
            if (gimple *store = gsi_stmt(at);
                gimple_store_p(store) && same_place(gimple_get_lhs(store), field))
                return gimple_assign_single_p(store) ? gimple_assign_rhs1(store) : pointer;
        return pointer;
    }

    // Does its variable hold this value from before the loop to its end?
    bool is_steady(tree value) const {
        tree variable = variable_of(value);
        if (!variable || !loop_outer(loop))
            return variable && SSA_NAME_IS_DEFAULT_DEF(value);
        auto nodes = assignments.find(variable);
        if (inside(loop, definition(value)) || nodes == assignments.end())
            return !inside(loop, definition(value));
        auto later = nodes->second.upper_bound(flow.node(definition(value)));
        return later == nodes->second.end() || *later >= flow.end_node(loop);
    }

    bool counts(gimple *statement) const {
        return is_a<gphi *>(statement) && inside(loop, statement) &&
               gimple_bb(statement) == gimple_bb(statement)->loop_father->header;
    }

    static tree start_of(gimple *phi) {
        return PHI_ARG_DEF_FROM_EDGE(as_a<gphi *>(phi), loop_preheader_edge(gimple_bb(phi)->loop_father));
    }

    Formula advance_of(gimple *phi) {
        Formula each = step(as_a<gphi *>(phi));
        return each ? *each * Polynomial::symbol(trip_symbol(gimple_bb(phi)->loop_father)) : each;
    }

    // An address counts in bytes here, and in elements in the source. So it must cancel, and is never
    // printed.
    static Polynomial symbol_for(tree steady) {
        return Polynomial::symbol((POINTER_TYPE_P(TREE_TYPE(steady)) ? "@address " : "") +
                                  spelling_of(SSA_NAME_VAR(steady)));
    }

    // The value of a loop's counter that lives in memory, as it does when Fortran passes it to a subroutine.
    Formula counted_in_memory(gimple *load) {
        tree variable = gimple_assign_rhs1(load);
        for (Loop *around = gimple_bb(load)->loop_father;
             inside(loop, load) && around != loop_outer(loop) && loop_outer(around);
             around = loop_outer(around))
            for (gimple *store : counter_stores(around)) {
                if (!same_place(gimple_assign_lhs(store), variable))
                    continue;
                gimple *setting = counter_setting(around, variable);
                Formula start = setting ? value(gimple_assign_rhs1(setting)) : Formula();
                Polynomial steps =
                    Polynomial::symbol(trip_symbol(around)) + (flow.node(store) < flow.node(load));
                Formula each = value(step_of_counter(store));
                return start && each && is_plain(*each) ? *start + steps * *each : Formula();
            }
        return {};
    }

    Formula worked_out(tree name) {
        gimple *statement = definition(name);
        if (is_steady(name))
            return symbol_for(name);
        if (is_narrow(TREE_TYPE(name)) && !is_load(statement))
            return {};
        if (counts(statement)) {
            Formula start = value(start_of(statement)), advance = advance_of(statement);
            return start && advance ? *start + *advance : Formula();
        }
        if (is_load(statement))
            return POINTER_TYPE_P(TREE_TYPE(name)) ? Formula() : loaded(statement);
        if (asks_size(statement))
            return quoted(argument(gimple_call_arg(statement, 0)), "size()");
        if (!is_gimple_assign(statement) || gimple_num_ops(statement) > 3)
            return {};
        Formula left = value(gimple_assign_rhs1(statement));
        Formula right = gimple_num_ops(statement) == 3 ? value(gimple_assign_rhs2(statement)) : Polynomial();
        return left && right ? applied(gimple_assign_rhs_code(statement), *left, *right) : Formula();
    }

    static Formula applied(tree_code code, const Polynomial &left, const Polynomial &right) {
        bool plain = is_plain(left) && is_plain(right);
        switch (code) {
        case SSA_NAME:
        case INTEGER_CST:
        case PAREN_EXPR:
        CASE_CONVERT:
            return left;
        case POINTER_PLUS_EXPR:
        case PLUS_EXPR: return left + right;
        case MINUS_EXPR: return left - right;
        case MULT_EXPR: return left * right;
        case NEGATE_EXPR: return left * -1;
        case BIT_NOT_EXPR: return left * -1 - 1;
        case TRUNC_DIV_EXPR: return plain ? quotient(left, right) : Formula();
        case MIN_EXPR:
        case MAX_EXPR:
            if (!plain || !compiling_fortran())
                return {};
            // SIZE(a, k) is max(ubound(a, k) - lbound(a, k) + 1, 0).
            for (const std::string &upper : left.symbols_starting("ubound("))
                if (std::string given = upper.substr(strlen("ubound"));
                    code == MAX_EXPR && right == 0 &&
                    left == Polynomial::symbol(upper) - Polynomial::symbol("lbound" + given) + 1)
                    return Polynomial::symbol("size" + given);
            return Polynomial::symbol((code == MIN_EXPR ? "min(" : "max(") + left.text() + ", " +
                                      right.text() + ")");
        default: return {};
        }
    }

    // The path, or a method called on it, as a symbol.
    static Formula quoted(const std::optional<Path> &path, const std::string &method = "") {
        if (!path || path->name().empty())
            return {};
        for (const Formula &subscript : path->subscripts())
            if (!subscript || !is_plain(*subscript))
                return {};
        bool arrow = !path->steps.empty() && path->steps.back().kind == Path::Kind::POINTER;
        return Polynomial::symbol(path->text() + (method.empty() ? "" : arrow ? "->" : ".") + method);
    }

    // `descriptor.dim[k].member`: gives k, or -1 for any other reference.
    static long dimension_in(tree member) {
        tree element = TREE_CODE(member) == COMPONENT_REF ? TREE_OPERAND(member, 0) : NULL_TREE;
        bool described = element && TREE_CODE(element) == ARRAY_REF &&
                         tree_fits_shwi_p(TREE_OPERAND(element, 1)) &&
                         TREE_CODE(TREE_OPERAND(element, 0)) == COMPONENT_REF &&
                         descriptor_rank(TREE_TYPE(TREE_OPERAND(TREE_OPERAND(element, 0), 0)));
        return described ? tree_to_shwi(TREE_OPERAND(element, 1)) : -1;
    }

    static std::string member_name(tree member) {
        return IDENTIFIER_POINTER(DECL_NAME(TREE_OPERAND(member, 1)));
    }

    Formula loaded(gimple *load) {
        tree from = gimple_assign_rhs1(load);
        long dimension = dimension_in(from);
        if (dimension < 0) {
            std::optional<Path> path = reference(from);
            bool changes = path && inside(loop, load) && stored.count(path->element().name());
            return changes ? counted_in_memory(load) : quoted(path);
        }
        auto array = reference(TREE_OPERAND(TREE_OPERAND(TREE_OPERAND(from, 0), 0), 0));
        if (!array || member_name(from) == "stride" || rebound.count(array->name()) ||
            array->name().empty() || array->has(Path::Kind::SUBSCRIPT))
            return {};
        return Polynomial::symbol(member_name(from) + "(" + array->name() + ", " +
                                  std::to_string(dimension + 1) + ")");
    }

    // The symbol for a stride, offset or span, which gfortran keeps in a variable or in a descriptor.
    static std::string layout_symbol(tree name) {
        // Adding a large number gives all the same width, so that they sort as text.
        auto stride = [](long order) { return STRIDE_SYMBOL + std::to_string(order + INT_MAX); };
        tree from = is_load(definition(name)) ? gimple_assign_rhs1(definition(name)) : name;
        // The variable may be in a register, in memory, or in the frame of the procedure that contains this
        // one.
        tree identifier = SSA_NAME_IDENTIFIER(name);
        tree variable = TREE_CODE(from) == COMPONENT_REF ? TREE_OPERAND(from, 1) : from;
        if (!identifier && DECL_P(variable))
            identifier = DECL_NAME(variable);
        std::string own = identifier ? IDENTIFIER_POINTER(identifier) : "";
        if (starts_with(own, "stride."))
            return stride(atol(own.c_str() + strlen("stride.")));
        if (dimension_in(from) >= 0 && member_name(from) == "stride")
            return stride(dimension_in(from));
        if (TREE_CODE(from) == COMPONENT_REF && descriptor_rank(TREE_TYPE(TREE_OPERAND(from, 0))))
            return "@" + member_name(from);
        return starts_with(own, "offset.") ? OFFSET_SYMBOL : "";
    }

    // A Fortran index, with a symbol for each of the compiler's own values and for each subscript.
    Polynomial flattened(tree index) {
        if (cst_and_fits_in_hwi(index))
            return int_cst_value(index);
        if (!definition(index))
            return Polynomial::symbol("@unknown");
        if (std::string symbol = layout_symbol(index); !symbol.empty())
            return Polynomial::symbol(symbol);
        gimple *statement = definition(index);
        tree_code code = is_gimple_assign(statement) ? gimple_assign_rhs_code(statement) : ERROR_MARK;
        bool part = !variable_of(index) && TYPE_PRECISION(TREE_TYPE(index)) == POINTER_SIZE;
        if (part && (code == PLUS_EXPR || code == MINUS_EXPR || code == MULT_EXPR))
            return *applied(code, flattened(gimple_assign_rhs1(statement)),
                            flattened(gimple_assign_rhs2(statement)));
        if (part && CONVERT_EXPR_CODE_P(code))
            return flattened(gimple_assign_rhs1(statement));
        flattened_subscripts.push_back(index);
        return Polynomial::symbol("@subscript" + std::to_string(flattened_subscripts.size() - 1));
    }

    Formula unflattened(Polynomial subscript) {
        for (const std::string &symbol : subscript.symbols_starting("@subscript")) {
            Formula real = value(flattened_subscripts[std::stoul(symbol.substr(strlen("@subscript")))]);
            if (!real)
                return {};
            subscript = subscript.without(symbol) + subscript.cofactor(symbol) * *real;
        }
        return subscript.symbols_starting("@").empty() ? subscript : Formula();
    }

    Path with_subscripts(Path array, const Formula &index, tree type) {
        std::vector<Polynomial> subscripts;
        if (index)
            subscripts = (array.rank ? Shape::described(array.rank, *index) : Shape::declared(type))
                             .subscripts_in(*index);
        array.rank = 0;
        for (const Polynomial &subscript : subscripts)
            array.then({Path::Kind::SUBSCRIPT, "", unflattened(subscript)});
        return subscripts.empty() ? array.then({Path::Kind::SUBSCRIPT}) : array;
    }

    // The object of `type` at `bytes` from where `pointer` points. `indexed` says that the source adds to it.
    std::optional<Path> pointee(tree pointer, Formula bytes, tree type, bool indexed = false) {
        gimple *statement = definition(pointer);
        auto further = [&](tree base, const Formula &more) {
            return pointee(base, bytes && more ? *bytes + *more : Formula(), type, true);
        };
        if (TREE_CODE(pointer) == ADDR_EXPR)
            return shifted(reference(TREE_OPERAND(pointer, 0)), bytes, type, indexed);
        if (!statement)
            return {};
        std::optional<Path> holder;
        if (is_steady(pointer) || SSA_NAME_IS_DEFAULT_DEF(pointer))
            holder = SSA_NAME_VAR(pointer) ? std::optional<Path>({SSA_NAME_VAR(pointer)}) : std::nullopt;
        else if (counts(statement) && step(as_a<gphi *>(statement)))
            return further(start_of(statement), advance_of(statement));
        else if (is_load(statement))
            holder = reference(gimple_assign_rhs1(statement));
        else if (is_gimple_call(statement) && is_method(statement))
            return shifted(accessed(statement), bytes, type, indexed);
        else if (is_gimple_assign(statement) && gimple_assign_rhs_code(statement) == POINTER_PLUS_EXPR)
            return further(gimple_assign_rhs1(statement), compiling_fortran()
                                                              ? flattened(gimple_assign_rhs2(statement))
                                                              : value(gimple_assign_rhs2(statement)));
        else if (gimple_assign_single_p(statement) || gimple_assign_cast_p(statement))
            return pointee(gimple_assign_rhs1(statement), bytes, type, indexed);
        else if (variable_of(pointer))
            holder = Path{variable_of(pointer)}, bytes = {};
        if (!holder)
            return {};
        if (is_load(statement) && rebound.count(holder->name()))
            bytes = {};
        bool hidden = compiling_fortran() || TREE_CODE(TREE_TYPE(pointer)) == REFERENCE_TYPE;
        holder->then({hidden ? Path::Kind::REFERENCE : Path::Kind::POINTER});
        if (!indexed && bytes == Formula(0) && (hidden || RECORD_OR_UNION_TYPE_P(type)))
            return holder;
        if (!compiling_fortran())
            return holder->then({Path::Kind::SUBSCRIPT, "", in_elements(bytes, type)});
        bool spanned = bytes && bytes->without(SPAN_SYMBOL) == 0;
        return with_subscripts(*holder, spanned ? bytes->cofactor(SPAN_SYMBOL) : in_elements(bytes, type),
                               type);
    }

    static Formula in_elements(const Formula &bytes, tree type) {
        return !bytes || *bytes == 0 ? bytes : bytes->divided_exactly(int_size_in_bytes(type));
    }

    // Adding to the address of an array or of an element moves its last subscript.
    static std::optional<Path> shifted(std::optional<Path> path, const Formula &bytes, tree type,
                                       bool indexed) {
        if (!path || (!indexed && bytes == Formula(0)))
            return path;
        Formula by = compiling_fortran() ? Formula() : in_elements(bytes, type);
        if (path->steps.empty() || path->steps.back().kind != Path::Kind::SUBSCRIPT)
            return path->then({Path::Kind::SUBSCRIPT, "", by});
        Formula &last = path->steps.back().subscript;
        last = last && by ? *last + *by : Formula();
        return path;
    }

    // What a method returns a pointer or reference to is taken as an element of its object, as for `v[i]`.
    std::optional<Path> accessed(gimple *call) {
        std::optional<Path> object = argument(gimple_call_arg(call, 0));
        if (auto known = accessors.find(DECL_UID(DECL_ORIGIN(gimple_call_fndecl(call))));
            object && known != accessors.end()) {
            auto argument = known->second.subscript_arguments.begin();
            for (Path::Step step : known->second.steps) {
                if (step.kind == Path::Kind::SUBSCRIPT) {
                    int position = *argument++;
                    step.subscript = position < 0 ? Formula() : value(gimple_call_arg(call, position));
                }
                object->then(step);
            }
            return object;
        }
        std::string name = method_name(call);
        bool subscripts =
            is_library_method(call) && (name == "operator []" || name == "operator[]" || name == "at");
        Formula index = subscripts                                  ? value(gimple_call_arg(call, 1))
                        : is_library_method(call) && name == "data" ? Formula(0)
                                                                    : Formula();
        if (object)
            object->then({Path::Kind::REFERENCE}).then({Path::Kind::SUBSCRIPT, "", index});
        return object;
    }
};

} // namespace portcast
