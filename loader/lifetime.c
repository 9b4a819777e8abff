#include "loader/lifetime.h"

#include "loader/adapters.h"
#include "loader/client.h"
#include "loader/config.h"
#include "loader/device_sanitizer.h"
#include "loader/discovery.h"
#include "loader/dispatch.h"
#include "loader/gateway.h"
#include "loader/layer_chain.h"
#include "ur_checks.h"
#include "util/log.h"
#include "util/mutex.h"

#include <pthread.h>

// Recursive by a count, because the child of a fork could not unlock a recursive mutex.
static struct mutex lock;
static _Thread_local unsigned lock_depth;
static uint64_t init_count;
static const void *current_caller;

void loader_lock(void) {
    if (lock_depth++ == 0) {
        mutex_lock(&lock);
    }
}

void loader_lock_for(const void *caller) {
    loader_lock();
    current_caller = caller;
}

void loader_unlock(void) {
    if (--lock_depth == 0) {
        mutex_unlock(&lock);
    }
}

bool loader_has_lock(void) {
    return lock_depth > 0;
}

__attribute__((constructor)) static void prepare_for_fork(void) {
    pthread_atfork(loader_lock, loader_unlock, loader_unlock);
}

// `*table` stays null when calls go to the adapters.
static ur_result_t start_behind_layers(const struct layer_request *request,
                                       const struct api_table **table) {
    if (!request->device_sanitizer) {
        struct adapter_set *set = NULL;
        return discover_adapters(current_caller, &set);
    }
    const struct client *client;
    TRY(client_at(current_caller, &client));
    return device_sanitizer_start(client, request, table);
}

static void stop_behind_layers(void) {
    device_sanitizer_stop();
    adapters_clear_all();
}

static ur_result_t start(const struct layer_request *request) {
    // Only now, because libsycl sets the variable just before urLoaderInit.
    log_open("LOADER", SETTING_UR_LOG_LOADER);
    const struct api_table *first = NULL;
    ur_result_t result = start_behind_layers(request, &first);
    if (result == UR_RESULT_SUCCESS) {
        result = layer_chain_start(*request, &first);
    }
    if (result != UR_RESULT_SUCCESS) {
        stop_behind_layers();
        return result;
    }
    dispatch_detour = first;
    return UR_RESULT_SUCCESS;
}

static ur_result_t init(struct layer_request request) {
    const struct client *client;
    TRY(client_at(current_caller, &client));
    // Counted first, so that a library whose constructor calls this does not start it over.
    if (init_count++ > 0) {
        layer_chain_add_client(request);
        return UR_RESULT_SUCCESS;
    }
    ur_result_t result = start(&request);
    if (result != UR_RESULT_SUCCESS) {
        init_count = 0;
    }
    return result;
}

ur_result_t urLoaderInit(ur_device_init_flags_t device_flags,
                         ur_loader_config_handle_t hLoaderConfig) {
    loader_lock_for(__builtin_return_address(0));
    struct layer_request request = {0};
    ur_result_t result = check_call_loader_init(false, device_flags, hLoaderConfig);
    if (result == UR_RESULT_SUCCESS && hLoaderConfig) {
        result = config_read(hLoaderConfig, &request);
    }
    if (result == UR_RESULT_SUCCESS) {
        result = init(request);
    }
    loader_unlock();
    return dispatch_report(__func__, result);
}

ur_result_t urLoaderTearDown(void) {
    ur_result_t result = UR_RESULT_SUCCESS;
    loader_lock();
    if (init_count == 0) {
        result = dispatch_refuse_closed(__func__);
    } else if (--init_count == 0) {
        dispatch_detour = &dispatch_closed;
        layer_chain_stop();
        stop_behind_layers();
    }
    loader_unlock();
    return result;
}

static ur_result_t open_for_gateway(const void *gateway, const void *loader, size_t release) {
    loader_lock_for(gateway);
    ur_result_t result = client_add_gateway(gateway, loader, &releases[release]);
    if (result == UR_RESULT_SUCCESS) {
        result = init((struct layer_request){.oneapi_loader = loader, .gateway = gateway});
    }
    loader_unlock();
    return result;
}

const struct gateway_calls *yokeLoaderGetGateway(ur_api_version_t version) {
    static const struct gateway_calls calls = {&dispatch_entries, open_for_gateway,
                                               urLoaderTearDown};
    return version == API_TABLE_VERSION ? &calls : NULL;
}

ur_result_t loader_adapter_get(uint32_t capacity, ur_adapter_handle_t *adapters, uint32_t *count) {
    struct adapter_set *set = NULL;
    TRY(discover_adapters(current_caller, &set));
    return adapters_get(set, capacity, adapters, count);
}

ur_result_t loader_reply_reports(const void *caller, const struct reply *reply) {
    // Every set is empty while the loader is closed.
    struct adapter_set *set = adapters_set_for(releases, false, CLIENT_OTHER);
    if (init_count > 0) {
        TRY(discover_adapters(caller, &set));
    }
    return adapters_reply_reports(set, reply);
}
