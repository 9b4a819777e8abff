#include "spaces/chunks.h"

#include "spaces/arguments.h"

// Less than this is not worth waking another thread for.
#define LEAST_LENGTH_ON_CPU 8192
// So that no two threads write one line of the cache.
#define TILE_ON_CPU 64
// Kernels count within a chunk in 32 bits.
#define MOST_LENGTH ((size_t)1 << 31)

struct chunks chunks_cut(const yoke_place_t *place, size_t elements, size_t each,
                         size_t for_compute_unit) {
    bool is_cpu = place_is_cpu(place);
    size_t tile = is_cpu ? TILE_ON_CPU : each * CHUNK_ITEMS;
    size_t most = place->info.compute_units * (is_cpu ? 1 : for_compute_unit);
    size_t length = size_max(divide_up(elements, most), is_cpu ? LEAST_LENGTH_ON_CPU : 1);
    length = size_min(divide_up(length, tile), MOST_LENGTH / tile) * tile;
    return (struct chunks){divide_up(elements, length), length};
}

static yoke_status_t submit(const yoke_place_t *place, struct kernel *kernel,
                            const yoke_call_t_ *call, size_t groups) {
    size_t group_size = place_is_cpu(place) ? 1 : CHUNK_ITEMS;
    uint32_t next;
    TRY(arguments_set(place, kernel, call, &next));
    return kernel_enqueue(place, kernel, 1, &(size_t){groups * group_size}, &group_size, false);
}

yoke_status_t chunks_submit(const yoke_call_t_ *call, const char *text, size_t groups) {
    yoke_place_t *place = yoke_here();
    const yoke_source_t source = {text, __FILE__, __LINE__};
    const struct recipe recipe = {.call = call, .kernels = &source};
    struct kernel *kernel;
    TRY(kernel_acquire(place, &recipe, &kernel));
    return kernel_release(place, &recipe, submit(place, kernel, call, groups));
}
