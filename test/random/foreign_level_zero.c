// Level Zero's immediate command lists. They need a driver of API 1.7 or later.
#include "test/random/foreign.h"
#include "test/random/report.h"

#include <level_zero/ze_api.h>

#define LIBRARY "libze_loader.so.1"
#define ZE(name) ((__typeof__(&(name)))foreign_find(LIBRARY, #name))

enum {
    IN_ORDER = 2, // Older headers lack it, and zeCommandListHostSynchronize.
    MOST_GROUPS = 8,
};

static uint32_t compute_group(ze_device_handle_t device) {
    ze_command_queue_group_properties_t groups[MOST_GROUPS];
    uint32_t count = MOST_GROUPS;
    for (uint32_t i = 0; i < count; i++) {
        groups[i] = (ze_command_queue_group_properties_t){
            .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
    }
    CHECK_DRIVER(ZE(zeDeviceGetCommandQueueGroupProperties)(device, &count, groups));
    uint32_t i = 0;
    while (i + 1 < count && !(groups[i].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE)) {
        i++;
    }
    return i;
}

static void *create_stream(const struct setup *setup, uint32_t device) {
    ze_device_handle_t native = (ze_device_handle_t)foreign_device(setup, device);
    ze_command_queue_desc_t description = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                           .ordinal = compute_group(native),
                                           .flags = IN_ORDER,
                                           .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    ze_command_list_handle_t list = NULL;
    CHECK_DRIVER(ZE(zeCommandListCreateImmediate)((ze_context_handle_t)foreign_context(setup),
                                                  native, &description, &list));
    return list;
}

static void destroy_stream(void *stream) {
    CHECK_DRIVER(ZE(zeCommandListDestroy)(stream));
}

static void fill_words(const struct setup *setup, uint32_t device, void *stream,
                       const struct foreign_fill *fill) {
    (void)setup;
    (void)device;
    void *to = fill->usm ? (void *)fill->usm : (void *)fill->buffer;
    CHECK_DRIVER(ZE(zeCommandListAppendMemoryFill)(stream, to, &fill->value, WORD,
                                                   fill->count * WORD, NULL, 0, NULL));
}

static void finish(void *stream) {
    ze_result_t (*synchronize)(ze_command_list_handle_t, uint64_t) =
        foreign_find(LIBRARY, "zeCommandListHostSynchronize");
    CHECK_DRIVER(synchronize(stream, UINT64_MAX));
}

static ur_native_handle_t create_buffer(const struct setup *setup, uint32_t device, size_t size) {
    ze_device_mem_alloc_desc_t description = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void *pointer = NULL;
    CHECK_DRIVER(ZE(zeMemAllocDevice)((ze_context_handle_t)foreign_context(setup), &description,
                                      size, 0, (ze_device_handle_t)foreign_device(setup, device),
                                      &pointer));
    return (ur_native_handle_t)pointer;
}

static bool free_waits(const struct setup *setup, const void *usm) {
    (void)setup;
    (void)usm;
    return false;
}

const struct foreign_driver *foreign_open_level_zero(void) {
    static const struct foreign_driver calls = {free_waits, create_stream, destroy_stream,
                                                fill_words, finish,        create_buffer};
    return &calls;
}
