#include "adapters/level_zero/event.h"

#include <stdlib.h>

#define BLOCK_EVENTS 64

struct event_block {
    struct event_block *next;
    ze_event_pool_handle_t handle;
    uint32_t used;
    struct backend_event events[BLOCK_EVENTS];
};

// The events for one use, which come from driver pools of their own.
struct event_supply {
    struct event_block *blocks; // Newest first.
    struct spares spares;
};

struct event_store {
    struct backend_context *context;
    struct event_store *next;
    atomic_bool borrowed;
    struct event_supply supplies[EVENT_USE_COUNT];
};

ur_result_t event_store_borrow(struct backend_context *context, struct event_store **store) {
    mutex_lock(&context->lock);
    struct event_store *found = context->stores;
    while (found != NULL && atomic_exchange(&found->borrowed, true)) {
        found = found->next;
    }
    if (found == NULL && (found = calloc(1, sizeof *found)) != NULL) {
        found->context = context;
        found->borrowed = true;
        found->next = context->stores;
        context->stores = found;
    }
    mutex_unlock(&context->lock);
    *store = found;
    return found != NULL ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

void event_store_return(struct event_store *store) {
    atomic_store(&store->borrowed, false);
}

static void supply_deinit(struct event_supply *supply) {
    while (supply->blocks != NULL) {
        struct event_block *block = supply->blocks;
        supply->blocks = block->next;
        for (uint32_t i = 0; i < block->used; i++) {
            ze.EventDestroy(block->events[i].handle);
            wait_list_deinit(&block->events[i].waits);
        }
        ze.EventPoolDestroy(block->handle);
        free(block);
    }
}

void event_stores_destroy(struct backend_context *context) {
    while (context->stores != NULL) {
        struct event_store *store = context->stores;
        context->stores = store->next;
        for (int use = 0; use < EVENT_USE_COUNT; use++) {
            supply_deinit(&store->supplies[use]);
        }
        free(store);
    }
}

static ur_result_t add_block(struct event_store *store, enum event_use use) {
    struct event_block *block = calloc(1, sizeof *block);
    if (block == NULL) {
        return fail_out_of_memory();
    }
    const ze_event_pool_desc_t description = {
        .stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
        .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE |
                 (use == EVENT_FOR_TIMING ? ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP : 0),
        .count = BLOCK_EVENTS,
    };
    struct backend_context *context = store->context;
    ur_result_t result = ZE(EventPoolCreate, context->handle, &description, context->device_count,
                            context->devices, &block->handle);
    if (result != UR_RESULT_SUCCESS) {
        free(block);
        return result;
    }
    block->next = store->supplies[use].blocks;
    store->supplies[use].blocks = block;
    return UR_RESULT_SUCCESS;
}

static ur_result_t add_spare(struct event_store *store, enum event_use use) {
    struct event_supply *supply = &store->supplies[use];
    if (supply->blocks == NULL || supply->blocks->used == BLOCK_EVENTS) {
        TRY(add_block(store, use));
    }
    struct event_block *block = supply->blocks;
    struct backend_event *event = &block->events[block->used];
    // Whoever sees the signal, be it the host or another device, must also see the work's writes.
    const ze_event_desc_t description = {
        .stype = ZE_STRUCTURE_TYPE_EVENT_DESC,
        .index = block->used,
        .signal = ZE_EVENT_SCOPE_FLAG_HOST,
        .wait = store->context->device_count > 1 ? ZE_EVENT_SCOPE_FLAG_HOST
                                                 : ZE_EVENT_SCOPE_FLAG_DEVICE,
    };
    TRY(ZE(EventCreate, block->handle, &description, &event->handle));
    block->used++;
    event->store = store;
    event->use = use;
    event->timed = use == EVENT_FOR_TIMING;
    spares_give(&supply->spares, &event->spare);
    return UR_RESULT_SUCCESS;
}

bool event_store_has_spare(struct event_store *store, enum event_use use) {
    return spares_peek(&store->supplies[use].spares) != NULL;
}

ur_result_t event_store_take(struct event_store *store, enum event_use use,
                             struct backend_event **event) {
    if (!event_store_has_spare(store, use)) {
        TRY(add_spare(store, use));
    }
    struct backend_event *spare = spares_peek(&store->supplies[use].spares);
    if (spare->needs_reset) {
        TRY(ZE(EventHostReset, spare->handle));
    }
    spares_take(&store->supplies[use].spares);
    spare->needs_reset = true;
    spare->refusal = UR_RESULT_SUCCESS;
    atomic_store_explicit(&spare->holders, 1, memory_order_relaxed);
    atomic_store_explicit(&spare->ended, false, memory_order_relaxed);
    atomic_store_explicit(&spare->ended_time, UINT64_MAX, memory_order_relaxed);
    *event = spare;
    return UR_RESULT_SUCCESS;
}

ur_result_t event_import(ze_event_handle_t handle, bool is_owned, struct backend_event **event) {
    struct backend_event *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return fail_out_of_memory();
    }
    made->handle = handle;
    made->is_borrowed = !is_owned;
    *event = event_hold(made);
    return UR_RESULT_SUCCESS;
}

void backend_event_release(struct backend_event *event) {
    if (atomic_fetch_sub_explicit(&event->holders, 1, memory_order_acq_rel) != 1) {
        return;
    }
    if (event->store == NULL) {
        if (!event->is_borrowed) {
            ze.EventDestroy(event->handle);
        }
        free(event);
        return;
    }
    if (event->first != NULL) {
        backend_event_release(event->first);
        event->first = NULL;
    }
    spares_give(&event->store->supplies[event->use].spares, &event->spare);
}
