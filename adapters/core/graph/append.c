// Recording copies, fills and hints: each is its enqueue function, given a node as its target.
#include "adapters/core/graph/command_buffer.h"

ur_result_t core_command_buffer_append_usm_memcpy_exp(struct append *append, void *to,
                                                      const void *from, size_t size) {
    return core_enqueue_usm_memcpy(&append->target, to, from, size);
}

ur_result_t core_command_buffer_append_usm_fill_exp(struct append *append, void *to,
                                                    const void *pattern, size_t pattern_size,
                                                    size_t size) {
    return core_enqueue_usm_fill(&append->target, to, pattern_size, pattern, size);
}

ur_result_t core_command_buffer_append_usm_prefetch_exp(struct append *append, const void *memory,
                                                        size_t size,
                                                        ur_usm_migration_flags_t flags) {
    return core_enqueue_usm_prefetch(&append->target, memory, size, flags);
}

ur_result_t core_command_buffer_append_usm_advise_exp(struct append *append, const void *memory,
                                                      size_t size, ur_usm_advice_flags_t advice) {
    return core_enqueue_usm_advise(&append->target, memory, size, advice);
}

ur_result_t core_command_buffer_append_mem_buffer_copy_exp(struct append *append,
                                                           ur_mem_handle_t from, ur_mem_handle_t to,
                                                           size_t from_offset, size_t to_offset,
                                                           size_t size) {
    return core_enqueue_mem_buffer_copy(&append->target, from, to, from_offset, to_offset, size);
}

ur_result_t core_command_buffer_append_mem_buffer_write_exp(struct append *append,
                                                            ur_mem_handle_t buffer, size_t offset,
                                                            size_t size, const void *from) {
    return core_enqueue_mem_buffer_write(&append->target, buffer, offset, size, from);
}

ur_result_t core_command_buffer_append_mem_buffer_read_exp(struct append *append,
                                                           ur_mem_handle_t buffer, size_t offset,
                                                           size_t size, void *to) {
    return core_enqueue_mem_buffer_read(&append->target, buffer, offset, size, to);
}

ur_result_t core_command_buffer_append_mem_buffer_copy_rect_exp(
    struct append *append, ur_mem_handle_t from, ur_mem_handle_t to, ur_rect_offset_t from_origin,
    ur_rect_offset_t to_origin, ur_rect_region_t region, size_t from_row_pitch,
    size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch) {
    return core_enqueue_mem_buffer_copy_rect(&append->target, from, to, from_origin, to_origin,
                                             region, from_row_pitch, from_slice_pitch, to_row_pitch,
                                             to_slice_pitch);
}

ur_result_t core_command_buffer_append_mem_buffer_write_rect_exp(
    struct append *append, ur_mem_handle_t buffer, ur_rect_offset_t buffer_origin,
    ur_rect_offset_t host_origin, ur_rect_region_t region, size_t buffer_row_pitch,
    size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void *host) {
    return core_enqueue_mem_buffer_write_rect(&append->target, buffer, buffer_origin, host_origin,
                                              region, buffer_row_pitch, buffer_slice_pitch,
                                              host_row_pitch, host_slice_pitch, host);
}

ur_result_t core_command_buffer_append_mem_buffer_read_rect_exp(
    struct append *append, ur_mem_handle_t buffer, ur_rect_offset_t buffer_origin,
    ur_rect_offset_t host_origin, ur_rect_region_t region, size_t buffer_row_pitch,
    size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void *host) {
    return core_enqueue_mem_buffer_read_rect(&append->target, buffer, buffer_origin, host_origin,
                                             region, buffer_row_pitch, buffer_slice_pitch,
                                             host_row_pitch, host_slice_pitch, host);
}

ur_result_t core_command_buffer_append_mem_buffer_fill_exp(struct append *append,
                                                           ur_mem_handle_t buffer,
                                                           const void *pattern, size_t pattern_size,
                                                           size_t offset, size_t size) {
    return core_enqueue_mem_buffer_fill(&append->target, buffer, pattern, pattern_size, offset,
                                        size);
}
