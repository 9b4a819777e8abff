// yoke_compact: a loop marks the turns whose condition holds, and counts those of each chunk. A
// second launch lists them.
#include "spaces/chunks.h"
#include "spaces/grid.h"
#include "spaces/room.h"

#include <inttypes.h>
#include <string.h>
#include <yoke/algorithms.h>

#define CHUNKS_FOR_COMPUTE_UNIT 8
// An item reads its marks as one 32-bit word.
#define MARKS_OF_AN_ITEM 4

struct compaction {
    struct loop loop;
    struct room indices;
    size_t index_size;
    int64_t *count;
    bool is_left_in_place;
};

static bool can_hold(yoke_scalar_t scalar, int64_t index) {
    return scalar == YOKE_INT32    ? index >= INT32_MIN && index <= INT32_MAX
           : scalar == YOKE_UINT32 ? index >= 0 && index <= UINT32_MAX
                                   : index >= 0 || scalar == YOKE_INT64;
}

static yoke_status_t check(struct compaction *compaction, const yoke_argument_t *indices) {
    const struct loop *loop = &compaction->loop;
    const yoke_range_t_ *range = loop->recipe.ranges;
    if (!scalar_is_index(indices->scalar)) {
        return fail_invalid("%s cannot hold indices: that takes integers of 32 or 64 bits",
                            indices->name);
    }
    if (loop->turns > 0 &&
        !(can_hold(indices->scalar, range->first) && can_hold(indices->scalar, range->end - 1))) {
        return fail_invalid("%s points to %s, which cannot hold all of %" PRId64 " to %" PRId64,
                            indices->name, scalar_name(indices->scalar), range->first,
                            range->end - 1);
    }
    compaction->index_size = scalar_size(indices->scalar);
    TRY(room_of_array(loop->place, indices, loop->turns, compaction->index_size, true,
                      &compaction->indices));
    const struct room count = {(char *)compaction->count, sizeof *compaction->count};
    if (compaction->indices.size > 0 && rooms_overlap(count, compaction->indices)) {
        return fail_invalid("the count lies within %s", indices->name);
    }
    return compaction->is_left_in_place
               ? room_check(loop->place, count.start, count.size, "the count of", indices->name)
           : count.start ? YOKE_OK
                         : fail_null("the count");
}

static yoke_status_t mark(const struct loop *loop, struct chunks chunks, const void *counts,
                          const void *marks) {
    struct kernel *kernel;
    TRY(kernel_acquire(loop->place, &loop->recipe, &kernel));
    struct grid grid = grid_choose(loop, kernel);
    grid.groups = chunks.count;
    const struct relay relay = {.records = (uintptr_t)counts,
                                .earlier_count = -1,
                                .chunk_length = (int64_t)chunks.length,
                                .marks = (uintptr_t)marks};
    return kernel_release(loop->place, &loop->recipe, grid_submit(loop, kernel, grid, &relay));
}

static yoke_status_t list(yoke_stream_t *stream, const struct compaction *compaction,
                          struct chunks chunks, const void *counts, const void *marks) {
    static const yoke_source_t definitions[2][2] = {
        {{"#define ON_CPU 0\ntypedef uint32_t position;", __FILE__, __LINE__},
         {"#define ON_CPU 0\ntypedef uint64_t position;", __FILE__, __LINE__}},
        {{"#define ON_CPU 1\ntypedef uint32_t position;", __FILE__, __LINE__},
         {"#define ON_CPU 1\ntypedef uint64_t position;", __FILE__, __LINE__}},
    };
    const yoke_source_t chosen =
        definitions[place_is_cpu(stream->place)][compaction->index_size == sizeof(uint64_t)];
    void *total = compaction->count;
    if (!compaction->is_left_in_place) {
        TRY(scratch_reserve(stream, &stream->for_host, sizeof *compaction->count));
        total = stream->for_host.data;
    }
    void *indices = compaction->indices.start;
    const uint64_t turns = compaction->loop.turns;
    const uint64_t first = (uint64_t)compaction->loop.bounds.of[0].first;
    TRY(CHUNKS_SUBMIT(list_marked, chunks.count,
                      (chosen, indices, total, marks, counts, turns, chunks.length, first)));
    if (!compaction->is_left_in_place) {
        const void *found;
        TRY(scratch_read(stream, sizeof *compaction->count, &found));
        memcpy(compaction->count, found, sizeof *compaction->count);
    }
    return YOKE_OK;
}

static yoke_status_t run(yoke_stream_t *stream, const struct compaction *compaction) {
    const struct loop *loop = &compaction->loop;
    const yoke_call_t_ *call = loop->recipe.call;
    // An empty range has one chunk too, whose group gives the count.
    struct chunks chunks = chunks_cut(loop->place, size_max(loop->turns, 1), MARKS_OF_AN_ITEM,
                                      CHUNKS_FOR_COMPUTE_UNIT);
    size_t counts_size = align_up(chunks.count * sizeof(uint64_t), MOST_RESULT_ALIGNMENT);
    TRY(source_blame(call,
                     scratch_reserve(stream, &stream->for_device,
                                     counts_size + align_up(loop->turns + 1, MARKS_OF_AN_ITEM))));
    const char *counts = stream->for_device.data;
    TRY(mark(loop, chunks, counts, counts + counts_size));
    return source_blame(call, list(stream, compaction, chunks, counts, counts + counts_size));
}

yoke_status_t yoke_compact_(const yoke_call_t_ *call, yoke_range_t_ range, yoke_argument_t indices,
                            int64_t *count, bool is_left_in_place) {
    for (size_t i = 0; i < call->argument_count; i++) {
        if (is_reduction(&call->arguments[i])) {
            return source_blame(call,
                                fail_invalid("%s is a reduction, which a compaction cannot have",
                                             call->arguments[i].name));
        }
    }
    // Each group's record is the number of its marks.
    uint64_t yoke_marked = 0;
    yoke_argument_t items[MAX_ARGUMENTS + 1];
    memcpy(items, call->arguments, call->argument_count * sizeof *items);
    items[call->argument_count] = YOKE_SUM(yoke_marked);
    const yoke_call_t_ counting = {call->site, items, call->argument_count + 1};

    struct compaction compaction;
    compaction.count = count;
    compaction.is_left_in_place = is_left_in_place;
    TRY(loop_prepare(&compaction.loop, &counting, &range, 1, SHARING_BY_CHUNK));
    TRY(source_blame(call, check(&compaction, &indices)));
    yoke_stream_t *stream = yoke_stream_here();
    SCOPED_LOCK(&stream->scratch_lock);
    yoke_status_t status = run(stream, &compaction);
    scratch_trim(stream);
    return status;
}
