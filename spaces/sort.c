// The sort: a stable pass for each byte of the keys, from the lowest. A pass counts each chunk's
// digits, scans the counts, and moves the elements between the program's arrays and spare ones.
#include "spaces/chunks.h"
#include "spaces/room.h"
#include "spaces/source.h"
#include "util/numbers.h"

#include <stdio.h>
#include <yoke/algorithms.h>

#define DIGITS 256
#define CHUNKS_FOR_COMPUTE_UNIT 4
// Whole transactions of a GPU's memory.
#define SPARE_ALIGNMENT 256

struct pairs {
    void *keys;
    void *values; // Null when there are none.
};

struct sort {
    yoke_stream_t *stream;
    uint64_t count;
    yoke_scalar_t scalar;
    size_t value_size;
    struct room keys;
    struct room values;

    struct chunks chunks;
    size_t tiles; // On a GPU, and else 0.
    char key_text[256];
    char pair_text[384];
};

static void plan(struct sort *sort) {
    const yoke_place_t *place = sort->stream->place;
    size_t key_size = scalar_size(sort->scalar);
    // Values move as the widest words that their size and address allow.
    size_t bits = sort->value_size | (uintptr_t)sort->values.start | sizeof(uint64_t);
    size_t word_size = sort->value_size > 0 ? bits & -bits : 1;
    // An item's part of a tile. The larger gives longer runs, and takes just over 32 KiB in all.
    size_t bytes = place->limits.local_bytes >= (size_t)48 << 10 ? 80 : 64;
    size_t each = bytes / size_max(size_max(key_size, word_size), sizeof(uint32_t));
    sort->chunks = chunks_cut(place, sort->count, each, CHUNKS_FOR_COMPUTE_UNIT);
    sort->tiles = place_is_cpu(place) ? 0 : divide_up(sort->count, each * CHUNK_ITEMS);
    snprintf(sort->key_text, sizeof sort->key_text,
             "#define ON_CPU %d\n#define EACH %zu\n#define IS_SIGNED %d\n#define IS_REAL %d\n"
             "typedef uint%zu_t key;\n",
             place_is_cpu(place), each, scalar_unsigned(sort->scalar) != sort->scalar,
             sort->scalar >= YOKE_FLOAT, 8 * key_size);
    snprintf(sort->pair_text, sizeof sort->pair_text,
             "%s#define WORDS %zu\ntypedef uint%zu_t word;", sort->key_text,
             sort->value_size / word_size, 8 * word_size);
}

static yoke_status_t submit_pass(const struct sort *sort, struct pairs to, struct pairs from,
                                 void *counts, void *in_chunk, uint32_t shift) {
    const yoke_source_t of_keys = {sort->key_text, __FILE__, __LINE__};
    const yoke_source_t of_pairs = {sort->pair_text, __FILE__, __LINE__};
    const uint32_t chunks = (uint32_t)sort->chunks.count;
    const uint64_t length = sort->chunks.length;
    TRY(CHUNKS_SUBMIT(count_digits, chunks,
                      (of_keys, counts, in_chunk, from.keys, sort->count, length, shift)));
    // A CPU has so few chunks that each adds up the counts that it needs.
    if (sort->tiles > 0) {
        TRY(CHUNKS_SUBMIT(scan_counts, DIGITS, (counts, chunks)));
    }
    return CHUNKS_SUBMIT(move_by_digit, sort->tiles > 0 ? sort->tiles : chunks,
                         (of_pairs, to.keys, to.values, from.keys, from.values, counts, in_chunk,
                          sort->count, length, chunks, shift));
}

static yoke_status_t submit_copy(const struct sort *sort, struct room to, const void *from) {
    return to.size == 0 ? YOKE_OK
                        : place_status(sort->stream->place,
                                       urEnqueueUSMMemcpy(sort->stream->queue, false, to.start,
                                                          from, to.size, 0, NULL, NULL),
                                       "copying what has been sorted");
}

static yoke_status_t submit(const struct sort *sort) {
    struct scratch *scratch = &sort->stream->for_device;
    size_t counts_size = DIGITS * (sort->chunks.count + 1) * sizeof(uint64_t);
    size_t in_chunk_size = DIGITS * sort->tiles * sizeof(uint32_t);
    size_t keys_size = align_up(sort->keys.size, SPARE_ALIGNMENT);
    TRY(scratch_reserve(sort->stream, scratch,
                        counts_size + in_chunk_size + keys_size + sort->values.size));
    char *in_chunk = scratch->data + counts_size;
    char *spare = in_chunk + in_chunk_size;
    const struct pairs sides[2] = {{sort->keys.start, sort->values.start},
                                   {spare, sort->values.start ? spare + keys_size : NULL}};
    uint32_t passes = (uint32_t)scalar_size(sort->scalar);
    for (uint32_t pass = 0; pass < passes; pass++) {
        TRY(submit_pass(sort, sides[1 - pass % 2], sides[pass % 2], scratch->data, in_chunk,
                        8 * pass));
    }
    if (passes % 2 == 1) {
        TRY(submit_copy(sort, sort->keys, sides[1].keys));
        TRY(submit_copy(sort, sort->values, sides[1].values));
    }
    return YOKE_OK;
}

static yoke_status_t check(struct sort *sort, const yoke_call_t_ *call) {
    yoke_place_t *place = sort->stream->place;
    const yoke_argument_t *keys = &call->arguments[0];
    if (keys->scalar == YOKE_NOT_SCALAR) {
        return fail_invalid("%s cannot be sorted: keys are numbers", keys->name);
    }
    TRY(place_start(place));
    TRY(room_of_array(place, keys, sort->count, scalar_size(keys->scalar), true, &sort->keys));
    if (sort->value_size == 0) {
        return YOKE_OK;
    }
    const yoke_argument_t *values = &call->arguments[1];
    TRY(room_of_array(place, values, sort->count, sort->value_size, true, &sort->values));
    return rooms_overlap(sort->keys, sort->values)
               ? fail_invalid("%s and %s overlap", keys->name, values->name)
               : YOKE_OK;
}

yoke_status_t yoke_sort_(const yoke_call_t_ *call, size_t count, size_t value_size) {
    struct sort sort = {.stream = yoke_stream_here(),
                        .count = count,
                        .scalar = call->arguments[0].scalar,
                        .value_size = value_size};
    TRY(source_blame(call, check(&sort, call)));
    if (count < 2) {
        return YOKE_OK;
    }
    plan(&sort);
    SCOPED_LOCK(&sort.stream->scratch_lock);
    yoke_status_t status = submit(&sort);
    scratch_trim(sort.stream);
    return source_blame(call, status);
}
