// The kernel of each call site in each place: built at its first use, and kept until the place
// closes.
#ifndef YOKE_SPACES_KERNEL_H
#define YOKE_SPACES_KERNEL_H

#include "spaces/place.h"
#include "spaces/source.h"
#include "util/numbers.h"

struct kernel {
    ur_kernel_handle_t handle;
    size_t max_group_size;
    struct kernel *next; // Of the same site, built with other sources or for other ranges.
    bool starts_at_zero;
    const char *sources[];
};

// On success the place's launch lock is taken, until kernel_release.
yoke_status_t kernel_acquire(yoke_place_t *place, const struct recipe *recipe,
                             const struct kernel **kernel);
// Returns `status`, and adds the call site to the message of a failure.
yoke_status_t kernel_release(yoke_place_t *place, const struct recipe *recipe,
                             yoke_status_t status);

// Sets the call's arguments from index 0, and gives the index after them. A sum starts from 0.
yoke_status_t kernel_set_arguments(const yoke_place_t *place, const struct kernel *kernel,
                                   const yoke_call_t_ *call, uint32_t *next);

yoke_status_t kernel_set_bounds(const yoke_place_t *place, const struct kernel *kernel,
                                uint32_t index, const struct bounds *bounds,
                                const struct recipe *recipe);

// `group_size` may be null.
yoke_status_t kernel_submit(const yoke_place_t *place, const struct kernel *kernel,
                            unsigned dimensions, const size_t *size, const size_t *group_size,
                            bool cooperative);

// The items of a group when the caller has no wish.
#define DEFAULT_GROUP_SIZE 256

// The place's setting for loops, or less when the kernel cannot have so many.
size_t kernel_loop_group_size(const yoke_place_t *place, const struct kernel *kernel);

// For a place that nobody uses any more.
void kernel_release_all(yoke_place_t *place);

#endif
