// The gateway's own library.
#include "loader/gateway.h"

#include "ur_names.h"
#include "util/error.h"
#include "util/front.h"
#include "util/mutex.h"
#include "util/settings.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct gateway_calls *loader;
static struct api_table entries;

// A client may go on using its objects after it has released its adapters, and libsycl may release
// those after this library's destructor. So the loader closes when both have happened.
static struct mutex lock;
static bool is_open;
static bool is_unloading;
static int64_t adapter_references;

static void count_references(int64_t change, bool begins_unloading) {
    mutex_lock(&lock);
    adapter_references += change;
    is_unloading |= begins_unloading;
    bool closes = is_open && is_unloading && adapter_references <= 0;
    is_open &= !closes;
    mutex_unlock(&lock);
    if (closes) {
        loader->close();
    }
}

__attribute__((destructor)) static void unload(void) {
    count_references(0, true);
}

static ur_result_t adapter_get(uint32_t capacity, ur_adapter_handle_t *adapters, uint32_t *count) {
    mutex_lock(&lock);
    size_t release = (size_t)(front_release() - releases);
    ur_result_t result =
        is_open ? UR_RESULT_SUCCESS : loader->open(adapter_get, front_caller(), release);
    is_open = result == UR_RESULT_SUCCESS;
    mutex_unlock(&lock);
    TRY(result);
    uint32_t total = 0;
    TRY(loader->entries->Adapter.pfnGet(capacity, adapters, &total));
    count_references(adapters ? (capacity < total ? capacity : total) : 0, false);
    if (count) {
        *count = total;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t adapter_retain(ur_adapter_handle_t adapter) {
    TRY(loader->entries->Adapter.pfnRetain(adapter));
    count_references(1, false);
    return UR_RESULT_SUCCESS;
}

static ur_result_t adapter_release(ur_adapter_handle_t adapter) {
    TRY(loader->entries->Adapter.pfnRelease(adapter));
    count_references(-1, false);
    return UR_RESULT_SUCCESS;
}

// By its path, because oneAPI's loader has the same name.
static ur_result_t find_loader(void) {
    Dl_info info;
    char path[PATH_MAX + sizeof LOADER_SONAME];
    if (!dladdr(&entries, &info) || !realpath(info.dli_fname, path)) {
        return release_refuse(GATEWAY_SONAME " cannot find its own folder");
    }
    memcpy(strrchr(path, '/') + 1, LOADER_SONAME, sizeof LOADER_SONAME);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    __typeof__(yokeLoaderGetGateway) *get = library ? dlsym(library, GATEWAY_ENTRY_NAME) : NULL;
    loader = get ? get(API_TABLE_VERSION) : NULL;
    if (!loader) {
        return release_refuse(
            "%s is missing, or is not the loader that " GATEWAY_SONAME " was built with", path);
    }
    entries = *loader->entries;
    entries.Adapter.pfnGet = adapter_get;
    entries.Adapter.pfnRetain = adapter_retain;
    entries.Adapter.pfnRelease = adapter_release;
    return UR_RESULT_SUCCESS;
}

// A loader with several adapters calls through each handle's table, and so past Yoke's.
static bool is_only_adapter(void) {
    return gateway_is_named_alone(setting_text(SETTING_UR_ADAPTERS_FORCE_LOAD)) &&
           !getenv("UR_ENABLE_LOADER_INTERCEPT");
}

static ur_result_t give(enum table_id table, ur_api_version_t version, void **slots,
                        const void *caller) {
    if (!is_only_adapter()) {
        return release_refuse("UR_ADAPTERS_FORCE_LOAD must name " GATEWAY_SONAME
                              " alone, and UR_ENABLE_LOADER_INTERCEPT must not be set");
    }
    if (!loader) {
        TRY(find_loader());
    }
    return front_give_table(&entries, table, version, slots, caller);
}

#define GETTER(name) FRONT_GETTER(give, name)
FOR_EACH_TABLE(GETTER)
