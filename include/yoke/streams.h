// Streams: sequences of work in one place, which may overlap each other. They share the place's
// memory and kernels. Each place has one of its own, which yoke_enter enters.
#ifndef YOKE_STREAMS_H
#define YOKE_STREAMS_H

#include <yoke/places.h>

#ifdef __cplusplus
extern "C" {
#endif

// A sequence of work in one place.
typedef struct yoke_stream yoke_stream_t;

// Makes a stream in the calling thread's place, which it keeps open. Its work starts after what
// has been submitted to the place's own stream so far.
yoke_stream_t *yoke_stream_create(void);
// Waits for the stream's work. The stream ends once no thread is in it. Null is ignored.
yoke_status_t yoke_stream_destroy(yoke_stream_t *stream);

// The stream that takes the calling thread's loops, launches and asynchronous copies.
yoke_stream_t *yoke_stream_here(void);
// Enters the stream and its place, until yoke_leave.
yoke_status_t yoke_stream_enter(yoke_stream_t *stream);

// Later work of the thread's stream starts after what has been submitted to `other` so far.
// Where that is a stream of another place, the call waits for it.
yoke_status_t yoke_stream_follow(yoke_stream_t *other);

#ifdef __cplusplus
}
#endif
#endif
