#include "adapters/stream/sequence.h"

#include "util/numbers.h"

#include <string.h>

static uint32_t words_for(const struct argument *argument) {
    return (uint32_t)divide_up(argument_value_size(*argument), sizeof(uint64_t));
}

void sequence_clear(struct sequence *sequence) {
    sequence->count = 0;
    sequence->value_count = 0;
    sequence->word_count = 0;
}

bool sequence_has_room(const struct sequence *sequence, const struct step_draft *draft) {
    uint32_t words = sequence->word_count;
    for (uint32_t i = 0; i < draft->argument_count; i++) {
        words += words_for(&draft->arguments[i]);
    }
    return sequence->count < PIECE_MAX_STEPS && words <= SEQUENCE_MAX_WORDS &&
           sequence->value_count + draft->argument_count <= SEQUENCE_MAX_VALUES;
}

void sequence_append(struct sequence *sequence, const struct step_draft *draft) {
    struct step *added = &sequence->steps[sequence->count++];
    *added = draft->step;
    if (added->work.kind == NODE_KERNEL) {
        added->work.kernel.values = &sequence->values[sequence->value_count];
    }
    added->words = &sequence->words[sequence->word_count];
    for (uint32_t i = 0; i < draft->argument_count; i++) {
        const struct argument *argument = &draft->arguments[i];
        uint64_t *words = &sequence->words[sequence->word_count];
        if (words_for(argument) > 0) {
            words[words_for(argument) - 1] = 0; // The padding is compared too.
            memcpy(words, draft->step.work.kernel.values[i], argument_value_size(*argument));
        }
        sequence->values[sequence->value_count++] = words;
        sequence->word_count += words_for(argument);
    }
    added->word_count = (uint32_t)(&sequence->words[sequence->word_count] - added->words);
}
