// What the files that exchange native handles share. Thread-safe.
#ifndef YOKE_CORE_INTEROP_NATIVE_H
#define YOKE_CORE_INTEROP_NATIVE_H

#include "adapters/backend/native.h"
#include "adapters/core/storage/buffer_store.h"

#define IS_OWNED(properties) ((properties) && (properties)->isNativeHandleOwned)

// Exports an object of a context's member.
ur_result_t native_export(enum native_kind kind, ur_context_handle_t context, uint32_t member,
                          void *object, ur_native_handle_t *native);

// Appends the handles of the devices of a client's object: those that are in `context`, unless that
// is null. Gives its queue flags too, unless `flags` is null.
ur_result_t native_list_devices(enum native_kind kind, ur_native_handle_t native,
                                ur_context_handle_t context, struct text *devices,
                                ur_queue_flags_t *flags);

// The queue of an event that came in, which lives as long as the event. Null where the driver does
// not tell.
ur_result_t native_reply_event_queue(ur_event_handle_t event, const struct reply *reply);

// Before and after a native command: a marker in `order` that counts as writing the buffers and
// images. It is left out where it would neither wait nor give an event.
ur_result_t native_mark_memories(ur_queue_handle_t queue, const struct order *order, uint32_t count,
                                 const ur_mem_handle_t *memories);

// Ends a store's views and its loan, which waits for the context's work.
void native_finish_store(struct buffer_store *store);

// As memory_describe, and also for memory that the client got from the driver.
struct memory_description native_describe_memory(ur_context_handle_t context, const void *address);

#endif
