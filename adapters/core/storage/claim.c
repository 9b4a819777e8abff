#include "adapters/core/storage/claim.h"

#include "util/mutex.h"

enum {
    FEWEST_POLLED_WRITES = 8
};

// Guards every set, so that a command takes all of its uses at one moment, and no two commands can
// wait for each other. It is never held through a call to the backend.
static struct mutex lock;
static pthread_cond_t submitted = PTHREAD_COND_INITIALIZER;

ur_result_t replica_uses_add(struct replica_uses *uses, struct replica_use use) {
    if (use.set->member_count == 1 || span_is_empty(use.span)) {
        return UR_RESULT_SUCCESS;
    }
    ARRAY_FOR_EACH(known, uses) {
        if (known->set == use.set && known->writes >= use.writes &&
            span_contains(known->span, use.span)) {
            return UR_RESULT_SUCCESS;
        }
    }
    return ARRAY_PUSH(uses, use) ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

// A wait list starts with the client's events. Those that are added to it are held.
static void start_waits(struct events *waits, const struct order *given) {
    for (uint32_t i = 0; i < given->wait_count; i++) {
        ARRAY_PUSH(waits, given->waits[i]);
    }
}

static void add_wait(struct events *waits, ur_event_handle_t event) {
    if (!waits->failed && ARRAY_PUSH(waits, event)) {
        object_hold(&event->object);
    }
}

static ur_result_t use_waits(const struct events *waits, struct order *order) {
    order->waits = waits->items;
    order->wait_count = (uint32_t)waits->count;
    return waits->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

// Without an event, the write has ended or never began.
static void conclude(struct replica_write *write, ur_event_handle_t event, struct list *spent) {
    ASSERT_LOCKED(&lock);
    if (event) {
        object_hold(&event->object);
        write->event = event;
    } else {
        replica_set_remove_write(write, spent);
    }
    pthread_cond_broadcast(&submitted);
}

static bool is_being_submitted(const struct replica_set *set, struct span span, bool moves_only) {
    ASSERT_LOCKED(&lock);
    LIST_FOR_EACH(link, &set->writes) {
        const struct replica_write *write = REPLICA_WRITE_OF(link);
        if (!write->event && (write->is_move || !moves_only) && spans_overlap(write->span, span)) {
            return true;
        }
    }
    return false;
}

// Lets go of the lock meanwhile. The move also takes the command's place in the order, which puts
// it after what the client has written through a native handle.
static ur_result_t move(struct claim *claim, struct replica_set *set, uint32_t from,
                        struct span span) {
    ASSERT_LOCKED(&lock);
    uint32_t member = claim->member;
    struct replica_write *arrival = replica_set_add_write(set, member, span, true);
    if (!arrival) {
        return fail_out_of_memory();
    }
    struct events waits = {0};
    start_waits(&waits, claim->given);
    LIST_FOR_EACH(link, &set->writes) {
        const struct replica_write *write = REPLICA_WRITE_OF(link);
        if (write != arrival && spans_overlap(write->span, span)) {
            add_wait(&waits, write->event);
        }
    }
    mutex_unlock(&lock);
    ur_event_handle_t event = NULL;
    struct order order = {.type = UR_COMMAND_MEM_BUFFER_COPY, .event = &event};
    ur_result_t result = use_waits(&waits, &order);
    if (result == UR_RESULT_SUCCESS) {
        result = set->move(set, from, span, claim, &order);
    }

    struct list spent = LIST_INITIALIZER(spent);
    mutex_lock(&lock);
    if (result == UR_RESULT_SUCCESS && !span_set_add(&set->current[member], span)) {
        result = fail_out_of_memory();
    }
    conclude(arrival, event, &spent);
    mutex_unlock(&lock);
    if (event) {
        core_event_release(event);
    }
    replica_writes_destroy(&spent);
    events_drop(&waits, claim->given->wait_count);
    mutex_lock(&lock);
    return result;
}

// Starts again whenever it has let go of the lock, so that all uses are current when it returns.
static ur_result_t move_stale_parts(struct claim *claim) {
    for (size_t i = 0; i < claim->uses->count;) {
        const struct replica_use *use = &claim->uses->items[i];
        struct span stale;
        uint32_t from;
        bool is_stale = replica_set_find_stale(use->set, claim->member, use->span, &stale, &from);
        if (is_being_submitted(use->set, is_stale ? stale : use->span, !is_stale)) {
            mutex_wait(&lock, &submitted);
            i = 0;
        } else if (is_stale) {
            TRY(move(claim, use->set, from, stale));
            i = 0;
        } else {
            i++;
        }
    }
    return UR_RESULT_SUCCESS;
}

// Another command, on any queue of the device, may have started a move that this one needs.
static ur_result_t take_use(struct claim *claim, const struct replica_use *use) {
    ASSERT_LOCKED(&lock);
    uint32_t member = claim->member;
    LIST_FOR_EACH(link, &use->set->writes) {
        const struct replica_write *write = REPLICA_WRITE_OF(link);
        if (write->is_move && write->member == member && spans_overlap(write->span, use->span)) {
            add_wait(&claim->waits, write->event);
        }
    }
    if (!use->writes) {
        return UR_RESULT_SUCCESS;
    }
    struct replica_write *write = replica_set_add_write(use->set, member, use->span, false);
    if (!write) {
        return fail_out_of_memory();
    }
    write->next_in_claim = claim->writes;
    claim->writes = write;
    return replica_set_assign(use->set, member, use->span);
}

static ur_result_t take_uses(struct claim *claim, struct list *spent) {
    ARRAY_FOR_EACH(use, claim->uses) {
        replica_set_remove_ended(use->set, spent);
    }
    TRY(move_stale_parts(claim));
    ARRAY_FOR_EACH(use, claim->uses) {
        TRY(take_use(claim, use));
    }
    return use_waits(&claim->waits, &claim->order);
}

ur_result_t claim_begin(struct claim *claim) {
    claim->order = *claim->given;
    if (claim->uses->count == 0) {
        return UR_RESULT_SUCCESS;
    }
    struct list spent = LIST_INITIALIZER(spent);
    start_waits(&claim->waits, claim->given);
    mutex_lock(&lock);
    ur_result_t result = take_uses(claim, &spent);
    mutex_unlock(&lock);
    replica_writes_destroy(&spent);
    // Other threads get the event of a write before this one waits for it.
    if (claim->writes && claim->queue) {
        claim->order.event = &claim->event;
        claim->order.blocking = false;
    }
    return result;
}

static bool follows(const struct claim *claim, ur_event_handle_t earlier) {
    bool does = earlier->queue == claim->queue && claim->queue->lane->in_order &&
                earlier->number < claim->event->number;
    for (uint32_t i = 0; i < claim->given->wait_count && !does; i++) {
        does = claim->given->waits[i] == earlier;
    }
    return does;
}

// A write stands for those that it covers and follows, so a long chain of
// commands leaves one. A move stays, because commands that follow neither still need it.
static void remove_covered(const struct claim *claim, const struct replica_write *latest,
                           struct list *spent) {
    ASSERT_LOCKED(&lock);
    LIST_FOR_EACH(link, &latest->set->writes) {
        struct replica_write *write = REPLICA_WRITE_OF(link);
        if (write->event && !write->is_move && span_contains(latest->span, write->span) &&
            follows(claim, write->event)) {
            replica_set_remove_write(write, spent);
        }
    }
}

// What a failed move should have brought is missing again.
static void remove_failed(struct replica_set *set, ur_event_handle_t event, struct list *spent) {
    ASSERT_LOCKED(&lock);
    LIST_FOR_EACH(link, &set->writes) {
        struct replica_write *write = REPLICA_WRITE_OF(link);
        if (write->event == event &&
            (!write->is_move || span_set_remove(&set->current[write->member], write->span))) {
            replica_set_remove_write(write, spent);
        }
    }
}

// A query would spoil a client's capture of the event's queue.
static bool is_worth_asking(ur_event_handle_t event, bool only_if_failed) {
    struct lane *lane = event->lane;
    if (event_known_state(event) != EVENT_FAILED && only_if_failed) {
        return false;
    }
    return lane_has_ended(lane, event->number) || !lane_is_captured(lane);
}

// Lets go of the lock meanwhile. A write that has failed stays until it has
// made a claim fail, and then goes, so that the set can be used again.
static void poll_writes(struct replica_set *set, bool has_failed, struct list *spent) {
    ASSERT_LOCKED(&lock);
    struct events events = {0};
    LIST_FOR_EACH(link, &set->writes) {
        if (REPLICA_WRITE_OF(link)->event) {
            add_wait(&events, REPLICA_WRITE_OF(link)->event);
        }
    }
    mutex_unlock(&lock);
    ARRAY_FOR_EACH(event, &events) {
        if (is_worth_asking(*event, has_failed) && event_status(*event) == UR_EVENT_STATUS_ERROR &&
            has_failed) {
            mutex_lock(&lock);
            remove_failed(set, *event, spent);
            mutex_unlock(&lock);
        }
    }
    events_drop(&events, 0);
    mutex_lock(&lock);
    replica_set_remove_ended(set, spent);
    set->poll_at = 2 * set->write_count;
}

static void publish_writes(struct claim *claim, ur_result_t result) {
    struct list spent = LIST_INITIALIZER(spent);
    mutex_lock(&lock);
    for (struct replica_write *write = claim->writes; write; write = write->next_in_claim) {
        if (claim->event) {
            remove_covered(claim, write, &spent);
        }
        conclude(write, claim->event, &spent);
    }
    ARRAY_FOR_EACH(use, claim->uses) {
        if (result != UR_RESULT_SUCCESS ||
            use->set->write_count >= use->set->poll_at + FEWEST_POLLED_WRITES) {
            poll_writes(use->set, result != UR_RESULT_SUCCESS, &spent);
        }
    }
    mutex_unlock(&lock);
    replica_writes_destroy(&spent);
}

ur_result_t claim_end(struct claim *claim, ur_result_t result) {
    if (claim->uses->count == 0) {
        return result;
    }
    publish_writes(claim, result);
    events_drop(&claim->waits, claim->given->wait_count);
    if (!claim->event) {
        return result;
    }
    if (result == UR_RESULT_SUCCESS && claim->given->blocking) {
        result = event_wait(claim->event);
    }
    if (result == UR_RESULT_SUCCESS && claim->given->event) {
        *claim->given->event = claim->event;
    } else {
        core_event_release(claim->event);
    }
    return result;
}

ur_result_t claim_run(const struct claim *claim, const struct order *order,
                      const struct command *commands, size_t count) {
    return claim->queue ? queue_submit(claim->queue, order, commands, count)
                        : context_run_now(claim->context, claim->member, order, commands, count);
}

ur_result_t claim_submit(struct claim *claim, const struct command *commands, size_t count) {
    ur_result_t result = claim_begin(claim);
    if (result == UR_RESULT_SUCCESS) {
        result = claim_run(claim, &claim->order, commands, count);
    }
    return claim_end(claim, result);
}

ur_result_t claim_now(ur_context_handle_t context, uint32_t member, struct replica_use use) {
    struct replica_uses uses = {.items = &use, .count = use.set->member_count > 1};
    struct claim claim = {
        .context = context, .member = member, .uses = &uses, .given = &(struct order){0}};
    return claim_submit(&claim, NULL, 0);
}
