#include "loader/lifetime.h"

#include "loader/adapters.h"
#include "loader/config.h"
#include "loader/device_sanitizer.h"
#include "loader/discovery.h"
#include "loader/dispatch.h"
#include "loader/folders.h"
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
                                       const ur_dditable_t **table) {
    if (!request->device_sanitizer) {
        struct adapter_set *set = NULL;
        return discover_adapters(current_caller, &set);
    }
    char oneapi[PATH_MAX];
    TRY(folder_of_displaced_loader(current_caller, oneapi));
    return device_sanitizer_start(oneapi, request, table);
}

static void stop_behind_layers(void) {
    device_sanitizer_stop();
    adapters_clear(adapters_set_for(true));
    adapters_clear(adapters_set_for(false));
}

static ur_result_t start(const struct layer_request *request) {
    // Only now, because libsycl sets the variable just before urLoaderInit.
    log_open("LOADER", SETTING_UR_LOG_LOADER);
    const ur_dditable_t *first = NULL;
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

static ur_result_t init(ur_device_init_flags_t device_flags, ur_loader_config_handle_t config) {
    TRY(check_call_loader_init(false, device_flags, config));
    struct layer_request request = {0};
    if (config) {
        TRY(config_read(config, &request));
    }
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
    ur_result_t result = init(device_flags, hLoaderConfig);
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

ur_result_t loader_adapter_get(uint32_t capacity, ur_adapter_handle_t *adapters, uint32_t *count) {
    struct adapter_set *set = NULL;
    TRY(discover_adapters(current_caller, &set));
    return adapters_get(set, capacity, adapters, count);
}

ur_result_t loader_reply_reports(const void *caller, const struct reply *reply) {
    // Every set is empty while the loader is closed.
    struct adapter_set *set = adapters_set_for(false);
    if (init_count > 0) {
        TRY(discover_adapters(caller, &set));
    }
    return adapters_reply_reports(set, reply);
}
