// The input is code for CUDA or HIP: PTX, a cubin, a fatbin, a code object or an offload bundle.
// It also goes straight to the repair of PTX, and to the reader of AMD's MessagePack notes.
#include "adapters/cuda/api.h"
#include "adapters/cuda/binary.h"
#include "adapters/cuda/parameters.h"
#include "adapters/cuda/root_barrier.h"
#include "adapters/hip/binary.h"
#include "adapters/hip/metadata.h"
#include "adapters/stream/binding.h"
#include "test/fuzz/target.h"

#define KERNEL "k"

int LLVMFuzzerInitialize(int *argument_count, char ***arguments) {
    (void)argument_count, (void)arguments;
    return 0;
}

static bool is_accepted(ur_result_t result) {
    MUST(result == UR_RESULT_SUCCESS || result == UR_RESULT_ERROR_INVALID_BINARY);
    return result == UR_RESULT_SUCCESS;
}

static void check_kernel(const struct binary *image) {
    struct parameter_sizes sizes = {0};
    MUST(cuda_read_parameter_sizes(image, KERNEL, &sizes) || sizes.count == 0);
    cuda_read_required_group_size(image, KERNEL, (uint32_t[3]){0});
    ARRAY_DEINIT(&sizes);
}

static void check_repair(const struct binary *ptx) {
    struct ptx_unit unit = {.original = {.data = (char *)ptx->bytes, .size = ptx->size}};
    struct text faulty = {0};
    MUST(root_barrier_repair(&unit, 1, &faulty) == UR_RESULT_SUCCESS);
    MUST(unit.repaired.size == 0 || unit.repaired.size > strlen(ptx->bytes));
    MUST(faulty.size <= ptx->size);
    text_deinit(&unit.repaired);
    text_deinit(&faulty);
}

static void check_cuda(const struct binary *image) {
    if (is_accepted(binding_check_binary(image))) {
        check_kernel(image);
    }
    const int kinds[] = {CU_JIT_INPUT_PTX, CU_JIT_INPUT_CUBIN};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct text code = {0};
        MUST(cuda_binary_extract(image, kinds[i], 90, &code) == UR_RESULT_SUCCESS);
        check_kernel(&(struct binary){text_string(&code), code.size});
        text_deinit(&code);
    }
    struct bytes faulty;
    MUST(!cuda_binary_faulty_list(image, &faulty) || faulty.size < image->size);
    check_repair(image);
}

static void check_note(struct bytes note) {
    struct text names = {0};
    struct parameter_sizes sizes = {0};
    metadata_kernel_names(note, &names);
    metadata_parameter_sizes(note, KERNEL, &sizes);
    uint32_t lanes = 32;
    metadata_wavefront_size(note, KERNEL, &lanes);
    MUST(lanes == 32 || lanes == 64);
    MUST(names.size <= note.size && sizes.count * sizeof(uint32_t) <= note.size);
    text_deinit(&names);
    ARRAY_DEINIT(&sizes);
}

static void check_hip(struct bytes image) {
    is_accepted(hip_binary_check(image));
    struct text bundle = {0};
    is_accepted(hip_binary_unpack(image, &bundle));
    text_deinit(&bundle);
    struct bytes note;
    for (size_t index = 0; hip_binary_metadata(image, "gfx90a", index, &note); index++) {
        MUST(note.data >= image.data && note.data + note.size <= image.data + image.size);
        check_note(note);
    }
    check_note(image);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *bytes = terminated_copy(data, size);
    check_cuda(&(struct binary){bytes, size});
    check_hip((struct bytes){data, size});
    free(bytes);
    return 0;
}
