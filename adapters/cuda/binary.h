// The kinds of code that NVIDIA's driver loads. Every function is safe on any bytes.
#ifndef YOKE_CUDA_BINARY_H
#define YOKE_CUDA_BINARY_H

#include "adapters/stream/device.h"
#include "util/bytes.h"

// 90 for sm_90.
static inline int cuda_architecture(const struct backend_device *device) {
    return device->attributes[ATTRIBUTE_MAJOR] * 10 + device->attributes[ATTRIBUTE_MINOR];
}

// One of CU_JIT_INPUT_*, by the first bytes. What is neither kind of binary is taken for PTX.
int cuda_binary_kind(const struct binary *binary);

// The binary when it is a cubin, or a fatbin's first uncompressed cubin; else no bytes.
struct bytes cuda_binary_cubin(const struct binary *binary);

// Fills the empty `code` with the binary's PTX or cubin, as `kind` says, uncompressed. Of a
// fatbin's it takes the one for the newest architecture up to `architecture`. `code` stays empty
// when there is none that can be read. Fails only for lack of memory.
ur_result_t cuda_binary_extract(const struct binary *binary, int kind, int architecture,
                                struct text *code);

// A linked program's binary has no PTX to show that its root barriers were repaired. So it ends
// with the list of root_barrier_repair(), where drivers do not look.
void cuda_binary_add_faulty_list(struct text *binary, const struct text *faulty);
// False when the binary has no such list.
bool cuda_binary_faulty_list(const struct binary *binary, struct bytes *faulty);

#endif
