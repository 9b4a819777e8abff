#include "layers/tracing/xpti.h"

#include "layers/tracing/print_tables.h"
#include "ur_names.h"
#include "util/error.h"
#include "util/numbers.h"
#include "util/settings.h"
#include "util/vendor_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define STREAM_NAME "ur.call"

// The values and layouts of xpti_data_types.h.
enum {
    XPTI_FUNCTION_WITH_ARGUMENTS_BEGIN = 28,
    XPTI_FUNCTION_WITH_ARGUMENTS_END = 29,
    XPTI_GRAPH_EVENT = 1,
    XPTI_ACTIVE = 1,
    XPTI_HAS_NAME = 1 << 0,
    XPTI_HAS_FILE = 1 << 1,
    XPTI_HAS_LINE = 1 << 3,
    XPTI_HAS_COLUMN = 1 << 4,
};

struct xpti_function {
    uint32_t id;
    const char *name;
    void *arguments;
    void *result;
    void *user_data;
};

struct xpti_payload {
    const char *name;
    const char *stack_trace;
    const char *file;
    uint32_t line;
    uint32_t column;
    const void *code;
    uint64_t internal;
    uint64_t flags;
    uint64_t unique_id[3];
};

static struct dispatcher {
    void (*xptiFrameworkInitialize)(void);
    void (*xptiFrameworkFinalize)(void);
    int32_t (*xptiInitialize)(const char *stream, uint32_t major, uint32_t minor,
                              const char *version);
    void (*xptiFinalize)(const char *stream);
    uint8_t (*xptiRegisterStream)(const char *stream);
    uint64_t (*xptiGetUniqueId)(void);
    void *(*xptiMakeEvent)(const char *name, struct xpti_payload *payload, uint16_t type,
                           int activity, uint64_t *instance);
    int32_t (*xptiNotifySubscribers)(uint8_t stream, uint16_t type, void *parent, void *event,
                                     uint64_t instance, const void *data);
} dispatcher;

#define SYMBOL(name)                                                                               \
    { #name, offsetof(struct dispatcher, name), true }
static const struct vendor_symbol symbols[] = {
    SYMBOL(xptiFrameworkInitialize), SYMBOL(xptiFrameworkFinalize),
    SYMBOL(xptiInitialize),          SYMBOL(xptiFinalize),
    SYMBOL(xptiRegisterStream),      SYMBOL(xptiGetUniqueId),
    SYMBOL(xptiMakeEvent),           SYMBOL(xptiNotifySubscribers),
};

static uint8_t stream;
static struct layer_request client;
static const struct release *subscribers_release; // Null when it is not known.
static bool is_sent[FUNCTION_LIMIT];

// Subscribers come with the dispatcher, and so does a loader that exports its release's functions.
static const struct release *release_beside_dispatcher(void) {
    Dl_info info;
    const char *slash =
        dladdr(dispatcher.xptiInitialize, &info) ? strrchr(info.dli_fname, '/') : NULL;
    if (!slash) {
        return NULL;
    }
    char path[PATH_MAX + sizeof LOADER_SONAME];
    snprintf(path, sizeof path, "%.*s/" LOADER_SONAME, (int)(slash - info.dli_fname),
             info.dli_fname);
    struct loader_exports exports;
    release_read_loader(path, &exports);
    return exports.release;
}

// Subscribers of no known release are taken to be built for the program's.
static void choose_functions(void) {
    subscribers_release = release_beside_dispatcher();
    for (size_t i = 0; i < FUNCTION_LIMIT; i++) {
        is_sent[i] =
            !subscribers_release || release_has_slot(subscribers_release, print_functions[i].slot);
    }
}

bool xpti_is_asked_for(void) {
    return *setting_text(SETTING_XPTI_FRAMEWORK_DISPATCHER) &&
           setting_boolean(SETTING_XPTI_TRACE_ENABLE);
}

bool xpti_start(const struct layer_request *request) {
    if (!xpti_is_asked_for()) {
        return false;
    }
    struct vendor_library library = {
        .files = (const char *const[]){setting_text(SETTING_XPTI_FRAMEWORK_DISPATCHER), NULL},
        .remedy = "name oneAPI's libxptifw.so",
        .symbols = symbols,
        .symbol_count = COUNT_OF(symbols),
    };
    if (vendor_library_open(&library, &dispatcher) != UR_RESULT_SUCCESS) {
        setting_complain(SETTING_XPTI_FRAMEWORK_DISPATCHER, "%s", error_last()->message);
        return false;
    }
    client = *request;
    choose_functions();
    uint32_t major = UR_MAJOR_VERSION(UR_API_VERSION_CURRENT);
    uint32_t minor = UR_MINOR_VERSION(UR_API_VERSION_CURRENT);
    char version[32];
    snprintf(version, sizeof version, "%u.%u", major, minor);
    dispatcher.xptiFrameworkInitialize();
    stream = dispatcher.xptiRegisterStream(STREAM_NAME);
    dispatcher.xptiInitialize(STREAM_NAME, major, minor, version);
    return true;
}

void xpti_stop(void) {
    dispatcher.xptiFinalize(STREAM_NAME);
    dispatcher.xptiFrameworkFinalize();
}

// The place in the client's source that makes the call, or null.
static void *make_source_event(void) {
    if (!client.code_location) {
        return NULL;
    }
    ur_code_location_t place = client.code_location(client.code_location_data);
    if (!place.functionName || !place.sourceFile) {
        return NULL;
    }
    struct xpti_payload payload = {
        .name = place.functionName,
        .file = place.sourceFile,
        .line = place.lineNumber,
        .column = place.columnNumber,
        .flags = XPTI_HAS_NAME | XPTI_HAS_FILE | XPTI_HAS_LINE | XPTI_HAS_COLUMN,
    };
    uint64_t instance = 0;
    return dispatcher.xptiMakeEvent("Unified Runtime call", &payload, XPTI_GRAPH_EVENT, XPTI_ACTIVE,
                                    &instance);
}

// False when the subscribers' release means another query by the number.
static bool renumber(ur_device_info_t *query) {
    const struct release *release = subscribers_release;
    for (size_t i = 0; i < release->renumbered_count; i++) {
        if (release->renumbered[i].query == *query) {
            *query = (ur_device_info_t)release->renumbered[i].own_value;
            return true;
        }
    }
    return release_query_of(release, *query) == *query;
}

static void notify(const struct call *call, uint16_t type, ur_result_t *result) {
    if (!is_sent[call->function]) {
        return;
    }
    struct xpti_function function = {
        .id = print_functions[call->function].exported_id,
        .name = print_function_name(call->function),
        .arguments = call->params,
        .result = result,
    };
    ur_device_get_info_params_t renumbered;
    ur_device_info_t query;
    if (subscribers_release && call->function == UR_FUNCTION_DEVICE_GET_INFO) {
        renumbered = *(const ur_device_get_info_params_t *)call->params;
        query = *renumbered.ppropName;
        if (!renumber(&query)) {
            return;
        }
        renumbered.ppropName = &query;
        function.arguments = &renumbered;
    }
    dispatcher.xptiNotifySubscribers(stream, type, NULL, call->xpti_event, call->xpti_instance,
                                     &function);
}

void xpti_begin(struct call *call) {
    call->xpti_event = make_source_event();
    call->xpti_instance = dispatcher.xptiGetUniqueId();
    notify(call, XPTI_FUNCTION_WITH_ARGUMENTS_BEGIN, NULL);
}

void xpti_end(struct call *call) {
    notify(call, XPTI_FUNCTION_WITH_ARGUMENTS_END, &call->result);
}
