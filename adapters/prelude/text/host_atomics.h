// The atomics of the host.

YOKE_INTEGER_ATOMICS(i32, int32_t, int32_t, 32)
YOKE_INTEGER_ATOMICS(u32, uint32_t, uint32_t, 32)
YOKE_INTEGER_ATOMICS(i64, int64_t, int64_t, 64)
YOKE_INTEGER_ATOMICS(u64, uint64_t, uint64_t, 64)

typedef uint32_t __attribute__((may_alias)) yoke_float_bits;
typedef uint64_t __attribute__((may_alias)) yoke_double_bits;
YOKE_LOOPING_ADD(f32, float, u32, yoke_float_bits)
YOKE_LOOPING_ADD(f64, double, u64, yoke_double_bits)
