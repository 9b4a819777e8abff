// What the sweeps run. Every command gives the same data when it runs twice.
#include "test/conformance/fixture/bindless.h"
#include "test/faults/heap.h"
#include "test/faults/sweep.h"

#include <stdatomic.h>

#include <sched.h>

#define COUNT 64
#define BYTES (COUNT * WORD)
#define GROUP 4

static const char source[] =
    "typedef YOKE_GLOBAL uint32_t *words;\n"
    "struct wide { uint32_t first, unused[7]; };\n"
    "YOKE_KERNEL(count, (words, out), (struct wide, wide)) {\n"
    "    out[yoke_global_id(0)] = wide.first + (uint32_t)yoke_global_id(0);\n"
    "}\n"
    "YOKE_KERNEL(shift, (words, out), (words, in), (uint32_t, amount)) {\n"
    "    out[yoke_global_id(0)] = in[yoke_global_id(0)] + amount;\n"
    "}\n"
    "YOKE_GRID_KERNEL(mirror, (words, out), (words, middle)) {\n"
    "    size_t i = yoke_global_id(0), last = yoke_global_size(0) - 1;\n"
    "    middle[i] = (uint32_t)(last - i);\n"
    "    yoke_grid_barrier();\n"
    "    out[i] = middle[last - i];\n"
    "}\n";

static ur_program_handle_t program;
// Static, because an abandoned scenario's copies may still be running.
static uint32_t input[COUNT];
static uint32_t output[COUNT];

static void build_program(void) {
    program = built_program(source, NULL);
}

static uint32_t *counting_from(uint32_t first) {
    for (uint32_t i = 0; i < COUNT; i++) {
        input[i] = first + i;
    }
    return input;
}

static uint32_t *allocate(ur_usm_type_t type) {
    void **memory = kept_slot(KIND_USM);
    STEP(try_allocate(type, NULL, BYTES, memory));
    return *memory;
}

static ur_mem_handle_t make_buffer(void *contents) {
    ur_buffer_properties_t properties = {UR_STRUCTURE_TYPE_BUFFER_PROPERTIES, NULL, contents};
    ur_mem_handle_t *buffer = kept_slot(KIND_BUFFER);
    STEP(urMemBufferCreate(fixture.context, UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, BYTES, &properties,
                           buffer));
    return *buffer;
}

static ur_kernel_handle_t make_kernel(const char *name, struct argument out, struct argument next) {
    ur_kernel_handle_t *kernel = kept_slot(KIND_KERNEL);
    STEP(urKernelCreate(program, name, kernel));
    STEP(try_set_argument(*kernel, 0, out));
    STEP(try_set_argument(*kernel, 1, next));
    return *kernel;
}

static ur_kernel_handle_t make_count(struct argument out, uint32_t first) {
    uint32_t wide[8] = {first};
    return make_kernel("count", out, VALUE(wide));
}

static ur_kernel_handle_t make_shift(struct argument out, struct argument in, uint32_t amount) {
    ur_kernel_handle_t kernel = make_kernel("shift", out, in);
    STEP(try_set_argument(kernel, 2, U32(amount)));
    return kernel;
}

static void expect(ur_queue_handle_t queue, const void *memory, size_t count, uint32_t first,
                   uint32_t step) {
    WAIT(urQueueFinish(queue));
    memset(output, 0xFF, BYTES);
    STEP(urEnqueueUSMMemcpy(queue, true, output, memory, count * WORD, NO_EVENTS));
    WORDS_ARE(output, count, first, step);
}

static void do_nothing(void *unused) {
    (void)unused;
}

