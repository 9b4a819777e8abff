// Calls every family of OpenCL C's built-ins, for a spread of types.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

#define ONE(f) *out++ = f(x);
#define TWO(f) *out++ = f(x, y);
#define THREE(f) *out++ = f(x, y, z);

#define MATH(type, whole)                                                                          \
    kernel void math_##type(global type *out, type x, type y, type z, global whole *n) {           \
        ONE(acos) ONE(acosh) ONE(acospi) ONE(asin) ONE(asinh) ONE(asinpi) ONE(atan) ONE(atanh)     \
        ONE(atanpi) ONE(cbrt) ONE(ceil) ONE(cos) ONE(cosh) ONE(cospi) ONE(erf) ONE(erfc) ONE(exp)  \
        ONE(exp2) ONE(exp10) ONE(expm1) ONE(fabs) ONE(floor) ONE(lgamma) ONE(log) ONE(log2)        \
        ONE(log10) ONE(log1p) ONE(logb) ONE(rint) ONE(round) ONE(rsqrt) ONE(sin) ONE(sinh)         \
        ONE(sinpi) ONE(sqrt) ONE(tan) ONE(tanh) ONE(tanpi) ONE(tgamma) ONE(trunc) ONE(degrees)     \
        ONE(radians) ONE(sign) ONE(normalize) ONE(length)                                          \
        TWO(atan2) TWO(atan2pi) TWO(copysign) TWO(fdim) TWO(fmax) TWO(fmin) TWO(fmod) TWO(hypot)   \
        TWO(maxmag) TWO(minmag) TWO(nextafter) TWO(pow) TWO(powr) TWO(remainder) TWO(step)         \
        TWO(max) TWO(min) TWO(dot) TWO(distance)                                                   \
        THREE(fma) THREE(mad) THREE(clamp) THREE(mix) THREE(smoothstep) THREE(bitselect)           \
        *out++ = ldexp(x, *n) + pown(x, *n) + rootn(x, *n);                                        \
        *out = fract(x, out + 1) + modf(x, out + 2) + sincos(x, out + 3) + frexp(x, n + 1) +       \
               lgamma_r(x, n + 2) + remquo(x, y, n + 3);                                           \
        n[4] = ilogb(x);                                                                           \
        n[5] = any(isnan(x)) + all(isinf(x)) + any(isfinite(x)) + any(isnormal(x)) +               \
               any(signbit(x));                                                                    \
    }
MATH(float, int)
MATH(double, int)
MATH(half2, int2)

kernel void quick_math(global float4 *out, float4 x, float4 y, uint4 n) {
    ONE(native_cos) ONE(native_exp) ONE(native_exp2) ONE(native_exp10) ONE(native_log)
    ONE(native_log2) ONE(native_log10) ONE(native_recip) ONE(native_rsqrt) ONE(native_sin)
    ONE(native_sqrt) ONE(native_tan) TWO(native_divide) TWO(native_powr) ONE(half_cos)
    ONE(half_exp) ONE(half_exp2) ONE(half_exp10) ONE(half_log) ONE(half_log2) ONE(half_log10)
    ONE(half_recip) ONE(half_rsqrt) ONE(half_sin) ONE(half_sqrt) ONE(half_tan) TWO(half_divide)
    TWO(half_powr) ONE(fast_length) ONE(fast_normalize) TWO(fast_distance) TWO(cross)
    *out = nan(n) + shuffle(x, n) + shuffle2(x, y, n) + select(x, y, n);
}

#define INTEGERS(type)                                                                             \
    kernel void integers_##type(global type *out, type x, type y, type z) {                        \
        *out++ = as_##type(abs(x)) + as_##type(abs_diff(x, y));                                    \
        ONE(clz) ONE(ctz) ONE(popcount) TWO(add_sat) TWO(sub_sat) TWO(hadd) TWO(rhadd) TWO(max)    \
        TWO(min) TWO(mul_hi) TWO(rotate) THREE(clamp) THREE(mad_hi) THREE(mad_sat) THREE(select)   \
    }
INTEGERS(char)
INTEGERS(ushort3)
INTEGERS(uint)
INTEGERS(long)

#define ROUNDINGS(to, from) (to##_rte(from) + to##_rtz(from) + to##_rtp(from) + to##_rtn(from))

