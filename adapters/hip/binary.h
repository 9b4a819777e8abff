// AMD's code objects, and the offload bundles that hold one for each architecture. Every function
// is safe on any bytes.
#ifndef YOKE_HIP_BINARY_H
#define YOKE_HIP_BINARY_H

#include "adapters/hip/metadata.h"

#include <ur_api.h>

// INVALID_BINARY for what is neither, or claims more bytes than it has.
ur_result_t hip_binary_check(struct bytes binary);

// Fills the empty `bundle` when the binary is a compressed one, and checks it.
ur_result_t hip_binary_unpack(struct bytes binary, struct text *bundle);

// The version of the code object for that architecture, or 0 when none can be read.
int hip_binary_version(struct bytes binary, const char *architecture);

// A MessagePack note that describes kernels for that architecture ("gfx90a"). The linker leaves one
// for each part that it compiled, and `index` counts them. False past the last, and when none can
// be read, as in a bundle that has yet to be unpacked.
bool hip_binary_metadata(struct bytes binary, const char *architecture, size_t index,
                         struct bytes *metadata);
// Sets `metadata` to the note that describes the kernel, when it is found.
enum kernel_search hip_binary_find_kernel(struct bytes binary, const char *architecture,
                                          const char *kernel_name, struct bytes *metadata);
// As metadata_kernel_names, for all notes.
bool hip_binary_kernel_names(struct bytes binary, const char *architecture, struct text *names);

#endif
