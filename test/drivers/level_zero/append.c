// The commands, and the rules of each.
#include "test/drivers/level_zero/command_list.h"

ze_result_t driver_CommandListAppendBarrier(ze_command_list_handle_t list, ze_event_handle_t signal,
                                            uint32_t wait_count, ze_event_handle_t *waits) {
    return command_list_append(list, &(struct operation){.kind = OPERATION_BARRIER}, signal,
                               wait_count, waits);
}

ze_result_t driver_CommandListAppendMemoryCopy(ze_command_list_handle_t list, void *to,
                                               const void *from, size_t size,
                                               ze_event_handle_t signal, uint32_t wait_count,
                                               ze_event_handle_t *waits) {
    const struct operation copy = {.kind = OPERATION_COPY,
                                   .to = {.start = to},
                                   .from = {.start = (char *)from},
                                   .width = size,
                                   .height = 1,
                                   .depth = 1};
    return command_list_append(list, &copy, signal, wait_count, waits);
}

static struct region region_of(const void *base, const ze_copy_region_t *region, size_t row_pitch,
                               size_t slice_pitch) {
    return (struct region){.start = (char *)base + region->originZ * slice_pitch +
                                    region->originY * row_pitch + region->originX,
                           .row_pitch = row_pitch,
                           .slice_pitch = slice_pitch};
}

ze_result_t driver_CommandListAppendMemoryCopyRegion(
    ze_command_list_handle_t list, void *to, const ze_copy_region_t *to_region, uint32_t to_pitch,
    uint32_t to_slice_pitch, const void *from, const ze_copy_region_t *from_region,
    uint32_t from_pitch, uint32_t from_slice_pitch, ze_event_handle_t signal, uint32_t wait_count,
    ze_event_handle_t *waits) {
    RULE(to_region->width == from_region->width && to_region->height == from_region->height &&
             to_region->depth == from_region->depth,
         INVALID_ARGUMENT);
    RULE(to_region->width > 0 && to_region->height > 0, INVALID_ARGUMENT);
    RULE(to_pitch >= to_region->width && from_pitch >= from_region->width, INVALID_ARGUMENT);
    const struct operation copy = {
        .kind = OPERATION_COPY,
        .to = region_of(to, to_region, to_pitch, to_slice_pitch),
        .from = region_of(from, from_region, from_pitch, from_slice_pitch),
        .width = to_region->width,
        .height = to_region->height,
        .depth = size_max(1, to_region->depth),
    };
    return command_list_append(list, &copy, signal, wait_count, waits);
}

ze_result_t driver_CommandListAppendMemoryFill(ze_command_list_handle_t list, void *to,
                                               const void *pattern, size_t pattern_size,
                                               size_t size, ze_event_handle_t signal,
                                               uint32_t wait_count, ze_event_handle_t *waits) {
    RULE(is_power_of_two(pattern_size) && pattern_size <= LARGEST_PATTERN, INVALID_SIZE);
    RULE(size > 0 && size % pattern_size == 0, INVALID_SIZE);
    RULE((uintptr_t)to % pattern_size == 0, UNSUPPORTED_ALIGNMENT);
    const struct operation fill = {.kind = OPERATION_FILL,
                                   .to = {.start = to},
                                   .width = size,
                                   .height = 1,
                                   .depth = 1,
                                   .pattern = pattern,
                                   .pattern_size = pattern_size};
    return command_list_append(list, &fill, signal, wait_count, waits);
}

ze_result_t driver_CommandListAppendMemoryPrefetch(ze_command_list_handle_t list,
                                                   const void *memory, size_t size) {
    const struct operation hint = {.kind = OPERATION_HINT,
                                   .to = {.start = (char *)memory},
                                   .width = size,
                                   .height = 1,
                                   .depth = 1};
    return command_list_append(list, &hint, NULL, 0, NULL);
}

ze_result_t driver_CommandListAppendMemAdvise(ze_command_list_handle_t list,
                                              ze_device_handle_t device, const void *memory,
                                              size_t size, ze_memory_advice_t advice) {
    (void)device;
    RULE(advice <= ZE_MEMORY_ADVICE_BIAS_UNCACHED || !driver.is_old, INVALID_ENUMERATION);
    return driver_CommandListAppendMemoryPrefetch(list, memory, size);
}

static ze_result_t append_launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                                 const ze_group_count_t *groups, bool cooperative,
                                 ze_event_handle_t signal, uint32_t wait_count,
                                 ze_event_handle_t *waits) {
    RULE(list->group >= (cooperative ? GROUP_COOPERATIVE : GROUP_COMPUTE),
         INVALID_COMMAND_LIST_TYPE);
    if (list->recording == NULL) {
        if (level_zero_counters.refuses_launches) {
            return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
        }
        level_zero_counters.launches++;
    }
    struct operation launch = {.kind = OPERATION_LAUNCH};
    ze_result_t result =
        dispatch_prepare(kernel, list->device, groups, cooperative, &launch.dispatch);
    if (result != ZE_RESULT_SUCCESS) {
        return result;
    }
    result = command_list_append(list, &launch, signal, wait_count, waits);
    if (result != ZE_RESULT_SUCCESS) {
        dispatch_deinit(&launch.dispatch);
    }
    return result;
}

ze_result_t driver_CommandListAppendLaunchKernel(ze_command_list_handle_t list,
                                                 ze_kernel_handle_t kernel,
                                                 const ze_group_count_t *groups,
                                                 ze_event_handle_t signal, uint32_t wait_count,
                                                 ze_event_handle_t *waits) {
    return append_launch(list, kernel, groups, false, signal, wait_count, waits);
}

ze_result_t driver_CommandListAppendLaunchCooperativeKernel(
    ze_command_list_handle_t list, ze_kernel_handle_t kernel, const ze_group_count_t *groups,
    ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits) {
    return append_launch(list, kernel, groups, true, signal, wait_count, waits);
}
