// The atomics of OpenCL C, as far as the device's extensions go.

YOKE_INTEGER_ATOMICS(i32, int32_t, int, 32)
YOKE_INTEGER_ATOMICS(u32, uint32_t, uint, 32)
YOKE_LOOPING_ADD(f32, float, u32, uint32_t)

#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
YOKE_INTEGER_ATOMICS(i64, int64_t, long, 64)
YOKE_INTEGER_ATOMICS(u64, uint64_t, ulong, 64)
#ifdef cl_khr_fp64
YOKE_LOOPING_ADD(f64, double, u64, uint64_t)
#endif
#endif
