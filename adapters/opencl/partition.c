// Sub-devices.
#include "adapters/backend/partition.h"
#include "adapters/opencl/device.h"
#include "util/list.h"
#include "util/mutex.h"

#include <stdlib.h>
#include <string.h>

// UR has OpenCL's numbers for the ways to divide a device, and its bits for the domains.
_Static_assert(UR_DEVICE_PARTITION_EQUALLY == CL_DEVICE_PARTITION_EQUALLY &&
                   UR_DEVICE_PARTITION_BY_COUNTS == CL_DEVICE_PARTITION_BY_COUNTS &&
                   UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN ==
                       CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN &&
                   UR_DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE ==
                       CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE,
               "partitions");

static bool is_standard(cl_device_partition_property type) {
    return type >= CL_DEVICE_PARTITION_EQUALLY && type <= CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN;
}

static ur_result_t reply_list(const struct backend_device *device, bool is_own_type,
                              const struct reply *reply) {
    cl_device_info source = is_own_type ? CL_DEVICE_PARTITION_TYPE : CL_DEVICE_PARTITION_PROPERTIES;
    cl_device_partition_property *list = NULL;
    size_t size = 0;
    TRY(CL_FETCH(&list, &size, clGetDeviceInfo, device->id, source));
    struct ARRAY_OF(ur_device_partition_t) types = {0};
    struct ARRAY_OF(ur_device_partition_property_t) properties = {0};
    for (size_t i = 0; i < size / sizeof(*list) && list[i] != 0; i++) {
        if (!is_own_type && is_standard(list[i])) {
            ARRAY_PUSH(&types, (ur_device_partition_t)list[i]);
        } else if (is_own_type && i > 0 && is_standard(list[0])) {
            ARRAY_PUSH(&properties,
                       (ur_device_partition_property_t){list[0], {.count = (uint32_t)list[i]}});
        }
    }
    free(list);
    return is_own_type ? REPLY_ARRAY(reply, &properties) : REPLY_ARRAY(reply, &types);
}

ur_result_t backend_partition_query(struct backend_device *device, ur_device_info_t query,
                                    const struct reply *reply) {
    switch (query) {
    case UR_DEVICE_INFO_PARTITION_MAX_SUB_DEVICES:
        return reply_number(reply,
                            opencl_device_number(device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES));
    case UR_DEVICE_INFO_PARTITION_AFFINITY_DOMAIN:
        return reply_number(reply,
                            opencl_device_number(device, CL_DEVICE_PARTITION_AFFINITY_DOMAIN));
    default:
        return reply_list(device, query == UR_DEVICE_INFO_PARTITION_TYPE, reply);
    }
}

static ur_result_t divide(const struct backend_device *device,
                          const cl_device_partition_property *list, struct native_devices *parts) {
    cl_uint count = 0;
    TRY(CL(clCreateSubDevices, device->id, list, 0, NULL, &count));
    if (!ARRAY_RESERVE(parts, count)) {
        return fail_out_of_memory();
    }
    TRY(CL(clCreateSubDevices, device->id, list, count, (cl_device_id *)parts->items, NULL));
    parts->count = count;
    return UR_RESULT_SUCCESS;
}

void backend_part_release(ur_native_handle_t part) {
    clReleaseDevice((cl_device_id)part);
}

static bool retain_all(struct native_devices *to, const struct native_devices *from) {
    if (!ARRAY_RESERVE(to, from->count)) {
        return false;
    }
    ARRAY_FOR_EACH(part, from) {
        clRetainDevice((cl_device_id)*part);
        to->items[to->count++] = *part;
    }
    return true;
}

// PoCL's queues do not hold their sub-device, and its threads still read that after the last event
// has ended. Nothing tells when they have stopped, so its sub-devices are kept for good, and those
// that no handle names any more are given out again.
struct kept_partition {
    struct list link;
    cl_device_id parent; // Null for one that the client made, of which one part is known.
    struct text properties;
    struct native_devices parts; // Each is retained.
    size_t open_count;
};

static struct mutex kept_lock;
static struct list kept_partitions = LIST_INITIALIZER(kept_partitions);

static bool keeps_parts(const struct backend_device *device) {
    return device->platform->binary_format == BINARY_POCL;
}

