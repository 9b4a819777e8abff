// A program to be traced: client SCENARIO [COUNT]. It uses the first device of the first adapter.
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <ur_api.h>

// It also runs on the loader of oneAPI 2025.3, which lacks these.
#pragma weak urDeviceWaitExp
#pragma weak urEnqueueGraphExp
#pragma weak urEnqueueHostTaskExp
#pragma weak urEventCreateExp
#pragma weak urGraphDestroyExp
#pragma weak urGraphExecutableGraphDestroyExp
#pragma weak urGraphInstantiateGraphExp
#pragma weak urQueueBeginGraphCaptureExp
#pragma weak urQueueEndGraphCaptureExp
#pragma weak urUSMHostAllocRegisterExp
#pragma weak urUSMHostAllocUnregisterExp

#define BYTES ((size_t)1 << 20)
#define NO_EVENTS 0, NULL, NULL
#define CHECK(call) check(call, #call)

static ur_adapter_handle_t adapter;
static ur_device_handle_t device;
static ur_context_handle_t context;
static long count = 1;

static void check(ur_result_t result, const char *call) {
    if (result != UR_RESULT_SUCCESS) {
        printf("%s gave %d\n", call, (int)result);
        exit(EXIT_FAILURE);
    }
}

static void open_device(void) {
    ur_platform_handle_t platform = NULL;
    CHECK(urLoaderInit(0, NULL));
    CHECK(urAdapterGet(1, &adapter, NULL));
    CHECK(urPlatformGet(adapter, 1, &platform, NULL));
    CHECK(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 1, &device, NULL));
    CHECK(urContextCreate(1, &device, NULL, &context));
}

static void close_device(void) {
    CHECK(urContextRelease(context));
    CHECK(urAdapterRelease(adapter));
    CHECK(urLoaderTearDown());
}

static ur_queue_handle_t make_queue(ur_queue_flags_t flags) {
    ur_queue_properties_t properties = {UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, NULL, flags};
    ur_queue_handle_t queue = NULL;
    CHECK(urQueueCreate(context, device, flags ? &properties : NULL, &queue));
    return queue;
}

static void query(void) {
    for (long i = 0; i < count; i++) {
        ur_device_type_t type;
        CHECK(urDeviceGetInfo(device, UR_DEVICE_INFO_TYPE, sizeof type, &type, NULL));
    }
}

static void copy(void) {
    static char host[BYTES];
    ur_queue_handle_t queue = make_queue(0);
    void *first = NULL;
    void *second = NULL;
    CHECK(urUSMDeviceAlloc(context, device, NULL, NULL, BYTES, &first));
    CHECK(urUSMDeviceAlloc(context, device, NULL, NULL, 2 * BYTES, &second));
    CHECK(urEnqueueUSMFill(queue, second, sizeof(float), &(float){1.5F}, BYTES, 0, NULL, NULL));
    CHECK(urEnqueueUSMMemcpy(queue, false, first, host, BYTES, 0, NULL, NULL));
    CHECK(urEnqueueUSMMemcpy(queue, false, first, host, BYTES, 0, NULL, NULL));
    CHECK(
        urEnqueueUSMMemcpy(queue, false, (char *)second + BYTES, first, BYTES / 2, 0, NULL, NULL));
    CHECK(urEnqueueUSMMemcpy(queue, true, host, second, BYTES / 4, 0, NULL, NULL));
    CHECK(urQueueFinish(queue));
    CHECK(urUSMFree(context, second));
    CHECK(urUSMFree(context, first));
    CHECK(urUSMHostAlloc(context, NULL, NULL, BYTES, &first));
    CHECK(urUSMFree(context, first));
    CHECK(urQueueRelease(queue));
}

