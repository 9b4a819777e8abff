// The scans: one launch sums each chunk, and a second scans it, from the sum of those before.
#include "spaces/chunks.h"
#include "spaces/room.h"
#include "spaces/source.h"

#include <stdio.h>
#include <yoke/algorithms.h>

#define CHUNKS_FOR_COMPUTE_UNIT 32

static yoke_status_t submit(yoke_stream_t *stream, void *to, const void *from, uint64_t count,
                            yoke_scalar_t scalar, uint32_t is_inclusive) {
    // Odd, so that the items' runs start in different banks of local memory.
    size_t each = scalar_size(scalar) == 4 ? 15 : 7;
    struct chunks chunks = chunks_cut(stream->place, count, each, CHUNKS_FOR_COMPUTE_UNIT);
    char text[128];
    snprintf(text, sizeof text, "#define ON_CPU %d\n#define EACH %zu\ntypedef %s number;",
             place_is_cpu(stream->place), each, scalar_name(scalar_unsigned(scalar)));
    const yoke_source_t definitions = {text, __FILE__, __LINE__};

    SCOPED_LOCK(&stream->scratch_lock);
    TRY(scratch_reserve(stream, &stream->for_device, chunks.count * scalar_size(scalar)));
    void *sums = stream->for_device.data;
    // Nothing comes after the last chunk, so its sum is not needed, and the others are whole.
    if (chunks.count > 1) {
        TRY(CHUNKS_SUBMIT(sum_chunks, chunks.count - 1, (definitions, sums, from, chunks.length)));
    }
    return CHUNKS_SUBMIT(scan_chunks, chunks.count,
                         (definitions, to, from, sums, count, chunks.length, is_inclusive));
}

static yoke_status_t scan(const yoke_argument_t *to, const yoke_argument_t *from, size_t count,
                          bool is_inclusive) {
    yoke_place_t *place = yoke_here();
    if (from->scalar < YOKE_INT32) {
        return fail_invalid("%s cannot be scanned: that takes floats, doubles or integers of 32 or "
                            "64 bits",
                            from->name);
    }
    if (to->scalar != from->scalar) {
        return fail_invalid("%s points to %s, and %s to %s", to->name, scalar_name(to->scalar),
                            from->name, scalar_name(from->scalar));
    }
    struct room written;
    struct room read;
    TRY(place_start(place));
    TRY(room_of_array(place, to, count, scalar_size(to->scalar), true, &written));
    TRY(room_of_array(place, from, count, scalar_size(from->scalar), false, &read));
    if (written.start != read.start && rooms_overlap(written, read)) {
        return fail_invalid("%s and %s overlap, and are not the same", to->name, from->name);
    }
    return count == 0 ? YOKE_OK
                      : submit(yoke_stream_here(), written.start, read.start, count, from->scalar,
                               is_inclusive);
}

yoke_status_t yoke_scan_(const yoke_call_t_ *call, size_t count, bool is_inclusive) {
    return source_blame(call, scan(&call->arguments[0], &call->arguments[1], count, is_inclusive));
}
