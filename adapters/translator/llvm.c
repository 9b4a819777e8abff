#include "adapters/translator/llvm.h"

#include "util/error.h"
#include "util/numbers.h"
#include "util/vendor_library.h"

#include <string.h>

struct llvm_calls llvm;

static const struct vendor_symbol symbols[] = {
#define LLVM_CALL(name, ...) {"LLVM" #name, offsetof(struct llvm_calls, name), true},
#include "adapters/translator/llvm_symbols.def"
};

void llvm_open(const struct translation_tools *tools) {
    const char *reader = tools->reader.data;
    const char *file = string_of("libLLVM.so.%d.1", tools->llvm_version);
    const char *beside =
        string_of("%.*s/../lib/%s", (int)(strrchr(reader, '/') - reader), reader, file);
    const struct vendor_library library = {
        .files = (const char *const[]){beside, file, NULL},
        .remedy = string_of("install the LLVM library that %s uses", reader),
        .symbols = symbols,
        .symbol_count = COUNT_OF(symbols),
    };
    if (vendor_library_open(&library, &llvm) != UR_RESULT_SUCCESS) {
        stop("%s", error_last()->message);
    }
    llvm.context = llvm.ContextCreate();
    llvm.builder = llvm.CreateBuilderInContext(llvm.context);
}

static void add_chain(struct llvm_values *values, llvm_value first,
                      llvm_value (*next)(llvm_value)) {
    for (llvm_value value = first; value; value = next(value)) {
        require_memory(!ARRAY_PUSH(values, value));
    }
}

struct llvm_values llvm_functions(llvm_module module) {
    struct llvm_values functions = {0};
    add_chain(&functions, llvm.GetFirstFunction(module), llvm.GetNextFunction);
    return functions;
}

struct llvm_values llvm_variables(llvm_module module) {
    struct llvm_values variables = {0};
    add_chain(&variables, llvm.GetFirstGlobal(module), llvm.GetNextGlobal);
    return variables;
}

struct llvm_values llvm_instructions(llvm_module module) {
    struct llvm_values instructions = {0};
    for (llvm_value function = llvm.GetFirstFunction(module); function;
         function = llvm.GetNextFunction(function)) {
        for (llvm_block block = llvm.GetFirstBasicBlock(function); block;
             block = llvm.GetNextBasicBlock(block)) {
            add_chain(&instructions, llvm.GetFirstInstruction(block), llvm.GetNextInstruction);
        }
    }
    return instructions;
}

struct llvm_values llvm_users(llvm_value value) {
    struct llvm_values users = {0};
    for (llvm_use use = value ? llvm.GetFirstUse(value) : NULL; use; use = llvm.GetNextUse(use)) {
        require_memory(!ARRAY_PUSH(&users, llvm.GetUser(use)));
    }
    return users;
}

const char *llvm_name(llvm_value value) {
    size_t length = 0;
    const char *name = llvm.GetValueName2(value, &length);
    return string_of("%.*s", (int)length, name);
}

void llvm_rename(llvm_value value, const char *name) {
    llvm.SetValueName2(value, name, strlen(name));
}

bool llvm_is_internal(llvm_value global) {
    return llvm.GetLinkage(global) == LLVM_INTERNAL || llvm.GetLinkage(global) == LLVM_PRIVATE;
}

llvm_value llvm_function_of(llvm_value instruction) {
    return llvm.GetBasicBlockParent(llvm.GetInstructionParent(instruction));
}

llvm_value llvm_declare(llvm_module module, const char *name, llvm_type type) {
    llvm_value function = llvm.GetNamedFunction(module, name);
    return function ? function : llvm.AddFunction(module, name, type);
}

void llvm_replace(llvm_value instruction, llvm_value replacement) {
    if (replacement) {
        llvm.ReplaceAllUsesWith(instruction, replacement);
    }
    llvm.InstructionEraseFromParent(instruction);
}

unsigned llvm_attribute_kind(const char *name) {
    return llvm.GetEnumAttributeKindForName(name, strlen(name));
}

llvm_value llvm_metadata_of(llvm_value global, const char *kind) {
    unsigned wanted = llvm.GetMDKindIDInContext(llvm.context, kind, (unsigned)strlen(kind));
    size_t count = 0;
    llvm_metadata_entries entries = llvm.GlobalCopyAllMetadata(global, &count);
    for (unsigned i = 0; i < count; i++) {
        if (llvm.ValueMetadataEntriesGetKind(entries, i) == wanted) {
            return llvm.MetadataAsValue(llvm.context,
                                        llvm.ValueMetadataEntriesGetMetadata(entries, i));
        }
    }
    return NULL;
}

uint64_t llvm_number(llvm_value node, unsigned index) {
    return llvm.ConstIntGetZExtValue(llvm.GetOperand(node, index));
}

llvm_buffer llvm_buffer_of(const char *bytes, size_t size) {
    return llvm.CreateMemoryBufferWithMemoryRangeCopy(bytes, size, "program");
}

llvm_module llvm_parse(const char *text) {
    llvm_module module;
    char *message;
    if (llvm.ParseIRInContext(llvm.context, llvm_buffer_of(text, strlen(text)), &module,
                              &message)) {
        stop("the program has a form that Yoke does not translate: %s", message);
    }
    return module;
}

// LLVM prints why a link fails, and exits.
void llvm_link(llvm_module destination, llvm_module source) {
    llvm.SetTarget(source, llvm.GetTarget(destination));
    llvm.SetDataLayout(source, llvm.GetDataLayoutStr(destination));
    if (llvm.LinkModules2(destination, source)) {
        stop("the programs do not link");
    }
}

void llvm_run_passes(llvm_module module, const char *passes, llvm_machine machine) {
    llvm_error error = llvm.RunPasses(module, passes, machine, llvm.CreatePassBuilderOptions());
    if (error) {
        stop("%s", llvm.GetErrorMessage(error));
    }
}
