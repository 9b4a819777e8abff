// Dividing a device.
#include "test/conformance/fixture/fixture.h"

static const ur_device_partition_property_t one_unit_each = {UR_DEVICE_PARTITION_EQUALLY, {1}};
static const ur_device_partition_properties_t equally = {
    UR_STRUCTURE_TYPE_DEVICE_PARTITION_PROPERTIES, NULL, &one_unit_each, 1};

static const ur_device_partition_property_t next_domain = {
    UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, {UR_DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE}};
static const ur_device_partition_properties_t by_domain = {
    UR_STRUCTURE_TYPE_DEVICE_PARTITION_PROPERTIES, NULL, &next_domain, 1};

static bool divides_equally(void) {
    ur_device_partition_t ways[8] = {0};
    size_t size = 0;
    OK(urDeviceGetInfo(fixture.device, UR_DEVICE_INFO_SUPPORTED_PARTITIONS, 0, NULL, &size));
    assert_in_range(size, 1, sizeof ways);
    OK(urDeviceGetInfo(fixture.device, UR_DEVICE_INFO_SUPPORTED_PARTITIONS, size, ways, NULL));
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        found |= ways[i] == UR_DEVICE_PARTITION_EQUALLY;
    }
    return found;
}

TEST(part_runs_a_kernel_after_its_release) {
    if (DEVICE_INFO(uint32_t, PARTITION_MAX_SUB_DEVICES) < 2) {
        unsupported("the device cannot be divided");
    }
    ur_device_handle_t part = NULL;
    uint32_t count = 0;
    if (divides_equally()) {
        OK(urDevicePartition(fixture.device, &equally, 1, &part, &count));
        assert_int_equal(count, DEVICE_INFO(uint32_t, MAX_COMPUTE_UNITS));
        assert_int_equal(QUERY(uint32_t, urDeviceGetInfo, part, UR_DEVICE_INFO_MAX_COMPUTE_UNITS),
                         1);
    } else {
        OK(urDevicePartition(fixture.device, &by_domain, 1, &part, &count));
        assert_in_range(count, 2, DEVICE_INFO(uint32_t, PARTITION_MAX_SUB_DEVICES));
        ur_device_partition_property_t way = {0};
        OK(urDeviceGetInfo(part, UR_DEVICE_INFO_PARTITION_TYPE, sizeof way, &way, NULL));
        assert_int_equal(way.type, next_domain.type);
    }
    assert_ptr_equal(QUERY(ur_device_handle_t, urDeviceGetInfo, part, UR_DEVICE_INFO_PARENT_DEVICE),
                     fixture.device);
    OK(urDeviceRetain(part));
    assert_int_equal(QUERY(uint32_t, urDeviceGetInfo, part, UR_DEVICE_INFO_REFERENCE_COUNT), 2);
    OK(urDeviceRelease(part));

    ur_context_handle_t context = new_context(1, &part);
    ur_queue_handle_t queue = new_queue_on(context, part, IN_ORDER);
    ur_kernel_handle_t add = new_kernel(new_suite_program(context), "add");
    OK(urDeviceRelease(part));
    uint32_t *words = scratch(64 * WORD);
    ur_buffer_properties_t zeros = {UR_STRUCTURE_TYPE_BUFFER_PROPERTIES, NULL, words};
    ur_mem_handle_t *buffer = kept_slot(KIND_BUFFER);
    OK(urMemBufferCreate(context, UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, 64 * WORD, &zeros, buffer));
    OK(LAUNCH(queue, SET_ARGUMENTS(add, BUFFER(*buffer), U32(6)), .global = {64}));
    OK(urEnqueueMemBufferRead(queue, *buffer, true, 0, 64 * WORD, words, NO_EVENTS));
    WORDS_ARE(words, 64, 6, 0);
}

YOKE_TEST(refused_where_not_claimed) {
    if (DEVICE_INFO(uint32_t, PARTITION_MAX_SUB_DEVICES) > 0) {
        unsupported("the device can be divided");
    }
    uint32_t count = 0;
    REFUSED(UNSUPPORTED_FEATURE, urDevicePartition(fixture.device, &equally, 0, NULL, &count));
}
