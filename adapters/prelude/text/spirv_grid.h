// Level Zero runs a cooperative grid of many groups.

// The fences of OpenCL C 1.2 reach only the group, so this names the SPIR-V instruction. Its
// operands are the scope Device, and sequential consistency on global memory.
__attribute__((overloadable, convergent)) void __spirv_MemoryBarrier(int scope, int semantics);
#define YOKE_TARGET_DEVICE_FENCE() __spirv_MemoryBarrier(1, 0x10 | 0x200)
#define YOKE_TARGET_GRID_BARRIER() yoke_meet_other_groups(yoke_launch.frame.grid_barrier)
