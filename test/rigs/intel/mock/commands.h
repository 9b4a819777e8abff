// Follows a batch of the GPU's commands as far as events need: jumps, stores, semaphores, registers
// and timestamps. A copy engine's linear copies and fills move their data. Its other
// commands are left out, and so is a kernel, which only takes time.
#ifndef YOKE_RIG_XE_COMMANDS_H
#define YOKE_RIG_XE_COMMANDS_H

#include <stdatomic.h>
#include <stdint.h>

// Each kind of engine has the same registers, at a base of its own that is a multiple of this.
#define REGISTER_BYTES 0x1000

// Starts zeroed, apart from `space`. One thread uses it, and any may set `is_stopped`.
struct engine {
    uint32_t space;
    uint32_t registers[REGISTER_BYTES / sizeof(uint32_t)];
    uint64_t kernel_input; // An address that each kernel reads, or 0.
    atomic_bool is_stopped;
};

// Returns at the batch's end, or soon after the engine is stopped. Ends the process at a command
// that it does not know.
void commands_run(struct engine *engine, uint64_t address);

#endif
