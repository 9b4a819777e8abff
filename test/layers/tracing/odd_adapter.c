// Drives the layer alone, over an adapter that no real one can be made to be: its kernel has any
// name, its clock is far from the host's, and its commands overlap, fail or never end.
//
// Usage: odd_adapter KERNEL_NAME [no-clock | forms]
#include "layers/tracing/tracing.h"
#include "util/clock.h"
#include "util/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CLOCK_SKEW UINT64_C(0x7000000000000000)
#define DELAY 5000000
#define DURATION 2000000000

struct ur_event_handle_t_ {
    uint64_t queued;
    ur_event_status_t status;
    int references;
};

static struct ur_event_handle_t_ events[] = {
    {.status = UR_EVENT_STATUS_COMPLETE},
    {.status = UR_EVENT_STATUS_ERROR},
    {.status = UR_EVENT_STATUS_RUNNING},
    {.status = UR_EVENT_STATUS_COMPLETE},
};
static size_t launch_count;
static bool has_clock;

static ur_result_t create_queue(ur_context_handle_t context, ur_device_handle_t device,
                                const ur_queue_properties_t *properties, ur_queue_handle_t *queue) {
    (void)context, (void)device, (void)properties;
    *queue = (ur_queue_handle_t)0x100;
    return UR_RESULT_SUCCESS;
}

static ur_result_t create_kernel(ur_program_handle_t program, const char *name,
                                 ur_kernel_handle_t *kernel) {
    (void)program, (void)name;
    *kernel = (ur_kernel_handle_t)0x200;
    return UR_RESULT_SUCCESS;
}

static ur_result_t set_value(ur_kernel_handle_t kernel, uint32_t index, size_t size,
                             const ur_kernel_arg_value_properties_t *properties,
                             const void *value) {
    (void)kernel, (void)index, (void)size, (void)properties, (void)value;
    return UR_RESULT_SUCCESS;
}

