#include "adapters/batching/alarm.h"

#include "util/clock.h"
#include "util/numbers.h"
#include "util/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

// In nanoseconds. The delay leaves room for a sleep's slack.
#define DELAY 400000
#define RETRY 20000
// An alarm stays listed for this long, so that a loop sets it without waking anybody.
#define LINGERING 20000000
// The exit does not wait for good, since its own thread may have an alarm's lock.
#define EXIT_RETRIES 20000

static struct mutex lock; // Guards the next two. Its holder only tries the alarms' locks.
static struct list alarms = LIST_INITIALIZER(alarms);
static bool has_thread;

static pid_t owner; // The process that has had a thread.
static atomic_uint thread_count;
static atomic_bool is_exiting;

static void *keep_time(void *unused);

// Comes before the driver's exit handlers, which were registered earlier, and which no call of
// another thread may overlap.
static void ring_all_at_exit(void) {
    is_exiting = true;
    for (int i = 0; thread_count > 0 && getpid() == owner && i < EXIT_RETRIES; i++) {
        nanosleep(&(struct timespec){.tv_nsec = RETRY}, NULL);
    }
}

static bool provide_thread(void) {
    ASSERT_LOCKED(&lock);
    if (owner == 0 && atexit(ring_all_at_exit) == 0) {
        owner = getpid();
    }
    pthread_t thread;
    if (!has_thread && owner != 0 && thread_start(&thread, keep_time, NULL, "yoke-batch") == 0) {
        pthread_detach(thread);
        has_thread = true;
        thread_count++;
    }
    return has_thread;
}

// Gives an alarm that is due, unlisted and locked. Or else null, and when to look again.
static struct alarm *take_due(uint64_t *next) {
    ASSERT_LOCKED(&lock);
    uint64_t now = clock_now();
    *next = now + DELAY;
    LIST_FOR_EACH(link, &alarms) {
        struct alarm *alarm = CONTAINER_OF(link, struct alarm, link);
        if (!mutex_try_lock(alarm->lock)) {
            *next = size_min(*next, now + RETRY);
            continue;
        }
        if (is_exiting || now >= alarm->due + (alarm->is_set ? 0 : LINGERING)) {
            alarm->is_listed = false;
            list_remove(link);
            if (alarm->is_set) {
                return alarm;
            }
        }
        *next = alarm->is_set ? size_min(*next, alarm->due) : *next;
        mutex_unlock(alarm->lock);
    }
    return NULL;
}

// Ringing calls the driver, which may block, so another thread takes the other alarms over first.
// Gives whether this one is still needed.
static bool ring(struct alarm *alarm) {
    has_thread = false;
    if (!list_is_empty(&alarms)) {
        provide_thread();
    }
    mutex_unlock(&lock);
    alarm->is_set = false;
    alarm->ring(alarm);
    mutex_unlock(alarm->lock);
    mutex_lock(&lock);
    bool is_needed = !has_thread;
    has_thread = true;
    return is_needed;
}

static void *keep_time(void *unused) {
    SCOPED_LOCK(&lock);
    while (!list_is_empty(&alarms)) {
        uint64_t next;
        struct alarm *due = take_due(&next);
        if (due == NULL) {
            mutex_unlock(&lock);
            uint64_t now = clock_now();
            nanosleep(&(struct timespec){.tv_nsec = (long)(next - size_min(now, next))}, NULL);
            mutex_lock(&lock);
        } else if (!ring(due)) {
            thread_count--;
            return unused;
        }
    }
    has_thread = false;
    thread_count--;
    return unused;
}

bool alarm_set(struct alarm *alarm) {
    ASSERT_LOCKED(alarm->lock);
    if (is_exiting) {
        return false;
    }
    alarm->due = clock_now() + DELAY;
    if (!alarm->is_listed) {
        SCOPED_LOCK(&lock);
        if (provide_thread()) {
            list_append(&alarms, &alarm->link);
            alarm->is_listed = true;
        }
    }
    alarm->is_set = alarm->is_listed;
    return alarm->is_set;
}

void alarm_deinit(struct alarm *alarm) {
    mutex_lock(alarm->lock);
    if (alarm->is_listed) {
        SCOPED_LOCK(&lock);
        list_remove(&alarm->link);
    }
    mutex_unlock(alarm->lock);
}
