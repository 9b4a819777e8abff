// The driver's calls that only this binding makes. Filled by binding_open.
#ifndef YOKE_CUDA_CALLS_H
#define YOKE_CUDA_CALLS_H

#include "adapters/cuda/api.h"
#include "adapters/stream/symbols.h"

struct cuda_calls {
    struct driver_calls shared;
#define SHARED_CALL(need, symbol, slot)
#define OWN_CALL(need, ...) SYMBOL_MEMBER(__VA_ARGS__)
#include "adapters/cuda/symbols.def"
#undef SHARED_CALL
#undef OWN_CALL
};

extern struct cuda_calls cuda;
extern int cuda_major_version;
extern int cuda_minor_version;

#endif
