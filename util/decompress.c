#include "util/decompress.h"

#include "util/error.h"
#include "util/vendor_library.h"

#define LZ4_LONG_LENGTH 15
#define LZ4_SHORTEST_MATCH 4

// A long length goes on in the bytes at `*at`, up to the first that is not 255.
static bool read_lz4_length(struct bytes packed, size_t *at, size_t *length) {
    uint8_t more = *length == LZ4_LONG_LENGTH ? UINT8_MAX : 0;
    while (more == UINT8_MAX) {
        if (!bytes_read(packed, (*at)++, &more, sizeof more)) {
            return false;
        }
        *length += more;
    }
    return true;
}

// Each step has bytes to take as they are, and then a stretch of earlier output to repeat.
static bool unpack_lz4(struct bytes packed, char *plain, size_t size) {
    size_t done = 0;
    for (size_t at = 0; at < packed.size;) {
        size_t fresh = packed.data[at] >> 4;
        size_t repeated = packed.data[at++] & LZ4_LONG_LENGTH;
        if (!read_lz4_length(packed, &at, &fresh) || !range_fits(done, fresh, size) ||
            !bytes_read(packed, at, plain + done, fresh)) {
            return false;
        }
        at += fresh;
        done += fresh;
        if (done == size) {
            return true;
        }
        uint16_t distance = 0;
        bool has_distance = bytes_read(packed, at, &distance, sizeof distance);
        at += sizeof distance;
        if (!has_distance || distance == 0 || distance > done ||
            !read_lz4_length(packed, &at, &repeated) ||
            !range_fits(done, repeated + LZ4_SHORTEST_MATCH, size)) {
            return false;
        }
        // The stretch may reach into its own copy.
        for (size_t end = done + repeated + LZ4_SHORTEST_MATCH; done < end;) {
            size_t chunk = size_min(distance, end - done);
            memcpy(plain + done, plain + done - distance, chunk);
            done += chunk;
        }
    }
    return false;
}

static ur_result_t find_function(const char *file, const char *name, void *function) {
    const struct vendor_library library = {
        .files = (const char *const[]){file, NULL},
        .remedy = "install that library, or build the program without compression",
        .symbols = &(struct vendor_symbol){name, 0, true},
        .symbol_count = 1,
    };
    if (vendor_library_open(&library, function) != UR_RESULT_SUCCESS) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "the binary is compressed: %s",
                    error_last()->message);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t damaged(struct bytes packed, size_t size) {
    return fail(UR_RESULT_ERROR_INVALID_BINARY,
                "the binary's %zu compressed bytes do not unpack to the %zu that it claims",
                packed.size, size);
}

static ur_result_t unpack(enum compression compression, struct bytes packed, char *plain,
                          size_t size) {
    bool is_whole;
    if (compression == COMPRESSION_ZLIB) {
        int (*uncompress)(char *, size_t *, const void *, size_t);
        TRY(find_function("libz.so.1", "uncompress", &uncompress));
        size_t written = size;
        is_whole = uncompress(plain, &written, packed.data, packed.size) == 0 && written == size;
    } else if (compression == COMPRESSION_ZSTD) {
        size_t (*zstd_decompress)(char *, size_t, const void *, size_t);
        TRY(find_function("libzstd.so.1", "ZSTD_decompress", &zstd_decompress));
        is_whole = zstd_decompress(plain, size, packed.data, packed.size) == size;
    } else {
        is_whole = unpack_lz4(packed, plain, size);
    }
    return is_whole ? UR_RESULT_SUCCESS : damaged(packed, size);
}

ur_result_t decompress(enum compression compression, struct bytes packed, size_t size,
                       struct text *plain) {
    // What each format can reach, so that a damaged size does not take all memory.
    static const size_t best_ratios[] = {
        [COMPRESSION_LZ4] = 255, [COMPRESSION_ZLIB] = 1032, [COMPRESSION_ZSTD] = 32768};
    if (size == 0 || size / best_ratios[compression] > packed.size) {
        return damaged(packed, size);
    }
    char *space = text_extend(plain, size);
    ur_result_t result = space ? unpack(compression, packed, space, size) : fail_out_of_memory();
    if (result != UR_RESULT_SUCCESS) {
        text_deinit(plain);
    }
    return result;
}

ur_result_t decompress_zstd_frame(struct bytes packed, struct text *plain) {
    unsigned long long (*stated_size)(const void *, size_t);
    TRY(find_function("libzstd.so.1", "ZSTD_getFrameContentSize", &stated_size));
    // Its failures are sizes that no frame reaches.
    return decompress(COMPRESSION_ZSTD, packed, stated_size(packed.data, packed.size), plain);
}
