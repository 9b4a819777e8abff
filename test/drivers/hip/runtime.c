// The HIP front's start, its errors and its devices.
#include "test/drivers/hip/front.h"
#include "util/numbers.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_DEVICES 64
#define PCI_CHIP_ID_ATTRIBUTE 10020
#define IMAGE_SUPPORT_ATTRIBUTE 10014

struct attribute {
    int hip;
    int cuda;  // 0 when the answer is `value`.
    int value; // For one that CUDA answers, the most that it can be, or 0.
};

static const struct attribute attributes[] = {
    {0, CU_DEVICE_ATTRIBUTE_ECC_ENABLED, 0},
    {3, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, 0},
    {5, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 0},
    {6, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 0},
    {9, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 0},
    {10, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 0},
    {89, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 0},
    {15, CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED, 0},
    {16, CU_DEVICE_ATTRIBUTE_INTEGRATED, 0},
    {19, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 0},
    {23, 0, 9}, // The major part of the compute capability.
    {24, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 0},
    {25, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 0},
    {26, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 0},
    {27, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 0},
    {28, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 0},
    {29, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 0},
    {30, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 0},
    {31, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 0},
    {56, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0},
    {57, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 0},
    {58, CU_DEVICE_ATTRIBUTE_MAX_PITCH, 0},
    {59, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 0},
    {60, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 0},
    {61, 0, 0}, // Its minor part.
    {63, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0},
    {65, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 0},
    {66, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES, 0},
    {71, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 0},
    {74, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, FRONT_SHARED_BYTES},
    {83, CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 0},
    {85, CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 0},
    {87, 0, 64}, // The wavefront's width.
};

struct cuda_driver cuda;

static pthread_once_t start_once = PTHREAD_ONCE_INIT;
static hipError_t start_result;
static int device_count;
static _Atomic(CUcontext) contexts[MAX_DEVICES];
static atomic_bool is_torn_down;
static _Thread_local int current_device;
static _Thread_local hipError_t last_error;

// ROCm 6 keeps the result of the latest call, whatever it is, and ROCm 7 the latest failure.
hipError_t front_note(hipError_t result) {
    if (HIP_MAJOR < 7 || (result != hipSuccess && result != hipErrorNotReady)) {
        last_error = result;
    }
    return result;
}

void front_crash(const char *cause) {
    fprintf(stderr, "HIP front: ROCm %d crashes on %s\n", HIP_MAJOR, cause);
    abort();
}

static void tear_down(void) {
    is_torn_down = true;
}

// The real runtime's static objects are destroyed in this place among the exit handlers.
__attribute__((constructor)) static void register_tear_down(void) {
    atexit(tear_down);
}

static void check_alive(void) {
    if (is_torn_down) {
        front_crash("a call after its exit handlers");
    }
}

hipError_t hipPeekAtLastError(void) {
    check_alive();
    return last_error;
}

hipError_t hipGetLastError(void) {
    hipError_t error = hipPeekAtLastError();
    last_error = hipSuccess;
    return error;
}

static const char *error_name(int error) {
    switch (error) {
#define HIP_ERROR(name, value)                                                                     \
    case name:                                                                                     \
        return #name;
#include "test/drivers/hip/errors.def"
#undef HIP_ERROR
    default:
        return NULL;
    }
}

const char *hipGetErrorName(hipError_t error) {
    check_alive();
    const char *name = error_name((int)error);
    return name != NULL ? name : "hipErrorUnknown";
}

hipError_t front_translate(CUresult result) {
    // HIP has no codes of its own for most of the ways in which a kernel can fail.
    bool is_other_fault =
        result > CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED && result <= CUDA_ERROR_LAUNCH_FAILED;
    if (HIP_MAJOR < 7 &&
        (is_other_fault || result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_ASSERT)) {
        front_crash("a kernel's fault");
    }
    if (is_other_fault) {
        return front_note(hipErrorLaunchFailure);
    }
    return front_note(error_name((int)result) != NULL ? (hipError_t)result : hipErrorUnknown);
}

static void start(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) {
        start_result = hipErrorNoDevice;
        return;
    }
    cuda_driver_resolve(library, &cuda);
    start_result = front_translate(cuda.cuInit(0));
    if (start_result == hipSuccess) {
        start_result = front_translate(cuda.cuDeviceGetCount(&device_count));
        device_count = (int)size_min((size_t)device_count, MAX_DEVICES);
    }
}

hipError_t front_start(void) {
    check_alive();
    pthread_once(&start_once, start);
    return front_note(start_result);
}

hipError_t front_enter_device(void) {
    TRY(front_start());
    CUcontext context = contexts[current_device];
    if (context == NULL) {
        // Racing threads get the same context, which is never released.
        TRY(front_translate(cuda.cuDevicePrimaryCtxRetain(&context, current_device)));
        contexts[current_device] = context;
    }
    return front_translate(cuda.cuCtxSetCurrent(context));
}

