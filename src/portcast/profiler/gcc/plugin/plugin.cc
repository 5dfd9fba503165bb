// The GCC plugin. It records each function as written. After inlining and the first clean-up, it exports
// facts about the function and instruments it. Its argument `facts` names the folder for the facts: a file
// for each compilation, a JSON line for each function. A second file has a line for each large static local.
#include "instrument.h"
#include "keep.h"
#include "selections.h"
#include "static_locals.h"

int plugin_is_GPL_compatible;

namespace portcast {
namespace {

std::string facts_folder;
unsigned instrumented; // the UID of the latest function to get its hooks

uint64_t fnv1a(const std::string &text) {
    uint64_t hash = 14695981039346656037u;
    for (unsigned char letter : text)
        hash = (hash ^ letter) * 1099511628211u;
    return hash;
}

void append_line(const char *suffix, const std::string &line) {
    static std::map<std::string, FILE *> files;
    FILE *&file = files[suffix];
    if (!file)
        file = fopen((facts_folder + "/" + std::to_string(getpid()) + suffix).c_str(), "a");
    if (!file || fprintf(file, "%s\n", line.c_str()) < 0 || fflush(file))
        fatal_error(UNKNOWN_LOCATION, "portcast cannot write to %qs: %m", facts_folder.c_str());
}

// The id is a hash of the facts, so the copies of an inline function in several files share it.
uint64_t export_facts(Object facts) {
    uint64_t id = fnv1a(facts.raw().text) >> 1;
    append_line(".jsonl", facts.set("id", id).raw().text);
    return id;
}

// Gives the function's entry, each loop's entry and each exit a block of its own, to count and hook.
basic_block make_room(function *fun) {
    std::vector<edge> edges;
    basic_block block;
    FOR_EACH_BB_FN (block, fun)
        for (edge branch : block->succs) {
            gimple *last = gsi_stmt(gsi_last_nondebug_bb(block));
            bool stores_result = last && gimple_store_p(last) && stmt_ends_bb_p(last);
            bool leaves = loop_outer(block->loop_father) && loop_exit_edge_p(block->loop_father, branch);
            if (!(branch->flags & EDGE_COMPLEX) && (stores_result || leaves))
                edges.push_back(branch);
        }
    for (edge branch : edges)
        split_edge(branch);
    for (Loop *loop : loops_list(fun, 0))
        split_edge(loop_preheader_edge(loop));
    return split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(fun)));
}

const pass_data LOCALS_PASS = {
    GIMPLE_PASS, "portcast_locals", OPTGROUP_NONE, TV_NONE, PROP_gimple_any, 0, 0, 0, 0};

struct LocalsPass : gimple_opt_pass {
    LocalsPass() : gimple_opt_pass(LOCALS_PASS, g) {}

    unsigned execute(function *fun) override {
        for (const Raw &local : StaticLocals(fun->decl).facts())
            append_line(".locals", local.text);
        return 0;
    }
};

const pass_data EARLY_PASS = {
    GIMPLE_PASS, "portcast_written", OPTGROUP_NONE, TV_NONE, PROP_ssa | PROP_cfg, 0, 0, 0, 0};

struct EarlyPass : gimple_opt_pass {
    EarlyPass() : gimple_opt_pass(EARLY_PASS, g) {}

    bool gate(function *fun) override { return !DECL_IN_SYSTEM_HEADER(fun->decl); }

    unsigned execute(function *fun) override {
        loop_optimizer_init(LOOPS_NORMAL | LOOPS_HAVE_RECORDED_EXITS);
        calculate_dominance_info(CDI_DOMINATORS);
        AsWritten recorded(fun);
        keep_loops(fun);
        loop_optimizer_finalize();
        return TODO_cleanup_cfg;
    }
};

const pass_data PASS = {GIMPLE_PASS, "portcast", OPTGROUP_NONE, TV_NONE, PROP_ssa | PROP_cfg, 0, 0, 0, 0};

struct Pass : gimple_opt_pass {
    Pass() : gimple_opt_pass(PASS, g) {}

    unsigned execute(function *fun) override {
        loop_optimizer_init(LOOPS_NORMAL | LOOPS_HAVE_RECORDED_EXITS);
        calculate_dominance_info(CDI_DOMINATORS);
        basic_block block;
        FOR_EACH_BB_FN (block, fun) {
            remove_keepers(block);
            choose_values_not_addresses(block);
            convert_truths_plainly(block);
        }
        basic_block entry = make_room(fun);
        rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
        calculate_dominance_info(CDI_DOMINATORS);
        scev_initialize();
        Plan plan(fun, entry);
        scev_finalize();
        free_numbers_of_iterations_estimates(fun);
        Hints hints(plan);
        Instrumenter(plan, hints, export_facts(plan.facts())).run(entry);
        loop_optimizer_finalize();
        instrumented = DECL_UID(fun->decl);
        return TODO_cleanup_cfg | TODO_rebuild_alias;
    }
};

// These passes would unroll, peel or invent loops before they are seen.
const std::set<std::string> RESHAPING = {"cunrolli", "ethread", "threadfull", "threadfull1",
                                         "tailr",    "tailr1",  "vrp",        "vrp1"};
// On instrumented code these take much of the compiler's time, and gain little.
const std::set<std::string> UNPROFITABLE = {
    "bswap",  "dom",           "dse",    "isolate-paths", "pre",       "reassoc",   "slp",
    "slsr",   "store-merging", "strlen", "thread",        "wrestrict", "cprop",     "rtl pre",
    "cse2",   "dse1",          "dse2",   "fwprop2",       "ree",       "peephole2", "cprop_hardreg",
    "sched2", "loop2_unroll",  "web",    "rnreg"};

void choose_passes(void *gate, void *) {
    if (current_pass && current_pass->name &&
        (RESHAPING.count(current_pass->name) ||
         (cfun && DECL_UID(cfun->decl) == instrumented && UNPROFITABLE.count(current_pass->name))))
        *static_cast<bool *>(gate) = false;
}

const ggc_root_tab ROOTS[] = {{symbols, SYMBOLS, sizeof(tree), gt_ggc_mx_tree_node, gt_pch_nx_tree_node},
                              LAST_GGC_ROOT_TAB};

} // namespace
} // namespace portcast

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version) {
    // The full version check also compares install paths, which conda rewrites.
    if (strcmp(version->basever, gcc_version.basever) || plugin->argc != 1)
        return 1;
    portcast::facts_folder = plugin->argv[0].value;
    portcast::read_recipes(portcast::facts_folder + "/../recipes");
    register_pass_info locals = {new portcast::LocalsPass, "lower", 1, PASS_POS_INSERT_BEFORE};
    register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &locals);
    register_pass_info early = {new portcast::EarlyPass, "ssa", 1, PASS_POS_INSERT_AFTER};
    register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &early);
    register_pass_info position = {new portcast::Pass, "cdce", 1, PASS_POS_INSERT_BEFORE};
    register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
    // Without "pre", nothing else would tidy a loop's counters enough for their sums to replace them.
    register_pass_info tidying = {make_pass_copy_prop(g), "pre", 1, PASS_POS_INSERT_AFTER};
    register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &tidying);
    register_callback(plugin->base_name, PLUGIN_OVERRIDE_GATE, portcast::choose_passes, nullptr);
    register_callback(plugin->base_name, PLUGIN_REGISTER_GGC_ROOTS, nullptr,
                      const_cast<ggc_root_tab *>(portcast::ROOTS));
    return 0;
}
