// Allocators for the memory spaces, and copies and queries that find the space from the pointer.
#ifndef YOKE_MEMORY_H
#define YOKE_MEMORY_H

#include <yoke/places.h>

#ifdef __cplusplus
extern "C" {
#endif

// Pinned, device and shared memory belong to the place that the thread is in. In the host, all
// are system memory.
typedef enum yoke_space_t {
    YOKE_HERE,   // YOKE_HOST in the host, and YOKE_DEVICE in a device.
    YOKE_HOST,   // System memory.
    YOKE_PINNED, // Host memory that the device can touch too.
    YOKE_DEVICE,
    YOKE_SHARED, // Moves to whichever of the host and the device touches it.
} yoke_space_t;

#define YOKE_MAX_ALIGNMENT ((size_t)2 << 20)

// Null means failure: a size of 0 gives a pointer of its own, to be freed like any other.
// Memory is aligned to at least 64 bytes.
void *yoke_alloc(yoke_space_t space, size_t size);
void *yoke_calloc(yoke_space_t space, size_t count, size_t size);
// `alignment` is a power of two, which need not divide `size`.
void *yoke_aligned_alloc(yoke_space_t space, size_t alignment, size_t size);
// Keeps the contents, the space, the place and the alignment. A failure leaves the old memory as
// it was. With null, it is yoke_alloc(YOKE_HERE, size).
void *yoke_realloc(void *pointer, size_t size);
// Work that has been submitted may still use the memory. Null is ignored.
yoke_status_t yoke_free(void *pointer);

// Copies between any two spaces and places. It starts after the work of every place that can touch
// either side, and has ended on return. `to` may equal `from`, but they may not overlap otherwise.
yoke_status_t yoke_copy(void *to, const void *from, size_t size);
// Submits the copy to the thread's stream, in order with that stream's work alone. Where the
// thread's place cannot touch both sides, it is yoke_copy.
yoke_status_t yoke_copy_async(void *to, const void *from, size_t size);

typedef struct yoke_pointer_info_t {
    yoke_space_t space;
    yoke_place_t *place;
    void *start; // Of the allocation.
    size_t size;
} yoke_pointer_info_t;

// These take interior pointers too, and USM from the context of the thread's place. Any other
// pointer is YOKE_HOST memory of the host, with no start and no size.
yoke_pointer_info_t yoke_pointer_info(const void *pointer);
bool yoke_is_device_memory(const void *pointer);
// Whether code that runs in the place may read and write the memory.
bool yoke_can_touch(const yoke_place_t *place, const void *pointer);

#ifdef __cplusplus
}
#endif
#endif
