#include "adapters/translator/refusals.h"

#include "adapters/translator/built_ins.h"
#include "adapters/translator/imports.h"

#include <stdio.h>
#include <string.h>

static bool has_value(const struct llvm_values *values, llvm_value wanted) {
    ARRAY_FOR_EACH(value, values) {
        if (*value == wanted) {
            return true;
        }
    }
    return false;
}

// A use may pass through constants, variables' initial values and functions that were not inlined.
static void refuse_users(llvm_value used, const char *refusal, const struct kernels *kernels) {
    struct llvm_values reached = {0};
    require_memory(!ARRAY_PUSH(&reached, used));
    for (size_t i = 0; i < reached.count; i++) {
        struct llvm_values users = llvm_users(reached.items[i]);
        ARRAY_FOR_EACH(user, &users) {
            llvm_value owner = llvm.IsAInstruction(*user) ? llvm_function_of(*user) : *user;
            struct kernel *kernel =
                llvm.IsAFunction(owner) ? kernels_find(kernels, llvm_name(owner)) : NULL;
            if (kernel) {
                kernel->refusal = kernel->refusal ? kernel->refusal : refusal;
            } else if (!has_value(&reached, owner)) {
                require_memory(!ARRAY_PUSH(&reached, owner));
            }
        }
    }
    ARRAY_DEINIT(&reached);
}

// The built-ins call these, which the vendor's library or driver defines.
static bool is_defined_later(const char *symbol) {
    return starts_with(symbol, "__nv_") || starts_with(symbol, "__ocml_") ||
           starts_with(symbol, "__ockl_") || strcmp(symbol, "vprintf") == 0 ||
           strcmp(symbol, "__assertfail") == 0;
}

static const char *judge_declaration(llvm_value function) {
    const char *symbol = llvm_name(function);
    if (llvm.GetIntrinsicID(function) != 0 || is_defined_later(symbol)) {
        return NULL;
    }
    const char *built_in = imports_built_in_name(symbol);
    if (starts_with(symbol, MISSING_BUILT_IN_PREFIX)) {
        symbol += strlen(MISSING_BUILT_IN_PREFIX);
        built_in = string_of("%.*s", (int)strcspn(symbol, " "), symbol);
    }
    return built_in ? string_of("it uses %s, in a form that Yoke does not have for this device",
                                built_in)
                    : string_of("it calls %s, which no linked program defines", symbol);
}

static void find_refusals(llvm_module module, const struct kernels *kernels) {
    struct llvm_values functions = llvm_functions(module);
    ARRAY_FOR_EACH(function, &functions) {
        const char *refusal = llvm.IsDeclaration(*function) ? judge_declaration(*function) : NULL;
        if (refusal) {
            refuse_users(*function, refusal, kernels);
        }
    }
    ARRAY_FOR_EACH(function, &functions) {
        const char *symbol = llvm_name(*function);
        if (!llvm.IsDeclaration(*function) && !kernels_find(kernels, symbol)) {
            refuse_users(*function, string_of("%s is recursive, or has its address taken", symbol),
                         kernels);
        }
    }
    struct llvm_values variables = llvm_variables(module);
    ARRAY_FOR_EACH(variable, &variables) {
        const char *symbol = llvm_name(*variable);
        if (llvm.IsDeclaration(*variable) && strcmp(symbol, LOCAL_ARGUMENTS) != 0) {
            refuse_users(
                *variable,
                string_of("no linked program defines the variable %s, or the device cannot "
                          "give it its first value",
                          symbol),
                kernels);
        }
    }
}

void refusals_apply(llvm_module module, const struct kernels *kernels) {
    find_refusals(module, kernels);
    size_t refused = 0;
    ARRAY_FOR_EACH(kernel, kernels) {
        if (kernel->refusal) {
            fprintf(stderr, TRANSLATION_REFUSAL_START "%s\n", kernel->name, kernel->refusal);
            kernel_delete_entries(module, kernel);
            refused++;
        }
    }
    if (refused > 0 && refused == kernels->count) {
        exit(EXIT_FAILURE);
    }
}
