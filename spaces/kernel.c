#include "spaces/kernel.h"

#include "spaces/view.h"

#include <stdlib.h>
#include <string.h>
#include <yoke/extensions.h>

static _Thread_local size_t last_group_size;

// A site holds only a number, so nothing points into a library that the program may unload.
static size_t slot_of(yoke_site_t_ *site) {
    static atomic_size_t slots_given;
    size_t slot = __atomic_load_n(&site->slot, __ATOMIC_RELAXED);
    if (slot != 0) {
        return slot;
    }
    size_t fresh = ++slots_given;
    return __atomic_compare_exchange_n(&site->slot, &slot, fresh, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED)
               ? fresh
               : slot;
}

// The texts that a call builds from, besides its site's. `texts` has room for all.
static size_t list_sources(const struct recipe *recipe, const char **texts) {
    const yoke_call_t_ *call = recipe->call;
    size_t count = 0;
    for (size_t i = 0; i < call->argument_count; i++) {
        if (call->arguments[i].role == YOKE_ROLE_SOURCE_) {
            texts[count++] = ((const yoke_source_t *)call->arguments[i].value)->text;
        }
    }
    if (recipe->kernels) {
        texts[count++] = recipe->kernels->text;
    }
    return count;
}

static const struct kernel *find(const yoke_place_t *place, const struct recipe *recipe) {
    INVARIANT(MUTEX_IS_MINE(&place->build_lock) || MUTEX_IS_MINE(&place->launch_lock));
    const char *texts[MAX_ARGUMENTS + 1];
    size_t count = list_sources(recipe, texts);
    size_t slot = slot_of(recipe->call->site);
    const struct kernel *kernel = slot < place->kernels.count ? place->kernels.items[slot] : NULL;
    while (kernel && (kernel->starts_at_zero != recipe->starts_at_zero ||
                      (count > 0 && memcmp(kernel->sources, texts, count * sizeof *texts) != 0))) {
        kernel = kernel->next;
    }
    return kernel;
}

static yoke_status_t fail_to_build(const yoke_place_t *place, ur_program_handle_t program,
                                   ur_result_t result) {
    error_record_runtime(place->info.adapter, result, "building the kernel");
    size_t size = 0;
    urProgramGetBuildInfo(program, place->info.device, UR_PROGRAM_BUILD_INFO_LOG, 0, NULL, &size);
    char *log = result == UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE && size > 1 ? malloc(size) : NULL;
    if (log && urProgramGetBuildInfo(program, place->info.device, UR_PROGRAM_BUILD_INFO_LOG, size,
                                     log, NULL) == UR_RESULT_SUCCESS) {
        error_record(result, 0, "the code does not compile for %s:\n%s", place->info.selector, log);
    }
    free(log);
    return result;
}

static yoke_status_t compile(const yoke_place_t *place, const char *text, const char *name,
                             ur_kernel_handle_t *handle) {
    yoke_program_source_t source = {.stype = YOKE_STRUCTURE_TYPE_PROGRAM_SOURCE,
                                    .pFileName = "libyoke"};
    const ur_program_properties_t properties = {.stype = UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES,
                                                .pNext = &source};
    ur_context_handle_t context = place->info.context;
    ur_program_handle_t program;
    TRY(place_status(place,
                     urProgramCreateWithIL(context, text, strlen(text), &properties, &program),
                     "creating a program from portable source"));
    ur_result_t built = urProgramBuild(context, program, NULL);
    yoke_status_t status =
        built == UR_RESULT_SUCCESS
            ? place_status(place, urKernelCreate(program, name, handle), "finding the kernel")
            : fail_to_build(place, program, built);
    urProgramRelease(program);
    return status;
}

