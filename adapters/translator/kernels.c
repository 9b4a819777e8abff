#include "adapters/translator/kernels.h"

#include "adapters/translator/target.h"
#include "adapters/translator/type.h"
#include "util/numbers.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define OFFSET_SUFFIX "_with_offset"
#define SPIR_KERNEL_CONVENTION 76
// What core aligns a local argument to, at most.
#define LOCAL_ALIGNMENT 128
#define LARGEST_GROUP 1024

// The parts of an entry point's text.
struct entry {
    struct text parameters;
    struct text preparation;
    struct text arguments;
    const char *attributes;
    struct text limits; // NVIDIA's annotations.
};

static void add_struct(llvm_module module, llvm_value function, unsigned index, llvm_type type,
                       struct entry *entry) {
    llvm_layout layout = llvm.GetModuleDataLayout(module);
    llvm_attribute given =
        llvm.GetEnumAttributeAtIndex(function, index + 1, llvm_attribute_kind("align"));
    uint64_t alignment =
        given ? llvm.GetEnumAttributeValue(given) : llvm.ABIAlignmentOfType(layout, type);
    const char *shape =
        string_of("([%llu x i8]) align %" PRIu64, llvm.ABISizeOfType(layout, type), alignment);
    if (target.vendor == GPU_AMD) {
        text_format(&entry->parameters, "ptr addrspace(4) byref%s %%given.%u", shape, index);
        text_format(&entry->preparation,
                    "%%value.%u = addrspacecast ptr addrspace(4) %%given.%u to ptr\n", index,
                    index);
        return;
    }
    text_format(&entry->parameters, "ptr byval%s %%value.%u", shape, index);
    // The entry point's is a copy already, and NVIDIA reads that in place.
    if (!llvm.GetFirstUse(function)) {
        llvm.RemoveEnumAttributeAtIndex(function, index + 1, llvm_attribute_kind("byval"));
    }
}

static bool add_parameter(llvm_module module, llvm_value function, unsigned index,
                          struct entry *entry) {
    llvm_type source = llvm.TypeOf(llvm.GetParam(function, index));
    struct type type;
    // Only a handle can stand for an array of images.
    if (!type_read(source, &type) || strcmp(type.name, IMAGE_ARRAY_TYPE) == 0) {
        return false;
    }
    text_add(&entry->parameters, index > 0 ? ", " : "");
    text_format(&entry->arguments, "%s%s %%value.%u", index > 0 ? ", " : "", type.name, index);
    llvm_attribute by_value =
        llvm.GetEnumAttributeAtIndex(function, index + 1, llvm_attribute_kind("byval"));
    if (by_value) {
        add_struct(module, function, index, llvm.GetTypeAttributeValue(by_value), entry);
    } else if (strcmp(llvm.PrintTypeToString(source), SAMPLER_TYPE) == 0) {
        text_format(&entry->parameters, "i32 %%given.%u", index);
        text_format(&entry->preparation, "%%value.%u = zext i32 %%given.%u to i64\n", index, index);
    } else if (!type_is_pointer(type)) {
        text_format(&entry->parameters, "%s %%value.%u", type.name, index);
    } else if (llvm.GetPointerAddressSpace(source) == LOCAL_SPACE) {
        text_format(&entry->parameters, "i32 %%given.%u", index);
        text_format(&entry->preparation,
                    "%%local.%u = getelementptr i8, ptr addrspace(3) @" LOCAL_ARGUMENTS
                    ", i32 %%given.%u\n"
                    "%%value.%u = addrspacecast ptr addrspace(3) %%local.%u to ptr\n",
                    index, index, index, index);
    } else {
        text_format(&entry->parameters, "ptr addrspace(1) %%given.%u", index);
        text_format(&entry->preparation,
                    "%%value.%u = addrspacecast ptr addrspace(1) %%given.%u to ptr\n", index,
                    index);
    }
    return true;
}

