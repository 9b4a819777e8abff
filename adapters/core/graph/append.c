// Recording copies, fills and hints: each is its enqueue function, given a node's recorder.
#include "adapters/core/graph/command_buffer.h"

// An enqueue function's last arguments. The placement has what the client gave for them.
#define UNORDERED 0, NULL, NULL

// The whole body of a function that has `owner` and PLACEMENT_PARAMETERS.
#define RECORD(type, enqueue, ...)                                                                 \
    node_t node;                                                                                   \
    TRY(node_create(owner, &node));                                                                \
    return node_append(node, PLACEMENT(type), enqueue(&node->recorder, __VA_ARGS__))

ur_result_t core_command_buffer_append_usm_memcpy_exp(ur_exp_command_buffer_handle_t owner,
                                                      void *to, const void *from, size_t size,
                                                      PLACEMENT_PARAMETERS) {
    RECORD(UR_COMMAND_USM_MEMCPY, core_enqueue_usm_memcpy, false, to, from, size, UNORDERED);
}

ur_result_t core_command_buffer_append_usm_fill_exp(ur_exp_command_buffer_handle_t owner, void *to,
                                                    const void *pattern, size_t pattern_size,
                                                    size_t size, PLACEMENT_PARAMETERS) {
    RECORD(UR_COMMAND_USM_FILL, core_enqueue_usm_fill, to, pattern_size, pattern, size, UNORDERED);
}

ur_result_t core_command_buffer_append_usm_prefetch_exp(ur_exp_command_buffer_handle_t owner,
                                                        const void *memory, size_t size,
                                                        ur_usm_migration_flags_t flags,
                                                        PLACEMENT_PARAMETERS) {
    RECORD(UR_COMMAND_USM_PREFETCH, core_enqueue_usm_prefetch, memory, size, flags, UNORDERED);
}

ur_result_t core_command_buffer_append_usm_advise_exp(ur_exp_command_buffer_handle_t owner,
                                                      const void *memory, size_t size,
                                                      ur_usm_advice_flags_t advice,
                                                      PLACEMENT_PARAMETERS) {
    RECORD(UR_COMMAND_USM_ADVISE, core_enqueue_usm_advise, memory, size, advice, NULL);
}

ur_result_t core_command_buffer_append_mem_buffer_copy_exp(ur_exp_command_buffer_handle_t owner,
                                                           ur_mem_handle_t from, ur_mem_handle_t to,
                                                           size_t from_offset, size_t to_offset,
                                                           size_t size, PLACEMENT_PARAMETERS) {
    RECORD(UR_COMMAND_MEM_BUFFER_COPY, core_enqueue_mem_buffer_copy, from, to, from_offset,
           to_offset, size, UNORDERED);
}

ur_result_t core_command_buffer_append_mem_buffer_write_exp(ur_exp_command_buffer_handle_t owner,
                                                            ur_mem_handle_t buffer, size_t offset,
                                                            size_t size, const void *from,
                                                            PLACEMENT_PARAMETERS) {
    RECORD(UR_COMMAND_MEM_BUFFER_WRITE, core_enqueue_mem_buffer_write, buffer, false, offset, size,
           from, UNORDERED);
}

ur_result_t core_command_buffer_append_mem_buffer_read_exp(ur_exp_command_buffer_handle_t owner,
                                                           ur_mem_handle_t buffer, size_t offset,
                                                           size_t size, void *to,
                                                           PLACEMENT_PARAMETERS) {
    RECORD(UR_COMMAND_MEM_BUFFER_READ, core_enqueue_mem_buffer_read, buffer, false, offset, size,
           to, UNORDERED);
}

ur_result_t core_command_buffer_append_mem_buffer_copy_rect_exp(
    ur_exp_command_buffer_handle_t owner, ur_mem_handle_t from, ur_mem_handle_t to,
    ur_rect_offset_t from_origin, ur_rect_offset_t to_origin, ur_rect_region_t region,
    size_t from_row_pitch, size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch,
    PLACEMENT_PARAMETERS) {
    RECORD(UR_COMMAND_MEM_BUFFER_COPY_RECT, core_enqueue_mem_buffer_copy_rect, from, to,
           from_origin, to_origin, region, from_row_pitch, from_slice_pitch, to_row_pitch,
           to_slice_pitch, UNORDERED);
}

ur_result_t core_command_buffer_append_mem_buffer_write_rect_exp(
    ur_exp_command_buffer_handle_t owner, ur_mem_handle_t buffer, ur_rect_offset_t buffer_origin,
    ur_rect_offset_t host_origin, ur_rect_region_t region, size_t buffer_row_pitch,
    size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void *host,
    PLACEMENT_PARAMETERS) {
    RECORD(UR_COMMAND_MEM_BUFFER_WRITE_RECT, core_enqueue_mem_buffer_write_rect, buffer, false,
           buffer_origin, host_origin, region, buffer_row_pitch, buffer_slice_pitch, host_row_pitch,
           host_slice_pitch, host, UNORDERED);
}

ur_result_t core_command_buffer_append_mem_buffer_read_rect_exp(
    ur_exp_command_buffer_handle_t owner, ur_mem_handle_t buffer, ur_rect_offset_t buffer_origin,
    ur_rect_offset_t host_origin, ur_rect_region_t region, size_t buffer_row_pitch,
    size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void *host,
    PLACEMENT_PARAMETERS) {
    RECORD(UR_COMMAND_MEM_BUFFER_READ_RECT, core_enqueue_mem_buffer_read_rect, buffer, false,
           buffer_origin, host_origin, region, buffer_row_pitch, buffer_slice_pitch, host_row_pitch,
           host_slice_pitch, host, UNORDERED);
}

ur_result_t core_command_buffer_append_mem_buffer_fill_exp(ur_exp_command_buffer_handle_t owner,
                                                           ur_mem_handle_t buffer,
                                                           const void *pattern, size_t pattern_size,
                                                           size_t offset, size_t size,
                                                           PLACEMENT_PARAMETERS) {
    RECORD(UR_COMMAND_MEM_BUFFER_FILL, core_enqueue_mem_buffer_fill, buffer, pattern, pattern_size,
           offset, size, UNORDERED);
}
