#include "test/random/operation.h"

#include "test/random/report.h"
#include "test/random/round.h"
#include "util/numbers.h"

#include <string.h>

enum {
    MOST_SPINS = 600000, // About a millisecond of a CPU, and a few of a GPU.
};

// The first item reads and writes late, so a command that overtakes the kernel changes the result.
const char operation_source[] =
    "YOKE_KERNEL(stir, (YOKE_GLOBAL uint32_t *, to), (YOKE_GLOBAL const uint32_t *, from),\n"
    "            (uint32_t, to_start), (uint32_t, from_start), (uint32_t, value),\n"
    "            (uint32_t, spins), (uint32_t, zero)) {\n"
    "    uint32_t i = (uint32_t)yoke_global_id(0);\n"
    "    uint32_t noise = value;\n"
    "    for (uint32_t k = 0; i == 0 && k < spins; k++) {\n"
    "        noise = noise * noise + k;\n"
    "    }\n"
    "    i += noise & zero;\n"
    "    to[to_start + i] = to[to_start + i] * 3 + from[from_start + i] + value;\n"
    "}\n";

uint32_t *operation_make_words(struct round *round, size_t count) {
    uint32_t *words = round_allocate(round, count * WORD);
    uint32_t first = round_below(round, UINT32_MAX);
    for (size_t i = 0; i < count; i++) {
        words[i] = first + (uint32_t)i * 2654435761U;
    }
    return words;
}

static struct operation make_transfer(struct round *round, struct array *array,
                                      enum operation_kind kind, size_t count) {
    struct operation operation = {.kind = kind, .host = operation_make_words(round, count)};
    *(kind == OPERATION_READ ? &operation.from : &operation.to) =
        region_choose(round, array, count);
    return operation;
}

// Sides that overlap become the very same words, which only the kernel can take.
static void choose_source(struct round *round, uint32_t device, struct operation *operation) {
    const struct region *to = &operation->to;
    struct region *from = &operation->from;
    *from = region_choose(round, array_choose(round, device), to->count);
    struct access written = region_access(to, true);
    struct access read = region_access(from, false);
    if (order_conflict(&written, &read)) {
        region_deinit(from);
        *from = *to;
        if (from->buffer) {
            CHECK(urMemRetain(from->buffer));
        }
        operation->kind = OPERATION_STIR;
    } else if (!to->buffer != !from->buffer) {
        operation->kind = OPERATION_STIR;
    }
}

struct operation operation_choose(struct round *round, uint32_t device, bool may_read) {
    static const enum operation_kind kinds[] = {
        OPERATION_STIR, OPERATION_STIR, OPERATION_STIR,  OPERATION_STIR, OPERATION_COPY,
        OPERATION_COPY, OPERATION_FILL, OPERATION_WRITE, OPERATION_READ, OPERATION_READ,
    };
    enum operation_kind kind = kinds[round_below(round, COUNT_OF(kinds))];
    kind = kind == OPERATION_READ && !may_read ? OPERATION_STIR : kind;
    struct array *array = array_choose(round, device);
    size_t count = region_choose_count(round);
    if (kind == OPERATION_WRITE || kind == OPERATION_READ) {
        return make_transfer(round, array, kind, count);
    }
    struct operation operation = {.kind = kind, .to = region_choose(round, array, count)};
    operation.value = round_below(round, UINT32_MAX);
    operation.spins = round_one_in(round, 3) ? round_below(round, MOST_SPINS) : 0;
    if (kind != OPERATION_FILL) {
        choose_source(round, device, &operation);
    }
    return operation;
}

void operation_deinit(struct operation *operation) {
    region_deinit(&operation->to);
    region_deinit(&operation->from);
}

// The runtime cannot tell which words of a buffer a kernel uses.
void operation_add_accesses(const struct operation *operation, struct command *command) {
    for (int writes = 0; writes < 2; writes++) {
        struct region side = writes ? operation->to : operation->from;
        if (operation->kind == OPERATION_STIR) {
            region_widen(&side);
        }
        if (side.array) {
            command->accesses[command->access_count++] = region_access(&side, writes);
        }
    }
}

void operation_set_arguments(const struct operation *operation, ur_kernel_handle_t kernel) {
    for (uint32_t i = 0; i < 2; i++) {
        const struct region *side = i == 0 ? &operation->to : &operation->from;
        ur_kernel_arg_mem_obj_properties_t use = {
            UR_STRUCTURE_TYPE_KERNEL_ARG_MEM_OBJ_PROPERTIES, NULL,
            i == 0 ? UR_MEM_FLAG_READ_WRITE : UR_MEM_FLAG_READ_ONLY};
        CHECK(side->buffer ? urKernelSetArgMemObj(kernel, i, &use, side->buffer)
                           : urKernelSetArgPointer(kernel, i, NULL, side->array->usm));
    }
    const uint32_t values[] = {region_offset(&operation->to) / WORD,
                               region_offset(&operation->from) / WORD, operation->value,
                               operation->spins, 0};
    for (uint32_t i = 0; i < COUNT_OF(values); i++) {
        CHECK(urKernelSetArgValue(kernel, 2 + i, WORD, NULL, &values[i]));
    }
}