static ur_result_t launch(ur_queue_handle_t queue, ur_kernel_handle_t kernel, uint32_t dimensions,
                          const size_t *offset, const size_t *global, const size_t *local,
                          uint32_t property_count, const ur_kernel_launch_property_t *properties,
                          uint32_t wait_count, const ur_event_handle_t *waits,
                          ur_event_handle_t *event) {
    (void)queue, (void)kernel, (void)dimensions, (void)offset, (void)global, (void)local;
    (void)property_count, (void)properties, (void)wait_count, (void)waits;
    if (event) {
        *event = &events[launch_count++];
        (*event)->queued = clock_now() + CLOCK_SKEW;
        (*event)->references = 1;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t get_status(ur_event_handle_t event, ur_event_info_t query, size_t size,
                              void *value, size_t *size_out) {
    (void)query, (void)size_out;
    memcpy(value, &event->status, size);
    return UR_RESULT_SUCCESS;
}

static ur_result_t get_time(ur_event_handle_t event, ur_profiling_info_t query, size_t size,
                            void *value, size_t *size_out) {
    (void)size_out;
    uint64_t time = event->queued + (query >= UR_PROFILING_INFO_COMMAND_START ? DELAY : 0) +
                    (query == UR_PROFILING_INFO_COMMAND_END ? DURATION : 0);
    memcpy(value, &time, size);
    return UR_RESULT_SUCCESS;
}

static ur_result_t release_event(ur_event_handle_t event) {
    event->references--;
    return UR_RESULT_SUCCESS;
}

static ur_result_t read_clocks(ur_device_handle_t device, uint64_t *device_time,
                               uint64_t *host_time) {
    (void)device, (void)host_time;
    *device_time = clock_now() + CLOCK_SKEW;
    return has_clock ? UR_RESULT_SUCCESS : UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

static ur_result_t get_name(ur_device_handle_t device, ur_device_info_t query, size_t size,
                            void *value, size_t *size_out) {
    (void)device, (void)query, (void)size_out;
    snprintf(value, size, "odd \"device\"\n");
    return UR_RESULT_SUCCESS;
}

static ur_result_t launch_later(ur_queue_handle_t queue, ur_kernel_handle_t kernel,
                                uint32_t dimensions, const size_t *offset, const size_t *global,
                                const size_t *local, const ur_kernel_launch_ext_properties_t *chain,
                                uint32_t wait_count, const ur_event_handle_t *waits,
                                ur_event_handle_t *event) {
    (void)chain;
    return launch(queue, kernel, dimensions, offset, global, local, 0, NULL, wait_count, waits,
                  event);
}

static ur_result_t launch_carrying(ur_queue_handle_t queue, ur_kernel_handle_t kernel,
                                   uint32_t dimensions, const size_t *offset, const size_t *global,
                                   const size_t *local, uint32_t count,
                                   const ur_exp_kernel_arg_properties_t *arguments,
                                   const ur_kernel_launch_ext_properties_t *chain,
                                   uint32_t wait_count, const ur_event_handle_t *waits,
                                   ur_event_handle_t *event) {
    (void)arguments;
    return count == 1 ? UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE
                      : launch_later(queue, kernel, dimensions, offset, global, local, chain,
                                     wait_count, waits, event);
}

static const struct api_table adapter = {
    .Queue.pfnCreate = create_queue,
    .Kernel = {.pfnCreate = create_kernel, .pfnSetArgValue = set_value},
    .Enqueue = {.pfnKernelLaunch = launch, .pfnKernelLaunch2026 = launch_later},
    .EnqueueExp.pfnKernelLaunchWithArgsExp = launch_carrying,
    .Event = {.pfnGetInfo = get_status,
              .pfnGetProfilingInfo = get_time,
              .pfnRelease = release_event},
    .Device = {.pfnGetGlobalTimestamps = read_clocks, .pfnGetInfo = get_name},
};

static void launch_in_every_form(const struct api_table *layer, ur_queue_handle_t queue,
                                 ur_kernel_handle_t kernel) {
    const size_t global[] = {64, 32};
    const size_t local[] = {16, 4};
    ur_kernel_launch_workgroup_property_t memory = {
        UR_STRUCTURE_TYPE_KERNEL_LAUNCH_WORKGROUP_PROPERTY, NULL, 96};
    ur_kernel_launch_cluster_property_t cluster = {
        UR_STRUCTURE_TYPE_KERNEL_LAUNCH_CLUSTER_PROPERTY, &memory, {2, 1, 1}};
    const ur_kernel_launch_ext_properties_t chain = {UR_STRUCTURE_TYPE_KERNEL_LAUNCH_EXT_PROPERTIES,
                                                     &cluster, UR_KERNEL_LAUNCH_FLAG_COOPERATIVE};
    const ur_exp_kernel_arg_properties_t carried[] = {
        {.type = UR_EXP_KERNEL_ARG_TYPE_VALUE,
         .index = 4,
         .size = 4,
         .value.value = &(float){1.5F}},
        {.type = UR_EXP_KERNEL_ARG_TYPE_POINTER, .index = 0, .value.pointer = (void *)0x300},
        {.type = UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ,
         .index = 1,
         .value.memObjTuple = {(void *)0x400, UR_MEM_FLAG_READ_ONLY}},
        {.type = UR_EXP_KERNEL_ARG_TYPE_LOCAL, .index = 2, .size = 128},
        {.type = UR_EXP_KERNEL_ARG_TYPE_SAMPLER, .index = 3, .value.sampler = (void *)0x500},
    };
    const ur_exp_kernel_arg_properties_t unreadable = {.size = 4, .value.value = (void *)8};
    events[1].status = events[2].status = UR_EVENT_STATUS_COMPLETE;
    layer->Enqueue.pfnKernelLaunch(queue, kernel, 2, NULL, global, local, 0, NULL, 0, NULL, NULL);
    layer->Enqueue.pfnKernelLaunch2026(queue, kernel, 2, NULL, global, local, &chain, 0, NULL,
                                       NULL);
    layer->EnqueueExp.pfnKernelLaunchWithArgsExp(queue, kernel, 2, NULL, global, local,
                                                 COUNT_OF(carried), carried, &chain, 0, NULL, NULL);
    layer->EnqueueExp.pfnKernelLaunchWithArgsExp(queue, kernel, 2, NULL, global, local, 1,
                                                 &unreadable, NULL, 0, NULL, NULL);
    // The releases number these differently.
    layer->Device.pfnGetInfo(NULL, UR_DEVICE_INFO_XE_STACK_COUNT, 0, NULL, NULL);
    layer->Device.pfnGetInfo(NULL, UR_DEVICE_INFO_MAX_WORK_GROUPS, 0, NULL, NULL);
}

int main(int count, char **arguments) {
    bool has_every_form = count > 2 && strcmp(arguments[2], "forms") == 0;
    has_clock = count < 3 || has_every_form;
    const struct api_table *layer = NULL;
    tracing_layer.start(&(struct layer_request){.names = getenv("UR_ENABLE_LAYERS") != NULL},
                        &adapter, &layer);
    if (count < 2 || !layer) {
        return EXIT_FAILURE;
    }
    ur_queue_handle_t queue = NULL;
    ur_kernel_handle_t kernel = NULL;
    layer->Queue.pfnCreate(NULL, NULL, NULL, &queue);
    layer->Kernel.pfnCreate(NULL, arguments[1], &kernel);
    layer->Kernel.pfnSetArgValue(kernel, 0, sizeof(int32_t), NULL, &(int32_t){-7});
    layer->Kernel.pfnSetArgValue(kernel, 1, sizeof(double), NULL, &(double){2.5});
    layer->Kernel.pfnSetArgValue(kernel, 3, 3, NULL, "abc");
    if (has_every_form) {
        launch_in_every_form(layer, queue, kernel);
    }
    for (size_t i = 0; i < COUNT_OF(events) && !has_every_form; i++) {
        layer->Enqueue.pfnKernelLaunch(queue, kernel, 2, NULL, (size_t[]){64, 32},
                                       (size_t[]){16, 4}, 0, NULL, 0, NULL, NULL);
    }
    tracing_layer.stop();
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        if (events[i].references != 0) {
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
