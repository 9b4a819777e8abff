#include "client.h"

// It gives back every other reference, for validation to find nothing.
static ur_device_handle_t find_host(ur_adapter_handle_t *kept) {
    ur_adapter_handle_t adapters[16];
    uint32_t count = 0;
    REQUIRE(urAdapterGet(0, NULL, &count));
    REQUIRE(urAdapterGet(count, adapters, NULL));
    ur_device_handle_t device = NULL;
    for (uint32_t i = 0; i < count; i++) {
        ur_backend_t backend;
        REQUIRE(
            urAdapterGetInfo(adapters[i], UR_ADAPTER_INFO_BACKEND, sizeof backend, &backend, NULL));
        if (backend != UR_BACKEND_NATIVE_CPU) {
            REQUIRE(urAdapterRelease(adapters[i]));
            continue;
        }
        ur_platform_handle_t platform;
        REQUIRE(urPlatformGet(adapters[i], 1, &platform, NULL));
        REQUIRE(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 1, &device, NULL));
        *kept = adapters[i];
    }
    REQUIRE(device ? UR_RESULT_SUCCESS : UR_RESULT_ERROR_DEVICE_NOT_FOUND);
    return device;
}

int main(void) {
    REQUIRE(urLoaderInit(0, NULL));
    ur_adapter_handle_t adapter = NULL;
    ur_device_handle_t device = find_host(&adapter);
    print_sums(device);
#if RELEASE >= 20261
    // Its number is another query's in 2026.2, which the host answers.
    size_t size = 0;
    bool is_known = urDeviceGetInfo(device, UR_DEVICE_INFO_XE_STACK_COUNT, 0, NULL, &size) !=
                    UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
    printf("stacks: %s\n", is_known ? "answered" : "unsupported");
#endif
    REQUIRE(urDeviceRelease(device));
    REQUIRE(urAdapterRelease(adapter));
    REQUIRE(urLoaderTearDown());
    return fflush(stdout);
}
