// Launches a loop whose groups share its range out among themselves, however many they are: one
// with results, teams or chunks. These need the place's launch lock.
#ifndef YOKE_SPACES_GRID_H
#define YOKE_SPACES_GRID_H

#include "spaces/kernel.h"
#include "spaces/loop.h"
#include "spaces/loop_text.h"

// Some drivers count a dimension's items in 32 bits.
#define MOST_ITEMS_ALONG ((size_t)1 << 31)

struct grid {
    size_t groups;
    size_t group_size;
    size_t most_groups; // That a longer range would have.
};

// Few enough groups that each can leave a record, if the loop has results.
struct grid grid_choose(const struct loop *loop, const struct kernel *kernel);

// `relay` may be null for a loop without results.
yoke_status_t grid_submit(const struct loop *loop, struct kernel *kernel, struct grid grid,
                          const struct relay *relay);
// Directly after that: one group of the same kernel folds the earlier records of `relay`.
yoke_status_t grid_submit_fold(const struct loop *loop, struct kernel *kernel, struct grid grid,
                               const struct relay *relay);

#endif
