#include "adapters/translator/flatten.h"

#include "adapters/translator/target.h"
#include "adapters/translator/type.h"
#include "util/numbers.h"

#include <ctype.h>
#include <string.h>

// A variable's name carries its address space through the text.
#define LOCAL_PREFIX "yoke.local."

enum {
    PRIVATE_SPACE = 0,
    PROTECTED_VISIBILITY = 2,
    // SPIR-V's decoration, in the first and the final form of its extension.
    FIRST_HOST_ACCESS = 6147,
    HOST_ACCESS = 6188,
};

static const char *host_access_name(llvm_value variable) {
    llvm_value decorations = llvm_metadata_of(variable, "spirv.Decorations");
    for (int i = 0; decorations && i < llvm.GetNumOperands(decorations); i++) {
        llvm_value decoration = llvm.GetOperand(decorations, (unsigned)i);
        uint64_t kind = llvm_number(decoration, 0);
        if ((kind == FIRST_HOST_ACCESS || kind == HOST_ACCESS) &&
            llvm.GetNumOperands(decoration) == 3) {
            unsigned length = 0;
            const char *name = llvm.GetMDString(llvm.GetOperand(decoration, 2), &length);
            return string_of("%.*s", (int)length, name);
        }
    }
    return NULL;
}

// A variable that the target cannot start with its value is left undefined, which refuses the
// kernels that use it.
static void label_variable(llvm_value variable) {
    unsigned space = llvm.GetPointerAddressSpace(llvm.TypeOf(variable));
    const char *name = llvm_name(variable);
    const char *for_host = host_access_name(variable);
    if (llvm.IsDeclaration(variable)) {
        return;
    }
    if ((space == LOCAL_SPACE && !llvm.IsUndef(llvm.GetInitializer(variable))) ||
        (space == PRIVATE_SPACE && !llvm.IsGlobalConstant(variable))) {
        llvm.SetInitializer(variable, NULL);
        llvm.SetLinkage(variable, LLVM_EXTERNAL);
    } else if (space == LOCAL_SPACE) {
        llvm_rename(variable, string_of(LOCAL_PREFIX "%s", name));
        llvm.SetLinkage(variable, LLVM_INTERNAL);
    } else if ((for_host || !llvm_is_internal(variable)) &&
               is_symbol_part(for_host ? for_host : name)) {
        llvm_rename(variable,
                    string_of(TRANSLATED_VARIABLE_PREFIX "%s", for_host ? for_host : name));
        llvm.SetLinkage(variable, LLVM_EXTERNAL);
        llvm.SetGlobalConstant(variable, false);
    } else {
        llvm.SetLinkage(variable, LLVM_INTERNAL);
    }
}

static void place_variable(llvm_module module, llvm_value flat) {
    const char *name = llvm_name(flat);
    llvm_rename(flat, "");
    llvm_value placed =
        llvm.AddGlobalInAddressSpace(module, llvm.GlobalGetValueType(flat), name,
                                     starts_with(name, LOCAL_PREFIX) ? LOCAL_SPACE : GLOBAL_SPACE);
    llvm.SetInitializer(placed, llvm.GetInitializer(flat));
    llvm.SetLinkage(placed, llvm.GetLinkage(flat));
    llvm.SetAlignment(placed, llvm.GetAlignment(flat));
    llvm.SetGlobalConstant(placed, llvm.IsGlobalConstant(flat));
    if (!llvm_is_internal(placed)) {
        llvm.SetExternallyInitialized(placed, true);
        llvm.SetVisibility(placed, PROTECTED_VISIBILITY);
    }
    llvm.ReplaceAllUsesWith(flat, llvm.ConstAddrSpaceCast(placed, llvm.TypeOf(flat)));
    llvm.DeleteGlobal(flat);
}

// Every function is inlined. `noalias` would let loads pass the barriers among its calls.
static const struct {
    const char *from;
    const char *to;
} replacements[] = {
    {"addrspacecast", "bitcast"}, {"spir_func", ""},       {"spir_kernel", ""},
    {"noinline", "alwaysinline"}, {"optnone", "nounwind"}, {"noalias", ""},
};

static size_t token_length(const char *text) {
    if (*text == '"') {
        return (size_t)(strchrnul(text + 1, '"') - text) + 1;
    }
    size_t length = 0;
    while (text[length] &&
           (isalnum((unsigned char)text[length]) || strchr("_.$@%!-:", text[length]))) {
        length++;
    }
    return size_max(length, 1);
}

// The C interface cannot change a type, so this goes through LLVM's text.
static const char *rewrite(const char *text) {
    struct text flat = {0};
    for (size_t length; *text; text += length) {
        length = token_length(text);
        const char *replacement = starts_with(text, "addrspace(") ? "" : type_for_opaque(text);
        if (replacement) {
            length = strcspn(text, ")") + 1;
        }
        for (size_t i = 0; i < COUNT_OF(replacements); i++) {
            if (length == strlen(replacements[i].from) && starts_with(text, replacements[i].from)) {
                replacement = replacements[i].to;
            }
        }
        text_append(&flat, replacement ? replacement : text,
                    replacement ? strlen(replacement) : length);
    }
    return string_of_text(&flat);
}

llvm_module flatten(llvm_module module) {
    struct llvm_values variables = llvm_variables(module);
    ARRAY_FOR_EACH(variable, &variables) {
        const char *name = llvm_name(*variable);
        if (strcmp(name, "llvm.global_ctors") == 0) {
            stop("the program has constructors of variables, which Yoke does not run");
        }
        if (starts_with(name, "llvm.")) {
            llvm.DeleteGlobal(*variable);
        } else {
            label_variable(*variable);
        }
    }
    llvm_module flat = llvm_parse(rewrite(llvm.PrintModuleToString(module)));
    variables = llvm_variables(flat);
    ARRAY_FOR_EACH(variable, &variables) {
        if (!llvm.IsDeclaration(*variable)) {
            place_variable(flat, *variable);
        }
    }
    return flat;
}

void flatten_place_private_memory(llvm_module module) {
    struct llvm_values instructions = llvm_instructions(module);
    ARRAY_FOR_EACH(item, &instructions) {
        llvm_value old = *item;
        if (llvm.IsAAllocaInst(old) && llvm.GetPointerAddressSpace(llvm.TypeOf(old)) == 0) {
            llvm.PositionBuilderBefore(llvm.builder, old);
            llvm_value placed = llvm.BuildArrayAlloca(llvm.builder, llvm.GetAllocatedType(old),
                                                      llvm.GetOperand(old, 0), "");
            llvm.SetAlignment(placed, llvm.GetAlignment(old));
            llvm_replace(old, llvm.BuildAddrSpaceCast(llvm.builder, placed, llvm.TypeOf(old), ""));
        } else if (llvm.IsACallInst(old) &&
                   starts_with(llvm_name(llvm.GetCalledValue(old)), "llvm.lifetime.")) {
            // These take no cast.
            llvm_replace(old, NULL);
        }
    }
}
