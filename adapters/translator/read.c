#include "adapters/translator/read.h"

#include "adapters/translator/built_ins.h"
#include "adapters/translator/target.h"

#include <string.h>

#define LLVM_FLOAT_REMAINDER 19

static llvm_module run_reader(const struct text *spirv) {
    const char *const arguments[] = {
        target.tools.reader.data, "-r", "--spirv-target-env=SPV-IR", "/dev/stdin", "-o", "-", NULL};
    struct text bitcode = run_filter(
        arguments, spirv, "the SPIR-V is damaged, or has an instruction that is unknown");
    llvm_module module;
    if (llvm.ParseBitcodeInContext2(llvm.context, llvm_buffer_of(bitcode.data, bitcode.size),
                                    &module)) {
        stop("%s wrote no program", arguments[0]);
    }
    if (!starts_with(llvm.GetTarget(module), "spir64-")) {
        stop("the SPIR-V is not that of kernels with addresses of 64 bits");
    }
    return module;
}

// oneAPI 2025.3 links in a form that returns, and leaves a note which only OpenCL's runtime reads.
static void drop_fallback_assert(llvm_module module) {
    static const char name[] = "__devicelib_assert_fail";
    llvm_value fallback = llvm.GetNamedFunction(module, name);
    if (fallback && !llvm.IsDeclaration(fallback)) {
        llvm_rename(fallback, "");
        llvm.ReplaceAllUsesWith(fallback,
                                llvm_declare(module, name, llvm.GlobalGetValueType(fallback)));
        llvm.DeleteFunction(fallback);
    }
}

static llvm_value call_before(llvm_module module, llvm_value instruction, const char *name,
                              llvm_type type, llvm_value *arguments, unsigned count) {
    llvm.PositionBuilderBefore(llvm.builder, instruction);
    return llvm.BuildCall2(llvm.builder, type, llvm_declare(module, name, type), arguments, count,
                           "");
}

// The targets' own remainder is not exact.
static void replace_remainder(llvm_module module, llvm_value instruction) {
    llvm_type type = llvm.TypeOf(instruction);
    struct type described;
    type_read(type, &described);
    const char *name = string_of("_Z16__spirv_ocl_fmod_%s_%u", described.element, described.count);
    llvm_value operands[] = {llvm.GetOperand(instruction, 0), llvm.GetOperand(instruction, 1)};
    llvm_replace(instruction,
                 call_before(module, instruction, name,
                             llvm.FunctionType(type, (llvm_type[]){type, type}, 2, false), operands,
                             2));
}

static void adapt_instruction(llvm_module module, llvm_value instruction) {
    llvm_value callee = llvm.IsACallInst(instruction) ? llvm.GetCalledValue(instruction) : NULL;
    if (callee && !llvm.IsAFunction(callee)) {
        call_before(module, instruction,
                    llvm.IsAInlineAsm(callee) ? MISSING_BUILT_IN_PREFIX "inline_assembly"
                                              : MISSING_BUILT_IN_PREFIX "function_pointers",
                    llvm.FunctionType(llvm.VoidTypeInContext(llvm.context), NULL, 0, false), NULL,
                    0);
    } else if (llvm.GetInstructionOpcode(instruction) == LLVM_FLOAT_REMAINDER) {
        replace_remainder(module, instruction);
    }
}

// The linker drops what is linked once and not yet used, though a later module may need it.
static void keep_for_later_modules(struct llvm_values globals) {
    ARRAY_FOR_EACH(global, &globals) {
        if (llvm.GetLinkage(*global) == LLVM_LINK_ONCE_ODR) {
            llvm.SetLinkage(*global, LLVM_WEAK_ODR);
        }
    }
}

llvm_module read_spirv(llvm_module program, const struct text *spirv) {
    llvm_module module = run_reader(spirv);
    llvm.StripModuleDebugInfo(module);
    drop_fallback_assert(module);
    struct llvm_values instructions = llvm_instructions(module);
    ARRAY_FOR_EACH(instruction, &instructions) {
        adapt_instruction(module, *instruction);
    }
    keep_for_later_modules(llvm_functions(module));
    keep_for_later_modules(llvm_variables(module));
    if (program) {
        llvm_link(program, module);
    }
    return program ? program : module;
}
