#include "adapters/core/code/grid.h"

#include "util/folding.h"

#include <string.h>

// Up to here even groups of one item all run at once on a large GPU, and use more of it than a few
// large groups would.
#define ITEMS_WORTH_SPREADING 4096

#define SIZES "{%zu, %zu, %zu}"
#define XYZ(sizes) (sizes)[0], (sizes)[1], (sizes)[2]

ur_result_t grid_require(const struct device_facts *device,
                         ur_kernel_launch_properties_flag_t capability, const char *name) {
    if (!(device->launch_capabilities & capability)) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s has no %s", device->name, name);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t grid_check_group_size(const struct grid_rules *rules, const size_t group_size[3]) {
    const ur_result_t code = UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE;
    const struct group_limits *limits = &rules->function->limits;
    // A 0 wraps around, and is too large.
    if (group_size[0] - 1 >= limits->max[0] || group_size[1] - 1 >= limits->max[1] ||
        group_size[2] - 1 >= limits->max[2]) {
        return fail(code, "the group size " SIZES " is not between {1, 1, 1} and " SIZES,
                    XYZ(group_size), XYZ(limits->max));
    }
    if (limits->required[0] != 0 && memcmp(group_size, limits->required, sizeof(size_t[3])) != 0) {
        return fail(code, "the group size is " SIZES ", and the kernel requires " SIZES,
                    XYZ(group_size), XYZ(limits->required));
    }
    size_t items = group_size[0] * group_size[1] * group_size[2];
    const struct function_facts *facts = &rules->function->facts;
    bool is_declared = items <= rules->function->declared_max_linear;
    if (items <= limits->max_linear || (is_declared && items <= facts->max_size_without_offset)) {
        return UR_RESULT_SUCCESS;
    }
    // libsycl explains this code on CUDA, and the other one on Level Zero and OpenCL.
    if (is_declared && facts->scarce_registers != 0) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES,
                    "a group has %zu items of %u registers each, and the device's %u registers "
                    "allow %zu such items",
                    items, facts->registers, facts->scarce_registers,
                    facts->max_size_without_offset);
    }
    return fail(code, "the group size " SIZES " has more than this kernel's %zu items",
                XYZ(group_size), limits->max_linear);
}

// The largest multiple of `step` from `least` to `most` that divides `size`, or 0.
static size_t largest_divisor(size_t size, size_t least, size_t most, size_t step) {
    for (size_t divisor = most - most % step; divisor >= least && divisor > 0; divisor -= step) {
        if (size % divisor == 0) {
            return divisor;
        }
    }
    return 0;
}

// `least` divides `size`. Whole sub-groups are worth a smaller group, but not one of half the size.
static size_t best_divisor(size_t size, size_t least, size_t most, size_t sub_group_size) {
    if (size <= most) {
        return size;
    }
    size_t whole = largest_divisor(size, least, most, sub_group_size);
    size_t any = largest_divisor(size, size_max(least, 2 * whole), most, 1);
    return size_max(least, size_max(whole, any));
}

// The smallest group size in one dimension that keeps the group count within the device's limit.
static size_t smallest_group(const struct grid_rules *rules, int dimension, size_t size,
                             bool may_overhang) {
    size_t max_count = rules->device->max_group_counts[dimension];
    size_t least = size <= max_count ? 1 : divide_up(size, max_count);
    while (!may_overhang && least <= rules->function->limits.max[dimension] && size % least != 0) {
        least++;
    }
    return least;
}

// Grows a group up to `budget` items: x first, where neighbouring items touch neighbouring memory.
static void grow_group(const struct grid_rules *rules, const size_t global_size[3],
                       bool may_overhang, size_t budget, size_t group_size[3]) {
    const struct group_limits *limits = &rules->function->limits;
    size_t step = size_max(rules->function->facts.group_size_multiple, 1);
    for (int i = 0; i < 3; i++) {
        size_t others =
            saturating_multiply_add(group_size[(i + 1) % 3], group_size[(i + 2) % 3], 0);
        if (global_size[i] == group_size[i] || others > budget) {
            continue;
        }
        size_t most = size_min(others == 1 ? budget : budget / others, limits->max[i]);
        group_size[i] = may_overhang && i == 0
                            ? size_max(group_size[i], size_min(global_size[i], most))
                            : best_divisor(global_size[i], group_size[i], most, i == 0 ? step : 1);
    }
}

// Rises until a row fills a sub-group, and until the group has half the preferred size.
static size_t merit(const struct grid_rules *rules, const size_t group_size[3]) {
    return size_min(group_size[0], size_max(rules->function->facts.group_size_multiple, 1)) *
           size_min(grid_volume(group_size), divide_up(rules->device->preferred_group_size, 2));
}

// Where nothing fits the device, the result is too large.
static void choose_group_size(const struct grid_rules *rules, const size_t global_size[3],
                              bool may_overhang, size_t group_size[3]) {
    size_t largest[3];
    for (int i = 0; i < 3; i++) {
        group_size[i] = largest[i] =
            smallest_group(rules, i, global_size[i], may_overhang && i == 0);
    }
    size_t limit = rules->function->limits.max_linear;
    size_t preferred = size_min(rules->device->preferred_group_size, limit);
    grow_group(rules, global_size, may_overhang, preferred, group_size);
    // A size such as 257 has no good divisor below the preferred one.
    if (grid_volume(global_size) > ITEMS_WORTH_SPREADING &&
        merit(rules, group_size) <
            merit(rules, (size_t[]){size_min(global_size[0], limit), limit, 1})) {
        grow_group(rules, global_size, may_overhang, limit, largest);
        if (merit(rules, largest) > merit(rules, group_size)) {
            memcpy(group_size, largest, sizeof largest);
        }
    }
}

