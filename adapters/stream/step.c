#include "adapters/stream/step.h"

#include "adapters/stream/launch.h"
#include "adapters/stream/transfer.h"
#include "util/hash.h"

#include <string.h>

// A longer copy gains nothing from a graph.
#define MAX_COPY_BYTES (1U << 20)

static atomic_uint_fast64_t memory_generation;

void steps_forget_memory(void) {
    memory_generation++;
}

static uint64_t hash_of_memory(enum node_kind kind, ur_usm_type_t to, ur_usm_type_t from) {
    uint64_t generation = atomic_load_explicit(&memory_generation, memory_order_relaxed);
    return hash_mix(hash_mix(hash_mix(kind, generation), to), from);
}

static uint64_t hash_of_parameters(const struct step_draft *draft) {
    const struct node_work *work = &draft->step.work;
    if (work->kind != NODE_KERNEL) {
        return work->kind == NODE_SET ? hash_bytes(HASH_START, &work->set, sizeof work->set)
                                      : hash_bytes(HASH_START, &work->copy, sizeof work->copy);
    }
    uint64_t hash =
        hash_bytes(work->kernel.shared_bytes, work->kernel.count, sizeof work->kernel.count);
    hash = hash_bytes(hash, work->kernel.size, sizeof work->kernel.size);
    for (uint32_t i = 0; i < draft->argument_count; i++) {
        hash = hash_bytes(hash, work->kernel.values[i], argument_value_size(draft->arguments[i]));
    }
    return hash;
}

// Where a graph cannot be changed, only the very same work can take a step's place.
static bool identify(struct step_draft *draft, uint64_t identity) {
    draft->step.identity =
        binding.changes_nodes ? identity : hash_mix(identity, hash_of_parameters(draft));
    return true;
}

static bool describe_launch(const struct launch *launch, struct step_draft *draft) {
    struct node_work *work = &draft->step.work;
    uint64_t identity;
    if (!launch_describe(launch, &work->kernel, &identity)) {
        return false;
    }
    work->kind = NODE_KERNEL;
    work->kernel.values = launch->values;
    draft->argument_count = launch->argument_count;
    draft->arguments = launch->arguments;
    return identify(draft, identity);
}

static bool describe_fill(struct backend_device *device, const struct fill *fill,
                          struct step_draft *draft) {
    static const struct argument request = {ARGUMENT_VALUE, sizeof draft->request};
    struct node_work *work = &draft->step.work;
    if (fill->height != 1 ||
        !binding_graph_takes(device, &(struct command){COMMAND_FILL, .fill = *fill})) {
        return false;
    }
    if (transfer_plan_set(device, fill, &work->set)) {
        work->kind = NODE_SET;
    } else if (device->fill_kernel.function != NULL) {
        work->kind = NODE_KERNEL;
        fill_kernel_describe(device, fill, &draft->request, &work->kernel);
        draft->request_address = &draft->request;
        work->kernel.values = &draft->request_address;
        draft->argument_count = 1;
        draft->arguments = &request;
    } else {
        return false;
    }
    return identify(draft, hash_of_memory(work->kind, fill->to.type, UR_USM_TYPE_UNKNOWN));
}

static bool is_on_device(const struct backend_device *device, const struct operand *operand) {
    return (operand->type == UR_USM_TYPE_DEVICE || operand->type == UR_USM_TYPE_SHARED) &&
           operand->device == device;
}

// The driver too reads so small a source during the call. It is then a fill's pattern.
static bool may_be_upload(const struct command *command) {
    return command->kind == COMMAND_COPY && command->copy.from.type == UR_USM_TYPE_UNKNOWN;
}

// A copy to the host is slower in a graph than outside.
static bool describe_copy(struct backend_device *device, const struct command *command,
                          struct step_draft *draft) {
    const struct copy *copy = &command->copy;
    if (copy->height != 1 || copy->depth != 1 || !is_on_device(device, &copy->to)) {
        return false;
    }
    if (may_be_upload(command)) {
        draft->step.identity = hash_mix(COMMAND_COPY, copy->width);
        return copy->width <= FILL_MAX_PERIOD;
    }
    draft->step.work.kind = NODE_COPY;
    draft->step.work.copy = (struct driver_copy){copy->to.pointer, copy->from.pointer, copy->width};
    return copy->width <= MAX_COPY_BYTES && backend_graph_takes(device, command) &&
           (copy->from.type == UR_USM_TYPE_HOST || is_on_device(device, &copy->from)) &&
           identify(draft, hash_of_memory(NODE_COPY, copy->to.type, copy->from.type));
}

bool step_begin(struct backend_device *device, const struct command *command,
                struct step_draft *draft) {
    draft->argument_count = 0;
    switch (command->kind) {
    case COMMAND_LAUNCH:
        return describe_launch(&command->launch, draft);
    case COMMAND_FILL:
        return describe_fill(device, &command->fill, draft);
    case COMMAND_COPY:
        return describe_copy(device, command, draft);
    default:
        return false;
    }
}

bool step_complete(struct backend_device *device, const struct command *command,
                   struct step_draft *draft) {
    if (!may_be_upload(command)) {
        return true;
    }
    const struct copy *copy = &command->copy;
    const struct fill fill = {copy->to, copy->from.pointer, copy->width, copy->width, 1};
    return operand_is_pageable(&copy->from) && describe_fill(device, &fill, draft);
}

bool steps_differ(const struct step *a, const struct step *b) {
    const struct driver_kernel *kernel = &a->work.kernel;
    const struct driver_kernel *other = &b->work.kernel;
    switch (a->work.kind) {
    case NODE_SET:
        return memcmp(&a->work.set, &b->work.set, sizeof a->work.set) != 0;
    case NODE_COPY:
        return memcmp(&a->work.copy, &b->work.copy, sizeof a->work.copy) != 0;
    default:
        return memcmp(kernel->count, other->count, sizeof kernel->count) != 0 ||
               memcmp(kernel->size, other->size, sizeof kernel->size) != 0 ||
               kernel->shared_bytes != other->shared_bytes ||
               memcmp(a->words, b->words, a->word_count * sizeof *a->words) != 0;
    }
}

int step_run(const struct step *step, struct driver_stream *stream) {
    const struct node_work *work = &step->work;
    switch (work->kind) {
    case NODE_SET:
        return transfer_set(&work->set, stream);
    case NODE_COPY:
        return binding_copy(work->copy.to, work->copy.from, work->copy.size, stream);
    default:
        return launch_described(&work->kernel, stream);
    }
}
