#include "test/drivers/cuda/calls.h"
#include "test/drivers/cuda/output.h"
#include "test/drivers/cuda/record.h"
#include "test/drivers/cuda/simulator.h"
#include "test/drivers/cuda/stream.h"
#include "test/drivers/cuda/texture.h"

static void take_census(struct simulator_census *census) {
    pthread_mutex_lock(&simulator.lock);
    *census = (struct simulator_census){
        .streams = simulator.live[OBJECT_STREAM],
        .events = simulator.live[OBJECT_EVENT],
        .modules = simulator.live[OBJECT_MODULE] + simulator.live[OBJECT_LINK],
        .graphs = simulator.live[OBJECT_GRAPH] + simulator.live[OBJECT_EXECUTABLE],
        .allocations = simulator.live[OBJECT_ALLOCATION] + simulator.live[OBJECT_SURFACE] +
                       simulator.live[OBJECT_TEXTURE] + simulator.live[OBJECT_MIPMAP],
        .imports = simulator.live[OBJECT_EXTERNAL_MEMORY] + simulator.live[OBJECT_SEMAPHORE],
        .abandoned = simulator.abandoned,
    };
    for (int device = 0; is_device(device); device++) {
        CUcontext context = &simulator.contexts[device];
        census->has_context[device] = context->references > 0;
        census->device_bytes[device] = context->used_bytes;
        census->contexts += context->references > 0;
        census->streams -= context->null_stream != NULL;
    }
    pthread_mutex_unlock(&simulator.lock);
}

static void plant_fault(int result) {
    pthread_mutex_lock(&simulator.lock);
    simulator.planted_fault = result;
    pthread_mutex_unlock(&simulator.lock);
}

static void plant_output(const char *text) {
    pthread_mutex_lock(&simulator.lock);
    output_plant(text);
    pthread_mutex_unlock(&simulator.lock);
}

static void set_kernel_time(uint64_t nanoseconds) {
    pthread_mutex_lock(&simulator.lock);
    simulator.kernel_time = nanoseconds;
    pthread_mutex_unlock(&simulator.lock);
}

static void set_paused(bool paused) {
    pthread_mutex_lock(&simulator.lock);
    simulator.paused = paused;
    pthread_cond_broadcast(&simulator.progress);
    pthread_mutex_unlock(&simulator.lock);
}

static void wait_for_devices(void) {
    pthread_mutex_lock(&simulator.lock);
    for (int device = 0; is_device(device); device++) {
        if (simulator.contexts[device].references > 0) {
            context_wait(&simulator.contexts[device]);
        }
    }
    pthread_mutex_unlock(&simulator.lock);
}

static bool last_launch(struct simulator_launch *launch) {
    pthread_mutex_lock(&simulator.lock);
    *launch = recorded_launch;
    pthread_mutex_unlock(&simulator.lock);
    return launch->function[0] != '\0';
}

static bool has_prefetched_to_host(void) {
    pthread_mutex_lock(&simulator.lock);
    bool was_to_host = simulator.has_prefetched_to_host;
    pthread_mutex_unlock(&simulator.lock);
    return was_to_host;
}

__attribute__((visibility("default"))) const struct simulator_control yoke_simulator_control = {
    .calls = calls_count,
    .census = take_census,
    .plan_failure = calls_plan_failure,
    .failures = calls_failures,
    .plant_fault = plant_fault,
    .plant_output = plant_output,
    .set_kernel_time = set_kernel_time,
    .pause = set_paused,
    .wait_for_devices = wait_for_devices,
    .shut_down = calls_shut_down,
    .last_launch = last_launch,
    .has_prefetched_to_host = has_prefetched_to_host,
    .find_view = texture_find_view,
};
