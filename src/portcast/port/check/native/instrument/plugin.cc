// The check's GCC plugin. Its one argument is `races` or `rounding`.
#include "races.h"
#include "rounding.h"

int plugin_is_GPL_compatible;

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version) {
    if (strcmp(version->basever, gcc_version.basever) || plugin->argc != 1)
        return 1;
    register_pass_info position = {new portcast::RacePass, "omplower", 1, PASS_POS_INSERT_BEFORE};
    if (!strcmp(plugin->argv[0].key, "rounding"))
        position = {new portcast::RoundingPass, "optimized", 1, PASS_POS_INSERT_BEFORE};
    register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
    return 0;
}
