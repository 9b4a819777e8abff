// A loaded binary and its kernels.
#include "adapters/host/executor/binary.h"
#include "adapters/host/executor/executor.h"
#include "adapters/host/executor/workspace.h"
#include "adapters/prelude/host_binary.h"
#include "util/error.h"
#include "util/file.h"
#include "util/numbers.h"
#include "util/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct executor_module {
    void *library;
    int descriptors[2]; // Those of its path, or -1 once they are closed.
    struct executor_kernel *kernels;
    size_t kernel_count;
};

// The dynamic linker takes a second file with the same path for the first, and descriptors' numbers
// come again. So the path spells the file's inode, which lasts while it is mapped, in "./" and "/".
//
// A debugger opens this path too, even much later, and would hang on a pipe. With "self" in it, or
// with nothing after a descriptor's number, it could name one.
static ur_result_t open_through(struct executor_module *module, int descriptors, int file) {
    char process[16] = {0};
    struct stat status;
    if (descriptors < 0 || readlink("/proc/self", process, sizeof(process) - 1) < 0 ||
        fstat(file, &status) != 0) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "loading kernels needs /proc: %s",
                    strerror(errno));
    }
    SCOPED_TEXT(path);
    text_format(&path, "/proc/%s/fd/%d/", process, descriptors);
    for (ino_t rest = status.st_ino; rest > 0; rest /= 2) {
        text_add(&path, rest % 2 ? "./" : "/");
    }
    text_format(&path, "%d", file);
    ur_result_t result = path.failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
    if (!path.failed && !(module->library = dlopen(path.data, RTLD_NOW | RTLD_LOCAL))) {
        result = fail(UR_RESULT_ERROR_INVALID_BINARY, "cannot load the kernels: %s", dlerror());
    }
    return result;
}

static ur_result_t open_library(struct executor_module *module, const char *object, size_t size) {
    int file = memfd_create("yoke-kernels", MFD_CLOEXEC);
    if (file < 0) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "cannot make a memory file for kernels: %s",
                    strerror(errno));
    }
    module->descriptors[0] = file;
    if (!file_write_all(file, object, size)) {
        return fail(UR_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                    "cannot write %zu bytes of kernels to a memory file: %s", size,
                    strerror(errno));
    }
    module->descriptors[1] = open("/proc/self/fd", O_PATH | O_DIRECTORY | O_CLOEXEC);
    return open_through(module, module->descriptors[1], file);
}

static void close_path(struct executor_module *module) {
    for (size_t i = 0; i < COUNT_OF(module->descriptors); i++) {
        if (module->descriptors[i] >= 0) {
            close(module->descriptors[i]);
        }
        module->descriptors[i] = -1;
    }
}

static ur_result_t describe_kernel(const struct yoke_host_binary *binary,
                                   const struct yoke_host_kernel *code,
                                   struct executor_kernel *kernel) {
    *kernel = (struct executor_kernel){
        .symbol = code->symbol,
        .kind = (enum executor_kernel_kind)code->kind,
        .parameter_count = code->parameter_count,
        .parameter_sizes = code->parameter_sizes,
        .code = code,
    };
    for (struct yoke_host_note *const *listed = binary->notes; listed != binary->notes_end;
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
        if (note->alignment == 0) {
            kernel->is_in_phases = true;
            kernel->kept_bytes = note->size;
            continue;
        }
        note->offset = align_up(kernel->fixed_local_bytes, note->alignment);
        kernel->fixed_local_bytes = note->offset + note->size;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t list_kernels(struct executor_module *module) {
    const struct yoke_host_binary *binary = dlsym(module->library, "yoke_host_image");
    if (!binary) {
        return fail(UR_RESULT_ERROR_INVALID_BINARY, "the host binary has no table of kernels");
    }
    module->kernel_count = (size_t)(binary->kernels_end - binary->kernels);
    module->kernels = calloc(size_max(module->kernel_count, 1), sizeof(*module->kernels));
    if (!module->kernels) {
        return fail_out_of_memory();
    }
    for (size_t i = 0; i < module->kernel_count; i++) {
        TRY(describe_kernel(binary, binary->kernels[i], &module->kernels[i]));
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t executor_module_load(const void *bytes, size_t size, struct executor_module **module) {
    TRY(executor_check_binary(bytes, size));
    struct executor_module *loaded = calloc(1, sizeof(*loaded));
    if (!loaded) {
        return fail_out_of_memory();
    }
    loaded->descriptors[0] = loaded->descriptors[1] = -1;
    ur_result_t result =
        open_library(loaded, (const char *)bytes + sizeof(struct executor_binary_header),
                     executor_binary_size(bytes) - sizeof(struct executor_binary_header));
    // A sanitizer's report, and a debugger that attaches, read the lines from the path.
    if (!setting_boolean(SETTING_YOKE_DEBUG)) {
        close_path(loaded);
    }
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
    close_path(module);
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
