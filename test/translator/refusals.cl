// Each kernel but `fine` has one thing that cannot be translated.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

__attribute__((overloadable)) void __spirv_ControlBarrier(int, int, int);
int elsewhere(int);
extern global int far_variable;

int factorial(int n) {
    return n < 2 ? 1 : n * factorial(n - 1) + factorial(n - 2);
}

int through(int n) {
    return elsewhere(n);
}

kernel void fine(global int *out) {
    *out = 1;
}

kernel void with_image(read_only image2d_array_t image) {}

kernel __attribute__((intel_reqd_sub_group_size(8))) void narrow(void) {}

kernel void recursive(global int *out) {
    *out = factorial(*out);
}

kernel void importing(global int *out) {
    *out = through(*out);
}

kernel void reading_far(global int *out) {
    *out = far_variable;
}

kernel void diverging(global int *out) {
    *out = sub_group_non_uniform_reduce_add(*out);
}

kernel void across_devices(void) {
    __spirv_ControlBarrier(0, 0, 0);
}

kernel void printing_vectors(float4 values) {
    printf("%v4hlf\n", values);
}

kernel void asking_dimensions(global uint *out) {
    *out = get_work_dim();
}
