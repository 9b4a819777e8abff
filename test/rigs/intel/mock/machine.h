// The machine that the mock presents, as the rig's variables describe it. Thread-safe.
#ifndef YOKE_RIG_XE_MACHINE_H
#define YOKE_RIG_XE_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MOST_CARDS = 8,
    MOST_TILES = 2,
    HOST_PAGE_SIZE = 4096,
};

struct model {
    const char *name;
    uint16_t pci_device;
    uint8_t pci_revision;
    // Zero before Xe2, where the driver derives the version from the two above.
    uint16_t ip_version[3];
    unsigned address_bits;
    unsigned ticks_per_second;
    unsigned tiles;
    bool has_render_engine;
    // Of each tile.
    unsigned copy_engines;
    unsigned slices;
    unsigned cores;
    unsigned units_per_core;
    unsigned memory_type;
    uint64_t memory_size; // Zero for an integrated GPU.
};

struct machine {
    const struct model *model;
    unsigned cards;
    unsigned kernel_microseconds;
    unsigned log_level;
};

// Ends the process when a variable is wrong.
const struct machine *machine(void);

// From Xe2 on, the GPU's counters have 64 bits.
bool machine_has_wide_timestamps(void);
// CLOCK_MONOTONIC_RAW, which the driver pairs with the GPU's counter.
uint64_t machine_nanoseconds(void);
uint64_t machine_ticks(uint64_t nanoseconds);

// For a loop that polls: sleeps a little longer with each round.
void machine_pause(unsigned round);

void machine_log(unsigned level, const char *format, ...) __attribute__((format(printf, 2, 3)));
// For what would fault or hang a GPU, and for what the mock cannot do.
_Noreturn void machine_abort(const char *format, ...) __attribute__((format(printf, 1, 2)));
// Passes a pointer through, and ends the process for a null one.
void *machine_require(void *memory);

#endif
