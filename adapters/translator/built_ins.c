#include "adapters/translator/built_ins.h"

#include "util/span.h"

#include <string.h>

static struct ARRAY_OF(const char *) written;

static bool is_new(const char *symbol) {
    ARRAY_FOR_EACH(known, &written) {
        if (strcmp(*known, symbol) == 0) {
            return false;
        }
    }
    require_memory(!ARRAY_PUSH(&written, symbol));
    return true;
}

// Each value is its parameter's letter, between `value_start` and `value_end`.
static const char *list_parameters(const struct signature *signature, const char *value_start,
                                   const char *value_end) {
    struct text list = {0};
    for (unsigned i = 0; i < signature->count; i++) {
        text_format(&list, "%s%s %s%c%s", i > 0 ? ", " : "", signature->parameters[i].name,
                    value_start, 'a' + i, value_end);
    }
    return string_of_text(&list);
}

const char *built_ins_parameters(const struct signature *signature) {
    return list_parameters(signature, "%", "");
}

static struct signature map_types(struct signature signature, struct type (*map)(struct type)) {
    signature.result = map(signature.result);
    for (unsigned i = 0; i < signature.count; i++) {
        signature.parameters[i] = map(signature.parameters[i]);
    }
    return signature;
}

static bool has_type(const struct signature *signature, const char *pattern) {
    bool has = type_matches(signature->result, pattern);
    for (unsigned i = 0; i < signature->count; i++) {
        has |= type_matches(signature->parameters[i], pattern);
    }
    return has;
}

static struct type element_of(struct type type) {
    return type_named(type.element);
}

static const char *body_by_elements(const struct signature *signature) {
    struct signature scalar = map_types(*signature, element_of);
    const char *vector = signature->result.name;
    struct text body = {0};
    text_format(&body, "%%r.0 = freeze %s poison\n", vector);
    for (unsigned lane = 0; lane < signature->result.count; lane++) {
        for (unsigned i = 0; i < signature->count; i++) {
            struct type type = signature->parameters[i];
            text_format(&body, "%%%c.%u = ", 'a' + i, lane);
            text_add(&body,
                     type.is_vector
                         ? string_of("extractelement %s %%%c, i32 %u\n", type.name, 'a' + i, lane)
                         : string_of("bitcast %s %%%c to %s\n", type.name, 'a' + i, type.name));
        }
        text_format(&body, "%%value.%u = call %s @%s(%s)\n", lane, scalar.result.name, scalar.name,
                    list_parameters(&scalar, "%", string_of(".%u", lane)));
        text_format(&body, "%%r.%u = insertelement %s %%r.%u, %s %%value.%u, i32 %u\n", lane + 1,
                    vector, lane, scalar.result.name, lane, lane);
    }
    text_format(&body, "ret %s %%r.%u", vector, signature->result.count);
    return string_of_text(&body);
}

static struct type float_for_half(struct type type) {
    return !type_matches(type, "half|[half]") ? type
           : type.is_vector                   ? type_vector(type.count, "float")
                                              : type_named("float");
}

static void add_cast(struct text *body, const char *value, struct type from, struct type to,
                     const char *source) {
    const char *cast = from.bits < to.bits ? "fpext" : from.bits > to.bits ? "fptrunc" : "bitcast";
    text_format(body, "%s = %s %s %s to %s\n", value, cast, from.name, source, to.name);
}

static const char *body_in_float(const struct signature *signature) {
    struct signature wide = map_types(*signature, float_for_half);
    struct text body = {0};
    for (unsigned i = 0; i < signature->count; i++) {
        add_cast(&body, string_of("%%wide.%c", 'a' + i), signature->parameters[i],
                 wide.parameters[i], string_of("%%%c", 'a' + i));
    }
    text_format(&body, "%%wide = call %s @%s(%s)\n", wide.result.name, wide.name,
                list_parameters(&wide, "%wide.", ""));
    add_cast(&body, "%r", wide.result, signature->result, "%wide");
    text_format(&body, "ret %s %%r", signature->result.name);
    return string_of_text(&body);
}

// Without a template of its own, a vector is taken element by element, and a half as a float.
// Neither holds for what a pointer leads to.
static const char *choose_body(const struct signature *signature) {
    const char *body = template_body(signature);
    if (body || has_type(signature, "ptr|void")) {
        return body;
    }
    struct signature scalar = map_types(*signature, element_of);
    if (signature->result.is_vector && template_body(&scalar)) {
        return body_by_elements(signature);
    }
    return has_type(signature, "half|[half]") ? body_in_float(signature) : NULL;
}

static bool is_vendors(const char *name) {
    return starts_with(name, "__") || strcmp(name, "vprintf") == 0;
}

// Gives its symbol.
// NOLINTNEXTLINE(misc-no-recursion): built-ins use each other, and each is written once.
static const char *require(struct text *output, const struct signature *signature) {
    const char *result = signature->result.name;
    const char *parameters = built_ins_parameters(signature);
    const char *body = is_vendors(signature->name) ? NULL : choose_body(signature);
    const char *symbol = is_vendors(signature->name)
                             ? signature->name
                             : string_of("%s%s %s (%s)", body ? "yoke." : MISSING_BUILT_IN_PREFIX,
                                         signature->name, result, parameters);
    if (!is_new(symbol)) {
        return symbol;
    }
    if (body) {
        built_ins_define(output, symbol, result, parameters, body);
    } else {
        text_format(output, "declare %s @\"%s\"(%s)\n", result, symbol, parameters);
    }
    return symbol;
}

// `call` is "TYPE @NAME(TYPE VALUE, ...".
static struct signature read_call(struct span call) {
    struct signature signature = {0};
    signature.result = type_named(string_of_span(span_take(&call, "@")));
    signature.name = string_of_span(span_take(&call, "("));
    while (call.length > 0) {
        struct span argument = span_take(&call, ",");
        const char *value = memrchr(argument.start, ' ', argument.length);
        signature.parameters[signature.count++] =
            type_named(string_of("%.*s", (int)(value - argument.start), argument.start));
    }
    return signature;
}

// NOLINTNEXTLINE(misc-no-recursion)
void built_ins_define(struct text *output, const char *symbol, const char *result,
                      const char *parameters, const char *body) {
    struct text resolved = {0};
    for (const char *call; (call = strstr(body, "call "));) {
        call += strlen("call ");
        const char *name = call + strcspn(call, "@\n");
        text_append(&resolved, body, (size_t)(name - body));
        body = name;
        if (*name == '@' && !starts_with(name, "@llvm.")) {
            struct signature callee = read_call((struct span){call, strcspn(call, ")")});
            text_format(&resolved, "@\"%s\"", require(output, &callee));
            body = strchr(name, '(');
        }
    }
    text_format(output, "define %s @\"%s\"(%s) alwaysinline convergent {\nentry:\n%s%s\n}\n",
                result, symbol, parameters, string_of_text(&resolved), body);
}
