// Yoke's additions to the Unified Runtime API. Each is a struct on a pNext chain or a new query
// value, so the dispatch table stays Intel's. Other loaders and adapters refuse these queries.
#ifndef YOKE_EXTENSIONS_H
#define YOKE_EXTENSIONS_H

#include <ur_api.h>

// Every value that Yoke adds to an enumeration lies in this range.
#define YOKE_EXTENSION_FIRST 0x594B0000
#define YOKE_EXTENSION_LAST 0x594BFFFF

// The `stype` of a yoke_program_source_t.
#define YOKE_STRUCTURE_TYPE_PROGRAM_SOURCE ((ur_structure_type_t)(YOKE_EXTENSION_FIRST + 0))

// Chained to the properties of urProgramCreateWithIL, says that the bytes are portable C source.
typedef struct yoke_program_source_t {
    ur_structure_type_t stype;
    void *pNext;
    const char *pFileName; // What the compiler's messages call the source. May be null.
} yoke_program_source_t;

// [ur_bool_t] Whether portable source can be built for the device on this machine. When it cannot,
// urAdapterGetLastError says what to install.
#define YOKE_DEVICE_INFO_PORTABLE_SOURCE_SUPPORT ((ur_device_info_t)(YOKE_EXTENSION_FIRST + 0))
// [ur_bool_t] Whether a GPU reaches system memory through the host's own page tables, as on Grace
// Hopper and MI300A, and not by taking faults. Only the CUDA and HIP adapters answer.
#define YOKE_DEVICE_INFO_SHARES_PAGE_TABLES ((ur_device_info_t)(YOKE_EXTENSION_FIRST + 1))
// [char[]] What keeps the adapter from translating SPIR-V for the device, and the cure. Empty when
// nothing does. Only the CUDA and HIP adapters answer.
#define YOKE_DEVICE_INFO_SPIRV_OBSTACLE ((ur_device_info_t)(YOKE_EXTENSION_FIRST + 2))

// [char[]] Why the adapter has no platforms, and what to do about it. Empty when it has some.
#define YOKE_ADAPTER_INFO_ABSENCE_REASON ((ur_adapter_info_t)(YOKE_EXTENSION_FIRST + 0))
// [uint64_t] CLOCK_MONOTONIC nanoseconds of the calling thread's last error, or 0.
#define YOKE_ADAPTER_INFO_LAST_ERROR_TIME ((ur_adapter_info_t)(YOKE_EXTENSION_FIRST + 1))
// [uint64_t] How many contexts, queues, events, programs, kernels and memory objects exist.
#define YOKE_ADAPTER_INFO_LIVE_OBJECTS ((ur_adapter_info_t)(YOKE_EXTENSION_FIRST + 2))
// [char[]] The file that the adapter was loaded from. Yoke's loader answers, for any adapter.
#define YOKE_ADAPTER_INFO_LIBRARY_PATH ((ur_adapter_info_t)(YOKE_EXTENSION_FIRST + 3))
// [ur_bool_t] Whether anything but Yoke can reach the driver, which slows frees down.
#define YOKE_ADAPTER_INFO_HAS_NEIGHBOURS ((ur_adapter_info_t)(YOKE_EXTENSION_FIRST + 4))

// What became of one library that the loader looked for. The strings live until urLoaderTearDown.
typedef struct yoke_adapter_report_t {
    const char *pName;   // "cuda", "opencl", ..., or the file's name when it was forced.
    const char *pPath;   // The file, or null when none was found.
    const char *pReason; // Why it was skipped, or null when it is in use.
    const char *pRemedy; // What to do about that, or null.
} yoke_adapter_report_t;

// [yoke_adapter_report_t[]] Every adapter tried by urLoaderInit. Any loader config can be asked.
#define YOKE_LOADER_CONFIG_INFO_ADAPTER_REPORTS                                                    \
    ((ur_loader_config_info_t)(YOKE_EXTENSION_FIRST + 0))

// Says that the caller keeps its reference to a handle, or a USM allocation, until the process
// ends, so that the validation layer does not list it as a leak. Thread-safe.
typedef void (*yoke_keep_function_t)(const void *handle_or_allocation);
// [yoke_keep_function_t] For use after urLoaderInit. Any loader config can be asked.
#define YOKE_LOADER_CONFIG_INFO_KEEP_FUNCTION ((ur_loader_config_info_t)(YOKE_EXTENSION_FIRST + 1))

#endif
