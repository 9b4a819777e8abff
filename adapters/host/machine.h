// The share of this machine that the process may use. Thread-safe.
#ifndef YOKE_HOST_MACHINE_H
#define YOKE_HOST_MACHINE_H

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct machine {
    cpu_set_t affinity[8]; // Room for as many processors as Linux can have.
    size_t cores;          // At least 1. Respects the affinity and the control groups' quotas.
    uint64_t memory;       // Respects the control groups' limits.
};

// As it was at the first call.
const struct machine *machine(void);

// How much more could be allocated now without swapping.
uint64_t machine_free_memory(void);

// Reads the number that a small file such as those of /sys starts with.
bool machine_read_number(const char *path, uint64_t *number);

#endif
