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

static ur_device_handle_t first_part(void) {
    if (DEVICE_INFO(uint32_t, PARTITION_MAX_SUB_DEVICES) < 2) {
        unsupported("the device cannot be divided");
    }
    ur_device_handle_t part = NULL;
    OK(urDevicePartition(fixture.device, divides_equally() ? &equally : &by_domain, 1, &part,
                         NULL));
    return part;
}

// libsycl builds for the outermost device that the context lists.
static void check_part_runs_its_parents_code(ur_context_handle_t context, ur_device_handle_t part) {
    ur_queue_handle_t queue = new_queue_on(context, part, IN_ORDER);
    assert_ptr_equal(QUERY(ur_device_handle_t, urQueueGetInfo, queue, UR_QUEUE_INFO_DEVICE), part);
    ur_program_handle_t program =
        new_program(context, "YOKE_KERNEL(mark, (YOKE_GLOBAL uint32_t *, out)) { *out = 7; }");
    OK(urProgramBuildExp(program, 1, &fixture.device, NULL));
    // The parent's block is then free, and of the same size.
    void *word = NULL;
    OK(urUSMDeviceAlloc(context, fixture.device, NULL, NULL, WORD, &word));
    OK(urUSMFree(context, word));
    OK(urUSMDeviceAlloc(context, part, NULL, NULL, WORD, &word));
    assert_ptr_equal(
        QUERY(ur_device_handle_t, urUSMGetMemAllocInfo, context, word, UR_USM_ALLOC_INFO_DEVICE),
        part);
    OK(urDeviceRelease(part));

    uint32_t seen = 0;
    OK(LAUNCH(queue, SET_ARGUMENTS(new_kernel(program, "mark"), POINTER(word)), .global = {1}));
    OK(urEnqueueUSMMemcpy(queue, true, &seen, word, WORD, NO_EVENTS));
    OK(urUSMFree(context, word));
    DATA_IS(seen, 7);
}

YOKE_TEST(part_runs_code_that_was_built_for_its_parent) {
    ur_device_handle_t devices[] = {fixture.device, first_part()};
    check_part_runs_its_parents_code(new_context(2, devices), devices[1]);
}

// A SYCL queue on a tile gets the platform's default context, which lists no tile.
YOKE_TEST(context_serves_the_parts_of_its_devices) {
    if (QUERY(ur_backend_t, urPlatformGetInfo, fixture.platform, UR_PLATFORM_INFO_BACKEND) ==
        UR_BACKEND_OPENCL) {
        unsupported("an OpenCL context serves only the devices that it lists");
    }
    ur_device_handle_t part = first_part();
    ur_context_handle_t context = new_context(1, &fixture.device);
    check_part_runs_its_parents_code(context, part);
    assert_int_equal(QUERY(uint32_t, urContextGetInfo, context, UR_CONTEXT_INFO_NUM_DEVICES), 1);
}

YOKE_TEST(refused_where_not_claimed) {
    if (DEVICE_INFO(uint32_t, PARTITION_MAX_SUB_DEVICES) > 0) {
        unsupported("the device can be divided");
    }
    uint32_t count = 0;
    REFUSED(UNSUPPORTED_FEATURE, urDevicePartition(fixture.device, &equally, 0, NULL, &count));
}
