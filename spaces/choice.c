#include "spaces/choice.h"

#include "spaces/error.h"
#include "util/mutex.h"
#include "util/numbers.h"
#include "util/selector.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/extensions.h>

enum {
    MAX_ADAPTERS = 16,
    MAX_PLATFORMS = 32,
    MAX_DEVICES = 256,
};

// From the least to the most preferred.
static const ur_backend_t backends[] = {UR_BACKEND_OFFLOAD,    UR_BACKEND_OPENCL,
                                        UR_BACKEND_NATIVE_CPU, UR_BACKEND_LEVEL_ZERO,
                                        UR_BACKEND_HIP,        UR_BACKEND_CUDA};
static const int backend_count = COUNT_OF(backends);

// Filled once.
static struct mutex lock;
static ur_adapter_handle_t adapters[MAX_ADAPTERS];
static uint32_t adapter_count;
static bool has_loader;
static struct listed_device devices[MAX_DEVICES];
static size_t device_count;
static yoke_keep_function_t keep; // Null under another loader than Yoke's.

void keep_until_exit(const void *handle_or_allocation) {
    if (keep) {
        keep(handle_or_allocation);
    }
}

static void find_keep_function(void) {
    ur_loader_config_handle_t config;
    if (urLoaderConfigCreate(&config) == UR_RESULT_SUCCESS) {
        urLoaderConfigGetInfo(config, YOKE_LOADER_CONFIG_INFO_KEEP_FUNCTION, sizeof keep,
                              (void *)&keep, NULL);
        urLoaderConfigRelease(config);
    }
}

// A GPU with its own memory comes before an integrated one, and that before anything else.
static void describe(struct listed_device *device) {
    ur_bool_t is_integrated = false;
    urDeviceGetInfo(device->handle, UR_DEVICE_INFO_TYPE, sizeof device->type, &device->type, NULL);
    urDeviceGetInfo(device->handle, UR_DEVICE_INFO_HOST_UNIFIED_MEMORY, sizeof is_integrated,
                    &is_integrated, NULL);
    int kind = device->type != UR_DEVICE_TYPE_GPU ? 0 : is_integrated ? 1 : 2;
    for (int i = 0; i < backend_count; i++) {
        if (backends[i] == device->backend) {
            device->merit = kind * backend_count + i;
            snprintf(device->selector, sizeof device->selector, device->index < 0 ? "%s" : "%s:%ld",
                     selector_backend_word(backends[i]), device->index);
        }
    }
}

// A platform that cannot list its devices has none. `earlier` counts the backend's devices so far.
static yoke_status_t list_platform(ur_adapter_handle_t adapter, ur_platform_handle_t platform,
                                   long *earlier) {
    ur_device_handle_t all[MAX_DEVICES];
    ur_device_handle_t allowed[MAX_DEVICES];
    uint32_t count = 0;
    uint32_t allowed_count = 0;
    ur_backend_t backend;
    if (urPlatformGetInfo(platform, UR_PLATFORM_INFO_BACKEND, sizeof backend, &backend, NULL) ||
        urDeviceGet(platform, UR_DEVICE_TYPE_ALL, MAX_DEVICES, all, &count)) {
        return YOKE_OK;
    }
    TRY(runtime_status(
        adapter,
        urDeviceGetSelected(platform, UR_DEVICE_TYPE_ALL, MAX_DEVICES, allowed, &allowed_count),
        "listing devices"));
    bool is_hidden = backend == UR_BACKEND_NATIVE_CPU && allowed_count == 0 && count > 0;
    if (is_hidden) {
        allowed[allowed_count++] = all[0];
    }
    for (uint32_t i = 0; i < allowed_count && device_count < MAX_DEVICES; i++) {
        struct listed_device *device = &devices[device_count++];
        *device = (struct listed_device){.adapter = adapter,
                                         .handle = allowed[i],
                                         .backend = backend,
                                         .index = -1,
                                         .is_hidden = is_hidden};
        for (uint32_t j = 0; j < count && j < MAX_DEVICES; j++) {
            device->index = all[j] == allowed[i] ? *earlier + j : device->index;
        }
        describe(device);
        keep_until_exit(device->handle);
    }
    *earlier += count;
    return YOKE_OK;
}

// A libsycl that came first has brought its own loader, which has this one's name. From oneAPI 2026
// on, that takes a launch in another form.
static yoke_status_t check_loader(void) {
    bool is_later =
        dlsym(RTLD_DEFAULT, "urDeviceWaitExp") && !dlsym(RTLD_DEFAULT, "yokeLoaderGetGateway");
    return is_later ? fail(UR_RESULT_ERROR_UNSUPPORTED_VERSION,
                           "the process has oneAPI's loader in place of Yoke's; start it with "
                           "`yoke run`, or load libyoke before libsycl")
                    : YOKE_OK;
}

