// Builds the calls that report a block's sites. One call with a constant list is much quicker to compile than
// a call for each site, and quicker to run.
#pragma once
#include "emit.h"

namespace portcast {

// An address as a sum of multiples of values. Only arithmetic as wide as a word is taken apart, since that
// wraps round as the sum does.
struct Sum {
    std::map<tree, uintptr_t> terms;
    uintptr_t constant = 0;

    explicit Sum(tree address) { add(address, 1, 0); }

  private:
    static constexpr int MOST_STEPS = 12;

    static bool is_word(tree value) {
        tree type = TREE_TYPE(value);
        return (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)) && TYPE_PRECISION(type) == POINTER_SIZE;
    }

    void add(tree value, uintptr_t times, int steps) {
        tree_code code = TREE_CODE(value);
        tree first = NULL_TREE, second = NULL_TREE;
        if (gassign *source = safe_dyn_cast<gassign *>(definition(value))) {
            code = gimple_assign_rhs_code(source);
            first = gimple_assign_rhs1(source), second = gimple_assign_rhs2(source);
        } else if (EXPR_P(value)) {
            first = TREE_OPERAND(value, 0),
            second = BINARY_CLASS_P(value) ? TREE_OPERAND(value, 1) : NULL_TREE;
        }
        bool divisible = first && steps < MOST_STEPS && is_word(first);
        if (TREE_CODE(value) == INTEGER_CST) {
            constant += times * TREE_INT_CST_LOW(value);
        } else if (TREE_CODE(value) == ADDR_EXPR && DECL_P(first)) {
            terms[first] += times;
        } else if (divisible && CONVERT_EXPR_CODE_P(code)) {
            add(first, times, steps + 1);
        } else if (divisible && (code == PLUS_EXPR || code == POINTER_PLUS_EXPR || code == MINUS_EXPR)) {
            add(first, times, steps + 1);
            add(second, code == MINUS_EXPR ? -times : times, steps + 1);
        } else if (divisible && code == MULT_EXPR && TREE_CODE(second) == INTEGER_CST) {
            add(first, times * TREE_INT_CST_LOW(second), steps + 1);
        } else {
            terms[value] += times;
        }
    }
};

class ListWriter {
  public:
    ListWriter(gimple_seq &code, tree frame) : code(code), frame(frame) {}

    // `change` is zero if a store left memory as it was. It is null if that is not known.
    void add(unsigned word, unsigned kind, tree address, tree size, tree change) {
        if (values.size() + VALUES_OF_A_SITE > MOST_VALUES)
            flush();
        Report report{word, 0, uint8_t(kind), 0, NO_VALUE, NO_VALUE, 0};
        Sum sum(address);
        auto known = addresses.find(sum.terms);
        intptr_t offset = known == addresses.end() ? 0 : sum.constant - known->second.constant;
        if (known != addresses.end() && offset == int32_t(offset)) {
            report.address = known->second.value, report.offset = offset;
        } else {
            report.address = pass(address);
            addresses[sum.terms] = {report.address, sum.constant};
        }
        if (tree_fits_uhwi_p(size) && tree_to_uhwi(size) <= UINT32_MAX)
            report.bytes = tree_to_uhwi(size);
        else
            report.size = pass(size);
        if (change)
            report.change = pass(change);
        reports.push_back(report);
    }

    void flush() {
        if (reports.empty())
            return;
        if (values.size() < FEWEST_VALUES)
            values.resize(FEWEST_VALUES, build_zero_cst(pointer_sized_int_node));
        std::string bytes;
        ReportList list{uint32_t(reports.size()), uint32_t(values.size())};
        append(bytes, &list, 1);
        append(bytes, reports.data(), reports.size());
        values.insert(values.begin(),
                      {frame, build_string_literal(bytes.size(), bytes.data(), unsigned_type_node)});
        call_hook(code, REPORT, values);
        reports.clear(), values.clear(), addresses.clear();
    }

  private:
    static constexpr size_t VALUES_OF_A_SITE = 3;
    struct Passed {
        uint8_t value;
        uintptr_t constant;
    };
    gimple_seq &code;
    tree frame;
    std::vector<Report> reports;
    std::vector<tree> values;
    std::map<std::map<tree, uintptr_t>, Passed> addresses; // by their terms

    uint8_t pass(tree value) {
        values.push_back(compute(code, value));
        return values.size() - 1;
    }
};

} // namespace portcast
