#include "adapters/core/code/sycl_program.h"

#include "adapters/core/code/sycl_constants.h"
#include "util/decompress.h"

#include <string.h>

bool sycl_program_find_link(const ur_program_properties_t *properties,
                            struct sycl_image_link *link) {
    for (uint32_t i = 0; properties && i < properties->count; i++) {
        const ur_program_metadata_t *entry = &properties->pMetadatas[i];
        const char *suffix = strrchr(entry->pName, '@');
        if (suffix && strcmp(suffix, SYCL_IMAGE_SUFFIX) == 0 &&
            entry->type == UR_PROGRAM_METADATA_TYPE_BYTE_ARRAY && entry->size == sizeof *link &&
            entry->value.pData) {
            memcpy(link, entry->value.pData, sizeof *link);
            return true;
        }
    }
    return false;
}

static ur_result_t unpack(const struct sycl_module *module, struct blob **spirv) {
    SCOPED_TEXT(unpacked);
    const struct text *bytes = module->is_compressed ? &unpacked : &module->bytes;
    if (module->is_compressed) {
        struct bytes packed = {(const void *)text_string(&module->bytes), module->bytes.size};
        TRY(decompress_zstd_frame(packed, &unpacked));
    }
    if (!binary_is_spirv(&(struct binary){text_string(bytes), bytes->size})) {
        return fail(UR_RESULT_ERROR_INVALID_BINARY, "its image is not SPIR-V");
    }
    *spirv = blob_create(bytes->data, bytes->size);
    return *spirv ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

static ur_result_t add_to_builds(ur_program_handle_t program, struct blob *spirv, bool is_library) {
    struct binary binary = blob_binary(spirv);
    for (uint32_t i = 0; i < program->build_count; i++) {
        struct build *build = &program->builds[i];
        struct backend_device *device =
            program->context->members[build->member].device->facts.device;
        TRY(backend_check_binary(device, &binary));
        build->code = build->code ? build->code : code_create(program->context, build->member);
        if (!build->code) {
            return fail_out_of_memory();
        }
        TRY(is_library ? code_add_library(build->code, spirv)
                       : code_add_binary(build->code, spirv, ""));
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t take_image(ur_program_handle_t program, const struct sycl_image *image) {
    if (image->refusal.size > 0) {
        return fail(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE, "%s", image->refusal.data);
    }
    for (size_t i = 0; i < image->modules.count; i++) {
        struct blob *spirv;
        TRY(unpack(&image->modules.items[i], &spirv));
        ur_result_t result = add_to_builds(program, spirv, i > 0);
        if (result == UR_RESULT_SUCCESS && i == 0) {
            result = sycl_constants_add(program, image, spirv);
        }
        blob_drop(spirv);
        TRY(result);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t sycl_program_take(ur_program_handle_t program, const struct sycl_image_link *link) {
    struct sycl_image image = {0};
    ur_result_t result =
        link->read(link->source, &image) ? take_image(program, &image) : fail_out_of_memory();
    sycl_image_deinit(&image);
    if (result == UR_RESULT_SUCCESS || result == UR_RESULT_ERROR_OUT_OF_HOST_MEMORY) {
        return result;
    }
    text_format(&program->refusal, "the kernel cannot run on this GPU: %s", error_last()->message);
    return program->refusal.failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}
