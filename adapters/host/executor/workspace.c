#include "adapters/host/executor/workspace.h"

#include "adapters/host/executor/fibre.h"
#include "util/error.h"
#include "util/numbers.h"
#include "util/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SMALLEST_STACK ((size_t)16 << 10)
#define LARGEST_STACK ((size_t)1 << 30)

// What a kernel may use beyond that while it runs: as much as a thread usually has.
#define RUNNING_STACK ((size_t)8 << 20)
// A multiple of every page size.
#define GUARD_SIZE ((size_t)64 << 10)

static ur_result_t map(size_t size, char **bytes) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (pages == MAP_FAILED) {
        return fail(UR_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                    "cannot map %zu bytes for the stacks of work-items: %s", size, strerror(errno));
    }
    // Few pages are touched, and a huge one would make many resident.
    madvise(pages, size, MADV_NOHUGEPAGE);
    *bytes = pages;
    return UR_RESULT_SUCCESS;
}

ur_result_t executor_workspace_create(struct executor_workspace **workspace) {
    struct executor_workspace *created = calloc(1, sizeof(*created));
    if (!created) {
        return fail_out_of_memory();
    }
    size_t limit = size_min(size_max(setting_number(SETTING_YOKE_HOST_ITEM_STACK), SMALLEST_STACK),
                            LARGEST_STACK);
    created->item_limit = align_up(limit, FRAMES_ALIGNMENT);
    created->stack_size = GUARD_SIZE + RUNNING_STACK + created->item_limit;
    ur_result_t result = map(created->stack_size, &created->stack);
    if (result == UR_RESULT_SUCCESS && mprotect(created->stack, GUARD_SIZE, PROT_NONE) != 0) {
        result = fail_out_of_memory();
    }
    if (result != UR_RESULT_SUCCESS) {
        executor_workspace_destroy(created);
        return result;
    }
    *workspace = created;
    return UR_RESULT_SUCCESS;
}

static void unmap_frames(struct executor_workspace *workspace) {
    if (workspace->frames) {
        munmap(workspace->frames, workspace->frames_size);
    }
    workspace->frames = NULL;
    workspace->frames_size = 0;
}

void executor_workspace_destroy(struct executor_workspace *workspace) {
    if (workspace->stack) {
        munmap(workspace->stack, workspace->stack_size);
    }
    unmap_frames(workspace);
    fibre_forget(workspace->fibre_identity);
    free(workspace->groups.bytes);
    free(workspace->items.bytes);
    free(workspace->local_memory.bytes);
    free(workspace);
}

static ur_result_t reserve_frames(struct executor_workspace *workspace, size_t items) {
    size_t size = items * workspace->item_limit;
    if (size > workspace->frames_size) {
        unmap_frames(workspace);
        TRY(map(size, &workspace->frames));
        workspace->frames_size = size;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t reserve_block(struct growing_block *block, size_t size) {
    if (block->bytes && size <= block->size) {
        return UR_RESULT_SUCCESS;
    }
    free(block->bytes);
    block->size = align_up(size_max(size, 1), LOCAL_ALIGNMENT);
    block->bytes = aligned_alloc(LOCAL_ALIGNMENT, block->size);
    return block->bytes ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

ur_result_t workspace_reserve(struct executor_workspace *workspace, size_t groups,
                              size_t items_each, size_t local_bytes_each) {
    workspace->resident_count = 0;
    TRY(reserve_block(&workspace->groups, groups * sizeof(struct group)));
    TRY(reserve_block(&workspace->items, groups * items_each * sizeof(struct item)));
    TRY(reserve_block(&workspace->local_memory, groups * local_bytes_each));
    return reserve_frames(workspace, groups * items_each);
}
