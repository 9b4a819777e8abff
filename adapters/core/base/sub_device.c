#include "adapters/core/base/sub_device.h"

#include "adapters/backend/native.h"
#include "adapters/backend/partition.h"
#include "util/mutex.h"

struct sub_device {
    struct ur_device_handle_t_ device;
    struct list link;
};

static struct object_allocator sub_device_allocator = OBJECT_ALLOCATOR_OF(struct sub_device);
// Also held for a drop, so that a search never finds a sub-device that is going.
static struct mutex registry_lock;
static struct list sub_devices = LIST_INITIALIZER(sub_devices);

void device_hold(ur_device_handle_t device) {
    if (device->parent) {
        object_hold(&device->object);
    }
}

void device_drop(ur_device_handle_t device) {
    SCOPED_LOCK(&registry_lock);
    while (device->parent && object_drop(&device->object)) {
        ur_device_handle_t parent = device->parent;
        list_remove(&CONTAINER_OF(device, struct sub_device, device)->link);
        backend_sub_device_close(device->facts.device);
        object_destroy(&sub_device_allocator, &device->object);
        device = parent;
    }
}

// A root device is not counted: libsycl releases one more often than it retains it.
ur_result_t core_device_retain(ur_device_handle_t device) {
    return device->parent ? object_retain(&device->object) : UR_RESULT_SUCCESS;
}

ur_result_t core_device_release(ur_device_handle_t device) {
    if (device->parent && object_release(&device->object)) {
        device_drop(device);
    }
    return UR_RESULT_SUCCESS;
}

static ur_device_handle_t find(ur_native_handle_t native) {
    ASSERT_LOCKED(&registry_lock);
    LIST_FOR_EACH(link, &sub_devices) {
        struct sub_device *part = CONTAINER_OF(link, struct sub_device, link);
        if (part->device.facts.native == native) {
            return &part->device;
        }
    }
    return NULL;
}

static ur_result_t create(ur_device_handle_t parent, ur_native_handle_t native,
                          ur_device_handle_t *handle) {
    ASSERT_LOCKED(&registry_lock);
    const struct device_facts *facts;
    TRY(backend_sub_device_open(parent->facts.device, native, &facts));
    struct sub_device *part = object_create(&sub_device_allocator, HANDLE_DEVICE);
    if (!part) {
        backend_sub_device_close(facts->device);
        return fail_out_of_memory();
    }
    device_hold(parent);
    part->device.platform = parent->platform;
    part->device.parent = parent;
    part->device.facts = *facts;
    list_append(&sub_devices, &part->link);
    *handle = &part->device;
    return UR_RESULT_SUCCESS;
}

ur_device_handle_t sub_device_find(ur_native_handle_t native) {
    SCOPED_LOCK(&registry_lock);
    return find(native);
}

ur_result_t sub_device_open(ur_device_handle_t parent, ur_native_handle_t native,
                            ur_device_handle_t *handle) {
    SCOPED_LOCK(&registry_lock);
    *handle = find(native);
    return *handle ? core_device_retain(*handle) : create(parent, native, handle);
}

static ur_result_t check_properties(const ur_device_partition_properties_t *properties) {
    if (properties->PropCount == 0) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "no way to divide the device is given");
    }
    for (size_t i = 0; i < properties->PropCount; i++) {
        if (i > 0 && (properties->pProperties[i].type != UR_DEVICE_PARTITION_BY_COUNTS ||
                      properties->pProperties[0].type != UR_DEVICE_PARTITION_BY_COUNTS)) {
            return fail(UR_RESULT_ERROR_INVALID_VALUE,
                        "only a partition by counts has several properties");
        }
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_device_partition(ur_device_handle_t device,
                                  const ur_device_partition_properties_t *properties,
                                  uint32_t capacity, ur_device_handle_t *handles, uint32_t *count) {
    TRY(check_properties(properties));
    SCOPED_ARRAY struct native_devices parts = {0};
    ur_result_t result = backend_partition(device->facts.device, properties, &parts);
    uint32_t opened = 0;
    ARRAY_FOR_EACH(part, &parts) {
        if (result == UR_RESULT_SUCCESS && handles && opened < capacity) {
            result = sub_device_open(device, *part, &handles[opened]);
            opened += result == UR_RESULT_SUCCESS;
        }
        backend_part_release(*part);
    }
    while (result != UR_RESULT_SUCCESS && opened > 0) {
        core_device_release(handles[--opened]);
    }
    if (count && result == UR_RESULT_SUCCESS) {
        *count = (uint32_t)parts.count;
    }
    return result;
}
