// Hardware queues. Each has a thread that takes its packets in order, one at a time.
#include "test/rigs/amd/hsa/memory.h"
#include "test/rigs/amd/hsa/runtime_kernels.h"
#include "test/rigs/amd/hsa/signals.h"
#include "test/rigs/omissions.h"
#include "util/clock.h"
#include "util/numbers.h"

#include <hsa/amd_hsa_queue.h>
#include <stdatomic.h>
#include <unistd.h>

#define PACKET_TYPE_MASK ((1 << HSA_PACKET_HEADER_WIDTH_TYPE) - 1)

// A kernel's descriptor starts with these.
struct kernel_descriptor {
    uint32_t local_bytes;
    uint32_t private_bytes;
    uint32_t argument_bytes;
};

union packet {
    uint16_t header;
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier;
    hsa_amd_barrier_value_packet_t value_barrier;
};

struct queue {
    amd_queue_t shared;
    hsa_agent_t agent;
    pthread_t thread;
    atomic_bool is_destroyed;
};

static atomic_ulong omitted_kernels;

unsigned long rig_omitted_commands(void) {
    return omitted_kernels;
}

static struct queue *queue_of(const hsa_queue_t *handle) {
    return (struct queue *)handle;
}

uint64_t hsa_queue_add_write_index_screlease(const hsa_queue_t *queue, uint64_t count) {
    return __atomic_fetch_add(&queue_of(queue)->shared.write_dispatch_id, count, __ATOMIC_SEQ_CST);
}

uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t *queue) {
    return __atomic_load_n(&queue_of(queue)->shared.write_dispatch_id, __ATOMIC_SEQ_CST);
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *queue) {
    return __atomic_load_n(&queue_of(queue)->shared.read_dispatch_id, __ATOMIC_SEQ_CST);
}

uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t *queue) {
    return hsa_queue_load_read_index_scacquire(queue);
}

static void record_launch(const struct queue *queue, const struct symbol *kernel,
                          const hsa_kernel_dispatch_packet_t *launch) {
    FILE *file = settings.launch_file;
    const struct kernel_descriptor *descriptor = (const void *)launch->kernel_object;
    const unsigned char *arguments = launch->kernarg_address;
    flockfile(file);
    fprintf(file,
            "{\"kernel\": \"%s\", \"gpu\": %u, \"global\": [%u, %u, %u], \"group\": [%u, %u, %u], "
            "\"local_bytes\": %u, \"cooperative\": %s, \"arguments\": \"",
            kernel->kernel_name, (unsigned)(queue->agent.handle - CPU_AGENT - 1),
            launch->grid_size_x, launch->grid_size_y, launch->grid_size_z, launch->workgroup_size_x,
            launch->workgroup_size_y, launch->workgroup_size_z, launch->group_segment_size,
            queue->shared.hsa_queue.type == HSA_QUEUE_TYPE_COOPERATIVE ? "true" : "false");
    for (uint32_t i = 0; i < descriptor->argument_bytes; i++) {
        fprintf(file, "%02x", arguments[i]);
    }
    fputs("\"}\n", file);
    fflush(file);
    funlockfile(file);
}

static void dispatch(const struct queue *queue, const hsa_kernel_dispatch_packet_t *launch) {
    const struct symbol *kernel = executable_find_kernel(launch->kernel_object);
    if (kernel == NULL) {
        fault("a kernel was launched whose code is not loaded");
    }
    if (runtime_kernel_run(kernel, launch->kernarg_address)) {
        return;
    }
    size_t items =
        (size_t)launch->workgroup_size_x * launch->workgroup_size_y * launch->workgroup_size_z;
    if (kernel->agent.handle != queue->agent.handle) {
        fault("%s was launched on another GPU than it was loaded on", kernel->kernel_name);
    }
    if (items == 0 || items > MAX_GROUP_SIZE || launch->group_segment_size > LOCAL_MEMORY_BYTES) {
        fault("%s was launched with groups of %zu items and %u bytes", kernel->kernel_name, items,
              launch->group_segment_size);
    }
    omitted_kernels++;
    if (settings.launch_file != NULL) {
        record_launch(queue, kernel, launch);
    }
    if (settings.kernel_microseconds > 0) {
        usleep(settings.kernel_microseconds);
    }
}