// In one direction no two calls move as many bytes, so a sum shows which were counted.
static void transfer_in_every_way(void) {
    static char host[BYTES];
    ur_queue_handle_t queue = make_queue(0);
    ur_mem_handle_t buffers[2];
    ur_mem_handle_t images[2];
    const ur_image_format_t format = {UR_IMAGE_CHANNEL_ORDER_RGBA, UR_IMAGE_CHANNEL_TYPE_FLOAT};
    const ur_image_desc_t shape = {.stype = UR_STRUCTURE_TYPE_IMAGE_DESC,
                                   .type = UR_MEM_TYPE_IMAGE2D,
                                   .width = 16,
                                   .height = 16,
                                   .depth = 1};
    for (int i = 0; i < 2; i++) {
        CHECK(urMemBufferCreate(context, UR_MEM_FLAG_READ_WRITE, BYTES, NULL, &buffers[i]));
        CHECK(urMemImageCreate(context, UR_MEM_FLAG_READ_WRITE, &format, &shape, NULL, &images[i]));
    }
    const ur_rect_offset_t start = {0};
    const ur_rect_region_t box = {4, 2, 2};
    const ur_rect_region_t pixels = {2, 2, 1};
    CHECK(urEnqueueMemBufferFill(queue, buffers[0], "x", 1, 0, 1, NO_EVENTS));
    CHECK(urEnqueueMemBufferWrite(queue, buffers[0], true, 0, 2, host, NO_EVENTS));
    CHECK(urEnqueueMemBufferCopy(queue, buffers[0], buffers[1], 0, 0, 4, NO_EVENTS));
    CHECK(urEnqueueMemBufferRead(queue, buffers[1], true, 0, 8, host, NO_EVENTS));
    CHECK(urEnqueueMemBufferWriteRect(queue, buffers[0], true, start, start, box, 8, 32, 8, 32,
                                      host, NO_EVENTS));
    CHECK(urEnqueueMemBufferCopyRect(queue, buffers[0], buffers[1], start, start, box, 8, 32, 8, 32,
                                     NO_EVENTS));
    CHECK(urEnqueueMemBufferReadRect(queue, buffers[1], true, start, start, box, 8, 32, 8, 32, host,
                                     NO_EVENTS));
    CHECK(urEnqueueMemImageWrite(queue, images[0], true, start, pixels, 0, 0, host, NO_EVENTS));
    CHECK(urEnqueueMemImageCopy(queue, images[0], images[1], start, start, pixels, NO_EVENTS));
    CHECK(urEnqueueMemImageRead(queue, images[1], true, start, pixels, 0, 0, host, NO_EVENTS));

    void *shared = NULL;
    void *ordered = NULL;
    CHECK(urUSMSharedAlloc(context, device, NULL, NULL, 1024, &shared));
    CHECK(urEnqueueUSMDeviceAllocExp(queue, NULL, 2048, NULL, 0, NULL, &ordered, NULL));
    CHECK(urEnqueueUSMFill2D(queue, ordered, 128, 1, "x", 64, 2, NO_EVENTS));
    CHECK(urEnqueueUSMMemcpy2D(queue, true, shared, 256, ordered, 256, 128, 2, NO_EVENTS));
    CHECK(urEnqueueUSMFreeExp(queue, NULL, ordered, NO_EVENTS));
    CHECK(urQueueFinish(queue));
    CHECK(urUSMFree(context, shared));
    for (int i = 0; i < 2; i++) {
        CHECK(urMemRelease(buffers[i]));
        CHECK(urMemRelease(images[i]));
    }
    CHECK(urQueueRelease(queue));
}

// Prints what timing a queue could give away.
static void introspect(ur_queue_flags_t asked) {
    ur_queue_handle_t queue = make_queue(asked);
    ur_event_handle_t event = NULL;
    CHECK(urEnqueueEventsWait(queue, 0, NULL, NULL));
    CHECK(urEnqueueEventsWait(queue, 0, NULL, &event));
    CHECK(urEventWait(1, &event));
    uint32_t flags = 0;
    uint32_t counts[3] = {0};
    uint64_t time = 0;
    CHECK(urEnqueueEventsWait(queue, 0, NULL, NULL));
    CHECK(urQueueGetInfo(queue, UR_QUEUE_INFO_FLAGS, sizeof flags, &flags, NULL));
    CHECK(urQueueGetInfo(queue, UR_QUEUE_INFO_REFERENCE_COUNT, sizeof *counts, &counts[0], NULL));
    CHECK(urEnqueueEventsWait(queue, 0, NULL, NULL));
    CHECK(urContextGetInfo(context, UR_CONTEXT_INFO_REFERENCE_COUNT, sizeof *counts, &counts[1],
                           NULL));
    ur_event_handle_t fresh = NULL;
    CHECK(urEnqueueEventsWait(queue, 0, NULL, &fresh));
    CHECK(urEventGetInfo(fresh, UR_EVENT_INFO_REFERENCE_COUNT, sizeof *counts, &counts[2], NULL));
    CHECK(urQueueFinish(queue));
    CHECK(urQueueRelease(queue));
    ur_result_t profiling =
        urEventGetProfilingInfo(event, UR_PROFILING_INFO_COMMAND_END, sizeof time, &time, NULL);
    printf("flags %u; references %u, %u, %u; profiling %d, %s\n", flags, counts[0], counts[1],
           counts[2], (int)profiling, time ? "a time" : "no time");
    CHECK(urEventRelease(fresh));
    CHECK(urEventRelease(event));
}

