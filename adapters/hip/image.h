// AMD's code objects, and the offload bundles that hold one for each architecture.
#ifndef YOKE_HIP_IMAGE_H
#define YOKE_HIP_IMAGE_H

#include "util/bytes.h"

#include <ur_api.h>

// INVALID_BINARY for what is neither, or claims more bytes than it has.
ur_result_t hip_image_check(struct bytes image);

// The MessagePack note that describes the image's kernels for that architecture ("gfx90a"). False
// when there is none to be read, as in a compressed bundle. Safe on any bytes.
bool hip_image_metadata(struct bytes image, const char *architecture, struct bytes *metadata);

#endif
