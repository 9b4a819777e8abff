// The part of NVRTC that the stand-in has, under NVIDIA's names.
#ifndef YOKE_TEST_DRIVERS_NVRTC_API_H
#define YOKE_TEST_DRIVERS_NVRTC_API_H

#include <stddef.h>

// The in-memory header in which an adapter passes its prelude.
#define PRELUDE_HEADER "yoke_prelude.h"

typedef struct nvrtc_program *nvrtcProgram;

// hiprtc has the same values.
typedef enum {
    NVRTC_SUCCESS = 0,
    NVRTC_ERROR_OUT_OF_MEMORY = 1,
    NVRTC_ERROR_PROGRAM_CREATION_FAILURE = 2,
    NVRTC_ERROR_INVALID_INPUT = 3,
    NVRTC_ERROR_INVALID_PROGRAM = 4,
    NVRTC_ERROR_INVALID_OPTION = 5,
    NVRTC_ERROR_COMPILATION = 6,
    NVRTC_ERROR_BUILTIN_OPERATION_FAILURE = 7,
} nvrtcResult;

// The results' names, by value, in the spelling of the library with that prefix.
#define COMPILER_RESULT_NAMES(prefix)                                                              \
    prefix "_SUCCESS", prefix "_ERROR_OUT_OF_MEMORY", prefix "_ERROR_PROGRAM_CREATION_FAILURE",    \
        prefix "_ERROR_INVALID_INPUT", prefix "_ERROR_INVALID_PROGRAM",                            \
        prefix "_ERROR_INVALID_OPTION", prefix "_ERROR_COMPILATION",                               \
        prefix "_ERROR_BUILTIN_OPERATION_FAILURE"

#pragma GCC visibility push(default)
const char *nvrtcGetErrorString(nvrtcResult result);
nvrtcResult nvrtcVersion(int *major, int *minor);
nvrtcResult nvrtcGetNumSupportedArchs(int *count);
nvrtcResult nvrtcGetSupportedArchs(int *architectures);
nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *header_names);
nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program);
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options);
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log);
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *code);
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *code);
#pragma GCC visibility pop

// The kernel cache tells compilers apart by their version. A stand-in's minor version is therefore
// one that no real compiler has, and follows the text that its output depends on.
static inline int stand_in_minor_version(unsigned seed, const char *identity) {
    for (; *identity != '\0'; identity++) {
        seed = seed * 31 + (unsigned char)*identity;
    }
    return (int)(1000 + seed % 1000000000);
}

#endif
