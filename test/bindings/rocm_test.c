// The HIP binding against the real libamdhip64 and hiprtc. Arguments: files of portable source.
#include "test/bindings/toolkit.h"

#include "adapters/hip/binary.h"
#include "adapters/hip/calls.h"
#include "adapters/hip/metadata.h"

#include <dlfcn.h>

static char **source_files;
static struct backend_device gfx90a = {.architecture = "gfx90a"};
static struct backend_device gfx942 = {.architecture = "gfx942"};
static struct text code_object;

static struct bytes bytes_of(const struct text *text) {
    return (struct bytes){(const unsigned char *)text->data, text->size};
}

static int set_up(void **state) {
    (void)state;
    int major = 0;
    int minor = 0;
    if (binding_open(&major, &minor) != UR_RESULT_SUCCESS) {
        print_error("%s\n", error_last()->message);
        return 1;
    }
    code_object = compile_text(&gfx90a, small_source);
    return 0;
}

UNIT_TEST(every_symbol_is_there) {
    void *library = dlopen("libamdhip64.so.6", RTLD_LAZY | RTLD_NOLOAD);
    assert_non_null(library);
#define SHARED_CALL(need, symbol, ...) assert_non_null(dlsym(library, #symbol));
#define OWN_CALL SHARED_CALL
#define UNGUARDED_CALL SHARED_CALL
#include "adapters/hip/symbols.def"
}

UNIT_TEST(having_no_device_is_explained) {
    const struct platform_facts *platforms = NULL;
    uint32_t count = 0;
    assert_int_equal(backend_start(&platforms, &count), UR_RESULT_ERROR_DEVICE_NOT_FOUND);
    assert_contains(error_last()->message, "hipErrorNoDevice (100)");
    assert_contains(error_last()->message, "rocminfo");
}

UNIT_TEST(every_kernel_compiles) {
    compile_files(&gfx90a, source_files);
    compile_files(&gfx942, source_files);
}

UNIT_TEST(a_mistake_is_located) {
    assert_mistake_is_located(&gfx90a);
}

static void assert_describes_small_source(struct bytes image) {
    const uint32_t expected[] = {1, 12, 8, sizeof(struct yoke_frame)};
    struct bytes metadata;
    struct text found = {0};
    struct parameter_sizes sizes = {0};
    assert_true(hip_binary_metadata(image, "gfx90a", 0, &metadata));
    assert_true(metadata_parameter_sizes(metadata, "bare", &sizes));
    assert_false(metadata_parameter_sizes(metadata, "scale", &sizes));
    assert_int_equal(sizes.count, 0);
    assert_true(metadata_parameter_sizes(metadata, "scale" YOKE_PLAIN_SUFFIX, &sizes));
    assert_int_equal(sizes.count * sizeof *sizes.items, sizeof expected);
    assert_memory_equal(sizes.items, expected, sizeof expected);
    ARRAY_DEINIT(&sizes);
    assert_true(metadata_kernel_names(metadata, &found));
    assert_string_equal(text_string(&found), "scale" YOKE_PLAIN_SUFFIX ";bare;");
    text_deinit(&found);
}

UNIT_TEST(a_code_object_is_read) {
    assert_only_whole_image_passes(&code_object);
    assert_describes_small_source(bytes_of(&code_object));
}

static void add_entry(struct text *bundle, const char *target, uint64_t offset, uint64_t size) {
    const uint64_t header[] = {offset, size, strlen(target)};
    text_append(bundle, header, sizeof header);
    text_add(bundle, target);
}

UNIT_TEST(a_bundle_is_read_for_the_right_architecture) {
    const size_t code_offset = 4096;
    struct text other = compile_text(&gfx942, "YOKE_KERNEL(other) {}");
    struct text bundle = {0};
    text_add(&bundle, "__CLANG_OFFLOAD_BUNDLE__");
    text_append(&bundle, &(uint64_t){3}, sizeof(uint64_t));
    add_entry(&bundle, "host-x86_64-unknown-linux--", code_offset, 0);
    add_entry(&bundle, "hipv4-amdgcn-amd-amdhsa--gfx942", code_offset, other.size);
    add_entry(&bundle, "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-", code_offset + other.size,
              code_object.size);
    while (bundle.size < code_offset) {
        text_append(&bundle, "", 1);
    }
    text_append(&bundle, other.data, other.size);
    text_append(&bundle, code_object.data, code_object.size);

    struct bytes metadata;
    assert_only_whole_image_passes(&bundle);
    assert_describes_small_source(bytes_of(&bundle));
    assert_false(hip_binary_metadata(bytes_of(&bundle), "gfx1100", 0, &metadata));
    text_deinit(&bundle);
    text_deinit(&other);
}

UNIT_TEST(a_truncated_note_is_refused) {
    struct bytes metadata;
    assert_true(hip_binary_metadata(bytes_of(&code_object), "gfx90a", 0, &metadata));
    const unsigned char *last = memmem(metadata.data, metadata.size, "bare.kd", strlen("bare.kd"));
    assert_non_null(last);
    for (size_t size = 1; size < (size_t)(last - metadata.data); size++) {
        unsigned char *copy = malloc(size);
        assert_non_null(copy);
        memcpy(copy, metadata.data, size);
        struct text found = {0};
        struct parameter_sizes sizes = {0};
        assert_false(metadata_kernel_names((struct bytes){copy, size}, &found));
        assert_false(metadata_parameter_sizes((struct bytes){copy, size}, "bare", &sizes));
        text_deinit(&found);
        ARRAY_DEINIT(&sizes);
        free(copy);
    }
}

int main(int count, char **arguments) {
    (void)count;
    source_files = arguments + 1;
    use_toolkit("YOKE_TEST_ROCM", "ROCM_PATH");
    setenv("HIP_VISIBLE_DEVICES", "-1", true); // The same result on a machine with an AMD GPU.
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_symbol_is_there),
        cmocka_unit_test(having_no_device_is_explained),
        cmocka_unit_test(every_kernel_compiles),
        cmocka_unit_test(a_mistake_is_located),
        cmocka_unit_test(a_code_object_is_read),
        cmocka_unit_test(a_bundle_is_read_for_the_right_architecture),
        cmocka_unit_test(a_truncated_note_is_refused),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
