// Making and keeping programs. Building is in program_build.c, and queries in program_info.c.
#include "adapters/core/code/program.h"

#include "adapters/core/code/source.h"
#include "adapters/core/code/sycl_constants.h"
#include "adapters/core/code/sycl_program.h"

#include <stdlib.h>
#include <yoke/extensions.h>

static struct object_allocator program_allocator = OBJECT_ALLOCATOR_OF(struct ur_program_handle_t_);

void program_list_devices(ur_program_handle_t program, struct device_handles *devices) {
    for (uint32_t i = 0; i < program->build_count; i++) {
        ARRAY_PUSH(devices, program->context->members[program->builds[i].member].device);
    }
}

struct build *program_find_build(ur_program_handle_t program, uint32_t member) {
    for (uint32_t i = 0; i < program->build_count; i++) {
        if (program->builds[i].member == member) {
            return &program->builds[i];
        }
    }
    return NULL;
}

ur_result_t program_build_for_device(ur_program_handle_t program, ur_device_handle_t device,
                                     struct build **build) {
    uint32_t member;
    TRY(context_find_member(program->context, device, &member));
    *build = program_find_build(program, member);
    if (!*build) {
        return fail(UR_RESULT_ERROR_INVALID_DEVICE, "the program was not made for %s (%p)",
                    device->facts.name, (void *)device);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t add_builds(ur_program_handle_t program, const ur_device_handle_t *devices,
                              uint32_t count) {
    program->builds = calloc(count, sizeof *program->builds);
    if (!program->builds) {
        return fail_out_of_memory();
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t member = i;
        if (devices) {
            TRY(context_find_member(program->context, devices[i], &member));
        }
        if (!program_find_build(program, member)) {
            program->builds[program->build_count++].member = member;
        }
    }
    return UR_RESULT_SUCCESS;
}

// Hands the program out, or drops it, as `result` says.
static ur_result_t conclude(ur_program_handle_t program, ur_result_t result,
                            ur_program_handle_t *handle) {
    if (result == UR_RESULT_SUCCESS) {
        *handle = program;
    } else {
        program_drop(program);
    }
    return result;
}

ur_result_t program_create(ur_context_handle_t context, const ur_device_handle_t *devices,
                           uint32_t device_count, ur_program_handle_t *handle) {
    uint32_t count = devices ? device_count : context->member_count;
    if (count == 0) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE, "a program needs at least one device");
    }
    ur_program_handle_t program = object_create(&program_allocator, HANDLE_PROGRAM);
    if (!program) {
        return fail_out_of_memory();
    }
    object_hold(&context->object);
    program->context = context;
    return conclude(program, add_builds(program, devices, count), handle);
}

void program_drop(ur_program_handle_t program) {
    if (!object_drop(&program->object)) {
        return;
    }
    for (uint32_t i = 0; i < program->build_count; i++) {
        struct build *build = &program->builds[i];
        if (build->code) {
            code_retire(build->code);
        }
        blob_drop(build->binary);
        text_deinit(&build->options);
        text_deinit(&build->log);
    }
    ur_context_handle_t context = program->context;
    free(program->builds);
    blob_drop(program->intermediate);
    text_deinit(&program->source);
    text_deinit(&program->refusal);
    sycl_constants_destroy(program->sycl_constants);
    metadata_deinit(&program->metadata);
    constants_deinit(&program->constants);
    mutex_deinit(&program->lock);
    object_destroy(&program_allocator, &program->object);
    context_drop(context);
}

static const yoke_program_source_t *find_source_note(const ur_program_properties_t *properties) {
    const ur_base_properties_t *link = properties ? properties->pNext : NULL;
    while (link && link->stype != YOKE_STRUCTURE_TYPE_PROGRAM_SOURCE) {
        link = link->pNext;
    }
    return (const yoke_program_source_t *)link;
}

static const struct device_facts *facts_of(ur_program_handle_t program, const struct build *build) {
    return &program->context->members[build->member].device->facts;
}

static bool takes_spirv(ur_program_handle_t program) {
    bool some_device_does = false;
    for (uint32_t i = 0; i < program->build_count; i++) {
        some_device_does |= facts_of(program, &program->builds[i])->takes_spirv;
    }
    return some_device_does;
}

