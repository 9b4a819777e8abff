// What DPC++ says about a program's kernels and variables beside its binary. Unchanged once its
// program is made.
#ifndef YOKE_CORE_CODE_METADATA_H
#define YOKE_CORE_CODE_METADATA_H

#include "util/text.h"

#include <ur_api.h>

// Starts as {0}.
struct metadata {
    struct text records;
};

// Each is 0 where there is no limit.
struct group_limits {
    size_t required[3];
    size_t max[3];
    size_t max_linear;
    uint32_t required_sub_group_size;
};

// Copies the entries that matter. `properties` may be null. A malformed entry is INVALID_VALUE.
ur_result_t metadata_read(struct metadata *metadata, const ur_program_properties_t *properties);
ur_result_t metadata_merge(struct metadata *metadata, const struct metadata *other);
void metadata_deinit(struct metadata *metadata);

struct group_limits metadata_group_limits(const struct metadata *metadata, const char *kernel);
// The device symbol of a global variable: `name` itself when there is no mapping.
const char *metadata_global_symbol(const struct metadata *metadata, const char *name);

#endif
