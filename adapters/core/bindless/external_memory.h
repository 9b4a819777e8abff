// Memory that another API has exported. It ends once the client has released it, and what was
// mapped of it has ended. Thread-safe.
#ifndef YOKE_CORE_BINDLESS_EXTERNAL_MEMORY_H
#define YOKE_CORE_BINDLESS_EXTERNAL_MEMORY_H

#include "adapters/backend/external.h"
#include "adapters/core/base/context.h"
#include "adapters/core/schedule/retire.h"
#include "util/mutex.h"

struct ur_exp_external_mem_handle_t_ {
    struct object object;
    ur_context_handle_t context; // Held until the release. What is mapped ends with it at last.
    uint32_t member;
    struct backend_external_memory *backend;
    struct retired_item retired;

    struct mutex lock;         // Guards the block's pointer,
    struct memory_block block; // which is null until a part is first mapped as linear memory.
};

// Whether the device imports any type.
bool external_memory_is_supported(ur_device_handle_t device);

// Refuses another context or device than the import's.
ur_result_t external_memory_check_place(ur_exp_external_mem_handle_t memory,
                                        ur_context_handle_t context, ur_device_handle_t device);

void external_memory_drop(ur_exp_external_mem_handle_t memory);

#endif
