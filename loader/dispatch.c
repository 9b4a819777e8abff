#include "loader/dispatch.h"

#include "loader/client.h"
#include "loader/lifetime.h"
#include "ur_names.h"
#include "util/error.h"

#include <stdlib.h>

enum {
    ROUTE_LIMIT = 64
};

const struct api_table *_Atomic dispatch_detour = &dispatch_closed;

struct route dispatch_routes[ROUTE_LIMIT + 1];

static ur_result_t ask_renumbered(ur_device_handle_t device, ur_device_info_t query,
                                  size_t capacity, void *value, size_t *size_out) {
    const struct route *route = dispatch_route_of(device);
    return release_ask_device(route->release, route->ask_device, device, query, capacity, value,
                              size_out);
}

ur_result_t dispatch_add_route(const void *word, const struct api_table *table,
                               const struct release *release) {
    ASSERT_LOADER_LOCKED();
    struct route *route = dispatch_routes;
    while (route->word && route->word != word) {
        route++;
    }
    if (route->word) {
        return UR_RESULT_SUCCESS;
    }
    if (route == dispatch_routes + ROUTE_LIMIT) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "the limit is %d adapters", ROUTE_LIMIT);
    }
    route->table = malloc(sizeof *table);
    if (!route->table) {
        return fail_out_of_memory();
    }
    *route->table = *table;
    if (release && release->renumbered_count > 0 && table->Device.pfnGetInfo) {
        route->release = release;
        route->ask_device = table->Device.pfnGetInfo;
        route->table->Device.pfnGetInfo = ask_renumbered;
    }
    route->word = word;
    return UR_RESULT_SUCCESS;
}

ur_result_t dispatch_refuse_closed(const char *function) {
    return fail(UR_RESULT_ERROR_UNINITIALIZED,
                "%s: called before urLoaderInit or after the last urLoaderTearDown", function);
}

ur_result_t dispatch_refuse_null(const char *function, const char *parameter) {
    return fail(UR_RESULT_ERROR_INVALID_NULL_HANDLE, "%s: %s is null", function, parameter);
}

// Not UNINITIALIZED, as from oneAPI's loader: only this code makes libsycl take its fallbacks.
ur_result_t dispatch_refuse_empty_slot(const char *function) {
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s: the adapter has no such function",
                function);
}

ur_result_t dispatch_report(const char *function, ur_result_t result) {
    if (result != UR_RESULT_SUCCESS) {
        error_record(result, 0, "%s: %s", function, error_last()->message);
    }
    return result;
}

ur_result_t dispatch_check_getter(const char *getter, ur_api_version_t version, const void *table,
                                  const void *caller) {
    if (!table) {
        return fail(UR_RESULT_ERROR_INVALID_NULL_POINTER, "%s: pDdiTable is null", getter);
    }
    if ((uint32_t)version > UR_API_VERSION_CURRENT) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_VERSION,
                    "%s: version %u.%u is later than this loader's " API_VERSION_TEXT, getter,
                    UR_MAJOR_VERSION((uint32_t)version), UR_MINOR_VERSION((uint32_t)version));
    }
    const struct client *client;
    loader_lock();
    ur_result_t result = client_at(caller, &client);
    loader_unlock();
    TRY(result);
    if (client->release != releases) {
        return fail(
            UR_RESULT_ERROR_UNSUPPORTED_VERSION,
            "%s: the loader's own tables are laid out as oneAPI %s has them, and %s is of %s",
            getter, releases->name, client->name, client->release->name);
    }
    return UR_RESULT_SUCCESS;
}
