#include "loader/device_sanitizer.h"

#include "loader/dispatch.h"
#include "loader/forced_adapters.h"
#include "loader/lifetime.h"
#include "ur_names.h"
#include "util/error.h"
#include "util/numbers.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

// Null when the library lacks it.
#define FUNCTION_OF(library, name) ((__typeof__(name) *)dlsym(library, #name))

static _Thread_local void *starting_loader;
static void *running_loader;
static const struct release *running_release;
static ur_pfnDeviceGetInfo_t ask_device;
static struct api_table entry_points;

const char *device_sanitizer_named(const char *layer_name) {
    static const char *const names[] = {"UR_LAYER_ASAN", "UR_LAYER_MSAN", "UR_LAYER_TSAN"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(layer_name, names[i]) == 0) {
            return names[i];
        }
    }
    return NULL;
}

void *device_sanitizer_getter(const char *getter) {
    return starting_loader ? dlsym(starting_loader, getter) : NULL;
}

static ur_result_t device_get_info(ur_device_handle_t device, ur_device_info_t query,
                                   size_t capacity, void *value, size_t *size_out) {
    return release_ask_device(running_release, ask_device, device, query, capacity, value,
                              size_out);
}

// From its exported functions, since its getters lead past its layers. The client's release was
// found from their names.
static void find_entry_points(void *library, const struct release *release) {
    void *slots[RELEASE_SLOT_LIMIT] = {0};
    for (size_t i = 0; i < release->slot_count; i++) {
        if (release->slots[i] != RELEASE_EMPTY_SLOT) {
            slots[i] = dlsym(library, dispatch_function_names[release->slots[i]]);
        }
    }
    entry_points = dispatch_to_adapters;
    release_read_slots(release, slots, &entry_points);
    running_release = release;
    ask_device = entry_points.Device.pfnGetInfo;
    entry_points.Device.pfnGetInfo = device_get_info;
}

static ur_result_t init_with_layer(void *library, const struct layer_request *request) {
    ur_loader_config_handle_t config = NULL;
    TRY(FUNCTION_OF(library, urLoaderConfigCreate)(&config));
    ur_result_t result =
        FUNCTION_OF(library, urLoaderConfigEnableLayer)(config, request->device_sanitizer);
    if (result == UR_RESULT_SUCCESS && request->code_location) {
        result = FUNCTION_OF(library, urLoaderConfigSetCodeLocationCallback)(
            config, request->code_location, request->code_location_data);
    }
    if (result == UR_RESULT_SUCCESS) {
        starting_loader = library;
        result = FUNCTION_OF(library, urLoaderInit)(0, config);
        starting_loader = NULL;
    }
    FUNCTION_OF(library, urLoaderConfigRelease)(config);
    return result;
}

ur_result_t device_sanitizer_start(const struct client *client, const struct layer_request *request,
                                   const struct api_table **table) {
    ASSERT_LOADER_LOCKED();
    const char *name = request->device_sanitizer;
    char path[PATH_MAX + sizeof LOADER_SONAME];
    snprintf(path, sizeof path, "%s/" LOADER_SONAME, client->oneapi);
    forced_adapters_uncover();
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        forced_adapters_cover();
        return fail(UR_RESULT_ERROR_LAYER_NOT_PRESENT, "%s needs oneAPI's loader: %s", name,
                    dlerror());
    }
    find_entry_points(library, client->release);
    ur_result_t result = init_with_layer(library, request);
    forced_adapters_cover();
    if (result != UR_RESULT_SUCCESS) {
        return fail(result, "%s did not start with %s", path, name);
    }
    fprintf(stderr, "yoke: %s is part of %s, so that loader chooses this program's adapters\n",
            name, path);
    running_loader = library;
    *table = &entry_points;
    return UR_RESULT_SUCCESS;
}

void device_sanitizer_stop(void) {
    ASSERT_LOADER_LOCKED();
    if (running_loader) {
        FUNCTION_OF(running_loader, urLoaderTearDown)();
        running_loader = NULL;
    }
}
