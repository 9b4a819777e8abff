// Places: the host and the devices. Each stream of a place runs its work in the order of
// submission.
#ifndef YOKE_PLACES_H
#define YOKE_PLACES_H

#include <yoke/status.h>

#ifdef __cplusplus
extern "C" {
#endif

// The host or a device, as yoke_open gives it.
typedef struct yoke_place yoke_place_t;

// Opens the best device that `selector` names, among those that ONEAPI_DEVICE_SELECTOR allows.
// A selector is "cuda:1", "hip", "opencl:cpu", "gpu", "host" or the like; null and "" name all.
// Among equals, an MPI or Slurm rank gets the device of its local rank. A device has one place,
// however often it is opened, and the host adapter's is yoke_host().
yoke_place_t *yoke_open(const char *selector);
// Undoes one yoke_open. The device is let go once no thread is in it and its memory is freed.
yoke_status_t yoke_close(yoke_place_t *place);

// Gives the host's place, which is always open.
yoke_place_t *yoke_host(void);

// The calling thread's place. Every thread starts in the host.
yoke_place_t *yoke_here(void);
// Makes the place and its own stream those of the calling thread. Entries nest, 64 deep. Entering
// the null of a failed yoke_open returns that failure.
yoke_status_t yoke_enter(yoke_place_t *place);
// Undoes the thread's last yoke_enter or yoke_stream_enter.
yoke_status_t yoke_leave(void);

// Waits for the work of the calling thread's stream: the place's own, unless it entered another.
yoke_status_t yoke_wait(void);

// What YOKE_DEVICE memory is made of.
typedef enum yoke_unified_memory_t {
    YOKE_UNIFIED_OFF,      // The device's own memory, which the host cannot touch.
    YOKE_UNIFIED_COHERENT, // System memory: the device uses the host's page tables.
    YOKE_UNIFIED_EMULATED, // Managed memory.
} yoke_unified_memory_t;

// The mode that opening the device would put in force. It does not start the device.
yoke_status_t yoke_unified_memory(ur_device_handle_t device, yoke_unified_memory_t *mode);

// What yoke_place_info tells. Later versions may add members at the end.
typedef struct yoke_place_info_t {
    const char *name;
    const char *selector; // As `yoke info` prints it.
    uint32_t compute_units;
    yoke_unified_memory_t unified_memory;
    // The place owns these. The queue is in-order, and is that of the place's own stream.
    ur_adapter_handle_t adapter;
    ur_device_handle_t device;
    ur_context_handle_t context;
    ur_queue_handle_t queue;
} yoke_place_info_t;

// Describes a place. The answer is the place's, and is valid while that is open. For the host, this
// starts the host adapter.
const yoke_place_info_t *yoke_place_info(yoke_place_t *place);

#ifdef __cplusplus
}
#endif
#endif
