// Which devices of a context have the latest contents of each part of a buffer or an image, and the
// commands that are still writing them. Only claim.c uses a set that other threads can
// reach, and it does the locking.
#ifndef YOKE_CORE_STORAGE_REPLICA_SET_H
#define YOKE_CORE_STORAGE_REPLICA_SET_H

#include "adapters/core/schedule/submit.h"
#include "adapters/core/storage/span_set.h"

struct claim;
struct replica_set;

// Copies a span from a member's replica to that of the claim's device, in `order`. Gives the
// order's event, or leaves that null when the copy has ended already. No lock is taken.
typedef ur_result_t replica_move(struct replica_set *set, uint32_t from, struct span span,
                                 const struct claim *claim, const struct order *order);

// Embedded in a store. With one member there is nothing to track, and no claim names it.
struct replica_set {
    replica_move *move;
    uint32_t member_count;
    struct span_set *current; // Of each member. What was never written is in none.
    struct list writes;
    size_t write_count;
    size_t poll_at; // The count at which the driver is asked which writes have ended.
};

// A client's command or a move that writes to a replica, and is not known to have ended.
struct replica_write {
    struct list link;
    struct replica_set *set;
    struct span span;
    uint32_t member;
    bool is_move;
    ur_event_handle_t event;             // Held. Null while it is being submitted.
    struct replica_write *next_in_claim; // Until then.
};

// The set needs its deinit also on failure.
ur_result_t replica_set_init(struct replica_set *set, uint32_t member_count, replica_move *move);
// Its events hold their context, so this cannot be left to a retirement.
void replica_set_deinit(struct replica_set *set);

// Makes the member the only one that has the span.
ur_result_t replica_set_assign(struct replica_set *set, uint32_t member, struct span span);

// Whether another member has a part of `span` that this one lacks. Gives the first such part.
bool replica_set_find_stale(const struct replica_set *set, uint32_t member, struct span span,
                            struct span *stale, uint32_t *holder);

// A write that is being submitted, or null when memory ran out.
struct replica_write *replica_set_add_write(struct replica_set *set, uint32_t member,
                                            struct span span, bool is_move);
// Takes a write out of its set, and appends it to `spent`.
void replica_set_remove_write(struct replica_write *write, struct list *spent);
// Does that to those that are known to have ended. Calls no driver.
void replica_set_remove_ended(struct replica_set *set, struct list *spent);
// May destroy a queue, so no lock is taken.
void replica_writes_destroy(struct list *spent);

#define REPLICA_WRITE_OF(member) CONTAINER_OF(member, struct replica_write, link)

#endif
