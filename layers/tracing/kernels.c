#include "layers/tracing/kernels.h"

#include "util/array.h"
#include "util/demangle.h"
#include "util/hash_table.h"
#include "util/mutex.h"
#include "util/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define MOST_ARGUMENTS 4096
#define MOST_BYTES_SHOWN 64

struct kernel {
    struct hash_entry entry;
    const char *_Atomic name;
    struct mutex lock;
    struct ARRAY_OF(struct text) arguments;
};

// A record is never removed: it serves whichever kernel has that address next.
static const struct hash_table kernels = FIXED_HASH_TABLE(10);
static struct mutex names_lock;
static void *names;

static struct kernel *find_kernel(ur_kernel_handle_t handle) {
    return (struct kernel *)hash_table_find(&kernels, handle);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(a, b);
}

// SYCL names a kernel with the symbol of its type's name.
static void add_readable_name(struct text *text, const char *symbol) {
    const char *mangled = strncmp(symbol, "_ZTS", 4) == 0 ? symbol + 4 : symbol;
    char *readable = strncmp(symbol, "_Z", 2) == 0 ? demangle(mangled) : NULL;
    text_add_json(text, readable ? readable : symbol);
    free(readable);
}

static const char *keep_name(const char *symbol) {
    struct text name = {0};
    add_readable_name(&name, symbol);
    mutex_lock(&names_lock);
    char **found = name.failed ? NULL : tsearch(name.data, &names, compare_names);
    const char *kept = found ? *found : NULL;
    mutex_unlock(&names_lock);
    if (kept != name.data) {
        text_deinit(&name);
    }
    return kept;
}

static void add_kernel(ur_kernel_handle_t handle, const char *symbol) {
    struct kernel *kernel = hash_table_obtain(&kernels, handle, sizeof *kernel);
    if (!kernel) {
        return;
    }
    kernel->name = keep_name(symbol);
    mutex_lock(&kernel->lock);
    ARRAY_FOR_EACH(argument, &kernel->arguments) {
        text_deinit(argument);
    }
    ARRAY_DEINIT(&kernel->arguments);
    mutex_unlock(&kernel->lock);
}

static void add_native_kernel(ur_kernel_handle_t handle) {
    ur_pfnKernelGetInfo_t get_info = tracing.next->Kernel.pfnGetInfo;
    struct text symbol = {0};
    size_t size = 0;
    if (get_info(handle, UR_KERNEL_INFO_FUNCTION_NAME, 0, NULL, &size) != UR_RESULT_SUCCESS ||
        !text_extend(&symbol, size) ||
        get_info(handle, UR_KERNEL_INFO_FUNCTION_NAME, size, symbol.data, NULL) !=
            UR_RESULT_SUCCESS) {
        text_deinit(&symbol);
    }
    add_kernel(handle, symbol.size > 0 ? symbol.data : "(native kernel)");
    text_deinit(&symbol);
}

const char *kernels_name(ur_kernel_handle_t handle) {
    struct kernel *kernel = find_kernel(handle);
    return kernel ? kernel->name : NULL;
}

// A small integer read as a float is tiny, and a usual float read as an integer is huge.
static void add_number(struct text *text, uint64_t bits, int64_t integer, double real) {
    if (fabs(real) >= 1e-20 && fabs(real) <= 1e20) {
        text_format(text, "%#" PRIx64 " = %.9g", bits, real);
    } else {
        text_format(text, "%#" PRIx64 " = %" PRId64, bits, integer);
    }
}

void kernels_add_value(struct text *text, const void *bytes, size_t size) {
    union {
        int32_t int32;
        float float32;
        int64_t int64;
        double float64;
    } number = {.int64 = 0};
    memcpy(&number, bytes, size_min(size, sizeof number));
    if (size == sizeof number.int32) {
        add_number(text, (uint32_t)number.int32, number.int32, number.float32);
    } else if (size == sizeof number.int64) {
        add_number(text, (uint64_t)number.int64, number.int64, number.float64);
    } else {
        text_add(text, "bytes");
        for (size_t i = 0; i < size_min(size, MOST_BYTES_SHOWN); i++) {
            text_format(text, " %02x", ((const unsigned char *)bytes)[i]);
        }
        text_add(text, size > MOST_BYTES_SHOWN ? " ..." : "");
    }
}

static void add_argument(struct text *text, const ur_exp_kernel_arg_properties_t *argument) {
    const ur_exp_kernel_arg_value_t *value = &argument->value;
    if (argument->type == UR_EXP_KERNEL_ARG_TYPE_VALUE && value->value) {
        kernels_add_value(text, value->value, argument->size);
    } else if (argument->type == UR_EXP_KERNEL_ARG_TYPE_POINTER) {
        text_format(text, "pointer %p", value->pointer);
    } else if (argument->type == UR_EXP_KERNEL_ARG_TYPE_LOCAL) {
        text_format(text, "local %zu bytes", argument->size);
    } else if (argument->type == UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ) {
        text_format(text, "memory %p", (void *)value->memObjTuple.hMem);
    } else if (argument->type == UR_EXP_KERNEL_ARG_TYPE_SAMPLER) {
        text_format(text, "sampler %p", (void *)value->sampler);
    } else {
        text_add(text, "unset");
    }
}

