#include "adapters/level_zero/library.h"

#include "util/neighbours.h"
#include "util/numbers.h"
#include "util/vendor_library.h"

struct level_zero_calls ze;

ur_result_t library_open(void) {
    static const struct vendor_symbol symbols[] = {
#define REQUIRED(name, ...) {"ze" #name, offsetof(struct level_zero_calls, name), true},
#define OPTIONAL(name, ...) {"ze" #name, offsetof(struct level_zero_calls, name), false},
#include "adapters/level_zero/symbols.def"
#undef OPTIONAL
#undef REQUIRED
        {"zelLoaderTranslateHandle", offsetof(struct level_zero_calls, translate_handle), false},
    };
    static const char *const files[] = {"libze_loader.so.1", NULL};
    static const struct vendor_library library = {
        .files = files,
        .remedy = "for an Intel GPU, install the Level Zero loader (package libze1) and Intel's "
                  "driver (package libze-intel-gpu1)",
        .symbols = symbols,
        .symbol_count = COUNT_OF(symbols),
    };
    TRY(vendor_library_open(&library, &ze));
    neighbours_watch(&(struct watched_driver){files[0], "zeInit", NULL});
    return UR_RESULT_SUCCESS;
}

#define MEANS(vendor, ours)                                                                        \
    { "ZE_RESULT_ERROR_" #vendor, ZE_RESULT_ERROR_##vendor, UR_RESULT_ERROR_##ours }
#define SAME(name) MEANS(name, name)

static const struct {
    const char *name;
    ze_result_t result;
    ur_result_t code;
} meanings[] = {
    SAME(DEVICE_LOST),
    SAME(OUT_OF_HOST_MEMORY),
    SAME(OUT_OF_DEVICE_MEMORY),
    MEANS(MODULE_BUILD_FAILURE, PROGRAM_BUILD_FAILURE),
    MEANS(MODULE_LINK_FAILURE, PROGRAM_LINK_FAILURE),
    SAME(DEVICE_REQUIRES_RESET),
    SAME(DEVICE_IN_LOW_POWER_STATE),
    MEANS(INSUFFICIENT_PERMISSIONS, DEVICE_NOT_AVAILABLE),
    MEANS(NOT_AVAILABLE, DEVICE_NOT_AVAILABLE),
    MEANS(DEPENDENCY_UNAVAILABLE, DEVICE_NOT_AVAILABLE),
    SAME(UNINITIALIZED),
    SAME(UNSUPPORTED_VERSION),
    SAME(UNSUPPORTED_FEATURE),
    SAME(INVALID_ARGUMENT),
    SAME(INVALID_NULL_HANDLE),
    SAME(HANDLE_OBJECT_IN_USE),
    SAME(INVALID_NULL_POINTER),
    SAME(INVALID_SIZE),
    SAME(UNSUPPORTED_SIZE),
    SAME(UNSUPPORTED_ALIGNMENT),
    SAME(INVALID_SYNCHRONIZATION_OBJECT),
    SAME(INVALID_ENUMERATION),
    SAME(UNSUPPORTED_ENUMERATION),
    SAME(UNSUPPORTED_IMAGE_FORMAT),
    MEANS(INVALID_NATIVE_BINARY, INVALID_BINARY),
    MEANS(INVALID_GLOBAL_NAME, INVALID_VALUE),
    SAME(INVALID_KERNEL_NAME),
    MEANS(INVALID_FUNCTION_NAME, INVALID_KERNEL_NAME),
    MEANS(INVALID_GROUP_SIZE_DIMENSION, INVALID_WORK_GROUP_SIZE),
    SAME(INVALID_GLOBAL_WIDTH_DIMENSION),
    SAME(INVALID_KERNEL_ARGUMENT_INDEX),
    SAME(INVALID_KERNEL_ARGUMENT_SIZE),
    MEANS(INVALID_MODULE_UNLINKED, PROGRAM_UNLINKED),
    MEANS(INVALID_COMMAND_LIST_TYPE, INVALID_QUEUE),
    SAME(OVERLAPPING_REGIONS),
    SAME(UNKNOWN),
};

ur_result_t library_fail(const char *call, ze_result_t result) {
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if (meanings[i].result == result) {
            return fail_vendor(meanings[i].code, (int32_t)result, "%s gave %s", call,
                               meanings[i].name);
        }
    }
    return fail_vendor(UR_RESULT_ERROR_ADAPTER_SPECIFIC, (int32_t)result,
                       "%s gave Level Zero result %#x", call, result);
}
