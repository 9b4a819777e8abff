#include "adapters/level_zero/list_cache.h"

#include "util/log.h"

#include <string.h>

// With this many running the device has a backlog, which hides what plain appends cost.
#define MOST_COPIES 4
// A list keeps its place for this many searches after its last use. So a loop with more pieces than
// there are lists does not record all the time.
#define SEARCHES_BEFORE_REUSE 64

static bool is_idle(struct recorded_list *list) {
    if (list->replay != NULL && event_has_ended(list->replay)) {
        event_replace(&list->replay, NULL);
    }
    return list->replay == NULL;
}

static bool is_valid(const struct recorded_list *list, uint64_t frees) {
    return list->words.count > 0 && list->frees == frees;
}

static bool has_steps(const struct recorded_list *list, struct steps steps) {
    return list->words.count == steps.word_count &&
           memcmp(list->words.items, steps.words, steps.word_count * sizeof *steps.words) == 0;
}

static struct recorded_list *find_spare(struct list_cache *cache, uint64_t frees) {
    for (struct recorded_list *list = cache->lists; list < cache->lists + CACHED_LISTS; list++) {
        if ((!is_valid(list, frees) ||
             cache->searches - list->last_search > SEARCHES_BEFORE_REUSE) &&
            is_idle(list)) {
            return list;
        }
    }
    return NULL;
}

static ur_result_t open_list(struct recorded_list *list, const struct backend_queue *queue) {
    if (list->handle != NULL) {
        return ZE(CommandListReset, list->handle);
    }
    const ze_command_list_desc_t description = {
        .stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
        .commandQueueGroupOrdinal = queue->device->queue_group_ordinal,
        .flags = ZE_COMMAND_LIST_FLAG_IN_ORDER,
    };
    ze_command_list_handle_t handle = NULL;
    TRY(ZE(CommandListCreate, queue->context->handle, queue->device->handle, &description,
           &handle));
    list->handle = handle;
    return UR_RESULT_SUCCESS;
}

static ur_result_t record(struct recorded_list *list, const struct backend_queue *queue,
                          struct steps steps) {
    list->words.count = 0;
    TRY(open_list(list, queue));
    if (!ARRAY_RESERVE(&list->words, steps.word_count)) {
        return fail_out_of_memory();
    }
    const uint64_t *step =
        memcpy(list->words.items, steps.words, steps.word_count * sizeof *steps.words);
    for (uint32_t i = 0; i < steps.count; i++, step = step_next(step)) {
        TRY(step_record(step, list->handle));
    }
    TRY(ZE(CommandListClose, list->handle));
    list->words.count = steps.word_count;
    return UR_RESULT_SUCCESS;
}

struct recorded_list *list_cache_find(struct list_cache *cache, const struct backend_queue *queue,
                                      struct steps steps, bool may_record,
                                      enum hold_outcome *outcome) {
    ASSERT_LOCKED(&queue->lock);
    *outcome = HOLD_WAS_USELESS;
    cache->searches++;
    uint64_t frees = queue->context->frees;
    uint32_t copies = 0;
    for (struct recorded_list *list = cache->lists; list < cache->lists + CACHED_LISTS; list++) {
        if (is_valid(list, frees) && has_steps(list, steps)) {
            *outcome = HOLD_HAS_PAID;
            list->last_search = cache->searches;
            copies++;
            if (is_idle(list)) {
                return list;
            }
        }
    }
    struct recorded_list *list =
        may_record && copies < MOST_COPIES ? find_spare(cache, frees) : NULL;
    if (list == NULL) {
        return NULL;
    }
    if (record(list, queue, steps) != UR_RESULT_SUCCESS) {
        log_info("a batch has no list: %s", error_last()->message);
        return NULL;
    }
    log_debug("recorded a list of %u commands", steps.count);
    list->frees = frees;
    list->last_search = cache->searches;
    *outcome = HOLD_HAS_BUILT;
    return list;
}

ur_result_t list_cache_replay(struct recorded_list *list, struct backend_queue *queue) {
    struct append append;
    TRY(queue_begin_append(queue, true, &append));
    const struct ordering *ordering = &append.ordering;
    TRY(queue_end_append(queue, &append,
                         ZE(CommandListImmediateAppendCommandListsExp, queue->list, 1,
                            &list->handle, ordering->signal, ordering->wait_count,
                            ordering->waits)));
    event_replace(&list->replay, append.event);
    return UR_RESULT_SUCCESS;
}

void list_cache_deinit(struct list_cache *cache) {
    for (struct recorded_list *list = cache->lists; list < cache->lists + CACHED_LISTS; list++) {
        if (list->handle != NULL) {
            ze.CommandListDestroy(list->handle);
        }
        event_replace(&list->replay, NULL);
        ARRAY_DEINIT(&list->words);
    }
}
