// Blocks and their mirrors.
#include "spaces/allocator.h"
#include "spaces/view.h"

static yoke_status_t create(yoke_block_t *block, yoke_place_t *place, yoke_space_t space,
                            yoke_type_t type, yoke_sizes_t extents, bool zeroed) {
    struct allocation wanted = {
        .alignment = type.alignment, .space = space, .place = place, .blocks = 1};
    yoke_view_t view;
    TRY(view_lay_out(&view, type, extents, &wanted.size));
    TRY(allocate(&wanted, zeroed));
    view.data = wanted.start;
    *block = (yoke_block_t){view, wanted.space};
    return YOKE_OK;
}

static yoke_status_t find_memory(const yoke_block_t *block, struct allocation *memory) {
    if (!block) {
        return fail_null("the block");
    }
    if (!block->view.data) {
        return fail_invalid("the block has not been created, or has been destroyed");
    }
    return allocation_at(block->view.data, true, memory);
}

yoke_status_t yoke_block_create_(yoke_block_t *block, yoke_space_t space, yoke_type_t type,
                                 yoke_sizes_t extents) {
    return block ? create(block, yoke_here(), space, type, extents, true) : fail_null("the block");
}

yoke_status_t yoke_block_reinit_(yoke_block_t *block, yoke_sizes_t extents) {
    struct allocation old;
    TRY(find_memory(block, &old));
    TRY(create(block, old.place, old.space, block->view.type, extents, true));
    return deallocate(old.start, true);
}

yoke_status_t(yoke_block_clone)(yoke_block_t *clone, yoke_space_t space, yoke_view_t from) {
    if (!clone) {
        return fail_null("the clone");
    }
    yoke_block_t created;
    TRY(create(&created, yoke_here(), space, from.type,
               YOKE_SIZES_(from.extent[0], from.extent[1], from.extent[2]), false));
    yoke_status_t status = yoke_deep_copy(created.view, from);
    if (status == YOKE_OK) {
        *clone = created;
    } else {
        deallocate(created.view.data, true);
    }
    return status;
}

yoke_status_t(yoke_block_mirror)(yoke_block_t *mirror, const yoke_block_t *block) {
    struct allocation memory;
    TRY(find_memory(block, &memory));
    if (!mirror) {
        return fail_null("the mirror");
    }
    if (!allocation_is_reachable(&memory, yoke_host())) {
        return (yoke_block_clone)(mirror, YOKE_HOST, block->view);
    }
    TRY(allocation_settle(&memory, NULL));
    TRY(allocation_share(memory.start));
    *mirror = *block;
    return YOKE_OK;
}

yoke_status_t yoke_block_destroy(yoke_block_t *block) {
    if (!block || !block->view.data) {
        return YOKE_OK;
    }
    void *data = block->view.data;
    *block = (yoke_block_t){0};
    return deallocate(data, true);
}
