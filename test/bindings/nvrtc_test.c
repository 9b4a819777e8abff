// The CUDA binding against the real NVRTC. Arguments: files of portable source.
#include "test/bindings/toolkit.h"

#include "adapters/cuda/api.h"
#include "adapters/cuda/binary.h"
#include "adapters/cuda/calls.h"
#include "adapters/cuda/parameters.h"
#include "test/drivers/nvrtc/builtins.h"
#include "util/process.h"

static char **source_files;

#define DEVICE(major, minor)                                                                       \
    (&(struct backend_device){                                                                     \
        .architecture = #major "." #minor,                                                         \
        .attributes = {[ATTRIBUTE_MAJOR] = (major), [ATTRIBUTE_MINOR] = (minor)}})

static int kind_of(const struct text *image) {
    return cuda_binary_kind(&(struct binary){image->data, image->size});
}

// `image` comes from small_source.
static void assert_parameters_are_read(const struct text *text) {
    const uint32_t expected[] = {1, 12, 8, sizeof(struct yoke_frame)};
    const struct binary image = {text->data, text->size};
    struct parameter_sizes sizes = {0};
    assert_false(cuda_read_parameter_sizes(&image, "scale", &sizes));
    assert_true(cuda_read_parameter_sizes(&image, "bare", &sizes));
    assert_int_equal(sizes.count, 0);
    assert_true(cuda_read_parameter_sizes(&image, "scale" YOKE_PLAIN_SUFFIX, &sizes));
    assert_int_equal(sizes.count * sizeof *sizes.items, sizeof expected);
    assert_memory_equal(sizes.items, expected, sizeof expected);
    ARRAY_DEINIT(&sizes);
}

UNIT_TEST(every_kernel_compiles) {
    compile_files(DEVICE(9, 0), source_files);
}

UNIT_TEST(a_known_device_gets_a_cubin) {
    struct text image = compile_text(DEVICE(8, 6), small_source);
    assert_int_equal(kind_of(&image), CU_JIT_INPUT_CUBIN);
    assert_only_whole_image_passes(&image);
    assert_parameters_are_read(&image);
    text_deinit(&image);
}

UNIT_TEST(variables_without_bytes_in_the_file_are_no_damage) {
    const char *source = "__device__ int table[1 << 20];\n"
                         "extern \"C\" __global__ void k(int i) {\n"
                         "    __shared__ volatile int near[12000];\n"
                         "    near[i] = table[i]; table[0] = near[i + 1];\n"
                         "}\n";
    struct text hopper = compile_text(DEVICE(9, 0), source);
    struct text blackwell = compile_text(DEVICE(10, 0), source);
    assert_true(hopper.size < 48000 && blackwell.size < 48000);
    text_deinit(&hopper);
    text_deinit(&blackwell);
}

UNIT_TEST(a_cubin_tells_its_required_group_size) {
    const char *ptx = ".version 8.0\n.target sm_90\n.address_size 64\n"
                      ".visible .entry fixed() .reqntid 8, 4, 2 { ret; }\n"
                      ".visible .entry loose() .maxntid 64 { ret; }\n";
    struct text tool = {0};
    struct text input = {0};
    struct text output = {0};
    struct text cubin = {0};
    struct text messages = {0};
    int ptx_file = memfd_create("ptx", 0);
    int cubin_file = memfd_create("cubin", 0);
    assert_true(file_write_all(ptx_file, ptx, strlen(ptx)));
    text_format(&tool, "%s/bin/ptxas", getenv("YOKE_TEST_CUDA"));
    text_format(&input, "/proc/%d/fd/%d", getpid(), ptx_file);
    text_format(&output, "/proc/%d/fd/%d", getpid(), cubin_file);
    const char *arguments[] = {tool.data, "-arch=sm_90", input.data, "-o", output.data, NULL};
    assert_int_equal(process_run(arguments, NULL, &messages, &messages), 0);
    assert_true(file_read_all(cubin_file, &cubin));

    const struct binary images[] = {{ptx, strlen(ptx)}, {cubin.data, cubin.size}};
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        uint32_t size[3] = {0};
        cuda_read_required_group_size(&images[i], "loose", size);
        assert_int_equal(size[0], 0);
        cuda_read_required_group_size(&images[i], "fixed", size);
        assert_true(size[0] == 8 && size[1] == 4 && size[2] == 2);
    }
    close(ptx_file);
    close(cubin_file);
    text_deinit(&tool);
    text_deinit(&input);
    text_deinit(&output);
    text_deinit(&cubin);
    text_deinit(&messages);
}

