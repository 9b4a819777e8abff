// Listing devices, and their queries.
#include "test/conformance/fixture/fixture.h"

struct device_query {
    const char *name;
    size_t size;
    ur_device_info_t query;
    enum {
        SHAPE_VALUE,
        SHAPE_LIST,
        SHAPE_TEXT
    } shape;
    bool is_optional;
    bool is_newer; // An adapter of oneAPI 2025.3 has never heard of it.
};

#define ROW(shape, name, type, is_optional)                                                        \
    {#name, sizeof(type), UR_DEVICE_INFO_##name, shape, is_optional, false},
#define SCALAR(...) ROW(SHAPE_VALUE, __VA_ARGS__)
#define NEWER(name, type, is_optional)                                                             \
    {#name, sizeof(type), UR_DEVICE_INFO_##name, SHAPE_VALUE, is_optional, true},
#define LIST(...) ROW(SHAPE_LIST, __VA_ARGS__)
#define TEXT(...) ROW(SHAPE_TEXT, __VA_ARGS__)

static const struct device_query queries[] = {
#include "test/conformance/topics/device_queries.def"
};

#define DEVICE_TEXT(name) QUERY_TEXT(urDeviceGetInfo, fixture.device, UR_DEVICE_INFO_##name)

// Besides the optional queries: the limits of a feature that the device lacks, and what only some
// kinds of hardware have a true answer to.
static bool may_be_unsupported(const struct device_query *query) {
    switch (query->query) {
    case UR_DEVICE_INFO_MAX_CLOCK_FREQUENCY:
    case UR_DEVICE_INFO_MAX_WORK_GROUPS_3D:
    case UR_DEVICE_INFO_MAX_READ_WRITE_IMAGE_ARGS:
        return true;
    case UR_DEVICE_INFO_IMAGE_PITCH_ALIGN_EXP:
    case UR_DEVICE_INFO_MAX_IMAGE_LINEAR_WIDTH_EXP:
    case UR_DEVICE_INFO_MAX_IMAGE_LINEAR_HEIGHT_EXP:
    case UR_DEVICE_INFO_MAX_IMAGE_LINEAR_PITCH_EXP:
    case UR_DEVICE_INFO_MIPMAP_MAX_ANISOTROPY_EXP:
        return !DEVICE_INFO(ur_bool_t, BINDLESS_IMAGES_SUPPORT_EXP);
    default:
        return query->is_optional || (query->is_newer && !fixture.is_yoke);
    }
}

static void check_answer(const struct device_query *query, size_t size) {
    CHECK(query->shape == SHAPE_VALUE ? size == query->size : size % query->size == 0,
          "the answer has %zu bytes, and its type has %zu", size, query->size);
    if (size == 0) {
        CHECK(query->shape == SHAPE_LIST, "a string has no terminator");
        return;
    }
    uint8_t *answer = memset(scratch(size + 8), 0xEE, size + 8);
    OK(urDeviceGetInfo(fixture.device, query->query, size, answer, NULL));
    CHECK(answer[size] == 0xEE, "wrote past the answer's %zu bytes", size);
    if (query->shape == SHAPE_TEXT) {
        CHECK(strnlen((char *)answer, size) == size - 1, "the string does not end at its size");
    } else if (query->shape == SHAPE_VALUE && size == sizeof(ur_bool_t)) {
        CHECK(answer[0] <= 1, "a truth value is %d", answer[0]);
    }
}

TEST(answers_have_the_size_of_their_type) {
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        describe_case("UR_DEVICE_INFO_%s", queries[i].name);
        size_t size = 0;
        ur_result_t result = urDeviceGetInfo(fixture.device, queries[i].query, 0, NULL, &size);
        bool is_unknown = queries[i].is_newer && !fixture.is_yoke &&
                          result == UR_RESULT_ERROR_INVALID_ENUMERATION;
        if (result != UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION && !is_unknown) {
            OK(result);
            check_answer(&queries[i], size);
        }
    }
}

TEST(answers_every_required_query) {
    struct text missing = {0};
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        size_t size = 0;
        if (urDeviceGetInfo(fixture.device, queries[i].query, 0, NULL, &size) &&
            !may_be_unsupported(&queries[i])) {
            text_format(&missing, " %s", queries[i].name);
        }
    }
    CHECK(missing.size == 0, "no answer to%s", text_string(&missing));
}

