#include "spaces/kernel.h"

#include "spaces/address_spaces.h"
#include "spaces/body.h"
#include "spaces/check_record.h"
#include "spaces/checks.h"
#include "spaces/debugging.h"
#include "spaces/formats.h"
#include "spaces/names.h"
#include "spaces/program_macros.h"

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

static bool is_built_from(const struct kernel *kernel, const char *const *texts) {
    size_t at = 0;
    for (; *texts && at < kernel->sources.size; texts++) {
        if (strcmp(kernel->sources.data + at, *texts) != 0) {
            return false;
        }
        at += strlen(*texts) + 1;
    }
    return !*texts && at == kernel->sources.size;
}

static struct kernel *find(const yoke_place_t *place, const struct recipe *recipe,
                           const char *const *texts) {
    INVARIANT(MUTEX_IS_MINE(&place->build_lock) || MUTEX_IS_MINE(&place->launch_lock));
    size_t slot = slot_of(recipe->call->site);
    struct kernel *kernel = slot < place->kernels.count ? place->kernels.items[slot] : NULL;
    while (kernel &&
           (kernel->starts_at_zero != recipe->starts_at_zero || !is_built_from(kernel, texts))) {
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
        names_restore(log);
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
    if (kernel->has_checks) {
        uint32_t count;
        TRY(place_status(
            place,
            urKernelGetInfo(kernel->handle, UR_KERNEL_INFO_NUM_ARGS, sizeof count, &count, NULL),
            "counting the kernel's parameters"));
        kernel->record_index = count - 1;
    }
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
    text_deinit(&kernel->sources);
    free(kernel);
}

// Positions are in the cache's key, so with them an edit anywhere above would compile all again.
// Only code that tells its position gets them unasked.
static yoke_status_t write_and_compile(const yoke_place_t *place, const struct recipe *recipe,
                                       struct spelling spelling, struct kernel *kernel) {
    struct written_source source;
    TRY(source_write(recipe, place_is_cpu(place), spelling, &source));
    kernel->has_checks = checks_are_in(source.text);
    if (!spelling.with_positions && (kernel->has_checks || strstr(source.text, "__LINE__") ||
                                     strstr(source.text, "__FILE__"))) {
        free(source.text);
        spelling.with_positions = true;
        return write_and_compile(place, recipe, spelling, kernel);
    }
    SCOPED_TEXT(inferred);
    SCOPED_TEXT(text);
    formats_make_portable(source.text);
    if (spelling.infers_spaces) {
        address_spaces_infer(source.text, &inferred);
    }
    checks_add(spelling.infers_spaces ? text_string(&inferred) : source.text, &text);
    free(source.text);
    return text.failed || inferred.failed
               ? fail_out_of_memory()
               : compile(place, text.data, source.kernel, &kernel->handle);
}

static bool has_macros(const char *const *texts) {
    bool has = false;
    for (; *texts && !has; texts++) {
        has = text_has_macros(*texts);
    }
    return has;
}

static bool is_mistake(yoke_status_t status) {
    return status == UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE;
}

static yoke_status_t try_spellings(const yoke_place_t *place, const struct recipe *recipe,
                                   bool expands_macros, struct kernel *kernel) {
    struct spelling spelling = {.with_positions = is_debugging(), .expands_macros = expands_macros};
    yoke_status_t status = write_and_compile(place, recipe, spelling, kernel);
    if (is_mistake(status) && (place->device->backend == UR_BACKEND_OPENCL ||
                               place->device->backend == UR_BACKEND_LEVEL_ZERO)) {
        spelling.infers_spaces = true;
        status = write_and_compile(place, recipe, spelling, kernel);
    }
    return status;
}

// Either form of the code may be the one that was meant.
static yoke_status_t explain_mistake(const yoke_place_t *place, const struct recipe *recipe,
                                     bool expands_macros, struct kernel *kernel) {
    struct spelling spelling = {.with_positions = true, .expands_macros = expands_macros};
    yoke_status_t status = write_and_compile(place, recipe, spelling, kernel);
    if (!expands_macros || !is_mistake(status)) {
        return status;
    }
    const struct error expanded = *error_last();
    spelling.expands_macros = false;
    status = write_and_compile(place, recipe, spelling, kernel);
    return is_mistake(status) ? fail(status, "%.2000s\nWith the program's macros expanded, %s",
                                     yoke_error(), expanded.message)
                              : status;
}

// The code as it is written comes before its expansion, since a macro of the program may have the
// name of one of its variables.
static yoke_status_t make_handle(const yoke_place_t *place, const struct recipe *recipe,
                                 const char *const *texts, struct kernel *kernel) {
    const struct error earlier = *error_last();
    const struct spelling for_debugger = {.with_positions = true, .keeps_names = true};
    yoke_status_t status = is_debugging() && place == yoke_host()
                               ? write_and_compile(place, recipe, for_debugger, kernel)
                               : UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE;
    status = is_mistake(status) ? try_spellings(place, recipe, false, kernel) : status;
    bool expands = is_mistake(status) && has_macros(texts);
    status = expands ? try_spellings(place, recipe, true, kernel) : status;
    if (status == YOKE_OK) {
        *error_last() = earlier;
    }
    return is_mistake(status) ? explain_mistake(place, recipe, expands, kernel) : status;
}

static yoke_status_t build(yoke_place_t *place, const struct recipe *recipe,
                           const char *const *texts) {
    struct kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel) {
        return fail_out_of_memory();
    }
    const char *own = recipe->call->site->source.text;
    kernel->starts_at_zero = recipe->starts_at_zero;
    kernel->is_uneven = code_has_loop(own);
    for (const char *const *text = texts; *text; text++) {
        text_append(&kernel->sources, *text, strlen(*text) + 1);
        kernel->is_uneven |= code_has_loop(*text);
    }
    if (recipe->kernels) {
        parameters_read(texts, own, kernel->parameters);
    }
    yoke_status_t status =
        kernel->sources.failed ? fail_out_of_memory() : make_handle(place, recipe, texts, kernel);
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
                             struct kernel **kernel) {
    const char *texts[MAX_TEXTS];
    TRY(source_blame(recipe->call, source_list_texts(recipe, texts)));
    mutex_lock(&place->launch_lock);
    *kernel = find(place, recipe, texts);
    if (*kernel) {
        return YOKE_OK;
    }
    mutex_unlock(&place->launch_lock);

    mutex_lock(&place->build_lock);
    yoke_status_t status = find(place, recipe, texts) ? YOKE_OK : build(place, recipe, texts);
    mutex_unlock(&place->build_lock);
    return status == YOKE_OK ? kernel_acquire(place, recipe, kernel)
                             : source_blame(recipe->call, status);
}

