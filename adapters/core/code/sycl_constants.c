#include "adapters/core/code/sycl_constants.h"

#include "adapters/core/memory/copy.h"
#include "adapters/core/storage/buffer.h"

#include <string.h>

struct placed_constant {
    struct sycl_constant constant;
    struct blob *spirv; // Held.
};

struct variant {
    uint32_t member;
    struct text values;
    ur_program_handle_t program;
    struct ARRAY_OF(ur_kernel_handle_t) kernels;
};

struct variable_address {
    uint32_t member;
    const char *name; // In `indirect_variables`.
    uint64_t address;
};

struct sycl_constants {
    struct ARRAY_OF(struct placed_constant) placed;
    struct text default_values;
    struct text surplus_kernels;
    struct text scratch_kernels;
    struct text indirect_variables;
    struct text direct_variables;

    struct mutex lock; // Guards the rest. As a program's, it is held during a build.
    struct ARRAY_OF(struct variant) variants;
    struct ARRAY_OF(struct variable_address) addresses;
    // libsycl never writes to a buffer of values, so each is read once.
    ur_mem_handle_t last_buffer; // Held, or null.
    struct text last_values;
};

static void append(struct text *to, const struct text *from) {
    text_append(to, text_string(from), from->size);
}

// Appends all but the constants themselves.
static ur_result_t extend(ur_program_handle_t program, const struct sycl_image *more) {
    if (!program->sycl_constants) {
        program->sycl_constants = calloc(1, sizeof *program->sycl_constants);
    }
    struct sycl_constants *all = program->sycl_constants;
    if (!all) {
        return fail_out_of_memory();
    }
    append(&all->default_values, &more->default_values);
    append(&all->surplus_kernels, &more->surplus_kernels);
    append(&all->scratch_kernels, &more->scratch_kernels);
    append(&all->indirect_variables, &more->indirect_variables);
    append(&all->direct_variables, &more->direct_variables);
    return all->default_values.failed || all->surplus_kernels.failed ||
                   all->scratch_kernels.failed || all->indirect_variables.failed ||
                   all->direct_variables.failed
               ? fail_out_of_memory()
               : UR_RESULT_SUCCESS;
}

// For a constant of the buffer that was appended last, which has `buffer_size` bytes.
static ur_result_t place(struct sycl_constants *all, struct placed_constant placed,
                         size_t buffer_size) {
    placed.constant.offset += all->default_values.size - buffer_size;
    if (!ARRAY_PUSH(&all->placed, placed)) {
        return fail_out_of_memory();
    }
    placed.spirv->holds++;
    return UR_RESULT_SUCCESS;
}

