#include "spaces/scratch.h"

#include "spaces/place.h"
#include "spaces/results.h"

#include <stdlib.h>

// Work on more than this takes so long that allocating again does not show.
#define MOST_KEPT ((size_t)512 << 20)

// The runtime keeps memory for as long as submitted work needs it.
static void release(const yoke_stream_t *stream, struct scratch *scratch) {
    if (scratch->data) {
        urUSMFree(stream->place->info.context, scratch->data);
    }
    free(scratch->host_copy);
    *scratch = (struct scratch){0};
}

yoke_status_t scratch_reserve(yoke_stream_t *stream, struct scratch *scratch, size_t size) {
    ASSERT_LOCKED(&stream->scratch_lock);
    if (size <= scratch->size) {
        return YOKE_OK;
    }
    release(stream, scratch);
    static const ur_usm_desc_t aligned = {.stype = UR_STRUCTURE_TYPE_USM_DESC,
                                          .align = MOST_RESULT_ALIGNMENT};
    const yoke_place_info_t *info = &stream->place->info;
    bool is_for_host = scratch == &stream->for_host;
    bool is_pinned = is_for_host && stream->place->limits.has_pinned_memory;
    void *data = NULL;
    ur_result_t result =
        is_pinned ? urUSMHostAlloc(info->context, &aligned, NULL, size, &data)
                  : urUSMDeviceAlloc(info->context, info->device, &aligned, NULL, size, &data);
    TRY(place_status(stream->place, result, "allocating scratch memory"));
    keep_until_exit(data);
    scratch->data = data;
    if (is_for_host && !is_pinned && !(scratch->host_copy = malloc(size))) {
        return fail_out_of_memory();
    }
    scratch->size = size;
    return YOKE_OK;
}

yoke_status_t scratch_read(yoke_stream_t *stream, size_t size, const void **bytes) {
    ASSERT_LOCKED(&stream->scratch_lock);
    const struct scratch *scratch = &stream->for_host;
    if (!scratch->host_copy) {
        *bytes = scratch->data;
        return stream_wait(stream);
    }
    *bytes = scratch->host_copy;
    return place_status(stream->place,
                        urEnqueueUSMMemcpy(stream->queue, true, scratch->host_copy, scratch->data,
                                           size, 0, NULL, NULL),
                        "reading results");
}

void scratch_trim(yoke_stream_t *stream) {
    ASSERT_LOCKED(&stream->scratch_lock);
    if (stream->for_device.size > MOST_KEPT) {
        release(stream, &stream->for_device);
    }
}

void scratch_free_all(yoke_stream_t *stream) {
    release(stream, &stream->for_host);
    release(stream, &stream->for_device);
}
