#include "adapters/stream/batch_timer.h"

#include "util/clock.h"
#include "util/numbers.h"
#include "util/thread.h"

// In nanoseconds. The delay leaves room for a sleep's slack.
#define DELAY 400000
#define RETRY 20000
// An alarm stays listed for this long, so that a loop sets it without waking anybody.
#define LINGERING 20000000

static struct mutex lock; // Guards the next two. Its holder only tries the alarms' locks.
static struct list alarms = LIST_INITIALIZER(alarms);
static bool has_thread;

// Gives how long the alarm can be left alone.
static uint64_t attend(struct alarm *alarm) {
    if (!mutex_try_lock(alarm->lock)) {
        return RETRY;
    }
    uint64_t now = clock_now();
    if (alarm->is_set && now >= alarm->due) {
        alarm->is_set = false;
        alarm->ring(alarm);
    } else if (now >= alarm->due + LINGERING) {
        alarm->is_listed = false;
        list_remove(&alarm->link);
    }
    uint64_t rest = alarm->is_set ? alarm->due - now : DELAY;
    mutex_unlock(alarm->lock);
    return rest;
}

static void *keep_time(void *unused) {
    mutex_lock(&lock);
    while (!list_is_empty(&alarms)) {
        uint64_t earliest = clock_now() + DELAY;
        LIST_FOR_EACH(link, &alarms) {
            uint64_t now = clock_now();
            earliest = size_min(earliest, now + attend(CONTAINER_OF(link, struct alarm, link)));
        }
        mutex_unlock(&lock);
        uint64_t now = clock_now();
        nanosleep(&(struct timespec){.tv_nsec = (long)(earliest - size_min(now, earliest))}, NULL);
        mutex_lock(&lock);
    }
    has_thread = false;
    mutex_unlock(&lock);
    return unused;
}

bool alarm_set(struct alarm *alarm) {
    ASSERT_LOCKED(alarm->lock);
    alarm->due = clock_now() + DELAY;
    if (!alarm->is_listed) {
        SCOPED_LOCK(&lock);
        pthread_t thread;
        if (!has_thread && thread_start(&thread, keep_time, NULL, "yoke-batch") == 0) {
            pthread_detach(thread);
            has_thread = true;
        }
        if (has_thread) {
            list_append(&alarms, &alarm->link);
            alarm->is_listed = true;
        }
    }
    alarm->is_set = alarm->is_listed;
    return alarm->is_set;
}

// Listing is changed under both locks, so either shows it.
void alarm_deinit(struct alarm *alarm) {
    SCOPED_LOCK(&lock);
    if (alarm->is_listed) {
        list_remove(&alarm->link);
    }
}
