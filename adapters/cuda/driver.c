// Opens NVIDIA's driver, and names its attributes, errors and contexts.
#include "adapters/cuda/calls.h"
#include "adapters/cuda/fill_ptx.h"
#include "adapters/prelude/prelude.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"
#include "util/neighbours.h"
#include "util/numbers.h"

#include <stdio.h>

const struct backend_identity backend_identity = {UR_BACKEND_CUDA, "cuda", SETTING_UR_LOG_CUDA};

const struct vendor_error binding_errors[] = {
    {CUDA_ERROR_STUB_LIBRARY, UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE},
    VENDOR_ERROR(CUDA_ERROR_DEVICE_UNAVAILABLE, 46, DEVICE_NOT_AVAILABLE),
    VENDOR_ERROR(CUDA_ERROR_JIT_COMPILER_NOT_FOUND, 221, COMPILER_NOT_AVAILABLE),
    VENDOR_ERROR(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222, PROGRAM_BUILD_FAILURE),
    VENDOR_ERROR(CUDA_ERROR_NVLINK_UNCORRECTABLE, 220, DEVICE_LOST),
    VENDOR_ERROR(CUDA_ERROR_HARDWARE_STACK_ERROR, 714, DEVICE_LOST),
    VENDOR_ERROR(CUDA_ERROR_ILLEGAL_INSTRUCTION, 715, DEVICE_LOST),
    {CUDA_ERROR_MISALIGNED_ADDRESS, UR_RESULT_ERROR_DEVICE_LOST},
    VENDOR_ERROR(CUDA_ERROR_INVALID_ADDRESS_SPACE, 717, DEVICE_LOST),
    VENDOR_ERROR(CUDA_ERROR_INVALID_PC, 718, DEVICE_LOST),
    VENDOR_ERROR(CUDA_ERROR_CONTAINED, 226, DEVICE_LOST),
    VENDOR_ERROR(CUDA_ERROR_TENSOR_MEMORY_LEAK, 721, DEVICE_LOST),
    VENDOR_ERROR(CUDA_ERROR_MPS_CLIENT_TERMINATED, 810, DEVICE_LOST),
    VENDOR_ERROR(CUDA_ERROR_EXTERNAL_DEVICE, 911, DEVICE_LOST),
    VENDOR_ERROR(CUDA_ERROR_INVALID_CLUSTER_SIZE, 912, INVALID_WORK_GROUP_SIZE),
    {0},
};

const struct binding_traits binding = {
    .driver_name = "CUDA",
    .platform_name = "NVIDIA CUDA BACKEND",
    .vendor = "NVIDIA Corporation",
    .vendor_id = 0x10de,
    .gpu_vendor = GPU_NVIDIA,
    .binary_target = UR_DEVICE_BINARY_TARGET_NVPTX64,
    .no_device_remedy = "check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES does not "
                        "hide it",
    .attributes =
        {
            ATTRIBUTE(MAX_GROUP_SIZE, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1),
            ATTRIBUTE(MAX_GROUP_SIZE_X, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2),
            ATTRIBUTE(MAX_GROUP_SIZE_Y, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 3),
            ATTRIBUTE(MAX_GROUP_SIZE_Z, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 4),
            ATTRIBUTE(MAX_GROUP_COUNT_X, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5),
            ATTRIBUTE(MAX_GROUP_COUNT_Y, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 6),
            ATTRIBUTE(MAX_GROUP_COUNT_Z, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 7),
            ATTRIBUTE(DEFAULT_LOCAL_BYTES, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8),
            ATTRIBUTE(MAX_LOCAL_BYTES, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97),
            ATTRIBUTE(CONSTANT_BYTES, CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 9),
            ATTRIBUTE(SUB_GROUP_SIZE, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10),
            ATTRIBUTE(MAX_PITCH, CU_DEVICE_ATTRIBUTE_MAX_PITCH, 11),
            ATTRIBUTE(GROUP_REGISTERS, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 12),
            ATTRIBUTE(MULTIPROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16),
            ATTRIBUTE(INTEGRATED, CU_DEVICE_ATTRIBUTE_INTEGRATED, 18),
            ATTRIBUTE(ERROR_CORRECTION, CU_DEVICE_ATTRIBUTE_ECC_ENABLED, 32),
            ATTRIBUTE(MEMORY_BUS_WIDTH, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 37),
            ATTRIBUTE(CACHE_BYTES, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38),
            ATTRIBUTE(MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75),
            ATTRIBUTE(MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76),
            ATTRIBUTE(MANAGED_MEMORY, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 83),
            ATTRIBUTE(HOST_ATOMICS, CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED, 86),
            ATTRIBUTE(PAGEABLE_ACCESS, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 88),
            ATTRIBUTE(HOST_PAGE_TABLES,
                      CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES, 100),
            ATTRIBUTE(CONCURRENT_MANAGED_ACCESS, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 89),
            ATTRIBUTE(PHYSICAL_FILES,
                      CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, 103),
            ATTRIBUTE(COOPERATIVE_LAUNCH, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 95),
            ATTRIBUTE(VIRTUAL_MEMORY, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 102),
            ATTRIBUTE(CLOCK_KHZ, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13),
            ATTRIBUTE(MEMORY_CLOCK_KHZ, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 36),
            ATTRIBUTE(COMPUTE_MODE, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 20),
            ATTRIBUTE(PCI_ID, CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID, 139),
        },
    .widest_2d_set = 4,
    .peer_atomics_attribute = CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED,
    .samples_srgb = true,
    .seamless_texture_flag = CU_TRSF_SEAMLESS_CUBEMAP,
    .cache_line_size = 128,
    .links_binaries = true,
    .prints_at_waits = true,
    .prelude = prelude_cuda,
    .changes_nodes = true,
    .runs_branches_apart = true,
    .takes_descriptors = true,
    .has_slow_first_graph = true,
    .shortest_graph = 1,
    .allocation_granule = 512,
    .fill_binary = FILL_PTX,
};

