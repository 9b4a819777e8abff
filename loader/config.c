#include "loader/config.h"

#include "loader/client.h"
#include "loader/device_sanitizer.h"
#include "loader/dispatch.h"
#include "loader/layer_chain.h"
#include "loader/lifetime.h"
#include "ur_checks.h"
#include "ur_queries.h"
#include "util/list.h"

#include <stdlib.h>

struct ur_loader_config_handle_t_ {
    struct list link;
    uint32_t references;
    struct layer_request request;
};

static struct list configs = LIST_INITIALIZER(configs);

// By address alone, so that a released config is never read.
static ur_result_t check_live(ur_loader_config_handle_t config) {
    ASSERT_LOADER_LOCKED();
    LIST_FOR_EACH(link, &configs) {
        if (CONTAINER_OF(link, struct ur_loader_config_handle_t_, link) == config) {
            return UR_RESULT_SUCCESS;
        }
    }
    return fail(UR_RESULT_ERROR_INVALID_VALUE, "hLoaderConfig (%p) is released, or is no config",
                (void *)config);
}

// Every call on a config lies between these two. `checked` is the verdict on its arguments.
static ur_result_t begin(ur_loader_config_handle_t config, ur_result_t checked) {
    loader_lock();
    return checked == UR_RESULT_SUCCESS ? check_live(config) : checked;
}

static ur_result_t end(const char *function, ur_result_t result) {
    loader_unlock();
    return dispatch_report(function, result);
}

ur_result_t config_read(ur_loader_config_handle_t config, struct layer_request *request) {
    TRY(check_live(config));
    *request = config->request;
    return UR_RESULT_SUCCESS;
}

static ur_result_t create(ur_loader_config_handle_t *created) {
    TRY(check_call_loader_config_create(false, created));
    *created = calloc(1, sizeof **created);
    if (!*created) {
        return fail_out_of_memory();
    }
    (*created)->references = 1;
    list_append(&configs, &(*created)->link);
    return UR_RESULT_SUCCESS;
}

ur_result_t urLoaderConfigCreate(ur_loader_config_handle_t *phLoaderConfig) {
    loader_lock();
    return end(__func__, create(phLoaderConfig));
}

ur_result_t urLoaderConfigRetain(ur_loader_config_handle_t hLoaderConfig) {
    ur_result_t result =
        begin(hLoaderConfig, check_call_loader_config_retain(false, hLoaderConfig));
    if (result == UR_RESULT_SUCCESS) {
        hLoaderConfig->references++;
    }
    return end(__func__, result);
}

ur_result_t urLoaderConfigRelease(ur_loader_config_handle_t hLoaderConfig) {
    ur_result_t result =
        begin(hLoaderConfig, check_call_loader_config_release(false, hLoaderConfig));
    if (result == UR_RESULT_SUCCESS && --hLoaderConfig->references == 0) {
        list_remove(&hLoaderConfig->link);
        free(hLoaderConfig);
    }
    return end(__func__, result);
}

static ur_result_t reply_layer_names(const struct reply *reply) {
    struct text names = {0};
    layer_chain_list_names(&names);
    ur_result_t result =
        names.failed ? fail_out_of_memory() : reply_string(reply, text_string(&names));
    text_deinit(&names);
    return result;
}

static ur_result_t get_info(ur_loader_config_handle_t config, ur_loader_config_info_t query,
                            const void *caller, const struct reply *reply) {
    switch ((uint32_t)query) {
    case UR_LOADER_CONFIG_INFO_AVAILABLE_LAYERS:
        return reply_layer_names(reply);
    case UR_LOADER_CONFIG_INFO_REFERENCE_COUNT:
        return reply_number(reply, config->references);
    case YOKE_LOADER_CONFIG_INFO_ADAPTER_REPORTS:
        return loader_reply_reports(caller, reply);
    case YOKE_LOADER_CONFIG_INFO_KEEP_FUNCTION:
        return reply_pointer(reply, layer_chain_keep);
    default:
        return reply_unsupported(query);
    }
}

ur_result_t urLoaderConfigGetInfo(ur_loader_config_handle_t hLoaderConfig,
                                  ur_loader_config_info_t propName, size_t propSize,
                                  void *pPropValue, size_t *pPropSizeRet) {
    ur_result_t result =
        begin(hLoaderConfig, check_call_loader_config_get_info(false, hLoaderConfig, propName,
                                                               propSize, pPropValue, pPropSizeRet));
    if (result == UR_RESULT_SUCCESS) {
        struct reply reply = {propSize, pPropValue, pPropSizeRet,
                              loader_config_info_number_size(propName)};
        result = get_info(hLoaderConfig, propName, __builtin_return_address(0), &reply);
    }
    return end(__func__, result);
}

// A device sanitizer is there for a client whose own oneAPI is.
static ur_result_t enable_layer(struct layer_request *request, const char *name,
                                const void *caller) {
    const char *sanitizer = device_sanitizer_named(name);
    const struct client *client = NULL;
    if (sanitizer) {
        TRY(client_at(caller, &client));
    }
    if (!client || !client->oneapi[0]) {
        return layer_chain_enable(span_of(name), &request->names);
    }
    request->device_sanitizer = sanitizer;
    return UR_RESULT_SUCCESS;
}

ur_result_t urLoaderConfigEnableLayer(ur_loader_config_handle_t hLoaderConfig,
                                      const char *pLayerName) {
    ur_result_t result = begin(
        hLoaderConfig, check_call_loader_config_enable_layer(false, hLoaderConfig, pLayerName));
    if (result == UR_RESULT_SUCCESS) {
        result = enable_layer(&hLoaderConfig->request, pLayerName, __builtin_return_address(0));
    }
    return end(__func__, result);
}

ur_result_t urLoaderConfigSetCodeLocationCallback(ur_loader_config_handle_t hLoaderConfig,
                                                  ur_code_location_callback_t pfnCodeloc,
                                                  void *pUserData) {
    ur_result_t result = begin(hLoaderConfig, check_call_loader_config_set_code_location_callback(
                                                  false, hLoaderConfig, pfnCodeloc, pUserData));
    if (result == UR_RESULT_SUCCESS) {
        hLoaderConfig->request.code_location = pfnCodeloc;
        hLoaderConfig->request.code_location_data = pUserData;
    }
    return end(__func__, result);
}

ur_result_t urLoaderConfigSetMockingEnabled(ur_loader_config_handle_t hLoaderConfig,
                                            ur_bool_t enable) {
    ur_result_t result = begin(
        hLoaderConfig, check_call_loader_config_set_mocking_enabled(false, hLoaderConfig, enable));
    if (result == UR_RESULT_SUCCESS && enable) {
        result = fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "Yoke has no mock adapter");
    }
    return end(__func__, result);
}
