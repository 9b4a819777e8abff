#include "adapters/core/base/platform.h"

#include "adapters/core/base/entry.h"
#include "util/log.h"
#include "util/mutex.h"
#include "util/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct mutex start_lock;
static bool started;
static struct ur_platform_handle_t_ *platforms;
static uint32_t platform_count;
static char absence_reason[sizeof((struct error *)NULL)->message];

static void find_composites(ur_platform_handle_t platform) {
    ur_device_handle_t end = platform->devices + platform->facts->device_count;
    for (ur_device_handle_t tile = platform->devices; tile < end; tile++) {
        for (ur_device_handle_t card = platform->devices; card < end; card++) {
            if (card->facts.device == tile->facts.composite) {
                tile->composite = card;
                card->is_composite = true;
            }
        }
    }
}

static ur_result_t make_handles(ur_adapter_handle_t adapter, const struct platform_facts *facts,
                                uint32_t count) {
    size_t size = count * sizeof *platforms;
    for (uint32_t i = 0; i < count; i++) {
        size += facts[i].device_count * sizeof *platforms->devices;
    }
    platforms = size > 0 ? calloc(1, size) : NULL;
    if (!platforms) {
        return fail_out_of_memory();
    }
    ur_device_handle_t device = (ur_device_handle_t)(platforms + count);
    for (uint32_t i = 0; i < count; i++) {
        object_init(&platforms[i].object, HANDLE_PLATFORM);
        platforms[i].adapter = adapter;
        platforms[i].facts = &facts[i];
        platforms[i].devices = device;
        for (uint32_t j = 0; j < facts[i].device_count; j++, device++) {
            object_init(&device->object, HANDLE_DEVICE);
            device->platform = &platforms[i];
            device->facts = facts[i].devices[j];
        }
        find_composites(&platforms[i]);
    }
    platform_count = count;
    return UR_RESULT_SUCCESS;
}

static ur_result_t start(ur_adapter_handle_t adapter) {
    static const struct platform_facts *facts;
    static uint32_t count;
    static bool backend_has_started;
    if (!backend_has_started) {
        TRY(backend_start(&facts, &count));
        backend_has_started = true;
        entry_guard_against_fork();
    }
    return make_handles(adapter, facts, count);
}

// A driver that does not start must not end a program that has other devices, so it is no error.
// A lack of host memory is one: it says nothing about the driver, and the next call tries again.
static ur_result_t start_once(ur_adapter_handle_t adapter) {
    SCOPED_LOCK(&start_lock);
    ur_result_t result = started ? UR_RESULT_SUCCESS : start(adapter);
    started = result != UR_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    if (started && result != UR_RESULT_SUCCESS) {
        snprintf(absence_reason, sizeof absence_reason, "%s", error_last()->message);
        log_info("no platforms: %s", absence_reason);
        result = UR_RESULT_SUCCESS;
    }
    return result;
}

const char *platform_absence_reason(ur_adapter_handle_t adapter) {
    return start_once(adapter) == UR_RESULT_SUCCESS ? absence_reason : error_last()->message;
}

ur_result_t device_ask_bytes(ur_device_handle_t device, ur_device_info_t query, uint64_t *bytes) {
    struct reply reply = {.capacity = sizeof *bytes, .value = bytes, .number_size = sizeof *bytes};
    return device_ask(&device->facts, query, &reply);
}

ur_platform_handle_t platform_list(uint32_t *count) {
    *count = platform_count;
    return platforms;
}

ur_result_t core_platform_get(ur_adapter_handle_t adapter, uint32_t capacity,
                              ur_platform_handle_t *handles, uint32_t *count) {
    TRY(start_once(adapter));
    for (uint32_t i = 0; handles && i < capacity && i < platform_count; i++) {
        handles[i] = &platforms[i];
    }
    if (count) {
        *count = platform_count;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_platform_get_info(ur_platform_handle_t platform, ur_platform_info_t query,
                                   const struct reply *reply) {
    switch (query) {
    case UR_PLATFORM_INFO_NAME:
        return reply_string(reply, platform->facts->name);
    case UR_PLATFORM_INFO_VENDOR_NAME:
        return reply_string(reply, platform->facts->vendor);
    case UR_PLATFORM_INFO_VERSION:
        return reply_string(reply, platform->facts->version);
    case UR_PLATFORM_INFO_EXTENSIONS:
        return reply_string(reply, platform->facts->extensions);
    case UR_PLATFORM_INFO_PROFILE:
        return reply_string(reply, "FULL_PROFILE");
    case UR_PLATFORM_INFO_BACKEND:
        return reply_number(reply, backend_identity.kind);
    case UR_PLATFORM_INFO_ADAPTER:
        return reply_pointer(reply, platform->adapter);
    default:
        return reply_unsupported(query);
    }
}

ur_result_t core_platform_get_api_version(ur_platform_handle_t platform,
                                          ur_api_version_t *version) {
    (void)platform;
    *version = UR_API_VERSION_CURRENT;
    return UR_RESULT_SUCCESS;
}

// What DPC++ leaves for the backend to spell. One that has no spelling loses nothing but speed, or
// has had its effect when the code was compiled.
static bool is_frontend_option(const char *option) {
    static const char *const options[] = {"", "-ftarget-compile-fast", "-foffload-fp32-prec-div",
                                          "-foffload-fp32-prec-sqrt"};
    bool is_known = option[0] == '-' && option[1] == 'O';
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        is_known |= strcmp(option, options[i]) == 0;
    }
    return is_known;
}

ur_result_t core_platform_get_backend_option(ur_platform_handle_t platform,
                                             const char *frontend_option, const char **option) {
    if (!is_frontend_option(frontend_option)) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "\"%s\" is not an option that this backend has",
                    frontend_option);
    }
    *option = "";
    for (const struct option_spelling *each = platform->facts->option_spellings;
         each && each->frontend; each++) {
        *option = strcmp(each->frontend, frontend_option) == 0 ? each->driver : *option;
    }
    return UR_RESULT_SUCCESS;
}
