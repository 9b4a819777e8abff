#include "test/random/array.h"

#include "test/random/foreign.h"
#include "test/random/operation.h"
#include "test/random/report.h"
#include "util/numbers.h"

enum {
    PART_WORDS = 128, // Sub-buffers start at multiples of it, as OpenCL devices ask.
    LARGE_COPIES = 6,
};

static void create_usm(struct round *round, struct array *array) {
    ur_context_handle_t context = round->setup->context;
    ur_device_handle_t device = round->setup->devices[array->device];
    size_t size = array->words * WORD;
    void **pointer = (void **)&array->usm;
    if (array->kind == ARRAY_HOST_USM) {
        CHECK(urUSMHostAlloc(context, NULL, NULL, size, pointer));
    } else if (array->kind == ARRAY_SHARED_USM) {
        CHECK(urUSMSharedAlloc(context, device, NULL, NULL, size, pointer));
    } else {
        CHECK(urUSMDeviceAlloc(context, device, NULL, NULL, size, pointer));
    }
}

// Returns whether the buffer has the model's words.
static bool create_buffer(struct round *round, struct array *array) {
    const struct setup *setup = round->setup;
    size_t size = array->words * WORD;
    if (array->kind == ARRAY_THREADS_BUFFER) {
        array->buffer = setup->buffer;
        CHECK(urMemRetain(array->buffer));
        return false;
    }
    if (array->kind == ARRAY_IMPORTED_BUFFER) {
        ur_mem_native_properties_t owned = {UR_STRUCTURE_TYPE_MEM_NATIVE_PROPERTIES, NULL, true};
        CHECK(urMemBufferCreateWithNativeHandle(
            round->driver->create_buffer(setup, array->device, size), setup->context, &owned,
            &array->buffer));
        report_count("imported buffers");
        return false;
    }
    ur_buffer_properties_t contents = {UR_STRUCTURE_TYPE_BUFFER_PROPERTIES, NULL, NULL};
    ur_mem_flags_t flags = UR_MEM_FLAG_READ_WRITE;
    if (array->kind == ARRAY_HOST_BUFFER) {
        flags |= UR_MEM_FLAG_USE_HOST_POINTER;
        contents.pHost = round_copy_words(round, array->model, array->words);
    } else if (round_one_in(round, 2)) {
        flags |= UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER;
        contents.pHost = array->model;
    }
    CHECK(urMemBufferCreate(setup->context, flags, size, &contents, &array->buffer));
    return contents.pHost != NULL;
}

// The array has its kind, size and device.
static void create(struct round *round, struct array *array) {
    array->number = round->arrays_made++;
    array->model = operation_make_words(round, array->words);
    if (array->kind < ARRAY_BUFFER) {
        create_usm(round, array);
    } else if (create_buffer(round, array)) {
        return;
    }
    operation_transfer_all(round, array, OPERATION_WRITE);
}

static bool is_offered(const struct round *round, enum array_kind kind) {
    switch (kind) {
    case ARRAY_HOST_USM:
        return round->setup->has_host_usm;
    case ARRAY_SHARED_USM:
        return round->setup->has_shared_usm;
    case ARRAY_THREADS_BUFFER:
        return round->array_count == 0;
    case ARRAY_IMPORTED_BUFFER:
        return round->driver;
    default:
        return true;
    }
}

void array_create_all(struct round *round) {
    static const enum array_kind kinds[] = {
        ARRAY_THREADS_BUFFER, ARRAY_BUFFER,     ARRAY_HOST_BUFFER, ARRAY_IMPORTED_BUFFER,
        ARRAY_BUFFER,         ARRAY_DEVICE_USM, ARRAY_DEVICE_USM,  ARRAY_DEVICE_USM,
        ARRAY_HOST_USM,       ARRAY_SHARED_USM,
    };
    enum {
        FIRST_KINDS = 3
    };
    size_t count = 2 + round_below(round, MOST_ARRAYS - 1);
    while (round->array_count < count) {
        struct array *array = &round->arrays[round->array_count];
        array->kind = kinds[round_below(round, round->array_count ? COUNT_OF(kinds) : FIRST_KINDS)];
        array->device = round_below(round, round->setup->device_count);
        array->words = ARRAY_WORDS;
        if (!is_offered(round, array->kind)) {
            continue;
        }
        if (round->array_count == 1 && round_one_in(round, 5) &&
            (array->kind == ARRAY_DEVICE_USM || array->kind == ARRAY_BUFFER)) {
            array->words += LARGE_WORDS;
            round->large_copies_left = LARGE_COPIES;
        }
        create(round, array);
        round->array_count++;
    }
}

