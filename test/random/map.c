// Mapping a part of a buffer, using it on the host, and giving it back.
#include "test/random/operation.h"
#include "test/random/report.h"
#include "test/random/round.h"
#include "util/numbers.h"

#include <string.h>

static void unmap(struct round *round, struct queue *queue, const struct region *region,
                  void *words, bool writes) {
    struct command *command =
        order_begin(round, (struct command){.name = "unmaps",
                                            .queue = queue,
                                            .accesses = {region_access(region, writes)},
                                            .access_count = 1});
    CHECK(urEnqueueMemUnmap(queue->handle, region->buffer, words, ORDER_OF(command)));
    order_end(round, command);
}

void step_map(struct round *round) {
    static const ur_map_flags_t ways[] = {UR_MAP_FLAG_READ, UR_MAP_FLAG_READ,
                                          UR_MAP_FLAG_READ | UR_MAP_FLAG_WRITE,
                                          UR_MAP_FLAG_WRITE_INVALIDATE_REGION};
    struct queue *queue = round_choose_queue(round);
    struct array *array = array_choose(round, queue->device);
    if (!array->buffer) {
        return;
    }
    struct region region = region_choose(round, array, region_choose_count(round));
    ur_map_flags_t flags = ways[round_below(round, COUNT_OF(ways))];
    bool writes = flags != UR_MAP_FLAG_READ;
    struct command *command =
        order_begin(round, (struct command){.name = "maps",
                                            .queue = queue,
                                            .accesses = {region_access(&region, writes)},
                                            .access_count = 1,
                                            .is_blocking = round_one_in(round, 2)});
    uint32_t *words = NULL;
    CHECK(urEnqueueMemBufferMap(queue->handle, region.buffer, command->is_blocking, flags,
                                region_offset(&region), region.count * WORD, ORDER_OF(command),
                                (void **)&words));
    order_end(round, command);
    order_await(round, command);

    if (flags & UR_MAP_FLAG_READ) {
        report_compare(command->number, words, region_model(&region), region.count);
    }
    if (writes) {
        size_t count = flags & UR_MAP_FLAG_READ ? region.count / 2 : region.count;
        memcpy(words, operation_make_words(round, count), count * WORD);
        memcpy(region_model(&region), words, count * WORD);
    }
    unmap(round, round_one_in(round, 4) ? round_choose_queue(round) : queue, &region, words,
          writes);
    region_deinit(&region);
}
