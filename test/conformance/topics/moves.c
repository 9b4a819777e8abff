// Buffers and images in a context of two devices. No test here gives an event for a move to follow.
#include "test/conformance/fixture/fixture.h"

enum {
    PART_WORDS = 1024,
    PART = PART_WORDS * WORD,
};

struct pair {
    ur_device_handle_t devices[2];
    ur_context_handle_t context;
    ur_queue_handle_t queues[2];
    ur_program_handle_t program;
    ur_mem_handle_t buffer; // Zeroed.
    ur_mem_handle_t parts[2];
};

static struct pair new_pair(ur_queue_flags_t flags) {
    struct pair pair = {.devices = {fixture.device, second_device()}};
    pair.context = new_context(2, pair.devices);
    pair.program = new_suite_program(pair.context);
    ur_buffer_properties_t zeros = {UR_STRUCTURE_TYPE_BUFFER_PROPERTIES, NULL, scratch(2 * PART)};
    OK(urMemBufferCreate(pair.context, UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, 2 * PART, &zeros,
                         &pair.buffer));
    keep(KIND_BUFFER, pair.buffer);
    for (size_t i = 0; i < 2; i++) {
        pair.queues[i] = new_queue_on(pair.context, pair.devices[i], flags);
        ur_buffer_region_t region = {UR_STRUCTURE_TYPE_BUFFER_REGION, NULL, i * PART, PART};
        OK(urMemBufferPartition(pair.buffer, UR_MEM_FLAG_READ_WRITE, UR_BUFFER_CREATE_TYPE_REGION,
                                &region, &pair.parts[i]));
        keep(KIND_BUFFER, pair.parts[i]);
    }
    return pair;
}

static ur_kernel_handle_t slow_store(const struct pair *pair, ur_mem_handle_t buffer,
                                     uint32_t value) {
    return SET_ARGUMENTS(new_kernel(pair->program, "store_slowly"), BUFFER(buffer), U32(value),
                         U32(10 * SLOW_ROUNDS));
}

static void store_on(const struct pair *pair, int device, ur_mem_handle_t buffer, uint32_t value) {
    OK(LAUNCH(pair->queues[device], slow_store(pair, buffer, value), .global = {1}));
}

static uint32_t read_word(ur_queue_handle_t queue, ur_mem_handle_t buffer, size_t offset) {
    uint32_t word = 0;
    OK(urEnqueueMemBufferRead(queue, buffer, true, offset, WORD, &word, NO_EVENTS));
    return word;
}

YOKE_TEST(devices_write_disjoint_parts_at_once) {
    struct pair pair = new_pair(IN_ORDER);
    for (int i = 0; i < 2; i++) {
        store_on(&pair, i, pair.parts[i], i + 1);
    }
    for (int i = 0; i < 2; i++) {
        OK(urQueueFinish(pair.queues[i]));
    }
    for (int i = 0; i < 2; i++) {
        DATA_IS(read_word(pair.queues[i], pair.buffer, 0), 1);
        DATA_IS(read_word(pair.queues[i], pair.buffer, PART), 2);
    }
}

YOKE_TEST(a_read_follows_every_writer_on_the_other_device) {
    struct pair pair = new_pair(OUT_OF_ORDER);
    const uint32_t nine = 9;
    store_on(&pair, 0, pair.buffer, 7);
    OK(urEnqueueMemBufferFill(pair.queues[0], pair.buffer, &nine, WORD, WORD, PART, NO_EVENTS));
    uint32_t words[2] = {0};
    OK(urEnqueueMemBufferRead(pair.queues[1], pair.buffer, true, 0, sizeof words, words,
                              NO_EVENTS));
    WORDS_ARE(words, 2, 7, 2);
}

YOKE_TEST(a_second_queue_waits_for_a_move_under_way) {
    struct pair pair = new_pair(IN_ORDER);
    ur_queue_handle_t second = new_queue_on(pair.context, pair.devices[1], IN_ORDER);
    store_on(&pair, 0, pair.parts[0], 7);
    OK(urEnqueueMemBufferCopy(pair.queues[1], pair.parts[0], pair.parts[1], 0, 0, WORD, NO_EVENTS));
    DATA_IS(read_word(second, pair.parts[0], 0), 7);
    DATA_IS(read_word(pair.queues[0], pair.parts[1], 0), 7);
}

