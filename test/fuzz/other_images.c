// The input is code for OpenCL, Level Zero or the host: SPIR-V, ELF, or a driver's or Yoke's
// binary.
#include "adapters/host/executor/binary.h"
#include "adapters/host/executor/executor.h"
#include "adapters/opencl/binary.h"
#include "test/fuzz/target.h"

int LLVMFuzzerInitialize(int *argument_count, char ***arguments) {
    (void)argument_count, (void)arguments;
    return 0;
}

static void check_opencl(const struct binary *image, enum binary_format format) {
    struct opencl_platform platform = {.binary_format = format};
    struct backend_device device = {
        .platform = &platform,
        .name = "fuzz",
        .facts = {.type = UR_DEVICE_TYPE_GPU, .takes_spirv = format != BINARY_PTX},
    };
    ur_result_t result = backend_check_binary(&device, image);
    MUST(result == UR_RESULT_SUCCESS || result == UR_RESULT_ERROR_INVALID_BINARY);
    MUST(result != UR_RESULT_SUCCESS || opencl_binary_contents(image).size <= image->size);
}

// No fuzzer finds a checksum. So the input is also wrapped as an object, and then says which byte
// of the result to damage.
static void check_host(char *bytes, size_t size) {
    MUST(executor_check_binary(bytes, size) != UR_RESULT_SUCCESS ||
         executor_binary_size(bytes) <= size);
    if (size < 2) {
        return;
    }
    struct text image = {0};
    executor_binary_append(&image, &(struct text){.data = bytes, .size = size});
    MUST(executor_check_binary(image.data, image.size) == UR_RESULT_SUCCESS);
    ((uint8_t *)image.data)[(uint8_t)bytes[0] % image.size] ^= (uint8_t)bytes[1];
    MUST((executor_check_binary(image.data, image.size) == UR_RESULT_SUCCESS) == (bytes[1] == 0));
    text_deinit(&image);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *bytes = terminated_copy(data, size);
    struct binary image = {bytes, size};
    check_opencl(&image, BINARY_ELF);
    check_opencl(&image, BINARY_POCL);
    check_opencl(&image, BINARY_PTX);
    if (binary_is_spirv(&image) && binary_is_whole_spirv(&image)) {
        MUST(size % sizeof(uint32_t) == 0);
        binary_spirv_parameter_sizes(&image, "k", 2, (uint32_t[2]){0});
        binary_spirv_kernel_may_use(&image, "k", NULL);
        binary_spirv_kernel_may_use(&image, "k", "v");
        size_t width = binary_spirv_constant_size(&image, 1);
        if (width > 0 && width <= sizeof(uint64_t)) {
            spirv_set_constant(bytes, size, 1, &(uint64_t){UINT64_MAX}, width);
            MUST(binary_spirv_constant_size(&image, 1) == width);
        }
    }
    check_host(bytes, size);
    free(bytes);
    return 0;
}
