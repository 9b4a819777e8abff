#include "adapters/translator/device_library.h"

#include "adapters/translator/target.h"
#include "util/file.h"

#include <errno.h>
#include <string.h>

static bool calls_into(llvm_module module, const char *prefix) {
    struct llvm_values functions = llvm_functions(module);
    ARRAY_FOR_EACH(function, &functions) {
        if (llvm.IsDeclaration(*function) && starts_with(llvm_name(*function), prefix)) {
            return true;
        }
    }
    return false;
}

// Only the functions that are used are read, because they are linked once.
static void link_file(llvm_module module, const char *path, const char *prefix) {
    if (!calls_into(module, prefix)) {
        return;
    }
    struct text bitcode = {0};
    llvm_module library;
    if (!file_read_path(path, &bitcode)) {
        stop("cannot read %s: %s", path, strerror(errno));
    }
    if (llvm.GetBitcodeModuleInContext2(llvm.context, llvm_buffer_of(bitcode.data, bitcode.size),
                                        &library)) {
        stop("LLVM %d cannot read %s", target.tools.llvm_version, path);
    }
    struct llvm_values functions = llvm_functions(library);
    ARRAY_FOR_EACH(function, &functions) {
        if (!llvm.IsDeclaration(*function) && !llvm_is_internal(*function)) {
            llvm.SetLinkage(*function, LLVM_LINK_ONCE_ODR);
        }
    }
    llvm_link(module, library);
}

// libdevice asks for its settings by name. LLVM answers the others, and this one only from 20 on.
static void ask_for_exact_roots(llvm_module module) {
    struct llvm_values calls = llvm_users(llvm.GetNamedFunction(module, "__nvvm_reflect"));
    ARRAY_FOR_EACH(call, &calls) {
        size_t size = 0;
        const char *name = llvm.GetAsString(llvm.GetInitializer(llvm.GetOperand(*call, 0)), &size);
        if (strcmp(name, "__CUDA_PREC_SQRT") == 0) {
            llvm_replace(*call, llvm.ConstInt(llvm.TypeOf(*call), 1, false));
        }
    }
}

// gfx90a is 9010, and gfx1100 is 11000: the last two characters are hexadecimal digits.
static unsigned long amd_instruction_set(void) {
    const char *digits = target.processor + strlen("gfx");
    int major_length = (int)strlen(digits) - 2;
    unsigned long minor_and_step = strtoul(digits + major_length, NULL, 16);
    return strtoul(string_of("%.*s", major_length, digits), NULL, 10) * 1000 +
           minor_and_step / 16 * 100 + minor_and_step % 16;
}

static void link_amd_settings(llvm_module module) {
    struct text settings = {0};
#define SETTING(name, value) "@__oclc_" name " = linkonce_odr addrspace(4) constant " value "\n"
    text_format(&settings,
                SETTING("ISA_version", "i32 %lu") SETTING("ABI_version", "i32 %d")
                    SETTING("wavefrontsize64", "i8 %d") SETTING("wavefrontsize_log2", "i32 %d")
                        SETTING("correctly_rounded_sqrt32", "i8 1") SETTING("daz_opt", "i8 0")
                            SETTING("finite_only_opt", "i8 0")
                                SETTING("unsafe_math_opt",
                                        "i8 0") "!llvm.module.flags = !{!0}\n!0 = !{i32 1, "
                                                "!\"amdhsa_code_object_version\", i32 %d}\n",
                amd_instruction_set(), target.code_object_version, target.lanes == 64,
                target.lanes == 64 ? 6 : 5, target.code_object_version);
    llvm_link(module, llvm_parse(string_of_text(&settings)));
}

void device_library_link(llvm_module module) {
    const char *path = target.tools.device_library.data;
    if (target.vendor == GPU_NVIDIA) {
        link_file(module, path, "__nv_");
        ask_for_exact_roots(module);
        return;
    }
    link_file(module, path, "__ocml_");
    link_file(module, string_of("%.*s/ockl.bc", (int)(strrchr(path, '/') - path), path), "__ockl_");
    link_amd_settings(module);
}
