// Prints, as JSON, what the loader that it runs on has found. With an argument it also fills and
// reads back memory on every device.
#include "util/numbers.h"
#include "util/text.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <yoke/extensions.h>

#define REQUIRE(call) require((call), #call)

static struct text output;

static void require(ur_result_t result, const char *call) {
    if (result != UR_RESULT_SUCCESS) {
        fprintf(stderr, "%s gave %d\n", call, result);
        exit(1);
    }
}

static void add_member(const char *name, const char *value) {
    text_format(&output, "\"%s\": ", name);
    text_add_json(&output, value ? value : "");
}

// Another loader refuses the query, and so has no reports.
static void add_reports(void) {
    ur_loader_config_handle_t config;
    yoke_adapter_report_t reports[64];
    size_t size = 0;
    REQUIRE(urLoaderConfigCreate(&config));
    urLoaderConfigGetInfo(config, YOKE_LOADER_CONFIG_INFO_ADAPTER_REPORTS, sizeof reports, reports,
                          &size);
    for (size_t i = 0; i < size / sizeof *reports; i++) {
        const char *names[] = {"name", "path", "reason", "remedy"};
        const char *values[] = {reports[i].pName, reports[i].pPath, reports[i].pReason,
                                reports[i].pRemedy};
        text_add(&output, i > 0 ? ", {" : "{");
        for (size_t member = 0; member < COUNT_OF(names); member++) {
            add_member(names[member], values[member]);
            text_add(&output, member + 1 < COUNT_OF(names) ? ", " : "}");
        }
    }
    REQUIRE(urLoaderConfigRelease(config));
}

static uint32_t fill_and_read(ur_device_handle_t device, uint32_t pattern) {
    ur_context_handle_t context;
    ur_queue_handle_t queue;
    ur_event_handle_t filled;
    uint32_t words[64] = {0};
    void *memory;
    REQUIRE(urContextCreate(1, &device, NULL, &context));
    REQUIRE(urQueueCreate(context, device, NULL, &queue));
    REQUIRE(urUSMDeviceAlloc(context, device, NULL, NULL, sizeof words, &memory));
    REQUIRE(
        urEnqueueUSMFill(queue, memory, sizeof pattern, &pattern, sizeof words, 0, NULL, &filled));
    REQUIRE(urEventWait(1, &filled));
    REQUIRE(urEnqueueUSMMemcpy(queue, true, words, memory, sizeof words, 1, &filled, NULL));
    REQUIRE(urEventRelease(filled));
    REQUIRE(urUSMFree(context, memory));
    REQUIRE(urQueueRelease(queue));
    REQUIRE(urContextRelease(context));
    return words[COUNT_OF(words) - 1];
}

static void add_devices(ur_adapter_handle_t adapter, const char *pattern) {
    ur_platform_handle_t platforms[8];
    uint32_t platform_count = 0;
    const char *separator = "";
    REQUIRE(urPlatformGet(adapter, COUNT_OF(platforms), platforms, &platform_count));
    for (uint32_t i = 0; i < platform_count; i++) {
        ur_device_handle_t devices[16];
        uint32_t count = 0;
        REQUIRE(urDeviceGet(platforms[i], UR_DEVICE_TYPE_ALL, COUNT_OF(devices), devices, &count));
        for (uint32_t j = 0; j < count; j++, separator = ", ") {
            uint32_t word = pattern ? fill_and_read(devices[j], strtoul(pattern, NULL, 10)) : 0;
            text_format(&output, "%s%u", separator, word);
            REQUIRE(urDeviceRelease(devices[j]));
        }
    }
}

static void add_adapters(const char *pattern) {
    ur_adapter_handle_t adapters[16];
    uint32_t count = 0;
    REQUIRE(urAdapterGet(0, NULL, &count));
    if (count > 0) {
        REQUIRE(urAdapterGet(count, adapters, NULL));
    }
    for (uint32_t i = 0; i < count; i++) {
        char path[4096] = "";
        ur_backend_t backend;
        urAdapterGetInfo(adapters[i], YOKE_ADAPTER_INFO_LIBRARY_PATH, sizeof path, path, NULL);
        REQUIRE(
            urAdapterGetInfo(adapters[i], UR_ADAPTER_INFO_BACKEND, sizeof backend, &backend, NULL));
        text_format(&output, "%s{\"backend\": %d, ", i > 0 ? ", " : "", backend);
        add_member("path", path);
        text_add(&output, ", \"devices\": [");
        add_devices(adapters[i], pattern);
        text_add(&output, "]}");
        REQUIRE(urAdapterRelease(adapters[i]));
    }
}

// What libsycl gets when it opens the OpenCL adapter by name.
static const char *file_behind_opencl_name(void) {
    void *library = dlopen("libur_adapter_opencl.so.0", RTLD_LAZY | RTLD_NOLOAD);
    Dl_info info;
    bool found = library && dladdr(dlsym(library, "urGetAdapterProcAddrTable"), &info);
    return found ? info.dli_fname : NULL;
}

int main(int count, char **arguments) {
    REQUIRE(urLoaderInit(0, NULL));
    text_add(&output, "{\"reports\": [");
    add_reports();
    text_add(&output, "], \"adapters\": [");
    add_adapters(count > 1 ? arguments[1] : NULL);
    text_add(&output, "], ");
    add_member("opencl_by_name", file_behind_opencl_name());
    REQUIRE(urLoaderTearDown());
    printf("%s}\n", text_string(&output));
    text_deinit(&output);
    return 0;
}
