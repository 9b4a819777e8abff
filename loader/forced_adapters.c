#include "loader/forced_adapters.h"

#include "loader/folders.h"
#include "loader/gateway.h"
#include "loader/layer.h"
#include "ur_names.h"
#include "util/settings.h"
#include "util/span.h"
#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_covered;

static const char *name_of(enum setting setting) {
    return setting_describe(setting)->name;
}

const char *forced_adapters(void) {
    const char *list = setting_text(SETTING_UR_ADAPTERS_FORCE_LOAD);
    return gateway_is_named_alone(list) ? setting_text(SETTING_YOKE_ADAPTERS_FORCE_LOAD) : list;
}

bool forced_adapters_are_covered(void) {
    return is_covered;
}

bool forced_adapters_name_gateway(void) {
    return gateway_is_named_alone(setting_text(SETTING_UR_ADAPTERS_FORCE_LOAD));
}

static void set(enum setting setting, const char *value) {
    if (*value) {
        setenv(name_of(setting), value, 1);
    } else {
        unsetenv(name_of(setting));
    }
}

void forced_adapters_uncover(void) {
    set(SETTING_UR_ADAPTERS_FORCE_LOAD, forced_adapters());
}

static struct span without_prefix_if_hidden(struct span name) {
    for (const struct layer *const *layer = layer_list; *layer; layer++) {
        for (const char *const *known = (*layer)->names; *known; known++) {
            if ((*layer)->hides_names && span_is(name, *known)) {
                return span_of(*known + strlen("UR_LAYER_"));
            }
        }
    }
    return name;
}

// A libsycl's own loader reads the variable too. It ignores a name without its prefix, which Yoke
// takes, and hangs on a semicolon.
static void hide_layer_names(void) {
    struct text names = {0};
    for (struct span rest = span_of(setting_text(SETTING_UR_ENABLE_LAYERS)); rest.length > 0;) {
        struct span name = without_prefix_if_hidden(span_take(&rest, ";,: "));
        text_format(&names, "%s%.*s", names.size > 0 ? "," : "", SPAN_FORMAT(name));
    }
    if (names.size > 0 && !names.failed) {
        set(SETTING_UR_ENABLE_LAYERS, text_string(&names));
    }
    text_deinit(&names);
}

// In each process, so that a script may set the variable for its children.
__attribute__((constructor)) void forced_adapters_cover(void) {
    const char *preloaded = secure_getenv("LD_PRELOAD");
    if (!preloaded || !strstr(preloaded, LOADER_SONAME) || !*folder_of_loader()) {
        return;
    }
    char gateway[PATH_MAX + sizeof GATEWAY_SONAME + 2];
    snprintf(gateway, sizeof gateway, "\"%s" GATEWAY_SONAME "\"", folder_of_loader());
    set(SETTING_YOKE_ADAPTERS_FORCE_LOAD, forced_adapters());
    set(SETTING_UR_ADAPTERS_FORCE_LOAD, gateway);
    is_covered = true;
    hide_layer_names();
    unsetenv("UR_ENABLE_LOADER_INTERCEPT");
}
