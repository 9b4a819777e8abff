// The dispatch table and its getters, which are all that the library exports.
#include "heap.h"

ur_dditable_t table;

// A slot that stays null is UR_RESULT_ERROR_UNSUPPORTED_FEATURE under Yoke's loader.
__attribute__((constructor)) static void fill_table(void) {
    add_device_functions();
    add_queue_functions();
}

#define GETTER(name, type)                                                                         \
    ur_result_t urGet##name##ProcAddrTable(ur_api_version_t version, type *part) {                 \
        if (version != UR_API_VERSION_CURRENT) {                                                   \
            return UR_RESULT_ERROR_UNSUPPORTED_VERSION;                                            \
        }                                                                                          \
        *part = table.name;                                                                        \
        return UR_RESULT_SUCCESS;                                                                  \
    }

GETTER(Adapter, ur_adapter_dditable_t)
GETTER(Platform, ur_platform_dditable_t)
GETTER(Device, ur_device_dditable_t)
GETTER(Context, ur_context_dditable_t)
GETTER(Queue, ur_queue_dditable_t)
GETTER(Event, ur_event_dditable_t)
GETTER(USM, ur_usm_dditable_t)
GETTER(Enqueue, ur_enqueue_dditable_t)
