#include "spaces/parameters.h"

#include "spaces/body.h"
#include "spaces/scalar.h"

#include <stdio.h>

// Of typedefs of typedefs, which may also be a circle.
#define MOST_TYPEDEFS 16

struct type {
    bool is_known;
    yoke_scalar_t scalar; // Under all the pointers.
    unsigned pointers;
};

static struct type read_type(const char *const *texts, struct tokens tokens, const char *end,
                             unsigned depth);

static bool is_macro(const char *const *texts, struct token name) {
    for (; *texts; texts++) {
        struct tokens tokens = {.next = *texts};
        for (struct token token; (token = tokens_take(&tokens)).kind != TOKEN_END;) {
            if (token.directive == 3 && token_equals(token, name.text)) {
                return true;
            }
        }
    }
    return false;
}

// What `typedef ... name;` says among the texts.
static struct type follow_name(const char *const *texts, struct token name, unsigned depth) {
    for (const char *const *text = texts; *text && depth < MOST_TYPEDEFS; text++) {
        struct tokens tokens = {.next = *text};
        struct tokens definition = {0};
        for (struct token token; (token = tokens_take_code(&tokens)).kind != TOKEN_END;) {
            if (token_nesting(token) > 0) {
                tokens_skip_group(&tokens);
            } else if (token_is_among(token, "typedef ;")) {
                definition = token_is(token, ";") ? (struct tokens){0} : tokens;
            } else if (definition.next && token_equals(token, name.text) &&
                       token_is(tokens_peek_code(tokens), ";")) {
                return read_type(texts, definition, token.text.start, depth + 1);
            }
        }
    }
    return (struct type){0};
}

static yoke_scalar_t scalar_named(struct token token) {
    for (yoke_scalar_t scalar = YOKE_INT8; scalar <= YOKE_DOUBLE; scalar++) {
        if (token_is(token, scalar_name(scalar))) {
            return scalar;
        }
    }
    return token_is(token, "char")                            ? YOKE_INT8
           : token_is(token, "short")                         ? YOKE_INT16
           : token_is_among(token, "long ptrdiff_t intptr_t") ? YOKE_INT64
           : token_is_among(token, "size_t uintptr_t")        ? YOKE_UINT64
                                                              : YOKE_NOT_SCALAR;
}

// From the tokens that start before `end`.
static struct type read_type(const char *const *texts, struct tokens tokens, const char *end,
                             unsigned depth) {
    struct type type = {.is_known = true, .scalar = YOKE_INT32};
    bool is_unsigned = false;
    bool is_named = false;
    unsigned pointers = 0;
    for (struct token token; (token = tokens_take_code(&tokens)).text.start < end;) {
        yoke_scalar_t scalar = scalar_named(token);
        is_unsigned |= token_is(token, "unsigned");
        if (token_is(token, "*")) {
            pointers++;
        } else if (token.kind != TOKEN_NAME || is_macro(texts, token)) {
            return (struct type){0};
        } else if (token_is_among(token, "struct union enum")) {
            tokens_take_code(&tokens);
            type = (struct type){0};
        } else if (scalar != YOKE_NOT_SCALAR) {
            type.scalar = scalar;
        } else if (!token_is_among(token, "int signed unsigned const volatile restrict "
                                          "YOKE_GLOBAL")) {
            // A type has one name, and following several could take very long.
            type = is_named ? (struct type){0} : follow_name(texts, token, depth);
            is_named = true;
        }
    }
    // Each signed integer has its unsigned one after it.
    type.scalar += is_unsigned && type.scalar < YOKE_FLOAT && type.scalar % 2 == YOKE_INT8 % 2;
    type.pointers += pointers;
    return type;
}

// `tokens` is after the parenthesis of "(type, name)", and ends after its mate.
static struct parameter read_parameter(const char *const *texts, struct tokens *tokens) {
    struct tokens ahead = *tokens;
    struct tokens start = *tokens;
    tokens_skip_group(tokens);
    struct token token = tokens_take_code(&ahead);
    bool is_local = token_is(token, "YOKE_LOCAL_ARGUMENT");
    while (!token_is(token, ",") && ahead.next < tokens->next) {
        token = tokens_take_code(&ahead);
    }
    struct type type = read_type(texts, start, token.text.start, 0);
    struct parameter parameter = {
        .kind = is_local            ? PARAMETER_LOCAL
                : type.pointers > 0 ? PARAMETER_POINTER
                : type.is_known     ? PARAMETER_NUMBER
                                    : PARAMETER_UNKNOWN,
        .scalar = type.is_known && type.pointers <= 1 ? type.scalar : YOKE_NOT_SCALAR,
    };
    struct span name = tokens_take_code(&ahead).text;
    snprintf(parameter.name, sizeof parameter.name, "%.*s", SPAN_FORMAT(name));
    return parameter;
}

// False when a macro in the list may stand for several parameters.
static bool read_list(const char *const *texts, struct tokens tokens,
                      struct parameter *parameters) {
    struct token token = tokens_take_code(&tokens);
    for (size_t i = 0;
         i < MAX_PARAMETERS && token_is(token, ",") && token_is(tokens_take_code(&tokens), "(");
         i++) {
        parameters[i] = read_parameter(texts, &tokens);
        token = tokens_take_code(&tokens);
    }
    return token_is(token, ")");
}

void parameters_read(const char *const *texts, const char *kernel,
                     struct parameter parameters[MAX_PARAMETERS]) {
    bool is_read = false;
    bool is_sure = true;
    for (const char *const *text = texts; *text; text++) {
        is_sure &= !code_may_differ_from_its_text(*text);
        struct tokens tokens = {.next = *text};
        for (struct token token;
             !is_read && (token = tokens_take_code(&tokens)).kind != TOKEN_END;) {
            is_read = starts_a_kernel(token) && token_is(tokens_take_code(&tokens), "(") &&
                      token_is(tokens_take_code(&tokens), kernel) &&
                      read_list(texts, tokens, parameters);
        }
    }
    if (!is_read || !is_sure) {
        memset(parameters, 0, MAX_PARAMETERS * sizeof *parameters);
    }
}
