// Runs groups: a plain kernel and one in phases as loops, and the others as a ring of fibres.
#include "adapters/host/executor/fibre.h"
#include "adapters/host/executor/workspace.h"
#include "util/address_sanitizer.h"
#include "util/error.h"
#include "util/float_mode.h"
#include "util/numbers.h"

#include <string.h>

static void describe_launch(const struct executor_launch *launch, struct yoke_host_group *place) {
    place->values = launch->values;
    for (int d = 0; d < 3; d++) {
        place->size[d] = launch->group_size[d];
        place->count[d] = launch->group_count[d];
        place->global_offset[d] = launch->frame.offset[d];
        place->global_size[d] = launch->group_size[d] * launch->group_count[d];
    }
    place->global_size[0] = launch->frame.width;
}

static void move_to_group(struct yoke_host_group *place, size_t number) {
    size_t row = number / place->count[0];
    place->id[0] = number % place->count[0];
    place->id[1] = row % place->count[1];
    place->id[2] = row / place->count[1];
    for (int d = 0; d < 3; d++) {
        place->origin[d] = place->global_offset[d] + place->id[d] * place->size[d];
    }
}

// Sets the extent to the largest box of at most `limit` consecutive groups that starts at the
// current one, and returns how many it has.
static size_t cover_groups(struct yoke_host_group *place, size_t limit) {
    size_t covered = 1;
    bool whole = true;
    for (int d = 0; d < 3; d++) {
        size_t groups = whole ? size_min(place->count[d] - place->id[d], limit / covered) : 1;
        whole = whole && groups == place->count[d];
        covered *= groups;
        size_t start = size_min(place->id[d] * place->size[d], place->global_size[d]);
        place->extent[d] = size_min(groups * place->size[d], place->global_size[d] - start);
    }
    return covered;
}

static size_t fixed_local_span(const struct executor_launch *launch) {
    return align_up(launch->kernel->fixed_local_bytes, LOCAL_ALIGNMENT);
}

static bool runs_as_loops(const struct executor_launch *launch) {
    return launch->kernel->kind == EXECUTOR_PLAIN_KERNEL || launch->kernel->is_in_phases;
}

struct plain_groups {
    const struct executor_workspace *workspace;
    const struct executor_launch *launch;
    size_t first;
    size_t count;
    void *thread; // Its stack pointer, while they run on a workspace's stack.
};

static void loop_over_groups(struct plain_groups groups) {
    const struct executor_kernel *kernel = groups.launch->kernel;
    struct yoke_host_group place;
    describe_launch(groups.launch, &place);
    if (kernel->is_in_phases) {
        place.fixed_local = groups.workspace->local_memory.bytes;
        place.dynamic_local = place.fixed_local + fixed_local_span(groups.launch);
        place.kept = groups.workspace->frames;
    }
    while (groups.count > 0) {
        move_to_group(&place, groups.first);
        size_t covered = cover_groups(&place, kernel->knows_its_group ? 1 : groups.count);
        kernel->code->entry(&place, NULL);
        groups.first += covered;
        groups.count -= covered;
    }
}

ON_FIBRE static void loop_and_leave(void *argument) {
    struct plain_groups *groups = argument;
    loop_over_groups(*groups);
    void *ended = NULL;
    fibre_switch(&ended, groups->thread);
}

static char *stack_top(const struct executor_workspace *workspace) {
    return workspace->stack + workspace->stack_size;
}

static void enter_stack(struct executor_workspace *workspace, void **from, void *to) {
    fibre_enter(from, to, workspace->stack, workspace->stack_size, &workspace->fibre_identity);
}

static void run_plain(struct executor_workspace *workspace, const struct executor_launch *launch,
                      size_t first, size_t count) {
    struct plain_groups groups = {workspace, launch, first, count, NULL};
    if (workspace) {
        enter_stack(workspace, &groups.thread,
                    fibre_prepare(stack_top(workspace), loop_and_leave, &groups));
    } else {
        loop_over_groups(groups);
    }
}

