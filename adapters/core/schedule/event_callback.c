// Event callbacks. One thread polls the events that have any, and lives only while there are some.
// A driver's own callbacks would not do: they may not call the driver, and clients' callbacks do.
#include "adapters/core/schedule/event.h"
#include "util/mutex.h"
#include "util/thread.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    SHORTEST_PAUSE_NANOSECONDS = 10000,
    LONGEST_PAUSE_NANOSECONDS = 1000000,
};

struct callback {
    struct list link;
    ur_event_handle_t event; // Held.
    ur_execution_info_t due_status;
    ur_event_callback_t function;
    void *user_data;
};

static struct mutex lock;
static struct list arrivals = LIST_INITIALIZER(arrivals);
static bool is_watching;

// Statuses count down to COMPLETE. A command that failed has gone as far as it will.
static bool is_due(const struct callback *callback) {
    ur_event_handle_t event = callback->event;
    if (event_is_captured(event)) {
        return false;
    }
    ur_event_status_t status = event_status(event);
    return status == UR_EVENT_STATUS_ERROR || (int)status <= (int)callback->due_status;
}

static void fire(struct callback *callback) {
    // The handle must work inside the callback, though the client may have released it.
    ur_event_handle_t event = callback->event;
    object_retain(&event->object);
    callback->function(event, callback->due_status, callback->user_data);
    core_event_release(event);
    event_drop(event);
    free(callback);
}

// False when there is nothing left to watch.
static bool take_arrivals(struct list *watched) {
    SCOPED_LOCK(&lock);
    list_move_all(watched, &arrivals);
    is_watching = !list_is_empty(watched);
    return is_watching;
}

static void *watch(void *unused) {
    struct list watched = LIST_INITIALIZER(watched);
    long pause = SHORTEST_PAUSE_NANOSECONDS;
    while (take_arrivals(&watched)) {
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
        pause = pause < LONGEST_PAUSE_NANOSECONDS / 2 ? pause * 2 : LONGEST_PAUSE_NANOSECONDS;
        LIST_FOR_EACH(link, &watched) {
            struct callback *callback = CONTAINER_OF(link, struct callback, link);
            if (is_due(callback)) {
                list_remove(link);
                fire(callback);
                pause = SHORTEST_PAUSE_NANOSECONDS;
            }
        }
    }
    return unused;
}

static int start_watching(void) {
    pthread_t thread;
    int error = thread_start(&thread, watch, NULL, "yoke-callbacks");
    if (error == 0) {
        pthread_detach(thread);
        is_watching = true;
    }
    return error;
}

ur_result_t core_event_set_callback(ur_event_handle_t event, ur_execution_info_t due_status,
                                    ur_event_callback_t function, void *user_data) {
    TRY(event_check_not_in_graph(event));
    struct callback *callback = malloc(sizeof *callback);
    if (!callback) {
        return fail_out_of_memory();
    }
    *callback = (struct callback){
        .event = event, .due_status = due_status, .function = function, .user_data = user_data};
    object_hold(&event->object);
    if (is_due(callback)) {
        fire(callback);
        return UR_RESULT_SUCCESS;
    }
    mutex_lock(&lock);
    int error = is_watching ? 0 : start_watching();
    if (error == 0) {
        list_append(&arrivals, &callback->link);
    }
    mutex_unlock(&lock);
    if (error != 0) {
        event_drop(event);
        free(callback);
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "cannot start the callback thread: %s",
                    strerror(error));
    }
    return UR_RESULT_SUCCESS;
}
