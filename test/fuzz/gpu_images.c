// The input is code for CUDA or HIP: PTX, a cubin, a fatbin, a code object or an offload bundle.
// It also goes straight to the reader of AMD's MessagePack notes.
#include "adapters/cuda/parameters.h"
#include "adapters/hip/image.h"
#include "adapters/hip/metadata.h"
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

static void check_cuda(const struct image *image) {
    struct text sizes = {0};
    if (is_accepted(backend_check_image(NULL, image))) {
        MUST(cuda_read_parameter_sizes(image, KERNEL, &sizes) || sizes.size == 0);
        MUST(sizes.size % sizeof(uint32_t) == 0);
    }
    text_finish(&sizes);
}

static void check_note(struct bytes note) {
    struct text names = {0};
    struct text sizes = {0};
    metadata_kernel_names(note, &names);
    metadata_parameter_sizes(note, KERNEL, &sizes);
    uint32_t lanes = 32;
    metadata_wavefront_size(note, KERNEL, &lanes);
    MUST(lanes == 32 || lanes == 64);
    MUST(names.size <= note.size && sizes.size <= note.size);
    text_finish(&names);
    text_finish(&sizes);
}

static void check_hip(struct bytes image) {
    is_accepted(hip_image_check(image));
    struct bytes note;
    for (size_t index = 0; hip_image_metadata(image, "gfx90a", index, &note); index++) {
        MUST(note.data >= image.data && note.data + note.size <= image.data + image.size);
        check_note(note);
    }
    check_note(image);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *bytes = terminated_copy(data, size);
    check_cuda(&(struct image){bytes, size});
    check_hip((struct bytes){data, size});
    free(bytes);
    return 0;
}
