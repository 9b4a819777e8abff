#include "layers/tracing/untimed_property.h"

#include "util/untimed_launch.h"

static const ur_kernel_launch_property_t in_list = {.id = LAUNCH_PROPERTY_ID_UNTIMED};
static const ur_base_properties_t in_chain = {.stype = STRUCTURE_TYPE_UNTIMED_LAUNCH};
static const ur_kernel_launch_ext_properties_t chain = {
    .stype = UR_STRUCTURE_TYPE_KERNEL_LAUNCH_EXT_PROPERTIES, .pNext = (void *)&in_chain};

bool untimed_property_is_taken(ur_device_handle_t device) {
    ur_bool_t is_taken = false;
    tracing.next->Device.pfnGetInfo(device, DEVICE_INFO_TAKES_UNTIMED_LAUNCHES, sizeof is_taken,
                                    &is_taken, NULL);
    return is_taken;
}

// Null for the form that has a list.
static const ur_kernel_launch_ext_properties_t **chain_of(struct call *launch) {
    switch ((unsigned)launch->function) {
    case UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH_2026:
        return &ARGUMENT(launch, enqueue_kernel_launch_2026, launchPropList);
    case UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH_WITH_ARGS_EXP:
        return &ARGUMENT(launch, enqueue_kernel_launch_with_args_exp, launchPropList);
    default:
        return NULL;
    }
}

bool untimed_property_add(struct call *launch) {
    const ur_kernel_launch_ext_properties_t **first = chain_of(launch);
    if (first) {
        launch->launch.properties = *first;
        if (*first && ((*first)->flags != 0 || (*first)->pNext)) {
            return false;
        }
        *first = &chain;
        return true;
    }
    if (ARGUMENT(launch, enqueue_kernel_launch, numPropsInLaunchPropList) > 0) {
        return false;
    }
    launch->launch.properties = ARGUMENT(launch, enqueue_kernel_launch, launchPropList);
    ARGUMENT(launch, enqueue_kernel_launch, numPropsInLaunchPropList) = 1;
    ARGUMENT(launch, enqueue_kernel_launch, launchPropList) = &in_list;
    return true;
}

void untimed_property_remove(struct call *launch) {
    const ur_kernel_launch_ext_properties_t **first = chain_of(launch);
    if (first) {
        *first = launch->launch.properties;
    } else {
        ARGUMENT(launch, enqueue_kernel_launch, numPropsInLaunchPropList) = 0;
        ARGUMENT(launch, enqueue_kernel_launch, launchPropList) = launch->launch.properties;
    }
}
