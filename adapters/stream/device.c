// Starts the driver and lists its devices.
#include "adapters/stream/binding.h"
#include "adapters/stream/coexistence.h"
#include "adapters/stream/status.h"
#include "adapters/stream/translate.h"
#include "util/host_memory.h"
#include "util/log.h"
#include "util/mutex.h"
#include "util/neighbours.h"
#include "util/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Both vendors promise this much.
#define ALLOCATION_ALIGNMENT 256
// Both take memory from the system in pages of this size.
#define ALLOCATION_CHUNK ((size_t)2 << 20)
// The driver takes up to this much of a device for itself, or an eighth of a small one.
#define DRIVER_RESERVE ((size_t)1 << 30)
// Both take 4 KiB of parameters, of which DPC++'s offset needs 12 bytes and some padding.
#define MAX_PARAMETER_BYTES (4096 - 16)
#define EVENT_RESOLUTION_NANOSECONDS 500
#define PRINTF_BUFFER_BYTES (1 << 20) // The least that a driver starts with.
// Fills every multiprocessor of both vendors, and leaves room for kernels with many registers.
#define PREFERRED_GROUP_SIZE 256
#define EXTENSIONS                                                                                 \
    "cl_khr_fp16 cl_khr_fp64 cl_khr_subgroups cl_khr_int64_base_atomics "                          \
    "cl_khr_int64_extended_atomics"

struct driver_calls driver;

static char driver_version[32];
static char platform_version[64];
static const char *binary_targets[2];
static struct platform_facts platform;

// The devices' primary contexts serve every UR context, as they serve the vendor's own libraries.
static struct backend_context { char unused; } only_context;
static struct mutex context_lock;
static size_t context_count;

struct backend_device *device_with_id(int id) {
    for (uint32_t i = 0; i < platform.device_count; i++) {
        if (platform.devices[i].device->id == id) {
            return platform.devices[i].device;
        }
    }
    return NULL;
}

const struct device_facts *device_list(uint32_t *count) {
    *count = platform.device_count;
    return platform.devices;
}

ur_result_t device_read_attribute(struct backend_device *device, enum attribute attribute,
                                  int *value) {
    *value = 0;
    if (binding.attributes[attribute] == NO_ATTRIBUTE) {
        return UR_RESULT_SUCCESS;
    }
    return driver_result(device,
                         driver.device_attribute(value, binding.attributes[attribute], device->id),
                         "reading a device attribute");
}

static ur_result_t read_device(struct backend_device *device, int ordinal) {
    const char *action = "describing a device";
    TRY(driver_result(device, driver.device_get(&device->id, ordinal), action));
    TRY(driver_result(device, driver.device_name(device->name, sizeof device->name - 1, device->id),
                      action));
    size_t memory_size = 0;
    TRY(driver_result(device, driver.device_memory(&memory_size, device->id), action));
    for (enum attribute attribute = 0; attribute < ATTRIBUTE_FIXED_COUNT; attribute++) {
        TRY(device_read_attribute(device, attribute, &device->attributes[attribute]));
    }
    const int *attributes = device->attributes;
    device->profile = (struct device_profile){
        .vendor = binding.vendor,
        .vendor_id = binding.vendor_id,
        .version = device->architecture,
        .driver_version = driver_version,
        .has_compiler = true,
        .has_linker = binding.links_binaries,
        .compute_units = (uint32_t)attributes[ATTRIBUTE_MULTIPROCESSORS],
        .sub_group_sizes = (const uint32_t *)&attributes[ATTRIBUTE_SUB_GROUP_SIZE],
        .sub_group_size_count = 1,
        .timer_nanoseconds = EVENT_RESOLUTION_NANOSECONDS,
        .vector_widths = {1, 1, 1, 1, 1, 1, 1}, // Items fill the hardware's vectors.
        .half_arithmetic = IEEE_ARITHMETIC,
        .float_arithmetic =
            IEEE_ARITHMETIC | UR_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT,
        .double_arithmetic = IEEE_ARITHMETIC,
        .memory_size = memory_size,
        .constant_buffer_size = (uint64_t)attributes[ATTRIBUTE_CONSTANT_BYTES],
        .constant_arguments = MAX_PARAMETER_BYTES / sizeof(void *), // Pointers like any other.
        .printf_buffer_size = PRINTF_BUFFER_BYTES,
        .corrects_errors = attributes[ATTRIBUTE_ERROR_CORRECTION],
        .shares_host_memory = attributes[ATTRIBUTE_INTEGRATED],
        .has_64_bit_atomics = true,
        .has_native_assert = true,
    };
    device_clock_init(&device->clock);
    staging_init(&device->staging);
    return binding_describe(device);
}

