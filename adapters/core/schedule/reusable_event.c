// Events that the client makes, and that barriers signal again and again. A barrier gets one in the
// place where others expect a new event, and leave anything at all. So they are found by address.
#include "adapters/core/schedule/event.h"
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

ur_result_t core_event_create_exp(ur_context_handle_t context, ur_device_handle_t device,
                                  const ur_exp_event_desc_t *description,
                                  ur_event_handle_t *handle) {
    if (description->flags & UR_EXP_EVENT_FLAG_IPC_EXP) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "other processes cannot share an event");
    }
    uint32_t member;
    TRY(context_find_member(context, device, &member));
    ur_event_handle_t event =
        event_create(context, EVENT_RECORDED, UR_COMMAND_EVENTS_WAIT_WITH_BARRIER);
    if (!event) {
        return fail_out_of_memory();
    }
    if (!remember(event, description->flags & UR_EXP_EVENT_FLAG_ENABLE_PROFILING)) {
        core_event_release(event);
        return fail_out_of_memory();
    }
    *handle = event;
    return UR_RESULT_SUCCESS;
}