void operation_apply(const struct operation *operation) {
    if (operation->kind == OPERATION_READ) {
        return;
    }
    uint32_t *to = region_model(&operation->to);
    const uint32_t *from = operation->from.array ? region_model(&operation->from) : operation->host;
    for (size_t i = 0; i < operation->to.count; i++) {
        if (operation->kind == OPERATION_STIR) {
            to[i] = to[i] * 3 + from[i] + operation->value;
        } else {
            to[i] = operation->kind == OPERATION_FILL ? operation->value : from[i];
        }
    }
}

static void *pointer_of(const struct operation *operation, const struct region *side) {
    return side->array ? side->array->usm + side->start : operation->host;
}

static ur_result_t enqueue(struct round *round, const struct operation *operation,
                           struct command *command) {
    ur_queue_handle_t queue = command->queue->handle;
    const struct region *to = &operation->to;
    const struct region *from = &operation->from;
    size_t size = size_max(to->count, from->count) * WORD;
    if (operation->kind == OPERATION_STIR) {
        operation_set_arguments(operation, round->kernel);
        return urEnqueueKernelLaunch(queue, round->kernel, 1, NULL, &to->count,
                                     &(size_t){GROUP_SIZE}, 0, NULL, ORDER_OF(command));
    }
    if (operation->kind == OPERATION_FILL) {
        return to->buffer ? urEnqueueMemBufferFill(queue, to->buffer, &operation->value, WORD,
                                                   region_offset(to), size, ORDER_OF(command))
                          : urEnqueueUSMFill(queue, pointer_of(operation, to), WORD,
                                             &operation->value, size, ORDER_OF(command));
    }
    if (to->buffer && from->buffer) {
        return urEnqueueMemBufferCopy(queue, from->buffer, to->buffer, region_offset(from),
                                      region_offset(to), size, ORDER_OF(command));
    }
    if (to->buffer) {
        return urEnqueueMemBufferWrite(queue, to->buffer, command->is_blocking, region_offset(to),
                                       size, operation->host, ORDER_OF(command));
    }
    if (from->buffer) {
        return urEnqueueMemBufferRead(queue, from->buffer, command->is_blocking,
                                      region_offset(from), size, operation->host,
                                      ORDER_OF(command));
    }
    return urEnqueueUSMMemcpy(queue, command->is_blocking, pointer_of(operation, to),
                              pointer_of(operation, from), size, ORDER_OF(command));
}

// CUDA and HIP order the default stream and the streams that synchronise with it, both ways.
static command_set implied_by_default_stream(const struct round *round, const struct queue *queue) {
    const ur_queue_flags_t both =
        UR_QUEUE_FLAG_USE_DEFAULT_STREAM | UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM;
    command_set implied = 0;
    for (size_t i = 0; i < round->queue_count; i++) {
        const struct queue *other = &round->queues[i];
        if (other->device == queue->device && (queue->flags | other->flags) == both &&
            queue->flags && other->flags) {
            implied |= other->work;
        }
    }
    return implied;
}

static const char *name_of(const struct operation *operation) {
    static const char *const names[] = {"launches", "copies", "fills", "writes", "reads"};
    if (size_max(operation->to.count, operation->from.count) >= LARGE_WORDS) {
        return operation->kind == OPERATION_READ ? "reads of 4 MiB or more"
                                                 : "writes of 4 MiB or more";
    }
    return names[operation->kind];
}

// Its sub-buffers are released while it is pending.
static void run(struct round *round, struct queue *queue, struct operation *operation) {
    struct command wanted = {
        .name = name_of(operation),
        .queue = queue,
        .follows = implied_by_default_stream(round, queue),
        .is_blocking = operation->host && round_one_in(round, round->host_wait_odds),
    };
    operation_add_accesses(operation, &wanted);
    if (operation->kind == OPERATION_READ) {
        wanted.found = operation->host;
        wanted.count = operation->from.count;
        wanted.expected = round_copy_words(round, region_model(&operation->from), wanted.count);
    }
    struct command *command = order_begin(round, wanted);
    CHECK(enqueue(round, operation, command));
    operation_apply(operation);
    operation_deinit(operation);
    queue->work |= order_through(command);
    order_end(round, command);
    if (command->found && command->event && round_one_in(round, 3)) {
        order_compare_in_callback(round, command);
    }
}

void operation_transfer_all(struct round *round, struct array *array, enum operation_kind kind) {
    struct operation operation = make_transfer(round, array, kind, array->words);
    run(round, round_choose_queue(round), &operation);
}

void step_operation(struct round *round) {
    struct queue *queue = round_choose_queue(round);
    struct operation operation;
    if (round->large_copies_left > 0 && round_one_in(round, 8)) {
        round->large_copies_left--;
        enum operation_kind kind = round_one_in(round, 2) ? OPERATION_READ : OPERATION_WRITE;
        operation =
            make_transfer(round, &round->arrays[1], kind, LARGE_WORDS + region_choose_count(round));
    } else {
        operation = operation_choose(round, queue->device, true);
    }
    run(round, queue, &operation);
}
