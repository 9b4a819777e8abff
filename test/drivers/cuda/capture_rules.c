#include "test/drivers/cuda/capture_rules.h"

#include "test/drivers/cuda/stream.h"

static struct list captures = LIST_INITIALIZER(captures);
static _Thread_local int thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

static const bool needs_relaxed_mode[FUNCTION_COUNT] = {
    [FUNCTION_cuMemAlloc_v2] = true,          [FUNCTION_cuMemAllocManaged] = true,
    [FUNCTION_cuMemHostAlloc] = true,         [FUNCTION_cuMemFree_v2] = true,
    [FUNCTION_cuMemFreeHost] = true,          [FUNCTION_cuMemHostRegister_v2] = true,
    [FUNCTION_cuMemHostUnregister] = true,    [FUNCTION_cuArray3DCreate_v2] = true,
    [FUNCTION_cuArrayDestroy] = true,         [FUNCTION_cuStreamQuery] = true,
    [FUNCTION_cuStreamSynchronize] = true,    [FUNCTION_cuEventQuery] = true,
    [FUNCTION_cuEventSynchronize] = true,     [FUNCTION_cuGraphInstantiateWithFlags] = true,
    [FUNCTION_cuMipmappedArrayCreate] = true, [FUNCTION_cuMipmappedArrayDestroy] = true,
    [FUNCTION_cuGraphExecDestroy] = true,     [FUNCTION_cuModuleUnload] = true,
};

static struct capture_terms *terms_of(struct list *link) {
    return CONTAINER_OF(link, struct capture_terms, link);
}

void capture_terms_begin(CUstream origin, int mode) {
    origin->terms =
        (struct capture_terms){.origin = origin, .mode = mode, .thread = pthread_self()};
    list_append(&captures, &origin->terms.link);
}

bool capture_terms_end(CUstream origin) {
    if (origin->terms.origin != NULL) {
        list_remove(&origin->terms.link);
        origin->terms.origin = NULL;
    }
    return !origin->terms.is_spoilt;
}

static bool forbids(const struct capture_terms *terms, enum function_id function) {
    if (function == FUNCTION_cuCtxSynchronize) {
        return terms->origin->object.context == current_context;
    }
    if (!needs_relaxed_mode[function] || thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED ||
        terms->mode == CU_STREAM_CAPTURE_MODE_RELAXED) {
        return false;
    }
    return pthread_equal(terms->thread, pthread_self()) ||
           (terms->mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
            thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL);
}

CUresult capture_admit(enum function_id function) {
    CUresult result = CUDA_SUCCESS;
    LIST_FOR_EACH(link, &captures) {
        if (forbids(terms_of(link), function)) {
            terms_of(link)->is_spoilt = true;
            result = CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
        }
    }
    return result;
}

CUresult capture_admit_question(const struct capture_point *point, CUresult refusal) {
    if (!capture_is_active(point)) {
        return CUDA_SUCCESS;
    }
    capture_origin(point)->terms.is_spoilt = true;
    return refusal;
}

CUresult capture_admit_stream(CUstream stream, bool only_asks) {
    CUresult result = CUDA_SUCCESS;
    LIST_FOR_EACH(link, &captures) {
        CUstream origin = terms_of(link)->origin;
        if (stream == origin->object.context->null_stream &&
            (origin->flags & CU_STREAM_NON_BLOCKING) == 0) {
            origin->terms.is_spoilt |= !only_asks;
            result = CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
        }
    }
    return result;
}

// It touches only the thread, so it works in every state.
CUresult cuThreadExchangeStreamCaptureMode(int *mode) {
    REQUIRE(mode != NULL && *mode >= 0 && *mode <= CU_STREAM_CAPTURE_MODE_RELAXED,
            CUDA_ERROR_INVALID_VALUE);
    int earlier = thread_mode;
    thread_mode = *mode;
    *mode = earlier;
    return CUDA_SUCCESS;
}
