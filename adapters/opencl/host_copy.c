#include "adapters/opencl/host_copy.h"

#include "util/numbers.h"
#include "util/thread.h"

#include <string.h>

// With more, the driver's own workers have all of the memory's bandwidth.
#define MOST_CORES 8
// A thread is started for this much, and takes that much at a time.
#define SHARE_BYTES ((size_t)4 << 20)
#define CHUNK_BYTES ((size_t)1 << 20)

struct host_copy {
    char *to;
    const char *from;
    size_t size;
    size_t thread_count;
    atomic_size_t taken;
};

static bool is_in_host_memory(const struct device_facts *facts, const struct operand *operand) {
    return operand->type != UR_USM_TYPE_DEVICE ||
           (operand->device == facts->device && facts->device_memory_is_host_memory);
}

bool opencl_host_can_copy(const struct backend_device *device, const struct copy *copy) {
    const struct device_facts *facts = &device->facts;
    return facts->type == UR_DEVICE_TYPE_CPU && copy->height * copy->depth == 1 &&
           is_in_host_memory(facts, &copy->to) && is_in_host_memory(facts, &copy->from);
}

static size_t threads_for(const struct backend_device *device, const struct copy *copy) {
    return size_min(divide_up(copy->width, SHARE_BYTES), device->native_cores);
}

static bool overlaps(const struct copy *copy) {
    uintptr_t distance = (uintptr_t)copy->to.pointer - (uintptr_t)copy->from.pointer;
    return distance < copy->width || -distance < copy->width;
}

// The driver does better with a copy that is too small to give each of its workers a share.
bool opencl_host_copy_suits(const struct backend_device *device, const struct copy *copy) {
    size_t workers = device->native_cores - (device->has_several_threads ? 1 : 0);
    return device->native_cores > 0 && device->native_cores <= MOST_CORES &&
           threads_for(device, copy) >= workers && opencl_host_can_copy(device, copy) &&
           !overlaps(copy);
}

static void *copy_chunks(void *argument) {
    struct host_copy *copy = argument;
    for (size_t at; (at = atomic_fetch_add(&copy->taken, CHUNK_BYTES)) < copy->size;) {
        memcpy(copy->to + at, copy->from + at, size_min(CHUNK_BYTES, copy->size - at));
    }
    return NULL;
}

// The argument is the driver's copy, whose alignment is not known.
static void CL_CALLBACK run(void *argument) {
    struct host_copy copy;
    memcpy(&copy, argument, sizeof copy);
    pthread_t helpers[MOST_CORES];
    size_t started = 0;
    while (started + 1 < copy.thread_count &&
           thread_start(&helpers[started], copy_chunks, &copy, "yoke-copy") == 0) {
        started++;
    }
    copy_chunks(&copy);
    while (started > 0) {
        pthread_join(helpers[--started], NULL);
    }
}

ur_result_t opencl_host_copy(struct call_chain *chain, const struct copy *copy) {
    struct host_copy argument = {.to = copy->to.pointer,
                                 .from = copy->from.pointer,
                                 .size = copy->width,
                                 .thread_count = threads_for(chain->queue->device, copy)};
    cl_int status = clEnqueueNativeKernel(chain->handle, run, &argument, sizeof argument, 0, NULL,
                                          NULL, CHAIN_LINK(chain));
    return opencl_chain_advance(chain, status, "the copy");
}