// The loader is never torn down: memory and places may be in use until the last exit handler.
static yoke_status_t list_devices(void) {
    ASSERT_LOCKED(&lock);
    if (!has_loader) {
        TRY(check_loader());
        TRY(runtime_status(NULL, urLoaderInit(0, NULL), "starting the loader"));
        TRY(runtime_status(NULL, urAdapterGet(MAX_ADAPTERS, adapters, &adapter_count),
                           "listing adapters"));
        has_loader = true;
        find_keep_function();
        for (uint32_t i = 0; i < adapter_count && i < MAX_ADAPTERS; i++) {
            keep_until_exit(adapters[i]);
        }
    }
    device_count = 0;
    for (uint32_t i = 0; i < adapter_count && i < MAX_ADAPTERS; i++) {
        ur_platform_handle_t platforms[MAX_PLATFORMS];
        uint32_t count = 0;
        long earlier = 0;
        if (urPlatformGet(adapters[i], MAX_PLATFORMS, platforms, &count) != UR_RESULT_SUCCESS) {
            continue;
        }
        for (uint32_t j = 0; j < count && j < MAX_PLATFORMS; j++) {
            TRY(list_platform(adapters[i], platforms[j], &earlier));
        }
    }
    return YOKE_OK;
}

static bool read_index(const char *word, long *index) {
    char *end;
    *index = strtol(word, &end, 10);
    return end != word && *index >= 0 && end[strspn(end, " \t")] == '\0';
}

// A sub-device has no index, and passes for a device of its type.
static bool is_wished(const struct selector *wish, const struct listed_device *device) {
    return (!device->is_hidden || selector_names(wish, device->backend)) &&
           selector_takes(wish, &(struct device_position){.backend = device->backend,
                                                          .type = device->type,
                                                          .depth = 1,
                                                          .indices = {(uint32_t)device->index}});
}

static yoke_status_t read_local_rank(long *rank) {
    // A launcher that runs inside another comes first, because all its ranks inherit one value from
    // the outer one. docs/mpi.md has the same list.
    static const char *const variables[] = {
        "LOCAL_RANK",                 // torchrun, DeepSpeed
        "HOROVOD_LOCAL_RANK",         // horovodrun
        "OMPI_COMM_WORLD_LOCAL_RANK", // Open MPI, Spectrum MPI
        "MV2_COMM_WORLD_LOCAL_RANK",  // MVAPICH 2
        "MVP_COMM_WORLD_LOCAL_RANK",  // MVAPICH 3
        "MPI_LOCALRANKID",            // MPICH, Intel MPI
        "FLUX_TASK_LOCAL_ID",         // Flux
        "JSM_NAMESPACE_LOCAL_RANK",   // jsrun
        "PALS_LOCAL_RANKID",          // Cray PALS
        "PMI_LOCAL_RANK",             // Cray PMI
        "SLURM_LOCALID",              // Slurm
        NULL,
    };
    *rank = 0;
    for (const char *const *name = variables; *name; name++) {
        const char *value = getenv(*name);
        // PyTorch's scripts set the first to -1 for a process that is not part of a job.
        if (value && *value && !(name == variables && strcmp(value, "-1") == 0)) {
            return read_index(value, rank) ? YOKE_OK
                                           : fail_invalid("%s is \"%s\", not a rank", *name, value);
        }
    }
    return YOKE_OK;
}

static yoke_status_t fail_no_match(const char *selector) {
    char others[512] = " none";
    for (size_t i = 0, length = 0; i < device_count && length < sizeof others; i++) {
        if (!devices[i].is_hidden) {
            length += (size_t)snprintf(others + length, sizeof others - length, " %s",
                                       devices[i].selector);
        }
    }
    const char *filter = getenv("ONEAPI_DEVICE_SELECTOR");
    bool is_filtered = filter && *filter;
    return fail(UR_RESULT_ERROR_DEVICE_NOT_FOUND,
                "no device matches \"%s\"; the devices%s%s are:%s; 'yoke info' says why one is "
                "missing",
                *selector ? selector : "*", is_filtered ? " under ONEAPI_DEVICE_SELECTOR=" : "",
                is_filtered ? filter : "", others);
}

yoke_status_t choose_device(const char *selector, const struct listed_device **chosen) {
    static bool is_listed;
    struct selector wish;
    long rank;
    selector = selector ? selector : "";
    if (selector_parse_short(selector, &wish) != UR_RESULT_SUCCESS) {
        return fail_invalid("\"%s\" is no selector; use a backend (cuda, hip, level_zero, opencl, "
                            "host), gpu or cpu, or a form such as cuda:1 or opencl:cpu",
                            selector);
    }
    TRY(read_local_rank(&rank));

    mutex_lock(&lock);
    yoke_status_t status = is_listed ? YOKE_OK : list_devices();
    is_listed = status == YOKE_OK;
    mutex_unlock(&lock);
    TRY(status);

    const struct listed_device *best[MAX_DEVICES];
    long count = 0;
    for (const struct listed_device *device = devices; device < devices + device_count; device++) {
        if (is_wished(&wish, device) && (count == 0 || device->merit >= best[0]->merit)) {
            count = count > 0 && device->merit > best[0]->merit ? 0 : count;
            best[count++] = device;
        }
    }
    if (count == 0) {
        return fail_no_match(selector);
    }
    *chosen = best[rank % count];
    return YOKE_OK;
}