static void state_spirv_facts(struct backend_device *device, struct device_facts *facts) {
    struct error earlier = *error_last();
    facts->takes_spirv = translate_check(device) == UR_RESULT_SUCCESS;
    if (!facts->takes_spirv) {
        memcpy(device->spirv_obstacle, error_last()->message, sizeof device->spirv_obstacle);
        facts->spirv_obstacle = device->spirv_obstacle;
    }
    *error_last() = earlier;
    device->profile.extensions = facts->takes_spirv ? EXTENSIONS " cl_khr_il_program" : EXTENSIONS;
}

static void state_launch_facts(const struct backend_device *device, struct device_facts *facts) {
    const int *attributes = device->attributes;
    facts->max_group_size = (size_t)attributes[ATTRIBUTE_MAX_GROUP_SIZE];
    for (int axis = 0; axis < 3; axis++) {
        facts->max_group_sizes[axis] = (size_t)attributes[ATTRIBUTE_MAX_GROUP_SIZE_X + axis];
        facts->max_group_counts[axis] = (size_t)attributes[ATTRIBUTE_MAX_GROUP_COUNT_X + axis];
        size_t items = facts->max_group_sizes[axis] * facts->max_group_counts[axis];
        // Leaves room for a last group that overhangs.
        size_t countable = ((size_t)1 << 32) - facts->max_group_sizes[axis];
        facts->max_global_sizes[axis] =
            binding.counts_items_in_32_bits ? size_min(items, countable) : items;
    }
    facts->preferred_group_size = size_min(PREFERRED_GROUP_SIZE, facts->max_group_size);
    facts->local_memory_size = size_max((size_t)attributes[ATTRIBUTE_DEFAULT_LOCAL_BYTES],
                                        (size_t)attributes[ATTRIBUTE_MAX_LOCAL_BYTES]);
    facts->max_parameter_bytes = MAX_PARAMETER_BYTES;
    facts->queue_flags = UR_QUEUE_FLAG_PRIORITY_LOW | UR_QUEUE_FLAG_PRIORITY_HIGH |
                         UR_QUEUE_FLAG_USE_DEFAULT_STREAM | UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM;
    facts->launch_capabilities = UR_KERNEL_LAUNCH_PROPERTIES_FLAG_WORK_GROUP_MEMORY;
    if (attributes[ATTRIBUTE_COOPERATIVE_LAUNCH]) {
        facts->launch_capabilities |= UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE;
    }
    if (device->has_clusters) {
        facts->launch_capabilities |= UR_KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION;
    }
}

static void state_memory_facts(const struct backend_device *device, struct device_facts *facts) {
    const size_t memory_size = device->profile.memory_size;
    const int *attributes = device->attributes;
    const uint32_t access = UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS;
    const uint32_t atomic = UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_ACCESS;
    const uint32_t concurrent = UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_CONCURRENT_ACCESS;
    const uint32_t atomic_concurrent =
        UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_CONCURRENT_ACCESS;
    // Memory that stays on the host is atomic only where the link to the host is.
    const uint32_t over_link =
        access | concurrent | (attributes[ATTRIBUTE_HOST_ATOMICS] ? atomic | atomic_concurrent : 0);

    size_t host_size = host_memory_size();
    facts->max_allocation_size = memory_size - size_min(memory_size / 8, DRIVER_RESERVE);
    facts->max_tried_sizes[UR_USM_TYPE_DEVICE] = memory_size;
    facts->max_tried_sizes[UR_USM_TYPE_HOST] = host_size;
    facts->max_tried_sizes[UR_USM_TYPE_SHARED] = host_size + memory_size;
    facts->allocation_granule = binding.allocation_granule;
    facts->allocation_chunk = ALLOCATION_CHUNK;
    facts->releases_wait = true;
    facts->allocation_alignment = ALLOCATION_ALIGNMENT;
    facts->host_usm = over_link;
    facts->device_usm = access | atomic | concurrent | atomic_concurrent;
    if (attributes[ATTRIBUTE_MANAGED_MEMORY]) {
        bool migrates = attributes[ATTRIBUTE_CONCURRENT_MANAGED_ACCESS];
        facts->shared_usm = migrates ? facts->device_usm : access | atomic;
        facts->cross_device_usm = migrates ? facts->device_usm : access;
    }
    if (attributes[ATTRIBUTE_PAGEABLE_ACCESS]) {
        facts->system_usm = over_link;
    }
}