kernel void conversions(global double *out, double d, float f, long l, uint u, global half *h) {
    out[0] = ROUNDINGS(convert_float, d) + ROUNDINGS(convert_float, l) +
             ROUNDINGS(convert_half, u) + ROUNDINGS(convert_int, f) + ROUNDINGS(convert_ulong, d) +
             ROUNDINGS(convert_char_sat, f) + ROUNDINGS(convert_uint_sat, d);
    out[1] = convert_short_sat(l) + convert_uchar_sat(l) + convert_char_sat(u) +
             convert_ushort_sat(u) + upsample((int)l, u) + upsample(u, u) + mul24(u, u) +
             mad24((int)l, 2, 3);
    vstore3(vload3(u, out) + convert_double3(vload_half3(u, h) + vloada_half3(l, h)), l, out);
    vstore_half(vload_half(u, h), l, h);
    vstore_half_rtz(d, u, h);
    vstore_half2((float2)f, u, h);
    vstorea_half3_rtp((float3)f, l, h);
}

#define ATOMICS(type)                                                                              \
    kernel void atomics_##type(global atomic_##type *p, local atomic_##type *q, type x,            \
                               memory_order order, memory_scope scope) {                           \
        x += atomic_fetch_add(p, x) + atomic_fetch_sub(q, x) + atomic_fetch_and(p, x) +            \
             atomic_fetch_or(p, x) + atomic_fetch_xor(p, x) + atomic_fetch_min(p, x) +             \
             atomic_fetch_max(q, x) + atomic_exchange(p, x) + atomic_load(p);                      \
        atomic_compare_exchange_strong(p, &x, 3);                                                  \
        atomic_store_explicit(q, x, order, scope);                                                 \
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);   \
    }
ATOMICS(int)
ATOMICS(ulong)

kernel void old_atomics(global int *p, global atomic_flag *flag, global atomic_float *real) {
    p[1] = atomic_inc(p) + atomic_dec(p) + atomic_flag_test_and_set(flag);
    atomic_flag_clear(flag);
    atomic_store(real, atomic_exchange(real, atomic_load(real)));
}

#define COLLECTIVES(scope, operation)                                                              \
    ONE(scope##_reduce_##operation) ONE(scope##_scan_inclusive_##operation)                        \
    ONE(scope##_scan_exclusive_##operation)
#define GROUPS(type)                                                                               \
    kernel void groups_##type(global type *out, type x) {                                          \
        COLLECTIVES(work_group, add) COLLECTIVES(work_group, min) COLLECTIVES(sub_group, max)      \
        *out = work_group_broadcast(x, 1) + work_group_broadcast(x, 1, 2, 3) +                     \
               sub_group_broadcast(x, 1) + work_group_all(x > 0) + sub_group_any(x > 0);           \
        sub_group_barrier(CLK_GLOBAL_MEM_FENCE);                                                   \
    }
GROUPS(int)
GROUPS(ulong)
GROUPS(half)
GROUPS(double)

kernel void ids(global size_t *out, uint axis) {
    *out = get_global_id(axis) + get_global_size(1) + get_global_offset(2) + get_local_id(0) +
           get_local_size(1) + get_enqueued_local_size(2) + get_group_id(0) + get_num_groups(1) +
           get_global_linear_id() + get_local_linear_id() + get_sub_group_size() +
           get_max_sub_group_size() + get_num_sub_groups() + get_sub_group_id() +
           get_sub_group_local_id() + get_enqueued_num_sub_groups();
}

constant int table[] = {2, 3, 5, 7};

kernel void spaces(global float3 *out, local float3 *in, global half *halves, int n) {
    local half tile[8];
    event_t events[] = {async_work_group_strided_copy(out, in, n, 2, 0),
                        async_work_group_copy(tile, halves, 8, 0)};
    wait_group_events(2, events);
    prefetch(out, n);
    float3 own[8] = {table[n]};
    float3 *any = n > 1 ? (float3 *)out : n > 0 ? (float3 *)in : &own[table[n + 1]];
    *any += !to_global(any) + !to_local(any) + !to_private(any) + tile[n];
}

#ifdef WITH_IMAGES
kernel void images(read_only image2d_t in, read_only image3d_t volume, write_only image1d_t out,
                   sampler_t sampler, float4 at) {
    write_imagef(out, get_image_width(in), read_imagef(in, sampler, at.xy));
    write_imagei(out, get_image_depth(volume), read_imagei(volume, sampler, convert_int4(at)));
    write_imageh(out, 0, read_imageh(in, (int2)1));
}
#endif

kernel void output(global int *p, char c, long l, float f) {
    printf("plain\n");
    printf("%d %s %p %hhd %ld %f\n", *p, "text", p, c, l, f);
}
