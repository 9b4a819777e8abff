// Events that the client makes, and that barriers signal again and again. A barrier gets one in the
// place where others expect a new event, and leave anything at all. So they are found by address.
#include "adapters/core/schedule/ipc_event.h"
#include "util/hash_table.h"

#include <stdlib.h>

struct reusable {
    struct hash_entry entry; // By its event.
    bool is_timed;
};

static struct mutex lock;
static struct hash_table table; // It exists while there are any.
static atomic_size_t count;

static struct reusable *find(const void *handle) {
    ASSERT_LOCKED(&lock);
    return count > 0 ? (struct reusable *)hash_table_find(&table, handle) : NULL;
}

bool reusable_event_find(const void *handle, bool *is_timed) {
    if (count == 0) {
        return false;
    }
    mutex_lock(&lock);
    const struct reusable *found = find(handle);
    bool is_live = found && object_is_live(handle, HANDLE_EVENT);
    *is_timed = is_live && found->is_timed;
    mutex_unlock(&lock);
    return is_live;
}

void reusable_event_forget(ur_event_handle_t event) {
    mutex_lock(&lock);
    struct reusable *found = find(event);
    hash_table_remove(&table, &found->entry);
    if (--count == 0) {
        hash_table_deinit(&table);
    }
    mutex_unlock(&lock);
    free(found);
}

static bool remember(ur_event_handle_t event, bool is_timed) {
    struct reusable *reusable = calloc(1, sizeof *reusable);
    mutex_lock(&lock);
    event->is_reusable = reusable && (count > 0 || hash_table_init(&table));
    if (event->is_reusable) {
        reusable->entry.key = event;
        reusable->is_timed = is_timed;
        hash_table_insert(&table, &reusable->entry);
        count++;
    } else {
        free(reusable);
    }
    mutex_unlock(&lock);
    return event->is_reusable;
}

ur_event_handle_t reusable_event_create(ur_context_handle_t context, bool is_timed) {
    ur_event_handle_t event =
        event_create(context, EVENT_RECORDED, UR_COMMAND_EVENTS_WAIT_WITH_BARRIER);
    if (event && !remember(event, is_timed)) {
        core_event_release(event);
        return NULL;
    }
    return event;
}

ur_result_t core_event_create_exp(ur_context_handle_t context, ur_device_handle_t device,
                                  const ur_exp_event_desc_t *description,
                                  ur_event_handle_t *handle) {
    bool is_timed = description->flags & UR_EXP_EVENT_FLAG_ENABLE_PROFILING;
    bool is_shared = description->flags & UR_EXP_EVENT_FLAG_IPC_EXP;
    if (is_timed && is_shared) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "an event that processes share has no times");
    }
    uint32_t member;
    TRY(context_find_member(context, device, &member));
    ur_event_handle_t event = reusable_event_create(context, is_timed);
    if (!event) {
        return fail_out_of_memory();
    }
    ur_result_t result = is_shared ? ipc_event_share(event) : UR_RESULT_SUCCESS;
    if (result == UR_RESULT_SUCCESS) {
        *handle = event;
    } else {
        core_event_release(event);
    }
    return result;
}
