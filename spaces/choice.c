#include "spaces/choice.h"

#include "spaces/error.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ADAPTERS = 16,
    MAX_PLATFORMS = 32,
    MAX_DEVICES = 256,
    ANY_INDEX = -2,
};

// From the least to the most preferred.
static const struct {
    const char *name;
    ur_backend_t backend;
} backends[] = {
    {"offload", UR_BACKEND_OFFLOAD},
    {"opencl", UR_BACKEND_OPENCL},
    {"native_cpu", UR_BACKEND_NATIVE_CPU},
    {"level_zero", UR_BACKEND_LEVEL_ZERO},
    {"hip", UR_BACKEND_HIP},
    {"cuda", UR_BACKEND_CUDA},
};
static const int backend_count = sizeof backends / sizeof *backends;

// Filled once, under the lock.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ur_adapter_handle_t adapters[MAX_ADAPTERS];
static uint32_t adapter_count;
static bool has_loader;
static struct listed_device devices[MAX_DEVICES];
static size_t device_count;

// A GPU with its own memory comes before an integrated one, and that before anything else.
static void describe(struct listed_device *device) {
    ur_bool_t is_integrated = false;
    urDeviceGetInfo(device->handle, UR_DEVICE_INFO_TYPE, sizeof device->type, &device->type, NULL);
    urDeviceGetInfo(device->handle, UR_DEVICE_INFO_HOST_UNIFIED_MEMORY, sizeof is_integrated,
                    &is_integrated, NULL);
    int kind = device->type != UR_DEVICE_TYPE_GPU ? 0 : is_integrated ? 1 : 2;
    for (int i = 0; i < backend_count; i++) {
        if (backends[i].backend == device->backend) {
            device->merit = kind * backend_count + i;
            snprintf(device->selector, sizeof device->selector, device->index < 0 ? "%s" : "%s:%ld",
                     backends[i].name, device->index);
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
    for (uint32_t i = 0; i < allowed_count && device_count < MAX_DEVICES; i++) {
        struct listed_device *device = &devices[device_count++];
        *device = (struct listed_device){
            .adapter = adapter, .handle = allowed[i], .backend = backend, .index = -1};
        for (uint32_t j = 0; j < count && j < MAX_DEVICES; j++) {
            device->index = all[j] == allowed[i] ? *earlier + j : device->index;
        }
        describe(device);
    }
    *earlier += count;
    return YOKE_OK;
}

// The loader is never torn down: memory and places may be in use until the last exit handler.
static yoke_status_t list_devices(void) {
    if (!has_loader) {
        TRY(runtime_status(NULL, urLoaderInit(0, NULL), "starting the loader"));
        TRY(runtime_status(NULL, urAdapterGet(MAX_ADAPTERS, adapters, &adapter_count),
                           "listing adapters"));
        has_loader = true;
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

struct wish {
    ur_backend_t backend;  // UNKNOWN for any.
    ur_device_type_t type; // ALL for any.
    long index;
};

static bool read_index(const char *word, long *index) {
    char *end;
    *index = strtol(word, &end, 10);
    return end != word && *index >= 0 && end[strspn(end, " \t")] == '\0';
}

static bool read_backend(const char *word, struct wish *wish) {
    word = strcmp(word, "host") == 0 ? "native_cpu" : word;
    for (int i = 0; i < backend_count; i++) {
        wish->backend = strcmp(word, backends[i].name) == 0 ? backends[i].backend : wish->backend;
    }
    return wish->backend != UR_BACKEND_UNKNOWN || strcmp(word, "*") == 0;
}

static bool read_device(const char *word, struct wish *wish) {
    wish->type = strcmp(word, "gpu") == 0    ? UR_DEVICE_TYPE_GPU
                 : strcmp(word, "cpu") == 0  ? UR_DEVICE_TYPE_CPU
                 : strcmp(word, "fpga") == 0 ? UR_DEVICE_TYPE_FPGA
                                             : UR_DEVICE_TYPE_ALL;
    return wish->type != UR_DEVICE_TYPE_ALL || strcmp(word, "*") == 0 || *word == '\0' ||
           read_index(word, &wish->index);
}

static yoke_status_t read_wish(const char *selector, struct wish *wish) {
    char words[64] = "";
    size_t length = 0;
    const char *next = selector;
    for (; *next && length < sizeof words - 1; next++) {
        if (!isspace((unsigned char)*next)) {
            words[length++] = (char)tolower((unsigned char)*next);
        }
    }
    char *device = words;
    const char *first = strsep(&device, ":");
    *wish = (struct wish){UR_BACKEND_UNKNOWN, UR_DEVICE_TYPE_ALL, ANY_INDEX};
    bool is_valid = read_backend(first, wish) ? read_device(device ? device : "", wish)
                                              : !device && read_device(first, wish);
    if (!is_valid || *next) {
        return fail_invalid("\"%s\" is no selector; use a backend (cuda, hip, level_zero, opencl, "
                            "host), gpu or cpu, or a form such as cuda:1 or opencl:cpu",
                            selector);
    }
    return YOKE_OK;
}

static bool is_wished(const struct wish *wish, const struct listed_device *device) {
    return (wish->backend == UR_BACKEND_UNKNOWN || wish->backend == device->backend) &&
           (wish->type == UR_DEVICE_TYPE_ALL || wish->type == device->type) &&
           (wish->index == ANY_INDEX || wish->index == device->index);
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
        length +=
            (size_t)snprintf(others + length, sizeof others - length, " %s", devices[i].selector);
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
    struct wish wish;
    long rank;
    selector = selector ? selector : "";
    TRY(read_wish(selector, &wish));
    TRY(read_local_rank(&rank));

    pthread_mutex_lock(&lock);
    yoke_status_t status = is_listed ? YOKE_OK : list_devices();
    is_listed = status == YOKE_OK;
    pthread_mutex_unlock(&lock);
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
