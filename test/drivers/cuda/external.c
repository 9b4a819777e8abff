// Imported memory, which is any regular file, and imported semaphores. As on an H200, an import
// that succeeds closes its descriptor, and so does one of memory that finds a wrong file. Neither
// checks a size or the type of a semaphore.
#include "test/drivers/cuda/array.h"
#include "test/drivers/cuda/stream.h"
#include "test/drivers/semaphore_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct CUextMemory_st {
    struct object object;
    int descriptor;
    size_t size;
};

struct CUextSemaphore_st {
    struct object object;
    struct semaphore_file *file;
    bool is_timeline;
    unsigned operations; // That have yet to end.
};

struct semaphore_operation {
    struct operation operation;
    CUexternalSemaphore semaphore;
    uint64_t value;
};

static void destroy_memory(struct object *object) {
    object_remove(object);
    close(((CUexternalMemory)object)->descriptor);
    free(object);
}

CUresult cuImportExternalMemory(CUexternalMemory *imported,
                                const CUDA_EXTERNAL_MEMORY_HANDLE_DESC *description) {
    ENTER(cuImportExternalMemory, NEEDS_CONTEXT);
    REQUIRE(imported != NULL && description != NULL && description->size > 0 &&
                description->type == CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
            CUDA_ERROR_INVALID_VALUE);
    struct stat file;
    REQUIRE(fstat(description->handle.fd, &file) == 0, CUDA_ERROR_UNKNOWN);
    if (!S_ISREG(file.st_mode)) {
        close(description->handle.fd);
        return CUDA_ERROR_UNKNOWN;
    }
    CUexternalMemory memory = malloc(sizeof *memory);
    if (memory == NULL ||
        !object_add(&memory->object, OBJECT_EXTERNAL_MEMORY, current_context, destroy_memory)) {
        free(memory);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    memory->descriptor = fcntl(description->handle.fd, F_DUPFD_CLOEXEC, 0);
    close(description->handle.fd);
    memory->size = size_min(description->size, (size_t)file.st_size);
    *imported = memory;
    return CUDA_SUCCESS;
}

CUresult cuExternalMemoryGetMappedBuffer(CUdeviceptr *address, CUexternalMemory memory,
                                         const CUDA_EXTERNAL_MEMORY_BUFFER_DESC *part) {
    ENTER(cuExternalMemoryGetMappedBuffer, NEEDS_CONTEXT);
    TRY(object_check(memory, OBJECT_EXTERNAL_MEMORY));
    REQUIRE(address != NULL && part != NULL && part->flags == 0 && part->size > 0 &&
                range_fits(part->offset, part->size, memory->size),
            CUDA_ERROR_INVALID_VALUE);
    struct allocation *allocation = NULL;
    TRY(memory_map_file(memory->descriptor, (struct range){part->offset, part->size},
                        (size_t)getpagesize(), &allocation));
    *address = allocation->range.start;
    return CUDA_SUCCESS;
}

CUresult
cuExternalMemoryGetMappedMipmappedArray(CUmipmappedArray *mipmap, CUexternalMemory memory,
                                        const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC *part) {
    ENTER(cuExternalMemoryGetMappedMipmappedArray, NEEDS_CONTEXT);
    TRY(object_check(memory, OBJECT_EXTERNAL_MEMORY));
    REQUIRE(part != NULL, CUDA_ERROR_INVALID_VALUE);
    return mipmap_create(mipmap, &part->arrayDesc, part->numLevels,
                         &(struct file_place){memory->descriptor, memory->size, part->offset});
}

CUresult cuDestroyExternalMemory(CUexternalMemory memory) {
    ENTER(cuDestroyExternalMemory, NEEDS_CONTEXT);
    TRY(object_check(memory, OBJECT_EXTERNAL_MEMORY));
    destroy_memory(&memory->object);
    return CUDA_SUCCESS;
}

static void destroy_semaphore(struct object *object) {
    CUexternalSemaphore semaphore = (CUexternalSemaphore)object;
    if (semaphore->operations > 0) {
        fputs("simulated CUDA driver: a semaphore was destroyed under pending work\n", stderr);
        abort();
    }
    object_remove(object);
    semaphore_file_unmap(semaphore->file);
    free(semaphore);
}

CUresult cuImportExternalSemaphore(CUexternalSemaphore *imported,
                                   const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC *description) {
    ENTER(cuImportExternalSemaphore, NEEDS_CONTEXT);
    REQUIRE(imported != NULL && description != NULL, CUDA_ERROR_INVALID_VALUE);
    bool is_timeline = description->type == CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD;
    REQUIRE(is_timeline || description->type == CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD,
            CUDA_ERROR_INVALID_VALUE);
    struct semaphore_file *file = semaphore_file_map(description->handle.fd);
    REQUIRE(file != NULL, CUDA_ERROR_UNKNOWN);
    CUexternalSemaphore semaphore = calloc(1, sizeof *semaphore);
    if (semaphore == NULL ||
        !object_add(&semaphore->object, OBJECT_SEMAPHORE, current_context, destroy_semaphore)) {
        free(semaphore);
        semaphore_file_unmap(file);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    semaphore->file = file;
    semaphore->is_timeline = is_timeline;
    close(description->handle.fd);
    *imported = semaphore;
    return CUDA_SUCCESS;
}

CUresult cuDestroyExternalSemaphore(CUexternalSemaphore semaphore) {
    ENTER(cuDestroyExternalSemaphore, NEEDS_CONTEXT);
    TRY(object_check(semaphore, OBJECT_SEMAPHORE));
    destroy_semaphore(&semaphore->object);
    return CUDA_SUCCESS;
}

static CUresult run_wait(struct operation *operation) {
    const struct semaphore_operation *wait = (const struct semaphore_operation *)operation;
    semaphore_file_wait(wait->semaphore->file, wait->value);
    return CUDA_SUCCESS;
}

static CUresult run_signal(struct operation *operation) {
    const struct semaphore_operation *signal = (const struct semaphore_operation *)operation;
    semaphore_file_signal(signal->semaphore->file, signal->value);
    return CUDA_SUCCESS;
}

static void finish(struct operation *operation) {
    ((struct semaphore_operation *)operation)->semaphore->operations--;
}

// Only one semaphore at a time is modelled.
static CUresult submit(CUresult (*run)(struct operation *), const CUexternalSemaphore *semaphores,
                       const CUDA_EXTERNAL_SEMAPHORE_PARAMS *parameters, unsigned count,
                       CUstream stream) {
    REQUIRE(semaphores != NULL && parameters != NULL && count == 1 && parameters->flags == 0,
            CUDA_ERROR_INVALID_VALUE);
    TRY(object_check(*semaphores, OBJECT_SEMAPHORE));
    // What the real driver does with the wrong type is not known.
    REQUIRE((*semaphores)->is_timeline == ((*semaphores)->file->kind == SEMAPHORE_FILE_TIMELINE),
            CUDA_ERROR_INVALID_VALUE);
    TRY(stream_resolve(&stream));
    struct semaphore_operation *use = malloc(sizeof *use);
    REQUIRE(use != NULL, CUDA_ERROR_OUT_OF_MEMORY);
    *use = (struct semaphore_operation){
        {.run = run, .finish = finish}, *semaphores, parameters->value};
    use->semaphore->operations++;
    return stream_submit(stream, &use->operation);
}

CUresult cuWaitExternalSemaphoresAsync(const CUexternalSemaphore *semaphores,
                                       const CUDA_EXTERNAL_SEMAPHORE_PARAMS *parameters,
                                       unsigned count, CUstream stream) {
    ENTER(cuWaitExternalSemaphoresAsync, NEEDS_CONTEXT);
    return submit(run_wait, semaphores, parameters, count, stream);
}

CUresult cuSignalExternalSemaphoresAsync(const CUexternalSemaphore *semaphores,
                                         const CUDA_EXTERNAL_SEMAPHORE_PARAMS *parameters,
                                         unsigned count, CUstream stream) {
    ENTER(cuSignalExternalSemaphoresAsync, NEEDS_CONTEXT);
    return submit(run_signal, semaphores, parameters, count, stream);
}
