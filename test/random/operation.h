// Launches, fills and copies: for a queue, for a command buffer and for the model.
#ifndef YOKE_TEST_RANDOM_OPERATION_H
#define YOKE_TEST_RANDOM_OPERATION_H

#include "test/random/array.h"

// Has the kernel `stir`.
extern const char operation_source[];

enum operation_kind {
    OPERATION_STIR,
    OPERATION_COPY,
    OPERATION_FILL,
    OPERATION_WRITE,
    OPERATION_READ,
};

struct operation {
    enum operation_kind kind;
    struct region to; // Each has no array where the operation has no such side.
    struct region from;
    uint32_t value;
    uint32_t spins;
    uint32_t *host; // What is written, or where a read goes.
};

// A small one for the device. The caller finishes its regions.
struct operation operation_choose(struct round *round, uint32_t device, bool may_read);
void operation_deinit(struct operation *operation);

// Appends to the command's accesses.
void operation_add_accesses(const struct operation *operation, struct command *command);
void operation_set_arguments(const struct operation *operation, ur_kernel_handle_t kernel);
void operation_apply(const struct operation *operation);

// Writes all of the array, or reads it for a comparison with the model.
void operation_transfer_all(struct round *round, struct array *array, enum operation_kind kind);

// Words that no other call gives.
uint32_t *operation_make_words(struct round *round, size_t count);

#endif