struct cuda_calls cuda;
int cuda_major_version;
int cuda_minor_version;
bool binding_imports_by_address;

static const struct vendor_symbol symbols[] = {
#define SHARED_CALL(need, symbol, slot) SYMBOL_ENTRY(struct cuda_calls, need, symbol, shared.slot)
#define OWN_CALL(need, symbol, ...) SYMBOL_ENTRY(struct cuda_calls, need, symbol, symbol)
#include "adapters/cuda/symbols.def"
};

ur_result_t binding_open(int *major, int *minor) {
    const struct vendor_library library = {
        .files = (const char *const[]){"libcuda.so.1", NULL},
        .remedy = "install NVIDIA's driver (Debian: nvidia-driver and libcuda1; Ubuntu: "
                  "ubuntu-drivers install)",
        .symbols = symbols,
        .symbol_count = COUNT_OF(symbols),
    };
    TRY(vendor_library_open(&library, &cuda));
    // NVIDIA's OpenCL, which Yoke's own adapter loads, has contexts of its own.
    neighbours_watch(&(struct watched_driver){library.files[0], "cuInit", "libnvidia-opencl"});
    driver = cuda.shared;
    int version = 0;
    int status = driver.version(&version);
    if (status == CUDA_ERROR_STUB_LIBRARY) {
        return fail_vendor(
            UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE, status,
            "libcuda.so.1 is the toolkit's stub, which is only for linking; take its "
            "folder out of LD_LIBRARY_PATH");
    }
    TRY(driver_result(NULL, status, "reading the driver's version"));
    cuda_major_version = version / 1000;
    *major = cuda_major_version;
    *minor = cuda_minor_version = version % 1000 / 10;
    return UR_RESULT_SUCCESS;
}

ur_result_t binding_describe(struct backend_device *device) {
    int major = device->attributes[ATTRIBUTE_MAJOR];
    snprintf(device->architecture, sizeof device->architecture, "%d.%d", major,
             device->attributes[ATTRIBUTE_MINOR]);
    device->has_images = true;
    device->profile.has_sequential_consistency = major >= 7;
    device->profile.has_system_scope = major >= 7;
    device->profile.has_independent_sub_groups = major >= 7;
    device->profile.has_async_barrier = major >= 8;
    device->profile.has_bfloat16 = major >= 8;
    if (cuda.cuLaunchKernelEx != NULL) {
        int has_clusters = 0;
        TRY(driver_result(
            device,
            driver.device_attribute(&has_clusters, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, device->id),
            "reading a device attribute"));
        device->has_clusters = has_clusters;
    }
    return UR_RESULT_SUCCESS;
}

// The context is never released, so threads that race here may each retain it.
static __attribute__((cold)) int retain_context(struct backend_device *device, CUcontext *context) {
    unsigned long long id = 0;
    int status = cuda.cuDevicePrimaryCtxRetain(context, device->id);
    if (status == DRIVER_SUCCESS && cuda.cuCtxGetId != NULL) {
        status = cuda.cuCtxGetId(*context, &id);
    }
    if (status == DRIVER_SUCCESS) {
        device->reset_probe = id;
        atomic_store_explicit(&device->context, *context, memory_order_release);
    }
    return status;
}

int binding_prepare(struct backend_device *device, uintptr_t *word) {
    CUcontext context = atomic_load_explicit(&device->context, memory_order_acquire);
    int status = context != NULL ? DRIVER_SUCCESS : retain_context(device, &context);
    *word = (uintptr_t)context;
    return status;
}

int binding_get_current(uintptr_t *word) {
    CUcontext context = NULL;
    int status = cuda.cuCtxGetCurrent(&context);
    *word = (uintptr_t)context;
    return status;
}

int binding_set_current(uintptr_t word) {
    return cuda.cuCtxSetCurrent((CUcontext)word);
}

// A primary context keeps its handle through a reset, and gets a new id when it is used again.
bool binding_was_reset(struct backend_device *device) {
    CUcontext context = atomic_load_explicit(&device->context, memory_order_acquire);
    if (context == NULL || cuda.cuCtxGetId == NULL) {
        return false;
    }
    unsigned long long id = 0;
    int status = cuda.cuCtxGetId(context, &id);
    return status == DRIVER_CONTEXT_DESTROYED ||
           (status == DRIVER_SUCCESS &&
            id != atomic_load_explicit(&device->reset_probe, memory_order_relaxed));
}

bool binding_is_current_and_whole(struct backend_device *device) {
    unsigned long long id;
    return cuda.cuCtxGetId != NULL && cuda.cuCtxGetId(NULL, &id) == DRIVER_SUCCESS &&
           id == atomic_load_explicit(&device->reset_probe, memory_order_relaxed);
}

void binding_forget(struct backend_device *device) {
    if (device_check(device) != DRIVER_SUCCESS) {
        device->context = NULL;
    }
}

int binding_allow_peer(struct backend_device *peer, bool is_allowed) {
    CUcontext context = peer->context;
    return is_allowed ? cuda.cuCtxEnablePeerAccess(context, 0)
                      : cuda.cuCtxDisablePeerAccess(context);
}

const char *binding_error_name(int status) {
    const char *name = NULL;
    cuda.cuGetErrorName(status, &name);
    return name;
}
