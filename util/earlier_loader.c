#include "util/earlier_loader.h"

#include <stdbool.h>
#include <string.h>

typedef void (*slot)(void);

// Callers set their counts to zero first.
static ur_result_t do_nothing(void) {
    return UR_RESULT_SUCCESS;
}

static ur_result_t get_adapter(uint32_t capacity, void **adapters, uint32_t *count) {
    static char adapter;
    if (capacity > 0 && adapters) {
        adapters[0] = &adapter;
    }
    if (count) {
        *count = 1;
    }
    return UR_RESULT_SUCCESS;
}

// Such a libsycl asks for nothing else, and complains of a backend that it does not know.
static ur_result_t get_backend(void *adapter, uint32_t query, size_t capacity,
                               ur_backend_t *value) {
    (void)adapter;
    if (query != 0 || capacity < sizeof *value || !value) {
        return UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
    }
    *value = UR_BACKEND_NATIVE_CPU;
    return UR_RESULT_SUCCESS;
}

static ur_result_t fill_global(ur_api_version_t version, void *table) {
    (void)version;
    // The adapter's Get, Release, Retain, GetLastError and GetInfo.
    const slot slots[] = {(slot)get_adapter, (slot)do_nothing, (slot)do_nothing, (slot)do_nothing,
                          (slot)get_backend};
    memcpy(table, slots, sizeof slots);
    return UR_RESULT_SUCCESS;
}

// That is the adapter's SetLoggerCallback, and the platform's Get.
static ur_result_t fill_first_slot(ur_api_version_t version, void *table) {
    (void)version;
    *(slot *)table = (slot)do_nothing;
    return UR_RESULT_SUCCESS;
}

static ur_result_t fill_nothing(ur_api_version_t version, void *table) {
    (void)version;
    (void)table;
    return UR_RESULT_SUCCESS;
}

table_getter *earlier_loader_find_getter(const char *name) {
    if (strcmp(name, EARLIER_LOADER_GETTER) == 0) {
        return fill_global;
    }
    bool is_used = strcmp(name, "urGetAdapterProcAddrTable") == 0 ||
                   strcmp(name, "urGetPlatformProcAddrTable") == 0;
    return is_used ? fill_first_slot : fill_nothing;
}