SCENARIO(usm, 1, NULL) {
    STEP(urContextSetExtendedDeleter(fixture.context, do_nothing, NULL));
    ur_queue_handle_t queue = sweep_queue(0, IN_ORDER);
    uint32_t *host = memcpy(allocate(UR_USM_TYPE_HOST), counting_from(3), BYTES);
    uint32_t *shared = allocate(UR_USM_TYPE_SHARED);
    uint32_t *device = allocate(UR_USM_TYPE_DEVICE);
    STEP(urEnqueueUSMMemcpy(queue, false, shared, host, BYTES, NO_EVENTS));
    STEP(urEnqueueUSMPrefetch(queue, shared, BYTES, 0, NO_EVENTS));
    STEP(urEnqueueUSMAdvise(queue, shared, BYTES, UR_USM_ADVICE_FLAG_SET_READ_MOSTLY, NULL));
    STEP(urEnqueueUSMMemcpy2D(queue, false, device, BYTES / 2, shared, BYTES / 2, BYTES / 2, 2,
                              NO_EVENTS));
    OK(urUSMFree(fixture.context, disown(host)));
    expect(queue, device, COUNT, 3, 1);

    // No driver has a pattern of this size.
    const uint32_t pattern[] = {7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7};
    STEP(urEnqueueUSMFill(queue, device, sizeof pattern, pattern, 4 * sizeof pattern, NO_EVENTS));
    expect(queue, device, 4 * COUNT_OF(pattern), 7, 0);
    STEP(urEnqueueUSMFill(queue, device, WORD, &(uint32_t){9}, BYTES, NO_EVENTS));
    expect(queue, device, COUNT, 9, 0);
}

static void count_call(ur_event_handle_t event, ur_execution_info_t stage, void *calls) {
    (void)event;
    (void)stage;
    ++*(atomic_uint *)calls;
}

SCENARIO(events, 1, NULL) {
    static atomic_uint calls;
    ur_queue_handle_t first = sweep_queue(0, OUT_OF_ORDER | PROFILING);
    ur_queue_handle_t second = sweep_queue(0, UR_QUEUE_FLAG_PRIORITY_HIGH);
    uint32_t *from = allocate(UR_USM_TYPE_DEVICE);
    uint32_t *to = allocate(UR_USM_TYPE_DEVICE);
    ur_event_handle_t *filled = new_event();
    ur_event_handle_t *barrier = new_event();
    ur_event_handle_t *copied = new_event();
    STEP(urEnqueueUSMFill(first, from, WORD, &(uint32_t){5}, BYTES, 0, NULL, filled));
    STEP(urEnqueueUSMFill(first, to, WORD, &(uint32_t){6}, BYTES, NO_EVENTS));
    STEP(urEnqueueEventsWaitWithBarrier(first, 0, NULL, barrier));
    STEP(urEnqueueUSMMemcpy(second, false, to, from, BYTES, 1, barrier, copied));
    unsigned earlier_calls = calls;
    STEP(urEventSetCallback(*copied, UR_EXECUTION_INFO_COMPLETE, count_call, &calls));
    assert_true(EVENTUALLY(calls == earlier_calls + 1));
    STEP(urEventWait(1, copied));
    uint64_t end = 0;
    STEP(urEventGetProfilingInfo(*filled, UR_PROFILING_INFO_COMMAND_END, sizeof end, &end, NULL));
    assert_true(end > 0);
    expect(second, to, COUNT, 5, 0);
}

SCENARIO(buffers, 2, NULL) {
    ur_queue_handle_t near = sweep_queue(0, IN_ORDER);
    ur_queue_handle_t far = sweep_queue(1, IN_ORDER);
    ur_mem_handle_t buffer = make_buffer(counting_from(10));
    ur_mem_handle_t other = make_buffer(counting_from(0));
    ur_event_handle_t *copied = new_event();
    STEP(urEnqueueMemBufferCopy(near, buffer, other, 0, 0, BYTES, 0, NULL, copied));

    void *mapped = NULL;
    STEP(urEnqueueMemBufferMap(far, other, true, UR_MAP_FLAG_READ | UR_MAP_FLAG_WRITE, 0, BYTES, 1,
                               copied, NULL, &mapped));
    WORDS_ARE(mapped, COUNT, 10, 1);
    memcpy(mapped, counting_from(20), BYTES);
    ur_event_handle_t *unmapped = new_event();
    STEP(urEnqueueMemUnmap(far, other, mapped, 0, NULL, unmapped));

    ur_buffer_region_t region = {UR_STRUCTURE_TYPE_BUFFER_REGION, NULL, BYTES / 2, BYTES / 2};
    ur_mem_handle_t *half = kept_slot(KIND_BUFFER);
    STEP(urMemBufferPartition(other, 0, UR_BUFFER_CREATE_TYPE_REGION, &region, half));
    STEP(urEnqueueMemBufferRead(near, *half, true, 0, BYTES / 2, output, 1, unmapped, NULL));
    WORDS_ARE(output, COUNT / 2, 20 + COUNT / 2, 1);
}

