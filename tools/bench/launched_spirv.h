// The launched kernels in SPIR-V, for runtimes that take no portable source:
//   kernel void bump(global uint *counter, uint step, float, global uint *) { *counter += step; }
//   kernel void mark(global uint *cells, uint step, uint width, uint height) {
//       cells[(z * height + y) * width + x] += step;
//   }
#ifndef YOKE_BENCH_LAUNCHED_SPIRV_H
#define YOKE_BENCH_LAUNCHED_SPIRV_H

#include <stdint.h>

#define SPIRV(opcode, ...)                                                                         \
    (sizeof((uint32_t[]){opcode, __VA_ARGS__}) / 4 << 16 | (opcode)), __VA_ARGS__
#define SPIRV_ALONE(opcode) (1 << 16 | (opcode))

// clang-format off
static const uint32_t launched_spirv[] = {
    0x07230203, 0x00010000, 0, 38, 0, // Version 1.0, ids below 38.
    SPIRV(17, 4),                     // Capability Addresses
    SPIRV(17, 6),                     // Capability Kernel
    SPIRV(17, 11),                    // Capability Int64
    SPIRV(14, 2, 2),                  // MemoryModel Physical64 OpenCL
    SPIRV(15, 6, 6, 0x706D7562, 0),   // EntryPoint Kernel %6 "bump"
    SPIRV(15, 6, 19, 0x6B72616D, 0, 17), // EntryPoint Kernel %19 "mark" %17
    SPIRV(3, 3, 102000),              // Source OpenCL_C 1.2
    SPIRV(71, 17, 11, 28),            // Decorate %17 BuiltIn GlobalInvocationId
    SPIRV(71, 17, 22),                // Decorate %17 Constant
    SPIRV(19, 1),                     // %1 = TypeVoid
    SPIRV(21, 2, 32, 0),              // %2 = TypeInt 32
    SPIRV(22, 3, 32),                 // %3 = TypeFloat 32
    SPIRV(32, 4, 5, 2),               // %4 = TypePointer CrossWorkgroup %2
    SPIRV(33, 5, 1, 4, 2, 3, 4),      // %5 = TypeFunction %1 (%4, %2, %3, %4)
    SPIRV(21, 14, 64, 0),             // %14 = TypeInt 64
    SPIRV(23, 15, 14, 3),             // %15 = TypeVector %14 3
    SPIRV(32, 16, 1, 15),             // %16 = TypePointer Input %15
    SPIRV(33, 18, 1, 4, 2, 2, 2),     // %18 = TypeFunction %1 (%4, %2, %2, %2)
    SPIRV(59, 16, 17, 1),             // %17 = Variable Input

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

    SPIRV(54, 1, 19, 0, 18),          // %19 = Function %18
    SPIRV(55, 4, 20),                 // %20 to %23 = FunctionParameter
    SPIRV(55, 2, 21),
    SPIRV(55, 2, 22),
    SPIRV(55, 2, 23),
    SPIRV(248, 24),                   // %24 = Label
    SPIRV(61, 15, 25, 17),            // %25 = Load %17
    SPIRV(81, 14, 26, 25, 0),         // %26 to %28 = CompositeExtract: x, y and z
    SPIRV(81, 14, 27, 25, 1),
    SPIRV(81, 14, 28, 25, 2),
    SPIRV(113, 14, 29, 22),           // %29 and %30 = UConvert: the width and the height
    SPIRV(113, 14, 30, 23),
    SPIRV(132, 14, 31, 28, 30),       // %31 = IMul %28 %30
    SPIRV(128, 14, 32, 31, 27),       // %32 = IAdd %31 %27
    SPIRV(132, 14, 33, 32, 29),       // %33 = IMul %32 %29
    SPIRV(128, 14, 34, 33, 26),       // %34 = IAdd %33 %26
    SPIRV(70, 4, 35, 20, 34),         // %35 = InBoundsPtrAccessChain %20 %34
    SPIRV(61, 2, 36, 35),             // %36 = Load %35
    SPIRV(128, 2, 37, 36, 21),        // %37 = IAdd %36 %21
    SPIRV(62, 35, 37),                // Store %35 %37
    SPIRV_ALONE(253),                 // Return
    SPIRV_ALONE(56),                  // FunctionEnd
};
// clang-format on

#endif
