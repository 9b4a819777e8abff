// As in a processor's branch prediction, a small table maps what came before a piece to the piece.
#include "adapters/batching/loop_finder.h"

#include "util/hash.h"
#include "util/numbers.h"

#include <stdlib.h>

// From this length on, a piece ends after the same steps as the one before. That gives the same
// pieces in each round of a loop. Longer ones gain little more, and keep the device waiting.
#define ENOUGH_STEPS 8U
#define MARK_BITS 8

#define FORECAST_BITS 8
// Later places in an uninterrupted run are told apart by the previous piece alone.
#define COUNTED_PLACES 32U
// A queue that does little more than one launch pays for no table.
#define PIECES_BEFORE_FORECASTS 2

enum confidence {
    DISTRUSTED = -16,
    SEEN_ONCE = 1,
    TRUSTED = 2,
    CERTAIN = 3,
};

struct forecast {
    uint64_t key;
    int confidence;
    struct piece piece;
};

// The key with a place sees the end of a loop coming. The other knows a long loop sooner.
static uint64_t key_of(const struct loop_finder *finder, bool has_place) {
    uint64_t place = has_place && finder->place < COUNTED_PLACES ? finder->place + 1 : 0;
    return hash_mix(hash_mix(finder->previous_hash, finder->first_token), place);
}

static struct forecast *slot_for(const struct loop_finder *finder, uint64_t key) {
    return &finder->forecasts[key >> (64 - FORECAST_BITS)];
}

static struct forecast *find_forecast(const struct loop_finder *finder) {
    for (int has_place = 1; finder->forecasts != NULL && has_place >= 0; has_place--) {
        uint64_t key = key_of(finder, has_place);
        if (slot_for(finder, key)->key == key) {
            return slot_for(finder, key);
        }
    }
    return NULL;
}

// `confidence` is that of a new forecast.
static void learn(struct loop_finder *finder, uint64_t key, int confidence) {
    struct forecast *slot = slot_for(finder, key);
    const struct piece *piece = &finder->current;
    if (slot->key == key && slot->piece.hash == piece->hash) {
        slot->confidence += slot->confidence < CERTAIN;
    } else if (slot->confidence > SEEN_ONCE) {
        slot->confidence--;
    } else if (piece->count >= finder->shortest_piece) {
        *slot = (struct forecast){key, confidence, *piece};
    }
}

static void end_piece(struct loop_finder *finder, bool is_interrupted) {
    const struct piece *piece = &finder->current;
    if (finder->forecasts == NULL && piece->count >= finder->shortest_piece &&
        (piece->count >= ENOUGH_STEPS || ++finder->unremembered > PIECES_BEFORE_FORECASTS)) {
        finder->forecasts = calloc(1 << FORECAST_BITS, sizeof *finder->forecasts);
    }
    if (finder->forecasts != NULL && piece->count > 0) {
        learn(finder, key_of(finder, false), SEEN_ONCE);
        if (finder->place < COUNTED_PLACES) {
            bool was_foreseen = finder->expected != NULL && finder->expected->hash == piece->hash;
            learn(finder, key_of(finder, true), was_foreseen ? TRUSTED : SEEN_ONCE);
        }
    }
    finder->place = is_interrupted ? 0 : (uint32_t)size_min(finder->place + 1, COUNTED_PLACES);
    finder->previous_hash = piece->hash;
    finder->current.hash = 0;
    finder->current.count = 0;
    finder->at_last_cut = finder->recent;
}

enum outlook loop_finder_add(struct loop_finder *finder, uint64_t token, bool continues) {
    struct piece *piece = &finder->current;
    if (!continues || piece->count == PIECE_MAX_STEPS ||
        (piece->count >= ENOUGH_STEPS &&
         (finder->place == 0 || finder->recent == finder->at_last_cut))) {
        end_piece(finder, !continues);
    }
    uint32_t index = piece->count++;
    uint8_t mark = hash_mix(0, token) >> (64 - MARK_BITS);
    piece->marks[index] = mark;
    piece->hash = hash_mix(piece->hash, token);
    finder->recent = finder->recent << MARK_BITS | mark;
    if (index == 0) {
        finder->first_token = token;
        const struct forecast *forecast = find_forecast(finder);
        finder->expected = forecast && forecast->confidence >= TRUSTED ? &forecast->piece : NULL;
    }
    const struct piece *expected = finder->expected;
    if (expected == NULL || index >= expected->count || expected->marks[index] != mark) {
        finder->expected = NULL;
        return STEP_IS_UNFORESEEN;
    }
    return piece->count < expected->count ? STEP_HAS_SUCCESSOR : STEP_ENDS_PIECE;
}

void loop_finder_distrust(struct loop_finder *finder, bool for_long) {
    struct forecast *forecast = for_long ? find_forecast(finder) : NULL;
    if (forecast != NULL) {
        forecast->confidence = DISTRUSTED;
    }
    finder->expected = NULL;
}

void loop_finder_deinit(struct loop_finder *finder) {
    free(finder->forecasts);
}
