// The launched kernel in SPIR-V, for runtimes that take no portable source:
//   kernel void bump(global uint *counter, uint step, float, global uint *) { *counter += step; }
#ifndef YOKE_BENCH_BUMP_SPIRV_H
#define YOKE_BENCH_BUMP_SPIRV_H

#include <stdint.h>

#define SPIRV(opcode, ...)                                                                         \
    (sizeof((uint32_t[]){opcode, __VA_ARGS__}) / 4 << 16 | (opcode)), __VA_ARGS__
#define SPIRV_ALONE(opcode) (1 << 16 | (opcode))

// clang-format off
static const uint32_t bump_spirv[] = {
    0x07230203, 0x00010000, 0, 14, 0, // Version 1.0, ids below 14.
    SPIRV(17, 4),                     // Capability Addresses
    SPIRV(17, 6),                     // Capability Kernel
    SPIRV(14, 2, 2),                  // MemoryModel Physical64 OpenCL
    SPIRV(15, 6, 6, 0x706D7562, 0),   // EntryPoint Kernel %6 "bump"
    SPIRV(3, 3, 102000),              // Source OpenCL_C 1.2
    SPIRV(19, 1),                     // %1 = TypeVoid
    SPIRV(21, 2, 32, 0),              // %2 = TypeInt 32
    SPIRV(22, 3, 32),                 // %3 = TypeFloat 32
    SPIRV(32, 4, 5, 2),               // %4 = TypePointer CrossWorkgroup %2
    SPIRV(33, 5, 1, 4, 2, 3, 4),      // %5 = TypeFunction %1 (%4, %2, %3, %4)
    SPIRV(54, 1, 6, 0, 5),            // %6 = Function %5
    SPIRV(55, 4, 7),                  // %7 to %10 = FunctionParameter
    SPIRV(55, 2, 8),
    SPIRV(55, 3, 9),
    SPIRV(55, 4, 10),
    SPIRV(248, 11),                   // %11 = Label
    SPIRV(61, 2, 12, 7),              // %12 = Load %7
    SPIRV(128, 2, 13, 12, 8),         // %13 = IAdd %12 %8
    SPIRV(62, 7, 13),                 // Store %7 %13
    SPIRV_ALONE(253),                 // Return
    SPIRV_ALONE(56),                  // FunctionEnd
};
// clang-format on

#endif