YOKE_TEST(a_mapped_part_stays_while_the_other_is_written) {
    struct pair pair = new_pair(IN_ORDER);
    uint32_t *word = NULL;
    OK(urEnqueueMemBufferMap(pair.queues[0], pair.parts[0], true, UR_MAP_FLAG_WRITE, 0, WORD,
                             NO_EVENTS, (void **)&word));
    store_on(&pair, 1, pair.parts[1], 2);
    *word = 1;
    OK(urEnqueueMemUnmap(pair.queues[0], pair.parts[0], word, NO_EVENTS));
    for (int i = 0; i < 2; i++) {
        DATA_IS(read_word(pair.queues[1 - i], pair.parts[i], 0), i + 1);
    }
}

YOKE_TEST(a_native_handle_follows_the_last_writer) {
    struct pair pair = new_pair(IN_ORDER);
    ur_native_handle_t native = 0;
    store_on(&pair, 0, pair.buffer, 7);
    ur_result_t result = urMemGetNativeHandle(pair.buffer, pair.devices[1], &native);
    if (result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE) {
        unsupported("a buffer has no native handle");
    }
    OK(result);
    OK(urQueueFinish(pair.queues[0]));
    DATA_IS(read_word(pair.queues[1], pair.buffer, 0), 7);
}

YOKE_TEST(command_buffers_write_disjoint_parts_and_are_followed) {
    struct pair pair = new_pair(IN_ORDER);
    for (int i = 0; i < 2; i++) {
        ur_exp_command_buffer_desc_t plain = {.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC};
        ur_exp_command_buffer_handle_t *commands = kept_slot(KIND_COMMAND_BUFFER);
        OK(urCommandBufferCreateExp(pair.context, pair.devices[i], &plain, commands));
        OK(urCommandBufferAppendKernelLaunchExp(*commands, slow_store(&pair, pair.parts[i], i + 1),
                                                1, &(size_t){0}, &(size_t){1}, NULL, 0, NULL, 0,
                                                NULL, 0, NULL, NULL, NULL, NULL));
        OK(urCommandBufferFinalizeExp(*commands));
        OK(urEnqueueCommandBufferExp(pair.queues[i], *commands, NO_EVENTS));
    }
    for (int i = 0; i < 2; i++) {
        DATA_IS(read_word(pair.queues[1 - i], pair.parts[i], 0), i + 1);
    }
}

// The write is held up by a kernel before it in its queue.
static void check_image_follows(bool takes_handle) {
    REQUIRE(IMAGE_SUPPORT);
    struct pair pair = new_pair(IN_ORDER);
    const ur_image_format_t format = {UR_IMAGE_CHANNEL_ORDER_RGBA,
                                      UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8};
    const ur_image_desc_t shape = {.stype = UR_STRUCTURE_TYPE_IMAGE_DESC,
                                   .type = UR_MEM_TYPE_IMAGE2D,
                                   .width = 16,
                                   .height = 16,
                                   .depth = 1};
    const ur_rect_region_t all = {16, 16, 1};
    uint8_t *pixels = random_bytes(KIB);
    ur_mem_handle_t *images[2] = {kept_slot(KIND_BUFFER), kept_slot(KIND_BUFFER)};
    for (int i = 0; i < 2; i++) {
        OK(urMemImageCreate(pair.context, UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, &format, &shape,
                            i == 0 ? pixels : scratch(KIB), images[i]));
    }
    store_on(&pair, 0, pair.buffer, 1);
    OK(urEnqueueMemImageCopy(pair.queues[0], *images[0], *images[1], (ur_rect_offset_t){0},
                             (ur_rect_offset_t){0}, all, NO_EVENTS));
    if (takes_handle) {
        OK(urMemGetNativeHandle(*images[1], pair.devices[1], &(ur_native_handle_t){0}));
    }
    uint8_t *seen = scratch(KIB);
    OK(urEnqueueMemImageRead(pair.queues[1], *images[1], true, (ur_rect_offset_t){0}, all, 0, 0,
                             seen, NO_EVENTS));
    SAME_BYTES(seen, pixels, KIB);
}

YOKE_TEST(an_image_follows_its_last_writer) {
    check_image_follows(false);
}

YOKE_TEST(an_images_native_handle_follows_its_last_writer) {
    check_image_follows(true);
}
