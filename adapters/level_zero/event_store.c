#include "adapters/level_zero/event.h"

#include <stdlib.h>

#define POOL_EVENTS 64

struct event_pool {
    struct event_pool *next;
    ze_event_pool_handle_t handle;
    uint32_t used;
    struct backend_event events[POOL_EVENTS];
};

// Timed events cost the device more, and come from pools of their own.
struct event_shelf {
    struct event_pool *pools; // Newest first.
    struct backend_event *spares;
    // Any thread pushes here. The borrower takes all at once, so no lock is needed.
    struct backend_event *_Atomic returned;
};

struct event_store {
    struct backend_context *context;
    struct event_store *next;
    atomic_bool borrowed;
    struct event_shelf shelves[2]; // Indexed by `timed`.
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

static void empty_shelf(struct event_shelf *shelf) {
    while (shelf->pools != NULL) {
        struct event_pool *pool = shelf->pools;
        shelf->pools = pool->next;
        for (uint32_t i = 0; i < pool->used; i++) {
            ze.EventDestroy(pool->events[i].handle);
            wait_list_deinit(&pool->events[i].waits);
        }
        ze.EventPoolDestroy(pool->handle);
        free(pool);
    }
}

void event_stores_destroy(struct backend_context *context) {
    while (context->stores != NULL) {
        struct event_store *store = context->stores;
        context->stores = store->next;
        empty_shelf(&store->shelves[false]);
        empty_shelf(&store->shelves[true]);
        free(store);
    }
}

static ur_result_t add_pool(struct event_store *store, bool timed) {
    struct event_pool *pool = calloc(1, sizeof *pool);
    if (pool == NULL) {
        return fail_out_of_memory();
    }
    const ze_event_pool_desc_t description = {
        .stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
        .flags =
            ZE_EVENT_POOL_FLAG_HOST_VISIBLE | (timed ? ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP : 0),
        .count = POOL_EVENTS,
    };
    struct backend_context *context = store->context;
    ur_result_t result = ZE(EventPoolCreate, context->handle, &description, context->device_count,
                            context->devices, &pool->handle);
    if (result != UR_RESULT_SUCCESS) {
        free(pool);
        return result;
    }
    pool->next = store->shelves[timed].pools;
    store->shelves[timed].pools = pool;
    return UR_RESULT_SUCCESS;
}

static ur_result_t add_spare(struct event_store *store, bool timed) {
    struct event_shelf *shelf = &store->shelves[timed];
    if (shelf->pools == NULL || shelf->pools->used == POOL_EVENTS) {
        TRY(add_pool(store, timed));
    }
    struct event_pool *pool = shelf->pools;
    struct backend_event *event = &pool->events[pool->used];
    // Whoever sees the signal, be it the host or another device, must also see the work's writes.
    const ze_event_desc_t description = {
        .stype = ZE_STRUCTURE_TYPE_EVENT_DESC,
        .index = pool->used,
        .signal = ZE_EVENT_SCOPE_FLAG_HOST,
        .wait = store->context->device_count > 1 ? ZE_EVENT_SCOPE_FLAG_HOST
                                                 : ZE_EVENT_SCOPE_FLAG_DEVICE,
    };
    TRY(ZE(EventCreate, pool->handle, &description, &event->handle));
    pool->used++;
    event->store = store;
    event->timed = timed;
    shelf->spares = event;
    return UR_RESULT_SUCCESS;
}

bool event_store_has_spare(struct event_store *store, bool timed) {
    struct event_shelf *shelf = &store->shelves[timed];
    if (shelf->spares == NULL) {
        shelf->spares = atomic_exchange_explicit(&shelf->returned, NULL, memory_order_acquire);
    }
    return shelf->spares != NULL;
}

ur_result_t event_store_take(struct event_store *store, bool timed, struct backend_event **event) {
    if (!event_store_has_spare(store, timed)) {
        TRY(add_spare(store, timed));
    }
    struct backend_event *spare = store->shelves[timed].spares;
    if (spare->needs_reset) {
        TRY(ZE(EventHostReset, spare->handle));
    }
    store->shelves[timed].spares = spare->next_spare;
    spare->needs_reset = true;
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
    struct event_shelf *shelf = &event->store->shelves[event->timed];
    struct backend_event *top = atomic_load_explicit(&shelf->returned, memory_order_relaxed);
    do {
        event->next_spare = top;
    } while (!atomic_compare_exchange_weak(&shelf->returned, &top, event));
}
