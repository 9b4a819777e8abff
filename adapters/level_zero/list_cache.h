// A queue's regular command lists, each a recording of some steps. Guarded by the queue's lock.
//
// Intel's driver rewrites a list at each replay, from the host, so one that may still be running is
// left alone, and steps that come again meanwhile get another. A list also points to the driver's
// records of its memory, so after any free all are recorded anew.
#ifndef YOKE_LEVEL_ZERO_LIST_CACHE_H
#define YOKE_LEVEL_ZERO_LIST_CACHE_H

#include "adapters/batching/policy.h"
#include "adapters/level_zero/step.h"

#define SHORTEST_LIST 4
#define CACHED_LISTS 16

struct recorded_list {
    ze_command_list_handle_t handle; // Null until it is first needed.
    struct step_words words;         // Empty while it is not fit for a replay.
    uint64_t frees;                  // The context's count when it was recorded.
    uint64_t last_search;            // That found it.
    struct backend_event *replay;    // Of the last one. Held, or null.
};

// Starts as {0}.
struct list_cache {
    uint64_t searches;
    struct recorded_list lists[CACHED_LISTS];
};

// An idle list of exactly these steps, or null. `outcome` says whether there is or will be one.
struct recorded_list *list_cache_find(struct list_cache *cache, const struct backend_queue *queue,
                                      struct steps steps, bool may_record,
                                      enum hold_outcome *outcome);
// Makes the list, which was just found, the queue's next append.
ur_result_t list_cache_replay(struct recorded_list *list, struct backend_queue *queue);
// The replays have ended.
void list_cache_deinit(struct list_cache *cache);

#endif
