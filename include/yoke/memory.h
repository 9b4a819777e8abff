// Allocators for the memory spaces, and copies and queries that find the space from the pointer.
#ifndef YOKE_MEMORY_H
#define YOKE_MEMORY_H

#include <yoke/places.h>

#ifdef __cplusplus
extern "C" {
#endif

// Where memory is. Pinned, device and shared memory belong to the place that the thread is in. In
// the host, all are system memory.
typedef enum yoke_space_t {
    YOKE_HERE,   // YOKE_HOST in the host, and YOKE_DEVICE in a device.
    YOKE_HOST,   // System memory.
    YOKE_PINNED, // Host memory that the device can touch too.
    YOKE_DEVICE,
    YOKE_SHARED, // Moves to whichever of the host and the device touches it.
} yoke_space_t;

// The most that yoke_aligned_alloc takes.
#define YOKE_MAX_ALIGNMENT ((size_t)2 << 20)

// Allocates memory in a space, which the caller gives to yoke_free. It is aligned to at least 64
// bytes. Null means failure: a size of 0 gives a pointer of its own, to be freed like any other.
void *yoke_alloc(yoke_space_t space, size_t size);
// Allocates as yoke_alloc does, for `count` zeroed elements.
void *yoke_calloc(yoke_space_t space, size_t count, size_t size);
// Allocates as yoke_alloc does, with an alignment. That is a power of two, which need not divide
// `size`.
void *yoke_aligned_alloc(yoke_space_t space, size_t alignment, size_t size);
// Changes the size of an allocation. It keeps the contents, the space, the place and the alignment.
// A failure leaves the old memory as it was. With null, it is yoke_alloc(YOKE_HERE, size).
void *yoke_realloc(void *pointer, size_t size);
// Frees an allocation. Work that has been submitted may still use it. Null is ignored.
yoke_status_t yoke_free(void *pointer);

// Copies between any two spaces and places. It starts after the work of every place that can touch
// either side, and has ended on return. `to` may equal `from`, but they may not overlap otherwise.
yoke_status_t yoke_copy(void *to, const void *from, size_t size);
// Submits the copy to the thread's stream, in order with that stream's work alone. Where the
// thread's place cannot touch both sides, it is yoke_copy.
yoke_status_t yoke_copy_async(void *to, const void *from, size_t size);

// The answer of yoke_pointer_info.
typedef struct yoke_pointer_info_t {
    yoke_space_t space;
    yoke_place_t *place;
    void *start; // Of the allocation.
    size_t size;
} yoke_pointer_info_t;

// Finds the allocation that a pointer is in. It takes interior pointers too, and USM from the
// context of the thread's place. Any other pointer is YOKE_HOST memory of the host, with no start
// and no size.
yoke_pointer_info_t yoke_pointer_info(const void *pointer);
// Whether yoke_pointer_info gives the space YOKE_DEVICE.
bool yoke_is_device_memory(const void *pointer);
// Whether code that runs in the place may read and write the memory.
bool yoke_can_touch(const yoke_place_t *place, const void *pointer);

// These tell the list of leaks the caller's line.
#define yoke_alloc(...) YOKE_POINTER_MADE_(yoke_alloc(__VA_ARGS__))
#define yoke_calloc(...) YOKE_POINTER_MADE_(yoke_calloc(__VA_ARGS__))
#define yoke_aligned_alloc(...) YOKE_POINTER_MADE_(yoke_aligned_alloc(__VA_ARGS__))
#define yoke_realloc(...) YOKE_POINTER_MADE_(yoke_realloc(__VA_ARGS__))
#define YOKE_POINTER_MADE_(call) yoke_pointer_made_at_(call, __FILE__, __LINE__)
void *yoke_pointer_made_at_(void *pointer, const char *file, int line);

#ifdef __cplusplus
}
#endif
#endif
