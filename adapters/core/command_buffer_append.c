// Recording copies, fills and hints: each is its enqueue function, given a node's recorder.
#include "adapters/core/command_buffer.h"

// An enqueue function's last arguments. The placement has what the client gave for them.
#define UNORDERED 0, NULL, NULL

ur_result_t core_command_buffer_append_usm_memcpy_exp(ur_exp_command_buffer_handle_t owner,
                                                      void *to, const void *from, size_t size,
                                                      PLACEMENT_PARAMETERS) {
    node_t node;
    TRY(node_create(owner, &node));
    ur_result_t recorded =
        core_enqueue_usm_memcpy(&node->recorder, false, to, from, size, UNORDERED);
    return node_append(node, PLACEMENT(UR_COMMAND_USM_MEMCPY), recorded);
}

ur_result_t core_command_buffer_append_usm_fill_exp(ur_exp_command_buffer_handle_t owner, void *to,
                                                    const void *pattern, size_t pattern_size,
                                                    size_t size, PLACEMENT_PARAMETERS) {
    node_t node;
    TRY(node_create(owner, &node));
    ur_result_t recorded =
        core_enqueue_usm_fill(&node->recorder, to, pattern_size, pattern, size, UNORDERED);
    return node_append(node, PLACEMENT(UR_COMMAND_USM_FILL), recorded);
}

ur_result_t core_command_buffer_append_usm_prefetch_exp(ur_exp_command_buffer_handle_t owner,
                                                        const void *memory, size_t size,
                                                        ur_usm_migration_flags_t flags,
                                                        PLACEMENT_PARAMETERS) {
    node_t node;
    TRY(node_create(owner, &node));
    ur_result_t recorded =
        core_enqueue_usm_prefetch(&node->recorder, memory, size, flags, UNORDERED);
    return node_append(node, PLACEMENT(UR_COMMAND_USM_PREFETCH), recorded);
}

ur_result_t core_command_buffer_append_usm_advise_exp(ur_exp_command_buffer_handle_t owner,
                                                      const void *memory, size_t size,
                                                      ur_usm_advice_flags_t advice,
                                                      PLACEMENT_PARAMETERS) {
    node_t node;
    TRY(node_create(owner, &node));
    ur_result_t recorded = core_enqueue_usm_advise(&node->recorder, memory, size, advice, NULL);
    return node_append(node, PLACEMENT(UR_COMMAND_USM_ADVISE), recorded);
}

ur_result_t core_command_buffer_append_mem_buffer_copy_exp(ur_exp_command_buffer_handle_t owner,
                                                           ur_mem_handle_t from, ur_mem_handle_t to,
                                                           size_t from_offset, size_t to_offset,
                                                           size_t size, PLACEMENT_PARAMETERS) {
    node_t node;
    TRY(node_create(owner, &node));
    ur_result_t recorded = core_enqueue_mem_buffer_copy(&node->recorder, from, to, from_offset,
                                                        to_offset, size, UNORDERED);
    return node_append(node, PLACEMENT(UR_COMMAND_MEM_BUFFER_COPY), recorded);
}

ur_result_t core_command_buffer_append_mem_buffer_write_exp(ur_exp_command_buffer_handle_t owner,
                                                            ur_mem_handle_t buffer, size_t offset,
                                                            size_t size, const void *from,
                                                            PLACEMENT_PARAMETERS) {
    node_t node;
    TRY(node_create(owner, &node));
    ur_result_t recorded = core_enqueue_mem_buffer_write(&node->recorder, buffer, false, offset,
                                                         size, from, UNORDERED);
    return node_append(node, PLACEMENT(UR_COMMAND_MEM_BUFFER_WRITE), recorded);
}

ur_result_t core_command_buffer_append_mem_buffer_read_exp(ur_exp_command_buffer_handle_t owner,
                                                           ur_mem_handle_t buffer, size_t offset,
                                                           size_t size, void *to,
                                                           PLACEMENT_PARAMETERS) {
    node_t node;
    TRY(node_create(owner, &node));
    ur_result_t recorded =
        core_enqueue_mem_buffer_read(&node->recorder, buffer, false, offset, size, to, UNORDERED);
    return node_append(node, PLACEMENT(UR_COMMAND_MEM_BUFFER_READ), recorded);
}

ur_result_t core_command_buffer_append_mem_buffer_copy_rect_exp(
    ur_exp_command_buffer_handle_t owner, ur_mem_handle_t from, ur_mem_handle_t to,
    ur_rect_offset_t from_origin, ur_rect_offset_t to_origin, ur_rect_region_t region,
    size_t from_row_pitch, size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch,
    PLACEMENT_PARAMETERS) {
    node_t node;
    TRY(node_create(owner, &node));
    ur_result_t recorded = core_enqueue_mem_buffer_copy_rect(
        &node->recorder, from, to, from_origin, to_origin, region, from_row_pitch, from_slice_pitch,
        to_row_pitch, to_slice_pitch, UNORDERED);
    return node_append(node, PLACEMENT(UR_COMMAND_MEM_BUFFER_COPY_RECT), recorded);
}

ur_result_t core_command_buffer_append_mem_buffer_write_rect_exp(
    ur_exp_command_buffer_handle_t owner, ur_mem_handle_t buffer, ur_rect_offset_t buffer_origin,
    ur_rect_offset_t host_origin, ur_rect_region_t region, size_t buffer_row_pitch,
    size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void *host,
    PLACEMENT_PARAMETERS) {
    node_t node;
    TRY(node_create(owner, &node));
    ur_result_t recorded = core_enqueue_mem_buffer_write_rect(
        &node->recorder, buffer, false, buffer_origin, host_origin, region, buffer_row_pitch,
        buffer_slice_pitch, host_row_pitch, host_slice_pitch, host, UNORDERED);
    return node_append(node, PLACEMENT(UR_COMMAND_MEM_BUFFER_WRITE_RECT), recorded);
}

ur_result_t core_command_buffer_append_mem_buffer_read_rect_exp(
    ur_exp_command_buffer_handle_t owner, ur_mem_handle_t buffer, ur_rect_offset_t buffer_origin,
    ur_rect_offset_t host_origin, ur_rect_region_t region, size_t buffer_row_pitch,
    size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void *host,
    PLACEMENT_PARAMETERS) {
    node_t node;
    TRY(node_create(owner, &node));
    ur_result_t recorded = core_enqueue_mem_buffer_read_rect(
        &node->recorder, buffer, false, buffer_origin, host_origin, region, buffer_row_pitch,
        buffer_slice_pitch, host_row_pitch, host_slice_pitch, host, UNORDERED);
    return node_append(node, PLACEMENT(UR_COMMAND_MEM_BUFFER_READ_RECT), recorded);
}

ur_result_t core_command_buffer_append_mem_buffer_fill_exp(ur_exp_command_buffer_handle_t owner,
                                                           ur_mem_handle_t buffer,
                                                           const void *pattern, size_t pattern_size,
                                                           size_t offset, size_t size,
                                                           PLACEMENT_PARAMETERS) {
    node_t node;
    TRY(node_create(owner, &node));
    ur_result_t recorded = core_enqueue_mem_buffer_fill(&node->recorder, buffer, pattern,
                                                        pattern_size, offset, size, UNORDERED);
    return node_append(node, PLACEMENT(UR_COMMAND_MEM_BUFFER_FILL), recorded);
}