// Null when memory ran out.
static struct kept_partition *keep(cl_device_id parent, const void *properties, size_t size,
                                   const struct native_devices *parts) {
    ASSERT_LOCKED(&kept_lock);
    struct kept_partition *kept = calloc(1, sizeof(*kept));
    if (!kept) {
        return NULL;
    }
    kept->parent = parent;
    text_append(&kept->properties, properties, size);
    if (kept->properties.failed || !retain_all(&kept->parts, parts)) {
        text_deinit(&kept->properties);
        free(kept);
        return NULL;
    }
    list_append(&kept_partitions, &kept->link);
    return kept;
}

static struct kept_partition *partition_with(ur_native_handle_t id) {
    ASSERT_LOCKED(&kept_lock);
    LIST_FOR_EACH(link, &kept_partitions) {
        struct kept_partition *kept = CONTAINER_OF(link, struct kept_partition, link);
        ARRAY_FOR_EACH(part, &kept->parts) {
            if (*part == id) {
                return kept;
            }
        }
    }
    return NULL;
}

static ur_result_t divide_once(const struct backend_device *device,
                               const cl_device_partition_property *list, size_t size,
                               struct native_devices *parts) {
    SCOPED_LOCK(&kept_lock);
    LIST_FOR_EACH(link, &kept_partitions) {
        const struct kept_partition *kept = CONTAINER_OF(link, struct kept_partition, link);
        if (kept->parent == device->id && kept->open_count == 0 && kept->properties.size == size &&
            memcmp(kept->properties.data, list, size) == 0) {
            return retain_all(parts, &kept->parts) ? UR_RESULT_SUCCESS : fail_out_of_memory();
        }
    }
    TRY(divide(device, list, parts));
    return keep(device->id, list, size, parts) ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

// For a sub-device that is opened, or else closed. False when memory ran out.
static bool count_open(const struct backend_device *device, bool is_opened) {
    if (!keeps_parts(device)) {
        return true;
    }
    SCOPED_LOCK(&kept_lock);
    struct kept_partition *kept = partition_with(device->facts.native);
    kept = kept ? kept
                : keep(NULL, "", 0,
                       &(struct native_devices){
                           .items = &(ur_native_handle_t){device->facts.native}, .count = 1});
    if (kept) {
        kept->open_count = is_opened ? kept->open_count + 1 : kept->open_count - 1;
    }
    return kept != NULL;
}

ur_result_t backend_partition(struct backend_device *device,
                              const ur_device_partition_properties_t *properties,
                              struct native_devices *parts) {
    const ur_device_partition_property_t *given = properties->pProperties;
    if (!is_standard(given->type)) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "OpenCL has no partition of type %#x",
                    given->type);
    }
    if (opencl_device_number(device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) == 0) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s cannot be divided", device->name);
    }
    // The type, the values, the end of the counts and the end of the list.
    cl_device_partition_property *list = calloc(properties->PropCount + 3, sizeof(*list));
    if (!list) {
        return fail_out_of_memory();
    }
    list[0] = given->type;
    bool has_zero = false;
    for (size_t i = 0; i < properties->PropCount; i++) {
        list[i + 1] = given[i].value.count;
        has_zero |= list[i + 1] == 0;
    }
    ur_result_t result = UR_RESULT_SUCCESS;
    if (has_zero) {
        result = fail(UR_RESULT_ERROR_INVALID_VALUE, "a partition's value is 0");
    } else if (keeps_parts(device)) {
        result = divide_once(device, list, (properties->PropCount + 1) * sizeof(*list), parts);
    } else {
        result = divide(device, list, parts);
    }
    free(list);
    return result;
}

ur_result_t backend_sub_device_open(struct backend_device *parent, ur_native_handle_t part,
                                    const struct device_facts **facts) {
    struct backend_device *device = malloc(sizeof(*device));
    if (!device) {
        return fail_out_of_memory();
    }
    ur_result_t result = opencl_device_init(device, parent->platform, (cl_device_id)part);
    if (result == UR_RESULT_SUCCESS) {
        result = opencl_device_describe(device);
    }
    if (result == UR_RESULT_SUCCESS && !count_open(device, true)) {
        result = fail_out_of_memory();
    }
    if (result != UR_RESULT_SUCCESS) {
        opencl_device_deinit(device);
        free(device);
        return result;
    }
    clRetainDevice(device->id);
    *facts = &device->facts;
    return UR_RESULT_SUCCESS;
}

void backend_sub_device_close(struct backend_device *device) {
    count_open(device, false);
    clReleaseDevice(device->id);
    opencl_device_deinit(device);
    free(device);
}