static yoke_status_t configure(const yoke_place_t *place, struct kernel *kernel) {
    const ur_bool_t follows_pointers = true;
    TRY(place_status(place,
                     urKernelSetExecInfo(kernel->handle, UR_KERNEL_EXEC_INFO_USM_INDIRECT_ACCESS,
                                         sizeof follows_pointers, NULL, &follows_pointers),
                     "letting the kernel follow pointers"));
    return place_status(place,
                        urKernelGetGroupInfo(kernel->handle, place->info.device,
                                             UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE, sizeof(size_t),
                                             &kernel->max_group_size, NULL),
                        "querying the kernel");
}

static yoke_status_t remember(yoke_place_t *place, size_t slot, struct kernel *kernel) {
    SCOPED_LOCK(&place->launch_lock);
    while (place->kernels.count <= slot && ARRAY_PUSH(&place->kernels, NULL)) {
    }
    bool has_room = slot < place->kernels.count;
    if (has_room) {
        kernel->next = place->kernels.items[slot];
        place->kernels.items[slot] = kernel;
    }
    return has_room ? YOKE_OK : fail_out_of_memory();
}

static void destroy(struct kernel *kernel) {
    if (kernel->handle) {
        urKernelRelease(kernel->handle);
    }
    free(kernel);
}

static yoke_status_t build(yoke_place_t *place, const struct recipe *recipe) {
    const char *texts[MAX_ARGUMENTS + 1];
    size_t count = list_sources(recipe, texts);
    struct kernel *kernel = calloc(1, sizeof *kernel + count * sizeof *texts);
    if (!kernel) {
        return fail_out_of_memory();
    }
    memcpy(kernel->sources, texts, count * sizeof *texts);
    kernel->starts_at_zero = recipe->starts_at_zero;
    struct written_source source;
    yoke_status_t status = source_write(recipe, place_is_cpu(place), &source);
    if (status == YOKE_OK) {
        status = compile(place, source.text, source.kernel, &kernel->handle);
        free(source.text);
    }
    status = status == YOKE_OK ? configure(place, kernel) : status;
    status = status == YOKE_OK ? remember(place, slot_of(recipe->call->site), kernel) : status;
    if (status != YOKE_OK) {
        destroy(kernel);
    } else {
        keep_until_exit(kernel->handle);
    }
    return status;
}

yoke_status_t kernel_acquire(yoke_place_t *place, const struct recipe *recipe,
                             const struct kernel **kernel) {
    mutex_lock(&place->launch_lock);
    *kernel = find(place, recipe);
    if (*kernel) {
        return YOKE_OK;
    }
    mutex_unlock(&place->launch_lock);

    mutex_lock(&place->build_lock);
    yoke_status_t status = find(place, recipe) ? YOKE_OK : build(place, recipe);
    mutex_unlock(&place->build_lock);
    return status == YOKE_OK ? kernel_acquire(place, recipe, kernel)
                             : source_blame(recipe->call, status);
}

yoke_status_t kernel_release(yoke_place_t *place, const struct recipe *recipe,
                             yoke_status_t status) {
    mutex_unlock(&place->launch_lock);
    return source_blame(recipe->call, status);
}

static yoke_status_t set_view(const yoke_place_t *place, ur_kernel_handle_t kernel,
                              const yoke_argument_t *argument, uint32_t index) {
    const yoke_view_t *view = argument->value;
    if (view->type.scalar != argument->scalar || view->type.size != argument->size) {
        return fail_invalid("%s is passed as %s (%zu bytes), and holds %s (%zu bytes)",
                            argument->name, argument->type, argument->size,
                            scalar_name(view->type.scalar), view->type.size);
    }
    size_t shape[2][3];
    memcpy(shape[0], view->extent, sizeof view->extent);
    memcpy(shape[1], view->stride, sizeof view->stride);
    TRY(place_status(place, urKernelSetArgPointer(kernel, index, NULL, view->data),
                     argument->name));
    return place_status(place, urKernelSetArgValue(kernel, index + 1, sizeof shape, NULL, shape),
                        argument->name);
}