void array_release(struct round *round, struct array *array) {
    CHECK(array->usm ? urUSMFree(round->setup->context, array->usm) : urMemRelease(array->buffer));
    report_count("frees under pending work");
}

static void free_in_order(struct round *round, struct array *array) {
    struct command *command =
        order_begin(round, (struct command){.name = "frees in a queue's order",
                                            .queue = round_choose_queue(round),
                                            .accesses = {{array->number, 0, array->words, true}},
                                            .access_count = 1});
    CHECK(urEnqueueUSMFreeExp(command->queue->handle, NULL, array->usm, ORDER_OF(command)));
    order_end(round, command);
}

// The new array is of the same size, so it gets the old one's memory as soon as that is thought to
// be free.
void step_replace_array(struct round *round) {
    struct array *array = &round->arrays[round_below(round, round->array_count)];
    if (array->kind == ARRAY_THREADS_BUFFER ||
        (array->words > LARGE_WORDS && !round_one_in(round, 4))) {
        return;
    }
    command_buffer_release(round);
    if (array->usm && round_one_in(round, 4)) {
        free_in_order(round, array);
    } else {
        foreign_prepare_free(round, array);
        array_release(round, array);
    }
    create(round, array);
}

struct array *array_choose(struct round *round, uint32_t device) {
    for (;;) {
        struct array *array = &round->arrays[round_below(round, round->array_count)];
        if (array->buffer || array->kind == ARRAY_HOST_USM || array->device == device) {
            return array;
        }
    }
}

size_t region_choose_count(struct round *round) {
    size_t most = round_one_in(round, 3) ? ARRAY_WORDS : 2 * PART_WORDS;
    return GROUP_SIZE * (1 + round_below(round, most / GROUP_SIZE));
}

// On OpenCL with only coarse-grain SVM, a kernel may not get a part of an imported buffer.
static void open_window(struct round *round, struct region *region) {
    const struct array *array = region->array;
    bool is_part = array->kind == ARRAY_THREADS_BUFFER;
    bool has_parts = array->kind != ARRAY_IMPORTED_BUFFER || round->setup->has_host_usm;
    if (!round_one_in(round, 4) && has_parts) {
        region->window_start = region->start / PART_WORDS * PART_WORDS;
        region->window_words =
            align_up(region->start + region->count, PART_WORDS) - region->window_start;
    } else if (!is_part) {
        region->buffer = array->buffer;
        CHECK(urMemRetain(region->buffer));
        return;
    }
    size_t base = is_part ? round->thread * ARRAY_WORDS : 0;
    ur_buffer_region_t part = {UR_STRUCTURE_TYPE_BUFFER_REGION, NULL,
                               (base + region->window_start) * WORD, region->window_words * WORD};
    CHECK(urMemBufferPartition(array->buffer, UR_MEM_FLAG_READ_WRITE, UR_BUFFER_CREATE_TYPE_REGION,
                               &part, &region->buffer));
    report_count("sub-buffers");
}

// The small regions of a large array stay near its two ends, so that they meet.
struct region region_choose(struct round *round, struct array *array, size_t count) {
    size_t room = count > ARRAY_WORDS ? array->words - count : ARRAY_WORDS - count;
    struct region region = {.array = array,
                            .window_words = array->words,
                            .start = round_below(round, room + 1),
                            .count = count};
    if (count <= ARRAY_WORDS && round_one_in(round, 2)) {
        region.start += array->words - ARRAY_WORDS;
    }
    if (array->buffer) {
        open_window(round, &region);
    }
    return region;
}

void region_widen(struct region *region) {
    if (region->buffer) {
        region->start = region->window_start;
        region->count = region->window_words;
    }
}

void region_deinit(struct region *region) {
    if (region->buffer) {
        CHECK(urMemRelease(region->buffer));
        region->buffer = NULL;
    }
}
