// The portable language on CUDA and HIP, whose run-time compilers take the same C++.

#define _Static_assert static_assert
#define _Alignof alignof
#define restrict __restrict__

// A function that is not marked is the device's too, as on the other targets. NVRTC has an option.
#ifdef __HIP__
#pragma clang force_cuda_host_device begin
#endif
#define YOKE_FUNCTION __device__ inline
#define YOKE_OVERLOAD YOKE_FUNCTION
#define YOKE_CONSTANT static __device__ const
#define YOKE_GLOBAL
#define YOKE_LOCAL
#define YOKE_LITERAL const char *
#define YOKE_IN_EACH_SPACE(define, type) define(, type)

// NVRTC has one, and hiprtc none.
#if !defined(assert) && defined(NDEBUG)
#define assert(test) ((void)0)
#elif !defined(assert)
#define assert(test)                                                                               \
    ((test) ? (void)0                                                                              \
            : (printf("%s:%d: assert(%s) failed\n", __FILE__, __LINE__, #test), __builtin_trap()))
#endif

#define YOKE_AXIS(vector, d) ((size_t)((d) == 0 ? vector.x : (d) == 1 ? vector.y : vector.z))
#define yoke_local_id(d) YOKE_AXIS(threadIdx, d)
#define yoke_local_size(d) YOKE_AXIS(blockDim, d)
#define yoke_group_id(d) YOKE_AXIS(blockIdx, d)
#define yoke_group_count(d) YOKE_AXIS(gridDim, d)
#define YOKE_POSITION(d) (yoke_group_id(d) * yoke_local_size(d) + yoke_local_id(d))
#define yoke_global_offset(d) ((size_t)yoke_launch.offset[d])
#define yoke_global_id(d) (YOKE_POSITION(d) + yoke_global_offset(d))
#define yoke_global_size(d)                                                                        \
    ((d) == 0 ? (size_t)yoke_launch.width : yoke_group_count(d) * yoke_local_size(d))

extern __shared__ __attribute__((aligned(16))) char yoke_dynamic_local[];

#define YOKE_BODY_KIND sizeof(*yoke_kind)
#define YOKE_TARGET_LOCAL_ARRAY(type, name, count) __shared__ type name[count]
#define YOKE_TARGET_GROUP_BARRIER() __syncthreads()
#define YOKE_TARGET_GRID_BARRIER() yoke_meet_other_groups(yoke_launch.grid_barrier)
#define YOKE_TARGET_DEVICE_FENCE() __threadfence()

#define YOKE_RECEIVE_VALUE(type, name) type name,
#define YOKE_RECEIVE_LOCAL(filler, type, name) unsigned name,
#define YOKE_RESOLVE_VALUE(type, name) name,
#define YOKE_RESOLVE_LOCAL(filler, type, name) (type *)(yoke_dynamic_local + name),

#define YOKE_BODY(kind, symbol, list)                                                              \
    static __device__ __forceinline__ void symbol##_body(YOKE_EACH(YOKE_DECLARE, list)             \
                                                             const yoke_frame &yoke_launch,        \
                                                         char(*yoke_kind)[YOKE_KIND_##kind])
#define YOKE_DEFINE(kind, symbol, list, condition)                                                 \
    YOKE_BODY(kind, symbol, list);                                                                 \
    extern "C" __global__ void symbol(YOKE_EACH(YOKE_RECEIVE, list)                                \
                                          const yoke_frame yoke_launch) {                          \
        if (condition) {                                                                           \
            symbol##_body(YOKE_EACH(YOKE_RESOLVE, list) yoke_launch, 0);                           \
        }                                                                                          \
    }                                                                                              \
    YOKE_BODY(kind, symbol, list)
#define YOKE_DEFINE_PLAIN(symbol, list)                                                            \
    YOKE_DEFINE(PLAIN, symbol, list, YOKE_POSITION(0) < yoke_launch.width)
#define YOKE_DEFINE_WITH_BARRIERS(kind, symbol, list) YOKE_DEFINE(kind, symbol, list, true)

// Only min and max care about the sign, and the others have no signed form in 64 bits.
#define YOKE_UNSIGNED_32 unsigned
#define YOKE_UNSIGNED_64 unsigned long long
#define YOKE_ON_BITS(function, bits, target, value) function((bits *)(target), (bits)(value))
#define YOKE_ATOMIC_ADD(native, width, target, value)                                              \
    YOKE_ON_BITS(atomicAdd, YOKE_UNSIGNED_##width, target, value)
#define YOKE_ATOMIC_EXCHANGE(native, width, target, value)                                         \
    YOKE_ON_BITS(atomicExch, YOKE_UNSIGNED_##width, target, value)
#define YOKE_ATOMIC_MIN(native, width, target, value) atomicMin(target, (native)(value))
#define YOKE_ATOMIC_MAX(native, width, target, value) atomicMax(target, (native)(value))
#define YOKE_ATOMIC_COMPARE_EXCHANGE(native, width, target, expected, desired)                     \
    atomicCAS((YOKE_UNSIGNED_##width *)(target), (YOKE_UNSIGNED_##width)(expected),                \
              (YOKE_UNSIGNED_##width)(desired))
#ifdef __HIP__
#define YOKE_ATOMIC_LOAD(native, width, target) __atomic_load_n(target, __ATOMIC_RELAXED)
#define YOKE_ATOMIC_STORE(native, width, target, value)                                            \
    __atomic_store_n(target, value, __ATOMIC_RELAXED)
#else
// In PTX, a volatile access is a relaxed atomic one at the scope of the system.
#define YOKE_ATOMIC_LOAD(native, width, target) (*(volatile native *)(target))
#define YOKE_ATOMIC_STORE(native, width, target, value) (*(volatile native *)(target) = (value))
#endif