static ur_result_t take_spirv(ur_program_handle_t program) {
    struct blob *spirv = program->intermediate;
    struct binary binary = blob_binary(spirv);
    struct backend_device *device = facts_of(program, program->builds)->device;
    if (!binary_is_spirv(&binary) && backend_check_binary(device, &binary) == UR_RESULT_SUCCESS) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "this is a device binary, which goes to urProgramCreateWithBinary");
    }
    if (!binary_is_spirv(&binary)) {
        return fail(UR_RESULT_ERROR_INVALID_BINARY,
                    "this is not SPIR-V; portable source needs a yoke_program_source_t chained to "
                    "the properties");
    }
    if (!takes_spirv(program)) {
        const struct device_facts *facts = facts_of(program, program->builds);
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s takes no SPIR-V%s%s", facts->name,
                    facts->spirv_obstacle ? ": " : "",
                    facts->spirv_obstacle ? facts->spirv_obstacle : "");
    }
    for (uint32_t i = 0; i < program->build_count; i++) {
        const struct device_facts *facts = facts_of(program, &program->builds[i]);
        if (facts->takes_spirv) {
            TRY(backend_check_binary(facts->device, &binary));
        }
        program->builds[i].binary = spirv;
        spirv->holds++;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t take_intermediate(ur_program_handle_t program, const void *bytes, size_t size,
                                     const ur_program_properties_t *properties) {
    const yoke_program_source_t *note = find_source_note(properties);
    if (note) {
        TRY(source_prepare(bytes, size, note->pFileName, &program->source));
    }
    TRY(metadata_read(&program->metadata, properties));
    program->intermediate = blob_create(bytes, size);
    if (!program->intermediate) {
        return fail_out_of_memory();
    }
    return note ? UR_RESULT_SUCCESS : take_spirv(program);
}

ur_result_t core_program_create_with_il(ur_context_handle_t context, const void *bytes, size_t size,
                                        const ur_program_properties_t *properties,
                                        ur_program_handle_t *handle) {
    ur_program_handle_t program;
    *handle = NULL;
    TRY(program_create(context, NULL, 0, &program));
    return conclude(program, take_intermediate(program, bytes, size, properties), handle);
}

static ur_result_t take_binary(ur_program_handle_t program, ur_device_handle_t device,
                               const uint8_t *bytes, size_t size) {
    if (size == 0) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE, "a binary is empty");
    }
    struct build *build;
    TRY(program_build_for_device(program, device, &build));
    blob_drop(build->binary);
    build->binary = blob_create(bytes, size);
    if (!build->binary) {
        return fail_out_of_memory();
    }
    return backend_check_binary(device->facts.device, &(struct binary){build->binary->bytes, size});
}

ur_result_t core_program_create_with_binary(ur_context_handle_t context, uint32_t device_count,
                                            ur_device_handle_t *devices, size_t *sizes,
                                            const uint8_t **binaries,
                                            const ur_program_properties_t *properties,
                                            ur_program_handle_t *handle) {
    ur_program_handle_t program;
    *handle = NULL;
    TRY(program_create(context, devices, device_count, &program));
    ur_result_t result = metadata_read(&program->metadata, properties);
    struct sycl_image_link link;
    if (result == UR_RESULT_SUCCESS && sycl_program_find_link(properties, &link)) {
        return conclude(program, sycl_program_take(program, &link), handle);
    }
    for (uint32_t i = 0; i < device_count && result == UR_RESULT_SUCCESS; i++) {
        result = take_binary(program, devices[i], binaries[i], sizes[i]);
    }
    return conclude(program, result, handle);
}

ur_result_t core_program_retain(ur_program_handle_t program) {
    return object_retain(&program->object);
}

ur_result_t core_program_release(ur_program_handle_t program) {
    if (object_release(&program->object)) {
        program_drop(program);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t check_constant(ur_program_handle_t program,
                                  const ur_specialization_constant_info_t *constant) {
    const struct blob *blob = program->intermediate;
    if (!blob) {
        // Each device has its own binary, which its build checks.
        return UR_RESULT_SUCCESS;
    }
    struct binary binary = blob_binary(blob);
    return constant_check(constant, binary_spirv_constant_size(&binary, constant->id));
}

ur_result_t
core_program_set_specialization_constants(ur_program_handle_t program, uint32_t count,
                                          const ur_specialization_constant_info_t *constants) {
    if (!takes_spirv(program)) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "specialization constants need a device that takes SPIR-V");
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!constants[i].pValue || constants[i].size == 0) {
            return fail(UR_RESULT_ERROR_INVALID_VALUE, "specialization constant %u has no value",
                        constants[i].id);
        }
        TRY(check_constant(program, &constants[i]));
    }
    SCOPED_LOCK(&program->lock);
    return constants_set(&program->constants, constants, count);
}
