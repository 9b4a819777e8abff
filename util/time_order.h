// Keeps commands in the device's order when their times are put on the host's clock. The two clocks
// match only to within microseconds, so a command may have to be moved, and then it must not pass
// a neighbour whose times have been given out. One thread at a time.
#ifndef YOKE_UTIL_TIME_ORDER_H
#define YOKE_UTIL_TIME_ORDER_H

#include <stddef.h>
#include <stdint.h>

#define TIME_ORDER_NEIGHBOURS 32

struct period {
    uint64_t start;
    uint64_t end;
};

struct placed_period {
    struct period on_device;
    struct period on_host;
};

// The commands that were placed last. Starts as {0}.
struct time_order {
    struct placed_period recent[TIME_ORDER_NEIGHBOURS];
    size_t count;
};

// Gives the host's period for a command: `estimate`, moved as little as it takes to lie within
// `possible` and in order. It keeps its length, unless it would then reach into a later neighbour.
// `on_device` is in any unit that is the same for all.
struct period time_order_place(struct time_order *order, struct period on_device,
                               struct period estimate, struct period possible);

#endif