UNIT_TEST(a_newer_device_gets_ptx) {
    struct text image = compile_text(DEVICE(99, 0), small_source);
    assert_int_equal(kind_of(&image), CU_JIT_INPUT_PTX);
    assert_contains(image.data, ".entry scale" YOKE_PLAIN_SUFFIX);
    assert_parameters_are_read(&image);
    text_deinit(&image);
}

UNIT_TEST(an_older_device_is_told_why_not) {
    struct text identity = {0};
    assert_int_equal(backend_compiler_identity(DEVICE(2, 0), &identity),
                     UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE);
    assert_contains(error_last()->message, "2.0");
}

UNIT_TEST(a_mistake_is_located) {
    assert_mistake_is_located(DEVICE(9, 0));
}

static void check_fatbin(const struct text *cubin, const char *compression, const char *mode) {
    struct text tool = {0};
    struct text input = {0};
    struct text output = {0};
    struct text fatbin = {0};
    struct text messages = {0};
    int cubin_file = memfd_create("cubin", 0);
    int fatbin_file = memfd_create("fatbin", 0);
    assert_true(file_write_all(cubin_file, cubin->data, cubin->size));
    text_format(&tool, "%s/bin/fatbinary", getenv("YOKE_TEST_CUDA"));
    text_format(&input, "--image3=kind=elf,sm=90,file=/proc/%d/fd/%d", getpid(), cubin_file);
    text_format(&output, "--create=/proc/%d/fd/%d", getpid(), fatbin_file);
    const char *arguments[] = {tool.data, "-64", compression, mode, output.data, input.data, NULL};
    assert_int_equal(process_run(arguments, NULL, &messages, &messages), 0);
    assert_true(file_read_all(fatbin_file, &fatbin));

    assert_int_equal(kind_of(&fatbin), CU_JIT_INPUT_FATBINARY);
    assert_only_whole_image_passes(&fatbin);
    if (strcmp(compression, "--compress=false") == 0) {
        assert_parameters_are_read(&fatbin);
    } else {
        struct text unpacked = {0};
        assert_int_equal(cuda_binary_extract(&(struct binary){fatbin.data, fatbin.size},
                                             CU_JIT_INPUT_CUBIN, 90, &unpacked),
                         UR_RESULT_SUCCESS);
        assert_true(fatbin.size < cubin->size);
        assert_parameters_are_read(&unpacked);
        text_deinit(&unpacked);
    }
    const size_t member_size_offset = 24;
    fatbin.data[member_size_offset + 2]++;
    assert_int_equal(check_bytes(fatbin.data, fatbin.size), UR_RESULT_ERROR_INVALID_BINARY);

    close(cubin_file);
    close(fatbin_file);
    text_deinit(&tool);
    text_deinit(&input);
    text_deinit(&output);
    text_deinit(&fatbin);
    text_deinit(&messages);
}

UNIT_TEST(only_a_whole_fatbin_passes) {
    struct text cubin = compile_text(DEVICE(9, 0), small_source);
    check_fatbin(&cubin, "--compress=false", "--compress-mode=default");
    check_fatbin(&cubin, "--compress-all", "--compress-mode=speed"); // LZ4.
    check_fatbin(&cubin, "--compress-all", "--compress-mode=size");  // Zstandard.
    text_deinit(&cubin);
}

int main(int count, char **arguments) {
    (void)count;
    source_files = arguments + 1;
    use_toolkit("YOKE_TEST_CUDA", "CUDA_HOME");
    nvrtc_load_builtins(getenv("YOKE_TEST_CUDA"));
    cuda_major_version = 12; // As if from a driver, which makes the toolkit's NVRTC the newest.
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_compiles),
        cmocka_unit_test(a_known_device_gets_a_cubin),
        cmocka_unit_test(variables_without_bytes_in_the_file_are_no_damage),
        cmocka_unit_test(a_cubin_tells_its_required_group_size),
        cmocka_unit_test(a_newer_device_gets_ptx),
        cmocka_unit_test(an_older_device_is_told_why_not),
        cmocka_unit_test(a_mistake_is_located),
        cmocka_unit_test(only_a_whole_fatbin_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
