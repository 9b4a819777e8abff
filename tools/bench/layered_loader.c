#include "tools/bench/layered_loader.h"

#include "tools/bench/bench.h"
#include "tools/library_path.h"
#include "util/file.h"
#include "util/numbers.h"
#include "util/vendor_library.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_HANDLES 64
#define CHECKED(loader, name, ...) bench_check(#name, (loader)->name(__VA_ARGS__))

#define LAYERED_SYMBOL(name) {#name, offsetof(struct layered_loader, name), true},
static const struct vendor_symbol functions[] = {LAYERED_CALLS(LAYERED_SYMBOL)};

void layered_loader_unset_layers(void) {
    static const char *const names[] = {"UR_ENABLE_LAYERS", "YOKE_VALIDATE", "YOKE_TRACE"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        unsetenv(names[i]);
    }
}

static ur_result_t load_copy(struct layered_loader *loader) {
    char *path = library_path(LOADER_SONAME);
    SCOPED_TEXT(bytes);
    loader->copy = memfd_create(LOADER_SONAME, MFD_CLOEXEC);
    bool is_copied = path && loader->copy >= 0 && file_read_path(path, &bytes) &&
                     file_write_all(loader->copy, bytes.data, bytes.size);
    int cause = errno;
    free(path);
    if (!is_copied) {
        return fail(UR_RESULT_ERROR_UNKNOWN, "cannot copy the loader: %s", strerror(cause));
    }
    char name[64];
    snprintf(name, sizeof name, "/proc/self/fd/%d", loader->copy);
    struct vendor_library library = {
        .files = (const char *const[]){name, NULL},
        .remedy = "it is a copy of Yoke's loader",
        .symbols = functions,
        .symbol_count = COUNT_OF(functions),
    };
    return vendor_library_open(&library, loader);
}

static ur_result_t make_trace_file(struct text *path) {
    const char *folder = secure_getenv("TMPDIR");
    text_format(path, "%s/yoke-trace-XXXXXX", folder && *folder ? folder : "/tmp");
    int descriptor = path->failed ? -1 : mkstemp(path->data);
    if (descriptor < 0) {
        error_record(UR_RESULT_ERROR_UNKNOWN, 0, "cannot make %s: %s", text_string(path),
                     strerror(errno));
        text_deinit(path);
        return UR_RESULT_ERROR_UNKNOWN;
    }
    close(descriptor);
    return UR_RESULT_SUCCESS;
}

static ur_result_t set_environment(struct layered_loader *loader, const struct layer_choice *choice,
                                   const char *adapter_path) {
    layered_loader_unset_layers();
    SCOPED_TEXT(trace);
    if (choice->trace_mode) {
        TRY(make_trace_file(&loader->trace_path));
        text_format(&trace, "%s:%s", choice->trace_mode, loader->trace_path.data);
    }
    SCOPED_TEXT(quoted);
    text_format(&quoted, "\"%s\"", adapter_path);
    bool is_set = !trace.failed && !quoted.failed &&
                  setenv("UR_ADAPTERS_FORCE_LOAD", quoted.data, 1) == 0 &&
                  setenv("YOKE_TRACE", text_string(&trace), 1) == 0 &&
                  setenv("YOKE_VALIDATE", choice->validates ? "1" : "0", 1) == 0;
    return is_set ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

// Layers know only the devices that were listed through them.
static ur_result_t list_devices(const struct layered_loader *loader) {
    ur_platform_handle_t platforms[MOST_HANDLES];
    ur_device_handle_t devices[MOST_HANDLES];
    uint32_t count = 0;
    TRY(CHECKED(loader, urPlatformGet, loader->adapter, 0, NULL, &count));
    count = size_min(count, MOST_HANDLES);
    TRY(CHECKED(loader, urPlatformGet, loader->adapter, count, platforms, NULL));
    for (uint32_t i = 0; i < count; i++) {
        loader->urDeviceGet(platforms[i], UR_DEVICE_TYPE_ALL, MOST_HANDLES, devices, NULL);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t layered_loader_open(struct layered_loader *loader, const struct layer_choice *choice,
                                const char *adapter_path, ur_device_handle_t device) {
    *loader = (struct layered_loader){.copy = -1};
    TRY(load_copy(loader));
    TRY(set_environment(loader, choice, adapter_path));
    TRY(CHECKED(loader, urLoaderInit, 0, NULL));
    loader->is_started = true;
    TRY(CHECKED(loader, urAdapterGet, 1, &loader->adapter, NULL));
    TRY(list_devices(loader));
    TRY(CHECKED(loader, urContextCreate, 1, &device, NULL, &loader->context));
    for (size_t i = 0; i < COUNT_OF(loader->queues); i++) {
        TRY(CHECKED(loader, urQueueCreate, loader->context, device, NULL, &loader->queues[i]));
    }
    return UR_RESULT_SUCCESS;
}

bool layered_loader_close(struct layered_loader *loader) {
    for (size_t i = 0; i < COUNT_OF(loader->queues) && loader->queues[i]; i++) {
        loader->urQueueRelease(loader->queues[i]);
    }
    if (loader->context) {
        loader->urContextRelease(loader->context);
    }
    if (loader->adapter) {
        loader->urAdapterRelease(loader->adapter);
    }
    if (loader->is_started) {
        loader->urLoaderTearDown();
    }
    if (loader->copy >= 0) {
        close(loader->copy);
    }
    struct stat status = {0};
    if (loader->trace_path.data) {
        stat(loader->trace_path.data, &status);
        unlink(loader->trace_path.data);
    }
    text_deinit(&loader->trace_path);
    return status.st_size > 0;
}