static void do_nothing(void *unused) {
    (void)unused;
}

// Prints whether each of two reusable events has times. Only the second has asked for them.
static void use_later_calls(void) {
    static _Alignas(4096) char page[4096];
    ur_queue_handle_t queue = make_queue(0);
    CHECK(urUSMHostAllocRegisterExp(context, page, sizeof page, NULL));
    CHECK(urUSMHostAllocUnregisterExp(context, page));
    for (int i = 0; i < 2; i++) {
        ur_exp_event_desc_t description = {UR_STRUCTURE_TYPE_EXP_EVENT_DESC, NULL,
                                           i ? UR_EXP_EVENT_FLAG_ENABLE_PROFILING : 0};
        ur_event_handle_t event = NULL;
        uint32_t references = 0;
        CHECK(urEventCreateExp(context, device, &description, &event));
        CHECK(urEnqueueEventsWaitWithBarrierExt(queue, NULL, 0, NULL, &event));
        CHECK(urEnqueueEventsWaitWithBarrierExt(queue, NULL, 0, NULL, &event));
        CHECK(urEventGetInfo(event, UR_EVENT_INFO_REFERENCE_COUNT, sizeof references, &references,
                             NULL));
        CHECK(urEventWait(1, &event));
        ur_result_t result = urEventGetProfilingInfo(event, UR_PROFILING_INFO_COMMAND_END,
                                                     sizeof(uint64_t), &(uint64_t){0}, NULL);
        printf("%u reference, %s\n", references,
               result == UR_RESULT_SUCCESS ? "a time" : "no time");
        CHECK(urEventRelease(event));
    }
    CHECK(urEnqueueHostTaskExp(queue, do_nothing, NULL, NULL, NO_EVENTS));
    CHECK(urDeviceWaitExp(device));
    if (count == 0) {
        raise(SIGKILL);
    }
    CHECK(urQueueRelease(queue));
}

// Captures a host task and a fork's marker, and replays them twice.
static void capture(void) {
    ur_queue_handle_t queue = make_queue(0);
    ur_queue_handle_t other = make_queue(0);
    ur_event_handle_t fork = NULL;
    ur_exp_graph_handle_t graph = NULL;
    ur_exp_executable_graph_handle_t executable = NULL;
    CHECK(urQueueBeginGraphCaptureExp(queue));
    CHECK(urEnqueueHostTaskExp(queue, do_nothing, NULL, NULL, 0, NULL, &fork));
    CHECK(urEnqueueEventsWait(other, 1, &fork, NULL));
    CHECK(urQueueEndGraphCaptureExp(queue, &graph));
    CHECK(urGraphInstantiateGraphExp(graph, &executable));
    CHECK(urEnqueueGraphExp(queue, executable, NO_EVENTS));
    CHECK(urEnqueueGraphExp(queue, executable, NO_EVENTS));
    CHECK(urQueueFinish(queue));
    CHECK(urGraphExecutableGraphDestroyExp(executable));
    CHECK(urGraphDestroyExp(graph));
    CHECK(urEventRelease(fork));
    CHECK(urQueueRelease(other));
    CHECK(urQueueRelease(queue));
}

