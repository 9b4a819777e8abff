#include "adapters/opt_in/opt_in.h"

#include "util/selector.h"
#include "util/settings.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static void *real_adapter;
static atomic_bool is_loader_earlier;

// A wildcard is not enough: `*:gpu` must mean the same before and after Yoke is installed.
static bool is_named(void) {
    struct selector selector;
    const char *text = setting_text(SETTING_ONEAPI_DEVICE_SELECTOR);
    return selector_parse(text, &selector) == UR_RESULT_SUCCESS &&
           selector_names(&selector, BACKEND);
}

static void open_real_adapter(void) {
    Dl_info own;
    if (!is_named() || !dladdr(&real_adapter, &own)) {
        return;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*syoke/libur_adapter_" BACKEND_WORD ".so.0",
             (int)(basename(own.dli_fname) - own.dli_fname), own.dli_fname);
    real_adapter = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!real_adapter) {
        setting_complain(SETTING_ONEAPI_DEVICE_SELECTOR,
                         "cannot load the adapter for " BACKEND_WORD "; install Yoke again: %s",
                         dlerror());
    }
}

// A loader passes over the file.
static ur_result_t refuse(ur_api_version_t version, void *table) {
    (void)version;
    (void)table;
    return UR_RESULT_ERROR_UNINITIALIZED;
}

table_getter *opt_in_find_getter(const char *name) {
    if (strcmp(name, EARLIER_LOADER_GETTER) == 0) {
        is_loader_earlier = true;
        if (is_named()) {
            setting_complain(SETTING_ONEAPI_DEVICE_SELECTOR,
                             "there is no " BACKEND_WORD
                             " device, because this program's oneAPI is earlier than 2025.3, the "
                             "first that Yoke serves");
        }
    }
    if (is_loader_earlier) {
        return earlier_loader_find_getter(name);
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_real_adapter);
    table_getter *getter = real_adapter ? dlsym(real_adapter, name) : NULL;
    return getter ? getter : refuse;
}
