#include "adapters/host/executor/workspace.h"

#include "adapters/host/executor/fibre.h"
#include "util/error.h"
#include "util/numbers.h"
#include "util/settings.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SMALLEST_STACK ((size_t)16 << 10)
#define LARGEST_STACK ((size_t)1 << 30)

// A guard page costs two of the 65,530 mappings that Linux gives a process, and the program needs
// its own share. Stacks beyond this many go without.
#define GUARD_LIMIT 8192
static atomic_size_t guards_in_use;

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

ur_result_t executor_workspace_create(struct executor_workspace **workspace) {
    struct executor_workspace *created = calloc(1, sizeof(*created));
    if (!created) {
        return fail_out_of_memory();
    }
    size_t stack = size_min(size_max(setting_number(SETTING_YOKE_HOST_ITEM_STACK), SMALLEST_STACK),
                            LARGEST_STACK);
    created->stack_stride = align_up(stack, page_size()) + page_size();
    *workspace = created;
    return UR_RESULT_SUCCESS;
}

static void unmap_stacks(struct executor_workspace *workspace) {
    if (workspace->stacks) {
        munmap(workspace->stacks, workspace->stack_count * workspace->stack_stride);
        atomic_fetch_sub(&guards_in_use, workspace->guard_count);
    }
    workspace->stacks = NULL;
    workspace->stack_count = 0;
    workspace->guard_count = 0;
}

void executor_workspace_destroy(struct executor_workspace *workspace) {
    unmap_stacks(workspace);
    fibre_forget(workspace->fibre_identity);
    free(workspace->groups.bytes);
    free(workspace->items.bytes);
    free(workspace->local_memory.bytes);
    free(workspace);
}

static void guard_stacks(struct executor_workspace *workspace) {
    while (workspace->guard_count < workspace->stack_count) {
        char *guard = workspace->stacks + workspace->guard_count * workspace->stack_stride;
        if (atomic_fetch_add(&guards_in_use, 1) >= GUARD_LIMIT ||
            mprotect(guard, page_size(), PROT_NONE) != 0) {
            atomic_fetch_sub(&guards_in_use, 1);
            return;
        }
        workspace->guard_count++;
    }
}

static ur_result_t reserve_stacks(struct executor_workspace *workspace, size_t count) {
    if (count <= workspace->stack_count) {
        return UR_RESULT_SUCCESS;
    }
    unmap_stacks(workspace);
    size_t size = count * workspace->stack_stride;
    char *stacks = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stacks == MAP_FAILED) {
        return fail(UR_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                    "cannot map %zu bytes of stacks for %zu work-items: %s", size, count,
                    strerror(errno));
    }
    // Most items touch one page, and a huge one would make all of their stacks resident.
    madvise(stacks, size, MADV_NOHUGEPAGE);
    workspace->stacks = stacks;
    workspace->stack_count = count;
    guard_stacks(workspace);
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
    return reserve_stacks(workspace, groups * items_each);
}
