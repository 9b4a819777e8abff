// Does what its arguments name, in order, on the first adapter's first device. An argument that
// starts with UR_LAYER_ is given to the loader's config, and so is a callback for "callback".
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <ur_api.h>

#define OK(call) ((call) == UR_RESULT_SUCCESS ? (void)0 : give_up(#call))
// For reports to name.
#define STEP __attribute__((noinline)) static void

static ur_adapter_handle_t adapters[2];
static uint32_t adapter_count;
static ur_device_handle_t device;
static ur_context_handle_t context;
static ur_queue_handle_t queue;

static void give_up(const char *call) {
    fprintf(stderr, "failed: %s\n", call);
    _exit(EXIT_FAILURE);
}

static void show(const char *step, ur_result_t result) {
    printf("%s: %s\n", step, result == UR_RESULT_SUCCESS ? "accepted" : "refused");
}

static ur_device_handle_t first_device(ur_adapter_handle_t adapter) {
    ur_platform_handle_t platform = NULL;
    ur_device_handle_t found = NULL;
    OK(urPlatformGet(adapter, 1, &platform, NULL));
    OK(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 1, &found, NULL));
    return found;
}

STEP open_all(ur_loader_config_handle_t config) {
    OK(urLoaderInit(0, config));
    OK(urAdapterGet(2, adapters, &adapter_count));
    device = first_device(adapters[0]);
    OK(urContextCreate(1, &device, NULL, &context));
    OK(urQueueCreate(context, device, NULL, &queue));
}

static void close_all(void) {
    OK(urQueueRelease(queue));
    OK(urContextRelease(context));
    for (uint32_t i = 0; i < adapter_count && i < 2; i++) {
        OK(urAdapterRelease(adapters[i]));
    }
    OK(urLoaderTearDown());
}

STEP leak(void) {
    void *memory;
    // A count that the compiler cannot see keeps the loop's calls at one site.
    for (volatile int i = 0; i < 3; i++) {
        ur_event_handle_t event;
        OK(urEnqueueEventsWait(queue, 0, NULL, &event));
        OK(urUSMDeviceAlloc(context, device, NULL, NULL, 1000, &memory));
    }
    ur_mem_handle_t buffer;
    OK(urMemBufferCreate(context, UR_MEM_FLAG_READ_WRITE, 256, NULL, &buffer));
    OK(urUSMHostAlloc(context, NULL, NULL, 24, &memory));
    OK(urQueueFinish(queue));
}

STEP leak_in_later_ways(void) {
    static _Alignas(4096) char pages[2][4096];
    OK(urUSMHostAllocRegisterExp(context, pages[0], sizeof *pages, NULL));
    OK(urUSMHostAllocRegisterExp(context, pages[1], sizeof *pages, NULL));
    OK(urUSMHostAllocUnregisterExp(context, pages[1]));
    ur_event_handle_t event = NULL;
    ur_exp_event_desc_t description = {.stype = UR_STRUCTURE_TYPE_EXP_EVENT_DESC};
    OK(urEventCreateExp(context, device, &description, &event));
    OK(urEnqueueEventsWaitWithBarrierExt(queue, NULL, 0, NULL, &event));
    OK(urDeviceWaitExp(device));
}

STEP leak_images(void) {
    const ur_image_format_t format = {UR_IMAGE_CHANNEL_ORDER_R, UR_IMAGE_CHANNEL_TYPE_FLOAT};
    const ur_image_desc_t row = {.type = UR_MEM_TYPE_IMAGE1D, .width = 4};
    uintptr_t memory;
    uintptr_t handle;
    OK(urBindlessImagesImageAllocateExp(context, device, &format, &row, &memory));
    OK(urBindlessImagesSampledImageCreateExp(context, device, memory, &format, &row,
                                             &(ur_sampler_desc_t){0}, &handle));
    OK(urBindlessImagesUnsampledImageCreateExp(context, device, memory, &format, &row, &handle));
    OK(urBindlessImagesUnsampledImageHandleDestroyExp(context, device, handle));
}

STEP overrun(void) {
    ur_mem_handle_t buffer;
    char bytes[16];
    OK(urMemBufferCreate(context, UR_MEM_FLAG_READ_WRITE, 8, NULL, &buffer));
    show("overrun", urEnqueueMemBufferRead(queue, buffer, true, 0, 16, bytes, 0, NULL, NULL));
    OK(urMemRelease(buffer));
}

STEP release_twice(void) {
    ur_queue_handle_t other;
    OK(urQueueCreate(context, device, NULL, &other));
    OK(urQueueRelease(other));
    show("release_twice", urQueueRelease(other));
}

STEP prefetch_nothing(void) {
    void *memory;
    OK(urUSMSharedAlloc(context, device, NULL, NULL, 64, &memory));
    show("prefetch_nothing", urEnqueueUSMPrefetch(queue, memory, 0, 0, 0, NULL, NULL));
    OK(urUSMFree(context, memory));
}

STEP mix_adapters(void) {
    ur_queue_handle_t other;
    show("mix_adapters", urQueueCreate(context, first_device(adapters[1]), NULL, &other));
}

STEP restart(void) {
    close_all();
    open_all(NULL);
}

static ur_code_location_t locate(void *unused) {
#ifdef WITH_STATIC_SYCL
    // What is left of libsycl in a stripped program that it is linked into.
    static const char *volatile type_name = "N4sycl3_V19exceptionE";
    (void)type_name;
#endif
    (void)unused;
    return (ur_code_location_t){0};
}

// As libsycl does when the program has started the loader already.
STEP init_with_callback(void) {
    ur_loader_config_handle_t config;
    OK(urLoaderConfigCreate(&config));
    OK(urLoaderConfigSetCodeLocationCallback(config, locate, NULL));
    OK(urLoaderInit(0, config));
    OK(urLoaderConfigRelease(config));
    OK(urLoaderTearDown());
}

STEP exit_in_child(void) {
    pid_t child = fork();
    if (child == 0) {
        exit(EXIT_SUCCESS);
    }
    waitpid(child, NULL, 0);
}

STEP exit_early(void) {
    exit(EXIT_SUCCESS);
}

#define ENTRY(name)                                                                                \
    { #name, name }

static const struct {
    const char *name;
    void (*run)(void);
} steps[] = {
    ENTRY(leak),          ENTRY(leak_in_later_ways), ENTRY(leak_images),       ENTRY(overrun),
    ENTRY(release_twice), ENTRY(prefetch_nothing),   ENTRY(mix_adapters),      ENTRY(restart),
    ENTRY(exit_in_child), ENTRY(exit_early),         ENTRY(init_with_callback)};

int main(int count, char **arguments) {
    ur_loader_config_handle_t config;
    OK(urLoaderConfigCreate(&config));
    for (int i = 1; i < count; i++) {
        if (strncmp(arguments[i], "UR_LAYER_", strlen("UR_LAYER_")) == 0) {
            OK(urLoaderConfigEnableLayer(config, arguments[i]));
        } else if (strcmp(arguments[i], "callback") == 0) {
            OK(urLoaderConfigSetCodeLocationCallback(config, locate, NULL));
        }
    }
    open_all(config);
    OK(urLoaderConfigRelease(config));
    for (int i = 1; i < count; i++) {
        for (size_t j = 0; j < sizeof steps / sizeof *steps; j++) {
            if (strcmp(arguments[i], steps[j].name) == 0) {
                steps[j].run();
            }
        }
    }
    close_all();
    puts("done");
}
