// Sub-devices.
#include "adapters/core/backend/partition.h"
#include "adapters/opencl/device.h"

#include <stdlib.h>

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
    size_t size = 0;
    TRY(opencl_check(clGetDeviceInfo(device->id, source, 0, NULL, &size), "clGetDeviceInfo"));
    cl_device_partition_property *list = calloc(1, size + sizeof(*list));
    if (!list) {
        return fail_out_of_memory();
    }
    cl_int status = size ? clGetDeviceInfo(device->id, source, size, list, NULL) : CL_SUCCESS;
    struct text answer = {0};
    for (size_t i = 0; status == CL_SUCCESS && list[i] != 0; i++) {
        if (!is_own_type && is_standard(list[i])) {
            text_append(&answer, &(ur_device_partition_t){list[i]}, sizeof(ur_device_partition_t));
        } else if (is_own_type && i > 0 && is_standard(list[0])) {
            ur_device_partition_property_t property = {list[0], {.count = (uint32_t)list[i]}};
            text_append(&answer, &property, sizeof(property));
        }
    }
    free(list);
    TRY(opencl_check(status, "clGetDeviceInfo"));
    return reply_gathered(reply, &answer);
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
                          const cl_device_partition_property *list, struct text *parts) {
    cl_uint count = 0;
    TRY(opencl_check(clCreateSubDevices(device->id, list, 0, NULL, &count), "clCreateSubDevices"));
    cl_device_id *ids = text_extend(parts, count * sizeof(*ids));
    if (!ids) {
        return fail_out_of_memory();
    }
    cl_int status = clCreateSubDevices(device->id, list, count, ids, NULL);
    if (status != CL_SUCCESS) {
        text_finish(parts);
    }
    return opencl_check(status, "clCreateSubDevices");
}

ur_result_t backend_partition(struct backend_device *device,
                              const ur_device_partition_properties_t *properties,
                              struct text *parts) {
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
    ur_result_t result = has_zero ? fail(UR_RESULT_ERROR_INVALID_VALUE, "a partition's value is 0")
                                  : divide(device, list, parts);
    free(list);
    return result;
}

ur_result_t backend_sub_device_open(struct backend_device *parent, ur_native_handle_t part,
                                    const struct device_facts **facts) {
    struct backend_device *device = malloc(sizeof(*device));
    if (!device) {
        return fail_out_of_memory();
    }
    clRetainDevice((cl_device_id)part);
    ur_result_t result = opencl_device_init(device, parent->platform, (cl_device_id)part);
    if (result == UR_RESULT_SUCCESS) {
        result = opencl_device_describe(device);
    }
    if (result == UR_RESULT_SUCCESS) {
        *facts = &device->facts;
    } else {
        backend_sub_device_close(device);
    }
    return result;
}

// PoCL's queues do not hold their sub-device, and its threads still read that after the last event
// has ended. Nothing tells when they have stopped. The list is for leak checkers to see.
static void keep_for_good(cl_device_id id) {
    static struct spin_lock lock;
    static struct text kept;
    spin_lock(&lock);
    text_append(&kept, &id, sizeof(id));
    spin_unlock(&lock);
}

void backend_sub_device_close(struct backend_device *device) {
    if (device->platform->binary_format == BINARY_POCL) {
        keep_for_good(device->id);
    } else {
        clReleaseDevice(device->id);
    }
    opencl_device_finish(device);
    free(device);
}