// From the stack's top down to the item's pointer, in whole lines of the cache.
ON_FIBRE static size_t frames_size(const struct item *item) {
    size_t used = (size_t)(item->group->stack_top - (char *)item->stack_pointer);
    return (used + FRAMES_ALIGNMENT - 1) / FRAMES_ALIGNMENT * FRAMES_ALIGNMENT;
}

ON_FIBRE static void widen_frames(struct group *group, size_t stride) {
    for (size_t i = group->item_count - 1; i > 0 && group->frames_stride > 0; i--) {
        memmove(group->frames + i * stride, group->frames + i * group->frames_stride,
                group->frames_stride);
    }
    group->frames_stride = stride;
}

static void run_item(void *argument);

// Puts the item's frames back on the stack, and returns its stack pointer.
ON_FIBRE static void *bring_in(struct item *item) {
    const struct group *group = item->group;
    if (item == &group->thread) {
        return item->stack_pointer;
    }
    if (!item->stack_pointer) {
        return fibre_prepare(group->stack_top, run_item, item);
    }
    size_t size = frames_size(item);
    memcpy(group->stack_top - size, group->frames + item->index * group->frames_stride, size);
    return item->stack_pointer;
}

ON_FIBRE static void *suspend_item(void *argument, void *stack_pointer) {
    struct item *item = argument;
    struct group *group = item->group;
    item->stack_pointer = stack_pointer;
    size_t size = frames_size(item);
    if (size > group->workspace->item_limit) {
        group->has_overflowed = true;
        return group->thread.stack_pointer;
    }
    if (size > group->frames_stride) {
        widen_frames(group, size);
    }
    // The guards around a debugged kernel's arrays do not move with its frames.
    if (__asan_unpoison_memory_region) {
        __asan_unpoison_memory_region(group->stack_top - size, size);
    }
    memcpy(group->frames + item->index * group->frames_stride, group->stack_top - size, size);
    return bring_in(item->next);
}

ON_FIBRE static void *end_item(void *argument, void *stack_pointer) {
    (void)stack_pointer;
    struct item *item = argument;
    item->previous->next = item->next;
    item->next->previous = item->previous;
    return bring_in(item->next);
}

ON_FIBRE static void pass_group_barrier(struct yoke_host_item *place) {
    struct item *item = (struct item *)place;
    fibre_exchange(item, suspend_item, item->group->thread.stack_pointer);
}

ON_FIBRE static void pass_grid_barrier(struct yoke_host_item *place) {
    ((struct item *)place)->group->at_grid_barrier = true;
    pass_group_barrier(place);
}

ON_FIBRE static void run_item(void *argument) {
    struct item *item = argument;
    item->group->code->entry(&item->group->place, &item->place);
    fibre_exchange(item, end_item, item->group->thread.stack_pointer);
}

static size_t group_items(const struct executor_launch *launch) {
    return launch->group_size[0] * launch->group_size[1] * launch->group_size[2];
}

static size_t local_span(const struct executor_launch *launch) {
    return fixed_local_span(launch) + align_up(launch->dynamic_local_bytes, LOCAL_ALIGNMENT);
}

// A kernel in phases runs one group at a time, and keeps its variables where the others have
// frames.
static ur_result_t reserve(struct executor_workspace *workspace,
                           const struct executor_launch *launch, size_t groups) {
    const struct executor_kernel *kernel = launch->kernel;
    if (kernel->is_in_phases) {
        return workspace_reserve(workspace, 1, divide_up(kernel->kept_bytes, workspace->item_limit),
                                 local_span(launch));
    }
    return kernel->kind == EXECUTOR_PLAIN_KERNEL
               ? UR_RESULT_SUCCESS
               : workspace_reserve(workspace, groups, group_items(launch), local_span(launch));
}

