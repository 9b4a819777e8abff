#include "adapters/stream/sequence.h"

#include "adapters/stream/binding.h"
#include "util/hash.h"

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
    sequence->hash = 0;
}

bool sequence_has_room(const struct sequence *sequence, const struct launch *launch) {
    uint32_t words = sequence->word_count;
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        words += words_for(&launch->arguments[i]);
    }
    return sequence->count < SEQUENCE_MAX_LAUNCHES && words <= SEQUENCE_MAX_WORDS &&
           sequence->value_count + launch->argument_count <= SEQUENCE_MAX_VALUES;
}

void sequence_append(struct sequence *sequence, const struct step *step,
                     const struct launch *launch) {
    struct step *added = &sequence->steps[sequence->count++];
    *added = *step;
    added->kernel.values = &sequence->values[sequence->value_count];
    added->first_word = sequence->word_count;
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
    added->word_count = sequence->word_count - added->first_word;
    sequence->hash = (sequence->hash + added->identity) * POINTER_HASH_FACTOR;
}

bool sequences_have_one_shape(const struct sequence *a, const struct sequence *b) {
    bool is_same = a->count == b->count;
    for (uint32_t i = 0; is_same && i < a->count; i++) {
        is_same = a->steps[i].identity == b->steps[i].identity &&
                  a->steps[i].word_count == b->steps[i].word_count;
    }
    return is_same;
}

bool sequences_differ_at(const struct sequence *a, const struct sequence *b, uint32_t index) {
    const struct step *step = &a->steps[index];
    const struct driver_kernel *other = &b->steps[index].kernel;
    return memcmp(step->kernel.count, other->count, sizeof other->count) != 0 ||
           memcmp(step->kernel.size, other->size, sizeof other->size) != 0 ||
           step->kernel.shared_bytes != other->shared_bytes ||
           memcmp(&a->words[step->first_word], &b->words[step->first_word],
                  step->word_count * sizeof *a->words) != 0;
}

void sequence_copy(struct sequence *to, const struct sequence *from) {
    to->count = from->count;
    memcpy(to->steps, from->steps, from->count * sizeof *from->steps);
    memcpy(to->words, from->words, from->word_count * sizeof *from->words);
}

int sequence_launch(const struct sequence *sequence, struct driver_stream *stream) {
    int status = DRIVER_SUCCESS;
    for (uint32_t i = 0; status == DRIVER_SUCCESS && i < sequence->count; i++) {
        const struct driver_kernel *kernel = &sequence->steps[i].kernel;
        status = driver.launch(kernel->function, kernel->count[0], kernel->count[1],
                               kernel->count[2], kernel->size[0], kernel->size[1], kernel->size[2],
                               kernel->shared_bytes, stream, kernel->values, NULL);
    }
    return status;
}