SCENARIO(images, 2, NULL) {
    const ur_image_format_t format = {UR_IMAGE_CHANNEL_ORDER_RGBA,
                                      UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8};
    const ur_image_desc_t description = {.stype = UR_STRUCTURE_TYPE_IMAGE_DESC,
                                         .type = UR_MEM_TYPE_IMAGE2D,
                                         .width = COUNT / 2,
                                         .height = 2};
    ur_queue_handle_t queue = sweep_queue(1, IN_ORDER);
    ur_bool_t has_images = false;
    STEP(urDeviceGetInfo(fixture.device, UR_DEVICE_INFO_IMAGE_SUPPORT, sizeof has_images,
                         &has_images, NULL));
    if (!has_images) {
        return;
    }
    ur_mem_handle_t *image = kept_slot(KIND_BUFFER);
    STEP(urMemImageCreate(fixture.context, UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, &format,
                          &description, counting_from(30), image));
    ur_sampler_handle_t *sampler = kept_slot(KIND_SAMPLER);
    STEP(urSamplerCreate(fixture.context,
                         &(ur_sampler_desc_t){.stype = UR_STRUCTURE_TYPE_SAMPLER_DESC}, sampler));
    memset(output, 0, BYTES);
    STEP(urEnqueueMemImageRead(queue, *image, true, (ur_rect_offset_t){0},
                               (ur_rect_region_t){COUNT / 2, 2, 1}, 0, 0, output, NO_EVENTS));
    WORDS_ARE(output, COUNT, 30, 1);
}

SCENARIO(bindless_images, 1, NULL) {
    ur_bool_t has_images = false;
    ur_bool_t has_mipmaps = false;
    STEP(urDeviceGetInfo(fixture.device, UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP,
                         sizeof has_images, &has_images, NULL));
    STEP(urDeviceGetInfo(fixture.device, UR_DEVICE_INFO_MIPMAP_SUPPORT_EXP, sizeof has_mipmaps,
                         &has_mipmaps, NULL));
    if (!has_images) {
        return;
    }
    fixture.queue = sweep_queue(0, IN_ORDER);
    struct pixels whole = {
        NULL, IMAGE(IMAGE2D, COUNT / 2, .height = 2, .numMipLevel = 1 + has_mipmaps), true};
    uintptr_t *memory = kept_slot(KIND_IMAGE_MEMORY);
    STEP(urBindlessImagesImageAllocateExp(fixture.context, fixture.device, &word_pixels,
                                          &whole.description, memory));
    whole.pointer = (void *)*memory;
    struct pixels level = {NULL, IMAGE(IMAGE2D, COUNT / 2, .height = 2), true};
    STEP(urBindlessImagesMipmapGetLevelExp(fixture.context, fixture.device, *memory, 0,
                                           (uintptr_t *)&level.pointer));
    uintptr_t *sampled = kept_slot(KIND_SAMPLED_IMAGE);
    uintptr_t *unsampled = kept_slot(KIND_UNSAMPLED_IMAGE);
    STEP(make_sampled(whole, &plain_sampler, sampled));
    STEP(make_unsampled(level, unsampled));
    const ur_rect_offset_t corner = {0};
    const ur_image_desc_t *image = &level.description;
    memset(output, 0, BYTES);
    STEP(copy_pixels(level, corner, on_host(image, counting_from(40)), corner, all_of(image)));
    STEP(copy_pixels(on_host(image, output), corner, level, corner, all_of(image)));
    STEP(urQueueFinish(fixture.queue));
    WORDS_ARE(output, COUNT, 40, 1);
}

