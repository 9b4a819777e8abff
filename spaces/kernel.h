// The kernel of each call site in each place: built at its first use, and kept until the place
// closes.
#ifndef YOKE_SPACES_KERNEL_H
#define YOKE_SPACES_KERNEL_H

#include "spaces/parameters.h"
#include "spaces/place.h"
#include "spaces/source.h"
#include "util/numbers.h"
#include "util/text.h"

struct kernel {
    ur_kernel_handle_t handle;
    size_t max_group_size;
    struct kernel *next; // Of the same site, built with other sources or for other ranges.
    bool starts_at_zero;
    bool is_uneven; // A loop whose turns may differ much in length.
    bool has_checks;
    uint32_t record_index;                       // The last parameter, of one that has.
    struct parameter parameters[MAX_PARAMETERS]; // A loop's are unknown: they are made to fit.

    // Guarded by the launch lock: the pointers that passed their check, and when.
    const void *reached[MAX_PARAMETERS];
    size_t frees;

    struct text sources; // Each with a zero byte after it. The program may change its own copies.
};

// On success the place's launch lock is taken, until kernel_release.
yoke_status_t kernel_acquire(yoke_place_t *place, const struct recipe *recipe,
                             struct kernel **kernel);
// Returns `status`, and adds the call site to the message of a failure. A kernel with checks is
// waited for, and fails if one of them did.
yoke_status_t kernel_release(yoke_place_t *place, const struct recipe *recipe,
                             yoke_status_t status);

// Launches in the thread's stream, which is one of the place. `group_size` may be null.
yoke_status_t kernel_enqueue(const yoke_place_t *place, const struct kernel *kernel,
                             unsigned dimensions, const size_t *size, const size_t *group_size,
                             bool cooperative);
// The same for a launch of the program's own, which yoke_last_group_size then describes.
yoke_status_t kernel_submit(const yoke_place_t *place, const struct kernel *kernel,
                            unsigned dimensions, const size_t *size, const size_t *group_size,
                            bool cooperative);

// The items of a group when the caller has no wish.
#define DEFAULT_GROUP_SIZE 256

// The place's setting for loops, or less when the kernel cannot have so many.
size_t kernel_loop_group_size(const yoke_place_t *place, const struct kernel *kernel);

// How many shares of a loop each thread of a CPU gets at least, so that an idle one can take some.
static inline size_t kernel_shares_of_a_thread(const struct kernel *kernel) {
    return kernel->is_uneven ? 64 : 1;
}

// For a place that nobody uses any more.
void kernel_release_all(yoke_place_t *place);

#endif
