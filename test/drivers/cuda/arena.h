// Device memory. Each device's is one file that is mapped twice. Copies go through the second
// mapping, whose address no client sees. The first, where allocations lie, is accessible only from
// the start of a kernel until the host next waits for work while no kernel runs, so that a host
// access or a kernel on another device gets SIGSEGV. Callers hold the lock.
#ifndef YOKE_TEST_DRIVERS_CUDA_ARENA_H
#define YOKE_TEST_DRIVERS_CUDA_ARENA_H

#include "test/drivers/cuda/simulator.h"

// A real driver takes memory in such pages, and shares them whole with other processes.
#define PAGE_BYTES ((size_t)2 << 20)

struct extent {
    uintptr_t start;
    size_t size;
    struct list link;
};

// Fills in `extent`, which stays in place until it is freed. Its bytes are not zeros.
CUresult arena_allocate(CUcontext context, size_t size, struct extent *extent);
void arena_free(CUcontext context, struct extent *extent);

// Where the driver reads and writes a device address, allocated or not; null for other addresses.
char *arena_backdoor(uintptr_t address);

// The device's file, and where the extent lies in it.
int arena_locate(CUcontext context, const struct extent *extent, size_t *offset);

// `devices` has a bit for each device. Every exposure is ended, even one that failed.
CUresult arena_expose(unsigned devices);
void arena_end_exposure(unsigned devices);
void arena_hide_idle(void);

#endif