static void count_and_check(uint32_t first) {
    ur_queue_handle_t queue = sweep_queue(0, IN_ORDER);
    uint32_t *words = allocate(UR_USM_TYPE_DEVICE);
    ur_kernel_handle_t kernel = make_count(POINTER(words), first);
    STEP(LAUNCH(queue, kernel, .global = {COUNT}));
    expect(queue, words, COUNT, first, 1);
}

SCENARIO(source_programs, 1, NULL) {
    const char *options = "-DUNUSED";
    yoke_program_source_t marker = {YOKE_STRUCTURE_TYPE_PROGRAM_SOURCE, NULL, SOURCE_FILE_NAME};
    ur_program_properties_t properties = {UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES, &marker, 0, NULL};
    ur_program_handle_t *made = kept_slot(KIND_PROGRAM);
    STEP(urProgramCreateWithIL(fixture.context, source, strlen(source), &properties, made));
    program = *made;
    STEP(urProgramBuild(fixture.context, program, options));
    char text[64] = "";
    STEP(urProgramGetBuildInfo(program, fixture.device, UR_PROGRAM_BUILD_INFO_OPTIONS, sizeof text,
                               text, NULL));
    assert_string_equal(text, options);
    STEP(urProgramGetInfo(program, UR_PROGRAM_INFO_KERNEL_NAMES, sizeof text, text, NULL));
    CONTAINS(text, "mirror");
    count_and_check(40);
}

SCENARIO(binary_programs, 1, build_program) {
    size_t size = 0;
    STEP(urProgramGetInfo(program, UR_PROGRAM_INFO_BINARY_SIZES, sizeof size, &size, NULL));
    const uint8_t *binary = scratch(size);
    STEP(urProgramGetInfo(program, UR_PROGRAM_INFO_BINARIES, sizeof binary, &binary, NULL));

    uint32_t limit[] = {8, 0, COUNT};
    ur_program_metadata_t metadata = {"other@reqd_work_group_size",
                                      UR_PROGRAM_METADATA_TYPE_BYTE_ARRAY,
                                      sizeof limit,
                                      {.pData = limit}};
    ur_program_properties_t properties = {UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES, NULL, 1, &metadata};
    ur_program_handle_t *loaded = kept_slot(KIND_PROGRAM);
    ur_program_handle_t *linked = kept_slot(KIND_PROGRAM);
    STEP(urProgramCreateWithBinary(fixture.context, 1, &fixture.device, &size, &binary, &properties,
                                   loaded));
    STEP(urProgramCompile(fixture.context, *loaded, NULL));
    STEP(urProgramLink(fixture.context, 1, loaded, NULL, linked));
    program = *linked;
    count_and_check(50);
}

SCENARIO(launches, 2, build_program) {
    ur_queue_handle_t near = sweep_queue(0, OUT_OF_ORDER);
    ur_queue_handle_t far = sweep_queue(1, IN_ORDER);
    ur_mem_handle_t buffer = make_buffer(counting_from(0));
    uint32_t *words = allocate(UR_USM_TYPE_HOST);
    ur_kernel_handle_t count = make_count(BUFFER(buffer), 60);
    ur_kernel_handle_t shift = make_shift(POINTER(words), BUFFER(buffer), 1);
    ur_event_handle_t *counted = new_event();
    STEP(LAUNCH(near, count, .global = {COUNT}, .event = counted));
    STEP(LAUNCH(far, shift, .global = {COUNT}, .wait_count = 1, .waits = counted));
    expect(far, words, COUNT, 61, 1);
}