ur_result_t grid_count_groups(const struct grid_rules *rules, struct launch *launch) {
    const ur_result_t code = UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE;
    const struct device_facts *device = rules->device;
    bool may_overhang = launch->group_size_is_free && rules->style == KERNEL_PLAIN;
    bool may_be_ragged = device->has_ragged_groups && rules->style == KERNEL_NATIVE;
    const size_t *required = rules->function->limits.required;
    if (launch->group_size_is_free && required[0] != 0) {
        memcpy(launch->group_size, required, sizeof launch->group_size);
        launch->group_size_is_free = false;
    } else if (launch->group_size_is_free) {
        choose_group_size(rules, launch->global_size, may_overhang, launch->group_size);
    }
    ur_result_t result = grid_check_group_size(rules, launch->group_size);
    if (result != UR_RESULT_SUCCESS) {
        return !launch->group_size_is_free
                   ? result
                   : fail(code, "no group size divides " SIZES " into at most " SIZES " groups",
                          XYZ(launch->global_size), XYZ(device->max_group_counts));
    }
    launch->group_count[1] = launch->group_count[2] = 1;
    for (uint32_t i = 0; i < launch->dimensions; i++) {
        size_t size = launch->global_size[i];
        size_t group_size = launch->group_size[i];
        size_t count = size == group_size ? 1 : divide_up(size, group_size);
        size_t covered = saturating_multiply_add(count, group_size, 0);
        if (covered != size && !may_overhang && !may_be_ragged) {
            return fail(code, "the group size " SIZES " does not divide the global size " SIZES,
                        XYZ(launch->group_size), XYZ(launch->global_size));
        }
        if (count > device->max_group_counts[i] || covered > device->max_global_sizes[i]) {
            return fail(code,
                        "dimension %u has %zu items in %zu groups; the device takes %zu items and "
                        "%zu groups",
                        i, size, count, device->max_global_sizes[i], device->max_group_counts[i]);
        }
        launch->group_count[i] = count;
    }
    return UR_RESULT_SUCCESS;
}

static size_t request_of(uint32_t dimensions, bool is_free) {
    return 2 * dimensions + is_free;
}

static size_t load(const atomic_size_t *word) {
    return atomic_load_explicit(word, memory_order_acquire);
}

static void store(atomic_size_t *word, size_t value) {
    atomic_store_explicit(word, value, memory_order_release);
}

static FOLDED bool recall(const struct last_grid *last, const size_t *global_size,
                          const size_t *group_size, struct launch *launch) {
    size_t version = load(&last->version);
    if (version % 2 != 0 || load(&last->request) != request_of(launch->dimensions, !group_size)) {
        return false;
    }
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        launch->global_size[i] = load(&last->global_size[i]);
        launch->group_size[i] = load(&last->group_size[i]);
        launch->group_count[i] = load(&last->group_count[i]);
    }
    bool is_same = load(&last->version) == version;
    for (uint32_t i = 0; i < launch->dimensions; i++) {
        is_same &= launch->global_size[i] == global_size[i] &&
                   (!group_size || launch->group_size[i] == group_size[i]);
    }
    return is_same;
}

// Where another thread is changing the record, that one's shape stays.
__attribute__((noinline)) static ur_result_t shape_and_remember(struct grid_rules rules,
                                                                const size_t *global_size,
                                                                const size_t *group_size,
                                                                struct launch *launch) {
    grid_pad(launch->global_size, global_size, launch->dimensions, 1);
    grid_pad(launch->group_size, group_size, launch->dimensions, 1);
    if (grid_volume(launch->global_size) == 0) {
        launch->group_count[0] = 0;
        return UR_RESULT_SUCCESS;
    }
    TRY(grid_count_groups(&rules, launch));
    struct last_grid *last = &rules.function->last_grid;
    size_t version = load(&last->version) & ~(size_t)1;
    // A kernel that requires a group size takes the freedom away, and is quickly checked again.
    if (launch->group_size_is_free == !group_size &&
        atomic_compare_exchange_strong(&last->version, &version, version + 1)) {
        store(&last->request, request_of(launch->dimensions, !group_size));
        for (int i = 0; i < 3; i++) {
            store(&last->global_size[i], launch->global_size[i]);
            store(&last->group_size[i], launch->group_size[i]);
            store(&last->group_count[i], launch->group_count[i]);
        }
        store(&last->version, version + 2);
    }
    return UR_RESULT_SUCCESS;
}

FOLDED ur_result_t grid_shape(const struct grid_rules *rules, const size_t *global_size,
                              const size_t *group_size, struct launch *launch) {
    launch->group_size_is_free = !group_size;
    return recall(&rules->function->last_grid, global_size, group_size, launch)
               ? UR_RESULT_SUCCESS
               : shape_and_remember(*rules, global_size, group_size, launch);
}
