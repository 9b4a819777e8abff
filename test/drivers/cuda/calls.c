// What every call goes through: counters, planned failures, and the driver's start and end.
#include "test/drivers/cuda/calls.h"

#include "test/drivers/cuda/capture_rules.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum life {
    LIFE_NEW,
    LIFE_RUNNING,
    LIFE_SHUT_DOWN,
    LIFE_FORKED,
};

struct variable {
    const char *name;
    long *value;
    long fallback;
    long least;
    long most;
};

struct simulator simulator = {.lock = PTHREAD_MUTEX_INITIALIZER,
                              .progress = PTHREAD_COND_INITIALIZER};
_Thread_local CUcontext current_context;
_Thread_local bool is_in_host_function;

static const char *const function_names[] = {
#define CUDA_FUNCTION(name, ...) #name,
#include "test/drivers/cuda/functions.def"
#undef CUDA_FUNCTION
};

// These two are used without the lock, which a forked child may have inherited in a held state.
static _Atomic enum life life;
static _Atomic uint64_t counters[FUNCTION_COUNT];

static struct {
    bool applies[FUNCTION_COUNT];
    uint64_t skipped;
    CUresult result;
    bool lasting;
    uint64_t failures;
} plan;

static bool has_prefix(size_t function, const char *prefix) {
    return strncmp(function_names[function], prefix, strlen(prefix)) == 0;
}

uint64_t calls_count(const char *prefix) {
    uint64_t count = 0;
    for (size_t function = 0; function < FUNCTION_COUNT; function++) {
        count += has_prefix(function, prefix) ? counters[function] : 0;
    }
    return count;
}

static bool releases(size_t function) {
    const char *name = function_names[function];
    return strstr(name, "Destroy") || strstr(name, "Free") || strstr(name, "Unload") ||
           strstr(name, "Release") || strstr(name, "Unmap") || strstr(name, "Unregister") ||
           strstr(name, "Close");
}

void calls_plan_failure(const struct simulator_failure *failure) {
    pthread_mutex_lock(&simulator.lock);
    for (size_t function = 0; function < FUNCTION_COUNT; function++) {
        plan.applies[function] =
            failure->result != 0 &&
            (failure->prefix ? has_prefix(function, failure->prefix) : !releases(function));
    }
    plan.skipped = failure->skipped;
    plan.result = failure->result;
    plan.lasting = failure->lasting;
    plan.failures = 0;
    pthread_mutex_unlock(&simulator.lock);
}

uint64_t calls_failures(void) {
    pthread_mutex_lock(&simulator.lock);
    uint64_t failures = plan.failures;
    pthread_mutex_unlock(&simulator.lock);
    return failures;
}

void calls_shut_down(void) {
    life = LIFE_SHUT_DOWN;
}

static void enter_child(void) {
    life = LIFE_FORKED;
}

static CUresult planned_result(enum function_id function) {
    if (!plan.applies[function] || (plan.failures > 0 && !plan.lasting)) {
        return CUDA_SUCCESS;
    }
    if (plan.skipped > 0) {
        plan.skipped--;
        return CUDA_SUCCESS;
    }
    plan.failures++;
    return plan.result;
}

static CUresult admit(enum function_id function, enum requirement requirement) {
    REQUIRE(!is_in_host_function, CUDA_ERROR_NOT_PERMITTED);
    TRY(planned_result(function));
    TRY(capture_admit(function));
    REQUIRE(requirement == NEEDS_NOTHING || life != LIFE_NEW, CUDA_ERROR_NOT_INITIALIZED);
    if (requirement != NEEDS_CONTEXT) {
        return CUDA_SUCCESS;
    }
    REQUIRE(current_context != NULL, CUDA_ERROR_INVALID_CONTEXT);
    REQUIRE(current_context->references > 0, CUDA_ERROR_CONTEXT_IS_DESTROYED);
    return current_context->fault;
}

struct call call_enter(enum function_id function, enum requirement requirement) {
    atomic_fetch_add_explicit(&counters[function], 1, memory_order_relaxed);
    if (life == LIFE_FORKED) {
        return (struct call){.result = CUDA_ERROR_NOT_INITIALIZED};
    }
    if (life == LIFE_SHUT_DOWN) {
        return (struct call){.result = CUDA_ERROR_DEINITIALIZED};
    }
    pthread_mutex_lock(&simulator.lock);
    return (struct call){.result = admit(function, requirement), .locked = true};
}

void call_leave(const struct call *call) {
    if (call->locked) {
        pthread_mutex_unlock(&simulator.lock);
    }
}

static bool read_variable(const struct variable *variable) {
    const char *text = getenv(variable->name);
    *variable->value = variable->fallback;
    if (text == NULL || text[0] == '\0') {
        return true;
    }
    char *end = NULL;
    *variable->value = strtol(text, &end, 10);
    if (*end != '\0' || *variable->value < variable->least || *variable->value > variable->most) {
        fprintf(stderr, "simulated CUDA driver: %s is \"%s\", not a number from %ld to %ld\n",
                variable->name, text, variable->least, variable->most);
        return false;
    }
    return true;
}

