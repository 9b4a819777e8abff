#include "adapters/translator/type.h"

#include "adapters/translator/target.h"
#include "util/span.h"

#include <ctype.h>
#include <string.h>

static unsigned count_bits(const char *scalar) {
    if (scalar[0] == 'i' && isdigit((unsigned char)scalar[1])) {
        return (unsigned)strtoul(scalar + 1, NULL, 10);
    }
    return strcmp(scalar, "half") == 0                                   ? 16
           : strcmp(scalar, "float") == 0                                ? 32
           : strcmp(scalar, "double") == 0 || strcmp(scalar, "ptr") == 0 ? 64
                                                                         : 0;
}

struct type type_named(const char *name) {
    struct type type = {.name = name, .element = name, .count = 1};
    char *rest = NULL;
    unsigned long count = name[0] == '<' ? strtoul(name + 1, &rest, 10) : 0;
    if (count > 0) {
        const char *element = rest + strlen(" x ");
        type.element = string_of("%.*s", (int)strcspn(element, ">"), element);
        type.count = (unsigned)count;
        type.is_vector = true;
    }
    type.bits = count_bits(type.element);
    return type;
}

struct type type_vector(unsigned count, const char *element) {
    return type_named(string_of("<%u x %s>", count, element));
}

// Those that may be in a struct keep a pointer's size.
const char *type_for_opaque(const char *text) {
    if (starts_with(text, "target(\"spirv.Event\")")) {
        return "ptr";
    }
    if (target.vendor != GPU_NVIDIA) {
        return NULL;
    }
    bool is_sampled = starts_with(text, "target(\"spirv.SampledImage\", void, ");
    if (is_sampled || starts_with(text, "target(\"spirv.Image\", void, ")) {
        // One to three dimensions, or layers of one or two, with no depth or samples.
        const char *shape = strstr(text, "void, ") + strlen("void, ");
        if (shape[0] >= '0' && shape[0] <= '1' && starts_with(shape + 1, ", 0, 1, 0,")) {
            return IMAGE_ARRAY_TYPE;
        }
        bool is_plain = shape[0] >= '0' && shape[0] <= '2' && starts_with(shape + 1, ", 0, 0, 0,");
        return !is_plain ? NULL : is_sampled ? "<2 x i64>" : "i64";
    }
    return starts_with(text, SAMPLER_TYPE) ? "i64" : NULL;
}

bool type_read(llvm_type source, struct type *type) {
    const char *name = llvm.PrintTypeToString(source);
    const char *replacement = starts_with(name, "ptr") ? "ptr" : type_for_opaque(name);
    *type = type_named(replacement ? replacement : name);
    return type->bits > 0 || strcmp(name, "void") == 0;
}

bool type_is_pointer(struct type type) {
    return strcmp(type.element, "ptr") == 0;
}

static bool element_matches(struct type type, struct span pattern) {
    bool is_number = type.bits > 0 && !type_is_pointer(type);
    bool is_integer = type.element[0] == 'i';
    return span_is(pattern, type.element) || (is_number && span_is(pattern, "*")) ||
           (is_integer && span_is(pattern, "int")) ||
           (is_number && !is_integer &&
            (span_is(pattern, "fp") || (type.bits > 16 && span_is(pattern, "real"))));
}

bool type_matches(struct type type, const char *pattern) {
    for (struct span rest = span_of(pattern); rest.length > 0;) {
        struct span choice = span_take(&rest, "|");
        if (span_is(choice, type.name)) {
            return true;
        }
        bool is_vector = choice.start[0] == '[';
        if (is_vector) {
            choice = (struct span){choice.start + 1, choice.length - 2};
        }
        if (is_vector == type.is_vector && element_matches(type, choice)) {
            return true;
        }
    }
    return false;
}