// Gives how many words it counts. On the host, such a launch can fail after it has been accepted.
static size_t launch_cooperatively(ur_queue_handle_t queue, uint32_t *words, bool frees) {
    uint32_t *middle = allocate(UR_USM_TYPE_DEVICE);
    ur_kernel_handle_t kernel = make_kernel("mirror", POINTER(words), POINTER(middle));
    uint32_t groups = 0;
    STEP(urKernelSuggestMaxCooperativeGroupCount(kernel, fixture.device, 1, &(size_t){GROUP}, 0,
                                                 &groups));
    size_t count = GROUP * size_min(groups, 2);
    STEP(urEnqueueUSMFill(queue, words, WORD, &(uint32_t){0}, BYTES, NO_EVENTS));
    STEP(LAUNCH(queue, kernel, .global = {count}, .local = {GROUP}, .is_cooperative = true));
    if (frees) {
        OK(urUSMFree(fixture.context, disown(middle)));
    }
    return count;
}

SCENARIO(cooperative_launch_and_free, 1, build_program) {
    ur_queue_handle_t queue = sweep_queue(0, IN_ORDER);
    uint32_t *words = allocate(UR_USM_TYPE_DEVICE);
    expect(queue, words, launch_cooperatively(queue, words, true), 0, 1);
}

SCENARIO(cooperative_launch_and_event, 1, build_program) {
    ur_queue_handle_t queue = sweep_queue(0, IN_ORDER);
    uint32_t *words = allocate(UR_USM_TYPE_HOST);
    size_t count = launch_cooperatively(queue, words, false);
    ur_event_handle_t *marker = new_event();
    STEP(urEnqueueEventsWait(queue, 0, NULL, marker));
    WAIT(urEventWait(1, marker));
    WORDS_ARE(words, count, 0, 1);
}

SCENARIO(command_buffers, 1, build_program) {
    ur_queue_handle_t queue = sweep_queue(0, IN_ORDER);
    ur_mem_handle_t buffer = make_buffer(counting_from(0));
    uint32_t *words = allocate(UR_USM_TYPE_DEVICE);
    ur_kernel_handle_t shift = make_shift(POINTER(words), BUFFER(buffer), 1);

    ur_exp_command_buffer_desc_t description = {.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC,
                                                .isUpdatable = true};
    ur_exp_command_buffer_handle_t *commands = kept_slot(KIND_COMMAND_BUFFER);
    ur_exp_command_buffer_sync_point_t fills[2];
    ur_exp_command_buffer_command_handle_t launch = NULL;
    STEP(urCommandBufferCreateExp(fixture.context, fixture.device, &description, commands));
    STEP(urCommandBufferAppendMemBufferFillExp(*commands, buffer, &(uint32_t){70}, WORD, 0, BYTES,
                                               0, NULL, 0, NULL, &fills[0], NULL, NULL));
    STEP(urCommandBufferAppendUSMFillExp(*commands, words, &(uint32_t){0}, WORD, BYTES, 0, NULL, 0,
                                         NULL, &fills[1], NULL, NULL));
    STEP(urCommandBufferAppendKernelLaunchExp(*commands, shift, 1, &(size_t){0}, &(size_t){COUNT},
                                              NULL, 0, NULL, 2, fills, 0, NULL, NULL, NULL,
                                              &launch));
    STEP(urCommandBufferFinalizeExp(*commands));
    STEP(urEnqueueCommandBufferExp(queue, *commands, NO_EVENTS));
    expect(queue, words, COUNT, 71, 0);

    ur_exp_command_buffer_update_value_arg_desc_t amount = {
        .stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_VALUE_ARG_DESC,
        .argIndex = 2,
        .argSize = WORD,
        .pNewValueArg = &(uint32_t){2}};
    ur_exp_command_buffer_update_kernel_launch_desc_t update = {
        .stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_KERNEL_LAUNCH_DESC,
        .hCommand = launch,
        .numNewValueArgs = 1,
        .newWorkDim = 1,
        .pNewValueArgList = &amount};
    STEP(urCommandBufferUpdateKernelLaunchExp(*commands, 1, &update));
    ur_event_handle_t *done = new_event();
    STEP(urEnqueueCommandBufferExp(queue, *commands, 0, NULL, done));
    expect(queue, words, COUNT, 72, 0);
}

