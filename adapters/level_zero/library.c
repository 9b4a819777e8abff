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

static const struct {
    const char *name;
    ze_result_t result;
    ur_result_t code;
} meanings[] = {
#define LISTED_ERROR(name, number, meaning)                                                        \
    {"ZE_RESULT_ERROR_" #name, number, UR_RESULT_ERROR_##meaning},
#include "adapters/level_zero/errors.def"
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
