#include "adapters/core/retire.h"

#include "adapters/core/context.h"
#include "adapters/core/lane.h"

#include <stdlib.h>

enum {
    SCRATCH_ALIGNMENT = 4096
};

static struct lane *lane_of(struct list *link) {
    return CONTAINER_OF(link, struct lane, link);
}

void retirement_init(struct retirement *retirement) {
    list_init(&retirement->lanes);
    list_init(&retirement->older);
    list_init(&retirement->newer);
}

void retirement_finish(ur_context_handle_t context) {
    retire_collect(context, RETIRE_WAIT);
}

static void start_batch(struct retirement *retirement) {
    list_move_all(&retirement->older, &retirement->newer);
    LIST_FOR_EACH(link, &retirement->lanes) {
        lane_of(link)->awaited = lane_horizon(lane_of(link));
    }
}

static bool batch_has_ended(struct retirement *retirement, bool may_poll) {
    bool ended = true;
    LIST_FOR_EACH(link, &retirement->lanes) {
        struct lane *lane = lane_of(link);
        if (may_poll && !lane_has_ended(lane, lane->awaited)) {
            (void)lane_poll(lane);
        }
        ended &= lane_has_ended(lane, lane->awaited);
    }
    return ended;
}

// Lets go of the context's lock during each wait. The lane's count of users keeps its place.
static void wait_for_lanes(ur_context_handle_t context) {
    struct list *lanes = &context->retirement.lanes;
    for (struct list *link = lanes->next; link != lanes; link = link->next) {
        struct lane *lane = lane_of(link);
        if (lane_is_idle(lane)) {
            continue;
        }
        uint64_t submitted = lane_horizon(lane);
        lane->users++;
        pthread_mutex_unlock(&context->lock);
        // Work that failed has ended too.
        lane_drain(lane);
        lane_note_ended(lane, submitted);
        pthread_mutex_lock(&context->lock);
        lane->users--;
    }
}

// Moves abandoned lanes that are idle to `spent`. True when others remain.
static bool sort_out_lanes(struct retirement *retirement, bool may_poll, struct list *spent) {
    bool some_remain = false;
    LIST_FOR_EACH(link, &retirement->lanes) {
        struct lane *lane = lane_of(link);
        if (lane->users > 0) {
            continue;
        }
        if (may_poll && !lane_is_idle(lane)) {
            (void)lane_poll(lane);
        }
        if (lane_is_idle(lane)) {
            list_remove(link);
            list_append(spent, link);
        } else {
            some_remain = true;
        }
    }
    return some_remain;
}

void retire_collect(ur_context_handle_t context, enum retire_effort effort) {
    struct retirement *retirement = &context->retirement;
    if (effort != RETIRE_WAIT &&
        !atomic_load_explicit(&retirement->has_backlog, memory_order_relaxed)) {
        return;
    }
    struct list ended = LIST_INITIALIZER(ended);
    struct list spent_lanes = LIST_INITIALIZER(spent_lanes);

    pthread_mutex_lock(&context->lock);
    if (effort == RETIRE_WAIT) {
        start_batch(retirement);
        wait_for_lanes(context);
    }
    bool may_poll = effort == RETIRE_POLL;
    while (!list_is_empty(&retirement->older) && batch_has_ended(retirement, may_poll)) {
        list_move_all(&ended, &retirement->older);
        start_batch(retirement);
    }
    bool lanes_remain = sort_out_lanes(retirement, may_poll, &spent_lanes);
    retirement->has_backlog = lanes_remain || !list_is_empty(&retirement->older);
    pthread_mutex_unlock(&context->lock);

    LIST_FOR_EACH(link, &spent_lanes) {
        lane_destroy(lane_of(link));
    }
    LIST_FOR_EACH(link, &ended) {
        struct retiree *retiree = CONTAINER_OF(link, struct retiree, link);
        retiree->end(context, retiree);
    }
}

void retire_adopt_lane(ur_context_handle_t context, struct lane *lane) {
    pthread_mutex_lock(&context->lock);
    lane->users = 1;
    list_append(&context->retirement.lanes, &lane->link);
    pthread_mutex_unlock(&context->lock);
}

void retire_abandon_lane(ur_context_handle_t context, struct lane *lane) {
    pthread_mutex_lock(&context->lock);
    lane->users--;
    context->retirement.has_backlog = true;
    pthread_mutex_unlock(&context->lock);
    retire_collect(context, RETIRE_POLL);
}

bool retire_if_busy(ur_context_handle_t context, struct retiree *retiree) {
    struct retirement *retirement = &context->retirement;
    LIST_FOR_EACH(link, &retirement->lanes) {
        if (!lane_is_idle(lane_of(link))) {
            list_append(&retirement->newer, &retiree->link);
            if (list_is_empty(&retirement->older)) {
                start_batch(retirement);
            }
            atomic_store_explicit(&retirement->has_backlog, true, memory_order_relaxed);
            return true;
        }
    }
    return false;
}

void retire(ur_context_handle_t context, struct retiree *retiree) {
    pthread_mutex_lock(&context->lock);
    bool must_wait = retire_if_busy(context, retiree);
    pthread_mutex_unlock(&context->lock);
    if (must_wait) {
        retire_collect(context, RETIRE_POLL);
    } else {
        retiree->end(context, retiree);
    }
}

static void free_scratch(ur_context_handle_t context, struct retiree *retiree) {
    (void)context;
    free(retiree);
}

// The retiree takes the page before the scratch memory.
void *retire_allocate_scratch(size_t size) {
    void *block;
    if (size > SIZE_MAX - SCRATCH_ALIGNMENT ||
        posix_memalign(&block, SCRATCH_ALIGNMENT, SCRATCH_ALIGNMENT + size) != 0) {
        return NULL;
    }
    return (char *)block + SCRATCH_ALIGNMENT;
}

void retire_scratch(ur_context_handle_t context, void *scratch) {
    struct retiree *retiree = (struct retiree *)((char *)scratch - SCRATCH_ALIGNMENT);
    retiree->end = free_scratch;
    retire(context, retiree);
}
