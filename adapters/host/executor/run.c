// Runs groups: a plain kernel as loops, and one with barriers as a ring of fibres.
#include "adapters/host/executor/fibre.h"
#include "adapters/host/executor/workspace.h"
#include "util/error.h"
#include "util/numbers.h"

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

static void run_plain(const struct executor_launch *launch, size_t first, size_t count) {
    struct yoke_host_group place;
    describe_launch(launch, &place);
    while (count > 0) {
        move_to_group(&place, first);
        size_t covered = cover_groups(&place, launch->kernel->knows_its_group ? 1 : count);
        launch->kernel->code->entry(&place, NULL);
        first += covered;
        count -= covered;
    }
}

ON_FIBRE static void pass_group_barrier(struct yoke_host_item *place) {
    struct item *item = (struct item *)place;
    fibre_switch(&item->stack_pointer, item->next->stack_pointer);
}

ON_FIBRE static void pass_grid_barrier(struct yoke_host_item *place) {
    ((struct item *)place)->group->at_grid_barrier = true;
    pass_group_barrier(place);
}

ON_FIBRE static void run_item(void *argument) {
    struct item *item = argument;
    item->group->code->entry(&item->group->place, &item->place);
    item->previous->next = item->next;
    item->next->previous = item->previous;
    pass_group_barrier(&item->place);
}

static size_t group_items(const struct executor_launch *launch) {
    return launch->group_size[0] * launch->group_size[1] * launch->group_size[2];
}

static size_t fixed_local_span(const struct executor_launch *launch) {
    return align_up(launch->kernel->fixed_local_bytes, LOCAL_ALIGNMENT);
}

static size_t local_span(const struct executor_launch *launch) {
    return fixed_local_span(launch) + align_up(launch->dynamic_local_bytes, LOCAL_ALIGNMENT);
}

// Stacks are whole pages apart, so without this all of their tops would share a few cache sets.
static size_t stack_stagger(size_t index) {
    return index % 64 * 64;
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
    group->stacks_size = item_count * workspace->stack_stride;
    group->stacks = workspace->stacks + slot * group->stacks_size;

    struct item *items = (struct item *)workspace->items.bytes + slot * item_count;
    struct item *previous = &group->thread;
    size_t x = 0;
    size_t y = 0;
    size_t z = 0;
    for (size_t i = 0; i < item_count; i++) {
        char *top = group->stacks + (i + 1) * workspace->stack_stride - stack_stagger(i);
        items[i] = (struct item){
            .place = {{x, y, z}},
            .stack_pointer = fibre_prepare(top, run_item, &items[i]),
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

// Runs the group to its next grid barrier, which gives true, or to its end.
static bool advance_group(struct executor_workspace *workspace, struct group *group) {
    group->at_grid_barrier = false;
    while (!group->at_grid_barrier && group->thread.next != &group->thread) {
        fibre_enter(&group->thread.stack_pointer, group->thread.next->stack_pointer, group->stacks,
                    group->stacks_size, &workspace->fibre_identity);
    }
    return group->at_grid_barrier;
}

ur_result_t executor_run(struct executor_workspace *workspace, const struct executor_launch *launch,
                         size_t first, size_t count) {
    if (launch->kernel->kind == EXECUTOR_PLAIN_KERNEL) {
        run_plain(launch, first, count);
        return UR_RESULT_SUCCESS;
    }
    TRY(workspace_reserve(workspace, 1, group_items(launch), local_span(launch)));
    for (size_t i = 0; i < count; i++) {
        struct group *group = start_group(workspace, launch, 0, first + i);
        while (advance_group(workspace, group)) {
        }
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t executor_make_resident(struct executor_workspace *workspace,
                                   const struct executor_launch *launch, size_t first,
                                   size_t count) {
    if (launch->kernel->kind != EXECUTOR_PLAIN_KERNEL) {
        TRY(workspace_reserve(workspace, count, group_items(launch), local_span(launch)));
        for (size_t slot = 0; slot < count; slot++) {
            start_group(workspace, launch, slot, first + slot);
        }
    }
    workspace->resident_launch = launch;
    workspace->first_resident = first;
    workspace->resident_count = count;
    return UR_RESULT_SUCCESS;
}

bool executor_step(struct executor_workspace *workspace) {
    if (workspace->resident_count == 0) {
        return false;
    }
    bool waiting = false;
    if (workspace->resident_launch->kernel->kind == EXECUTOR_PLAIN_KERNEL) {
        run_plain(workspace->resident_launch, workspace->first_resident, workspace->resident_count);
    } else {
        for (size_t slot = 0; slot < workspace->resident_count; slot++) {
            waiting |= advance_group(workspace, (struct group *)workspace->groups.bytes + slot);
        }
    }
    if (!waiting) {
        workspace->resident_count = 0;
    }
    return waiting;
}
