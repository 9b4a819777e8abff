// Drives the layer alone, over an adapter whose launches take exactly as long as it is told. Prints
// how many of them the adapter has had to time.
//
// Usage: short_kernels steady | no-events | profiled | foreign | growing | slowing
#include "layers/tracing/tracing.h"
#include "util/untimed_launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LAUNCHES 30000
#define SHORT 5000
#define LONG 1000000

struct ur_event_handle_t_ {
    uint64_t duration; // 0 when it was not timed.
};

static struct ur_event_handle_t_ events[LAUNCHES];
static size_t launch_count;
static size_t timed_count;
static uint64_t duration;
static const char *scenario;

static bool is(const char *name) {
    return strcmp(scenario, name) == 0;
}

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

static ur_result_t describe_device(ur_device_handle_t device, ur_device_info_t query, size_t size,
                                   void *value, size_t *size_out) {
    (void)device, (void)size_out;
    if (query != DEVICE_INFO_TAKES_UNTIMED_LAUNCHES || is("foreign")) {
        return UR_RESULT_ERROR_INVALID_ENUMERATION;
    }
    memcpy(value, &(ur_bool_t){true}, size);
    return UR_RESULT_SUCCESS;
}

static ur_result_t launch(bool is_untimed, ur_event_handle_t *event) {
    if (is_untimed && is("foreign")) {
        return UR_RESULT_ERROR_INVALID_ENUMERATION;
    }
    if (event) {
        *event = &events[launch_count++];
        (*event)->duration = is_untimed ? 0 : duration;
        timed_count += !is_untimed;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t launch_with_list(ur_queue_handle_t queue, ur_kernel_handle_t kernel,
                                    uint32_t dimensions, const size_t *offset, const size_t *global,
                                    const size_t *local, uint32_t count,
                                    const ur_kernel_launch_property_t *list, uint32_t wait_count,
                                    const ur_event_handle_t *waits, ur_event_handle_t *event) {
    (void)queue, (void)kernel, (void)dimensions, (void)offset, (void)global, (void)local;
    (void)wait_count, (void)waits;
    return launch(count > 0 && list->id == LAUNCH_PROPERTY_ID_UNTIMED, event);
}

static ur_result_t launch_with_chain(ur_queue_handle_t queue, ur_kernel_handle_t kernel,
                                     uint32_t dimensions, const size_t *offset,
                                     const size_t *global, const size_t *local,
                                     const ur_kernel_launch_ext_properties_t *chain,
                                     uint32_t wait_count, const ur_event_handle_t *waits,
                                     ur_event_handle_t *event) {
    (void)queue, (void)kernel, (void)dimensions, (void)offset, (void)global, (void)local;
    (void)wait_count, (void)waits;
    const ur_base_properties_t *second = chain ? chain->pNext : NULL;
    return launch(second && second->stype == STRUCTURE_TYPE_UNTIMED_LAUNCH, event);
}

static ur_result_t launch_carrying(ur_queue_handle_t queue, ur_kernel_handle_t kernel,
                                   uint32_t dimensions, const size_t *offset, const size_t *global,
                                   const size_t *local, uint32_t count,
                                   const ur_exp_kernel_arg_properties_t *arguments,
                                   const ur_kernel_launch_ext_properties_t *chain,
                                   uint32_t wait_count, const ur_event_handle_t *waits,
                                   ur_event_handle_t *event) {
    (void)count, (void)arguments;
    return launch_with_chain(queue, kernel, dimensions, offset, global, local, chain, wait_count,
                             waits, event);
}

static ur_result_t get_status(ur_event_handle_t event, ur_event_info_t query, size_t size,
                              void *value, size_t *size_out) {
    (void)event, (void)query, (void)size_out;
    memcpy(value, &(ur_event_status_t){UR_EVENT_STATUS_COMPLETE}, size);
    return UR_RESULT_SUCCESS;
}

static ur_result_t get_time(ur_event_handle_t event, ur_profiling_info_t query, size_t size,
                            void *value, size_t *size_out) {
    (void)size_out;
    memcpy(value, &(uint64_t){query == UR_PROFILING_INFO_COMMAND_END ? event->duration : 0}, size);
    return event->duration > 0 ? UR_RESULT_SUCCESS : UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE;
}

static ur_result_t leave_event(ur_event_handle_t event) {
    (void)event;
    return UR_RESULT_SUCCESS;
}

static const struct api_table adapter = {
    .Queue.pfnCreate = create_queue,
    .Kernel.pfnCreate = create_kernel,
    .Device.pfnGetInfo = describe_device,
    .Enqueue = {.pfnKernelLaunch = launch_with_list, .pfnKernelLaunch2026 = launch_with_chain},
    .EnqueueExp.pfnKernelLaunchWithArgsExp = launch_carrying,
    .Event = {.pfnGetInfo = get_status,
              .pfnGetProfilingInfo = get_time,
              .pfnRetain = leave_event,
              .pfnRelease = leave_event},
};

static ur_result_t launch_in_form(const struct api_table *layer, size_t form,
                                  ur_queue_handle_t queue, ur_kernel_handle_t kernel, size_t items,
                                  ur_event_handle_t *event) {
    static const ur_kernel_launch_ext_properties_t empty = {
        .stype = UR_STRUCTURE_TYPE_KERNEL_LAUNCH_EXT_PROPERTIES};
    if (form == 0) {
        return layer->Enqueue.pfnKernelLaunch(queue, kernel, 1, NULL, &items, NULL, 0, NULL, 0,
                                              NULL, event);
    }
    return form == 1 ? layer->Enqueue.pfnKernelLaunch2026(queue, kernel, 1, NULL, &items, NULL,
                                                          NULL, 0, NULL, event)
                     : layer->EnqueueExp.pfnKernelLaunchWithArgsExp(
                           queue, kernel, 1, NULL, &items, NULL, 0, NULL, &empty, 0, NULL, event);
}

int main(int count, char **arguments) {
    const struct api_table *layer = NULL;
    tracing_layer.start(&(struct layer_request){0}, &adapter, &layer);
    if (count < 2 || !layer) {
        return EXIT_FAILURE;
    }
    scenario = arguments[1];
    ur_queue_properties_t properties = {.stype = UR_STRUCTURE_TYPE_QUEUE_PROPERTIES,
                                        .flags =
                                            is("profiled") ? UR_QUEUE_FLAG_PROFILING_ENABLE : 0};
    ur_queue_handle_t queue = NULL;
    ur_kernel_handle_t kernel = NULL;
    layer->Queue.pfnCreate(NULL, NULL, &properties, &queue);
    layer->Kernel.pfnCreate(NULL, "step", &kernel);
    for (size_t i = 0; i < LAUNCHES; i++) {
        bool is_large = is("growing") && i == LAUNCHES / 2;
        duration = is_large || (is("slowing") && i >= LAUNCHES / 2) ? LONG : SHORT;
        ur_event_handle_t event;
        if (launch_in_form(layer, i % 3, queue, kernel, is_large ? 1000000 : 64,
                           is("no-events") ? NULL : &event) != UR_RESULT_SUCCESS) {
            return EXIT_FAILURE;
        }
    }
    tracing_layer.stop();
    printf("%zu\n", timed_count);
    return EXIT_SUCCESS;
}
