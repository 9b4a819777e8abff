// The adapter handle: its count, its last error and its log.
#include "adapters/core/base/platform.h"
#include "util/log.h"
#include "util/mutex.h"
#include "util/neighbours.h"

#include <inttypes.h>
#include <yoke/extensions.h>

// The handle stays usable at a count of 0, because platforms and devices never go.
struct ur_adapter_handle_t_ {
    struct object object;
    struct mutex lock;
    uint32_t references;
};

static struct ur_adapter_handle_t_ the_adapter = {
    .object = {.dispatch = front_slots, .type = HANDLE_ADAPTER, .references = 1},
};

ur_result_t core_adapter_get(uint32_t capacity, ur_adapter_handle_t *adapters, uint32_t *count) {
    if (adapters && capacity > 0) {
        TRY(core_adapter_retain(&the_adapter));
        adapters[0] = &the_adapter;
    }
    if (count) {
        *count = 1;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_adapter_retain(ur_adapter_handle_t adapter) {
    mutex_lock(&adapter->lock);
    if (adapter->references++ == 0) {
        log_open(backend_identity.name, backend_identity.log_setting);
    }
    mutex_unlock(&adapter->lock);
    return UR_RESULT_SUCCESS;
}

ur_result_t core_adapter_release(ur_adapter_handle_t adapter) {
    mutex_lock(&adapter->lock);
    uint32_t references = adapter->references;
    adapter->references -= references > 0;
    mutex_unlock(&adapter->lock);

    if (references == 0) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "the adapter has been released");
    }
    if (references == 1) {
        log_info("released with %" PRIu64 " objects alive", allocator_count_live());
        log_set_callback(NULL, NULL, UR_LOGGER_LEVEL_QUIET);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_adapter_get_last_error(ur_adapter_handle_t adapter, const char **message,
                                        int32_t *vendor_code) {
    (void)adapter;
    *message = error_last()->message;
    *vendor_code = error_last()->vendor_code;
    return UR_RESULT_SUCCESS;
}

static uint32_t count_references(ur_adapter_handle_t adapter) {
    mutex_lock(&adapter->lock);
    uint32_t references = adapter->references;
    mutex_unlock(&adapter->lock);
    return references;
}

ur_result_t core_adapter_get_info(ur_adapter_handle_t adapter, ur_adapter_info_t query,
                                  const struct reply *reply) {
    uint64_t number;
    switch ((uint32_t)query) {
    case UR_ADAPTER_INFO_BACKEND:
        return reply_number(reply, backend_identity.kind);
    case UR_ADAPTER_INFO_REFERENCE_COUNT:
        return reply_number(reply, count_references(adapter));
    case UR_ADAPTER_INFO_VERSION:
        // This tells a backend's adapters apart, and only Intel's second for Level Zero is 2.
        return reply_number(reply, 1);
    case YOKE_ADAPTER_INFO_ABSENCE_REASON:
        return reply_string(reply, platform_absence_reason(adapter));
    case YOKE_ADAPTER_INFO_LAST_ERROR_TIME:
        return reply_bytes(reply, &error_last()->time, sizeof(uint64_t));
    case YOKE_ADAPTER_INFO_HAS_NEIGHBOURS:
        return reply_bytes(reply, &(ur_bool_t){neighbours_are_present()}, sizeof(ur_bool_t));
    case YOKE_ADAPTER_INFO_LIVE_OBJECTS:
        number = allocator_count_live();
        return reply_bytes(reply, &number, sizeof number);
    default:
        return reply_unsupported(query);
    }
}

ur_result_t core_adapter_set_logger_callback(ur_adapter_handle_t adapter,
                                             ur_logger_callback_t callback, void *user_data,
                                             ur_logger_level_t level) {
    (void)adapter;
    log_set_callback(callback, user_data, level);
    return UR_RESULT_SUCCESS;
}

ur_result_t core_adapter_set_logger_callback_level(ur_adapter_handle_t adapter,
                                                   ur_logger_level_t level) {
    (void)adapter;
    log_set_callback_level(level);
    return UR_RESULT_SUCCESS;
}