TEST(describes_itself) {
    assert_string_not_equal(DEVICE_TEXT(NAME), "");
    assert_string_not_equal(DEVICE_TEXT(VENDOR), "");
    assert_string_not_equal(DEVICE_TEXT(VERSION), "");
    assert_string_not_equal(DEVICE_TEXT(DRIVER_VERSION), "");
    CONTAINS(DEVICE_TEXT(PROFILE), "_PROFILE");
    assert_in_range(DEVICE_INFO(ur_device_type_t, TYPE), UR_DEVICE_TYPE_GPU, UR_DEVICE_TYPE_VPU);
    assert_ptr_equal(DEVICE_INFO(ur_platform_handle_t, PLATFORM), fixture.platform);
    assert_null(DEVICE_INFO(ur_device_handle_t, PARENT_DEVICE));
    assert_true(DEVICE_INFO(ur_bool_t, AVAILABLE));
    assert_int_equal(DEVICE_INFO(uint32_t, ADDRESS_BITS), 8 * sizeof(void *));
    assert_int_equal(DEVICE_INFO(ur_bool_t, ENDIAN_LITTLE),
                     __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
}

TEST(work_limits_are_consistent) {
    assert_true(DEVICE_INFO(uint32_t, MAX_COMPUTE_UNITS) >= 1);
    assert_true(DEVICE_INFO(uint32_t, NUM_COMPUTE_UNITS) >= 1);
    assert_int_equal(DEVICE_INFO(uint32_t, MAX_WORK_ITEM_DIMENSIONS), 3);
    size_t most = DEVICE_INFO(size_t, MAX_WORK_GROUP_SIZE);
    size_t sizes[3] = {0};
    OK(urDeviceGetInfo(fixture.device, UR_DEVICE_INFO_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes,
                       NULL));
    for (int d = 0; d < 3; d++) {
        assert_in_range(sizes[d], 1, most);
    }
    assert_true(DEVICE_INFO(size_t, MAX_PARAMETER_SIZE) >= 256);
    assert_true(DEVICE_INFO(uint32_t, EXECUTION_CAPABILITIES) &
                UR_DEVICE_EXEC_CAPABILITY_FLAG_KERNEL);
}

TEST(memory_limits_are_consistent) {
    uint64_t total = DEVICE_INFO(uint64_t, GLOBAL_MEM_SIZE);
    assert_in_range(DEVICE_INFO(uint64_t, MAX_MEM_ALLOC_SIZE), MIB, total);
    assert_in_range(DEVICE_INFO(uint64_t, LOCAL_MEM_SIZE), KIB, total);
    uint32_t alignment_bits = DEVICE_INFO(uint32_t, MEM_BASE_ADDR_ALIGN);
    assert_true(alignment_bits >= 8 && is_power_of_two(alignment_bits));
    uint64_t free_bytes = 0;
    urDeviceGetInfo(fixture.device, UR_DEVICE_INFO_GLOBAL_MEM_FREE, sizeof free_bytes, &free_bytes,
                    NULL);
    assert_true(free_bytes <= total);
}

TEST(precisions_agree_with_extensions) {
    const char *extensions = DEVICE_TEXT(EXTENSIONS);
    assert_true(DEVICE_INFO(uint32_t, SINGLE_FP_CONFIG) &
                UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST);
    assert_int_equal(DEVICE_INFO(uint32_t, DOUBLE_FP_CONFIG) != 0,
                     strstr(extensions, "cl_khr_fp64") != NULL);
}

TEST(flag_answers_hold_only_defined_bits) {
    assert_false(DEVICE_INFO(uint32_t, QUEUE_PROPERTIES) & UR_QUEUE_FLAGS_MASK);
    assert_false(DEVICE_INFO(uint32_t, SINGLE_FP_CONFIG) & UR_DEVICE_FP_CAPABILITY_FLAGS_MASK);
    assert_false(DEVICE_INFO(uint32_t, KERNEL_LAUNCH_CAPABILITIES) &
                 UR_KERNEL_LAUNCH_PROPERTIES_FLAGS_MASK);
    assert_true(DEVICE_INFO(uint32_t, ATOMIC_MEMORY_ORDER_CAPABILITIES) &
                UR_MEMORY_ORDER_CAPABILITY_FLAG_RELAXED);
    for (ur_device_info_t query = UR_DEVICE_INFO_USM_HOST_SUPPORT;
         query <= UR_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT; query++) {
        uint32_t access = QUERY(uint32_t, urDeviceGetInfo, fixture.device, query);
        assert_false(access & UR_DEVICE_USM_ACCESS_CAPABILITY_FLAGS_MASK);
        assert_true(access == 0 || (access & UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS));
    }
}

TEST(is_listed_under_its_type_alone) {
    ur_device_type_t own_type = DEVICE_INFO(ur_device_type_t, TYPE);
    for (ur_device_type_t type = UR_DEVICE_TYPE_ALL; type <= UR_DEVICE_TYPE_FPGA; type++) {
        describe_case("type %d", type);
        uint32_t count = 0;
        OK(urDeviceGet(fixture.platform, type, 0, NULL, &count));
        ur_device_handle_t *devices = scratch((count + 1) * sizeof *devices);
        if (count) {
            OK(urDeviceGet(fixture.platform, type, count + 1, devices, NULL));
        }
        int appearances = 0;
        for (uint32_t i = 0; i < count; i++) {
            appearances += devices[i] == fixture.device;
        }
        CHECK(appearances == (type == UR_DEVICE_TYPE_ALL || type == own_type), "listed %d times",
              appearances);
        assert_null(devices[count]);
    }
}

TEST(root_device_survives_extra_releases) {
    OK(urDeviceRetain(fixture.device));
    for (int i = 0; i < 5; i++) {
        OK(urDeviceRelease(fixture.device));
    }
    assert_string_not_equal(DEVICE_TEXT(NAME), "");
    check_runtime_works();
}

TEST(clocks_advance) {
    uint64_t device[2] = {0};
    uint64_t host[2] = {0};
    OK(urDeviceGetGlobalTimestamps(fixture.device, &device[0], &host[0]));
    pause_briefly(0);
    OK(urDeviceGetGlobalTimestamps(fixture.device, &device[1], NULL));
    OK(urDeviceGetGlobalTimestamps(fixture.device, NULL, &host[1]));
    assert_true(device[1] > device[0]);
    assert_true(host[1] > host[0]);
}

TEST(selects_no_binary_for_another_machine) {
    ur_device_binary_t binary = {UR_STRUCTURE_TYPE_DEVICE_BINARY, NULL, "pdp11"};
    uint32_t selected = 0;
    REFUSED(INVALID_BINARY, urDeviceSelectBinary(fixture.device, &binary, 1, &selected));
}

TEST(selects_the_binary_of_its_backend) {
    static const char *const targets[] = {
        [UR_BACKEND_CUDA] = UR_DEVICE_BINARY_TARGET_NVPTX64,
        [UR_BACKEND_HIP] = UR_DEVICE_BINARY_TARGET_AMDGCN,
        [UR_BACKEND_LEVEL_ZERO] = UR_DEVICE_BINARY_TARGET_SPIRV64,
        [UR_BACKEND_OPENCL] = UR_DEVICE_BINARY_TARGET_SPIRV64,
    };
    ur_backend_t backend =
        QUERY(ur_backend_t, urAdapterGetInfo, fixture.adapter, UR_ADAPTER_INFO_BACKEND);
    if (backend >= COUNT_OF(targets) ||
        (backend == UR_BACKEND_OPENCL && !DEVICE_TEXT(IL_VERSION)[0])) {
        unsupported("the device runs none of DPC++'s targets");
    }
    // libsycl leaves stype at 0.
    ur_device_binary_t binaries[] = {{0, NULL, "pdp11"}, {0, NULL, targets[backend]}};
    uint32_t selected = 0;
    OK(urDeviceSelectBinary(fixture.device, binaries, 2, &selected));
    assert_int_equal(selected, 1);
}

YOKE_TEST(newer_answers_agree_with_older_ones) {
    size_t counts[3];
    OK(urDeviceGetInfo(fixture.device, UR_DEVICE_INFO_MAX_WORK_GROUPS_3D, sizeof counts, counts,
                       NULL));
    assert_int_equal(
        DEVICE_INFO(size_t, MAX_WORK_GROUPS),
        saturating_multiply_add(saturating_multiply_add(counts[0], counts[1], 0), counts[2], 0));
    assert_int_equal(DEVICE_INFO(uint32_t, NATIVE_VECTOR_WIDTH_LONG_LONG),
                     DEVICE_INFO(uint32_t, NATIVE_VECTOR_WIDTH_LONG));
    assert_int_equal(DEVICE_INFO(ur_bool_t, IS_INTEGRATED_GPU),
                     DEVICE_INFO(ur_device_type_t, TYPE) == UR_DEVICE_TYPE_GPU &&
                         DEVICE_INFO(ur_bool_t, HOST_UNIFIED_MEMORY));
    uint32_t count = 1;
    OK(urDeviceGet(fixture.platform, UR_DEVICE_TYPE_CUSTOM, 0, NULL, &count));
    assert_int_equal(count, 0);
}
