#include "loader/forced_adapters.h"

#include "loader/folders.h"
#include "loader/gateway.h"
#include "ur_names.h"
#include "util/numbers.h"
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

// A libsycl's own loader reads the variable too, and its validation refuses correct SYCL programs.
// It ignores a name without its prefix, which Yoke takes, and hangs on a semicolon.
static void keep_validation_for_yoke(void) {
    struct text names = {0};
    for (struct span rest = span_of(setting_text(SETTING_UR_ENABLE_LAYERS)); rest.length > 0;) {
        struct span name = span_take(&rest, ";,: ");
        static const char *const validation[] = {
            "UR_LAYER_FULL_VALIDATION", "UR_LAYER_PARAMETER_VALIDATION", "UR_LAYER_BOUNDS_CHECKING",
            "UR_LAYER_LIFETIME_VALIDATION", "UR_LAYER_LEAK_CHECKING"};
        for (size_t i = 0; i < COUNT_OF(validation); i++) {
            name =
                span_is(name, validation[i]) ? span_of(validation[i] + strlen("UR_LAYER_")) : name;
        }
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
    keep_validation_for_yoke();
    unsetenv("UR_ENABLE_LOADER_INTERCEPT");
}
