// An intrusive, circular, doubly linked list. The caller locks it and owns its members.
#ifndef YOKE_UTIL_LIST_H
#define YOKE_UTIL_LIST_H

#include <stdbool.h>
#include <stddef.h>

// Both the head of a list and a member's link.
struct list {
    struct list *next;
    struct list *previous;
};

#define LIST_INITIALIZER(head)                                                                     \
    { &(head), &(head) }
#define CONTAINER_OF(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

// The body may remove `link`, and no other member.
#define LIST_FOR_EACH(link, head)                                                                  \
    for (struct list * (link) = (head)->next, *link##_next = (link)->next; (link) != (head);       \
         (link) = link##_next, link##_next = (link)->next)

static inline void list_init(struct list *head) {
    head->next = head;
    head->previous = head;
}

static inline bool list_is_empty(const struct list *head) {
    return head->next == head;
}

static inline void list_append(struct list *head, struct list *link) {
    link->previous = head->previous;
    link->next = head;
    head->previous->next = link;
    head->previous = link;
}

static inline void list_remove(struct list *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
}

// Appends all of `from`'s members to `to`.
static inline void list_move_all(struct list *to, struct list *from) {
    if (!list_is_empty(from)) {
        from->next->previous = to->previous;
        to->previous->next = from->next;
        from->previous->next = to;
        to->previous = from->previous;
        list_init(from);
    }
}

#endif
