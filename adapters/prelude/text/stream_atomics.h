// The atomics of CUDA and HIP.

YOKE_INTEGER_ATOMICS(i32, int32_t, int, 32)
YOKE_INTEGER_ATOMICS(u32, uint32_t, unsigned, 32)
YOKE_INTEGER_ATOMICS(i64, int64_t, long long, 64)
YOKE_INTEGER_ATOMICS(u64, uint64_t, unsigned long long, 64)

#define YOKE_FLOAT_ADD(native, width, target, value) atomicAdd(target, value)
YOKE_ATOMIC_UPDATE(YOKE_GLOBAL, yoke_atomic_add_f32, float, YOKE_FLOAT_ADD, float, 32)
YOKE_ATOMIC_UPDATE(YOKE_LOCAL, yoke_local_atomic_add_f32, float, YOKE_FLOAT_ADD, float, 32)
#if defined(__HIP__) || __CUDA_ARCH__ >= 600
YOKE_ATOMIC_UPDATE(YOKE_GLOBAL, yoke_atomic_add_f64, double, YOKE_FLOAT_ADD, double, 64)
YOKE_ATOMIC_UPDATE(YOKE_LOCAL, yoke_local_atomic_add_f64, double, YOKE_FLOAT_ADD, double, 64)
#else
YOKE_LOOPING_ADD(f64, double, u64, uint64_t)
#endif
