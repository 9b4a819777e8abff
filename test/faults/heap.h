// Stands between Yoke's libraries and the allocator, by rewriting their tables of imports. Drivers,
// the test and libc itself are not affected, and a sanitizer's allocator stays in place.
// Thread-safe after heap_interpose.
#ifndef YOKE_TEST_FAULTS_HEAP_H
#define YOKE_TEST_FAULTS_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Takes over the loader and the adapters that are loaded now. Call it before they start threads.
void heap_interpose(void);

// Lets `skipped` requests through, then fails one, or all. Memory, mappings and threads count.
void heap_plan_failure(uint64_t skipped, bool lasting);
void heap_end_failures(void);
// How many requests the latest plan has failed.
uint64_t heap_failures(void);

// The blocks that Yoke has allocated and not freed.
size_t heap_live_blocks(void);
// Names the callers that allocated the newest of them, on stderr, as offsets for addr2line.
void heap_print_newest(size_t count);
// The same for the caller of the latest plan's first failed request.
void heap_print_failed(void);

#endif