static void add_group_limits(llvm_value function, struct entry *entry) {
    llvm_value required = llvm_metadata_of(function, "reqd_work_group_size");
    llvm_value limit = required ? required : llvm_metadata_of(function, "max_work_group_size");
    uint64_t sizes[3] = {1, 1, 1};
    for (unsigned axis = 0; limit && axis < 3; axis++) {
        sizes[axis] = (int)axis < llvm.GetNumOperands(limit) ? llvm_number(limit, axis) : 1;
        text_format(&entry->limits, ", !\"%sntid%c\", i32 %" PRIu64, required ? "req" : "max",
                    'x' + axis, sizes[axis]);
    }
    uint64_t items =
        limit ? size_min(sizes[0] * sizes[1] * sizes[2], LARGEST_GROUP) : LARGEST_GROUP;
    const char *shape =
        string_of("!reqd_work_group_size !{i32 %" PRIu64 ", i32 %" PRIu64 ", i32 %" PRIu64 "}",
                  sizes[0], sizes[1], sizes[2]);
    entry->attributes =
        target.vendor == GPU_NVIDIA
            ? ""
            : string_of(
                  "\"uniform-work-group-size\"=\"true\" \"amdgpu-flat-work-group-size\"=\"%" PRIu64
                  ",%" PRIu64 "\" %s",
                  required ? items : 1, items, required ? shape : "");
}

static void write_entry(struct text *output, const struct entry *entry, const char *symbol,
                        const char *last_parameter, const char *limits, const char *body) {
    static unsigned annotations;
    const char *parameters = string_of_text(&entry->parameters);
    text_format(output,
                "define protected %s void @%s(%s%s%s) convergent nounwind %s {\n%s"
                "call void @%s(%s)\nret void\n}\n",
                target.vendor == GPU_NVIDIA ? "ptx_kernel" : "amdgpu_kernel", symbol, parameters,
                *parameters && *last_parameter ? ", " : "", last_parameter, entry->attributes,
                string_of_text(&entry->preparation), body, string_of_text(&entry->arguments));
    if (target.vendor == GPU_NVIDIA) {
        text_format(output, "!%u = !{ptr @%s, !\"kernel\", i32 1%s}\n!nvvm.annotations = !{!%u}\n",
                    annotations, symbol, limits, annotations);
        annotations++;
    }
}

static llvm_attribute find_attribute(llvm_value function, const char *name) {
    return llvm.GetStringAttributeAtIndex(function, LLVM_FUNCTION_INDEX, name,
                                          (unsigned)strlen(name));
}

// The reader gives the execution modes as the bits of Intel's control register.
static bool has_other_rounding(llvm_value function) {
    enum {
        ROUNDING_BITS = 0x30,
        ALTERNATIVE_ARITHMETIC_BIT = 0x1
    };
    llvm_attribute control = find_attribute(function, "VCFloatControl");
    unsigned length = 0;
    const char *digits = control ? llvm.GetStringAttributeValue(control, &length) : "";
    return strtoul(string_of("%.*s", (int)length, digits), NULL, 10) &
           (ROUNDING_BITS | ALTERNATIVE_ARITHMETIC_BIT);
}

static const char *find_refusal(llvm_value function, const char *name) {
    if (find_attribute(function, "VCFunction")) {
        return "it is ESIMD, which only Intel's GPUs run";
    }
    llvm_value sub_group = llvm_metadata_of(function, "intel_reqd_sub_group_size");
    uint64_t lanes = sub_group ? llvm_number(sub_group, 0) : target.lanes;
    // All bits set ask for the device's usual size.
    if (lanes != target.lanes && lanes != UINT32_MAX) {
        return string_of("it needs sub-groups of %" PRIu64 ", and the device's have %u", lanes,
                         target.lanes);
    }
    if (has_other_rounding(function)) {
        return "it sets another rounding mode than to nearest";
    }
    return is_symbol_part(name) && !isdigit((unsigned char)*name) ? NULL
                                                                  : "its name is no identifier";
}

