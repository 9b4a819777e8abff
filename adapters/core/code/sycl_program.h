// Programs from a SYCL program's SPIR-V, which comes by way of the hook; see util/sycl_image.h.
#ifndef YOKE_CORE_CODE_SYCL_PROGRAM_H
#define YOKE_CORE_CODE_SYCL_PROGRAM_H

#include "adapters/core/code/program.h"
#include "util/sycl_image.h"

// `properties` may be null. Its entries have names.
bool sycl_program_find_link(const ur_program_properties_t *properties,
                            struct sycl_image_link *link);

// Fills a new program. The client's bytes do not count, so those from libsycl's persistent cache
// cannot be stale. An image that cannot run fails its builds, whose log libsycl shows.
ur_result_t sycl_program_take(ur_program_handle_t program, const struct sycl_image_link *link);

#endif