yoke_status_t kernel_release(yoke_place_t *place, const struct recipe *recipe,
                             yoke_status_t status) {
    mutex_unlock(&place->launch_lock);
    yoke_status_t checked = check_record_collect(place);
    return checked != YOKE_OK ? checked : source_blame(recipe->call, status);
}

yoke_status_t kernel_enqueue(const yoke_place_t *place, const struct kernel *kernel,
                             unsigned dimensions, const size_t *size, const size_t *group_size,
                             bool cooperative) {
    ASSERT_LOCKED(&place->launch_lock);
    static const ur_kernel_launch_property_t together = {
        .id = UR_KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE, .value.cooperative = 1};
    TRY(kernel->has_checks ? check_record_pass(place, kernel->handle, kernel->record_index)
                           : YOKE_OK);
    return place_status(place,
                        urEnqueueKernelLaunch(yoke_stream_here()->queue, kernel->handle, dimensions,
                                              NULL, size, group_size, cooperative,
                                              cooperative ? &together : NULL, 0, NULL, NULL),
                        "launching");
}

yoke_status_t kernel_submit(const yoke_place_t *place, const struct kernel *kernel,
                            unsigned dimensions, const size_t *size, const size_t *group_size,
                            bool cooperative) {
    size_t items = group_size != NULL;
    for (unsigned d = 0; group_size && d < dimensions; d++) {
        items *= group_size[d];
    }
    last_group_size = items;
    return kernel_enqueue(place, kernel, dimensions, size, group_size, cooperative);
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
