#include "adapters/translator/target.h"

#include "util/error.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    AGGRESSIVE_CODE = 3,
    POSITION_INDEPENDENT = 2,
    DEFAULT_CODE_MODEL = 0,
};

struct target target;

// The driver compiles PTX for any later GPU, and an old version of PTX suits more drivers.
static const char *choose_nvidia_processor(void) {
    static const struct {
        unsigned capability;
        unsigned ptx;
    } known[] = {{90, 78}, {80, 70}, {70, 70}};
    unsigned long capability = strtoul(target.processor + strlen("sm_"), NULL, 10);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (known[i].capability <= capability) {
            target.processor = string_of("sm_%u", known[i].capability);
            return string_of("+ptx%u", known[i].ptx);
        }
    }
    stop("SPIR-V needs the atomics of compute capability 7.0, which %s lacks", target.processor);
}

static const char *start_nvidia(void) {
    llvm.InitializeNVPTXTargetInfo();
    llvm.InitializeNVPTXTarget();
    llvm.InitializeNVPTXTargetMC();
    llvm.InitializeNVPTXAsmPrinter();
    // The driver schedules the code. Loads that LLVM has moved past branches would wait in turn.
    const char *const options[] = {TRANSLATOR_PROGRAM, "-disable-machine-sink"};
    llvm.ParseCommandLineOptions(COUNT_OF(options), options, NULL);
    target.triple = "nvptx64-nvidia-cuda";
    return choose_nvidia_processor();
}

static const char *start_amd(void) {
    llvm.InitializeAMDGPUTargetInfo();
    llvm.InitializeAMDGPUTarget();
    llvm.InitializeAMDGPUTargetMC();
    llvm.InitializeAMDGPUAsmPrinter();
    llvm.InitializeAMDGPUAsmParser();
    const char *suffix = strchrnul(target.processor, ':');
    target.code_object_version = strcmp(suffix, OLD_CODE_OBJECT_SUFFIX) == 0 ? 400 : 500;
    target.processor = string_of("%.*s", (int)(suffix - target.processor), target.processor);
    target.triple = "amdgcn-amd-amdhsa";
    return string_of("+wavefrontsize%u", target.lanes);
}

void target_open(const char *processor, unsigned lanes) {
    target.vendor = starts_with(processor, "sm_") ? GPU_NVIDIA : GPU_AMD;
    target.processor = processor;
    target.lanes = lanes;
    if (translation_tools_init(&target.tools, target.vendor) != UR_RESULT_SUCCESS) {
        stop("%s", error_last()->message);
    }
    llvm_open(&target.tools);
    const char *features = target.vendor == GPU_NVIDIA ? start_nvidia() : start_amd();
    llvm_target found;
    char *message;
    if (llvm.GetTargetFromTriple(target.triple, &found, &message)) {
        stop("%s", message);
    }
    target.machine =
        llvm.CreateTargetMachine(found, target.triple, target.processor, features, AGGRESSIVE_CODE,
                                 POSITION_INDEPENDENT, DEFAULT_CODE_MODEL);
    target.layout = llvm.CopyStringRepOfTargetData(llvm.CreateTargetDataLayout(target.machine));
}

void target_adopt(llvm_module module) {
    llvm.SetTarget(module, target.triple);
    llvm.SetDataLayout(module, target.layout);
}