static void set_argument(ur_kernel_handle_t handle, uint32_t index, ur_exp_kernel_arg_type_t type,
                         size_t size, ur_exp_kernel_arg_value_t value) {
    struct kernel *kernel = find_kernel(handle);
    if (!kernel || index >= MOST_ARGUMENTS) {
        return;
    }
    struct text text = {0};
    add_argument(&text,
                 &(ur_exp_kernel_arg_properties_t){.type = type, .size = size, .value = value});
    mutex_lock(&kernel->lock);
    while (kernel->arguments.count <= index && ARRAY_PUSH(&kernel->arguments, (struct text){0})) {
    }
    if (index < kernel->arguments.count) {
        struct text old = kernel->arguments.items[index];
        kernel->arguments.items[index] = text;
        text = old;
    }
    mutex_unlock(&kernel->lock);
    text_deinit(&text);
}

static void note_argument(const struct call *call) {
    if (call->function == UR_FUNCTION_KERNEL_SET_ARG_VALUE) {
        const ur_kernel_set_arg_value_params_t *params = call->params;
        set_argument(*params->phKernel, *params->pargIndex, UR_EXP_KERNEL_ARG_TYPE_VALUE,
                     *params->pargSize, (ur_exp_kernel_arg_value_t){.value = *params->ppArgValue});
    } else if (call->function == UR_FUNCTION_KERNEL_SET_ARG_POINTER) {
        const ur_kernel_set_arg_pointer_params_t *params = call->params;
        set_argument(*params->phKernel, *params->pargIndex, UR_EXP_KERNEL_ARG_TYPE_POINTER, 0,
                     (ur_exp_kernel_arg_value_t){.pointer = *params->ppArgValue});
    } else if (call->function == UR_FUNCTION_KERNEL_SET_ARG_LOCAL) {
        const ur_kernel_set_arg_local_params_t *params = call->params;
        set_argument(*params->phKernel, *params->pargIndex, UR_EXP_KERNEL_ARG_TYPE_LOCAL,
                     *params->pargSize, (ur_exp_kernel_arg_value_t){0});
    } else if (call->function == UR_FUNCTION_KERNEL_SET_ARG_MEM_OBJ) {
        const ur_kernel_set_arg_mem_obj_params_t *params = call->params;
        set_argument(*params->phKernel, *params->pargIndex, UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ, 0,
                     (ur_exp_kernel_arg_value_t){.memObjTuple.hMem = *params->phArgValue});
    } else if (call->function == UR_FUNCTION_KERNEL_SET_ARG_SAMPLER) {
        const ur_kernel_set_arg_sampler_params_t *params = call->params;
        set_argument(*params->phKernel, *params->pargIndex, UR_EXP_KERNEL_ARG_TYPE_SAMPLER, 0,
                     (ur_exp_kernel_arg_value_t){.sampler = *params->phArgValue});
    }
}

void kernels_add_carried(struct text *text, uint32_t count,
                         const ur_exp_kernel_arg_properties_t *arguments) {
    text_add(text, "{");
    for (uint32_t i = 0; arguments && i < count; i++) {
        text_format(text, "%s%u: ", i > 0 ? ", " : "", arguments[i].index);
        add_argument(text, &arguments[i]);
    }
    text_add(text, "}");
}

void kernels_add_arguments(struct text *text, ur_kernel_handle_t handle) {
    struct kernel *kernel = find_kernel(handle);
    text_add(text, "{");
    if (kernel) {
        unsigned index = 0;
        mutex_lock(&kernel->lock);
        ARRAY_FOR_EACH(argument, &kernel->arguments) {
            text_format(text, "%s%u: %s", index > 0 ? ", " : "", index,
                        argument->size > 0 ? argument->data : "unset");
            index++;
        }
        mutex_unlock(&kernel->lock);
    }
    text_add(text, "}");
}

void kernels_after(const struct call *call) {
    if (call->result != UR_RESULT_SUCCESS) {
        return;
    }
    if (call->function == UR_FUNCTION_KERNEL_CREATE) {
        const ur_kernel_create_params_t *params = call->params;
        add_kernel(**params->pphKernel, *params->ppKernelName);
    } else if (call->function == UR_FUNCTION_KERNEL_CREATE_WITH_NATIVE_HANDLE) {
        const ur_kernel_create_with_native_handle_params_t *params = call->params;
        add_native_kernel(**params->pphKernel);
    } else if (call->mode == TRACE_CALLS) {
        note_argument(call);
    }
}