yoke_status_t kernel_set_arguments(const yoke_place_t *place, const struct kernel *kernel,
                                   const yoke_call_t_ *call, uint32_t *next) {
    ASSERT_LOCKED(&place->launch_lock);
    static const uint64_t zero;
    ur_kernel_handle_t handle = kernel->handle;
    uint32_t index = 0;
    for (size_t i = 0; i < call->argument_count; i++) {
        const yoke_argument_t *argument = &call->arguments[i];
        ur_result_t result = UR_RESULT_SUCCESS;
        void *pointer;
        switch (argument->role) {
        case YOKE_ROLE_SOURCE_:
            break;
        case YOKE_ROLE_VIEW_:
            TRY(set_view(place, handle, argument, index));
            index += 2;
            break;
        case YOKE_ROLE_POINTER_:
        case YOKE_ROLE_CONST_POINTER_:
            memcpy(&pointer, argument->value, sizeof pointer);
            result = urKernelSetArgPointer(handle, index++, NULL, pointer);
            break;
        case YOKE_ROLE_LOCAL_:
            result = urKernelSetArgLocal(handle, index++, argument->size, NULL);
            break;
        default:
            result =
                urKernelSetArgValue(handle, index++, argument->size, NULL,
                                    argument->role == YOKE_ROLE_SUM_ ? &zero : argument->value);
        }
        TRY(place_status(place, result, argument->name));
    }
    *next = index;
    return YOKE_OK;
}

yoke_status_t kernel_set_bounds(const yoke_place_t *place, const struct kernel *kernel,
                                uint32_t index, const struct bounds *bounds,
                                const struct recipe *recipe) {
    int64_t counts[] = {bounds->of[0].count, bounds->of[1].count, bounds->of[2].count};
    const void *value = recipe->starts_at_zero ? (const void *)counts : bounds;
    size_t each = recipe->starts_at_zero ? sizeof *counts : sizeof *bounds->of;
    return place_status(
        place, urKernelSetArgValue(kernel->handle, index, recipe->dimensions * each, NULL, value),
        "passing the range");
}

yoke_status_t kernel_submit(const yoke_place_t *place, const struct kernel *kernel,
                            unsigned dimensions, const size_t *size, const size_t *group_size,
                            bool cooperative) {
    ASSERT_LOCKED(&place->launch_lock);
    static const ur_kernel_launch_property_t together = {
        .id = UR_KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE, .value.cooperative = 1};
    size_t items = group_size != NULL;
    for (unsigned d = 0; group_size && d < dimensions; d++) {
        items *= group_size[d];
    }
    last_group_size = items;
    return place_status(place,
                        urEnqueueKernelLaunch(place->info.queue, kernel->handle, dimensions, NULL,
                                              size, group_size, cooperative,
                                              cooperative ? &together : NULL, 0, NULL, NULL),
                        "launching");
}

size_t kernel_loop_group_size(const yoke_place_t *place, const struct kernel *kernel) {
    size_t wished = place->loop_group_size;
    return size_min(wished > 0 ? wished : DEFAULT_GROUP_SIZE,
                    size_min(kernel->max_group_size, place->limits.group_sizes[0]));
}

void kernel_release_all(yoke_place_t *place) {
    for (size_t slot = 0; slot < place->kernels.count; slot++) {
        for (struct kernel *kernel; (kernel = place->kernels.items[slot]);) {
            place->kernels.items[slot] = kernel->next;
            destroy(kernel);
        }
    }
    ARRAY_DEINIT(&place->kernels);
}

yoke_status_t yoke_set_group_size(yoke_place_t *place, size_t items) {
    TRY(place ? place_start(place) : fail_null("the place"));
    if (!place_is_cpu(place) && items > place->limits.group_sizes[0]) {
        return fail(UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE,
                    "a group on %s has at most %zu items, not %zu", place->info.selector,
                    place->limits.group_sizes[0], items);
    }
    place->loop_group_size = items;
    return YOKE_OK;
}

size_t yoke_last_group_size(void) {
    return last_group_size;
}