SCENARIO(captures, 1, build_program) {
    ur_queue_handle_t queue = sweep_queue(0, IN_ORDER);
    ur_queue_handle_t other = sweep_queue(0, OUT_OF_ORDER);
    ur_mem_handle_t buffer = make_buffer(counting_from(0));
    uint32_t *words = allocate(UR_USM_TYPE_DEVICE);
    ur_kernel_handle_t shift = make_shift(POINTER(words), BUFFER(buffer), 1);

    ur_exp_graph_handle_t *graph = kept_slot(KIND_GRAPH);
    ur_exp_executable_graph_handle_t *executable = kept_slot(KIND_EXECUTABLE_GRAPH);
    ur_event_handle_t *fork = new_event();
    ur_event_handle_t *join = new_event();
    STEP(urGraphCreateExp(fixture.context, graph));
    STEP(urQueueBeginCaptureIntoGraphExp(queue, *graph));
    STEP(urEnqueueUSMFill(queue, words, WORD, &(uint32_t){0}, BYTES, 0, NULL, fork));
    STEP(urEnqueueMemBufferFill(other, buffer, &(uint32_t){70}, WORD, 0, BYTES, 1, fork, join));
    STEP(LAUNCH(queue, shift, .global = {COUNT}, .wait_count = 1, .waits = join));
    STEP(urQueueEndGraphCaptureExp(queue, graph));
    STEP(urGraphDumpContentsExp(*graph, "/dev/null"));
    STEP(urGraphInstantiateGraphExp(*graph, executable));
    STEP(urEnqueueGraphExp(queue, *executable, NO_EVENTS));
    expect(queue, words, COUNT, 71, 0);
}

static ur_usm_pool_handle_t pool;

static void release_pool(void) {
    OK(urUSMPoolRelease(pool));
}

SCENARIO(pools, 1, NULL) {
    ur_queue_handle_t queue = sweep_queue(0, IN_ORDER);
    ur_usm_pool_desc_t description = {UR_STRUCTURE_TYPE_USM_POOL_DESC, NULL,
                                      UR_USM_POOL_FLAG_ZERO_INITIALIZE_BLOCK};
    STEP(urUSMPoolCreate(fixture.context, &description, &pool));
    sweep_defer(release_pool);
    void **zeroed = kept_slot(KIND_USM);
    STEP(urUSMDeviceAlloc(fixture.context, fixture.device, NULL, pool, BYTES, zeroed));
    expect(queue, *zeroed, COUNT, 0, 0);

    for (uint32_t turn = 0; turn < 2; turn++) {
        void **words = kept_slot(KIND_USM);
        ur_event_handle_t *event = new_event();
        STEP(urEnqueueUSMDeviceAllocExp(queue, NULL, BYTES, NULL, 0, NULL, words, event));
        STEP(urEnqueueUSMFill(queue, *words, WORD, &turn, BYTES, NO_EVENTS));
        STEP(urEnqueueUSMMemcpy(queue, false, *zeroed, *words, BYTES, NO_EVENTS));
        STEP(urEnqueueUSMFreeExp(queue, NULL, *words, 1, event, NULL));
        *words = NULL;
    }
    expect(queue, *zeroed, COUNT, 1, 0);
}

static ur_physical_mem_handle_t physical;

static void release_physical(void) {
    OK(urPhysicalMemRelease(physical));
    // The simulator's unmap does not wait as its free does, so Yoke's own wait has to work.
    sweep_end_failures();
}

// The range and its mapping are left for the end of the context.
SCENARIO(virtual_memory, 1, NULL) {
    ur_queue_handle_t queue = sweep_queue(0, IN_ORDER);
    size_t size = 0;
    void *start = NULL;
    STEP(urVirtualMemGranularityGetInfo(fixture.context, fixture.device, 1,
                                        UR_VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM, sizeof size, &size,
                                        NULL));
    STEP(urPhysicalMemCreate(fixture.context, fixture.device, size, NULL, &physical));
    sweep_defer(release_physical);
    STEP(urVirtualMemReserve(fixture.context, NULL, size, &start));
    STEP(urVirtualMemMap(fixture.context, start, size, physical, 0,
                         UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE));
    STEP(urEnqueueUSMMemcpy(queue, true, start, counting_from(80), BYTES, NO_EVENTS));
    expect(queue, start, COUNT, 80, 1);
}

