// The headers of oneAPI 2026 ask for an item's place by names that the device libraries of the
// 2025.3 compiler lack, for NVIDIA and AMD. oneapi.py puts this file ahead of each source.
#ifndef YOKE_CLIENTS_BUILT_INS_H
#define YOKE_CLIENTS_BUILT_INS_H
#if defined(__NVPTX__) || defined(__AMDGCN__)

#define ON_DEVICE __attribute__((sycl_device))

#define FORWARD_VECTOR(name)                                                                       \
    ON_DEVICE __SIZE_TYPE__ __spirv_##name##_x();                                                  \
    ON_DEVICE __SIZE_TYPE__ __spirv_##name##_y();                                                  \
    ON_DEVICE __SIZE_TYPE__ __spirv_##name##_z();                                                  \
    ON_DEVICE inline __SIZE_TYPE__ __spirv_BuiltIn##name(int axis) {                               \
        return axis == 0   ? __spirv_##name##_x()                                                  \
               : axis == 1 ? __spirv_##name##_y()                                                  \
                           : __spirv_##name##_z();                                                 \
    }

#define FORWARD_SCALAR(name)                                                                       \
    ON_DEVICE unsigned __spirv_##name();                                                           \
    ON_DEVICE inline unsigned __spirv_BuiltIn##name() {                                            \
        return __spirv_##name();                                                                   \
    }

FORWARD_VECTOR(GlobalInvocationId)
FORWARD_VECTOR(GlobalSize)
FORWARD_VECTOR(GlobalOffset)
FORWARD_VECTOR(NumWorkgroups)
FORWARD_VECTOR(WorkgroupSize)
FORWARD_VECTOR(WorkgroupId)
FORWARD_VECTOR(LocalInvocationId)
FORWARD_SCALAR(SubgroupSize)
FORWARD_SCALAR(SubgroupMaxSize)
FORWARD_SCALAR(NumSubgroups)
FORWARD_SCALAR(SubgroupId)
FORWARD_SCALAR(SubgroupLocalInvocationId)

#endif
#endif
