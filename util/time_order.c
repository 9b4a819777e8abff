#include "util/time_order.h"

#include "util/numbers.h"

struct period time_order_place(struct time_order *order, struct period on_device,
                               struct period estimate, struct period possible) {
    uint64_t earliest = possible.start;
    uint64_t next_start = UINT64_MAX;
    for (size_t i = 0; i < size_min(order->count, TIME_ORDER_NEIGHBOURS); i++) {
        const struct placed_period *other = &order->recent[i];
        if (other->on_device.end <= on_device.start) {
            earliest = size_max(earliest, other->on_host.end);
        } else if (other->on_device.start >= on_device.end) {
            next_start = size_min(next_start, other->on_host.start);
        }
    }
    uint64_t length = estimate.end - estimate.start;
    uint64_t end = size_min(estimate.end, size_min(possible.end, next_start));
    struct period placed = {.start = size_max(end, earliest + length) - length};
    placed.end = size_max(placed.start, size_min(placed.start + length, next_start));
    order->recent[order->count++ % TIME_ORDER_NEIGHBOURS] =
        (struct placed_period){on_device, placed};
    return placed;
}