SCENARIO(given_arguments, 1, build_program) {
    ur_queue_handle_t queue = sweep_queue(0, IN_ORDER);
    uint32_t *out = allocate(UR_USM_TYPE_DEVICE);
    ur_kernel_handle_t *kernel = kept_slot(KIND_KERNEL);
    STEP(urKernelCreate(program, "count", kernel));
    uint32_t wide[8] = {30};
    // Out of order, so that they are copied.
    const ur_exp_kernel_arg_properties_t list[] = {given_argument(1, VALUE(wide)),
                                                   given_argument(0, POINTER(out))};
    STEP(urEnqueueKernelLaunchWithArgsExp(queue, *kernel, 1, NULL, &(size_t){COUNT}, NULL, 2, list,
                                          NULL, NO_EVENTS));
    expect(queue, out, COUNT, 30, 1);
}

// On the host, each core gets its workspace when it first helps, which may be in any turn.
static void keep_to_one_core(void) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(sched_getcpu(), &cores);
    assert_int_equal(sched_setaffinity(0, sizeof cores, &cores), 0);
}

TEST(heap_is_not_needed_by_a_launch_with_all_its_arguments) {
    keep_to_one_core();
    start();
    heap_interpose();
    ur_kernel_handle_t kernel = new_kernel(built_program(source, NULL), "count");
    ur_mem_handle_t buffer = new_buffer(counting_from(0), BYTES);
    uint32_t wide[8] = {40};
    const ur_exp_kernel_arg_properties_t list[] = {given_argument(0, BUFFER(buffer)),
                                                   given_argument(1, VALUE(wide))};
    for (int turn = 0; turn < 20; turn++) {
        if (turn == 10) {
            heap_plan_failure(0, true);
        }
        wide[0]++;
        OK(urEnqueueKernelLaunchWithArgsExp(fixture.queue, kernel, 1, NULL, &(size_t){COUNT}, NULL,
                                            2, list, NULL, NO_EVENTS));
        OK(urQueueFinish(fixture.queue));
    }
    assert_int_equal(heap_failures(), 0);
    heap_end_failures();
    WORDS_ARE(read_buffer(buffer, BYTES), COUNT, 60, 1);
}

static void fill_input(void *unused) {
    (void)unused;
    counting_from(90);
}

SCENARIO(host_task_and_reusable_event, 1, NULL) {
    ur_queue_handle_t first = sweep_queue(0, OUT_OF_ORDER);
    ur_queue_handle_t second = sweep_queue(0, IN_ORDER);
    uint32_t *out = allocate(UR_USM_TYPE_DEVICE);
    ur_exp_event_desc_t description = {UR_STRUCTURE_TYPE_EXP_EVENT_DESC, NULL,
                                       UR_EXP_EVENT_FLAG_ENABLE_PROFILING};
    ur_event_handle_t *event = new_event();
    STEP(urEventCreateExp(fixture.context, fixture.device, &description, event));
    counting_from(0);
    STEP(urEnqueueHostTaskExp(first, fill_input, NULL, NULL, NO_EVENTS));
    STEP(urEnqueueEventsWaitWithBarrierExt(first, NULL, 0, NULL, event));
    STEP(urEnqueueUSMMemcpy(second, false, out, input, BYTES, 1, event, NULL));
    WAIT(urDeviceWaitExp(fixture.device));
    expect(second, out, COUNT, 90, 1);
}

// The registration is left for the end of the context.
SCENARIO(registration, 1, NULL) {
    ur_queue_handle_t queue = sweep_queue(0, IN_ORDER);
    ur_bool_t can_register = false;
    STEP(urDeviceGetInfo(fixture.device, UR_DEVICE_INFO_USM_HOST_ALLOC_REGISTER_SUPPORT_EXP,
                         sizeof can_register, &can_register, NULL));
    if (can_register) {
        STEP(urUSMHostAllocRegisterExp(fixture.context, counting_from(70), BYTES, NULL));
        expect(queue, input, COUNT, 70, 1);
    }
}
