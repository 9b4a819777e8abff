// What the parts of the HIP front share. HIP_MAJOR is the release that this build imitates, with
// the faults that the rigs show in any of its versions.
#ifndef YOKE_TEST_DRIVERS_HIP_FRONT_H
#define YOKE_TEST_DRIVERS_HIP_FRONT_H

#include "test/drivers/hip/api.h"
#include "test/drivers/images/code_object.h"

#include <stdbool.h>

// A block's local data share on gfx90a. HIP has no opt-in for any of it.
#define FRONT_SHARED_BYTES (64 << 10)

// Filled once front_start() has succeeded.
extern struct cuda_driver cuda;

// Keeps a call's result for hipGetLastError as the release does, and gives it back.
hipError_t front_note(hipError_t result);
// Ends the process, where the real runtime crashes.
_Noreturn void front_crash(const char *cause);

// Every HIP call starts the runtime if need be.
hipError_t front_start(void);
// Also makes the context of the thread's device current, creating it on its first use.
hipError_t front_enter_device(void);
hipError_t front_translate(CUresult result);

struct allocation {
    int type; // A hipMemoryType. The rest is 0 for memory that is not registered.
    int device;
    char *start;
    size_t size;
};

hipError_t front_find_allocation(const void *pointer, struct allocation *found);

// False when YOKE_SIM_HIP_IMAGES is 0, as on gfx942.
bool front_has_images(void);
// Makes a 3D copy with an array at either end mean to CUDA what it does to HIP.
hipError_t front_translate_array_copy(CUDA_MEMCPY3D *copy);
// The same for a copy of any kind.
hipError_t front_translate_copy(const HIP_MEMCPY3D *copy, CUDA_MEMCPY3D *translated);

// Returns from the caller unless the expression is hipSuccess.
#define TRY(expression)                                                                            \
    do {                                                                                           \
        hipError_t tried = (expression);                                                           \
        if (tried != hipSuccess) {                                                                 \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

#define REQUIRE(condition, error)                                                                  \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            return front_note(error);                                                              \
        }                                                                                          \
    } while (0)

// The whole body of a function that is one CUDA call, with or without a current context.
#define FORWARD(call)                                                                              \
    TRY(front_start());                                                                            \
    return front_translate(cuda.call)
#define FORWARD_ON_DEVICE(call)                                                                    \
    TRY(front_enter_device());                                                                     \
    return front_translate(cuda.call)
// A release is one call to HIP, and does not fail because the front's extra call to CUDA did.
#define FORWARD_RELEASE(call)                                                                      \
    (void)front_enter_device();                                                                    \
    FORWARD(call)

#endif
