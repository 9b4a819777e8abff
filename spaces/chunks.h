// Launches the library's own kernels, which are in spaces/kernels/. Thread-safe.
//
// An array is cut into contiguous chunks, which groups take. A group needs only what earlier
// launches have left, so none waits for another, and no device has to run two at once. On a CPU, a
// group is one item.
#ifndef YOKE_SPACES_CHUNKS_H
#define YOKE_SPACES_CHUNKS_H

#include "spaces/place.h"

#include <yoke/loops.h>

#define CHUNK_ITEMS 256 // In a group on a GPU, as spaces/kernels/group.kernels has it.

struct chunks {
    size_t count;
    uint64_t length; // Of each but the last. At most 2^31.
};

// On a GPU, a chunk is whole tiles, in each of which an item has `each` elements, and a compute
// unit gets `for_compute_unit` chunks or fewer. `elements` is not 0.
struct chunks chunks_cut(const yoke_place_t *place, size_t elements, size_t each,
                         size_t for_compute_unit);

// Submits a kernel to the thread's stream, with so many groups. The list has a source with the
// definitions that the kernel's file asks for, and arguments of exactly its parameters' types.
#define CHUNKS_SUBMIT(kernel, groups, list)                                                        \
    YOKE_AT_SITE_(#kernel, list, chunks_submit(YOKE_SITE_, kernel##_text(), groups))
yoke_status_t chunks_submit(const yoke_call_t_ *call, const char *text, size_t groups);

// The build makes these from the files of their names.
const char *count_digits_text(void);
const char *list_marked_text(void);
const char *move_by_digit_text(void);
const char *scan_chunks_text(void);
const char *scan_counts_text(void);
const char *sum_chunks_text(void);

#endif
