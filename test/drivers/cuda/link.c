// The linker. It resolves nothing: its result holds every input, and loads as all of them.
#include "test/drivers/cuda/module.h"

#include <stdlib.h>

struct CUlinkState_st {
    struct object object;
    struct jit_logs logs;
    struct text linked;
};

static void destroy_link(struct object *object) {
    object_remove(object);
    text_deinit(&((CUlinkState)object)->linked);
    free(object);
}

static CUresult ignore_symbol(void *user, const struct symbol *symbol) {
    (void)user;
    (void)symbol;
    return CUDA_SUCCESS;
}

CUresult cuLinkCreate_v2(unsigned count, int *options, void **values, CUlinkState *created) {
    ENTER(cuLinkCreate_v2, NEEDS_CONTEXT);
    REQUIRE(created != NULL, CUDA_ERROR_INVALID_VALUE);
    struct jit_logs logs;
    TRY(jit_logs_init(&logs, count, options, values));
    CUlinkState link = calloc(1, sizeof *link);
    if (link == NULL || !object_add(&link->object, OBJECT_LINK, current_context, destroy_link)) {
        free(link);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    link->logs = logs;
    *created = link;
    return CUDA_SUCCESS;
}

CUresult cuLinkAddData_v2(CUlinkState link, int type, void *image, size_t size, const char *name,
                          unsigned count, int *options, void **values) {
    (void)name;
    ENTER(cuLinkAddData_v2, NEEDS_CONTEXT);
    TRY(object_check(link, OBJECT_LINK));
    REQUIRE(image != NULL && size > 0, CUDA_ERROR_INVALID_VALUE);
    TRY(jit_logs_init(&(struct jit_logs){0}, count, options, values));
    REQUIRE(type == image_input_type(image), CUDA_ERROR_INVALID_IMAGE);
    TRY(take_ptx(image));
    TRY(jit_logs_report(&link->logs, image_read(image, ignore_symbol, NULL)));
    image_add_linked(&link->linked, image, size);
    return link->linked.failed ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuLinkComplete(CUlinkState link, void **image, size_t *size) {
    ENTER(cuLinkComplete, NEEDS_CONTEXT);
    TRY(object_check(link, OBJECT_LINK));
    REQUIRE(image != NULL && link->linked.size > 0, CUDA_ERROR_INVALID_VALUE);
    *image = link->linked.data;
    if (size != NULL) {
        *size = link->linked.size;
    }
    return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState link) {
    ENTER(cuLinkDestroy, NEEDS_INIT);
    TRY(object_check(link, OBJECT_LINK));
    destroy_link(&link->object);
    return CUDA_SUCCESS;
}
