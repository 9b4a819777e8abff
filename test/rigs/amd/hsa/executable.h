// Code objects, loaded as a GPU's loader would, so that their variables have storage.
#ifndef YOKE_TEST_RIGS_AMD_HSA_EXECUTABLE_H
#define YOKE_TEST_RIGS_AMD_HSA_EXECUTABLE_H

#include "adapters/stream/parameter_sizes.h"
#include "test/rigs/amd/hsa/mock.h"
#include "util/range_map.h"
#include "util/text.h"

struct symbol {
    struct range range; // Of a variable, or of a kernel's descriptor.
    char *name;
    // A kernel's only.
    char *kernel_name;
    hsa_agent_t agent;
    struct parameter_sizes parameter_sizes; // Of each that a launch passes.
};

// Null unless a live executable has a kernel there. It lives as long as its executable.
const struct symbol *executable_find_kernel(uint64_t kernel_object);

#endif
