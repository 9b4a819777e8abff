#include "adapters/translator/imports.h"

#include "adapters/translator/built_ins.h"
#include "adapters/translator/target.h"

#include <string.h>

// Gives the function's name, and in `parameters` what describes those.
static const char *demangle(const char *symbol, const char **parameters) {
    *parameters = "";
    char *name = NULL;
    unsigned long length = starts_with(symbol, "_Z") ? strtoul(symbol + 2, &name, 10) : 0;
    if (length == 0 || length > strlen(name)) {
        return symbol;
    }
    *parameters = name + length;
    return string_of("%.*s", (int)length, name);
}

const char *imports_built_in_name(const char *symbol) {
    const char *parameters;
    const char *name = demangle(symbol, &parameters);
    if (starts_with(name, "__devicelib_")) {
        return name + strlen("__");
    }
    if (!starts_with(name, "__spirv_")) {
        return NULL;
    }
    name += strlen(starts_with(name, "__spirv_ocl_") ? "__spirv_ocl_" : "__spirv_");
    // The signature has the result's type already.
    const char *result = strstr(name, "_R");
    if (!result) {
        return name;
    }
    // An image's type is spelt as a pointer, with underscores in it, and nothing follows it.
    const char *rest = starts_with(result, "_RP") ? "" : strchrnul(result + 1, '_');
    return string_of("%.*s%s", (int)(result - name), name, rest);
}

// Pointers have no element type, so only the symbol tells what is copied and where to.
static const char *describe_async_copy(const char *symbol) {
    const char *parameters;
    demangle(symbol, &parameters);
    const char *space = strstr(parameters, "PU3AS");
    if (!space || !space[strlen("PU3AS")]) {
        return "";
    }
    space += strlen("PU3AS");
    char *element = (char *)space + 1;
    unsigned long count = 1;
    if (starts_with(element, "Dv")) {
        count = strtoul(element + 2, &element, 10);
        element += *element == '_';
    }
    static const char *const codes_by_size[] = {"abch", "st", "fij", "dlmxy"};
    unsigned bytes = starts_with(element, "Dh") ? 2 : 0;
    for (unsigned i = 0; i < 4 && *element; i++) {
        bytes = strchr(codes_by_size[i], *element) ? 1U << i : bytes;
    }
    return bytes == 0 ? ""
                      : string_of(", <%lu x i8> poison, i1 %d", bytes * (count == 3 ? 4 : count),
                                  *space == '3');
}

static void define_printf(llvm_value function, struct text *output) {
    unsigned count = llvm.CountParams(function);
    struct text parameters = {0};
    struct text body = {0};
    text_add(&parameters, "ptr %format");
    text_format(&body, "%%buffer = alloca [%u x i64], align 8\n", count);
    text_format(&body, "%%state.0 = call i64 @print.begin(ptr %%format, i32 %d)\n", count == 1);
    for (unsigned i = 1; i < count; i++) {
        struct type type;
        if (!type_read(llvm.TypeOf(llvm.GetParam(function, i)), &type) || type.is_vector) {
            return;
        }
        text_format(&parameters, ", %s %%value.%u", type.name, i);
        text_format(&body,
                    "%%state.%u = call i64 @print.argument(i64 %%state.%u, ptr %%buffer, "
                    "%s %%value.%u, i32 %d, ptr %%format, i32 %u)\n",
                    i, i - 1, type.name, i, i + 1 == count, i - 1);
    }
    text_format(&body,
                "%%has_failed = call i1 @print.end(i64 %%state.%u, ptr %%buffer, ptr %%format)\n"
                "%%r = sext i1 %%has_failed to i32\nret i32 %%r",
                count - 1);
    built_ins_define(output, llvm_name(function), "i32", string_of_text(&parameters),
                     string_of_text(&body));
}

static bool read_signature(llvm_value function, struct signature *signature) {
    signature->count = llvm.CountParams(function);
    bool is_simple =
        signature->count <= MAX_PARAMETERS &&
        type_read(llvm.GetReturnType(llvm.GlobalGetValueType(function)), &signature->result);
    for (unsigned i = 0; is_simple && i < signature->count; i++) {
        is_simple = type_read(llvm.TypeOf(llvm.GetParam(function, i)), &signature->parameters[i]);
    }
    return is_simple;
}

static void define_import(llvm_value function, const char *name, struct text *output) {
    struct signature signature = {.name = name};
    if (!read_signature(function, &signature)) {
        return;
    }
    const char *symbol = llvm_name(function);
    const char *parameters = built_ins_parameters(&signature);
    const char *result = signature.result.name;
    const char *call =
        string_of("call %s @%s(%s%s)", result, name, parameters,
                  strcmp(name, "GroupAsyncCopy") == 0 ? describe_async_copy(symbol) : "");
    built_ins_define(output, symbol, result, parameters,
                     signature.result.bits == 0 ? string_of("%s\nret void", call)
                                                : string_of("%%r = %s\nret %s %%r", call, result));
}

// SPIR-V lets a part of a sub-group call these. NVIDIA's lanes do not run in step, so there the
// part cannot be told from lanes that are late. SYCL has all of them call, outside non-uniform
// groups.
static bool may_be_called_by_some_lanes(const char *name, const struct kernels *kernels) {
    if (target.vendor != GPU_NVIDIA ||
        !(starts_with(name, "GroupNonUniform") || starts_with(name, "SubgroupShuffle"))) {
        return false;
    }
    ARRAY_FOR_EACH(kernel, kernels) {
        if (!is_sycl_kernel(kernel->name)) {
            return true;
        }
    }
    return false;
}

void imports_define(llvm_module module, const struct kernels *kernels, struct text *output) {
    text_add(output, template_variables());
    struct llvm_values functions = llvm_functions(module);
    ARRAY_FOR_EACH(function, &functions) {
        const char *symbol = llvm_name(*function);
        const char *name = imports_built_in_name(symbol);
        if (!name || !is_symbol_part(symbol) || !llvm.IsDeclaration(*function) ||
            may_be_called_by_some_lanes(name, kernels) ||
            llvm.IsFunctionVarArg(llvm.GlobalGetValueType(*function))) {
            continue;
        }
        if (strcmp(name, "printf") == 0 && llvm.CountParams(*function) > 0) {
            define_printf(*function, output);
        } else {
            define_import(*function, name, output);
        }
    }
}
