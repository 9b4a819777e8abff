#include "adapters/stream/sequence.h"

#include "adapters/stream/binding.h"

#include <string.h>

static size_t value_size(const struct argument *argument) {
    return argument->kind == ARGUMENT_LOCAL ? sizeof(uint32_t) : argument->size;
}

static uint32_t words_for(const struct argument *argument) {
    return (uint32_t)((value_size(argument) + sizeof(uint64_t) - 1) / sizeof(uint64_t));
}

void sequence_clear(struct sequence *sequence) {
    sequence->count = 0;
    sequence->value_count = 0;
    sequence->word_count = 0;
}

bool sequence_has_room(const struct sequence *sequence, const struct launch *launch) {
    uint32_t words = sequence->word_count;
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        words += words_for(&launch->arguments[i]);
    }
    return sequence->count < PIECE_MAX_LAUNCHES && words <= SEQUENCE_MAX_WORDS &&
           sequence->value_count + launch->argument_count <= SEQUENCE_MAX_VALUES;
}

void sequence_append(struct sequence *sequence, const struct step *step,
                     const struct launch *launch) {
    struct step *added = &sequence->steps[sequence->count++];
    *added = *step;
    added->kernel.values = &sequence->values[sequence->value_count];
    added->words = &sequence->words[sequence->word_count];
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        const struct argument *argument = &launch->arguments[i];
        uint64_t *words = &sequence->words[sequence->word_count];
        if (words_for(argument) > 0) {
            words[words_for(argument) - 1] = 0; // The padding is compared too.
            memcpy(words, launch->values[i], value_size(argument));
        }
        sequence->values[sequence->value_count++] = words;
        sequence->word_count += words_for(argument);
    }
    added->word_count = (uint32_t)(&sequence->words[sequence->word_count] - added->words);
}

void sequence_assign(struct sequence *sequence, struct steps steps) {
    sequence_clear(sequence);
    for (const struct step *step = steps.items; step < steps.items + steps.count; step++) {
        struct step *copy = &sequence->steps[sequence->count++];
        *copy = *step;
        copy->words = memcpy(&sequence->words[sequence->word_count], step->words,
                             step->word_count * sizeof *step->words);
        sequence->word_count += step->word_count;
    }
}

bool steps_have_one_shape(const struct step *a, const struct step *b) {
    return a->identity == b->identity && a->word_count == b->word_count;
}

bool steps_differ(const struct step *a, const struct step *b) {
    return memcmp(a->kernel.count, b->kernel.count, sizeof a->kernel.count) != 0 ||
           memcmp(a->kernel.size, b->kernel.size, sizeof a->kernel.size) != 0 ||
           a->kernel.shared_bytes != b->kernel.shared_bytes ||
           memcmp(a->words, b->words, a->word_count * sizeof *a->words) != 0;
}

int steps_launch(struct steps steps, struct driver_stream *stream) {
    int status = DRIVER_SUCCESS;
    for (uint32_t i = 0; status == DRIVER_SUCCESS && i < steps.count; i++) {
        const struct driver_kernel *kernel = &steps.items[i].kernel;
        status = driver.launch(kernel->function, kernel->count[0], kernel->count[1],
                               kernel->count[2], kernel->size[0], kernel->size[1], kernel->size[2],
                               kernel->shared_bytes, stream, kernel->values, NULL);
    }
    return status;
}
