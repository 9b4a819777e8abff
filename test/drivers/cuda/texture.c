// Surface and texture objects. As on the real driver, they are small numbers that count from 1 for
// each kind and device, and the lowest free one is given out.
#include "test/drivers/cuda/texture.h"

#include "test/drivers/cuda/array.h"

#include <stdlib.h>

struct view {
    struct object object;
    uint64_t number;
    struct simulator_view state;
};

static struct view *find(enum object_kind kind, CUcontext context, uint64_t number) {
    LIST_FOR_EACH(link, &context->objects) {
        struct object *object = CONTAINER_OF(link, struct object, link);
        if (object->kind == kind && ((struct view *)object)->number == number) {
            return (struct view *)object;
        }
    }
    return NULL;
}

static void destroy(struct object *object) {
    object_remove(object);
    free(object);
}

static CUresult add(enum object_kind kind, const struct simulator_view *state, uint64_t *created) {
    uint64_t number = 1;
    while (find(kind, current_context, number) != NULL) {
        number++;
    }
    struct view *view = calloc(1, sizeof *view);
    if (view == NULL || !object_add(&view->object, kind, current_context, destroy)) {
        free(view);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    view->state = *state;
    *created = view->number = number;
    return CUDA_SUCCESS;
}

static CUresult release(enum object_kind kind, uint64_t number) {
    struct view *view = find(kind, current_context, number);
    REQUIRE(view != NULL, CUDA_ERROR_INVALID_VALUE);
    destroy(&view->object);
    return CUDA_SUCCESS;
}

static void show_array(CUarray array, struct simulator_view *state) {
    state->shape = array->description;
    state->pixels = (void *)array->storage->range.start;
    state->pitch = array->description.width * array->pixel_size;
}

CUresult cuSurfObjectCreate(uint64_t *created, const CUDA_RESOURCE_DESC *resource) {
    ENTER(cuSurfObjectCreate, NEEDS_CONTEXT);
    REQUIRE(created != NULL && resource != NULL && resource->type == CU_RESOURCE_TYPE_ARRAY,
            CUDA_ERROR_INVALID_VALUE);
    TRY(object_check(resource->array, OBJECT_ARRAY));
    REQUIRE(resource->array->description.flags & CUDA_ARRAY3D_SURFACE_LDST,
            CUDA_ERROR_INVALID_VALUE);
    struct simulator_view state = {.levels = 1};
    show_array(resource->array, &state);
    return add(OBJECT_SURFACE, &state, created);
}

CUresult cuSurfObjectDestroy(uint64_t surface) {
    ENTER(cuSurfObjectDestroy, NEEDS_CONTEXT);
    return release(OBJECT_SURFACE, surface);
}

static CUresult show_memory(const CUDA_RESOURCE_DESC *resource, struct simulator_view *state) {
    size_t pixel_size = array_pixel_size(resource->format, resource->channels);
    REQUIRE(pixel_size != 0 && resource->device % TEXTURE_ALIGNMENT == 0, CUDA_ERROR_INVALID_VALUE);
    bool has_rows = resource->type == CU_RESOURCE_TYPE_PITCH2D;
    state->pixels = (void *)resource->device;
    state->pitch = has_rows ? resource->pitch : resource->width;
    state->shape = (CUDA_ARRAY3D_DESCRIPTOR){
        .width = has_rows ? resource->width : resource->width / pixel_size,
        .height = has_rows ? resource->height : 0,
        .format = resource->format,
        .channels = resource->channels,
    };
    REQUIRE(!has_rows || (state->pitch % TEXTURE_PITCH_ALIGNMENT == 0 &&
                          state->pitch >= state->shape.width * pixel_size),
            CUDA_ERROR_INVALID_VALUE);
    return CUDA_SUCCESS;
}

CUresult cuTexObjectCreate(uint64_t *created, const CUDA_RESOURCE_DESC *resource,
                           const CUDA_TEXTURE_DESC *sampler, const void *other_format) {
    ENTER(cuTexObjectCreate, NEEDS_CONTEXT);
    REQUIRE(created != NULL && resource != NULL && sampler != NULL && other_format == NULL,
            CUDA_ERROR_INVALID_VALUE);
    struct simulator_view state = {.levels = 1, .sampler = *sampler};
    if (resource->type == CU_RESOURCE_TYPE_ARRAY) {
        TRY(object_check(resource->array, OBJECT_ARRAY));
        show_array(resource->array, &state);
    } else if (resource->type == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
        TRY(object_check(resource->mipmap, OBJECT_MIPMAP));
        show_array(resource->mipmap->levels[0], &state);
        state.levels = resource->mipmap->level_count;
    } else {
        TRY(show_memory(resource, &state));
    }
    return add(OBJECT_TEXTURE, &state, created);
}

CUresult cuTexObjectDestroy(uint64_t texture) {
    ENTER(cuTexObjectDestroy, NEEDS_CONTEXT);
    return release(OBJECT_TEXTURE, texture);
}

bool texture_find_view(int device, bool is_texture, uint64_t number, struct simulator_view *state) {
    pthread_mutex_lock(&simulator.lock);
    const struct view *view =
        find(is_texture ? OBJECT_TEXTURE : OBJECT_SURFACE, &simulator.contexts[device], number);
    if (view != NULL) {
        *state = view->state;
    }
    pthread_mutex_unlock(&simulator.lock);
    return view != NULL;
}