static void *mark(void *unused) {
    ur_queue_handle_t queue = make_queue(0);
    for (long i = 0; i < count; i++) {
        CHECK(urEnqueueEventsWait(queue, 0, NULL, NULL));
    }
    CHECK(urQueueFinish(queue));
    CHECK(urQueueRelease(queue));
    return unused;
}

static void run_threads(void) {
    for (int round = 0; round < 2; round++) {
        pthread_t threads[2];
        for (int i = 0; i < 2; i++) {
            pthread_create(&threads[i], NULL, mark, NULL);
        }
        for (int i = 0; i < 2; i++) {
            pthread_join(threads[i], NULL);
        }
    }
}

static void refuse(void) {
    // Neither may be read: the call fails, so the first is never written and the second not used.
    size_t *unmapped = (size_t *)8;
    printf("%d\n", (int)urDeviceGetInfo(NULL, UR_DEVICE_INFO_NAME, 64, unmapped, unmapped));
}

static void use_released_events(void) {
    ur_queue_handle_t queue = make_queue(0);
    for (int mistake = 0; mistake < 2; mistake++) {
        ur_event_handle_t event = NULL;
        CHECK(urEnqueueEventsWait(queue, 0, NULL, &event));
        CHECK(urEventRetain(event));
        CHECK(urEventRelease(event));
        CHECK(urEventRelease(event));
        ur_result_t result =
            mistake == 0 ? urEventRelease(event) : urEnqueueEventsWait(queue, 1, &event, NULL);
        puts(result == UR_RESULT_SUCCESS ? "accepted" : "refused");
    }
    CHECK(urQueueRelease(queue));
}

static void fork_and_query(void) {
    query();
    if (fork() == 0) {
        urDeviceRetain(device);
        exit(EXIT_SUCCESS);
    }
    wait(NULL);
    query();
}

static void cut_the_trace_short(void) {
    query();
    const char *request = getenv("YOKE_TRACE");
    if (!request || truncate(request + strcspn(request, ":") + 1, 0) != 0) {
        exit(EXIT_FAILURE);
    }
    query();
}

static void *query_for_ever(void *unused) {
    for (;;) {
        query();
    }
    return unused;
}

static void crash_beside_busy_threads(void) {
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, query_for_ever, NULL);
    }
    query();
    raise(SIGKILL);
}

static void report_memory(void) {
    query();
    mark(NULL);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
}

int main(int argument_count, char **arguments) {
    const char *scenario = argument_count > 1 ? arguments[1] : "";
    count = argument_count > 2 ? strtol(arguments[2], NULL, 10) : 1;
    open_device();
    if (strcmp(scenario, "query") == 0) {
        query();
    } else if (strcmp(scenario, "copy") == 0) {
        copy();
    } else if (strcmp(scenario, "transfer") == 0) {
        transfer_in_every_way();
    } else if (strcmp(scenario, "introspect") == 0) {
        introspect(0);
        introspect(UR_QUEUE_FLAG_PROFILING_ENABLE);
    } else if (strcmp(scenario, "later") == 0) {
        use_later_calls();
    } else if (strcmp(scenario, "capture") == 0) {
        capture();
    } else if (strcmp(scenario, "threads") == 0) {
        run_threads();
    } else if (strcmp(scenario, "refuse") == 0) {
        refuse();
    } else if (strcmp(scenario, "released") == 0) {
        use_released_events();
    } else if (strcmp(scenario, "fork") == 0) {
        fork_and_query();
    } else if (strcmp(scenario, "memory") == 0) {
        report_memory();
    } else if (strcmp(scenario, "twice") == 0) {
        query();
        close_device();
        open_device();
        query();
    } else if (strcmp(scenario, "crash") == 0) {
        copy();
        query();
        raise(SIGKILL);
    } else if (strcmp(scenario, "busy_crash") == 0) {
        crash_beside_busy_threads();
    } else if (strcmp(scenario, "cut") == 0) {
        cut_the_trace_short();
    } else if (strcmp(scenario, "leave") == 0) {
        static char host[2][BYTES];
        CHECK(urEnqueueUSMMemcpy(make_queue(0), true, host[0], host[1], BYTES, 0, NULL, NULL));
        return EXIT_SUCCESS;
    } else {
        return EXIT_FAILURE;
    }
    close_device();
    return EXIT_SUCCESS;
}
