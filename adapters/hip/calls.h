// The runtime's calls that only this binding makes. Filled by binding_open.
#ifndef YOKE_HIP_CALLS_H
#define YOKE_HIP_CALLS_H

#include "adapters/hip/api.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/symbols.h"

struct hip_calls {
    struct driver_calls shared;
#define SHARED_CALL(...)
#define OWN_CALL(need, ...) SYMBOL_MEMBER(__VA_ARGS__)
#define UNGUARDED_CALL OWN_CALL
#include "adapters/hip/symbols.def"
#undef SHARED_CALL
#undef OWN_CALL
#undef UNGUARDED_CALL
};

extern struct hip_calls hip;
extern int hip_major_version;
// Whether the runtime may refuse code objects of version 6, which compilers make from ROCm 6.4 on.
extern bool hip_needs_version_5;
#define VERSION_5_OPTION "-mcode-object-version=5"

// Looks on the library path, then in ROCm's folders.
ur_result_t rocm_library_open(const struct vendor_library *library, void *table);

#endif