static const char *add_entries(llvm_module module, llvm_value function, struct kernel *kernel,
                               struct text *output) {
    struct entry entry = {0};
    for (unsigned i = 0; i < llvm.CountParams(function); i++) {
        if (!add_parameter(module, function, i, &entry)) {
            return string_of("its parameter %u is a %s", i,
                             llvm.PrintTypeToString(llvm.TypeOf(llvm.GetParam(function, i))));
        }
    }
    add_group_limits(function, &entry);
    const char *body = llvm_name(function);
    text_format(output, "declare void @%s(%s)\n", body, string_of_text(&entry.arguments));
    const char *limits = string_of_text(&entry.limits);
    write_entry(output, &entry, kernel->name, "", limits, body);
    // NVIDIA's compiler may give an item more registers than the largest group can have. A stock
    // program cannot be built again with fewer, so its second entry point always fits.
    kernel->keeps_second_entry = target.vendor == GPU_NVIDIA && !*limits;
    if (kernel->keeps_second_entry) {
        limits = string_of(", !\"maxntidx\", i32 %d", LARGEST_GROUP);
    }
    write_entry(output, &entry, string_of("%s" OFFSET_SUFFIX, kernel->name), "[3 x i32] %offset",
                limits, body);
    return NULL;
}

struct kernels kernels_take(llvm_module module, struct text *entries) {
    text_format(entries, "@" LOCAL_ARGUMENTS " = external addrspace(3) global [0 x i8], align %d\n",
                LOCAL_ALIGNMENT);
    struct kernels kernels = {0};
    struct llvm_values functions = llvm_functions(module);
    ARRAY_FOR_EACH(function, &functions) {
        if (llvm.GetFunctionCallConv(*function) != SPIR_KERNEL_CONVENTION ||
            llvm.IsDeclaration(*function)) {
            continue;
        }
        struct kernel kernel = {.name = llvm_name(*function)};
        llvm_rename(*function, string_of("yoke.kernel.%zu", kernels.count));
        llvm.SetLinkage(*function, LLVM_EXTERNAL);
        kernel.refusal = find_refusal(*function, kernel.name);
        if (!kernel.refusal) {
            kernel.refusal = add_entries(module, *function, &kernel, entries);
        }
        require_memory(!ARRAY_PUSH(&kernels, kernel));
    }
    return kernels;
}

struct kernel *kernels_find(const struct kernels *kernels, const char *symbol) {
    ARRAY_FOR_EACH(kernel, kernels) {
        const char *rest = starts_with(symbol, kernel->name) ? symbol + strlen(kernel->name) : "?";
        if (*rest == '\0' || strcmp(rest, OFFSET_SUFFIX) == 0) {
            return kernel;
        }
    }
    return NULL;
}

static llvm_value offset_entry_of(llvm_module module, const struct kernel *kernel) {
    return llvm.GetNamedFunction(module, string_of("%s" OFFSET_SUFFIX, kernel->name));
}

void kernel_delete_entries(llvm_module module, const struct kernel *kernel) {
    llvm_value entries[] = {llvm.GetNamedFunction(module, kernel->name),
                            offset_entry_of(module, kernel)};
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if (entries[i]) {
            llvm.DeleteFunction(entries[i]);
        }
    }
}

void kernels_resolve_offsets(llvm_module module, const struct kernels *kernels) {
    struct llvm_values calls = llvm_users(llvm.GetNamedFunction(module, "__yoke_offset"));
    ARRAY_FOR_EACH(call, &calls) {
        llvm_value function = llvm_function_of(*call);
        const char *symbol = llvm_name(function);
        const struct kernel *kernel = kernels_find(kernels, symbol);
        bool has_offset = kernel && strcmp(symbol, kernel->name) != 0;
        llvm_replace(*call,
                     has_offset ? llvm.GetLastParam(function) : llvm.ConstNull(llvm.TypeOf(*call)));
    }
    ARRAY_FOR_EACH(kernel, kernels) {
        llvm_value entry = offset_entry_of(module, kernel);
        if (entry && !kernel->keeps_second_entry && !llvm.GetFirstUse(llvm.GetLastParam(entry))) {
            llvm.DeleteFunction(entry);
        }
    }
}
