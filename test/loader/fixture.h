// What the loader's cmocka tests share. Meson forces in two fake adapters: first one that answers
// Yoke's queries, as CUDA, and then a foreign one, as HIP.
#ifndef YOKE_TEST_LOADER_FIXTURE_H
#define YOKE_TEST_LOADER_FIXTURE_H

#include "test/unit/harness.h"

#include <stdlib.h>
#include <yoke/extensions.h>

#define assert_success(call) assert_int_equal((call), UR_RESULT_SUCCESS)
#define assert_refused(call, code) assert_int_equal((call), UR_RESULT_ERROR_##code)

struct fixture {
    ur_adapter_handle_t adapters[2];
    ur_platform_handle_t platforms[2][2];
};

static inline struct fixture fixture_open(ur_loader_config_handle_t config) {
    struct fixture fixture;
    assert_success(urLoaderInit(0, config));
    assert_success(urAdapterGet(2, fixture.adapters, NULL));
    for (size_t i = 0; i < 2; i++) {
        assert_success(urPlatformGet(fixture.adapters[i], 2, fixture.platforms[i], NULL));
    }
    return fixture;
}

static inline void fixture_close(const struct fixture *fixture) {
    for (size_t i = 0; i < 2; i++) {
        assert_success(urAdapterRelease(fixture->adapters[i]));
    }
    assert_success(urLoaderTearDown());
}

static inline const char *last_error(ur_adapter_handle_t adapter) {
    const char *message = NULL;
    int32_t vendor_code = 0;
    assert_success(urAdapterGetLastError(adapter, &message, &vendor_code));
    return message;
}

#endif
