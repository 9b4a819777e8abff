// Finds the kernels and variables in NVIDIA's code: PTX text, cubins and fatbins. Like the real
// driver, it is told no size, and trusts the image's own headers.
#ifndef YOKE_TEST_DRIVERS_IMAGES_IMAGE_H
#define YOKE_TEST_DRIVERS_IMAGES_IMAGE_H

#include "test/drivers/cuda/api.h"
#include "util/text.h"

#define MAX_PARAMETERS 1024
// What the driver keeps for itself of a multiprocessor's shared memory, for each block.
#define RESERVED_SHARED_BYTES 1024

// A cubin from the NVRTC stand-in has the host's code, and PTX with empty kernels.
#define HOST_CODE_SECTION ".yoke.host"
#define DECLARATIONS_SECTION ".yoke.ptx"
// That code reaches a variable through a pointer, which the kernel with this prefix to its name
// sets.
#define VARIABLE_SETTER "yoke_set_"

struct parameter {
    uint32_t offset;
    uint32_t size;
};

struct symbol {
    const char *name; // Not terminated.
    size_t name_size;
    const void *host_code; // The executor's image that has the kernel, or null.
    size_t variable_size;  // 0 for a kernel.
    size_t static_shared_bytes;
    unsigned max_threads; // 0 when the kernel sets no limit.
    unsigned registers;   // What .maxnreg allows, which the kernel is taken to need; or 0.
    uint32_t parameter_count;
    struct parameter parameters[MAX_PARAMETERS];
};

// The symbol lasts for the call. A failure ends the reading.
typedef CUresult symbol_visitor(void *user, const struct symbol *symbol);

CUresult image_read(const void *image, symbol_visitor *visit, void *user);
// Appends one image to the result of a link, which starts empty and is an image itself.
void image_add_linked(struct text *linked, const void *image, size_t size);
// Appends PTX with its final zero byte, or a cubin, to a fatbin, which starts empty.
void image_add_compressed(struct text *fatbin, const void *image, size_t size,
                          unsigned architecture);
// Fills the empty `cubin` with the kernels that PTX declares. They run as `host_code`, if that is
// not empty.
CUresult image_write_cubin(struct text *cubin, const char *declarations,
                           const struct text *host_code);
CUresult ptx_read(const char *text, const void *host_code, symbol_visitor *visit, void *user);

// CU_JIT_INPUT_CUBIN, CU_JIT_INPUT_FATBINARY or, for anything else, CU_JIT_INPUT_PTX.
int image_input_type(const void *image);

#endif
