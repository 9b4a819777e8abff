// A loaded image and its kernels.
#include "adapters/host/executor/executor.h"
#include "adapters/host/executor/image.h"
#include "adapters/host/executor/workspace.h"
#include "adapters/prelude/host_image.h"
#include "util/error.h"
#include "util/file.h"
#include "util/numbers.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct executor_module {
    // Stays open, because the dynamic linker takes a second file with the same path for the first.
    int file;
    void *library;
    struct executor_kernel *kernels;
    size_t kernel_count;
};

static ur_result_t open_library(struct executor_module *module, const char *object, size_t size) {
    module->file = memfd_create("yoke-kernels", MFD_CLOEXEC);
    if (module->file < 0) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "cannot make a memory file for kernels: %s",
                    strerror(errno));
    }
    if (!file_write_all(module->file, object, size)) {
        return fail(UR_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                    "cannot write %zu bytes of kernels to a memory file: %s", size,
                    strerror(errno));
    }
    // A debugger opens this path too, and with "self" in it would hang on one of its own files.
    char process[16] = {0};
    if (readlink("/proc/self", process, sizeof(process) - 1) < 0) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "loading kernels needs /proc: %s",
                    strerror(errno));
    }
    char path[64];
    snprintf(path, sizeof(path), "/proc/%s/fd/%d", process, module->file);
    module->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!module->library) {
        return fail(UR_RESULT_ERROR_INVALID_BINARY, "cannot load the kernels: %s", dlerror());
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t describe_kernel(const struct yoke_host_image *image,
                                   const struct yoke_host_kernel *code,
                                   struct executor_kernel *kernel) {
    *kernel = (struct executor_kernel){
        .symbol = code->symbol,
        .kind = (enum executor_kernel_kind)code->kind,
        .parameter_count = code->parameter_count,
        .parameter_sizes = code->parameter_sizes,
        .code = code,
    };
    for (struct yoke_host_note *const *listed = image->notes; listed != image->notes_end;
         listed++) {
        struct yoke_host_note *note = *listed;
        if (strcmp(note->body, code->body) != 0) {
            continue;
        }
        if (note->alignment > LOCAL_ALIGNMENT) {
            return fail(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
                        "a local array of %s asks for alignment %zu; the limit is %d", code->symbol,
                        note->alignment, LOCAL_ALIGNMENT);
        }
        kernel->knows_its_group = true;
        note->offset = align_up(kernel->fixed_local_bytes, note->alignment);
        kernel->fixed_local_bytes = note->offset + note->size;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t list_kernels(struct executor_module *module) {
    const struct yoke_host_image *image = dlsym(module->library, "yoke_host_image");
    if (!image) {
        return fail(UR_RESULT_ERROR_INVALID_BINARY, "the host binary has no table of kernels");
    }
    module->kernel_count = (size_t)(image->kernels_end - image->kernels);
    module->kernels = calloc(size_max(module->kernel_count, 1), sizeof(*module->kernels));
    if (!module->kernels) {
        return fail_out_of_memory();
    }
    for (size_t i = 0; i < module->kernel_count; i++) {
        TRY(describe_kernel(image, image->kernels[i], &module->kernels[i]));
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t executor_module_load(const void *bytes, size_t size, struct executor_module **module) {
    TRY(executor_check_image(bytes, size));
    struct executor_module *loaded = calloc(1, sizeof(*loaded));
    if (!loaded) {
        return fail_out_of_memory();
    }
    ur_result_t result = open_library(loaded, (const char *)bytes + sizeof(struct image_header),
                                      executor_image_size(bytes) - sizeof(struct image_header));
    if (result == UR_RESULT_SUCCESS) {
        result = list_kernels(loaded);
    }
    if (result != UR_RESULT_SUCCESS) {
        executor_module_unload(loaded);
        return result;
    }
    *module = loaded;
    return UR_RESULT_SUCCESS;
}

void executor_module_unload(struct executor_module *module) {
    if (module->library) {
        dlclose(module->library);
    }
    if (module->file >= 0) {
        close(module->file);
    }
    free(module->kernels);
    free(module);
}

const struct executor_kernel *executor_module_kernels(const struct executor_module *module,
                                                      size_t *count) {
    *count = module->kernel_count;
    return module->kernels;
}

const struct executor_kernel *executor_module_find(const struct executor_module *module,
                                                   const char *symbol) {
    for (size_t i = 0; i < module->kernel_count; i++) {
        if (strcmp(module->kernels[i].symbol, symbol) == 0) {
            return &module->kernels[i];
        }
    }
    return NULL;
}
