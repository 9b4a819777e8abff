#include "adapters/core/code.h"

#include <stdlib.h>
#include <string.h>

struct blob *blob_create(const void *bytes, size_t size) {
    struct blob *blob = size < PTRDIFF_MAX / 2 ? malloc(sizeof *blob + size + 1) : NULL;
    if (blob) {
        blob->holds = 1;
        blob->size = size;
        memcpy(blob->bytes, bytes, size);
        blob->bytes[size] = '\0';
    }
    return blob;
}

void blob_drop(struct blob *blob) {
    if (blob && atomic_fetch_sub(&blob->holds, 1) == 1) {
        free(blob);
    }
}

ur_result_t constants_set(struct text *constants, const ur_specialization_constant_info_t *values,
                          size_t count) {
    for (size_t i = 0; i < count; i++) {
        ur_specialization_constant_info_t *slot = NULL;
        TEXT_FOR_EACH(ur_specialization_constant_info_t, known, constants) {
            slot = known->id == values[i].id ? known : slot;
        }
        void *value = malloc(values[i].size);
        if (value && slot) {
            free((void *)slot->pValue);
        } else if (!value || !(slot = text_extend(constants, sizeof *slot))) {
            free(value);
            // The list is whole, and a later call may add to it.
            constants->failed = false;
            return fail_out_of_memory();
        }
        *slot = values[i];
        slot->pValue = memcpy(value, values[i].pValue, values[i].size);
    }
    return UR_RESULT_SUCCESS;
}

void constants_finish(struct text *constants) {
    TEXT_FOR_EACH(ur_specialization_constant_info_t, constant, constants) {
        free((void *)constant->pValue);
    }
    text_finish(constants);
}

struct code *code_create(ur_context_handle_t context, uint32_t member, const char *options) {
    struct code *code = calloc(1, sizeof *code);
    if (!code) {
        return NULL;
    }
    code->holds = 1;
    code->context = context;
    code->member = member;
    pthread_mutex_init(&code->lock, NULL);
    text_add(&code->options, options);
    if (code->options.failed) {
        code_drop(code);
        return NULL;
    }
    return code;
}

ur_result_t code_add_image(struct code *code, struct blob *image) {
    text_append(&code->blobs, &image, sizeof image);
    if (code->blobs.failed) {
        return fail_out_of_memory();
    }
    image->holds++;
    return UR_RESULT_SUCCESS;
}

ur_result_t code_add_constants(struct code *code, const struct text *constants) {
    return constants_set(&code->constants, (ur_specialization_constant_info_t *)constants->data,
                         constants->size / sizeof(ur_specialization_constant_info_t));
}

ur_result_t code_add_all(struct code *code, const struct code *other) {
    TEXT_FOR_EACH(struct blob *, blob, &other->blobs) {
        TRY(code_add_image(code, *blob));
    }
    return code_add_constants(code, &other->constants);
}

void code_drop(struct code *code) {
    if (atomic_fetch_sub(&code->holds, 1) != 1) {
        return;
    }
    if (code->module) {
        backend_module_destroy(code->module);
    }
    TEXT_FOR_EACH(struct blob *, blob, &code->blobs) {
        blob_drop(*blob);
    }
    text_finish(&code->blobs);
    constants_finish(&code->constants);
    text_finish(&code->options);
    text_finish(&code->binary);
    text_finish(&code->log);
    pthread_mutex_destroy(&code->lock);
    free(code);
}

static void end_retirement(ur_context_handle_t context, struct retiree *retiree) {
    (void)context;
    code_drop(CONTAINER_OF(retiree, struct code, retiree));
}

void code_retire(struct code *code) {
    code->retiree.end = end_retirement;
    retire(code->context, &code->retiree);
}

static ur_result_t create_module(struct code *code) {
    struct text images = {0};
    TEXT_FOR_EACH(struct blob *, blob, &code->blobs) {
        text_append(&images, &(struct image){(*blob)->bytes, (*blob)->size}, sizeof(struct image));
    }
    struct module_request request = {
        .images = (struct image *)images.data,
        .image_count = (uint32_t)(images.size / sizeof(struct image)),
        .options = text_string(&code->options),
        .constants = (ur_specialization_constant_info_t *)code->constants.data,
        .constant_count = (uint32_t)(code->constants.size / sizeof *request.constants),
    };
    struct member *member = &code->context->members[code->member];
    struct backend_module *module;
    text_finish(&code->log);
    ur_result_t result =
        images.failed ? fail_out_of_memory()
                      : backend_module_create(code->context->backend, member->device->facts.device,
                                              &request, &module, &code->log);
    text_finish(&images);
    if (result == UR_RESULT_SUCCESS) {
        code->module = module;
        member->in_use = true;
    }
    return result;
}

ur_result_t code_load(struct code *code, struct backend_module **module) {
    pthread_mutex_lock(&code->lock);
    ur_result_t result = code->module ? UR_RESULT_SUCCESS : create_module(code);
    *module = code->module;
    pthread_mutex_unlock(&code->lock);
    return result;
}

ur_result_t code_binary(struct code *code, struct image *binary) {
    struct backend_module *module;
    TRY(code_load(code, &module));
    pthread_mutex_lock(&code->lock);
    ur_result_t result =
        code->binary.size > 0 ? UR_RESULT_SUCCESS : backend_module_binary(module, &code->binary);
    if (result != UR_RESULT_SUCCESS || code->binary.failed) {
        result = code->binary.failed ? fail_out_of_memory() : result;
        text_finish(&code->binary);
    }
    *binary = (struct image){code->binary.data, code->binary.size};
    pthread_mutex_unlock(&code->lock);
    return result;
}

void code_append_log(struct code *code, struct text *log) {
    pthread_mutex_lock(&code->lock);
    text_add(log, text_string(&code->log));
    pthread_mutex_unlock(&code->lock);
}
