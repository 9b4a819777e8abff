// A device does what it claims, and refuses what it does not.
#include "test/conformance/fixture/fixture.h"

static void check_launch_property(ur_kernel_launch_properties_flag_t capability,
                                  ur_kernel_launch_property_t property) {
    bool is_claimed = DEVICE_INFO(uint32_t, KERNEL_LAUNCH_CAPABILITIES) & capability;
    uint32_t *words = new_words(128);
    ur_kernel_handle_t add = KERNEL("add", POINTER(words), U32(1));
    check_result(HERE, "a launch with the property",
                 LAUNCH(fixture.queue, add, .global = {128}, .local = {32}, .property = &property),
                 is_claimed ? UR_RESULT_SUCCESS : UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
    WORDS_ARE(download(words, 128 * WORD), 128, is_claimed, 0);
}

TEST(clusters) {
    check_launch_property(
        UR_KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION,
        (ur_kernel_launch_property_t){UR_KERNEL_LAUNCH_PROPERTY_ID_CLUSTER_DIMENSION,
                                      {.clusterDim = {2, 1, 1}}});
}

TEST(scratch_memory_for_groups) {
    check_launch_property(
        UR_KERNEL_LAUNCH_PROPERTIES_FLAG_WORK_GROUP_MEMORY,
        (ur_kernel_launch_property_t){UR_KERNEL_LAUNCH_PROPERTY_ID_WORK_GROUP_MEMORY,
                                      {.workgroup_mem_size = 512}});
}

TEST(images) {
    REQUIRE(IMAGE_SUPPORT);
    ur_image_format_t format = {UR_IMAGE_CHANNEL_ORDER_RGBA, UR_IMAGE_CHANNEL_TYPE_FLOAT};
    ur_image_desc_t description = {.stype = UR_STRUCTURE_TYPE_IMAGE_DESC,
                                   .type = UR_MEM_TYPE_IMAGE2D,
                                   .width = 8,
                                   .height = 8,
                                   .depth = 1};
    OK(urMemImageCreate(fixture.context, UR_MEM_FLAG_READ_WRITE, &format, &description, NULL,
                        kept_slot(KIND_BUFFER)));
}

TEST(pools) {
    REQUIRE(USM_POOL_SUPPORT);
    ur_usm_pool_desc_t description = {UR_STRUCTURE_TYPE_USM_POOL_DESC, NULL, 0};
    ur_usm_pool_handle_t pool = NULL;
    OK(urUSMPoolCreate(fixture.context, &description, &pool));
    OK(urUSMPoolRelease(pool));
}

TEST(virtual_memory) {
    REQUIRE(VIRTUAL_MEMORY_SUPPORT);
    assert_true(
        is_power_of_two(QUERY(size_t, urVirtualMemGranularityGetInfo, fixture.context,
                              fixture.device, MIB, UR_VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM)));
}

YOKE_TEST(variables_are_refused_unless_claimed) {
    if (DEVICE_INFO(ur_bool_t, GLOBAL_VARIABLE_SUPPORT)) {
        unsupported("the device has global variables");
    }
    ur_program_handle_t program = suite_program();
    void *bytes = NULL;
    REFUSED(UNSUPPORTED_FEATURE,
            urProgramGetGlobalVariablePointer(fixture.device, program, "table", NULL, &bytes));
    REFUSED(UNSUPPORTED_FEATURE, urEnqueueDeviceGlobalVariableRead(fixture.queue, program, "table",
                                                                   true, 1, 0, &bytes, NO_EVENTS));
    REFUSED(UNSUPPORTED_FEATURE, urEnqueueDeviceGlobalVariableWrite(fixture.queue, program, "table",
                                                                    true, 1, 0, &bytes, NO_EVENTS));
}

YOKE_TEST(constants_are_refused_unless_claimed) {
    const ur_specialization_constant_info_t constant = {0, WORD, &(uint32_t){1}};
    if (!DEVICE_INFO(ur_bool_t, PROGRAM_SET_SPECIALIZATION_CONSTANTS)) {
        ur_program_handle_t program = new_program(fixture.context, "YOKE_KERNEL(empty) {}");
        REFUSED(UNSUPPORTED_FEATURE, urProgramSetSpecializationConstants(program, 1, &constant));
    }
    if (!DEVICE_INFO(ur_bool_t, KERNEL_SET_SPECIALIZATION_CONSTANTS)) {
        ur_kernel_handle_t kernel = new_kernel(suite_program(), "add");
        REFUSED(UNSUPPORTED_FEATURE, urKernelSetSpecializationConstants(kernel, 1, &constant));
    }
}
