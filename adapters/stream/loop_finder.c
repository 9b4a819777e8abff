// As in a processor's branch prediction, a small table maps what came before a piece to the piece.
#include "adapters/stream/loop_finder.h"

#include "adapters/stream/graph_cache.h"
#include "util/hash.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

// From this length on, a piece ends after the same launches as the one before. That gives the same
// pieces in each round of a loop.
#define ENOUGH_LAUNCHES 32U
// A launch leaves the hash of the latest ones after 16 more.
#define RECENT_SHIFT 4
// For a program that takes too long over that many.
#define MAX_HALVINGS 2
#define PIECES_BEFORE_DOUBLING 1024

#define FORECAST_BITS 6
// Later places in an uninterrupted run are told apart by the previous piece alone.
#define COUNTED_PLACES 8U

enum confidence {
    DISTRUSTED = -8,
    SEEN_ONCE = 1,
    TRUSTED = 2,
    CERTAIN = 3,
};

struct forecast {
    uint64_t key;
    int confidence;
    struct piece piece;
};

static uint64_t mix(uint64_t hash, uint64_t value) {
    return ((hash ^ hash >> 32) + value) * POINTER_HASH_FACTOR;
}

// The key with a place sees the end of a loop coming. The other knows a long loop sooner.
static uint64_t key_of(const struct loop_finder *finder, bool has_place) {
    uint64_t place = has_place && finder->place < COUNTED_PLACES ? finder->place + 1 : 0;
    return mix(mix(finder->previous_hash, finder->current.functions[0]), place);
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

static bool is_worth_a_graph(const struct piece *piece) {
    return piece->count >= GRAPH_MIN_LAUNCHES;
}

// `confidence` is that of a new forecast.
static void learn(struct loop_finder *finder, uint64_t key, int confidence) {
    struct forecast *slot = slot_for(finder, key);
    const struct piece *piece = &finder->current;
    if (slot->key == key && slot->piece.count == piece->count &&
        memcmp(slot->piece.functions, piece->functions, piece->count * sizeof(uint32_t)) == 0) {
        slot->confidence += slot->confidence < CERTAIN;
    } else if (slot->key == key && slot->confidence > SEEN_ONCE) {
        slot->confidence--;
    } else if (is_worth_a_graph(piece)) {
        *slot = (struct forecast){key, confidence, *piece};
    }
}

static void end_piece(struct loop_finder *finder, bool is_interrupted) {
    if (finder->forecasts == NULL && is_worth_a_graph(&finder->current)) {
        finder->forecasts = calloc(1 << FORECAST_BITS, sizeof *finder->forecasts);
    }
    if (finder->forecasts != NULL && finder->current.count > 0) {
        learn(finder, key_of(finder, false), SEEN_ONCE);
        if (finder->place < COUNTED_PLACES) {
            bool was_foreseen =
                finder->expected != NULL && finder->expected->count == finder->current.count;
            learn(finder, key_of(finder, true), was_foreseen ? TRUSTED : SEEN_ONCE);
        }
    }
    finder->place = is_interrupted ? 0 : (uint32_t)size_min(finder->place + 1, COUNTED_PLACES);
    finder->previous_hash = finder->hash;
    finder->hash = 0;
    finder->current.count = 0;
    finder->at_last_cut = finder->recent;
}

enum outlook loop_finder_add(struct loop_finder *finder, uint32_t function, bool follows) {
    struct piece *piece = &finder->current;
    if (!follows || piece->count == PIECE_MAX_LAUNCHES ||
        (piece->count >= ENOUGH_LAUNCHES >> finder->halvings &&
         (finder->place == 0 || finder->recent == finder->at_last_cut))) {
        end_piece(finder, !follows);
    }
    uint32_t index = piece->count++;
    piece->functions[index] = function;
    finder->hash = mix(finder->hash, function);
    finder->recent = (finder->recent << RECENT_SHIFT) + mix(0, function);
    if (index == 0) {
        const struct forecast *forecast = find_forecast(finder);
        finder->expected = forecast && forecast->confidence >= TRUSTED ? &forecast->piece : NULL;
    }
    const struct piece *expected = finder->expected;
    if (expected == NULL || index >= expected->count || expected->functions[index] != function) {
        finder->expected = NULL;
        return LAUNCH_IS_UNFORESEEN;
    }
    return piece->count < expected->count ? LAUNCH_HAS_SUCCESSOR : LAUNCH_ENDS_PIECE;
}

void loop_finder_note(struct loop_finder *finder, enum outcome outcome) {
    if (outcome == HOLD_HAS_PAID) {
        finder->timely_pieces++;
        finder->halvings -=
            finder->halvings > 0 && finder->timely_pieces % PIECES_BEFORE_DOUBLING == 0;
        return;
    }
    // Once, a loop may just have ended, or its thread may have lost its core.
    bool is_habit = outcome == HOLD_WAS_USELESS || finder->timely_pieces == 0;
    struct forecast *forecast = find_forecast(finder);
    if (is_habit && forecast != NULL) {
        forecast->confidence = DISTRUSTED;
    }
    if (outcome == HOLD_WAS_LATE) {
        finder->halvings += is_habit && finder->halvings < MAX_HALVINGS;
        finder->timely_pieces = 0;
    }
    finder->expected = NULL;
}

void loop_finder_deinit(struct loop_finder *finder) {
    free(finder->forecasts);
}