static hipError_t check_device(const void *answer, int device) {
    TRY(front_start());
    REQUIRE(answer != NULL, hipErrorInvalidValue);
    REQUIRE(device >= 0 && device < device_count, hipErrorInvalidDevice);
    return hipSuccess;
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
    TRY(check_device(&peer, peer));
    FORWARD_ON_DEVICE(cuCtxEnablePeerAccess(contexts[peer], flags));
}

hipError_t hipDeviceDisablePeerAccess(int peer) {
    TRY(check_device(&peer, peer));
    FORWARD_ON_DEVICE(cuCtxDisablePeerAccess(contexts[peer]));
}

hipError_t hipInit(unsigned flags) {
    return flags == 0 ? front_start() : hipErrorInvalidValue;
}

hipError_t hipRuntimeGetVersion(int *version) {
    REQUIRE(version != NULL, hipErrorInvalidValue);
    *version = HIP_MAJOR * 10000000 + 3 * 100000 + 42134;
    return hipSuccess;
}

hipError_t hipGetDeviceCount(int *count) {
    REQUIRE(count != NULL, hipErrorInvalidValue);
    hipError_t result = front_start();
    *count = device_count;
    return result;
}

hipError_t hipGetDevice(int *device) {
    TRY(check_device(device, current_device));
    *device = current_device;
    return hipSuccess;
}

hipError_t hipSetDevice(int device) {
    TRY(check_device(&current_device, device));
    current_device = device;
    return hipSuccess;
}

hipError_t hipDeviceReset(void) {
    contexts[current_device] = NULL;
    FORWARD(cuDevicePrimaryCtxReset_v2(current_device));
}

hipError_t hipDeviceSynchronize(void) {
    FORWARD_ON_DEVICE(cuCtxSynchronize());
}

hipError_t hipDeviceGet(int *device, int ordinal) {
    FORWARD(cuDeviceGet(device, ordinal));
}

hipError_t hipDeviceGetName(char *name, int capacity, int device) {
    TRY(check_device(name, device));
    REQUIRE(capacity > 0, hipErrorInvalidValue);
    char real_name[200];
    TRY(front_translate(cuda.cuDeviceGetName(real_name, sizeof real_name, device)));
    snprintf(name, (size_t)capacity, "HIP front on %s", real_name);
    return hipSuccess;
}

hipError_t hipDeviceGetUuid(CUuuid *uuid, int device) {
    TRY(front_start());
    REQUIRE(cuda.cuDeviceGetUuid_v2 != NULL, hipErrorNotSupported);
    return front_translate(cuda.cuDeviceGetUuid_v2(uuid, device));
}

hipError_t hipDeviceGetPCIBusId(char *address, int capacity, int device) {
    FORWARD(cuDeviceGetPCIBusId(address, capacity, device));
}

hipError_t hipDeviceTotalMem(size_t *bytes, int device) {
    FORWARD(cuDeviceTotalMem_v2(bytes, device));
}

hipError_t hipDeviceGetAttribute(int *value, int attribute, int device) {
    TRY(check_device(value, device));
    if (attribute == IMAGE_SUPPORT_ATTRIBUTE) {
        *value = front_has_images();
        return hipSuccess;
    }
    if (attribute == PCI_CHIP_ID_ATTRIBUTE && HIP_MAJOR >= 7) {
        *value = FRONT_CHIP_ID;
        return hipSuccess;
    }
    for (const struct attribute *row = attributes; row < attributes + COUNT_OF(attributes); row++) {
        if (row->hip != attribute) {
            continue;
        }
        *value = row->value;
        if (row->cuda != 0) {
            TRY(front_translate(cuda.cuDeviceGetAttribute(value, row->cuda, device)));
            *value = row->value != 0 && row->value < *value ? row->value : *value;
        }
        return hipSuccess;
    }
    return front_note(hipErrorInvalidValue);
}

#if HIP_MAJOR >= 6
hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600 *properties, int device) {
    TRY(check_device(properties, device));
    *properties = (hipDeviceProp_tR0600){.gcnArchName = FRONT_ARCHITECTURE};
    const struct {
        int attribute;
        int *limit;
    } sizes[] = {
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH, &properties->surface_1d},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH, &properties->surface_2d[0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT, &properties->surface_2d[1]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH, &properties->surface_3d[0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT, &properties->surface_3d[1]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH, &properties->surface_3d[2]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS, &properties->surface_1d_layered[1]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH, &properties->texture_1d_linear},
    };
    // A multiple of what AMD's runtime and the driver below ask for.
    properties->texture_alignment = properties->texture_pitch_alignment = 512;
    for (size_t i = 0; i < COUNT_OF(sizes) && front_has_images(); i++) {
        TRY(front_translate(cuda.cuDeviceGetAttribute(sizes[i].limit, sizes[i].attribute, device)));
    }
    return hipDeviceGetName(properties->name, sizeof properties->name, device);
}
#endif