ur_result_t sycl_constants_add(ur_program_handle_t program, const struct sycl_image *image,
                               struct blob *spirv) {
    if (image->default_values.size == 0) {
        return UR_RESULT_SUCCESS;
    }
    TRY(extend(program, image));
    struct binary binary = blob_binary(spirv);
    ARRAY_FOR_EACH(constant, &image->constants) {
        // The optimizer may have removed its every use.
        size_t size = binary_spirv_constant_size(&binary, constant->id);
        if (size > 0) {
            ur_specialization_constant_info_t value = {constant->id, constant->size, NULL};
            TRY(constant_check(&value, size));
            TRY(place(program->sycl_constants, (struct placed_constant){*constant, spirv},
                      image->default_values.size));
        }
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t sycl_constants_merge(ur_program_handle_t program, ur_program_handle_t input) {
    const struct sycl_constants *more = input->sycl_constants;
    if (!more) {
        return UR_RESULT_SUCCESS;
    }
    TRY(extend(program, &(struct sycl_image){.default_values = more->default_values,
                                             .surplus_kernels = more->surplus_kernels,
                                             .scratch_kernels = more->scratch_kernels,
                                             .indirect_variables = more->indirect_variables,
                                             .direct_variables = more->direct_variables}));
    ARRAY_FOR_EACH(placed, &more->placed) {
        TRY(place(program->sycl_constants, *placed, more->default_values.size));
    }
    return UR_RESULT_SUCCESS;
}

static void variant_deinit(struct variant *variant) {
    ARRAY_FOR_EACH(kernel, &variant->kernels) {
        core_kernel_release(*kernel);
    }
    if (variant->program) {
        core_program_release(variant->program);
    }
    ARRAY_DEINIT(&variant->kernels);
    text_deinit(&variant->values);
}

void sycl_constants_destroy(struct sycl_constants *constants) {
    if (!constants) {
        return;
    }
    ARRAY_FOR_EACH(variant, &constants->variants) {
        variant_deinit(variant);
    }
    ARRAY_FOR_EACH(placed, &constants->placed) {
        blob_drop(placed->spirv);
    }
    if (constants->last_buffer) {
        buffer_drop(constants->last_buffer);
    }
    ARRAY_DEINIT(&constants->variants);
    ARRAY_DEINIT(&constants->placed);
    ARRAY_DEINIT(&constants->addresses);
    text_deinit(&constants->default_values);
    text_deinit(&constants->surplus_kernels);
    text_deinit(&constants->scratch_kernels);
    text_deinit(&constants->indirect_variables);
    text_deinit(&constants->direct_variables);
    text_deinit(&constants->last_values);
    free(constants);
}

// The list's own copy of the name, or null.
static const char *find_name(const struct text *names, const char *name) {
    for (size_t at = 0; at < names->size; at += strlen(names->data + at) + 1) {
        if (strcmp(names->data + at, name) == 0) {
            return names->data + at;
        }
    }
    return NULL;
}

static bool may_use(ur_kernel_handle_t kernel, const char *variable) {
    ARRAY_FOR_EACH(part, &kernel->first->code->parts) {
        struct binary binary = blob_binary(part->binary);
        if (binary_spirv_kernel_may_use(&binary, kernel->name, variable)) {
            return true;
        }
    }
    return false;
}

ur_result_t sycl_constants_prepare_kernel(ur_kernel_handle_t kernel) {
    const struct sycl_constants *constants = kernel->program->sycl_constants;
    if (!constants) {
        return UR_RESULT_SUCCESS;
    }
    struct constant_passing *passing = &kernel->passing;
    passing->has_surplus = find_name(&constants->surplus_kernels, kernel->name) != NULL;
    passing->uses_constants = may_use(kernel, NULL);
    const struct text *names = &constants->direct_variables;
    for (size_t at = 0; passing->uses_constants && at < names->size;
         at += strlen(names->data + at) + 1) {
        passing->uses_direct_variables |= may_use(kernel, names->data + at);
    }
    kernel->needs_constants_step = passing->has_surplus || passing->uses_constants;

    struct signature *signature = &kernel->signature;
    if (passing->has_surplus && signature->count != PARAMETER_COUNT_UNKNOWN) {
        passing->sizes = calloc(signature->count + 1, sizeof *passing->sizes);
        if (!passing->sizes) {
            return fail_out_of_memory();
        }
        if (signature->sizes) {
            memcpy(passing->sizes, signature->sizes, signature->count * sizeof *passing->sizes);
        }
        signature->sizes = passing->sizes;
        signature->count++;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t sycl_constants_check_access(ur_program_handle_t program, const char *variable) {
    const struct sycl_constants *constants = program->sycl_constants;
    if (constants && find_name(&constants->direct_variables, variable)) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION,
                    "%s has device_image_scope in an image with specialization constants, where "
                    "libsycl would copy another instance than the kernels use; build with "
                    "-fsycl-device-code-split=per_kernel, or take that property off",
                    variable);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t write_address(const struct variant *variant,
                                 const struct variable_address *variable) {
    if (variant->member != variable->member) {
        return UR_RESULT_SUCCESS;
    }
    ur_context_handle_t context = variant->program->context;
    ur_device_handle_t device = context->members[variant->member].device;
    struct copy copy = {.width = sizeof variable->address, .height = 1, .depth = 1};
    struct code *code;
    struct backend_module *module;
    void *pointer;
    size_t size;
    TRY(program_executable(variant->program, variant->member, &code, &module));
    ur_result_t result = backend_module_global(module, variable->name, &pointer, &size);
    code_drop(code);
    TRY(result);
    copy.to.pointer = pointer;
    copy.to.type = UR_USM_TYPE_DEVICE;
    copy.to.device = device->facts.device;
    TRY(copy_resolve(context, &copy, &copy.from, &variable->address));
    return copy_now(context, variant->member, &copy);
}

ur_result_t sycl_constants_note_write(ur_program_handle_t program, uint32_t member,
                                      const char *variable, const struct copy *write) {
    struct sycl_constants *constants = program->sycl_constants;
    struct variable_address noted = {
        .member = member,
        .name = constants ? find_name(&constants->indirect_variables, variable) : NULL,
    };
    if (!noted.name || write->width != sizeof noted.address ||
        write->from.type == UR_USM_TYPE_DEVICE) {
        return UR_RESULT_SUCCESS;
    }
    memcpy(&noted.address, write->from.pointer, sizeof noted.address);
    SCOPED_LOCK(&constants->lock);
    ARRAY_FOR_EACH(variant, &constants->variants) {
        TRY(write_address(variant, &noted));
    }
    return ARRAY_PUSH(&constants->addresses, noted) ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

static ur_result_t specialize(struct code *code, const struct code *base,
                              const struct sycl_constants *constants, const char *values) {
    TRY(code_add_all(code, base, ""));
    ARRAY_FOR_EACH(placed, &constants->placed) {
        const struct sycl_constant *constant = &placed->constant;
        ur_specialization_constant_info_t value = {constant->id, constant->size,
                                                   values + constant->offset};
        for (size_t i = 0; i < base->parts.count; i++) {
            if (base->parts.items[i].binary == placed->spirv) {
                TRY(code_specialize_part(&code->parts.items[i], &value));
            }
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t build_variant(ur_kernel_handle_t kernel, struct variant *variant) {
    const struct sycl_constants *constants = kernel->program->sycl_constants;
    ur_context_handle_t context = kernel->context;
    struct function *base;
    TRY(kernel_function(kernel, variant->member, &base));
    TRY(program_create(context, &context->members[variant->member].device, 1, &variant->program));
    struct code *code = code_create(context, variant->member);
    variant->program->builds->code = code;
    if (!code || variant->values.failed) {
        return fail_out_of_memory();
    }
    TRY(specialize(code, base->code, constants, variant->values.data));
    TRY(core_program_build(context, variant->program, ""));
    ARRAY_FOR_EACH(address, &constants->addresses) {
        TRY(write_address(variant, address));
    }
    return UR_RESULT_SUCCESS;
}

static bool are_equal(const struct text *one, const struct text *other) {
    return one->size == other->size && memcmp(one->data, other->data, one->size) == 0;
}

static ur_result_t obtain_variant(ur_kernel_handle_t kernel, uint32_t member,
                                  struct variant **found) {
    struct sycl_constants *constants = kernel->program->sycl_constants;
    ASSERT_LOCKED(&constants->lock);
    ARRAY_FOR_EACH(variant, &constants->variants) {
        if (variant->member == member && are_equal(&variant->values, &constants->last_values)) {
            *found = variant;
            return UR_RESULT_SUCCESS;
        }
    }
    if (!ARRAY_RESERVE(&constants->variants, 1)) {
        return fail_out_of_memory();
    }
    *found = &constants->variants.items[constants->variants.count];
    **found = (struct variant){.member = member};
    append(&(*found)->values, &constants->last_values);
    ur_result_t result = build_variant(kernel, *found);
    if (result == UR_RESULT_SUCCESS) {
        constants->variants.count++;
    } else {
        variant_deinit(*found);
    }
    return result;
}

static ur_result_t obtain_kernel(struct variant *variant, const char *name,
                                 ur_kernel_handle_t *found) {
    ARRAY_FOR_EACH(kernel, &variant->kernels) {
        if (strcmp((*kernel)->name, name) == 0) {
            *found = *kernel;
            return UR_RESULT_SUCCESS;
        }
    }
    if (!ARRAY_RESERVE(&variant->kernels, 1)) {
        return fail_out_of_memory();
    }
    TRY(core_kernel_create(variant->program, name, found));
    ARRAY_PUSH(&variant->kernels, *found);
    return UR_RESULT_SUCCESS;
}

static ur_result_t read_values(struct sycl_constants *constants, uint32_t member,
                               ur_mem_handle_t buffer) {
    ASSERT_LOCKED(&constants->lock);
    if (buffer == constants->last_buffer) {
        return UR_RESULT_SUCCESS;
    }
    size_t size = constants->default_values.size;
    if (!object_is_live(buffer, HANDLE_MEM) || !buffer->store || buffer->is_sub_buffer ||
        buffer->size != size) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGS,
                    "the values of the specialization constants are not a buffer of %zu bytes",
                    size);
    }
    if (constants->last_buffer) {
        buffer_drop(constants->last_buffer);
        constants->last_buffer = NULL;
    }
    text_deinit(&constants->last_values);
    void *values = text_extend(&constants->last_values, size);
    if (!values) {
        return fail_out_of_memory();
    }
    // With several devices, the buffer's contents stay on the host until one of them uses it.
    const void *on_host = buffer->store->first_contents;
    if (on_host) {
        memcpy(values, on_host, size);
    } else if (buffer->context->member_count == 1) {
        struct copy copy = {.width = size, .height = 1, .depth = 1};
        TRY(buffer_store_locate(buffer->store, member, &copy.from));
        TRY(copy_resolve(buffer->context, &copy, &copy.to, values));
        TRY(copy_now(buffer->context, member, &copy));
    } else {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGS,
                    "the buffer of the specialization constants has been used for something else");
    }
    object_hold(&buffer->object);
    constants->last_buffer = buffer;
    return UR_RESULT_SUCCESS;
}

static ur_result_t choose_kernel(uint32_t member, ur_mem_handle_t buffer,
                                 ur_kernel_handle_t *kernel) {
    struct sycl_constants *constants = (*kernel)->program->sycl_constants;
    SCOPED_LOCK(&constants->lock);
    TRY(read_values(constants, member, buffer));
    if (are_equal(&constants->last_values, &constants->default_values)) {
        return UR_RESULT_SUCCESS;
    }
    if ((*kernel)->passing.uses_direct_variables) {
        return fail(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
                    "%s has both a specialization constant that was set and a device global with "
                    "device_image_scope, which cannot be translated from SPIR-V together; take "
                    "that property off, or build the program for this GPU",
                    (*kernel)->name);
    }
    struct variant *variant;
    TRY(obtain_variant(*kernel, member, &variant));
    return obtain_kernel(variant, (*kernel)->name, kernel);
}

// Null unless the last argument is a buffer, which then becomes a null pointer. That of a kernel
// without a kernel_handler never is: an accessor's ranges follow its buffer.
static ur_mem_handle_t take_last_buffer(struct launch_arguments *arguments, bool is_surplus) {
    if (arguments->memory_count == 0) {
        return NULL;
    }
    const struct memory_argument *last = &arguments->memories[arguments->memory_count - 1];
    bool is_image = object_is_live(last->memory, HANDLE_MEM) && last->memory->image;
    if (last->index != arguments->count - 1 || (is_image && !is_surplus)) {
        return NULL;
    }
    arguments->memory_count--;
    return is_image ? NULL : last->memory;
}

ur_result_t sycl_constants_apply(ur_context_handle_t context, uint32_t member,
                                 ur_kernel_handle_t *kernel, struct launch_arguments *arguments) {
    const struct constant_passing *passing = &(*kernel)->passing;
    const char *name = (*kernel)->name;
    if ((*kernel)->context != context || arguments->count == 0) {
        return UR_RESULT_SUCCESS;
    }
    if (passing->uses_constants &&
        find_name(&(*kernel)->program->sycl_constants->scratch_kernels, name)) {
        return fail(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
                    "%s has both specialization constants and work_group_scratch_size, which "
                    "cannot be translated from SPIR-V together; use a local_accessor, or build the "
                    "program for this GPU",
                    name);
    }
    if (passing->uses_constants && arguments->kinds[arguments->count - 1].kind == ARGUMENT_UNSET) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGS,
                    "the specialization constants of %s come as its last argument, which has not "
                    "been set; submit its function object, and not a sycl::kernel",
                    name);
    }
    ur_mem_handle_t buffer = take_last_buffer(arguments, passing->has_surplus);
    arguments->count -= passing->has_surplus;
    return buffer && passing->uses_constants ? choose_kernel(member, buffer, kernel)
                                             : UR_RESULT_SUCCESS;
}
