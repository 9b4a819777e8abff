#include "test/random/setup.h"

#include "test/random/operation.h"
#include "test/random/report.h"
#include "util/numbers.h"

#include <stdio.h>
#include <string.h>
#include <yoke/extensions.h>

enum {
    MOST_HANDLES = 16
};

static bool find_devices_of(ur_adapter_handle_t adapter, struct setup *setup) {
    ur_platform_handle_t platforms[MOST_HANDLES];
    uint32_t count = 0;
    report_set_adapter(adapter);
    CHECK(urPlatformGet(adapter, MOST_HANDLES, platforms, &count));
    for (size_t i = 0; i < size_min(count, MOST_HANDLES); i++) {
        CHECK(urDeviceGetSelected(platforms[i], UR_DEVICE_TYPE_ALL, MOST_DEVICES, setup->devices,
                                  &setup->device_count));
        if (setup->device_count > 0) {
            setup->adapter = adapter;
            setup->device_count = size_min(setup->device_count, MOST_DEVICES);
            CHECK(urPlatformGetInfo(platforms[i], UR_PLATFORM_INFO_BACKEND, sizeof setup->backend,
                                    &setup->backend, NULL));
            return true;
        }
    }
    return false;
}

static void find_devices(struct setup *setup) {
    ur_adapter_handle_t adapters[MOST_HANDLES];
    uint32_t count = 0;
    CHECK(urAdapterGet(MOST_HANDLES, adapters, &count));
    for (size_t i = 0; i < size_min(count, MOST_HANDLES); i++) {
        if (setup->adapter || !find_devices_of(adapters[i], setup)) {
            CHECK(urAdapterRelease(adapters[i]));
        }
    }
    if (!setup->adapter) {
        report_failure("no device matches the selector; `yoke info` says why");
    }
}

static bool all_have(const struct setup *setup, ur_device_info_t query, size_t size) {
    bool have = true;
    for (uint32_t i = 0; i < setup->device_count; i++) {
        uint32_t answer = 0;
        CHECK(urDeviceGetInfo(setup->devices[i], query, size, &answer, NULL));
        have &= answer != 0;
    }
    return have;
}

ur_queue_handle_t setup_create_queue(const struct setup *setup, uint32_t device,
                                     ur_queue_flags_t flags) {
    ur_queue_properties_t properties = {UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, NULL, flags};
    ur_queue_handle_t queue = NULL;
    CHECK(urQueueCreate(setup->context, setup->devices[device], &properties, &queue));
    return queue;
}

static void create_objects(struct setup *setup) {
    setup->has_host_usm = all_have(setup, UR_DEVICE_INFO_USM_HOST_SUPPORT, WORD);
    setup->has_shared_usm = all_have(setup, UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT, WORD);
    setup->has_native_commands =
        all_have(setup, UR_DEVICE_INFO_ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP, sizeof(ur_bool_t));
    CHECK(urContextCreate(setup->device_count, setup->devices, NULL, &setup->context));
    for (uint32_t i = 0; i < setup->device_count; i++) {
        setup->queues[i][0] =
            setup_create_queue(setup, i, UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        setup->queues[i][1] = setup_create_queue(setup, i, 0);
    }
    CHECK(urMemBufferCreate(setup->context, UR_MEM_FLAG_READ_WRITE, WORD * ARRAY_WORDS * THREADS,
                            NULL, &setup->buffer));
    yoke_program_source_t source = {.stype = YOKE_STRUCTURE_TYPE_PROGRAM_SOURCE};
    ur_program_properties_t properties = {UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES, &source, 0, NULL};
    CHECK(urProgramCreateWithIL(setup->context, operation_source, strlen(operation_source),
                                &properties, &setup->program));
    CHECK(urProgramBuild(setup->context, setup->program, NULL));
}

uint32_t setup_create_all(struct setup setups[MOST_DEVICES]) {
    struct setup all = {0};
    find_devices(&all);
    for (uint32_t i = 0; i < all.device_count; i++) {
        char name[256];
        CHECK(urDeviceGetInfo(all.devices[i], UR_DEVICE_INFO_NAME, sizeof name, name, NULL));
        printf("device %u: %s\n", i, name);
        setups[i] = all;
        setups[i].device_count = i + 1;
        create_objects(&setups[i]);
    }
    return all.device_count;
}

void setup_deinit(struct setup *setup) {
    CHECK(urProgramRelease(setup->program));
    CHECK(urMemRelease(setup->buffer));
    for (uint32_t i = 0; i < setup->device_count; i++) {
        CHECK(urQueueRelease(setup->queues[i][0]));
        CHECK(urQueueRelease(setup->queues[i][1]));
    }
    CHECK(urContextRelease(setup->context));
}
