// Unpacks the compressed parts of vendors' binaries. Thread-safe, and safe on any bytes.
#ifndef YOKE_UTIL_DECOMPRESS_H
#define YOKE_UTIL_DECOMPRESS_H

#include "util/bytes.h"
#include "util/text.h"

#include <ur_api.h>

enum compression {
    COMPRESSION_LZ4, // One block, with no frame.
    COMPRESSION_ZLIB,
    COMPRESSION_ZSTD,
};

// Fills the empty `plain`, or leaves it empty. INVALID_BINARY unless `packed` holds exactly `size`
// bytes. zlib and Zstandard take the system's libraries, and are UNSUPPORTED_FEATURE without them.
ur_result_t decompress(enum compression compression, struct bytes packed, size_t size,
                       struct text *plain);

// The same for one Zstandard frame that states its size.
ur_result_t decompress_zstd_frame(struct bytes packed, struct text *plain);

#endif