// Readies group `number` of the launch in the workspace's place `slot`.
static struct group *start_group(struct executor_workspace *workspace,
                                 const struct executor_launch *launch, size_t slot, size_t number) {
    size_t item_count = group_items(launch);
    struct group *group = (struct group *)workspace->groups.bytes + slot;
    describe_launch(launch, &group->place);
    move_to_group(&group->place, number);
    group->place.fixed_local = (char *)workspace->local_memory.bytes + slot * local_span(launch);
    group->place.dynamic_local = group->place.fixed_local + fixed_local_span(launch);
    group->place.group_barrier = pass_group_barrier;
    group->place.grid_barrier = pass_grid_barrier;
    group->code = launch->kernel->code;
    group->thread.group = group;
    group->has_overflowed = false;
    group->workspace = workspace;
    group->stack_top = stack_top(workspace);
    group->item_count = item_count;
    group->frames = workspace->frames + slot * item_count * workspace->item_limit;
    group->frames_stride = 0;

    struct item *items = (struct item *)workspace->items.bytes + slot * item_count;
    struct item *previous = &group->thread;
    size_t x = 0;
    size_t y = 0;
    size_t z = 0;
    for (size_t i = 0; i < item_count; i++) {
        items[i] = (struct item){
            .place = {{x, y, z}},
            .index = i,
            .previous = previous,
            .group = group,
        };
        previous->next = &items[i];
        previous = &items[i];
        if (++x == launch->group_size[0]) {
            x = 0;
            if (++y == launch->group_size[1]) {
                y = 0;
                z++;
            }
        }
    }
    previous->next = &group->thread;
    group->thread.previous = previous;
    return group;
}

// Runs the group to its next grid barrier or its end.
static ur_result_t advance_group(struct group *group) {
    group->at_grid_barrier = false;
    while (!group->at_grid_barrier && group->thread.next != &group->thread) {
        enter_stack(group->workspace, &group->thread.stack_pointer, bring_in(group->thread.next));
        if (group->has_overflowed) {
            return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES,
                        "an item of %s has more than %zu bytes of stack at a barrier",
                        group->code->symbol, group->workspace->item_limit);
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t run_groups(struct executor_workspace *workspace,
                              const struct executor_launch *launch, size_t first, size_t count) {
    TRY(reserve(workspace, launch, 1));
    if (runs_as_loops(launch)) {
        run_plain(workspace, launch, first, count);
        return UR_RESULT_SUCCESS;
    }
    for (size_t i = 0; i < count; i++) {
        struct group *group = start_group(workspace, launch, 0, first + i);
        do {
            TRY(advance_group(group));
        } while (group->at_grid_barrier);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t executor_run(struct executor_workspace *workspace, const struct executor_launch *launch,
                         size_t first, size_t count) {
    femode_t own_mode = float_mode_reset();
    ur_result_t result = run_groups(workspace, launch, first, count);
    float_mode_restore(own_mode);
    return result;
}

ur_result_t executor_make_resident(struct executor_workspace *workspace,
                                   const struct executor_launch *launch, size_t first,
                                   size_t count) {
    TRY(reserve(workspace, launch, count));
    if (!runs_as_loops(launch)) {
        for (size_t slot = 0; slot < count; slot++) {
            start_group(workspace, launch, slot, first + slot);
        }
    }
    workspace->resident_launch = launch;
    workspace->first_resident = first;
    workspace->resident_count = count;
    workspace->resident_result = UR_RESULT_SUCCESS;
    return UR_RESULT_SUCCESS;
}

static ur_result_t advance_residents(struct executor_workspace *workspace, bool *any_waits) {
    const struct executor_launch *launch = workspace->resident_launch;
    if (runs_as_loops(launch)) {
        run_plain(workspace, launch, workspace->first_resident, workspace->resident_count);
        return UR_RESULT_SUCCESS;
    }
    for (size_t slot = 0; slot < workspace->resident_count; slot++) {
        struct group *group = (struct group *)workspace->groups.bytes + slot;
        TRY(advance_group(group));
        *any_waits |= group->at_grid_barrier;
    }
    return UR_RESULT_SUCCESS;
}

bool executor_step(struct executor_workspace *workspace) {
    if (workspace->resident_count == 0) {
        return false;
    }
    bool any_waits = false;
    femode_t own_mode = float_mode_reset();
    workspace->resident_result = advance_residents(workspace, &any_waits);
    float_mode_restore(own_mode);
    if (!any_waits || workspace->resident_result != UR_RESULT_SUCCESS) {
        workspace->resident_count = 0;
    }
    return workspace->resident_count > 0;
}

ur_result_t executor_step_result(const struct executor_workspace *workspace) {
    return workspace->resident_result;
}
