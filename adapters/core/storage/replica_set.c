#include "adapters/core/storage/replica_set.h"

#include "adapters/core/schedule/event.h"

#include <stdlib.h>

ur_result_t replica_set_init(struct replica_set *set, uint32_t member_count, replica_move *move) {
    *set = (struct replica_set){.move = move, .member_count = member_count};
    list_init(&set->writes);
    if (member_count > 1) {
        set->current = calloc(member_count, sizeof *set->current);
    }
    return member_count == 1 || set->current ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

void replica_set_deinit(struct replica_set *set) {
    replica_writes_destroy(&set->writes);
    for (uint32_t i = 0; set->current && i < set->member_count; i++) {
        ARRAY_DEINIT(&set->current[i]);
    }
    free(set->current);
    set->current = NULL;
}

ur_result_t replica_set_assign(struct replica_set *set, uint32_t member, struct span span) {
    if (set->member_count == 1) {
        return UR_RESULT_SUCCESS;
    }
    bool fits = span_set_add(&set->current[member], span);
    for (uint32_t i = 0; i < set->member_count && fits; i++) {
        fits = i == member || span_set_remove(&set->current[i], span);
    }
    return fits ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

bool replica_set_find_stale(const struct replica_set *set, uint32_t member, struct span span,
                            struct span *stale, uint32_t *holder) {
    while (!span_is_empty(span)) {
        struct span lacking = span_set_first_outside(&set->current[member], span);
        for (uint32_t i = 0; i < set->member_count && !span_is_empty(lacking); i++) {
            *stale = span_set_first_inside(&set->current[i], lacking);
            if (!span_is_empty(*stale)) {
                *holder = i;
                return true;
            }
        }
        span.start = lacking.end;
    }
    return false;
}

struct replica_write *replica_set_add_write(struct replica_set *set, uint32_t member,
                                            struct span span, bool is_move) {
    struct replica_write *write = malloc(sizeof *write);
    if (write) {
        *write =
            (struct replica_write){.set = set, .span = span, .member = member, .is_move = is_move};
        list_append(&set->writes, &write->link);
        set->write_count++;
    }
    return write;
}

void replica_set_remove_write(struct replica_write *write, struct list *spent) {
    list_remove(&write->link);
    list_append(spent, &write->link);
    write->set->write_count--;
}

static bool has_ended(ur_event_handle_t event) {
    enum event_state state = event_known_state(event);
    return state == EVENT_COMPLETE ||
           (state == EVENT_PENDING && lane_has_ended(event->lane, event->number));
}

void replica_set_remove_ended(struct replica_set *set, struct list *spent) {
    LIST_FOR_EACH(link, &set->writes) {
        struct replica_write *write = REPLICA_WRITE_OF(link);
        if (write->event && has_ended(write->event)) {
            replica_set_remove_write(write, spent);
        }
    }
}

void replica_writes_destroy(struct list *spent) {
    LIST_FOR_EACH(link, spent) {
        struct replica_write *write = REPLICA_WRITE_OF(link);
        if (write->event) {
            event_drop(write->event);
        }
        free(write);
    }
    list_init(spent);
}
