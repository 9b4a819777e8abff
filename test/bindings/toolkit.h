// What the tests of the vendors' real libraries share. They call the backend without core, on
// made-up devices: compiling needs no GPU.
#ifndef YOKE_TEST_BINDINGS_TOOLKIT_H
#define YOKE_TEST_BINDINGS_TOOLKIT_H

#include "test/unit/harness.h"

#include "adapters/stream/binding.h"
#include "util/error.h"

#include <stdlib.h>

// Points `setting` at the installation that `variable` names, or ends the test.
static inline void use_toolkit(const char *variable, const char *setting) {
    const char *root = getenv(variable);
    if (root == NULL || root[0] == '\0') {
        printf("%s is not set; scripts/dependencies installs what it names\n", variable);
        exit(getenv("CI") != NULL ? 1 : 77);
    }
    setenv(setting, root, true);
}

static inline ur_result_t check_bytes(const void *bytes, size_t size) {
    // A block of just this size lets a sanitizer see any read past it.
    char *copy = calloc(size + 1, 1);
    assert_non_null(copy);
    memcpy(copy, bytes, size);
    ur_result_t result = binding_check_binary(&(struct binary){copy, size});
    free(copy);
    return result;
}

static inline void assert_only_whole_image_passes(const struct text *image) {
    assert_int_equal(check_bytes(image->data, image->size), UR_RESULT_SUCCESS);
    for (size_t size = 0; size < image->size; size++) {
        assert_int_equal(check_bytes(image->data, size), UR_RESULT_ERROR_INVALID_BINARY);
    }
}

static inline struct text compile_text(struct backend_device *device, const char *source) {
    struct text image = {0};
    struct text log = {0};
    if (backend_compile(NULL, device, source, (const char *[]){"-DGROUP_SIZE=256", NULL}, &image,
                        &log) != UR_RESULT_SUCCESS ||
        check_bytes(image.data, image.size) != UR_RESULT_SUCCESS) {
        print_error("%s\n%s\n", error_last()->message, text_string(&log));
        _fail(__FILE__, __LINE__);
    }
    text_deinit(&log);
    return image;
}

// `paths` ends with null.
static inline void compile_files(struct backend_device *device, char *const *paths) {
    assert_non_null(paths[0]);
    for (; *paths != NULL; paths++) {
        struct text source = {0};
        assert_true(file_read_path(*paths, &source));
        struct text image = compile_text(device, text_string(&source));
        text_deinit(&image);
        text_deinit(&source);
    }
}

static inline void assert_mistake_is_located(struct backend_device *device) {
    struct text image = {0};
    struct text log = {0};
    assert_int_equal(backend_compile(NULL, device,
                                     "#line 7 \"mine.c\"\nYOKE_KERNEL(k) { misspelt = 1; }\n",
                                     (const char *[]){NULL}, &image, &log),
                     UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE);
    assert_contains(text_string(&log), "misspelt");
    assert_contains(text_string(&log), "mine.c");
    text_deinit(&image);
    text_deinit(&log);
}

static const char small_source[] =
    "struct triple { float x, y, z; };\n"
    "YOKE_KERNEL(scale, (char, c), (struct triple, t), (YOKE_GLOBAL float *, out)) {\n"
    "    out[yoke_global_id(0)] = GROUP_SIZE * t.z + c;\n"
    "}\n"
    "extern \"C\" __global__ void bare(void) {}\n";

#endif
