// yoke-translate, which the CUDA and HIP adapters start. See docs/contributing/translator.md.
#include "adapters/translator/device_library.h"
#include "adapters/translator/flatten.h"
#include "adapters/translator/imports.h"
#include "adapters/translator/read.h"
#include "adapters/translator/refusals.h"
#include "adapters/translator/target.h"
#include "util/file.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    RETURN_VERIFIERS_STATUS = 2,
    ASSEMBLY_FILE = 0,
    OBJECT_FILE = 1,
};

// Tidying each function before it is inlined keeps a program built with -O0 small.
#define INLINING_PASSES                                                                            \
    "globaldce,cgscc(inline<only-mandatory>,function(sroa,early-cse,simplifycfg)),globaldce"

static _Noreturn void stop_with_usage(void) {
    stop("Usage: " TRANSLATOR_PROGRAM " PROCESSOR LANES SIZE...\n"
         "Reads modules of SPIR-V with those sizes, and writes one program for a GPU such as sm_90 "
         "or\n"
         "gfx90a, whose sub-groups have 32 or 64 lanes.");
}

static llvm_module read_input(char **sizes) {
    struct text input = {0};
    if (!file_read_all(STDIN_FILENO, &input)) {
        stop("cannot read the SPIR-V: %s", strerror(errno));
    }
    llvm_module program = NULL;
    for (size_t used = 0; *sizes; sizes++) {
        size_t size = strtoul(*sizes, NULL, 10);
        if (size == 0 || size > input.size - used) {
            stop("the input has no module of %s bytes", *sizes);
        }
        program = read_spirv(program, &(struct text){.data = input.data + used, .size = size});
        used += size;
    }
    return program;
}

// All but the entry points can then go once it is inlined.
static void hide_functions(llvm_module module, const struct kernels *kernels,
                           bool forces_inlining) {
    struct llvm_values functions = llvm_functions(module);
    ARRAY_FOR_EACH(function, &functions) {
        if (llvm.IsDeclaration(*function) || kernels_find(kernels, llvm_name(*function))) {
            continue;
        }
        llvm.SetLinkage(*function, LLVM_INTERNAL);
        if (forces_inlining) {
            llvm.AddAttributeAtIndex(
                *function, LLVM_FUNCTION_INDEX,
                llvm.CreateEnumAttribute(llvm.context, llvm_attribute_kind("alwaysinline"), 0));
        }
    }
}

static struct text generate_code(llvm_module module) {
    char *message;
    llvm_buffer buffer;
    if (llvm.VerifyModule(module, RETURN_VERIFIERS_STATUS, &message)) {
        stop("the translated program is not valid: %s", message);
    }
    // The optimiser knows that pointers differ only once it knows their address spaces.
    llvm_run_passes(module, "function(infer-address-spaces),default<O3>", target.machine);
    if (llvm.TargetMachineEmitToMemoryBuffer(
            target.machine, module, target.vendor == GPU_NVIDIA ? ASSEMBLY_FILE : OBJECT_FILE,
            &message, &buffer)) {
        stop("%s", message);
    }
    struct text code = {0};
    text_add(&code, target.vendor == GPU_NVIDIA ? TRANSLATED_PTX_START : "");
    text_append(&code, llvm.GetBufferStart(buffer), llvm.GetBufferSize(buffer));
    require_memory(code.failed);
    const char *const linker[] = {
        target.tools.linker.data, "-shared", "--no-undefined", "/dev/stdin", "-o", "-", NULL};
    return target.vendor == GPU_NVIDIA ? code : run_filter(linker, &code, "the code does not link");
}

static struct text translate(llvm_module program) {
    struct text additions = {0};
    struct kernels kernels = kernels_take(program, &additions);
    llvm_module module = flatten(program);
    imports_define(module, &kernels, &additions);
    llvm_link(module, llvm_parse(string_of_text(&additions)));

    hide_functions(module, &kernels, true);
    llvm_run_passes(module, INLINING_PASSES, NULL);
    kernels_resolve_offsets(module, &kernels);
    llvm_run_passes(module, "globaldce", NULL);
    refusals_apply(module, &kernels);
    llvm_run_passes(module, "globaldce", NULL);

    // Only now, because LLVM inlines no call whose structs are outside the target's private memory.
    target_adopt(module);
    if (target.vendor == GPU_AMD) {
        flatten_place_private_memory(module);
    }
    device_library_link(module);
    hide_functions(module, &kernels, false);
    return generate_code(module);
}

int main(int count, char **arguments) {
    if (count < 4) {
        stop_with_usage();
    }
    const char *processor = arguments[1];
    unsigned long lanes = strtoul(arguments[2], NULL, 10);
    bool is_amd = starts_with(processor, "gfx") && strcspn(processor, ":") >= strlen("gfx900");
    if (!(starts_with(processor, "sm_") && lanes == 32) &&
        !(is_amd && (lanes == 32 || lanes == 64))) {
        stop_with_usage();
    }
    target_open(processor, (unsigned)lanes);
    struct text code = translate(read_input(arguments + 3));
    if (!file_write_all(STDOUT_FILENO, code.data, code.size)) {
        stop("cannot write the code: %s", strerror(errno));
    }
    return EXIT_SUCCESS;
}
