// Memory that a stream keeps for what its kernels hand to each other, or to the host. The stream's
// order lets each call use the same.
#ifndef YOKE_SPACES_SCRATCH_H
#define YOKE_SPACES_SCRATCH_H

#include <yoke/streams.h>

struct scratch {
    char *data;
    size_t size;
    void *host_copy; // Where the host reads it, if it is for the host and cannot be pinned.
};

// These need the stream's scratch lock.

// Makes one of the stream's two at least so large. Its contents are lost if it grows.
yoke_status_t scratch_reserve(yoke_stream_t *stream, struct scratch *scratch, size_t size);
// Waits for the stream, and gives the first bytes of its scratch for the host.
yoke_status_t scratch_read(yoke_stream_t *stream, size_t size, const void **bytes);
// After a call's last launch: frees the scratch for the device if it is too large to keep.
void scratch_trim(yoke_stream_t *stream);

// For a stream that nobody uses any more.
void scratch_free_all(yoke_stream_t *stream);

#endif
