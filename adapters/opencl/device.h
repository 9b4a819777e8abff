// OpenCL's platforms and devices. They live for good, and only the clock and the record of threads
// change after the start.
#ifndef YOKE_OPENCL_DEVICE_H
#define YOKE_OPENCL_DEVICE_H

#include "adapters/backend/backend.h"
#include "adapters/opencl/driver.h"
#include "util/mutex.h"
#include "util/time_order.h"

#include <pthread.h>

// What a driver's own binaries look like.
enum binary_format {
    BINARY_ELF,
    BINARY_POCL,
    BINARY_PTX,
};

struct opencl_platform {
    cl_platform_id id;
    char *name;
    char *vendor;
    char *version;
    char *extensions;
    enum binary_format binary_format;
    // Else SVM. A context cannot mix the two, so the choice is the same for all the devices.
    bool uses_usm;
    struct opencl_extensions call;
};

struct backend_device {
    cl_device_id id;
    const struct opencl_platform *platform;
    struct device_facts facts;
    const char *binary_targets[3];
    char *name;
    char *extensions;
    unsigned version; // 300 for OpenCL 3.0.
    cl_device_svm_capabilities svm;
    bool is_nvidia;
    bool has_out_of_order_queues;
    bool shares_host_memory;
    // Its markers wait for all earlier work whatever their list, and a host function can stand in.
    bool markers_follow_all;
    // clWaitForEvents puts its caller to work on the queue, and returns only when that is empty.
    bool employs_waiters;
    size_t native_cores;             // Of such a device, if it has native kernels; else 0.
    _Atomic(pthread_t) first_thread; // To submit or wait; 0 until then.
    atomic_bool has_several_threads;

    struct mutex clock_lock;
    bool clock_is_set;
    int64_t clock_offset; // From the device's timer to clock_now().
    struct time_order time_order;
};

// Returns whether no other thread has used the device. Only then may a driver employ a waiter: it
// can hand one thread's wait to another that is running the very work, which then waits for itself.
static inline bool opencl_device_note_thread(struct backend_device *device) {
    pthread_t self = pthread_self();
    pthread_t first = device->first_thread;
    if (first == 0 && atomic_compare_exchange_strong(&device->first_thread, &first, self)) {
        return true;
    }
    if (!pthread_equal(first, self) && !device->has_several_threads) {
        device->has_several_threads = true;
    }
    return !device->has_several_threads;
}

// Reads what does not depend on the platform's choice between USM and SVM. The device takes a
// deinit even after a failure.
ur_result_t opencl_device_init(struct backend_device *device,
                               const struct opencl_platform *platform, cl_device_id id);
// Fills in the facts, after that choice. Fails for a device that has no memory of that kind.
ur_result_t opencl_device_describe(struct backend_device *device);
void opencl_device_deinit(struct backend_device *device);

bool opencl_device_has(const struct backend_device *device, const char *extension);
bool opencl_device_has_usm(const struct backend_device *device);

// A number of any width, or 0 when the driver has no answer.
uint64_t opencl_device_number(const struct backend_device *device, cl_device_info query);
// The string is the caller's to free.
ur_result_t opencl_device_string(const struct backend_device *device, cl_device_info query,
                                 char **string);

// A GPU whose driver has SVM and no USM, as NVIDIA's.
static inline bool opencl_device_is_svm_gpu(const struct backend_device *device) {
    return !device->platform->uses_usm && device->facts.type == UR_DEVICE_TYPE_GPU;
}

#endif