static void pass_barrier(const hsa_barrier_and_packet_t *barrier) {
    for (size_t i = 0; i < COUNT_OF(barrier->dep_signal); i++) {
        if (barrier->dep_signal[i].handle != 0) {
            hsa_signal_wait_scacquire(barrier->dep_signal[i], HSA_SIGNAL_CONDITION_EQ, 0,
                                      UINT64_MAX, HSA_WAIT_STATE_BLOCKED);
        }
    }
}

static void pass_value_barrier(const hsa_amd_barrier_value_packet_t *barrier) {
    if (barrier->header.AmdFormat != HSA_AMD_PACKET_TYPE_BARRIER_VALUE) {
        fault("AMD's packet of format %u is not known", barrier->header.AmdFormat);
    }
    signals_lock();
    while (barrier->signal.handle != 0 &&
           !condition_holds(barrier->cond, hsa_signal_load_relaxed(barrier->signal) & barrier->mask,
                            barrier->value)) {
        signals_await_change();
    }
    signals_unlock();
}

static int type_of(const union packet *packet) {
    return __atomic_load_n(&packet->header, __ATOMIC_ACQUIRE) & PACKET_TYPE_MASK;
}

// Gives the time at which its work began.
static uint64_t run_packet(const struct queue *queue, const union packet *packet) {
    uint64_t start = clock_now();
    switch (type_of(packet)) {
    case HSA_PACKET_TYPE_KERNEL_DISPATCH:
        dispatch(queue, &packet->dispatch);
        return start;
    case HSA_PACKET_TYPE_BARRIER_AND:
        pass_barrier(&packet->barrier);
        return clock_now();
    case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
        pass_value_barrier(&packet->value_barrier);
        return clock_now();
    default:
        fault("a packet of type %d is not known", type_of(packet));
    }
}

// Null once the queue is destroyed. Ringing the doorbell is a change of a signal.
static union packet *await_packet(const struct queue *queue, uint64_t index) {
    const hsa_queue_t *handle = &queue->shared.hsa_queue;
    union packet *packet = (union packet *)handle->base_address + index % handle->size;
    signals_lock();
    while (!queue->is_destroyed && (index >= hsa_queue_load_write_index_relaxed(handle) ||
                                    type_of(packet) == HSA_PACKET_TYPE_INVALID)) {
        signals_await_change();
    }
    signals_unlock();
    return queue->is_destroyed ? NULL : packet;
}

static void *run_queue(void *argument) {
    struct queue *queue = argument;
    union packet *packet;
    for (uint64_t index = 0; (packet = await_packet(queue, index)) != NULL; index++) {
        uint64_t start = run_packet(queue, packet);
        // Every kind of packet has it in the same place.
        hsa_signal_t completion = packet->dispatch.completion_signal;
        __atomic_store_n(&packet->header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELEASE);
        __atomic_store_n(&queue->shared.read_dispatch_id, index + 1, __ATOMIC_SEQ_CST);
        signal_complete(completion, start);
    }
    return NULL;
}

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*report)(hsa_status_t, hsa_queue_t *, void *), void *data,
                              uint32_t private_bytes, uint32_t local_bytes, hsa_queue_t **created) {
    (void)report, (void)data, (void)private_bytes, (void)local_bytes;
    static atomic_uint_fast64_t queue_count;
    const hsa_agent_t cpu = {CPU_AGENT};
    struct queue *queue = memory_allocate(cpu, sizeof *queue);
    union packet *packets = memory_allocate(cpu, size * sizeof *packets);
    hsa_signal_t doorbell;
    if (queue == NULL || packets == NULL ||
        hsa_signal_create(0, 0, NULL, &doorbell) != HSA_STATUS_SUCCESS) {
        hsa_amd_memory_pool_free(queue);
        hsa_amd_memory_pool_free(packets);
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    for (uint32_t i = 0; i < size; i++) {
        packets[i].header = HSA_PACKET_TYPE_INVALID;
    }
    queue->agent = agent;
    queue->shared.hsa_queue = (hsa_queue_t){
        .type = type,
        .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
        .base_address = packets,
        .doorbell_signal = doorbell,
        .size = size,
        .id = queue_count++,
    };
    queue->thread = start_thread(run_queue, queue);
    *created = &queue->shared.hsa_queue;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *handle) {
    struct queue *queue = queue_of(handle);
    signals_lock();
    queue->is_destroyed = true;
    signals_unlock_changed();
    pthread_join(queue->thread, NULL);
    hsa_signal_destroy(handle->doorbell_signal);
    hsa_amd_memory_pool_free(handle->base_address);
    return hsa_amd_memory_pool_free(queue);
}
