// The contract between the runtime and a kernel compiled from portable source, on every target.
//
// The kernel's symbol is its name and one of the suffixes below. Its parameters are those of the
// source, then a yoke_frame by value. Where the target has no parameters in local memory (CUDA,
// HIP, the host), a local one is a 32-bit offset into the launch's dynamic local memory.
#ifndef YOKE_PRELUDE_FRAME_H
#define YOKE_PRELUDE_FRAME_H

#define YOKE_PLAIN_SUFFIX "__yoke_plain" // YOKE_KERNEL: no barriers.
#define YOKE_GROUP_SUFFIX "__yoke_group" // YOKE_GROUP_KERNEL: group barriers.
#define YOKE_GRID_SUFFIX "__yoke_grid"   // YOKE_GRID_KERNEL: device-wide barriers too.

// No OpenCL or SPIR-V driver tells a parameter's size, but they keep its type's name as text. There
// the name of the frame's type has this, the symbol, "(", and each other parameter's size in [].
#define YOKE_SIZES_PREFIX "yoke_sizes_of_"

// An unsigned long has 64 bits on every target, and needs no header on any.
struct yoke_frame {
    unsigned long offset[3];
    // The global size in x. A plain kernel's last group may reach past it, so that any size gets
    // full groups; those items do nothing.
    unsigned long width;
    // For a cooperative launch of several groups on a GPU, the address of YOKE_GRID_BARRIER_BYTES
    // that no other running launch uses. They start as zeros, and a launch leaves them fit for the
    // next.
    unsigned long grid_barrier;
};

#define YOKE_GRID_BARRIER_BYTES 64

#endif
