// Kernels whose queries differ from one another.
__kernel void plain(__global float *values, float factor) {
    values[get_global_id(0)] *= factor;
}

__attribute__((reqd_work_group_size(16, 4, 2))) __attribute__((intel_reqd_sub_group_size(16)))
__kernel void fixed(__global int *values, int index) {
    __local int shared[128];
    int own[300];
    for (int i = 0; i < 300; i++) {
        own[values[i] % 300] = i;
    }
    shared[get_local_id(0)] = own[index];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = shared[index];
}

// More live values than there are registers.
__attribute__((intel_reqd_sub_group_size(32)))
__kernel void spilling(__global float16 *values, int rounds) {
    __global float16 *own = values + 8 * get_global_id(0);
    float16 a = own[0], b = own[1], c = own[2], d = own[3], e = own[4], f = own[5], g = own[6], h = own[7];
    for (int i = 0; i < rounds; i++) {
        a += b * c, b += c * d, c += d * e, d += e * f, e += f * g, f += g * h, g += h * a, h += a * b;
    }
    own[0] = a, own[1] = b, own[2] = c, own[3] = d, own[4] = e, own[5] = f, own[6] = g, own[7] = h;
}