static ur_result_t list_devices(uint32_t count) {
    struct backend_device *devices = calloc(count, sizeof *devices);
    struct device_facts *facts = calloc(count, sizeof *facts);
    ur_result_t result =
        devices != NULL && facts != NULL ? UR_RESULT_SUCCESS : fail_out_of_memory();
    uint32_t listed = 0;
    for (uint32_t ordinal = 0; ordinal < count && devices != NULL && facts != NULL; ordinal++) {
        struct backend_device *device = &devices[listed];
        *device = (struct backend_device){.facts = &facts[listed]};
        result = read_device(device, (int)ordinal);
        if (result != UR_RESULT_SUCCESS) {
            log_warning("skipping device %u: %s", ordinal, error_last()->message);
            continue;
        }
        facts[listed] = (struct device_facts){
            .device = device,
            .native = (ur_native_handle_t)device->id,
            .type = UR_DEVICE_TYPE_GPU,
            .name = device->name,
            .profile = &device->profile,
            .binary_targets = binary_targets,
            .has_global_variables = true,
        };
        state_spirv_facts(device, &facts[listed]);
        state_launch_facts(device, &facts[listed]);
        state_memory_facts(device, &facts[listed]);
        listed++;
    }
    if (listed == 0) {
        free(devices);
        free(facts);
        return result;
    }
    platform.devices = facts;
    platform.device_count = listed;
    return UR_RESULT_SUCCESS; // NOLINT(clang-analyzer-unix.Malloc): the facts hold the devices.
}

ur_result_t backend_start(const struct platform_facts **platforms, uint32_t *count) {
    int major = 0;
    int minor = 0;
    TRY(binding_open(&major, &minor));
    coexistence_install(&driver);
    snprintf(driver_version, sizeof driver_version, "%d.%d", major, minor);
    snprintf(platform_version, sizeof platform_version, "%s %s", binding.driver_name,
             driver_version);

    int device_count = 0;
    static atomic_bool has_started;
    struct own_opening opening = neighbours_begin_own_opening(&has_started);
    int status = driver.init(0);
    neighbours_end_own_opening(opening);
    if (status == DRIVER_SUCCESS) {
        status = driver.device_count(&device_count);
    }
    if (status == DRIVER_SUCCESS && device_count <= 0) {
        status = DRIVER_NO_DEVICE;
    }
    if (status != DRIVER_SUCCESS) {
        bool is_empty = status == DRIVER_NO_DEVICE;
        ur_result_t result =
            driver_result(NULL, status, is_empty ? "no device" : "the driver failed to start");
        return fail_vendor(result, status, "%s; %s", error_last()->message,
                           binding.no_device_remedy);
    }

    binary_targets[0] = binding.binary_target;
    platform = (struct platform_facts){
        .name = binding.platform_name,
        .vendor = binding.vendor,
        .version = platform_version,
        .extensions = "",
    };
    TRY(list_devices((uint32_t)device_count));
    *platforms = &platform;
    *count = 1;
    return UR_RESULT_SUCCESS;
}

// With no UR context left, nothing else names the objects that a reset destroyed, so after one the
// device can be set up afresh.
static void release_own_objects(struct backend_device *device) {
    staging_release(device);
    fill_kernel_unload(device);
    device_clock_deinit(device);
    binding_forget(device);
    if (device->was_reset) {
        device->fault = DRIVER_SUCCESS;
        device->was_reset = false;
    }
}

ur_result_t backend_context_create(struct backend_device *const *devices, uint32_t count,
                                   struct backend_context **context) {
    (void)devices;
    (void)count;
    mutex_lock(&context_lock);
    for (uint32_t i = 0; i < platform.device_count && context_count == 0; i++) {
        if (device_check(platform.devices[i].device) != DRIVER_SUCCESS) {
            release_own_objects(platform.devices[i].device);
        }
    }
    context_count++;
    mutex_unlock(&context_lock);
    // Now that all adapters have loaded what they need, so that the first free need not search.
    (void)neighbours_are_present();
    *context = &only_context;
    return UR_RESULT_SUCCESS;
}

void backend_context_destroy(struct backend_context *context) {
    (void)context;
    SCOPED_LOCK(&context_lock);
    if (--context_count == 0) {
        for (uint32_t i = 0; i < platform.device_count; i++) {
            release_own_objects(platform.devices[i].device);
        }
    }
}