static CUresult configure(struct configuration *to) {
    const struct variable variables[] = {
        {"YOKE_SIM_DEVICES", &to->devices, 2, 0, SIMULATOR_MAX_DEVICES},
        {"YOKE_SIM_MEMORY_MIB", &to->memory_mib, 2048, 1, 16384},
        {"YOKE_SIM_MULTIPROCESSORS", &to->multiprocessors, 4, 1, 1024},
        {"YOKE_SIM_BLOCKS_PER_MULTIPROCESSOR", &to->blocks_per_multiprocessor, 3, 1, 32},
        {"YOKE_SIM_THREADS_PER_MULTIPROCESSOR", &to->threads_per_multiprocessor, 1536,
         MAX_THREADS_PER_BLOCK, 4096},
        {"YOKE_SIM_SHARED_BYTES", &to->shared_bytes, 48 << 10, 1024, 1 << 20},
        {"YOKE_SIM_SHARED_OPTIN_BYTES", &to->shared_optin_bytes, 227 << 10, 1024, 1 << 20},
        {"YOKE_SIM_PAGEABLE_ACCESS", &to->pageable_access, 0, 0, 2},
        {"YOKE_SIM_COOPERATIVE", &to->cooperative, 1, 0, 1},
        {"YOKE_SIM_GRAPHS_WAIT", &to->graphs_wait, 0, 0, 1},
        {"YOKE_SIM_PEER_ACCESS", &to->peer_access, 1, 0, 1},
        {"YOKE_SIM_SEED", &to->seed, 1, 0, INT32_MAX},
        {"YOKE_SIM_DELAY_MICROSECONDS", &to->delay_microseconds, 200, 0, 999999},
        {"YOKE_SIM_INIT_RESULT", &to->init_result, 0, 0, CUDA_ERROR_UNKNOWN},
        {"YOKE_SIM_DRIVER_VERSION", &to->driver_version, 13000, 1000, 99990},
        {"YOKE_SIM_ARCHITECTURE", &to->architecture, 90, 50, 999},
    };
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        REQUIRE(read_variable(&variables[i]), CUDA_ERROR_INVALID_VALUE);
    }
    to->launch_file = getenv("YOKE_SIM_LAUNCH_FILE");
    to->ptx_file = getenv("YOKE_SIM_PTX_FILE");
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
    ENTER(cuInit, NEEDS_NOTHING);
    REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
    if (life == LIFE_RUNNING) {
        return CUDA_SUCCESS;
    }
    TRY(configure(&simulator.configuration));
    TRY((CUresult)simulator.configuration.init_result);
    REQUIRE(simulator.configuration.devices > 0, CUDA_ERROR_NO_DEVICE);
    for (int device = 0; device < SIMULATOR_MAX_DEVICES; device++) {
        simulator.contexts[device].device = device;
        list_init(&simulator.contexts[device].objects);
        list_init(&simulator.contexts[device].operations);
    }
    REQUIRE(atexit(calls_shut_down) == 0 && pthread_atfork(NULL, NULL, enter_child) == 0,
            CUDA_ERROR_OUT_OF_MEMORY);
    // The real driver opens itself too, which must not be taken for another library's doing.
    Dl_info self;
    REQUIRE(dladdr(&simulator, &self) != 0 && dlopen(self.dli_fname, RTLD_LAZY) != NULL,
            CUDA_ERROR_OPERATING_SYSTEM);
    life = LIFE_RUNNING;
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) {
    ENTER(cuDriverGetVersion, NEEDS_NOTHING);
    REQUIRE(version != NULL, CUDA_ERROR_INVALID_VALUE);
    if (life == LIFE_NEW) {
        TRY(configure(&simulator.configuration));
    }
    *version = (int)simulator.configuration.driver_version;
    return CUDA_SUCCESS;
}

// Like the real ones, these two work in every state, and a planned failure spares them.
static CUresult describe(enum function_id function, CUresult result, const char **text) {
    atomic_fetch_add_explicit(&counters[function], 1, memory_order_relaxed);
    switch (result) {
#define CUDA_RESULT(name, value, description)                                                      \
    case name:                                                                                     \
        *text = function == FUNCTION_cuGetErrorName ? #name : (description);                       \
        return CUDA_SUCCESS;
#include "test/drivers/cuda/results.def"
#undef CUDA_RESULT
    }
    *text = NULL;
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult result, const char **name) {
    return describe(FUNCTION_cuGetErrorName, result, name);
}

CUresult cuGetErrorString(CUresult result, const char **description) {
    return describe(FUNCTION_cuGetErrorString, result, description);
}

// The real NVRTC asks whichever driver it finds for private tables, and needs the symbol to exist.
CUresult cuGetExportTable(const void **table, const CUuuid *id) {
    ENTER(cuGetExportTable, NEEDS_NOTHING);
    REQUIRE(table != NULL && id != NULL, CUDA_ERROR_INVALID_VALUE);
    *table = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}
